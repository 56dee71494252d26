//! Plans for a drug that the orders show to have been carried out since.

use jiff::civil::DateTime;
use notewright_chart::Ending;
use notewright_chart::dosing::Dose;
use notewright_chart::lexer::{Token, lex};
use notewright_text::{
    Action, Aspect, Claim, Context, Line, Mention, Mood, Order, Passing, Standing, When, cased_like,
    is_participle, once_done, start_of_subject, worded_like,
};

use super::{Edits, Old, shifted, why};
use crate::draft::BLANK;
use crate::draft::update::results::Calendar;

const SINGLE_DOSE: &str = "This single dose was for the day of the earlier note.";

pub fn revise(old: &Old, edits: &mut Edits) {
    for (start, line, mention) in old.document.mentions() {
        let context = &mention.context;
        if is_repletion(line, mention) {
            let why = super::Why { reason: SINGLE_DOSE.into(), row: None };
            old.replace(edits, shifted(start, &mention.span), BLANK, why);
        }
        let Some(drug) = mention.drug().filter(|_| is_plan(context)) else { continue };
        if drug.dosing.is_once() {
            // Carried forward, a single dose would be given twice.
            let is_intended = matches!(context.action, None | Some(Action::Starting | Action::Changing));
            let details = mention.span.end..mention.statement.end;
            // In "now 4 mg q6h", "now" is no schedule.
            let starts = drug.dosing.dose.as_ref().zip(drug.dosing.frequency.as_ref());
            let is_single = starts.is_none_or(|(dose, once)| dose.bytes.start < once.bytes.start);
            if is_intended && is_single && !details.is_empty() {
                let row =
                    old.known.facts.orders_of(drug).max_by_key(|it| it.medication.start).map(|it| it.row);
                let why = super::Why { reason: SINGLE_DOSE.into(), row };
                // Without an order, its bare name would read as a drug that is being given.
                if old.known.facts.orders_of(drug).any(Order::is_active) {
                    old.replace(edits, shifted(start, &details), &format!(" {BLANK}"), why);
                } else {
                    old.replace(edits, shifted(start, &mention.statement), BLANK, why);
                }
            }
            continue;
        }
        let mut fellows =
            line.mentions.iter().filter(|it| it.drug().is_some() && it.context.cue == context.cue);
        if let Some(order) = carried_out(old, line, mention)
            && fellows.all(|it| carried_out(old, line, it).is_some())
        {
            reword(old, (start, line, mention), order, edits);
        }
    }
}

/// "Mg 2g IV" names a measure, and orders one dose.
fn is_repletion(line: &Line, mention: &Mention) -> bool {
    let rest = lex(line.text.get(mention.span.start..mention.sentence.end).unwrap_or_default());
    let clause = &rest[..rest.iter().position(|it| it.is(",") || it.is(";")).unwrap_or(rest.len())];
    let is_done_or_lasting =
        |it: &Token| is_participle(it) || Passing::Response.is(it) || Passing::Recurring.is(it);
    let is_dose = match &mention.claim {
        Claim::Value { measure, quantity } => {
            mention.context.mood == Mood::Amount
                || measure
                    .ranges()
                    .is_some_and(|it| quantity.unit.is_some() && it.scale_of(quantity).is_none())
        }
        Claim::Amount => line.mentions.iter().any(|it| {
            it.span.end + 1 == mention.span.start
                && matches!(&it.claim, Claim::Judgement(it) if it.level.is_none())
        }),
        _ => false,
    };
    is_dose
        && mention.context.mood != Mood::Limit
        && is_plan(&Context { mood: Mood::Affirmed, ..mention.context.clone() })
        && Dose::read(clause).is_some_and(|(dose, length)| {
            dose.unit.is_some() && clause.get(length).is_none_or(|it| !it.is("/"))
        })
        && !clause.iter().any(is_done_or_lasting)
        && !Passing::Response.is_in(&line.text[mention.sentence.clone()])
}

fn is_plan(context: &Context) -> bool {
    let is_ahead = context.is_present() || context.time == When::Future;
    is_ahead
        && context.mood == Mood::Affirmed
        && !context.is_conditional
        && !context.is_anothers
        && !context.is_discharge
}

/// The order that shows it.
fn carried_out<'a>(old: &'a Old, line: &Line, mention: &'a Mention) -> Option<&'a Order> {
    let drug = mention.drug().filter(|it| it.class.is_none())?;
    let orders = old.known.facts.orders_of(drug);
    let mut active = orders.clone().filter(|it| it.is_active() && !it.dosing.is_once());
    // An order is often entered just before the note that announces it.
    let is_since = |time: Option<DateTime>| {
        time.zip(old.written).is_none_or(|(it, written)| it.date() >= written.date())
    };
    match mention.context.action? {
        Action::Starting | Action::Resuming => active.find(|it| is_since(it.medication.start)),
        Action::Changing => {
            let doses =
                line.mentions.iter().filter(|it| it.sentence == mention.sentence).filter_map(Mention::drug);
            let last = doses.rev().find(|it| it.ingredients == drug.ingredients)?;
            active.find(|it| is_since(it.medication.start) && it.has_dosing_of(last))
        }
        Action::Holding => {
            let is_still_held =
                orders.clone().any(|it| it.standing == Standing::Ended(Ending::Held) && it.end > old.written);
            active.find(|it| {
                old.written.is_some()
                    && it.medication.start > old.written
                    && !is_still_held
                    && !it.dosing.as_needed
            })
        }
        Action::Stopping if active.next().is_none() && !old.known.facts.lacks_drugs() => {
            orders.clone().find(|it| it.end.is_some() && is_since(it.end))
        }
        _ => None,
    }
}

/// The end of its clause, or of its own details where the clause goes on to another drug.
fn end_of_plan(line: &Line, mention: &Mention) -> usize {
    let (from, text) = (mention.statement.end, &line.text);
    let rest = text.get(from..mention.sentence.end).unwrap_or_default();
    let length = [", ", "; ", " ("].iter().filter_map(|it| rest.find(it)).min().unwrap_or(rest.len());
    let end = from + rest[..length].trim_end_matches(['.', ';', ',', ' ']).len();
    let is_other = |it: &Mention| {
        it.drug().zip(mention.drug()).is_some_and(|(one, own)| one.ingredients != own.ingredients)
    };
    if line.mentions.iter().any(|it| (from..end).contains(&it.span.start) && is_other(it)) {
        from
    } else {
        end
    }
}

fn reword(
    old: &Old,
    (start, line, mention): (usize, &Line, &Mention),
    order: &Order,
    edits: &mut Edits,
) -> Option<()> {
    let (context, cue) = (&mention.context, mention.context.cue.as_ref()?);
    let is_resumed = context.action == Some(Action::Holding);
    let done = if is_resumed { "resumed" } else { once_done(&line.text[cue.clone()])? };
    let goes_on = done.starts_with("continu");
    // "Will continue" reads well, but "will reduced" does not.
    let from = match start_of_subject(&line.text[..cue.start]) {
        _ if cue.start > mention.span.start => is_resumed.then_some(cue.start)?,
        _ if goes_on => cue.start,
        subject => subject?,
    };
    let reason =
        if is_resumed { "It has been ordered again." } else { "The orders show that this was done." };
    let verb = cased_like(&line.text[from..line.text.ceil_char_boundary(from + 1)], done);
    old.replace(edits, shifted(start, &(from..cue.end)), &verb, why(reason, order.row));
    let calendar = Calendar::of(&old.known.facts, old.text, old.written);
    let time = if context.action == Some(Action::Stopping) { order.end } else { order.medication.start };
    let day = time.filter(|_| !goes_on && !calendar.is_same_day()).map(DateTime::date);
    let is_outdated = goes_on || day.is_some() || context.time == When::Future;
    if let Some(time) = context.time_cue.as_ref().filter(|it| it.start > cue.end && is_outdated) {
        let bytes = line.text[..time.start].trim_end().len()..time.end;
        old.replace(edits, shifted(start, &bytes), "", why(reason, order.row));
    }
    // Without its date it would read as done today.
    if let Some(day) = day {
        let end = start + end_of_plan(line, mention);
        old.replace(
            edits,
            end..end,
            &format!(" ({})", calendar.write(day)),
            why("The order's date.", order.row),
        );
    }
    if goes_on {
        let context = Context { action: Some(Action::Continuing), time: When::Now, ..context.clone() };
        for fact in old.known.facts.compare(&line.text, &Mention { context, ..mention.clone() }) {
            if let ([truth], Some(&row)) = (&fact.truths[..], fact.rows.first())
                && fact.is_wrong()
                && matches!(fact.aspect, Aspect::Dose | Aspect::Route | Aspect::Frequency)
            {
                let fix = worded_like(&line.text[fact.span.clone()], truth);
                old.replace(
                    edits,
                    shifted(start, &fact.span),
                    &fix,
                    why("The order differs from the plan.", row),
                );
            }
        }
    }
    Some(())
}
