use notewright_chart::Patient;
use notewright_text::Identifiers;

/// Just the letters and figures within braces must be found.
fn check(cases: &[&str]) {
    let identifiers = Identifiers::of(&Patient {
        name: Some("QUARRENDER, Éloi".into()),
        record_number: Some("K-77-41".into()),
        ..Patient::default()
    });
    let mut wrong = Vec::new();
    for case in cases {
        let text = case.replace(['{', '}'], "");
        let found = identifiers.find(&text).all();
        let hide = |letter: char, is_hidden| if is_hidden && letter.is_alphanumeric() { '_' } else { letter };
        let drawn: String = text
            .char_indices()
            .map(|(at, it)| hide(it, found.iter().any(|span| span.contains(&at))))
            .collect();
        let parts = case.split(['{', '}']).enumerate();
        let expected: String =
            parts.flat_map(|(number, part)| part.chars().map(move |it| hide(it, number % 2 == 1))).collect();
        wrong.extend((drawn != expected).then_some((case, drawn)));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn finds_the_whole_names_of_patients_relatives_and_staff() {
    check(&[
        "{Éloi Quarrender's} cough is better.",
        "Seen with Dr. {Z. Q. van Orl-Tarn} today.",
        "DR. {ZYZZY ORL} WAS CALLED.",
        "Dr. {He} and Dr. {A} agree.",
        "Attending: {Orl, Zyzzy}",
        "Her daughter {Zyzzy} visits, and her son ({Orl}) calls.",
        "His wife, {Zyzzy Orl}, agrees.",
        "Emergency contact: {ZYZZY ORL}",
        "Electronically signed by {Zyzzy Orl}",
        "{Zyzzy A. Orl}, M.D.",
        "Report from {Zyzzy Orl} RN.",
        "Spoke with {Zyzzy} in pharmacy.",
        "{Zyzzy Smith} came by.",
    ]);
}

#[test]
fn finds_contact_details_and_dates() {
    check(&[
        "Call {555-0142}, {(617) 555-0100} or {020 7946 0958}.",
        "Pager {4471}, ext. {2-1180}, MRN: {A12 345}.",
        "Filed as {k 7741} and {123-45-67}.",
        "Write to {zoë.orl@example.org}.",
        "Lives at {12 N. Fern Hill Road, Apt 4B, Tarnwick, MA} {02139} alone.",
        "At {400 5th Ave}, {9 ELM STREET} or {P.O. Box 12}.",
        "Address: {The Old Mill, Tarnwick}\nWell.",
        "Seen on {3/4/2031} and in {March 2030}; stent in {2019}.",
    ]);
}

#[test]
fn leaves_clinical_text() {
    check(&[
        "Foley placed. Give 500-1000 mL. BP 120/80, strength 5/5, pH 7.41.",
        "Father: CAD. Mother: Deceased. WIFE AGREES WITH PLAN.",
        "NURSE ASSESSMENT:\nATTENDING PHYSICIAN:\nChest PA and lateral, 2 mm ST depression.",
        "Continue Lasix 40 mg PO daily. Discussed with the patient. Knee extension 0-120.",
    ]);
}
