//! The wordings of the training notes, by meaning. An error is put in the site's own words.

use std::collections::BTreeMap;
use std::ops::Range;

use notewright_chart::MeasureKey;
use notewright_chart::dosing::{Frequency, Route};
use notewright_text::{Claim, Culture, Growth, Level, Mention, Organism, Reader, Says};
use similar::TextDiff;

#[derive(Default)]
pub struct Usage {
    /// The meaning is the ingredients.
    pub drugs: Wordings<Vec<String>>,
    pub frequencies: Wordings<Frequency>,
    pub routes: Wordings<Route>,
    pub organisms: Wordings<Organism>,
    /// Words such as "afebrile", which name their own measures, and whether each is an adjective.
    pub levels: Wordings<(Vec<MeasureKey>, bool, Level)>,
    pub courses: Wordings<Says>,
    /// Each with its topic and its state.
    pub states: Wordings<(&'static str, &'static str)>,
}

/// Each with its meaning, and how often it is used.
pub struct Wordings<Meaning>(BTreeMap<String, (Meaning, usize)>);

impl Usage {
    pub fn of<'t>(reader: &Reader, texts: impl Iterator<Item = &'t str>) -> Self {
        let mut usage = Self::default();
        for text in texts {
            reader.read(text).mentions().for_each(|(_, line, mention)| usage.add(&line.text, mention));
        }
        usage
    }

    fn add(&mut self, line: &str, mention: &Mention) {
        let Mention { span, claim, context, .. } = mention;
        // Capitals that do not only open a sentence, as in "BID", are part of the wording.
        let as_written = |bytes: &Range<usize>| match &line[bytes.clone()] {
            text if text.chars().skip(1).any(char::is_uppercase) => text.to_owned(),
            text => text.to_lowercase(),
        };
        let plain = |bytes: &Range<usize>| line[bytes.clone()].to_lowercase();
        match claim {
            Claim::Drug(drug) if drug.class.is_none() && !drug.is_further_dose => {
                self.drugs.add(plain(span), drug.ingredients.clone());
                if let Some(frequency) = &drug.dosing.frequency {
                    self.frequencies.add(as_written(&frequency.bytes), frequency.meaning);
                }
                if let Some(route) = &drug.dosing.route {
                    self.routes.add(as_written(&route.bytes), route.meaning);
                }
            }
            Claim::Culture(_) => {
                if let Some(organism) = grown_organism(mention) {
                    self.organisms.add(line[span.clone()].to_owned(), organism);
                }
            }
            Claim::Judgement(judgement) => match (judgement.level, context.says, &context.cue) {
                (Some(level), ..) => {
                    self.levels.add(plain(span), (judgement.measures.clone(), judgement.is_adjective, level));
                }
                (None, Some(says), Some(cue)) => self.courses.add(plain(cue), says),
                _ => {}
            },
            // "% on RA" cannot open a sentence.
            Claim::State { topic, state } if line[span.clone()].starts_with(char::is_alphabetic) => {
                self.states.add(as_written(span), (topic, state));
            }
            _ => {}
        }
    }
}

/// The organism that is the mention's own words, if it is said to have grown or to be the cause.
pub fn grown_organism(mention: &Mention) -> Option<Organism> {
    match mention.claim {
        Claim::Culture(Culture { organism, growth: Growth::Positive | Growth::Implied, .. }) => {
            organism.filter(|it| !it.is_target && mention.span == mention.statement)
        }
        _ => None,
    }
}

impl<Meaning> Wordings<Meaning> {
    fn add(&mut self, wording: String, meaning: Meaning) {
        self.0.entry(wording).or_insert((meaning, 0)).1 += 1;
    }

    /// Those with such a meaning, each repeated by the `weight` of its uses.
    pub fn lots(&self, is_meant: impl Fn(&Meaning) -> bool, weight: fn(usize) -> usize) -> Vec<&str> {
        let meant = self.0.iter().filter(|(_, (meaning, _))| is_meant(meaning));
        meant.flat_map(|(wording, (_, uses))| std::iter::repeat_n(wording.as_str(), weight(*uses))).collect()
    }

    /// Those with such a meaning, each as often as it is used.
    pub fn meaning(&self, is_meant: impl Fn(&Meaning) -> bool) -> Vec<&str> {
        self.lots(is_meant, |uses| uses)
    }

    /// Of those with such a meaning, the one that is spelled most like `written`.
    pub fn nearest(&self, written: &str, is_meant: impl Fn(&Meaning) -> bool) -> Option<&str> {
        let written = written.to_lowercase();
        let likeness = |wording| (TextDiff::from_chars(written.as_str(), wording).ratio(), wording);
        let all = self.lots(is_meant, |_| 1).into_iter().map(likeness);
        all.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, wording)| wording)
    }
}

impl<Meaning> Default for Wordings<Meaning> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}
