//! The built-in table against Drugs@FDA.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use flate2::read::GzDecoder;
use notewright_chart::DrugNames;

/// Names whose entry departs from the FDA's wording on purpose.
#[rustfmt::skip]
const KNOWN_DIFFERENCES: &[&str] = &[
    // Caffeine alone is no mention, and the electrolytes of a bowel preparation are left out.
    "esgic", "fiorinal", "golytely", "moviprep", "nulytely",
    // The FDA spells the same substance in a way that no clinician does.
    "ferrlecit", "humulin r", "infed", "iron dextran", "myfortic", "novolin r", "omacor", "premarin", "prempro",
    "venofer",
    // The FDA lists only another product of this name.
    "hydrocodone", "neosporin",
];

/// Each product name, in lower case, with the active ingredients of each product so named.
fn products() -> BTreeMap<String, Vec<String>> {
    let data = std::env::var_os("NOTEWRIGHT_DATA").expect("NOTEWRIGHT_DATA is not set");
    let file = File::open(Path::new(&data).join("drugs-at-fda/Products.txt.gz")).unwrap();
    let mut products = BTreeMap::<_, Vec<_>>::new();
    for line in BufReader::new(GzDecoder::new(file)).split(b'\n').skip(1) {
        let line = String::from_utf8_lossy(&line.unwrap()).to_lowercase();
        if let [_, _, _, _, _, name, ingredients, ..] = line.split('\t').collect::<Vec<_>>()[..] {
            products.entry(name.to_owned()).or_default().push(ingredients.to_owned());
        }
    }
    products
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn every_built_in_name_has_the_ingredients_that_the_fda_lists() {
    let names = DrugNames::built_in();
    let mut compared = 0;
    let mut disagreements = Vec::new();
    for (name, listings) in products() {
        let mentions = names.mentions(&name);
        let [mention] = &mentions[..] else { continue };
        let is_in_table = mention.bytes.len() == name.len() && names.starting_with(&name).next().is_some();
        if is_in_table && !KNOWN_DIFFERENCES.contains(&name.as_str()) {
            compared += 1;
            // Some brands were reformulated or span several products, so one listing must agree.
            if !listings.iter().any(|listing| names.ingredients_of_order(listing) == mention.ingredients) {
                disagreements.push(format!("{name}: {:?}, not {}", mention.ingredients, listings[0]));
            }
        }
    }
    println!("{compared} names compared");
    assert!(compared > 1_400, "{compared}");
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn most_built_in_drugs_are_listed_by_the_fda() {
    let names = DrugNames::built_in();
    let listed: Vec<_> = products().into_values().flatten().collect();
    let listed: BTreeSet<_> = listed.iter().flat_map(|listing| names.ingredients_of_order(listing)).collect();
    let built_in: BTreeSet<_> = names.starting_with("").flatten().collect();
    let missing: Vec<_> = built_in.iter().filter(|drug| !listed.contains(**drug)).collect();
    println!("{} of {} ingredients are not listed: {missing:?}", missing.len(), built_in.len());
    assert!(missing.len() * 10 < built_in.len());
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn importing_every_product_adds_brands_but_no_ordinary_words() {
    let mut names = DrugNames::built_in();
    for (name, listings) in products() {
        listings.iter().for_each(|listing| names.add(&name, &listing.split(';').collect::<Vec<_>>()));
    }
    assert_eq!(names.ingredients_of_order("Optiray"), ["ioversol"]);
    assert_eq!(names.ingredients_of_order("Tylenol"), ["acetaminophen"]);
    let prose =
        "Today the plan is to commit to sterile water, oxygen and an alcohol prep; potassium is normal.";
    assert_eq!(names.mentions(prose), []);
}
