use notewright_documents::{Unreadable, read};

use crate::{base64, refusal, text};

const NOTE: &str = include_str!("../../../../.ci/fuzz/seeds/cda/progress");

#[test]
fn a_document_gives_its_header_and_its_narrative() {
    let document = read(NOTE.as_bytes(), "text/xml").unwrap();
    assert_eq!(
        document.text,
        "Plan\nGive [struck out] 5 mg.\n\n1. Walk\nK | 4.1\n\nNursing\nSee attached.\nSlept well."
    );
    let header = document.header.unwrap();
    assert_eq!(header.patient.ids[0].extension, "E1");
    let said = [header.patient.name, header.patient.birth, header.note_type, header.time, header.author];
    assert_eq!(
        said.map(Option::unwrap),
        ["Ada Ash", "1960-05-05", "Progress note", "2031-03-04T09:30:00-0500", "Bo Birch"]
    );
}

#[test]
fn a_body_may_be_another_format() {
    let with = |text: &str| {
        format!("<ClinicalDocument><component><nonXMLBody>{text}</nonXMLBody></component></ClinicalDocument>")
    };
    let rtf = base64(r"{\rtf1 37\'b0}");
    assert_eq!(text(with(&format!("<text mediaType='text/rtf' representation='B64'>{rtf}</text>"))), "37°");
    assert_eq!(refusal(with("<text><reference value='a.pdf'/></text>")), Unreadable::ExternalBody);
}

#[test]
fn a_doubtful_document_is_refused() {
    assert_eq!(
        refusal(NOTE.replace("<recordTarget>", "<recordTarget/><recordTarget>")),
        Unreadable::SeveralPatients
    );
    assert_eq!(refusal(&NOTE[..NOTE.len() - 30]), Unreadable::DamagedCda);
    let deep =
        format!("<ClinicalDocument>{}{}</ClinicalDocument>", "<a>".repeat(20_000), "</a>".repeat(20_000));
    assert_eq!(refusal(deep), Unreadable::TooDeep);
}

#[test]
#[ignore = "needs NOTEWRIGHT_DATA"]
fn hl7s_examples_are_read() {
    let folder = std::path::Path::new(&std::env::var("NOTEWRIGHT_DATA").unwrap()).join("cda");
    let read = |name: &str| text(std::fs::read(folder.join(name)).unwrap());
    for name in ["Consultation_Note.xml", "Discharge_Summary.xml", "Operative_Note.xml", "Progress_Note.xml"]
    {
        assert!(read(name).lines().count() > 20 && !read(name).contains("</"), "{name}");
    }
    assert_eq!(read("RTF_Note_section.xml").matches("scattered crackles").count(), 1);
}
