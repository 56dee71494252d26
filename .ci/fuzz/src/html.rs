//! HTML, whole or as a fragment.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    notewright_documents::read(input, "text/html").ok();
});
