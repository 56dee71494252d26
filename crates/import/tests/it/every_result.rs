//! Each row of results in the public exports is on a chart, or in the list of rows left out.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;

use jiff::civil::DateTime;
use notewright_chart::{Chart, Window};

use crate::real_data::{data, import};
use crate::site::Site;

type Row = HashMap<String, String>;

struct Export {
    site: Site,
    /// By file and row.
    left_out: HashMap<(String, usize), String>,
}

impl Export {
    fn of(folder: &str) -> Export {
        let (site, summary) = import(folder);
        let mut left_out = HashMap::new();
        for run in
            rows(File::open(summary.report.unwrap()).unwrap()).iter().filter(|it| !it["first_row"].is_empty())
        {
            let file = run["file"].rsplit(['/', '\\', ':']).next().unwrap();
            for row in run["first_row"].parse().unwrap()..=run["last_row"].parse().unwrap() {
                left_out.insert((file.to_owned(), row), run["reason"].clone());
            }
        }
        Export { site, left_out }
    }

    /// How many rows are on a chart. A row that is left out for want of a result must have no figure and no flag.
    fn check(&self, file: &str, source: impl Read, is_on: impl Fn(&Row, &Chart) -> bool) -> usize {
        let (mut charts, mut found) = (HashMap::new(), 0);
        for (row, number) in rows(source).iter().zip(2..) {
            if let Some(reason) = self.left_out.get(&(file.to_owned(), number)) {
                let has_result = !cell(row, "valuenum value_as_number flag ab_name").is_empty();
                assert!(!has_result || reason.contains("analyser"), "{file}, row {number}: {reason}");
                continue;
            }
            let chart = charts.entry(cell(row, "subject_id person_id").to_owned()).or_insert_with_key(|id| {
                let patient = self.site.workspace.patient(id).unwrap().unwrap().key;
                self.site.workspace.chart(patient, "2300-01-01".parse().unwrap(), Window::All).unwrap()
            });
            assert!(is_on(row, chart), "{file}, row {number}: {row:?}");
            found += 1;
        }
        found
    }

    fn check_gzipped(&self, path: &str, is_on: impl Fn(&Row, &Chart) -> bool) -> usize {
        let source = flate2::read::GzDecoder::new(File::open(data().join(path)).unwrap());
        self.check(path.rsplit('/').next().unwrap(), source, is_on)
    }
}

fn rows(source: impl Read) -> Vec<Row> {
    let mut reader = csv::Reader::from_reader(source);
    let headers: Vec<String> = reader.headers().unwrap().iter().map(str::to_lowercase).collect();
    reader
        .records()
        .map(|row| headers.iter().cloned().zip(row.unwrap().iter().map(|it| it.trim().to_owned())).collect())
        .collect()
}

/// The first of these cells that is filled.
fn cell<'a>(row: &'a Row, names: &str) -> &'a str {
    names.split(' ').filter_map(|name| row.get(name)).find(|it| !it.is_empty()).map_or("", String::as_str)
}

fn time(row: &Row) -> Option<DateTime> {
    cell(row, "charttime chartdate measurement_datetime").parse().ok()
}

fn has_value(row: &Row, chart: &Chart) -> bool {
    let time = time(row);
    let values = chart.labs.iter().chain(&chart.vitals).filter(|it| it.time == time).map(|it| &it.value);
    let mut values =
        values.chain(chart.microbiology.iter().filter(|it| it.time == time).map(|it| &it.result));
    let number = cell(row, "valuenum value_as_number").parse::<f64>().ok();
    values.any(|value| match cell(row, "value result_value value_source_value") {
        written if value == written => true,
        _ if number.is_some() => value.split('/').any(|part| part.parse().ok() == number),
        _ if value == "abnormal" => cell(row, "flag") == "abnormal",
        written => {
            let first_word = value.split([' ', '.']).next().unwrap();
            written.starts_with(value) || cell(row, "comments").contains(first_word)
        }
    })
}

fn has_culture(row: &Row, chart: &Chart) -> bool {
    let time = time(row);
    let mut cultures =
        chart.microbiology.iter().filter(|it| it.time == time && it.specimen == row["spec_type_desc"]);
    cultures.any(|culture| {
        let says = |words: &str| culture.result.to_uppercase().contains(&words.to_uppercase());
        let tested = |drug| {
            culture
                .susceptibilities
                .iter()
                .any(|it| it.drug == drug && it.result.letter() == row["interpretation"])
        };
        let stained = ["GRAM POSITIVE", "GRAM NEGATIVE", "YEAST"]
            .into_iter()
            .filter(|it| cell(row, "comments").contains(it));
        says(&row["org_name"])
            && (row["ab_name"].is_empty() || tested(row["ab_name"].as_str()))
            && (!cell(row, "test_name").to_uppercase().contains("STAIN") || stained.into_iter().all(says))
    })
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn mimic_iii() {
    let export = Export::of("mimic-iii-demo");
    let labs = export.check_gzipped("mimic-iii-demo/LABEVENTS.csv.gz", has_value);
    assert_eq!(
        [labs, export.check_gzipped("mimic-iii-demo/MICROBIOLOGYEVENTS.csv.gz", has_culture)],
        [75_277, 1_975]
    );
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn mimic_iv() {
    let export = Export::of("mimic-iv-demo");
    let [labs, vitals] = ["labevents", "omr"]
        .map(|it| export.check_gzipped(&format!("mimic-iv-demo/hosp/{it}.csv.gz"), has_value));
    let cultures = export.check_gzipped("mimic-iv-demo/hosp/microbiologyevents.csv.gz", has_culture);
    assert_eq!([labs, vitals, cultures], [102_450, 2_964, 2_714]);

    let values = |patient, test: &str| {
        let key = export.site.workspace.patient(patient).unwrap().unwrap().key;
        let labs = export.site.workspace.chart(key, "2300-01-01".parse().unwrap(), Window::All).unwrap().labs;
        labs.into_iter().filter(|it| it.name == test).map(|it| it.value).collect::<Vec<_>>()
    };
    assert!(values("10002930", "Cocaine, Urine").contains(&"POS".to_owned()));
    assert_eq!(values("10014354", "Troponin T").last().unwrap(), "<0.01");
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn omop() {
    let mut archive =
        zip::ZipArchive::new(File::open(data().join("omop-synthea/Synthea27Nj_5.4.zip")).unwrap()).unwrap();
    let name =
        archive.file_names().flatten().find(|it| it.ends_with("MEASUREMENT.csv")).unwrap().into_owned();
    assert_eq!(
        Export::of("omop-synthea").check("MEASUREMENT.csv", archive.by_name(&name).unwrap(), has_value),
        9_155
    );
}
