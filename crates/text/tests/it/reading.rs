use notewright_chart::{Chart, DrugNames, Measurement, Medication};
use notewright_text::{Aspect, Document, Facts, Identifiers, Mention, Reader};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Pieces of ward notes, which a test joins at random.
const PIECES: &str = r"( K| Cr| BP| HR| Tmax| BUN/Cr| H/H| 4\.1| 120/80| 3/4| 12| 0|-|/| \(|\)| \[|\]| ->| >| <| \||:|,|\.|\n|\n\n|#| Lasix| vanc| 40 mg| BID| q8h| day| POD| of| on| to| from| no| if| was| home| held| L| left| knee| the| E\. coli| BCx| neg| S| 72| yo| F| she is| a| Dr\.| May| Meds:| Allergies:| Lab 3/3 3/4| é| \PC){0,30}";

fn mentions(document: &Document) -> Vec<(usize, Mention)> {
    document.mentions().map(|(start, _, mention)| (start, mention.clone())).collect()
}

fn facts() -> Facts {
    let time = "2031-03-04T06:00".parse().ok();
    let result = |name: &str, value: &str| Measurement {
        name: name.into(),
        value: value.into(),
        time,
        ..Measurement::default()
    };
    let furosemide =
        Medication { name: "Furosemide".into(), dose: Some("40 mg".into()), ..Medication::default() };
    let chart = Chart {
        age: Some(72),
        admitted: time,
        medications: vec![furosemide],
        allergies: vec!["Vancomycin".into()],
        problems: vec!["Right knee pain".into()],
        labs: vec![result("Potassium", "4.1"), result("Creatinine", "<0.2")],
        vitals: vec![result("Blood pressure", "118/70")],
        ..Chart::default()
    };
    Facts::new(&chart, &DrugNames::built_in(), "Progress")
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_span_lies_in_its_line(text in PIECES) {
        static FACTS: std::sync::LazyLock<Facts> = std::sync::LazyLock::new(facts);
        for (start, line, mention) in FACTS.reader.read(&text).mentions() {
            prop_assert_eq!(&text[start..start + line.text.len()], &line.text);
            let compared = FACTS.compare(&line.text, mention).into_iter().map(|it| it.span);
            for span in compared.chain([&mention.span, &mention.statement, &mention.sentence].map(Clone::clone)) {
                prop_assert!(line.text.get(span).is_some_and(|words| !words.is_empty()), "{mention:?}");
            }
            FACTS.answer(mention, Aspect::Dose);
        }
        prop_assert!(Identifiers::default().find(&text).all().into_iter().all(|span| text.get(span).is_some()));
    }

    #[test]
    fn reading_again_after_an_edit_is_reading_afresh(start in PIECES, old in PIECES, new in PIECES, end in PIECES) {
        let reader = Reader::new(DrugNames::built_in());
        let (before, after) = (format!("{start}{old}{end}"), format!("{start}{new}{end}"));
        prop_assert_eq!(mentions(&reader.reread(&reader.read(&before), &after)), mentions(&reader.read(&after)));
    }
}

#[test]
fn an_edit_reads_only_its_own_line_again() {
    let reader = Reader::new(DrugNames::built_in());
    let old = reader.read("Meds:\nLasix 40 mg\nvanc 1 g\n\nK 4.1");
    let new = reader.reread(&old, "Meds:\nLasix 80 mg\nvanc 1 g\n\nK 4.1");
    let kept: Vec<_> =
        old.lines.iter().zip(&new.lines).map(|(old, new)| std::sync::Arc::ptr_eq(&old.1, &new.1)).collect();
    assert_eq!(kept, [true, false, true, true, true]);
}
