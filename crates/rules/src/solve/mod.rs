//! Exact odds.
#![allow(unused_variables, dead_code)]
use crate::value::{Arithmetic, Comparison, Value};
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Unsettled {}
impl Unsettled { pub(crate) fn whole_bounds(&self) -> Option<(i64, i64)> { None } }
pub(crate) struct Tail {}
impl Tail {
    pub fn compare(c: Comparison, a: &Value, b: &Value) -> Option<bool> {
        None
    }
    pub fn arithmetic(c: Arithmetic, a: &Value, b: &Value) -> Option<Value> {
        None
    }
}
pub(crate) enum Unsolved { Fault(crate::Diagnostic), TooLarge(String) }
pub(crate) fn solve(program: &crate::Program<'_>, request: &crate::OddsRequest<'_>) -> Result<crate::Odds, Unsolved> {
    Err(Unsolved::TooLarge("the solver is not written yet".into()))
}
#[derive(Default)]
pub(crate) struct Estimator<'a> { pub is_approximate: bool, later: std::marker::PhantomData<&'a ()> }
impl<'a> Estimator<'a> {
    pub fn estimate(&mut self, machine: &mut crate::machine::Machine<'a>) -> Result<(), crate::Fault> {
        Err(crate::Fault::new("The solver is not written yet.").at(machine.span()))
    }
}
pub(crate) struct Spread { pub dist: houserule_odds::Dist }
impl Spread { pub fn of(formula: &crate::Formula, digits: u32) -> Result<Option<Spread>, ()> { Ok(None) } }
