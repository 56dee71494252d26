//! RTF, whatever the input starts with.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    notewright_documents::read(&[br"{\rtf", input.strip_prefix(br"{\rtf").unwrap_or(input)].concat(), "")
        .ok();
});
