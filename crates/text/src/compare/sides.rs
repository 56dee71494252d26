//! A side against the chart's problems and procedures and, where they are silent, its earlier notes.

use notewright_chart::Chart;

use super::{Aspect, Comparison, Facts, Verdict, cased_like};
use crate::claims::names_amputation;
use crate::words::is_listed;
use crate::{Claim, Document, Mention, Reader, Row, Section, Side, When};

pub struct Charted {
    row: Row,
    side: Side,
    is_amputated: bool,
}

pub fn index(chart: &Chart, reader: &Reader, earlier: &[(usize, Document)]) -> Vec<Charted> {
    let problems = chart.problems.iter().enumerate().map(|(at, text)| ((Section::Problems, at), text));
    let procedures =
        chart.procedures.iter().enumerate().map(|(at, it)| ((Section::Procedures, at), &it.name));
    let mut all = Vec::new();
    let mut add = |row: Row, mention: &Mention, is_amputated: bool| {
        if let Claim::Side(side) = &mention.claim {
            all.push(Charted { row, side: side.clone(), is_amputated });
        }
    };
    for (row, text) in problems.chain(procedures) {
        reader.read(text).mentions().for_each(|(_, _, mention)| add(row, mention, names_amputation(text)));
    }
    for (note, document) in earlier {
        let ill = document.mentions().filter(|(_, _, it)| {
            it.names_an_ill_side() || (it.context.is_affected.is_none() && it.context.is_fact())
        });
        ill.for_each(|(_, _, mention)| add((Section::Notes, *note), mention, false));
    }
    all
}

impl Mention {
    /// Whether it says of a part on one side that something is the matter with it.
    pub fn names_an_ill_side(&self) -> bool {
        let context = &self.context;
        matches!(self.claim, Claim::Side(Side { part, .. }) if context.is_affected == Some(true) || part.is_some_and(|it| it.is_ailment))
            && context.is_fact()
    }
}

impl Facts {
    /// None for "bilateral", unless a limb is missing.
    pub(super) fn compare_side(&self, line: &str, mention: &Mention, side: &Side) -> Option<Comparison> {
        let verdict = |verdict| Comparison::new(mention, Aspect::Side, verdict);
        let amputated = || {
            self.sides
                .iter()
                .filter(|it| it.is_amputated && it.side.part.is_some_and(|it| it.region == "stump"))
        };
        let Some(is_left) = side.is_left else {
            return amputated().next().map(|_| verdict(Verdict::Unknown));
        };
        let context = &mention.context;
        let is_stated = context.is_fact() || context.time == When::Future && !context.is_anothers;
        let is_ill = side.part.is_some_and(|it| it.is_ailment) || context.is_affected == Some(true);
        if let Some(missing) = amputated().find(|it| {
            it.side.is_left == Some(is_left)
                && side.part.is_some_and(|it| ["foot", "ankle"].contains(&it.region))
        }) {
            return Some(
                verdict(
                    Verdict::Contradicted
                        .if_stated(is_stated && !is_ill && context.is_present() && !self.is_discharge),
                )
                .resting_on([missing.row]),
            );
        }
        let is_same = |it: &&Charted| {
            side.part
                .zip(it.side.part)
                .map_or(side.word.is_some() && side.word == it.side.word, |(one, other)| {
                    one.region == other.region
                })
        };
        let is_on_limb = |it: &&Charted| {
            side.part.zip(it.side.part).is_some_and(|(one, other)| {
                one.limb == other.limb && (one.region == one.limb || other.region == other.limb)
            })
        };
        let is_charted = |it: &&Charted| it.row.0 != Section::Notes;
        let layers: [Vec<_>; 4] = [
            self.sides.iter().filter(is_same).filter(is_charted).collect(),
            self.sides.iter().filter(is_on_limb).filter(is_charted).collect(),
            self.sides.iter().filter(is_same).collect(),
            self.sides.iter().filter(is_on_limb).collect(),
        ];
        let agrees = |it: &&&Charted| it.side.is_left.is_none_or(|other| other == is_left);
        let Some((depth, layer)) = layers.iter().enumerate().find(|(_, layer)| !layer.is_empty()) else {
            return Some(verdict(Verdict::Unknown));
        };
        if let Some(found) = layer.iter().chain(&layers[2]).find(agrees) {
            return Some(
                verdict(Verdict::Supported.if_stated(is_same(found) && layer.iter().all(|it| agrees(&it))))
                    .resting_on([found.row]),
            );
        }
        // The sound side is examined too, and old matters are not all on the list.
        let can_tell = is_ill || (depth % 2 == 0 && context.is_affected.is_none());
        let is_old = context.time == When::Remote && depth > 0;
        let written = &line[mention.span.clone()];
        let truth = match (written.len(), is_left) {
            (4.., true) => cased_like(written, &written.to_lowercase().replace("left", "right")),
            (4.., false) => cased_like(written, &written.to_lowercase().replace("right", "left")),
            _ => cased_like(&written[..1], if is_left { "r" } else { "l" }) + &written[1..],
        };
        let has_counterpart = !is_listed("unpaired", &written.to_lowercase());
        Some(
            verdict(Verdict::Contradicted.if_stated(is_stated && can_tell && !is_old))
                .resting_on(layer.iter().map(|it| it.row))
                .offering(has_counterpart.then_some(truth)),
        )
    }
}
