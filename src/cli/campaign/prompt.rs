//! The prompt that `do` opens when it is given no expression.

use std::ffi::OsString;

use clap::Parser;
use houserule_campaign::Campaign;

use super::find_sheet;
use super::play::Options;
use crate::cli::books::Scene;
use crate::cli::failure::{Done, Failure};
use crate::cli::odds::{self, Layout, Solving};
use crate::cli::output::Output;
use crate::cli::prompt::Session;
use crate::cli::{list, show};

pub struct Playing {
    pub campaign: &'static Campaign,
    pub usual: Options,
}

/// Reads some of a line as the command line would.
#[derive(Parser)]
#[command(name = "", no_binary_name = true, about = None, long_about = None)]
struct Line<T: clap::Args> {
    #[command(flatten)]
    args: T,
}

impl Session for Playing {
    const GREETING: &str = "Type an action or a roll, and it goes in the journal.";
    const HELP: &str = "\
Type an action, dice or a table's heading, such as attack(brom, orc). Tab completes names.
Options can follow it, such as --dice 15,4, --modifier 2, --secret or -q.
  list [WORD]  what can be done; or every name that holds the word
  show [NAME]  the party; or a sheet, table, rule or row
  odds EXPR    its odds, with nothing changed
  quit         leave, as Ctrl-D does
log, undo, edit, answer and reveal work as after `houserule campaign`, without the file.";

    fn scene(&self) -> Done<Scene> {
        Ok(Scene::of(&*self.campaign.state()?))
    }

    fn obey(&mut self, line: &str, word: &str, rest: &str, out: &mut Output) -> Done {
        let scene = self.scene()?;
        let is_sheet = || find_sheet(&scene.world, rest).is_ok();
        match word {
            "list" => list::definitions(&scene.book, &list::Filter::typed(rest, true), false, out),
            "odds" => {
                let (typed, options) = without_options(rest);
                odds::print(&scene, typed, parse::<Solving>(words(options)?)?.request()?, Layout::of(false, false), out)
            }
            "show" if is_sheet() => self.command(word, vec![rest.into()], out),
            "show" if !rest.is_empty() && !rest.contains("--") => show::print(&scene.book, rest, out),
            "show" | "log" | "undo" | "edit" | "answer" | "reveal" => self.command(word, words(rest)?, out),
            _ => {
                let (typed, options) = without_options(line);
                parse::<Options>(words(options)?)?.over(&self.usual).act(self.campaign, typed.to_owned(), out)
            }
        }
    }
}

impl Playing {
    fn command(&self, name: &str, arguments: Vec<OsString>, out: &mut Output) -> Done {
        // A file's name may start with a dash.
        let file = std::path::Path::new(".").join(self.campaign.path());
        super::run(parse([vec![name.into(), file.into()], arguments].concat())?, out)
    }
}

fn words(text: &str) -> Done<Vec<OsString>> {
    let words = shell_words::split(text).map_err(|_| Failure::new("A quote is never closed."))?;
    Ok(words.into_iter().map(OsString::from).collect())
}

fn parse<T: clap::Args>(words: Vec<OsString>) -> Done<T> {
    let line = Line::try_parse_from(words).map_err(|error| Failure::Input(error.to_string().trim_end().to_owned()))?;
    Ok(line.args)
}

/// Parts `attack(brom, orc) --dice 15` at its first option outside quotes. Other short options could be subtractions.
fn without_options(line: &str) -> (&str, &str) {
    let is_option = |at: &usize| {
        let word = line[at + 1..].split(' ').next().unwrap_or_default();
        let is_long = word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic));
        (is_long || word == "-q") && line[..*at].matches('"').count().is_multiple_of(2)
    };
    let at = line.match_indices(" -").map(|(at, _)| at).find(is_option).unwrap_or(line.len());
    (line[..at].trim_end(), &line[at..])
}
