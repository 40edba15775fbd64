//! A table that stands without its book: what every format is written from and read into.

use houserule_rules::Formula;
use houserule_rules::markdown::escape;
use houserule_rules::table::Band;

use crate::library::rows::cell_markdown;

#[derive(Clone, Debug)]
pub struct Portable {
    /// Unique among its fellows, and fit for a file's name and a link.
    pub title: String,
    /// Plain words.
    pub description: String,
    pub kind: Kind,
    /// The first heads the keys.
    pub columns: Vec<String>,
    pub rows: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Die(Formula),
    EachLine,
    Lookup,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub key: Key,
    /// Words, in which `[[Title]]` is a roll on another table, `{…}` is rolled and `\{` is a plain brace.
    pub cells: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Key {
    /// Inclusive. An open end is `i64::MIN` or `i64::MAX`.
    Rolls(Vec<(i64, i64)>),
    Written(String),
}

/// The heading of the keys of a table that tries each line.
pub const EACH_LINE: &str = "Chance of each";

impl Key {
    /// `dash` joins the ends of a range.
    pub fn spelt(&self, dash: &str) -> String {
        match self {
            Key::Written(text) => text.clone(),
            Key::Rolls(runs) => {
                let runs: Vec<String> = runs.iter().map(|&(low, high)| Band::whole(low, high).to_string()).collect();
                runs.join(", ").replace('–', dash)
            }
        }
    }
}

impl Portable {
    /// The header, then each row.
    pub fn lines(&self, dash: &str) -> impl Iterator<Item = Vec<String>> {
        let rows =
            self.rows.iter().map(|row| std::iter::once(row.key.spelt(dash)).chain(row.cells.iter().cloned()).collect());
        std::iter::once(self.columns.clone()).chain(rows)
    }
}

/// `d20`, as a referee writes it.
pub fn die_heading(formula: &Formula) -> String {
    let text = formula.to_string();
    text.strip_prefix("1d").map_or(text.clone(), |rest| format!("d{rest}"))
}

/// Without what a file's name, a link or a heading would read as something else.
pub fn fit_title(title: &str) -> String {
    const LONGEST: usize = 120;
    let words: Vec<&str> = title
        .split(|letter: char| letter.is_whitespace() || letter.is_control() || "#|^[]{}/\\:*?\"<>`".contains(letter))
        .filter(|word| !word.is_empty())
        .collect();
    let title = words.join(" ");
    let title = title[..title.floor_char_boundary(LONGEST)].trim_matches(['.', '~', ' ']);
    let (stem, ending) = title.split_at(title.find('.').unwrap_or(title.len()));
    if is_device(stem.trim_end()) {
        return format!("{} table{ending}", stem.trim_end());
    }
    if title.contains(char::is_alphanumeric) { title } else { "Untitled" }.to_owned()
}

/// Windows keeps these names for its devices, whatever follows a full stop.
fn is_device(name: &str) -> bool {
    let name = name.to_lowercase();
    let port = name.strip_prefix("com").or(name.strip_prefix("lpt"));
    matches!(name.as_str(), "con" | "prn" | "aux" | "nul" | "conin$" | "conout$")
        || port.is_some_and(|number| number.chars().count() == 1 && number.starts_with(char::is_numeric))
}

/// Titles that give different names, numbered where they would not.
#[derive(Default)]
pub struct Titles(std::collections::HashSet<String>);

impl Titles {
    pub fn claim(&mut self, wanted: &str) -> String {
        let wanted = fit_title(wanted);
        let numbered = (2..).map(|number| format!("{wanted} {number}"));
        let is_free = |title: &String| self.0.insert(houserule_rules::names::snake_case(title));
        std::iter::once(wanted.clone()).chain(numbered).find(is_free).unwrap_or_default()
    }
}

pub fn to_markdown(tables: &[Portable]) -> String {
    let section = |table: &Portable| {
        let description = escape(&table.description);
        // A leading mark or digit could start a heading or a list.
        let description = match description.chars().next() {
            None => String::new(),
            Some(first) if first.is_alphabetic() => format!("{description}\n\n"),
            Some(_) => format!("*{description}*\n\n"),
        };
        let lines = table.lines("–").map(|line| line.iter().map(|cell| cell_markdown(cell)).collect());
        format!("## {}\n\n{description}{}", escape(&table.title), aligned(lines.collect()))
    };
    tables.iter().map(section).collect::<Vec<_>>().join("\n")
}

/// A Markdown table whose pipes line up, as far as long cells allow. The first line is its header.
pub fn aligned(mut lines: Vec<Vec<String>>) -> String {
    const WIDEST: usize = 60;
    let mut widths = vec![3; lines[0].len()];
    for line in &lines {
        widths.iter_mut().zip(line).for_each(|(width, cell)| *width = cell.chars().count().clamp(*width, WIDEST));
    }
    lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let line = |line: &Vec<String>| {
        line.iter().zip(&widths).map(|(cell, width)| format!("| {cell:width$} ")).collect::<String>() + "|\n"
    };
    lines.iter().map(line).collect()
}
