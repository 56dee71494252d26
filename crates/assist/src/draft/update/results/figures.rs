//! A result as the old text would write it: its unit, its precision and its flag.

use std::ops::Range;

use notewright_chart::MeasureKey;
use notewright_chart::quantity::Quantity;
use notewright_text::{ChartedValue, Claim, Mention};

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

    pub fn is(&self, result: &ChartedValue) -> bool {
        result.is(self.quantity, self.measure.ranges())
    }

    /// It is rounded only where the writer rounded `former`, the result that this was.
    pub fn write(&self, result: &ChartedValue, former: Option<&ChartedValue>) -> String {
        let text = result.like(self.quantity, self.measure.ranges());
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
                || !super::values::is_fleeting(self.measure)
                || self.measure.as_str() == "glucose"
        })
    }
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
