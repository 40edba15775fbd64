//! The command line: one file for each command, and the pieces that they share.

mod account;
mod arguments;
mod books;
mod campaign;
mod chart;
mod check;
mod compare;
mod export;
mod failure;
mod import;
mod list;
mod lookup;
mod manual;
mod new;
mod odds;
mod output;
mod print;
mod prompt;
mod questions;
mod roll;
mod save;
mod serve;
mod sheet;
mod show;
mod switches;
mod target;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use failure::Done;
use output::Output;

const EXAMPLES: &str = "\
Examples:
  houserule roll 4d6kh3
  houserule odds '2d6 + 1 >= 9'
  houserule roll -b notes.md 'Wandering Monsters'
  houserule new -b pandemonium
  houserule serve";

/// Markdown rulebooks for old-school role-playing games: rolled, solved for exact odds, played and printed
#[derive(Parser)]
#[command(name = "houserule", bin_name = "houserule", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a game from your browser
    Serve(serve::Args),
    /// Roll dice, a table or a rule, and show the working
    Roll(roll::Args),
    /// Work out the exact odds of dice, a table or a rule
    Odds(odds::Args),
    /// Put odds side by side, or show what your house rules changed
    Compare(compare::Args),
    /// Find every fault in a book, and run its `expect` lines
    Check(check::Args),
    /// List a book's tables, rules and switches
    List(list::Args),
    /// Print a table, a rule, a section or a row of a book
    Show(show::Args),
    /// Roll up characters
    New(new::Args),
    /// Write the rules as played, as one HTML file
    Book(print::BookArgs),
    /// Write a referee's screen of three panels
    Screen(print::ScreenArgs),
    /// Write a blank character sheet, or a campaign's filled ones
    Sheet(print::SheetArgs),
    /// Start, read, correct and check a campaign
    Campaign(campaign::Args),
    /// Roll or act in a campaign, and journal it
    Do(campaign::play::Args),
    /// Turn notes, spreadsheets, pasted text or Foundry tables into a Markdown rulebook
    Import(import::Args),
    /// Write tables, odds or characters for other tools
    Export(export::Args),
    /// Print the script that completes commands in a shell
    Completions(manual::CompletionsArgs),
    /// Print the man page
    Man(manual::ManArgs),
}

impl Command {
    fn run(self, out: &mut Output) -> Done {
        match self {
            Command::Serve(args) => serve::run(args, out),
            Command::Roll(args) => roll::run(args, out),
            Command::Odds(args) => odds::run(args, out),
            Command::Compare(args) => compare::run(args, out),
            Command::Book(args) => print::book(args, out),
            Command::Screen(args) => print::screen(args, out),
            Command::Sheet(args) => print::sheet(args, out),
            Command::Check(args) => check::run(args, out),
            Command::List(args) => list::run(args, out),
            Command::Show(args) => show::run(args, out),
            Command::New(args) => new::run(args, out),
            Command::Campaign(args) => campaign::run(args, out),
            Command::Do(args) => campaign::play::run(args, out),
            Command::Import(args) => import::run(args, out),
            Command::Export(args) => export::run(args, out),
            Command::Completions(args) => manual::completions(args, out),
            Command::Man(args) => manual::man(args, out),
        }
    }
}

pub fn main() -> ExitCode {
    let command = Cli::parse_from(arguments::tidied(std::env::args_os().collect())).command;
    let mut out = Output::new();
    let done = command.run(&mut out);
    let flushed = out.flush();
    done.and(flushed).map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}
