//! The oracle: every face of every die, typed in to an ordinary roll.

use std::collections::BTreeMap;

use houserule_rules::{Odds, Outcome, Program, RBig, Script, Value};

/// A fault is the outcome `None`.
pub type Chances = BTreeMap<Option<Value>, RBig>;

/// `None` if it would take more than `most` runs.
pub fn enumerate(program: &Program<'_>, most: usize) -> Option<Chances> {
    let mut chances = Chances::new();
    let mut pending = vec![(Vec::new(), RBig::ONE)];
    for _ in 0..most {
        let Some((faces, chance)) = pending.pop() else { return Some(chances) };
        let run = program.run(Script { faces: &faces, unattended: true, untraced: true, ..Script::default() });
        match run.outcome {
            Outcome::Done(value) => *chances.entry(Some(value)).or_default() += chance,
            Outcome::Failed(ref fault) if let Some((_, sides)) = fault.message.split_once("next is a d") => {
                let sides: i64 = sides.trim_end_matches('.').parse().unwrap();
                pending.extend((1..=sides).map(|face| ([&faces[..], &[face]].concat(), &chance / RBig::from(sides))));
            }
            _ => *chances.entry(None).or_default() += chance,
        }
    }
    None
}

pub fn chances(odds: &Odds) -> Chances {
    let denominator = odds.denominator();
    odds.outcomes().map(|(value, weight)| (Some(value), RBig::from_parts(weight.into(), denominator.clone()))).collect()
}
