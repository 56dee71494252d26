//! Whole runs, from notes to a model that serves.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use burn::tensor::Device;
use notewright_chart::{Chart, Sex};
use notewright_model::{LanguageModel, Priority, Token};
use notewright_train::training::BatchSize;
use notewright_train::{PaperModel, Record};

use crate::site::{TINY, paper, plan, train};

#[test]
fn both_networks_learn_from_the_context_and_serve() {
    for config in TINY {
        let folder = tempfile::tempdir().unwrap();
        let scores = train(&plan(paper(config), 120), folder.path(), |_| {}).unwrap();
        assert!(scores.first_loss > 4.0 && scores.kept_loss < 0.06, "{scores:?}");
        let record = Record::read(folder.path()).unwrap().unwrap();
        assert_eq!(record.data.unwrap().training_notes, 2 * record.data.unwrap().training_patients);
        assert!(!folder.path().join("unfinished").exists());

        let model = Arc::new(PaperModel::load(folder.path(), &Device::flex()).unwrap());
        let (vocabulary, mut reader) = (model.vocabulary(), model.clone().reader(Priority::Keystroke));
        assert_eq!(["heparin", "zzz"].map(|word| vocabulary.encode(word).unwrap().len()), [1, 3]);
        for (sex, word) in [(Sex::Female, " woman"), (Sex::Male, " man")] {
            let context = model.context("Visit", &Chart { sex: Some(sex), ..Chart::default() }, "").unwrap();
            let (trunk, _) = context.followed_by(vocabulary, "Seen today: a").unwrap();
            assert!(
                reader.predict(&trunk, &[&[]])[0][vocabulary.token_of(word.as_bytes()).unwrap() as usize]
                    > 0.7
            );
        }

        let mut random = fastrand::Rng::with_seed(2);
        let mut tokens = |most| (0..random.usize(..most)).map(|_| random.u32(20..23)).collect::<Vec<Token>>();
        for _ in 0..20 {
            let trunk = [vec![0, 20], tokens(2), vec![0], tokens(6)].concat();
            let branches = [tokens(4), tokens(4), tokens(2)];
            for (found, branch) in
                reader.predict(&trunk, &branches.each_ref().map(Vec::as_slice)).iter().zip(&branches)
            {
                let fresh = &model
                    .clone()
                    .reader(Priority::Keystroke)
                    .predict(&[&trunk[..], branch].concat(), &[&[]])[0];
                assert!(
                    found.len() == fresh.len() && found.iter().zip(fresh).all(|(a, b)| (a - b).abs() < 1e-4)
                );
            }
        }
    }
}

#[test]
fn a_run_that_dies_resumes_to_the_same_weights() {
    for config in TINY {
        let ([whole, broken], plan) =
            ([(); 2].map(|()| tempfile::tempdir().unwrap()), plan(paper(config), 12));
        let expected = train(&plan, whole.path(), |_| {}).unwrap();
        for last in [4, 10] {
            catch_unwind(AssertUnwindSafe(|| {
                train(&plan, broken.path(), |status| assert!(status.step < last))
            }))
            .unwrap_err();
        }
        let mut steps = Vec::new();
        assert_eq!(
            train(&plan, broken.path(), |status| steps.push(status.step)).unwrap().curve,
            expected.curve
        );
        assert_eq!(steps, [10, 11, 12]);
        let [one, other] =
            [whole, broken].map(|folder| std::fs::read(folder.path().join("model.safetensors")).unwrap());
        assert!(one == other);
    }
}

#[test]
fn a_folder_that_holds_anything_else_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let error = |steps| train(&plan(paper(TINY[0]), steps), folder.path(), |_| {}).unwrap_err().to_string();
    std::fs::write(folder.path().join("config.json"), "mine").unwrap();
    assert!(error(1).contains("holds other files"));
    std::fs::remove_file(folder.path().join("config.json")).unwrap();
    train(&plan(paper(TINY[0]), 1), folder.path(), |_| assert!(error(1).contains("another process")))
        .unwrap();
    assert!(error(2).contains("other settings"));
    std::fs::write(folder.path().join("notewright.json"), r#"{"format_version": 2}"#).unwrap();
    assert!(error(1).contains("newer release"));
}

#[test]
fn a_step_that_makes_things_worse_is_not_kept() {
    let (folder, mut plan) = (tempfile::tempdir().unwrap(), plan(paper(TINY[0]), 1));
    plan.recipe.rate = 100.0;
    let scores = train(&plan, folder.path(), |_| {}).unwrap();
    assert!(scores.kept_step == 0 && scores.curve[1].validation > scores.kept_loss);
}

#[test]
fn one_epoch_reads_no_note_twice_even_to_fill_its_last_batch() {
    let (folder, mut plan) = (tempfile::tempdir().unwrap(), plan(paper(TINY[0]), 1000));
    (plan.recipe.batch, plan.recipe.most_epochs) = (BatchSize::Examples(11), Some(1.0));
    let scores = train(&plan, folder.path(), |_| {}).unwrap();
    let notes = Record::read(folder.path()).unwrap().unwrap().data.unwrap().training_notes as u64;
    assert!(!notes.is_multiple_of(11));
    assert_eq!(scores.examples, notes);
}
