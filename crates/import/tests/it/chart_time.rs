//! Only a date-shifted export moves a chart's time.

use jiff::ToSpan;
use jiff::civil::DateTime;

use crate::site::Site;

const PATIENTS: (&str, &str) = ("patients.csv", "patient,name,dob\n1,Ann Lee,1981-02-03\n");
const DRUGS: (&str, &str) = ("medications.csv", "patient,drug,start\n1,Apixaban,2025-01-01\n");
const STRAY: (&str, &str) = ("labs.csv", "patient,date,test,value\n1,2072-03-04 08:00,Sodium,140\n");

fn time(site: &Site, id: &str) -> DateTime {
    site.workspace.default_time(site.workspace.patient(id).unwrap().unwrap().key).unwrap()
}

#[track_caller]
fn check_is_today(site: &Site, id: &str) {
    let (time, now) = (time(site, id), site.workspace.now().unwrap());
    assert!((now - 1.hour()..=now).contains(&time), "{time}");
}

#[test]
fn a_stray_row_is_named_and_moves_nothing() {
    let first_and_last: [(&[_], &[_]); 5] = [
        (&[], &[PATIENTS, DRUGS, STRAY]),
        (&[], &[PATIENTS, STRAY]),
        (&[], &[STRAY]),
        (&[PATIENTS, DRUGS], &[STRAY]),
        (&[PATIENTS, STRAY], &[PATIENTS, STRAY]),
    ];
    for (first, last) in first_and_last {
        let mut site = if first.is_empty() { Site::new() } else { Site::with(first) };
        let summary = site.import(last).unwrap();
        let text = summary.to_string();
        assert!(text.contains("labs.csv, row 2") && !text.contains("date-shifted"), "{text}");
        let report = std::fs::read_to_string(summary.report.unwrap()).unwrap();
        assert!(report.contains("labs.csv,2,2,2,\"dated in the future"), "{report}");
        check_is_today(&site, "1");
    }
}

#[test]
fn no_number_of_later_rows_shifts_a_record_of_today() {
    let labs = |year| {
        let rows: String = (1..9).map(|day| format!("1,{year}-03-0{day},Sodium,140\n")).collect();
        ("labs.csv", format!("patient,date,test,value\n{rows}"))
    };
    let mut site = Site::with(&[(PATIENTS.0, PATIENTS.1.to_owned()), labs(2025)]);
    assert_eq!(site.import(&[labs(2072)]).unwrap().strays.len(), 8);
    check_is_today(&site, "1");
}

#[test]
fn an_order_for_next_week_is_no_stray() {
    let mut site = Site::with(&[PATIENTS, DRUGS]);
    let start = site.workspace.now().unwrap().date() + 7.days();
    let summary = site.import(&[("medications.csv", format!("patient,drug,start\n1,Senna,{start}\n"))]);
    assert_eq!(summary.unwrap().strays, []);
    check_is_today(&site, "1");
}

#[test]
fn a_shifted_export_says_so_and_its_own_strays_move_nothing() {
    // More rows than are kept in full.
    let rows: String =
        (0..50_100).map(|row| format!("{row},1,2150-03-0{} 08:00,Sodium,140\n", 1 + row % 4)).collect();
    let labs = format!("id,patient,date,test,value\n{rows}x,1,2510-03-04 08:00,Sodium,141\n");
    let mut site = Site::new();
    let summary =
        site.import(&[("patients.csv", "patient,dob\n1,2100-01-01\n"), ("labs.csv", &labs)]).unwrap();
    assert!(summary.to_string().contains("date-shifted"));
    assert_eq!(summary.strays.iter().map(|(_, place)| place.row).collect::<Vec<_>>(), [50_102]);
    assert_eq!(time(&site, "1").to_string(), "2150-03-04T08:00:00");
    for (day, strays) in [("2150-03-09", 0), ("2195-03-10", 1)] {
        let later = format!("patient,date,test,value\n1,{day} 08:00,Sodium,139\n");
        assert_eq!(site.import(&[("labs.csv", later)]).unwrap().strays.len(), strays);
        assert_eq!(time(&site, "1").to_string(), "2150-03-09T08:00:00");
    }
}
