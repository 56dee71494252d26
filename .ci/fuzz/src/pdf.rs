//! PDF. The fuzzer aborts on a panic, so it sees those that the reader would catch.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    notewright_documents::read(
        &[b"%PDF", input.strip_prefix(b"%PDF").unwrap_or(input), b"%%EOF"].concat(),
        "",
    )
    .ok();
});
