//! Nothing false and nothing dropped in silence, in MIMIC and OMOP.

use std::path::Path;

use notewright_chart::{Chart, Ending};
use notewright_import::Summary;

use crate::site::{Site, reasons};

const PATIENTS: (&str, &str) = ("patients.csv", "subject_id,gender,anchor_age,anchor_year\n7,F,70,2150\n");
const PERSON: (&str, &str) = ("person.csv", "person_id,gender_concept_id,year_of_birth\n9,8507,1960\n");
const VISITS: (&str, &str) = (
    "visit_occurrence.csv",
    "visit_occurrence_id,person_id,visit_concept_id,visit_start_date,visit_end_date\n\
     1,9,9201,2024-01-01,2024-01-05\n2,9,9202,2024-01-01,2024-01-01\n",
);

/// Imports one of the exports that schema version 1 stored wrongly.
fn import(site: &mut Site, export: &str) -> Summary {
    site.import_path(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version_1/mended").join(export))
        .unwrap()
}

fn mimic() -> (Site, Summary) {
    let mut site = Site::new();
    let summary = import(&mut site, "mimic");
    (site, summary)
}

fn drugs(chart: &Chart) -> Vec<String> {
    chart.medications.iter().map(ToString::to_string).collect()
}

#[test]
fn orders_show_no_carrier_flush_placeholder_bag_or_made_up_frequency() {
    let expected = [
        "Cefepime 1 g IV 3 times daily",
        "Furosemide 160 mg IV",
        "Insulin SC",
        "Lactated Ringers IV",
        "Magnesium Sulfate 2-4 gm IV as needed",
        "Phenylephrine IV DRIP continuous",
        "Senna 8.6 mg PO once daily",
    ];
    assert_eq!(drugs(&mimic().0.chart("7", "2150-03-01 12:00")), expected);
}

#[test]
fn each_row_that_no_chart_shows_is_counted() {
    let expected = [
        ("a code for the cause or place of an injury", 1),
        ("a flush, or another order that only keeps a line open", 1),
        ("a microbiology test whose result is not in the export", 1),
        ("a spare tube that the laboratory holds", 1),
        ("a test without a result", 1),
        ("an order that ends before it starts", 1),
        ("an order without a start date", 1),
        ("the fluid or container that carries a drug", 3),
    ];
    assert_eq!(reasons(&mimic().1), expected);
}

#[test]
fn billing_codes_follow_their_stay_in_the_coders_order_and_lapse() {
    let (site, _) = mimic();
    let problems = ["2147-06-01", "2150-02-05 11:59:59", "2150-03-01"].map(|at| site.chart("7", at).problems);
    assert_eq!(problems, [vec!["Sprain of ankle"], vec![], vec!["Leukemia", "Acidosis"]]);
}

#[test]
fn results_come_from_comments_and_susceptibilities_only_once_stored() {
    let (site, _) = mimic();
    let stain = "culture TISSUE: GRAM STAIN: 1+ (<1 per FIELD): LEUKOCYTES. GRAM POSITIVE COCCI";
    let labs = ["lab Cocaine, Urine POS !", "lab Estimated GFR 34 to 41", "lab Troponin T <0.01 ng/mL"];
    site.check(
        "7",
        "2150-03-01 07:00",
        &[&["problem Leukemia", "problem Acidosis"], &labs[..], &[stain]].concat(),
    );
    let cultures = site.chart("7", "2150-03-01 09:00").microbiology;
    let results = cultures[1..].iter().map(|culture| {
        let tested =
            culture.susceptibilities.iter().map(|it| format!(", {} {}", it.drug, it.result.letter()));
        culture.result.clone() + &tested.collect::<String>()
    });
    assert_eq!(
        results.collect::<Vec<_>>(),
        [
            "E. COLI, CEFEPIME R, MEROPENEM S",
            "E. COLI (isolate 2), CEFEPIME S",
            "ANAEROBIC CULTURE: No growth"
        ]
    );
}

#[test]
fn importing_again_repairs_what_schema_version_1_stored() {
    let (mut old, mut new) =
        (Site::from_dump(include_str!("../version_1/mended/workspace.sql")), Site::new());
    for (export, patient, at) in [("mimic", "7", "2150-03-02 06:30"), ("omop", "9", "2024-03-06")] {
        import(&mut new, export);
        assert_ne!(old.chart(patient, at), new.chart(patient, at));
        for _ in 0..2 {
            import(&mut old, export);
            assert_eq!(old.chart(patient, at), new.chart(patient, at));
            assert_eq!(old.chart(patient, at).past_orders, []);
        }
    }
    assert_eq!(old.workspace.counts().unwrap(), new.workspace.counts().unwrap());
}

#[test]
fn pharmacy_gives_frequency_need_and_status() {
    let orders = [
        ("Acetaminophen", "Q6H:PRN,Discontinued,"),
        ("Furosemide", "ONCE,Expired,"),
        ("Heparin", ",Active,C"),
        ("Lisinopril", "DAILY,H,"),
        ("Metoprolol", "BID,U,"),
        ("Vancomycin", "Q48H,Inactive (Due to a change order),"),
    ];
    let mut prescriptions =
        "subject_id,pharmacy_id,starttime,stoptime,drug_type,drug,dose_val_rx,dose_unit_rx,doses_per_24_hrs\n".to_owned();
    let mut pharmacy = "subject_id,pharmacy_id,frequency,status,infusion_type\n".to_owned();
    for (id, (drug, directions)) in orders.iter().enumerate() {
        prescriptions += &format!("7,{id},2150-03-01 08:00:00,2150-03-05 07:00:00,MAIN,{drug},5,mg,1\n");
        pharmacy += &format!("7,{id},{directions}\n");
    }
    let mut site = Site::new();
    let summary =
        site.import(&[PATIENTS, ("prescriptions.csv", &prescriptions), ("pharmacy.csv", &pharmacy)]).unwrap();
    assert_eq!(reasons(&summary), [("an order whose status in `pharmacy` is not understood", 1)]);
    let chart = site.chart("7", "2150-03-01 12:00");
    assert_eq!(
        drugs(&chart),
        [
            "Acetaminophen 5 mg Q6H as needed",
            "Furosemide 5 mg once",
            "Heparin continuous",
            "Vancomycin 5 mg Q48H"
        ]
    );
    assert_eq!(chart.past_orders.iter().map(|it| it.status).collect::<Vec<_>>(), [Ending::Held]);
    assert!(site.chart("7", "2150-03-06").past_orders.iter().all(|it| it.status == Ending::Stopped));
}

#[test]
fn mimic_gives_the_admitting_diagnosis_procedures_home_medications_and_authors() {
    let site = Site::with(&[
        PATIENTS,
        (
            "admissions.csv",
            "subject_id,hadm_id,admittime,dischtime,diagnosis\n7,1,2150-03-01 08:00:00,2150-03-09 12:00:00,SEPSIS\n",
        ),
        (
            "procedures_icd.csv",
            "subject_id,hadm_id,seq_num,chartdate,icd_code\n7,1,1,2150-03-02,4709\n7,1,2,,9604\n",
        ),
        ("d_icd_procedures.csv", "icd_code,long_title\n4709,Appendectomy\n9604,Intubation\n"),
        ("medrecon.csv", "subject_id,stay_id,charttime,name\n7,5,2150-03-01 05:00:00,apixaban\n"),
        ("caregivers.csv", "row_id,cgid,label\n1,14,RN\n"),
        (
            "noteevents.csv",
            "row_id,subject_id,chartdate,category,description,cgid,text\n1,7,2150-03-01,Nursing,Addendum,14,Slept.\n",
        ),
    ]);
    let procedures = |at| site.chart("7", at).procedures.into_iter().map(|it| it.name).collect::<Vec<_>>();
    assert_eq!(
        ["2150-03-02 12:00", "2150-03-03", "2150-03-10"].map(procedures),
        [vec![], vec!["Appendectomy"], vec!["Appendectomy", "Intubation"]]
    );
    let chart = site.chart("7", "2150-03-03");
    assert_eq!((chart.problems, &*chart.home_medications[0].name), (vec!["SEPSIS".to_owned()], "apixaban"));
    assert_eq!((chart.notes[0].author.as_deref(), chart.notes[0].is_addendum), (Some("RN"), true));
}

#[test]
fn mimic_iii_keeps_fluids_but_not_carriers_and_gives_a_serology_no_result() {
    let orders = "row_id,subject_id,startdate,enddate,drug_type,drug,dose_val_rx,route\n\
        1,7,2150-03-01,2150-03-05,BASE,D5W,100,IV\n2,7,2150-03-01,2150-03-05,BASE,NS,1000,IV\n\
        3,7,2150-03-01,2150-03-05,BASE,Sodium Chloride 3% (Hypertonic),250,IV\n\
        4,7,2150-03-01,2150-03-05,MAIN,Niacin flush-free,,PO\n5,7,2150-03-01,2150-03-05,MAIN,Heparin Lock Flush,2,IV\n";
    let cultures = "row_id,subject_id,chartdate,spec_type_desc,org_name\n1,7,2150-02-01,SEROLOGY/BLOOD,\n";
    Site::with(&[PATIENTS, ("prescriptions.csv", orders), ("microbiologyevents.csv", cultures)]).check(
        "7",
        "2150-03-03",
        &["drug NS IV", "drug Niacin flush-free PO", "drug Sodium Chloride 3% (Hypertonic) IV"],
    );
}

#[test]
fn omop_shows_no_relative_old_visit_or_code_and_keeps_the_sig_and_reaction() {
    let mut site = Site::new();
    import(&mut site, "omop");
    let drug = "drug lisinopril 10 MG Oral Tablet 1 tablet by mouth daily";
    site.check("9", "2024-03-06", &["allergy penicillin (hives)", "problem Hypertension", drug]);
    assert_eq!(site.chart("9", "2024-03-01").problems, ["Gout", "Hypertension"]);
    assert_eq!(
        site.chart("9", "2024-03-06").medications[0].sig.as_deref(),
        Some("Take 1 tablet by mouth daily")
    );
}

/// Each row is a name, start, end, stated end, stop reason, days' supply, refills, visit, type and sig.
fn exposures(rows: &[&str]) -> Site {
    let header = "person_id,drug_concept_id,drug_source_value,drug_exposure_start_date,drug_exposure_end_date,\
        verbatim_end_date,stop_reason,days_supply,refills,visit_occurrence_id,drug_type_concept_id,sig\n";
    let rows: String = rows.iter().map(|row| format!("9,0,{row}\n")).collect();
    Site::with(&[PERSON, VISITS, ("drug_exposure.csv", &format!("{header}{rows}"))])
}

#[test]
fn an_inferred_end_ends_only_a_course() {
    for (row, is_current_in_june) in [
        ("lisinopril,2024-01-01,2024-01-30,,,,,2,,", true),
        ("lisinopril,2024-01-01,2024-01-01,,,0,0,2,,", true),
        ("lisinopril,2024-01-01,2024-03-30,,,90,,,,", true),
        ("lisinopril,2024-01-05,2024-02-03,,,30,3,1,,", true),
        ("lisinopril,2024-01-01,2024-01-30,2024-01-30,,,,,,", false),
        ("lisinopril,2024-01-01,2024-01-30,,Cough,,,,,", false),
        ("lisinopril,2024-01-01,2024-02-10,,,,,,,", false),
        ("lisinopril,2024-01-01,2024-01-30,,,,,1,,", false),
        ("lisinopril,2024-01-01,2024-01-01,,,,,,32818,", false),
        ("lisinopril,2022-01-01,2022-01-30,,,,,,,", false),
        ("naproxen,2024-01-01,2024-01-10,,,10,0,,,", false),
        ("amoxicillin 500 MG Oral Tablet,2024-01-01,2024-01-30,,,,,,,", false),
        ("oxycodone,2024-01-01,2024-01-30,,,30,,,,", false),
        ("prednisone,2024-01-01,2024-01-30,,,,,,,", false),
    ] {
        assert_eq!(
            exposures(&[row]).chart("9", "2024-06-01").medications.len(),
            usize::from(is_current_in_june),
            "{row}"
        );
    }
}

#[test]
fn a_new_strength_replaces_the_old_and_a_stay_ends_its_orders() {
    let site = exposures(&[
        "lisinopril 20 MG Oral Tablet,2024-03-01,2024-03-30,,,,,,,",
        "lisinopril 10 MG Oral Tablet,2023-12-01,2023-12-30,,,,,,,",
        "heparin,2024-01-02,2024-01-31,,,,,1,,40 mg daily for 3 days then 20 mg daily",
        "aspirin,2024-01-02,2024-01-31,,,,,,32865,",
    ]);
    let in_the_stay = site.chart("9", "2024-01-04");
    assert_eq!(drugs(&in_the_stay), ["lisinopril 10 MG Oral Tablet", "heparin"]);
    assert_eq!(
        (in_the_stay.admitted, &*in_the_stay.home_medications[0].name),
        ("2024-01-01".parse().ok(), "aspirin")
    );
    site.check("9", "2024-01-06", &["drug lisinopril 10 MG Oral Tablet"]);
    site.check("9", "2024-03-02", &["drug lisinopril 20 MG Oral Tablet"]);
}

#[test]
fn omop_gives_procedures_and_authors_and_a_bill_only_after_its_stay() {
    let site = Site::with(&[
        PERSON,
        VISITS,
        ("provider.csv", "provider_id,provider_name,specialty_concept_id\n3,Ada Okafor,0\n"),
        (
            "note.csv",
            "person_id,note_date,note_title,note_text,provider_id\n9,2024-01-02,Addendum,Better.,3\n",
        ),
        (
            "procedure_occurrence.csv",
            "person_id,procedure_concept_id,procedure_date,procedure_source_value\n9,0,2024-01-02,Appendectomy\n9,0,2024-01-02,44950\n",
        ),
        (
            "condition_occurrence.csv",
            "person_id,condition_concept_id,condition_start_date,condition_type_concept_id,condition_source_value,visit_occurrence_id\n9,0,2024-01-01,32821,Ileus,1\n",
        ),
    ]);
    let chart = site.chart("9", "2024-01-04");
    assert_eq!((chart.notes[0].author.as_deref(), chart.notes[0].is_addendum), (Some("Ada Okafor"), true));
    assert_eq!((chart.procedures.len(), chart.problems.len()), (1, 0));
    assert_eq!(site.chart("9", "2024-01-06").problems, ["Ileus"]);
}
