//! Putting a rule's question, or a blank, to the person at the terminal.

use std::io::{self, IsTerminal, Write};

use houserule::rules::{Question, Rulebook, Value, World};

use super::failure::{Done, Failure};
use super::output::{self, BOLD, DIM, harmless};

pub fn is_anyone_there() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks until the answer is one that the question takes. An empty line takes the default.
pub fn ask(book: &Rulebook, world: &World, question: &Question) -> Done<Value> {
    let shown = |value: &Value| harmless(&world.show(value)).into_owned();
    question.refusal.iter().for_each(|refusal| output::aside(harmless(refusal)));
    output::aside(format_args!("{BOLD}{}{BOLD:#}", harmless(&question.prompt)));
    // Numbering choices that are themselves numbers would make an answer ambiguous.
    let is_numbered = !question.choices.iter().any(Value::is_number);
    for (number, choice) in (1..).zip(&question.choices) {
        let mark = if is_numbered { format!("{number}.") } else { "-".into() };
        output::aside(format_args!("  {DIM}{mark}{DIM:#} {}", shown(choice)));
    }
    loop {
        let default = question.default.as_ref().map(|default| format!("[{}] ", shown(default)));
        write!(io::stderr(), "{}> ", default.unwrap_or_default())?;
        let mut line = String::new();
        if io::stdin().read_line(&mut line)? == 0 {
            return Err(Failure::new("The question was not answered."));
        }
        let typed = line.trim();
        let by_number = || question.choices.get(typed.parse::<usize>().ok().filter(|_| is_numbered)?.checked_sub(1)?);
        match (typed, &question.default, book.read_answer(typed, question, world)) {
            ("", Some(default), _) => return Ok(default.clone()),
            ("", None, _) => {}
            (_, _, Ok(answer)) => return Ok(answer),
            _ if let Some(choice) = by_number() => return Ok(choice.clone()),
            (_, _, Err(refusal)) => output::aside(harmless(&refusal)),
        }
    }
}
