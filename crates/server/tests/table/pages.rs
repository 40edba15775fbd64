//! What each page shows and does.

use houserule::library::built_in_names;
use houserule_rules::Value;

use crate::support::{Table, key};

#[tokio::test]
async fn a_newcomer_picks_any_book_and_has_a_party_in_two_clicks() {
    let table = Table::empty();
    let referee = table.referee().await;
    assert_eq!(referee.get("/").await.header("location"), "/welcome");
    assert_eq!(referee.get("/welcome").await.attributes("name=\"book\" value=\""), built_in_names());
    for book in built_in_names() {
        referee.post("/welcome/begin", &[("book", &book), ("title", "../Our: game")]).await.shows("");
        referee.post("/party", &[]).await.shows("joins the party");
        let page = referee.get("/").await;
        let members = page.attributes("id=\"member-");
        assert_eq!(members.len(), 4, "{book}");
        referee.roll("start_encounter(monster_names()[1], 2); roll_initiative()").await.shows("");
        let sheet = format!("/sheet/{}", members[0]);
        for path in [&sheet, &format!("{sheet}/edit"), "/sheets", "/sheet/0", "/encounter", "/journal", "/players"] {
            referee.get(path).await.shows("").hides(">error<");
        }
    }
    assert!(table.path("data/campaigns/Our game.campaign").exists());
    referee.post("/welcome/open", &[("file", "Our game 2.campaign")]).await.shows("");
    referee.get("/").await.shows("Our game 2");
    referee.post("/welcome/open", &[("file", "../referee.key")]).await.is(404, "no such campaign");
}

#[tokio::test]
async fn the_table_follows_the_clock_lights_spoils_and_undo() {
    let table = Table::with_book("core");
    let referee = table.referee().await;
    table.player("Ann", "Brom").await;
    table.player("Ben", "Ysolde").await;
    table.run("kindle(brom, add_item(brom, \"torch\"))", &[]);
    referee.post("/act", &[("_action", "pass_turn"), ("asked.turns", "2")]).await.shows("2 turns");
    referee.get("/").await.shows("Day 1, 00:20").shows("40 minutes left");

    referee
        .post("/act", &[("_action", "share_treasure"), ("asked.gold", "1,200")])
        .await
        .shows("Ysolde takes 600 gold.");
    let undo = referee.get("/").await.attributes("action=\"").into_iter().find(|path| path.ends_with("/undo")).unwrap();
    referee.post(&undo, &[]).await.shows("Undid");
    assert_eq!(table.field("Ysolde", "gold"), 0.into());
    referee
        .post("/act", &[("_action", "check_for_monsters"), ("_dice", "1, 4, 3")])
        .await
        .shows("orc × 3")
        .shows("Start the encounter");
    referee.get("/find?text=share+x").await.shows("Share XP").hides("Share treasure");
    referee.get("/journal?text=treasure&show=actions").await.shows("Share treasure").hides("Pass turn");
}

#[tokio::test]
async fn a_form_is_made_from_each_kind_of_parameter() {
    let table = Table::with_rules(
        r#"# Ours

## The Feast

```rule
amend sheet character { girth: number = 30 }

// Feeds the guests.
action feast(who: character, guests: list of character, dish: item from who.items, toast: text from ["health", "gold"] = "gold",
             loud: yesno = yes, cost: number = 2, fun: formula = dice(d4)) {
  say "{who.name} serves {dish.name} to {len(guests)}: {toast}, {loud}, {cost}, {fun}."
}
```
"#,
    );
    let referee = table.referee().await;
    table
        .run("add_item(character(name = \"Brom\"), \"rations\"); add_item(character(name = \"Ysolde\"), \"oil\")", &[]);
    let (brom, ysolde, oil) = (table.sheet("Brom"), table.sheet("Ysolde"), key(table.sheet("oil")));
    referee.get(&format!("/sheet/{}", brom.0)).await.shows("The Feast").shows("Girth").shows("_action=feast");
    referee.get("/act?_action=feast").await.shows("Feeds the guests.").shows("rations").hides("oil");
    referee.get(&format!("/act?_action=feast&asked.who={}", key(ysolde))).await.shows("oil").hides("rations");

    let (one, two) = (key(brom), key(ysolde));
    let least = [("asked.guests", one.as_str()), ("asked.guests", &two), ("asked.dish", &oil)];
    referee.act("feast", ysolde, &least).await.shows("Ysolde serves oil to 2: gold, yes, 2, 1d4.");
    let all = [
        ("asked.dish", oil.as_str()),
        ("asked.toast", "health"),
        ("asked.loud", "no"),
        ("asked.cost", "1/2"),
        ("asked.fun", "2d6"),
    ];
    referee.act("feast", ysolde, &all).await.shows("to 0: health, no, 1/2, 2d6.");
    referee.act("feast", ysolde, &[]).await.is(422, "Dish: This cannot be left empty.");
    referee.act("feast", ysolde, &[("asked.dish", &oil), ("asked.cost", "lots")]).await.is(422, "Cost:");
}

#[tokio::test]
async fn a_field_explains_itself_and_an_edit_writes_only_what_was_changed() {
    let table = Table::with_book("core");
    let referee = table.referee().await;
    table.player("Ann", "Brom").await;
    table.run("add_item(brom, \"chain mail\"); hurt(brom, 4)", &[]);
    referee.get("/sheet/1/field?field=armour_class").await.shows(">14<").shows("protection");
    referee.get("/sheet/2/item").await.shows("Mark wear").shows("Give").hides("Kindle");

    // The form was opened before Brom was hurt.
    let form =
        [("shown.hp", "10"), ("new.hp", "10"), ("shown.languages", "Common"), ("new.languages", "Common, Elvish")];
    referee.post("/sheet/1/edit", &form).await.shows("Edited Brom");
    assert_eq!(table.field("Brom", "hp"), 6.into());
    assert_eq!(table.field("Brom", "languages"), Value::list(vec!["Common".into(), "Elvish".into()]));
    for (shown, new, speed) in [("", "15", 15), ("15", "", 90)] {
        referee.post("/sheet/1/edit", &[("shown.speed", shown), ("new.speed", new)]).await.shows("Edited Brom");
        assert_eq!(table.field("Brom", "speed"), speed.into());
    }
}

#[tokio::test]
async fn a_player_keeps_their_own_notes() {
    let table = Table::with_book("core");
    let ann = table.player("Ann", "Brom").await;
    let brom = table.sheet("Brom");
    ann.act("write_notes", brom, &[("asked.notes", "Owes Pip 3 gold.\nFears bells.")]).await.shows("");
    ann.get(&format!("/act?_action=write_notes&given.who={}", key(brom)))
        .await
        .shows("3 gold.\nFears bells.</textarea>");
    ann.act("write_notes", brom, &[("asked.notes", "")]).await.shows("");
    assert_eq!(table.field("Brom", "notes"), "".into());
}

#[tokio::test]
async fn an_encounter_shows_the_chance_to_hit_and_the_partys_odds() {
    let table = Table::with_book("core");
    let referee = table.referee().await;
    table.player("Ann", "Brom").await;
    table.run("brom.hp = 5000; start_encounter(\"orc\")", &[]);
    // A first-level fighter adds 1, and an orc's armour class is 13: faces 12 to 20 hit.
    let attack = format!("/encounter/attack?given.who={}", key(table.sheet("Brom")));
    referee.get(&attack).await.shows("<b>45%");
    referee.get(&format!("{attack}&asked.modifier=2")).await.shows("<b>55%");
    let entries = table.journal().len();
    referee.get("/encounter/odds").await.shows("<b>100%</b> to win");
    assert_eq!(table.journal().len(), entries);
    referee.act("check_morale", table.sheet("Orc"), &[("_dice", "6 6")]).await.shows("Orc flees.");
}

#[tokio::test]
async fn a_scheduled_action_that_fails_can_be_skipped() {
    let table = Table::with_rules("# Ours\n\n```rule\naction toll() { fail \"The bell is cracked.\" }\n```\n");
    let referee = table.referee().await;
    table.run("after minute do toll()", &[]);
    referee.roll("pass_turn()").await.shows("The bell is cracked.");
    referee.get("/").await.shows("The clock has stopped");
    referee.post("/skip", &[]).await.shows("Skipped");
    referee.roll("pass_turn()").await.shows("Time passes");
}

#[tokio::test]
async fn a_sheet_folds_away_what_the_books_would_refuse() {
    let table = Table::with_rules(
        r#"# Ours

```rule
action rally(who: character) { if who.hp == who.max_hp { fail "{who.name} is unhurt." } }
action bind(who: character, patient: character) { if patient.hp == patient.max_hp { fail "Nothing to bind." } }
action gamble(who: character) { if d2 > 0 { fail "No luck." } }
action banish(who: character, foe: monster) { remove foe }
```
"#,
    );
    table.run("character(name = \"Brom\", hp = 9, max_hp = 9); character(name = \"Ada\", hp = 9, max_hp = 9)", &[]);
    let referee = table.referee().await;
    let folded = async || {
        let page = referee.get(&format!("/sheet/{}", table.sheet("Brom").0)).await;
        let (open, folded) = page.text.split_once("What cannot be done just now").unwrap();
        ["Rally", "Bind", "Gamble", "Banish"].map(|label| {
            assert_ne!(open.contains(&format!(">{label}<")), folded.contains(&format!(">{label}<")), "{label}");
            folded.contains(&format!(">{label}<"))
        })
    };
    assert_eq!(folded().await, [true, true, false, true]);
    table.run("hurt(ada, 1)", &[]);
    assert_eq!(folded().await, [true, false, false, true]);
    table.run("hurt(brom, 1); monster(name = \"Imp\")", &[]);
    assert_eq!(folded().await, [false; 4]);
}

#[tokio::test]
async fn of_two_choices_that_read_alike_the_one_clicked_is_taken() {
    let table = Table::with_book("core");
    let referee = table.referee().await;
    let made = table.run("[item(name = \"key\"), item(name = \"key\")]", &[]).account.value;
    let [first, second] = [0, 1].map(|place| key(made.parts()[place].as_sheet().unwrap()));
    referee.roll(&format!("ask \"Which?\" from [{first}, {second}] default {first}")).await.shows("");
    let places = referee.get("/").await.attributes("name=\"choice\" value=\"");
    referee.post(&format!("/question/{}", table.journal()[0].id), &[("choice", &places[1])]).await.shows("");
    assert_eq!(table.journal()[0].account.value, made.parts()[1]);
}
