//! RollTable documents as tables. Versions are told apart by their fields, which real files mix.

use std::collections::{BTreeSet, HashMap};

use houserule_rules::{Formula, table};
use serde_json::Value;

use super::text::from_html;
use super::{OPEN_END, formula};
use crate::exchange::portable::{EACH_LINE, Key, Kind, Line, Portable, Titles, die_heading, fit_title};

pub fn is_table(json: &Value) -> bool {
    json["name"].is_string() && json["results"].is_array()
}

/// Documents that were given together, and so may link to one another.
pub fn read(documents: &[Value], titles: &mut Titles, notes: &mut Vec<String>) -> Vec<Portable> {
    let own: Vec<String> = documents.iter().map(|document| titles.claim(words(&document["name"]))).collect();
    let by_id: HashMap<&str, &str> =
        documents.iter().zip(&own).filter_map(|(document, title)| Some((id(document)?, title.as_str()))).collect();
    let title_of = |id: &str| by_id.get(id).map(|title| title.to_string());
    let table = |(document, title): (&Value, &String)| {
        let reader =
            Reader { document, title_of: &title_of, columns: document["flags"]["houserule"]["columns"].as_array() };
        reader.table(title).map_err(|reason| notes.push(format!("{title} is left out: {reason}."))).ok()
    };
    documents.iter().zip(&own).filter_map(table).collect()
}

/// "Export Data" drops the id, and notes where the document came from.
fn id(document: &Value) -> Option<&str> {
    let sources =
        [&document["_id"], &document["_stats"]["exportSource"]["uuid"], &document["flags"]["core"]["sourceId"]];
    sources.into_iter().find_map(Value::as_str)?.rsplit('.').next()
}

fn words(json: &Value) -> &str {
    json.as_str().unwrap_or_default()
}

fn weight(result: &Value) -> i64 {
    result["weight"].as_i64().unwrap_or(1).clamp(0, OPEN_END)
}

struct Reader<'a> {
    document: &'a Value,
    title_of: &'a dyn Fn(&str) -> Option<String>,
    /// The header, if this is one of our own exports.
    columns: Option<&'a Vec<Value>>,
}

impl Reader<'_> {
    fn table(&self, title: &str) -> Result<Portable, String> {
        let results =
            self.document["results"].as_array().filter(|results| !results.is_empty()).ok_or("it has no results")?;
        let mut columns: Vec<String> = match self.columns.filter(|columns| columns.len() > 1) {
            Some(columns) => columns.iter().map(|heading| words(heading).to_owned()).collect(),
            None => vec![String::new(), "Result".to_owned()],
        };
        // The Old-School Essentials system keeps each row's chance in its weight.
        let is_treasure = self.document["flags"]["ose"]["treasure"] == true;
        let (kind, rows) = if is_treasure || columns[0] == EACH_LINE {
            columns[0] = EACH_LINE.to_owned();
            let line = |result: &Value| {
                let mut cells = self.cells(result, columns.len() - usize::from(is_treasure));
                let chance = if is_treasure { format!("{}%", weight(result).min(100)) } else { cells.remove(0) };
                Line { key: Key::Written(chance), cells }
            };
            (Kind::EachLine, results.iter().map(line).collect())
        } else {
            let (die, has_modifier, ranges) = self.die_and_ranges(results)?;
            let has_modifier = has_modifier || columns[0].ends_with("modifier");
            columns[0] = die_heading(&die) + if has_modifier { " + modifier" } else { "" };
            let cells: Vec<_> = results.iter().map(|result| self.cells(result, columns.len() - 1)).collect();
            (Kind::Die(die), without_overlaps(&ranges, &cells)?)
        };
        let description =
            from_html(words(&self.document["description"]), &|_| None, true).replace("[[", "").replace("]]", "");
        Ok(Portable { title: title.to_owned(), description, kind, columns, rows })
    }

    /// Also whether the formula adds something from an actor.
    #[expect(clippy::type_complexity, reason = "used once")]
    fn die_and_ranges(&self, results: &[Value]) -> Result<(Formula, bool, Vec<(i64, i64)>), String> {
        let written = words(&self.document["formula"]).trim();
        if written.is_empty() {
            // Foundry then numbers the rows by their weights.
            let mut total = 0;
            let ranges: Vec<_> = results
                .iter()
                .map(|result| {
                    (total + 1, {
                        total += weight(result);
                        total
                    })
                })
                .collect();
            return Ok((Formula::parse(&format!("d({total})")).map_err(|_| "its weights make no die")?, false, ranges));
        }
        let (dice, has_modifier) = written
            .split_once('@')
            .map_or((written, false), |(dice, _)| (dice.trim_end_matches(['+', '-', ' ']), true));
        let die =
            formula::read(dice).ok_or_else(|| format!("its formula `{written}` is not one that can be rolled here"))?;
        let range = |result: &Value| {
            Some((
                result["range"][0].as_i64()?.clamp(-OPEN_END, OPEN_END),
                result["range"][1].as_i64()?.clamp(-OPEN_END, OPEN_END),
            ))
        };
        let ranges: Vec<_> = results.iter().map(range).collect::<Option<_>>().ok_or("a result has no range")?;
        // A fixed number is a way to draw every row at once.
        let die = match table::totals(&die).as_deref() {
            Some(&[(only, _)]) if die.first_term().is_none() => {
                Formula::parse(&format!("d1+{}", only.saturating_sub(1)).replace("+0", "")).unwrap_or(die)
            }
            _ => die,
        };
        Ok((die, has_modifier, ranges))
    }

    fn cells(&self, result: &Value, count: usize) -> Vec<String> {
        let read = |html: &str| from_html(html, self.title_of, self.columns.is_some());
        let html = [&result["description"], &result["text"]]
            .map(words)
            .into_iter()
            .find(|html| !html.is_empty())
            .unwrap_or_default();
        let parts: Vec<&str> =
            html.split("<p><strong>").skip(1).filter_map(|part| Some(part.split_once(":</strong>")?.1)).collect();
        if count > 1 && parts.len() == count {
            return parts.into_iter().map(read).collect();
        }
        let (name, body) = (words(&result["name"]).replace('{', "\\{"), read(html));
        let text = match self.linked(result, if name.is_empty() { &body } else { &name }) {
            Some(title) => format!("[[{title}]]"),
            None if name.is_empty() || name == body => body,
            None if body.is_empty() => name,
            None => format!("{name}: {body}"),
        };
        std::iter::once(text).chain(std::iter::repeat(String::new())).take(count).collect()
    }

    /// The table that a result draws from. A text row may carry a stale link, and a link may have lost its id.
    fn linked(&self, result: &Value, name: &str) -> Option<String> {
        if result["type"] == "text" || result["type"] == 0 || result["type"].is_null() {
            return None;
        }
        let uuid = words(&result["documentUuid"]);
        let ids =
            [uuid.rsplit('.').next().unwrap_or_default(), words(&result["documentId"]), words(&result["resultId"])];
        let is_table = uuid.contains("RollTable.")
            || result["documentCollection"] == "RollTable"
            || result["collection"] == "RollTable";
        ids.into_iter().find_map(self.title_of).or_else(|| is_table.then(|| fit_title(name)))
    }
}

/// Foundry draws every row that a roll falls in, so rows that overlap become rows that hold both.
fn without_overlaps(ranges: &[(i64, i64)], cells: &[Vec<String>]) -> Result<Vec<Line>, String> {
    let mut edges: Vec<(i64, usize)> = Vec::new();
    for (index, &(low, high)) in ranges.iter().enumerate().filter(|(_, (low, high))| low <= high) {
        edges.extend([(low, index), (high + 1, index)]);
    }
    edges.sort_unstable();
    let mut open = BTreeSet::new();
    let mut rows = Vec::new();
    let mut size = 0;
    for pair in edges.windows(2) {
        let ((low, index), (next, _)) = (pair[0], pair[1]);
        if !open.remove(&index) {
            open.insert(index);
        }
        if low == next || open.is_empty() {
            continue;
        }
        let joined = |column: usize| {
            open.iter()
                .map(|&index| cells[index][column].as_str())
                .filter(|cell| !cell.is_empty())
                .collect::<Vec<_>>()
                .join("; ")
        };
        let cells: Vec<String> = (0..cells[index].len()).map(joined).collect();
        size += open.len() + cells.iter().map(String::len).sum::<usize>();
        if size > houserule_rules::limits::FILE_BYTES {
            return Err("its overlapping rows come to more than 8 MiB, the limit for a file".to_owned());
        }
        let run = (if low == -OPEN_END { i64::MIN } else { low }, if next > OPEN_END { i64::MAX } else { next - 1 });
        rows.push(Line { key: Key::Rolls(vec![run]), cells });
    }
    Ok(rows)
}
