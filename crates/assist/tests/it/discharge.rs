//! A discharge summary of an invented stay.

use jiff::civil::DateTime;
use notewright_assist::{Extent, Origin, Piece};
use notewright_chart::{
    Chart, Culture, Ending, Measurement, Medication, Note, PastOrder, Procedure, Sensitivity, Sex,
    Susceptibility,
};
use notewright_text::Section;
use proptest::prelude::*;

use crate::scripted::assistant;

const TYPE: &str = "Discharge summary";
const ADMISSION: &str = "HPI: 72F with two days of flank pain and rigors.

Labs: Cr 2.9, K 4.6

A/P:
# Urosepsis 2/2 obstructing stone
- Start meropenem. If hypotensive, give fluids
# Acute kidney injury, likely obstructive
- Hold apixaban
PPx: SQH";
const THIRD_DAY: &str = "72F admitted with urosepsis from a left ureteral stone.

Plan:
1. Sepsis, ureteral stone: Vancomycin stopped yesterday. Continue meropenem.
2. AKI: Holding apixaban. Foley removed today, will recheck in am.
3. Hyperlipidemia: Simvastatin stopped for myalgia.
Dispo: home tomorrow
Follow-up: urology clinic in 2 weeks";

fn time(day_and_hour: &str) -> Option<DateTime> {
    Some(format!("2031-03-{day_and_hour}:00").parse().unwrap())
}

fn order(text: &str) -> Medication {
    let [name, dose, route, frequency] =
        text.split('|').map(str::to_owned).collect::<Vec<_>>().try_into().unwrap();
    Medication {
        name,
        dose: Some(dose),
        route: Some(route),
        frequency: Some(frequency),
        start: time("02T14"),
        ..Medication::default()
    }
}

fn note(note_type: &str, text: &str, when: &str) -> Note {
    Note { note_type: note_type.into(), text: text.into(), time: time(when), ..Note::default() }
}

fn chart() -> Chart {
    let result = |name: &str, value: &str, unit: &str, when| Measurement {
        name: name.into(),
        value: value.into(),
        unit: Some(unit.into()),
        abnormal: false,
        time: time(when),
    };
    let past = |text, status| PastOrder { order: order(text), status, end: time("03T15") };
    let culture = |specimen: &str, result: &str| Culture {
        specimen: specimen.into(),
        result: result.into(),
        time: time("02T14"),
        susceptibilities: Vec::new(),
    };
    Chart {
        sex: Some(Sex::Female),
        age: Some(72),
        admitted: time("02T13"),
        at: time("06T11"),
        medications: [
            "Meropenem|1 g|IV|q12h",
            "Metoprolol Tartrate|25 mg|PO|BID",
            "Levothyroxine|0.1 mg|PO|q24h",
            "Heparin|5000 UNIT|SC|TID",
            "Oxycodone|5 mg|PO|q4h PRN",
        ]
        .map(order)
        .into(),
        past_orders: vec![
            past("Vancomycin|1 g|IV|q24h", Ending::Stopped),
            past("Apixaban|5 mg|PO|BID", Ending::Held),
            past("Simvastatin|40 mg|PO|daily", Ending::Stopped),
            past("Sertraline|50 mg|PO|daily", Ending::Stopped),
        ],
        home_medications: [
            "Metoprolol Tartrate|50 mg|PO|BID",
            "Levothyroxine|100 mcg|PO|daily",
            "Apixaban|5 mg|PO|BID",
            "Simvastatin|40 mg|PO|daily",
            "Sertraline|50 mg|PO|daily",
        ]
        .map(order)
        .into(),
        procedures: vec![Procedure { name: "Left percutaneous nephrostomy".into(), time: time("02T19") }],
        allergies: vec!["Sulfa (rash)".into()],
        labs: vec![
            result("Potassium", "4.1", "mEq/L", "03T06"),
            result("Creatinine", "3.8", "mg/dL", "03T06"),
            result("Creatinine", "2.0", "mg/dL", "04T06"),
            result("Creatinine", "1.2", "mg/dL", "06T06"),
        ],
        vitals: vec![result("Heart rate", "78", "/min", "06T08")],
        microbiology: vec![
            culture("Urine", "Escherichia coli"),
            culture("Blood culture", "No growth to date"),
        ],
        notes: vec![
            note("Progress", "A/P:\n# Gout: Colchicine started.", "01T09"),
            note("Admission", ADMISSION, "02T15"),
            note("Progress", THIRD_DAY, "04T10"),
        ],
        ..Chart::default()
    }
}

fn pieces(chart: &Chart, before: &str, extent: Extent) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut keep = |piece| {
        pieces.push(piece);
        true
    };
    assistant(&[]).reviewer(TYPE, chart).unwrap().draft(before, extent, &mut keep).unwrap();
    pieces
}

fn text(chart: &Chart, before: &str, extent: Extent) -> String {
    pieces(chart, before, extent).into_iter().map(|it| it.text).collect()
}

#[test]
fn tells_the_stay_and_check_finds_nothing() {
    let written = text(&chart(), "", Extent::Note);
    assert_eq!(written, include_str!("discharge.txt").trim_end());
    let findings = assistant(&[]).reviewer(TYPE, &chart()).unwrap().check_by_rules(&written).findings.len();
    assert_eq!(findings, 0);
}

#[test]
fn each_sentence_and_figure_has_its_source() {
    let all = pieces(&chart(), "", Extent::Note);
    let source = |start: &str| match &all.iter().find(|it| it.text.starts_with(start)).unwrap().origin {
        Origin::Carried(row) | Origin::Chart(row) => (row.section, row.index),
        other => panic!("{start} has the origin {other:?}"),
    };
    assert_eq!(source("Foley removed"), (Section::Notes, 2));
    assert_eq!(source("Cr 2.9"), (Section::Notes, 1));
    assert_eq!(source("Apixaban held"), (Section::PastOrders, 1));
    assert_eq!(source("peak 3.8"), (Section::Labs, 1));
    assert_eq!(source(" (was 50 mg)"), (Section::HomeMedications, 0));
}

#[test]
fn goes_on_after_the_typed_headings() {
    assert_eq!(text(&chart(), "Allergies:", Extent::Section), " Sulfa (rash)");
    assert_eq!(text(&chart(), "Allergies: sulfa\n", Extent::Section), "");
    let rest = text(&chart(), "BRIEF HOSPITAL COURSE:\nShe did well.\n", Extent::Note);
    assert!(rest.starts_with("\nDischarge vitals: HR 78\n"), "{rest}");
    assert!(!rest.contains("Hospital course") && rest.contains("Allergies: Sulfa (rash)"), "{rest}");
}

#[test]
fn gives_the_charts_parts_without_notes_and_needs_a_stay() {
    let written = text(&Chart { notes: Vec::new(), ..chart() }, "", Extent::Note);
    assert!(
        written.contains("Hospital course:\n***\n") && written.contains("START:\n- Meropenem"),
        "{written}"
    );
    assert!(!written.contains("STOP:"), "{written}");
    assert!(!text(&Chart { admitted: None, ..chart() }, "", Extent::Note).contains("Admit date"));
}

#[test]
fn calls_nothing_new_without_a_home_list() {
    let written = text(&Chart { home_medications: Vec::new(), ..chart() }, "", Extent::Note);
    assert!(!written.contains("START") && written.contains("- Apixaban 5 mg PO BID: ***"), "{written}");
}

#[test]
fn names_a_test_as_the_team_does_but_takes_no_figures_with_the_name() {
    let notes = vec![note("Progress", "Creatinine 2.0\nPulse: [72-86] 86", "04T10")];
    let written = text(&Chart { notes, ..chart() }, "", Extent::Note);
    assert!(written.contains("vitals: HR 78\n") && written.contains("labs: Creatinine 1.2."), "{written}");
}

#[test]
fn a_treatment_dose_is_no_prophylaxis() {
    let written =
        text(&Chart { medications: vec![order("Enoxaparin|80 mg|SC|q12h")], ..chart() }, "", Extent::Note);
    assert!(written.contains("START:\n- Enoxaparin 80 mg SC q12h"), "{written}");
}

fn line<'a>(written: &'a str, start: &str) -> &'a str {
    written.lines().find(|it| it.starts_with(start)).unwrap_or_else(|| panic!("no {start} in {written}"))
}

/// The summary, in which Check finds nothing.
fn checked(chart: &Chart) -> String {
    let written = text(chart, "", Extent::Note);
    assert!(
        assistant(&[]).reviewer(TYPE, chart).unwrap().check_by_rules(&written).findings.is_empty(),
        "{written}"
    );
    written
}

#[test]
fn a_later_report_ends_what_was_pending() {
    let report = |specimen: &str, result: &str, when| Culture {
        specimen: specimen.into(),
        result: result.into(),
        time: time(when),
        susceptibilities: Vec::new(),
    };
    let tested = vec![Susceptibility { drug: "Ampicillin".into(), result: Sensitivity::Resistant }];
    let microbiology = vec![
        report("Urine", "Gram-negative rods; culture pending", "02T20"),
        report("Urine", "Escherichia coli, susceptibilities pending", "03T20"),
        Culture { susceptibilities: tested, ..report("Urine", "Escherichia coli", "05T08") },
        report("Blood", "No growth to date", "03T08"),
        report("Blood", "No growth to date", "04T08"),
    ];
    let plan = "Fever with uncovered ESBL.\nA/P:\n# UTI: UCx with GNRs. E. coli, sensis pending. Meropenem.";
    let written = checked(&Chart { microbiology, notes: vec![note("Progress", plan, "04T10")], ..chart() });
    assert_eq!(line(&written, "Pending"), "Pending: Blood culture Mar 3, Mar 4");
    assert!(
        line(&written, "# UTI").contains("Urine Mar 5: Escherichia coli (R to ampicillin)."),
        "{written}"
    );
    assert!(!written.contains("GNRs") && !written.contains("Microbiology as of"), "{written}");
}

#[test]
fn the_diagnoses_begin_with_the_reason_and_repeat_nothing() {
    let diagnoses = |admission| {
        let problems = ["Hypertension", "Hyperkalemia", "Rhabdomyolysis"].map(str::to_owned).into();
        let written =
            checked(&Chart { problems, notes: vec![note("Admission", admission, "02T15")], ..chart() });
        line(&written, "Diagnoses").to_owned()
    };
    let all = "Diagnoses: Rhabdomyolysis; Hyperkalemia; Hypertension";
    assert_eq!(diagnoses("72F with HTN.\nA/P\n1. Rhabdo.\n2. HyperK.\n3. Acid-base.\n4. Ca/Phos."), all);
    assert_eq!(diagnoses("72F with HTN.\nA/P: Rhabdo after a fall."), all);
}

#[test]
fn tells_prose_by_problem_without_titles_or_attestations() {
    let admission = "RENAL SERVICE H&P\n72F with rigors.\n\nVitals: HR 132\nCXR clear.\n\nA/P: Sepsis.";
    let rounds = "Exam: Lungs clear.\n\nA/P:\nAtrial fib. Cardioverted yesterday.\n\nKidney stone. Stent placed.\n\n\
        Her stent stays. Walk.\nDispo: Floor. Full code. Home with VNA. Daughter updated by phone.\nSeen and d/w attending.";
    let notes = vec![note("Admission", admission, "02T15"), note("Progress", rounds, "04T10")];
    let chart = Chart { notes, ..chart() };
    let written = checked(&chart);
    assert!(
        written.contains("course:\nMar 2: 72F with rigors.\nOn admission: HR 132. CXR clear.\n"),
        "{written}"
    );
    assert!(line(&written, "# Atrial fib").contains(": Cardioverted on Mar 3."), "{written}");
    assert_eq!(line(&written, "Diagnoses"), "Diagnoses: Atrial fib; Kidney stone");
    assert_eq!(line(&written, "Disposition"), "Disposition: *** Planned Mar 4: Home with VNA.");
    assert_eq!(line(&written, "Code"), "Code status: Mar 4: Full code.");
    let is_unconfirmed =
        |it: &Piece| it.text == "Lungs clear." && matches!(it.origin, Origin::Unconfirmed(_));
    assert!(pieces(&chart, "", Extent::Note).iter().any(is_unconfirmed), "{written}");
}

#[test]
fn the_orders_tell_the_days_after_the_last_note() {
    let mut chart = chart();
    let late = |text| Medication { start: time("05T09"), ..order(text) };
    chart.medications.extend([late("Apixaban|5 mg|PO|BID"), late("Tamsulosin|0.4 mg|PO|daily")]);
    let written = checked(&chart);
    assert!(line(&written, "# AKI").contains("Apixaban held Mar 3, resumed Mar 5."), "{written}");
    assert_eq!(line(&written, "Since"), "Since Mar 4: Tamsulosin started Mar 5. ***");
}

#[test]
fn a_trend_is_not_read_as_from_a_day_named_above_it() {
    let plan = "A/P:\n# Stone: Holding apixaban.\n# AKI: Improving.";
    let mut chart = Chart { notes: vec![note("Progress", plan, "04T10")], ..chart() };
    chart.labs[1].time = time("02T14");
    let written = checked(&chart);
    let trend = line(&written, "# AKI");
    assert!(trend.contains("Cr 3.8") && trend.ends_with("1.2."), "{written}");
}

#[test]
fn keeps_all_of_a_few_sentences() {
    let written = checked(&Chart { notes: vec![note("Progress", "Walking the halls.", "04T10")], ..chart() });
    assert_eq!(line(&written, "Other events"), "Other events: Walking the halls (Mar 4).");
}

#[test]
fn the_reason_for_admission_opens_the_course_and_ward_care_is_no_follow_up() {
    let plan = "72F admitted with heart failure and a COPD exacerbation.\nA/P:\n1. AKI. Foley removed.\n\
        2. Heart failure. Strict intake and output, daily weights, low sodium diet.\n3. COPD exacerbation. Continue nebs.";
    let written = checked(&Chart { notes: vec![note("Progress", plan, "04T10")], ..chart() });
    assert_eq!(line(&written, "# "), "# Heart failure: ***");
    assert_eq!(line(&written, "# COPD"), "# COPD exacerbation: ***");
    assert_eq!(line(&written, "Follow-up"), "Follow-up: Per Mar 4 note: Low sodium diet. ***");
}

#[test]
fn a_course_needs_an_end_and_a_drug_by_vein_a_route() {
    let medications = ["Prednisone|40 mg|PO|daily", "Metoprolol Tartrate|5 mg|IV|q6h"].map(order).into();
    let written = checked(&Chart { medications, ..chart() });
    assert_eq!(line(&written, "- Pred"), "- Prednisone 40 mg PO daily through ***");
    assert_eq!(line(&written, "- Meto"), "- Metoprolol Tartrate 5 mg IV q6h, route *** (was 50 mg PO BID)");
}

#[test]
fn a_pressure_in_two_rows_is_one() {
    let half = |name: &str, value: &str, when| Measurement {
        name: name.into(),
        value: value.into(),
        time: time(when),
        ..Measurement::default()
    };
    let vitals = vec![
        half("Systolic BP", "92", "04T08"),
        half("Diastolic BP", "54", "04T08"),
        half("Systolic BP", "118", "06T08"),
        half("Diastolic BP", "70", "06T08"),
    ];
    let chart = Chart { vitals, notes: vec![note("Progress", "BP 92/54", "04T10")], ..chart() };
    assert_eq!(line(&checked(&chart), "Discharge vitals"), "Discharge vitals: BP 118/70");
    let updated = assistant(&[]).reviewer("Progress", &chart).unwrap().bring_up_to_date("BP 92/54");
    for pieces in [updated, notewright_assist::expand("BP {vital:BP}", &chart)] {
        assert_eq!(pieces.into_iter().map(|it| it.text).collect::<String>(), "BP 118/70");
    }
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    #[test]
    fn any_note_leaves_the_medications_whole(
        written in r"(A/P:|# |1\. |- |AKI|72F admitted with |today|POD 2|stopped|, |\. |:|\(|é|\n|\r\n| |\PC){0,30}",
    ) {
        let notes = vec![note("Admission", &written, "02T15"), note("Progress", &written, "04T10")];
        let summary = text(&Chart { notes, ..chart() }, "", Extent::Note);
        prop_assert!(summary.contains("CONTINUE:\n- Levothyroxine"));
    }
}
