-- See timeline.rs. Null until an import has had something to go by.
ALTER TABLE patients ADD COLUMN shifted INTEGER;
-- The last imported row that is no stray.
ALTER TABLE patients ADD COLUMN record_end INTEGER;
-- When the source system last changed the patient's details.
ALTER TABLE patients ADD COLUMN version INTEGER;

-- The entries that were signed in the editor.
CREATE TABLE signed_notes (
    entry INTEGER PRIMARY KEY,
    patient INTEGER NOT NULL REFERENCES patients ON DELETE CASCADE
);
CREATE INDEX signed_notes_by_patient ON signed_notes (patient);

-- What an import has replaced, so that an older export does not bring it back.
CREATE TABLE replaced_rows (
    patient INTEGER NOT NULL REFERENCES patients ON DELETE CASCADE,
    source_key INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    PRIMARY KEY (patient, source_key, digest)
) WITHOUT ROWID;

CREATE TABLE former_details (
    patient INTEGER NOT NULL REFERENCES patients ON DELETE CASCADE,
    field TEXT NOT NULL,            -- a column of `patients`, or 'alias' for another name that the source lists
    value TEXT NOT NULL,
    PRIMARY KEY (patient, field, value)
) WITHOUT ROWID;

-- See forgotten.rs.
CREATE TABLE forgotten (
    hash BLOB NOT NULL,
    person INTEGER NOT NULL,        -- the key that the patient had
    PRIMARY KEY (hash, person)
) WITHOUT ROWID;

-- See note_types.rs.
CREATE INDEX notes_by_type ON entries (name, patient) WHERE kind = 1;

-- What upgrade.rs has yet to do.
INSERT INTO settings SELECT column1, '' FROM (VALUES ('needs_signatures'), ('needs_timelines'))
WHERE EXISTS (SELECT 1 FROM patients);
