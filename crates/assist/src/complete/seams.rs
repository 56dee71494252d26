//! The model reads earlier notes end to end, each under a heading. What joins them is in no note.

use notewright_chart::Note;
use notewright_model::context::heading;

/// So many bytes in common show that the text has reached the end of an earlier note.
const ENDING_BYTES: usize = 32;

pub struct Seams {
    endings: Vec<String>,
    headings: Vec<String>,
}

impl Seams {
    pub fn of(notes: &[Note]) -> Self {
        let ending = |text: &str| tail(text.trim_end()).to_owned();
        let mut headings: Vec<_> = notes.iter().map(|it| heading(&it.note_type).trim().to_owned()).collect();
        headings.sort();
        headings.dedup();
        let endings = notes.iter().map(|it| ending(&it.text)).filter(|it| !it.is_empty());
        Self { endings: endings.collect(), headings }
    }

    /// Whether adding `text` would go on past the end of an earlier note, or write one's heading.
    pub fn are_crossed(&self, before: &str, text: &str) -> bool {
        let (start, joined) = (tail(before).len(), [tail(before), text].concat());
        let mut breaks = joined.match_indices("\n\n").filter(|(at, _)| at + 2 > start);
        let is_ending = |at: usize| self.endings.iter().any(|it| joined[..at].trim_end().ends_with(it));
        let line_start = joined[..start].rfind('\n').map_or(0, |at| at + 1);
        breaks.any(|(at, _)| is_ending(at))
            || joined[line_start..].lines().any(|line| self.headings.iter().any(|it| it == line))
    }
}

fn tail(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(ENDING_BYTES))..]
}

#[test]
fn a_suggestion_stops_at_the_end_of_the_note_that_it_repeats() {
    let note = |note_type: &str, text: &str| Note {
        note_type: note_type.into(),
        text: text.into(),
        ..Note::default()
    };
    let plan = "Plan:\n\nHome tomorrow, with the clinic in one week.";
    let seams = Seams::of(&[note("Progress", plan), note("Nursing", "Slept well.")]);
    let begun = &plan[..plan.len() - 10];
    assert!(!seams.are_crossed(begun, " one week.") && !seams.are_crossed("Plan:", "\n\nHome"));
    assert!(seams.are_crossed(begun, " one week.\n\nNursing") && seams.are_crossed(plan, "\n\nNursing"));
    assert!(
        seams.are_crossed("Seen.\n\nNur", "sing note.\n\nSlept")
            && !seams.are_crossed("Per the Nur", "sing note.")
    );
}
