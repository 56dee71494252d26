use std::io::Write;

use notewright_documents::{Unreadable, read};

use crate::{refusal, text};

const SCAN: &str = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q ";

/// Each page is its stream's further entries and its content.
fn file(pages: &[(&str, &[u8])], trailer: &str) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 3 + 2 * page)).collect();
    let fonts = "/F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>\
        /S<</Type/Font/Subtype/Type1/BaseFont/Symbol>>";
    let tree = format!(
        "<</Type/Pages/Count {}/Kids[{kids}]/MediaBox[0 0 612 792]/Resources<</Font<<{fonts}>>>>>>",
        pages.len()
    );
    let mut objects = vec![b"<</Type/Catalog/Pages 2 0 R>>".to_vec(), tree.into_bytes()];
    for (entries, content) in pages {
        objects.push(format!("<</Type/Page/Parent 2 0 R/Contents {} 0 R>>", objects.len() + 2).into_bytes());
        objects.push(
            [format!("<</Length {}{entries}>>stream\n", content.len()).as_bytes(), content, b"\nendstream"]
                .concat(),
        );
    }
    let (mut pdf, size) = (b"%PDF-1.4\n".to_vec(), objects.len() + 1);
    let mut index = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(objects) {
        index += &format!("{:010} 00000 n \n", pdf.len());
        pdf.extend([format!("{number} 0 obj\n").as_bytes(), &object, b"\nendobj\n"].concat());
    }
    pdf.extend(
        format!("{index}trailer<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{}\n%%EOF", pdf.len())
            .bytes(),
    );
    pdf
}

fn pdf(pages: &[&str]) -> Vec<u8> {
    file(&pages.iter().map(|page| ("", page.as_bytes())).collect::<Vec<_>>(), "")
}

fn at(x: u32, y: u32, words: &str) -> String {
    format!("BT /F 10 Tf {x} {y} Td ({words}) Tj ET ")
}

#[test]
fn lines_and_columns_follow_the_page_and_not_the_order_of_drawing() {
    let cells = [(160, 688, "4.1"), (80, 688, "K"), (80, 700, "Test"), (120, 700, "Mon"), (160, 700, "Tue")];
    let table: String = cells.iter().map(|(x, y, words)| at(*x, *y, words)).collect();
    let symbols = r"BT /F 10 Tf 80 650 Td (37\260 5 \265g ) Tj /S 10 Tf (\263) Tj /F 10 Tf (10) Tj /F 7 Tf 4 Ts (9) Tj ET";
    let expected = "Test      Mon       Tue\nK                   4.1\n\n37° 5 µg ≥10^9\n\nNext";
    assert_eq!(text(pdf(&[&(table + symbols), &at(80, 700, "Next")])), expected);
}

#[test]
fn only_live_words_are_kept() {
    let page = [
        at(80, 700, "10 mg") + &at(111, 700, "5 mg") + "80 703 m 108 703 l S 111 698.5 m 135 698.5 l S ",
        format!(
            "q 3 Tr {}Q q 1 g {}Q {}",
            at(80, 688, "unseen"),
            at(140, 688, "white"),
            at(700, 688, "outside")
        ),
        format!("78 685 40 11 re f q 1 g {}Q ", at(80, 688, "Plan")),
        at(80, 676, "covered") + "78 673 40 11 re f",
    ];
    assert_eq!(text(pdf(&[&page.concat()])), "[struck out] 5 mg\nPlan\n[struck out]");
}

#[test]
fn a_scan_is_never_passed_over() {
    assert_eq!(refusal(pdf(&[SCAN])), Unreadable::Scan);
    assert_eq!(refusal(pdf(&[&(SCAN.to_owned() + &at(80, 780, "Fax, page 1"))])), Unreadable::Scan);
    let half = read(&pdf(&[&at(80, 700, "Well."), SCAN, ""]), "").unwrap();
    assert_eq!(
        (half.text.as_str(), half.is_partial),
        ("Well.\n\n[Page 2 holds a scan or picture that was not read]", true)
    );
    assert_eq!(text(pdf(&[&format!("{SCAN} 3 Tr {}", at(80, 700, "From OCR."))])), "From OCR.");
}

#[test]
fn a_file_that_cannot_be_read_whole_is_refused() {
    let page = at(80, 700, "Well.");
    let whole = pdf(&[&page, &page]);
    assert_eq!(refusal(&whole[..whole.len() * 3 / 4]), Unreadable::DamagedPdf);
    let key = "ab".repeat(32);
    let lock = format!("/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>");
    assert_eq!(refusal(file(&[("", page.as_bytes())], &lock)), Unreadable::EncryptedPdf);
    assert_eq!(refusal(pdf(&[""; 501])), Unreadable::TooManyPages);
}

#[test]
fn a_stream_that_unpacks_past_the_limit_is_refused() {
    // A flushed block ends on a byte, so it can be repeated.
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(&vec![b' '; 1 << 20]).and_then(|()| encoder.flush()).unwrap();
    let bomb = encoder.get_ref().repeat(130);
    assert_eq!(refusal(file(&[("/Filter/FlateDecode", &bomb)], "")), Unreadable::TooInflated);
}

#[test]
fn a_form_that_would_be_unpacked_over_and_over_is_refused_before_it_runs() {
    let (form, draws) = (vec![b' '; 1 << 20], at(80, 700, "Well.") + &"/X Do ".repeat(5000));
    let looping = file(&[("", draws.as_bytes()), ("/Subtype/Form", &form)], "");
    assert_eq!(read(&looping, "").err(), Some(Unreadable::TooIntricate));
}
