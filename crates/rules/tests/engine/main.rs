//! The three drivers, against each other and against answers worked out by hand.

mod enumeration;
mod generated;
mod kept_code;
mod play;
mod solver;
mod themes;
mod workloads;
mod writer;

use houserule_rules::book::MemoryLibrary;
use houserule_rules::{Diagnostic, Effort, Goal, Odds, OddsRequest, Program, RBig, Rulebook, World};

fn book(markdown: &str) -> Rulebook {
    MemoryLibrary::default().with("mine", markdown).load("mine")
}

fn rules(code: &str) -> Rulebook {
    book(&format!("```rule\n{code}\n```\n"))
}

#[track_caller]
fn compile<'a>(book: &'a Rulebook, text: &'a str, world: &'a World) -> Program<'a> {
    book.compile(Goal::Typed { text, bindings: &[] }, world).unwrap_or_else(|faults| panic!("{text}: {faults:?}"))
}

#[track_caller]
fn odds(book: &Rulebook, text: &str, effort: Effort) -> Result<Odds, Diagnostic> {
    compile(book, text, &World::default()).odds(&OddsRequest { effort, seed: 1, ..OddsRequest::default() })
}

#[track_caller]
fn exact(book: &Rulebook, text: &str) -> Odds {
    odds(book, text, Effort::Exact).unwrap_or_else(|fault| panic!("{text}: {fault}"))
}

fn fraction(text: &str) -> RBig {
    text.parse().unwrap()
}
