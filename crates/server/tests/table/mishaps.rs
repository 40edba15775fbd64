//! A restart, a dropped phone or a double click loses nothing and repeats nothing.

use std::io::Write;

use crate::browser::Chromium;
use crate::support::{Answer, Table, encoded, eventually, key};

const WAGER: &str = r#"# Ours

```rule
player action wager(who: character) {
  let die = d1000000
  say "The die shows {die}."
  if ask "Keep it?" default yes { who.gold += die }
}
```
"#;

#[tokio::test(flavor = "multi_thread")]
async fn one_request_sent_many_times_at_once_is_done_once() {
    let table = Table::with_book("core");
    let referee = table.referee().await;
    for (path, body, entries) in [("/roll", "text=d1000000&_request=a", 1), ("/party", "_request=b", 4)] {
        let before = table.journal().len();
        let clicks: tokio::task::JoinSet<_> = (0..5).map(|_| Answer::to(referee.writing(path).body(body))).collect();
        let answers = clicks.join_all().await;
        assert!(answers.iter().all(|answer| answer.shows("").text == answers[0].text));
        assert_eq!(table.journal().len(), before + entries);
    }
    for _ in 0..2 {
        referee.post("/welcome/begin", &[("book", "core"), ("_request", "c")]).await.shows("");
    }
    assert_eq!(referee.get("/welcome").await.attributes("name=\"file\" value=\"").len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_phone_that_drops_before_the_answer_can_send_again() {
    let table = Table::with_book("core");
    let ann = table.player("Ann", "Brom").await;
    let who = key(table.sheet("Brom"));
    let fields = [("_action", "hurt"), ("given.who", &who), ("asked.amount", "3"), ("_request", "a")];
    let (address, body) = (table.address, encoded(&fields));
    let mut phone = std::net::TcpStream::connect(address).unwrap();
    let head =
        format!("POST /act HTTP/1.1\r\nHost: {address}\r\nOrigin: http://{address}\r\nCookie: {}\r\n", ann.cookie);
    write!(phone, "{head}Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    eventually(async || if table.field("Brom", "hp") == 7.into() { Ok(()) } else { Err("Brom is unhurt".into()) })
        .await;
    drop(phone);

    ann.post("/act", &fields).await.shows("Brom takes 3 damage.");
    assert_eq!(table.field("Brom", "hp"), 7.into());
}

#[tokio::test]
async fn a_restart_keeps_sessions_questions_and_their_dice() {
    let mut table = Table::with_rules(WAGER);
    let (referee, ann, ben) =
        (table.referee().await, table.player("Ann", "Brom").await, table.player("Ben", "Ysolde").await);
    let (brom, ysolde) = (table.sheet("Brom"), table.sheet("Ysolde"));
    ann.act("wager", brom, &[("_request", "a")]).await.shows("");
    let asked = table.journal().remove(0);
    let (question, die) = (format!("/question/{}", asked.id), asked.account.dice[0].face);

    table.stop().await;
    table.start();
    ann.act("wager", brom, &[("_request", "a")]).await.shows("");
    assert_eq!(table.journal()[0], asked);
    ann.get("/").await.shows("Keep it?").shows(&format!("The die shows {die}."));
    referee.get("/").await.shows("Waiting for Ann");

    // The question is Ann's alone, and holds up nobody else.
    ben.get("/").await.shows("").hides("Keep it?");
    ben.post(&question, &[("answer", "no")]).await.is(422, "No question");
    ben.act("hurt", ysolde, &[("asked.amount", "1")]).await.shows("Ysolde takes 1 damage.");
    ann.post(&question, &[("answer", "yes"), ("_request", "b")]).await.shows("");
    ann.post(&question, &[("answer", "yes"), ("_request", "c")]).await.is(422, "answered already");
    assert_eq!(table.field("Brom", "gold"), die.into());
}

#[tokio::test(flavor = "multi_thread")]
async fn what_another_program_writes_is_on_the_very_next_page_however_busy_the_table() {
    let table = Table::with_book("core");
    let (referee, file) = (table.referee().await, table.file());
    let reader = referee.clone();
    let reading = tokio::spawn(async move {
        loop {
            Answer::to(reader.bare(reqwest::Method::GET, "/journal")).await;
        }
    });
    for number in 0..20 {
        let name = format!("Player {number}");
        file.add_player(&houserule_campaign::By::REFEREE, &name).unwrap();
        referee.get("/").await.shows(&format!("{name} joined"));
    }
    reading.abort();
}

#[tokio::test]
async fn a_tab_left_on_one_campaign_cannot_change_another() {
    let table = Table::with_book("core");
    let referee = table.referee().await;
    let old_tab = referee.get("/").await.attributes("data-game=\"").remove(0);
    referee.post("/welcome/begin", &[("book", "core")]).await.shows("");
    let answer = Answer::to(referee.writing("/party").header("x-game", old_tab)).await;
    assert_eq!(answer.header("x-go-to"), "/");
    referee.get("/").await.shows("Nobody is in the party yet");
}

#[tokio::test(flavor = "multi_thread")]
async fn in_a_browser_a_double_click_counts_once_and_a_click_outlives_a_restart() {
    let chromium = Chromium::start().await;
    let mut table = Table::with_book("core");
    let link = table.player("Ann", "Brom").await.link;
    let (referee, ann) = tokio::join!(chromium.laptop(&table.link), chromium.phone(&link));
    referee.double_click("Pass a turn").await;
    ann.sees("h1", "Day 1, 00:10").await;
    assert_eq!(table.file().state().unwrap().world.now, 600);

    table.stop().await;
    ann.sees("#offline:not([hidden])", "Out of touch").await;
    ann.click("Hurt Brom").await;
    ann.sees("#notice", "Press that again").await;
    table.run("pass_turn()", &[]);
    table.start();
    ann.sees("h1", "Day 1, 00:20").await;
    ann.press("Hurt Brom").await;
    referee.sees(".member .health", "9 / 10").await;
    assert_eq!(table.field("Brom", "hp"), 9.into());
    referee.press("Heal Brom").await;
    ann.sees(".member .health", "10 / 10").await;
    chromium.quit([referee, ann]).await;
}
