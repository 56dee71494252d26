//! The values of options, the audit log's checkpoints, and a model's `config.json`.
#![no_main]

use std::sync::{Arc, LazyLock};

use jiff::civil::DateTime;
use notewright_chart::{Birth, Kind, Window};
use notewright_import::{ColumnName, DateOrder};
use notewright_model::decoder::Decoder;
use notewright_model::paper_context::Classes;
use notewright_model::{Instructions, LanguageModel, Priority, tiny};
use notewright_store::Checkpoint;
use tempfile::TempDir;

static MODEL: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    tiny::write_checkpoint(folder.path(), &[]).unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(window) = text.parse::<Window>() {
        window.earliest(Kind::Lab, DateTime::default());
    }
    if let Ok(checkpoint) = text.parse::<Checkpoint>() {
        assert_eq!(checkpoint.to_string().parse(), Ok(checkpoint));
    }
    let _ = (
        text.parse::<Birth>(),
        text.parse::<ColumnName>(),
        text.parse::<DateOrder>(),
        text.parse::<Classes>(),
    );
    std::fs::write(MODEL.path().join("config.json"), text).unwrap();
    if let Ok(decoder) = Decoder::load(MODEL.path(), Instructions::best()) {
        let start = decoder.vocabulary().start();
        Arc::new(decoder).reader(Priority::Keystroke).predict(&[start], &[&[start]]);
    }
});
