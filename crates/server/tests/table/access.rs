//! Who may do what, and the limits on requests.

use reqwest::Method;

use crate::support::{Answer, TURNSTILE, Table, encoded, eventually, key};

const NOTES: &str =
    "# Ours\n\n## Rumours\n\n| d2 | Rumour |\n|---|---|\n| 1 | The miller lies |\n| 2 | The miller lies |\n";

#[tokio::test]
async fn the_referees_link_is_swapped_for_a_guarded_cookie() {
    let table = Table::with_book("core");
    assert!(table.address.ip().is_loopback());
    assert_eq!(table.link.rsplit('/').next().unwrap().len() * 4, 256);
    let entered = table.stranger().get(&table.link).await;
    assert_eq!(entered.is(303, "").header("location"), "/");
    assert!(entered.header("set-cookie").ends_with("HttpOnly; SameSite=Lax"));
    table.referee().await.get("/workshop").await.shows("Workshop");
    assert_eq!(
        table.stranger().get(&format!("/enter/{}", "0".repeat(64))).await.is(401, "out of date").header("set-cookie"),
        ""
    );
}

#[cfg(unix)]
#[tokio::test]
async fn only_its_owner_can_read_the_referees_key() {
    use std::os::unix::fs::PermissionsExt;
    let table = Table::empty();
    assert_eq!(table.path("data/referee.key").metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[tokio::test]
async fn without_a_link_nothing_is_shown_or_done() {
    let table = Table::with_book("core");
    let stranger = table.stranger();
    for path in
        ["/", "/welcome", "/sheet/0", "/journal", "/entry/1", "/rules", "/odds", "/events", "/players", "/join/guess"]
    {
        stranger.get(path).await.is(401, "need a link").hides("Thursday");
    }
    stranger.roll("d6").await.is(401, "need a link");
    assert_eq!(table.journal().len(), 1);
}

#[tokio::test]
async fn other_hosts_and_origins_are_turned_away() {
    let table = Table::with_book("core");
    let (referee, port) = (table.referee().await, table.address.port());
    let named = async |host: String| Answer::to(referee.bare(Method::GET, "/").header("host", host)).await.status;
    assert_eq!(named(format!("localhost:{port}")).await, 200);
    assert_eq!(named(format!("elsewhere.example:{port}")).await, 403);
    assert_eq!(named(format!("127.0.0.1.example:{port}")).await, 403);

    let write = || referee.bare(Method::POST, "/roll").body("text=d6");
    Answer::to(write()).await.is(403, "another site");
    for origin in [
        "null".to_owned(),
        "http://127.0.0.1".to_owned(),
        format!("{}0", table.origin()),
        format!("https://{}", table.address),
    ] {
        Answer::to(write().header("origin", origin)).await.is(403, "another site");
    }
    referee.get("/roll?text=d6").await.shows("What to roll");
    assert_eq!(table.journal().len(), 1);
    referee.roll("d6").await.shows("d6");
    assert_eq!(table.journal().len(), 2);
}

#[tokio::test]
async fn pages_forbid_other_sources_and_fetch_from_none() {
    let table = Table::with_book("core");
    let referee = table.referee().await;
    for path in ["/", "/welcome", "/workshop", "/nowhere"] {
        let page = referee.get(path).await;
        assert!(page.header("content-security-policy").starts_with("default-src 'self';"));
        assert_eq!(page.header("referrer-policy"), "same-origin");
        for asset in [page.attributes(" src=\""), page.attributes("stylesheet\" href=\"")].concat() {
            assert!(asset.starts_with("/assets/"), "{asset}");
            referee.get(&asset).await.shows("").hides("https://").hides("@import");
        }
    }
}

#[tokio::test]
async fn a_player_runs_only_players_actions_on_their_own_sheets() {
    let table = Table::with_book("core");
    let ann = table.player("Ann", "Brom").await;
    table.player("Ben", "Ysolde").await;
    let (brom, ysolde) = (table.sheet("Brom"), table.sheet("Ysolde"));
    let entries = table.journal().len();

    ann.act("hurt", ysolde, &[("asked.amount", "3")]).await.is(403, "your own sheets");
    ann.act("award_xp", brom, &[("asked.amount", "900")]).await.is(403, "not for players");
    ann.act("gain_level", brom, &[]).await.is(403, "not for players");
    ann.get("/act?_action=spawn").await.is(403, "not for players").hides("goblin");
    ann.act("save", brom, &[("_dice", "20")]).await.is(403, "Only the referee");
    ann.post("/roll", &[("text", "d20"), ("_secret", "yes")]).await.is(403, "Only the referee");
    ann.post(&format!("/sheet/{}/roll", ysolde.0), &[("field", "attack_bonus")]).await.is(403, "your own sheets");
    ann.roll("brom.hp = 99").await.is(403, "");
    assert_eq!(table.journal().len(), entries);

    ann.act("hurt", brom, &[("asked.amount", "3")]).await.shows("Brom takes 3 damage.");
    assert_eq!((table.field("Brom", "hp"), table.field("Ysolde", "hp")), (7.into(), 10.into()));
    ann.get(&format!("/sheet/{}", brom.0)).await.shows("Hurt Brom").hides("Award XP").hides("Edit…");
    ann.get(&format!("/sheet/{}", ysolde.0)).await.shows("Ysolde").hides("Hurt Ysolde");
}

#[tokio::test]
async fn the_referees_pages_and_deeds_are_closed_to_players() {
    let table = Table::with_book("core");
    let ann = table.player("Ann", "Brom").await;
    let entries = table.journal().len();
    for path in ["/welcome", "/players", "/workshop", "/workshop/import", "/sheet/1/edit", "/encounter/odds"] {
        ann.get(path).await.is(403, "for the referee alone");
    }
    let deeds = "/welcome/begin /welcome/open /party /skip /sheet/1/edit /sheet/1/remove /sheet/1/share /sheet/1/assign \
                 /encounter/share /entry/2/undo /entry/2/reveal /players /players/3/renew /players/3/remove /players/books \
                 /workshop/check /workshop/save /workshop/adopt /workshop/import";
    for path in deeds.split_whitespace() {
        ann.post(path, &[]).await.is(403, "for the referee alone");
    }
    assert_eq!(table.journal().len(), entries);
}

#[tokio::test]
async fn a_revoked_link_stops_working_and_its_stream_ends() {
    let table = Table::with_book("core");
    let (referee, ann, ben) =
        (table.referee().await, table.player("Ann", "Brom").await, table.player("Ben", "Ysolde").await);
    let mut stream = ann.listen().await;
    assert!(stream.chunk().await.unwrap().is_some());

    referee.post(&format!("/players/{}/renew", ann.id.0), &[]).await.shows("new link");
    while stream.chunk().await.unwrap().is_some() {}
    ann.get("/").await.is(401, "need a link");
    table.stranger().get(&ann.link).await.is(401, "need a link");
    ben.get("/").await.shows("Ysolde");

    let players = referee.get("/players").await;
    let links = players.shows("<svg").attributes("readonly value=\"");
    assert!(links[0] != ann.link && links[1] == ben.link);
    table.stranger().get(&links[0]).await.is(303, "");
    referee.post(&format!("/players/{}/remove", ben.id.0), &[]).await.shows("left the table");
    ben.roll("d6").await.is(401, "need a link");
}

#[tokio::test]
async fn monsters_and_books_are_the_referees_until_shared() {
    let table = Table::with_rules(NOTES);
    let (referee, ann) = (table.referee().await, table.player("Ann", "Brom").await);
    table.run("start_encounter([monster(name = \"Lurker\", hp = 50, notes = \"Fears bells\")])", &[]);
    let (brom, lurker) = (table.sheet("Brom"), table.sheet("Lurker"));
    let (sheet, target) = (format!("/sheet/{}", lurker.0), key(lurker));

    for path in ["/encounter", "/sheets", "/journal", "/find?text=lur"] {
        ann.get(path).await.shows("").hides("Lurker");
    }
    assert_eq!(ann.get(&sheet).await.is(404, "").text, ann.get("/sheet/999").await.text);
    ann.act("attack", brom, &[("asked.target", &target)]).await.is(422, "no such sheet");
    ann.get("/find?text=rumou").await.shows("").hides("Rumours");
    ann.get("/rules").await.hides("The miller lies");
    ann.roll("Rumours").await.is(403, "not shared");

    referee.post("/encounter/share", &[]).await.shows("shown to the players");
    referee.post("/players/books", &[("book", "ours"), ("shared", "yes")]).await.shows("open to the players");
    ann.get(&sheet).await.shows("Lurker").hides("Fears bells");
    referee.get(&sheet).await.shows("Fears bells");
    ann.act("attack", brom, &[("asked.target", &target)]).await.shows("Lurker with a roll of");
    ann.get("/find?text=rumou").await.shows("Rumours");
    ann.roll("Rumours").await.shows("The miller lies");
}

#[tokio::test]
async fn what_books_and_people_write_stays_text() {
    let table = Table::with_rules(
        "# Ours\n\n## Tricks `<img src=x>`\n\n```rule\n// <img src=x>\nplayer action shout(who: character, words: text = \"<img src=x>\") { say words }\n```\n",
    );
    let (referee, ann) = (table.referee().await, table.player("<img src=x>", "Brom").await);
    let brom = table.sheet("Brom");
    ann.act("shout", brom, &[("asked.words", "<img src=x> {brom.hp} {d6}")])
        .await
        .shows("&lt;img src=x&gt; {brom.hp} {d6}");
    referee.post("/sheet/1/edit", &[("shown.name", "Brom"), ("new.name", "\"><img src=x>")]).await.shows("");
    let echoed = encoded(&[("text", "\"><img src=x>")]);
    let pages = ["/", "/sheet/1", "/sheet/1/edit", "/players", "/journal", "/act?_action=shout", "/workshop", "/rules"];
    for path in pages.map(str::to_owned).into_iter().chain([format!("/find?{echoed}"), format!("/journal?{echoed}")]) {
        referee.get(&path).await.shows("").hides("<img src=x");
    }
}

#[tokio::test]
async fn requests_past_a_limit_are_refused_by_name() {
    let table = Table::with_book("core");
    let (referee, ann) = (table.referee().await, table.player("Ann", "Brom").await);
    let entries = table.journal().len();
    let long = "1+".repeat(17_000);
    referee.roll(&long).await.is(413, "64 KiB");
    referee.post("/workshop/check", &[("text", &long)]).await.shows("");
    Answer::to(referee.writing("/workshop/check").body(vec![b'a'; (32 << 20) + 1])).await.is(413, "32 MiB");
    ann.roll("var n = 0; while n < 2000000 { n += 1 }; n").await.is(422, "limit");

    let mut refused = None;
    while refused.is_none() {
        let burst: tokio::task::JoinSet<_> = (0..60).map(|_| Answer::to(ann.bare(Method::GET, "/find"))).collect();
        refused = burst.join_all().await.into_iter().find(|answer| answer.status != 200);
    }
    refused.unwrap().is(429, "20 requests a second");
    assert_eq!(table.journal().len(), entries);
}

#[tokio::test]
async fn the_stream_says_only_changed_and_closes_at_shutdown() {
    let mut table = Table::with_book("core");
    let (referee, ann) = (table.referee().await, table.player("Ann", "Brom").await);
    let mut stream = ann.listen().await;
    let mut heard = stream.chunk().await.unwrap().unwrap().to_vec();
    referee.roll("secret d20").await.shows("");
    heard.extend(stream.chunk().await.unwrap().unwrap());
    table.stop().await;
    while let Some(chunk) = stream.chunk().await.unwrap() {
        heard.extend(chunk);
    }
    let heard = String::from_utf8(heard).unwrap();
    let said: Vec<&str> = heard.lines().filter(|line| !["", ":"].contains(line)).collect();
    assert!(!said.is_empty() && said.iter().all(|line| *line == "data: changed"), "{heard}");
}

#[tokio::test(flavor = "multi_thread")]
async fn odds_under_way_hold_up_no_page_and_give_their_solvers_back() {
    let table = Table::with_rules(
        "# Ours\n\n```rule\nreplace action fight(foes: any = none, count: number = 1, heroes: list of creature = none) {\n\
         var blows = 0\n while now == 0 and blows < 5000 { blows += d2 }\n {won: yes}\n}\n```\n",
    );
    let referee = table.referee().await;
    let mut waiting: tokio::task::JoinSet<_> =
        (0..4).map(|_| Answer::to(referee.bare(Method::GET, "/encounter/odds"))).collect();
    for _ in 0..5 {
        referee.get("/").await.shows("Day 1");
    }
    referee.roll("pass_turn()").await.shows("Time passes");
    waiting.shutdown().await;
    referee.get("/encounter/odds").await.shows("<b>100%</b> to win");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_third_request_for_a_solver_waits_its_turn() {
    let table = Table::with_book("core");
    let referee = table.referee().await;
    let draft = encoded(&[("text", &format!("```rule\nextends {TURNSTILE}\n```\n"))]);
    let previews: tokio::task::JoinSet<_> =
        (0..3).map(|_| Answer::to(referee.writing("/workshop/preview").body(draft.clone()))).collect();
    let at_work = || table.disk.held.lock().unwrap().len();
    let reach = |count| {
        eventually(async move || if at_work() >= count { Ok(()) } else { Err(format!("{} are at work", at_work())) })
    };
    reach(2).await;
    for _ in 0..5 {
        referee.get("/odds").await.shows("Odds");
    }
    assert_eq!(at_work(), 2);
    table.disk.held.lock().unwrap().clear();
    reach(1).await;
    table.disk.held.lock().unwrap().clear();
    assert!(previews.join_all().await.iter().all(|answer| answer.status == 200));
}

#[tokio::test]
async fn a_players_link_does_not_pass_the_referees_view_off_as_theirs() {
    let table = Table::with_book("core");
    let (referee, ann) = (table.referee().await, table.player("Ann", "Brom").await);
    referee.get(&ann.link).await.is(409, "private window");
}
