//! HTML, whole or as a fragment. CDA's narrative is set out by the same `Page`.

mod page;
mod style;

use std::borrow::Cow;
use std::sync::LazyLock;

use html5gum::{DefaultEmitter, Token, Tokenizer};
use regex::bytes::Regex;

pub use self::page::{Element, Page};
use self::style::Styles;
use crate::{Document, Format, Unreadable};

const TAG_NAMES: &str = "a|abbr|article|b|big|blockquote|body|br|caption|center|code|col|colgroup|dd|del|div|dl|dt|em|font|\
    footer|form|h[1-6]|head|header|hr|html|i|img|input|ins|label|li|link|main|mark|meta|nobr|[a-z]+:[a-z]+|ol|option|p|pre|\
    s|script|section|select|small|span|strike|strong|style|sub|sup|table|tbody|td|textarea|tfoot|th|thead|title|tr|tt|u|ul";

/// Unlike "<b>" or "<HR>", a closing tag or a line break is no shorthand of a clinician's.
static SURE_TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"<(?:/(?:{TAG_NAMES})|br\s*/?)>|\A<(?:p|div|!doctype html[^>]*)>")));
static TAG_OR_BRACKET: LazyLock<Regex> = LazyLock::new(|| {
    let attribute =
        r#"[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>]+)|hidden|checked|selected|disabled|readonly|nowrap"#;
    pattern(&format!(r"<(?:!--|!doctype|\?xml|/?(?:{TAG_NAMES})(?:\s+(?:{attribute}))*\s*/?>)?"))
});
static PAGE_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<(?:html|body)[\s>]"));
static LINE_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<(?:br|p|div|li|tr|h[1-6])[\s/>]"));

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i-u){source}")).expect("the patterns are constants")
}

pub fn has_tags(text: &[u8]) -> bool {
    text.contains(&b'<') && SURE_TAG.is_match(text)
}

pub fn read(html: &str) -> Result<Document, Unreadable> {
    let is_fragment = !PAGE_TAG.is_match(html.as_bytes());
    // Text with a few tags in it has line breaks of its own.
    let keeps_lines =
        is_fragment && !(html.trim_start().starts_with('<') && LINE_TAG.is_match(html.as_bytes()));
    let html = if is_fragment { escape_strays(html.as_bytes()) } else { Cow::Borrowed(html.as_bytes()) };
    let sheet = style_sheet(&html);
    let mut page = Page::new(Styles::parse(&sheet), keeps_lines);
    for token in tokens(&html) {
        match token {
            Token::StartTag(tag) => {
                let attributes = tag.attributes.iter().map(|(name, value)| (text(name), text(value)));
                let name = text(&tag.name);
                page.open(Element { name: name.clone(), attributes: attributes.collect() })?;
                if tag.self_closing {
                    page.close(&name)?;
                }
            }
            Token::EndTag(tag) => page.close(&text(&tag.name))?,
            Token::String(words) => page.write(&text(&words)),
            _ => {}
        }
    }
    Ok(Document::new(Format::Html, page.finish()?))
}

/// People type into fragments: "<no change>" there is words, which a browser would take for a tag.
fn escape_strays(html: &[u8]) -> Cow<'_, [u8]> {
    TAG_OR_BRACKET.replace_all(html, |found: &regex::bytes::Captures| match &found[0] {
        b"<" => b"&lt;".to_vec(),
        tag => tag.to_vec(),
    })
}

/// A style applies also to what comes before it.
fn style_sheet(html: &[u8]) -> String {
    let (mut sheet, mut is_inside) = (String::new(), false);
    for token in tokens(html) {
        match token {
            Token::StartTag(tag) => is_inside = tag.name.as_slice() == b"style",
            Token::EndTag(_) => is_inside = false,
            Token::String(rules) if is_inside => sheet.push_str(&text(&rules)),
            _ => {}
        }
    }
    // Word wraps its styles in a comment.
    sheet.replace("<!--", "").replace("-->", "")
}

fn tokens(html: &[u8]) -> impl Iterator<Item = Token> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
