//! Errors in a drug's name, dose and schedule.

use fastrand::Rng;
use notewright_chart::DrugClass;
use notewright_chart::dosing::{Frequency, Route};
use notewright_text::{Aspect, Drug, Order, Standing, cased_like};

use super::{Edit, Place, Usage};

pub fn any_other(place: &Place, usage: &Usage, weight: fn(usize) -> usize, random: &mut Rng) -> Option<Edit> {
    place.ordered_drug()?;
    Some(place.reworded(random.choice(usage.drugs.lots(|it| place.is_uncharted(it), weight))?))
}

pub fn look_alike(place: &Place, usage: &Usage) -> Option<Edit> {
    place.taken_drug()?;
    Some(place.reworded(usage.drugs.nearest(place.written(), |it| place.is_uncharted(it))?))
}

pub fn stopped(place: &Place, random: &mut Rng) -> Option<Edit> {
    place.taken_drug().filter(|_| !place.mention.context.is_discharge)?;
    let orders = &place.facts.orders;
    // What is given once or by protocol may simply be meant again.
    let is_over = |order: &&Order| {
        let goes_on = |ingredient: &String| orders.iter().any(|it| it.is_active() && it.has(ingredient));
        matches!(order.standing, Standing::Ended(_))
            && !order.is_routine()
            && !order.dosing.is_once()
            && !order.ingredients.iter().any(goes_on)
    };
    let order = random.choice(orders.iter().filter(is_over).collect::<Vec<_>>())?;
    Some(place.in_place_of_drug(&order.ingredients.join("-")))
}

/// The chart's allergen, or another drug of its class.
pub fn allergen(place: &Place, usage: &Usage, random: &mut Rng) -> Option<Edit> {
    place.taken_drug()?;
    let facts = place.facts;
    let mut names = Vec::new();
    for (_, index) in facts.drug_allergies() {
        for (_, line, mention) in facts.reader.read(&facts.chart.allergies[index]).mentions() {
            let Some(drug) = mention.drug() else { continue };
            if drug.class.is_none() && place.is_uncharted(&drug.ingredients) {
                names.push(line.text[mention.span.clone()].to_lowercase());
            }
            let class = drug.class.or_else(|| DrugClass::of_ingredient(drug.ingredients.first()?));
            let is_related = |all: &Vec<String>| {
                class.is_some_and(|class| all.iter().any(|it| class.has(it))) && place.is_uncharted(all)
            };
            names.extend(usage.drugs.lots(is_related, |_| 1).into_iter().map(str::to_owned));
        }
    }
    Some(place.in_place_of_drug(&random.choice(names)?))
}

/// Half or twice the dose, if no order of the drug has that.
pub fn dose(place: &Place, random: &mut Rng) -> Option<Edit> {
    let drug = place.supported(Aspect::Dose).and(place.taken_drug())?;
    let written = drug.dosing.dose.as_ref().filter(|it| it.meaning.least == it.meaning.most)?;
    let is_wrong = |amount: &f64| {
        let mut changed = drug.clone();
        changed.dosing.frequency = None;
        for dose in changed.dosing.dose.iter_mut().map(|it| &mut it.meaning) {
            (dose.least, dose.most) = (*amount, *amount);
        }
        !place.facts.orders_of(drug).any(|order| order.has_dosing_of(&changed))
    };
    let amounts: Vec<_> = [0.5, 2.0].iter().map(|it| it * written.meaning.most).filter(is_wrong).collect();
    let figures = written.bytes.start..written.bytes.start + written.meaning.figures;
    Some((figures, random.choice(amounts)?.to_string()))
}

/// A frequency or a route that no order of the drug has.
pub fn schedule(place: &Place, usage: &Usage, random: &mut Rng) -> Option<Edit> {
    let drug = place.taken_drug()?;
    let dosings = || place.facts.orders_of(drug).map(|order| &order.dosing);
    let is_other_frequency = |other: &Frequency| {
        let mut ordered = dosings().filter_map(|it| it.frequency.as_ref());
        other.times_a_day().is_some() && !ordered.any(|it| it.meaning.agrees_with(*other))
    };
    let is_other_route =
        |other: &Route| dosings().filter_map(|it| it.route.as_ref()).all(|it| it.meaning != *other);
    let parts = [
        (Aspect::Frequency, usage.frequencies.meaning(is_other_frequency)),
        (Aspect::Route, usage.routes.meaning(is_other_route)),
    ];
    // "IV" and "BID" are in capitals whatever the note's style, so the new wording keeps its own case.
    let edit = |(aspect, others): (_, Vec<&str>)| {
        Some((place.supported(aspect)?.span.clone(), random.choice(others)?.to_owned()))
    };
    let edits: Vec<_> = parts.into_iter().filter_map(edit).collect();
    random.choice(edits)
}

impl Place<'_> {
    /// A drug that has an active order, whatever the note says of it.
    fn ordered_drug(&self) -> Option<&Drug> {
        let drug = self.supported(Aspect::Drug).and(self.mention.drug())?;
        self.facts.orders_of(drug).any(Order::is_active).then_some(drug)
    }

    fn taken_drug(&self) -> Option<&Drug> {
        self.ordered_drug().filter(|drug| self.facts.is_taken_now(drug, &self.mention.context))
    }

    fn is_uncharted(&self, ingredients: &[String]) -> bool {
        !self.facts.orders.iter().any(|order| ingredients.iter().any(|it| order.has(it)))
    }

    /// The dose goes with the name, or it would be a second error.
    fn in_place_of_drug(&self, name: &str) -> Edit {
        (self.mention.statement.clone(), cased_like(self.written(), name))
    }
}
