use std::collections::HashMap;

use notewright_model::Token;
use notewright_model::memory::{PhraseCounter, Phrases};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::seeded;

fn memory(patients: &[Vec<Vec<Token>>]) -> Phrases {
    let mut counter = PhraseCounter::default();
    patients.iter().for_each(|notes| counter.add_patient(notes));
    Phrases::new(counter.entries().collect::<HashMap<_, _>>(), 10).unwrap()
}

#[test]
fn repeats_within_two_patients_are_not_stored() {
    let copied_forward = vec![vec![1, 2, 3, 1, 2, 3]; 50];
    assert!(!memory(&[copied_forward.clone(), copied_forward.clone()]).contains(&[1]).unwrap());
    assert!(
        memory(&[copied_forward.clone(), copied_forward, vec![vec![1, 2, 3]]]).contains(&[1, 2, 3]).unwrap()
    );
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_phrase_is_stored_exactly_when_three_patients_have_it(
        patients in vec(vec(vec(0..3_u32, 0..25), 0..3), 0..7),
        phrases in vec(vec(0..3_u32, 1..5), 30),
    ) {
        let memory = memory(&patients);
        for phrase in phrases {
            let has_it = |notes: &&Vec<Vec<Token>>| notes.iter().any(|note| note.windows(phrase.len()).any(|w| w == phrase));
            prop_assert_eq!(memory.contains(&phrase).unwrap(), patients.iter().filter(has_it).count() >= 3);
        }
    }
}
