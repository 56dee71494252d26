use std::collections::{HashMap, HashSet};

use notewright_chart::{FEWEST_PEOPLE, Patient, Person};
use notewright_model::Token;
use notewright_model::memory::{PhraseCounter, Phrases};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::seeded;

/// Each patient is the number of a family, and notes.
fn memory(patients: &[(u8, Vec<Vec<Token>>)]) -> Phrases {
    let mut counter = PhraseCounter::default();
    for (family, notes) in patients {
        let patient = Patient { name: Some(format!("Ann Tarn{family}")), ..Patient::default() };
        counter.add_patient(Person::of(&patient), notes);
    }
    Phrases::new(counter.entries().collect::<HashMap<_, _>>(), 10).unwrap()
}

#[test]
fn repeats_within_four_families_are_not_stored() {
    let mut patients: Vec<_> = (0..12).map(|it| (it % 4, vec![vec![1, 2, 3, 1, 2, 3]; 50])).collect();
    assert!(!memory(&patients).contains(&[1]).unwrap());
    patients.push((4, vec![vec![1, 2, 3]]));
    assert!(memory(&patients).contains(&[1, 2, 3]).unwrap());
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_phrase_is_stored_exactly_when_five_families_have_it(
        patients in vec((0..9_u8, vec(vec(0..3_u32, 0..25), 0..3)), 0..20),
        phrases in vec(vec(0..3_u32, 1..5), 30),
    ) {
        let memory = memory(&patients);
        for phrase in phrases {
            let has_it = |notes: &[Vec<Token>]| notes.iter().any(|note| note.windows(phrase.len()).any(|w| w == phrase));
            let families: HashSet<_> = patients.iter().filter(|it| has_it(&it.1)).map(|it| it.0).collect();
            prop_assert_eq!(memory.contains(&phrase).unwrap(), families.len() >= FEWEST_PEOPLE);
        }
    }
}
