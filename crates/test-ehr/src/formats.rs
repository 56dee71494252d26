//! A note's text as each vendor gives it back.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub fn text_of(note: &Value) -> String {
    let data = note["content"][0]["attachment"]["data"].as_str().unwrap();
    String::from_utf8(BASE64_STANDARD.decode(data).unwrap()).unwrap()
}

pub fn binary(id: &str, content_type: &str, text: &str) -> Value {
    let lines = |each: fn(&str) -> String| text.lines().map(each).collect::<String>();
    let content = match content_type {
        "text/html" => format!("<html><body>{}</body></html>", lines(|it| format!("<div>{it}</div>"))),
        "text/rtf" => format!(r"{{\rtf1\ansi {}}}", lines(|it| format!(r"{it}\par "))),
        "application/pdf" => {
            pdf(&format!("(Invented Hospital, page 1) ' {}", lines(|it| format!("({it}) ' "))))
        }
        _ => text.to_owned(),
    };
    json!({ "resourceType": "Binary", "id": id, "contentType": content_type, "data": BASE64_STANDARD.encode(content) })
}

fn pdf(lines: &str) -> String {
    let content = format!("BT /F 10 Tf 14 TL 72 720 Td {lines}ET");
    let font = "/F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>";
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        "<</Type/Pages/Count 1/Kids[3 0 R]>>".to_owned(),
        format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<<{font}>>>>/Contents 4 0 R>>"
        ),
        format!("<</Length {}>>stream\n{content}\nendstream", content.len()),
    ];
    let (mut file, mut index) = ("%PDF-1.4\n".to_owned(), "xref\n0 5\n0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(objects) {
        index += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{index}trailer<</Size 5/Root 1 0 R>>\nstartxref\n{}\n%%EOF", file.len())
}
