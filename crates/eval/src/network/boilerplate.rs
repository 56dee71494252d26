//! Boilerplate is what a model can write with no chart (the paper's appendix A.6).

use similar::{ChangeTag, TextDiff};

/// The lines of `text` that a diff does not match with a line of `boilerplate`.
pub fn without(text: &str, boilerplate: &str) -> String {
    let [text_lines, boilerplate_lines] =
        [text, boilerplate].map(|it| it.split_inclusive('\n').collect::<Vec<_>>());
    let [old, new] = [&boilerplate_lines, &text_lines]
        .map(|lines| lines.iter().map(|line| line.trim_end_matches('\n')).collect::<Vec<_>>());
    let diff = TextDiff::from_slices(&old, &new);
    let own = diff.iter_all_changes().filter(|change| change.tag() == ChangeTag::Insert);
    own.filter_map(|change| change.new_index()).map(|line| text_lines[line]).collect()
}

#[test]
fn only_whole_lines_in_the_same_order_go() {
    assert_eq!(
        without("PLAN:\nHISTORY:\nA fall.\nEXAM:\nNone\nPLAN:", "HISTORY:\nA fall\nEXAM:\nPLAN:\n"),
        "PLAN:\nA fall.\nNone\n"
    );
}
