//! Recognises each file, and groups the files into exports.

mod group;
mod json_notes;
mod recognize;

use notewright_store::Export;

use self::group::Group;
use self::recognize::{Content, Recognizer};
use crate::error::{Error, Result};
use crate::sink::{Item, Message, Sink};
use crate::source::SourceFile;
use crate::table::{Part, Role, Table, Tables};
use crate::{Options, drug_names, fhir, mimic, omop, plain, text_folders};

#[derive(Default)]
pub struct Plan {
    tables: Vec<(Role, Table)>,
    exports: Vec<Group>,
    drug_tables: Vec<Table>,
    rxnorm: Vec<SourceFile>,
    unused_tables: Vec<Table>,
    unread: Vec<(SourceFile, &'static str)>,
}

impl Plan {
    pub fn new(files: Vec<SourceFile>, options: &Options) -> Result<Plan> {
        let recognizer = Recognizer::new(options);
        let (mut plan, mut fhir, mut texts) = (Plan::default(), Vec::new(), Vec::new());
        let mut json_notes = Vec::new();
        for file in recognizer.with_sheets_for_workbooks(files)? {
            match recognizer.content_of(&file)? {
                Content::JsonNote(role, table) => json_notes.push((role, table)),
                Content::Table(role, table) => plan.tables.push((role, table)),
                Content::Products(table) => plan.drug_tables.push(table),
                Content::UnusedTable(table) => plan.unused_tables.push(table),
                Content::Fhir => fhir.push(file),
                Content::RxNorm => plan.rxnorm.push(file),
                Content::Text => texts.push(file),
                Content::Unread(reason) => plan.unread.push((file, reason)),
            }
        }
        plan.tables.extend(json_notes::gather(json_notes, options)?);
        plain::check_named_columns(
            options,
            &plan.tables().into_iter().chain(&plan.unused_tables).collect::<Vec<_>>(),
        )?;
        let (notes, others) = text_folders::sort_out(
            texts,
            plan.tables.is_empty() && fhir.is_empty() && plan.formats().is_empty(),
        )?;
        plan.unread
            .extend(others.into_iter().map(|file| (file, "a text file that is not in a patient's folder")));
        plan.exports = group::group(&plan.tables, fhir, notes);
        for (index, (_, table)) in plan.tables.iter().enumerate() {
            if !plan.exports.iter().any(|export| export.tables.contains(&index)) {
                plan.unread.push((table.file.clone(), "a dictionary without the rows that it names"));
            }
        }
        if plan.formats().is_empty() {
            return Err(match (plan.unused_tables.first(), plan.unread.first()) {
                (Some(table), _) => plain::not_recognized(table),
                (None, Some((file, reason))) => {
                    file.error(format!("{reason}, and there is nothing else to import"))
                }
                (None, None) => Error::Request("there are no files to import".to_owned()),
            });
        }
        Ok(plan)
    }

    pub fn formats(&self) -> Vec<&'static str> {
        let mut formats: Vec<_> = self.exports.iter().map(|export| self.format_of(export)).collect();
        formats.extend((self.drug_tables.len() + self.rxnorm.len() > 0).then_some("drug names"));
        formats.sort_unstable();
        formats.dedup();
        formats
    }

    pub fn tables(&self) -> Vec<&Table> {
        self.tables.iter().map(|(_, table)| table).collect()
    }

    /// FHIR and OMOP files are read twice: first for what their rows refer to.
    pub fn bytes_to_read(&self) -> u64 {
        let passes = |role: &Role| if role.format == omop::FORMAT && role.part == Part::Rows { 2 } else { 1 };
        let tables = self.tables.iter().map(|(role, table)| table.file.size * passes(role));
        let others =
            self.drug_tables.iter().chain(&self.unused_tables).map(|table| &table.file).chain(&self.rxnorm);
        let files = self.exports.iter().flat_map(|it| it.fhir.iter().chain(&it.fhir).chain(&it.texts));
        tables.chain(others.chain(files).map(|file| file.size)).sum()
    }

    pub fn read(&self, sink: &mut Sink) -> Result<()> {
        for group in &self.exports {
            // A folder of documentation beside an export is no patient.
            let same_path = self.exports.iter().filter(|other| other.anchor.root == group.anchor.root);
            let is_beside_an_export = group.tables.is_empty() && same_path.count() > 1;
            let export = Export {
                format: self.format_of(group),
                rows_bring_patients: group.format == plain::FORMAT
                    && !group.lists_patients
                    && !is_beside_an_export,
                same_patients: sink.context.options.same_patients,
                restores_replaced: sink.context.options.restores_replaced,
            };
            sink.send(Message::BeginExport { export, first_file: group.anchor.path.clone() })?;
            let of_format = |format| {
                Tables(
                    group
                        .tables
                        .iter()
                        .map(|index| &self.tables[*index])
                        .filter(|it| it.0.format == format)
                        .collect(),
                )
            };
            plain::read_patient_tables(&of_format(plain::FORMAT), sink)?;
            mimic::read(&of_format(mimic::FORMAT), sink)?;
            omop::read(&of_format(omop::FORMAT), sink)?;
            fhir::read(&group.fhir, sink)?;
            plain::read(&of_format(plain::FORMAT), sink)?;
            text_folders::read(&group.texts, sink)?;
        }
        drug_names::read(&self.drug_tables, &self.rxnorm, sink)?;
        for table in &self.unused_tables {
            if self.formats().contains(&plain::FORMAT) {
                sink.remark(plain::not_recognized(table).to_string());
            }
            let reason = format!("table {} is not one that a chart uses", table.file.stem.escape_debug());
            match sink.read(table, |_| Ok(Item::Skipped(reason.clone().into()))) {
                Err(Error::File { file, .. } | Error::Row { file, .. }) => {
                    sink.send(Message::UnreadFile {
                        file,
                        reason: "malformed, and not a table that a chart uses",
                    })?;
                }
                other => other?,
            }
        }
        self.unread
            .iter()
            .try_for_each(|(file, reason)| sink.send(Message::UnreadFile { file: file.path.clone(), reason }))
    }

    fn format_of(&self, group: &Group) -> &'static str {
        match group.format {
            mimic::FORMAT => mimic::edition(group.tables.iter().map(|index| &self.tables[*index].1)),
            other => other,
        }
    }
}
