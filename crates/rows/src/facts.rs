//! The rules that every format shares, so that one patient gives one chart however exported.

use jiff::SignedDuration;
use jiff::civil::DateTime;
use notewright_chart::{Birth, Entry, Fact, NO_KNOWN_ALLERGIES, NamedPatient, Note, Sex, vital_signs};
use notewright_documents::{Header, Unreadable};

use crate::time::Moment;

/// Something that happened at `time`. It counts from when it was `reported`, if the export says.
pub fn event(time: Option<Moment>, reported: Option<Moment>, fact: Fact) -> Option<Entry> {
    Some(event_or_undated(time, reported, DateTime::MAX, fact)).filter(|entry| entry.time.is_some())
}

/// For a note, which is worth keeping without a date. Staff could know it `now` at the latest.
pub fn event_or_undated(time: Option<Moment>, reported: Option<Moment>, now: DateTime, fact: Fact) -> Entry {
    let known = match (time, reported) {
        (time, Some(reported)) => reported.end.max(time.unwrap_or(reported).start),
        (time, None) => time.map_or(now, |time| time.end),
    };
    Entry { time: time.or(reported).map(|time| time.start), known, until: None, fact }
}

/// A medication, allergy or problem. One with no date at all is on every chart until it ends.
pub fn standing(start: Option<Moment>, end: Option<Moment>, fact: Fact) -> Entry {
    let known = start.map_or(DateTime::MIN, |start| start.end);
    Entry { time: start.map(|start| start.start), known, until: end.map(|end| end.end), fact }
}

/// When something ends that is over, but for which the export gives no end: a day after it began.
pub fn assumed_end(start: Option<Moment>) -> Moment {
    Moment::exact(
        start.map_or(DateTime::MIN, |start| start.start.saturating_add(SignedDuration::from_hours(24))),
    )
}

/// An order that was stopped at an unknown time. No chart can call it current, not even that of its first second.
pub fn stopped(start: Moment, fact: Fact) -> Entry {
    let known = start.end.max(start.start.saturating_add(SignedDuration::from_secs(1)));
    Entry { time: Some(start.start), known, until: Some(start.start), fact }
}

/// A note from a table's cell, and whom it says that it is about. RTF, HTML and the like give their plain text.
/// Otherwise the reason why there is none.
pub fn note(note_type: &str, text: &str) -> Result<(Note, Option<NamedPatient>), &'static str> {
    let (text, header) = notewright_documents::read_cell(text).map_err(Unreadable::reason)?;
    match note_of_plain_text(note_type, &text) {
        Some(Fact::Note(note)) => Ok((note, header.map(named_patient))),
        _ => Err(crate::item::NO_TEXT),
    }
}

pub fn named_patient(Header { patient, .. }: Header) -> NamedPatient {
    let ids = patient.ids.into_iter().map(|id| if id.extension.is_empty() { id.root } else { id.extension });
    NamedPatient {
        ids: ids.collect(),
        name: patient.name,
        sex: patient.sex.as_deref().and_then(sex),
        birth: patient.birth.and_then(|birth| birth.parse().ok()),
    }
}

/// Whether a culture's status says that its result is still to come.
pub fn is_awaited(status: &str) -> bool {
    let awaited = "pending preliminary prelim registered inprogress inprocess collected received incubating";
    awaited.split(' ').any(|word| word == notewright_chart::letters_and_digits(status))
}

/// For text that has been through `notewright_documents`, so that what looks like markup in it is words.
pub fn note_of_plain_text(note_type: &str, text: &str) -> Option<Fact> {
    let is_junk = |byte: u8| (byte < b' ' && byte != b'\n' && byte != b'\t') | (byte == 0x7f);
    let text = if text.bytes().fold(false, |found, byte| found | is_junk(byte)) {
        let lines = notewright_chart::with_plain_breaks(text).replace(['\x0b', '\x0c'], "\n");
        lines.replace(|c| u8::try_from(c).is_ok_and(is_junk), "").trim().to_owned()
    } else {
        text.trim().to_owned()
    };
    let note_type = if note_type.is_empty() { "Note" } else { note_type }.to_owned();
    (!text.is_empty()).then_some(Fact::Note(Note { note_type, text, ..Note::default() }))
}

pub fn sex(text: &str) -> Option<Sex> {
    match text.to_lowercase().as_str() {
        "f" | "female" | "woman" | "w" => Some(Sex::Female),
        "m" | "male" | "man" => Some(Sex::Male),
        _ => None,
    }
}

pub fn birth(moment: Moment) -> Birth {
    let Moment { start, end } = moment;
    let month = (start.month() == end.month()).then_some(start.month());
    Birth { year: start.year(), month, day: (start.date() == end.date()).then_some(start.day()) }
}

pub fn some(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

pub fn dose(amount: &str, unit: &str) -> Option<String> {
    (!amount.is_empty())
        .then(|| if amount.ends_with(unit) { amount.to_owned() } else { [amount, unit].join(" ") })
}

/// For text with a decimal point, if any.
pub fn number(text: &str) -> Option<f64> {
    let grouped = || text.replace([',', '\u{a0}', '\u{202f}'], "").parse().ok();
    text.parse().ok().or_else(grouped).filter(|number: &f64| number.is_finite())
}

pub fn out_of_range(value: &str, low: Option<f64>, high: Option<f64>) -> bool {
    let Some(number) = number(value.trim_start_matches(['<', '>', '='])) else { return false };
    // "<5" may lie inside a range that ends at 3, and ">60" inside one that starts at 90.
    let below = low.is_some_and(|low| number < low) && !value.starts_with('>');
    below || (high.is_some_and(|high| number > high) && !value.starts_with('<'))
}

pub fn is_abnormal_flag(flag: &str) -> bool {
    let flags = "a aa h hh hu l ll lu h> l< < > * abn abnormal high low critical panic true yes y t 1 1.0";
    let flag = flag.trim_end_matches(['.', '!']).split(' ').next().unwrap_or_default();
    !flag.is_empty() && flags.split(' ').any(|known| flag.eq_ignore_ascii_case(known))
}

/// Sources leave a visit's diagnosis active for ever. It shows this long after the visit.
pub const AFTER_VISIT: SignedDuration = SignedDuration::from_hours(30 * 24);

/// SNOMED's "patient not asked".
pub const NOT_ASKED_CODE: &str = "1631000175102";

/// Whether it stands in a list of allergies to say that they are unknown, in words or as SNOMED's or HL7's code.
pub fn is_not_asked(text: &str) -> bool {
    const WORDINGS: &str = "patientnotasked notasked unknown unk allergiesunknown unknownallergies allergystatusunknown \
        notassessed unabletoassess uta unabletoobtain unobtainable notonfile noallergiesonfile notrecorded \
        notdocumented notreviewed notverified noinformation noinformationavailable noallergyinformation \
        noallergyinformationavailable declined patientdeclined askedbutunknown tbd \
        261665006 noallergyinfo askedunknown tempunknown askeddeclined nask asku ni";
    let text = without_snomed_tag(text).to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    text == NOT_ASKED_CODE || WORDINGS.split(' ').any(|wording| wording == text)
}

pub fn allergy(name: &str) -> Fact {
    let name = without_snomed_tag(name);
    let none = ["nka", "none", "none known", "no allergies", "no known allergy", "no known allergies"];
    let is_none = none.iter().any(|none| name.eq_ignore_ascii_case(none));
    Fact::Allergy(if is_none { NO_KNOWN_ALLERGIES } else { name }.to_owned())
}

pub fn problem(name: &str) -> Fact {
    Fact::Problem(without_snomed_tag(name).to_owned())
}

pub fn without_snomed_tag(name: &str) -> &str {
    let tags = [
        "disorder",
        "finding",
        "situation",
        "substance",
        "organism",
        "product",
        "qualifier value",
        "specimen",
    ];
    let tagged = name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("));
    tagged.filter(|(_, tag)| tags.contains(tag)).map_or(name, |(name, _)| name)
}

/// A test's name on the chart. Only a test of blood goes without its specimen, so that urine
/// potassium cannot pass for the potassium that a note means.
pub fn lab_name(label: &str, specimen: &str) -> String {
    let cultured = label.strip_prefix("Bacteria identified in ").and_then(|rest| rest.split_once(" by "));
    if let Some((specimen, _)) = cultured.filter(|(_, method)| method.to_lowercase().ends_with("culture")) {
        return format!("{specimen} culture");
    }
    let (analyte, own_specimen) = split_loinc_name(label).unwrap_or((label.to_owned(), ""));
    let specimen = without_snomed_tag(if own_specimen.is_empty() { specimen } else { own_specimen });
    let (lower_name, lower_specimen) = (analyte.to_lowercase(), specimen.to_lowercase());
    let mut words = lower_specimen.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let blood = "blood serum plasma or whole venous platelet poor bld ser plas sample specimen";
    let is_blood = words.clone().all(|word| blood.split(' ').any(|blood| blood == word));
    let is_named =
        words.any(|word| word.len() > 2 && lower_name.split([' ', ',']).any(|named| named == word));
    let is_named = is_named || lower_name.ends_with("culture");
    if is_blood || is_named { analyte } else { format!("{analyte}, {specimen}") }
}

/// "Potassium [Moles/volume] in Urine by Test strip" is potassium in urine.
pub fn split_loinc_name(name: &str) -> Option<(String, &str)> {
    let (analyte, rest) = name.split_once(" [")?;
    let rest = rest.split_once("] in ").or_else(|| rest.split_once("] of "))?.1;
    let (rest, challenge) =
        rest.split_once(" --").map_or((rest, None), |(rest, challenge)| (rest, Some(challenge)));
    let specimen = rest.split(" by ").next()?;
    Some((challenge.map_or(analyte.to_owned(), |challenge| format!("{analyte}, {challenge}")), specimen))
}

/// The chart's name for a vital sign, from its LOINC code or a usual name.
pub fn vital_name(code_or_name: &str) -> Option<&'static str> {
    Some(match code_or_name.to_lowercase().as_str() {
        "85354-9" | "55284-4" | "35094-2" | "blood pressure" | "bp" => vital_signs::BLOOD_PRESSURE,
        "8480-6" | "systolic blood pressure" | "systolic bp" | "systolic" | "sbp" => vital_signs::SYSTOLIC,
        "8462-4" | "diastolic blood pressure" | "diastolic bp" | "diastolic" | "dbp" => {
            vital_signs::DIASTOLIC
        }
        "8867-4" | "heart rate" | "pulse" | "hr" => vital_signs::HEART_RATE,
        "9279-1" | "respiratory rate" | "rr" => vital_signs::RESPIRATORY_RATE,
        "8310-5" | "8331-1" | "body temperature" | "temperature" | "temp" => vital_signs::TEMPERATURE,
        "59408-5" | "spo2" | "pulse oximetry" => vital_signs::OXYGEN_SATURATION,
        "29463-7" | "3141-9" | "body weight" | "weight" => vital_signs::WEIGHT,
        "8302-2" | "body height" | "height" => vital_signs::HEIGHT,
        "39156-5" | "body mass index" | "body mass index (bmi) [ratio]" | "bmi" => {
            vital_signs::BODY_MASS_INDEX
        }
        _ => return None,
    })
}

/// UCUM codes as clinicians write them.
pub fn unit(unit: &str) -> Option<String> {
    match unit {
        "mm[Hg]" => some("mmHg"),
        "Cel" => some("°C"),
        "[degF]" => some("°F"),
        "[lb_av]" => some("lb"),
        "[in_i]" => some("in"),
        _ if unit.starts_with('{') && unit.ends_with('}') => None,
        _ => some(unit),
    }
}

/// A frequency in words, from a count per period in UCUM's units of time.
pub fn times_per(count: f64, period: f64, unit: &str) -> String {
    let unit = match unit {
        "s" => "second",
        "min" => "minute",
        "h" => "hour",
        "d" => "day",
        "wk" => "week",
        "mo" => "month",
        "a" => "year",
        other => other,
    };
    let times = match count {
        1.0 => "once".to_owned(),
        2.0 => "twice".to_owned(),
        _ => format!("{count} times"),
    };
    match (count, period, unit) {
        (_, 1.0, "day") => format!("{times} daily"),
        (_, 1.0, _) => format!("{times} per {unit}"),
        (1.0, _, _) => format!("every {period} {unit}s"),
        _ => format!("{times} every {period} {unit}s"),
    }
}

/// A time as a part of a row's key: the same however the export spelled it.
pub fn key_part(time: Option<Moment>) -> i64 {
    time.map_or(0, |time| time.start.duration_since(DateTime::MIN).as_secs())
}

/// For a cell of a table that is read without quoting, in case a spreadsheet has quoted it after all.
pub fn unquoted(cell: &str) -> String {
    let inside = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
    inside.map_or_else(|| cell.to_owned(), |inside| inside.replace("\"\"", "\""))
}
