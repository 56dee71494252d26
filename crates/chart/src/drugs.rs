//! Finds drugs in text and reduces brands, shorthand and salts to their ingredients.

use std::collections::{BTreeMap, HashSet};
use std::ops::{Bound, Range};
use std::sync::{Arc, LazyLock};

use crate::tokens::{data_lines, extend_key, key, tokens, word_set, words};

/// The built-in names, and those that imports and orders added. Cheap to clone.
#[derive(Clone, Debug)]
pub struct DrugNames {
    listed: Arc<Table>,
    /// Kept apart, so that adding one chart's orders to a clone does not copy the large table.
    ordered: Arc<Table>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DrugMention {
    pub bytes: Range<usize>,
    /// In lower case, sorted, without salts, and never empty.
    pub ingredients: Vec<String>,
}

impl DrugNames {
    pub fn built_in() -> Self {
        Self { listed: BUILT_IN.clone(), ordered: Arc::default() }
    }

    /// Adds a product from a drug dictionary, and its ingredients. Built-in names keep their meaning, and
    /// a name made of ordinary words, such as "Today" or "Pain Relief", is left out.
    pub fn add(&mut self, name: &str, ingredients: &[&str]) {
        let mut all = Vec::new();
        for ingredient in ingredients.iter().map(|ingredient| without_salts(ingredient)) {
            match BUILT_IN.get(&ingredient) {
                Some(known) => all.extend_from_slice(known),
                None if ingredient.is_empty() => {}
                None => {
                    self.list(ingredient.clone(), std::slice::from_ref(&ingredient));
                    all.push(ingredient);
                }
            }
        }
        let all = sorted(all);
        if all.is_empty() || self.mentioned_ingredients(name) == all {
            return;
        }
        self.list(key(name), &all);
        // Notes say "Optiray", not "OPTIRAY 350 IN PLASTIC CONTAINER".
        if let Some(brand) = leading_name(name).filter(|brand| !has_generic_stem(brand))
            && self.listed.get(&brand).is_none_or(|known| *known != [brand.as_str()])
        {
            self.list(brand, &all);
        }
    }

    /// Learns the drugs in a medication order that are not known yet. Each is its own ingredient.
    pub fn add_ordered(&mut self, name: &str) {
        let unknown = self.unknown_in_order(name);
        let brand = name.split_once('[').and_then(|(_, brand)| leading_name(brand));
        for drug in unknown {
            Arc::make_mut(&mut self.ordered).insert(drug.clone(), vec![drug]);
        }
        let ingredients = self.mentioned_ingredients(name);
        if let Some(brand) = brand.filter(|brand| !ingredients.is_empty() && self.mentions(brand).is_empty())
        {
            Arc::make_mut(&mut self.ordered).insert(brand, ingredients);
        }
    }

    /// The drugs named in `text`, in order: whole words in any case, the longest name first.
    pub fn mentions(&self, text: &str) -> Vec<DrugMention> {
        let tokens: Vec<_> = tokens(text).collect();
        let mut mentions = Vec::new();
        let mut name = String::new();
        let mut rest = tokens.as_slice();
        while let Some(first) = rest.first() {
            let (length, ingredients) = self.longest_name(text, rest, &mut name).unwrap_or((1, Vec::new()));
            if !ingredients.is_empty() {
                mentions.push(DrugMention { bytes: first.start..rest[length - 1].end, ingredients });
            }
            rest = &rest[length..];
        }
        mentions
    }

    /// The sorted ingredients of a medication order; none for "Bag" or "NS".
    pub fn ingredients_of_order(&self, name: &str) -> Vec<String> {
        let mut ingredients = self.mentioned_ingredients(name);
        ingredients.extend(self.unknown_in_order(name));
        sorted(ingredients)
    }

    /// The ingredients of each name that begins with `prefix`.
    pub fn starting_with<'a>(&'a self, prefix: &str) -> impl Iterator<Item = &'a [String]> + use<'a> {
        let prefix = key(prefix);
        [&self.listed, &self.ordered].into_iter().flat_map(move |table| {
            let prefix = prefix.clone();
            let names = table.range(prefix.clone()..).take_while(move |(name, _)| name.starts_with(&prefix));
            names.map(|(_, ingredients)| ingredients.as_slice()).filter(|ingredients| !ingredients.is_empty())
        })
    }

    /// The built-in brands and shorthand for exactly these ingredients, as they are written, commonest first.
    pub fn other_names(ingredients: &[String]) -> impl Iterator<Item = &'static str> + use<> {
        let line = built_in_lines().find(|(generics, _)| generics == ingredients);
        line.into_iter().flat_map(|(_, names)| names)
    }

    /// The length in tokens and the ingredients of the longest name that `tokens` begin with.
    fn longest_name(
        &self,
        text: &str,
        tokens: &[Range<usize>],
        name: &mut String,
    ) -> Option<(usize, Vec<String>)> {
        let mut longest = None;
        name.clear();
        for (index, token) in tokens.iter().take(MOST_TOKENS_IN_A_NAME).enumerate() {
            extend_key(name, &text[token.clone()]);
            if index == 0 && has_generic_stem(name) {
                longest = Some((1, vec![name.clone()]));
            }
            let mut may_go_on = false;
            for table in [&self.ordered, &self.listed] {
                // A space sorts first, so the name itself or its continuation is the very next entry.
                let next = table.range::<str, _>((Bound::Included(name.as_str()), Bound::Unbounded)).next();
                let Some((entry, ingredients)) = next else { continue };
                let Some(remainder) = entry.strip_prefix(name.as_str()) else { continue };
                if remainder.is_empty() {
                    longest = Some((index + 1, ingredients.clone()));
                }
                may_go_on |= remainder.is_empty() || remainder.starts_with(' ');
            }
            if !may_go_on {
                break;
            }
        }
        longest
    }

    fn mentioned_ingredients(&self, text: &str) -> Vec<String> {
        sorted(self.mentions(text).into_iter().flat_map(|mention| mention.ingredients).collect())
    }

    /// The leading word of each part of a combination, where that part names no known drug.
    fn unknown_in_order(&self, order: &str) -> Vec<String> {
        let before_remarks = order.split(['(', '[']).next().unwrap_or(order);
        let unknown_parts = before_remarks.split(" / ").filter(|part| self.mentions(part).is_empty());
        unknown_parts.filter_map(leading_name).collect()
    }

    fn list(&mut self, name: String, ingredients: &[String]) {
        if BUILT_IN.contains_key(&name) || !name.split(' ').any(is_distinctive) {
            return;
        }
        let known = Arc::make_mut(&mut self.listed).entry(name).or_insert_with(|| ingredients.to_vec());
        // A brand that heads several products stands for what they share.
        if known.iter().any(|ingredient| ingredients.contains(ingredient)) {
            known.retain(|ingredient| ingredients.contains(ingredient));
        }
    }
}

/// From a name's key to its ingredients. A phrase with none, such as "ASA class", hides the name inside it.
type Table = BTreeMap<String, Vec<String>>;

const MOST_TOKENS_IN_A_NAME: usize = 8;

static BUILT_IN: LazyLock<Arc<Table>> = LazyLock::new(|| {
    let mut table = Table::new();
    for (generics, names) in built_in_lines() {
        for generic in generics.iter().filter(|generic| !ORDINARY_WORDS.contains(generic.as_str())) {
            table.insert(generic.clone(), vec![generic.clone()]);
        }
        table.extend(names.map(|name| (key(name), generics.clone())));
    }
    Arc::new(table)
});

/// Each line's sorted ingredients and its other names.
fn built_in_lines() -> impl Iterator<Item = (Vec<String>, impl Iterator<Item = &'static str>)> {
    data_lines(include_str!("../data/drugs.txt")).map(|line| {
        let (generics, names) = line.split_once(':').unwrap_or((line, ""));
        let generics = generics.split('+').map(key).filter(|generic| !generic.is_empty()).collect();
        (sorted(generics), names.split(',').map(str::trim).filter(|name| !name.is_empty()))
    })
}

type Words = LazyLock<HashSet<&'static str>>;
static SALTS: Words = LazyLock::new(|| word_set(include_str!("../data/salts.txt")));
static ORDER_WORDS: Words = LazyLock::new(|| word_set(include_str!("../data/order_words.txt")));
static ORDINARY_WORDS: Words = LazyLock::new(|| word_set(include_str!("../data/ordinary_words.txt")));

#[rustfmt::skip]
const GENERIC_STEMS: &[&str] = &[
    "afil", "avir", "azepam", "azolam", "azosin", "caine", "ciclib", "cillin", "conazole", "cycline", "dipine",
    "dronate", "fenib", "floxacin", "fungin", "gliflozin", "gliptin", "glitazone", "glutide", "lukast", "mab",
    "micin", "mycin", "olol", "ovir", "oxetine", "parib", "parin", "penem", "platin", "prazole", "pril",
    "rubicin", "sartan", "setron", "statin", "taxel", "tegravir", "tinib", "triptan", "uronium", "xaban",
];

fn has_generic_stem(word: &str) -> bool {
    let stem = |stem: &&str| word.strip_suffix(stem).is_some_and(|head| head.len() >= 3);
    word.len() >= 7 && GENERIC_STEMS.iter().any(stem) && is_distinctive(word)
}

/// Whether a word in lower case could only be a drug's name. Short words are too often abbreviations.
fn is_distinctive(word: &str) -> bool {
    let is_listed =
        |word: &str| [&ORDINARY_WORDS, &ORDER_WORDS, &SALTS].iter().any(|list| list.contains(word));
    let is_inflection = |ending: &&str| {
        word.strip_suffix(ending).is_some_and(|root| is_listed(root) || is_listed(&format!("{root}e")))
    };
    word.len() >= 5
        && word.chars().all(char::is_alphabetic)
        && !is_listed(word)
        && !["s", "ed", "ing", "er", "ly"].iter().any(is_inflection)
        && !crate::is_personal_name(word)
}

/// The first word after any amounts and forms, as in "24 HR Foozex 5 MG", if it can be a drug's name.
fn leading_name(order: &str) -> Option<String> {
    let is_amount_or_form = |word: &str| ORDER_WORDS.contains(word) || word.chars().any(char::is_numeric);
    words(order).into_iter().find(|word| !is_amount_or_form(word)).filter(|word| is_distinctive(word))
}

/// "Losartan potassium" is losartan, but "potassium chloride" is all salt and stays whole.
fn without_salts(ingredient: &str) -> String {
    let mut words = words(ingredient.split('(').next().unwrap_or(ingredient));
    let whole = words.join(" ");
    if BUILT_IN.contains_key(&whole) || words.first().is_some_and(|first| SALTS.contains(first.as_str())) {
        return whole;
    }
    words.retain(|word| !SALTS.contains(word.as_str()));
    words.join(" ")
}

fn sorted(mut ingredients: Vec<String>) -> Vec<String> {
    ingredients.sort_unstable();
    ingredients.dedup();
    ingredients
}
