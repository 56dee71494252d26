//! A ward note against an invented stay. The marks are those of `check.rs`.

use notewright_chart::{
    Chart, Culture, Ending, Measurement, Medication, Note, PastOrder, Procedure, Pronouns, Sensitivity, Sex,
    Susceptibility,
};

use crate::check::check_with;
use crate::scripted::assistant;

fn chart() -> Chart {
    let time = |day_and_hour: &str| Some(format!("2031-03-{day_and_hour}:00").parse().unwrap());
    let order = |text: &str, start: &str| {
        let parts: Vec<_> = text.split('|').map(|part| Some(part.to_owned())).collect();
        let [name, dose, route, frequency] = <[_; 4]>::try_from(parts).unwrap();
        Medication {
            name: name.unwrap(),
            dose,
            route,
            frequency,
            start: time(start),
            ..Medication::default()
        }
    };
    let results = |name: &str, unit: &str, values: &[&str]| -> Vec<_> {
        let result = |(value, day): (&&str, &str)| Measurement {
            name: name.into(),
            value: (*value).into(),
            unit: Some(unit.into()),
            abnormal: false,
            time: time(day),
        };
        values.iter().zip(["02T14", "03T06", "04T06"]).map(result).collect()
    };
    let past = |text, status, end| PastOrder { order: order(text, "02T14"), status, end: time(end) };
    let tested = |drug: &str, result| Susceptibility { drug: drug.into(), result };
    Chart {
        sex: Some(Sex::Female),
        age: Some(72),
        at: time("04T09"),
        admitted: time("02T13"),
        medications: vec![
            order("Metoprolol Tartrate|25 mg|PO/NG|BID", "02T14"),
            order("Methotrexate|15 mg|PO|weekly", "02T14"),
            order("Hydroxyzine|25 mg|PO|at bedtime", "02T14"),
            order("Oxycodone|5-10 mg|PO|q4h PRN", "02T14"),
            order("Meropenem|1 g|IV|q12h", "03T15"),
        ],
        past_orders: vec![
            past("Vancomycin|1 g|IV|q24h", Ending::Stopped, "03T15"),
            past("Apixaban|5 mg|PO|BID", Ending::Held, "02T15"),
        ],
        home_medications: vec![order("Metoprolol Tartrate|50 mg|PO|BID", "01T00")],
        procedures: vec![Procedure { name: "Left percutaneous nephrostomy".into(), time: time("02T19") }],
        allergies: vec!["Penicillin (anaphylaxis)".into()],
        labs: [
            results("Potassium", "mEq/L", &["4.6", "3.8", "2.8"]),
            results("Creatinine", "mg/dL", &["1.4", "1.5", "2.3"]),
            results("Urea Nitrogen", "mg/dL", &["28", "37", "46"]),
            results("Haptoglobin", "mg/dL", &["<5", "<5", "<5"]),
            results("RPR", "", &["1:32", "1:32", "1:32"]),
        ]
        .concat(),
        vitals: [
            results("Temperature", "°C", &["39.2", "37.6", "36.8"]),
            results("Blood pressure", "mmHg", &["84/48", "108/62", "118/70"]),
            results("Heart rate", "bpm", &["124", "96", "8888"]),
        ]
        .concat(),
        microbiology: vec![Culture {
            specimen: "BLOOD CULTURE".into(),
            result: "ESCHERICHIA COLI".into(),
            time: time("02T14"),
            susceptibilities: vec![tested("CEFTRIAXONE", Sensitivity::Resistant)],
        }],
        notes: vec![Note {
            text: "Urosepsis. Code status: DNR.".into(),
            time: time("03T10"),
            ..Note::default()
        }],
        ..Chart::default()
    }
}

#[track_caller]
fn check(cases: &[&str]) {
    check_with(&assistant(&[]), &chart(), cases);
}

#[test]
fn the_whole_order_is_compared_by_meaning() {
    check(&[
        "Metop 25 PO q12h. Lopressor 25 mg BD. Metoprolol 50 mg/day. Methotrexate 15 mg every Sunday.",
        "Metoprolol [dose:75>50] mg/day. Methotrexate 15 mg [schedule:daily>weekly].",
        "Oxycodone 5 mg q4h PRN. Oxycodone [dose:5-15>5-10] mg q4h PRN. Meropenem [dose:500>1000] mg q12h.",
        "Metoprolol 25 mg [schedule:IV>PO] BID. Home metoprolol [dose:100>50] mg BID.",
        "[stopped:Cont vanc 1 g q24h>Vanc stopped]. Meds: metoprolol, [stopped:apixaban>apixaban (held)].",
        "Continue [stopped:vancomycin and >]meropenem. Will continue meropenem[stopped:, apixaban>].",
        "Metoprolol 25 mg [schedule:IV>PO] [schedule:daily>BID].",
        "Start alendronate 70 mg weekly. If K 6.0 or above give calcium gluconate. Off vanc. Holding apixaban.",
    ]);
}

#[test]
fn a_value_is_judged_at_its_time_and_fixed_in_its_unit() {
    check(&[
        "Cr 2.3 (1.5), 1.4 on admission. K 4.6 -> 3.8 -> 2.8. Yesterday K was 3.8. Cr was 0.9 last June.",
        "On admission Cr was [lab:2.3>1.4]. K [stale:3.8>2.8]. 2. Walk x3. Cr 2.3 from [lab:1.9>1.5].",
        "Temp [vital:101.3>98.2] F. Creatinine [lab:150>203] umol/L. Creatinine 203.",
        "K 3.8 on 2031-03-03. K 5.9 on 2000-03-03. Haptoglobin <5. RPR 1:32. Haptoglobin [lab:120><5].",
        "Lab 3/4 3/3 3/2\nK 2.8* 3.8 4.6\nCr 2.3* [lab:1.9>1.5] 1.4",
        "BP 108-118/62-70. HR 96.",
        "Apixaban held 3/2, meropenem started 3/3.\nK 4.6 -> 2.8\nVancomycin 3/2 to 3/3\nCr 1.4 -> 2.3",
    ]);
}

#[test]
fn a_titer_is_a_value() {
    let findings = assistant(&[]).reviewer("Progress", &chart()).unwrap().check_by_rules("RPR 1:8.").findings;
    assert_eq!(findings[0].suggestions, ["1:32"]);
}

#[test]
fn words_cultures_days_and_sides() {
    check(&[
        "Creatinine is [words:improving]. [words:Hyperkalemic] today. Afebrile. Hypokalemia persists.",
        "BCx grew [culture:Klebsiella>Escherichia coli]. Blood cultures [culture:negative]. E. coli bacteremia.",
        "E. coli is [culture:sensitive to ceftriaxone].",
        "HD 3, POD 2. Hospital day 2. Hospital day [day:5>3]. Meropenem day 2. Meropenem day [day:6>2].",
        "[side:Right>Left] nephrostomy draining. No right CVA tenderness. Right kidney is normal.",
        "DNR. [contradiction:Full code].",
    ]);
}

#[test]
fn an_allergy_is_found_whatever_else_the_sentence_holds() {
    check(&[
        "Stop ceftriaxone and change to [allergy:amoxicillin].",
        "Discussed with her daughter, will start [allergy:Zosyn].",
        "If she spikes, add [allergy:Unasyn]. Avoid Zosyn. No ampicillin (allergy).",
        "Allergies: [allergy:sulfa>Penicillin]",
    ]);
}

#[test]
fn only_a_drug_that_looks_or_sounds_alike_is_a_sure_fix() {
    let mut reviewer = assistant(&[]).reviewer("Progress", &chart()).unwrap();
    let mut first = |text| reviewer.check_by_rules(text).findings.remove(0);
    let (alike, unlike) = (first("Continue hydralazine 25 mg qHS."), first("Continue lisinopril 25 mg BID."));
    assert_eq!((alike.suggestions[0].as_str(), alike.needs_choice), ("hydroxyzine", false));
    assert_eq!((unlike.suggestions[0].as_str(), unlike.needs_choice), ("metoprolol", true));
}

#[test]
fn recorded_pronouns_outrank_the_sex() {
    let chart = Chart { pronouns: Some(Pronouns::He), ..chart() };
    check_with(&assistant(&[]), &chart, &["He is well. A 72-year-old man. [sex:She>He] eats."]);
}

#[test]
fn omissions_are_what_is_new_and_each_goes_once_it_is_inserted() {
    let mut reviewer = assistant(&[]).reviewer("Progress", &chart()).unwrap();
    let omissions = reviewer.check_by_rules("Feels better.").omissions;
    let texts: Vec<_> = omissions.iter().map(|omission| omission.text.as_str()).collect();
    let expected = [
        "Potassium 2.8 mEq/L, from 3.8.",
        "Blood culture (2031-03-02): Escherichia coli.",
        "Creatinine 2.3 mg/dL, from 1.5.",
        "Vancomycin stopped.",
        "Meropenem 1 g IV q12h started.",
    ];
    assert_eq!(texts, expected);
    assert_eq!(reviewer.check_by_rules(&texts.join("\n")), Default::default());
}

#[test]
fn a_slide_over_days_is_not_stable_and_is_worth_a_reminder() {
    let count = |(value, day): (&str, &str)| Measurement {
        name: "Platelet Count".into(),
        value: value.into(),
        time: Some(format!("2031-03-{day}T06:00").parse().unwrap()),
        ..Measurement::default()
    };
    let labs = [("189", "01"), ("154", "02"), ("124", "03"), ("112", "04")].map(count).to_vec();
    let chart = Chart { labs, ..chart() };
    check_with(&assistant(&[]), &chart, &["Platelets [words:stable]."]);
    let omissions = assistant(&[]).reviewer("Progress", &chart).unwrap().check_by_rules("Well.").omissions;
    assert!(omissions.iter().any(|it| it.text == "Platelet Count 112, from 189."));
}

#[track_caller]
fn check_completion(script: &str, text_with_cursor: &str, expected: &str) {
    let (before, after) = text_with_cursor.split_once('|').unwrap();
    let mut note = assistant(&[(script, 1.0)]).open("Progress", &chart()).unwrap();
    assert_eq!(note.complete(before, after).unwrap().map(|it| it.text).unwrap_or_default(), expected);
}

#[test]
fn a_fact_is_suggested_only_in_its_place() {
    check_completion("On admission, Cr was 2.3", "On admission, Cr was |", "1.4");
    check_completion("Replete for K 2.8", "Replete for K |", "");
    check_completion("Repleted K 2.8", "Repleted K |", "");
    check_completion("Blood cultures were negative", "Blood cultures were n|", "");
    check_completion("Continue vancomycin 1 g", "Continue vanco|", "mycin");
    check_completion("Creatinine is stable", "Creatinine is s|", "");
    check_completion("Code status: full code", "Code status: |", "");
    check_completion("Continue metoprolol 50 mg", "Continue metoprolol |", "25 mg PO BID");
    check_completion("Discharge on meropenem 1 g", "Discharge on meropenem |", "");
    check_completion("Switch to oral meropenem 1 g", "Switch to oral meropenem |", "");
    check_completion("Home metoprolol 25 mg", "Home metoprolol |", "50 mg PO BID");
}

#[test]
fn inside_a_value_nothing_is_doubled() {
    check_completion("", "Creatinine 2|.3", "");
    check_completion("", "BP |/70", "118");
    check_completion("", "BP |/62", "");
    check_completion("", "BUN/Cr 46/|", "2.3");
}
