//! xdy and tyche, each used as its own manual shows.

use std::hint::black_box;

use serde_json::{Value, json};
use tyche::Expr;
use tyche::dice::roller::FastRand;
use xdy::{Budget, Distribution, Evaluator, Unobserved, Weight};

use crate::{Outcome, fingerprint, time_rolls, timed};

fn xdy_distribution(text: &str) -> Outcome<Distribution> {
    let evaluator = Evaluator::new(xdy::compile(text).map_err(|fault| fault.to_string())?);
    let plan = evaluator.plan_distribution([]).map_err(|fault| fault.to_string())?;
    Ok(plan.build(Budget::UNLIMITED, &Unobserved).map_err(|fault| fault.to_string())?)
}

pub fn xdy_odds(text: &str) -> Outcome<Value> {
    let (distribution, seconds) = timed(|| xdy_distribution(text));
    let distribution = distribution?;
    let residue = |weight: &Weight| fingerprint::residue_of_digits(&weight.to_string());
    let weights = distribution.iter().map(|(outcome, weight)| (i64::from(outcome), residue(weight)));
    Ok(json!({"seconds": seconds, "fingerprint": fingerprint::of(weights, residue(distribution.total()))}))
}

fn tyche_total(expr: &Expr, roller: &mut FastRand) -> Outcome<i64> {
    Ok(expr.eval(roller)?.calc()?.into())
}

pub fn tyche_simulate(text: &str, trials: u64) -> Outcome<Value> {
    let (expr, mut roller) = (text.parse::<Expr>()?, FastRand::with_seed(1));
    time_rolls(trials, || tyche_total(&expr, &mut roller))
}

pub fn tyche_roll(text: &str, rolls: u64) -> Outcome<Value> {
    let mut roller = FastRand::with_seed(1);
    time_rolls(rolls, || tyche_total(&black_box(text).parse()?, &mut roller))
}
