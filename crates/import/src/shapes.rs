//! The kinds of plain table, their fields, and the headers that mean each field.

/// A field's name for `--column`, and the headers that mean it without being told, best first.
///
/// A row's key depends on which columns are read. Headers before a `|` are those by which older workspaces keyed
/// their rows, so new ones go after it: an import then finds such a row and replaces it.
pub type Field = (&'static str, &'static str);

pub struct Shape {
    pub name: &'static str,
    /// Words in the file's name that mean this table.
    pub file_words: &'static str,
    /// Headers that mean this table whatever the file is called.
    pub telltales: &'static str,
    /// The first is the one that the table cannot do without.
    pub fields: &'static [Field],
}

/// The field that `--column` means, by its own name or by a header that would have been recognised.
pub fn field_called(table: Option<&str>, name: &str) -> Result<&'static str, String> {
    let fields = || {
        SHAPES.iter().filter(|shape| table.is_none_or(|it| it == shape.name)).flat_map(|shape| shape.fields)
    };
    let by_header = || fields().find(|(_, headers)| words(headers, false).any(|header| header == name));
    fields().find(|(field, _)| *field == name).or_else(by_header).map(|(field, _)| *field).ok_or_else(|| {
        let mut known: Vec<&str> = fields().map(|(field, _)| *field).collect();
        known.sort_unstable();
        known.dedup();
        match known.is_empty() {
            true => format!("the tables are {}", SHAPES.map(|shape| shape.name).join(", ")),
            false => format!("the fields are {}", known.join(", ")),
        }
    })
}

pub fn known_columns() -> impl Iterator<Item = &'static str> {
    SHAPES.iter().flat_map(|shape| shape.fields).flat_map(|(_, headers)| words(headers, false))
}

/// The words of one of this file's lists, or only the `former` ones, before its `|`.
pub fn words(list: &'static str, former: bool) -> impl Iterator<Item = &'static str> {
    list.split_whitespace().take_while(move |word| !former || *word != "|").filter(|word| *word != "|")
}

pub const SHAPES: [&Shape; 11] = [
    &NOTES,
    &MEDICATIONS,
    &MICROBIOLOGY,
    &VITALS,
    &LABS,
    &ALLERGIES,
    &PROBLEMS,
    &PATIENTS,
    &NOTE_DETAILS,
    &PROCEDURES,
    &STAYS,
];

const PATIENT: Field = (
    "patient",
    "patient_id patient subject_id person_id pat_id pt_id pid patient_number patient_no mrn patient_mrn pat_mrn_id \
     medical_record_number",
);
const DATE: Field = (
    "date",
    "date note_date chart_date service_date date_of_service collection_date collected_date specimen_date lab_date \
     visit_date encounter_date | recorded_date measured_date culture_date vital_date contact_date",
);
const TIME: Field = (
    "time",
    "datetime timestamp time note_datetime note_time chart_time written written_at authored authored_at collected \
     collected_at collection_time drawn drawn_at taken_at lab_time measured_at observed_at effective recorded_at created_at \
     | date_of_servic_dttm spec_note_time_dttm service_time note_dttm create_instant_dttm recorded_time recorded \
     recorded_datetime recorded_dttm measured_time taken_time specimn_taken_time collected_time collection_datetime \
     collected_datetime",
);
const REPORTED: Field = (
    "reported",
    "reported reported_at resulted resulted_at result_time result_date issued store_time signed signed_at filed_at \
     | note_file_time_dttm lst_filed_inst_dttm filed_time signed_time result_datetime",
);
const START: Field = (
    "start",
    "start start_time start_datetime start_date started started_at begin from recorded recorded_at recorded_date onset \
     onset_date order_date ordered_at authored_on datetime timestamp date time | order_start_time start_dttm start_dt \
     date_started begin_date ordering_date order_time order_inst order_datetime prescribed_date date_prescribed rx_date \
     fill_date dispense_date taken_time admin_time administered_at given_at noted_date date_noted diagnosis_date dx_date \
     date_diagnosed date_of_entry visit_date encounter_date service_date date_of_service contact_date",
);
const END: Field = (
    "end",
    "end end_time end_datetime end_date stop stop_time stop_date stopped stopped_at ended to until resolved resolved_date \
     | order_end_time stop_datetime end_dttm stop_dttm end_dt stop_dt date_stopped date_ended date_resolved \
     resolution_date abatement_date inactive_date",
);
// The day of a start or an end whose own column may hold only a time of day.
const START_DAY: Field = ("start_day", "start_date date");
const END_DAY: Field = ("end_day", "end_date stop_date");
const STATUS: Field = (
    "status",
    "status note_status order_status result_status verification_status clinical_status | medication_status med_status \
     rx_status drug_status problem_status allergy_status procedure_status order_status_name order_status_c_name \
     note_status_c_name problem_status_c_name alrgy_status_c_name result_status_c_name mar_action mar_action_c_name \
     order_status_c problem_status_c",
);
const ACTIVE: Field =
    ("active", "| active is_active active_yn active_flag active_ind current is_current taking taking_yn");
const RETRACTED: Field = (
    "retracted",
    "retracted is_error error entered_in_error deleted is_deleted cancelled | canceled is_cancelled is_canceled deleted_yn",
);
const VISIT: Field = (
    "visit",
    "| encounter_id visit_id stay_id admission_id hadm_id pat_enc_csn_id csn enc_id visit_number encounter visit",
);
const DISCHARGE: Field = (
    "discharge",
    "| discharge_time discharge_datetime discharged_at discharged hosp_disch_time hosp_dischrg_time disch_time \
     discharge_date disch_date visit_end visit_end_date encounter_end",
);
const VALUE: Field =
    ("value", "value result result_value lab_value value_num | ord_value ord_num_value meas_value");
const UNIT: Field = ("unit", "unit units uom value_uom result_unit | result_units reference_unit");
const FLAG: Field =
    ("flag", "flag abnormal is_abnormal abnormal_flag interpretation | result_flag result_flag_c_name");

const NOTE_ID: Field = ("id", "note_id document_id id");
const NOTE_TYPE: Field = (
    "type",
    "note_type type category document_type kind title note_title | ip_note_type_c_name note_type_c_name \
     note_type_noadd_c_name note_type_name",
);
const AUTHOR: Field = (
    "author",
    "| author author_name note_author written_by authored_by author_user_id_name auth_lnked_prov_id_name \
     current_author_id_name provider_name signed_by",
);
const ADDENDUM: Field = ("addendum", "| is_addendum addendum_yn addendum_flag");
const ADDENDUM_TO: Field = ("addendum_to", "| addendum_to addendum_of parent_note_id parent_document_id");
const DELETED_AT: Field = ("deleted_at", "| deleted_at delete_instant_dttm deleted_time deleted_date");
const VERSION: Field =
    ("version", "| version note_version contact_date_real contact_num note_csn_id contact_serial_num");

#[rustfmt::skip]
pub const NOTES: Shape = Shape {
    name: "notes",
    file_words: "note document report letter",
    telltales: "text note_text body note_body report_text",
    fields: &[
        ("text", "text note_text note body note_body content report_text report narrative | line_text"),
        ("line", "| line line_number line_num line_no line_nbr note_line"),
        NOTE_ID, NOTE_TYPE, PATIENT, DATE, TIME, REPORTED, AUTHOR, ADDENDUM, ADDENDUM_TO, VERSION, STATUS, RETRACTED,
        DELETED_AT,
    ],
};

/// All about a note but its text, which another table has.
#[rustfmt::skip]
pub const NOTE_DETAILS: Shape = Shape {
    name: "note_details",
    file_words: "| note hno",
    telltales: "| note_id",
    fields: &[
        ("id", "| note_id document_id"),
        NOTE_TYPE, PATIENT, DATE, TIME, REPORTED, AUTHOR, ADDENDUM, ADDENDUM_TO, VERSION, STATUS, RETRACTED, DELETED_AT,
    ],
};

#[rustfmt::skip]
pub const MEDICATIONS: Shape = Shape {
    name: "medications",
    file_words: "med drug prescription",
    telltales: "medication medication_name drug drug_name med_name",
    fields: &[
        ("drug", "medication medication_name drug drug_name med med_name name description | medication_id_name \
                  display_name generic_name"),
        ("other_name", "| medication_name drug_name med_name generic_name display_name description name"),
        ("dose", "dose dosage dose_value | hv_discrete_dose dose_amount dose_amt dose_quantity dose_qty ordered_dose"),
        ("unit", "dose_unit dose_units unit units | hv_dose_unit_c_name dose_unit_c_name dose_uom dosage_unit"),
        ("strength", "| strength drug_strength med_strength"),
        ("strength_unit", "| strength_unit strength_units strength_uom"),
        ("rate", "| rate infusion_rate"),
        ("rate_unit", "| rate_unit rate_units rate_uom infusion_rate_unit"),
        ("route", "route | med_route med_route_c_name route_name admin_route"),
        ("frequency", "frequency freq schedule | hv_discr_freq_id_freq_name freq_name frequency_name"),
        ("sig", "| sig sig_text directions instructions dosage_instructions"),
        ("prn", "| prn is_prn prn_yn prn_flag prn_ind as_needed"),
        ("prn_reason", "| prn_reason prn_reasons prn_indication prn_comment as_needed_for"),
        ("class", "| order_class order_class_c_name ordering_mode ordering_mode_c_name order_type setting"),
        ("home", "| home_med home_medication is_home_med home_med_yn home_med_flag prior_to_admission"),
        ("discontinued", "| discon_time discontinued_time discontinued_at discontinued_datetime discontinued_dttm \
                          discontinue_time dc_time discontinued_date discontinue_date discontinuation_date \
                          date_discontinued discon_date dc_date discontinued is_discontinued discontinued_yn"),
        ("discontinued_day", "| discontinued_date discontinue_date discon_date dc_date"),
        ("held", "| held_at hold_time hold_start hold_date held_date held on_hold is_held"),
        ("supply", "| days_supply day_supply supply_days days_supplied duration_days"),
        ("refills", "| refills refill_count number_of_refills"),
        ("id", "medication_id order_id prescription_id id | order_med_id"),
        PATIENT, START, START_DAY, END, END_DAY, VISIT, DISCHARGE, STATUS, ACTIVE, RETRACTED,
    ],
};

#[rustfmt::skip]
pub const MICROBIOLOGY: Shape = Shape {
    name: "microbiology",
    file_words: "micro culture | suscept sensitiv",
    telltales: "organism | organism_name organism_id_name",
    fields: &[
        ("organism", "organism result | organism_name organism_id_name isolate"),
        ("specimen", "specimen specimen_type source sample | specimen_source specimen_source_c_name specimen_type_c_name"),
        ("antibiotic", "| antibiotic antibiotic_name antibiotic_c_name antimicrobial drug"),
        ("susceptibility", "| susceptibility suscept_c_name sensitivity interpretation sir result"),
        ("id", "culture_id id"),
        PATIENT, DATE, TIME, REPORTED, STATUS, RETRACTED,
    ],
};

#[rustfmt::skip]
pub const VITALS: Shape = Shape {
    name: "vitals",
    file_words: "vital",
    telltales: "vital vital_sign vital_name",
    fields: &[
        ("test", "vital vital_sign vital_name name type measurement description | test test_name label flo_meas_name"),
        ("id", "vital_id id"),
        VALUE, UNIT, FLAG, PATIENT, DATE, TIME, REPORTED, STATUS, RETRACTED,
        // A column for each sign.
        ("heart_rate", "| heart_rate hr pulse pulse_rate heart_rate_bpm hr_bpm pulse_bpm"),
        ("blood_pressure", "| blood_pressure bp nibp bp_mmhg blood_pressure_mmhg"),
        ("systolic", "| systolic sbp systolic_bp bp_systolic bp_sys sys_bp systolic_blood_pressure sbp_mmhg systolic_mmhg"),
        ("diastolic", "| diastolic dbp diastolic_bp bp_diastolic bp_dia dia_bp diastolic_blood_pressure dbp_mmhg \
                       diastolic_mmhg"),
        ("mean_pressure", "| map mean_arterial_pressure mean_bp map_mmhg"),
        ("respiratory_rate", "| respiratory_rate rr resp_rate resp respirations"),
        ("spo2", "| spo2 o2_sat oxygen_saturation o2_saturation pulse_ox pulse_oximetry spo2_pct"),
        ("temperature", "| temperature temp"),
        ("temperature_c", "| temperature_c temp_c temp_celsius temperature_celsius"),
        ("temperature_f", "| temperature_f temp_f temp_fahrenheit temperature_fahrenheit"),
        ("temperature_unit", "| temperature_unit temp_unit temp_units"),
        ("weight", "| weight wt"),
        ("weight_kg", "| weight_kg wt_kg"),
        ("weight_lb", "| weight_lb weight_lbs wt_lb wt_lbs"),
        ("weight_unit", "| weight_unit weight_units"),
        ("height", "| height ht"),
        ("height_cm", "| height_cm ht_cm"),
        ("height_in", "| height_in height_inches ht_in"),
        ("height_unit", "| height_unit height_units"),
        ("bmi", "| bmi body_mass_index"),
        ("pain", "| pain_score pain"),
    ],
};

#[rustfmt::skip]
pub const LABS: Shape = Shape {
    name: "labs",
    file_words: "lab result observation",
    telltales: "test test_name lab lab_name lab_test analyte component value",
    fields: &[
        ("test", "test test_name lab lab_name lab_test analyte component name label description | component_name \
                  component_id_name"),
        ("specimen", "specimen specimen_type fluid"),
        ("low", "low range_low ref_low reference_low"),
        ("high", "high range_high ref_high reference_high"),
        ("range", "| ref_range reference_range normal_range reference_interval"),
        ("id", "lab_id result_id id"),
        VALUE, UNIT, FLAG, PATIENT, DATE, TIME, REPORTED, STATUS, RETRACTED,
    ],
};

#[rustfmt::skip]
pub const ALLERGIES: Shape = Shape {
    name: "allergies",
    file_words: "allerg",
    telltales: "allergy allergen | allergen_name allergen_id_allergen_name",
    fields: &[
        ("allergy", "allergy allergen substance agent drug name description | allergen_name allergen_id_allergen_name \
                     allergy_name drug_name medication medication_name"),
        ("reaction", "| reaction reactions reaction_c_name reaction_name manifestation"),
        ("id", "allergy_id id"),
        PATIENT, START, START_DAY, END, END_DAY, STATUS, ACTIVE, RETRACTED,
    ],
};

#[rustfmt::skip]
pub const PROBLEMS: Shape = Shape {
    name: "problems",
    file_words: "problem condition diagnos | dx",
    telltales: "problem condition diagnosis | dx_name dx_id_dx_name",
    fields: &[
        ("problem", "problem condition diagnosis name description | problem_name diagnosis_name diagnosis_description \
                     dx_name dx_id_dx_name dx_description"),
        ("class", "| diagnosis_type dx_type dx_source category"),
        ("id", "problem_id id | problem_list_id"),
        PATIENT, START, START_DAY, END, END_DAY, VISIT, DISCHARGE, STATUS, ACTIVE, RETRACTED,
    ],
};

#[rustfmt::skip]
pub const PATIENTS: Shape = Shape {
    name: "patients",
    file_words: "patient demographic people person",
    telltales: "sex gender birth_date date_of_birth dob",
    fields: &[
        ("patient", "patient_id patient subject_id person_id pat_id pt_id pid patient_number patient_no id mrn"),
        ("sex", "sex gender | sex_c_name"),
        ("pronouns", "| pronouns preferred_pronouns pronoun personal_pronouns"),
        ("birth", "birth_date date_of_birth dob birth born birthday birth_year year_of_birth"),
        ("death", "death_date date_of_death dod died"),
        ("name", "name patient_name full_name | pat_name"),
        ("given", "first_name given_name first given"),
        ("family", "last_name family_name surname last family"),
        ("mrn", "mrn medical_record_number | pat_mrn_id"),
    ],
};

#[rustfmt::skip]
pub const PROCEDURES: Shape = Shape {
    name: "procedures",
    file_words: "| procedure surger surgical operation",
    telltales: "| procedure procedure_name",
    fields: &[
        ("procedure", "| procedure procedure_name proc_name surgery operation name description"),
        ("date", "| procedure_date surgery_date performed_date date_performed proc_date date service_date start_date"),
        ("time", "| performed_at performed procedure_time procedure_datetime datetime time start start_time"),
        ("id", "| procedure_id id"),
        PATIENT, STATUS, RETRACTED,
    ],
};

#[rustfmt::skip]
pub const STAYS: Shape = Shape {
    name: "stays",
    file_words: "| admission stay hospitalization encounter visit patenc",
    telltales: "| hosp_admsn_time",
    fields: &[
        ("admitted", "| admit_time admission_time admit_datetime admission_datetime admitted_at admitted hosp_admsn_time \
                      admit_date admission_date start start_time start_datetime start_date visit_date encounter_date \
                      contact_date date"),
        ("admitted_day", "| admit_date admission_date start_date"),
        ("discharge", "| discharge_time discharge_datetime discharged_at discharged hosp_disch_time hosp_dischrg_time \
                       disch_time discharge_date disch_date end end_time end_datetime end_date stop"),
        ("discharge_day", "| discharge_date disch_date end_date"),
        ("class", "| encounter_class patient_class adt_pat_class_c_name class encounter_type visit_type enc_type_c_name"),
        ("id", "| encounter_id visit_id stay_id admission_id hadm_id pat_enc_csn_id csn enc_id visit_number id"),
        PATIENT, STATUS, RETRACTED,
    ],
};
