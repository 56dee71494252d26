//! Errors in words: the sex, a side, what is said of a measure, an organism, and a contradiction.

use fastrand::Rng;
use notewright_chart::{Chart, Sex};
use notewright_text::{Aspect, Claim, Facts, Level, Mood, Organism, Says, cased_like};

use super::usage::grown_organism;
use super::{Edit, Place, Usage};

/// The noun that would be true of a patient of the other sex.
pub fn sex(place: &Place) -> Option<Edit> {
    let Claim::Sex { sex, is_pronoun: false } = place.mention.claim else { return None };
    place.supported(Aspect::Sex)?;
    let other = if sex == Sex::Female { Sex::Male } else { Sex::Female };
    let facts = Facts::new(&Chart { sex: Some(other), ..Chart::default() }, place.facts.reader.drugs(), "");
    let comparison = facts.compare(&place.line.text, place.mention).pop()?;
    Some((comparison.span, comparison.truths.into_iter().next()?))
}

pub fn side(place: &Place) -> Option<Edit> {
    place.supported(Aspect::Side)?;
    let written = place.written().to_lowercase();
    let mirrored = |(own, other)| Some([other, written.strip_prefix(own)?].concat());
    let pairs = [("left", "right"), ("right", "left"), ("l", "r"), ("r", "l")];
    Some(place.reworded(&pairs.into_iter().find_map(mirrored)?))
}

/// The opposite word. The nearest in spelling is the likeliest to fit the sentence.
pub fn words(place: &Place, usage: &Usage) -> Option<Edit> {
    let Claim::Judgement(judgement) = &place.mention.claim else { return None };
    let context = &place.mention.context;
    place.supported(Aspect::Words).filter(|_| context.mood == Mood::Affirmed)?;
    if let Some(level) = judgement.level.filter(|_| judgement.is_adjective || context.says.is_none()) {
        let is_opposite = |(measures, is_adjective, other): &(_, bool, Level)| {
            let is_alike = *measures == judgement.measures && *is_adjective == judgement.is_adjective;
            is_alike && (*other == Level::High) != (level == Level::High)
        };
        return Some(place.reworded(usage.levels.nearest(place.written(), is_opposite)?));
    }
    let opposites: &[Says] = match context.says? {
        Says::Normal => &[Says::High, Says::Low],
        Says::High | Says::Low => &[Says::Normal],
        Says::Rising => &[Says::Falling],
        Says::Falling => &[Says::Rising],
        Says::Better | Says::Resolved => &[Says::Worse],
        Says::Worse => &[Says::Better],
        Says::Stable | Says::Persisting => return None,
    };
    let cue = context.cue.as_ref()?;
    let opposite = usage.courses.nearest(&place.line.text[cue.clone()], |it| opposites.contains(it))?;
    Some(place.replaced(cue, opposite))
}

/// One that no culture on the chart may have grown.
pub fn organism(place: &Place, usage: &Usage, random: &mut Rng) -> Option<Edit> {
    let mut charted = vec![place.supported(Aspect::Culture).and(grown_organism(place.mention))?];
    for culture in &place.facts.chart.microbiology {
        for (_, _, mention) in place.facts.reader.read(&culture.result).mentions() {
            if let Claim::Culture(culture) = &mention.claim {
                charted.extend(culture.organism);
            }
        }
    }
    let others = usage.organisms.meaning(|other: &Organism| !charted.iter().any(|it| it.may_be(*other)));
    Some((place.mention.span.clone(), random.choice(others)?.to_owned()))
}

/// A further line, with a state that excludes one that the note gives. The chart has no say in it.
pub fn contradiction(place: &Place, usage: &Usage, random: &mut Rng) -> Option<Edit> {
    let Claim::State { topic, state } = place.mention.claim else { return None };
    let context = &place.mention.context;
    let others = usage.states.meaning(|other| other.0 == topic && other.1 != state);
    let other = random.choice(others).filter(|_| context.is_fact() && context.is_present())?;
    let end = place.line.text.trim_end().len();
    let full_stop = if place.line.text[..end].ends_with('.') { "" } else { "." };
    Some((end..end, format!("{full_stop}\n{}.", cased_like("Aa", other))))
}
