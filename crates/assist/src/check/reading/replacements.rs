//! How other words would have fared in the place of some of the note's.

use std::collections::BTreeMap;
use std::ops::Range;

use notewright_model::{ModelError, Token};

use super::{Reading, nats};

/// A replacement is cut into tokens with about so many before it, and not with the chart and the whole note.
const RUN_UP: Range<usize> = 16..24;
/// So many of those must come out as they do in the note.
const AGREEING: usize = 8;

/// The tokens of several wordings, from where they part.
struct Paths {
    /// How many of the reading's tokens come before.
    trunk: usize,
    tokens: Vec<Vec<Token>>,
}

impl Reading {
    /// The surprise, in nats, at each replacement for `bytes` together with the text from there to `end`.
    pub(crate) fn try_out(
        &mut self,
        bytes: Range<usize>,
        replacements: &[&str],
        end: usize,
    ) -> Result<Vec<f32>, ModelError> {
        let Paths { trunk, tokens } = self.paths(bytes, replacements, end)?;
        self.surprises(trunk, &tokens.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    /// The numbers of the `count` replacements whose surprise and handicap are least together, best first.
    ///
    /// All first tokens cost one row, and surprise only grows from there, so most need no more.
    pub(crate) fn shortlist(
        &mut self,
        bytes: Range<usize>,
        replacements: &[&str],
        handicaps: &[f32],
        count: usize,
    ) -> Result<Vec<usize>, ModelError> {
        let Paths { trunk, tokens } = self.paths(bytes.clone(), replacements, bytes.end)?;
        let mut costs = |numbers: &[usize], length: usize| {
            let paths: Vec<_> =
                numbers.iter().map(|&it| &tokens[it][..tokens[it].len().min(length)]).collect();
            let surprises = self.surprises(trunk, &paths)?;
            Ok::<Vec<_>, ModelError>(
                numbers.iter().zip(surprises).map(|(&it, nats)| (nats + handicaps[it], it)).collect(),
            )
        };
        let sorted = |mut costs: Vec<(f32, usize)>| {
            costs.sort_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
            costs
        };
        let numbers = |costs: &[(f32, usize)]| costs.iter().map(|it| it.1).collect::<Vec<_>>();
        let (all, at_first): (Vec<_>, _) = ((0..tokens.len()).collect(), 2 * count);
        // A few are read sooner than sifted.
        let bounds = sorted(costs(&all, usize::from(all.len() > at_first))?);
        let (promising, rest) = bounds.split_at(at_first.min(bounds.len()));
        let mut best = sorted(costs(&numbers(promising), usize::MAX)?);
        best.truncate(count);
        let rivals = rest.partition_point(|rival| best.last().is_some_and(|last| rival.0 <= last.0));
        best.extend(costs(&numbers(&rest[..rivals]), usize::MAX)?);
        Ok(sorted(best).iter().take(count).map(|it| it.1).collect())
    }

    fn paths(&self, bytes: Range<usize>, replacements: &[&str], end: usize) -> Result<Paths, ModelError> {
        let place = self.token_at(bytes.start);
        let encode = |replacement: &&str| {
            let from =
                |byte| [&self.text[byte..bytes.start], replacement, &self.text[bytes.end..end]].concat();
            for token in RUN_UP.filter(|&back| back < place).map(|back| place - back) {
                let (start, byte) = (self.first + token, self.ends[token - 1]);
                if self.text.is_char_boundary(byte) {
                    let tokens = self.predictor.model().vocabulary().encode(&from(byte))?;
                    if tokens.starts_with(&self.tokens[start..start + AGREEING]) {
                        return Ok((start, tokens));
                    }
                }
            }
            Ok((0, self.predictor.encode(&from(0))?))
        };
        let variants = replacements.iter().map(encode).collect::<Result<Vec<_>, ModelError>>()?;
        let shared_with = |(start, tokens): &(usize, Vec<Token>)| {
            start + tokens.iter().zip(&self.tokens[*start..]).take_while(|(one, other)| one == other).count()
        };
        let trunk = variants.iter().map(shared_with).fold(self.first + place, usize::min);
        let path = |(start, tokens): &(usize, Vec<Token>)| {
            let whole =
                self.tokens[trunk.min(*start)..*start].iter().chain(&tokens[trunk.saturating_sub(*start)..]);
            whole.take(self.predictor.longest_branch()).copied().collect()
        };
        Ok(Paths { trunk, tokens: variants.iter().map(path).collect() })
    }

    fn surprises(&mut self, trunk: usize, paths: &[&[Token]]) -> Result<Vec<f32>, ModelError> {
        let key = |path: &[Token], step: usize| (trunk, path[..=step].to_vec());
        // For each branch that has to be read, the tokens after it whose surprise is wanted.
        let mut wanted: BTreeMap<&[Token], Vec<Token>> = BTreeMap::new();
        for path in paths {
            for step in (0..path.len()).filter(|&step| !self.tried.contains_key(&key(path, step))) {
                wanted.entry(&path[..step]).or_default().push(path[step]);
            }
        }
        if !wanted.is_empty() {
            let (branches, followers): (Vec<_>, Vec<_>) = wanted.into_iter().unzip();
            let score = |number: usize, next: Vec<f32>| -> Vec<_> {
                let scored =
                    |&token| ((trunk, [branches[number], &[token]].concat()), nats(next[token as usize]));
                followers[number].iter().map(scored).collect()
            };
            self.tried.extend(
                self.predictor.conclude(&self.tokens[..trunk], &branches, score)?.into_iter().flatten(),
            );
            self.reached = self.reached.max(trunk);
        }
        Ok(paths.iter().map(|path| (0..path.len()).map(|step| self.tried[&key(path, step)]).sum()).collect())
    }
}
