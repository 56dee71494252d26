use jiff::SignedDuration;
use jiff::civil::{DateTime, date};
use notewright_chart::{Chart, Entry, Fact, Medication, Patient, Record, Regimen, Step, Window};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const ZERO: DateTime = date(2031, 3, 4).at(0, 0, 0, 0);

fn hour(hour: i64) -> DateTime {
    ZERO + SignedDuration::from_hours(hour)
}

fn drug(dose: &str) -> Medication {
    Medication { name: "X".into(), dose: Some(dose.into()), ..Medication::default() }
}

fn lasting(start: i64, until: Option<i64>, fact: Fact) -> Entry {
    Entry { until: until.map(hour), ..Entry::at(hour(start), fact) }
}

fn order(dose: &str, start: i64, until: Option<i64>) -> Entry {
    lasting(start, until, Fact::Medication(drug(dose)))
}

fn regimen(steps: &[(&str, i64, Option<i64>)], is_held: bool) -> Fact {
    let step = |&(dose, start, until): &(&str, i64, Option<i64>)| Step {
        dose: Some(dose.into()),
        start: Some(hour(start)),
        until: until.map(hour),
        ..Step::default()
    };
    Fact::Regimen(Regimen { name: "X".into(), steps: steps.iter().map(step).collect(), is_held })
}

fn held(dose: &str, start: i64, since: Option<i64>) -> Entry {
    lasting(start, since, regimen(&[(dose, start, None)], true))
}

fn chart(entries: &[Entry], at: i64) -> Chart {
    Record { patient: Patient::default(), entries: entries.to_vec() }.chart_at(hour(at), Window::Recent)
}

/// Asserts the active and then the past orders, with the hours of their starts and ends.
#[track_caller]
fn check(entries: &[Entry], at: i64, expected: &[&str]) {
    let chart = chart(entries, at);
    let when = |time: Option<DateTime>| {
        time.map_or("?".to_owned(), |time| (time.duration_since(ZERO).as_secs() / 3600).to_string())
    };
    let active = chart.medications.iter().map(|it| format!("{it} {}", when(it.start)));
    let past = (chart.past_orders.iter())
        .map(|it| format!("{} {} {:?} {}", it.order, when(it.order.start), it.status, when(it.end)));
    assert_eq!(active.chain(past).collect::<Vec<_>>(), expected);
}

#[test]
fn a_changed_dose_is_stopped_and_a_renewal_keeps_its_first_start() {
    let orders = [order("80", 0, Some(20)), order("80", 28, Some(50)), order("40", 51, None)];
    check(&orders, 10, &["X 80 0"]);
    check(&orders, 30, &["X 80 0"]);
    check(&orders, 60, &["X 40 51", "X 80 0 Stopped 50"]);
    check(&[order("80", 0, Some(20)), order("80", 90, None)], 99, &["X 80 90", "X 80 0 Stopped 20"]);
}

#[test]
fn an_order_that_ends_before_it_starts_is_not_past() {
    check(&[order("80", 10, Some(8))], 20, &[]);
}

#[test]
fn stopped_orders_are_this_stays_or_else_recent() {
    let stay = [lasting(100, Some(2000), Fact::Stay), order("1", 0, Some(90)), order("2", 101, Some(110))];
    check(&stay, 95, &["X 1 0 Stopped 90"]);
    check(&stay, 1900, &["X 2 101 Stopped 110"]);
    check(&stay[1..], 1900, &[]);
    check(&[stay[0].clone(), order("3", 101, Some(2004))], 2100, &[]);
}

#[test]
fn the_stay_is_the_one_that_covers_the_time() {
    let stays = [lasting(0, None, Fact::Stay), lasting(100, Some(200), Fact::Stay)];
    let admitted = [-1, 50, 150, 201].map(|at| chart(&stays, at).admitted);
    assert_eq!(admitted, [None, Some(hour(0)), Some(hour(100)), None]);
}

#[test]
fn a_hold_lasts_until_the_drug_is_ordered_again() {
    let orders = [held("10", 0, Some(20)), order("5", 5000, None)];
    check(&orders, 10, &["X 10 0"]);
    check(&orders, 4000, &["X 10 0 Held 20"]);
    check(&orders, 5000, &["X 5 5000"]);
    check(&[held("10", 0, Some(20)), order("10", 30, None)], 40, &["X 10 0"]);
    check(&[held("10", 0, None)], 1, &["X 10 0 Held ?"]);
}

#[test]
fn a_taper_shows_its_step_and_none_after_it_is_cut_short() {
    let steps = [("40", 0, Some(71)), ("20", 72, Some(143)), ("10", 144, None)];
    check(&[lasting(0, None, regimen(&steps, false))], 10, &["X 40 0"]);
    check(&[lasting(0, None, regimen(&steps, false))], 80, &["X 20 72", "X 40 0 Stopped 71"]);
    check(&[lasting(0, Some(90), regimen(&steps, true))], 200, &["X 40 0 Stopped 71", "X 20 72 Held 90"]);
}

#[test]
fn a_last_dose_does_not_bring_a_stopped_order_back() {
    let dose = lasting(8, Some(32), Fact::Administration(drug("80")));
    check(std::slice::from_ref(&dose), 12, &["X 80 ?"]);
    check(&[order("80", 0, Some(10)), dose], 12, &["X 80 0 Stopped 10"]);
}

#[test]
fn as_needed_is_said_once() {
    for (frequency, as_needed, expected) in [
        ("q6h", true, "X 1 q6h as needed"),
        ("Q6H:PRN", false, "X 1 Q6H:PRN"),
        ("daily as needed", true, "X 1 daily as needed"),
    ] {
        let drug = Medication { frequency: Some(frequency.into()), as_needed, ..drug("1") };
        let shown = chart(&[lasting(0, None, Fact::Medication(drug))], 1).medications.remove(0);
        assert_eq!((shown.to_string().as_str(), shown.as_needed), (expected, true));
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn later_orders_and_later_ends_make_no_difference(
        rows in prop::collection::vec((0..3, "[12]", -200_i64..50, -5_i64..120), 0..12),
    ) {
        let entries = |is_known: fn(i64) -> bool| -> Vec<Entry> {
            let rows = rows.iter().filter(|row| is_known(row.2));
            rows.map(|(kind, dose, start, length)| {
                let until = Some(start + length).filter(|until| is_known(until + 1));
                match kind {
                    0 => lasting(*start, until.or(Some(999)), Fact::Stay),
                    1 if until.is_some() => held(dose, *start, until),
                    _ => order(dose, *start, until),
                }
            })
            .collect()
        };
        prop_assert_eq!(chart(&entries(|_| true), 0), chart(&entries(|hour| hour <= 0), 0));
    }
}
