//! What follows from who calls whom: which functions roll dice, and which calls can reuse their caller's frame.

use crate::code::{Code, FunctionId, Op};
use crate::value::Value;

/// The functions that an op is sure to be able to call.
fn callees(code: &Code, op: &Op, each: &mut impl FnMut(FunctionId)) {
    match *op {
        Op::Call { function, .. } => each(function),
        Op::RunEvent { .. } => code.events.iter().copied().for_each(each),
        Op::Index { from, column, .. }
            if let Some(Value::Table(table)) = from.constant().map(|index| &code.constants[index]) =>
        {
            let cells = code.tables[table.index as usize].cell_functions.iter();
            cells
                .filter(|((_, field), _)| column.is_none_or(|column| usize::from(column) == *field))
                .for_each(|(_, cell)| each(*cell));
        }
        _ => {}
    }
}

/// Which functions `start` calls by name, at any remove.
pub(super) fn reachable(code: &Code, start: FunctionId) -> Vec<bool> {
    spread(code.functions.len(), vec![start], |function, each| {
        let ops = code.function(function).ops.clone();
        for op in &code.ops[ops.start as usize..ops.end as usize] {
            if let Op::Call { function, .. } = op {
                each(*function);
            }
        }
    })
}

fn spread(
    count: usize,
    mut pending: Vec<FunctionId>,
    neighbours: impl Fn(FunctionId, &mut dyn FnMut(FunctionId)),
) -> Vec<bool> {
    let mut reached = vec![false; count];
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut reached[function as usize], true) {
            neighbours(function, &mut |next| pending.push(next));
        }
    }
    reached
}

pub(super) fn mark(code: &mut Code) {
    let count = code.functions.len();
    let mut callers: Vec<Vec<FunctionId>> = vec![Vec::new(); count];
    let (mut rollers, mut tail_calls) = (Vec::new(), Vec::new());
    for function in 0..count as FunctionId {
        for (pc, op) in code.running_ops(function) {
            callees(code, op, &mut |callee| callers[callee as usize].push(function));
            match (op, code.ops.get(pc as usize + 1)) {
                (Op::Roll { subject, is_lenient, .. }, _) if !is_lenient || subject.constant().is_some() => {
                    rollers.push(function)
                }
                (Op::Call { to, .. } | Op::Index { to, .. }, Some(Op::Return { value })) if *value == (*to).into() => {
                    tail_calls.push(pc)
                }
                _ => {}
            }
        }
    }
    let callers_of = |function: FunctionId, each: &mut dyn FnMut(FunctionId)| {
        callers[function as usize].iter().copied().for_each(each)
    };
    for (function, is_random) in code.functions.iter_mut().zip(spread(count, rollers, callers_of)) {
        function.is_random = is_random;
    }
    // Other tail calls keep their frame, so that traces show them and the solver can remember them.
    let in_cycle = in_cycles(&callers);
    for pc in tail_calls {
        let owner = code.owner(pc) as usize;
        let mut closes_cycle = false;
        callees(code, &code.ops[pc as usize], &mut |callee| {
            closes_cycle |= in_cycle[owner] && in_cycle[callee as usize]
        });
        if let Op::Call { is_tail, .. } | Op::Index { is_tail, .. } = &mut code.ops[pc as usize] {
            *is_tail = closes_cycle;
        }
    }
    for (function, is_recursive) in code.functions.iter_mut().zip(in_cycle) {
        function.is_recursive = is_recursive;
    }
}

/// Which functions lie on a cycle of calls, or between two: what is left after peeling away callers and then callees.
fn in_cycles(callers: &[Vec<FunctionId>]) -> Vec<bool> {
    let mut callees = vec![Vec::new(); callers.len()];
    for (callee, callers) in (0..).zip(callers) {
        callers.iter().for_each(|caller| callees[*caller as usize].push(callee));
    }
    let mut is_left = vec![true; callers.len()];
    for (inward, outward) in [(callers, &callees[..]), (&callees[..], callers)] {
        let mut counts: Vec<usize> = inward.iter().map(Vec::len).collect();
        let mut loose: Vec<usize> = (0..counts.len()).filter(|function| counts[*function] == 0).collect();
        while let Some(function) = loose.pop() {
            is_left[function] = false;
            for next in outward[function].iter().map(|next| *next as usize) {
                counts[next] -= 1;
                loose.extend((counts[next] == 0).then_some(next));
            }
        }
    }
    is_left
}
