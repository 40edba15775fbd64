//! A roll stands: through questions, failures, retries and restarts.

use houserule_campaign::{Actor, By, Kind, Reply, Request};

use crate::table::{REFEREE, Table, assert_refused, faces, inn_with};

fn typed(answer: &str) -> Reply {
    Reply::Typed(answer.to_owned())
}

#[test]
fn quitting_at_a_question_neither_loses_the_dice_nor_rolls_them_again() {
    let mut table = Table::new();
    let asked = table.start("tam.hp = d1000000 + (ask \"More?\" default 0)", &[]).entry;
    assert_eq!((asked.kind, asked.account.dice.len()), (Kind::Question, 1));
    table.assert_tam("hp", "5");

    table.reopen();
    assert_eq!(table.entry(Actor::Referee, asked.id).unwrap(), asked);
    assert_eq!(table.state().unwrap().questions(Actor::Referee)[0].question.prompt, "More?");
    let done = table.answer(REFEREE, asked.id, &typed("7")).unwrap().entry;
    assert_eq!((faces(&done), done.about), (faces(&asked), Some(asked.id)));
    table.assert_tam("hp", &(faces(&asked)[0] + 7).to_string());
    assert_refused(table.answer(REFEREE, asked.id, &typed("9")), "answered already");
    table.assert_sound();
}

#[test]
fn one_question_does_not_hold_up_the_others() {
    let table = Table::new();
    let first = table.start("gamble(tam)", &[10]).entry.id;
    let second = table.start("gamble(tam)", &[3]).entry.id;
    table.play("hurt(tam, 2)");
    table.answer(REFEREE, second, &Reply::Default).unwrap();
    table.assert_tam("hp", "6");
    let done = table.answer_with_dice(REFEREE, first, &typed("double"), &[4]).unwrap().entry;
    table.assert_tam("hp", "20");
    assert_eq!((faces(&done), done.account.typed_dice), (vec![10, 4], vec![0, 1]));
    assert!(table.state().unwrap().questions(Actor::Referee).is_empty());
}

#[test]
fn a_bad_answer_leaves_the_question_open() {
    let table = Table::new();
    let asked = table.start("gamble(tam)", &[10]).entry.id;
    assert_refused(table.answer(REFEREE, asked, &typed("triple")), "double");
    assert!(table.answer_with_dice(REFEREE, asked, &typed("double"), &[9]).is_err());
    assert_eq!(table.head(), asked);
    table.answer(REFEREE, asked, &typed("Quits")).unwrap();
    table.assert_tam("hp", "15");
}

#[test]
fn failed_and_cancelled_actions_keep_their_dice_and_change_nothing() {
    let table = Table::new();
    let failed = table.start("stumble(tam)", &[]).entry;
    assert_eq!((failed.kind, failed.account.dice.len()), (Kind::Failed, 1));
    assert!(failed.account.error.unwrap().contains("The floor gives way."));

    let asked = table.start("gamble(tam)", &[]).entry;
    let cancelled = table.cancel(REFEREE, asked.id).unwrap();
    assert_eq!((cancelled.kind, faces(&cancelled)), (Kind::Cancelled, faces(&asked)));
    assert_refused(table.answer(REFEREE, asked.id, &Reply::Default), "No question");
    table.assert_tam("hp", "5");
}

#[test]
fn slips_that_roll_nothing_leave_no_entry() {
    let table = Table::new();
    assert!(table.run(REFEREE, &Request::typed("hurt(tom)")).is_err());
    assert_refused(table.run(REFEREE, &Request::typed("fail \"No.\"")), "No.");
    assert!(table.run(REFEREE, &Request { dice: vec![7], ..Request::typed("d6") }).is_err());
    assert_refused(table.run(REFEREE, &Request { dice: vec![1, 2], ..Request::typed("d6") }), "1 of the 2 dice");
    assert_eq!(table.head(), 2);
}

#[test]
fn a_blank_is_a_question_with_no_default_even_when_defaults_are_taken() {
    let table = Table::new();
    let request =
        Request { dice: vec![3], take_defaults: true, ..Request::typed("gamble(tam) + tolls[\"south\"].price") };
    let question = table.run(REFEREE, &request).unwrap().question.unwrap();
    assert_refused(table.answer(REFEREE, question.id, &Reply::Default), "no default");
    let done = table.answer(REFEREE, question.id, &typed("100")).unwrap().entry;
    assert_eq!(done.account.result.as_deref(), Some("108"));
}

#[test]
fn an_answer_never_goes_to_another_question() {
    let table = Table::new();
    let asked = table.start("gamble(tam)", &[10]).entry.id;
    table.adopt_text(&inn_with("Double or quits?", "Will you lose it all?")).unwrap();
    let again = table.answer(REFEREE, asked, &typed("double")).unwrap();
    assert_eq!(again.question.unwrap().question.prompt, "Will you lose it all?");
    assert_eq!(faces(&again.entry), [10]);
}

#[test]
fn a_face_never_goes_to_another_die() {
    let table = Table::new();
    let asked = table.start("gamble(tam)", &[10]).entry.id;
    table.adopt_text(&inn_with("let first = d20", "let first = d12")).unwrap();
    let failed = table.answer(REFEREE, asked, &Reply::Default).unwrap().entry;
    assert_eq!((failed.kind, faces(&failed)), (Kind::Failed, vec![10]));
    table.assert_tam("hp", "5");
}

#[test]
fn a_retry_neither_applies_twice_nor_rolls_again() {
    let mut table = Table::new();
    let (by, request) = (By::new(Actor::Referee, "click 1"), Request::typed("hurt(tam, 2); d1000000"));
    let first = table.run(&by, &request).unwrap();
    table.reopen();
    let second = table.run(&by, &request).unwrap();
    assert_eq!((first.is_repeat, second.is_repeat, &first.entry), (false, true, &second.entry));
    table.assert_tam("hp", "3");

    let undo = By::new(Actor::Referee, "click 2");
    assert_eq!(table.undo(&undo, None).unwrap(), table.undo(&undo, None).unwrap());
    table.assert_tam("hp", "5");
}

#[test]
fn a_runaway_loop_does_not_fill_the_journal_with_its_dice() {
    let entry = Table::new().start("while yes { 1000d6 }", &[]).entry;
    assert_eq!((entry.kind, entry.account.dice.len()), (Kind::Failed, 10_000));
}

#[test]
fn typed_dice_and_a_modifier_are_journaled_as_what_they_are() {
    let table = Table::new();
    let entry = table.run(REFEREE, &Request { dice: vec![4], modifier: 2, ..Request::typed("d6 + d1") }).unwrap().entry;
    let account = entry.account;
    assert_eq!((account.result.as_deref(), account.typed_dice, account.modifier), (Some("7"), vec![0], 2));
}
