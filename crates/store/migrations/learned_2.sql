-- Names one count of the phrases and outlines. Null while they are withdrawn, until they are counted again.
ALTER TABLE lesson ADD COLUMN edition INTEGER;

-- Version 1 counted ids, which one person or one family may have several of.
DELETE FROM phrases;
UPDATE lesson SET outlines = '';
