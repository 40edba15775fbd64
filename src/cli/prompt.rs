//! The prompt that `roll` and `do` open when they are given no expression.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::PathBuf;

use houserule::rules::book::DefBody;
use houserule::rules::names::snake_case;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use super::books::Scene;
use super::failure::{Done, Failure};
use super::output::{self, Output};

struct Names {
    names: BTreeSet<String>,
    fields: BTreeSet<String>,
}

impl Names {
    fn of(Scene { book, world }: &Scene) -> Names {
        let columns = book.defs.iter().flat_map(|def| match &def.body {
            DefBody::Table(table) => &table.columns[..],
            _ => &[],
        });
        let fields = book.kinds.iter().flat_map(|kind| &kind.fields).map(|field| &field.name);
        let fields = fields.chain(columns.map(|column| &column.name)).map(|name| name.to_string()).collect();
        let sheets = world.sheets.values().filter_map(|sheet| sheet.fields.get("name")?.as_text()).map(snake_case);
        Names { names: book.names(book.top()).into_iter().map(String::from).chain(sheets).collect(), fields }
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
    let folder = super::save::data_folder()?;
    std::fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history.txt"))
}

/// What the lines typed at a prompt do.
pub trait Session {
    const GREETING: &str;
    const HELP: &str;

    fn scene(&self) -> Done<Scene>;

    /// `word` is the line's first word, or empty if it starts a call, and `rest` is what follows it.
    fn obey(&mut self, line: &str, word: &str, rest: &str, out: &mut Output) -> Done;
}

/// Also reads lines from a pipe; then any fault fails the command.
pub fn run<S: Session>(mut session: S, out: &mut Output) -> Done {
    let is_terminal = std::io::stdin().is_terminal();
    let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true).build();
    let mut editor = Editor::<Names, DefaultHistory>::with_config(config).map_err(Failure::new)?;
    let history = is_terminal.then(history_file).flatten();
    if let Some(history) = &history {
        // There is no file the first time, and the prompt works without one.
        let _ = editor.load_history(history);
    }
    if is_terminal {
        output::aside(format_args!("{} `help` says more, and Ctrl-D leaves.", S::GREETING));
    }
    let mut ending = Ok(());
    loop {
        if is_terminal {
            editor.set_helper(Some(Names::of(&session.scene()?)));
        }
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
            "help" | "?" => out.line(S::HELP),
            line => {
                let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
                let is_call = rest.starts_with('(') && word != "odds";
                session.obey(line, if is_call { "" } else { word }, rest.trim(), out)
            }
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
            .with("a", "```rule\nrule bribe() { 1 }\nsheet guard { bribed: yesno; name: text }\n```")
            .load("a");
        let mut game = houserule::Game::new(book).unwrap();
        game.roll(r#"guard(name = "Ada the Bold")"#).unwrap();
        let scene = Scene { book: game.book().clone(), world: game.world.into() };
        let complete =
            |line: &str| Names::of(&scene).complete(line, line.len(), &Context::new(&DefaultHistory::new())).unwrap();
        assert_eq!(complete("2 × Bri"), (5, vec!["bribe".into()]));
        assert_eq!(complete("orm.bri"), (4, vec!["bribed".into()]));
        assert_eq!(complete("1..gu"), (3, vec!["guard".into()]));
        assert_eq!(complete("bribe(ad"), (6, vec!["ada_the_bold".into()]));
    }
}
