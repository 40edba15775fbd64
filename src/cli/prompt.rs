//! The prompt that `roll` opens when it is given no expression.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

use houserule::rules::book::DefBody;
use houserule::rules::{OddsRequest, Rulebook};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use super::books::Scene;
use super::failure::{Done, Failure};
use super::output::{self, Output};
use super::roll::Roller;
use super::{list, odds};

const HELP: &str = "\
Type dice, a table's heading or code to roll it. Tab completes names.
  odds EXPR   its odds
  list        the tables and rules
  quit        leave, as Ctrl-D does
Sheets made here last until you leave.";

struct Names {
    names: Vec<String>,
    fields: Vec<String>,
}

impl Names {
    fn of(book: &Rulebook) -> Names {
        let columns = book.defs.iter().flat_map(|def| match &def.body {
            DefBody::Table(table) => &table.columns[..],
            _ => &[],
        });
        let fields = book.kinds.iter().flat_map(|kind| &kind.fields).map(|field| &field.name);
        let mut fields: Vec<String> =
            fields.chain(columns.map(|column| &column.name)).map(|name| name.to_string()).collect();
        fields.sort_unstable();
        fields.dedup();
        Names { names: book.names(book.top()).into_iter().map(String::from).collect(), fields }
    }
}

impl Completer for Names {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let before = line[..cursor].trim_end_matches(|letter: char| letter == '_' || letter.is_alphanumeric());
        let typed = line[before.len()..cursor].to_lowercase();
        let known = if before.ends_with('.') && !before.ends_with("..") { &self.fields } else { &self.names };
        Ok((before.len(), known.iter().filter(|name| name.starts_with(&typed)).cloned().collect()))
    }
}

impl rustyline::hint::Hinter for Names {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Names {}
impl rustyline::validate::Validator for Names {}
impl rustyline::Helper for Names {}

fn history_file() -> Option<PathBuf> {
    let folder = dirs::data_local_dir()?.join("houserule");
    std::fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history.txt"))
}

/// Also reads expressions from a pipe, one a line; then any fault fails the command.
pub fn run(mut scene: Scene, mut roller: Roller, out: &mut Output) -> Done {
    let is_terminal = std::io::stdin().is_terminal();
    let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true).build();
    let mut editor = Editor::<Names, DefaultHistory>::with_config(config).map_err(Failure::new)?;
    editor.set_helper(Some(Names::of(&scene.book)));
    let history = is_terminal.then(history_file).flatten();
    if let Some(history) = &history {
        // There is no file the first time, and the prompt works without one.
        let _ = editor.load_history(history);
    }
    if is_terminal {
        output::aside("Type dice, a table or a rule. `help` says more, and Ctrl-D leaves.");
    }
    let mut ending = Ok(());
    loop {
        let line = match editor.readline(if is_terminal { "> " } else { "" }) {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return ending,
            Err(error) => return Err(Failure::new(error)),
        };
        if let Some(history) = &history {
            let _ = editor.append_history(history);
        }
        let done = match line.trim().trim_start_matches('\u{feff}') {
            "" => Ok(()),
            "quit" | "exit" => return ending,
            "help" | "?" => out.line(HELP),
            "list" => list::definitions(&scene.book, &list::Filter::default(), roller.is_json(), out),
            line if let Some(typed) = line.strip_prefix("odds ") => {
                let request = OddsRequest { seed: roller.next_seed(), ..OddsRequest::default() };
                odds::print(&scene, typed.trim(), request, odds::Layout::of(roller.is_json(), false), out)
            }
            line => roller
                .roll(&scene, line.strip_prefix("roll ").filter(|typed| !typed.starts_with('(')).unwrap_or(line), out)
                .map(|changes| {
                    changes.iter().for_each(|change| Arc::make_mut(&mut scene.world).apply(change));
                }),
        };
        out.flush()?;
        match done {
            Err(Failure::Unread) => return done,
            Err(failure) => {
                failure.report();
                ending = if is_terminal { Ok(()) } else { Err(Failure::Shown) };
            }
            Ok(()) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use houserule::rules::book::MemoryLibrary;

    use super::*;

    #[test]
    fn completes_names_and_after_a_dot_fields() {
        let book = MemoryLibrary::default()
            .with("a", "```rule\nrule bribe() { 1 }\nsheet guard { bribed: yesno }\n```")
            .load("a");
        let complete =
            |line: &str| Names::of(&book).complete(line, line.len(), &Context::new(&DefaultHistory::new())).unwrap();
        assert_eq!(complete("2 × Bri"), (5, vec!["bribe".into()]));
        assert_eq!(complete("orm.bri"), (4, vec!["bribed".into()]));
        assert_eq!(complete("1..gu"), (3, vec!["guard".into()]));
    }
}
