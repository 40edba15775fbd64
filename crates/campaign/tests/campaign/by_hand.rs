//! Edits, overrides and undo.

use houserule_campaign::{Actor, Kind, Reply, Request};

use crate::table::{REFEREE, TAM, Table, assert_refused, inn_with};

#[test]
fn an_edit_is_read_by_the_fields_type_and_never_run() {
    let table = Table::new();
    let entry = table.set("hp", "1,200").unwrap();
    assert_eq!((entry.kind, &entry.workings.effects[..]), (Kind::Edit, &["Tam: hp 5 → 1200".to_owned()][..]));
    table.set("name", "{d6} O'Hara").unwrap();
    table.assert_tam("name", "\"{d6} O'Hara\"");
    assert_refused(table.set("hp", "lots"), "Hp");
    assert_refused(table.set("pack", "1"), "Did you mean `packs`?");
    table.set("packs", "?").unwrap();
    table.assert_tam("packs", "?");
}

#[test]
fn a_derived_field_can_be_overridden_and_given_back() {
    let table = Table::new();
    table.set("wage", "9").unwrap();
    assert_eq!(table.play("tam.wage + 1").account.result.as_deref(), Some("10"));
    assert!(table.state().unwrap().world.is_overridden(TAM, "wage"));
    table.set("wage", "?").unwrap();
    table.assert_tam("wage", "3");
}

#[test]
fn undo_walks_back_and_can_itself_be_undone() {
    let table = Table::new();
    let first = table.play("hurt(tam, 1)").id;
    table.play("hurt(tam, 2)");
    table.play("d6");
    table.undo(REFEREE, None).unwrap();
    table.assert_tam("hp", "4");
    let undo = table.undo(REFEREE, None).unwrap();
    table.assert_tam("hp", "5");
    assert_eq!((undo.about, table.entry(Actor::Referee, first).unwrap().undone_by), (Some(first), Some(undo.id)));
    assert_refused(table.undo(REFEREE, Some(first)), "undone already");

    table.undo(REFEREE, Some(undo.id)).unwrap();
    table.assert_tam("hp", "4");
    assert_eq!(table.latest_undoable().unwrap().unwrap().id, first);
    table.undo(REFEREE, None).unwrap();
    table.assert_tam("hp", "5");
    table.assert_sound();
}

#[test]
fn undo_refuses_when_later_entries_changed_the_same_fields() {
    let table = Table::new();
    let first = table.play("hurt(tam, 2)").id;
    let packs = table.set("packs", "4").unwrap().id;
    table.play("tam.hp = 5");
    table.play("hurt(tam, 2)");
    assert_refused(table.undo(REFEREE, Some(first)), "entry 6");
    assert_refused(table.undo(REFEREE, Some(2)), "changed the same things");
    table.undo(REFEREE, Some(packs)).unwrap();
    table.assert_tam("packs", "1");
    assert_refused(table.undo(REFEREE, Some(table.play("d6").id)), "a roll stands");
}

#[test]
fn undoing_time_puts_back_what_was_scheduled() {
    let table = Table::new();
    let hired = table.play("hire(tam)").id;
    let before = table.state().unwrap().world.clone();
    table.play("advance 3 * day");
    table.assert_tam("packs", "0");
    assert_refused(table.undo(REFEREE, Some(hired)), "changed the same things");
    table.undo(REFEREE, None).unwrap();
    assert_eq!(table.state().unwrap().world, before);
}

#[test]
fn a_sheet_that_comes_back_is_carried_over_to_the_present_rules() {
    let table = Table::new();
    table.set("luck", "7").unwrap();
    let removed = table.remove(REFEREE, TAM).unwrap().id;
    table.adopt_text(&inn_with("luck: number = 3 rolls d6 + luck", "fortune: number = 3 was luck")).unwrap();
    table.undo(REFEREE, Some(removed)).unwrap();
    table.assert_tam("fortune", "7");
    table.assert_sound();
}

#[test]
fn the_answer_to_a_field_not_set_is_kept_and_can_be_undone() {
    let table = Table::new();
    table.set("packs", "?").unwrap();
    let asked = table.start("tam.wage + d1", &[]).entry.id;
    table.answer(REFEREE, asked, &Reply::Typed("4".into())).unwrap();
    table.assert_tam("wage", "6");
    table.undo(REFEREE, None).unwrap();
    table.assert_tam("packs", "?");
}

#[test]
fn a_value_too_deep_to_read_back_is_never_written() {
    let mut table = Table::new();
    table.adopt_text(&inn_with("packs: number = 1", "packs: number = 1\n  junk: any = 0")).unwrap();
    let refused = table.run(REFEREE, &Request::typed("var x = {}; for i in 1..50 { x = {a: x} }; tam.junk = x"));
    assert_refused(refused, "nested too deeply");
    table.reopen();
    table.assert_tam("junk", "0");
}
