//! Spellings that are rolls only where a die is known to be rolled: `1 (fumble)`, `1–50%`, `1:3`, `⚄`, `2-3` for 23.

use super::grid::{are_consecutive, end_of};
use super::{Cell, Key, number, words};

/// The cells of a column of rolls, each spelt as an ordinary key if it can be.
pub fn respelt<'a>(cells: impl Iterator<Item = &'a Cell> + Clone) -> Vec<Cell> {
    let each = |spell: fn(&str) -> Option<String>| -> Vec<Cell> {
        let cell = |cell: &Cell| spell(&cell.text).map_or_else(|| cell.clone(), |text| Cell::plain(text, cell.span));
        cells.clone().map(cell).collect()
    };
    if cells.clone().nth(3).is_some() && cells.clone().all(|cell| two_faces(&cell.text).is_some()) {
        let pairs = each(two_faces);
        if are_consecutive(&pairs) && !are_consecutive(cells.clone()) {
            return pairs;
        }
    }
    let mut rolls = each(as_rolls);
    // A short table that starts `00`, `01` counts from nothing.
    if matches!(&rolls[..], [first, .., last] if first.text == "00" && end_of(last) < Some(50)) {
        rolls[0].text = "0".into();
    }
    rolls
}

/// `2-3`, `2.3` or `2, 3`: the faces of two dice, as one number.
fn two_faces(text: &str) -> Option<String> {
    let mut letters = text.chars().map(as_digit).filter(|letter| !letter.is_whitespace());
    let (first, last) = (letters.next()?, letters.next_back()?);
    let is_joined = letters.clone().count() < 2 && letters.all(|joint| !joint.is_alphanumeric() || joint == 'x');
    (first.is_ascii_digit() && last.is_ascii_digit() && is_joined && first != '0').then(|| format!("{first}{last}"))
}

/// `None` if the text is an ordinary key already, or is no roll.
fn as_rolls(text: &str) -> Option<String> {
    let is_rolls = |text: &str| Key::bands_of(text).is_some_and(|bands| bands.iter().all(|band| band.run().is_some()));
    if text.bytes().all(|byte| byte.is_ascii_digit()) || (!text.contains('%') && is_rolls(text)) {
        return None;
    }
    let is_noise = |letter: &char| "%#[]°\u{fe0f}\u{20e3}\u{200b}".contains(*letter);
    let plain: String = text.chars().filter(|letter| !is_noise(letter)).map(as_digit).collect();
    let plain = without_opening(plain.trim());
    let among_words = plain.strip_suffix(')').and_then(|rest| rest.split_once('('));
    let listed = plain.split(['/', ' ']).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(",  ");
    let spellings = [
        plain.to_owned(),
        plain.replace(['(', ')'], ""),
        among_words.map_or(plain, |(before, _)| before.trim()).to_owned(),
        among_words.map_or(plain, |(_, inside)| inside.trim()).to_owned(),
        plain.replacen(':', "-", 1),
        listed,
        plain.trim_matches(|letter: char| !letter.is_alphanumeric() && !number::DASHES.contains(&letter)).to_owned(),
    ];
    spellings.into_iter().find(|spelling| is_rolls(spelling))
}

/// The digit that a die's face, a ringed number or a full-width one shows.
fn as_digit(letter: char) -> char {
    let counted_from = |one: char| char::from_digit(letter as u32 + 1 - one as u32, 10).unwrap_or(letter);
    match letter {
        '⚀'..='⚅' => counted_from('⚀'),
        '①'..='⑨' => counted_from('①'),
        '０'..='９' => counted_from('１'),
        '－' | 'ー' => '-',
        _ => letter,
    }
}

/// Without the words that may lead up to a roll: `On a 6`, `Natural 20`, `Roll 1–3`.
pub fn without_opening(mut text: &str) -> &str {
    const OPENINGS: [&str; 13] =
        ["on", "a", "an", "if", "you", "of", "roll", "rolls", "rolled", "result", "results", "nat", "natural"];
    while let Some(word) = words::of(text).next().filter(|word| text.starts_with(word))
        && OPENINGS.iter().any(|opening| opening.eq_ignore_ascii_case(word))
    {
        text = text[word.len()..].trim_start_matches([' ', '*', '_']);
    }
    text
}
