//! The editor on a few invented patients, with a script in place of a model. The browser tests run it.
//!
//! Usage: `scripted_server WORKSPACE ADDRESS TOKEN [--empty | --inpatient | --config FILE]`

#[path = "../tests/it/inpatient.rs"]
mod inpatient;
#[path = "../tests/it/ward.rs"]
mod ward;

use std::ops::Range;

use notewright_assist::{
    ChartRow, Checked, Extent, Finding, FindingKind, KeepGoing, Omission, Origin, Piece, Revision, Section,
    Stop, WordSurprise, expand,
};
use notewright_chart::Chart;
use notewright_engine::{Assistant, AssistantError, OpenNote, Reviewer};
use notewright_server::{Config, Server, Token, start_logging};
use notewright_store::Workspace;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, address, token, options @ ..] = &arguments[..] else {
        return Err(
            "usage: scripted_server WORKSPACE ADDRESS TOKEN [--empty | --inpatient | --config FILE]".into()
        );
    };
    let config = match options {
        [option, file] if option == "--config" => Config::read(file.as_ref())?,
        _ => Config::default(),
    };
    start_logging(config.log);
    let server = Server::bind(Config { listen: Some(address.parse()?), ..config }, Token::chosen(token)?)?;
    let mut workspace = Workspace::open(folder)?;
    if options != ["--empty"] {
        ward::fill(&mut workspace)?;
    }
    if options == ["--inpatient"] {
        inpatient::fill(&mut workspace)?;
    }
    println!("{}", server.editor_url());
    Ok(server.run(workspace, Scripted, Server::signal_to_stop())?)
}

struct Scripted;

/// Finishes one of these sentences once its first three characters are typed.
struct Sentences(Vec<String>);

impl Assistant for Scripted {
    fn refresh(&self) -> Result<bool, AssistantError> {
        Ok(false)
    }

    fn open(&self, note_type: &str, chart: &Chart) -> Result<Box<dyn OpenNote>, AssistantError> {
        let mut sentences = vec!["No acute distress".into(), format!("Kind of note: {note_type}")];
        sentences.extend(chart.age.map(|age| format!("The patient is {age} years old")));
        sentences.extend(chart.labs.last().map(|lab| format!("Last lab {} today", lab.value)));
        Ok(Box::new(Sentences(sentences)))
    }

    fn reviewer(&self, _: &str, chart: &Chart) -> Result<Box<dyn Reviewer>, AssistantError> {
        Ok(Box::new(Script(chart.clone())))
    }
}

impl OpenNote for Sentences {
    fn bytes(&self) -> usize {
        0
    }

    fn complete(&mut self, before: &str, _after: &str, _: KeepGoing) -> Result<String, AssistantError> {
        let mut splits =
            self.0.iter().flat_map(|text| (3..text.len()).filter_map(|at| text.split_at_checked(at)));
        Ok(splits.find(|(typed, _)| before.ends_with(typed)).map_or("", |(_, rest)| rest).to_owned())
    }
}

/// Finds fault with a few fixed words, is surprised by long ones, and drafts a fixed outline.
struct Script(Chart);

const STOPPED_ORDER: &str = "Continue lisinopril 10 mg daily";
const STOPPED_FIX: &str =
    "Lisinopril 10 mg by mouth once daily was stopped on 2 March and is no longer given";

/// Old wording, what takes its place, and why.
const REVISIONS: [(&str, &str, &str); 4] = [
    ("4.4", "3.2", "There is a newer result."),
    ("afebrile", "***", "The temperature has been 38.6."),
    (" Continue heparin.", "", "Heparin was stopped."),
    ("day 2", "day 3", "A day has passed."),
];
const YESTERDAY: &str = "\nK 4.4, afebrile. Continue heparin.";

impl Script {
    /// What stays has the origin `kept`.
    fn revise(&self, mut text: &str, kept: &Origin) -> Vec<Piece> {
        let mut pieces = Vec::new();
        while let Some((at, (was, new, reason))) =
            REVISIONS.iter().filter_map(|&it| Some((text.find(it.0)?, it))).min()
        {
            let row = (was == "4.4").then(|| self.row(Section::Labs, self.0.labs.len() - 1));
            let origin = Origin::Revised(Revision { was: was.into(), reason: reason.into(), row });
            pieces.push(Piece { text: text[..at].into(), origin: kept.clone() });
            pieces.push(Piece { text: new.into(), origin });
            text = &text[at + was.len()..];
        }
        pieces.push(Piece { text: text.into(), origin: kept.clone() });
        pieces
    }

    fn follow_up(&self) -> Vec<Piece> {
        let note = ChartRow { section: Section::Notes, index: 0, text: "Yesterday's note".into() };
        let mut pieces = self.revise(YESTERDAY, &Origin::Carried(note.clone()));
        pieces.push(Piece { text: "\nLungs clear.".into(), origin: Origin::Unconfirmed(note) });
        pieces.push(Piece { text: "\nSeen with the team.".into(), origin: Origin::Usual });
        pieces.extend(self.revise(REVISIONS[2].0, &Origin::Structure));
        pieces
    }

    fn row(&self, section: Section, index: usize) -> ChartRow {
        let text = match section {
            Section::Labs => self.0.labs[index].to_string(),
            Section::Microbiology => self.0.microbiology[index].result.clone(),
            _ => self.0.allergies[index].clone(),
        };
        ChartRow { section, index, text }
    }

    fn judge(&self, text: &str, bytes: Range<usize>) -> Option<Finding> {
        let written = &text[bytes.clone()];
        let finding = |kind, suggestions: &[&str]| Finding {
            bytes: bytes.clone(),
            claim: bytes.clone(),
            needs_choice: false,
            kind,
            message: format!("{written} differs from the chart."),
            evidence: Vec::new(),
            suggestions: suggestions.iter().map(|fix| (*fix).to_owned()).collect(),
            margin: None,
        };
        let line_start = text[..bytes.start].rfind('\n').map_or(0, |at| at + 1);
        let line = line_start..text[bytes.end..].find('\n').map_or(text.len(), |at| bytes.end + at);
        Some(match written {
            "9.9" => {
                let latest = (0..self.0.labs.len()).rev().take(2);
                let values: Vec<_> = latest.clone().map(|index| self.0.labs[index].value.as_str()).collect();
                let evidence = latest.map(|index| self.row(Section::Labs, index)).collect();
                Finding { evidence, ..finding(FindingKind::Lab, &values) }
            }
            "amoxicillin" => Finding {
                evidence: vec![self.row(Section::Allergies, 0)],
                ..finding(FindingKind::Allergy, &[])
            },
            "alendronate" => {
                Finding { needs_choice: true, ..finding(FindingKind::Drug, &["furosemide", "heparin"]) }
            }
            "120" => Finding { claim: line, ..finding(FindingKind::Dose, &["40"]) },
            "weekly" => Finding { claim: line, ..finding(FindingKind::Schedule, &["twice daily"]) },
            STOPPED_ORDER => finding(FindingKind::Stopped, &[STOPPED_FIX]),
            _ => return None,
        })
    }

    /// Only a note that speaks of a round is expected to give the last result and culture.
    fn omissions(&self, text: &str) -> Vec<Omission> {
        let result = self.0.labs.iter().enumerate().next_back().filter(|(_, lab)| !text.contains(&lab.value));
        let result = result.map(|(index, lab)| Omission {
            kind: "result",
            message: format!("{} fell to {}.", lab.name, lab.value),
            text: format!("{} is {} {}.", lab.name, lab.value, lab.unit.as_deref().unwrap_or_default()),
            evidence: vec![self.row(Section::Labs, index)],
        });
        let culture = self.0.microbiology.first().filter(|culture| !text.contains(&culture.result));
        let culture = culture.map(|culture| Omission {
            kind: "culture",
            message: format!("The {} culture is newly positive.", culture.specimen.to_lowercase()),
            text: format!("{} grew {}.", culture.specimen, culture.result),
            evidence: vec![self.row(Section::Microbiology, 0)],
        });
        result.into_iter().chain(culture).filter(|_| text.contains("round")).collect()
    }
}

impl Reviewer for Script {
    fn set_author(&mut self, _: &str) {}

    fn bring_up_to_date(&mut self, text: &str) -> Vec<Piece> {
        self.revise(text, &Origin::Structure)
    }

    fn bytes(&self) -> usize {
        0
    }

    fn check(&mut self, text: &str, _: KeepGoing) -> Result<Option<Checked>, AssistantError> {
        Ok(Some(self.check_by_rules(text)))
    }

    fn check_by_rules(&mut self, text: &str) -> Checked {
        let orders = text.match_indices(STOPPED_ORDER).map(|(start, order)| start..start + order.len());
        let spans = words(text).map(|(bytes, _)| bytes).chain(orders);
        let mut findings: Vec<_> = spans.filter_map(|bytes| self.judge(text, bytes)).collect();
        findings.sort_by_key(|finding| finding.bytes.start);
        Checked { findings, omissions: self.omissions(text) }
    }

    fn surprise(&mut self, text: &str, _: KeepGoing) -> Result<Option<Vec<WordSurprise>>, AssistantError> {
        let predictions = [" the", " no", "\n", " <b>", " a"]
            .map(String::from)
            .into_iter()
            .zip([0.5, 0.2, 0.1, 0.05, 0.001]);
        let surprise = |(bytes, word): (_, &str)| WordSurprise {
            bytes,
            nats: word.len() as f32,
            predictions: predictions.clone().collect(),
        };
        Ok(Some(words(text).map(surprise).collect()))
    }

    /// After "slowly" it never ends by itself. After "Again" it follows up a note.
    fn draft(
        &mut self,
        before: &str,
        extent: Extent,
        emit: &mut dyn FnMut(Piece) -> bool,
    ) -> Result<Stop, AssistantError> {
        if before.ends_with("Again") {
            return Ok(if self.follow_up().into_iter().all(emit) {
                Stop::EndOfNote
            } else {
                Stop::Cancelled
            });
        }
        let (template, stop) = match extent {
            _ if before.ends_with("***") => ("", Stop::NothingToAdd),
            Extent::Note => ("HPI: *** K {lab:K}\nEXAM: {lastnote}\nPLAN: ***", Stop::EndOfNote),
            Extent::Section => (" {meds}", Stop::EndOfSection),
        };
        let endless = expand(" and", &self.0).into_iter().cycle().take_while(|_| before.ends_with("slowly"));
        for piece in endless.chain(expand(template, &self.0)) {
            std::thread::sleep(std::time::Duration::from_millis(20));
            if !emit(piece) {
                return Ok(Stop::Cancelled);
            }
        }
        Ok(stop)
    }
}

fn words(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.split_whitespace().map(|word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        (start..start + word.len(), word)
    })
}
