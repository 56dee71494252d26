//! The editor on a few invented patients, with a script in place of a model. The browser tests run it.
//!
//! Usage: `scripted_server WORKSPACE ADDRESS TOKEN [--empty | --config FILE]`

#[path = "../tests/it/ward.rs"]
mod ward;

use std::ops::Range;

use notewright_assist::{
    ChartRow, Extent, Finding, FindingKind, KeepGoing, Piece, Section, Stop, WordSurprise, expand,
};
use notewright_chart::Chart;
use notewright_server::{
    Assistant, AssistantError, Config, OpenNote, Reviewer, Server, Token, start_logging,
};
use notewright_store::Workspace;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, address, token, options @ ..] = &arguments[..] else {
        return Err("usage: scripted_server WORKSPACE ADDRESS TOKEN [--empty | --config FILE]".into());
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
    println!("{}", server.editor_url());
    Ok(server.run(workspace, Scripted, Server::signal_to_stop())?)
}

struct Scripted;

/// Finishes one of these sentences once its first three characters are typed.
struct Sentences(Vec<String>);

impl Assistant for Scripted {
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

/// Finds wrong potassium values and drugs, is surprised by long words, and drafts a fixed outline.
struct Script(Chart);

impl Script {
    fn row(&self, section: Section, index: usize) -> ChartRow {
        let text = match section {
            Section::Labs => self.0.labs[index].to_string(),
            _ => self.0.allergies[index].clone(),
        };
        ChartRow { section, index, text }
    }
}

impl Reviewer for Script {
    fn bytes(&self) -> usize {
        0
    }

    fn check(&mut self, text: &str, _: KeepGoing) -> Result<Option<Vec<Finding>>, AssistantError> {
        let judge = |(bytes, word): (Range<usize>, &str)| {
            let (kind, evidence, suggestions) = match word {
                "9.9" => {
                    let latest = (0..self.0.labs.len()).rev().take(2);
                    let values = latest.clone().map(|index| self.0.labs[index].value.clone());
                    (
                        FindingKind::Lab,
                        latest.map(|index| self.row(Section::Labs, index)).collect(),
                        values.collect(),
                    )
                }
                "amoxicillin" => (FindingKind::Allergy, vec![self.row(Section::Allergies, 0)], Vec::new()),
                _ => return None,
            };
            let message = format!("{word} differs from the chart.");
            Some(Finding {
                claim: bytes.clone(),
                needs_choice: false,
                bytes,
                kind,
                message,
                evidence,
                suggestions,
                margin: None,
            })
        };
        Ok(Some(words(text).filter_map(judge).collect()))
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

    /// After "slowly" it never ends by itself.
    fn draft(
        &mut self,
        before: &str,
        extent: Extent,
        emit: &mut dyn FnMut(Piece) -> bool,
    ) -> Result<Stop, AssistantError> {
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
