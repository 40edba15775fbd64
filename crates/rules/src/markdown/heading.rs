//! What a heading says: `Amend: Heavy Loads (d6) [P]`.

use super::outline::FoundHeading;
use super::{Role, Source, lines};
use crate::source::Span;
use crate::table::die;
use crate::value::Text;

pub struct Heading {
    pub level: u8,
    pub whole: Text,
    /// Without its prefix and tags.
    pub words: Text,
    pub role: Role,
    pub tags: Vec<Text>,
    pub span: Span,
}

impl Heading {
    pub fn of_file(name: &str, span: Span) -> Heading {
        Heading { level: 0, whole: name.into(), words: name.into(), role: Role::Define, tags: Vec::new(), span }
    }

    pub fn read(source: Source<'_>, found: &FoundHeading) -> Heading {
        let written = source.text[found.bytes.clone()].trim();
        let markdown = match written.strip_prefix('#') {
            Some(rest) => {
                let rest = rest.trim_start_matches('#');
                Some(rest.trim_end_matches('#')).filter(|open| open.ends_with(' ')).unwrap_or(rest)
            }
            None => written.trim_end_matches(['=', '-']),
        };
        let markdown =
            markdown.rsplit_once("{#").filter(|_| markdown.ends_with('}')).map_or(markdown, |(words, _)| words);
        let whole = source.cell(lines::split_block_id(markdown).map_or(markdown, |(words, _)| words)).text;

        let (role, mut words) = match whole.split_once(':') {
            Some((prefix, rest)) if prefix.eq_ignore_ascii_case("replace") => (Role::Replace, rest.trim()),
            Some((prefix, rest)) if prefix.eq_ignore_ascii_case("amend") => (Role::Amend, rest.trim()),
            _ => (Role::Define, whole.as_str()),
        };
        let mut tags: Vec<Text> = Vec::new();
        loop {
            let trailing = words.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
            let leading = || words.strip_prefix('[')?.split_once(']').map(|(tag, rest)| (rest, tag));
            let Some((rest, tag)) =
                trailing.or_else(leading).filter(|(rest, tag)| !rest.trim().is_empty() && !die::is_mentioned(tag))
            else {
                break;
            };
            tags.insert(0, tag.trim().into());
            words = rest.trim();
        }
        let words = if words.len() == whole.len() { whole.clone() } else { words.into() };
        Heading { level: found.level, whole, words, role, tags, span: source.span_of(written) }
    }
}

/// Without a die in brackets and, over a rolled table, without one at either end.
pub fn title(words: &Text, is_rolled: bool) -> Text {
    let is_joint = |letter: char| letter.is_whitespace() || ":,-–—".contains(letter);
    if let Some((title, aside)) = words.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).filter(|_| is_rolled)
        && (aside.to_lowercase().starts_with("roll ")
            || die::mentions(aside).next().is_some_and(|first| first.bytes.start == 0))
    {
        return title.trim_matches(is_joint).into();
    }
    for mention in die::mentions(words) {
        let (before, after) = (&words[..mention.bytes.start], &words[mention.bytes.end..]);
        let before = ["roll a ", "Roll a ", "roll ", "Roll "]
            .iter()
            .find_map(|verb| before.strip_suffix(verb))
            .unwrap_or(before);
        let title = match (before.strip_suffix(['(', '[']), after.strip_prefix([')', ']'])) {
            (Some(before), Some(after)) => format!("{}{after}", before.trim_end()),
            _ if is_rolled && (before.is_empty() || after.chars().all(is_joint)) => format!("{before}{after}"),
            _ => continue,
        };
        if title.contains(char::is_alphanumeric) {
            return title.trim_matches(is_joint).into();
        }
    }
    words.clone()
}
