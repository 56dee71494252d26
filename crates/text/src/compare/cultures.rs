//! Organisms, growth and susceptibilities against the chart's microbiology.

use notewright_chart::{Chart, Part, Sensitivity};

use super::{Aspect, Comparison, Facts, Verdict};
use crate::claims::{Reported, read_reported};
use crate::{Claim, Context, Culture, Growth, Mention, Mood, Organism, Reader, Row, Section, When};

pub struct Report {
    pub row: Row,
    pub said: Reported,
    tested: Vec<(Vec<String>, Sensitivity)>,
}

pub fn index(chart: &Chart, reader: &Reader) -> Vec<Report> {
    let report = |(index, culture): (usize, &notewright_chart::Culture)| {
        let mut said = read_reported(&culture.specimen, &culture.result);
        let listed = culture
            .susceptibilities
            .iter()
            .map(|it| (reader.drugs.ingredients_of_order(&it.drug), it.result));
        let document = reader.read(&culture.result);
        let in_words = document.mentions().filter_map(|(_, _, mention)| match &mention.claim {
            Claim::Susceptibility { drug, result, .. } => Some((drug.clone(), *result)),
            _ => None,
        });
        let tested: Vec<_> = listed.chain(in_words).collect();
        // A laboratory reports Staphylococcus aureus, and leaves "MRSA" to its oxacillin line.
        let to = |drug: &str| {
            tested.iter().find(|(it, _)| it == &[drug]).map(|(_, result)| *result == Sensitivity::Resistant)
        };
        let kind = to("oxacillin")
            .and_then(|is_resistant| Organism::named(if is_resistant { "mrsa" } else { "mssa" }));
        for organism in said.found.iter_mut().filter(|it| it.name == "staph-aureus") {
            *organism = kind.unwrap_or(*organism);
        }
        Report { row: (Section::Microbiology, index), said, tested }
    };
    chart.microbiology.iter().enumerate().map(report).collect()
}

impl Report {
    fn may_have(&self, organism: Organism) -> bool {
        let is_resistant = self
            .tested
            .iter()
            .find(|(it, _)| it == &["vancomycin"])
            .map(|(_, it)| *it == Sensitivity::Resistant);
        self.said.found.iter().any(|found| match organism.name {
            "vre" => {
                found.is_a("enterococcus") && is_resistant != Some(false)
                    || found.may_be(organism) && !found.is_a("enterococcus")
            }
            _ => found.may_be(organism),
        })
    }

    /// Whether it has just this organism, or a narrower kind of it.
    fn has(&self, organism: Organism) -> bool {
        self.said.found.iter().any(|found| found.is_a(organism.name))
    }
}

impl Facts {
    pub(super) fn compare_culture(&self, mention: &Mention, culture: &Culture) -> Comparison {
        let context = &mention.context;
        let is_negated = context.mood == Mood::Negated;
        let is_stated =
            Context { mood: Mood::Affirmed, ..context.clone() }.is_fact() && context.time != When::Remote;
        let reports = self.reports_for(culture.specimen, context);
        let (verdict, rows) = match (culture.growth, culture.organism) {
            (Growth::Negative, Some(organism)) => self.judge_test(organism, is_negated, mention),
            (Growth::Positive, Some(organism)) if mention.statement != mention.span || organism.is_target => {
                self.judge_test(organism, !is_negated, mention)
            }
            _ if is_negated => (Verdict::Unknown, Vec::new()),
            (Growth::Named | Growth::Implied | Growth::Positive, Some(organism)) => {
                self.judge_organism(organism, culture, &reports)
            }
            (Growth::AllSusceptible | Growth::Resistant, organism) => {
                self.judge_trait(culture.growth, organism)
            }
            (growth, _) => self.judge_growth(growth, culture, context, &reports),
        };
        let truths = self.organism_among(&rows).filter(|_| {
            culture.organism.is_some()
                && mention.statement == mention.span
                && culture.growth != Growth::AllSusceptible
                && culture.growth != Growth::Resistant
        });
        Comparison::new(mention, Aspect::Culture, verdict.if_stated(is_stated))
            .offering(truths)
            .resting_on(rows.iter().map(|it| it.row))
    }

    /// Newest first: those of the specimen and, if it has some then, of the day that the note gives.
    fn reports_for(&self, specimen: Option<&str>, context: &Context) -> Vec<&Report> {
        let stay = self.hours_since(self.chart.admitted).unwrap_or(30.0 * 24.0) + 48.0;
        let is_of_stay = |it: &&Report| {
            self.hours_since(self.chart.microbiology[it.row.1].time).is_none_or(|hours| hours <= stay)
        };
        let mut all: Vec<_> = self
            .cultures
            .iter()
            .filter(|it| {
                specimen.map_or(it.said.specimen != Some("screen"), |_| it.said.specimen == specimen)
            })
            .filter(is_of_stay)
            .collect();
        all.sort_by_key(|it| std::cmp::Reverse(self.chart.microbiology[it.row.1].time));
        let first = all.last().and_then(|it| self.days_of(it));
        let day = match context.time {
            When::DaysAgo(days) => Some(days.cast_signed()),
            When::Admission => first.filter(|first| {
                self.days_since(self.chart.admitted).is_some_and(|stay| (stay - first).abs() <= 1)
            }),
            _ => None,
        };
        if day.is_some() && all.iter().any(|it| self.days_of(it) == day) {
            all.retain(|it| self.days_of(it) == day);
        }
        all
    }

    fn days_of(&self, report: &Report) -> Option<i32> {
        self.days_since(self.chart.microbiology[report.row.1].time)
    }

    /// "MRSA swab negative", "C. diff positive".
    fn judge_test(&self, organism: Organism, is_found: bool, mention: &Mention) -> (Verdict, Vec<&Report>) {
        let is_about = |it: &&Report| {
            it.said
                .absent
                .iter()
                .chain(
                    it.said.found.iter().filter(|_| it.said.specimen == Some("screen") || organism.is_target),
                )
                .any(|it| it.may_be(organism))
        };
        let tests: Vec<_> = self.cultures.iter().rev().filter(is_about).collect();
        let agrees = |it: &Report| (it.said.growth == Growth::Positive) == is_found;
        let has_grown =
            is_found && mention.context.is_present() && self.cultures.iter().any(|it| it.has(organism));
        let verdict = match tests.first() {
            Some(latest) if agrees(latest) => Verdict::Supported,
            Some(_) => Verdict::Contradicted
                .if_stated(!(tests.iter().any(|it| agrees(it)) || (has_grown && organism.is_target))),
            None => Verdict::Unknown,
        };
        (verdict, tests)
    }

    fn judge_organism<'a>(
        &'a self,
        organism: Organism,
        culture: &Culture,
        reports: &[&'a Report],
    ) -> (Verdict, Vec<&'a Report>) {
        let everywhere: Vec<_> = self.cultures.iter().collect();
        let reports =
            if culture.growth == Growth::Named && culture.specimen.is_none() { &everywhere } else { reports };
        if let Some(report) = reports.iter().find(|it| it.has(organism)) {
            return (Verdict::Supported, vec![report]);
        }
        let (grown, sterile): (Vec<&Report>, Vec<&Report>) =
            reports.iter().partition(|it| it.said.growth == Growth::Positive);
        // A Gram stain's "cocci" leaves every coccus open only until another report has named one.
        let is_narrowed = |wide: &Organism| {
            !wide.is_a(organism.name)
                && grown.iter().flat_map(|it| &it.said.found).any(|it| it != wide && it.is_a(wide.name))
        };
        let may_be = grown.iter().any(|it| {
            it.may_have(organism) && (organism.name == "vre" || !it.said.found.iter().all(is_narrowed))
        });
        let is_anywhere = everywhere.iter().any(|it| it.may_have(organism));
        // "MRSA" where the chart has MSSA needs no verb to be wrong.
        let is_rival = |it: &&Report| {
            it.said.found.iter().any(|found| found.is_a("staph-aureus") && organism.is_a("staph-aureus"))
        };
        let can_tell = match culture.growth {
            Growth::Named => grown.iter().any(is_rival) && organism.name == "mssa",
            Growth::Implied => !grown.is_empty() && (!is_anywhere || culture.specimen == Some("blood")),
            _ => {
                (!grown.is_empty()
                    || (sterile.iter().any(|it| it.said.growth != Growth::Pending)
                        && culture.specimen.is_some()))
                    && !organism.is_target
            }
        };
        let is_in_notes = !is_anywhere && self.earlier_mentions().any(|(_, it)| matches!(&it.claim, Claim::Culture(other) if other.organism == Some(organism) && other.growth == Growth::Positive && it.statement == it.span && it.context.is_fact() && it.context.time != When::Remote));
        (
            Verdict::Contradicted.if_stated(can_tell && !may_be && !(is_in_notes && grown.is_empty())),
            if grown.is_empty() { sterile } else { grown },
        )
    }

    /// "Blood cultures negative". Of a positive set with negative repeats, either may be said.
    fn judge_growth<'a>(
        &self,
        growth: Growth,
        culture: &Culture,
        context: &Context,
        reports: &[&'a Report],
    ) -> (Verdict, Vec<&'a Report>) {
        let with = |growth: Growth| {
            reports.iter().copied().filter(|it| it.said.growth == growth).collect::<Vec<_>>()
        };
        let (positive, negative) = (with(Growth::Positive), with(Growth::Negative));
        let since_positive =
            |it: &&Report| positive.first().is_none_or(|positive| self.days_of(it) < self.days_of(positive));
        let is_sure = culture.specimen.is_some();
        match growth {
            Growth::Negative if positive.is_empty() => {
                (Verdict::Supported.if_stated(is_sure && !negative.is_empty()), negative)
            }
            Growth::Negative if negative.iter().any(since_positive) => {
                (Verdict::Supported.if_stated(context.time == When::Latest), negative)
            }
            // Repeats may have been drawn that the chart does not show yet.
            Growth::Negative => (
                Verdict::Contradicted.if_stated(
                    is_sure
                        && (context.time != When::Latest
                            || positive.len() > 1
                                && self.days_of(positive[0]) != self.days_of(positive[positive.len() - 1])),
                ),
                positive,
            ),
            Growth::Positive if positive.is_empty() => (
                Verdict::Contradicted.if_stated(
                    is_sure
                        && !negative.is_empty()
                        && negative.len() == reports.len() - with(Growth::Pending).len(),
                ),
                negative,
            ),
            Growth::Positive
                if context.time == When::Latest
                    && negative.iter().any(since_positive)
                    && positive.iter().all(|it| self.days_of(it) == self.days_of(positive[0])) =>
            {
                (Verdict::Contradicted.if_stated(is_sure), negative)
            }
            Growth::Positive => (Verdict::Supported, positive),
            _ if !with(Growth::Pending).is_empty() => {
                (Verdict::Supported.if_stated(is_sure), with(Growth::Pending))
            }
            _ => (
                Verdict::Stale.if_stated(
                    is_sure
                        && context.is_present()
                        && context.time == When::Unstated
                        && !positive.is_empty()
                        && negative.is_empty()
                        && positive.iter().all(|it| !it.tested.is_empty()),
                ),
                positive,
            ),
        }
    }

    /// "Pan-sensitive" and "ESBL".
    fn judge_trait(&self, growth: Growth, organism: Option<Organism>) -> (Verdict, Vec<&Report>) {
        let isolates: Vec<_> = self
            .cultures
            .iter()
            .filter(|it| {
                organism.is_none_or(|organism| it.has(organism))
                    && (!it.tested.is_empty() || it.said.is_resistant)
            })
            .collect();
        let is_resistant = |it: &&Report| {
            it.said.is_resistant || it.tested.iter().any(|(_, result)| *result == Sensitivity::Resistant)
        };
        let is_so = isolates.iter().any(|it| is_resistant(it) == (growth == Growth::Resistant));
        (Verdict::of(is_so).if_stated(!isolates.is_empty()), isolates)
    }

    pub(super) fn compare_susceptibility(
        &self,
        mention: &Mention,
        drug: &[String],
        stated: Sensitivity,
        organism: Option<Organism>,
    ) -> Comparison {
        let isolates =
            self.cultures.iter().rev().filter(|it| organism.is_none_or(|organism| it.may_have(organism)));
        let result = |report: &Report| {
            report
                .tested
                .iter()
                .find(|(tested, _)| {
                    !tested.is_empty()
                        && tested.iter().all(|it| drug.contains(it))
                        && (tested.len() == drug.len() || drug.len() == 2 && tested[0] != "ampicillin")
                })
                .map(|(_, result)| *result)
        };
        let tested: Vec<_> = isolates.filter_map(|report| Some((report.row, result(report)?))).collect();
        let is_so = tested.iter().any(|(_, result)| {
            *result == stated || *result == Sensitivity::Intermediate && stated == Sensitivity::Resistant
        });
        let is_stated =
            !tested.is_empty() && mention.context.is_fact() && mention.context.time != When::Remote;
        let comparison = Comparison::new(mention, Aspect::Culture, Verdict::of(is_so).if_stated(is_stated));
        comparison
            .at(if mention.statement.len() <= 60 { &mention.statement } else { &mention.span })
            .resting_on(tested.into_iter().map(|(row, _)| row))
    }

    /// What has come of a culture that a note gives as pending or sterile, where the chart leaves no doubt.
    pub fn outcome_of(&self, mention: &Mention, culture: &Culture) -> Option<(String, Row)> {
        let reports = self.reports_for(Some(culture.specimen?), &mention.context);
        let (newest, is_repeat) = (*reports.first()?, mention.context.time == When::Latest);
        let are_alike =
            !self.lacks(Part::Reports) && reports.iter().all(|it| it.said.growth == newest.said.growth);
        // A repeat that the chart does not show yet has no outcome.
        if !are_alike || is_repeat && reports.iter().all(|it| self.days_of(it) == self.days_of(newest)) {
            return None;
        }
        let result = self.chart.microbiology[newest.row.1].result.trim_end_matches('.');
        let outcome = match (culture.growth, newest.said.growth) {
            (Growth::Pending, Growth::Negative) => result.to_lowercase(),
            (Growth::Pending | Growth::Negative, Growth::Positive) if !is_repeat => {
                self.organism_among(&reports).or_else(|| (reports.len() == 1).then(|| result.to_owned()))?
            }
            _ => return None,
        };
        Some((outcome, newest.row))
    }

    /// The susceptibilities of the one isolate of `organism` that has any.
    pub fn susceptibilities_of(&self, organism: Organism) -> Option<(String, Row)> {
        let mut tested = self.cultures.iter().filter(|it| it.has(organism) && !it.tested.is_empty());
        let report = tested.next().filter(|_| tested.next().is_none())?;
        let with = |result: Sensitivity| {
            let all = self.chart.microbiology[report.row.1].susceptibilities.iter();
            let drugs: Vec<_> =
                all.filter(|it| it.result == result).map(|it| it.drug.to_lowercase()).collect();
            (!drugs.is_empty()).then(|| format!("{} to {}", result.letter(), drugs.join(", ")))
        };
        let lacking: Vec<_> =
            [Sensitivity::Resistant, Sensitivity::Intermediate].into_iter().filter_map(with).collect();
        let all = || with(Sensitivity::Susceptible).map(|_| "susceptible to all tested".to_owned());
        Some((if lacking.is_empty() { all()? } else { lacking.join("; ") }, report.row))
    }

    pub(super) fn answer_organism(&self, mention: &Mention, culture: &Culture) -> Option<(String, Row)> {
        let reports = self.reports_for(Some(culture.specimen?), &mention.context);
        let grown: Vec<_> = reports.into_iter().filter(|it| it.said.growth == Growth::Positive).collect();
        let is_asked = culture.growth == Growth::Positive
            && mention.context.is_fact()
            && !matches!(mention.context.time, When::Latest | When::Remote);
        Some((self.organism_among(&grown).filter(|_| is_asked)?, grown[0].row))
    }

    /// The name of the one organism that these reports have, as a note would write it.
    pub(super) fn organism_among(&self, reports: &[&Report]) -> Option<String> {
        let found = || reports.iter().flat_map(|report| report.said.found.iter().zip(&report.said.names));
        let (narrowest, name) = found().max_by_key(|(it, _)| it.kinds.len())?;
        let name = match narrowest.name {
            "mrsa" | "mssa" => narrowest.name.to_uppercase(),
            _ if name.len() > 5 && !name.contains(char::is_lowercase) => {
                super::cased_like("Aa", &name.to_lowercase())
            }
            _ => name.clone(),
        };
        found().all(|(other, _)| narrowest.is_a(other.name)).then_some(name)
    }
}
