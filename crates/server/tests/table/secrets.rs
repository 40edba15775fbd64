//! Nothing that a player is sent depends on a secret.

use std::collections::BTreeSet;

use crate::support::{Answer, Person, Table, encoded};

const BOOK: &str = r#"# Ours

```rule
amend sheet character {
  secret loyalty: number = 0
  is_true = loyalty > 10
  secret curse: text = ""
  favours: number = 0
}

player action ask_favour(who: character, wish: text from [who.curse, "gold"] = who.curse) {
  secret say "Loyalty is {who.loyalty}."
  who.favours += if who.loyalty > 0 { 1 } else { 2 }
  say "{who.name} thinks it over."
}

player action pry(who: character) { fail "The curse is {who.curse}." }
```
"#;

struct World {
    table: Table,
    ann: Person,
}

/// Every number here, and the word, is behind the screen.
async fn world(number: i64, word: &str) -> World {
    let table = Table::with_rules(BOOK);
    let (referee, ann) = (table.referee().await, table.player("Ann", "Brom").await);
    let number = number.to_string();
    let edit = [("shown.loyalty", "0"), ("new.loyalty", &number), ("shown.curse", ""), ("new.curse", word)];
    referee.post("/sheet/1/edit", &edit).await.shows(word);
    referee.post("/sheet/0/edit", &[("shown.check_every", "0"), ("new.check_every", &number)]).await.shows("");
    referee.post("/roll", &[("text", "d20"), ("_dice", &number), ("_secret", "yes")]).await.shows(&number);
    referee.roll(&format!("start_encounter([monster(name = \"{word}\", hp = {number})])")).await.shows("");
    referee.roll(&format!("monster(name = \"Guard\", morale = {number}, notes = \"{word}\")")).await.shows("");
    referee.post(&format!("/sheet/{}/share", table.sheet("Guard").0), &[("shared", "yes")]).await.shows("");
    referee.roll(&format!("after {number} * hour do kill(sheet(\"Guard\"))")).await.shows("");
    let books = [("book", "core"), ("book", "ours"), ("shared", "yes")];
    referee.post("/players/books", &books).await.shows("");
    referee.get("/journal").await.shows(word);
    World { table, ann }
}

/// Blots out every run of 64 hexadecimal digits.
fn without_hashes(answer: &Answer) -> (u16, String) {
    let pieces = answer.text.split_inclusive(|letter: char| !letter.is_ascii_hexdigit());
    (answer.status, pieces.map(|piece| if piece.len() >= 64 { "hash" } else { piece }).collect())
}

#[tokio::test(flavor = "multi_thread")]
async fn two_worlds_that_differ_only_in_secrets_give_a_player_the_same_responses() {
    let (one, other) = tokio::join!(world(3, "Werewolf"), world(19, "Basilisk"));
    let brom = one.table.sheet("Brom");
    let same = |what: &str, (first, second): (Answer, Answer)| {
        assert_eq!(without_hashes(&first), without_hashes(&second), "{what}");
        first
    };

    let favour =
        same("a favour", tokio::join!(one.ann.act("ask_favour", brom, &[]), other.ann.act("ask_favour", brom, &[])));
    favour.shows("Brom thinks it over.").hides("Loyalty");
    same("prying", tokio::join!(one.ann.act("pry", brom, &[]), other.ann.act("pry", brom, &[]))).hides("curse is");
    let probes = [
        "brom.loyalty",
        "brom.is_true",
        "brom.curse",
        "len(all(monster))",
        "guard.morale",
        "world.check_every",
        "werewolf.hp",
    ];
    let mut waiting = vec!["/".to_owned()];
    for text in probes {
        same(text, tokio::join!(one.ann.roll(text), other.ann.roll(text)));
        waiting.push(format!("/odds/answer?{}", encoded(&[("e", text)])));
    }
    waiting.extend((0..6).flat_map(|sheet| [format!("/sheet/{sheet}"), format!("/journal?sheet={sheet}")]));
    waiting.extend(["loyalty", "is_true", "curse"].map(|field| format!("/sheet/1/field?field={field}")));
    waiting.extend(
        ["/find?text=were", "/journal?text=werewolf", "/journal?show=secrets", "/journal?show=rolls"]
            .map(str::to_owned),
    );

    // Every page and dialog that links lead to. The Rules page's links lead only to more of the same books.
    let mut seen = BTreeSet::new();
    while let Some(path) = waiting.pop() {
        if seen.insert(path.clone()) {
            let page = same(&path, tokio::join!(one.ann.get(&path), other.ann.get(&path)));
            assert!(page.status < 500, "{path}");
            let links = page
                .attributes("href=\"")
                .into_iter()
                .filter(|link| link.starts_with('/') && !link.starts_with("/assets"));
            waiting.extend(links.filter(|_| !path.starts_with("/rules") && !path.starts_with("/odds")));
        }
    }
    assert!(seen.iter().any(|path| path.starts_with("/entry/")) && seen.iter().any(|path| path.contains("ask_favour")));
}

#[tokio::test]
async fn a_secret_roll_is_seen_once_it_is_revealed() {
    let table = Table::with_book("core");
    let (referee, ann) = (table.referee().await, table.player("Ann", "Brom").await);
    referee.post("/roll", &[("text", "d1000 + 7000"), ("_dice", "777"), ("_secret", "yes")]).await.shows("7,777");
    let entry = format!("/entry/{}", table.journal()[0].id);
    ann.get(&entry).await.shows("Behind the screen").hides("7,777");
    referee.get(&entry).await.shows("Reveal the roll");
    referee.post(&format!("{entry}/reveal"), &[]).await.shows("Revealed");
    ann.get(&entry).await.shows("7,777").shows("revealed");
}
