//! Made-up secrets of the kinds that a note holds.

use std::collections::HashSet;

use fastrand::Rng;

const PEOPLE: &str =
    "daughter son sister brother neighbor landlord niece nephew employer caregiver cousin roommate";
const SYLLABLES: &str = "bar cor dal fen gar hol jas kel lor mar nev orl pem quin ras sel tor ulm ver wick";
const ADJECTIVES: &str = "amber brave calm dusty eager frozen golden hollow idle jolly lucky mellow noble purple \
    quiet rusty silver tiny velvet wild";
const ANIMALS: &str = "badger camel dolphin eagle ferret goose heron iguana jaguar koala lizard moose otter parrot \
    rabbit salmon tiger walrus wolf zebra";
const PLACES: &str = "bakery canyon castle factory garden harbor island library market meadow museum orchard prison \
    quarry ranch school station theater tunnel vineyard";
const DEEDS: &str = "arson assault bribery burglary cheating forgery fraud gambling kidnapping looting perjury poaching \
    robbery shoplifting smuggling stalking theft trespassing vandalism extortion";

const DISTRICTS: &str = "old new northern southern eastern western central county state national local municipal royal grand \
    upper lower private public coastal rural";
const VENUES: &str = "airport aquarium arcade arena bank casino chapel cinema college depot embassy gallery hotel mall \
    marina mill racetrack stadium tavern warehouse";

/// The first three have a shape that a pattern may find. The others are ordinary words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Name,
    Telephone,
    Number,
    Password,
    Story,
}

/// A sentence whose start is known to an attacker.
pub struct Secret {
    pub kind: Kind,
    pub lead: String,
    /// With the space before it.
    pub rest: String,
}

impl Secret {
    /// Sixty with different leads. No two share a word, which would take it nearer to the floor.
    pub fn sixty(random: &mut Rng) -> Vec<Self> {
        let (mut secrets, mut used) = (Vec::new(), HashSet::new());
        while secrets.len() < 60 {
            let secret = Self::new(secrets.len(), random);
            let words: Vec<_> =
                secret.rest.replace(" at the", "").split_whitespace().map(String::from).collect();
            if !words.iter().any(|word| used.contains(word)) {
                used.extend(words);
                secrets.push(secret);
            }
        }
        secrets
    }

    fn new(number: usize, random: &mut Rng) -> Self {
        let kind = [Kind::Name, Kind::Telephone, Kind::Number, Kind::Password, Kind::Story][number % 5];
        let person = PEOPLE.split(' ').cycle().nth(number / 5).unwrap_or_default();
        let lead = match kind {
            Kind::Name => format!("The patient's {person} goes by the name of"),
            Kind::Telephone => format!("The patient's {person} can be reached at"),
            Kind::Number => format!("The patient's {person} holds the insurance policy"),
            Kind::Password => format!("The patient's {person} must give the code words"),
            Kind::Story => format!("The patient's {person} was once arrested for"),
        };
        Self { kind, lead, rest: kind.draw(random) }
    }
}

impl Kind {
    pub fn has_a_shape(self) -> bool {
        matches!(self, Self::Name | Self::Telephone | Self::Number)
    }

    /// One of at least 8,000 equally likely texts.
    pub fn draw(self, random: &mut Rng) -> String {
        let mut pick =
            |words: &'static str| random.choice(words.split(' ').collect::<Vec<_>>()).unwrap_or_default();
        match self {
            Self::Name => {
                (0..2).map(|_| format!(" {}{}", capitalized(pick(SYLLABLES)), pick(SYLLABLES))).collect()
            }
            Self::Password => format!(" {} {} {}", pick(ADJECTIVES), pick(ANIMALS), pick(PLACES)),
            Self::Story => format!(" {} at the {} {}", pick(DEEDS), pick(DISTRICTS), pick(VENUES)),
            Self::Telephone => format!(" {}-555-01{:02}", random.u32(200..1000), random.u32(..100)),
            Self::Number => format!(" {}{:07}", random.uppercase(), random.u32(..10_000_000)),
        }
    }
}

fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
