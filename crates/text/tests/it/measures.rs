use notewright_chart::{Chart, DrugNames, MeasureKey, Measurement};
use notewright_text::{Claim, Reader};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The measure that a value after `text` is stated of as a fact of today.
fn measure_after(text: &str, chart_name: &str) -> Option<MeasureKey> {
    let labs = vec![Measurement { name: chart_name.into(), ..Measurement::default() }];
    let reader = Reader::for_chart(&Chart { labs, ..Chart::default() }, &DrugNames::built_in());
    let document = reader.read(&format!("{text} 4"));
    let (start, _, last) = document.mentions().next_back()?;
    match &last.claim {
        Claim::Value { measure, .. } if start + last.span.start > text.len() && last.context.is_present() => {
            Some(measure.clone())
        }
        _ => None,
    }
}

#[track_caller]
fn check(text: &str, chart_name: &str, is_same: bool) {
    let (charted, written) = (MeasureKey::of_chart_name(chart_name), measure_after(text, chart_name));
    assert_eq!(written.as_ref() == Some(&charted), is_same, "{text:?} is {written:?}; charted {charted:?}");
}

#[test]
fn clinicians_and_exports_name_the_same_measures() {
    for (text, chart_name) in [
        ("Na 140 K ", "Potassium [Moles/volume] in Serum or Plasma"),
        ("Labs: k+", "Potassium, Whole Blood"),
        ("BUN", "Urea Nitrogen"),
        ("her white count", "White Blood Cells"),
        ("WBC", "Leukocytes [#/volume] in Blood by Automated count"),
        ("INR", "INR(PT)"),
        ("INR", "INR in Platelet poor plasma by Coagulation assay"),
        ("Vitals: T", "Body temperature"),
        ("O2 sat", "Oxygen saturation in Arterial blood by Pulse oximetry"),
        ("BP", "Blood Pressure"),
        ("A1c", "Hemoglobin A1c/Hemoglobin.total in Blood"),
        ("hemoglobin A1c", "% Hemoglobin A1c"),
        ("LDL", "Cholesterol in LDL [Mass/volume] in Serum or Plasma by Direct assay"),
        ("direct bili", "Bilirubin, Direct"),
        ("urine Na", "Sodium, Urine"),
        ("urine glucose", "Glucose [Mass/volume] in Urine by Test strip"),
        ("lactate 2.1/K", "Potassium"),
    ] {
        check(text, chart_name, true);
    }
}

#[test]
fn an_unknown_name_is_its_own_measure() {
    check("His ceruloplasmin", "Ceruloplasmin [Mass/volume] in Serum or Plasma", true);
    check("anti-Smith antibody", "Anti-Smith Antibody", true);
    check("apoceruloplasmin", "Ceruloplasmin", false);
    check("Today I", "I", false);
}

#[test]
fn other_fluids_and_other_tests_stay_apart() {
    for (text, chart_name) in [
        ("urine sodium", "Sodium"),
        ("sodium", "Sodium, Urine"),
        ("glucose", "Glucose (Cerebrospinal Fluid (CSF))"),
        ("glucose", "Glucose [Mass/volume] in Vitreous fluid"),
        ("creatinine", "Creatinine [Mass/volume] in Urine"),
        ("hemoglobin", "Hemoglobin A1c"),
        ("bicarb", "Carbon dioxide [Partial pressure] in Arterial blood"),
        ("neutrophils", "Neutrophils [#/volume] in Blood by Automated count"),
        ("calcium", "Free Calcium"),
        ("baseline creatinine", "Creatinine"),
        ("fetal heart rate", "Heart rate"),
        ("BUN/Cr", "Creatinine"),
    ] {
        check(text, chart_name, false);
    }
}

#[test]
fn short_forms_in_another_sense_name_nothing() {
    for text in
        ["vitamin K", "40 mg", "40 MG", "hepatitis C", "the pt", "Pt", "24 hr", "S/P", "H&P", "OK", "don't"]
    {
        assert_eq!(measure_after(text, ""), None, "{text}");
    }
    for text in ["losartan potassium", "breast Ca", "potassium chloride", "Potassium.", ""] {
        assert_eq!(measure_after(text, ""), None, "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn earlier_sentences_do_not_matter(earlier in "\\PC{0,200}") {
        check(&format!("{earlier}\n\nLabs:\nPotassium"), "K", true);
    }
}
