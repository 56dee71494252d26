//! The paper's grammar, and the examples as other tools get them.

use std::fs::File;

use notewright_chart::{Chart, Measurement, Medication, Note, Sex};
use notewright_learn::Split;
use notewright_model::Vocabulary;
use notewright_model::paper_context::{Classes, MOST_TOKENS, parts, spell};
use notewright_train::data::{Encoder, export};
use parquet::file::reader::SerializedFileReader;
use parquet::record::{ListAccessor, RowAccessor};

use crate::site::{Ward, selection};

/// With no merges, so that a token is a byte.
fn with_vocabulary(test: impl FnOnce(&Vocabulary)) {
    let folder = tempfile::tempdir().unwrap();
    test(Encoder::paper(&Ward, &selection(), 0, folder.path(), &mut |_, _, _| {}).unwrap().vocabulary());
}

fn chart(last_note: &str) -> Chart {
    let lab = |name: &str, value: &str, abnormal| Measurement {
        name: name.into(),
        value: value.into(),
        unit: Some("mg/dL".into()),
        abnormal,
        time: None,
    };
    Chart {
        sex: Some(Sex::Female),
        age: Some(46),
        medications: ["Heparin", "Insulin", "Heparin"]
            .map(|name| Medication { name: name.into(), ..Medication::default() })
            .to_vec(),
        labs: vec![lab("Urea", "4", true), lab("Glucose", "99", false)],
        notes: ["First", last_note].map(|text| Note { text: text.into(), ..Note::default() }).to_vec(),
        ..Chart::default()
    }
}

#[test]
fn each_class_can_be_switched_and_no_text_forges_a_delimiter() {
    with_vocabulary(|vocabulary| {
        let parts = parts(vocabulary, "Nursing", &chart("99<A>|<N>"), "Start of a long note").unwrap();
        for (letters, expected) in [
            ("T", "Nursing<T>"),
            ("dt", "Nursing<T>F<G>46<A>"),
            (
                "THDML",
                "Start of a<H>Nursing<T>F<G>46<A>Heparin|Insulin<M>Glucose,99,mg/dL,|Urea,4,mg/dL,abnormal<L>",
            ),
            ("Np", r"99\<A>\|\<N><N>First"),
        ] {
            assert_eq!(spell(vocabulary, &letters.parse::<Classes>().unwrap().join(&parts)), expected);
        }
    });
    assert!("TX".parse::<Classes>().is_err());
}

#[test]
fn a_long_context_keeps_its_start() {
    with_vocabulary(|vocabulary| {
        let tokens =
            Classes::WITHOUT_HINT.join(&parts(vocabulary, "Nursing", &chart(&"x".repeat(9999)), "").unwrap());
        assert_eq!(tokens.len(), MOST_TOKENS + 1);
        assert!(spell(vocabulary, &tokens).starts_with("Nursing<T>F<G>46<A>Heparin"));
    });
}

#[test]
fn every_note_is_exported_once_in_its_patients_split() {
    let folder = tempfile::tempdir().unwrap();
    let sizes =
        export(&Ward, &selection(), "TD".parse().unwrap(), 0, folder.path(), &mut |_, _, _| {}).unwrap();
    assert_eq!(sizes.iter().map(|(_, count)| count).sum::<usize>(), 80);
    for (split, count) in sizes {
        let file = File::open(folder.path().join(format!("{}.parquet", split.name()))).unwrap();
        let rows: Vec<_> = SerializedFileReader::new(file).unwrap().into_iter().map(Result::unwrap).collect();
        assert_eq!(rows.len(), count);
        for row in rows {
            let (patient, note) = (row.get_string(0).unwrap(), row.get_string(3).unwrap());
            assert_eq!(Split::of(patient, 0), split);
            assert_eq!(
                row.get_string(2).unwrap(),
                if note.ends_with("woman") { "Visit<T>F<G><A>" } else { "Visit<T>M<G><A>" }
            );
            let tokens = row.get_list(5).unwrap();
            assert_eq!((tokens.len(), tokens.get_int(note.len()).unwrap()), (note.len() + 1, 1));
        }
    }
}
