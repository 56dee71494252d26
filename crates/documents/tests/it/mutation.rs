//! The fuzzers' seeds, damaged at random. A panic fails the test, on the PDF reader's thread too.

use std::sync::atomic::{AtomicUsize, Ordering};

use notewright_documents::{Format, read};

static PANICS_IN_READERS: AtomicUsize = AtomicUsize::new(0);

#[test]
fn damaged_documents_give_text_or_a_reason() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // Other tests' threads have names.
        PANICS_IN_READERS.fetch_add(usize::from(std::thread::current().name().is_none()), Ordering::Relaxed);
        report(panic);
    }));
    let seeds: [(Format, &[u8]); 4] = [
        (Format::Rtf, include_bytes!("../../../../.ci/fuzz/seeds/rtf/progress")),
        (Format::Html, include_bytes!("../../../../.ci/fuzz/seeds/html/progress")),
        (Format::Cda, include_bytes!("../../../../.ci/fuzz/seeds/cda/progress")),
        (Format::Pdf, include_bytes!("../../../../.ci/fuzz/seeds/pdf/progress")),
    ];
    let mut random = fastrand::Rng::with_seed(11);
    for (format, seed) in seeds {
        assert_eq!(read(seed, "").unwrap().format, format);
        let mut read_count = 0;
        for _ in 0..300 {
            let mut bytes = seed.to_vec();
            for _ in 0..random.usize(1..4) {
                let start = random.usize(..bytes.len());
                let end = bytes.len().min(start + random.usize(1..12));
                let from = random.usize(..seed.len() - 20);
                let new = match random.u8(..4) {
                    0 => vec![random.u8(..)],
                    1 => seed[from..from + 20].to_vec(),
                    2 => random.i32(..).to_string().into_bytes(),
                    _ => Vec::new(),
                };
                bytes.splice(start..end, new);
            }
            match read(&bytes, "") {
                Ok(document) => read_count += usize::from(document.format == format),
                Err(unreadable) => assert!(unreadable.to_string().starts_with("a note ")),
            }
        }
        assert!(read_count > 10, "{format:?}: the damage leaves too little to read");
    }
    assert_eq!(PANICS_IN_READERS.load(Ordering::Relaxed), 0);
}
