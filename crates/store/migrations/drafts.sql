-- Notes typed in the editor. They are unsigned, so no chart holds them.
CREATE TABLE drafts (
    id TEXT PRIMARY KEY,            -- chosen by the editor, so that a first save can be repeated
    patient INTEGER NOT NULL REFERENCES patients ON DELETE CASCADE,
    revision INTEGER NOT NULL,      -- 1 after the first save
    saved INTEGER NOT NULL,         -- milliseconds since 1970, UTC
    note_type TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX drafts_by_patient ON drafts (patient);
CREATE INDEX drafts_by_time ON drafts (saved);
