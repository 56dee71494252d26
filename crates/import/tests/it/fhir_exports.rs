//! Nothing of the public FHIR exports is dropped in silence.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use notewright_chart::{Kind, Window};
use serde_json::Value;

use crate::fhir_chart::cultures;
use crate::site::Site;

fn data(folder: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("NOTEWRIGHT_DATA").expect("NOTEWRIGHT_DATA is not set")).join(folder)
}

/// Every resource under the folder, found without the importer.
fn resources(folder: &Path) -> Vec<Value> {
    fn unpack(mut value: Value, found: &mut Vec<Value>) {
        if value["resourceType"] != "Bundle" {
            return found.push(value);
        }
        for entry in value["entry"].as_array_mut().into_iter().flatten() {
            unpack(entry["resource"].take(), found);
        }
    }
    let mut found = Vec::new();
    for file in walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path()) {
        if file.extension().is_some_and(|extension| extension == "gz") {
            let mut json = String::new();
            flate2::read::MultiGzDecoder::new(std::fs::File::open(file).unwrap())
                .read_to_string(&mut json)
                .unwrap();
            serde_json::Deserializer::from_str(&json)
                .into_iter()
                .for_each(|value| unpack(value.unwrap(), &mut found));
        }
    }
    found
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn every_resource_is_stored_or_counted_and_every_result_is_on_its_chart() {
    for (folder, results) in [("synthea-bundles", 13_107), ("synthea-bulk", 0)] {
        let (mut site, resources) = (Site::new(), resources(&data(folder)));
        let summary = site.import_path(&data(folder)).unwrap();
        let counts = site.workspace.counts().unwrap();
        let stored = counts.patients + Kind::ALL.into_iter().map(|kind| counts.of(kind)).sum::<u64>();
        assert_eq!(stored + summary.lookups + summary.left_out.values().sum::<u64>(), resources.len() as u64);
        let lookups = resources.iter().filter(|it| match it["resourceType"].as_str().unwrap() {
            "Encounter" => it["class"]["code"] != "IMP",
            other => ["Medication", "Practitioner"].contains(&other),
        });
        assert_eq!(summary.lookups, lookups.count() as u64);

        let mut by_patient: BTreeMap<&str, Vec<&Value>> = BTreeMap::new();
        for resource in &resources {
            if matches!(
                resource["category"][0]["coding"][0]["code"].as_str(),
                Some("laboratory" | "vital-signs")
            ) {
                let patient =
                    resource["subject"]["reference"].as_str().unwrap().rsplit([':', '/']).next().unwrap();
                by_patient.entry(patient).or_default().push(resource);
            }
        }
        assert_eq!(by_patient.values().map(Vec::len).sum::<usize>(), results);
        for (patient, observations) in by_patient {
            let key = site.workspace.patient(patient).unwrap().unwrap().key;
            let chart = site.workspace.chart(key, "2100-01-01".parse().unwrap(), Window::All).unwrap();
            let measured = chart.labs.iter().chain(&chart.vitals).map(|it| (it.time, &it.value));
            let shown: Vec<_> =
                measured.chain(chart.microbiology.iter().map(|it| (it.time, &it.result))).collect();
            for observation in observations {
                let instant = observation["effectiveDateTime"].as_str().unwrap().parse().unwrap();
                let time = Some(site.workspace.wall_clock(instant).unwrap());
                let is_its_value = |value: &str| match observation["valueQuantity"]["value"].as_f64() {
                    Some(number) => {
                        value.parse().is_ok_and(|shown: f64| (shown - number).abs() <= number.abs() * 1e-9)
                    }
                    None => observation.to_string().contains(value.split('/').next().unwrap()),
                };
                assert!(shown.iter().any(|it| it.0 == time && is_its_value(it.1)), "{}", observation["id"]);
            }
        }
    }
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn hl7s_culture_has_its_susceptibilities() {
    let bundle = std::fs::read(data("fhir-examples/Bundle-micro.json")).unwrap();
    let patient = crate::fhir::patient("example").to_string().into_bytes();
    let site = Site::with(&[("micro.json", bundle), ("patient.json", patient)]);
    let key = site.workspace.patient("example").unwrap().unwrap().key;
    let chart = site.workspace.chart(key, "2100-01-01".parse().unwrap(), Window::All).unwrap();
    let cultures = cultures(&chart);
    assert!(
        cultures.iter().any(|it| it.contains("Staphylococcus aureus, Ampicillin R, Cefazolin S")),
        "{cultures:?} {:?}",
        chart.labs
    );
}
