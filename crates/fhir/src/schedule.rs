//! A Timing in words. It states a frequency only where the source does.

use serde_json::Value;

use crate::element::{list, name, number, text};
use crate::facts;

const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// As in "twice daily", "once daily at bedtime" or "once on Mondays". Empty if the timing says nothing.
pub fn in_words(timing: &Value) -> String {
    let repeat = &timing["repeat"];
    let is_listed = |day: &&str| {
        list(&repeat["dayOfWeek"])
            .any(|it| text(it).get(..3).is_some_and(|it| it.eq_ignore_ascii_case(&day[..3])))
    };
    let days: Vec<&str> = WEEKDAYS.into_iter().filter(is_listed).collect();
    let frequency = match days.len() {
        _ if number(&repeat["count"]) == Some(1.0) && repeat["countMax"].is_null() => "once".to_owned(),
        0 | 7 => {
            coded(timing).or_else(|| counted(repeat)).or_else(|| of_occasions(repeat)).unwrap_or_default()
        }
        _ => on_days(timing, &days),
    };
    format!("{frequency}{}", occasions(repeat)).trim().to_owned()
}

/// Never says "daily", which would read as every day.
fn on_days(timing: &Value, days: &[&str]) -> String {
    let repeat = &timing["repeat"];
    let named = match days {
        [day] => format!("{day}s"),
        _ => days.iter().map(|day| &day[..3]).collect::<Vec<_>>().join(", "),
    };
    let count = number(&repeat["frequency"]).unwrap_or(1.0);
    let stated = counted(repeat).or_else(|| coded(timing)).unwrap_or_default();
    let is_once_a_day = match (number(&repeat["period"]), text(&repeat["periodUnit"])) {
        _ if of_occasions(repeat).is_some() => false,
        _ if !repeat["frequencyMax"].is_null() || !repeat["periodMax"].is_null() => false,
        (Some(1.0), "d") | (Some(24.0), "h") => count == 1.0,
        (Some(1.0), "wk") | (Some(7.0), "d") => count == 1.0 || count == days.len() as f64,
        (None, _) => ["qd", "daily", "weekly"].contains(&stated.to_lowercase().as_str()),
        _ => false,
    };
    match days.len() {
        1 if is_once_a_day => format!("once on {named}"),
        many if is_once_a_day => format!("{} on {named}", facts::times_per(many as f64, 1.0, "wk")),
        _ if stated.is_empty() => format!("only on {named}"),
        _ => format!("only on {named}, {}", stated.replace("daily", "a day")),
    }
}

fn coded(timing: &Value) -> Option<String> {
    let words = match facts::without_snomed_tag(name(&timing["code"])) {
        "WK" => "weekly",
        "MO" => "monthly",
        "BED" => "at bedtime",
        other => other,
    };
    words.contains(char::is_alphabetic).then(|| words.to_owned())
}

fn counted(repeat: &Value) -> Option<String> {
    let (count, period) = (number(&repeat["frequency"]).unwrap_or(1.0), number(&repeat["period"])?);
    let unit =
        Some(text(&repeat["periodUnit"])).filter(|unit| !unit.is_empty() && count > 0.0 && period > 0.0)?;
    let most = |field: &str, least: f64| number(&repeat[field]).filter(|most| *most > least);
    Some(match (most("frequencyMax", count), most("periodMax", period)) {
        (None, None) => facts::times_per(count, period, unit),
        (Some(most), None) => {
            format!("{count}-{}", facts::times_per(most, period, unit).replace("twice", "2 times"))
        }
        (None, Some(longest)) => {
            facts::times_per(count, longest, unit).replace("every ", &format!("every {period}-"))
        }
        (Some(_), Some(_)) => return None,
    })
}

/// Without it, "in the morning and in the evening" would read as its first half.
fn of_occasions(repeat: &Value) -> Option<String> {
    let count = list(&repeat["when"]).len() + list(&repeat["timeOfDay"]).len();
    let has_every_meal = list(&repeat["when"]).any(|event| matches!(text(event), "C" | "AC" | "PC"));
    (count > 1 && !has_every_meal).then(|| facts::times_per(count as f64, 1.0, "d"))
}

/// The times of day, as in " in the morning" or " at 08:00, 20:00".
fn occasions(repeat: &Value) -> String {
    let events = list(&repeat["when"]).map(|event| match text(event).split('.').next().unwrap_or_default() {
        "MORN" => "in the morning",
        "NOON" => "at noon",
        "AFT" => "in the afternoon",
        "EVE" => "in the evening",
        "NIGHT" => "at night",
        "HS" => "at bedtime",
        "WAKE" => "on waking",
        "C" => "with meals",
        "CM" => "with breakfast",
        "CD" => "with lunch",
        "CV" => "with dinner",
        "AC" => "before meals",
        "ACM" => "before breakfast",
        "ACD" => "before lunch",
        "ACV" => "before dinner",
        "PC" => "after meals",
        "PCM" => "after breakfast",
        "PCD" => "after lunch",
        "PCV" => "after dinner",
        other => other,
    });
    let times = list(&repeat["timeOfDay"]).map(|time| text(time).get(..5).unwrap_or(text(time)));
    let lists =
        [(" ", events.collect::<Vec<_>>().join(" and ")), (" at ", times.collect::<Vec<_>>().join(", "))];
    lists
        .iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(lead, items)| format!("{lead}{items}"))
        .collect()
}
