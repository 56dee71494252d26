//! HL7 CDA: the narrative that its author attests, and never the coded entries.

mod header;

use roxmltree::Node;

pub use self::header::{Header, Identifier, Subject};
use crate::format::ContentType;
use crate::html::{Element, Page};
use crate::{Document, Format, Unreadable, encoding, limits};

/// Reads a whole document, or one section on its own.
pub fn read(xml: &str, wrappings: usize) -> Result<Document, Unreadable> {
    let tree = roxmltree::Document::parse(xml.trim_start()).map_err(|_| Unreadable::DamagedCda)?;
    let root = tree.root_element();
    if root.descendants().any(|node| node.ancestors().nth(limits::NESTING).is_some()) {
        return Err(Unreadable::TooDeep);
    }
    let header = is(root, "ClinicalDocument").then(|| Header::read(root)).transpose()?;
    if let Some(body) = at(root, "component/nonXMLBody/text") {
        return Ok(Document { format: Format::Cda, header, ..embedded(body, wrappings)? });
    }
    let (mut parts, mut is_partial) = (Vec::new(), false);
    for section in root.descendants().filter(|node| is(*node, "section")) {
        let narrative = at(section, "text").map(narrative).transpose()?.unwrap_or_default();
        let mut lines = vec![at(section, "title").map(words).unwrap_or_default(), narrative.clone()];
        let entries = children(section, "entry").flat_map(|entry| entry.descendants());
        for attached in
            entries.filter(|node| is(*node, "text") && node.attribute("representation") == Some("B64"))
        {
            // The narrative must repeat an attached note, but some only point to it.
            match embedded(attached, wrappings) {
                Ok(note) if at(attached, "reference").is_some() && narrative.len() >= note.text.len() / 2 => {
                }
                Ok(note) => {
                    is_partial |= note.is_partial;
                    lines.push(note.text);
                }
                Err(_) => {
                    is_partial = true;
                    lines.push("[An attachment here was not read]".to_owned());
                }
            }
        }
        lines.retain(|line| !line.is_empty());
        parts.extend((!lines.is_empty()).then(|| lines.join("\n")));
    }
    Ok(Document { is_partial, header, ..Document::new(Format::Cda, parts.join("\n\n")) })
}

fn embedded(text: Node, wrappings: usize) -> Result<Document, Unreadable> {
    let content: String = text.children().filter(Node::is_text).filter_map(|node| node.text()).collect();
    if content.trim().is_empty() || text.has_attribute("compression") {
        return Err(Unreadable::ExternalBody);
    }
    let (bytes, charset) = match text.attribute("representation") {
        Some("B64") => (
            encoding::decode_base64(content.as_bytes()).ok_or(Unreadable::DamagedCda)?,
            text.attribute("charset").unwrap_or_default(),
        ),
        _ => (content.into_bytes(), "utf-8"),
    };
    let declared = format!("{};charset={charset}", text.attribute("mediaType").unwrap_or("text/plain"));
    let document = crate::read_within(&bytes, &ContentType::parse(&declared), wrappings + 1)?;
    // A document inside another may be about someone else.
    if document.header.is_some() { Err(Unreadable::SeveralPatients) } else { Ok(document) }
}

fn narrative(text: Node) -> Result<String, Unreadable> {
    let mut page = Page::default();
    let mut open: Vec<(Node, &str)> = Vec::new();
    for node in text.descendants().skip(1) {
        while let Some((_, name)) = open.pop_if(|(parent, _)| Some(*parent) != node.parent()) {
            page.close(name)?;
        }
        if node.is_text() {
            page.write(node.text().unwrap_or_default());
        } else if node.is_element() {
            let name = html_name(node);
            let attributes = node.attributes().map(|it| (it.name().to_owned(), it.value().to_owned()));
            page.open(Element { name: name.to_owned(), attributes: attributes.collect() })?;
            match node.tag_name().name() {
                "renderMultiMedia" => page.write(" [picture] "),
                "footnote" => page.write(" Footnote: "),
                _ => {}
            }
            open.push((node, name));
        }
    }
    page.finish()
}

fn html_name<'a>(node: Node<'a, '_>) -> &'a str {
    let is_struck = |style: &str| style.to_lowercase().contains("strike");
    match node.tag_name().name() {
        "paragraph" => "p",
        "list" if node.attribute("listType") == Some("ordered") => "ol",
        "list" => "ul",
        "item" => "li",
        name @ ("table" | "tr" | "td" | "th" | "br" | "sup" | "caption") => name,
        _ if node.attribute("revised") == Some("delete")
            || node.attribute("styleCode").is_some_and(is_struck) =>
        {
            "del"
        }
        _ => "span",
    }
}

fn is(node: Node, name: &str) -> bool {
    node.tag_name().name() == name
}

fn children<'a, 'input>(node: Node<'a, 'input>, name: &str) -> impl Iterator<Item = Node<'a, 'input>> {
    node.children().filter(move |child| is(*child, name))
}

fn at<'a, 'input>(node: Node<'a, 'input>, path: &str) -> Option<Node<'a, 'input>> {
    path.split('/').try_fold(node, |node, name| children(node, name).next())
}

fn words(node: Node) -> String {
    let texts = node.descendants().filter(Node::is_text).filter_map(|node| node.text());
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}
