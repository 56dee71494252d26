-- Tokens are stored as their SHA-256. Instants are milliseconds since 1970, UTC.

CREATE TABLE api_tokens (
    name TEXT PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    is_for_metrics INTEGER NOT NULL,
    created INTEGER NOT NULL
) STRICT;

CREATE TABLE sessions (
    digest BLOB PRIMARY KEY,
    user TEXT NOT NULL,
    user_name TEXT NOT NULL,
    ehr TEXT,                       -- with `patient`, what a launch confines the session to
    patient TEXT,
    context TEXT NOT NULL,          -- as `deliveries.context`
    started INTEGER NOT NULL,
    active INTEGER NOT NULL
) STRICT;

-- The EHR's own tokens. They outlive a session only while a note of that user and patient is undelivered.
CREATE TABLE grants (
    user TEXT NOT NULL,
    ehr TEXT NOT NULL,
    patient TEXT NOT NULL,
    tokens TEXT NOT NULL,
    PRIMARY KEY (user, ehr, patient)
) STRICT;
