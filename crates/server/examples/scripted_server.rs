//! The editor on a few invented patients, with a script in place of a model. The browser tests run it.
//!
//! Usage: `scripted_server WORKSPACE ADDRESS TOKEN [--empty]`

#[path = "../tests/it/ward.rs"]
mod ward;

use notewright_chart::{Chart, Window};
use notewright_server::{Assistant, AssistantError, OpenNote, Server, Token};
use notewright_store::Workspace;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, address, token, options @ ..] = &arguments[..] else {
        return Err("usage: scripted_server WORKSPACE ADDRESS TOKEN [--empty]".into());
    };
    let server = Server::bind(address.parse()?, Token::chosen(token)?)?;
    let mut workspace = Workspace::open(folder)?;
    if options != ["--empty"] {
        ward::fill(&mut workspace)?;
    }
    println!("{}", server.editor_url());
    Ok(server.run(workspace, Window::Recent, Scripted)?)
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
}

impl OpenNote for Sentences {
    fn complete(&mut self, before: &str, _after: &str) -> Result<String, AssistantError> {
        let mut splits =
            self.0.iter().flat_map(|text| (3..text.len()).filter_map(|at| text.split_at_checked(at)));
        Ok(splits.find(|(typed, _)| before.ends_with(typed)).map_or("", |(_, rest)| rest).to_owned())
    }
}
