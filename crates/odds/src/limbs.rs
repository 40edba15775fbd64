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

/// Words taken together, so that a carry can stay in the processor's flag.
const BLOCK: usize = 4;

/// Steps through the words that both have, in blocks and then one by one.
#[inline(always)]
fn zip_words<C>(
    target: &mut [Word],
    source: &[Word],
    mut carry: C,
    block: impl Fn(&mut [Word; BLOCK], &[Word; BLOCK], C) -> C,
    single: impl Fn(&mut [Word; 1], &[Word; 1], C) -> C,
) -> C {
    let shared = target.len().min(source.len());
    let (target_blocks, target_rest) = target[..shared].as_chunks_mut();
    let (source_blocks, source_rest) = source[..shared].as_chunks();
    for (target, source) in target_blocks.iter_mut().zip(source_blocks) {
        carry = block(target, source, carry);
    }
    for (target, source) in target_rest.iter_mut().zip(source_rest) {
        carry = single(std::array::from_mut(target), &[*source], carry);
    }
    carry
}

#[inline(always)]
fn add_block<const N: usize>(target: &mut [Word; N], source: &[Word; N], mut carry: bool) -> bool {
    for place in 0..N {
        (target[place], carry) = target[place].carrying_add(source[place], carry);
    }
    carry
}

#[inline(always)]
fn subtract_block<const N: usize>(target: &mut [Word; N], source: &[Word; N], mut borrow: bool) -> bool {
    for place in 0..N {
        (target[place], borrow) = target[place].borrowing_sub(source[place], borrow);
    }
    borrow
}

/// Joins the low halves of the products to the target, and then the high halves: only the second chain waits for the carry.
#[inline(always)]
fn scaled_block<const N: usize>(
    factor: Word,
    join: impl Fn(&mut [Word; N], &[Word; N], bool) -> bool,
) -> impl Fn(&mut [Word; N], &[Word; N], Word) -> Word {
    #[inline(always)]
    move |target, source, mut carry| {
        let (mut sum, mut lows, mut highs) = (*target, [0; N], [0; N]);
        for place in 0..N {
            highs[place] = carry;
            (lows[place], carry) = source[place].carrying_mul(factor, 0);
        }
        carry = carry.wrapping_add(join(&mut sum, &lows, false).into());
        carry = carry.wrapping_add(join(&mut sum, &highs, false).into());
        *target = sum;
        carry
    }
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
    let carry = zip_words(target, source, false, add_block, add_block);
    ripple(target, source.len(), carry.into(), Word::overflowing_add);
}

#[inline(always)]
pub(crate) fn subtract(target: &mut [Word], source: &[Word]) {
    let borrow = zip_words(target, source, false, subtract_block, subtract_block);
    ripple(target, source.len(), borrow.into(), Word::overflowing_sub);
}

#[inline(always)]
pub(crate) fn add_scaled(target: &mut [Word], source: &[Word], factor: Word) {
    let carry = zip_words(target, source, 0, scaled_block(factor, add_block), scaled_block(factor, add_block));
    ripple(target, source.len(), carry, Word::overflowing_add);
}

#[inline(always)]
fn subtract_scaled(target: &mut [Word], source: &[Word], factor: Word) {
    let borrow =
        zip_words(target, source, 0, scaled_block(factor, subtract_block), scaled_block(factor, subtract_block));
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

/// The product must have room for the words of both. No step depends on the digits, so none is mispredicted.
#[inline(always)]
pub(crate) fn set_product(product: &mut [Word], long: &[Word], short: &[Word]) {
    product[..long.len()].fill(0);
    for (place, &factor) in short.iter().enumerate() {
        let (lower, top) = product[place..=place + long.len()].split_at_mut(long.len());
        top[0] = zip_words(lower, long, 0, scaled_block(factor, add_block), scaled_block(factor, add_block));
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
