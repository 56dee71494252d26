//! Invented notes of 3 March, brought up to the next morning.

use notewright_assist::{Extent, Origin, Piece};
use notewright_chart::{Chart, Measurement, Note};
use proptest::prelude::*;

use crate::scripted::assistant;
use crate::seeded;

const WRITTEN: &str = "2031-03-03T10:00";

fn chart() -> Chart {
    let results = |name: &str, unit: &str, values: &[&str], times: &[&str]| -> Vec<_> {
        let result = |(value, time): (&&str, &&str)| Measurement {
            name: name.into(),
            value: value.trim_end_matches('*').into(),
            unit: Some(unit.into()),
            abnormal: value.ends_with('*'),
            time: Some(format!("2031-03-{time}:00").parse().unwrap()),
        };
        values.iter().zip(times).map(result).collect()
    };
    let (mornings, rounds) = (["01T06", "02T06", "03T06", "04T05"], ["02T20", "03T08", "03T20", "04T08"]);
    Chart {
        at: Some("2031-03-04T09:00".parse().unwrap()),
        admitted: Some("2031-03-01T03:00".parse().unwrap()),
        age: Some(72),
        labs: [
            results("Potassium", "mEq/L", &["4.6", "4.9", "5.4*", "4.4"], &mornings),
            results("Creatinine", "mg/dL", &["2.1*", "1.1", "1.2", "1.9*"], &mornings),
            results("Urea Nitrogen", "mg/dL", &["40*", "18", "9", "31*"], &mornings),
            results("Glucose", "mg/dL", &["150*", "120", "43*", "118"], &mornings),
            results("Magnesium", "mg/dL", &["1.8", "1.9", "2.0"], &mornings),
        ]
        .concat(),
        vitals: [
            results("Temperature", "°C", &["37.2", "37.0", "39.0", "38.5"], &rounds),
            results("Heart rate", "bpm", &["86", "74", "110", "98"], &rounds),
            results("Blood pressure", "mmHg", &["150/84", "140/80", "118/62", "124/70"], &rounds),
        ]
        .concat(),
        ..Chart::default()
    }
}

fn draft(old: &str, written: &str) -> Vec<Piece> {
    let note = Note {
        note_type: "Progress".into(),
        text: old.into(),
        time: written.parse().ok(),
        ..Note::default()
    };
    let chart = Chart { notes: vec![note], ..chart() };
    let mut pieces = Vec::new();
    let mut reviewer = assistant(&[]).reviewer("Progress", &chart).unwrap();
    reviewer
        .draft("", Extent::Note, &mut |piece| {
            pieces.push(piece);
            true
        })
        .unwrap();
    pieces
}

fn text(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.text.as_str()).collect()
}

/// What is new on the chart may follow the old text.
#[track_caller]
fn check(written: &str, cases: &[(&str, &str)]) {
    let drafts = cases.iter().map(|(old, new)| (text(&draft(old, written)), new));
    let wrong: Vec<_> = drafts.filter(|(draft, new)| !draft.starts_with(**new)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn values_and_trends_move_on() {
    check(
        WRITTEN,
        &[
            ("K 5.4*, BUN/Cr 9/1.2", "K 4.4, BUN/Cr 31*/1.9*"),
            ("K 5.4 (H), Cr 1.2", "K 4.4, Cr 1.9 (H)"),
            ("Cr 1.1 -> 1.2", "Cr 1.2 -> 1.9"),
            ("K 5.4 (4.9)", "K 4.4 (5.4)"),
            ("Cr 1.2 from 1.1", "Cr 1.9 from 1.2"),
            ("Cr 1.2 from 2.1, baseline 1.0", "Cr 1.9 from 2.1, baseline 1.0"),
            ("K 5.4 (03/03 0600)", "K 4.4 (03/04 0500)"),
            ("Tmax 99.0 F, HR [74-86] 74", "Tmax 102.2 F, HR [98-110] 98"),
            ("BP: (140-150)/(80-84) 140/80", "BP: (118-124)/(62-70) 124/70"),
            ("Goal K >4. If Cr 2.5, call.", "Goal K >4. If Cr 2.5, call."),
        ],
    );
}

#[test]
fn what_the_chart_cannot_renew_is_dated_or_blank() {
    check(
        WRITTEN,
        &[
            ("K 5.4, Mg 2.0", "K 4.4, Mg 2.0 (Mar 3)"),
            ("Today K 5.4, Mg 2.0", "Today K 4.4, Mg ***"),
            ("Glucose 43 this morning.", "Glucose 43 yesterday morning."),
            ("K 5.4, treated.", "K 5.4 (Mar 3), treated."),
            ("I/O: 1450/2300. Pain 3/10. Wt 65.1 kg", "I/O: ***. Pain ***/10. Wt *** kg"),
            ("UOP 1650/24h. Goal RASS 0 to -1.", "UOP ***/24h. Goal RASS 0 to -1."),
            ("Labs 3/2: K 4.9, Cr 1.1", "Labs 3/2: K 4.9, Cr 1.1"),
            ("Labs (3/3): K 5.4, Mg 2.0", "Labs (3/4): K 4.4, Mg ***"),
            (
                "Potassium, which we drew late in the round, hit 5.4 again.",
                "Potassium, which we drew late in the round, hit *** again.",
            ),
            ("Afebrile. Cr stable.", "***. Cr ***."),
        ],
    );
}

#[test]
fn the_oxygen_device_goes_with_its_flow() {
    check(
        WRITTEN,
        &[
            ("SpO2 92% on 2 L nasal cannula. Walks.", "SpO2 ***% on ***. Walks."),
            ("SpO2 95% on room air.", "SpO2 ***% on ***."),
            ("Sat 95% RA, on 2L NC at times.", "Sat ***% ***, on *** at times."),
            ("On admission SpO2 was 85% on room air.", "On admission SpO2 was 85% on room air."),
            ("Wean to room air. No free air.", "Wean to room air. No free air."),
        ],
    );
}

#[test]
fn rates_baselines_and_goals_are_no_results() {
    check(
        WRITTEN,
        &[
            ("Cont potassium @ 5.4/h", "Cont potassium @ ***/h"),
            ("Cr 1.2, baseline (1.1-1.2).", "Cr 1.9, baseline (1.1-1.2)."),
            ("K 3.0, Cr 1.2", "K ***, Cr 1.9"),
            ("Lighten to RASS -2.", "Lighten to RASS -2."),
        ],
    );
}

#[test]
fn old_facts_are_not_passed_off_as_todays() {
    check(
        WRITTEN,
        &[
            ("HyperK. 5.4 from 4.9.", "HyperK. 4.4 from ***."),
            ("K 5.4, would not replete.", "K 4.4, would not replete."),
            ("Potassium, which we drew late, ran 5.", "Potassium, which we drew late, ran ***."),
            ("BUN and creatinine were 9 and 1.", "BUN and creatinine were 31 and 2."),
            ("P/F 156. NGT 250. LR @125.", "P/F ***. NGT ***. LR @***."),
            ("Cr at baseline. Sugars are fair. Doing as expected.", "Cr ***. Sugars are ***. ***."),
            ("Cr 1.2, not yet peaked. Keep K in range.", "Cr 1.9, ***. Keep K in range."),
            ("Recheck 1400. Labs daily at 0600.", "Recheck ***. Labs daily at 0600."),
            ("Date of service: 3/3/2031  LOS: 1 day", "Date of service: 3/4/2031  LOS: 4 days"),
            ("AKI on CKD 1. Azithro day 2/3.\nK 5.4", "AKI on CKD 1. Azithro day 3/3.\nK 4.4"),
            ("Monday rounds", "Tuesday rounds"),
            ("Now on day 11 of her third cycle.", "Now on day 12 of her third cycle."),
        ],
    );
    check(
        "2031-03-03T04:00",
        &[
            ("Labs (3/2): K 4.9, Cr 1.1", "Labs (3/4): K 4.4, Cr 1.9"),
            ("Labs (3/2):\nK 4.9, Cr 1.1", "Labs (3/4):\nK 4.4, Cr 1.9"),
        ],
    );
}

#[test]
fn a_problems_name_is_no_claim_about_today() {
    let problem = "Hypertensive chronic kidney disease";
    let chart = Chart { problems: vec![problem.into()], ..chart() };
    let cool = Chart { vitals: chart.vitals[..2].to_vec(), at: WRITTEN.parse().ok(), ..chart.clone() };
    for (chart, text) in [(chart, problem), (cool, "Febrile neutropenia")] {
        let mut reviewer = assistant(&[]).reviewer("Progress", &chart).unwrap();
        let note = format!("# {text}\n");
        assert_eq!(reviewer.check_by_rules(&note).findings, []);
    }
}

#[test]
fn days_advance() {
    check(
        WRITTEN,
        &[
            ("Progress note Monday, March 3rd, 2031 - HD 3", "Progress note Tuesday, March 4th, 2031 - HD 4"),
            ("ICU day 2. Extubated POD0.", "ICU day 3. Extubated on POD0."),
            ("Echo today. CT tomorrow. Fell 2 days ago.", "Echo ***. CT today. Fell 3 days ago."),
            ("A 71-year-old woman.", "A 72-year-old woman."),
        ],
    );
}

#[test]
fn a_table_gains_the_newest_and_drops_the_oldest() {
    check(
        WRITTEN,
        &[
            (
                "Lab   03/03 0600  03/02 0600\nK     5.4*        4.9\nBUN   9           18\nMg    2.0         1.9",
                "Lab   03/04 0500  03/03 0600\nK     4.4         5.4*\nBUN   31*         9\nMg    --          2.0",
            ),
            (
                "| Lab | 3/2 | 3/3 |\n| K   | 4.9 | 5.4 |\n| BUN | 18  | 9   |",
                "| Lab | 3/3 | 3/4 |\n| K   | 5.4 | 4.4 |\n| BUN | 9   | 31  |",
            ),
            (
                "Date  K    BUN  Cr\n3/2   4.9  18   1.1\n3/3   5.4  9    1.2",
                "Date  K    BUN  Cr\n3/3   5.4  9    1.2\n3/4   4.4  31   1.9",
            ),
        ],
    );
}

#[test]
fn a_note_of_the_same_day_keeps_its_words() {
    check(
        "2031-03-04T06:00",
        &[(
            "HD 4. K 4.4 today, HR 110. I/O: 900/700. Echo today.",
            "HD 4. K 4.4 today, HR 98. I/O: 900/700. Echo today.",
        )],
    );
}

#[test]
fn a_text_of_unknown_date_passes_nothing_off_as_today() {
    let reviewer = assistant(&[]).reviewer("Progress", &chart()).unwrap();
    let pieces = reviewer.bring_up_to_date("HD 2. K 4.9, HR 86. Walked yesterday.");
    assert!(text(&pieces).starts_with("HD 4. K 4.4, HR 98. Walked ***."), "{}", text(&pieces));
}

#[test]
fn a_blanked_word_gives_the_numbers() {
    let pieces = draft("Cr stable.", WRITTEN);
    let is_explained = |piece: &Piece| matches!(&piece.origin, Origin::Revised(it) if it.was == "stable" && it.reason.contains("1.9") && it.row.is_some());
    assert!(pieces.iter().any(is_explained), "{pieces:?}");
}

#[test]
fn the_pieces_rebuild_any_old_text() {
    let reviewer = assistant(&[]).reviewer("Progress", &chart()).unwrap();
    let words = r"(Note 3/3\n)?(Lab  3/3  3/2\n)?((K|Cr|BUN/Cr|BP|HR|Tmax|HD|day|I/O|pain|today|overnight|stable|from|3/3|03/02 0600|5\.4|1\.2|9|140/80|74-86|°F|->|--|\(H\)|[\[\]()*|/:,.é–\n\t]|\r\n|\PC) {0,2}){0,30}";
    proptest!(seeded(400), |(old in words)| {
        let was = |piece: Piece| match piece.origin {
            Origin::Revised(revision) => revision.was,
            _ => piece.text,
        };
        prop_assert_eq!(reviewer.bring_up_to_date(&old).into_iter().map(was).collect::<String>(), old);
    });
}
