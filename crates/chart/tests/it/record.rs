use jiff::SignedDuration;
use jiff::civil::{DateTime, date};
use jiff::tz::TimeZone;
use notewright_chart::{
    Culture, Entry, Fact, Measurement, Medication, Note, Patient, Pronouns, Record, Sensitivity,
    Susceptibility, Window, vital_signs, wall_clock,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const NOW: DateTime = date(2031, 3, 4).at(12, 0, 0, 0);

fn hours_ago(hours: i64, fact: Fact) -> Entry {
    Entry::at(NOW - SignedDuration::from_hours(hours), fact)
}

fn measured(name: &str, value: impl ToString) -> Measurement {
    Measurement { name: name.to_owned(), value: value.to_string(), ..Measurement::default() }
}

fn note(text: impl ToString) -> Fact {
    Fact::Note(Note { text: text.to_string(), ..Note::default() })
}

/// Asserts the numbers of notes, labs and medications on the chart.
#[track_caller]
fn check(entries: &[Entry], window: &str, expected: [usize; 3]) {
    let record = Record { patient: Patient::default(), entries: entries.to_vec() };
    let chart = record.chart_at(NOW, window.parse().unwrap());
    assert_eq!([chart.notes.len(), chart.labs.len(), chart.medications.len()], expected);
}

#[test]
fn a_long_stay_is_cut_to_its_latest_rows_without_losing_a_rare_test() {
    let mut entries = vec![hours_ago(900, Fact::Lab(measured("TSH", 2)))];
    for hour in 0..700 {
        entries
            .extend([hours_ago(hour, note(hour)), hours_ago(hour, Fact::Lab(measured("Potassium", hour)))]);
    }
    check(&entries, "recent", [20, 13, 0]);
    check(&entries, "24h", [25, 25, 0]);
    check(&entries, "all", [700, 701, 0]);
}

#[test]
fn yearly_visits_show_by_default_and_a_current_drug_in_any_window() {
    let drug = Fact::Medication(Medication { name: "Levothyroxine".to_owned(), ..Medication::default() });
    let mut entries = vec![hours_ago(9000 * 24, drug)];
    for days in [371, 3 * 371] {
        entries.extend([
            hours_ago(days * 24, note(days)),
            hours_ago(days * 24, Fact::Lab(measured("TSH", days))),
        ]);
    }
    check(&entries, "recent", [2, 1, 1]);
    check(&entries, "365d", [0, 0, 1]);
}

#[test]
fn a_window_needs_a_unit() {
    for text in ["", "24", "h", "-1d", "1.5d", "99999999999y"] {
        assert!(text.parse::<Window>().is_err(), "{text}");
    }
}

#[test]
fn pressures_from_a_cuff_and_a_line_are_not_mixed() {
    let pressures = [(vital_signs::SYSTOLIC, 120), (vital_signs::SYSTOLIC, 90), (vital_signs::DIASTOLIC, 80)];
    let entries = pressures.map(|(name, value)| hours_ago(1, Fact::Vital(measured(name, value)))).into();
    let chart = Record { patient: Patient::default(), entries }.chart_at(NOW, Window::All);
    assert!(chart.vitals.len() == 3 && chart.vitals.iter().all(|vital| !vital.value.contains('/')));
}

#[test]
fn age_stops_at_death_and_is_unknown_where_impossible() {
    let age =
        |birth: &str, death| Patient { birth: birth.parse().ok(), death, ..Patient::default() }.age_at(NOW);
    assert_eq!(age("1950-03", Some(date(2000, 1, 1).into())), Some(49));
    assert_eq!([age("2032", None), age("1900-01-01", None), age("2000-02-29", None)], [None, None, Some(31)]);
}

#[test]
fn days_are_counted_under_two_years_from_a_full_date_of_birth() {
    let days = |birth: &str| Patient { birth: birth.parse().ok(), ..Patient::default() }.age_in_days_at(NOW);
    let births = ["2031-03-04", "2029-03-05", "2029-03-04", "2031-01", "2031-03-05"];
    assert_eq!(births.map(days), [Some(0), Some(729), None, None, None]);
}

#[test]
fn a_note_that_was_stored_with_other_line_breaks_gets_plain_ones() {
    let record = Record { patient: Patient::default(), entries: vec![hours_ago(1, note("a\r\nb\rc"))] };
    assert_eq!(record.chart_at(NOW, Window::Recent).notes[0].text, "a\nb\nc");
}

#[test]
fn pronouns_are_the_latest_known() {
    let recorded = [(30, "he/him"), (20, "She/They"), (10, "ze/zir")];
    let entries = recorded.map(|(hours, text)| hours_ago(hours, Fact::Pronouns(text.into()))).into();
    let record = Record { patient: Patient::default(), entries };
    let before = |hours| record.chart_at(NOW - SignedDuration::from_hours(hours), Window::Recent).pronouns;
    assert_eq!([35, 25, 15, 5].map(before), [None, Some(Pronouns::He), Some(Pronouns::She), None]);
}

#[test]
fn a_culture_gathers_the_susceptibilities_known_so_far() {
    let tested = |drug: &str, result| Susceptibility { drug: drug.into(), result };
    let row = |hours, susceptibility| {
        let (specimen, result) = ("Urine".into(), "E. coli".into());
        let culture = Culture { specimen, result, time: None, susceptibilities: vec![susceptibility] };
        Entry { known: NOW - SignedDuration::from_hours(hours), ..hours_ago(50, Fact::Culture(culture)) }
    };
    let entries = vec![
        row(-1, tested("Meropenem", Sensitivity::Susceptible)),
        row(1, tested("Cefepime", Sensitivity::Resistant)),
        row(2, tested("Cefepime", Sensitivity::Susceptible)),
        row(2, tested("Ampicillin", Sensitivity::Resistant)),
    ];
    let cultures = Record { patient: Patient::default(), entries }.chart_at(NOW, Window::Recent).microbiology;
    let expected = ["Ampicillin", "Cefepime"].map(|drug| tested(drug, Sensitivity::Resistant));
    assert_eq!((cultures.len(), &cultures[0].susceptibilities[..]), (1, &expected[..]));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn later_rows_make_no_difference(rows in prop::collection::vec((-50_i64..50, 0_i64..20, any::<bool>()), 0..80)) {
        let entries = rows.iter().map(|&(hours, delay, is_note)| {
            let entry = hours_ago(hours, if is_note { note(delay) } else { Fact::Lab(measured("Sodium", delay)) });
            Entry { known: entry.known + SignedDuration::from_hours(delay), ..entry }
        });
        let mut record = Record { patient: Patient::default(), entries: entries.collect() };
        let chart = record.chart_at(NOW, Window::Recent);
        record.entries.retain(|entry| entry.known <= NOW);
        prop_assert_eq!(chart, record.chart_at(NOW, Window::Recent));
    }

    #[test]
    fn the_wall_clock_never_runs_backwards(start in 0_i64..4 * 3600, step in 1_i64..7200) {
        let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        let first = "2030-11-03T04:00:00Z".parse::<jiff::Timestamp>().unwrap() + SignedDuration::from_secs(start);
        prop_assert!(wall_clock(first, &zone) < wall_clock(first + SignedDuration::from_secs(step), &zone));
    }
}

#[test]
fn a_denial_of_allergies_goes_once_an_allergy_contradicts_it() {
    for (first, second, stays) in [
        ("NKDA", "Penicillin (anaphylaxis)", false),
        ("No Known Drug Allergies", "Zorblex", false),
        ("NKDA (no known drug allergies)", "Peanut (hives), codeine", false),
        ("NKDA (N/A)", "Sulfa", false),
        ("No known allergies", "Peanuts", false),
        ("No known food allergy", "Shellfish (hives)", false),
        ("NKDA", "Peanuts (hives)", true),
        ("No known food allergy", "Amoxicillin", true),
        ("No known allergies", "NKDA", true),
        ("NKDA except codeine", "Penicillin", true),
        ("NKDA, latex allergy", "Penicillin", true),
        ("NKDA - peanuts", "Penicillin", true),
    ] {
        for hours in [[2, 1], [1, 2]] {
            let rows = hours.into_iter().zip([first, second]);
            let entries = rows.map(|(hours, row)| hours_ago(hours, Fact::Allergy(row.into()))).collect();
            let shown = Record { patient: Patient::default(), entries }.chart_at(NOW, Window::All).allergies;
            assert_eq!([first, second].map(|row| shown.contains(&row.into())), [stays, true], "{first}");
        }
    }
}
