//! Two statements of one note that cannot both be true.

use std::collections::BTreeMap;

use notewright_text::{Action, Claim, Context, Mood, Side, Verdict, When, cased_like};

use super::{Finding, FindingKind, Review, Statement};

pub fn find(review: &Review) -> Vec<Finding> {
    let mut findings = sides(review);
    // By topic, the first statement of each state, and whether it is affirmed.
    let mut seen: BTreeMap<String, Vec<(&Statement, &str, bool)>> = BTreeMap::new();
    for statement in &review.statements {
        let Some((topic, state, is_so)) = state_of(statement) else { continue };
        let earlier = seen.entry(topic).or_default();
        let conflicts = |(other, other_state, is_other_so): &&(&Statement, &str, bool)| {
            let is_apart =
                other.in_note(&other.mention.sentence) != statement.in_note(&statement.mention.sentence);
            // What is said of one side says nothing of the other.
            let has_other_side = side_in(other)
                .zip(side_in(statement))
                .is_some_and(|(one, other)| (one.is_left, one.part) != (other.is_left, other.part));
            let has_passed = !is_so && statement.mention.context.time == When::Now;
            is_apart
                && !has_passed
                && !has_other_side
                && if *other_state == state { *is_other_so != is_so } else { is_so && *is_other_so }
        };
        match earlier.iter().find(conflicts) {
            Some((other, ..)) => {
                let sentence = &other.line.text[other.mention.sentence.clone()];
                let quoted = if sentence.len() <= 60 { sentence } else { other.written() };
                let message = format!("This note also says \"{}\".", quoted.trim_end_matches('.'));
                findings.push(statement.finding(
                    &statement.mention.span,
                    FindingKind::Contradiction,
                    message,
                ));
            }
            None if earlier.iter().all(|it| (it.1, it.2) != (state, is_so)) => {
                earlier.push((statement, state, is_so))
            }
            None => {}
        }
    }
    findings
}

fn side_in<'a>(statement: &Statement<'a>) -> Option<&'a Side> {
    let in_sentence = statement.line.mentions.iter().filter(|it| it.sentence == statement.mention.sentence);
    let sides = in_sentence.filter_map(|it| match &it.claim {
        Claim::Side(side) => Some((it.span.start.abs_diff(statement.mention.span.start), side)),
        _ => None,
    });
    sides.min_by_key(|(distance, _)| *distance).map(|(_, side)| side)
}

/// The topic and state that it gives the patient now, and whether it affirms them.
fn state_of<'a>(statement: &Statement<'a>) -> Option<(String, &'a str, bool)> {
    let (mention, context) = (statement.mention, &statement.mention.context);
    if !(Context { mood: Mood::Affirmed, ..context.clone() }).is_fact()
        || !(context.is_present() || context.time == When::Overnight)
    {
        return None;
    }
    match &mention.claim {
        Claim::State { topic, state } => {
            let night = if context.time == When::Overnight { " overnight" } else { "" };
            // "No wheeze" does not say that the lungs are clear.
            let is_so = context.mood == Mood::Affirmed;
            (is_so || *state == "there").then(|| (format!("{topic}{night}"), *state, is_so))
        }
        Claim::Drug(drug)
            if drug.class.is_none()
                && !context.is_home
                && context.mood == Mood::Affirmed
                && (context.cue.is_some()
                    || context.is_discharge
                    || context.action == Some(Action::Stopping)) =>
        {
            let state = match context.action? {
                Action::Holding => "held",
                Action::Stopping if context.cue.is_none() => "held",
                Action::Continuing | Action::Starting if context.time != When::Overnight => "given",
                _ => return None,
            };
            let route = drug.dosing.route.as_ref().map(|it| it.meaning);
            Some((format!("{:?} {route:?}", drug.ingredients), state, true))
        }
        _ => None,
    }
}

/// The note is about one side of a part that the chart is silent on, and once names the other.
fn sides(review: &Review) -> Vec<Finding> {
    let mut by_region: BTreeMap<&str, Vec<(&Statement, Option<bool>)>> = BTreeMap::new();
    for statement in &review.statements {
        if let Claim::Side(Side { is_left, part: Some(part), .. }) = statement.mention.claim
            && (statement.mention.context.is_affected != Some(false)
                && statement.mention.context.time != When::Remote
                || is_left.is_none())
        {
            by_region.entry(part.region).or_default().push((statement, is_left));
        }
    }
    let conflict = |(region, all): (&str, Vec<(&Statement, Option<bool>)>)| {
        let (left, right): (Vec<_>, Vec<_>) = all
            .iter()
            .map(|(it, is_left)| Some((*it, (*is_left)?)))
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .partition(|it| it.1);
        // The side named once is the odd one; of one each, the later.
        let (odd, usual) = match (&left[..], &right[..]) {
            ([one], [other]) if one.0.span().start < other.0.span().start => (other, &left),
            ([odd], [_, ..]) => (odd, &right),
            ([_, ..], [odd]) => (odd, &left),
            _ => return None,
        };
        let (odd, is_left) = *odd;
        let are_ill = odd.mention.names_an_ill_side()
            && (usual.len() > 1 || usual.iter().any(|it| it.0.mention.names_an_ill_side()));
        let is_contrasted = usual.iter().any(|(it, _)| {
            it.start == odd.start
                && (it.mention.sentence == odd.mention.sentence
                    || it.mention.sentence.end.abs_diff(odd.mention.sentence.start) <= 2 && usual.len() == 1)
        });
        let is_open = odd.comparisons.iter().all(|it| it.verdict == Verdict::Unknown && it.rows.is_empty());
        let (name, written) = (if is_left { "right" } else { "left" }, odd.written());
        let fix = if written.len() > 3 {
            cased_like(written, name)
        } else {
            cased_like(&written[..1], &name[..1]) + &written[1..]
        };
        let message = format!("Elsewhere this note speaks of the {name} {}.", region.replace('-', " "));
        (are_ill && is_open && !is_contrasted).then(|| Finding {
            suggestions: vec![fix],
            ..odd.finding(&odd.mention.span, FindingKind::Side, message)
        })
    };
    by_region.into_iter().filter_map(conflict).collect()
}
