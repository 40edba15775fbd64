//! What players may do, and that they learn no secrets.

use houserule_campaign::{Actor, By, Error, Filter, Kind, Reply, Request, Reveal, Task, Unveil};
use houserule_rules::{OddsRequest, SheetId};
use sha2::{Digest, Sha256};

use crate::table::{INN, REFEREE, TAM, Table, assert_refused, book, call, faces};

const SECOND: SheetId = SheetId(2);

#[track_caller]
fn assert_forbidden<T: std::fmt::Debug>(result: Result<T, Error>) {
    assert!(matches!(result, Err(Error::Forbidden(_))), "{result:?}");
}

#[test]
fn players_run_only_player_actions_on_their_own_sheets() {
    let table = Table::new();
    table.play("porter(name = \"Una\")");
    let ann = table.seat("Ann", TAM);
    let entry = table.run(&ann, &call("hurt", &[("who", TAM)])).unwrap().entry;
    assert_eq!((entry.actor_name.as_str(), entry.account.title.as_str()), ("Ann", "Hurt: Tam"));

    assert_forbidden(table.run(&ann, &call("hurt", &[("who", SECOND)])));
    assert_forbidden(table.run(&ann, &call("hurt", &[("who", TAM), ("who", SECOND)])));
    assert_forbidden(table.run(&ann, &call("hurt", &[])));
    assert_forbidden(table.run(&ann, &call("hire", &[("who", TAM)])));
    assert_forbidden(table.run(&ann, &Request::typed("tam.hp = 99")));
    assert_forbidden(table.run(&ann, &Task::Field { sheet: SECOND, field: "luck".into() }.into()));
    assert_forbidden(table.run(&ann, &Request { dice: vec![20], ..Request::typed("d20") }));
    assert_forbidden(table.run(&ann, &Request { modifier: 5, ..Request::typed("d20") }));
    assert_forbidden(table.edit(&ann, TAM, &[("hp".into(), "99".into())]));
    assert_forbidden(table.undo(&ann, None));
    assert_forbidden(table.reveal(&ann, 2, Reveal::Roll));
    assert_forbidden(table.adopt(&ann, book(INN), Unveil::Confirmed));
    assert_forbidden(table.share_books(&ann, &["inn"], true));
    assert_refused(table.run(&ann, &Request::typed("1001d6")), "too much to journal");
    assert_eq!(table.head(), entry.id);

    let luck = table.run(&ann, &Task::Field { sheet: TAM, field: "luck".into() }.into()).unwrap().entry;
    assert_eq!(luck.account.result, Some((faces(&luck)[0] + 3).to_string()));
}

#[test]
fn a_link_can_be_renewed_and_revoked() {
    let mut table = Table::new();
    let ann = table.add_player(REFEREE, "Ann").unwrap();
    assert_refused(table.add_player(REFEREE, " ann "), "already");
    let first = table.state().unwrap().token_of(ann).unwrap().to_owned();
    table.renew_link(REFEREE, ann).unwrap();
    table.reopen();
    let state = table.state().unwrap();
    let second = state.token_of(ann).unwrap();
    assert_eq!((second.len(), state.player_with_token(second).unwrap().id), (64, ann));
    assert_eq!((state.player_with_token(&first), state.player_with_token("")), (None, None));

    let mut export = Vec::new();
    table.export(&mut export).unwrap();
    assert!(!String::from_utf8(export).unwrap().contains(second));

    table.remove_player(REFEREE, ann).unwrap();
    assert_eq!(table.state().unwrap().player_with_token(second), None);
    assert_forbidden(table.run(&Actor::Player(ann).into(), &Request::typed("d6")));
}

#[test]
fn questions_go_to_whoever_is_asked() {
    let table = Table::new();
    table.play("porter(name = \"Una\")");
    let (ann, bob) = (table.seat("Ann", TAM), table.seat("Bob", SECOND));
    let offer = table.start("offer(tam)", &[]).question.unwrap();
    assert_eq!(offer.asked_of, ann.actor);
    assert!(table.state().unwrap().questions(bob.actor).is_empty());
    assert!(table.answer(&bob, offer.id, &Reply::Default).is_err());
    assert_forbidden(table.cancel(&ann, offer.id));
    table.answer(&ann, offer.id, &Reply::Typed("3".into())).unwrap();
    table.assert_tam("hp", "8");

    let arguments = vec![("who".into(), houserule_rules::Value::Sheet(TAM)), ("gate".into(), "south".into())];
    let pay = Request { take_defaults: true, ..Task::Call { name: "pay".into(), arguments }.into() };
    let blank = table.run(&ann, &pay).unwrap().question.unwrap();
    assert_eq!((blank.may_answer, blank.question.prompt.as_str()), (false, "Waiting for the referee."));
    assert_forbidden(table.answer(&ann, blank.id, &Reply::Typed("0".into())));
    assert_eq!(table.answer(REFEREE, blank.id, &Reply::Typed("1".into())).unwrap().entry.kind, Kind::Action);
}

#[test]
fn monsters_and_books_are_the_referees_until_shared() {
    let table = Table::new();
    let ann = table.seat("Ann", TAM);
    table.play("let ghoul = monster(name = \"Ghoul\"); ghoul.carried = [item(name = \"key\")]; tam.foes = [ghoul]");
    let seen = || format!("{:?}", table.state().unwrap().world_for(ann.actor));
    assert!(!seen().contains("Ghoul") && !seen().contains("key"));
    let strike = call("strike", &[("who", TAM), ("target", SECOND)]);
    assert_forbidden(table.run(&ann, &strike));
    table.share_sheets(REFEREE, &[SECOND], true).unwrap();
    assert!(seen().contains("Ghoul") && seen().contains("key"));
    assert_eq!(table.run(&ann, &strike).unwrap().entry.account.dice.len(), 1);

    let from_the_book = ["Gossip", "roll(gossip)", "\"{gossip[1]}\"", "[row for row in tolls]"];
    for text in from_the_book {
        assert_forbidden(table.run(&ann, &Request::typed(text)));
        assert_forbidden(table.state().unwrap().odds(ann.actor, &Task::Typed(text.into()), OddsRequest::default()));
    }
    assert_forbidden(table.run(&ann, &Task::Table("gossip".into()).into()));
    assert_eq!(table.run(&ann, &Request::typed("max(d1, tam.wage)")).unwrap().entry.account.result.unwrap(), "3");
    table.share_books(REFEREE, &["inn"], true).unwrap();
    assert_eq!(table.run(&ann, &Request::typed("Gossip")).unwrap().entry.kind, Kind::Roll);
}

/// All that Ann can learn in one evening, where the arguments are the evening's secrets.
fn evening(nerve: i64, die: i64, monster: &str, armour: i64) -> String {
    let table = Table::new();
    let ann = table.seat("Ann", TAM);
    let by_referee = |text: &str, dice: &[i64]| drop(table.start(text, dice));
    table.set("nerve", &nerve.to_string()).unwrap();
    by_referee(&format!("world.omen = {nerve}"), &[]);
    by_referee(&format!("tam.foes = [monster(name = \"{monster}\", armour = {armour}, hp = d20)]"), &[die]);
    by_referee("steel(tam)", &[die]);
    table.undo(REFEREE, None).unwrap();
    table.set("is_shaky", if die > 10 { "yes" } else { "no" }).unwrap();
    by_referee("tam.is_shaky", &[]);
    by_referee("strike(tam, tam.foes[1])", &[10]);
    by_referee("tam.foes[1].armour + d6", &[2]);
    by_referee("tam.foes", &[]);
    by_referee("if tam.is_shaky { secret 3d6 } else { decoy d4 }", &[]);
    by_referee(&format!("after {nerve} * day do grumble(tam)"), &[]);
    by_referee(&format!("monster(name = \"{monster}\", hp = d20 + (ask \"How big?\" default {armour}))"), &[die]);
    table.edit(REFEREE, SECOND, &[("hp".into(), armour.to_string())]).unwrap();
    table.run(REFEREE, &Request { dice: vec![die], secret: true, ..Request::typed("say \"{d20}\"") }).unwrap();
    table.remove(REFEREE, SECOND).unwrap();
    by_referee("gamble(tam)", &[4]);

    let mut learnt = Vec::new();
    let typed = ["tam.nerve", "tam.is_shaky", "world.omen", "len(all(monster))", "tam.foes", "sheet(2)", "tam"];
    let calls = [call("steel", &[("who", TAM)]), call("boast", &[("who", TAM)])];
    for name in ["core", "inn"] {
        table.share_books(REFEREE, &[name], true).unwrap();
    }
    for request in typed.map(Request::typed).into_iter().chain(calls) {
        let odds = table.state().unwrap().odds(ann.actor, &request.task, OddsRequest::default());
        learnt.push(format!("{:?}", odds.map(|odds| odds.outcomes().collect::<Vec<_>>())));
        learnt.push(format!("{:?}", table.run(&ann, &request).map(|receipt| receipt.entry.id)));
    }
    let state = table.state().unwrap();
    learnt.push(format!("{:?} {:?}", state.world_for(ann.actor), state.questions(ann.actor)));
    learnt.extend(state.view(ann.actor, TAM).iter().map(|view| format!("{} {:?}", view.field.name, view.value)));
    for mut entry in table.entries(ann.actor, &Filter { limit: 100, ..Filter::default() }).unwrap() {
        (entry.time, entry.hash, entry.seals) = Default::default();
        learnt.push(format!("{entry:?}"));
    }
    for text in ["ghoul", "wight", "nerve", "omen", "6", "15"] {
        learnt.push(format!("{:?}", table.found(ann.actor, Filter { text: text.into(), ..Filter::default() })));
    }
    for kind in Kind::ALL {
        learnt.push(format!("{:?}", table.found(ann.actor, Filter { kinds: vec![kind], ..Filter::default() })));
    }
    learnt.push(format!("{:?}", table.found(ann.actor, Filter { sheet: Some(SECOND), ..Filter::default() })));
    learnt.join("\n")
}

#[test]
fn two_worlds_that_differ_only_in_secrets_look_the_same_to_a_player() {
    let (one, other) = (evening(6, 19, "Ghoul", 3), evening(15, 2, "Wight", 18));
    for (one, other) in one.lines().zip(other.lines()) {
        assert_eq!(one, other);
    }
    assert_eq!(one.len(), other.len());
    assert!(one.contains("Tam sets his jaw.") && one.contains("Tam: packs 1 → 2"), "{one}");
}

#[test]
fn a_reveal_shows_the_roll_and_proves_that_it_is_the_one_sealed() {
    let table = Table::new();
    let By { actor: ann, .. } = table.seat("Ann", TAM);
    let id = table.start("steel(tam)", &[17]).entry.id;
    let before = table.entry(ann, id).unwrap();
    assert_eq!((before.kind, faces(&before)), (Kind::Secret, vec![]));

    let reveal = table.reveal(REFEREE, id, Reveal::Roll).unwrap().id;
    let after = table.entry(ann, id).unwrap();
    assert_eq!((faces(&after), after.revealed_by, &after.hash), (vec![17], Some(reveal), &before.hash));
    assert_eq!(after.workings.effects, ["Tam: packs 1 → 2"]);

    let proof = &table.entry(ann, reveal).unwrap().account.proofs[0];
    let salt: Vec<u8> = (0..32).map(|at| u8::from_str_radix(&proof.salt[2 * at..2 * at + 2], 16).unwrap()).collect();
    let seal = Sha256::digest([&salt, proof.secret.as_bytes()].concat());
    assert_eq!(seal.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), before.seals[0]);
    assert!(proof.secret.contains("\"face\":17"));

    assert_refused(table.reveal(REFEREE, id, Reveal::Roll), "already");
    table.reveal(REFEREE, id, Reveal::Everything).unwrap();
    assert!(table.entry(ann, id).unwrap().workings.effects.contains(&"Tam: nerve 10 → 9".to_owned()));
}
