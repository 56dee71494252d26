use jiff::civil::date;
use notewright_chart::Patient;
use serde_json::{Value, json};

use crate::client::Client;

fn start() -> Client {
    let client = Client::start();
    crate::inpatient::fill(&mut client.workspace()).unwrap();
    client
}

fn read(client: &Client, mut request: Value) -> Value {
    request["overview"] = true.into();
    client.call("POST /v1/patients/chart", request).ok()
}

fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap()).collect()
}

#[test]
fn a_shifted_record_opens_in_its_last_stay_while_the_orders_run() {
    let reply = read(&start(), json!({ "patient": "2001" }));
    assert_eq!(reply["at"], "2100-03-04T12:00:00");
    assert_eq!(reply["chart"]["medications"], json!(["Oxycodone", "Prednisone", "Furosemide", "Heparin"]));
    let overview = &reply["overview"];
    assert_eq!(overview["medication_groups"], json!(["as_needed", "scheduled", "scheduled", "infusion"]));
    assert_eq!(each(&overview["stays"], "at"), ["2096-05-05T10:00:00", "2100-03-04T12:00:00"]);
    assert_eq!(overview["present"], "2100-03-20T09:00:00");
}

#[test]
fn a_shifted_record_never_opens_after_death() {
    let client = start();
    let mut workspace = client.workspace();
    let mut writer = workspace.writer().unwrap();
    for (id, death) in [("2001", date(2100, 3, 4).at(3, 30, 0, 0)), ("2002", date(2099, 1, 1).at(8, 0, 0, 0))]
    {
        let known = client.workspace().patient(id).unwrap().unwrap().patient;
        writer.put_patient(&Patient { death: Some(death), ..known }).unwrap();
    }
    writer.commit().unwrap();
    assert_eq!(read(&client, json!({ "patient": "2001" }))["at"], "2100-03-04T03:30:00");
    assert_eq!(read(&client, json!({ "patient": "2002" }))["at"], "2099-01-01T08:00:00");
}

#[test]
fn a_signed_note_follows_the_whole_record_and_not_the_chart_that_opened() {
    let client = start();
    let draft =
        json!({ "patient": "2001", "note_type": "Progress", "text": "K 4.8 at the visit.", "revision": 0 });
    client.call("PUT /v1/drafts/a", draft).ok();
    let signed = client.call("POST /v1/drafts/a/sign", json!({ "revision": 1 })).ok();
    assert_eq!(signed["signed_at"], "2100-03-20T09:00:00");
    assert!(!read(&client, json!({ "patient": "2001" })).to_string().contains("4.8"));
    let latest = read(&client, json!({ "patient": "2001", "latest": true }));
    assert_eq!(latest["chart"]["notes"][19]["text"], "K 4.8 at the visit.");
}

#[test]
fn changes_count_from_the_last_note_that_is_no_nurses_and_no_addendum() {
    let overview = &read(&start(), json!({ "patient": "2001" }))["overview"];
    assert_eq!([&overview["since"], &overview["since_note"]], ["2100-03-03T10:00:00", "Progress"]);
    let changes: Vec<_> =
        each(&overview["changes"], "kind").into_iter().zip(each(&overview["changes"], "text")).collect();
    let expected = [
        ("critical", "Potassium 6.3, from 4.9."),
        ("culture", "Urine (2100-03-02): Escherichia coli."),
        ("rose", "Creatinine 1.9, from 1.1."),
        ("started", "Heparin 900 units/h IV continuous started."),
        ("changed", "Furosemide 40 mg PO daily, changed from 80 mg IV BID."),
        ("held", "Metformin 500 mg PO BID held."),
        ("stopped", "Lisinopril 10 mg PO daily stopped."),
        ("brief", "Magnesium sulfate 2 g IV once was ordered and has ended."),
    ];
    assert_eq!(changes, expected);
}

#[test]
fn an_order_that_stops_beside_another_of_its_drug_says_so() {
    let overview = &read(&start(), json!({ "patient": "2001", "at": "2096-05-03T11:00" }))["overview"];
    let expected = ["Cefazolin 1 g IV daily stopped; Cefazolin 2 g IV q8h continues."];
    assert_eq!(each(&overview["changes"], "text"), expected);
}

#[test]
fn without_a_note_in_the_stay_changes_are_those_of_a_day_and_none_is_from_later() {
    let overview = &read(&start(), json!({ "patient": "2001", "at": "2100-03-03T09:30" }))["overview"];
    assert_eq!([&overview["since"], &overview["since_note"]], [&json!("2100-03-02T09:30:00"), &Value::Null]);
    assert_eq!(each(&overview["changes"], "text"), ["Potassium 4.9, from 4.2."]);
    assert_eq!(overview["vital_ranges"], json!([]));
}

#[test]
fn a_vital_signs_range_covers_the_day_and_its_ends_are_on_the_chart() {
    let reply = read(&start(), json!({ "patient": "2001" }));
    let values = each(&reply["chart"]["vitals"], "value");
    assert_eq!((values.len(), &values[..3]), (14, &["128", "71", "78"][..]));
    let pulse =
        json!({ "name": "Heart rate", "range": "71-128", "latest": "89", "unit": "/min", "critical": false });
    assert_eq!(reply["overview"]["vital_ranges"], json!([pulse]));
}

#[test]
fn says_what_the_window_cut_and_gives_the_rest() {
    let client = start();
    let cuts = |request| read(&client, request)["overview"]["cuts"].clone();
    assert_eq!(
        cuts(json!({ "patient": "2001" }))[0],
        json!({ "section": "notes", "shown": 20, "total": 23 })
    );
    assert_eq!(cuts(json!({ "patient": "2002" })), json!([{ "section": "labs", "shown": 0, "total": 1 }]));
    assert_eq!(cuts(json!({ "patient": "2001", "window": "all" })), json!([]));
    let all = read(&client, json!({ "patient": "2002", "window": "all" }));
    assert_eq!(all["chart"]["labs"][0]["value"], "141");
}

#[test]
fn a_window_must_be_one_and_goes_with_a_patient() {
    let client = start();
    let status = |route, request| client.call(route, request).status;
    assert_eq!(status("POST /v1/patients/chart", json!({ "patient": "2001", "window": "soon" })), 400);
    assert_eq!(status("POST /v1/notes", json!({ "note_type": "", "chart": {}, "window": "all" })), 400);
    assert_eq!(status("POST /v1/notes", json!({ "note_type": "", "patient": "2001", "window": "all" })), 200);
}
