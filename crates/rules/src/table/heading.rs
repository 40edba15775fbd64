//! What the heading of a column says about the numbers under it.

use super::die;
use super::words::{self, CHANCES, MEASURES, NEUTRAL_HEADINGS, ROLL_HEADINGS};
use crate::formula::Formula;

pub enum KeyHeading {
    Die(Formula),
    /// `Roll`
    Roll,
    /// Nothing, `#` or `Result`.
    Neutral,
    Chance,
    /// `Level`, `Score`
    Measure,
    /// A word of the author's own.
    Own,
}

impl KeyHeading {
    pub fn read(heading: &str) -> KeyHeading {
        if let Some(formula) = die::is_mentioned(heading).then(|| whole_or_first(heading)).flatten() {
            return KeyHeading::Die(formula);
        }
        let lower = heading.to_lowercase();
        // `2 D 6`
        if let Some(formula) =
            (lower.len() < 9 && lower.contains("d ")).then(|| Formula::parse(&lower.replace(' ', "")).ok()).flatten()
            && formula.first_term().is_some()
        {
            return KeyHeading::Die(formula);
        }
        let words: Vec<&str> = words::of(&lower).collect();
        let says_roll = words.iter().any(|word| ROLL_HEADINGS.has(word));
        let spelt = die::spelt_out(heading).next().map(|mention| mention.formula);
        if let Some(formula) = spelt.filter(|_| words.len() < 4 || heading.contains(['+', '±']) || says_roll) {
            return KeyHeading::Die(formula);
        }
        match words[..] {
            ["die" | "dice" | "roll", .., "score"] if words.len() == 2 || words.contains(&"roll") => KeyHeading::Roll,
            [first, "roll"] if first != "level" => KeyHeading::Roll,
            ["roll", ..] if heading.contains('+') => KeyHeading::Roll,
            ["hit"] | ["hit", "location" | "zone"] => KeyHeading::Own,
            _ if words.iter().any(|word| MEASURES.has(word)) => KeyHeading::Measure,
            // Two dice run together, as in `d6d8`.
            [word] if word.starts_with('d') && word.matches('d').count() == 2 && die::is_mentioned(&word[1..]) => {
                KeyHeading::Roll
            }
            ["chance"] | ["chance", "of", "each"] => KeyHeading::Chance,
            [] if heading.contains(['%', '🎲']) => KeyHeading::Roll,
            [_] | [_, _] if says_roll => KeyHeading::Roll,
            [_, _, _] if ROLL_HEADINGS.has(words[0]) && ROLL_HEADINGS.has(words[2]) => KeyHeading::Roll,
            _ if words.contains(&"roll") => KeyHeading::Roll,
            [] | [_] | [_, _] if words.iter().all(|word| NEUTRAL_HEADINGS.has(word)) => KeyHeading::Neutral,
            ["item" | "entry" | "option" | "encounter" | "event"] if heading.ends_with('#') => KeyHeading::Neutral,
            _ => KeyHeading::Own,
        }
    }

    pub fn is_rolled(&self) -> bool {
        matches!(self, KeyHeading::Die(_) | KeyHeading::Roll)
    }
}

/// Whether a column's heading names a die, or says `Roll`.
pub fn heads_rolls(heading: &str) -> bool {
    heading.len() < 40 && KeyHeading::read(heading).is_rolled()
}

/// `Probability` or `Percent`
pub fn heads_chances(heading: &str) -> bool {
    CHANCES.is_in(heading) || heading.to_lowercase().starts_with("percent")
}

/// `d20` or `Roll`, but not `Sword (d8)`.
pub fn is_bare_roll(heading: &str) -> bool {
    heads_rolls(heading)
        && without_dice(heading).is_none_or(|words| {
            words::of(&words.to_lowercase()).all(|word| NEUTRAL_HEADINGS.has(word))
                || (words == heading && !die::is_mentioned(heading))
                || matches!(KeyHeading::read(&words), KeyHeading::Roll)
        })
}

/// `d20` or `Dice result`, but not `Dice healed` or `Rolls allowed`, which count dice.
pub fn is_only_roll(heading: &str) -> bool {
    let is_of_rolling = |word: &str| ROLL_HEADINGS.has(word) || NEUTRAL_HEADINGS.has(word);
    is_bare_roll(heading)
        && (matches!(KeyHeading::read(heading), KeyHeading::Die(_))
            || words::of(&heading.to_lowercase()).all(is_of_rolling))
}

fn whole_or_first(heading: &str) -> Option<Formula> {
    Formula::parse(heading)
        .ok()
        .filter(|formula| formula.first_term().is_some() && !heading.contains('/'))
        .or_else(|| die::first_in(heading))
}

/// The words of a heading around its dice, if there are any.
pub fn without_dice(heading: &str) -> Option<String> {
    let mut words = heading.to_owned();
    for mention in die::mentions(heading).collect::<Vec<_>>().into_iter().rev() {
        words.replace_range(mention.bytes, "");
    }
    let words = words.replace("()", "");
    let words = words.trim_matches(|letter: char| letter.is_whitespace() || ":,-–—".contains(letter));
    (!words.is_empty()).then(|| words.to_owned())
}
