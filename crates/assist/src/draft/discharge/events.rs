//! What the chart itself says happened: drugs started, changed, held and stopped, and procedures.

use jiff::civil::Date;
use notewright_chart::{DrugClass, Ending, Part};
use notewright_text::{Order, Row, Section, Standing, cased_like, is_concern_of, subject_words};

use super::medications::{is_for_ward, is_same_drug};
use super::problems::Story;
use super::stay::Stay;

const LEAST_MENTIONS: usize = 2;

pub struct Event {
    /// Its place among the story's problems.
    pub problem: Option<usize>,
    /// Of the last thing that it tells.
    pub day: Date,
    pub text: String,
    pub row: Row,
    /// None for a procedure.
    pub drug: Option<String>,
}

/// In order of time. Antibiotics are told apart.
pub fn all(stay: &Stay, story: &Story) -> Vec<Event> {
    let is_in = |class, order: &Order| {
        DrugClass::named(class).is_some_and(|class| order.ingredients.iter().any(|it| class.has(it)))
    };
    let is_treatment = |it: &&Order| {
        // A drug's story needs all of its orders.
        !stay.known.facts.lacks(Part::Orders)
            && it.standing != Standing::Home
            && it
                .medication
                .start
                .is_some_and(|start| stay.has(start) && it.end.is_none_or(|end| end > start))
            && !it.ingredients.is_empty()
            && !it.dosing.as_needed
            && !is_for_ward(it)
            && !is_in("antibiotics", it)
            && !is_in("routine orders", it)
    };
    let mut orders: Vec<_> = stay.known.facts.orders.iter().filter(is_treatment).collect();
    orders.sort_by_key(|it| (&it.ingredients, it.medication.start));
    let drugs = orders.chunk_by(|one, other| one.ingredients == other.ingredients);
    let procedures = stay.chart.procedures.iter().enumerate().filter_map(|(index, it)| {
        let day = it.time.filter(|&time| stay.has(time))?.date();
        let problem = story.named_by(&subject_words(&it.name));
        let text = format!("{} {}.", it.name, stay.date(day));
        Some(Event { problem, day, text, row: (Section::Procedures, index), drug: None })
    });
    let mut all: Vec<_> = drugs.filter_map(|it| of_drug(stay, story, it)).chain(procedures).collect();
    all.sort_by_key(|it| it.day);
    all
}

/// `orders` are one drug's, oldest first.
fn of_drug(stay: &Stay, story: &Story, orders: &[&Order]) -> Option<Event> {
    let last = *orders.iter().max_by_key(|it| (it.is_active(), it.end, it.medication.start))?;
    let (first, start) = (orders[0].medication.start?.date(), last.medication.start?.date());
    let is_usual =
        stay.known.facts.orders.iter().any(|it| it.standing == Standing::Home && is_same_drug(it, last));
    let is_new = !is_usual
        && !stay.chart.home_medications.is_empty()
        && !stay.known.facts.lacks(Part::HomeMedications);
    let before = orders.iter().filter(|it| it.end.is_some() && it.row != last.row).max_by_key(|it| it.end);
    let date = |day| stay.date(day);
    let (day, what) = match (last.standing, last.end.map(|it| it.date()), before) {
        (Standing::Ended(Ending::Held), Some(end), _) => (end, format!("held {}", date(end))),
        (Standing::Ended(_), Some(end), _) if is_new && end > first => {
            (end, format!("{} to {}", date(first), date(end)))
        }
        (Standing::Ended(_), Some(end), _) => (end, format!("stopped {}", date(end))),
        (Standing::Ended(_), None, _) => return None,
        (_, _, Some(old)) if old.standing == Standing::Ended(Ending::Held) => {
            (start, format!("held {}, resumed {}", date(old.end?.date()), date(start)))
        }
        (_, _, Some(old)) if old.medication.dose != last.medication.dose && start > first => {
            let dosing = [Some(last.medication.dose.as_deref()?), last.medication.frequency.as_deref()];
            let dosing: Vec<_> = dosing.into_iter().flatten().collect();
            (start, format!("changed to {} on {}", dosing.join(" "), date(start)))
        }
        // What began on arrival and goes on is plain from the list of medications.
        _ if is_new && (first - stay.admitted.date()).get_days() > 1 => {
            (first, format!("started {}", date(first)))
        }
        _ if is_usual && (first - stay.admitted.date()).get_days() > 1 => {
            (first, format!("resumed {}", date(first)))
        }
        _ => return None,
    };
    let drug = &last.ingredients[0];
    let times = |at: &usize| story.problems[*at].drugs.iter().filter(|it| *it == drug).count();
    let places = || 0..story.problems.len();
    let is_concern = |at: &usize| is_concern_of(drug, &story.problems[*at].names.join("; "));
    let problem =
        places().rev().filter(|at| times(at) > 0).max_by_key(times).or_else(|| places().find(is_concern));
    // A course that is over, and that the plans hardly spoke of, is nothing that a doctor would tell.
    let is_over = is_new && last.standing == Standing::Ended(Ending::Stopped);
    let was_unremarked = places().map(|at| times(&at)).sum::<usize>() < LEAST_MENTIONS;
    if is_over && was_unremarked && stay.notes.last().is_some_and(|it| it.day >= day) {
        return None;
    }
    let text = format!("{} {what}.", cased_like("Name", &last.ingredients.join("-")));
    Some(Event { problem, day, text, row: last.row, drug: Some(drug.clone()) })
}
