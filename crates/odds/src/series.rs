//! Rows read as the coefficients of a polynomial.
//!
//! No finished coefficient outgrows its row, so the whole table can be treated as one long number, and a pass over it needs no
//! inner loop for each row.

use dashu_int::{IBig, Sign, UBig, Word};

use crate::limbs::{self, ExactDivisor};
use crate::rows::Rows;

/// A polynomial to multiply by, in the form that has the fewest terms.
pub(crate) struct Kernel {
    pub terms: Vec<(usize, IBig)>,
    /// The terms are to be divided by 1 − x^stride. A run of equal coefficients then takes two terms, however long it is.
    pub stride: Option<usize>,
    pub degree: usize,
}

impl Kernel {
    /// The exponents ascend, and are `stride` apart or a multiple of that.
    pub fn new<'a>(coefficients: impl Iterator<Item = (usize, &'a [Word])> + Clone, stride: usize) -> Kernel {
        let number = |words| IBig::from(UBig::from_words(words));
        let (count, degree) = coefficients.clone().fold((0, 0), |(count, _), (exponent, _)| (count + 1, exponent));
        let mut changes = 1;
        each_change(coefficients.clone(), stride, |_, _, _| changes += 1);
        if count <= changes {
            let terms = coefficients.map(|(exponent, words)| (exponent, number(words))).collect();
            return Kernel { terms, stride: None, degree };
        }
        let mut terms = Vec::with_capacity(changes);
        each_change(coefficients, stride, |exponent, from, to| terms.push((exponent, number(to) - number(from))));
        Kernel { terms, stride: Some(stride), degree }
    }

    /// How many passes a multiplication takes.
    pub fn passes(&self) -> f64 {
        let words: usize = self.terms.iter().map(|(_, factor)| factor.as_sign_words().1.len()).sum();
        (words + usize::from(self.stride.is_some())) as f64
    }
}

/// Reports each exponent whose coefficient differs from the one a stride before it.
fn each_change<'a>(
    coefficients: impl Iterator<Item = (usize, &'a [Word])>,
    stride: usize,
    mut report: impl FnMut(usize, &'a [Word], &'a [Word]),
) {
    let mut run: Option<(usize, &[Word])> = None;
    for (exponent, words) in coefficients {
        match run {
            Some((next, before)) if next == exponent && before.iter().eq(words) => {}
            Some((next, before)) if next == exponent => report(exponent, before, words),
            Some((next, before)) => {
                report(next, before, &[]);
                report(exponent, &[], words);
            }
            None => report(exponent, &[], words),
        }
        run = Some((exponent + stride, words));
    }
    if let Some((next, before)) = run {
        report(next, before, &[]);
    }
}

impl Rows {
    /// Adds `factor` times x^`shift` times a polynomial of the same width, growing to hold it.
    pub fn add_shifted(&mut self, other: &Rows, shift: usize, factor: &[Word]) {
        if !other.words.is_empty() {
            let end = shift * self.width + other.words.len();
            self.words.resize(self.words.len().max(end), 0);
            self.add_within(other, shift, factor, Sign::Positive);
        }
    }

    fn add_within(&mut self, other: &Rows, shift: usize, factor: &[Word], sign: Sign) {
        for (place, &word) in factor.iter().enumerate() {
            if let Some(target) = self.words.get_mut(shift * self.width + place..) {
                limbs::add_signed(target, &other.words, word, sign);
            }
        }
    }

    /// Takes away a polynomial of the same width that is no longer.
    pub fn subtract(&mut self, other: &Rows) {
        limbs::subtract(&mut self.words, &other.words);
    }

    /// Becomes a polynomial of the same width, over a number that divides it evenly.
    pub fn set_quotient(&mut self, other: &Rows, divisor: &UBig) {
        self.words.clear();
        if let &[word] = divisor.as_words() {
            self.words.resize(other.words.len(), 0);
            ExactDivisor::new(word).divide(&other.words, &mut self.words);
        } else {
            self.words.extend((UBig::from_words(&other.words) / divisor).as_words());
            self.words.resize(other.words.len(), 0);
        }
    }

    /// Becomes the product of a kernel and a polynomial of the same width.
    pub fn set_product(&mut self, other: &Rows, kernel: &Kernel) {
        self.words.clear();
        if other.words.is_empty() {
            return;
        }
        self.words.resize(other.words.len() + kernel.degree * self.width, 0);
        for (shift, factor) in &kernel.terms {
            let (sign, words) = factor.as_sign_words();
            self.add_within(other, *shift, words, sign);
        }
        if let Some(stride) = kernel.stride {
            let (lag, mut carry) = (stride * self.width, false);
            for place in lag..self.words.len() {
                (self.words[place], carry) = self.words[place].carrying_add(self.words[place - lag], carry);
            }
        }
    }
}
