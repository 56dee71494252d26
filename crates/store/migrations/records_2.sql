ALTER TABLE patients ADD COLUMN pronouns TEXT; -- as recorded

-- JSON, for what few rows have and no query asks for. See details.rs.
ALTER TABLE entries ADD COLUMN details TEXT;
