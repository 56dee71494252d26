/// Why a document gives no text. Holds nothing of the document, so it is safe to log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.reason())]
pub enum Unreadable {
    Scan,
    Image,
    EncryptedPdf,
    DamagedPdf,
    UnmappedPdf,
    DamagedRtf,
    DamagedCda,
    /// A CDA document whose body is only an address, or is compressed.
    ExternalBody,
    SeveralPatients,
    Hl7V2,
    Word,
    OtherXml,
    Recording,
    UnknownType,
    TooLarge,
    TooDeep,
    TooManyPages,
    TooInflated,
    TooIntricate,
}

impl Unreadable {
    /// Names the format and says what to do. Each starts with "a note ".
    pub fn reason(self) -> &'static str {
        match self {
            Self::Scan => {
                "a note that is a scanned PDF, without a text layer; run OCR on it, and import the result"
            }
            Self::Image => {
                "a note that is an image; run OCR on it, and import the text or a PDF with a text layer"
            }
            Self::EncryptedPdf => "a note that is an encrypted PDF; save a copy without its password",
            Self::DamagedPdf => "a note whose PDF is cut short or damaged; export it again",
            Self::UnmappedPdf => {
                "a note in a PDF whose fonts do not say which letters they draw; export it as text, or run OCR on it"
            }
            Self::DamagedRtf => "a note whose RTF is cut short or damaged; export it again",
            Self::DamagedCda => "a note whose CDA is cut short or is not well-formed XML; export it again",
            Self::ExternalBody => {
                "a note in CDA whose body is compressed or in another file; export it with its text inside"
            }
            Self::SeveralPatients => "a note in CDA that is about several patients; export one for each",
            Self::Hl7V2 => {
                "a note in an HL7 v2 message, which is not read; have the interface engine write its text \
                 to a table, or convert it to FHIR"
            }
            Self::Word => {
                "a note in a Word or other office file, which is not read; save it as RTF, PDF or text"
            }
            Self::OtherXml => {
                "a note in XML that is neither CDA nor HTML; export it as CDA, FHIR JSON or text"
            }
            Self::Recording => "a note that is a sound or video recording; import its transcript",
            Self::UnknownType => {
                "a note of an unknown content type; export it as text, HTML, RTF, PDF or CDA"
            }
            Self::TooLarge => "a note larger than the limit of 16 MiB; split it, or export it as text",
            Self::TooDeep => {
                "a note nested deeper than the limit of 500 levels or 3 encodings; export it as text"
            }
            Self::TooManyPages => "a note in a PDF longer than the limit of 500 pages; split it",
            Self::TooInflated => "a note in a PDF that unpacks past the limit of 128 MiB; export it as text",
            Self::TooIntricate => {
                "a note whose layout is past the limits on time and detail; export it as text"
            }
        }
    }
}
