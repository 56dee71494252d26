CREATE INDEX entries_by_time ON entries (patient, kind, known);
CREATE INDEX entries_by_source ON entries (source_key);
