//! Books as referees keep them: vaults, sites, CSV files and spreadsheets.

use std::io::{Cursor, Write};

use crate::harness::{Desk, rules};

const CLEAN: &str = "d6,Find,Worth\n1-3,\"comb, bent\",5\n4-5,mötley,\"1,200\"\n6,ring,2d6\n";

#[track_caller]
fn rolls_finds(desk: &Desk, book: &str) {
    desk.run(&format!("roll -b {book} -q --dice 2 'roll(finds).find'")).prints("comb, bent\n");
    desk.run(&format!("roll -b {book} -q --dice 5 'roll(finds).worth + 1'")).prints("1201\n");
    desk.run(&format!("check {book}")).prints("No faults.\n");
}

#[test]
fn a_csv_file_reads_the_same_however_it_was_saved() {
    let with =
        |separator: &str| "d6;Find;Worth\n1-3;comb, bent;5\n4-5;mötley;1,200\n6;ring;2d6\n".replace(';', separator);
    let utf16 = [0xfeff].into_iter().chain(with("\t").encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let saved: [Vec<u8>; _] = [
        CLEAN.into(),
        with(";").into(),
        with("\t").into(),
        with(" | ").into(),
        format!("sep=;\n{}", with(";")).into(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        format!("\u{feff}{CLEAN}").into(),
        utf16,
        "Worth,Find,d6\n5,\"comb, bent\",1-3\n1200,mötley,4-5\n7,ring,6\n".into(),
        CLEAN.replace("d6,Find,Worth", "D6,FIND,WORTH").into(),
        CLEAN.replace('\n', "\n,,\n\n").into(),
        CLEAN.replace('\n', ",,\n").into(),
        format!("Things found,,\nKept by,Orm,\n\n{CLEAN}").into(),
        format!("# Finds, by Orm\n{}", with("\t").replacen("d6", "INDEX", 1)).into(),
    ];
    for bytes in saved {
        rolls_finds(&Desk::new().file("Finds.CSV", bytes), "Finds.CSV");
    }
}

#[test]
fn a_lookup_in_a_csv_file_keeps_its_numbers() {
    for text in [
        "Item,Cost,Weight\naxe,1400,0.5\n",
        "Item;Cost;Weight\naxe;1.400;0,5\n",
        "Gear,Figures,\nItem,Cost,Weight\naxe,1400,0.5\n",
    ] {
        Desk::new()
            .file("gear.csv", text)
            .run(r#"roll -b gear.csv -q 'gear["axe"].cost * gear["axe"].weight'"#)
            .prints("700\n");
    }
}

#[test]
fn a_csv_file_needs_no_header() {
    Desk::new()
        .file("omens.csv", "1-2|crow\n3|smoke, far off\n4|bell\n")
        .run("roll -b omens.csv -q --dice 3 omens")
        .prints("smoke, far off\n");
}

#[test]
fn a_fault_in_a_csv_file_points_at_its_line() {
    let desk = Desk::new().file("finds.csv", "Title\n\nd6,Find\n\n3-Jan,comb\n4-6,ring\n");
    desk.run("roll -b finds.csv finds").fails("`3-Jan` is a date").mentions("finds.csv:5");
    desk.run("import finds.csv").fails("is a date");
    for text in ["Level,Find\n3-Jan,comb\n4-6,ring\n7,map\n", "3-Jan,comb\n4-6,ring\n7,map\n"] {
        Desk::new().file("finds.csv", text).run("check finds.csv").fails("`3-Jan` is a date");
    }
}

#[test]
fn text_in_another_encoding_is_refused_with_advice() {
    Desk::new()
        .file("finds.csv", b"d2,Find\n1,m\xf6tley\n2,ring\n")
        .run("list -b finds.csv")
        .fails("is not UTF-8 text. Save it again");
}

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A cell is a number, `@` and a day's number for a date, or else text.
fn xlsx(rows: &[[&str; 3]]) -> Vec<u8> {
    let cell = |(column, cell): (char, &&str), row: usize| match (cell.strip_prefix('@'), cell.parse::<f64>()) {
        (Some(day), _) => format!(r#"<c r="{column}{row}" s="1"><v>{day}</v></c>"#),
        (_, Ok(_)) => format!(r#"<c r="{column}{row}"><v>{cell}</v></c>"#),
        _ => format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{cell}</t></is></c>"#),
    };
    let row = |(number, row): (usize, &[&str; 3])| {
        format!(r#"<row r="{number}">{}</row>"#, ('B'..).zip(row).map(|each| cell(each, number)).collect::<String>())
    };
    let sheet =
        format!("<worksheet><sheetData>{}</sheetData></worksheet>", (3..).zip(rows).map(row).collect::<String>());
    let relationship = |kind: &str, target: &str| {
        format!(
            r#"<Relationships><Relationship Id="r1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    zipped(&[
        ("_rels/.rels", &relationship("officeDocument", "xl/workbook.xml")),
        (
            "xl/workbook.xml",
            r#"<workbook xmlns:r="r"><sheets><sheet name="Finds" sheetId="1" r:id="r1"/></sheets></workbook>"#,
        ),
        ("xl/_rels/workbook.xml.rels", &relationship("worksheet", "worksheets/sheet1.xml")),
        ("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="16"/></cellXfs></styleSheet>"#),
        ("xl/worksheets/sheet1.xml", &sheet),
    ])
}

const CELLS: [[&str; 3]; 4] =
    [["d6", "Find", "Worth"], ["1-3", "comb, bent", "5"], ["4-5", "mötley", "1200"], ["6", "ring", "2d6"]];

#[test]
fn each_worksheet_is_a_table() {
    rolls_finds(&Desk::new().file("hoard.xlsx", xlsx(&CELLS)), "hoard.xlsx");
    let cell = |cell: &&str| {
        format!(r#"<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>"#)
    };
    let rows: String = CELLS
        .iter()
        .map(|row| format!("<table:table-row>{}</table:table-row>", row.iter().map(cell).collect::<String>()))
        .collect();
    let content = format!(
        r#"<office:document-content><office:body><office:spreadsheet><table:table table:name="Sheet1">{rows}</table:table></office:spreadsheet></office:body></office:document-content>"#
    );
    let ods = zipped(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ]);
    rolls_finds(&Desk::new().file("finds.ods", ods), "finds.ods");
}

#[test]
fn a_spreadsheet_says_what_is_wrong_with_it() {
    let mut cells = CELLS;
    cells[1][0] = "@46390";
    let desk = Desk::new().file("hoard.xlsx", xlsx(&cells)).file("broken.xlsx", "d6,Find");
    desk.run("roll -b hoard.xlsx finds")
        .fails("`2027-01-03` is a date: a spreadsheet has probably turned a range into it");
    desk.run("list -b broken.xlsx").fails("cannot be read as a spreadsheet");
}

fn vault() -> Desk {
    Desk::new()
        .file("vault/Wilds/Road.md", "---\ntags: [road]\n---\n| `dice: d2` | Meeting |\n|--|--|\n| 1 | `dice: 1d4` [[Mood|cross]] `dice: [[Beasts^small]]` |\n| 2 | [[Nowhere]] |\n")
        .file("vault/Mood.md", "1. sleepy\n2. angry\n3. sad\n")
        .file("vault/Beasts.md", "- rat\n- bat\n\n^small\n\nBigger:\n\n- ox\n- elk\n\n^big\n")
        .file("vault/Broken.md", "| d6 | Thing |\n|--|--|\n| 1 | a |\n| 2 | b |\n| three | c |\n| four | d |\n")
        .file("vault/Latin.md", b"caf\xe9")
        .file("vault/.trash/Mood.md", "1. x\n2. y\n3. z\n")
        .file("vault/_site/Mood.md", "1. x\n2. y\n3. z\n")
        .file("vault/Finds.csv", CLEAN)
}

#[test]
fn a_vault_rolls_through_its_links_past_notes_that_cannot_be_read() {
    let desk = vault();
    desk.run("roll -b vault -q --dice 1,3,2,1 Road").prints("3 angry rat\n");
    desk.run("roll -b vault -q --dice 2 Road").prints("Nowhere\n");
    desk.run("roll -b vault Broken").fails("`three` is not a roll");
    desk.run("roll -b vault Latin").fails("not UTF-8");
    desk.run("list -b vault").shows("1d3, 3 rows, numbered list, die from the keys").shows("could not be read");
}

#[test]
fn importing_a_vault_keeps_its_links() {
    let desk = vault();
    desk.run("import vault -o tidy.md").shows("Wrote 5 tables").mentions("Broken is left out").mentions("Latin.md");
    desk.run("roll -b tidy.md -q --dice 1,3,2,1 Road").prints("3 angry rat\n");
}

#[test]
fn a_folder_never_runs_without_some_of_its_rules() {
    Desk::new()
        .file("book/a.md", "# A")
        .file("book/b.md", b"caf\xe9\n```rule\nlet a = 1\n```\n")
        .run("list -b book")
        .fails("not UTF-8");
}

#[test]
fn extends_stays_inside_the_folder_of_its_book() {
    let desk = Desk::new().file("private.md", rules("let a = 1")).file("game/base.md", rules("let a = 2"));
    desk.write("game/mine.md", rules("extends base"));
    desk.run("roll -b game/mine.md -q a").prints("2\n");
    for name in ["../private.md", "../absent.md", desk.path("private.md").to_str().unwrap()] {
        desk.write("game/mine.md", rules(&format!("extends {name:?}")));
        desk.run("roll -b game/mine.md a").fails("outside this book's folder");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(desk.path("private.md"), desk.path("game/link.md")).unwrap();
        desk.write("game/mine.md", rules("extends link"));
        desk.run("roll -b game/mine.md a").fails("outside this book's folder");
        desk.write("game/mine.md", "");
        desk.run("roll -b game -q a").prints("2\n");
    }
}

#[test]
fn a_book_that_is_missing_or_too_large_says_so() {
    let desk = Desk::new().file("huge.md", vec![b'a'; (8 << 20) + 1]).file("empty/picture.png", "");
    desk.run("list -b huge.md").fails("larger than 8 MiB");
    desk.run("list -b empty").fails("holds no Markdown");
    desk.run("list -b holms").fails("Did you mean `holmes`?");
}
