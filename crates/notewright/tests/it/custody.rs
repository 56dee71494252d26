//! `audit`, `backup`, `restore` and `encrypt`, through the binary and beside a running server.

use serde_json::{Value, json};

use crate::running::Running;
use crate::site::{Site, holds};

fn site() -> Site {
    let site = Site::empty();
    std::fs::create_dir(site.path("model")).unwrap();
    notewright_model::tiny::write_checkpoint(site.path("model").as_ref(), &[" zebra"]).unwrap();
    let rows: String = ["1", "2", "=3"].map(|id| format!("{id},2031-03-04,Kicked by a zebra.\n")).concat();
    site.check(
        &["import", &site.write("zebra_notes.csv", &format!("patient,date,text\n{rows}4,2031-03-04,\n"))],
        0,
    );
    site
}

#[test]
fn a_backup_taken_while_notes_are_signed_restores_whole_and_without_tokens() {
    let (site, backup, restored) = (site(), "backup", "restored");
    let (backup, restored) = (site.path(backup), site.path(restored));
    site.check(&["learn", "--model", &site.path("model")], 0);
    site.check(&["token", "create", "lab"], 0);
    let server = Running::start(&site, &[]);
    server.save("unsigned", "Half written");
    std::thread::scope(|scope| {
        let copying = scope.spawn(|| site.check(&["backup", &backup], 0));
        for number in (0..).take_while(|_| !copying.is_finished()) {
            server.save(&number.to_string(), &format!("Signed {number}"));
            server.call("POST", &format!("/v1/drafts/{number}/sign"), json!({ "revision": 1 }));
        }
    });
    site.check(&["backup", &backup], 1);
    site.check(&["restore", &backup], 1);
    site.check(&["restore", &site.path("model"), "--workspace", &restored], 1);
    site.check(&["restore", &backup, "--workspace", &restored], 0);

    let copy = Running::start(&site, &["--workspace", &restored]);
    assert_eq!(copy.call("GET", "/v1/drafts/unsigned", Value::Null)["text"], "Half written");
    let drafts = || {
        copy.call("POST", "/v1/drafts/search", json!({ "patient": "1" }))["drafts"]
            .as_array()
            .unwrap()
            .clone()
    };
    while drafts().iter().any(|it| it["delivery"]["state"] == "waiting") {}
    let signed = drafts().iter().filter(|it| it["signed"] == true).count();
    assert_eq!(site.json(&["status", "--workspace", &restored])["notes"], 3 + signed);
    assert!(site.check(&["audit", "verify", "--workspace", &restored], 0).contains("intact"));
    assert_eq!(site.check(&["token", "list", "--workspace", &restored], 0), "");
    assert!(holds(format!("{restored}/learned.sqlite").as_ref(), "zebra"));
}

#[test]
fn an_encrypted_workspace_and_its_backup_show_nothing_without_the_key() {
    let (site, wrong) = (site(), "0".repeat(64));
    let (key, wrong, model) = (site.path("key"), site.write("wrong", &wrong), site.path("model"));
    let with_key =
        |arguments: &[&str], status| site.check(&[arguments, &["--key-file", &key]].concat(), status);
    site.check(&["learn", "--model", &model], 0);
    let server = Running::start(&site, &[]);
    server.save("old", "A zebra from before");
    with_key(&["encrypt"], 1);
    drop(server);
    assert!(holds(&site.workspace(), "zebra"));
    site.check(&["encrypt", "--key-file", &site.path("workspace/key")], 1);
    with_key(&["encrypt"], 0);
    with_key(&["encrypt"], 0);

    let server = Running::start(&site, &["--key-file", &key]);
    assert_eq!(server.call("GET", "/v1/drafts/old", Value::Null)["text"], "A zebra from before");
    server.save("new", "A zebra from after");
    with_key(&["import", &site.path("zebra_notes.csv")], 0);
    with_key(&["learn", "--model", &model], 0);
    with_key(&["train", "--model", &model, "--steps", "1"], 1);
    with_key(&["backup", &site.path("backup")], 0);
    for folder in ["workspace", "backup"].map(|name| site.path(name)) {
        assert!(!holds(folder.as_ref(), "zebra") && !holds(folder.as_ref(), "sqlite format"));
        site.check(&["status", "--workspace", &folder], 1);
        site.check(&["status", "--workspace", &folder, "--key-file", &wrong], 1);
        assert!(with_key(&["chart", "1", "--workspace", &folder], 0).contains("zebra"));
        with_key(&["audit", "verify", "--workspace", &folder], 0);
    }
    with_key(&["forget", "2"], 0);
}

#[test]
fn the_audit_report_filters_by_patient_user_and_period_and_defuses_formulas() {
    let site = site();
    site.check(&["chart", "=3"], 0);
    Running::start(&site, &[]).save("a", "zebra");
    let actions = |filter: &[&str]| {
        let lines = site.check(&[&["audit", "report", "--json"], filter].concat(), 0);
        lines
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["action"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        actions(&["--from", "2020-01-01", "--to", "2999-01-01T08:00"]),
        ["run_command", "open_chart", "save_note"]
    );
    assert_eq!(actions(&["--patient", "=3"]), ["open_chart"]);
    assert_eq!(actions(&["--user", "local"]), ["save_note"]);
    assert_eq!(actions(&["--to", &jiff::Timestamp::now().strftime("%F").to_string()]).len(), 3);
    assert!(actions(&["--to", "2020-01-01"]).is_empty() && actions(&["--from", "2999-01-01"]).is_empty());
    assert!(site.check(&["audit", "report", "--csv"], 0).contains(",open_chart,'=3,"));

    std::fs::remove_file(site.workspace().join("audit.seal")).unwrap();
    site.check(&["audit", "verify"], 1);
    assert!(site.check(&["audit", "report"], 1).contains("save_note"));
}

#[cfg(unix)]
#[test]
fn sigterm_stops_the_server_whose_log_is_json_without_patient_data() {
    let site = site();
    let mut server = Running::start(&site, &["--config", &site.write("site.toml", "log = 'trace'")]);
    server.save("zebra", "zebra");
    site.command("sh").args(["-c", &format!("kill -TERM {}", server.process.id())]).status().unwrap();
    let log = std::io::read_to_string(server.process.stderr.take().unwrap()).unwrap();
    assert!(server.process.wait().unwrap().success() && !log.contains("zebra"));
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["route"] == "/v1/drafts/{id}"));
    let checkpoint = lines.iter().rev().find_map(|line| line["checkpoint"].as_str()).unwrap();
    assert!(site.check(&["audit", "verify", "--checkpoint", checkpoint], 0).contains(checkpoint));
}
