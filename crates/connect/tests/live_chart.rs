//! Reading a chart from a FHIR server on a port of this test's own.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use jiff::tz::TimeZone;
use notewright_chart::Window;
use notewright_connect::Ehr;
use serde_json::{Value, json};

/// The patient is in hospital. The server refuses to search for procedures, and has lost one result.
fn answer(target: &str) -> Option<Value> {
    let of_patient = |kind: &str, id: &str, mut fields: Value| {
        fields["resourceType"] = kind.into();
        fields["id"] = id.into();
        fields["subject"] = json!({"reference": "Patient/p"});
        fields["effectiveDateTime"] = "2024-03-02".into();
        fields
    };
    let to = |address: &str| json!({"reference": address});
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let found = match path {
        "/Patient/p" => return Some(json!({"resourceType": "Patient", "id": "p"})),
        "/Medication/mix" => {
            let ingredient = json!([{"itemReference": to("Medication/part")}]);
            return Some(json!({"resourceType": "Medication", "id": "mix", "ingredient": ingredient}));
        }
        "/Medication/part" => {
            return Some(json!({"resourceType": "Medication", "id": "part", "code": {"text": "Heparin"}}));
        }
        "/Observation/organism" => {
            let members = [to("Observation/tested"), to("Observation/lost")];
            let fields =
                json!({"code": {"text": "Organism"}, "valueString": "E. coli", "hasMember": members});
            return Some(of_patient("Observation", "organism", fields));
        }
        "/Observation/tested" => {
            let fields =
                json!({"code": {"text": "Ampicillin"}, "interpretation": [{"coding": [{"code": "R"}]}]});
            return Some(of_patient("Observation", "tested", fields));
        }
        "/Observation/lost" | "/Procedure" => return None,
        "/Encounter" => {
            json!({"status": "in-progress", "class": {"code": "IMP"}, "period": {"start": "2024-03-01"}})
        }
        "/MedicationRequest" => json!({"status": "active", "medicationReference": to("Medication/mix")}),
        "/MedicationStatement" => {
            json!({"status": "active", "medicationCodeableConcept": {"text": "Aspirin"}})
        }
        "/DiagnosticReport" => {
            json!({"category": [{"coding": [{"code": "MB"}]}], "code": {"text": "Urine culture"},
            "result": [to("Observation/organism")]})
        }
        "/Observation" if query.contains("90778-2") => {
            json!({"code": {"coding": [{"code": "90778-2"}]}, "valueString": "they"})
        }
        _ => return Some(json!({"resourceType": "Bundle"})),
    };
    Some(json!({"resourceType": "Bundle", "entry": [{"resource": of_patient(&path[1..], "1", found)}]}))
}

fn serve() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let (status, body) = answer(head[0].split(' ').nth(1).unwrap())
                .map_or((403, String::new()), |it| (200, it.to_string()));
            write!(
                stream,
                "HTTP/1.1 {status} \r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .unwrap();
        }
    });
    address
}

#[test]
fn references_are_followed_and_what_is_refused_is_reported() {
    let address = serve();
    let config = serde_json::from_value(json!({"fhir_url": address, "client_id": "test"})).unwrap();
    let ehr = Ehr::new(config, &address.parse().unwrap()).unwrap();
    let grant = serde_json::from_value(json!({"access_token": "invented"})).unwrap();
    let live = ehr.read_chart(&grant, "p", Window::All, TimeZone::UTC).unwrap();
    assert_eq!(
        Vec::from_iter(live.gaps.iter().map(ToString::to_string)),
        [
            "Procedures could not be read: the EHR answered with status 403.",
            "Labs that belong to a culture or a panel and could not be fetched: 1."
        ]
    );
    let chart = live.record.chart_at("2024-03-05".parse().unwrap(), Window::All);
    assert_eq!(chart.admitted, "2024-03-01".parse().ok());
    assert_eq!(chart.pronouns.unwrap().to_string(), "they/them");
    assert_eq!([&chart.medications[0].name, &chart.home_medications[0].name], ["Heparin", "Aspirin"]);
    let culture = &chart.microbiology[0];
    assert_eq!(
        [&culture.specimen, &culture.result, &culture.susceptibilities[0].drug],
        ["Urine culture", "E. coli", "Ampicillin"]
    );
}
