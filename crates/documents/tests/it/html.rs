use notewright_documents::{Unreadable, read};

use crate::{refusal, text};

#[test]
fn blocks_items_and_rows_have_their_own_lines() {
    let html = "<h1>Plan</h1><p>K &lt; 4\r\n&amp; 10<sup>9</sup><br>37&deg;<ol start=2><li><p>Walk</p><ul><li>far</ul><li>Eat</ol>\
        <table><tr><th rowspan=2>K<th colspan=2>Mon<th>Tue<tr><td>4.1<td><td>3.9</table><pre>a  b\nc</pre>";
    assert_eq!(
        text(html),
        "Plan\n\nK < 4 & 10^9\n37°\n\n2. Walk\n  - far\n3. Eat\nK | Mon |  | Tue\n| 4.1 |  | 3.9\n\na  b\nc"
    );
    assert_eq!(text("<table><tr><td><p>One</p><p>Two</p></td></tr></table>"), "One\n\nTwo");
}

#[test]
fn only_live_words_are_kept() {
    let html = "<html><title>Doe</title><style><!-- div .old{text-decoration:line-through} #h{display:none} --></style>\
        <script>if(a<b)x()</script><div>Give <span class='a old'>10 <b>mg</b></span> 5 mg<i id=h>x</i><i hidden>x</i>\
        <i style='DISPLAY: none'>x</i><!-- x --></div><p><s>No fever</p><p>or rash</s></p>Well";
    assert_eq!(text(html), "Give [struck out] 5 mg\n\n[struck out]\n\n[struck out]\n\nWell");
    let form = "<p><input type=checkbox checked>Fever <input type=checkbox>Rash <select><option>Left<option selected>Right</select>";
    assert_eq!(text(form), "☑ Fever ☐ Rash Right");
    assert_eq!(text("<p>50 <font face=Symbol>m</font>g</p>"), "50 µg");
}

#[test]
fn brackets_and_lines_that_people_typed_into_a_fragment_stay() {
    assert_eq!(text("Plan\nWalk<br>Eat"), "Plan\nWalk\nEat");
    assert_eq!(
        text("<b>Plan</b>\nHold if SBP <a hundred, or HR >60 <no change>"),
        "Plan\nHold if SBP <a hundred, or HR >60 <no change>"
    );
}

#[test]
fn pages_are_read_in_their_encodings() {
    assert_eq!(text(b"<html><meta charset=windows-1253><p>\xe1</p>"), "α");
    assert_eq!(text(b"<p>37\xb0</p>"), "37°");
    assert_eq!(text("<html><meta charset=windows-1252><p>37°</p>"), "37°");
    assert_eq!(read(b"K &lt; 4", "text/html").unwrap().text, "K < 4");
}

#[test]
fn a_page_past_the_limits_is_refused() {
    assert_eq!(refusal("<div>".repeat(501)), Unreadable::TooDeep);
    assert_eq!(refusal(format!("<table><tr>{}</table>", "<td>a".repeat(101))), Unreadable::TooIntricate);
}
