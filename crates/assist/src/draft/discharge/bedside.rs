//! What was found at the bedside: on arrival, and at the last examination.

use notewright_chart::MeasureKey;
use notewright_text::{Claim, Excerpt, Label, Section, Sign, Tell, When, stretches};

use super::statement::Statement;
use super::stay::Stay;
use crate::draft::fields::join;
use crate::draft::{Origin, Piece};

const MOST_VALUES: usize = 3;
const MOST_VALUE_WORDS: usize = 3;
/// The examination ends with the sentence that passes so many bytes.
const EXAMINATION_BYTES: usize = 60;

/// The admission note's values that are far out of range and not `trended`, and its first study.
pub fn on_arrival(stay: &Stay, heading: &str, trended: &[MeasureKey], told: &str) -> Vec<Piece> {
    let Some(&note) = stay.notes.iter().find(|it| stay.is_admission_note((Section::Notes, it.index))) else {
        return Vec::new();
    };
    let lead = format!("{heading}On admission: ");
    let (mut seen, mut values) = (trended.to_vec(), Vec::new());
    for (_, line, mention) in note.document.mentions() {
        let (Claim::Value { measure, quantity }, context) = (&mention.claim, &mention.context) else {
            continue;
        };
        let is_own = context.is_fact() && !context.is_elsewhere && context.edge.is_none();
        if !is_own || !(context.is_present() || context.time == When::Admission) || seen.contains(measure) {
            continue;
        }
        seen.push(measure.clone());
        let is_far_out = measure.ranges().and_then(|ranges| {
            let number = ranges.scale_of(quantity)?.to_first_unit(quantity.number);
            Some((ranges.normal.start() - number).max(number - ranges.normal.end()) >= ranges.step_at(number))
        });
        let text = line.text.get(mention.statement.start..mention.span.end).unwrap_or_default();
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if is_far_out == Some(true)
            && text.starts_with(char::is_alphabetic)
            && !told.contains(&text)
            && text.split(' ').count() <= MOST_VALUE_WORDS
            && stay.bears_out(&lead, &text)
        {
            values.push(vec![stay.carried(text, note.index)]);
        }
    }
    values.truncate(MOST_VALUES);
    let all = stretches(note.document);
    let findings = all.iter().filter(|it| !matches!(it.label, Some(Label::Plan | Label::Background)));
    let is_study = |it: &&Excerpt| {
        let signs = Tell::all_in(it.text());
        signs.iter().any(|(sign, bytes)| *sign == Tell::Study && bytes.start == 0)
            && !told.contains(it.text())
    };
    let study = findings.flat_map(|it| &it.sentences).find(is_study);
    let study = study
        .map(|it| Statement::whole(stay, note, it.text()).sentence())
        .filter(|it| stay.bears_out(&lead, it));
    let values = (!values.is_empty()).then(|| [join(values, ", "), vec![Piece::structure(".")]].concat());
    join(values.into_iter().chain(study.map(|it| vec![stay.carried(it, note.index)])), " ")
}

/// The newest that a note has, with its date. Nobody has confirmed it for the day of discharge.
pub fn examination(stay: &Stay) -> Vec<Piece> {
    for &note in stay.notes.iter().rev() {
        let (all, row) = (stretches(note.document), (Section::Notes, note.index));
        let date = format!("{}: ", stay.date(note.day));
        let is_finding = |it: &&Excerpt| {
            Sign::Finding.is_in(it.text())
                && !Tell::Study.is_in(it.text())
                && !Sign::Event.is_in(it.text())
                && !it
                    .mentions()
                    .any(|it| matches!(it.claim, Claim::Value { .. } | Claim::Age(_) | Claim::Drug(_)))
                && stay.bears_out(&format!("Last exam: {date}"), it.text())
        };
        let parts = all.iter().filter(|it| {
            matches!(
                it.label,
                None | Some(Label::Examination | Label::Vitals | Label::Labs | Label::Medications)
            )
        });
        let (mut bytes, mut found) = (0, Vec::new());
        for sentence in parts.flat_map(|it| &it.sentences).filter(is_finding) {
            let text = Statement::whole(stay, note, sentence.text()).sentence();
            bytes += text.len();
            found.push(vec![Piece { text, origin: Origin::Unconfirmed(stay.known.row(row)) }]);
            if bytes >= EXAMINATION_BYTES {
                break;
            }
        }
        if !found.is_empty() {
            return [vec![stay.charted(date, row)], join(found, " ")].concat();
        }
    }
    Vec::new()
}
