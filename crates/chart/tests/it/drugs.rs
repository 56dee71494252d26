use notewright_chart::DrugNames;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// `expected` is the text with each mention written as `[words=ingredient+ingredient]`.
#[track_caller]
fn check(names: &DrugNames, expected: &str) {
    let text: String =
        expected.split(']').map(|piece| piece.split('=').next().unwrap().replace('[', "")).collect();
    let mut marked = text.clone();
    for mention in names.mentions(&text).into_iter().rev() {
        let mark = format!("[{}={}]", &text[mention.bytes.clone()], mention.ingredients.join("+"));
        marked.replace_range(mention.bytes, &mark);
    }
    assert_eq!(marked, expected);
}

#[test]
fn brands_shorthand_and_generics_give_the_same_ingredients() {
    let names = DrugNames::built_in();
    check(&names, "[LASIX=furosemide] 40 mg, [furosemide=furosemide], [hctz=hydrochlorothiazide].");
    check(&names, "naïve to [vanc=vancomycin]/[Zosyn=piperacillin+tazobactam]");
    check(&names, "[losartan=losartan] potassium; no lasixes");
}

#[test]
fn the_longest_name_wins() {
    let names = DrugNames::built_in();
    check(&names, "[Tylenol #3=acetaminophen+codeine] or [Tylenol=acetaminophen] 3 times a day");
    check(&names, "[insulin  glargine=insulin glargine], [insulin=insulin] drip");
    check(&names, "[Solu-Medrol=methylprednisolone], [solu medrol=methylprednisolone]");
}

#[test]
fn words_that_are_seldom_drugs_are_no_mention() {
    let names = DrugNames::built_in();
    check(&names, "Potassium, chloride, calcium, glucose, iron, albumin; oxygen, saline, water, alcohol");
    check(&names, "potassium\nchloride, then [potassium chloride=potassium chloride]");
    check(&names, "ASA class II, ASA 3, on [ASA=aspirin] 81 mg");
}

#[test]
fn a_generic_stem_makes_an_unlisted_word_a_drug() {
    let names = DrugNames::built_in();
    check(&names, "[Zorvolimab=zorvolimab], [fexolol=fexolol] and [zofenopril=zofenopril] since April");
    check(&names, "a statin, cystatin C, no cocaine, methicillin-resistant");
}

#[test]
fn a_dictionary_adds_brands_but_no_ordinary_words() {
    let mut names = DrugNames::built_in();
    names.add("TYLENOL W/ CODEINE NO. 3", &["ACETAMINOPHEN", "CODEINE PHOSPHATE"]);
    names.add("ZORVEX PLUS 10", &["QUELLATIDE HYDROCHLORIDE", "LOSARTAN POTASSIUM"]);
    names.add("ZORVEX 20 IN PLASTIC CONTAINER", &["QUELLATIDE MESYLATE"]);
    names.add("TODAY", &["NONOXYNOL-9"]);
    names.add("Pain Relief", &["acetaminophen"]);
    names.add("OXYGEN, USP", &["OXYGEN"]);
    names.add("LASIX", &["QUELLATIDE"]);
    check(&names, "[Zorvex=quellatide], [quellatide=quellatide], [Zorvex Plus 10=losartan+quellatide]");
    check(&names, "[Tylenol=acetaminophen] and [Lasix=furosemide] today, pain relief, oxygen");
}

#[test]
fn an_order_teaches_its_drug_and_nothing_else() {
    let mut names = DrugNames::built_in();
    for order in [
        "24 HR Quellatide hydrochloride 500 MG Extended Release Oral Tablet [Zorvex]",
        "*NF* Blorfen",
        "Aspirin 81 MG / Mivadrel 5 MG/ACTUAT Spray",
        "Heparin (Dialysis Machine Priming)",
        "Influenza Vaccine Quadrivalent",
        "Bag",
        "Vial",
        "NS",
    ] {
        names.add_ordered(order);
    }
    check(&names, "[quellatide=quellatide] [Zorvex=quellatide] [blorfen=blorfen] [mivadrel=mivadrel]");
    check(&names, "extended release oral tablet, bag, vial, NS, dialysis priming, influenza");
    check(&DrugNames::built_in(), "quellatide");
}

#[test]
fn orders_reduce_to_ingredients() {
    let names = DrugNames::built_in();
    for (order, expected) in [
        ("Metoprolol Tartrate", "metoprolol"),
        ("Acetaminophen 325 MG Oral Tablet [Tylenol]", "acetaminophen"),
        ("24 HR Metformin hydrochloride 500 MG Extended Release Oral Tablet", "metformin"),
        ("HYDROcodone-Acetaminophen (5mg-325mg)", "acetaminophen+hydrocodone"),
        ("Insulin Human Regular", "insulin regular"),
        ("Potassium Chl 20 mEq / 1000 mL D5 1/2 NS", "potassium chloride"),
        ("*NF* Blorfen Sodium", "blorfen"),
        ("Syringe (Iso-Osmotic Dextrose)", ""),
    ] {
        assert_eq!(names.ingredients_of_order(order).join("+"), expected, "{order}");
    }
}

#[test]
fn a_prefix_finds_the_names_it_begins() {
    let mut names = DrugNames::built_in();
    names.add_ordered("Lasipex");
    let found = |prefix| names.starting_with(prefix).map(|found| found.join("+")).collect::<Vec<_>>();
    assert_eq!(found("lasi"), ["furosemide", "lasipex"]);
    assert_eq!(found("solu-m"), ["methylprednisolone"]);
    assert_eq!(found("asa cl"), [""; 0]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn mentions_are_ordered_whole_words(text in "(Lasix|insulin|lispro|İ|é|[ ,/\n-]|\\PC){0,30}") {
        let mut end = 0;
        for mention in DrugNames::built_in().mentions(&text) {
            prop_assert!(end <= mention.bytes.start);
            end = mention.bytes.end;
            prop_assert!(!text[..mention.bytes.start].ends_with(char::is_alphanumeric));
            prop_assert!(!text[end..].starts_with(char::is_alphanumeric));
        }
    }
}
