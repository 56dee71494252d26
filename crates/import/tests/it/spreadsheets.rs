//! Files as people save them give the same chart, or a message that names the cause.

use notewright_import::{DateOrder, Options};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::site::Site;

const CLEAN: &str =
    "patient_id,datetime,test,value,unit\n7,2031-03-14 15:30,Temp,37.5,°C\n7,2031-03-04 06:00,SG,1.025,\n";

#[track_caller]
fn check(labs: impl AsRef<[u8]>) {
    let chart = |labs: &[u8]| Site::with(&[("labs.csv", labs)]).chart("7", "2031-06-01");
    let expected = chart(CLEAN.as_bytes());
    assert_eq!((expected.labs.len(), expected.vitals.len()), (1, 1));
    assert_eq!(chart(labs.as_ref()), expected);
}

fn with_dates(first: &str, second: &str) -> String {
    CLEAN.replace("2031-03-14 15:30", first).replace("2031-03-04 06:00", second)
}

#[test]
fn encodings_line_ends_and_separators() {
    check(format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")));
    check(CLEAN.replace('\n', "\r"));
    check(
        format!("\u{feff}{}", CLEAN.replace(',', "\t"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    check(format!("sep=;\n{}", CLEAN.replace(',', ";").replace('.', ",")));
    check(CLEAN.replace(',', " | "));
}

#[test]
fn titles_empty_rows_and_footers() {
    check(format!("Labs by patient, date,,,\n,,,,\n\n{}", CLEAN.replace("patient_id", " Patient ID ")));
    check(CLEAN.replace('\n', ",,\n,,,,,,\n\n"));
    check(format!("{CLEAN}{}\n(2 rows affected)\n", CLEAN.lines().next().unwrap()));
    check(CLEAN.replace("\n7,", "\n7.0,").replace("1.025,", "1.025,NULL"));
}

#[test]
fn a_mark_before_three_digits_is_read_as_the_rest_of_the_table_shows() {
    let doses = |rows: &str| Site::with(&[("meds.csv", format!("patient;drug;dose\n{rows}Total;;9\n"))]);
    doses("7;A;5.000\n7;B;12,5\n7;C;1\u{a0}250,5\n").check(
        "7",
        "2031-06-01",
        &["drug A 5000", "drug B 12.5", "drug C 1250.5"],
    );
    doses("7;A;5,000\n7;B;12.5\n7;C;1.025\n").check(
        "7",
        "2031-06-01",
        &["drug A 5,000", "drug B 12.5", "drug C 1.025"],
    );
}

#[test]
fn date_spellings() {
    check(with_dates("3/14/2031 3:30 PM", "3/4/2031 6:00 AM"));
    check(with_dates("14/03/2031 15:30", "04/03/2031 06:00"));
    check(with_dates("14.03.2031 15:30:00", "04.03.2031 06:00:00"));
    check(with_dates("14-Mar-2031 15:30", "\"Tuesday, March 4, 2031 6:00 am\""));
    check(with_dates("2031/03/14T15:30:00.000", "203103040600"));
}

#[test]
fn what_is_ambiguous_is_refused_until_the_user_says() {
    let mut site = Site::new();
    let ambiguous = [("labs.csv", with_dates("3/5/2031 15:30", "3/4/2031 6:00"))];
    site.check_refusal(&ambiguous, &["labs.csv, row 2", "\"3/5/2031 15:30\" is ambiguous", "--date-order"]);
    site.check_refusal(&[("labs.csv", with_dates("3/14/31 15:30", ""))], &["row 2", "two-digit year"]);
    site.check_refusal(&[("labs.csv", with_dates("47921.65", ""))], &["row 2", "day number"]);
    site.options.date_order = Some(DateOrder::DayFirst);
    site.import(&ambiguous).unwrap();
    site.check("7", "2031-04-04", &["lab SG 1.025"]);
}

#[test]
fn another_encoding_must_be_named() {
    let files = [("notes.csv", b"patient,date,text\n7,2031-03-04,37 \xb0C\n")];
    let mut site = Site::new();
    site.check_refusal(&files, &["row 2", "--encoding"]);
    site.options.encoding = Options::parse_encoding("windows-1252").ok();
    site.import(&files).unwrap();
    site.check("7", "2031-06-01", &["note Note: 37 °C"]);
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_note_survives_any_separator(
        text in "[a-zé]([a-z ,;|\t\n\"\\\\é😀]{0,60})[a-z\"]",
        delimiter in prop::sample::select(b",;\t|".to_vec()),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        writer.write_record(["text", "patient", "date"]).unwrap();
        writer.write_record([&text, "7", "2031-03-04"]).unwrap();
        let site = Site::with(&[("notes.csv", writer.into_inner().unwrap())]);
        prop_assert_eq!(&site.chart("7", "2031-06-01").notes[0].text, &text);
    }

    #[test]
    fn a_damaged_table_is_imported_or_refused_whole(at in 0..CLEAN.len(), junk in prop::collection::vec(any::<u8>(), 0..4), cut: bool) {
        let (start, rest) = CLEAN.as_bytes().split_at(at);
        let mut site = Site::new();
        match site.import(&[("labs.csv", [start, &junk, if cut { &[] } else { rest }].concat())]) {
            Ok(summary) => prop_assert_eq!(summary.entries.iter().map(|it| it.added).sum::<u64>(), site.counts()[3]),
            Err(_) => prop_assert_eq!(site.counts(), [0; 4]),
        }
    }
}
