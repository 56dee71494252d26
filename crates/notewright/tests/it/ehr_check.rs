use notewright_test_ehr::{TestEhr, Vendor};

use crate::site::Site;

#[test]
fn the_check_fails_until_launch_reading_and_write_back_can_work() {
    let (site, ehr) = (Site::empty(), TestEhr::start(Vendor::OpenEmr));
    let check = |setting: &str, status| {
        let table = format!(
            "public_url = 'https://notes.example'\n[[ehr]]\nfhir_url = '{}'\nclient_id = 'notes'\n{setting}",
            ehr.base
        );
        site.check(&["ehr", "check", "--config", &site.write("config.toml", &table)], status)
    };
    let report = check("", 1);
    assert!(
        report.contains("Launch: will not work") && report.contains(r#"Set `vendor = "openemr"`"#),
        "{report}"
    );
    assert!(report.contains("redirect address https://notes.example/callback"), "{report}");
    assert!(check("vendor = 'openemr'", 0).contains("Doses given will be missing"));
    ehr.state().takes_notes = false;
    assert!(check("vendor = 'openemr'", 1).contains("Write-back: will not work"));
    assert!(!site.workspace().exists());
}

#[test]
fn the_check_asks_for_the_setting_that_the_addresses_come_from() {
    let (site, ehr) = (Site::empty(), TestEhr::start(Vendor::OpenEmr));
    let table = format!("[[ehr]]\nfhir_url = '{}'\nclient_id = 'notes'\nvendor = 'openemr'", ehr.base);
    let report = site.check(&["ehr", "check", "--config", &site.write("config.toml", &table)], 0);
    assert!(report.contains("Set `public_url`"), "{report}");
}
