-- Notes typed in the editor. Instants are milliseconds since 1970, UTC.
CREATE TABLE drafts (
    id TEXT PRIMARY KEY,            -- chosen by the editor, so that a first save can be repeated
    author TEXT NOT NULL,
    author_name TEXT NOT NULL,
    patient TEXT NOT NULL,          -- the id in the export or in the EHR
    ehr TEXT,                       -- the EHR's FHIR address; null for a patient of the workspace
    amends TEXT,                    -- the signed note that this is an addendum to
    revision INTEGER NOT NULL,      -- 1 after the first save
    saved INTEGER NOT NULL,         -- the last save, or the signing
    note_type TEXT NOT NULL,
    text TEXT NOT NULL,
    marks TEXT NOT NULL,            -- JSON: drafted spans, their sources, and dismissed findings
    signed INTEGER                  -- as `entries.known`
) STRICT;
CREATE INDEX drafts_by_patient ON drafts (patient);
CREATE INDEX drafts_by_author ON drafts (author, saved);
CREATE TRIGGER signed_notes_never_change BEFORE UPDATE ON drafts WHEN old.signed IS NOT NULL
BEGIN SELECT raise(ABORT, 'a signed note cannot be changed'); END;

-- Each signed note's way into its chart. The row is written in the transaction that signs.
CREATE TABLE deliveries (
    draft TEXT PRIMARY KEY REFERENCES drafts ON DELETE CASCADE,
    identifier TEXT NOT NULL,       -- a UUID, by which a chart is asked whether it has the note
    context TEXT NOT NULL,          -- JSON: what the EHR needs beside the text
    state TEXT NOT NULL CHECK (state IN ('waiting', 'delivered', 'refused')),
    attempts INTEGER NOT NULL,      -- counted before each one starts
    due INTEGER NOT NULL,
    detail TEXT NOT NULL            -- once delivered, the EHR's name for the note; before, what went wrong
) STRICT;
CREATE INDEX deliveries_by_state ON deliveries (state, due);

CREATE TABLE dot_phrases (
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    template TEXT NOT NULL,
    PRIMARY KEY (owner, name)
) STRICT, WITHOUT ROWID;
