//! Spellings that are rolls only where a die is known to be rolled: `1 (fumble)`, `1–50%`, `1:3`, `⚄`, `2-3` for 23.

use super::grid::{are_consecutive, end_of};
use super::{Cell, Key, die, number, words};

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
    if !are_consecutive(&rolls)
        && let Some(bare) = by_digits(cells.clone().collect()).filter(|bare| are_consecutive(bare))
    {
        return bare;
    }
    // A short table that starts `00`, `01` counts from nothing.
    if matches!(&rolls[..], [first, .., last] if first.text == "00" && end_of(last) < Some(50)) {
        rolls[0].text = "0".into();
    }
    rolls
}

/// Keys whose dashes were lost or put on the wrong side: `01 10`, `1120`, a first row `-6`, a last row `+10`.
fn by_digits(cells: Vec<&Cell>) -> Option<Vec<Cell>> {
    let key = |(index, cell): (usize, &&Cell)| {
        let text = cell.text.as_str();
        let numbers: Vec<&str> = words::of(text).take(3).collect();
        numbers.iter().all(|number| number.bytes().all(|byte| byte.is_ascii_digit())).then_some(())?;
        let key = match numbers[..] {
            [low, high] => format!("{low}-{high}"),
            [both] if both.len() == 4 && both == text => format!("{}-{}", &both[..2], &both[2..]),
            [high] if index == 0 && text.starts_with(['-', '–', '.', '…']) => format!("<={high}"),
            [low] if index + 1 == cells.len() && (text.contains(['+', '…']) || text.ends_with("..")) => {
                format!("{low}+")
            }
            [_] => text.to_owned(),
            _ => return None,
        };
        Some(Cell::plain(key, cell.span))
    };
    let keys: Vec<Cell> = cells.iter().enumerate().map(key).collect::<Option<_>>()?;
    (keys.len() > 2).then_some(keys)
}

/// With ordinary digits for the faces, keycaps and wide digits that start it.
pub fn with_plain_digits(text: &str) -> String {
    let end = text.find(|letter: char| letter.is_alphabetic() || letter.is_whitespace()).unwrap_or(text.len());
    let key = text[..end].chars().filter(|&letter| letter != '\u{fe0f}').map(|letter| match letter {
        '\u{20e3}' => ":".to_owned(),
        '⚀'..='⚅' | '①'..='⑨' if end == letter.len_utf8() => format!("{}:", as_digit(letter)),
        _ => as_digit(letter).to_string(),
    });
    key.chain([text[end..].to_owned()]).collect()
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
    if text.bytes().all(|byte| byte.is_ascii_digit())
        || die::is_mentioned(text)
        || (!text.contains('%') && is_rolls(text))
    {
        return None;
    }
    let is_noise = |letter: &char| "%#[]°\u{fe0f}\u{20e3}\u{200b}".contains(*letter);
    let text = text.split("[^").next().unwrap_or_default();
    let plain: String = text.chars().filter(|letter| !is_noise(letter)).map(as_digit).collect();
    let plain = in_english(without_opening(plain.trim().trim_matches('$')));
    let plain = plain.as_str();
    let among_words = plain.strip_suffix(')').and_then(|rest| rest.split_once('('));
    let dash = if plain.matches('-').count() > 1 { '-' } else { '/' };
    let listed = plain.split([dash, '/', ' ']).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(",  ");
    let spellings = [
        plain.to_owned(),
        plain.replace(['(', ')'], ""),
        among_words.map_or(plain, |(before, _)| before.trim()).to_owned(),
        among_words.map_or(plain, |(_, inside)| inside.trim()).to_owned(),
        plain.replacen(':', "-", 1),
        plain.rsplit_once(": ").map_or(plain, |(_, after)| after).to_owned(),
        listed,
        // A dash that was saved in one encoding and read in another.
        plain
            .split(|letter: char| !letter.is_ascii() && letter != '≤' && letter != '≥')
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("-"),
        plain.trim_matches(|letter: char| !letter.is_alphanumeric() && !number::DASHES.contains(&letter)).to_owned(),
    ];
    let is_new = |place: &usize| !spellings[..*place].contains(&spellings[*place]);
    (0..spellings.len()).filter(is_new).map(|place| &spellings[place]).find(|spelling| is_rolls(spelling)).cloned()
}

/// With the small words of other languages, and of LaTeX, as [`Key`] knows them.
fn in_english(text: &str) -> String {
    let text = text.replace(['、', '，', '・'], " or ");
    let word = |(place, word): (usize, &'_ str)| match (place, &*word.to_lowercase()) {
        (0, "de" | "da" | "von" | "od" | "от" | "from") => String::new(),
        (0, "bis" | "hasta" | "até" | "do" | "до" | "\\le" | "\\leq") => "up to".to_owned(),
        (0, "ab" | "\\ge" | "\\geq") => "at least".to_owned(),
        (_, "do" | "до" | "tot" | "till") => "to".to_owned(),
        (_, "o" | "ó" | "y" | "e" | "ou" | "et" | "und" | "oder" | "lub" | "i" | "и" | "или") => "or".to_owned(),
        _ => word.to_owned(),
    };
    text.split_whitespace().enumerate().map(word).collect::<Vec<_>>().join(" ").trim().to_owned()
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
    const OPENINGS: &str =
        "on a an if you of roll rolls rolled result results nat natural encounter event rumor rumour hook";
    while let Some(word) = words::of(text).next().filter(|word| text.starts_with(word))
        && OPENINGS.split(' ').any(|opening| opening.eq_ignore_ascii_case(word))
    {
        text = text[word.len()..].trim_start_matches([' ', '*', '_', '#']);
    }
    text
}
