//! The patients, and the people who are not.

use notewright_chart::Patient;

use super::fields::Fields;
use super::keys::Keys;
use super::rows::Reader;
use crate::error::Result;
use crate::facts::{self, some};
use crate::shapes::PATIENTS;
use crate::sink::Item;
use crate::table::Table;

pub fn read(fields: &Fields, reader: &mut Reader) -> Result<()> {
    let id = fields.required("patient")?;
    let [sex, pronouns, born, died, name, given, family, number] =
        ["sex", "pronouns", "birth", "death", "name", "given", "family", "mrn"].map(|it| fields.column(it));
    reader.sink.read(fields.table, |row| {
        Ok(Item::patient(Patient {
            id: row.id(id)?.to_owned(),
            name: some(row.text(name)?)
                .or(some(format!("{} {}", row.text(given)?, row.text(family)?).trim())),
            sex: facts::sex(row.text(sex)?),
            birth: row.date(born)?.map(facts::birth),
            death: row.day_or_time(died)?.map(|died| died.end),
            record_number: some(row.id(number)?).filter(|_| number != id),
            pronouns: some(row.text(pronouns)?),
        }))
    })?;
    reader.account(fields, "patients");
    Ok(())
}

pub fn leave_out_relatives(table: &Table, reader: &mut Reader) -> Result<()> {
    let former = Keys::former(table, reader.sink.context.options, reader.sink);
    reader.for_each_row(table, |reader, row| {
        reader.push(row, Item::skipped("about a relative, not the patient"))?;
        former.as_ref().map_or(Ok(()), |keys| reader.supersede_row(keys, row, None))
    })?;
    reader.account(&reader.fields(&PATIENTS, table), "about relatives, and left out");
    Ok(())
}
