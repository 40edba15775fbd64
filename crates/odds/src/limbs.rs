//! Arithmetic on numbers held as slices of words, lowest first. It allocates nothing, and wraps at the end of the target.
//!
//! Wrapping lets a sum dip below zero on its way to a result that is known to fit.

use dashu_int::{Sign, Word};

/// Runs `body` with `width` as a constant where it is small, so that the loops inside unroll.
#[inline(always)]
pub(crate) fn unrolled<T>(width: usize, body: impl FnOnce(usize) -> T) -> T {
    match width {
        1 => body(1),
        2 => body(2),
        3 => body(3),
        4 => body(4),
        _ => body(width),
    }
}

#[inline(always)]
pub(crate) fn trimmed(number: &[Word]) -> &[Word] {
    &number[..number.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)]
}

/// Steps through the words that both have, four at a time so that a carry can stay in the processor's flag.
#[inline(always)]
fn zip_words<C>(target: &mut [Word], source: &[Word], mut carry: C, step: impl Fn(Word, Word, C) -> (Word, C)) -> C {
    let shared = target.len().min(source.len());
    let (target_blocks, target_rest) = target[..shared].as_chunks_mut::<4>();
    let (source_blocks, source_rest) = source[..shared].as_chunks::<4>();
    for (target, source) in target_blocks.iter_mut().zip(source_blocks) {
        for place in 0..4 {
            (target[place], carry) = step(target[place], source[place], carry);
        }
    }
    for (target, &source) in target_rest.iter_mut().zip(source_rest) {
        (*target, carry) = step(*target, source, carry);
    }
    carry
}

#[inline(always)]
fn ripple(target: &mut [Word], from: usize, mut carry: Word, step: impl Fn(Word, Word) -> (Word, bool)) {
    for word in target.iter_mut().skip(from) {
        let overflowed;
        (*word, overflowed) = step(*word, carry);
        if !overflowed {
            return;
        }
        carry = 1;
    }
}

#[inline(always)]
pub(crate) fn add(target: &mut [Word], source: &[Word]) {
    let carry = zip_words(target, source, false, Word::carrying_add);
    ripple(target, source.len(), carry.into(), Word::overflowing_add);
}

#[inline(always)]
pub(crate) fn subtract(target: &mut [Word], source: &[Word]) {
    let borrow = zip_words(target, source, false, Word::borrowing_sub);
    ripple(target, source.len(), borrow.into(), Word::overflowing_sub);
}

#[inline(always)]
pub(crate) fn add_scaled(target: &mut [Word], source: &[Word], factor: Word) {
    let carry = zip_words(target, source, 0, |word, source, carry| source.carrying_mul_add(factor, word, carry));
    ripple(target, source.len(), carry, Word::overflowing_add);
}

#[inline(always)]
fn subtract_scaled(target: &mut [Word], source: &[Word], factor: Word) {
    // a − b is the complement of (the complement of a) + b.
    let borrow = zip_words(target, source, 0, |word, source, borrow| {
        let (low, high) = source.carrying_mul_add(factor, !word, borrow);
        (!low, high)
    });
    ripple(target, source.len(), borrow, Word::overflowing_sub);
}

#[inline(always)]
pub(crate) fn add_signed(target: &mut [Word], source: &[Word], factor: Word, sign: Sign) {
    match (factor, sign) {
        (0, _) => {}
        (1, Sign::Positive) => add(target, source),
        (1, Sign::Negative) => subtract(target, source),
        (_, Sign::Positive) => add_scaled(target, source, factor),
        (_, Sign::Negative) => subtract_scaled(target, source, factor),
    }
}

/// Adds `long` times `short`, in one pass for each word of `short`.
#[inline(always)]
pub(crate) fn add_product(target: &mut [Word], long: &[Word], short: &[Word]) {
    for (place, &factor) in short.iter().enumerate().take(target.len()) {
        add_scaled(&mut target[place..], long, factor);
    }
}

/// Returns the word that did not fit.
#[inline(always)]
pub(crate) fn scale(target: &mut [Word], factor: Word) -> Word {
    let mut carry = 0;
    for word in target {
        (*word, carry) = word.carrying_mul(factor, carry);
    }
    carry
}

/// Divides by a word with no division instruction, where nothing is left over.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExactDivisor {
    twos: u32,
    odd: Word,
    /// Of `odd`, modulo the word size.
    inverse: Word,
}

impl ExactDivisor {
    #[inline]
    pub fn new(divisor: Word) -> ExactDivisor {
        let twos = divisor.trailing_zeros();
        let odd = divisor >> twos;
        ExactDivisor { twos, odd, inverse: inverse_of_odd(odd) }
    }

    /// Says whether it divided evenly. If not, the quotient is meaningless.
    #[inline(always)]
    pub fn divide(self, number: &[Word], quotient: &mut [Word]) -> bool {
        let mut borrow: Word = 0;
        for (place, digit) in quotient[..number.len()].iter_mut().enumerate() {
            let above = number.get(place + 1).map_or(0, |next| next << 1 << (Word::BITS - 1 - self.twos));
            let (rest, borrowed) = (number[place] >> self.twos | above).overflowing_sub(borrow);
            *digit = rest.wrapping_mul(self.inverse);
            borrow = digit.carrying_mul(self.odd, 0).1 + Word::from(borrowed);
        }
        borrow == 0 && number.first().is_none_or(|lowest| lowest.trailing_zeros() >= self.twos)
    }
}

/// Newton's method: the first guess has five bits right, and each step doubles them.
#[inline]
fn inverse_of_odd(odd: Word) -> Word {
    let improve = |guess: Word| guess.wrapping_mul(Word::wrapping_sub(2, odd.wrapping_mul(guess)));
    (0..4).fold(odd.wrapping_mul(3) ^ 2, |guess, _| improve(guess))
}
