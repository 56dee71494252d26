//! In each case "[kind:text>fix]" marks what must be underlined, with its first fix. Nothing else may be.

use notewright_assist::{Assistant, Finding, Section};
use notewright_chart::{Chart, Measurement};
use proptest::prelude::*;

use crate::scripted::assistant;
use crate::ward::chart;

fn findings(assistant: &Assistant, chart: &Chart, text: &str) -> Vec<Finding> {
    assistant.reviewer("Progress", chart).unwrap().check(text, &|| true).unwrap().unwrap().findings
}

#[track_caller]
pub fn check_with(assistant: &Assistant, chart: &Chart, cases: &[&str]) {
    let marked = |case: &&str| {
        let unmark = |part: &str| match part.split_once(']') {
            Some((mark, rest)) => mark.split([':', '>']).nth(1).unwrap().to_owned() + rest,
            None => part.to_owned(),
        };
        let mut text: String = case.split('[').map(unmark).collect();
        for finding in findings(assistant, chart, &text).iter().rev() {
            let fix = finding.suggestions.first().map(|fix| format!(">{fix}")).unwrap_or_default();
            text.replace_range(
                finding.bytes.clone(),
                &format!("[{}:{}{fix}]", finding.kind.name(), &text[finding.bytes.clone()]),
            );
        }
        text
    };
    let wrong: Vec<_> =
        cases.iter().map(marked).zip(cases).filter(|(got, case)| got != *case).map(|(got, _)| got).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// The rules alone: the model's findings have their own tests.
#[track_caller]
fn check(cases: &[&str]) {
    let silent = assistant(&[]);
    let chart = Chart { problems: vec!["amoxicillin Bactrim Zosyn cephalexin".into()], ..chart() };
    check_with(&silent, &chart, cases);
}

#[test]
fn ages_in_every_form() {
    check(&[
        "The patient is a [age:64>46]-year-old woman.",
        "Pleasant [age:45>46] year old, here for follow-up.",
        "[age:64>46] y/o F with cough.",
        "[age:64>46]yoF with cough.",
        "[age:64>46] y.o. female.",
        "HPI: [age:64>46]F with cough.",
        "Age: [age:64>46]",
        "She is [age:64>46] years of age.",
        "A [age:sixty-four>46]-year-old teacher.",
        "A [age:6-month>46-year]-old female.",
        "A woman in her late [age:60s].",
        "Her husband brings in this [age:64>46]-year-old.",
        "A [age:64>46]-year-old mother of two.",
        "A [age:64>46]–year–old woman. A [age:64>46]‑year‑old.",
        "She is [age:64>46] and works. The patient just turned [age:64>46]. Her age is [age:64>46].",
        "The patient, [age:64>46], has a cough. Ms. Varga ([age:64>46]) is here.",
        "A woman of [age:64>46] presents. Female, [age:64>46], with cough.",
        "Age/Sex: [age:64>46]/F",
        "We are asked to see a [age:64>46]-year-old.",
        "F/[age:64>46] with cough.",
        "[age:64>46] yrs female with cough.",
    ]);
}

#[test]
fn other_ages_are_no_error() {
    check(&[
        "A forty-six-year-old woman in her 40s.",
        "Her mother is a 70-year-old with diabetes.",
        "Lives with her 12-year-old son.",
        "She has a 5-year-old at home.",
        "Appendectomy at age 12. Asthma since she was 5 years old. Had surgery in her 20s.",
        "A 3-year history of a 2-week-old wound.",
        "Placed a 16F Foley.",
        "FAMILY HISTORY: One died, aged 80.",
        "The graft is 12 years old. It is 12 years old. A 10-year-old pacemaker.",
        "Her mother is alive. She is 85.",
        "She has a stepsister that is 8 years old. She cares for a 90-year-old man.",
        "Menses: Onset: 13 years old.",
        "She is 58 kg. The patient is 100% better. She is 32 and 3/7 weeks. PT is 13 and stable.",
        "T 98 F, 72, regular.",
    ]);
}

#[test]
fn sex_and_pronouns_only_where_they_mean_the_patient() {
    check(&[
        "A 46-year-old right-handed [sex:man>woman].",
        "46 yo [sex:M>F] with cough.",
        "46yo[sex:M>F] with cough.",
        "46 y/o W[sex:M>F] with cough. 46 year old [sex:m>f] with cough. 46/[sex:M>F] with cough.",
        "[sex:Male>Female], 46, with cough. A [sex:man>woman] aged 46. A 46-year-old [sex:gent>lady].",
        "GENERAL: Well-developed [sex:male>female] in no distress.",
        "Delivered a well-appearing male infant. Her husband is a pleasant man.",
        "Sex: [sex:Male>Female]",
        "The patient is a pleasant [sex:gentleman>lady].",
        "[sex:Mr>Ms]. Varga is here.",
        "Feels well. [sex:He>She] takes [sex:his>her] pills.",
        "Her mother called. [sex:He>She] feels well.",
        "Her husband is here. He says that his wife is better.",
        "Her son is a 20-year-old man.",
        "Dr. Quenneville called. He agrees.",
        "Block below the bundle of His. Ask his or her pharmacy.",
    ]);
}

#[test]
fn values_that_the_chart_does_not_have() {
    check(&[
        "Potassium is [lab:5.1>4.1].",
        "K [lab:5.1>4.1], Cr [lab:2.4>1.46], WBC 12.5",
        "K+: [lab:5.1>4.1] mEq/L",
        "K improved from 3.2 to [lab:4.4>4.1].",
        "BP [vital:182/76>128/76], T[vital:39.0>37.0]",
        "Potassium came back at [lab:5.1>4.1]. Creatinine was found to be elevated at [lab:2.4>1.46].",
        "Potassium, [lab:5.1>4.1]; creatinine, [lab:2.4>1.46] mg/dL.",
        "Potassium on today's labs is [lab:5.1>4.1]. Creatinine is high, at [lab:2.4>1.46].",
        "WBC [lab:9.0>12.5] x10^9/L. BP is [vital:182 over 76>128/76]. BP 128 over 76.",
    ]);
}

#[test]
fn a_list_of_names_takes_its_values_in_order() {
    check(&[
        "BUN/Cr 18/[lab:2.4>1.46]. K/Cr [lab:5.1>4.1]/1.46. Na/K/Cl 138/[lab:5.1>4.1]/101.",
        "BUN and creatinine are 18 and 1.46. Potassium and white count were 4.1 mEq/L and [lab:9.0>12.5].",
        "Sodium, potassium, and creatinine were 138, [lab:5.1>4.1], and 1.46.",
        "Urine sodium and creatinine 20 and 88. Pulse and blood pressure 128/76. Goal K/Mg 4.5/2.",
    ]);
    let labs = ["Hemoglobin", "Hematocrit"].map(|name| Measurement {
        name: name.into(),
        value: "9".into(),
        ..Measurement::default()
    });
    let chart = Chart { labs: labs.into(), ..Chart::default() };
    check_with(&assistant(&[]), &chart, &["H/H 9/[lab:27>9]. H&H [lab:7>9] and 9."]);
}

#[test]
fn trends_goals_doses_and_roundings_are_no_error() {
    check(&[
        "Potassium 4.1, up from 3.2. K 3.2 -> 4.1. Potassium was 3.2 yesterday.",
        "Goal K 4.5. Keep potassium above 4.5. K > 4.5. Hold if BP 90/60.",
        "Gave potassium 40 mEq. Check potassium 2 hours later.",
        "Creatinine 1.5, white count 12,500, temp 98.6 F.",
        "Baseline creatinine 0.9. Creatinine was 0.8 in 2019. Urine potassium 30. Sodium 120.",
        "Add potassium 10 mEq per 1000 mL. Potassium 20 mEq/day. Creatinine rose 2 points.",
        "Urinalysis shows WBC 20. Temperature high 90s. 4.1 potassium, 1.46 creatinine.",
        "Creatinine up 0.3. Call for temp 101. Urinalysis: WBC 2+.",
        "In 2019 her creatinine was 0.8. Last month, the potassium was 5.5.",
    ]);
}

#[test]
fn a_charted_bound_allows_the_values_within_it() {
    let labs =
        vec![Measurement { name: "Troponin T".into(), value: "<0.04".into(), ..Measurement::default() }];
    let chart = Chart { labs, ..Chart::default() };
    check_with(&assistant(&[]), &chart, &["Troponin [lab:0.45><0.04]. Troponin 0.01. Troponin <0.04."]);
}

#[test]
fn stale_text() {
    check(&[
        "Potassium today is [stale:3.2>4.1].",
        "[stopped:Continue warfarin>Warfarin not ordered]. Potassium [stale:3.2>4.1] after diuresis.",
        "[stopped:Remains on Coumadin>Coumadin not ordered]. [stopped:She is on warfarin>Warfarin not ordered].",
        "Keep off warfarin. She is no longer on warfarin. Bruising c/w warfarin use.",
        "Warfarin was stopped. Will not continue warfarin. Continue Lasix.",
    ]);
}

#[test]
fn doses() {
    check(&[
        "Continue Lasix [dose:80>40] mg daily.",
        "Takes [dose:20>40] mg of furosemide.",
        "Synthroid [dose:50 mg>50 mcg] daily.",
        "Lasix [dose:80>40] daily. Takes [dose:80>40] mg Lasix. Lasix [dose:80>40] mg once daily.",
        "Lasix 40 daily. Lasix 2 daily. Lasix 20 mg x1. Lasix 20 mg IV now. Gave Lasix 80 mg.",
        "Lasix 40mg, levothyroxine 0.05 mg.",
        "Increase Lasix to 80 mg. Was on Lasix 20 mg. Gave an extra Lasix 20 mg.",
    ]);
}

#[test]
fn allergies_by_ingredient_and_class() {
    check(&[
        "Start [allergy:penicillin].",
        "Start [allergy:amoxicillin] or [allergy:Zosyn]. Add [allergy:Bactrim].",
        "ALLERGIES: [allergy:NKDA>Penicillin (rash), Sulfa drugs]",
        "She has [allergy:no known drug allergies>allergies to Penicillin (rash), Sulfa drugs].",
        "She is [allergy:not allergic to any medications>allergic to Penicillin (rash), Sulfa drugs].",
        "Allergies: [allergy:denies>Penicillin (rash), Sulfa drugs].",
        "Stop Lasix, begin [allergy:Zosyn].",
        "Allergic to penicillin. Avoid amoxicillin. Penicillin caused hives. Start cephalexin.",
        "ALLERGIES:\nPenicillin\nBactrim",
        "No known food allergies. No other allergies.",
    ]);
}

#[test]
fn left_and_right() {
    check(&[
        "Pain in the left knee.\nPLAN: Inject the [side:right>left] knee.",
        "PROCEDURE: [side:Left>Right] hip replacement.\nThe right hip was prepped. The right hip was opened.",
        "Pain in the left knee. The right knee is normal.",
        "Pain in both knees. Left knee swollen. Right knee warm.",
        "Left knee pain and right shoulder pain.",
    ]);
}

#[test]
fn an_empty_chart_contradicts_nothing() {
    check_with(
        &assistant(&[]),
        &Chart::default(),
        &["64 yo M, NKDA. He takes warfarin 5 mg. Potassium 5.1."],
    );
}

#[test]
fn a_drug_is_wrong_where_a_charted_one_fits_far_better() {
    let expecting =
        assistant(&[("Diuresis with Lasix went well.", 0.5), ("Never tried Zoloft so far.", 0.5)]);
    check_with(
        &expecting,
        &chart(),
        &["Diuresis with [drug:Zoloft>Lasix] went well.", "Never tried Zoloft so far."],
    );
    let evidence = &findings(&expecting, &chart(), "Diuresis with Zoloft went well.")[0].evidence[0];
    assert_eq!(
        (evidence.section, evidence.index, evidence.text.as_str()),
        (Section::Medications, 0, "Furosemide 40 mg")
    );
}

#[test]
fn a_very_unlikely_word_gets_the_models_replacement() {
    let expecting = assistant(&[("She tolerated the procedure very well today.", 1.0), ("giraffe", 0.0)]);
    let cases = [
        "She tolerated the [unlikely:giraffe>procedure] very well today.",
        "She tolerated the procedure very well today.",
    ];
    check_with(&expecting, &chart(), &cases);
    let words = expecting
        .reviewer("Progress", &chart())
        .unwrap()
        .surprise("She tolerated the giraffe", &|| true)
        .unwrap()
        .unwrap();
    assert!(words[2].nats < 1.0 && words[3].nats > 10.0);
    assert_eq!((words[3].predictions.len(), words[3].predictions[0].0.as_str()), (5, " procedure"));
}

#[test]
fn a_check_can_be_ended_early() {
    assert_eq!(
        assistant(&[]).reviewer("Progress", &chart()).unwrap().check("Feels well.", &|| false).unwrap(),
        None
    );
}

#[test]
fn after_any_edit_the_findings_are_those_of_a_fresh_check() {
    let assistant = crate::random_network();
    let text = || r"( Zoloft| Lasix 9 mg| K 5\.1| 64 yoé| He| left knee| right knee|\r?\n|\. |\PC){0,12}";
    proptest!(crate::seeded(30), |(start in text(), first in text(), second in text())| {
        let mut used = assistant.reviewer("Progress", &chart()).unwrap();
        for text in [format!("{start}{first}"), format!("{start}{second}")] {
            let found = used.check_down_to(&text, f32::MIN, &|| true).unwrap().unwrap();
            prop_assert!(found.findings.iter().all(|it| text.get(it.bytes.clone()).is_some_and(|span| !span.is_empty())));
            prop_assert!(found.findings.windows(2).all(|pair| pair[0].bytes.end <= pair[1].bytes.start));
            prop_assert_eq!(Some(found), assistant.reviewer("Progress", &chart()).unwrap().check_down_to(&text, f32::MIN, &|| true).unwrap());
        }
    });
}
