//! Recognises each file, and groups the files into exports.

use std::collections::HashSet;
use std::path::Path;

use notewright_store::Export;

use crate::error::{Error, Result};
use crate::sink::{Item, Message, Sink};
use crate::source::SourceFile;
use crate::table::{Table, normalize};
use crate::{Options, drug_names, fhir, mimic, omop, plain, text_folders};

/// A table that no chart uses is read, to count its rows, only up to this size.
const MOST_BYTES_TO_COUNT: u64 = 64 << 20;

/// What a table holds, and in which format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Role {
    pub format: &'static str,
    pub table: &'static str,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Patients,
    /// Holds nothing of any patient, so several exports can share it.
    Dictionary,
    Rows,
}

#[derive(Default)]
pub struct Plan {
    tables: Vec<(Role, Table)>,
    exports: Vec<Group>,
    drug_tables: Vec<Table>,
    rxnorm: Vec<SourceFile>,
    unused_tables: Vec<Table>,
    unread: Vec<(SourceFile, &'static str)>,
}

/// The files of one export.
#[derive(Default)]
struct Group {
    format: &'static str,
    /// The file that lists its patients, or else its first.
    anchor: String,
    root: usize,
    lists_patients: bool,
    /// Indexes into `Plan::tables`.
    tables: Vec<usize>,
    fhir: Vec<SourceFile>,
    texts: Vec<SourceFile>,
}

/// The tables of one export, by name.
pub struct Tables<'a>(Vec<&'a (Role, Table)>);

impl<'a> Tables<'a> {
    pub fn named(&self, name: &'static str) -> impl Iterator<Item = &'a Table> {
        self.0.iter().filter(move |(role, _)| role.table == name).map(|(_, table)| table)
    }
}

impl Plan {
    pub fn new(files: Vec<SourceFile>, options: &Options) -> Result<Plan> {
        let mut known: HashSet<String> =
            options.columns.iter().map(|column| normalize(&column.header)).collect();
        let formats = [mimic::KNOWN_COLUMNS, omop::KNOWN_COLUMNS, drug_names::KNOWN_COLUMNS].into_iter();
        known.extend(formats.chain(plain::known_columns()).flat_map(str::split_whitespace).map(normalize));
        let (mut plan, mut fhir, mut texts) = (Plan::default(), Vec::new(), Vec::new());
        for file in files {
            plan.recognize(file, options, &|name| known.contains(name), &mut fhir, &mut texts)?;
        }
        plain::check_named_columns(
            options,
            &plan.tables().into_iter().chain(&plan.unused_tables).collect::<Vec<_>>(),
        )?;
        plan.group(fhir, texts)?;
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
            let export = Export {
                format: self.format_of(group),
                rows_bring_patients: group.format == plain::FORMAT && !group.lists_patients,
                same_patients: sink.context.options.same_patients,
            };
            sink.send(Message::BeginExport { export, first_file: group.anchor.clone() })?;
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
            mimic::read(&of_format(mimic::FORMAT), sink)?;
            omop::read(&of_format(omop::FORMAT), sink)?;
            fhir::read(&group.fhir, sink)?;
            plain::read(&of_format(plain::FORMAT), sink)?;
            text_folders::read(&group.texts, sink)?;
        }
        drug_names::read(&self.drug_tables, &self.rxnorm, sink)?;
        for table in &self.unused_tables {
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

    fn recognize(
        &mut self,
        file: SourceFile,
        options: &Options,
        is_known: &dyn Fn(&str) -> bool,
        fhir: &mut Vec<SourceFile>,
        texts: &mut Vec<SourceFile>,
    ) -> Result<()> {
        let is_text = matches!(file.extension.as_str(), "txt" | "text" | "md");
        let table = match file.extension.as_str() {
            "parquet" | "pq" => Table::parquet(&file)?,
            "rrf" if drug_names::is_rxnorm(&file) => return Ok(self.rxnorm.push(file)),
            "xlsx" | "xls" | "ods" => return self.leave_unread(file, "a workbook; save each sheet as CSV"),
            "zip" => return self.leave_unread(file, "an archive inside an archive; unpack the outer one"),
            "csv" | "tsv" | "tab" | "psv" | "dat" | "txt" | "text" | "md" | "json" | "jsonl" | "ndjson"
            | "" => {
                let head = file.head()?;
                let is_json = file.extension.contains("json")
                    || (!is_text && head.trim_ascii_start().starts_with(b"{"));
                match head.trim_ascii() {
                    [] => return Ok(self.unread.push((file, "empty"))),
                    _ if is_json && fhir::recognize(&head) => return Ok(fhir.push(file)),
                    [b'{', ..] if file.extension == "json" && !is_one_object_a_line(&head) => {
                        return self.leave_unread(file, "JSON that is neither FHIR nor a table");
                    }
                    _ if is_json => Table::json(&file, &head)?,
                    _ => Table::delimited(&file, &head, is_known),
                }
            }
            _ => return self.leave_unread(file, "not a kind of file that can be imported"),
        };
        if drug_names::is_products(&table) {
            return Ok(self.drug_tables.push(table.without_quoting_if_tabbed()));
        }
        let standard = || mimic::recognize(&table).or_else(|| omop::recognize(&table));
        let role = match plain::is_named_by_user(&table, options) {
            true => plain::recognize(&table, options).or_else(standard),
            false if mimic::is_unused(&table) || omop::is_unused(&table) => None,
            false => standard().or_else(|| plain::recognize(&table, options)),
        };
        match role {
            // A note may well have a line such as "Patient, Date".
            _ if is_text && !(role.is_some() && table.is_rectangular()) => texts.push(file),
            Some(role) if role.table == "concept" => {
                self.tables.push((role, table.without_quoting_if_tabbed()))
            }
            Some(role) => self.tables.push((role, table)),
            None if file.extension.is_empty() => {
                self.leave_unread(file, "not a kind of file that can be imported")?
            }
            None if file.size > MOST_BYTES_TO_COUNT => {
                self.unread.push((file, "not a table that a chart uses"))
            }
            None => self.unused_tables.push(table),
        }
        Ok(())
    }

    fn leave_unread(&mut self, file: SourceFile, reason: &'static str) -> Result<()> {
        if file.named && matches!(file.extension.as_str(), "xlsx" | "xls" | "ods") {
            return Err(file.error(reason));
        }
        self.unread.push((file, reason));
        Ok(())
    }

    /// Each folder with a table of patients is an export. Other files go with the nearest of their format.
    fn group(&mut self, fhir: Vec<SourceFile>, texts: Vec<SourceFile>) -> Result<()> {
        let folder = |path: &str| Path::new(path).parent().map(Path::to_owned);
        for (index, (role, table)) in
            self.tables.iter().enumerate().filter(|(_, it)| it.0.part == Part::Patients)
        {
            let beside = |group: &&mut Group| {
                group.format == role.format
                    && folder(&group.anchor) == folder(&table.file.path)
                    && is_part(&table.file)
            };
            match self.exports.iter_mut().find(beside) {
                Some(group) => group.tables.push(index),
                None => self
                    .exports
                    .push(Group { tables: vec![index], ..Group::new(role.format, &table.file, true) }),
            }
        }
        if let Some(first) = fhir.first() {
            let group = Group::new(fhir::FORMAT, first, true);
            self.exports.push(Group { fhir, ..group });
        }
        for (index, (role, table)) in self.tables.iter().enumerate().filter(|(_, it)| it.0.part == Part::Rows)
        {
            home(&mut self.exports, role.format, &table.file).tables.push(index);
        }
        let (notes, others) = text_folders::sort_out(texts, self.formats().is_empty())?;
        self.unread
            .extend(others.into_iter().map(|file| (file, "a text file that is not in a patient's folder")));
        for file in notes {
            home(&mut self.exports, plain::FORMAT, &file).texts.push(file.clone());
        }
        for (index, (role, table)) in
            self.tables.iter().enumerate().filter(|(_, it)| it.0.part == Part::Dictionary)
        {
            let rivals =
                || self.tables.iter().filter(|(other, _)| other == role).map(|(_, table)| &table.file.path);
            let is_nearest = |group: &&mut Group| {
                let near = |path: &String| nearness(&group.anchor, path);
                group.format == role.format && rivals().map(near).max() == Some(near(&table.file.path))
            };
            self.exports.iter_mut().filter(is_nearest).for_each(|group| group.tables.push(index));
            if !self.exports.iter().any(|group| group.tables.contains(&index)) {
                self.unread.push((table.file.clone(), "a dictionary without the rows that it names"));
            }
        }
        Ok(())
    }
}

impl Group {
    fn new(format: &'static str, anchor: &SourceFile, lists_patients: bool) -> Group {
        Group { format, anchor: anchor.path.clone(), root: anchor.root, lists_patients, ..Group::default() }
    }
}

/// The export that a file of rows belongs to, which is a new one if no other fits.
fn home<'a>(exports: &'a mut Vec<Group>, format: &'static str, file: &SourceFile) -> &'a mut Group {
    let same_folder = |group: &Group| Path::new(&group.anchor).parent() == Path::new(&file.path).parent();
    // Without a list of patients, only lying together shows that two files share their ids.
    let fits = |group: &Group| match (group.format == format, group.lists_patients) {
        (true, true) => true,
        (true, false) => group.root == file.root || same_folder(group),
        (false, _) => format == plain::FORMAT && group.root == file.root,
    };
    let candidates = exports.iter().enumerate().filter(|(_, group)| fits(group));
    let nearest =
        candidates.max_by_key(|(_, group)| (nearness(&group.anchor, &file.path), group.format == format));
    let index = nearest.map(|(index, _)| index).unwrap_or_else(|| {
        exports.push(Group::new(format, file, false));
        exports.len() - 1
    });
    &mut exports[index]
}

/// The folders that two paths share, and then the fewer that they do not, the nearer.
fn nearness(a: &str, b: &str) -> (usize, isize) {
    let (a, b) = (Path::new(a).iter(), Path::new(b).iter());
    let shared = a.clone().zip(b.clone()).take_while(|(a, b)| a == b).count();
    (shared, -((a.count() + b.count()) as isize))
}

fn is_one_object_a_line(head: &[u8]) -> bool {
    let mut lines = head.trim_ascii().split(|byte| *byte == b'\n');
    lines.next().is_some_and(|line| line.trim_ascii().ends_with(b"}")) && lines.next().is_some()
}

/// One of the numbered files in which Spark and BigQuery write a table.
fn is_part(file: &SourceFile) -> bool {
    file.stem.starts_with("part") || file.stem.contains("00")
}
