//! One page that loads nothing and runs nothing.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Report;
use super::tables::{Section, sections};

impl Report {
    pub fn html(&self) -> String {
        let body = html! {
            @for Section { title, tables, remarks, plot } in sections(self) {
                section {
                    h2 { (title) }
                    @for rows in &tables { (table(rows)) }
                    p { (remarks.join(" ")) }
                    (plot.unwrap_or_default())
                }
            }
        };
        page("Notewright evaluation", &self.summary().join(" "), &body)
    }
}

pub fn page(title: &str, summary: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
            title { (title) }
            style { (PreEscaped(include_str!("page.css"))) }
            main {
                h1 { (title) }
                p { (summary) }
                (body)
                p { "These are measurements on recorded notes, not a clinical validation." }
            }
        }
    };
    page.into_string()
}

/// The first row is its header.
pub fn table(rows: &[Vec<String>]) -> Markup {
    let content = |text: &str| match text.split_once(" (") {
        Some((value, interval)) => html! { (value) " " small { "(" (interval) } },
        None => html! { (text) },
    };
    html! {
        table {
            @for (number, cells) in rows.iter().enumerate() {
                tr {
                    @for cell in cells {
                        @if number == 0 { th { (content(cell)) } } @else { td { (content(cell)) } }
                    }
                }
            }
        }
    }
}
