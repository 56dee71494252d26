//! The OMOP Common Data Model 5.4, with its vocabulary.

mod drugs;
mod visits;

use notewright_chart::{Birth, Fact, Measurement, Patient, Sex};
use rustc_hash::FxHashMap;

use self::visits::Discharges;
use crate::error::Result;
use crate::facts::{self, key_part, some};
use crate::sink::{Item, NO_NAME, NO_RESULT, Sink};
use crate::table::{Cells, Column, Part, Role, Table, Tables};

pub const FORMAT: &str = "OMOP CDM";

pub const KNOWN_COLUMNS: &str = "person_id gender_concept_id year_of_birth concept_id concept_name note_id note_date \
    note_text drug_exposure_id drug_concept_id measurement_id measurement_concept_id condition_concept_id \
    observation_concept_id death_date";

/// Each table, and the columns that no other has together.
const TABLES: [(&str, [&str; 2], Part); 11] = [
    ("person", ["person_id", "gender_concept_id"], Part::Patients),
    ("concept", ["concept_id", "concept_name"], Part::Dictionary),
    ("death", ["death_date", "death_type_concept_id cause_concept_id"], Part::Rows),
    ("note", ["note_text", "note_class_concept_id note_type_concept_id"], Part::Rows),
    ("drug_exposure", ["drug_concept_id", "drug_exposure_id drug_exposure_start_date"], Part::Rows),
    ("measurement", ["measurement_concept_id", "measurement_id measurement_date"], Part::Rows),
    (
        "condition_occurrence",
        ["condition_concept_id", "condition_occurrence_id condition_start_date"],
        Part::Rows,
    ),
    ("visit_occurrence", ["visit_concept_id", "visit_occurrence_id"], Part::Rows),
    ("procedure_occurrence", ["procedure_concept_id", "procedure_occurrence_id procedure_date"], Part::Rows),
    ("provider", ["provider_name", "specialty_concept_id gender_concept_id"], Part::Dictionary),
    ("observation", ["observation_concept_id", "observation_id observation_date"], Part::Rows),
];

const CONCEPT_COLUMNS: &str = "note_class_concept_id drug_concept_id route_concept_id measurement_concept_id \
    value_as_concept_id unit_concept_id condition_concept_id observation_concept_id procedure_concept_id \
    drug_source_concept_id";

const OF_A_RELATIVE: &str = "family history, which is not the patient's own";

pub fn recognize(table: &Table) -> Option<Role> {
    let &(name, _, part) = TABLES.iter().find(|(name, columns, _)| {
        let by_name = table.name() == name.replace('_', "")
            && table.has("person_id")
            && (table.has_column_ending("conceptid") || table.has("note_date year_of_birth death_date"));
        columns.iter().all(|names| table.has(names)) || by_name
    })?;
    Some(Role { format: FORMAT, table: name, part })
}

/// The other tables of the model, some of which would pass for plain ones.
pub fn is_unused(table: &Table) -> bool {
    table.has_column_ending("conceptid") && recognize(table).is_none()
}

pub fn read(tables: &Tables, sink: &mut Sink) -> Result<()> {
    read_people(tables, sink)?;
    let concepts = Concepts::read(tables, sink)?;
    let (authors, discharges) = (read_providers(tables, sink)?, Discharges::read(tables, sink)?);
    tables.named("note").try_for_each(|table| read_notes(table, &concepts, &authors, sink))?;
    drugs::read(tables, &concepts, &discharges, sink)?;
    tables
        .named("procedure_occurrence")
        .try_for_each(|table| visits::read_procedures(table, &concepts, sink))?;
    tables.named("measurement").try_for_each(|table| read_measurements(table, &concepts, sink))?;
    tables
        .named("condition_occurrence")
        .try_for_each(|table| visits::read_conditions(table, &concepts, &discharges, sink))?;
    tables.named("observation").try_for_each(|table| read_allergies(table, &concepts, sink))
}

/// By id. A full vocabulary has millions of concepts, so this holds only those that rows use.
struct Concepts(FxHashMap<String, Concept>);

#[derive(Default)]
struct Concept {
    name: String,
    code: String,
}

impl Concepts {
    fn read(tables: &Tables, sink: &mut Sink) -> Result<Concepts> {
        let mut used: FxHashMap<String, Concept> = FxHashMap::default();
        for table in TABLES.iter().filter(|it| it.2 == Part::Rows).flat_map(|it| tables.named(it.0)) {
            let columns: Vec<Column> = CONCEPT_COLUMNS.split(' ').map(|name| table.column(name)).collect();
            table.read(sink.context, |row| {
                for column in &columns {
                    let id = row.id(*column)?;
                    if !used.contains_key(id) {
                        used.insert(id.to_owned(), Concept::default());
                    }
                }
                if row.place.row % 4096 == 0 {
                    sink.show_progress();
                }
                Ok(())
            })?;
        }
        // Concept 0 is "No matching concept".
        used.retain(|id, _| !matches!(id.as_str(), "" | "0"));
        for table in tables.named("concept") {
            let [id, name, code] =
                ["concept_id", "concept_name", "concept_code"].map(|name| table.column(name));
            sink.read(table, |row| {
                if let Some(concept) = used.get_mut(row.id(id)?) {
                    let name = facts::unquoted(row.verbatim(name)?);
                    *concept = Concept { name, code: row.text(code)?.to_owned() };
                }
                Ok(Item::Lookup)
            })?;
        }
        let missing = used.extract_if(|_, concept| concept.name.is_empty()).count();
        if missing > 0 {
            sink.remark(format!(
                "Concepts that CONCEPT does not name, shown by their source values: {missing}."
            ));
        }
        Ok(Concepts(used))
    }

    fn get(&self, row: &Cells, column: Column) -> Result<Option<&Concept>> {
        Ok(self.0.get(row.id(column)?))
    }

    /// The concept's name, or else what the source system called it.
    fn name<'a>(&'a self, row: &Cells<'a>, concept: Column, source_value: Column) -> Result<&'a str> {
        self.get(row, concept)?.map_or_else(|| row.text(source_value), |concept| Ok(&concept.name))
    }
}

fn read_people(tables: &Tables, sink: &mut Sink) -> Result<()> {
    let mut deaths = FxHashMap::default();
    for table in tables.named("death") {
        let [person, day, time] =
            ["person_id", "death_date", "death_datetime"].map(|name| table.column(name));
        sink.read(table, |row| {
            deaths.insert(row.id(person)?.to_owned(), row.day_with_time(day, time)?);
            Ok(Item::Lookup)
        })?;
    }
    for table in tables.named("person") {
        let id = table.required("person_id")?;
        let [gender, source_gender, number, born] =
            ["gender_concept_id", "gender_source_value", "person_source_value", "birth_datetime"]
                .map(|it| table.column(it));
        let [year, month, day] =
            ["year_of_birth", "month_of_birth", "day_of_birth"].map(|name| table.column(name));
        sink.read(table, |row| {
            let id = row.id(id)?;
            let part =
                |column, most: f64| row.number(column).map(|it| it.filter(|it| (1.0..=most).contains(it)));
            let (month, day) = (part(month, 12.0)?.map(|it| it as i8), part(day, 31.0)?.map(|it| it as i8));
            let in_parts =
                part(year, 9999.0)?.map(|year| Birth { year: year as i16, month, day: month.and(day) });
            let birth = match in_parts {
                Some(Birth { day: Some(_), .. }) => in_parts,
                _ => row.date(born)?.map(facts::birth).or(in_parts),
            };
            let sex = match row.id(gender)? {
                "8507" => Some(Sex::Male),
                "8532" => Some(Sex::Female),
                _ => facts::sex(row.text(source_gender)?),
            };
            let death = deaths.get(id).copied().flatten().map(|death| death.end);
            // A source value that only repeats the id says nothing more of who this is.
            let record_number = some(row.id(number)?).filter(|number| number != id);
            Ok(Item::patient(Patient {
                id: id.to_owned(),
                sex,
                birth,
                death,
                record_number,
                ..Patient::default()
            }))
        })?;
    }
    Ok(())
}

/// Names, by id.
fn read_providers(tables: &Tables, sink: &mut Sink) -> Result<FxHashMap<String, String>> {
    let mut names = FxHashMap::default();
    for table in tables.named("provider") {
        let [id, name] = ["provider_id", "provider_name"].map(|name| table.column(name));
        sink.read(table, |row| {
            names.extend(some(row.id(id)?).zip(some(row.text(name)?)));
            Ok(Item::Lookup)
        })?;
    }
    Ok(names)
}

fn read_notes(
    table: &Table,
    concepts: &Concepts,
    authors: &FxHashMap<String, String>,
    sink: &mut Sink,
) -> Result<()> {
    let (person, text) = (table.required("person_id")?, table.required("note_text")?);
    table.required("note_date note_datetime")?;
    let [id, day, time, class, title, source] =
        ["note_id", "note_date", "note_datetime", "note_class_concept_id", "note_title", "note_source_value"]
            .map(|name| table.column(name));
    let (author, space) = (table.column("provider_id"), sink.key_space("OMOP note"));
    sink.read(table, |row| {
        let (person, text, time) = (row.id(person)?, row.text(text)?, row.day_with_time(day, time)?);
        let key =
            row.key(&space, id, || format!("{person} {} {}", key_part(time), text.replace('\r', "")))?;
        let note_type = match concepts.name(row, class, title)? {
            "" => row.text(source)?,
            name => name,
        };
        Ok(match facts::note(note_type, text) {
            Ok((mut note, named)) => {
                note.author = authors.get(row.id(author)?).cloned();
                note.is_addendum =
                    [note_type, row.text(title)?].iter().any(|it| it.to_lowercase().contains("addendum"));
                Item::row(person, key, facts::event(time, None, Fact::Note(note))).about(named)
            }
            Err(reason) => Item::retraction(person, key, reason),
        })
    })
}

fn read_measurements(table: &Table, concepts: &Concepts, sink: &mut Sink) -> Result<()> {
    let (person, concept) = (table.required("person_id")?, table.required("measurement_concept_id")?);
    table.required("measurement_date measurement_datetime")?;
    let [id, day, time, source] =
        ["id", "date", "datetime", "source_value"].map(|name| table.column(&format!("measurement_{name}")));
    let [operator, number, coded, source_value] =
        ["operator_concept_id", "value_as_number", "value_as_concept_id", "value_source_value"]
            .map(|it| table.column(it));
    let [unit, source_unit, low, high] =
        ["unit_concept_id", "unit_source_value", "range_low", "range_high"].map(|name| table.column(name));
    let space = sink.key_space("OMOP measurement");
    sink.read(table, |row| {
        let (person, label, time) =
            (row.id(person)?, concepts.name(row, concept, source)?, row.day_with_time(day, time)?);
        if label.is_empty() {
            return Ok(Item::skipped(NO_NAME));
        }
        let sign = match row.id(operator)? {
            "4171756" => "<",
            "4171754" => "<=",
            "4172704" => ">",
            "4171755" => ">=",
            _ => "",
        };
        let as_written = row.quantity(source_value)?;
        let value = match row.number(number)? {
            // The source's own text keeps the digits that a floating-point column drops.
            Some(number) if as_written.trim_start_matches(['<', '>', '=']).parse() == Ok(number) => {
                if as_written.starts_with(['<', '>']) {
                    as_written.into_owned()
                } else {
                    format!("{sign}{as_written}")
                }
            }
            _ if !row.text(number)?.is_empty() => format!("{sign}{}", row.quantity(number)?),
            _ => facts::without_snomed_tag(concepts.name(row, coded, source_value)?).to_owned(),
        };
        if value.is_empty() {
            return Ok(Item::skipped(NO_RESULT));
        }
        let code = concepts.get(row, concept)?.map_or("", |concept| &concept.code);
        let name = facts::vital_name(code).or(facts::vital_name(label));
        let unit_code = concepts.get(row, unit)?.map_or("", |unit| &unit.code);
        let lab = Fact::Lab(Measurement {
            name: name.map_or_else(|| facts::lab_name(label, ""), str::to_owned),
            abnormal: facts::out_of_range(&value, row.number(low)?, row.number(high)?),
            value,
            unit: facts::unit(row.text(source_unit)?).or(facts::unit(unit_code)),
            time: None,
        });
        let key = row.key(&space, id, || format!("{person} {label} {}", key_part(time)))?;
        Ok(Item::row(person, key, facts::event(time, None, lab)))
    })
}

/// The model keeps allergies among its observations: "Allergy to penicillin", or "Allergy to drug" with a value.
fn read_allergies(table: &Table, concepts: &Concepts, sink: &mut Sink) -> Result<()> {
    let (person, concept) = (table.required("person_id")?, table.required("observation_concept_id")?);
    let [id, day, time, source] =
        ["id", "date", "datetime", "source_value"].map(|name| table.column(&format!("observation_{name}")));
    let (coded, written) = (table.column("value_as_concept_id"), table.column("value_as_string"));
    let space = sink.key_space("OMOP observation");
    sink.read(table, |row| {
        let (person, name, time) =
            (row.id(person)?, concepts.name(row, concept, source)?, row.day_with_time(day, time)?);
        let lower = name.to_lowercase();
        if !(lower.starts_with("allergy")
            || lower.ends_with(" allergy")
            || lower.starts_with("no known allerg"))
        {
            return Ok(Item::skipped("an observation that is not an allergy"));
        }
        let (named, value) =
            (name.strip_prefix("Allergy to ").unwrap_or(name), concepts.name(row, coded, written)?);
        let key =
            row.key(&space, id, || format!("{person} {}", if value.is_empty() { named } else { value }))?;
        if is_of_a_relative(name) {
            return Ok(Item::retraction(person, key, OF_A_RELATIVE));
        }
        let is_general = lower.split(' ').all(|word| {
            matches!(word, "allergy" | "to" | "drug" | "medication" | "substance" | "food" | "environmental")
        });
        // The value is the substance where the concept names none. Otherwise it is the reaction, or an answer.
        let text = match value.to_lowercase().as_str() {
            said if matches!(said, "no" | "absent" | "negative" | "false") || facts::is_not_asked(said) => {
                return Ok(Item::retraction(person, key, "an allergy that is denied or not known"));
            }
            "" | "yes" | "present" | "positive" | "true" => named.to_owned(),
            _ if is_general => match row.text(written)? {
                reaction
                    if reaction.is_empty() || reaction.to_lowercase().contains(&value.to_lowercase()) =>
                {
                    value.to_owned()
                }
                reaction => format!("{value} ({reaction})"),
            },
            repeated if lower.contains(repeated) => named.to_owned(),
            _ => format!("{named} ({value})"),
        };
        Ok(Item::row(person, key, Some(facts::standing(time, None, facts::allergy(&text)))))
    })
}

fn is_of_a_relative(name: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with("fh:")
        || ["family history", "family hx", "maternal history", "paternal history"]
            .iter()
            .any(|it| name.contains(it))
}

/// False for nothing, and for a code such as "308182", "NDC 0002-1433" or "C09AA03".
fn is_name(text: &str) -> bool {
    let is_system = |word: &str| {
        ["rxnorm", "rxcui", "ndc", "atc", "cpt", "snomed", "icd"]
            .iter()
            .any(|it| word.eq_ignore_ascii_case(it))
    };
    let mut words = text.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty()).peekable();
    let has_few_digits = text.bytes().filter(u8::is_ascii_digit).count() < 4;
    (has_few_digits && words.peek().is_some()) || words.any(|word| word.len() > 2 && !is_system(word))
}
