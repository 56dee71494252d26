//! Dot phrases: text with fields in braces, which the chart fills in.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use notewright_chart::{Chart, DrugNames, MeasureKey, Part};
use notewright_text::{
    Aspect, ChartRow, Claim, Context, Day, Facts, Mention, Section, Since, sex_word, start_of_changes,
};

use super::fields::{List, join, left_open, listed};
use super::{Origin, Piece, values};

/// Each name, typed after a dot, and its template.
pub const BUILT_IN_PHRASES: [(&str, &str); 6] = [
    ("allergies", "{allergies}"),
    ("labs", "{labs}"),
    ("lastnote", "{lastnote}"),
    ("meds", "{meds}"),
    ("problems", "{problems}"),
    ("vitals", "{vitals}"),
];

/// Every field, with an example where it takes a name.
pub const FIELDS: &str = "{name} {age} {sex} {meds} {homemeds} {allergies} {problems} {labs} {vitals} {cultures} \
    {changes} {lastnote} {lab:K} {vital:BP} {trend:Cr} {range:HR} {day} {pod} {day:vancomycin}";

/// What the chart lacks becomes a blank. Braces around anything but a field stay.
pub fn expand(template: &str, chart: &Chart) -> Vec<Piece> {
    expand_within(template, chart, usize::MAX).unwrap_or_default()
}

/// None as soon as it is longer, since a short template can repeat a long note a thousand times.
pub fn expand_within(template: &str, chart: &Chart, most_characters: usize) -> Option<Vec<Piece>> {
    let filler = Filler { chart, facts: OnceCell::new() };
    let (mut pieces, mut characters, mut written) = (Vec::new(), 0, 0);
    let mut add = |more: Vec<Piece>| {
        characters += more.iter().map(|piece| piece.text.chars().count()).sum::<usize>();
        pieces.extend(more);
        (characters <= most_characters).then_some(())
    };
    let mut done = HashMap::new();
    for (bytes, field) in in_braces(template) {
        let starts_line = bytes.start == 0 || template[..bytes.start].ends_with('\n');
        let filled = done.entry((field, starts_line)).or_insert_with(|| filler.field(field, starts_line));
        let Some(filled) = filled else { continue };
        add(Piece::around_blanks(&template[written..bytes.start], &Origin::Structure))?;
        add(if filled.is_empty() { vec![Piece::blank()] } else { filled.clone() })?;
        written = bytes.end;
    }
    add(Piece::around_blanks(&template[written..], &Origin::Structure))?;
    Some(pieces)
}

/// Whether something is written like a field and is none, or is a field that is never closed. A choice such as "{yes/no}" is only text.
pub fn has_unknown_field(template: &str) -> bool {
    let filler = Filler { chart: &Chart::default(), facts: OnceCell::new() };
    let is_unclosed = |rest: &str| {
        let name = rest.split(|sign: char| !sign.is_alphanumeric()).next().unwrap_or_default();
        let mut names = FIELDS.split(' ').filter_map(|it| it[1..].split([':', '}']).next());
        !rest.lines().next().is_some_and(|line| line.contains('}'))
            && names.any(|it| it.eq_ignore_ascii_case(name))
    };
    template.split('{').skip(1).any(is_unclosed)
        || in_braces(template).any(|(_, field)| {
            let name = field.split(':').next().unwrap_or_default().trim();
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|sign| sign.is_alphanumeric() || " _-".contains(sign))
                && filler.field(field, false).is_none()
        })
}

/// The bytes with the braces, and the text without.
fn in_braces(template: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    template.match_indices('{').filter_map(|(start, _)| {
        let rest = &template[start + 1..];
        let length = rest.find(['{', '}']).filter(|&length| rest[length..].starts_with('}'))?;
        Some((start..start + length + 2, &rest[..length]))
    })
}

struct Filler<'a> {
    chart: &'a Chart,
    /// Few fields need the earlier notes read.
    facts: OnceCell<Facts>,
}

impl Filler<'_> {
    /// None for an unknown field.
    fn field(&self, field: &str, starts_line: bool) -> Option<Vec<Piece>> {
        let chart = self.chart;
        let of_patient = |text: Option<String>| {
            text.map(|text| Piece::from_chart(text, ChartRow::new(chart, Section::Patient, 0)))
        };
        let field = field.to_lowercase();
        if let Some((kind, name)) = field.split_once(':') {
            let name = Some(name.trim()).filter(|name| !name.is_empty())?;
            return Some(match kind.trim() {
                "lab" | "vital" => Some(values::latest(chart, name))
                    .filter(|it| !it.is_empty())
                    .unwrap_or_else(|| self.joined_pressure(name).into_iter().collect()),
                "trend" => values::trend(chart, name),
                "range" => values::range(chart, name),
                "day" => self.day_of_course(name).into_iter().collect(),
                _ => return None,
            });
        }
        let piece = match field.trim() {
            "meds" => return Some(List::Medications.write(chart, starts_line)),
            "homemeds" => return Some(List::HomeMedications.write(chart, starts_line)),
            "allergies" => return Some(List::Allergies.write(chart, false)),
            "problems" => return Some(List::Problems.write(chart, starts_line)),
            "labs" => return Some(List::Labs.write(chart, false)),
            "vitals" => return Some(List::Vitals.write(chart, false)),
            "cultures" => {
                let is_open = chart.unread.contains(&Part::Reports);
                return Some(left_open(listed(self.cultures(), starts_line), is_open, "; "));
            }
            "changes" => return Some(self.changes(starts_line)),
            "age" => of_patient(chart.spoken_age().map(|age| age.to_string().replace(" years", ""))),
            "sex" => of_patient(chart.sex.map(|sex| sex_word(sex).to_owned())),
            "name" => of_patient(chart.name.clone()),
            "day" => self.day(Since::Admission),
            "pod" => self.day(Since::Operation),
            "lastnote" => chart.notes.last().map(|note| Piece {
                text: note.text.trim().to_owned(),
                origin: Origin::Carried(ChartRow::new(chart, Section::Notes, chart.notes.len() - 1)),
            }),
            _ => return None,
        };
        Some(piece.into_iter().collect())
    }

    fn facts(&self) -> &Facts {
        self.facts.get_or_init(|| Facts::new(self.chart, &DrugNames::built_in(), ""))
    }

    /// For a chart that has a row for each half.
    fn joined_pressure(&self, name: &str) -> Option<Piece> {
        let measure =
            Some(MeasureKey::of_chart_name(name)).filter(|it| *it == MeasureKey::of_chart_name("bp"))?;
        let ((section, index), text) = self.facts().latest(&measure)?;
        let date = values::date_if_old(self.chart, section, index).map(|it| format!(" ({it})"));
        Some(Piece::from_chart(
            text.to_owned() + &date.unwrap_or_default(),
            ChartRow::new(self.chart, section, index),
        ))
    }

    /// This stay's, from the day before it began. Outside a stay, all.
    fn cultures(&self) -> Vec<Piece> {
        let first_day = self.chart.admitted.and_then(|time| time.date().yesterday().ok());
        let all = self.chart.microbiology.iter().enumerate();
        let own = all.filter(|(_, it)| it.time.is_none_or(|time| Some(time.date()) >= first_day));
        own.map(|(index, it)| {
            let date = it.time.map(|time| format!(" ({})", time.date())).unwrap_or_default();
            let text = format!("{}{date}: {}", it.specimen, it.result.trim_end_matches('.'));
            Piece::from_chart(text, ChartRow::new(self.chart, Section::Microbiology, index))
        })
        .collect()
    }

    fn changes(&self, starts_line: bool) -> Vec<Piece> {
        let Some(now) = self.chart.now() else { return Vec::new() };
        let changes = self.facts().changes(start_of_changes(self.chart, now).0).into_iter();
        let sentences = changes.filter_map(|change| {
            let &(section, index) = change.rows.first()?;
            let row = ChartRow::new(self.chart, section, index);
            let mut sentence = change.sentence;
            // A result's sentence ends with the value that it moved from.
            if let Some(date) = change.rows.get(1).and_then(|it| values::date_if_old(self.chart, it.0, it.1))
            {
                sentence = format!("{} ({date}).", sentence.trim_end_matches('.'));
            }
            if let Some(date) = values::date_if_old(self.chart, section, index) {
                sentence = format!("{date}: {sentence}");
            }
            Some(vec![Piece::from_chart(sentence, row)])
        });
        let separator = if starts_line { "\n" } else { " " };
        let is_open =
            [Part::Orders, Part::Labs, Part::Reports].iter().any(|it| self.chart.unread.contains(it));
        left_open(join(sentences, separator), is_open, separator)
    }

    /// None unless the drug is being given.
    fn day_of_course(&self, name: &str) -> Option<Piece> {
        let facts = self.facts();
        let document = facts.reader.read(&format!("Continue {name}.\n"));
        let drug = document.mentions().find_map(|(_, _, mention)| mention.drug())?;
        let order = facts.orders_of(drug).find(|order| order.is_active())?;
        self.day(Since::Course(vec![order.ingredients.clone()]))
    }

    fn day(&self, since: Since) -> Option<Piece> {
        let claim = Claim::Day(Day { count: 0, since });
        let question =
            Mention { span: 0..0, statement: 0..0, sentence: 0..0, claim, context: Context::default() };
        let (count, (section, index)) = self.facts().answer(&question, Aspect::Day)?;
        Some(Piece::from_chart(count, ChartRow::new(self.chart, section, index)))
    }
}
