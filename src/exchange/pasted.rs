//! Text copied from a spreadsheet, a web page or a PDF, as Markdown.

use houserule_rules::markdown::escape;
use houserule_rules::table::{Key, heads_rolls, split_key, without_dice};

use crate::library::delimited;
use crate::library::rows::{self, Record};

pub fn to_markdown(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    if lines.iter().any(|line| {
        line.starts_with("# ")
            || line.starts_with("##")
            || line.starts_with("<table")
            || (line.contains("--") && line.contains('|'))
    }) {
        return text.to_owned();
    }
    let (records, separator) = delimited::records(text);
    let keyed = records.iter().filter(|record| record.has_key() && record.cells.len() > 1).count();
    let has_columns = match separator {
        0 => false,
        b'\t' | b'|' => true,
        _ => {
            keyed * 2 >= lines.len()
                || (lines.iter().all(|line| split_key(line).is_none())
                    && records.iter().all(|record| record.cells.len() == records[0].cells.len()))
        }
    };
    if has_columns {
        let title = records
            .first()
            .filter(|first| first.cells.iter().filter(|cell| !cell.is_empty()).count() == 1 && !first.has_key());
        let title = title.map(|first| format!("## {}\n", escape(&first.cells.concat())));
        return title.unwrap_or_default() + &rows::to_markdown(records);
    }
    let mut tables = numbered(&lines);
    if tables.is_empty() {
        tables.push(unnumbered(&lines));
    }
    tables.iter().map(Pasted::to_markdown).collect()
}

#[derive(Default)]
struct Pasted<'a> {
    /// A title, a header or both.
    above: Vec<&'a str>,
    rows: Vec<(String, String)>,
}

fn ends(key: &str) -> Option<(i64, i64)> {
    let bands = Key::bands_of(key)?;
    Some((bands.first()?.run()?.0, bands.last()?.run()?.1))
}

/// A line that does not carry on the count is the rest of a wrapped row, unless the count starts again after it.
fn numbered<'a>(lines: &[&'a str]) -> Vec<Pasted<'a>> {
    let key = |index: usize| {
        let line = lines[index].trim_start_matches(['•', '*']).trim_start();
        let (key, words) = split_key(line).unwrap_or((line, ""));
        Some((key, words, ends(key)?))
    };
    let mut tables: Vec<Pasted<'a>> = Vec::new();
    let mut loose: Vec<&str> = Vec::new();
    let mut last = i64::MAX;
    let wrap = |tables: &mut Vec<Pasted<'a>>, lines: &[&str]| {
        if let Some((_, words)) = tables.last_mut().and_then(|table| table.rows.last_mut()) {
            lines.iter().for_each(|line| words.push_str(&format!(" {line}")));
        }
    };
    for (index, line) in lines.iter().enumerate() {
        let Some((written, words, (low, high))) = key(index) else {
            loose.push(line);
            continue;
        };
        let next = (index + 1..lines.len().min(index + 20)).find_map(key).map(|(.., (low, _))| low);
        let carries_on = low > last
            && (low - 1 == last
                || next.is_none_or(|next| next > high || next <= 1)
                    && (next.is_some() || low.saturating_sub(last) < 50));
        let is_stray = next.is_some_and(|next| Some(next) == last.checked_add(1) && next != high.saturating_add(1));
        let starts = low <= last
            && !is_stray
            && next.is_some_and(|next| next > high)
            && (tables.is_empty() || low <= 3 || !loose.is_empty());
        if !carries_on && !starts {
            loose.push(line);
            continue;
        }
        if starts {
            let is_header = loose.last().is_some_and(|line| line.split_whitespace().next().is_some_and(heads_rolls));
            let has_title = is_header
                && loose.len() > 1
                && !loose[loose.len() - 2].ends_with('.')
                && loose[loose.len() - 2].starts_with(char::is_uppercase);
            let own = if tables.is_empty() { 0 } else { loose.len().saturating_sub(1 + usize::from(has_title)) };
            let above = loose.split_off(own);
            wrap(&mut tables, &loose);
            tables.push(Pasted { above, rows: Vec::new() });
        } else {
            wrap(&mut tables, &loose);
        }
        loose.clear();
        tables.last_mut().into_iter().for_each(|table| table.rows.push((written.to_owned(), words.to_owned())));
        last = high;
    }
    wrap(&mut tables, &loose);
    tables
}

/// One entry to a line, under a title if the first line names a die or ends in a colon.
fn unnumbered<'a>(lines: &[&'a str]) -> Pasted<'a> {
    let has_title = lines.first().is_some_and(|first| {
        first.ends_with(':') || (heads_rolls(first) && without_dice(first).as_deref() != Some(first))
    });
    let (above, entries) = lines.split_at(usize::from(has_title));
    let row = |(number, entry): (usize, &&str)| {
        (
            number.to_string(),
            entry.strip_prefix(['-', '*', '•']).filter(|rest| rest.starts_with(' ')).unwrap_or(entry).to_owned(),
        )
    };
    Pasted {
        above: above.to_vec(),
        rows: if entries.len() > 1 { (1..).zip(entries).map(row).collect() } else { Vec::new() },
    }
}

impl Pasted<'_> {
    fn to_markdown(&self) -> String {
        if self.rows.is_empty() {
            return String::new();
        }
        // Runs of spaces part columns, where every row has as many.
        let spaced = |words: &str| {
            words.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).map(str::to_owned).collect::<Vec<_>>()
        };
        let width = spaced(&self.rows[0].1).len();
        let has_columns = width > 1 && self.rows.iter().all(|(_, words)| spaced(words).len() == width);
        let cells = |key: &str, words: &str| {
            let cells =
                if has_columns { spaced(words) } else { vec![words.split_whitespace().collect::<Vec<_>>().join(" ")] };
            [vec![key.to_owned()], cells].concat()
        };
        let header = self
            .above
            .last()
            .and_then(|line| line.split_once(char::is_whitespace))
            .filter(|(first, _)| heads_rolls(first));
        let header = header.filter(|(_, rest)| !heads_rolls(rest) && (!has_columns || spaced(rest).len() == width));
        let title = match (header, &self.above[..]) {
            (Some((_, gives)), [_]) => Some(gives).filter(|_| !has_columns),
            _ => self.above.first().copied(),
        };
        let lines = header
            .into_iter()
            .map(|(die, rest)| cells(die, rest))
            .chain(self.rows.iter().map(|(key, words)| cells(key, words)));
        let table = rows::to_markdown((1..).zip(lines).map(|(line, cells)| Record { line, cells }).collect());
        let lead =
            escape(&self.above.get(1..self.above.len() - usize::from(header.is_some())).unwrap_or_default().join(" "));
        format!("## {}\n\n{lead}\n\n{table}\n", escape(title.unwrap_or("Table").trim_end_matches(':')))
    }
}
