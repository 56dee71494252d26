//! The active orders against the home list. Each of either is named once.

use std::collections::HashSet;

use notewright_chart::dosing::Route;
use notewright_chart::{DrugClass, Ending, NonDrug, OrderGroup, Part};
use notewright_text::{Action, Order, Standing, Tell};

use crate::draft::Piece;
use crate::draft::fields::join;
use crate::known::Known;

const REVIEW: &str = "Review: not yet prescriptions.";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Start,
    /// Without a home list, nothing is known to be new.
    Ordered,
    /// Nor with a part of one.
    Unmatched,
    Change,
    Continue,
    Stop,
    Held,
    NotOrdered,
    /// Its order may be among those that could not be read.
    Unsettled,
    HospitalOnly,
    AsNeeded,
}

impl Fate {
    fn heading(self) -> &'static str {
        match self {
            Self::Start => "START:",
            Self::Ordered => "Active orders (the chart has no home list):",
            Self::Unmatched => "Active orders (the home list could not be read in full):",
            Self::Change => "CHANGE:",
            Self::Continue => "CONTINUE:",
            Self::Stop => "STOP:",
            Self::Held => "Held home medications (resume or stop):",
            Self::NotOrdered => "Home medications not ordered (resume or stop):",
            Self::Unsettled => "Home medications (the orders could not be read in full):",
            Self::HospitalOnly => "Hospital only:",
            Self::AsNeeded => "As needed in hospital:",
        }
    }
}

pub fn write(known: &Known) -> Vec<Piece> {
    let orders = &known.facts.orders;
    let standing = |wanted| orders.iter().filter(move |it| it.standing == wanted);
    let piece = |text: String, order: &Order| Piece::from_chart(text, known.row(order.row));
    let whole = |order: &Order| piece(order.medication.to_string(), order);
    let undecided = |order: &Order| vec![whole(order), Piece::structure(": "), Piece::blank()];
    let prescribed = |order: &Order| [vec![whole(order)], decisions(order)].concat();
    let mut active: Vec<_> = standing(Standing::Active).collect();
    let mut home: Vec<_> = standing(Standing::Home).collect();
    let has_home_list = !home.is_empty();
    let mut items = Vec::new();

    // The closest pairs first, so that two doses of one drug each find their own.
    for fate in [Fate::Continue, Fate::Change] {
        let is_close = |usual: &Order, order: &Order| match fate {
            Fate::Continue => is_same_dosing(usual, order),
            _ => usual.dosing.as_needed == order.dosing.as_needed && !is_for_ward(order),
        };
        home.retain(|&usual| {
            let fits = |it: &&Order| is_same_drug(usual, it) && is_close(usual, it);
            let Some(order) = active.iter().position(fits).map(|at| active.remove(at)) else { return true };
            items.push(match fate {
                Fate::Continue => (fate, vec![whole(usual)]),
                _ if usual.medication.dose.is_none() => (
                    fate,
                    [
                        prescribed(order),
                        vec![Piece::structure(" (home dose "), Piece::blank(), Piece::structure(")")],
                    ]
                    .concat(),
                ),
                _ => (
                    fate,
                    [prescribed(order), vec![piece(format!(" (was {})", difference(usual, order)), usual)]]
                        .concat(),
                ),
            });
            false
        });
    }
    for &usual in &home {
        let ended =
            orders.iter().filter(|it| matches!(it.standing, Standing::Ended(_)) && is_same_drug(usual, it));
        let is_given_otherwise = active.iter().any(|it| is_same_drug(usual, it));
        items.push(match ended.max_by_key(|it| it.end).map(|it| it.standing) {
            _ if known.facts.lacks(Part::Orders) => (Fate::Unsettled, undecided(usual)),
            Some(Standing::Ended(Ending::Held)) => (Fate::Held, undecided(usual)),
            Some(_) if !is_given_otherwise && was_meant_to_stop(known, usual) => {
                (Fate::Stop, vec![whole(usual)])
            }
            _ => (Fate::NotOrdered, undecided(usual)),
        });
    }
    let mut held: Vec<&Order> = Vec::new();
    for order in standing(Standing::Ended(Ending::Held)).rev() {
        let mut others = orders
            .iter()
            .filter(|it| matches!(it.standing, Standing::Active | Standing::Home))
            .chain(held.iter().copied());
        if !is_for_ward(order) && !others.any(|it| is_same_drug(order, it)) {
            held.push(order);
            items.push((Fate::Held, undecided(order)));
        }
    }
    for order in active {
        let is_plain = order.ingredients.len() == 1
            && NonDrug::of_order(&order.medication.name).is_none()
            && order.medication.name.to_lowercase().contains(&order.ingredients[0]);
        let name = || {
            vec![piece(if is_plain { &order.ingredients[0] } else { &order.medication.name }.clone(), order)]
        };
        items.push(match () {
            () if order.dosing.as_needed => (Fate::AsNeeded, name()),
            () if is_prophylaxis(order) => {
                (Fate::HospitalOnly, [name(), vec![Piece::structure(" prophylaxis")]].concat())
            }
            () if is_for_ward(order) && order.dosing.dose.is_none() => {
                (Fate::HospitalOnly, vec![whole(order)])
            }
            () if is_for_ward(order) => (Fate::HospitalOnly, name()),
            () if known.facts.lacks(Part::HomeMedications) => (Fate::Unmatched, prescribed(order)),
            () if has_home_list => (Fate::Start, prescribed(order)),
            () => (Fate::Ordered, prescribed(order)),
        });
    }
    if items.is_empty() {
        return Vec::new();
    }
    items.sort_by_key(|it| it.0);
    let group = |items: &[(Fate, Vec<Piece>)]| {
        let fate = items[0].0;
        let (first, between) = if fate >= Fate::HospitalOnly { (" ", ", ") } else { ("\n- ", "\n- ") };
        let mut items: Vec<_> = items.iter().map(|it| it.1.clone()).collect();
        let mut seen = HashSet::new();
        items.retain(|it| fate < Fate::HospitalOnly || seen.insert(it[0].text.clone()));
        [vec![Piece::structure(format!("{}{first}", fate.heading()))], join(items, between)].concat()
    };
    let groups = items.chunk_by(|one, other| one.0 == other.0).map(group);
    join([vec![Piece::structure(REVIEW)]].into_iter().chain(groups), "\n")
}

/// Blanks for what an inpatient order does not settle: when a course ends, and what becomes of a drug by vein.
fn decisions(order: &Order) -> Vec<Piece> {
    let mut classes = ["antibiotics", "steroids"].into_iter().filter_map(DrugClass::named);
    let is_course = classes.any(|class| order.ingredients.iter().any(|it| class.has(it)));
    // A pharmacy has routes of its own, such as "IVPCA".
    let is_by_vein = order.dosing.route.as_ref().is_some_and(|it| it.meaning == Route::Intravenous)
        || order.medication.route.as_ref().is_some_and(|it| it.starts_with("IV"));
    let open = [(is_course, " through "), (is_by_vein, ", route ")];
    open.into_iter().filter(|it| it.0).flat_map(|it| [Piece::structure(it.1), Piece::blank()]).collect()
}

/// What was otherwise at home: the dose, where that is all, or else the whole dosing.
fn difference(usual: &Order, order: &Order) -> String {
    let (home, active) = (&usual.medication, &order.medication);
    let is_same_name =
        active.name.to_lowercase().starts_with(&home.name.to_lowercase()) && !usual.is_other_kind_than(order);
    match &home.dose {
        Some(dose) if is_same_name && is_given_alike(usual, order) => dose.clone(),
        _ if is_same_name => home.to_string()[home.name.len()..].trim().to_owned(),
        _ => home.to_string(),
    }
}

/// An order also ends for an operation or a fast. Only a note's last word on the drug says that it is over.
fn was_meant_to_stop(known: &Known, usual: &Order) -> bool {
    let mut notes = known.facts.earlier.iter();
    let last = notes.find_map(|(_, note)| {
        note.mentions().rfind(|it| it.2.drug().is_some_and(|drug| drug.class.is_none() && usual.is_of(drug)))
    });
    last.is_some_and(|(_, _, it)| {
        it.context.is_fact() && matches!(it.context.action, Some(Action::Stopping | Action::Changed))
    })
}

pub fn is_same_drug(one: &Order, other: &Order) -> bool {
    // Some charts order "Insulin", and name its kind in the dose.
    let opens = |one: &Order, other: &Order| {
        other.medication.name.len() > one.medication.name.len()
            && one
                .medication
                .to_string()
                .to_lowercase()
                .starts_with(&format!("{} ", other.medication.name.to_lowercase()))
    };
    opens(one, other)
        || opens(other, one)
        || one.medication.name.eq_ignore_ascii_case(&other.medication.name)
        || !one.ingredients.is_empty() && one.ingredients == other.ingredients
}

fn is_same_dosing(home: &Order, order: &Order) -> bool {
    let amount = |it: &Order| {
        let dose = it.dosing.dose.as_ref()?.meaning;
        let size = dose.unit.map_or(1.0, |unit| unit.size);
        Some((
            [dose.least, dose.most].map(|it| (it * size * 1e6).round()),
            dose.unit.map(|it| it.dimension),
            dose.per,
        ))
    };
    let is_same_dose = amount(home).map_or_else(
        || is_same_text(&home.medication.dose, &order.medication.dose),
        |it| Some(it) == amount(order),
    );
    home.medication.to_string().eq_ignore_ascii_case(&order.medication.to_string())
        || is_same_dose && is_given_alike(home, order) && !home.is_other_kind_than(order)
}

/// Whether the route and the times are the same.
fn is_given_alike(home: &Order, order: &Order) -> bool {
    let (one, other) = (&home.dosing, &order.dosing);
    let is_same_frequency = match (&one.frequency, &other.frequency) {
        (Some(one), Some(other)) => one.meaning.agrees_with(other.meaning),
        _ => is_same_text(&home.medication.frequency, &order.medication.frequency),
    };
    let is_same_route =
        one.route.as_ref().zip(other.route.as_ref()).is_none_or(|(one, other)| one.meaning == other.meaning);
    is_same_frequency && is_same_route && one.as_needed == other.as_needed
}

fn is_same_text(one: &Option<String>, other: &Option<String>) -> bool {
    one.as_ref().map(|it| it.to_lowercase()) == other.as_ref().map(|it| it.to_lowercase())
}

fn is_prophylaxis(order: &Order) -> bool {
    let dosing = &order.dosing;
    let daily = dosing
        .dose
        .as_ref()
        .zip(dosing.frequency.as_ref().and_then(|it| it.meaning.times_a_day()))
        .map(|(dose, times)| dose.meaning.most * times);
    let is_low = |(sign, _): &(Tell, _)| matches!(sign, Tell::Prophylaxis(most) if daily.is_some_and(|it| it <= f64::from(*most)));
    dosing.route.as_ref().is_some_and(|it| it.meaning == Route::Subcutaneous)
        && Tell::all_in(&order.medication.name).iter().any(is_low)
}

pub fn is_for_ward(order: &Order) -> bool {
    is_prophylaxis(order)
        || NonDrug::of_order(&order.medication.name).is_some() && order.ingredients.is_empty()
        || matches!(order.medication.group(), OrderGroup::Once)
        || order.dosing.is_continuous()
            && order.dosing.route.as_ref().is_some_and(|it| it.meaning == Route::Intravenous)
        || Tell::WardOrder.is_in(&order.medication.to_string())
}
