//! The Rules and Odds pages, the Workshop's preview, and printing.

use crate::browser::Chromium;
use crate::support::{Person, Table, encoded};

const RULES: &str = "\
# Ours

## Weather

A storm lasts 2d4 hours.

| d4  | Sky   |
|-----|-------|
| 1–3 | clear |
| 4   | storm |

```rule
rule gust() { d4 }
```

### Gales

```rule
replace rule gust() { d8 }
```

```odds
gust()
```

## Plots [Referee]

The miller lies.

| d2 | Plot   |
|----|--------|
| 1  | poison |
| 2  | fire   |

```rule
let ransom = 7341
```
";

async fn odds(person: &Person, fields: &[(&str, &str)]) -> crate::support::Answer {
    person.get(&format!("/odds/answer?{}", encoded(fields))).await
}

#[tokio::test]
async fn the_rules_are_read_searched_and_switched() {
    let table = Table::with_rules(RULES);
    let referee = table.referee().await;
    let weather = "/rules?at=ours-weather";
    referee.get(weather).await.shows(">75%<").shows("value=\"2d4\"").shows(">4.5<").hides("miller");
    referee.get("/rules?q=MILLER").await.shows("The miller lies.").hides("storm");
    referee.post("/rules/switches", &[("name", "gales"), ("value", "off")]).await.shows("Set gales = off");
    referee.get(weather).await.shows("Switch on Gales").hides(">4.5<");
    referee.get("/rules/switches").await.shows("Switch on Gales");
    referee.post("/rules/switches", &[("name", "gals"), ("value", "on")]).await.is(422, "gales");
}

#[tokio::test]
async fn players_read_print_and_solve_only_what_is_theirs() {
    let table = Table::with_rules(RULES);
    let (referee, ann) = (table.referee().await, table.player("Ann", "Brom").await);
    let pages = ["/rules?at=ours-plots", "/rules?at=ours-weather", "/rules?q=lies", "/print/book"];
    for path in pages {
        ann.get(path).await.hides("miller").hides("storm");
    }
    for text in ["ransom", "n for n in [ransom]", "ransom + n for n in [1]", "n\nfor n in [ransom]"] {
        odds(&ann, &[("e", text)]).await.shows("not shared").hides("7341");
    }
    odds(&ann, &[("e", "d4 + n for n in 1..2")]).await.shows(">4.5<");
    odds(&ann, &[("e", "d4"), ("under", "gales")]).await.shows("Only the referee");
    for path in ["/rules/switches", "/rules/changes", "/print/screen", "/print/pick"] {
        ann.get(path).await.is(403, "for the referee alone");
    }
    ann.post("/rules/switches", &[("name", "gales"), ("value", "off")]).await.is(403, "for the referee alone");

    referee.post("/players/books", &[("book", "ours"), ("shared", "yes")]).await.shows("");
    for path in pages {
        ann.get(path).await.shows("").hides("miller").hides("Switch off");
    }
    referee.post("/players/books", &[("book", "core"), ("shared", "yes")]).await.shows("");
    odds(&ann, &[("e", "gust()")]).await.shows(">4.5<");
    for text in ["ransom", "Plots", "plots[1]"] {
        odds(&ann, &[("e", text)]).await.shows("not shared").hides("7341").hides("poison");
        ann.roll(text).await.is(403, "not shared");
    }
    ann.get("/find?text=plo").await.hides("Plots");
    ann.get("/print/book").await.shows("storm");
    ann.get("/print/sheets").await.shows("<dd>Brom</dd>");
}

#[tokio::test]
async fn odds_are_compared_across_a_switch_and_kept() {
    let table = Table::with_rules(RULES);
    let referee = table.referee().await;
    let question = [("e", "gust() > 2"), ("under", "gales"), ("fractions", "yes")];
    odds(&referee, &question).await.shows("75.00% <small>3/4").shows("+25.00% <small>1/4");
    let chart = referee.get(&format!("/odds/chart?{}", encoded(&question))).await;
    assert_eq!(chart.shows("gales = on").header("content-disposition"), "attachment; filename=\"gust-2.svg\"");
    odds(&referee, &[("e", "gusts()")]).await.shows("<code>gust</code>");
}

#[tokio::test]
async fn the_workshop_shows_what_a_draft_would_change() {
    let table = Table::with_rules(RULES);
    let referee = table.referee().await;
    let draft = &RULES.replace("| storm |", "| drizzle |").replace("The miller lies.", "Calmer *days*.");
    let preview = referee.post("/workshop/preview", &[("text", draft)]).await;
    preview.shows("<td>storm</td><td>drizzle</td>").shows("+25.00%").shows("Calmer <em>days</em>.");
    let linked = &format!("{RULES}\n## Tides\n\nSee [the moon](#moon).\n\n## Moon\n\nIt is full.\n");
    referee.post("/workshop/preview", &[("text", linked)]).await.shows("See <a href=\"#");
}

#[tokio::test]
async fn the_book_and_the_screen_are_shown_and_saved() {
    let table = Table::with_rules(RULES);
    let referee = table.referee().await;
    referee.get("/print/book").await.shows("The miller lies.").hides("<style");
    referee.get("/print/book?players=yes&download=yes").await.shows("<style").hides("miller").hides("/assets/");
    referee.get("/print/screen").await.shows("storm");
    referee.get("/print/sheets?blank=yes").await.shows("Max HP");
}

#[tokio::test]
async fn in_a_browser_a_click_rolls_and_typing_draws_a_chart() {
    let (table, chromium) = (Table::with_rules(RULES), Chromium::start().await);
    let referee = chromium.laptop(&table.link).await;
    referee.visit("Rules", "Rules").await;
    referee.fill("Search the rules", "storm").await;
    referee.sees("#text", "Found in 1 section.").await;
    referee.press("Roll 2d4").await;
    referee.sees("#notice", "2d4").await;
    referee.press("Roll Weather").await;
    referee.sees("#notice", "Weather").await;

    referee.visit("Table", "Day 1").await;
    for (typed, rolled) in [("weat", "Weather"), ("gust", "gust")] {
        referee.fill("Find or roll dice, a table or an action", typed).await;
        referee.press("Roll").await;
        referee.sees("#latest .entry:first-child header", rolled).await;
    }

    referee.visit("Odds", "Odds").await;
    referee.fill("Expressions, one to a line", "d4\n2d2").await;
    referee.sees("#odds table", "+25.00%").await;
    referee.sees("#odds svg", "2d2").await;
    chromium.quit([referee]).await;
}
