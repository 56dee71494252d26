//! A dose that differs from the order.

use super::{Finding, FindingKind, Review};
use crate::chart_row::Section;
use crate::facts::Place;

/// These make a dose another than the standing one: a change, a single dose, or one of the past.
const OTHER_DOSE: &str = "increase increased increasing decrease decreased decreasing reduce reduced lower lowered raise \
    change changed switch titrate titrated uptitrate taper tapered wean home previously previous prior formerly was \
    received bolus load loading extra additional total maximum max from consider if gave stat";
/// After a number without a unit, these make it a dose.
const DIRECTIONS: &str = "po iv daily nightly qd qhs qam qpm bid tid qid";
/// A smaller number without a unit may count tablets.
const LEAST_BARE_DOSE: f64 = 5.0;

pub fn check(review: &Review) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (drug, first, last) in review.placed_drugs() {
        let Some((amount, unit)) = dose_after(last).or_else(|| dose_before(first)) else { continue };
        let is_bare =
            unit.is(DIRECTIONS) && amount.word().text.parse().is_ok_and(|size: f64| size >= LEAST_BARE_DOSE);
        let ordered_unit = review.known.orders_of(&drug.ingredients).find_map(|order| order.amounts.first());
        let unit_name = ordered_unit.filter(|_| is_bare).map_or(&unit.word().lower, |(_, unit)| unit);
        let Some((stated, dimension)) = quantity(amount.word().text, unit_name) else { continue };
        let is_rate = unit.next().is_some_and(|per| per.word().gap == "/" || per.is("per"));
        let is_other = first
            .backwards()
            .take(5)
            .chain(unit.forwards().take(4).filter(|word| !word.is("if was")))
            .any(|word| word.is(OTHER_DOSE));
        if is_rate
            || is_other
            || is_given_once(&unit)
            || review.is_under(&first, "home admission prior outpatient discharge")
            || first.is_about_someone_else()
        {
            continue;
        }
        let orders =
            review.known.orders.iter().enumerate().filter(|(_, order)| order.ingredients == drug.ingredients);
        let doses: Vec<_> =
            orders.flat_map(|(index, order)| order.amounts.iter().map(move |dose| (index, dose))).collect();
        let comparable = doses.iter().filter_map(|&(index, (number, unit))| {
            quantity(number, unit)
                .filter(|(_, other)| *other == dimension)
                .map(|(size, _)| (index, number, unit, size))
        });
        let comparable: Vec<_> = comparable.collect();
        // An order such as "325-650 mg" allows more than one dose.
        let has_range = doses.iter().any(|(_, (number, _))| number.contains('-'));
        if comparable.is_empty()
            || has_range
            || comparable.iter().any(|&(.., size)| (size / stated - 1.0).abs() < 1e-6)
        {
            continue;
        }
        let same_unit = comparable.iter().all(|&(_, _, ordered, _)| ordered == unit_name);
        let end = if same_unit || is_bare { amount } else { unit }.word().bytes.end;
        let fixes = comparable
            .iter()
            .map(|&(_, number, unit, _)| if same_unit { number.clone() } else { format!("{number} {unit}") });
        let evidence: Vec<_> =
            comparable.iter().map(|&(index, ..)| review.row(Section::Medications, index)).collect();
        let message = format!("This dose differs from the chart, which has {}.", evidence[0].text);
        findings.push(
            Finding::new(amount.word().bytes.start..end, FindingKind::Dose, message)
                .resting_on(evidence)
                .suggesting(fixes),
        );
    }
    findings
}

/// "Lasix 40 mg", "Lasix IV 40 mg" and "Lasix at a dose of 40 mg".
fn dose_after(drug: Place) -> Option<(Place, Place)> {
    let is_filler =
        |word: &Place| word.is("at a dose of po iv oral er xl sr xr tablet succinate tartrate sodium hcl");
    let amount = drug
        .forwards()
        .take(5)
        .take_while(|word| !word.word().gap.contains(';'))
        .find(|word| !is_filler(word))?;
    Some((amount, amount.next()?)).filter(|(amount, unit)| amount.word().is_number() && !unit.precedes("of"))
}

/// "40 mg of Lasix", "40 mg of IV Lasix" and "takes 40 mg Lasix".
fn dose_before(drug: Place) -> Option<(Place, Place)> {
    let of = drug.backwards().take(2).find(|word| word.is("of"));
    let unit = of.unwrap_or(drug).previous()?;
    let amount = unit.previous()?;
    // In a list without commas, it would be the dose of the drug before.
    (of.is_some() || (amount.follows("takes taking on continue") && drug.word().is_joined()))
        .then_some((amount, unit))
}

/// "x1", "IV now" and "once", but not "once a day".
fn is_given_once(unit: &Place) -> bool {
    unit.forwards().find(|word| !word.is("po iv im push")).is_some_and(|word| {
        let is_regular = word.precedes("a per every each daily nightly weekly monthly at in");
        word.is("now") || (word.is("x") && word.precedes("1")) || (word.is("once") && !is_regular)
    })
}

/// The size in the dimension's base unit, and the dimension.
fn quantity(number: &str, unit: &str) -> Option<(f64, &'static str)> {
    let (scale, dimension) = match unit {
        "g" | "gm" | "gram" | "grams" => (1000.0, "mg"),
        "mg" | "milligram" | "milligrams" => (1.0, "mg"),
        "mcg" | "ug" | "µg" | "microgram" | "micrograms" => (0.001, "mg"),
        "unit" | "units" | "u" | "iu" | "unt" => (1.0, "units"),
        "meq" => (1.0, "meq"),
        _ => return None,
    };
    Some((number.replace(',', "").parse::<f64>().ok()? * scale, dimension))
}
