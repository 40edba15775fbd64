//! Numbers and names as people read them.

use houserule_rules::RBig;
use houserule_rules::names::{as_words, listed};

/// Said of a roll or of odds whose `chance_of` or `mean_of` is not exact.
pub const APPROXIMATE: &str = "The figure is approximate: it leaves out an endless tail of very unlikely rolls.";

/// Never rounds a chance to certainty or to nothing.
pub fn percent(share: f64, is_certain: bool) -> String {
    match share * 100.0 {
        _ if is_certain => "100%".into(),
        ..0.005 => "<0.01%".into(),
        99.995.. => ">99.99%".into(),
        percent => format!("{percent:.2}%"),
    }
}

/// A chance at a glance, for the rows of a table.
pub(crate) fn short_percent(share: f64) -> String {
    match share * 100.0 {
        ..=0.0 => "–".into(),
        ..0.05 => "<0.1%".into(),
        100.0.. => "100%".into(),
        99.95.. => ">99.9%".into(),
        percent => decimal(percent, 1) + "%",
    }
}

/// Without trailing zeros. What would round to nothing is given with an exponent.
pub fn decimal(number: f64, places: usize) -> String {
    if number != 0.0 && !(0.5 * 0.1f64.powi(places as i32)..1e15).contains(&number.abs()) {
        return format!("{number:.places$e}");
    }
    format!("{number:.places$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// `max_hp` becomes `Max HP`: core's abbreviations are written in capitals.
pub fn label(name: &str) -> String {
    let spelt_out = |word: &str| {
        let is_short = ["ac", "hd", "hp", "xp"].iter().any(|short| word.eq_ignore_ascii_case(short));
        if is_short { word.to_uppercase() } else { word.to_owned() }
    };
    as_words(name).split(' ').map(spelt_out).collect::<Vec<_>>().join(" ")
}

/// One line of at most `most` letters.
pub fn shortened(text: &str, most: usize) -> String {
    let mut short: String = text.chars().take(most).map(|letter| if letter == '\n' { ' ' } else { letter }).collect();
    if text.chars().nth(most).is_some() {
        short.pop();
        short.push('…');
    }
    short
}

/// A fraction as a sheet gives it: `1/2`, but `5.14` and not `257/50`.
pub fn fraction(number: &RBig) -> String {
    if *number.denominator() > 12u8.into() { decimal(number.to_f64().value(), 2) } else { number.to_string() }
}

/// The sentence that says which questions nobody was asked.
pub fn defaults_taken(prompts: &[impl AsRef<str>]) -> Option<String> {
    let quoted = prompts.iter().map(|prompt| format!("“{}”", prompt.as_ref()));
    let questions = match prompts.len() {
        0 => return None,
        1 | 2 => listed(quoted, "and"),
        // A prompt with a hole in it says the least.
        many => format!("{many} questions, such as {}", quoted.min_by_key(|prompt| prompt.contains('…'))?),
    };
    Some(format!("Took the default answer to {questions}."))
}
