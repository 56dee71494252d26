-- One row: what `learn` fitted, the site's outlines, and the tokenizer whose tokens the phrases are in.
CREATE TABLE lesson (
    vocabulary_fingerprint INTEGER NOT NULL,
    vocabulary_size INTEGER NOT NULL,
    fit TEXT NOT NULL,
    outlines TEXT NOT NULL,
    tokenizer BLOB NOT NULL
) STRICT;

CREATE TABLE phrases (
    key INTEGER PRIMARY KEY,
    entry BLOB NOT NULL
) STRICT;
