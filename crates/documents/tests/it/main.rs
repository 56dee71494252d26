mod cda;
mod html;
mod mutation;
mod pdf;
mod rtf;
mod sniffing;

use notewright_documents::{Unreadable, read};

fn text(document: impl AsRef<[u8]>) -> String {
    read(document.as_ref(), "").unwrap().text
}

fn refusal(document: impl AsRef<[u8]>) -> Unreadable {
    read(document.as_ref(), "").unwrap_err()
}

fn base64(bytes: impl AsRef<[u8]>) -> String {
    base64::Engine::encode(&base64::engine::general_purpose::STANDARD, bytes)
}
