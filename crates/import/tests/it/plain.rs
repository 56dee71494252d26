use crate::site::{Site, reasons};

const LATER: &str = "2031-06-01";

#[test]
fn columns_can_be_named() {
    let files = [("dump.csv", "Enc,Who,When,Words\n1,A-1,2031-03-04 09:00,Well.\n")];
    let mut site = Site::new();
    site.check_refusal(&files, &["dump.csv", "--column"]);
    site.options.columns =
        ["patient=who", "notes.date=When", "text=Words"].map(|it| it.parse().unwrap()).into();
    site.import(&files).unwrap();
    site.check("A-1", LATER, &["note Note: Well."]);
    site.options.columns.push("type=Kind".parse().unwrap());
    site.check_refusal(&files, &["no table has the column \"Kind\""]);
}

#[test]
fn a_patient_is_never_invented() {
    let mut site = Site::new();
    site.check_refusal(
        &[("notes.csv", "id,date,text\n1,2031-03-04,Well.\n")],
        &["notes.csv", "--column patient="],
    );
    site.check_refusal(&[("visit.txt", "Well.")], &["visit.txt", "which patient"]);
    site.check_refusal(&[("east/1/a.txt", "Well."), ("west/2/a.txt", "Ill.")], &["unclear whether folder"]);
    let notes = (
        "notes.csv",
        "patient_id,date,text\n,2031-03-04,Whose?\n#REF!,2031-03-04,Lost.\n2,2031-03-04,Unlisted.\n",
    );
    let summary = site.import(&[("patients.csv", "id,sex\n1,F\n"), notes]).unwrap();
    assert_eq!(
        reasons(&summary),
        [("no patient id", 2), ("the patient is in neither the export nor the workspace", 1)]
    );
    assert_eq!(site.counts(), [1, 0, 0, 0]);
}

#[test]
fn text_files_take_patient_time_and_type_from_their_path() {
    let site = Site::with(&[
        ("README.txt", "About."),
        ("notes/17/2031-03-04_0930 progress Jane Roe.txt", "Patient, date\r\nBetter, we think, today.\r\n"),
        ("notes/18/20310305.txt", "Other."),
        ("notes/18/.DS_Store", "junk"),
    ]);
    assert_eq!(site.counts(), [2, 2, 0, 0]);
    site.check("17", "2031-03-04 09:29", &[]);
    site.check("17", "2031-03-04 09:30", &["note Progress: Patient, date\nBetter, we think, today."]);
    site.check("18", "2031-03-05 12:00", &[]);
}

#[test]
fn prose_is_not_taken_for_a_table_nor_documentation_for_a_patient() {
    let site = Site::with(&[("17/note1.txt", "Patient, stable\nHome, soon\n")]);
    assert_eq!(site.counts(), [1, 1, 0, 0]);
    let site =
        Site::with(&[("notes.csv", "mrn,text\n17,\"Results:\nTest,Date,Value,Unit\nK,today,4,mEq/L\"\n")]);
    assert_eq!(site.counts(), [1, 1, 0, 0]);
    let site = Site::with(&[
        ("hosp/PATIENTS.csv", "SUBJECT_ID\n7\n"),
        ("docs/guide.txt", "How to."),
        ("docs/old/guide.txt", "How not to."),
    ]);
    assert_eq!(site.counts(), [1, 0, 0, 0]);
}

#[test]
fn an_undated_note_counts_from_its_import_and_is_imported_once() {
    let files = [("17/letter.txt", "Dear colleague.")];
    let mut site = Site::with(&files);
    site.import(&files).unwrap();
    site.check("17", "2001-01-01", &[]);
    site.check("17", &site.workspace.now().unwrap().to_string(), &["note Letter: Dear colleague."]);
}

#[test]
fn every_class_of_row_has_a_table() {
    let site = Site::with(&[
        (
            "meds.csv",
            "mrn,drug,dose,unit,route,start,status\n1,Senna,8.6,mg,PO,2031-03-04,active\n1,Iron,,,,2031-03-04,stopped\n1,Oops,,,,2031-03-04,Entered in error\n",
        ),
        (
            "labs.jsonl",
            "{\"mrn\": 1, \"test\": \"NA\", \"value\": 140.0, \"date\": \"2031-03-04\"}\n{\"mrn\": 1, \"test\": \"K\", \"value\": 40, \"date\": \"2031-03-04\", \"specimen\": \"urine\", \"abnormal\": true}\n",
        ),
        ("vitals.csv", "mrn,date,time,name,value\n1,2031-03-04,9:30,BP,120/80\n"),
        ("allergies.csv", "mrn,allergen\n1,NKA\n"),
        ("problems.csv", "mrn,problem,onset\n1,Gout,2030-01-01\n"),
        ("cultures.csv", "mrn,date,specimen,organism\n1,2031-03-04,Sputum,Normal flora\n"),
    ]);
    site.check(
        "1",
        LATER,
        &[
            "allergy No known allergies",
            "problem Gout",
            "drug Senna 8.6 mg PO",
            "vital Blood pressure 120/80",
            "lab K, urine 40 !",
            "lab NA 140.0",
            "culture Sputum: Normal flora",
        ],
    );
}

#[test]
fn rows_without_ids_are_all_kept_and_can_still_be_corrected() {
    let labs = |second: &str| {
        [(
            "labs.csv",
            format!("patient,date,test,value,status\n1,2031-03-04,K,3.1,\n1,2031-03-04,K,{second}\n"),
        )]
    };
    let mut site = Site::with(&labs("9.9,"));
    site.import(&labs("4.0,")).unwrap();
    site.check("1", LATER, &["lab K 3.1", "lab K 4.0"]);
    site.import(&labs("4.0,cancelled")).unwrap();
    site.check("1", LATER, &["lab K 3.1"]);
}

#[test]
fn drug_names_come_from_products_and_rxnorm() {
    let term = |concept, term_type, name| {
        format!("{concept}|ENG||||||1||||RXNORM|{term_type}|{concept}|{name}||N||\n")
    };
    let terms = [
        term(1, "IN", "furosemide"),
        term(2, "BN", "Lasix"),
        term(3, "BN", "Bactrim"),
        term(4, "SBDC", "sulfamethoxazole 400 MG / trimethoprim 80 MG [Bactrim]"),
    ];
    let site = Site::with(&[
        (
            "Products.txt",
            "ApplNo\tForm\tDrugName\tActiveIngredient\n1\t2\" PATCH\tZIAC\tBISOPROLOL; HYDROCHLOROTHIAZIDE\n",
        ),
        ("rrf/RXNCONSO.RRF", &terms.concat()),
        ("rrf/RXNREL.RRF", "1||CUI|RN|2||CUI|tradename_of|||RXNORM||||||\n"),
    ]);
    let names: Vec<String> = site
        .workspace
        .drug_names()
        .unwrap()
        .iter()
        .map(|(name, of)| format!("{name}: {}", of.join("+")))
        .collect();
    assert_eq!(
        names,
        [
            "Bactrim: sulfamethoxazole+trimethoprim",
            "Lasix: furosemide",
            "ZIAC: BISOPROLOL+HYDROCHLOROTHIAZIDE",
            "furosemide: furosemide"
        ]
    );
}
