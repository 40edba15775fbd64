//! The rows of a CSV file or a worksheet as a Markdown table, each on the line that it had, so that messages point at it.

use houserule_rules::markdown::escape;
use houserule_rules::table::{Key, heads_rolls};

pub struct Record {
    /// Counted from 1.
    pub line: usize,
    pub cells: Vec<String>,
}

impl Record {
    fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    /// `# Made by Orm`, but not a header that starts with `#`.
    pub fn is_comment(&self) -> bool {
        self.cells
            .first()
            .is_some_and(|first| first.starts_with('#') && (first.len() > 1 || self.filled().count() == 1))
    }

    pub fn has_key(&self) -> bool {
        self.filled().next().is_some_and(|first| Key::bands_of(first).is_some())
    }
}

pub fn to_markdown(mut records: Vec<Record>) -> String {
    records.retain(|record| record.filled().next().is_some());
    let width =
        records.iter().filter(|record| !record.is_comment()).map(|record| record.filled().count()).max().unwrap_or(0);
    // `#Roll,Result` is a header that was marked as a comment.
    let is_remark = |record: &Record| {
        record.is_comment() && (width < 2 || record.filled().count() != width || record.cells[0].starts_with("# "))
    };
    records.retain(|record| !is_remark(record));
    let start = table_start(&records, width);
    let columns = records[start..].iter().map(|record| record.cells.len()).max().unwrap_or(0);

    let mut markdown = String::new();
    let mut line = 1;
    for (index, record) in records.iter().enumerate() {
        // An empty line would end the table.
        markdown.push_str(&if index > start { "| |\n" } else { "\n" }.repeat(record.line.saturating_sub(line)));
        line = line.max(record.line) + 1;
        if index < start {
            markdown.push_str(&format!(
                "**{}**\n",
                escape(&record.filled().cloned().collect::<Vec<_>>().join(" ").replace('|', " "))
            ));
            continue;
        }
        let is_header = index == start && !record.has_key() && (columns > 1 || heads_rolls(&record.cells[0]));
        for cell in &record.cells {
            let bold = if is_header && !cell.is_empty() { "**" } else { "" };
            markdown.push_str(&format!("| {bold}{}{bold} ", cell_markdown(cell)));
        }
        markdown.push_str("|\n");
    }
    markdown
}

/// The index of the header, or of the first row where there is none. Titles and notes may stand above it.
fn table_start(records: &[Record], width: usize) -> usize {
    const MOST_TITLES: usize = 12;
    let is_wide = |record: &Record| record.filled().count() >= width.min(2);
    let first_wide = records.iter().position(is_wide).unwrap_or(0);
    let first_full = records.iter().position(|record| record.filled().count() == width).unwrap_or(0);
    // A note of a few cells may stand above a header that is wider, or that names a die.
    let names_die = |record: &Record| is_wide(record) && record.filled().next().is_some_and(|first| heads_rolls(first));
    let above = &records[..records.iter().take(MOST_TITLES).position(Record::has_key).unwrap_or(0)];
    let header = above.iter().rposition(names_die).or((first_full < above.len()).then_some(first_full));
    // Or a row that groups the columns, above one that is all words over numbers.
    let has_number = |record: &Record| record.cells.iter().any(|cell| Key::bands_of(cell).is_some());
    let heads_numbers = first_full < MOST_TITLES
        && !records.iter().take(first_full + 1).any(has_number)
        && records.get(first_full + 1).is_some_and(has_number);
    header.unwrap_or(if heads_numbers { first_full } else { first_wide })
}

/// Words stay words, except that `[[Table]]` is a link, `{…}` is rolled and `\{` is a plain brace.
pub fn cell_markdown(text: &str) -> String {
    let words = |words: &str| {
        let (before, after) =
            (if words.starts_with(' ') { " " } else { "" }, if words.ends_with(' ') { " " } else { "" });
        format!("{before}{}{after}", escape(words).replace("\\\\{", "\\{"))
    };
    let mut markdown = String::new();
    let mut rest = text;
    while let Some((before, (link, after))) =
        rest.split_once("[[").and_then(|(before, inside)| Some((before, inside.split_once("]]")?)))
    {
        markdown.push_str(&format!("{}[[{}]]", words(before), link.replace('|', "\\|").replace(['\n', '\r'], " ")));
        rest = after;
    }
    (markdown + &words(rest)).trim().to_owned()
}
