//! A chart, indexed for the questions that the rules ask.

use std::collections::HashSet;

use notewright_chart::{Chart, DrugNames, MeasureKey, Measurement, Medication, NO_KNOWN_ALLERGIES, Sex};
use notewright_model::Model;

use crate::words::{Wording, words};

/// How much of the earlier notes counts as support, newest first.
const EARLIER_NOTE_BYTES: usize = 100_000;

pub struct Known {
    pub age: Option<u32>,
    pub sex: Option<Sex>,
    pub name: Wording,
    pub drugs: DrugNames,
    pub orders: Vec<Order>,
    pub allergens: HashSet<String>,
    pub has_allergies: bool,
    pub measures: Vec<MeasureKey>,
    /// The latest result of each of `measures`.
    latest: Vec<Measurement>,
    /// Problems, allergies, cultures and earlier notes.
    pub history: Wording,
    /// The ingredients that `history` names.
    pub past_drugs: HashSet<String>,
    model: Model,
}

pub struct Order {
    pub ingredients: Vec<String>,
    /// The number of each strength or dose, with the word after it.
    pub amounts: Vec<(String, String)>,
    pub wording: Wording,
}

impl Known {
    pub fn new(chart: &Chart, drugs: &DrugNames, model: Model) -> Self {
        let mut drugs = drugs.clone();
        chart.medications.iter().for_each(|medication| drugs.add_ordered(&medication.name));
        let (mut measures, mut latest, mut names) = (Vec::new(), Vec::new(), HashSet::new());
        for measurement in chart.labs.iter().chain(&chart.vitals).rev().filter(|one| names.insert(&one.name))
        {
            let key = MeasureKey::of_chart_name(&measurement.name);
            if !measures.contains(&key) {
                measures.push(key);
                latest.push(measurement.clone());
            }
        }
        let mut left = EARLIER_NOTE_BYTES;
        let notes = chart.notes.iter().rev().map(|note| {
            let start = &note.text[..note.text.floor_char_boundary(left)];
            left -= start.len();
            start
        });
        let lists = chart.problems.iter().chain(chart.microbiology.iter().map(|culture| &culture.result));
        let history: Vec<&str> = lists.chain(&chart.allergies).map(String::as_str).chain(notes).collect();
        let ingredients =
            |text: &str| drugs.mentions(text).into_iter().flat_map(|mention| mention.ingredients);
        Self {
            age: chart.age,
            sex: chart.sex,
            name: Wording::of_texts(chart.name.as_deref()),
            orders: chart.medications.iter().map(|medication| Order::new(medication, &drugs)).collect(),
            allergens: chart.allergies.iter().flat_map(|allergy| ingredients(allergy)).collect(),
            has_allergies: chart.allergies.iter().any(|allergy| !says_no_allergy(allergy)),
            past_drugs: history.iter().flat_map(|text| ingredients(text)).collect(),
            history: Wording::of_texts(history),
            drugs,
            measures,
            latest,
            model,
        }
    }

    pub fn latest(&self, measure: &MeasureKey) -> Option<&Measurement> {
        self.measures.iter().position(|charted| charted == measure).map(|index| &self.latest[index])
    }

    pub fn is_ordered(&self, ingredients: &[String]) -> bool {
        ingredients
            .iter()
            .all(|ingredient| self.orders.iter().any(|order| order.ingredients.contains(ingredient)))
    }

    pub fn orders_of<'a>(&'a self, ingredients: &'a [String]) -> impl Iterator<Item = &'a Order> {
        self.orders.iter().filter(move |order| order.ingredients == ingredients)
    }

    /// Whether people write `lower` in lower case, as they do not write a name.
    pub fn is_ordinary_word(&self, lower: &str) -> bool {
        let Ok(tokens) = self.model.vocabulary().encode(&format!(" {lower}")) else { return false };
        tokens.len() == 1
            || self.model.phrases.as_ref().is_some_and(|site| site.contains(&tokens).unwrap_or(false))
    }
}

impl Order {
    fn new(medication: &Medication, drugs: &DrugNames) -> Self {
        let Medication { name, dose, route, frequency, .. } = medication;
        // A name's strength, as in "Furosemide 20 MG Oral Tablet", is the dose only if no other is given.
        let amounts = words(dose.as_ref().unwrap_or(name));
        let amount = |at: usize| {
            (amounts[at].lower.clone(), amounts.get(at + 1).map_or(String::new(), |unit| unit.lower.clone()))
        };
        Self {
            ingredients: drugs.ingredients_of_order(name),
            amounts: (0..amounts.len()).filter(|&at| amounts[at].is_number()).map(amount).collect(),
            wording: Wording::of_texts(
                [name].into_iter().chain(dose).chain(route).chain(frequency).map(String::as_str),
            ),
        }
    }
}

pub fn says_no_allergy(allergy: &str) -> bool {
    allergy == NO_KNOWN_ALLERGIES
        || words(allergy).first().is_none_or(|first| first.is_among("no none nka nkda"))
}
