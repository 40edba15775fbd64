//! Rolling, sampling and exact odds, each against the others.

use std::collections::BTreeMap;

use dashu_int::UBig;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Explosion::*;
use super::Modifier::*;
use super::{Rng, *};
use crate::value::Comparison::*;

fn term(count: u32, sides: u32, modifiers: &[Modifier]) -> Term {
    Term { modifiers: modifiers.to_vec(), ..Term::plain(count, sides) }
}

fn test(comparison: Comparison, face: i64) -> FaceTest {
    FaceTest { comparison, face }
}

fn fraction(numerator: i64, denominator: u64) -> RBig {
    RBig::from_parts(numerator.into(), denominator.into())
}

fn chances(dist: &Dist) -> BTreeMap<i64, RBig> {
    dist.iter().map(|(total, weight)| (total, RBig::from_parts(weight.into(), dist.denominator()))).collect()
}

fn mean(term: &Term) -> RBig {
    let TermOdds { dist, mean, .. } = term.odds(12).unwrap();
    mean.unwrap_or_else(|| RBig::from_parts(dist.weighted_sum(), dist.denominator()))
}

/// Faces given beforehand. When they run out, it notes the die that was wanted.
struct Given<'a> {
    faces: std::slice::Iter<'a, i64>,
    wanted: (i64, u32),
}

impl Faces for Given<'_> {
    fn draw(&mut self, lowest: i64, sides: u32) -> Result<i64, Fault> {
        self.wanted = (lowest, sides);
        self.faces.next().copied().ok_or_else(|| Fault::new("No more dice."))
    }
}

fn roll(term: &Term, faces: &[i64]) -> Result<(i64, Vec<bool>), (i64, u32)> {
    let (mut given, mut record) = (Given { faces: faces.iter(), wanted: (0, 0) }, Vec::new());
    let total = term.roll(&mut given, &mut record).map_err(|_| given.wanted)?;
    assert!(record.iter().map(|die| &die.face).eq(faces));
    Ok((total, record.iter().map(|die| die.kept).collect()))
}

/// The chance of each total over all short runs of faces, and the chance of the runs that were too long to follow.
fn enumerate(term: &Term) -> (BTreeMap<i64, RBig>, RBig) {
    let (mut ways, mut open, mut denominator) = (BTreeMap::<i64, RBig>::new(), vec![Vec::new()], 1);
    while !open.is_empty() && open.len() < 3000 && denominator < 1 << 40 {
        let (mut longer, mut sides) = (Vec::new(), 1);
        for faces in open {
            match roll(term, &faces) {
                Ok((total, _)) => *ways.entry(total).or_default() += fraction(1, denominator),
                Err(wanted) => {
                    sides = wanted.1;
                    longer.extend((wanted.0..).take(sides as usize).map(|face| [&faces[..], &[face]].concat()));
                }
            }
        }
        (open, denominator) = (longer, denominator * u64::from(sides));
    }
    (ways, fraction(open.len() as i64, denominator))
}

fn any_term() -> impl Strategy<Value = Term> {
    let comparison = prop::sample::select(&[Equal, Equal, Equal, NotEqual, Less, AtMost, Greater, AtLeast][..]);
    let face_test = || (comparison.clone(), 0..5i64).prop_map(|(comparison, face)| test(comparison, face));
    let keep = prop::sample::select(vec![KeepHighest as fn(u32) -> Modifier, KeepLowest, DropHighest, DropLowest]);
    let explosion = prop::sample::select(&[NewDie, SameDie, Penetrating][..]);
    let modifier = prop_oneof![
        4 => (keep, 0..4u32).prop_map(|(keep, count)| keep(count)),
        1 => face_test().prop_map(RerollOnce),
        1 => face_test().prop_map(Reroll),
        3 => (explosion, prop::option::weighted(0.3, face_test())).prop_map(|(explosion, test)| Explode(explosion, test)),
    ];
    let die = prop_oneof![8 => (3..6u32).prop_map(Die::Sides), 1 => Just(Die::Fudge), 1 => Just(Die::Digits(2))];
    (0..4u32, die, prop::collection::vec(modifier, 0..4), prop::option::weighted(0.3, face_test()))
        .prop_map(|(count, die, mut modifiers, counted)| {
            modifiers.extend(counted.map(Count));
            Term { count, die, modifiers, label: None }
        })
        .prop_filter("ends, and soon", |term| {
            let tests = term.modifiers.iter().filter_map(|modifier| match modifier {
                Explode(_, test) => Some(term.die.explodes_on(*test)),
                _ => None,
            });
            let exploding: usize = tests.map(|test| term.die.faces().filter(|&face| test.holds(face)).count()).sum();
            term.validate().is_ok() && exploding <= 2
        })
}

/// Each count must lie within five standard deviations of what the odds say.
fn assert_follows(dist: &Dist, trials: u32, mut draw: impl FnMut() -> i64) {
    let mut counts = BTreeMap::<i64, f64>::new();
    (0..trials).for_each(|_| *counts.entry(draw()).or_default() += 1.0);
    for (total, share) in dist.shares() {
        let (count, expected) = (counts.remove(&total).unwrap_or(0.0), share * f64::from(trials));
        assert!((count - expected).abs() <= 5.0 * expected.sqrt() + 3.0, "{total}: {count} for {expected}");
    }
    assert!(counts.is_empty() || !dist.cut().is_zero() && counts.len() < 4, "{counts:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn odds_rolls_and_samples_agree(term in any_term()) {
        let TermOdds { dist, mean, tail_at_least } = term.odds(4).unwrap();
        let (exact, cut) = (chances(&dist), RBig::from_parts(dist.cut().into(), dist.denominator()));
        let (rolled, unfollowed) = enumerate(&term);
        let (lowest, highest) = term.bounds();
        prop_assert!(cut < fraction(1, 10_000));
        for total in exact.keys().chain(rolled.keys()) {
            let [exact, rolled] = [&exact, &rolled].map(|chances| chances.get(total).cloned().unwrap_or_default());
            let missing = if tail_at_least.is_some_and(|least| *total < least) { RBig::ZERO } else { cut.clone() };
            prop_assert!(exact <= &rolled + &unfollowed && rolled <= exact + missing, "{term} at {total}");
            prop_assert!(lowest.is_none_or(|lowest| lowest <= *total) && highest.is_none_or(|highest| *total <= highest));
        }
        if let Some(mean) = mean {
            let listed: f64 = term.odds(9).unwrap().dist.shares().map(|(total, share)| total as f64 * share).sum();
            prop_assert!((mean.to_f64().value() - listed).abs() < 1e-5, "{term}");
        }
        let (mut rng, mut scratch) = (Rng::from_seed(1), Vec::new());
        assert_follows(&dist, 2000, || term.sample(&mut rng, &mut scratch, &mut 0).unwrap());
        if Sampler::totals_of(&term).is_some() {
            let sampler = Sampler::new(&term.odds(Sampler::TAIL_DIGITS).unwrap().dist).unwrap();
            assert_follows(&dist, 2000, || sampler.draw(&mut rng));
        }
    }
}

#[test]
fn each_modifier_has_its_known_mean() {
    let cases = [
        (term(4, 6, &[DropLowest(1)]), fraction(15869, 1296)),
        (term(1, 6, &[RerollOnce(test(Equal, 1))]), fraction(47, 12)),
        (term(1, 6, &[Reroll(test(Equal, 1))]), fraction(4, 1)),
        (term(3, 6, &[Count(test(Greater, 4))]), fraction(1, 1)),
        (term(1, 6, &[Explode(NewDie, None)]), fraction(21, 5)),
        (term(300, 6, &[Explode(SameDie, None)]), fraction(1260, 1)),
        (term(1, 6, &[Explode(Penetrating, None)]), fraction(4, 1)),
        (term(9, 10, &[Explode(NewDie, None), Count(test(AtLeast, 8))]), fraction(3, 1)),
        (Term { die: Die::Digits(2), ..Term::plain(1, 6) }, fraction(77, 2)),
        (Term { die: Die::Fudge, ..Term::plain(4, 6) }, fraction(0, 1)),
        (term(0, 6, &[]), fraction(0, 1)),
    ];
    for (term, expected) in cases {
        assert_eq!(mean(&term), expected, "{term}");
    }
}

#[test]
fn every_listed_total_of_exploding_dice_has_all_its_weight() {
    let exploding = term(7, 6, &[Explode(NewDie, None)]);
    let (shallow, deep) = (exploding.odds(6).unwrap(), chances(&exploding.odds(30).unwrap().dist));
    assert!(chances(&shallow.dist).iter().all(|(total, chance)| deep[total] == *chance));
    assert_eq!(shallow.tail_at_least, shallow.dist.bounds().map(|(_, highest)| highest + 1));
}

#[test]
fn explosions_that_can_no_longer_matter_leave_no_tail() {
    for modifiers in [[Explode(NewDie, None), KeepHighest(3)], [Explode(SameDie, None), Count(test(AtLeast, 14))]] {
        assert_eq!(term(4, 6, &modifiers).odds(12).unwrap().dist.cut(), UBig::ZERO);
    }
}

#[test]
fn terms_too_large_to_solve_are_refused() {
    let cases = [
        term(100_000, 1000, &[]),
        term(1, 1_000_000_000, &[]),
        term(100_000, 100, &[KeepHighest(50_000)]),
        term(100_000, 6, &[Explode(NewDie, None)]),
        term(1, 10_000, &[Explode(NewDie, Some(test(Greater, 1)))]),
    ];
    for term in cases {
        assert!(term.odds(12).is_err(), "{term}");
    }
}

#[test]
fn a_roll_records_each_die_and_whether_it_counts() {
    assert_eq!(roll(&term(4, 6, &[KeepHighest(3)]), &[2, 5, 2, 6]), Ok((13, vec![true, true, false, true])));
    assert_eq!(roll(&term(2, 6, &[RerollOnce(test(Equal, 1))]), &[1, 4, 1]), Ok((5, vec![false, true, true])));
    assert_eq!(roll(&term(1, 6, &[Explode(Penetrating, None)]), &[6, 6, 1]), Ok((11, vec![true; 3])));
    let best = |explosion| term(2, 6, &[Explode(explosion, None), KeepHighest(1)]);
    assert_eq!(roll(&best(SameDie), &[6, 5, 2]), Ok((8, vec![true, false, true])));
    assert_eq!(roll(&best(NewDie), &[6, 5, 2]), Ok((6, vec![true, false, false])));
    assert_eq!(roll(&Term { die: Die::Digits(2), ..Term::plain(1, 6) }, &[3, 5]), Ok((35, vec![true; 2])));
}

#[test]
fn pools_of_any_size_drop_the_later_of_equal_dice() {
    let mut rng = Rng::from_seed(4);
    for (count, low, high) in [(5, 2, 2), (9, 0, 4), (40, 20, 15), (600, 1, 0)] {
        let faces: Vec<i64> = (0..count).map(|_| i64::from(rng.below(4)) + 1).collect();
        let mut places: Vec<usize> = (0..faces.len()).collect();
        for (dropped, direction) in [(low, -1), (high, 1)] {
            places.sort_by_key(|&place| (faces[place] * direction, place));
            places.truncate(places.len() - dropped as usize);
        }
        let total = places.iter().map(|&place| faces[place]).sum();
        let expected = Ok((total, (0..faces.len()).map(|place| places.contains(&place)).collect()));
        let modifiers = [RerollOnce(test(Equal, 9)), DropLowest(low), DropHighest(high)];
        assert_eq!(roll(&term(count, 4, &modifiers), &faces), expected);
        assert_eq!(roll(&term(count, 4, &modifiers[1..]), &faces), expected);
    }
}

#[test]
fn large_pools_are_sampled_fairly() {
    let (mut rng, mut scratch) = (Rng::from_seed(2), Vec::new());
    for term in [term(60, 6, &[]), term(60, 8, &[DropLowest(20), DropHighest(30)]), term(9, 20, &[KeepLowest(2)])] {
        let dist = term.odds(12).unwrap().dist;
        assert_follows(&dist, 20_000, || term.sample(&mut rng, &mut scratch, &mut 0).unwrap());
        let sampler = Sampler::new(&dist).unwrap();
        assert_follows(&dist, 20_000, || sampler.draw(&mut rng));
    }
}

#[test]
fn terms_that_pass_a_limit_or_never_end_are_named() {
    let cases = [
        (term(100_001, 6, &[]), "100,000 dice"),
        (term(1, 1_000_000_001, &[]), "1,000,000,000 sides"),
        (term(1, 0, &[]), "at least one side"),
        (term(1, 1, &[Explode(NewDie, None)]), "explodes"),
        (term(1, 6, &[Reroll(test(Less, 7))]), "rerolled"),
        (term(2, 6, &[Count(test(Equal, 6)), KeepHighest(1)]), "no modifier can follow"),
    ];
    for (term, words) in cases {
        assert!(term.validate().unwrap_err().to_string().contains(words), "{term}");
    }
    let endless = term(100_000, 1000, &[Explode(NewDie, Some(test(Greater, 1)))]);
    let mut rng = Rng::from_seed(3);
    for fault in [endless.roll(&mut rng, &mut Vec::new()), endless.sample(&mut rng, &mut Vec::new(), &mut 0)] {
        assert!(fault.unwrap_err().to_string().contains("1,000,000 dice"));
    }
}

/// The words are the published ChaCha8 stream for a key of zeros, which begins 3e00ef2f 895f40d6 7f5bb8e8 1f09a5a1.
#[test]
fn a_seed_gives_the_same_faces_in_every_release() {
    let mut rng = Rng::from_seed(0);
    for word in [0x2fef_003e_u64, 0xd640_5f89, 0xe8b8_5b7f, 0xa1a5_091f] {
        assert_eq!(rng.clone().below(1000), ((word * 1000) >> 32) as u32);
        assert_eq!(rng.draw(1, 20), Ok(1 + ((word * 20) >> 32) as i64));
    }
    let first = |mut rng: Rng| rng.below(u32::MAX);
    assert_ne!(first(rng.stream(0)), first(rng.stream(1)));
    assert_eq!(first(rng.stream(1)), first(Rng::from_seed(0).stream(1)));
}
