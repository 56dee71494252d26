//! Under a deadline a keystroke reads few rows, and its suggestions converge to the exact ones.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use notewright_assist::{Assistant, Backlog, OpenNote, Suggestion};
use notewright_chart::{Chart, Measurement, Note};
use notewright_model::{ROWS_PER_KEYSTROKE, ROWS_PER_SLICE};

use crate::counted::{Rows, counted};
use crate::random_network;

const LINE: &str = "Rests often and walks with a cane. ";

struct Typist {
    note: OpenNote,
    rows: Arc<Rows>,
}

fn chart() -> Chart {
    let potassium = Measurement { name: "Potassium".into(), value: "4.1".into(), ..Measurement::default() };
    let earlier = Note { text: LINE.repeat(20), ..Note::default() };
    Chart { notes: vec![earlier], labs: vec![potassium], ..Chart::default() }
}

fn exact(before: &str) -> Option<Suggestion> {
    let suggestion = random_network().open("Progress", &chart()).unwrap().complete(before, "").unwrap();
    assert!(suggestion.is_some());
    suggestion
}

fn at_line(lines: usize) -> String {
    LINE.repeat(lines) + "Rests often and"
}

impl Typist {
    fn new() -> Self {
        let plain = random_network();
        let (model, rows) = counted(plain.model.network.clone());
        let note = Assistant { model, ..plain }.open_with_deadline("Progress", &chart()).unwrap();
        assert_eq!(rows.of_trunks.load(Relaxed), 0);
        Self { note, rows }
    }

    fn press(&mut self, before: &str, after: &str) -> Option<Suggestion> {
        let suggestion = self.note.complete(before, after).unwrap();
        assert!(self.rows.of_trunks.swap(0, Relaxed) <= ROWS_PER_KEYSTROKE);
        suggestion
    }

    fn rest(&mut self) {
        for _ in 0..30 {
            self.note.catch_up().unwrap();
            assert!(self.rows.of_trunks.swap(0, Relaxed) <= ROWS_PER_SLICE);
        }
        assert_eq!(self.note.backlog(), Backlog::Nothing);
    }
}

#[test]
fn after_any_jump_the_memories_answer_and_a_rest_makes_it_exact() {
    let mut typist = Typist::new();
    for before in [3, 40, 20, 100].map(at_line) {
        let hurried = typist.press(&before, "");
        assert_eq!(typist.note.backlog(), Backlog::BeforeCursor);
        assert!(hurried.as_ref().is_some_and(|it| it.text.starts_with(" walks")), "{hurried:?}");
        typist.rest();
        assert_eq!(typist.press(&before, ""), exact(&before));
        typist.press("Changed. Rests", "");
    }
}

#[test]
fn typing_without_a_pause_catches_up_and_crosses_the_window() {
    let (mut typist, text) = (Typist::new(), LINE.repeat(20));
    let mut behind = 0;
    for (end, _) in text.match_indices(' ') {
        typist.press(&text[..end], "");
        behind += usize::from(typist.note.backlog() == Backlog::BeforeCursor);
    }
    assert!((4..30).contains(&behind), "{behind} of 140");
}

#[test]
fn the_chart_and_the_text_after_the_cursor_are_read_ahead() {
    let mut typist = Typist::new();
    assert_eq!(typist.note.backlog(), Backlog::BeforeCursor);
    let unread = typist.note.bytes();
    typist.rest();
    assert!(typist.note.bytes() > unread);
    let (first, later) = (at_line(0), at_line(6));
    typist.press(&first, &LINE.repeat(40)[first.len()..]);
    assert_eq!(typist.note.backlog(), Backlog::AfterCursor);
    typist.rest();
    assert_eq!(typist.note.complete(&later, "").unwrap(), exact(&later));
    assert_eq!(typist.rows.of_trunks.load(Relaxed), 0);
}

#[test]
fn the_chart_gives_its_facts_while_the_network_is_behind() {
    let mut typist = Typist::new();
    assert_eq!(typist.press("Labs: Potassium ", "").unwrap().text, "4.1");
    assert_eq!(typist.note.backlog(), Backlog::BeforeCursor);
}

#[test]
fn a_check_does_not_read_again_what_completion_has_read() {
    let plain = random_network();
    let (model, rows) = counted(plain.model.network.clone());
    let (assistant, text) = (Assistant { model, ..plain }, at_line(3));
    let surprise = |read| {
        let mut reviewer = assistant.reviewer("Progress", &chart()).unwrap();
        Option::into_iter(read).for_each(|read| reviewer.borrow(read));
        rows.of_trunks.store(0, Relaxed);
        (reviewer.surprise(&text, &|| true).unwrap(), rows.of_trunks.load(Relaxed))
    };
    let mut note = assistant.open("Progress", &chart()).unwrap();
    note.complete(&text, "").unwrap();
    let (alone, rows_alone) = surprise(None);
    assert!(rows_alone > 100);
    assert_eq!(surprise(note.read_so_far()), (alone.clone(), 0));

    let other_network = random_network().open("Progress", &chart()).unwrap();
    assert_eq!(surprise(other_network.read_so_far()), (alone, rows_alone));
    assert_eq!(note.complete(&text, "").unwrap(), exact(&text));
}

#[test]
fn after_an_edit_above_the_note_as_it_was_stands_in_unread() {
    let mut typist = Typist::new();
    let note = |first: &str| format!("{first} {}", at_line(5));
    typist.press(&note("Well."), "");
    typist.rest();
    typist.press("Better", "");
    typist.note.complete(&note("Better."), "").unwrap();
    assert_eq!(typist.note.backlog(), Backlog::BeforeCursor);
    assert!(typist.rows.of_trunks.load(Relaxed) < 6);
}
