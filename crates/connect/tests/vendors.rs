//! Launching, reading and checking against servers that behave as each vendor's documents say.

use jiff::tz::TimeZone;
use notewright_chart::{Chart, Window, wall_clock};
use notewright_connect::readiness::Readiness;
use notewright_connect::{Callback, Ehr, EhrConfig, Gap, Launched, LiveChart, Obstacle};
use notewright_test_ehr::{Answer, EARLIER_NOTES, Fault, PATIENT, TestEhr, Vendor};

fn config(server: &TestEhr, settings: &str) -> EhrConfig {
    toml::from_str(&format!("fhir_url = '{}'\nclient_id = 'notes'\n{settings}", server.base)).unwrap()
}

fn named(vendor: Vendor) -> String {
    format!("vendor = '{}'\n", vendor.name())
}

fn launch(server: &TestEhr, settings: &str) -> Result<(Ehr, Launched), String> {
    let ehr = Ehr::new(config(server, settings), &server.base.parse().unwrap()).unwrap();
    let redirect = ehr.begin(&server.base, "Ann").unwrap();
    let launched =
        ehr.finish(Callback { code: server.authorize(&redirect.url)?, verifier: redirect.verifier });
    Ok((ehr, launched.unwrap()))
}

fn read(server: &TestEhr, settings: &str) -> (Chart, Vec<Gap>) {
    let (ehr, launched) = launch(server, settings).unwrap();
    let LiveChart { record, gaps, .. } =
        ehr.read_chart(&launched.grant, PATIENT, Window::default(), TimeZone::UTC).unwrap();
    (record.chart_at(wall_clock(jiff::Timestamp::now(), &TimeZone::UTC), Window::default()), gaps)
}

#[test]
fn each_vendors_chart_is_read_whole_with_no_request_refused() {
    for vendor in Vendor::ALL {
        let server = TestEhr::start(vendor);
        let (chart, gaps) = read(&server, &named(vendor));
        assert_eq!(gaps, [], "{vendor:?}");
        assert_eq!((&chart.problems[..], &chart.allergies[..]), (&["Asthma".to_owned()][..], &[][..]));
        assert_eq!(chart.medications[0].name, "Heparin");
        assert!(
            EARLIER_NOTES.iter().all(|text| chart.notes.iter().any(|it| it.text.contains(text))),
            "{chart:?}"
        );
        let searches =
            |kind: &str| server.state().requests.iter().filter(|it| it.path.ends_with(kind)).count();
        assert!(
            searches("/DocumentReference") == 1 && searches("/MedicationAdministration") <= 1,
            "{vendor:?}"
        );
    }
}

#[test]
fn the_standard_profile_is_refused_where_scopes_differ_and_the_check_says_so() {
    for vendor in Vendor::ALL {
        let server = TestEhr::start(vendor);
        let [own, standard] =
            [named(vendor), String::new()].map(|it| Readiness::of(&config(&server, &it)).unwrap());
        assert!(server.state().requests.iter().all(|it| !it.headers.contains_key("authorization")));
        assert!([own.launch, own.reading, own.writing].iter().all(|it| it.faults.is_empty()), "{vendor:?}");
        let is_strict = matches!(vendor, Vendor::Oracle | Vendor::OpenEmr);
        assert_eq!(launch(&server, "").err(), is_strict.then(|| "invalid_scope".to_owned()));
        assert_eq!(standard.launch.faults.concat().contains("patient/DocumentReference.c"), is_strict);
        let advice = format!("vendor = \"{}\"", vendor.name());
        assert_eq!(standard.launch.remarks.concat().contains(&advice), vendor != Vendor::Standard);
    }
}

#[test]
fn another_version_of_fhir_can_be_neither_read_nor_written() {
    let server = TestEhr::start(Vendor::Standard);
    server.state().fhir_version = "3.0.1";
    let found = Readiness::of(&config(&server, "")).unwrap();
    assert!([found.reading, found.writing].iter().all(|it| it.faults.concat().contains("FHIR 3.0.1")));
}

#[test]
fn a_search_that_is_refused_gives_way_to_the_next_and_a_site_can_set_its_own() {
    let server = TestEhr::start(Vendor::Epic);
    server.set_fault(|it| match it.parameter("category") {
        Some("clinical-note") => Fault::Answers(Answer::refusal(400, "unknown category")),
        _ => Fault::None,
    });
    assert_eq!(read(&server, "vendor = 'epic'").0.notes.len(), 2);
    read(&server, "vendor = 'epic'\nnote_page_size = 7\nsearches.notes = ['type=a|b&_count={count}']");
    let is_asked = |it: &notewright_test_ehr::Request| {
        (it.parameter("type"), it.parameter("_count")) == (Some("a|b"), Some("7"))
    };
    assert!(server.state().requests.iter().any(is_asked));
}

#[test]
fn attachments_elsewhere_are_fetched_only_from_a_named_origin_and_without_the_token() {
    let server = TestEhr::start(Vendor::Standard);
    let origin = server.move_attachments();
    assert_eq!(read(&server, "").1, [Gap::NoteTexts(2)]);
    assert!(server.state().requests.iter().all(|it| !it.path.starts_with("/presigned")));
    assert_eq!(read(&server, &format!("attachment_origins = ['{origin}']")).0.notes.len(), 2);
}

#[test]
fn what_would_keep_a_note_out_is_known_from_the_launch() {
    let server = TestEhr::start(Vendor::Epic);
    let obstacles = |note_type: &str| {
        let (ehr, launched) =
            launch(&server, "vendor = 'epic'\nnote_codes.'Wound care' = '11506-3'").unwrap();
        ehr.obstacles(note_type, &launched.context)
    };
    assert!(["Progress Note", "H&P addendum", "WOUND CARE"].iter().all(|it| obstacles(it).is_empty()));
    assert!(["Pre-discharge huddle", "Radiology"].iter().all(|it| obstacles(it) == [Obstacle::NoCode]));
    server.state().takes_notes = false;
    assert_eq!(obstacles("Progress"), [Obstacle::NoCreate]);
    server.state().encounter = None;
    server.state().grants_writing = false;
    assert_eq!(obstacles("Progress"), [Obstacle::NoWriteScope, Obstacle::NoEncounter]);
}
