//! Several servers on one PostgreSQL, with Debian's PostgreSQL and HAProxy on loopback.

mod caller;
mod chaos;
mod cluster;
mod moving;
mod sharing;
