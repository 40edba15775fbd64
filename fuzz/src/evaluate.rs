//! Checks, rolls and solves under a player's limits, and holds the answers against each other.

use houserule::rules::book::DefBody;
use houserule::rules::{
    Diagnostic, Effort, Goal, Odds, OddsRequest, Outcome, Program, Rng, Rulebook, Run, Script, World,
};

use crate::unwatched::is_unwatched;

/// Of each book, so that a long one does not slow the search.
const MOST_GOALS: usize = 6;

pub fn evaluate_book(book: &Rulebook) {
    render(book, "", &book.faults_without_running());
    let top = book.top();
    let defs = book.each_def().filter(|(id, def)| def.book == top && book.in_force(*id) == Some(*id));
    let goals = defs.filter_map(|(id, def)| match def.body {
        DefBody::Table(_) => Some(Goal::Table(id)),
        DefBody::Routine { .. } => Some(Goal::Call { name: &def.name, arguments: &[] }),
        _ => None,
    });
    let expectations = book.expectations.iter().filter(|expected| expected.book == top && expected.is_on);
    let expectations = expectations.map(|expected| Goal::Expectation { body: &expected.expectation.body, home: top });
    for goal in goals.take(MOST_GOALS).chain(expectations.take(MOST_GOALS)) {
        evaluate(book, goal, "");
    }
}

pub fn evaluate(book: &Rulebook, goal: Goal<'_>, typed: &str) {
    let world = World::default();
    let program = match book.compile(goal, &world) {
        Ok(program) => program,
        Err(faults) => return render(book, typed, &faults),
    };
    render(book, typed, program.warnings());
    let script = || Script { unattended: true, for_player: true, ..Script::default() };
    let run = program.run(Script { rng: Some(&mut Rng::from_seed(1)), ..script() });
    program.explain(&run);
    if let Outcome::Failed(fault) = &run.outcome {
        render(book, typed, std::slice::from_ref(fault));
    }
    if let Outcome::Done(value) = &run.outcome {
        let faces: Vec<i64> = run.dice.iter().map(|die| die.face).collect();
        let again = program.run(Script { faces: &faces, untraced: true, ..script() }).outcome;
        assert!(matches!(&again, Outcome::Done(same) if same == value), "{value} was replayed as {again:?}");
    }
    let is_beside_the_odds = matches!(&run.outcome, Outcome::Failed(fault) if is_unwatched(fault, &run, book, typed));
    if let Some(exact) = odds(&program, Effort::Exact).filter(|_| !is_beside_the_odds) {
        require_possible(&run, &exact);
    }
    odds(&program, Effort::Trials(4));
}

fn odds(program: &Program<'_>, effort: Effort) -> Option<Odds> {
    let odds = program.odds(&OddsRequest { effort, for_player: true, ..OddsRequest::default() }).ok()?;
    assert!(odds.cut() <= odds.denominator());
    if odds.outcome_count() <= 1_000 {
        let _ = (odds.mean(), odds.standard_deviation(), odds.percentile(50), odds.bars(20), odds.by_field());
    }
    Some(odds)
}

fn require_possible(run: &Run, exact: &Odds) {
    if !exact.cut().is_zero() || run.is_approximate || exact.outcome_count() > 10_000 {
        return;
    }
    match &run.outcome {
        // Odds give a sheet as the record of its fields.
        Outcome::Done(value) if !value.holds_sheet() => {
            assert!(!exact.chance_of(value).is_zero(), "{value} was rolled, but the odds leave it out");
        }
        Outcome::Failed(fault) => {
            assert!(fault.message.contains("limit"), "the odds miss a failure: {}", fault.message);
        }
        _ => {}
    }
}

fn render(book: &Rulebook, typed: &str, faults: &[Diagnostic]) {
    for fault in faults.iter().take(8) {
        fault.render(&book.sources, typed, false);
    }
}
