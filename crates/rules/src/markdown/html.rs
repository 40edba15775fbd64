//! The HTML that strays into notes: tags to see past, and whole tables.

use std::ops::Range;

use super::Source;
use crate::table::Cell;
use crate::table::grid::{Grid, MOST_COLUMNS, Origin};

const TAGS: &str = "a abbr b big blockquote br caption center cite code col colgroup dd del details div dl dt em font h1 h2 h3 h4 \
    h5 h6 hr i img ins kbd li mark nobr ol p s small span strong sub summary sup table tbody td tfoot th thead tr tt u ul wbr";

/// The name of the tag that starts this text. Anything else in angle brackets, such as `<villain>`, is the author's words.
pub fn tag_name(text: &str) -> Option<String> {
    let rest = text.strip_prefix('<')?.trim_start_matches('/');
    let name = rest.split(|letter: char| !letter.is_ascii_alphanumeric()).next()?.to_ascii_lowercase();
    TAGS.split(' ').any(|tag| tag == name).then_some(name)
}

/// The `<table>` that starts at the beginning of `bytes`.
pub fn table(source: Source<'_>, bytes: Range<usize>) -> Grid {
    let text = &source.text[bytes.clone()];
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    let mut caption = None;
    let mut starts_with_header = false;
    // The open cell: its tag's name, the tag, and where its content starts.
    let mut open: Option<(String, &str, usize)> = None;
    let mut end = text.len();
    for (at, _) in text.match_indices('<') {
        let Some(name) = tag_name(&text[at..]).filter(|name| ["table", "caption", "tr", "td", "th"].contains(&&**name))
        else {
            continue;
        };
        // A tag that is never closed ends where the next one starts.
        let inside = text[at + 1..].split(['>', '<']).next().unwrap_or_default();
        let tag = &text[at..at + 1 + inside.len() + usize::from(text[at + 1 + inside.len()..].starts_with('>'))];
        match (open.take().filter(|(.., start)| *start <= at), rows.last_mut()) {
            (Some((name, _, start)), _) if name == "caption" => caption = Some(source.cell(&text[start..at]).text),
            (Some((_, tag, start)), Some(row)) => {
                let cell = source.cell(&text[start..at]);
                let width = (row.len() + columns_spanned(tag)).min(MOST_COLUMNS);
                let padding = Cell::plain("", cell.span);
                row.push(cell);
                row.resize(width, padding);
            }
            _ => {}
        }
        match (name.as_str(), tag.starts_with("</")) {
            ("table", true) => {
                end = at + tag.len();
                break;
            }
            ("tr", false) => rows.push(Vec::new()),
            ("td" | "th" | "caption", false) => {
                starts_with_header |= name == "th" && rows.len() == 1;
                open = Some((name, tag, at + tag.len()));
            }
            _ => {}
        }
    }
    let header = starts_with_header.then(|| rows.remove(0));
    Grid { caption, ..Grid::new(source.span_of(&text[..end]), Origin::Table, header, rows) }
}

fn columns_spanned(tag: &str) -> usize {
    let count = tag
        .split_once("colspan=")
        .and_then(|(_, rest)| rest.trim_start_matches(['"', '\'']).split(['"', '\'', ' ', '>']).next());
    count.and_then(|count| count.parse::<u8>().ok()).map_or(1, |count| usize::from(count).max(1))
}
