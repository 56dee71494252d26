use crate::site::Site;

const PERSON: (&str, &str) =
    ("PERSON.csv", "person_id,gender_concept_id,year_of_birth\n-9007199254740993,8507,1980\n");
const ID: &str = "-9007199254740993";

/// As Athena delivers it: tabs, no quoting.
const CONCEPT: (&str, &str) = (
    "vocabulary/CONCEPT.csv",
    "concept_id\tconcept_name\tconcept_code\tvalid_start_date\n\
     0\tNo matching concept\t0\t19700101\n\
     1\t\"Gauze\" 2\" pad\t1\t19700101\n\
     2\tPotassium [Moles/volume] in Blood\t6298-4\t19700101\n\
     3\tSystolic blood pressure\t8480-6\t19700101\n\
     4\tDiastolic blood pressure\t8462-4\t19700101\n\
     5\tDischarge summary\t18842-5\t19700101\n\
     6\tEHR\t0\t19700101\n\
     7\tmillimole per liter\tmmol/L\t19700101\n\
     8\tAllergy to penicillin\t91936005\t19700101\n",
);

fn site_of(name: &str, header: &str, rows: &[&str]) -> Site {
    let rows: String = rows.iter().map(|row| format!("{ID},{row}\n")).collect();
    Site::with(&[PERSON, CONCEPT, (name, &format!("person_id,{header}\n{rows}"))])
}

#[test]
fn a_note_s_type_is_its_class_and_midnight_is_an_unknown_time() {
    let header = "note_id,note_date,note_datetime,note_type_concept_id,note_class_concept_id,note_text";
    let site = site_of("NOTE.csv", header, &["1,2031-03-04,2031-03-04 00:00:00,6,5,Home."]);
    site.check(ID, "2031-03-04 12:00", &[]);
    site.check(ID, "2031-03-05", &["note Discharge summary: Home."]);
    assert_eq!(site.chart(ID, "2031-03-05").age, Some(51));
}

#[test]
fn an_unmapped_drug_goes_by_its_source_value() {
    let header =
        "drug_exposure_id,drug_concept_id,drug_exposure_start_date,drug_exposure_end_date,drug_source_value";
    let site =
        site_of("DRUG_EXPOSURE.csv", header, &["1,0,20310301,20310304,Lasix", "2,1,20310301,20310302,x"]);
    site.check(ID, "2031-03-02 12:00", &["drug \"Gauze\" 2\" pad", "drug Lasix"]);
    site.check(ID, "2031-03-04 12:00", &["drug Lasix"]);
    site.check(ID, "2031-03-05", &[]);
}

#[test]
fn measurements_are_judged_by_their_range_and_sorted_into_labs_and_vital_signs() {
    let header = "measurement_id,measurement_concept_id,measurement_date,operator_concept_id,value_as_number,\
        value_source_value,unit_concept_id,range_low,range_high";
    let rows =
        ["1,2,2031-03-04,4172704,6.1,6.10,7,3.5,5.1", "2,3,2031-03-04,,120,,,,", "3,4,2031-03-04,,80,,,,"];
    let expected = ["vital Blood pressure 120/80", "lab Potassium >6.10 mmol/L !"];
    site_of("MEASUREMENT.csv", header, &rows).check(ID, "2031-03-05", &expected);
}

#[test]
fn allergies_come_from_observations() {
    let site = site_of(
        "OBSERVATION.csv",
        "observation_id,observation_concept_id,observation_date",
        &["1,8,2031-03-04", "2,6,2031-03-04"],
    );
    site.check(ID, "2031-03-05", &["allergy penicillin"]);
}
