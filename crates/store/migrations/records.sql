-- Times are whole seconds since 1970 on the hospital's wall clock.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE patients (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,        -- as in the export
    name TEXT,
    sex TEXT,                       -- 'F' or 'M'
    birth TEXT,                     -- 1950, 1950-03 or 1950-03-04
    death INTEGER,
    record_number TEXT,
    format TEXT NOT NULL,           -- of the export that brought the patient
    cohort INTEGER NOT NULL,        -- shared by the patients that one export brought
    listed INTEGER NOT NULL,        -- 0 when only other rows mention the id
    merged_into INTEGER REFERENCES patients ON DELETE CASCADE
);
CREATE INDEX patients_merged ON patients (merged_into) WHERE merged_into IS NOT NULL;

-- `patient` has no foreign key, which would cost a look-up for each of tens of millions of rows.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    patient INTEGER NOT NULL,
    kind INTEGER NOT NULL,          -- notewright_chart::Kind, or 0 for the trace of a retracted row
    known INTEGER NOT NULL,
    source_key INTEGER NOT NULL,    -- the same in every export that holds this row
    digest INTEGER NOT NULL,        -- of the content
    time INTEGER,
    until INTEGER,
    version INTEGER,                -- when the source system last changed the row
    abnormal INTEGER,
    name TEXT,
    unit TEXT,                      -- or a medication's route
    frequency TEXT,
    value TEXT                      -- or a note's text, a dose, a culture's result
);

-- Kept in step with `entries`, so that counts and names need no scan.
CREATE TABLE tallies (
    kind INTEGER NOT NULL,
    name TEXT NOT NULL,             -- empty except for notes and medications
    entries INTEGER NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;

CREATE TABLE drug_names (
    name TEXT NOT NULL,
    ingredients TEXT NOT NULL,      -- joined with ';'
    PRIMARY KEY (name, ingredients)
) WITHOUT ROWID;
