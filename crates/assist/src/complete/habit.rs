//! Learns, within one note, what it means when the clinician types on past a suggestion.
//!
//! One who takes every right suggestion has thereby ruled that word out. One who types through
//! suggestions has not, and would only be disturbed if the word went away. The same holds for the
//! rest of a run of which only a word was taken.

use super::choice::{is_word_character, least_to_take};

#[derive(Default)]
pub struct Habit {
    text: String,
    /// What was offered and not taken, and that `text` has neither left nor finished: where, and what.
    offers: Vec<(usize, String)>,
    /// The last suggestion, and the last of which only a part was taken: where, and what.
    shown: Option<(usize, String)>,
    partly_taken: Option<(usize, String)>,
    words: Tally,
    runs: Tally,
}

/// How the clinician has entered offers that proved right.
#[derive(Default)]
struct Tally {
    at_once: u16,
    bit_by_bit: u16,
}

/// That the note goes on with `rest`, and a word ends there, is less likely by `factor`.
pub struct Doubt {
    pub rest: String,
    pub factor: f32,
}

impl Habit {
    pub fn observe(&mut self, text: &str) {
        if !text.starts_with(&self.text) {
            self.offers.clear();
            (self.shown, self.partly_taken) = (None, None);
        }
        self.observe_extent(text);
        let (mut took, mut typed_through) = (false, false);
        self.offers.retain(|(start, offer)| match text[*start..].strip_prefix(offer.as_str()) {
            Some(_) if *start == self.text.len() => {
                took = true;
                false
            }
            Some("") => true,
            Some(rest) => {
                typed_through |= !rest.starts_with(is_word_character);
                false
            }
            None => offer.starts_with(&text[*start..]),
        });
        if took {
            self.offers.clear();
            self.words.at_once = self.words.at_once.saturating_add(1);
        } else if typed_through {
            self.words.bit_by_bit = self.words.bit_by_bit.saturating_add(1);
        }
        text.clone_into(&mut self.text);
    }

    fn observe_extent(&mut self, text: &str) {
        if let Some((start, run)) =
            self.partly_taken.take_if(|(start, run)| !run.starts_with(&text[*start..]))
            && text[start..].strip_prefix(&run).is_some_and(|rest| !rest.starts_with(is_word_character))
        {
            self.runs.bit_by_bit = self.runs.bit_by_bit.saturating_add(1);
        }
        if let Some((start, shown)) = self.shown.take() {
            let added = &text[start..];
            if added == shown && least_to_take(&shown) != shown {
                self.runs.at_once = self.runs.at_once.saturating_add(1);
            } else if added != shown && added == least_to_take(&shown) {
                self.partly_taken = Some((start, shown));
            }
        }
    }

    /// The words that were passed over, and the rest of a run that was cut short.
    pub fn doubts(&self) -> Vec<Doubt> {
        let typed = self.text.len();
        let doubt = |(start, offer): &(usize, String), tally: &Tally| {
            Some(Doubt { factor: tally.doubt()?, rest: offer[typed - start..].to_owned() })
        };
        let passed_over = self.offers.iter().filter(|(start, _)| *start < typed);
        let cut_short = self.partly_taken.iter().filter(|(start, run)| start + run.len() > typed);
        (passed_over.filter_map(|word| doubt(word, &self.words)))
            .chain(cut_short.filter_map(|run| doubt(run, &self.runs)))
            .collect()
    }

    /// Call it after `observe`.
    pub fn note_shown(&mut self, suggestion: &str) {
        self.offers.retain(|(start, _)| *start < self.text.len());
        self.shown = Some((self.text.len(), suggestion.to_owned()));
        self.offers.push((self.text.len(), least_to_take(suggestion).to_owned()));
    }
}

impl Tally {
    /// The factor by which an offer is less likely for not being taken at once. None until one has been.
    fn doubt(&self) -> Option<f32> {
        // At first, the benefit of the doubt goes to entering it bit by bit.
        let slow = f32::from(self.bit_by_bit) + 0.01 + 4.0 * 0.5_f32.powi(self.at_once.into());
        (self.at_once > 0).then(|| slow / (slow + f32::from(self.at_once)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The factor for the rest of a run after its first word, once earlier runs were entered in these steps.
    fn doubt_after(earlier: &[&[&str]]) -> f32 {
        let (mut habit, mut text) = (Habit::default(), String::new());
        for steps in earlier.iter().chain([&&[" no"][..]]) {
            habit.note_shown(" no edema");
            for step in *steps {
                text += step;
                habit.observe(&text);
            }
        }
        habit.doubts().iter().find(|doubt| doubt.rest == " edema").map_or(1.0, |doubt| doubt.factor)
    }

    #[test]
    fn stepping_through_runs_weakens_the_doubt() {
        let whole: &[&str] = &[" no edema", "."];
        let (stepped, left): (&[&str], &[&str]) = (&[" no", " edema", "."], &[" no", " edema", "tous"]);
        let of_whole_runs = doubt_after(&[whole; 5]);
        assert!(of_whole_runs < 0.05);
        assert!(doubt_after(&[[whole; 5], [stepped; 5]].concat()) > 0.5);
        assert_eq!(doubt_after(&[[whole; 5], [left; 5]].concat()), of_whole_runs);
        assert_eq!(doubt_after(&[stepped; 5]), 1.0);
    }
}
