use std::path::PathBuf;
use std::str::FromStr;

use encoding_rs::Encoding;
use jiff::tz::TimeZone;
pub use notewright_rows::DateOrder;

use crate::shapes;

/// What the files themselves cannot say.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub columns: Vec<ColumnName>,
    pub date_order: Option<DateOrder>,
    /// Of files without a byte-order mark. UTF-8 if none.
    pub encoding: Option<&'static Encoding>,
    /// The zone of the hospital's clock. A workspace keeps the first that it is given.
    pub time_zone: Option<TimeZone>,
    /// Stores each patient as `PREFIX:ID`, apart from other exports' patients.
    pub prefix: Option<String>,
    /// Ids already in the workspace mean the same people, whatever the evidence.
    pub same_patients: bool,
    /// Takes the export's versions of rows, even those that an earlier import replaced.
    pub restores_replaced: bool,
    /// Ids of forgotten patients to import even so.
    pub readmitted: Vec<String>,
    /// The folder for the list of rows left out. By default it is in the workspace, unless that is encrypted.
    pub reports: Option<PathBuf>,
}

/// `[TABLE.]FIELD=HEADER`: which column of a plain table holds a field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnName {
    pub(crate) table: Option<String>,
    pub(crate) field: String,
    pub(crate) header: String,
}

impl Options {
    pub fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or("expected an encoding such as windows-1252")
    }
}

impl FromStr for ColumnName {
    type Err = String;

    fn from_str(text: &str) -> Result<ColumnName, String> {
        let (name, header) = text.split_once('=').ok_or("expected FIELD=HEADER, as in patient=MRN")?;
        let name = name.trim().to_lowercase();
        let (table, field) =
            name.split_once('.').map_or((None, name.as_str()), |(table, field)| (Some(table), field));
        let field = shapes::field_called(table, field)?.to_owned();
        Ok(ColumnName { table: table.map(str::to_owned), field, header: header.to_owned() })
    }
}
