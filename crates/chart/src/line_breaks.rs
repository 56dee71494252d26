//! Text gets one kind of line break where it comes in, so that nothing after that need know of another.

/// `text` with "\n" for each "\r\n" and each lone "\r".
pub fn with_plain_breaks(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
