//! Each spelling on which dice rollers disagree.

use crate::harness::{run, words};

#[test]
fn means_tell_the_readings_apart() {
    for (spellings, mean) in [
        ("d6 D6 1d6[fire]", "7/2"),
        ("2D6", "7"),
        ("d7", "4"),
        ("4d6d1 4d6dl1 4d6pl1 4d6k3 4d6kh3 4D6KH3 4d6dl", "15869/1296"),
        ("4d6dh1 4d6ph1 4d6kl3", "11347/1296"),
        ("2d20k 2d20kh", "553/40"),
        ("2d20kl1", "287/40"),
        ("1d6ro1 1d6ro<2 1d6ro<=1 1d6ro≤1", "47/12"),
        ("1d6rr1 1d6rr=1", "4"),
        ("3d6cs>4 3d6cs>=5 3d6cs≥5", "1"),
        ("1d6! 1d6!3 1d6!! 1d6!>5", "21/5"),
        ("1d6!p", "4"),
        ("3d6x10 3d6×10 3d6X10 3d6*10", "105"),
        ("2d6+1×10", "17"),
        ("1d6×1,000", "3500"),
        ("1d6–1 1d6−1 1d6-1 -1+d6", "5/2"),
        ("d% d00 d100", "101/2"),
        ("d66", "77/2"),
        ("d666", "777/2"),
        ("d(66)", "67/2"),
        ("4dF 0d6", "0"),
        ("2-8 2–8", "-6"),
        ("ceil(1d6/2)", "2"),
        ("d8+d8", "9"),
    ] {
        for spelling in spellings.split(' ') {
            assert_eq!(run(&format!("odds --json '{spelling}'")).json()["mean"], mean, "{spelling}");
        }
    }
}

#[test]
fn thrown_dice_give_these_totals() {
    for (typed, faces, total) in [
        ("1d6!3", "3,3,6", "12"),
        ("1d6!p", "6,6,1", "11"),
        ("2d6!kh1", "6,6,2,2", "6"),
        ("1d6!!kh1", "6,2", "8"),
        ("1d6!cs>=5", "6,5", "2"),
        ("1d6!!cs>=5", "6,5", "1"),
        ("4d6kh3!", "1,2,3,6,4", "15"),
        ("1d6ro1", "1,1", "1"),
        ("1d6rr1", "1,1,2", "2"),
        ("1d6 x 1,000", "2", "2000"),
        ("4dF", "-1,-1,0,1", "-1"),
        ("3#2d6", "1,2,3,4,5,6", "[3,7,11]"),
        ("d6!=3", "6", "true"),
        ("d8/2", "7", "7/2"),
        ("d8/2*2", "7", "7"),
    ] {
        assert_eq!(words(&run(&format!("roll --json --dice {faces} '{typed}'")).json()["value"]), total, "{typed}");
    }
}

#[test]
fn tests_and_chances_are_yes_or_no() {
    for (typed, chance) in [("3d6>4", "53/54"), ("2-in-6", "1/3"), ("chance(25%)", "1/4")] {
        assert_eq!(run(&format!("odds --json '{typed}'")).chances()[1], format!("true: {chance}"));
    }
    run("roll -q 25%").prints("1/4\n");
}

#[test]
fn what_rollers_disagree_on_is_refused_with_both_readings() {
    run("roll 1d6r1").fails("`1d6ro1`").mentions("`1d6rr1`");
    run("roll 'd6r<3'").fails("`d6ro<3`");
    run("roll 3d6x").fails("`3d6!`");
    run("roll 3d6xo").fails("`3d6!`");
    run("roll 6x3d6").fails("`6#3d6`").mentions("`6*3d6`");
}

#[test]
fn leftover_text_is_never_dropped() {
    run("roll 1d6 fire").fails("`fire` does not fit here");
    run("roll 1d6fire").fails("`1d6[fire]`");
    run("roll '1d[3,5]'").fails("neither a number nor dice");
}

#[test]
fn doubtful_readings_warn() {
    run("roll -q --dice 1,1 2d6+1×10").prints("12\n").mentions("`(2d6+1)×10`");
    run("roll -q 'max(1,200)'").prints("200\n").mentions("two numbers");
}

#[test]
fn a_strict_test_shows_its_faces() {
    run("roll --dice 4 'd6!>4'").shows("explodes on 5 or 6");
}
