//! `import` and `export`.

use std::fs;

use houserule::exchange::{Export, TableFormat, import};
use houserule::library::{Files, built_in_names};
use houserule::rules::Rulebook;
use houserule::rules::book::{DefBody, MemoryLibrary};
use houserule::rules::table::{Draw, Table};
use serde_json::Value as Json;

use crate::harness::Desk;

const NOTES: &str = r#"
## Mood
| 2d6 | Mood |
|---|---|
| 5 or less | <sour> & "sly" |
| 6,8 | a \| b * c_d \{1d6} |
| 7 | =1+1 |
| 9+ | {1d4} smiles |

## Meeting (d66)
| | | | |
|---|---|---|---|
| 11-16 | [[Mood]] | 41-46 | -2 |
| 21-26 | a {mood} [ox](#luck) | 51-56 | 2d6+1 |
| 31-36 | – | 61-66 | 1,200 |

## Luck
| d% | Sign | Omen |
|---|---|---|
| 00-49 | crow | |
| 50-99 | é | [[Tide]] |

## Tide
| 2dF | Tide |
|---|---|
| -2 | ebb |
| -1 to 2 | flood |

## Best
| 3d4kh2 | Best |
|---|---|
| 2-6 | low |
| 7-8 | high |

## Hoard
- 25%: {1d2} gems
- 1-in-6: a map
"#;

/// Each outcome with its chance in lowest terms.
fn odds(desk: &Desk, book: &str, table: &str) -> Vec<(String, houserule::rules::RBig)> {
    let json = desk.run(&format!("odds --exact --json -b {book} {table}")).json();
    let number = |json: &Json| json.as_str().unwrap().parse::<houserule::rules::RBig>().unwrap();
    let outcome =
        |outcome: &Json| (outcome["value"].to_string(), number(&outcome["weight"]) / number(&json["denominator"]));
    let mut outcomes: Vec<_> = json["outcomes"].as_array().unwrap().iter().map(outcome).collect();
    outcomes.sort();
    outcomes
}

#[test]
fn export_then_import_keeps_the_odds_of_every_table() {
    let desk = Desk::new().file("notes.md", NOTES);
    let tables = ["mood", "meeting", "luck", "tide", "best", "hoard"];
    let before = tables.map(|table| odds(&desk, "notes.md", table));
    for (index, (format, target)) in
        [("csv", "csv"), ("json", "all.json"), ("markdown", "all.md"), ("foundry", "v13"), ("foundry-v12", "v12.json")]
            .iter()
            .enumerate()
    {
        desk.run(&format!("export tables -b notes.md --format {format} -o {target}")).shows("Wrote 6 tables");
        desk.run(&format!("import {target} -o back{index}.md")).shows("Wrote 6 tables");
        assert_eq!(tables.map(|table| odds(&desk, &format!("back{index}.md"), table)), before, "{format}");
    }
}

/// The die, and what each of its totals gives.
fn by_total(table: &Table) -> Option<(String, Vec<Vec<String>>)> {
    let Draw::Die(die) = &table.draw else { return None };
    let cells = |total: i64| {
        let rows = table.rows.iter().filter(|row| row.key.covers(&total.into()));
        rows.flat_map(|row| &row.cells[1..])
            .map(|cell| {
                if cell.text.contains('{') || !cell.marks.is_empty() { "rolled".into() } else { cell.text.to_string() }
            })
            .collect()
    };
    Some((die.to_string(), (-20..=700).map(cells).collect()))
}

#[test]
fn the_rolled_tables_of_every_built_in_survive_each_format() {
    let tables = |book: &Rulebook| {
        let defs = book.defs.iter().filter_map(|def| {
            if let DefBody::Table(table) = &def.body { Some((def.name.clone(), by_total(table)?)) } else { None }
        });
        defs.collect::<Vec<_>>()
    };
    let mut count = 0;
    for name in built_in_names() {
        let book = Rulebook::load(&Files, std::slice::from_ref(&name), &[]);
        let before = tables(&book);
        for format in [TableFormat::Csv, TableFormat::Json, TableFormat::FoundryV13] {
            let files: Vec<_> = Export::new(&book, &[], format)
                .apart()
                .into_iter()
                .map(|(name, text)| (name, text.into_bytes()))
                .collect();
            if files.is_empty() {
                continue;
            }
            for table in tables(&MemoryLibrary::default().with("back", &import(&files).unwrap().markdown).load("back"))
            {
                assert!(before.contains(&table), "{} of {name} as {format:?}", table.0);
                count += 1;
            }
        }
    }
    assert!(count > 60, "{count}");
}

#[test]
fn exported_text_is_never_a_spreadsheet_formula() {
    let desk =
        Desk::new().file("notes.md", "| d4 | =Sum |\n|--|--|\n| 1 | =1+1 |\n| 2 | @me |\n| 3 | -2+3 |\n| 4 | -2 |\n");
    desk.run("export tables -b notes.md").prints("\"d4\",\"'=Sum\"\n1,\"'=1+1\"\n2,\"'@me\"\n3,\"'-2+3\"\n4,-2\n");
    desk.run("export odds '\"=A1\"'").shows("\"'=A1\",");
}

#[test]
fn a_named_table_brings_those_that_it_links_to() {
    let desk = Desk::new().file("notes.md", NOTES);
    desk.run("export tables -b notes.md Luck").fails("these are 2 tables");
    desk.run("export tables -b notes.md Luck -o luck.json").shows("Wrote 2 tables");
    desk.run("export tables -b notes.md Lock").fails("Did you mean `luck`?");
    desk.run("export tables -b notes.md -o all.pdf").fails("cannot be written as `.pdf`");
}

#[test]
fn no_file_is_named_after_a_windows_device() {
    let headings = ["CON", "Nul. Void", "COM1", "lpt²", "Comet"];
    let notes = headings.map(|heading| format!("# {heading}\n| d2 | X |\n|--|--|\n| 1-2 | a |\n\n")).concat();
    let desk = Desk::new().file("notes.md", notes);
    desk.run("export tables -b notes.md -o out").succeeds();
    let files = std::fs::read_dir(desk.path("out")).unwrap();
    let mut names: Vec<String> = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    assert_eq!(names, ["COM1 table.csv", "CON table.csv", "Comet.csv", "Nul table. Void.csv", "lpt² table.csv"]);
}

#[test]
fn nothing_is_written_over() {
    let desk = Desk::new().file("notes.md", NOTES).file("out/Tide.csv", "mine");
    desk.run("import notes.md -o notes.md").fails("already exists");
    desk.run("export tables -b notes.md -o notes.md").fails("already exists");
    desk.run("export tables -b notes.md -o out").fails("already exists");
    assert_eq!(fs::read_to_string(desk.path("notes.md")).unwrap(), NOTES);
    assert_eq!(fs::read_dir(desk.path("out")).unwrap().count(), 1);
    desk.run("export tables -b notes.md -o out --force").succeeds();
}

#[test]
fn odds_go_out_as_exact_weights() {
    Desk::new()
        .run("export odds 2d2")
        .prints("\"outcome\",\"weight\",\"denominator\",\"chance\"\n2,1,4,0.25\n3,2,4,0.5\n4,1,4,0.25\n");
}

#[test]
fn pasted_text_becomes_a_tidy_table() {
    let tidy = "## Weather\n\n| d6  | Weather       |\n| --- | ------------- |\n| 1–3 | Fair and mild |\n| 4–5 | 2 days’ rain  |\n| 6   | Hail          |\n";
    for pasted in [
        "d6 Weather\n1-3 Fair and mild\n4-5 2 days’ rain\n6 Hail\n",
        "Weather\n1d6 Weather\n1–3. Fair\nand mild\n\n4–5.\n2 days’ rain\n6. Hail\n",
        "Weather\nRoll\tWeather\r\n1-3\tFair and mild\r\n4-5\t2 days’ rain\r\n6\tHail\r\n",
    ] {
        Desk::new().run_with_input("import", pasted).prints(tidy);
    }
}

#[test]
fn pasted_text_may_hold_columns_several_tables_or_bare_entries() {
    let paste = |text: &str| Desk::new().run_with_input("import -", text);
    paste("d2  Beast   Number\n1   cave rat   2d6\n2   ox   1\n").shows("| 1   | cave rat | 2d6    |");
    paste("Beasts\n1 rat, at least\n20 of them\n2 ox\nMoods (d2)\n1 sad\n2 glad\n")
        .shows("rat, at least 20 of them")
        .shows("## Moods\n");
    paste("Names:\nOrm\nTace\nWick\n").shows("## Names").shows("| d3 ").shows("| 3   | Wick");
    paste("2 sour\n3-11 calm\n12 glad\n").succeeds().mentions("could be 2d6");
    paste("").fails("No table was found");
    paste("# Mine\n```rule\nlet a = 1\n```\n").fails("a rulebook already");
}

#[test]
fn characters_go_out_without_their_secrets() {
    let book = "```rule\namend sheet character { secret curse: text = \"moonstruck\" }\n```\n";
    let desk = Desk::new().file("game.md", book);
    desk.run("campaign new game.db -b game.md").succeeds();
    desk.run("export characters -c game.db").fails("no characters yet");
    desk.run(r#"do -c game.db 'add_item(character(name = "Orm *|* <b>", hp = 7), "rope")'"#).succeeds();
    let markdown = desk.run("export characters -c game.db");
    markdown.shows(r"## Orm \*\|\* \<b>").shows("- rope").require(!markdown.stdout.contains("moonstruck"), "no secret");
    let json = |more: &str| {
        serde_json::from_str::<Json>(&desk.run(&format!("export characters -c game.db -f json {more}")).stdout).unwrap()
    };
    let orm = &json("")[0];
    assert_eq!((&orm["hp"], &orm["items"][0]["name"], orm.get("curse")), (&7.into(), &"rope".into(), None));
    assert_eq!(json("--secrets")[0]["curse"], "moonstruck");
}
