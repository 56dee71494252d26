use notewright_chart::{MeasureKey, Measurement, Medication, OrderGroup, panels};

#[test]
fn results_stand_in_their_panels_and_usual_order() {
    let names = [
        "Frobnicase",
        "Platelet Count",
        "Sodium, Urine",
        "Potassium [Moles/volume] in Serum or Plasma",
        "Glucose, CSF",
        "White Blood Cells",
        "Sodium",
        "Troponin I.cardiac [Mass/volume]",
        "Troponin T.cardiac [Mass/volume]",
        "Sodium",
    ];
    let results = names.map(|name| Measurement { name: name.into(), ..Measurement::default() });
    let lines: Vec<_> = (panels(&results).iter())
        .flat_map(|panel| {
            panel.tests.iter().map(|test| format!("{}: {} {:?}", panel.title, test.label, test.rows))
        })
        .collect();
    let expected = [
        "Chemistry: Sodium [6, 9]",
        "Chemistry: Potassium [3]",
        "Blood count: White Blood Cells [5]",
        "Blood count: Platelet Count [1]",
        "Heart: Troponin I.cardiac [Mass/volume] [7]",
        "Heart: Troponin T.cardiac [Mass/volume] [8]",
        "Urine: Sodium, Urine [2]",
        "Other fluids: Glucose, CSF [4]",
        "Other: Frobnicase [0]",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn each_name_in_the_table_of_panels_is_another_known_measure() {
    let mut known: std::collections::HashSet<_> = MeasureKey::written_names().map(|(_, key)| key).collect();
    let lines = include_str!("../../data/panels.txt").lines().filter(|line| !line.starts_with('#'));
    for name in lines.flat_map(|line| line.split_once(": ").unwrap().1.split("; ")) {
        assert!(known.remove(&MeasureKey::of_chart_name(name)), "{name}");
    }
}

#[test]
fn orders_are_grouped_by_what_their_dosing_means() {
    for (dosing, group) in [
        (["40 mg", "PO", "BID"], OrderGroup::Scheduled),
        (["40 mg", "", ""], OrderGroup::Unstated),
        (["25 mcg/h", "TD", ""], OrderGroup::Unstated),
        (["5 mg/kg", "IV", ""], OrderGroup::Unstated),
        (["0.1 mcg/kg/min", "IV", ""], OrderGroup::Infusion),
        (["100 mg", "IV DRIP", ""], OrderGroup::Infusion),
        (["2 g", "IV", "once"], OrderGroup::Once),
        (["5 mg", "PO", "q4h PRN"], OrderGroup::AsNeeded),
    ] {
        let [dose, route, frequency] = dosing.map(|it| Some(it.to_owned()));
        assert_eq!(
            Medication { dose, route, frequency, ..Medication::default() }.group(),
            group,
            "{dosing:?}"
        );
    }
}
