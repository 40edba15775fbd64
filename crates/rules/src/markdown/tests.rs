use proptest::prelude::*;

use super::*;

pub fn document(markdown: &str) -> Document {
    read(FileId(0), "notes/Swamp.md", markdown)
}

pub fn tables(markdown: &str) -> Vec<Arc<Table>> {
    let parts = document(markdown).sections.into_iter().flat_map(|section| section.parts);
    parts.filter_map(|part| if let PartKind::Table { table, .. } = part.kind { Some(table) } else { None }).collect()
}

fn titles(markdown: &str) -> Vec<String> {
    tables(markdown).iter().map(|table| table.title.to_string()).collect()
}

const TABLE: &str = "| d2 | Find |\n|---|---|\n| 1 | comb |\n| 2 | ring |\n";

#[test]
fn a_heading_gives_its_role_title_and_tags() {
    let document = document("intro\n\n## Amend: Heavy *Loads* (d6) [P] [Screen] ##\ntext\n\nUnderlined\n---\n");
    let [top, loads, underlined] = &document.sections[..] else { panic!("{document:?}") };
    assert_eq!((top.level, top.title.as_str()), (0, "Swamp"));
    assert_eq!((loads.level, loads.role, loads.title.as_str()), (2, Role::Amend, "Heavy Loads"));
    assert_eq!(loads.heading, "Amend: Heavy Loads (d6) [P] [Screen]");
    assert_eq!(loads.tags, ["P", "Screen"]);
    assert_eq!((underlined.level, underlined.title.as_str()), (2, "Underlined"));
}

#[test]
fn a_bare_die_leaves_a_title_only_over_a_rolled_table() {
    assert_eq!(titles(&format!("# 1d2 Finds\n{TABLE}# Loot - d2\n{TABLE}")), ["Finds", "Loot"]);
    assert_eq!(titles(&format!("# Finds (roll twice)\n{TABLE}# Loot (d2 + luck)\n{TABLE}")), ["Finds", "Loot"]);
    assert_eq!(document("# d6 Rounding\nprose").sections[1].title, "d6 Rounding");
}

#[test]
fn code_keeps_its_offsets_in_quotes_and_under_crlf() {
    for markdown in ["> ```rule\n> let a = 1\n> let b = 2\n> ```\n", "```rule\r\nlet a = 1\r\nlet b = 2\r\n```\r\n"] {
        let document = document(markdown);
        let PartKind::Rules(code) = &document.sections[0].parts[0].kind else { panic!("{document:?}") };
        assert_eq!(code.text.len(), code.span.bytes().len());
        assert_eq!(code.span.start as usize + code.text.find("let b").unwrap(), markdown.find("let b").unwrap());
        assert!(!code.text.contains('>'));
    }
}

#[test]
fn front_matter_and_comments_hold_no_tables() {
    let markdown = format!("\u{feff}---\ntitle: x\ntags:\n- a\n---\n<!--\n{TABLE}-->\n\n# Real\n{TABLE}");
    assert_eq!(titles(&markdown), ["Real"]);
    assert_eq!(document(&markdown).sections.len(), 2);
}

#[test]
fn tables_are_found_past_stray_html_quotes_and_rules() {
    assert_eq!(titles(&format!("<div class='wide'>\n## Finds\n{TABLE}</div>\n")), ["Finds"]);
    assert_eq!(titles(&format!("## Finds\n{TABLE}---\n")), ["Finds"]);
    assert_eq!(titles(&format!("## Finds\n- a point\n{TABLE}")), ["Finds"]);
    let quoted: String = TABLE.lines().map(|line| format!("> {line}\n")).collect();
    assert_eq!(tables(&format!("> [!note]\n{quoted}"))[0].rows.len(), 2);
}

#[test]
fn a_block_id_may_stand_under_a_table_or_end_a_list() {
    for markdown in [format!("{TABLE}^finds\n"), format!("{TABLE}\n^finds\n"), "- comb\n- ring ^finds\n".to_owned()] {
        let document = document(&markdown);
        let PartKind::Table { table, block_id } = &document.sections[0].parts[0].kind else { panic!("{document:?}") };
        assert_eq!((block_id.as_deref(), table.rows[1].cells[1].text.as_str()), (Some("finds"), "ring"));
    }
}

#[test]
fn several_tables_under_one_heading_go_by_captions_and_columns() {
    let wind = TABLE.replace("Find", "Wind");
    assert_eq!(titles(&format!("# Travel\n{TABLE}\n{wind}\n**Rain (d2)**\n\n{TABLE}")), ["Travel", "Wind", "Rain"]);
    assert_eq!(titles(&format!("{TABLE}\n{wind}\n{}", TABLE.replace("Find", "Rain"))), ["Find", "Wind", "Rain"]);
    assert_eq!(titles(&format!("# Travel\n{TABLE}\n^1d7a95\n\n{wind}")), ["Travel", "Wind"]);
    assert_eq!(titles(&format!("# Travel\n=== \"Fen\"\n\n{TABLE}\n=== \"Moor\"\n\n{TABLE}")), ["Fen", "Moor"]);
}

#[test]
fn a_cell_points_at_its_own_markdown() {
    let markdown = "| d2 | Sign |\n|---|---|\n| 1 | IN \\| OUT |\n| 2 | **hand** |\n";
    let table = &tables(markdown)[0];
    let written: Vec<&str> = table.rows.iter().map(|row| &markdown[row.cells[1].span.bytes()]).collect();
    assert_eq!(written, ["IN \\| OUT", "**hand**"]);
}

#[test]
fn marks_fall_away_and_words_stay() {
    for (markdown, words) in [
        ("*a* **b** `c` &amp; d", "a b c & d"),
        ("1. not a list", "1. not a list"),
        ("2*3*4 and {a*b*c}", "2*3*4 and {a*b*c}"),
        ("one<br>two <b>three</b> <villain>", "one two three <villain>"),
        ("5<sup>1</sup>", "5¹"),
        ("[[Notes/Mood#Bad\\|sulk]], [[Beasts#^id]], [site](https://example.org)", "sulk, Beasts, site"),
        ("`dice: 2d4` rats", "{2d4} rats"),
    ] {
        assert_eq!(plain_words(markdown), words);
    }
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn scraps() -> impl Strategy<Value = String> {
    const SCRAPS: &[&str] = &[
        "|",
        "|",
        "| ",
        " | ",
        "\n",
        "\n",
        "\n\n",
        "\r\n",
        "|\n|",
        "|---|---|\n",
        "+--+\n",
        "# ",
        "# Amend: ",
        "d6",
        "2d6",
        "d66",
        "d%",
        "d(",
        "1",
        "2",
        "3",
        "1-2",
        "00",
        "3+",
        "-",
        "–",
        "é",
        "25%",
        ": ",
        "1. ",
        "2. ",
        "- ",
        "  ",
        "> ",
        "**",
        "`",
        "```",
        "rule",
        "[[",
        "]]",
        "{",
        "}",
        "\\",
        "^id",
        "<table>",
        "<tr>",
        "<td>",
        "</table>",
        "<",
        "<sup>",
        "Roll ",
        "up to ",
        "9223372036854775807",
        "-9223372036854775808",
        "`dice: ",
        "---",
        "| d6 | d6 | x |\n",
        "| 1 | 1 | a |\n",
        "| 2 | 2 | b |\n",
        "| | |\n",
        "&nbsp;",
        "![",
        "](",
        ")",
    ];
    proptest::collection::vec(proptest::sample::select(SCRAPS), 0..60).prop_map(|scraps| scraps.concat())
}

proptest! {
    #![proptest_config(seeded(4_000))]

    #[test]
    fn any_text_gives_whole_tables_in_their_places(markdown in scraps()) {
        for table in tables(&markdown) {
            prop_assert!(markdown.get(table.span.bytes()).is_some());
            for row in &table.rows {
                prop_assert_eq!(row.cells.len(), table.columns.len());
                row.cells.iter().for_each(|cell| drop(cell.content()));
            }
            drop((table.coverage_faults(), table.column_keys(), table.amended(&table)));
        }
    }

    #[test]
    fn escaped_words_read_back_the_same(words in "[a-c1*_`|<>&#;!\\[\\]()\\\\~. ]{0,14}") {
        let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
        let table = &tables(&format!("| d1 | Words | End |\n|---|---|---|\n| 1 | {} | x |", escape(&words)))[0];
        prop_assert_eq!(table.rows[0].cells[1].text.as_str(), words);
    }
}
