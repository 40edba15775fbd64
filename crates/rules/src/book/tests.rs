use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::syntax;

/// Lines that start with neither `#` nor `|` are rules.
fn markdown(lines: &str) -> String {
    let line = |line: &str| match line.trim() {
        heading if heading.starts_with('#') => format!("\n{heading}\n\n"),
        row if row.starts_with('|') => format!("{row}\n"),
        "" => String::new(),
        rule => format!("\n```rule\n{rule}\n```\n"),
    };
    lines.replace("TABLE", "| d2 | Result |\n|-|-|\n| 1 | a |\n| 2 | b |").lines().map(line).collect()
}

/// The last book is the one asked for.
fn load(books: &[(&str, &str)]) -> Rulebook {
    let library =
        books.iter().fold(MemoryLibrary::default(), |library, (name, text)| library.with(name, &markdown(text)));
    library.load(books[books.len() - 1].0)
}

#[track_caller]
fn clean(books: &[(&str, &str)]) -> Rulebook {
    let book = load(books);
    assert_eq!(book.faults, []);
    book
}

#[track_caller]
fn set(book: &Rulebook, settings: &[(&str, &str)]) -> Rulebook {
    let book = book
        .with_settings(&settings.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect::<Vec<_>>());
    assert_eq!(book.faults, []);
    book
}

#[track_caller]
fn def<'a>(book: &'a Rulebook, name: &str) -> &'a Def {
    match book.resolve(name, book.top()) {
        Meaning::Def(id) => book.def(id),
        other => panic!("{name}: {other:?}"),
    }
}

/// The sections of a name's definition and of those beneath it.
fn layers(book: &Rulebook, name: &str) -> Vec<String> {
    let chain = book.layers(def(book, name));
    chain.map(|def| book.section(def.section).name.to_string()).collect()
}

fn off(book: &Rulebook) -> Vec<&str> {
    book.names(book.top())
        .into_iter()
        .filter(|name| matches!(book.resolve(name, book.top()), Meaning::Off(_)))
        .collect()
}

fn fields(book: &Rulebook, kind: &str) -> Vec<Arc<Field>> {
    book.kind(book.kind_named(kind).unwrap()).fields.clone()
}

fn field_names(book: &Rulebook, kind: &str) -> String {
    fields(book, kind).iter().map(|field| field.name.as_str()).collect::<Vec<_>>().join(" ")
}

fn holds(book: &Rulebook, condition: &str) -> Option<bool> {
    book.fold(&syntax::parse_expression(condition, Span::NOWHERE, &mut Vec::new()).unwrap(), book.top())
}

#[test]
fn parents_come_first_and_once_and_the_shelf_makes_them_again() {
    let book = clean(&[("a", "let a = 1"), ("b", "extends a"), ("c", "extends a"), ("d", "extends b\nextends c")]);
    for book in [&book, &Rulebook::load(&book.shelf, &book.shelf.named, &[])] {
        let names: Vec<_> = book.books.iter().map(|book| (book.name.as_str(), book.is_named)).collect();
        assert_eq!(names, [("core", false), ("a", false), ("b", false), ("c", false), ("d", true)]);
    }
}

#[test]
fn replacements_stack_and_skip_what_is_off() {
    let book = clean(&[
        ("a", "# Early\nreplace action f() { base.f() }\n# First\nplayer action f() { 1 }"),
        ("b", "extends a\n# Late\nreplace action f(extra = 0) { base.f() }"),
    ]);
    assert_eq!(layers(&book, "f"), ["late", "early", "first"]);
    assert!(matches!(def(&book, "f").body, DefBody::Routine { for_players: true, .. }));
    assert_eq!(layers(&set(&book, &[("early", "off")]), "f"), ["late", "first"]);
    assert_eq!(layers(&set(&book, &[("Late", "OFF")]), "f"), ["early", "first"]);
    assert_eq!(off(&set(&book, &[("first", "off")])), ["f"]);
}

#[test]
fn an_amendment_changes_only_its_rows_while_it_is_on() {
    let book = clean(&[("a", "# Mood\nTABLE"), ("b", "extends a\n# Amend: Mood\n| d2 | Result |\n|-|-|\n| 2 | c |")]);
    let results = |book: &Rulebook| match &def(book, "mood").body {
        DefBody::Table(table) => table.rows.iter().map(|row| row.cells[1].text.as_str()).collect::<String>(),
        other => panic!("{other:?}"),
    };
    assert_eq!(results(&book), "ac");
    assert_eq!(results(&set(&book, &[("amend_mood", "off")])), "ab");
    assert_eq!(off(&set(&book, &[("mood", "off")])), ["mood"]);
}

#[test]
fn core_and_plain_notes_are_shadowed_only_for_the_books_above() {
    let book = load(&[
        ("core", "rule f() { 1 }"),
        ("a", "rule f() { 2 }\nrule mood() { 3 }"),
        ("notes", "# Mood\nTABLE"),
        ("b", "extends a\nextends notes"),
    ]);
    assert_eq!((book.has_errors(), book.faults.len()), (false, 2));
    let home = |name, from| match book.resolve(name, BookId(from)) {
        Meaning::Def(id) => Some(book.def(id).book.0),
        _ => None,
    };
    assert_eq!(
        [home("f", 0), home("f", 3), home("mood", 0), home("mood", 1), home("mood", 3)],
        [Some(0), Some(1), None, Some(1), Some(2)]
    );
}

#[test]
fn mistakes_in_layering_are_named() {
    let under =
        "rule f(a, b = 1) { a }\nsheet s { hp: number }\noption toll from [\"copper\"] = \"copper\"\n# Mood\nTABLE";
    for (text, expected) in [
        ("rule f(a) { 2 }", "write `replace rule f`"),
        ("# Mood\nTABLE", "`Replace:` or `Amend:`"),
        ("# Replace: Moods\nTABLE", "Did you mean `mood`?"),
        ("replace rule g() { 2 }", "no rule called `g` to replace"),
        ("replace action f(a, b = 1) { 2 }", "`f` is a rule, so an action cannot"),
        ("replace rule f(b, a) { 2 }", "Start with `f(a, b)`"),
        ("replace rule f(a, b = 1, c) { 2 }", "may leave out `c`"),
        ("sheet s { }", "`amend sheet s`"),
        ("sheet t extends s { hp: number }", "already has a field `hp`"),
        ("amend sheet s { replace xp = 1 }", "no field `xp` to replace"),
        ("sheet t extends u { }\nsheet u extends t { }", "would extend itself"),
        ("sheet t extends v { }", "no sheet called `v`"),
        ("set toll = \"gold\"", "Choose \"copper\""),
        ("set moods = off", "Did you mean `mood`?"),
        ("set mood = 3", "either `on` or `off`"),
        ("set [Q] = off", "No heading has the tag [Q]"),
        ("# A\nset b = off\n# B\nset a = off", "keep switching each other off"),
        ("extends mine", "would extend itself"),
        ("extends nothing", "no book called `nothing`"),
    ] {
        let book = load(&[("under", under), ("mine", &format!("extends under\n{text}"))]);
        let messages: Vec<_> = book.faults.iter().map(|fault| fault.to_string()).collect();
        assert!(book.has_errors() && messages.len() == 1 && messages[0].contains(expected), "{text}: {messages:?}");
    }
}

#[test]
fn stacks_of_books_and_sheets_are_limited() {
    let books: Vec<_> = (0..40)
        .map(|n| (format!("b{n}"), if n == 0 { String::new() } else { format!("extends b{}", n - 1) }))
        .collect();
    let books: Vec<_> = books.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    clean(&books[..32]);
    assert!(load(&books[..33]).faults[0].message.contains("more than 32 books"));
    let sheets: String = (0..200).map(|n| format!("sheet s{n} extends s{} {{ }}\n", n + 1)).collect();
    assert!(load(&[("a", &sheets)]).faults[0].message.contains("more than 32 sheets"));
}

#[test]
fn repeated_headings_are_qualified_then_numbered() {
    let book = clean(&[(
        "a",
        "# Cave\n## Tables\n### Loot\nTABLE\n# Town\n## Loot\nTABLE\n# Sea\n## Tables\n### Loot\nTABLE\n## Fish\nTABLE\n## Fish\nTABLE",
    )]);
    let names: Vec<_> = book.defs.iter().map(|def| def.name.as_str()).collect();
    assert_eq!(names, ["cave_loot", "town_loot", "sea_loot", "fish_1", "fish_2"]);
    assert!(matches!(book.resolve("loot", book.top()), Meaning::Ambiguous(names) if names.len() == 3));
    assert!(matches!(book.table_by_heading("FISH"), Meaning::Ambiguous(_)));
    assert!(matches!(book.table_by_heading("fish[1]"), Meaning::Unknown));
    assert_eq!(off(&set(&book, &[("town_loot", "off")])), ["town_loot"]);
}

#[test]
fn a_section_beats_its_tag_and_a_higher_setting_beats_a_lower() {
    let book = clean(&[
        (
            "a",
            "set [P] = off\nset two = on\nset toll = 2\noption toll = 1\n# One [P]\n## Under\n# Two [p]\n# Preset\nset three = off\n# Three",
        ),
        ("b", "extends a\nset toll = 3"),
    ]);
    let states = |book: &Rulebook| {
        ["one", "a.under", "two", "three", "[P]"].map(|name| holds(book, &format!("on({name})")).unwrap())
    };
    assert_eq!(states(&book), [false, false, true, false, false]);
    assert_eq!(
        states(&set(&book, &[("[p]", "on"), ("two", "off"), ("preset", "off")])),
        [true, true, false, true, true]
    );
    let toll = |book: &Rulebook| book.switches().into_iter().find(|switch| switch.name == "toll").unwrap().value;
    assert_eq!([toll(&book), toll(&set(&book, &[("toll", "1,200")]))], [Value::Int(3), Value::Int(1200)]);
    let folded = ["on(one) and x", "on(two) and x", "on(two) or x", "not on(one)", "x and on(one)"]
        .map(|text| holds(&book, text));
    assert_eq!(folded, [Some(false), None, Some(true), Some(true), None]);
}

#[test]
fn a_heading_over_a_setting_does_not_take_it_from_the_book_beneath() {
    let book = clean(&[("a", "# Loads\nlet limit = 1"), ("b", "extends a\n# Loads\nset loads = off\nlet mine = 2")]);
    assert_eq!(off(&book), ["limit"]);
    let names: Vec<_> = book.switches().into_iter().map(|switch| (switch.name, switch.value)).collect();
    assert_eq!(names, [("a.loads".into(), false.into()), ("loads".into(), true.into())]);
}

#[test]
fn what_needs_a_missing_name_is_off_unless_it_is_guarded() {
    let book = clean(&[(
        "a",
        "sheet hero { hp: number rolls tire(self); toil = fatigue + 1; replace hp = 2 }
        sheet mule { fatigue: number }
        rule direct() { weariness }
        rule indirect() { direct() + indirect() }
        rule guarded(who: hero) { if on(resting) and who.fatigue > 0 { direct() } else { on(resting) and direct() } }
        rule shadowing(weariness) { [direct for direct in weariness] }
        rule by_field(who: hero) { who.toil }
        rule by_any_field(who) { who.toil }
        rule by_argument() { hero(fatigue = 1) }
        rule by_type(who: sleeper) { 1 }
        rule other_sheet(who: mule) { who.fatigue }
        expect direct() == 1
        # Omen
        | d1 | Result |\n|-|-|\n| 1 | {weariness} days |
        # Resting
        let weariness = 1
        rule tire(who) { 1 }
        amend sheet hero { fatigue: number }
        sheet sleeper extends hero { }",
    )]);
    assert_eq!((off(&book).len(), field_names(&book, "hero")), (0, "hp toil fatigue".into()));
    let book = set(&book, &[("resting", "off")]);
    assert_eq!(
        off(&book).join(" "),
        "by_any_field by_argument by_field by_type direct indirect omen sleeper tire weariness"
    );
    assert_eq!((field_names(&book, "hero"), fields(&book, "hero")[0].rolls.is_some()), ("hp".into(), false));
    assert_eq!(book.field_off("toil"), Some("It needs `fatigue`. The section `resting` is switched off."));
    assert!(!book.expectations[0].is_on && book.kind_named("sleeper").is_none());
}

#[test]
fn a_replaced_field_keeps_its_place_and_marks_and_rests_on_the_amended_parent() {
    let book = clean(&[
        (
            "a",
            "sheet orc extends being { tusks: number; replace ac = base.ac + 1 }\nsheet being { secret ac = 9 rolls d6; hp: number = 1 }",
        ),
        ("b", "extends a\namend sheet being { replace ac = base.ac - 1; replace hp = 4; luck: number }"),
    ]);
    assert_eq!(field_names(&book, "orc"), "ac hp luck tusks");
    let [ac, hp, ..] = &fields(&book, "orc")[..] else { panic!() };
    let books: Vec<_> =
        std::iter::successors(Some(ac), |field| field.beneath.as_ref()).map(|field| field.book.0).collect();
    assert_eq!(books, [1, 2, 1]);
    assert!(ac.is_secret && ac.rolls.is_some() && ac.kind.is_none() && hp.kind == Some(TypeName::Number));
}

#[test]
fn links_lead_to_headings_notes_and_blocks() {
    struct Vault;
    impl Library for Vault {
        fn open(&self, name: &str, _: Option<&BookText>) -> Result<BookText, String> {
            let file = |(path, text): (&str, &str)| crate::FileText { path: path.into(), text: markdown(text).into() };
            let mut files = [
                ("v/Door.md", "# Mood (d2)\nTABLE\n# Sign\nTABLE"),
                ("v/wild/Wild Beast.md", "TABLE"),
                ("v/Sea.md", "# Mood\nTABLE"),
            ]
            .map(file);
            files[2].text = format!("{}\n^tide\n", files[2].text).into();
            Ok(BookText {
                id: name.into(),
                name: name.into(),
                files: if name == CORE { Vec::new() } else { files.into() },
            })
        }
    }
    let book = Rulebook::load(&Vault, &["v".into()], &[]);
    let follow = |target| book.linked_table(target, book.top(), book.defs[1].span).map(|id| book.def(id).name.as_str());
    for (target, table) in [
        ("#mood-d2", "door_mood"),
        ("Mood", "door_mood"),
        ("Sea.md#Mood", "sea_mood"),
        ("Sea#^tide", "sea_mood"),
        ("wild/Wild%20Beast.md", "wild_beast"),
    ] {
        assert_eq!(follow(target), Some(table), "{target}");
    }
    assert_eq!(["Door", "Sea#Sign", "https://example.org/Sea#Mood", "#"].map(follow), [None; 4]);
}

#[test]
fn a_repeated_heading_hides_a_table_beneath_but_no_rule() {
    let book = clean(&[
        ("a", "rule fish() { 1 }\n# Loot\nTABLE"),
        ("b", "extends a\n# Loot\nTABLE\n# Loot\nTABLE\n# Fish\nTABLE\n# Fish\nTABLE"),
    ]);
    assert!(matches!(book.resolve("loot", book.top()), Meaning::Ambiguous(_)));
    assert_eq!(def(&book, "fish").body.noun(), "rule");
}

/// Sound in any order.
const SECTIONS: [&str; 16] = [
    "let limit = 3\noption hard = on",
    "rule toll(n = limit) { if hard { n * 2 } else { n } }",
    "replace rule toll(n = 1) { base.toll(n) + roll(omen).result }",
    "replace rule toll(n = 2) { if on(s0) and limit > n { limit } else { n } }",
    "replace let limit = base.limit + 1",
    "## Omen\n| d1 | Result |\n|-|-|\n| 1 | {toll()} |",
    "## Amend: Omen\n| d1 | Extra |\n|-|-|\n| 1 | {limit} |",
    "sheet hero { hp: number = limit rolls toll(hp); guard = hp + 1 }",
    "sheet elf extends hero { replace guard = base.guard + toil; pal: hero = none }",
    "amend sheet hero { toil: number from [limit] = 0; replace hp = 2 }",
    "amend sheet elf { replace toil rolls rest(self); song = self.pal.guard }",
    "action rest(who: hero) { who.toil = 0; after limit do rest(who) }",
    "action muster() { [hero(toil = 1), elf()] }",
    "rule spent() { [who.toil for who in all(hero) if who is elf] }",
    "amend sheet world { hour: number = limit }\nsheet world { }",
    "rule late() { not on(s14) or world.hour > 2 }\nexpect late()",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_switched_off_the_rest_compiles(
        order in Just(Vec::from_iter(0..SECTIONS.len())).prop_shuffle(),
        off in prop::collection::vec(0..SECTIONS.len(), 0..4),
    ) {
        let mut text: String = off.iter().map(|index| format!("set s{index} = off\n")).collect();
        text.extend(order.iter().map(|index| format!("# S{index}\n{}\n", SECTIONS[*index])));
        let book = load(&[("a", &text)]);
        let faults: Vec<_> = book.faults_without_running().iter().map(|fault| fault.render(&book.sources, "", false)).collect();
        prop_assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}
