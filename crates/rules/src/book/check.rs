//! Every fault that can be found in a stack of books, and their own tests.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BookId, DefBody, Expected, Rulebook, SectionId};
use crate::diagnostic::Diagnostic;
use crate::dice::Rng;
use crate::markdown::{Code, PartKind};
use crate::names::listed;
use crate::odds::{OddsRequest, Progress};
use crate::run::{Goal, Outcome, Program, Run, Script};
use crate::syntax::{self, Clause, Expr, ExprKind};
use crate::world::World;

/// An expectation that takes more states than this to solve is tried on seeded runs.
const STATES_TO_SOLVE: usize = 20_000;
const SEEDED_RUNS: u64 = 200;

#[derive(Debug, Default)]
pub struct Report {
    /// In the order of the files and their lines.
    pub faults: Vec<Diagnostic>,
    /// How many expectations held.
    pub held: usize,
    /// How many need something that is switched off.
    pub left_out: usize,
}

impl Rulebook {
    /// The faults of every book, and the expectations of those that were named.
    pub fn check(&self) -> Report {
        let mut report = Report { faults: self.faults_without_running(), ..Report::default() };
        if !self.has_errors() {
            for verdict in self.try_expectations() {
                match verdict {
                    Some(Ok(())) => report.held += 1,
                    Some(Err(faults)) => report.faults.extend(faults),
                    None => report.left_out += 1,
                }
            }
        }
        let mut seen = FxHashSet::default();
        report.faults.retain(|fault| seen.insert(fault.clone()));
        report.faults.sort_by_key(|fault| fault.span);
        report
    }

    /// All that [`Rulebook::check`] finds but failed expectations.
    pub fn faults_without_running(&self) -> Vec<Diagnostic> {
        let mut faults = self.faults.clone();
        // With a book missing, each use of its names would be reported too.
        if self.stack.is_incomplete {
            return faults;
        }
        for (id, section) in (0..).map(SectionId).zip(&self.sections) {
            for part in &self.written(id).parts {
                match &part.kind {
                    PartKind::Table { table, .. } => faults.extend_from_slice(&table.faults),
                    PartKind::Odds(code) => self.check_odds(code, section.book, section.is_on, &mut faults),
                    PartKind::Rules(_) => {}
                }
            }
        }
        for (id, def) in self.each_def() {
            if let (DefBody::Table(table), true) = (&def.body, self.in_force(id) == Some(id)) {
                faults.extend(table.coverage_faults());
            }
        }
        faults.extend(self.compile_faults());
        faults
    }

    fn check_odds(&self, code: &Code, home: BookId, is_on: bool, faults: &mut Vec<Diagnostic>) {
        let lines = syntax::parse_odds(&code.text, code.span, faults);
        let is_compiled = is_on && !self.has_errors();
        for line in lines.into_iter().filter(|line| is_compiled && self.odds_line_off(line, home).is_none()) {
            let (mut expr, span) = (line.expr.clone(), line.expr.span);
            if !line.sweeps.is_empty() {
                let clauses = line.sweeps.into_iter().map(|(name, source)| Clause::For(name, source)).collect();
                expr = Expr { kind: ExprKind::Comprehension { item: Box::new(expr), clauses }, span };
            }
            match self.compile(Goal::Code { expr: &expr, home, bindings: &[], rolled: true }, &World::default()) {
                Ok(program) => faults.extend_from_slice(program.warnings()),
                Err(errors) => faults.extend(errors),
            }
        }
    }

    /// `None` for one that is left out. The books are layered once for each set of settings.
    fn try_expectations(&self) -> Vec<Option<Result<(), Vec<Diagnostic>>>> {
        let mut groups: FxHashMap<(BookId, Vec<String>), Vec<usize>> = FxHashMap::default();
        for (index, expected) in
            self.expectations.iter().enumerate().filter(|(_, expected)| self.book(expected.book).is_named)
        {
            let settings = expected
                .expectation
                .settings
                .iter()
                .map(|setting| format!("{} = {:?}", setting.name.text, setting.value));
            groups.entry((expected.book, settings.collect())).or_default().push(index);
        }
        let try_group = |((_, settings), group): ((BookId, Vec<_>), Vec<usize>)| {
            let changed = (!settings.is_empty()).then(|| self.as_expected_by(&self.expectations[group[0]]));
            let book = changed.as_ref().unwrap_or(self);
            let try_one = |index: usize| match &book.expectations[index] {
                _ if book.has_errors() => Some(Err(book.faults.clone())),
                expected => expected.is_on.then(|| book.try_expectation(expected)),
            };
            group.into_par_iter().map(try_one).collect::<Vec<_>>()
        };
        groups.into_par_iter().flat_map(try_group).collect()
    }

    fn try_expectation(&self, expected: &Expected) -> Result<(), Vec<Diagnostic>> {
        let world = World::default();
        let program =
            self.compile(Goal::Expectation { body: &expected.expectation.body, home: expected.book }, &world)?;
        self.try_program(expected, &program).map_err(|fault| vec![fault])
    }

    fn try_program(&self, expected: &Expected, program: &Program<'_>) -> Result<(), Diagnostic> {
        let expectation = &expected.expectation;
        let run = |seed: u64| {
            let mut rng = Rng::from_seed(seed);
            let run = program.run(Script {
                faces: expectation.dice.as_deref().unwrap_or_default(),
                rng: expectation.dice.is_none().then_some(&mut rng),
                answers: &expectation.answers,
                unattended: true,
                untraced: true,
                ..Script::default()
            });
            self.judge(expected, &run).map(|()| run.dice.len())
        };
        if run(0)? == 0 || expectation.dice.is_some() {
            return Ok(());
        }
        if expectation.fails.is_none() && expectation.answers.is_empty() {
            let gave_up = AtomicBool::new(false);
            let progress = |progress| {
                let goes_on = matches!(progress, Progress::Solving { states } if states <= STATES_TO_SOLVE);
                gave_up.fetch_or(!goes_on, Ordering::Relaxed);
                goes_on
            };
            let solved = program.odds(&OddsRequest { progress: Some(&progress), ..OddsRequest::default() });
            if !gave_up.into_inner() {
                return solved
                    .map(drop)
                    .map_err(|fault| self.blame(expected, fault).hint("This happens on some rolls only."));
            }
        }
        (1..SEEDED_RUNS).try_for_each(|seed| run(seed).map(drop))
    }

    fn judge(&self, expected: &Expected, run: &Run) -> Result<(), Diagnostic> {
        let expectation = &expected.expectation;
        let fault = |message: String| Diagnostic::error(expected.span, message);
        let verdict = match (&run.outcome, &expectation.fails) {
            (Outcome::Done(_), None) => Ok(()),
            (Outcome::Failed(failure), Some(words)) if failure.to_string().contains(words.as_str()) => Ok(()),
            (Outcome::Failed(failure), None) => Err(self.blame(expected, failure.clone())),
            (Outcome::Failed(failure), Some(words)) => {
                Err(fault(format!("This should fail with “{words}”, but failed with: {failure}")))
            }
            (Outcome::Done(_), Some(words)) => {
                Err(fault(format!("This should fail with “{words}”, but did not fail.")))
            }
            (Outcome::Asks(question), _) => {
                Err(fault(format!("The answer to “{}” was not accepted.", question.prompt))
                    .maybe_hint(question.refusal.clone()))
            }
        };
        let rolled = || listed(run.dice.iter().map(|die| format!("d{} = {}", die.sides, die.face)), "and");
        verdict.map_err(|fault| {
            fault.maybe_hint((!run.dice.is_empty()).then(|| format!("The dice were {}.", rolled())))
        })?;
        match &expectation.dice {
            Some(given) if given.len() != run.dice.len() => {
                Err(fault(format!("This used {} of the {} dice given.", run.dice.len(), given.len()))
                    .hint(format!("It rolled {}.", rolled())))
            }
            _ => Ok(()),
        }
    }

    /// Points at the expectation when the run stopped somewhere else.
    fn blame(&self, expected: &Expected, fault: Diagnostic) -> Diagnostic {
        let span = expected.span;
        if fault.span.file == span.file && span.bytes().contains(&(fault.span.start as usize)) {
            return fault;
        }
        let place = self.sources.locate(fault.span).map(|place| format!(" at {place}")).unwrap_or_default();
        Diagnostic { span, message: format!("This expectation stopped{place}: {}", fault.message), ..fault }
    }
}
