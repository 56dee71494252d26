use std::borrow::Cow;

use notewright_documents::{DOCUMENT_BYTES, Unreadable, read, read_cell};

use crate::{base64, refusal, text};

#[test]
fn plain_text_comes_back_untouched() {
    let notes = [
        "BP <120, HR >60",
        "<120 today",
        "<b>ID",
        "if a<b and c>d",
        "K &lt; 4",
        "{see above}",
        "<none>",
        "Unremarkable",
        "Hypertension",
        "NAD\nRRR\nCTAB\n",
        "MSH level normal",
        "Dr <name> and <HR> 80",
        "120/80/72",
        "% of meals: 50",
    ];
    for note in notes {
        assert!(matches!(read_cell(note), Ok((Cow::Borrowed(same), None)) if same == note), "{note}");
    }
}

#[test]
fn the_content_outranks_its_declared_type() {
    for declared in
        ["", "ASCII Text", "TEXT/PLAIN;Charset=\"UTF-8\"", "application/octet-stream", "application/msword"]
    {
        for content in ["37° today.", r"{\rtf1 37\'b0 today.}", "<p>37&deg; today.</p>"] {
            for bytes in [content.to_owned(), base64(content), base64(base64(content))] {
                assert_eq!(
                    read(bytes.as_bytes(), declared).unwrap().text,
                    "37° today.",
                    "{declared} {bytes}"
                );
            }
            let utf16: Vec<u8> =
                format!("\u{feff}{content}").encode_utf16().flat_map(u16::to_le_bytes).collect();
            assert_eq!(text(utf16), "37° today.");
        }
    }
}

#[test]
fn what_is_not_read_is_named() {
    assert_eq!(refusal("MSH|^~\\&|LAB|\rOBX|1|TX|||Well"), Unreadable::Hl7V2);
    assert_eq!(refusal(b"PK\x03\x04word/"), Unreadable::Word);
    assert_eq!(refusal(base64(b"\xff\xd8\xff\xe0\0\x10JFIF")), Unreadable::Image);
    assert_eq!(refusal("<?xml version='1.0'?><Patient/>"), Unreadable::OtherXml);
    assert_eq!(refusal([1, 2, 3, 200, 4]), Unreadable::UnknownType);
    assert_eq!(read(b"RIFF", "audio/wav"), Err(Unreadable::Recording));
    assert_eq!(refusal(vec![b'a'; DOCUMENT_BYTES + 1]), Unreadable::TooLarge);
}
