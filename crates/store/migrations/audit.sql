CREATE TABLE events (
    number INTEGER PRIMARY KEY,     -- from 1, with no gaps
    time INTEGER NOT NULL,          -- milliseconds since 1970, UTC
    user TEXT NOT NULL,
    user_name TEXT NOT NULL,
    action TEXT NOT NULL,
    pseudonym TEXT NOT NULL,        -- this and the next two are empty where they do not apply
    ehr TEXT NOT NULL,
    object TEXT NOT NULL,           -- a note's id, a token's name or a command
    link BLOB NOT NULL              -- HMAC-SHA-256 of the last event's link and this event's other columns
) STRICT;

-- Apart from the chain, so that `forget` can erase an id and leave the chain whole.
CREATE TABLE patients (
    pseudonym TEXT PRIMARY KEY,     -- HMAC-SHA-256 of the EHR's address and the id
    patient TEXT NOT NULL
) STRICT, WITHOUT ROWID;
