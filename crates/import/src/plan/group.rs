//! Decides which files make one export, within which one id is one person.

use std::path::Path;

use crate::source::SourceFile;
use crate::table::{Part, Role, Table};
use crate::{fhir, plain};

pub struct Group {
    pub format: &'static str,
    /// The file that lists its patients, or else its first.
    pub anchor: SourceFile,
    pub lists_patients: bool,
    /// Indexes into the import's tables.
    pub tables: Vec<usize>,
    pub fhir: Vec<SourceFile>,
    pub texts: Vec<SourceFile>,
}

/// Each table of patients starts an export, and all FHIR files are one. Other files join the nearest that fits.
pub fn group(tables: &[(Role, Table)], fhir: Vec<SourceFile>, texts: Vec<SourceFile>) -> Vec<Group> {
    let of_part = |part| tables.iter().enumerate().filter(move |(_, (role, _))| role.part == part);
    let mut groups: Vec<Group> = Vec::new();
    for (index, (role, table)) in of_part(Part::Patients) {
        let is_beside =
            |group: &&mut Group| group.format == role.format && folder(&group.anchor) == folder(&table.file);
        match groups.iter_mut().find(is_beside).filter(|_| is_part_of_a_table(&table.file)) {
            Some(group) => group.tables.push(index),
            None => groups.push(Group { tables: vec![index], ..Group::new(role.format, &table.file, true) }),
        }
    }
    if let Some(group) = fhir.first().map(|first| Group::new(fhir::FORMAT, first, true)) {
        groups.push(Group { fhir, ..group });
    }
    for (index, (role, table)) in of_part(Part::Rows) {
        let has_twin_elsewhere = |group: &Group| {
            let mut own = group.tables.iter().map(|index| &tables[*index]);
            own.any(|(other_role, other)| other_role == role && folder(&other.file) != folder(&table.file))
        };
        home(&mut groups, role.format, &table.file, has_twin_elsewhere).tables.push(index);
    }
    for file in texts {
        home(&mut groups, plain::FORMAT, &file, |_| false).texts.push(file.clone());
    }
    for (index, (role, table)) in of_part(Part::Dictionary) {
        for group in groups.iter_mut().filter(|group| group.format == role.format) {
            let rivals = tables.iter().filter(|(other, _)| other == role);
            if rivals.map(|(_, rival)| nearness(&group.anchor, &rival.file)).max()
                == Some(nearness(&group.anchor, &table.file))
            {
                group.tables.push(index);
            }
        }
    }
    groups
}

impl Group {
    fn new(format: &'static str, anchor: &SourceFile, lists_patients: bool) -> Group {
        let (tables, fhir, texts) = Default::default();
        Group { format, anchor: anchor.clone(), lists_patients, tables, fhir, texts }
    }
}

/// The export that a file of rows belongs to, which is a new one if no other fits.
fn home<'a>(
    groups: &'a mut Vec<Group>,
    format: &'static str,
    file: &SourceFile,
    has_twin_elsewhere: impl Fn(&Group) -> bool,
) -> &'a mut Group {
    let fits = |group: &Group| {
        let is_inside = folder(file).starts_with(folder(&group.anchor));
        match (group.format == format, group.lists_patients) {
            (true, true) => format != plain::FORMAT || is_inside || !has_twin_elsewhere(group),
            (true, false) => (group.anchor.root == file.root || is_inside) && !has_twin_elsewhere(group),
            (false, lists_patients) => {
                lists_patients && is_inside && [format, group.format].contains(&plain::FORMAT)
            }
        }
    };
    let candidates = groups.iter().enumerate().filter(|(_, group)| fits(group));
    let nearest = candidates.max_by_key(|(_, group)| (nearness(&group.anchor, file), group.format == format));
    let index = nearest.map(|(index, _)| index).unwrap_or_else(|| {
        groups.push(Group::new(format, file, false));
        groups.len() - 1
    });
    &mut groups[index]
}

fn folder(file: &SourceFile) -> &Path {
    Path::new(&file.path).parent().unwrap_or(Path::new(""))
}

/// The more folders two paths share, and then the shorter they are, and then the more alike their names, the nearer.
fn nearness(a: &SourceFile, b: &SourceFile) -> (usize, isize, usize) {
    let (folders_a, folders_b) = (folder(a).iter(), folder(b).iter());
    let shared = folders_a.clone().zip(folders_b.clone()).take_while(|(a, b)| a == b).count();
    let words = |file: &SourceFile| file.stem.split(['_', '-', ' ']).map(str::to_owned).collect::<Vec<_>>();
    let shared_words = words(a).iter().filter(|word| words(b).contains(word)).count();
    (shared, -((folders_a.count() + folders_b.count()) as isize), shared_words)
}

/// One of the numbered files in which Spark and BigQuery write a table.
fn is_part_of_a_table(file: &SourceFile) -> bool {
    file.stem.starts_with("part") || file.stem.contains("000")
}
