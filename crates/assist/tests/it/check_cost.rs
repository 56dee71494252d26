//! What a check costs, in rows: the positions after which the network is asked for the next token.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use notewright_assist::{Assistant, Finding, Reviewer};
use notewright_chart::{Chart, Medication};

use crate::counted::{Rows, counted};
use crate::scripted::assistant;

const CHARTED: &str = "furosemide levothyroxine amlodipine carvedilol digoxin pantoprazole sertraline";
const OTHERS: &str = "metformin lisinopril atorvastatin gabapentin warfarin losartan tramadol trazodone \
    clopidogrel prednisone allopurinol glipizide montelukast tamsulosin duloxetine bupropion famotidine \
    meloxicam diltiazem spironolactone";

struct Counted(Reviewer, Arc<Rows>);

impl Counted {
    fn new(scripts: &[(&str, f32)]) -> Self {
        let plain = assistant(scripts);
        let (model, rows) = counted(plain.model.network);
        let order = |name: &str| Medication { name: name.into(), ..Medication::default() };
        let chart = Chart { medications: CHARTED.split(' ').map(order).collect(), ..Chart::default() };
        Self(Assistant::new(model, plain.drugs).reviewer("Progress", &chart).unwrap(), rows)
    }

    /// With the findings of any margin.
    fn check(&mut self, text: &str) -> (usize, Vec<Finding>) {
        let checked = self.0.check_down_to(text, f32::MIN, &|| true).unwrap().unwrap();
        (self.1.of_branches.swap(0, Relaxed), checked.findings)
    }
}

#[test]
fn a_recheck_reads_only_what_is_new_however_many_drugs_came_before() {
    let sentences = OTHERS.split(' ').map(|drug| format!("She takes {drug} without any trouble so far.\n"));
    let (text, mut reviewer) = (sentences.collect::<String>().repeat(5), Counted::new(&[]));
    let (rows, findings) = reviewer.check(&text);
    assert!(rows > 20_000 && findings.len() == 100, "{rows} rows for {} findings", findings.len());
    assert_eq!(reviewer.check(&text), (0, findings));
    assert_eq!(reviewer.check(&format!("{text}OK.")).0, 0);
}

#[test]
fn a_long_list_that_the_chart_lacks_is_not_judged_drug_by_drug() {
    let drugs: Vec<_> = OTHERS.split(' ').collect();
    for joiner in [", ", " 10 mg daily\n- "] {
        let list = |count: usize| format!("Medications: {}.", drugs[..count].join(joiner));
        assert_eq!(Counted::new(&[]).check(&list(20)), (0, Vec::new()));
        assert_eq!(Counted::new(&[]).check(&list(3)).1.len(), 3);
    }
}

#[test]
fn the_likeliest_of_many_names_is_found_far_into_a_note() {
    let start = "Seen at 10:45 on 12/03 (é, 😀), in room 1234, and all is well. She takes";
    let (_, findings) = Counted::new(&[(&format!("{start} sertraline at night."), 1.0)])
        .check(&format!("{start} trazodone at night."));
    let finding = findings.last().unwrap();
    assert!(finding.suggestions[0] == "sertraline" && finding.margin > Some(0.0), "{finding:?}");
}
