//! Sharing a pass, and verifying proposals in one, change the time and never the result.

use std::sync::Barrier;

use notewright_chart::Chart;
use notewright_model::{Instructions, LanguageModel, Model, Priority, Token, likeliest};

use crate::tiny_decoder;

#[test]
fn notes_that_are_served_together_get_what_each_would_alone() {
    let (decoder, _) = tiny_decoder(Instructions::best());
    let start = Barrier::new(12);
    let type_on = |seed: u64, priority| {
        let (mut random, mut reader) = (fastrand::Rng::with_seed(seed), decoder.clone().reader(priority));
        // Some first readings are longer than a pass.
        let mut trunk: Vec<Token> = (0..random.usize(1..170)).map(|_| random.u32(..256)).collect();
        let keystroke = |_| {
            trunk.truncate(trunk.len().saturating_sub(random.usize(..2)));
            trunk.push(random.u32(..256));
            let branch = [random.u32(..256), random.u32(..256)];
            reader.predict(&trunk, &[&[][..], &branch[..1], &branch][..random.usize(..=3)])
        };
        (0..20).map(keystroke).collect::<Vec<_>>()
    };
    std::thread::scope(|scope| {
        for seed in 0..12 {
            let (start, type_on) = (&start, &type_on);
            scope.spawn(move || {
                let alone = type_on(seed, Priority::Background);
                start.wait();
                assert!(type_on(seed, Priority::Keystroke) == alone);
            });
        }
    });
}

#[test]
fn a_greedy_draft_with_proposals_is_the_one_without() {
    let model = Model::new(tiny_decoder(Instructions::best()).0);
    let open = || model.open("Progress", &Chart::default(), Priority::Keystroke).unwrap();
    // The longer one outgrows the window on the way.
    for repeats in [2, 9] {
        let mut plain = open();
        let trunk = plain.encode(&"Rest; walk. Rest; talk. ".repeat(repeats)).unwrap();
        let mut tokens = trunk.clone();
        for _ in 0..90 {
            tokens.push(likeliest(&plain.predict(&tokens, &[&[]]).unwrap()[0], 1, |_| true)[0].0);
        }
        let expected =
            tokens[trunk.len()..].split(|&token| token == model.network.end_of_note()).next().unwrap();
        assert!(expected.len() > 20);
        assert_eq!(open().greedy(&trunk, 90).unwrap(), expected);
    }
}
