//! CDA, and the documents inside it.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    notewright_documents::read(input, "text/xml").ok();
});
