//! A lab or vital value as a number with a unit, and what such a number can be.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use crate::lexer::{Token, lex};
use crate::lexicon::Lexicon;
use crate::tokens::data_lines;
use crate::{MeasureKey, Measurement};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    /// Of a titer, the dilution.
    pub number: f64,
    /// The diastolic half of a blood pressure.
    pub lower: Option<f64>,
    pub decimals: u8,
    pub bound: Option<Bound>,
    pub is_titer: bool,
    pub unit: Option<Unit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Below,
    Above,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit(&'static str);

/// A unit as a function of its measure's first one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub unit: Unit,
    factor: f64,
    offset: f64,
}

/// In the measure's first unit.
#[derive(Debug)]
pub struct Ranges {
    pub scales: Vec<Scale>,
    pub possible: RangeInclusive<f64>,
    /// What lies at or beyond its ends is critical.
    pub safe: RangeInclusive<f64>,
    pub normal: RangeInclusive<f64>,
    step: f64,
    is_step_a_share: bool,
}

impl Quantity {
    /// A number, a bound such as "<5" or a titer, without its unit, and the length in tokens.
    pub fn read(tokens: &[Token]) -> Option<(Self, usize)> {
        let bound = match &*tokens.first()?.plain {
            "<" => Some(Bound::Below),
            ">" => Some(Bound::Above),
            _ => None,
        };
        let mut at = usize::from(bound.is_some());
        let is_titer = matches!(&tokens[at..], [one, colon, dilution, ..]
            if one.is("1") && colon.is(":") && dilution.is_joined && dilution.figures().is_some_and(is_dilution));
        at += 2 * usize::from(is_titer);
        let token = tokens.get(at)?;
        let decimals = token.text.split_once('.').map_or(0, |(_, decimals)| decimals.len().min(9) as u8);
        Some((Self { number: token.figures()?, lower: None, decimals, bound, is_titer, unit: None }, at + 1))
    }

    /// Half of the last digit: how far rounding may have moved it.
    pub fn tolerance(&self) -> f64 {
        0.5 * 10_f64.powi(-i32::from(self.decimals)) + 1e-9
    }
}

fn is_dilution(number: f64) -> bool {
    [1.0, 10.0, 25.0].iter().any(|first| (number / first).log2().fract() == 0.0)
}

impl Measurement {
    /// None for a result in words.
    pub fn quantity(&self) -> Option<Quantity> {
        let has_decimal_comma = self.value.split_once(',').is_some_and(|(_, rest)| rest.len() != 3);
        let value = if has_decimal_comma { self.value.replace(',', ".") } else { self.value.clone() };
        let tokens = lex(&value);
        let is_negative = tokens.first().is_some_and(|first| first.is("-"));
        let tokens = &tokens[usize::from(is_negative)..];
        let (mut quantity, mut length) = Quantity::read(tokens)?;
        if let [slash, lower, ..] = &tokens[length..]
            && slash.is("/")
            && lower.figures().is_some()
        {
            (quantity.lower, length) = (lower.figures(), length + 2);
        }
        let own_unit = Unit::read(&tokens[length..]);
        let unit = own_unit.or_else(|| Unit::read(&lex(self.unit.as_deref()?)));
        (length == tokens.len() || own_unit.is_some()).then(|| Quantity {
            number: if is_negative { -quantity.number } else { quantity.number },
            unit: unit.map(|(unit, _)| unit),
            ..quantity
        })
    }

    /// Whether no living patient could have it, as with a heart rate of 8888 or 98.9 °C.
    pub fn is_impossible(&self) -> bool {
        let ranges = MeasureKey::of_chart_name(&self.name).ranges();
        ranges.zip(self.quantity()).is_some_and(|(ranges, quantity)| ranges.scale_of(&quantity).is_none())
    }
}

impl Unit {
    /// The unit that `tokens` begin with, and its length.
    pub fn read(tokens: &[Token]) -> Option<(Self, usize)> {
        static UNITS: LazyLock<Lexicon<Unit>> =
            LazyLock::new(|| Lexicon::from_table(include_str!("../data/units.txt"), |name| Some(Unit(name))));
        UNITS.read(tokens).map(|(unit, length)| (*unit, length))
    }

    pub fn name(self) -> &'static str {
        self.0
    }
}

impl Scale {
    pub const PLAIN: Self = Self { unit: Unit("other"), factor: 1.0, offset: 0.0 };

    pub fn to_first_unit(self, number: f64) -> f64 {
        (number - self.offset) / self.factor
    }

    pub fn in_own_unit(self, number: f64) -> f64 {
        number * self.factor + self.offset
    }

    pub fn converts_like(self, other: Self) -> bool {
        (self.factor, self.offset) == (other.factor, other.offset)
    }
}

impl Ranges {
    /// The scales that `quantity` may be in: that of its unit or, if it names none of them, all.
    pub fn scales_for(&self, quantity: &Quantity) -> impl Iterator<Item = Scale> + use<'_> {
        let named = quantity.unit.filter(|unit| unit.0 != "degrees" && self.has_unit(*unit));
        self.scales.iter().copied().filter(move |scale| named.is_none_or(|unit| unit == scale.unit))
    }

    /// The first of those in which it is possible.
    pub fn scale_of(&self, quantity: &Quantity) -> Option<Scale> {
        self.scales_for(quantity).find(|scale| {
            quantity.bound.is_some() || self.possible.contains(&scale.to_first_unit(quantity.number))
        })
    }

    pub fn has_unit(&self, unit: Unit) -> bool {
        self.scales.iter().any(|scale| scale.unit == unit)
    }

    /// The least change from `value` that means something.
    pub fn step_at(&self, value: f64) -> f64 {
        if self.is_step_a_share { self.step * value.abs() } else { self.step }
    }

    fn parse(fields: &[&'static str]) -> Option<Self> {
        let [units, possible, safe, normal, step] = fields else { return None };
        let range = |field: &str| {
            let (low, high) = field.split_once(' ')?;
            Some(low.parse().unwrap_or(f64::MIN)..=high.parse().unwrap_or(f64::MAX))
        };
        let scale = |text: &'static str| {
            let (unit, formula) = text.split_once('=').unwrap_or((text, "1"));
            let (factor, offset) = formula.split_once('+').unwrap_or((formula, "0"));
            Some(Scale { unit: Unit(unit), factor: factor.parse().ok()?, offset: offset.parse().ok()? })
        };
        let share = step.strip_suffix('%');
        Some(Self {
            scales: units.split(' ').map(scale).collect::<Option<_>>()?,
            possible: range(possible)?,
            safe: range(safe)?,
            normal: range(normal)?,
            step: share.unwrap_or(step).parse::<f64>().ok()? / if share.is_some() { 100.0 } else { 1.0 },
            is_step_a_share: share.is_some(),
        })
    }
}

impl MeasureKey {
    pub fn ranges(&self) -> Option<&'static Ranges> {
        static RANGES: LazyLock<HashMap<&str, Ranges>> = LazyLock::new(|| {
            let row = |line: &'static str| {
                let fields: Vec<_> = line.split('|').map(str::trim).collect();
                (fields[0], Ranges::parse(&fields[1..]).expect("the table of ranges is compiled in"))
            };
            data_lines(include_str!("../data/ranges.txt")).map(row).collect()
        });
        RANGES.get(self.as_str())
    }
}
