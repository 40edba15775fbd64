//! The HTML that strays into notes: tags to see past, and whole tables.

use std::ops::Range;

use super::Source;
use crate::table::grid::{Grid, MOST_COLUMNS, Origin};
use crate::table::{Cell, entries};

const TAGS: &str = "a abbr b big blockquote br caption center cite code col colgroup dd del details div dl dt em font h1 h2 h3 h4 \
    h5 h6 hr i img ins kbd li mark nobr ol p s small span strong sub summary sup table tbody td tfoot th thead tr tt u ul wbr";

/// The name of the tag that starts this text. Anything else in angle brackets, such as `<villain>`, is the author's words.
pub fn tag_name(text: &str) -> Option<String> {
    let rest = text.strip_prefix('<')?.trim_start_matches('/');
    let name = rest.split(|letter: char| !letter.is_ascii_alphanumeric()).next()?.to_ascii_lowercase();
    TAGS.split(' ').any(|tag| tag == name).then_some(name)
}

/// The text of a line, cut at each tag that can set an entry apart.
pub fn pieces(line: &str) -> impl Iterator<Item = &str> {
    const PARTING: [&str; 11] = ["br", "center", "dd", "details", "div", "dl", "dt", "p", "span", "summary", "hr"];
    let is_parting = move |at: &usize| tag_name(&line[*at..]).is_some_and(|name| PARTING.contains(&&*name));
    let tags = line.match_indices('<').map(|(at, _)| at).filter(is_parting);
    let mut from = 0;
    let piece = move |at: usize| {
        let piece = line[from.min(at)..at].trim();
        from = line[at..].find('>').map_or(line.len(), |end| at + end + 1);
        piece
    };
    tags.chain([line.len()]).map(piece).filter(|piece| !piece.is_empty())
}

/// Where a line of HTML opens a table.
pub fn table_start(line: &str) -> Option<usize> {
    let mut tags = line.match_indices('<').map(|(at, _)| at).filter(|_| line.starts_with('<'));
    tags.find(|&at| line.get(at..at + 6).is_some_and(|tag| tag.eq_ignore_ascii_case("<table")))
}

/// The `<ol>` and `<ul>` lists in a stretch of prose.
pub fn lists(source: Source<'_>, bytes: Range<usize>) -> Vec<Grid> {
    let text = &source.text[bytes];
    let list = |piece: &str| {
        let start = piece.rfind("<ol").into_iter().chain(piece.rfind("<ul")).max()?;
        let items = piece[start..].split("<li").skip(1).filter_map(|item| Some(source.cell(item.split_once('>')?.1)));
        let (items, span): (Vec<Cell>, _) = (items.collect(), source.span_of(&piece[start..]));
        let numbered = |(number, item): (usize, &Cell)| vec![Cell::plain(number.to_string(), item.span), item.clone()];
        Some(match entries::one_sequence(&items) {
            Some(rows) => Grid::new(span, Origin::KeyedList, None, rows),
            None if piece[start..].starts_with("<ol") => {
                Grid::new(span, Origin::NumberedList, None, (1..).zip(&items).map(numbered).collect())
            }
            None => Grid::new(span, Origin::PlainList, None, items.into_iter().map(|item| vec![item]).collect()),
        })
    };
    let pieces = text.split_inclusive("</ol>").flat_map(|piece| piece.split_inclusive("</ul>"));
    pieces.filter(|piece| piece.ends_with("l>")).filter_map(list).filter(|grid| !grid.rows.is_empty()).collect()
}

/// The `<table>` that starts at the beginning of `bytes`.
pub fn table(source: Source<'_>, bytes: Range<usize>) -> Grid {
    let text = &source.text[bytes.clone()];
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    let mut caption = None;
    let mut starts_with_header = false;
    // The open cell: its tag's name, the tag, and where its content starts.
    let mut open: Option<(String, &str, usize)> = None;
    // For each column, the row at which a cell from above stops spanning it.
    let mut taken_until: Vec<usize> = Vec::new();
    let mut end = text.len();
    for (at, _) in text.match_indices('<') {
        let Some(name) = tag_name(&text[at..]).filter(|name| ["table", "caption", "tr", "td", "th"].contains(&&**name))
        else {
            continue;
        };
        // A tag that is never closed ends where the next one starts.
        let inside = text[at + 1..].split(['>', '<']).next().unwrap_or_default();
        let tag = &text[at..at + 1 + inside.len() + usize::from(text[at + 1 + inside.len()..].starts_with('>'))];
        let count = rows.len();
        match (open.take().filter(|(.., start)| *start <= at), rows.last_mut()) {
            (Some((name, _, start)), _) if name == "caption" => caption = Some(source.cell(&text[start..at]).text),
            (Some((_, tag, start)), Some(row)) => {
                let cell = source.cell(&text[start..at]);
                let padding = Cell::plain("", cell.span);
                while taken_until.get(row.len()).is_some_and(|&until| until > count) {
                    row.push(padding.clone());
                }
                let width = (row.len() + spanned(tag, "colspan=")).min(MOST_COLUMNS);
                taken_until.resize(taken_until.len().max(width), 0);
                taken_until[row.len().min(width)..width].fill(count + spanned(tag, "rowspan="));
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

fn spanned(tag: &str, attribute: &str) -> usize {
    let count = tag
        .split_once(attribute)
        .and_then(|(_, rest)| rest.trim_start_matches(['"', '\'']).split(['"', '\'', ' ', '>']).next());
    count.and_then(|count| count.parse::<u8>().ok()).map_or(1, |count| usize::from(count).max(1))
}
