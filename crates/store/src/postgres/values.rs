//! Between SQLite's values and placeholders, and PostgreSQL's.

use std::borrow::Cow;
use std::fmt::{self, Write};

use bytes::{BufMut, BytesMut};
use rusqlite::types::{ToSqlOutput, ValueRef};
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

use crate::Result;

/// PostgreSQL's text cannot hold a NUL, so it stands as this noncharacter and a zero. The noncharacter itself
/// stands before a one.
const ESCAPE: char = '\u{ffff}';

type Failure = Box<dyn std::error::Error + Sync + Send>;

pub struct Cell<'a>(ValueRef<'a>);

impl<'a> Cell<'a> {
    pub fn of(output: &'a ToSqlOutput) -> Self {
        Self(match output {
            ToSqlOutput::Borrowed(value) => *value,
            ToSqlOutput::Owned(value) => value.into(),
            _ => ValueRef::Null,
        })
    }
}

pub fn with_value<T>(
    row: &tokio_postgres::Row,
    column: usize,
    read: impl FnOnce(ValueRef) -> Result<T>,
) -> Result<T> {
    let Cell(value) = row.try_get(column).map_err(|_| rusqlite::Error::InvalidColumnIndex(column))?;
    match value.as_str() {
        Ok(text) if text.contains(ESCAPE) => read(unescaped(text).as_str().into()),
        _ => read(value),
    }
}

/// Numbers its placeholders. No query has a question mark elsewhere.
pub fn in_dialect(sql: &str) -> String {
    let mut parts = sql.split('?');
    let mut numbered = parts.next().unwrap_or_default().to_owned();
    for (number, part) in (1..).zip(parts) {
        let has_number = part.starts_with(|it: char| it.is_ascii_digit());
        let _ = if has_number { write!(numbered, "${part}") } else { write!(numbered, "${number}{part}") };
    }
    numbered.replace("char(", "chr(")
}

impl ToSql for Cell<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Failure> {
        match (self.0, kind) {
            (ValueRef::Null, _) => return Ok(IsNull::Yes),
            (ValueRef::Integer(number), &Type::INT8) => out.put_i64(number),
            (ValueRef::Integer(number), &Type::BOOL) => out.put_u8((number != 0).into()),
            (ValueRef::Text(bytes), &Type::TEXT) => out.put_slice(escaped(str::from_utf8(bytes)?).as_bytes()),
            (ValueRef::Blob(bytes), &Type::BYTEA) => out.put_slice(bytes),
            _ => return Err("a value has another type than its column".into()),
        }
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Cell<'a> {
    fn from_sql(kind: &Type, raw: &'a [u8]) -> Result<Self, Failure> {
        Ok(Self(match *kind {
            Type::INT8 => ValueRef::Integer(i64::from_sql(kind, raw)?),
            Type::BOOL => ValueRef::Integer(bool::from_sql(kind, raw)?.into()),
            Type::TEXT => ValueRef::Text(raw),
            _ => ValueRef::Blob(raw),
        }))
    }

    fn from_sql_null(_: &Type) -> Result<Self, Failure> {
        Ok(Self(ValueRef::Null))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

/// The driver can log its parameters.
impl fmt::Debug for Cell<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("..")
    }
}

fn escaped(text: &str) -> Cow<'_, str> {
    if !text.contains('\0') && !text.contains(ESCAPE) {
        return text.into();
    }
    text.replace(ESCAPE, &format!("{ESCAPE}1")).replace('\0', &format!("{ESCAPE}0")).into()
}

fn unescaped(text: &str) -> String {
    text.replace(&format!("{ESCAPE}0"), "\0").replace(&format!("{ESCAPE}1"), &ESCAPE.to_string())
}

#[test]
fn any_text_comes_back_as_it_went() {
    let letters = ["", "0", "1", "\0", "\u{ffff}"];
    for number in 0..letters.len().pow(4) {
        let text: String =
            (0..4).map(|place| letters[number / letters.len().pow(place) % letters.len()]).collect();
        assert!(!escaped(&text).contains('\0') && unescaped(&escaped(&text)) == text, "{text:?}");
    }
}
