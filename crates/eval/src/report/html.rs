//! One page that loads nothing and runs nothing.

use super::Report;
use super::tables::{Section, sections};

impl Report {
    pub fn html(&self) -> String {
        page(
            "Notewright evaluation",
            &self.summary().join(" "),
            &sections(self).iter().map(section).collect::<String>(),
        )
    }
}

pub fn page(title: &str, summary: &str, sections: &str) -> String {
    let style = include_str!("page.css");
    format!(
        include_str!("page.html"),
        title = title,
        style = style,
        summary = escaped(summary),
        sections = sections
    )
}

fn section(Section { title, tables, remarks, plot }: &Section) -> String {
    let tables: String = tables.iter().map(|rows| table(rows)).collect();
    let (remarks, plot) = (escaped(&remarks.join(" ")), plot.as_deref().unwrap_or_default());
    format!("<section>\n<h2>{title}</h2>\n{tables}<p>{remarks}</p>\n{plot}</section>\n")
}

pub fn table(rows: &[Vec<String>]) -> String {
    let row = |(number, cells): (usize, &Vec<String>)| {
        let tag = if number == 0 { "th" } else { "td" };
        let cell = |text: &String| match escaped(text).split_once(" (") {
            Some((value, interval)) => format!("<{tag}>{value} <small>({interval}</small></{tag}>"),
            None => format!("<{tag}>{}</{tag}>", escaped(text)),
        };
        format!("<tr>{}</tr>\n", cells.iter().map(cell).collect::<String>())
    };
    format!("<table>\n{}</table>\n", rows.iter().enumerate().map(row).collect::<String>())
}

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
