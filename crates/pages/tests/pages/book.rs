use houserule_pages::book::{Audience, Edition, Paper};
use houserule_rules::book::BookId;

use crate::{assert_reads, body, stacked};

const BASE: &str = "\
# Base

## Mood

| 2d6       | Mood    |
|-----------|---------|
| 6 or less | hostile |
| 7         | wary    |
| 8+        | calm    |

## Blows

See [the mood](#mood).

```rule
rule blow() { d4 }
```

```odds
(blow() + bonus) >= 4 for bonus in 0..2
```

## Lairs [Referee]

| d2 | Lair  |
|----|-------|
| 1  | cave  |
| 2  | crypt |

### Traps

A pit.
";

const HOUSE: &str = "\
# House

## Heavy Blows

Every `blow` is heavier.

```rule
replace rule blow() { d8 }
```

## Amend: Lairs

| d2 | Lair  |
|----|-------|
| 2  | tower |

## Twists [Referee]

### Amend: Mood

| 2d6 | Mood        |
|-----|-------------|
| 7   | treacherous |
";

fn printed(books: &[(&str, &str)], settings: &[(&str, &str)], audience: Audience) -> String {
    body(&Edition::new(&stacked(books, settings), audience).printable(Paper::default()))
}

fn both(settings: &[(&str, &str)], audience: Audience) -> String {
    printed(&[("base", BASE), ("house", HOUSE)], settings, audience)
}

fn alone(markdown: &str) -> String {
    printed(&[("notes", markdown)], &[], Audience::default())
}

#[test]
fn tables_are_merged_and_each_row_has_its_chance() {
    let page = both(&[], Audience::default());
    let rows = "6 or less hostile 41.7% 7 treacherous 16.7% 8+ calm 41.7%";
    assert_reads(&page, &[rows, "cells come from House: Twists", "1 cave 50% 2 tower 50%"], &["wary", "crypt"]);
    assert!(page.contains("<td class=\"amended\">treacherous</td>"));
}

#[test]
fn a_changed_rule_is_marked_at_both_ends_and_its_odds_follow() {
    let marks = ["Replaced by House: Heavy Blows (blow)", "Changes Base: Blows (blow)"];
    let page = both(&[], Audience::default());
    assert_reads(&page, &marks, &[]);
    assert_reads(&page, &["(blow() + bonus) &gt;= 4 Bonus Chance Step 0 62.50% 1 75.00%"], &[]);
}

#[test]
fn what_is_switched_off_is_left_out_and_what_it_replaced_stands() {
    let page = both(&[("heavy_blows", "off"), ("twists", "off")], Audience::default());
    assert_reads(&page, &["7 wary", "0 25.00% 1 50.00%"], &["Heavy Blows", "Replaced", "treacherous"]);
}

#[test]
fn players_see_nothing_of_the_referees_sections_through_amendments_or_search() {
    let players = Audience { is_players: true, ..Audience::default() };
    let hidden = ["cave", "crypt", "tower", "A pit", "Traps", "Twists", "treacherous"];
    assert_reads(&both(&[], players.clone()), &["Players’ edition", "7 wary"], &hidden);
    let book = stacked(&[("base", BASE), ("house", HOUSE)], &[]);
    let edition = Edition::new(&book, players);
    hidden.iter().for_each(|words| assert_eq!(edition.search(words), [], "{words}"));
    assert_eq!(edition.search("HOSTILE").len(), 1);
}

#[test]
fn a_book_that_is_withheld_gives_nothing_away() {
    let page = both(&[], Audience { is_players: true, withheld: vec![BookId(2)], ..Audience::default() });
    assert_reads(&page, &["7 wary"], &["House", "Heavy", "62.50%"]);
}

#[test]
fn links_lead_to_sections() {
    let page = both(&[], Audience::default());
    assert!(page.contains("<a href=\"#base-mood\">the mood</a>") && page.contains("id=\"base-mood\""));
    let page = alone("# A\n\n[[Far Place]], [gone](gone.md), [web][w]\n\n## Far Place\n\n[w]: https://example.org/\n");
    assert!(
        page.contains("<a href=\"#notes-far-place\">Far Place</a>, gone, <a href=\"https://example.org/\">web</a>")
    );
}

#[test]
fn dice_in_a_cell_are_printed_without_their_braces() {
    let page = alone("# A\n\n| d2 | Met |\n|-|-|\n| 1 | {2d6+1} wolves and {d4} bats |\n| 2 | {mood} { orcs {3} |\n");
    assert_reads(&page, &["2d6+1 wolves and d4 bats", "{mood} { orcs {3}"], &[]);
}

#[test]
fn a_link_to_a_heading_may_be_escaped() {
    let page = alone("# A\n\n[there](#Caf%C3%A9%20Royal)\n\n## Café Royal\n");
    assert!(page.contains("<a href=\"#notes-caf%C3%A9-royal\">there</a>"), "{page}");
}

#[test]
fn each_file_defines_its_own_links_in_any_letter_case() {
    let notes = |name: &str| {
        format!("# {name}\n\n[{name}][MAP], [{name}][gone]\n\n## End\n\n[Map]: https://example.org/{name}\n")
    };
    let book = stacked(&[("one", &notes("one")), ("two", &notes("two"))], &[]);
    let page = body(&Edition::new(&book, Audience::default()).printable(Paper { with_code: false }));
    for name in ["one", "two"] {
        assert!(page.contains(&format!("<a href=\"https://example.org/{name}\">{name}</a>, [{name}][gone]")), "{page}");
    }
}

#[test]
fn a_books_text_stays_text() {
    let targets = [
        "javascript:alert(1)",
        "JaVa&#x09;Script:alert(1)",
        "data:text/html,x",
        "//example.org",
        "/\\example.org",
        "< javascript:x>",
    ];
    let links: String = targets.iter().map(|target| format!("[a]({target}) ![b]({target}) ")).collect();
    let page = alone(&format!(
        "# <img src=x onerror=y>\n\n<script>x</script>\n\nA <b onclick=y>b</b> <!-- aside --> <javascript:x> {links}\n\n\
         ```\"><i>\n<i>\n```\n\n| d1 | \\<u> |\n|-|-|\n| 1 | \\<u> {links} |\n"
    ));
    let main = page.split_once("<main>").unwrap().1;
    assert_reads(main, &["&lt;script&gt;x"], &["<script", "<img", "<b ", "<i>", "<u>", "href=", "aside"]);
}

#[test]
fn a_table_too_wide_for_the_page_is_cut_with_its_keys_repeated() {
    let row = |cell: &dyn Fn(u32) -> String| format!("| {} |\n", (0..60).map(cell).collect::<Vec<_>>().join(" | "));
    let table = row(&|n| format!("Part{n}")) + &row(&|_| "-".into()) + &row(&|n| format!("word{n}"));
    let page = alone(&format!("# Wide\n\n{table}"));
    assert!(page.matches("<table>").count() >= 4);
    assert_eq!(page.matches(">word0<").count(), page.matches("<table>").count());
    (1..60).for_each(|n| assert_eq!(page.matches(&format!(">word{n}<")).count(), 1));
}

#[test]
fn odds_that_fail_say_so_and_spare_the_rest() {
    let page = alone("# A\n\n```odds\n1 / 0\nd2\n```\n");
    assert_reads(&page, &["These odds cannot be worked out", "1 50.00% 2 50.00% Mean 1.5"], &[]);
}
