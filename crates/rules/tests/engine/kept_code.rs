//! Code that a rulebook keeps from one run to the next must never answer for other code.

use houserule_rules::syntax::parse_expression;
use houserule_rules::{FileId, Goal, Outcome, Rng, Rulebook, SheetId, Span, Value, World};

use crate::{compile, rules};

/// Every text is given the same place.
fn value(book: &Rulebook, world: &World, text: &str, sheet: u32, rolled: bool) -> String {
    let expr = parse_expression(text, Span::new(FileId::TYPED, 0..0), &mut Vec::new()).unwrap();
    let bindings = &[("self".into(), Value::Sheet(SheetId(sheet)))];
    let program = book.compile(Goal::Code { expr: &expr, home: book.top(), bindings, rolled }, world).unwrap();
    match program.roll(&mut Rng::from_seed(1)).outcome {
        Outcome::Done(value) => value.to_string(),
        other => panic!("{text}: {other:?}"),
    }
}

#[test]
fn kept_code_follows_the_text_the_sheet_and_its_kind() {
    let book = rules("let legs = 0\nsheet mule { legs: number = 4 }\nsheet cart { wheels: number = 2 }");
    let empty = World::default();
    let made = compile(&book, "mule(); mule(legs = 3); cart()", &empty).roll(&mut Rng::from_seed(1));
    let world = empty.after(&made.changes);
    for _ in 0..2 {
        assert_eq!([1, 2, 3].map(|sheet| value(&book, &world, "legs", sheet, false)), ["4", "3", "0"]);
        assert_eq!(value(&book, &world, "legs + 1", 1, false), "5");
        assert_eq!([false, true].map(|rolled| value(&book, &world, "dice(3d1)", 1, rolled)), ["3d1", "3"]);
    }
}
