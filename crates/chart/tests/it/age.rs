use jiff::civil::date;
use notewright_chart::Chart;

#[track_caller]
fn check(chart: Chart, words: &str, adjective: Option<&str>) {
    let age = chart.spoken_age().unwrap();
    assert_eq!((age.to_string().as_str(), age.adjective().as_deref()), (words, adjective));
}

#[test]
fn an_age_is_said_in_the_unit_that_suits_it() {
    let days = |days| Chart { age: Some(days / 365), age_in_days: Some(days), ..Chart::default() };
    let years = |years| Chart { age: Some(years), ..Chart::default() };
    check(days(1), "1 day", Some("1-day-old"));
    check(days(45), "45 days", Some("45-day-old"));
    check(days(125), "4 months", Some("4-month-old"));
    check(days(730), "23 months", Some("23-month-old"));
    check(years(0), "under 1 year", None);
    check(years(1), "1 year", Some("1-year-old"));
    check(years(46), "46 years", Some("46-year-old"));
    assert_eq!(Chart::default().spoken_age(), None);
}

#[test]
fn months_turn_on_the_day_of_birth() {
    let on = |day, days| Chart {
        at: Some(date(2031, 3, day).at(8, 0, 0, 0)),
        age_in_days: Some(days),
        ..Chart::default()
    };
    check(on(1, 119), "3 months", Some("3-month-old"));
    check(on(2, 120), "4 months", Some("4-month-old"));
}
