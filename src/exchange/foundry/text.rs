//! Cells as Foundry's HTML, with its inline rolls and links, and back.

use houserule_rules::names::snake_case;
use houserule_rules::{Formula, markdown};

use super::formula;

/// Sixteen letters and digits that follow from a title, so that links hold between separate exports.
pub fn id_of(title: &str) -> String {
    // FNV-1a, which never changes between releases as the standard hasher may.
    let hash = snake_case(title)
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    format!("{hash:016x}")
}

pub fn escape(words: &str) -> String {
    words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// What lies between `open` and `close` at the start of a text, and what follows.
fn enclosed<'a>(text: &'a str, open: &str, close: &str) -> Option<(&'a str, &'a str)> {
    const LONGEST: usize = 2_000;
    let rest = text.strip_prefix(open)?;
    let end = rest[..rest.floor_char_boundary(LONGEST)].find(close)?;
    Some((&rest[..end], &rest[end + close.len()..]))
}

/// A text with each thing that `convert` knows converted, and each other character passed through `plain`.
fn rewrite<'a>(
    mut text: &'a str,
    convert: impl Fn(&'a str) -> Option<(String, &'a str)>,
    plain: impl Fn(&str) -> String,
) -> String {
    let mut out = String::new();
    while let Some(first) = text.chars().next() {
        let (done, rest) =
            convert(text).unwrap_or_else(|| (plain(&text[..first.len_utf8()]), &text[first.len_utf8()..]));
        out.push_str(&done);
        text = rest;
    }
    out
}

/// The table that a cell consists of.
pub fn only_link(cell: &str) -> Option<&str> {
    enclosed(cell, "[[", "]]").filter(|(_, rest)| rest.is_empty()).map(|(title, _)| title)
}

pub fn to_html<'a>(cell: &'a str) -> String {
    let convert = |text: &'a str| {
        if let Some((title, rest)) = enclosed(text, "[[", "]]") {
            return Some((format!("@UUID[RollTable.{}]{{{}}}", id_of(title), escape(title)), rest));
        }
        if let Some(rest) = text.strip_prefix("\\{") {
            return Some(("&#123;".to_owned(), rest));
        }
        let (code, rest) = enclosed(text, "{", "}")?;
        Some((format!("[[{}]]", escape(&formula::write(&Formula::parse(code).ok()?)?)), rest))
    };
    rewrite(cell, convert, escape)
}

/// `title_of` knows the tables that came with this one, by id. With `rolls_braces`, the text is our own export.
pub fn from_html<'a>(html: &'a str, title_of: &dyn Fn(&str) -> Option<String>, rolls_braces: bool) -> String {
    let plain = |words: &str| words.replace('{', "\\{");
    let convert = |text: &'a str| match text.as_bytes()[0] {
        b'<' => {
            let (tag, rest) = enclosed(text, "<", ">").filter(|(tag, _)| {
                tag.starts_with(|first: char| first.is_ascii_alphabetic() || "/!".contains(first))
            })?;
            let name = tag.trim_start_matches('/').split([' ', '/']).next().unwrap_or_default();
            let is_inline = ["a", "b", "i", "u", "em", "strong", "span", "sup", "sub", "code"].contains(&name);
            Some((if is_inline { "" } else { " " }.to_owned(), rest))
        }
        b'&' => enclosed(text, "&", ";")
            .filter(|(name, _)| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '#'))
            .map(|(name, rest)| {
                let letter = markdown::plain_words(&format!("&{name};"));
                (if letter.is_empty() { " ".to_owned() } else { plain(&letter) }, rest)
            }),
        b'[' => inline_roll(text),
        b'@' => content_link(text, title_of),
        _ => None,
    };
    let text = rewrite(html, convert, |letter| if rolls_braces { letter.to_owned() } else { plain(letter) });
    text.split(|letter: char| letter.is_ascii_whitespace())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// `[[1d6]]`, or `[[/r 1d6 # why]]{label}`.
fn inline_roll(text: &str) -> Option<(String, &str)> {
    let (inside, rest) = enclosed(text, "[[", "]]")?;
    let (label, rest) = enclosed(rest, "{", "}").map_or((None, rest), |(label, rest)| (Some(label), rest));
    let dice = inside.strip_prefix('/').and_then(|command| command.split_once(' ')).map_or(inside, |(_, dice)| dice);
    let dice = markdown::plain_words(&dice.split('#').next().unwrap_or_default().replace('*', "\\*"));
    // A label such as `1d6 wolves` repeats the dice, and says what they count.
    let words = match (formula::read(&dice), label) {
        (Some(formula), None) => format!("{{{formula}}}"),
        (Some(formula), Some(label)) if label.contains(&dice) => label.replacen(&dice, &format!("{{{formula}}}"), 1),
        (Some(formula), Some(label)) => format!("{label} ({{{formula}}})"),
        (None, label) => label.map_or(dice, str::to_owned),
    };
    Some((words, rest))
}

/// `@UUID[RollTable.id]{label}`, or the older `@RollTable[id]` and `@Compendium[pack.id]`.
fn content_link<'a>(text: &'a str, title_of: &dyn Fn(&str) -> Option<String>) -> Option<(String, &'a str)> {
    let after_kind = text[1..].trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
    let (target, rest) = enclosed(after_kind, "[", "]")?;
    let id = target.rsplit('.').next().unwrap_or(target);
    let (label, rest) = enclosed(rest, "{", "}").unwrap_or((id, rest));
    let label = markdown::plain_words(label);
    let is_table = text.starts_with("@RollTable") || target.contains("RollTable.");
    let title = title_of(id).or_else(|| is_table.then(|| crate::exchange::portable::fit_title(&label)));
    Some((title.map_or(label, |title| format!("[[{title}]]")), rest))
}
