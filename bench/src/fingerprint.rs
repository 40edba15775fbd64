//! A distribution as one number, whatever its denominator: the sum of each chance times a fixed number to the power of its outcome,
//! modulo a prime. Reducing every fraction to compare them would take far longer than the work that is measured.

pub const PRIME: u64 = (1 << 61) - 1;
const POINT: u64 = 0x0123_4567_89ab_cdef;

fn times(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(PRIME)) as u64
}

fn power(base: u64, exponent: i64) -> u64 {
    let exponent = exponent.rem_euclid(PRIME as i64 - 1);
    (0..i64::BITS - exponent.leading_zeros())
        .rev()
        .fold(1, |power, bit| times(times(power, power), if exponent >> bit & 1 == 1 { base } else { 1 }))
}

/// The weights and the denominator are given modulo the prime.
pub fn of(weights: impl Iterator<Item = (i64, u64)>, denominator: u64) -> u64 {
    let sum = weights.fold(0, |sum, (outcome, weight)| (sum + times(weight, power(POINT, outcome))) % PRIME);
    times(sum, power(denominator, -1))
}

pub fn residue_of_digits(digits: &str) -> u64 {
    digits.bytes().fold(0, |residue, digit| (times(residue, 10) + u64::from(digit - b'0')) % PRIME)
}
