//! Exact odds.
#![allow(unused_variables)]
use crate::value::{Arithmetic, Comparison, Value};
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Unsettled {}
pub(crate) struct Tail {}
impl Tail {
    pub fn compare(c: Comparison, a: &Value, b: &Value) -> Option<bool> {
        None
    }
    pub fn arithmetic(c: Arithmetic, a: &Value, b: &Value) -> Option<Value> {
        None
    }
}
