ALTER TABLE patients ADD COLUMN pronouns TEXT; -- as recorded

-- JSON, for what few rows have and no query asks for. See details.rs.
ALTER TABLE entries ADD COLUMN details TEXT;

-- The entries up to this id were stored before tables about relatives were told apart.
CREATE TABLE version_1 (last_entry INTEGER NOT NULL);
INSERT INTO version_1 SELECT coalesce(max(id), 0) FROM entries;
