//! A dose that differs from the order.

use super::{Finding, FindingKind, Review};
use crate::chart_row::Section;
use crate::facts::Place;

/// These make a dose another than the standing one: a change, a single dose, or one of the past.
const OTHER_DOSE: &str = "increase increased increasing decrease decreased decreasing reduce reduced lower lowered raise \
    change changed switch titrate titrated uptitrate taper tapered wean home previously previous prior formerly was \
    received bolus load loading extra additional total maximum max from consider if";

pub fn check(review: &Review) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (drug, first, last) in review.placed_drugs() {
        let Some((amount, unit)) = dose_after(last).or_else(|| dose_before(first)) else { continue };
        let Some((stated, dimension)) = quantity(amount.word().text, &unit.word().lower) else { continue };
        let is_rate = unit.next().is_some_and(|per| per.word().gap == "/" || per.is("per"));
        let is_other = first
            .backwards()
            .take(5)
            .chain(unit.forwards().take(4).filter(|word| !word.is("if was")))
            .any(|word| word.is(OTHER_DOSE));
        if is_rate
            || is_other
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
        let same_unit = comparable.iter().all(|&(_, _, ordered, _)| *ordered == unit.word().lower);
        let end = if same_unit { amount } else { unit }.word().bytes.end;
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

/// "40 mg of Lasix" and "40 mg of IV Lasix".
fn dose_before(drug: Place) -> Option<(Place, Place)> {
    let unit = drug.backwards().take(2).find(|word| word.is("of"))?.previous()?;
    Some((unit.previous()?, unit))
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
