//! A result as the old text would write it: its unit, its precision and its flag.

use std::ops::Range;

use notewright_chart::MeasureKey;
use notewright_chart::quantity::Quantity;
use notewright_text::{ChartedValue, Claim, Mention, Passing};

use super::place::is_fleeting;

const FLAGS: [&str; 9] = ["(HH)", "(LL)", "(H)", "(L)", "HH", "LL", "H", "L", "*"];

/// A value of the old text.
#[derive(Clone, Copy)]
pub struct Stated<'a> {
    pub mention: &'a Mention,
    pub measure: &'a MeasureKey,
    pub quantity: &'a Quantity,
}

impl<'a> Stated<'a> {
    pub fn of(mention: &'a Mention) -> Option<Self> {
        match &mention.claim {
            Claim::Value { measure, quantity } => Some(Self { mention, measure, quantity }),
            _ => None,
        }
    }

    /// The latest of `results` that it is, and in the chart's own unit if there is such a one.
    pub fn among<'r>(&self, results: &'r [ChartedValue]) -> Option<&'r ChartedValue> {
        let mut all = results.iter().rev().filter(|it| self.is(it));
        all.clone()
            .find(|it| (it.quantity.number - self.quantity.number).abs() <= self.quantity.tolerance())
            .or_else(|| all.next())
    }

    /// "Cr at baseline (1.2-1.3)" gives no result.
    pub fn is_standard(&self, line: &str) -> bool {
        let Mention { span, statement, .. } = self.mention;
        let before = line.get(statement.start..span.start).unwrap_or_default();
        Passing::all_in(before).iter().any(|(term, bytes)| {
            let between = &before[bytes.end..];
            *term == Passing::Standard
                && !between.contains(|it: char| it.is_alphabetic() || ",;)".contains(it))
        })
    }

    pub fn is(&self, result: &ChartedValue) -> bool {
        result.is(self.quantity, self.measure.ranges())
    }

    /// It is rounded only where the writer rounded `former`, the result that this was.
    pub fn write(&self, result: &ChartedValue, former: Option<&ChartedValue>) -> String {
        // The unit is the one in which the old figure was `former`: a urea that has trebled is in no other.
        let number =
            former.filter(|it| it.value > 0.0).map(|it| self.quantity.number * result.value / it.value);
        let is_plain = self.quantity.unit.is_none() && !is_fleeting(self.measure);
        let number = number.or(is_plain.then_some(result.quantity.number)).unwrap_or(self.quantity.number);
        let text = result.like(&Quantity { number, ..*self.quantity }, self.measure.ranges());
        let is_rounded = former.is_some_and(|former| {
            former.quantity.decimals > self.quantity.decimals
                && former.quantity.number != self.quantity.number
        });
        match text.parse::<f64>() {
            Ok(number) if is_rounded && number >= 1.0 => {
                format!("{number:.*}", self.quantity.decimals.into())
            }
            _ => text,
        }
    }

    /// Where its flag is, after the figures or after the unit.
    pub fn flag(&self, line: &str) -> Option<Range<usize>> {
        let Mention { span, statement, .. } = self.mention;
        let has_unit = self.quantity.unit.is_some()
            && line.get(span.end..statement.end).is_some_and(|rest| !rest.contains(" /") && rest.len() < 12);
        let ends = [Some(span.end), has_unit.then_some(statement.end)];
        let flag = ends.into_iter().flatten().find_map(|end| Some(end..end + flag_at(&line[end..])?.len()));
        // After a vital sign, "L" is a side or litres.
        flag.filter(|flag| {
            line[flag.clone()].contains(['*', '('])
                || !is_fleeting(self.measure)
                || self.measure.as_str() == "glucose"
        })
    }
}

/// With the commas of "133,000" or the word of "116 over 74", if `example` has them.
pub fn punctuated_like(example: &str, mut text: String) -> String {
    if example.contains(',') && text.len() > 3 && text.bytes().all(|it| it.is_ascii_digit()) {
        text.insert(text.len() - 3, ',');
    }
    let between = example.trim_matches(|it: char| it.is_ascii_digit());
    if between.starts_with(' ') { text.replace('/', between) } else { text }
}

/// The flag that `text` starts with, and the space before it.
pub fn flag_at(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(' ').filter(|rest| !rest.starts_with('*')).unwrap_or(text);
    let after = FLAGS.iter().find_map(|flag| rest.strip_prefix(flag))?;
    let goes_on = after.starts_with(|it: char| it.is_alphanumeric() || ['*', '&'].contains(&it))
        || (after.starts_with('/') && after[1..].starts_with(char::is_alphabetic));
    (!goes_on).then(|| &text[..text.len() - after.len()])
}

/// The result's flag in the style of `example`. Empty where the chart does not flag it.
pub fn flag_like(example: &str, result: &ChartedValue, measure: &MeasureKey) -> String {
    let Some(letter) = example.find(['H', 'L']).filter(|_| result.is_abnormal) else {
        return if result.is_abnormal { example.to_owned() } else { String::new() };
    };
    let Some(normal) = measure.ranges().map(|ranges| &ranges.normal) else { return "*".to_owned() };
    let is_high = normal.end() - result.value < result.value - normal.start();
    let side = if is_high { "H" } else { "L" };
    format!("{}{side}{}", &example[..letter], example[letter..].trim_start_matches(['H', 'L']))
}
