//! Saving a machine's state as a few small numbers, and bringing it back. Only live registers count, so states merge.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::flow::Flows;
use super::fold::Fold;
use super::site::Site;
use super::source::Writes;
use super::tuples::{Tuple, Tuples};
use super::unsettled::is_lazy;
use crate::code::{Pc, Reg};
use crate::machine::{Caller, Machine, Overlay};
use crate::value::Value;

#[derive(Default)]
pub(super) struct States {
    /// The core registers at a site.
    cores: Tuples,
    /// Where a stretch stopped: its op, the changes to make to the world, and the live registers that it touched.
    landings: Tuples,
    /// All that a stretch leaves alone: its site, the world, the fold, the callers with their live registers, and the passengers.
    rests: Tuples,
    worlds: IndexSet<Overlay, FxBuildHasher>,
    /// The world last saved or brought back, which needs no hashing again.
    current: usize,
    world_entries: usize,
    folds: IndexSet<Fold, FxBuildHasher>,
    /// The running state's fold, counted from 1.
    fold: u32,
    /// Entries of worlds that were hashed, as a measure of work.
    pub hashed: u64,
}

fn number(value: Option<&Value>) -> u32 {
    value.and_then(Value::as_int).unwrap_or_default() as u32
}

/// Gives whether any value is lazy.
#[inline]
fn fill<'v>(
    machine: &mut Machine<'_>,
    registers: impl Iterator<Item = Reg>,
    values: &mut impl Iterator<Item = &'v Value>,
) -> bool {
    let mut has_lazy = false;
    for (register, value) in registers.zip(values) {
        has_lazy |= is_lazy(value);
        machine.set(register, value.clone());
    }
    has_lazy
}

/// Starts a frame for the function that holds `pc`. Its dead registers keep whatever they held.
#[inline]
pub(super) fn open_frame(machine: &mut Machine<'_>, base: usize, pc: Pc) -> usize {
    let end = base + machine.code.function(machine.code.owner(pc)).registers as usize;
    if machine.stack.len() != end {
        machine.stack.resize(end, Value::Int(0));
    }
    (machine.base, machine.pc) = (base, pc);
    end
}

impl States {
    pub fn bytes(&self) -> usize {
        (self.cores.size + self.landings.size + self.rests.size) * 24 + self.world_entries * 24
    }

    /// What is still to be done to the task's result.
    #[inline]
    pub fn fold(&self) -> Option<Fold> {
        Some(self.folds[self.fold.checked_sub(1)? as usize])
    }

    pub fn set_fold(&mut self, fold: Fold) {
        self.fold = self.folds.insert_full(fold).0 as u32 + 1;
    }

    pub fn save_core(&mut self, machine: &Machine<'_>, site: &Site) -> Tuple {
        site.core.iter().for_each(|register| self.cores.push(machine.get((*register).into()).clone()));
        self.cores.finish()
    }

    /// The machine is left with that frame alone.
    pub fn restore_core(&self, machine: &mut Machine<'_>, site: &Site, core: Tuple) -> bool {
        machine.callers.clear();
        open_frame(machine, 0, site.pc);
        fill(machine, site.core.iter().copied(), &mut self.cores.get(core).iter())
    }

    pub fn save_landing(&mut self, machine: &Machine<'_>, flows: &Flows<'_>, site: &Site, writes: Writes) -> Tuple {
        self.landings.push_number(machine.pc);
        self.landings.push_number(writes.0);
        for register in flows.live(machine.pc).iter().filter(|register| site.touched.contains(**register as usize)) {
            self.landings.push(machine.get((*register).into()).clone());
        }
        self.landings.finish()
    }

    /// Goes with [`States::restore_rest`]. Gives the changes still to be made, and whether any value is lazy.
    pub fn restore_landing(
        &self,
        machine: &mut Machine<'_>,
        flows: &Flows<'_>,
        site: &Site,
        landing: Tuple,
    ) -> (Writes, bool) {
        let mut values = self.landings.get(landing).iter();
        let (pc, writes) = (number(values.next()), Writes(number(values.next())));
        machine.pc = pc;
        let touched = flows.live(pc).iter().copied().filter(|register| site.touched.contains(*register as usize));
        (writes, fill(machine, touched, &mut values))
    }

    pub fn save_rest(&mut self, machine: &Machine<'_>, flows: &Flows<'_>, site: &Site, site_number: u32) -> Tuple {
        let world = &machine.sheets.overlay;
        if !self.worlds.get_index(self.current).is_some_and(|current| current.is_same(world)) {
            let is_new;
            (self.current, is_new) = self.worlds.insert_full(world.clone());
            self.hashed += world.entries().len() as u64;
            self.world_entries += if is_new { world.entries().len() } else { 0 };
        }
        let rests = &mut self.rests;
        [site_number, self.current as u32, self.fold, machine.callers.len() as u32]
            .into_iter()
            .for_each(|number| rests.push_number(number));
        for caller in &machine.callers {
            rests.push_number(caller.resume);
            rests.push_number(caller.result);
            for register in flows.live(caller.resume).iter().filter(|register| **register != caller.result) {
                rests.push(machine.stack[caller.base + *register as usize].clone());
            }
        }
        site.passengers.iter().for_each(|register| rests.push(machine.get((*register).into()).clone()));
        rests.finish()
    }

    /// Gives whether any value is lazy.
    pub fn restore_rest(&mut self, machine: &mut Machine<'_>, flows: &Flows<'_>, site: &Site, rest: Tuple) -> bool {
        let mut values = self.rests.get(rest)[1..].iter();
        self.current = number(values.next()) as usize;
        if !machine.sheets.overlay.is_same(&self.worlds[self.current]) {
            machine.sheets.overlay = self.worlds[self.current].clone();
        }
        self.fold = number(values.next());
        machine.callers.clear();
        let (mut base, mut has_lazy) = (0, false);
        for _ in 0..number(values.next()) {
            let (resume, result) = (number(values.next()), number(values.next()));
            machine.callers.push(Caller { resume, base, result });
            base = open_frame(machine, base, resume);
            has_lazy |=
                fill(machine, flows.live(resume).iter().copied().filter(|register| *register != result), &mut values);
        }
        open_frame(machine, base, site.pc);
        fill(machine, site.passengers.iter().copied(), &mut values) | has_lazy
    }

    /// The value of a register of the outermost frame, in a state at a site.
    pub fn outermost(
        &mut self,
        machine: &mut Machine<'_>,
        flows: &Flows<'_>,
        site: &Site,
        (core, rest): (Tuple, Tuple),
        register: Reg,
    ) -> Value {
        machine.stack.iter_mut().for_each(|value| *value = Value::None);
        self.restore_rest(machine, flows, site, rest);
        fill(machine, site.core.iter().copied(), &mut self.cores.get(core).iter());
        let pc = machine.callers.first().map_or(machine.pc, |caller| caller.resume);
        if flows.is_live(pc, register) { machine.stack[register as usize].clone() } else { Value::None }
    }
}
