-- What schema version 1 stored for the two exports beside this file, as sqlite3 dumps it.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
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
INSERT INTO patients VALUES(1,'p',NULL,'F','1960-05-05',NULL,NULL,'FHIR R4',1,1,NULL);
INSERT INTO patients VALUES(2,'7',NULL,'F','2104',NULL,NULL,'MIMIC-IV',2,1,NULL);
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
INSERT INTO entries VALUES(1,1,2,1709280000,6515893281513392608,5247608012231489924,1709251200,1709942399,NULL,0,'prednisone',NULL,'once daily','40 mg');
INSERT INTO entries VALUES(2,1,2,1709280000,-2466272596165971992,-1262420955156324504,1709280000,NULL,NULL,0,'furosemide',NULL,'once daily','80 mg');
INSERT INTO entries VALUES(3,1,2,1709280000,3113763555813041008,4465864177269782711,1709280000,NULL,NULL,0,'senna',NULL,'as needed',NULL);
INSERT INTO entries VALUES(4,1,2,1709280000,-2736317454716598346,-6086986110236179070,1709280000,1709366400,NULL,0,'warfarin',NULL,NULL,NULL);
INSERT INTO entries VALUES(5,1,7,1709280000,-978087702435096770,1633093838478279842,1709280000,NULL,NULL,0,'Asthma',NULL,NULL,NULL);
INSERT INTO entries VALUES(6,1,6,1709280000,2598270877241081916,8391797531103899034,1709280000,NULL,NULL,0,'Latex',NULL,NULL,NULL);
INSERT INTO entries VALUES(7,1,4,1709280000,7777230043517098105,7035926973197350017,1709280000,NULL,NULL,0,'Potassium',NULL,NULL,'4.10');
INSERT INTO entries VALUES(8,1,5,1709280000,2348999425293329964,-4127424253865621243,1709280000,NULL,NULL,0,'Heart rate',NULL,NULL,'72');
INSERT INTO entries VALUES(9,1,1,1709280000,3106785218824053690,-7028677134006778142,1709280000,NULL,NULL,0,'X-ray',NULL,NULL,'Clear.');
INSERT INTO entries VALUES(10,2,2,5694573600,7695273971356274496,-8167899556556150429,5694573600,5694652800,NULL,0,'Heparin',NULL,'3 times daily',NULL);
INSERT INTO entries VALUES(11,2,2,5694573600,7008231046655192556,-4648379396253885365,5694573600,5695020000,NULL,0,'Metoprolol',NULL,'twice daily',NULL);
INSERT INTO entries VALUES(12,2,8,5694746400,-3118287222017622015,3005180871150830303,5694573600,NULL,NULL,0,'URINE',NULL,NULL,'E. COLI');
CREATE TABLE tallies (
    kind INTEGER NOT NULL,
    name TEXT NOT NULL,             -- empty except for notes and medications
    entries INTEGER NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;
INSERT INTO tallies VALUES(1,'X-ray',1);
INSERT INTO tallies VALUES(2,'Heparin',1);
INSERT INTO tallies VALUES(2,'Metoprolol',1);
INSERT INTO tallies VALUES(2,'furosemide',1);
INSERT INTO tallies VALUES(2,'prednisone',1);
INSERT INTO tallies VALUES(2,'senna',1);
INSERT INTO tallies VALUES(2,'warfarin',1);
INSERT INTO tallies VALUES(4,'',1);
INSERT INTO tallies VALUES(5,'',1);
INSERT INTO tallies VALUES(6,'',1);
INSERT INTO tallies VALUES(7,'',1);
INSERT INTO tallies VALUES(8,'',1);
CREATE TABLE drug_names (
    name TEXT NOT NULL,
    ingredients TEXT NOT NULL,      -- joined with ';'
    PRIMARY KEY (name, ingredients)
) WITHOUT ROWID;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('patients',2);
CREATE INDEX patients_merged ON patients (merged_into) WHERE merged_into IS NOT NULL;
CREATE INDEX entries_by_time ON entries (patient, kind, known);
CREATE INDEX entries_by_source ON entries (source_key);
COMMIT;
PRAGMA user_version = 1;
