//! What has happened on the chart since the last note that a reader of the next would want to know.

use jiff::civil::DateTime;
use notewright_chart::{Ending, MeasureKey, Part};

use super::results::{Result, is_sharply_worse, run};
use super::{Facts, Order, Standing};
use crate::words::is_listed;
use crate::{Claim, Growth, Mention, Organism, Row, Section, ending_word};

pub struct News {
    pub kind: NewsKind,
    /// The fact as a sentence for the note.
    pub sentence: String,
    pub rows: Vec<Row>,
    subject: Subject,
}

/// The weightiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NewsKind {
    Critical,
    Culture,
    Changed,
    Stopped,
    Started,
}

enum Subject {
    Measure(MeasureKey),
    Organism(Organism),
    /// Its place among the orders.
    Order(usize),
}

/// A measure's latest result, and where it came from.
pub(super) struct Movement<'a> {
    pub latest: &'a Result,
    pub previous: Option<&'a Result>,
    is_sharp: bool,
    pub is_critical: bool,
}

impl<'a> Movement<'a> {
    /// None without a result in the last `since` hours.
    pub fn of(measure: &MeasureKey, results: &'a [Result], since: f64) -> Option<Self> {
        let (ranges, latest) =
            (measure.ranges()?, results.last().filter(|it| it.is_timed && it.hours_ago <= since)?);
        let previous = results
            .iter()
            .rev()
            .find(|it| it.hours_ago > since.min(latest.hours_ago + 12.0) && it.hours_ago <= since + 72.0);
        // A slide over days counts, though no one day's change would.
        let is_sharp = |from: &&Result| is_sharply_worse(latest, from, ranges);
        let sharp = previous.filter(is_sharp).or(run(results).first().filter(is_sharp));
        Some(Self {
            latest,
            previous: sharp.or(previous),
            is_sharp: sharp.is_some(),
            is_critical: latest.is_critical(ranges),
        })
    }

    /// The previous result, if it is another number in the same unit.
    pub fn comparable(&self) -> Option<&'a Result> {
        self.previous.filter(|it| it.scale.converts_like(self.latest.scale) && it.text != self.latest.text)
    }
}

impl Facts {
    /// Its measure, its first ingredient, or "culture".
    pub fn subject_of<'a>(&'a self, news: &'a News) -> &'a str {
        match &news.subject {
            Subject::Measure(measure) => measure.as_str(),
            Subject::Organism(_) => "culture",
            Subject::Order(order) => self.orders[*order].ingredients.first().map_or("", String::as_str),
        }
    }

    /// In the order of their weight.
    pub fn news(&self) -> Vec<News> {
        self.news_since(self.chart.notes.iter().filter_map(|note| note.time).max())
    }

    /// The same for a reader who last looked at `time`.
    pub fn news_since(&self, time: Option<DateTime>) -> Vec<News> {
        let since = self.hours_since(time).unwrap_or(24.0).clamp(12.0, 72.0);
        let results = self
            .results
            .iter()
            .filter_map(|(measure, results)| self.news_of_results(measure, results, since));
        let mut all: Vec<_> =
            results.chain(self.news_of_cultures()).chain(self.news_of_orders(since)).collect();
        all.sort_by(|one, other| (one.kind, &one.sentence).cmp(&(other.kind, &other.sentence)));
        all.dedup_by(|one, other| one.sentence == other.sentence);
        all
    }

    /// Whether the mention speaks of the same thing at all.
    pub fn tells_of(&self, mention: &Mention, news: &News) -> bool {
        match (&news.subject, &mention.claim) {
            (Subject::Measure(measure), _) => {
                mention.measures().iter().any(|it| it == measure || it.as_str().ends_with(measure.as_str()))
            }
            (Subject::Organism(organism), Claim::Culture(culture)) => {
                culture.organism.is_some_and(|it| it.may_be(*organism))
            }
            (Subject::Order(order), Claim::Drug(drug)) => {
                self.orders[*order].is_of(drug) && (drug.class.is_none() || news.kind == NewsKind::Stopped)
            }
            _ => false,
        }
    }

    pub(super) fn sentence_of(&self, movement: &Movement) -> String {
        let (section, index) = movement.latest.row;
        let charted = if section == Section::Labs { &self.chart.labs } else { &self.chart.vitals };
        let from = movement.comparable().map(|it| format!(", from {}", it.text));
        format!("{}{}.", charted[index], from.unwrap_or_default())
    }

    fn news_of_results(&self, measure: &MeasureKey, results: &[Result], since: f64) -> Option<News> {
        let movement = Movement::of(measure, results, since)?;
        let kind = if movement.is_critical {
            NewsKind::Critical
        } else {
            (movement.is_sharp && is_listed("watched", measure.as_str())).then_some(NewsKind::Changed)?
        };
        Some(News {
            kind,
            sentence: self.sentence_of(&movement),
            rows: [Some(movement.latest), movement.previous].into_iter().flatten().map(|it| it.row).collect(),
            subject: Subject::Measure(measure.clone()),
        })
    }

    /// A culture is dated by its collection, so it is new if no earlier note has named its organism.
    pub(super) fn news_of_cultures(&self) -> impl Iterator<Item = News> {
        let grown = self.cultures.iter().filter(|it| {
            it.said.growth == Growth::Positive
                && (it.said.specimen != Some("screen") || it.said.found.iter().any(|it| it.is_target))
        });
        grown.filter_map(|report| {
            let culture = &self.chart.microbiology[report.row.1];
            self.hours_since(culture.time).filter(|hours| *hours <= 5.0 * 24.0)?;
            let organism = *report
                .said
                .found
                .first()
                .filter(|it| it.name != "yeast" || report.said.specimen == Some("blood"))?;
            let name = self
                .organism_among(&[report])
                .unwrap_or_else(|| culture.result.trim_end_matches('.').to_owned());
            let specimen = super::cased_like("Aa", &culture.specimen.to_lowercase());
            let news = News {
                kind: NewsKind::Culture,
                sentence: format!("{specimen} ({}): {name}.", culture.time?.date()),
                rows: vec![report.row],
                subject: Subject::Organism(organism),
            };
            (!self.earlier_mentions().any(|(_, it)| it.context.is_fact() && self.tells_of(it, &news)))
                .then_some(news)
        })
    }

    fn news_of_orders(&self, since: f64) -> impl Iterator<Item = News> {
        let is_recent = move |time| self.hours_since(time).is_some_and(|hours| hours <= since);
        let is_lasting = |order: &Order| {
            !order.ingredients.is_empty()
                && !order.is_routine()
                && !order.dosing.as_needed
                && order.dosing.frequency.is_some()
                && !order.dosing.is_once()
        };
        // On a stay's first day every order is new.
        let has_before = self.chart.notes.iter().any(|note| note.time.is_some())
            || self.hours_since(self.chart.admitted).is_some_and(|stay| stay > 2.0 * since);
        // That a drug is new, or over, shows only in all of its orders.
        let can_tell = has_before && !self.lacks(Part::Orders);
        self.orders.iter().enumerate().filter(move |(_, order)| can_tell && is_lasting(order)).filter_map(
            move |(index, order)| {
                let mut same = self
                    .orders
                    .iter()
                    .filter(|it| it.ingredients == order.ingredients && it.standing != Standing::Home);
                let name = super::cased_like("Aa", &order.ingredients.join("-"));
                let (kind, sentence) = match order.standing {
                    Standing::Active
                        if same.all(|it| {
                            is_recent(it.medication.start) || !it.is_active() && !is_recent(it.end)
                        }) =>
                    {
                        let details = order.medication.to_string();
                        (
                            NewsKind::Started,
                            format!("{name}{} started.", &details[order.medication.name.len()..]),
                        )
                    }
                    Standing::Ended(ending)
                        if is_recent(order.end)
                            && (ending == Ending::Held || !is_recent(order.medication.start))
                            && same.all(|it| !it.is_active()) =>
                    {
                        (NewsKind::Stopped, format!("{name} {}.", ending_word(ending)))
                    }
                    _ => return None,
                };
                Some(News { kind, sentence, rows: vec![order.row], subject: Subject::Order(index) })
            },
        )
    }
}
