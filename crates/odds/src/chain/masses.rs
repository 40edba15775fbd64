//! The mass that waits at each node and exit, over one denominator that grows only when a division needs it to.
//!
//! Each growth begins an *epoch*. A mass is brought up to date when it is next touched, so those that rest cost nothing.

use dashu_int::ops::{DivRem, Gcd};
use dashu_int::{Sign, UBig, Word};

use super::{EXIT, Split};
use crate::budget::{self, TooBig};
use crate::limbs::{self, ExactDivisor};
use crate::rows::width_of;

/// In place of a slot: no mass has come yet.
const EMPTY: u32 = 0;
/// In place of a slot: the node's component is being solved, which accounts for the edges inside it.
const CLOSED: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(super) struct Divisor {
    pub value: UBig,
    word: Option<ExactDivisor>,
}

impl Divisor {
    pub fn new(value: UBig) -> Divisor {
        Divisor { word: Word::try_from(&value).ok().map(ExactDivisor::new), value }
    }
}

/// A number over the denominator of its epoch.
#[derive(Clone, Default)]
pub(super) struct Mass {
    pub epoch: usize,
    pub words: Vec<Word>,
}

pub(super) struct Scale {
    /// What each epoch multiplied the denominator by.
    factors: Vec<UBig>,
    /// All the mass there is, which no node's can pass.
    whole: UBig,
    pub width: usize,
    pub work: f64,
}

impl Scale {
    pub fn epoch(&self) -> usize {
        self.factors.len()
    }

    pub fn grow(&mut self, factor: UBig) {
        if !factor.is_one() {
            self.whole *= &factor;
            self.width = width_of(&self.whole);
            self.factors.push(factor);
        }
    }

    #[inline]
    pub fn update(&mut self, mass: &mut Mass) {
        if mass.epoch != self.epoch() {
            self.catch_up(mass);
        }
    }

    fn catch_up(&mut self, mass: &mut Mass) {
        let mut factors = &self.factors[mass.epoch..];
        while let Some(first) = factors.first() {
            let mut product: Word = 1;
            let fits = |factor: &&UBig| {
                let next = Word::try_from(*factor).ok().and_then(|word| word.checked_mul(product));
                next.inspect(|&next| product = next).is_some()
            };
            let gathered = factors.iter().take_while(fits).count();
            if gathered == 0 {
                self.work += budget::product_work(mass.words.len() as f64, width_of(first) as f64);
                mass.words = (UBig::from_words(&mass.words) * first).as_words().to_vec();
            } else {
                self.work += mass.words.len() as f64;
                let carry = limbs::scale(&mut mass.words, product);
                mass.words.extend((carry != 0).then_some(carry));
            }
            factors = &factors[gathered.max(1)..];
        }
        mass.epoch = self.epoch();
        mass.words.resize(mass.words.len().max(self.width), 0);
    }

    /// Divides, first growing the denominator by the least factor that makes the division even.
    #[inline]
    pub fn divide(&mut self, mass: &mut Mass, divisor: &Divisor, quotient: &mut Vec<Word>) {
        self.update(mass);
        let number = limbs::trimmed(&mass.words);
        quotient.resize(number.len(), 0);
        if !divisor.word.is_some_and(|word| word.divide(number, quotient)) {
            let (whole, rest) = UBig::from_words(number).div_rem(&divisor.value);
            let common = (&rest).gcd(&divisor.value);
            let factor = &divisor.value / &common;
            quotient.clear();
            quotient.extend((whole * &factor + rest / common).as_words());
            self.work += 4.0 * (number.len() * width_of(&divisor.value)) as f64;
            self.grow(factor);
        }
    }

    /// Brings numbers of any epochs up to date together, and gives the denominator.
    pub fn settle(&self, mut numbers: Vec<(usize, &mut UBig)>) -> Result<UBig, TooBig> {
        let width = self.width as f64;
        budget::allow_words(numbers.len() as f64 * width)?;
        let own_work =
            |number: &UBig| budget::product_work(width_of(number) as f64, (width - width_of(number) as f64).max(1.0));
        budget::allow_work(numbers.iter().map(|(_, number)| own_work(number)).sum())?;
        numbers.sort_by_key(|(epoch, _)| *epoch);
        let (mut factor, mut reached) = (UBig::ONE, self.epoch());
        for (epoch, number) in numbers.into_iter().rev() {
            self.factors[epoch..reached].iter().for_each(|earlier| factor *= earlier);
            reached = epoch;
            *number *= &factor;
        }
        Ok(self.factors[..reached].iter().fold(factor, |factor, earlier| factor * earlier))
    }
}

pub(super) struct Masses {
    pub scale: Scale,
    node_count: usize,
    /// The slot of each node, then of all that is unexplored, then of each exit.
    slot_of: Vec<u32>,
    slots: Vec<Mass>,
    free: Vec<u32>,
    /// The targets that have come to hold mass, if anyone wants to know.
    pub opened: Option<Vec<u32>>,
}

impl Masses {
    pub fn new(node_count: usize, exit_count: usize, whole: UBig) -> Masses {
        Masses {
            scale: Scale { factors: Vec::new(), width: width_of(&whole), whole, work: 0.0 },
            node_count,
            slot_of: vec![EMPTY; node_count + 1 + exit_count],
            slots: vec![Mass::default()],
            free: Vec::new(),
            opened: None,
        }
    }

    /// The most words that the waiting masses can take.
    pub fn words(&self) -> f64 {
        self.slots.len() as f64 * self.scale.width as f64
    }

    /// Adds `amount` times each weight to its target.
    pub fn spread(&mut self, amount: &[Word], split: &Split, targets: &[u32]) {
        let Some(words) = &split.words else {
            for (weight, &target) in split.weights.iter().zip(targets) {
                self.scale.work += (width_of(weight) * amount.len()) as f64;
                self.at(target).into_iter().for_each(|mass| limbs::add_product(mass, amount, weight.as_words()));
            }
            return;
        };
        limbs::unrolled(
            amount.len(),
            #[inline(always)]
            |width| {
                for (&weight, &target) in words.iter().zip(targets) {
                    if let Some(mass) = self.at(target) {
                        limbs::add_signed(mass, &amount[..width], weight, Sign::Positive);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn place(&self, target: u32) -> usize {
        match target & EXIT {
            0 => self.node_count.min(target as usize),
            _ => self.node_count + 1 + (target ^ EXIT) as usize,
        }
    }

    /// A target's mass, up to date; `None` if it is closed.
    #[inline(always)]
    pub fn at(&mut self, target: u32) -> Option<&mut [Word]> {
        let slot = match self.slot_of[self.place(target)] {
            CLOSED => return None,
            EMPTY => self.open(target),
            slot => slot,
        };
        let mass = &mut self.slots[slot as usize];
        self.scale.update(mass);
        Some(&mut mass.words)
    }

    fn open(&mut self, target: u32) -> u32 {
        self.opened.iter_mut().for_each(|opened| opened.push(target));
        let place = self.place(target);
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Mass::default());
            self.slots.len() as u32 - 1
        });
        let mass = &mut self.slots[slot as usize];
        mass.epoch = self.scale.epoch();
        mass.words.clear();
        mass.words.resize(self.scale.width, 0);
        self.slot_of[place] = slot;
        slot
    }

    /// Lets a closed target take mass again.
    pub fn reopen(&mut self, target: u32) {
        let place = self.place(target);
        self.slot_of[place] = EMPTY;
    }

    /// Closes a target, and moves its mass into `mass`, up to date.
    #[inline]
    pub fn take(&mut self, target: u32, mass: &mut Mass) {
        let place = self.place(target);
        match std::mem::replace(&mut self.slot_of[place], CLOSED) {
            EMPTY => {
                mass.words.clear();
                mass.epoch = self.scale.epoch();
            }
            slot => {
                std::mem::swap(mass, &mut self.slots[slot as usize]);
                self.free.push(slot);
                self.scale.update(mass);
            }
        }
    }

    /// What is unexplored, and then what each exit holds, each with its epoch.
    pub fn at_rest(&self) -> Vec<(usize, UBig)> {
        let masses = self.slot_of[self.node_count..].iter().map(|&slot| &self.slots[slot as usize]);
        masses.map(|mass| (mass.epoch, UBig::from_words(&mass.words))).collect()
    }
}
