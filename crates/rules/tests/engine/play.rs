//! Runs as a table sees them: questions, blanks, secrets, the clock, and the explanation of a roll.

use houserule_rules::{Change, Outcome, Rulebook, Run, Script, SheetId, Value, World};

use crate::{book, compile};

const BOOK: &str = r#"
## Might

| Score | Bonus |
|---|---|
| 1–9 | ? |
| 10+ | +2 |

```rule
sheet hero {
  name: text = "Orm"
  score: number = 12
  tired: number = 1
  age: number
  secret nerve: number = 3
  bonus = might[score].bonus - tired
}
action strike(who: hero) { d20 + who.bonus }
action bargain() { let offer = d6; if ask "Take {offer}?" default yes { offer } else { d4 } }
action tick(who: hero, by = 1) { who.tired += by; after 10 do tick(who) }
action trip(who: hero) { fail "Tripped." }
```
"#;

fn run(book: &Rulebook, world: &World, text: &str, faces: &[i64], answers: &[Value]) -> Run {
    compile(book, text, world).run(Script { faces, answers, ..Script::default() })
}

#[track_caller]
fn value(run: &Run) -> Value {
    match &run.outcome {
        Outcome::Done(value) => value.clone(),
        other => panic!("{other:?}"),
    }
}

fn after(book: &Rulebook, world: &World, text: &str) -> World {
    let run = run(book, world, text, &[], &[]);
    value(&run);
    world.after(&run.changes)
}

fn with_orm() -> (Rulebook, World) {
    let book = book(BOOK);
    let world = after(&book, &World::default(), "hero()");
    (book, world)
}

#[test]
fn a_question_keeps_its_dice_and_is_resumed_by_replay() {
    let (book, world) = with_orm();
    let asked = run(&book, &world, "bargain()", &[5], &[]);
    assert!(matches!(&asked.outcome, Outcome::Asks(question) if question.prompt == "Take 5?"));
    assert_eq!(asked.dice.len(), 1);
    assert_eq!(value(&run(&book, &world, "bargain()", &[5, 2], &[false.into()])), 2.into());
    let refused = run(&book, &world, "bargain()", &[5], &[3.into()]);
    assert!(matches!(&refused.outcome, Outcome::Asks(question) if question.refusal.is_some()));
}

#[test]
fn a_blank_is_asked_once_and_a_field_keeps_its_answer() {
    let (book, world) = with_orm();
    assert_eq!(value(&run(&book, &world, "might[3].bonus + might[4].bonus", &[], &[5.into()])), 10.into());
    let aged = run(&book, &world, "orm.age + 1", &[], &[30.into()]);
    assert_eq!(value(&aged), 31.into());
    assert_eq!(aged.changes, [Change::Set { id: SheetId(1), field: "age".into(), from: None, to: Some(30.into()) }]);
}

#[test]
fn a_roll_names_each_modifier() {
    let (book, world) = with_orm();
    let program = compile(&book, "strike(orm)", &world);
    let lines = program.explain(&program.run(Script { faces: &[13], ..Script::default() }));
    let lines: Vec<_> = lines.iter().map(|line| format!("{}{}", " ".repeat(line.depth.into()), line.text)).collect();
    assert_eq!(lines[..3], ["strike(Orm) = 14", " 1d20: 13", " +1 from who.bonus"]);
    assert!(
        lines.contains(&"  -1 from tired".to_owned()) && lines.contains(&"  +2 from might[score].bonus".to_owned()),
        "{lines:?}"
    );
}

#[test]
fn a_shared_name_means_the_first_argument_s_own() {
    let book = crate::rules(
        "sheet who { name: text }\nsheet thing { name: text = \"Torch\"\n holder: who }\nrule held(by: who, it: thing) { it.holder.name }",
    );
    let world =
        after(&book, &World::default(), "thing(holder = who(name = \"Orm\")); thing(holder = who(name = \"Tam\"))");
    assert_eq!(value(&run(&book, &world, "held(tam, torch) + held(orm, \"torch\")", &[], &[])), "TamOrm".into());
}

#[test]
fn only_calls_that_depend_on_their_arguments_alone_are_remembered() {
    let book = crate::book(
        "## Gift\n\n| Name | Size |\n|---|---|\n| purse | {d100} |\n\n```rule
sheet pot { coins: number = 0 }
rule slow(x) { sum([i for i in 1..20]) - 210 + x }
rule peek(of) { slow(of.coins) }
rule open(source) { slow(source[\"purse\"].size) }
rule asked() { slow(ask \"How many?\" default 0) }
```",
    );
    let world = World::default();
    let text = "let p = pot(); let before = peek(p); p.coins = 7; [before, peek(p), open(gift), open(gift), asked(), asked(), slow(9), slow(9)]";
    let program = compile(&book, text, &world);
    let run =
        program.run(Script { faces: &[3, 4], answers: &[5.into(), 6.into()], untraced: true, ..Script::default() });
    assert_eq!(value(&run).quoted(), "[0, 7, 3, 4, 5, 6, 9, 9]");
}

#[test]
fn secrets_are_noticed() {
    let (book, world) = with_orm();
    assert!(!run(&book, &world, "orm.score", &[], &[]).touched_secret);
    assert!(run(&book, &world, "orm[\"ner\" + \"ve\"]", &[], &[]).touched_secret);
    let dice = run(&book, &world, "secret d6 + d6", &[1, 2], &[]).dice;
    assert_eq!([dice[0].secret, dice[1].secret], [true, false]);
}

#[test]
fn the_clock_runs_what_is_due() {
    let (book, world) = with_orm();
    let world = after(&book, &world, "after 5 do tick(orm, by = 10); after 7 do tick(orm, by = 10)");
    assert_eq!(world.schedule.len(), 1);
    let later = after(&book, &world, "advance 30");
    // At 7, 17 and 27.
    assert_eq!(
        (later.now, later.schedule[0].at, &later.sheets[&SheetId(1)].fields["tired"]),
        (30, 37, &Value::Int(13))
    );
    assert!(after(&book, &later, "remove orm").schedule.is_empty());

    let failed = run(&book, &after(&book, &later, "after 1 do trip(orm)"), "advance 5", &[], &[]);
    assert_eq!((failed.failed_event.unwrap().action.as_str(), failed.changes.len()), ("trip", 0));
}

#[test]
fn parts_of_variables_and_sheets_are_changed_in_place() {
    let (book, world) = with_orm();
    let result = |text| value(&run(&book, &world, text, &[], &[])).quoted();
    assert_eq!(
        result("var r = {a: [1, 2]}; let old = r; r.a[2] += 5; r[\"b\"] += 1; [old, r]"),
        "[{a: [1, 2]}, {a: [1, 7], b: 1}]"
    );
    assert_eq!(result("let party = [orm]; party[1].tired = 4; orm.bonus"), "-2");
    assert_eq!(result("var x = 1; x + if yes { x = 5; 1 } else { 0 }"), "2");
}
