//! Each antibiotic of the stay with its days, from the orders.

use jiff::civil::Date;
use notewright_chart::{DrugClass, Ending, Part};
use notewright_text::{Order, Standing};

use super::stay::Stay;
use crate::draft::Piece;
use crate::draft::fields::{join, left_open};

struct Course<'a> {
    first: &'a Order,
    start: Date,
    /// None while it goes on.
    end: Option<Date>,
}

pub fn write(stay: &Stay) -> Vec<Piece> {
    let is_antibiotic = |it: &&Order| {
        DrugClass::named("antibiotics").is_some_and(|class| it.ingredients.iter().any(|it| class.has(it)))
    };
    // An order that ended as it began was never given.
    let was_given = |it: &&Order| {
        it.is_active()
            || it.standing != Standing::Home && it.end > it.medication.start
            || it.standing == Standing::Ended(Ending::Stopped) && it.end.is_some() && it.dosing.is_once()
    };
    let orders = stay.known.facts.orders.iter().filter(is_antibiotic).filter(was_given);
    let mut orders: Vec<_> =
        orders.filter_map(|it| Some((it.medication.start.filter(|&start| stay.has(start))?, it))).collect();
    orders.sort_by_key(|it| it.0);
    let mut courses: Vec<Course> = Vec::new();
    for (start, order) in orders {
        let (start, end) = (start.date(), order.end.map(|it| it.date()));
        let goes_on = |it: &&mut Course| {
            it.first.ingredients == order.ingredients
                && it.end.is_none_or(|end| (start - end).get_days() <= 1)
        };
        match courses.iter_mut().find(goes_on) {
            Some(course) => course.end = course.end.zip(end).map(|(one, other)| one.max(other)),
            None => courses.push(Course { first: order, start, end }),
        }
    }
    let item = |alike: &[Course]| {
        let it = &alike[0];
        let days = match it.end {
            None => format!(" from {}", stay.date(it.start)),
            Some(end) if end == it.start => format!(" on {}", stay.date(end)),
            Some(end) => format!(" {} to {}", stay.date(it.start), stay.date(end)),
        };
        let names = alike.iter().map(|it| vec![stay.charted(it.first.ingredients.join("-"), it.first.row)]);
        [join(names, " + "), vec![stay.charted(days, it.first.row)]].concat()
    };
    courses.sort_by_key(|it| (it.start, it.end.is_none(), it.end));
    let items = courses.chunk_by(|one, other| (one.start, one.end) == (other.start, other.end)).map(item);
    left_open(join(items, "; "), stay.known.facts.lacks(Part::Orders), "; ")
}
