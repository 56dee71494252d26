//! Brand names and their ingredients, from Drugs@FDA's Products.txt and RxNorm's RRF files.

use rustc_hash::FxHashMap;

use crate::error::{Error, Place, Result};
use crate::facts::unquoted;
use crate::limits;
use crate::sink::{Item, Sink};
use crate::source::SourceFile;
use crate::table::{Table, for_each_line};

pub const KNOWN_COLUMNS: &str = "DrugName ActiveIngredient ApplNo";

pub fn is_products(table: &Table) -> bool {
    table.has("DrugName") && table.has("ActiveIngredient") && !table.has("patient patient_id subject_id mrn")
}

pub fn is_rxnorm(file: &SourceFile) -> bool {
    ["RXNCONSO", "RXNREL"].iter().any(|name| file.stem.eq_ignore_ascii_case(name))
}

pub fn read(products: &[Table], rxnorm: &[SourceFile], sink: &mut Sink) -> Result<()> {
    for table in products {
        let (name, ingredients) = (table.required("DrugName")?, table.required("ActiveIngredient")?);
        sink.read(table, |row| {
            let ingredients = unquoted(&row.lossy(ingredients));
            Ok(drug_name(&unquoted(&row.lossy(name)), ingredients.split(';')))
        })?;
    }
    read_rxnorm(rxnorm, sink)
}

fn drug_name<'a>(name: &str, ingredients: impl IntoIterator<Item = &'a str>) -> Item {
    let mut ingredients: Vec<String> =
        ingredients.into_iter().map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect();
    ingredients.sort();
    ingredients.dedup();
    if name.is_empty() || ingredients.is_empty() {
        return Item::skipped("a drug name without ingredients");
    }
    Item::DrugName { name: name.to_owned(), ingredients }
}

/// RXNCONSO names the ingredients and brands; RXNREL says which brand has which ingredients.
fn read_rxnorm(files: &[SourceFile], sink: &mut Sink) -> Result<()> {
    let named = |name: &'static str| files.iter().filter(move |file| file.stem.eq_ignore_ascii_case(name));
    if named("RXNCONSO").next().is_none() {
        return files
            .first()
            .map_or(Ok(()), |file| Err(file.error("its names are in RXNCONSO.RRF; import both together")));
    }
    let mut ingredients: FxHashMap<String, String> = FxHashMap::default();
    let mut brands: FxHashMap<String, Brand> = FxHashMap::default();
    // For want of RXNREL: a branded component reads "furosemide 40 MG [Lasix]".
    let mut components: FxHashMap<String, Vec<String>> = FxHashMap::default();
    for file in named("RXNCONSO") {
        for_each_row(file, 15, |place, fields| {
            let (concept, source, term_type, name) = (fields[0], fields[11], fields[12], fields[14]);
            let item = match term_type {
                _ if source != "RXNORM" => Item::skipped("a name from a vocabulary other than RxNorm's own"),
                "IN" | "PIN" => {
                    ingredients.insert(concept.to_owned(), name.to_owned());
                    drug_name(name, [name])
                }
                "BN" => {
                    let brand = Brand {
                        file: file.path.clone(),
                        place,
                        name: name.to_owned(),
                        ingredients: Vec::new(),
                    };
                    match brands.insert(concept.to_owned(), brand) {
                        Some(_) => Item::skipped("repeats another row"),
                        None => return Ok(()),
                    }
                }
                "SBDC" | "SBD"
                    if let Some((parts, brand)) =
                        name.strip_suffix(']').and_then(|it| it.rsplit_once(" [")) =>
                {
                    components
                        .entry(brand.to_owned())
                        .or_insert_with(|| parts.split(" / ").map(ingredient_in).collect());
                    Item::Lookup
                }
                _ => Item::skipped("an RxNorm term that is neither an ingredient nor a brand"),
            };
            sink.push(&file.path, place, item)
        })?;
    }
    for file in named("RXNREL") {
        for_each_row(file, 8, |place, fields| {
            if matches!(fields[7], "tradename_of" | "has_tradename") {
                for (brand, ingredient) in [(fields[0], fields[4]), (fields[4], fields[0])] {
                    if let Some((brand, ingredient)) = brands.get_mut(brand).zip(ingredients.get(ingredient))
                    {
                        brand.ingredients.push(ingredient.clone());
                    }
                }
            }
            sink.push(&file.path, place, Item::Lookup)
        })?;
    }
    let mut brands: Vec<Brand> = brands.into_values().collect();
    brands.sort_by_key(|brand| brand.place.row);
    for Brand { file, place, name, ingredients } in brands {
        let ingredients = components.remove(&name).filter(|_| ingredients.is_empty()).unwrap_or(ingredients);
        sink.push(&file, place, drug_name(&name, ingredients.iter().map(String::as_str)))?;
    }
    Ok(())
}

struct Brand {
    file: String,
    place: Place,
    name: String,
    ingredients: Vec<String>,
}

/// The words before the strength, after any leading quantity such as "24 HR".
fn ingredient_in(component: &str) -> String {
    let is_number = |word: &&str| word.parse::<f64>().is_ok();
    let skipped = if component.split(' ').next().is_some_and(|word| is_number(&word)) { 2 } else { 0 };
    component.split(' ').skip(skipped).take_while(|word| !is_number(word)).collect::<Vec<_>>().join(" ")
}

fn for_each_row(
    file: &SourceFile,
    least: usize,
    mut on_row: impl FnMut(Place, &[&str]) -> Result<()>,
) -> Result<()> {
    for_each_line(file, limits::ROW_BYTES, |place, line| match &line.split('|').collect::<Vec<_>>()[..] {
        fields if (least..20).contains(&fields.len()) => on_row(place, fields),
        fields => Err(Error::row(
            &file.path,
            place,
            format!("it has {} fields where RRF has {least} to 19", fields.len()),
        )),
    })
}
