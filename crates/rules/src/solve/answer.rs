//! From a goal's endings to its odds, or to the fault that it can meet.

use dashu_int::UBig;
use dashu_ratio::RBig;

use super::graph::{Purpose, Task};
use super::source::{Ending, Listed, Source};
use super::spread::Spread;
use super::{FIRST_TAIL_DIGITS, Solver, Stop};
use crate::code::{Code, GOAL, Op};
use crate::diagnostic::Diagnostic;
use crate::fault::Fault;
use crate::machine::{Base, Overlay, too_deep};
use crate::odds::{Method, Odds, OddsRequest, Weights, share};
use crate::run::{Body, Program};
use crate::source::Span;

/// The most that may be left unlisted.
const LARGEST_CUT: f64 = 1e-12;

pub(crate) enum Unsolved {
    Fault(Diagnostic),
    /// Completes "too large to solve exactly: …".
    TooLarge(&'static str),
}

impl From<Stop> for Unsolved {
    fn from(stop: Stop) -> Unsolved {
        match stop {
            Stop::TooLarge(why) => Unsolved::TooLarge(why),
            Stop::Hasty => Stop::TOO_WIDE.into(),
            Stop::Cancelled => Unsolved::Fault(crate::simulate::stopped().into_diagnostic(Span::NOWHERE)),
        }
    }
}

fn odds_of_spread(spread: Spread) -> Odds {
    Odds { whole_mean: spread.mean, ..Odds::new(Method::Exact, Weights::Whole(spread.dist)) }
}

pub(crate) fn solve(program: &Program<'_>, request: &OddsRequest<'_>) -> Result<Odds, Unsolved> {
    let mut skips_stores = true;
    let mut tail_digits = FIRST_TAIL_DIGITS;
    loop {
        let (odds, went_too_deep) = match &program.body {
            Body::Formula(formula, _) if let Ok(Some(spread)) = Spread::of(formula, tail_digits) => {
                (odds_of_spread(spread), false)
            }
            Body::Formula(formula, span) => {
                let code = Code::default();
                let mut solver = Solver::new(&code, Base::new(program.world), request, tail_digits);
                let source = solver.formula_anew(formula)?;
                (odds_of(&solver.source(source), *span)?, false)
            }
            Body::Code { code, arguments } => {
                let base = Base::new(program.world);
                base.unstored.replace(if skips_stores { unread_fields(code) } else { Default::default() });
                let mut solver = Solver::new(code, base.clone(), request, tail_digits);
                let registers = (0..).zip(arguments.iter().cloned()).collect();
                let solved = solver.explore(&Task {
                    pc: code.function(GOAL).ops.start,
                    registers,
                    world: Overlay::default(),
                    purpose: Purpose::Goal,
                    draw: None,
                });
                if base.missed_store.get() && solved.is_ok() {
                    skips_stores = false;
                    continue;
                }
                let odds = odds_of(&solver.source(solved?.0), Span::NOWHERE)?;
                let touched_secret = base.touched_secret.get() || solver.assumptions.rolled_in_secret;
                let (assumed, is_approximate) = (solver.assumptions.questions, solver.is_approximate);
                (Odds { assumed, touched_secret, is_approximate, ..odds }, solver.tasks.went_too_deep)
            }
        };
        let cut = odds.cut();
        if cut.is_zero() || share(&cut, &odds.denominator()) < LARGEST_CUT {
            return Ok(odds);
        }
        if went_too_deep && share(&cut, &odds.denominator()) > 1e-6 {
            return Err(Unsolved::Fault(with_chance(too_deep(), &cut, &odds.denominator(), Span::NOWHERE)));
        }
        // Many small tails have added up.
        tail_digits += 6;
        if tail_digits > FIRST_TAIL_DIGITS + 12 {
            return Err(Unsolved::TooLarge("its endless tail does not thin out"));
        }
    }
}

/// The fields whose names the code never uses but to store to. A computed name may still reach one.
fn unread_fields(code: &Code) -> rustc_hash::FxHashSet<u32> {
    let mut unread: rustc_hash::FxHashSet<u32> = code.layout.ids.values().copied().collect();
    if unread.is_empty() {
        return unread;
    }
    let names = code.ops.iter().filter_map(|op| if let Op::Field { name, .. } = op { Some(name) } else { None });
    let named = names.chain(&code.operands).filter_map(|operand| code.constant_fields[operand.constant()?]);
    for field in named.chain(code.layout.ids.get("name").copied()) {
        unread.remove(&field);
    }
    // Whether a field was given decides if its default is rolled.
    for op in &code.ops {
        if let Op::Apply { primitive: crate::code::Primitive::Holds(field), .. } = op {
            unread.remove(field);
        }
    }
    unread
}

fn odds_of(source: &Source, span: Span) -> Result<Odds, Unsolved> {
    if let Some(spread) = source.as_spread() {
        return Ok(odds_of_spread(spread.clone()));
    }
    let listed = source.listed();
    if let Some((fault, weight)) = likeliest_fault(listed) {
        return Err(Unsolved::Fault(with_chance(fault, &weight, &listed.denominator, span)));
    }
    let outcomes: Vec<_> = listed.values().map(|(value, weight)| (value.clone(), weight.clone())).collect();
    let whole_mean = (outcomes.len() < listed.endings.len()).then(|| listed.mean()).flatten();
    Ok(Odds { whole_mean, ..Odds::new(Method::Exact, Weights::listed(outcomes, listed.denominator.clone())) })
}

/// With the weight of all the faults at its place.
pub(super) fn likeliest_fault(listed: &Listed) -> Option<(Fault, UBig)> {
    let faults = listed.endings.iter().filter_map(|(ending, weight)| match ending {
        Ending::Fault(fault) => Some((fault, weight)),
        _ => None,
    });
    let (fault, _) = faults.clone().rev().max_by_key(|(_, weight)| *weight)?;
    let is_alike = |other: &Fault| {
        other.span() == fault.span() && (other == fault || !matches!(fault.cause(), crate::fault::Cause::Blank(_)))
    };
    Some((fault.clone(), faults.filter(|(other, _)| is_alike(other)).map(|(_, weight)| weight).sum()))
}

fn with_chance(fault: Fault, weight: &UBig, denominator: &UBig, span: Span) -> Diagnostic {
    let mut diagnostic = fault.into_diagnostic(span);
    let (exact, percent) =
        (RBig::from_parts(weight.clone().into(), denominator.clone()).to_string(), 100.0 * share(weight, denominator));
    let percent = if percent < 0.01 { format!("{percent:.1e}%") } else { format!("{percent:.2}%") };
    let chance = if exact.len() <= 30 { format!("{exact} ({percent})") } else { percent };
    if weight != denominator {
        diagnostic.message += &format!(" The chance of this is {chance}.");
    } else {
        diagnostic.hints.push("The chance of this is 1: it happens on every roll.".to_owned());
    }
    diagnostic
}
