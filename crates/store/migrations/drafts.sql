-- Notes typed in the editor. No chart holds them until signing copies them to `entries`.
CREATE TABLE drafts (
    id TEXT PRIMARY KEY,            -- chosen by the editor, so that a first save can be repeated
    patient INTEGER NOT NULL REFERENCES patients ON DELETE CASCADE,
    revision INTEGER NOT NULL,      -- 1 after the first save
    saved INTEGER NOT NULL,         -- milliseconds since 1970, UTC
    note_type TEXT NOT NULL,
    text TEXT NOT NULL,
    marks TEXT NOT NULL,            -- JSON: drafted spans, their sources, and dismissed findings
    signed INTEGER                  -- as `entries.known`; after that the row never changes
);
CREATE INDEX drafts_by_patient ON drafts (patient);
CREATE INDEX drafts_by_time ON drafts (saved);

CREATE TABLE dot_phrases (name TEXT PRIMARY KEY, template TEXT NOT NULL) WITHOUT ROWID;
