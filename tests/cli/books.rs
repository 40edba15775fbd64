//! The built-in books, and the books in `tests/books` that test them.

use houserule::library::{Files, built_in_names};
use houserule::rules::book::{Switch, SwitchKind};
use houserule::rules::{Rulebook, Value};

use crate::harness::{CHECKOUT, entries, run};

const BUILT_IN: [&str; 8] =
    ["bishop", "chapter-one", "core", "dark-dungeons", "dcc", "hammercrawl", "holmes", "pandemonium"];

#[track_caller]
fn assert_checks_clean(book: &str) {
    let ran = run(&format!("check {}", shell_words::quote(book)));
    ran.shows("No faults.").shows(" held.");
}

/// Each other value of each of the book's own switches.
fn flips(book: &Rulebook) -> Vec<(String, String)> {
    let is_own = |switch: &Switch| match switch.kind {
        SwitchKind::Section { id, .. } => book.section(id).book == book.top(),
        SwitchKind::Option(_) | SwitchKind::Tag => true,
    };
    let other_values = |switch: Switch| {
        let others: Vec<Value> = switch.choices.into_iter().filter(|choice| *choice != switch.value).collect();
        others.into_iter().map(move |choice| (switch.name.clone(), Switch::spelt(&choice)))
    };
    book.switches().into_iter().filter(is_own).flat_map(other_values).collect()
}

fn assert_any_switch_can_be_flipped(name: &str) {
    let book = Rulebook::load(&Files, &[name.into()], &[]);
    let flips = flips(&book);
    assert!(flips.len() > 10, "{flips:?}");
    let mut faults = Vec::new();
    for (switch, value) in flips {
        let flipped = book.with_settings(&[(switch.clone(), value.clone())]);
        let found = flipped.faults.iter().cloned().chain(flipped.compile_faults()).find(|fault| fault.is_error());
        faults.extend(
            found.map(|fault| format!("--set {switch}={value}\n{}", fault.render(&flipped.sources, "", false))),
        );
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

macro_rules! test_books {
    ($($module:ident: $name:literal),*) => {$(
        mod $module {
            #[test]
            fn checks_clean() {
                super::assert_checks_clean($name);
            }

            #[test]
            fn passes_its_test_book() {
                super::assert_checks_clean(&format!("{}/tests/books/{}", super::CHECKOUT, $name));
            }

            #[test]
            fn compiles_with_any_switch_flipped() {
                super::assert_any_switch_can_be_flipped($name);
            }
        }
    )*};
}

test_books!(
    bishop: "bishop", chapter_one: "chapter-one", core: "core", dark_dungeons: "dark-dungeons",
    dcc: "dcc", hammercrawl: "hammercrawl", holmes: "holmes", pandemonium: "pandemonium"
);

/// An `expect` line cannot hear what is said.
#[test]
fn a_new_level_in_bishop_tells_the_mix_of_classes() {
    let level_up = r#"let who = new_character(1, "thief", "Pip", "human"); who.xp = 50; level_up(who, "warrior")"#;
    run(&format!("roll -b bishop --seed 1 '{level_up}'")).shows("Pip is now thief 1, warrior ½.");
}

#[test]
fn no_book_is_left_untested() {
    let mut names = built_in_names();
    names.sort();
    assert_eq!(names, BUILT_IN);
    for folder in entries(format!("{CHECKOUT}/tests/books")) {
        if !BUILT_IN.iter().any(|name| folder.ends_with(name)) {
            assert_checks_clean(folder.to_str().unwrap());
        }
    }
}
