//! Plain tables put nothing false on a chart, and all that they have.

use notewright_chart::{Ending, Entry, Fact, Medication, Note, Pronouns};
use notewright_store::{Export, Row, RowKey};

use crate::site::{Site, reasons};

fn drugs(site: &Site, patient: &str, at: &str) -> Vec<String> {
    let mut drugs: Vec<_> = site.chart(patient, at).medications.iter().map(Medication::to_string).collect();
    drugs.sort();
    drugs
}

#[test]
fn no_status_but_an_active_one_keeps_a_drug_current() {
    let orders = |pending: &str| {
        let statuses = [
            ("apixaban", "D/C"),
            ("digoxin", "DC"),
            ("enalapril", "Suspended"),
            ("oxycodone", "Not taking"),
            ("glipizide", pending),
            ("senna", "Zzz"),
        ];
        let rows: String = statuses.map(|(drug, status)| format!("E1,{drug},2024-01-01,{status}\n")).concat();
        [("medications.csv", format!("mrn,medication,start_date,status\n{rows}"))]
    };
    let mut site = Site::new();
    let summary = site.import(&orders("Pending")).unwrap();
    assert_eq!(reasons(&summary), [("a status that is not understood", 1), ("only planned or pending", 1)]);
    let chart = site.chart("E1", "2024-03-06");
    assert_eq!(chart.medications, []);
    let past: Vec<_> = chart.past_orders.iter().map(|it| (it.order.name.as_str(), it.status)).collect();
    assert_eq!(past, [("enalapril", Ending::Held)]);
    for (status, expected) in [("Active", &["glipizide"][..]), ("???", &[]), ("Active", &["glipizide"])] {
        site.import(&orders(status)).unwrap();
        assert_eq!(drugs(&site, "E1", "2024-03-06"), expected);
    }
}

const ORDER_MED: (&str, &str) = (
    "ORDER_MED.csv",
    "ORDER_MED_ID,PAT_ID,DESCRIPTION,HV_DISCRETE_DOSE,HV_DOSE_UNIT_C_NAME,START_DATE,DISCON_TIME,ORDER_STATUS_C_NAME,PHARMACY\n\
     61,Z101,LISINOPRIL 10 MG PO TABS,20,mg,2024-01-01,NULL,Sent,Corner\n\
     62,Z101,WARFARIN 5 MG PO TABS,5,mg,2024-01-01,2024-02-01 10:00,Discontinued,Corner\n\
     63,Z101,HEPARIN 5000 UNIT/ML,5000,Units,2024-03-01,NULL,Canceled,Corner\n",
);

#[test]
fn the_usual_columns_are_read_and_the_others_named() {
    let orders = "mrn,medication,dose,unit,frequency,prn,start_date,discontinued_date,active\n\
        Z101,amiodarone,200,mg,daily,N,2024-01-01,2024-02-01,N\nZ101,morphine,2,mg,q2h,Y,2024-01-01,,Y\n";
    let mut site = Site::new();
    let summary = site.import(&[("medications.csv", orders), ORDER_MED]).unwrap().to_string();
    let current = ["LISINOPRIL 10 MG PO TABS 20 mg", "morphine 2 mg q2h as needed"];
    assert_eq!(drugs(&site, "Z101", "2024-03-06"), current);
    assert_eq!(drugs(&site, "Z101", "2024-01-20").len(), 4);
    for part in ["ORDER_MED.csv: medications\n", "DISCON_TIME as discontinued", "not read: PHARMACY\n"] {
        assert!(summary.contains(part), "{summary}");
    }
    assert!(!summary.contains("Corner") && !summary.contains("Z101"), "{summary}");
}

#[test]
fn strength_sig_rate_and_codes() {
    let orders = "mrn,drug,generic_name,strength,dose,rate,rate_unit,sig,start\n\
        1,Lisinopril,,10 mg,,,,Take 2 tablets daily,2024-01-01\n\
        1,Prednisone,,,,,,40 mg daily for 3 days then stop,2024-01-01\n\
        1,Heparin,,,,1200,units/h,,2024-01-01\n1,Cefazolin,,,2 g,100,mL/h,,2024-01-01\n\
        1,197361,Amlodipine,,,,,,2024-01-01\n1,0002-1433-80,,,,,,,2024-01-01\n1,B12,,,,,,,2024-01-01\n\
        1,J1885,,,,,,,2024-01-01\n1,Senna,,,,,,nightly as needed for constipation,2024-01-01\n";
    let mut site = Site::new();
    assert_eq!(
        reasons(&site.import(&[("meds.csv", orders)]).unwrap()),
        [("the drug has a code but no name", 2)]
    );
    let expected = [
        "Amlodipine",
        "B12",
        "Cefazolin 2 g",
        "Heparin 1200 units/h continuous",
        "Lisinopril 10 mg 2 tablets daily",
        "Prednisone",
        "Senna nightly as needed",
    ];
    assert_eq!(drugs(&site, "1", "2024-01-02"), expected);
    let orders = site.chart("1", "2024-01-02").medications;
    let lisinopril = orders.iter().find(|it| it.name.starts_with("Lis")).unwrap();
    assert_eq!(
        (lisinopril.dose.as_deref(), lisinopril.sig.as_deref()),
        (Some("2 tablets"), Some("Take 2 tablets daily"))
    );
}

const VISITS: (&str, &str) = (
    "encounters.csv",
    "mrn,encounter_id,encounter_class,start,end\n1,7,Inpatient,2024-03-01 08:00,2024-03-05 12:00\n1,8,Office visit,2024-01-10,\n",
);

#[test]
fn a_drug_ends_with_its_supply_or_its_stay() {
    let orders = "mrn,drug,start,encounter_id,order_class,days_supply,refills\n\
        1,Ceftriaxone,2024-03-01,7,,,\n1,Heparin,2024-03-02,,Inpatient,,\n1,Apixaban,2024-03-04,7,Discharge,,\n\
        1,Statin,2024-01-10,8,,30,2\n1,Amoxicillin,2024-01-10,8,,7,\n1,Aspirin,2024-03-01,7,Historical Med,,\n";
    let site = Site::with(&[VISITS, ("meds.csv", orders)]);
    assert_eq!(drugs(&site, "1", "2024-01-16 20:00"), ["Amoxicillin", "Statin"]);
    assert_eq!(drugs(&site, "1", "2024-01-17 08:00"), ["Statin"]);
    assert_eq!(drugs(&site, "1", "2024-03-03"), ["Ceftriaxone", "Heparin", "Statin"]);
    assert_eq!(drugs(&site, "1", "2024-03-06"), ["Apixaban", "Statin"]);
    assert_eq!(drugs(&site, "1", "2024-06-01"), ["Apixaban"]);
    let chart = site.chart("1", "2024-03-03");
    assert_eq!(chart.admitted, "2024-03-01 08:00".parse().ok());
    assert_eq!(chart.home_medications[0].name, "Aspirin");
    assert_eq!(site.chart("1", "2024-01-10 12:00").admitted, None);
}

#[test]
fn a_dose_given_is_no_standing_order() {
    let doses = "mrn,medication,admin_time,mar_action\n1,Morphine,2024-03-01 08:00,Given\n1,Senna,2024-03-01 08:00,Refused\n";
    let site = Site::with(&[("mar.csv", doses)]);
    assert_eq!(drugs(&site, "1", "2024-03-01 12:00"), ["Morphine"]);
    site.check("1", "2024-03-04", &[]);
}

#[test]
fn a_visits_diagnoses_pass_and_a_problem_list_stays() {
    let site = Site::with(&[
        VISITS,
        ("billing_diagnoses.csv", "mrn,encounter_id,diagnosis\n1,7,Pneumonia\n"),
        ("diagnoses.csv", "mrn,visit_date,diagnosis\n1,2024-01-10,Otitis\n"),
        ("problem_list.csv", "mrn,noted_date,problem\n1,2020-01-10,Gout\n"),
    ]);
    let problems = |at| {
        let mut problems = site.chart("1", at).problems;
        problems.sort();
        problems
    };
    assert_eq!(problems("2024-01-20"), ["Gout", "Otitis"]);
    assert_eq!(problems("2024-03-03"), ["Gout"]);
    assert_eq!(problems("2024-03-06"), ["Gout", "Pneumonia"]);
    assert_eq!(problems("2024-06-01"), ["Gout"]);
}

const PATIENTS: (&str, &str) =
    ("patients.csv", "pid,sex,dob,pronouns,relationship\n41,M,1970-01-01,they/them,Self\n");
const FAMILY: (&str, &str) =
    ("family_history.csv", "pid,relative,diagnosis,onset\n41,Mother,Breast cancer,1999-07-08\n");

#[test]
fn relatives_give_neither_problems_nor_dates() {
    let mut site = Site::new();
    let files = [
        PATIENTS,
        FAMILY,
        ("history.csv", "pid,relation,condition,onset\n41,Father,Stroke,age 60\n"),
        ("relatives.csv", "pid,sex,dob,death_date\n41,F,1940-01-01,2001-01-01\n"),
        ("family_medicine_problems.csv", "pid,problem\n41,Gout\n"),
    ];
    assert_eq!(reasons(&site.import(&files).unwrap()), [("about a relative, not the patient", 3)]);
    site.check("41", "2024-03-06", &["problem Gout"]);
    let chart = site.chart("41", "2024-03-06");
    assert_eq!((chart.age, chart.pronouns), (Some(54), Some(Pronouns::They)));
}

#[test]
fn allergies_have_reactions_and_are_never_orders_or_unknowns() {
    let allergies =
        "mrn,drug,reaction,status\n1,Penicillin,hives,Active\n1,Patient not asked,,\n1,Latex,Unknown,\n";
    let mut site = Site::with(&[("drug_allergies.csv", allergies)]);
    site.check("1", "2024-03-06", &["allergy Latex", "allergy Penicillin (hives)"]);
    site.check_refusal(&[("allergies.csv", "mrn,allergy,status\n2,Iodine,Hmm\n")], &["row 2", "\"Hmm\""]);
}

#[test]
fn procedures_and_susceptibilities() {
    let site = Site::with(&[
        (
            "surgeries.csv",
            "mrn,procedure,date,status\n1,Appendectomy,2024-03-01,Completed\n1,Colectomy,2024-03-02,Scheduled\n",
        ),
        (
            "cultures.csv",
            "mrn,date,specimen,organism,antibiotic,result\n1,2024-03-01,Urine,E. coli,Ampicillin,R\n\
             1,2024-03-01,Urine,E. coli,Cefazolin,Susceptible\n",
        ),
    ]);
    let chart = site.chart("1", "2024-03-06");
    assert_eq!(chart.procedures.iter().map(|it| &it.name).collect::<Vec<_>>(), ["Appendectomy"]);
    let [culture] = &chart.microbiology[..] else { panic!("{:?}", chart.microbiology) };
    let tested: Vec<_> = culture.susceptibilities.iter().map(|it| (&*it.drug, it.result.letter())).collect();
    assert_eq!(tested, [("Ampicillin", "R"), ("Cefazolin", "S")]);
}

#[test]
fn a_reason_makes_an_order_as_needed_and_a_single_dose_ends() {
    let orders = "mrn,drug,frequency,PRN Reason,status,start\n1,oxycodone,Q4H,severe pain,Active,2024-03-01 06:00\n\
        1,senna,nightly,,Active,2024-03-01 06:00\n1,furosemide,Once,,Active,2024-03-01 06:00\n";
    let chart = Site::with(&[("medications.csv", orders)]).chart("1", "2024-03-06");
    let current: Vec<_> = chart.medications.iter().map(ToString::to_string).collect();
    assert_eq!(current, ["oxycodone Q4H as needed", "senna nightly"]);
}

#[test]
fn an_order_that_was_stopped_within_a_day_is_not_current_after_the_import() {
    let now = jiff::Timestamp::now();
    let hours =
        |count| (now + jiff::SignedDuration::from_hours(count)).strftime("%Y-%m-%dT%H:%M").to_string();
    let mut site = Site::new();
    site.options.time_zone = Some(jiff::tz::TimeZone::UTC);
    let orders = format!("mrn,drug,status,start\n1,heparin,Discontinued,{}\n", hours(-3));
    site.import(&[("medications.csv", orders)]).unwrap();
    let chart = site.chart("1", &hours(2));
    assert_eq!((chart.medications.len(), chart.past_orders.len()), (0, 1));
}

#[test]
fn a_reference_range_flags_what_lies_outside_it() {
    let labs = "mrn,date,test,value,Ref Range\n1,2024-03-01,A,128,135-145\n1,2024-03-01,B,140,135 - 145 mmol/L\n\
        1,2024-03-01,C,9,<=5\n1,2024-03-01,D,90,>60\n1,2024-03-01,E,-1,-2-2\n";
    let chart = Site::with(&[("labs.csv", labs)]).chart("1", "2024-03-06");
    assert_eq!(
        chart.labs.iter().map(|it| it.abnormal).collect::<Vec<_>>(),
        [true, false, true, false, false]
    );
}

#[test]
fn a_relatives_diagnosis_does_not_remove_the_patients_own() {
    let mut site = Site::with(&[("problems.csv", "pid,diagnosis\n41,Hypertension\n")]);
    site.import(&[("family_history.csv", "pid,relative,diagnosis\n41,Mother,Hypertension\n")]).unwrap();
    assert_eq!(site.chart("41", "2024-03-06").problems, ["Hypertension"]);
}

/// The rows and keys are those that version 0.1 made of these files.
#[test]
fn importing_again_repairs_what_was_stored_wrongly() {
    let mut site = Site::with(&[("patients.csv", "pid,sex,dob\n41,M,1970-01-01\nZ101,F,1960-01-01\n")]);
    let key = |table: &str, patient: &str, day: &str, name: &str| {
        let day: jiff::civil::DateTime = day.parse().unwrap();
        let seconds = day.duration_since(jiff::civil::DateTime::MIN).as_secs();
        RowKey::derived(&[table, patient, &format!("{seconds} {name}")])
    };
    let order = |name: &str, day| {
        let fact = Fact::Medication(Medication { name: name.to_owned(), ..Medication::default() });
        ("Z101", key(":medications", "Z101", day, name), day, fact)
    };
    let line = |text: &str| {
        let note = Note { note_type: "Note".to_owned(), text: text.to_owned(), ..Note::default() };
        ("Z101", RowKey::of(":notes Z101", "9001"), "2024-03-04 09:30", Fact::Note(note))
    };
    let cancer = Fact::Problem("Breast cancer".to_owned());
    let mut writer = site.workspace.writer().unwrap();
    writer
        .begin_export(Export {
            format: "plain files",
            rows_bring_patients: true,
            same_patients: true,
            ..Export::default()
        })
        .unwrap();
    for (patient, key, time, fact) in [
        order("LISINOPRIL 10 MG PO TABS", "2024-01-01"),
        order("WARFARIN 5 MG PO TABS", "2024-01-01"),
        order("HEPARIN 5000 UNIT/ML", "2024-03-01"),
        line("She has no"),
        line("chest"),
        line("pain."),
        ("41", key(":problems", "41", "1999-07-08", "Breast cancer"), "1999-07-08", cancer),
    ] {
        let entry = Entry::at(time.parse().unwrap(), fact);
        writer.put(&Row { patient: patient.to_owned(), key, version: None, entry }).unwrap();
    }
    writer.commit().unwrap();
    site.date_rows_to_version_1();
    assert_eq!(site.counts(), [2, 3, 3, 0]);

    let notes = "PAT_ID,NOTE_ID,LINE,NOTE_DATE,NOTE_TEXT\nZ101,9001,1,2024-03-04 09:30,She has no\n\
        Z101,9001,2,2024-03-04 09:30, chest\nZ101,9001,3,2024-03-04 09:30, pain.\n";
    let patients = ("patients.csv", "pid,sex,dob\n41,M,1970-01-01\nZ101,F,1960-01-01\n");
    for retracted in [6, 0] {
        let summary = site.import(&[patients, FAMILY, ORDER_MED, ("notes.csv", notes)]).unwrap();
        assert_eq!(summary.retracted, retracted);
        site.check("41", "2024-03-06", &[]);
        site.check(
            "Z101",
            "2024-03-06",
            &["drug LISINOPRIL 10 MG PO TABS 20 mg", "note Note: She has no chest pain."],
        );
    }
}
