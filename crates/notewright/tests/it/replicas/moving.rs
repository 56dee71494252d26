//! Reaching PostgreSQL, setting it up, and moving a workspace in and out.

use std::process::Command;

use serde_json::{Value, json};

use super::cluster::{Cluster, PASSWORD};
use crate::running::Running;

fn create_database(cluster: &Cluster, name: &str) -> String {
    let mut psql = Command::new("psql");
    assert!(
        psql.args([&cluster.url("postgres"), "-qc", &format!("CREATE DATABASE {name}")])
            .status()
            .unwrap()
            .success()
    );
    cluster.url(name)
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_workspace_moves_in_whole_and_comes_out_whole_in_a_backup() {
    let cluster = Cluster::new();
    let (site, first, second) = (&cluster.site, cluster.url("postgres"), create_database(&cluster, "second"));
    let rows: String = (0..9).map(|id| format!("{id},2021-03-04,Walks with a cane as ever.\n")).collect();
    site.check(&["import", &site.write("notes.csv", &format!("patient,date,text\n{rows}"))], 0);
    site.check(&["learn", "--model", &site.path("model")], 0);
    site.check(&["token", "create", "lab"], 0);
    let server = Running::start(site, &[]);
    server.save("unsigned", "Half written, with é, 😀 and \u{0}");
    server.save("signed", "Well.");
    server.call("POST", "/v1/drafts/signed/sign", json!({ "revision": 1 }));
    super::cluster::wait_until(|| {
        server.call("GET", "/v1/drafts/signed", Value::Null)["delivery"]["state"] == "delivered"
    });
    assert!(site.remarks(&["move", "--database", &first], 1).contains("is in use"));
    drop(server);
    let state = |place: &[&str]| {
        let (server, run) =
            (Running::start(site, place), |command: &[&str]| site.json(&[command, place].concat()));
        let drafts =
            ["unsigned", "signed"].map(|id| server.call("GET", &format!("/v1/drafts/{id}"), Value::Null));
        let (status, chart) = (run(&["status"]), run(&["chart", "1", "--window", "all"]));
        json!([drafts, status["notes"], status["learned"], chart["notes"]])
    };
    let before = state(&[]);
    let checkpoint = site.check(&["audit", "verify"], 0).split_whitespace().last().unwrap().to_owned();

    site.check(&["move", "--database", &first], 0);
    assert!(site.remarks(&["move", "--database", &second], 1).contains("has moved"));
    let other = site.path("other");
    site.check(&["import", &site.path("notes.csv"), "--workspace", &other], 0);
    assert!(site.remarks(&["move", "--workspace", &other, "--database", &first], 1).contains("already"));
    let (cache, backup, files) = (site.path("cache"), site.path("backup"), site.path("files"));
    assert!(site.check(&["token", "list", "--workspace", &cache, "--database", &first], 0).contains("lab"));
    for command in [
        &["backup", &backup][..],
        &["chart", "1"],
        &["status"],
        &["audit", "verify"],
        &["token", "create", "b"],
    ] {
        assert!(site.remarks(command, 1).contains("give --database"));
        assert!(site.remarks(&[command, &["--workspace", &cache]].concat(), 1).contains("give --database"));
    }
    site.check(&["backup", &backup, "--workspace", &cache, "--database", &first], 0);
    site.check(&["restore", &backup, "--workspace", &files], 0);
    site.check(&["restore", &backup, "--workspace", &cache, "--database", &second], 0);
    for place in [
        &["--workspace", &cache, "--database", &first][..],
        &["--workspace", &cache, "--database", &second],
        &["--workspace", &files],
    ] {
        assert_eq!(state(place), before, "{place:?}");
        site.check(&[&["audit", "verify", "--checkpoint", &checkpoint], place].concat(), 0);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn programs_that_start_together_set_the_database_up_once() {
    let cluster = Cluster::new();
    std::thread::scope(|scope| {
        for id in 0..4 {
            let cluster = &cluster;
            let notes = cluster
                .site
                .write(&format!("notes{id}.csv"), &format!("patient,date,text\n{id},2021-03-04,Well.\n"));
            scope.spawn(move || cluster.run(&["import", &notes]));
        }
    });
    assert_eq!(cluster.site.json(&["status", "--database", &cluster.url("postgres")])["notes"], 4);
    assert!(cluster.run(&["audit", "verify"]).contains("intact"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_certificate_is_verified_and_no_error_shows_the_password() {
    let cluster = Cluster::new();
    let (site, url) = (&cluster.site, cluster.url("postgres"));
    let (notes, trusted) =
        (site.write("notes.csv", "patient,date,text\n1,2021-03-04,Well.\n"), site.path("certificate.pem"));
    site.check(&["import", &notes, "--database", &format!("{url}?sslrootcert={trusted}")], 0);
    let mut status = site.command(env!("CARGO_BIN_EXE_notewright"));
    status.args(["status", "--database", &url.replace(&format!(":{PASSWORD}"), "")]);
    assert!(status.env("PGPASSWORD", PASSWORD).output().unwrap().status.success());
    for (url, cause) in [
        (format!("{url}?sslmode=require"), "certificate"),
        (format!("{}?sslrootcert={trusted}", url.replace("127.0.0.1", "localhost")), "certificate"),
        (url.replace(PASSWORD, &format!("{PASSWORD}3")), "password authentication failed"),
        (url.replace(PASSWORD, &format!("a@{PASSWORD}")), "percent-encoded"),
        (url.replace(&format!(":{PASSWORD}"), ""), "cannot be used"),
        (format!("{url}x"), "does not exist"),
    ] {
        let config = site.write("wrong.toml", &format!("database = '{url}'"));
        for option in [["--database", &url], ["--config", &config]] {
            let output =
                site.command(env!("CARGO_BIN_EXE_notewright")).arg("status").args(option).output().unwrap();
            let error = String::from_utf8(output.stderr).unwrap();
            assert!(
                !output.status.success() && error.contains(cause) && !error.contains(PASSWORD),
                "{error}"
            );
        }
    }
}
