//! A list of current medications gains and loses entries, in its own format and order.

use std::ops::Range;

use notewright_chart::{DrugClass, OrderGroup, Part};
use notewright_text::{Action, Drug, Mention, Order, Passage, Role, Standing, cased_like, worded_like};

use super::{Edits, Old, mentions_in, shifted, unread, why};
use crate::draft::BLANK;

struct Entry<'a> {
    /// With its bullet, where it has a line to itself.
    bytes: Range<usize>,
    line: usize,
    mention: &'a Mention,
    drug: &'a Drug,
}

struct List<'a> {
    role: Role,
    entries: Vec<Entry<'a>>,
    /// What stands between two entries.
    joint: &'a str,
}

pub fn revise(old: &Old, passages: &[Passage], edits: &mut Edits) {
    let sections = passages.chunk_by(|one, next| one.role == next.role && !next.is_heading);
    let lists: Vec<_> = sections.filter_map(|it| List::read(old, it)).collect();
    let is_listed = |order: &Order, own: &List| {
        let lists = lists.iter().filter(|it| it.role == own.role || it.takes(order));
        lists.flat_map(|it| &it.entries).any(|it| order.is_of(it.drug))
    };
    for list in &lists {
        let is_new =
            |it: &&Order| it.is_active() && old.written.is_some() && it.medication.start > old.written;
        let home = |order: &Order| {
            lists.iter().filter(|it| it.takes(order)).min_by_key(|it| it.role == Role::Medications)
        };
        let gained =
            old.known.facts.orders.iter().filter(is_new).filter(|order| {
                !is_listed(order, list) && home(order).is_some_and(|it| std::ptr::eq(it, list))
            });
        list.revise(old, gained.collect(), edits);
    }
}

impl<'a> List<'a> {
    fn read(old: &'a Old, section: &[Passage]) -> Option<Self> {
        let role = section[0].role.filter(|it| it.lists_drugs())?;
        let mut entries: Vec<Entry> = Vec::new();
        let mut joint = "\n";
        for passage in section {
            let from = if passage.is_heading { passage.body } else { passage.bytes.start };
            let text = old.text[from..passage.bytes.end].trim_end();
            let end = from + if passage.is_heading { text.trim_end_matches('.').len() } else { text.len() };
            let first = entries.len();
            for (line, mention) in mentions_in(old, &(from..end)) {
                let Some(drug) = mention.drug().filter(|it| !it.is_further_dose) else { continue };
                let start = line + mention.statement.start;
                let Some(last) = entries[first..].last_mut() else {
                    entries.push(Entry { bytes: from..end, line, mention, drug });
                    continue;
                };
                let before = old.text.get(last.bytes.start..start).unwrap_or_default();
                let kept = before
                    .trim_end()
                    .strip_suffix([',', ';', '|'])
                    .filter(|it| it.matches('(').count() == it.matches(')').count());
                if let Some(kept) = kept {
                    last.bytes.end = last.bytes.start + kept.trim_end().len();
                    joint = &old.text[last.bytes.end..start];
                    entries.push(Entry { bytes: start..end, line, mention, drug });
                }
            }
            if passage.is_heading && entries.len() == 1 {
                joint = ", ";
            }
        }
        (!entries.is_empty()).then_some(Self { role, entries, joint })
    }

    fn takes(&self, order: &Order) -> bool {
        let group = order.medication.group();
        let is_antibiotic = || {
            DrugClass::named("antibiotics")
                .is_some_and(|class| order.ingredients.iter().any(|it| class.has(it)))
        };
        !order.ingredients.is_empty()
            && group != OrderGroup::Once
            && match self.role {
                Role::Scheduled => matches!(group, OrderGroup::Scheduled | OrderGroup::Unstated),
                Role::AsNeeded => group == OrderGroup::AsNeeded,
                Role::Infusions => group == OrderGroup::Infusion,
                Role::Antibiotics => is_antibiotic(),
                _ => group != OrderGroup::AsNeeded || self.entries.iter().any(|it| it.drug.dosing.as_needed),
            }
    }

    /// The order whose end takes the entry off the list. One that says "held" itself is still true.
    fn ending_of(&self, old: &'a Old, entry: &Entry<'a>) -> Option<&'a Order> {
        let orders = old.known.facts.orders_of(entry.drug);
        let last =
            orders.clone().filter(|it| matches!(it.standing, Standing::Ended(_))).max_by_key(|it| it.end)?;
        let goes_on = orders.clone().any(|it| it.is_active() && (self.takes(it) || !self.takes(last)));
        // Striking it must not take another drug along.
        let is_alone =
            mentions_in(old, &entry.bytes).filter_map(|(_, it)| it.drug()).all(|it| last.is_of(it));
        let is_told = matches!(entry.mention.context.action, Some(Action::Holding | Action::Stopping));
        (!goes_on && is_alone && !is_told && !old.known.facts.lacks_drugs()).then_some(last)
    }

    fn revise(&self, old: &'a Old, gained: Vec<&Order>, edits: &mut Edits) {
        let endings: Vec<_> = self.entries.iter().map(|it| self.ending_of(old, it)).collect();
        let kept: Vec<_> =
            self.entries.iter().zip(&endings).filter(|(_, end)| end.is_none()).map(|(it, _)| it).collect();
        for (at, (entry, ending)) in self.entries.iter().zip(&endings).enumerate() {
            let Some(order) = ending else { continue };
            let (before, after) = (&old.text[..entry.bytes.start], &old.text[entry.bytes.end..]);
            let is_leading = endings[..at].iter().all(Option::is_some);
            let bytes = match () {
                () if is_leading && after.starts_with(self.joint) && at + 1 < endings.len() => {
                    entry.bytes.start..entry.bytes.end + self.joint.len()
                }
                () if !is_leading && before.ends_with(self.joint) => {
                    entry.bytes.start - self.joint.len()..entry.bytes.end
                }
                () => entry.bytes.clone(),
            };
            old.replace(edits, bytes, "", why("This order has ended.", order.row));
        }
        let name = |entry: &Entry| old.text[shifted(entry.line, &entry.mention.span)].to_lowercase();
        let is_sorted = self.entries.len() > 2 && self.entries.iter().map(name).is_sorted();
        let mut gained: Vec<_> = gained.into_iter().map(|it| (name_of(it), it)).collect();
        gained.sort_by(|one, other| one.0.cmp(&other.0));
        gained.dedup_by(|one, other| self.write(old, one.1) == self.write(old, other.1));
        let end = kept.last().copied().or(self.entries.last()).map_or(0, |it| it.bytes.end);
        for (number, (own, order)) in gained.into_iter().enumerate() {
            let (entry, joint) = (self.write(old, order), self.joint);
            let (place, text) = match kept.iter().find(|it| is_sorted && name(it) > own) {
                Some(next) => (next.bytes.start, format!("{entry}{joint}")),
                None if kept.is_empty() && number == 0 => (end, entry),
                None => (end, format!("{joint}{entry}")),
            };
            old.replace(edits, place..place, &text, why("This is a new order.", order.row));
        }
        let rest = old.text[end..].trim_start_matches(|it: char| it.is_whitespace() || ",;-".contains(it));
        let is_open = rest.starts_with(BLANK) || old.text[..end].ends_with(BLANK);
        if old.known.facts.lacks(Part::Orders) && old.written.is_some() && !is_open {
            old.replace(edits, end..end, &format!("{}{BLANK}", self.joint), unread("orders"));
        }
    }

    /// In the form of the entry that has the usual number of details.
    fn write(&self, old: &Old, order: &Order) -> String {
        let details = |Entry { drug: Drug { dosing, .. }, line, .. }: &Entry| {
            let dose = dosing.dose.as_ref().map(|it| &it.bytes);
            [dose, dosing.route.as_ref().map(|it| &it.bytes), dosing.frequency.as_ref().map(|it| &it.bytes)]
                .map(|it| it.map(|it| shifted(*line, it)))
        };
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_key(|it| details(it).iter().flatten().count());
        let model = entries[entries.len() / 2];
        let name = shifted(model.line, &model.mention.span);
        let has_commas = old.text[name.end..model.bytes.end.max(name.end)].starts_with(',');
        let bullet = &old.text[model.bytes.start..name.start];
        // A numbered list is not renumbered, and no number is used twice.
        let mut text = match bullet {
            _ if self.joint != "\n" || bullet.contains(char::is_alphabetic) => String::new(),
            _ if bullet.contains(char::is_numeric) => "- ".to_owned(),
            _ => bullet.to_owned(),
        };
        text +=
            &cased_like(&old.text[name.start..old.text.ceil_char_boundary(name.start + 1)], &name_of(order));
        let is_unsaid = order.dosing.as_needed && self.role != Role::AsNeeded;
        let stated = details(model).into_iter().zip(order.details());
        let in_use = || self.entries.iter().flat_map(details).flatten().map(|it| &old.text[it]);
        let stated = stated.filter_map(|(style, detail)| {
            let (style, detail) = (&old.text[style?], detail?);
            let same = in_use().find(|it| worded_like(it, &detail).eq_ignore_ascii_case(it));
            Some(same.map_or_else(|| worded_like(style, &detail), str::to_owned))
        });
        for detail in stated.chain(is_unsaid.then(|| "PRN".to_owned())) {
            text += if has_commas { ", " } else { " " };
            text += &detail;
        }
        text
    }
}

/// Without a brand in brackets, but with a salt or a form: they may tell two drugs apart.
fn name_of(order: &Order) -> String {
    let name = &order.medication.name;
    let is_brand = |inner: &str| !inner.trim_end_matches(')').contains([' ', ')']) && inner.len() > 4;
    name.split_once(" (").filter(|(_, inner)| is_brand(inner)).map_or(&name[..], |it| it.0).to_lowercase()
}
