use rusqlite::types::{FromSql, Value, ValueRef};

use crate::Result;
use crate::postgres::with_value;

pub enum Row<'a> {
    Sqlite(&'a rusqlite::Row<'a>),
    Postgres(&'a tokio_postgres::Row),
}

/// A column's number or name.
pub trait Column: Copy {
    fn number(self, row: &Row) -> Result<usize>;
}

/// A row's first columns.
pub trait Tuple: Sized {
    fn of(row: &Row) -> Result<Self>;
}

impl Row<'_> {
    pub fn get<T: FromSql>(&self, column: impl Column) -> Result<T> {
        let number = column.number(self)?;
        match self {
            Self::Sqlite(row) => Ok(row.get(number)?),
            Self::Postgres(row) => with_value(row, number, |value: ValueRef| {
                let name = || row.columns()[number].name().to_owned();
                Ok(T::column_result(value)
                    .map_err(|_| rusqlite::Error::InvalidColumnType(number, name(), value.data_type()))?)
            }),
        }
    }

    pub fn first<T: FromSql>(row: &Row) -> Result<T> {
        row.get(0)
    }

    pub fn tuple<T: Tuple>(row: &Row) -> Result<T> {
        T::of(row)
    }

    pub fn values(&self, count: usize) -> Result<Vec<Value>> {
        (0..count).map(|column| self.get(column)).collect()
    }
}

impl Column for usize {
    fn number(self, _: &Row) -> Result<usize> {
        Ok(self)
    }
}

impl Column for &str {
    fn number(self, row: &Row) -> Result<usize> {
        Ok(match row {
            Row::Sqlite(row) => row.as_ref().column_index(self)?,
            Row::Postgres(row) => (row.columns().iter().position(|it| it.name() == self))
                .ok_or_else(|| rusqlite::Error::InvalidColumnName(self.to_owned()))?,
        })
    }
}

macro_rules! tuple {
    ($($name:ident $number:literal)*) => {
        impl<$($name: FromSql),*> Tuple for ($($name,)*) {
            fn of(row: &Row) -> Result<Self> {
                Ok(($(row.get::<$name>($number)?,)*))
            }
        }
    };
}
tuple!(A 0 B 1);
tuple!(A 0 B 1 C 2);
tuple!(A 0 B 1 C 2 D 3 E 4);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6);
