//! The results of costly calls that rolled nothing, asked nothing and read no sheet, kept from one run to the next.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use crate::value::Value;

/// A shorter call is quicker to make again than to look up.
const FEWEST_STEPS: u64 = 16;
/// A function is given up on once its misses pass its hits by this.
const PATIENCE: i32 = 256;
/// What a call that cannot be kept counts as, in misses.
const UNFIT: i32 = 16;
/// In items, for one function.
const MOST_KEPT: usize = 50_000;

/// For one function.
#[derive(Debug, Default)]
pub(crate) struct Memory {
    misses: AtomicI32,
    calls: RwLock<(HashTable<Call>, usize)>,
}

#[derive(Debug)]
struct Call {
    arguments: Vec<Value>,
    result: Value,
    steps: u64,
}

/// A copy of the code starts with nothing remembered.
impl Clone for Memory {
    fn clone(&self) -> Memory {
        Memory::default()
    }
}

/// Lists and records go by where they are: that is quick, and equal records may still differ in their order.
fn address(value: &Value) -> Option<usize> {
    match value {
        Value::List(list) => Some(Arc::as_ptr(list).addr()),
        Value::Record(record) => Some(Arc::as_ptr(record).addr()),
        _ => None,
    }
}

fn hash(arguments: &[Value]) -> u64 {
    let mut hasher = FxHasher::default();
    for argument in arguments {
        match address(argument) {
            Some(address) => address.hash(&mut hasher),
            None => argument.hash(&mut hasher),
        }
    }
    hasher.finish()
}

fn are_same(these: &[Value], those: &[Value]) -> bool {
    these.iter().zip(those).all(|(a, b)| address(a) == address(b) && (address(a).is_some() || a == b))
}

impl Memory {
    #[inline]
    pub fn is_worthwhile(&self) -> bool {
        self.misses.load(Ordering::Relaxed) < PATIENCE
    }

    /// The result, and the steps that it took.
    pub fn recall(&self, arguments: &[Value]) -> Option<(Value, u64)> {
        let calls = self.calls.read().unwrap_or_else(PoisonError::into_inner);
        let call = calls.0.find(hash(arguments), |call| are_same(&call.arguments, arguments))?;
        if self.misses.load(Ordering::Relaxed) > -PATIENCE {
            self.misses.fetch_sub(1, Ordering::Relaxed);
        }
        Some((call.result.clone(), call.steps))
    }

    /// `steps` is `None` for a call that had some other effect or cause than its arguments.
    pub fn keep(&self, arguments: Vec<Value>, result: &Value, steps: Option<u64>) {
        let steps = steps.filter(|steps| *steps >= FEWEST_STEPS);
        self.misses.fetch_add(if steps.is_some() { 1 } else { UNFIT }, Ordering::Relaxed);
        let Some(steps) = steps else { return };
        let size: usize = arguments.iter().chain([result]).map(|value| value.bulk().0).sum();
        let (calls, kept) = &mut *self.calls.write().unwrap_or_else(PoisonError::into_inner);
        if *kept + size <= MOST_KEPT {
            *kept += size;
            calls.insert_unique(hash(&arguments), Call { arguments, result: result.clone(), steps }, |call| {
                hash(&call.arguments)
            });
        }
    }
}
