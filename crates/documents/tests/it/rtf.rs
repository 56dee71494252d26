use notewright_documents::Unreadable;

use crate::{refusal, text};

fn body(rtf: &str) -> String {
    let fonts = r"{\f0\fcharset0 Arial;}{\f1\fcharset2{\*\panose 0505}Symbol;}{\f2\fcharset161 Arial;}{\f3\fcharset2 Wingdings;}{\f4\fcharset128 Gothic;}";
    text(format!(
        r"{{\rtf1\ansi\ansicpg1252\deff0{{\fonttbl{fonts}}}{{\info{{\title Doe}}}}{{\*\generator X;}}{rtf}}}"
    ))
}

#[test]
fn characters_follow_code_pages_fonts_and_escapes() {
    assert_eq!(
        body(r"37\'b0C, 5 \'b5g, \u8805?2, {\uc2\u8804\'3c\'3d}3, \u-10179?\u-8704?"),
        "37°C, 5 µg, ≥2, ≤3, 😀"
    );
    assert_eq!(
        body(r"50 {\f1 m}g {\f1\'b3\'ad\u-3933?} {\f2\'e1} {\f3\'fe\'a8} {\f4\'93\'fa}"),
        "50 µg ≥↑≤ α ☑☐ 日"
    );
    assert_eq!(body(r#"K {\field{\*\fldinst SYMBOL 179 \\f "Symbol"}{\fldrslt\f1}} 4"#), "K ≥ 4");
    assert_eq!(body(r"5 x10{\super 9}/L, m{\super 2}, \{a\}, 37°"), "5 x10^9/L, m2, {a}, 37°");
    assert_eq!(body(r"{\upr{?2}{\*\ud{\u8805?2}}}"), "≥2");
    assert_eq!(text(b"{\\rtf1\\ansi\\ansicpg1251 \xe4\xe0}"), "да");
}

#[test]
fn only_live_words_are_kept() {
    assert_eq!(
        body(r"Give \strike 10 mg\strike0  5 mg{\v hidden}{\deleted  twice} daily"),
        "Give [struck out] 5 mg daily"
    );
    assert_eq!(
        body(r"\v a\plain b{\pict 0a0b}{\*\annotation c}{\field{\*\fldinst HYPERLINK x}{\fldrslt d}}"),
        "bd"
    );
    let check_box = |result| {
        format!(
            r"{{\field{{\*\fldinst FORMCHECKBOX {{\*\formfield{{\fftype1\ffres{result}}}}}}}{{\fldrslt}}}}"
        )
    };
    assert_eq!(body(&format!("{}Fever {}Rash", check_box(1), check_box(25))), "☑ Fever ☐ Rash");
}

#[test]
fn paragraphs_items_and_rows_have_their_own_lines() {
    let rtf = r"{\header Ward 4\par}Plan\par{\listtext 1.\tab}Walk\par
\trowd\cellx1\pard\intbl Test\cell Mon\cell Tue\cell\row\trowd\pard\intbl K\cell\cell 4.1\par repeat\cell\row\pard End";
    assert_eq!(body(rtf), "Plan\n1.\tWalk\nTest | Mon | Tue\nK |  | 4.1; repeat\nEnd\n\nWard 4");
}

#[test]
fn a_broken_document_is_refused() {
    assert_eq!(refusal(r"{\rtf1 No evidence of"), Unreadable::DamagedRtf);
    assert_eq!(refusal(r"{\rtf1{\pict\pngblip 89}}"), Unreadable::Image);
    assert_eq!(refusal(format!(r"{{\rtf1{}", "{".repeat(100_000))), Unreadable::TooDeep);
}
