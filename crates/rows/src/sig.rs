//! What a prescriber's directions say of an order.

use notewright_chart::Medication;
use notewright_chart::dosing::Dosing;
use notewright_chart::lexer::lex;

use crate::facts::some;

/// The sig as written. It gives a dose, route and frequency only if it is one dosing and at most a reason: a
/// taper's first step is not the order.
pub fn directed(sig: &str) -> Medication {
    if sig.is_empty() {
        return Medication::default();
    }
    let tokens = lex(sig);
    let (dosing, length) = Dosing::read(&tokens, |_| true);
    let rest = &tokens[length..];
    let is_reason = (dosing.as_needed || rest.first().is_some_and(|token| token.is("for")))
        && !rest.iter().any(|token| token.is("then") || token.number().is_some());
    let is_whole = is_reason || rest.iter().all(|token| token.is("."));
    let part = |bytes: Option<std::ops::Range<usize>>| some(sig.get(bytes.filter(|_| is_whole)?)?);
    // In "daily, and a second if needed", the order itself is scheduled.
    let has_second_part = rest.iter().any(|token| {
        ["then", "and", "may", "plus", "extra", "additional", ";"].iter().any(|it| token.is(it))
    });
    let says_as_needed = || Medication { frequency: some(sig), ..Medication::default() }.says_as_needed();
    Medication {
        as_needed: dosing.as_needed || (!(dosing.frequency.is_some() && has_second_part) && says_as_needed()),
        // A bare number counts tablets, and would read as a strength.
        dose: part(dosing.dose.filter(|it| it.meaning.unit.is_some()).map(|it| it.bytes)),
        route: part(dosing.route.map(|it| it.bytes)),
        frequency: part(dosing.frequency.map(|it| it.bytes)),
        sig: some(sig),
        ..Medication::default()
    }
}
