//! Records that may be one person's, and record numbers given for ids.

use notewright_store::Workspace;

use crate::site::Site;

const HEADER: &str = "patient_id,name,sex,dob,mrn\n";
const PATIENTS: &str = "P1,Harold Quimby,M,1950-03-04,123-45-67\n\
    P2,Hal Tarn,M,1951-01-01,1234567\n\
    P3,\"QUIMBY, HAROLD J\",M,1950-03-04,998\n\
    twin,Gerald Quimby,M,1950-03-04,123-45-68\n\
    U1,Unknown,M,1900-01-01,000000\n\
    U2,Unknown,M,1900-01-01,000000\n";

fn import(site: &Site, rows: &str, options: &[&str]) -> String {
    site.check(&[&["import", &site.write("patients.csv", &format!("{HEADER}{rows}"))], options].concat(), 0)
}

fn site() -> Site {
    let site = Site::empty();
    import(&site, PATIENTS, &[]);
    site
}

#[test]
fn an_import_names_the_probable_duplicates_of_its_own_patients() {
    let site = Site::empty();
    assert!(import(&site, PATIENTS, &[]).contains("birth: 2\n  P1 and P2\n  P1 and P3\n"));
    assert!(import(&site, "P4,Bo Orl,F,1980-01-01,00 9.98\n", &[]).contains("birth: 1\n  P3 and P4\n"));
    let west = ["--prefix", "west"];
    assert!(!import(&site, "1,Cy Pem,F,1970-01-01,998\n", &west).contains("one person"));
    assert!(import(&site, "2,Bo Vexley,F,1980-01-01,9-98\n", &west).contains("P4 and west:2"));
    let crowd: String = (0..17).map(|id| format!("D{id},John Doe,M,1900-01-01,11111\n")).collect();
    assert!(!import(&site, &crowd, &[]).contains("one person"));
}

#[test]
fn merged_records_are_one_and_keep_their_marks() {
    let site = site();
    let mut workspace = Workspace::open(site.workspace()).unwrap();
    let mut writer = workspace.writer().unwrap();
    writer.begin_export(notewright_store::Export { same_patients: true, ..Default::default() }).unwrap();
    writer.merge_patient("P1", "P2").unwrap();
    writer.commit().unwrap();
    for (id, other) in [("P2", "P3"), ("P3", "P2")] {
        let key = workspace.patient(id).unwrap().unwrap().key;
        assert_eq!(workspace.probable_duplicates(key).unwrap(), [other]);
    }
}

#[test]
fn forget_names_the_records_that_remain() {
    let site = site();
    assert!(site.check(&["forget", "P1"], 0).contains("birth: P2, P3."));
    assert!(site.check(&["forget", "P1"], 0).contains("birth: P2."));
    assert!(!site.check(&["forget", "twin"], 0).contains("records remain"));
    assert_eq!(site.json(&["status"])["patients"], 4);
}

#[test]
fn a_record_number_is_answered_with_the_id_and_never_acted_on() {
    let site = site();
    for command in ["chart", "forget"] {
        assert!(site.remarks(&[command, "MRN 1234568"], 1).contains("with the id twin"));
        assert!(site.remarks(&[command, "123-45-67"], 1).contains("with the ids P1, P2"));
        assert!(!site.remarks(&[command, "555"], 1).contains("record number"));
    }
    assert_eq!(site.json(&["status"])["patients"], 6);
}

#[test]
fn the_finder_puts_the_number_as_typed_first() {
    let site = site();
    let workspace = Workspace::open(site.workspace()).unwrap();
    for (text, first) in [("MRN 1234567", "P2"), ("MRN 123-45-67", "P1"), ("1234567", "P2")] {
        assert_eq!(workspace.search_patients(text, 1).unwrap()[0].id, first, "{text}");
    }
}
