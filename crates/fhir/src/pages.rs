//! Whether the pages of the searches in an export are all there.

use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::element::{list, text};

pub struct Page {
    /// The ends of its own address and of the next page's. Either may be relative.
    own: Option<String>,
    next: Option<String>,
    has_previous: bool,
    /// Its search found more than it holds.
    is_short: bool,
}

impl Page {
    pub fn of(kind: &Value, links: &Value, total: &Value, entries: usize) -> Option<Page> {
        let link = |relation: &str| {
            let url = text(&list(links).find(|link| link["relation"] == relation)?["url"]);
            Some(url.split_once('?').map_or(url, |(_, query)| query).to_owned())
        };
        let page = Page {
            own: link("self"),
            next: link("next"),
            has_previous: link("previous").or(link("prev")).is_some(),
            is_short: total.as_u64().is_some_and(|total| total > entries as u64),
        };
        (kind == "searchset" || page.next.is_some()).then_some(page)
    }
}

/// The files whose search lacks a page. `pages` are given with their files.
pub fn files_cut_short(pages: &[(usize, Page)]) -> Vec<usize> {
    let present: FxHashSet<_> = pages.iter().filter_map(|(_, page)| page.own.as_ref()).collect();
    let linked: FxHashSet<_> = pages.iter().filter_map(|(_, page)| page.next.as_ref()).collect();
    if linked.is_empty() {
        return pages.iter().filter(|(_, page)| page.is_short).map(|(file, _)| *file).collect();
    }
    let loose_ends =
        pages.iter().filter(|(_, page)| page.next.as_ref().is_some_and(|it| !present.contains(it)));
    // A page may not give its address, or spell it otherwise than the link to it. One of them is a first page.
    let unlinked =
        || pages.iter().filter(|(_, page)| page.own.as_ref().is_none_or(|it| !linked.contains(it)));
    let sequels = unlinked().filter(|(_, page)| page.own.is_none() || page.has_previous).count();
    loose_ends.skip(sequels.min(unlinked().count().saturating_sub(1))).map(|(file, _)| *file).collect()
}
