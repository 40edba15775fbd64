//! Editing and adopting the campaign's own house rules.

use houserule::library::built_in_names;

use crate::support::{Answer, Person, Table, eventually};

const FIRST: &str = "# Ours\n\n```rule\nrule toll() { 5 }\n```\n";
const SECOND: &str = "# Ours\n\n```rule\nrule toll() { 77 }\n```\n";

async fn loaded(referee: &Person) -> String {
    referee.get("/workshop").await.attributes("name=\"loaded\" value=\"").remove(0)
}

async fn adopt(referee: &Person, text: &str) -> Answer {
    referee.post("/workshop/save", &[("text", text), ("loaded", &loaded(referee).await), ("adopt", "yes")]).await
}

#[tokio::test]
async fn a_broken_book_is_saved_and_marked_but_changes_no_rule() {
    let table = Table::with_rules(FIRST);
    let referee = table.referee().await;
    let broken = FIRST.replace("5", "tol()");
    referee.post("/workshop/check", &[("text", &broken)]).await.shows("data-line=\"4\"").shows("Did you mean");
    adopt(&referee, &broken).await.shows("Saved, but not adopted.");
    assert_eq!(std::fs::read_to_string(table.path("ours.md")).unwrap(), broken);
    referee.roll("toll()").await.shows(">5<");
    adopt(&referee, SECOND).await.shows("Adopted");
    referee.roll("toll()").await.shows(">77<");
    referee.get("/").await.hides("have been edited");
}

#[tokio::test]
async fn an_edit_on_disk_is_never_overwritten_and_is_adopted_at_one_click() {
    let table = Table::with_rules(FIRST);
    let referee = table.referee().await;
    let stale = loaded(&referee).await;
    std::fs::write(table.path("ours.md"), SECOND).unwrap();
    referee.post("/workshop/save", &[("text", "# Mine"), ("loaded", &stale)]).await.is(409, "has changed since");
    assert_eq!(std::fs::read_to_string(table.path("ours.md")).unwrap(), SECOND);

    eventually(async || referee.get("/").await.text.find("have been edited").ok_or("No banner appears".into())).await;
    referee.get("/workshop").await.shows("{ 77 }");
    referee.roll("toll()").await.shows(">5<");
    referee.post("/workshop/adopt", &[]).await.shows("Adopted");
    referee.roll("toll()").await.shows(">77<");
}

#[tokio::test]
async fn the_editor_writes_one_fixed_file_and_keeps_its_line_ends() {
    let table = Table::with_rules(&format!("\u{feff}{}", FIRST.replace('\n', "\r\n")));
    let referee = table.referee().await;
    referee.post("/workshop/check", &[("text", FIRST)]).await.shows("Nothing changes.");
    let fields = [("text", SECOND), ("loaded", &loaded(&referee).await), ("path", "other.md"), ("name", "other.md")];
    referee.post("/workshop/save", &fields).await.shows("Saved.");
    assert_eq!(std::fs::read_to_string(table.path("ours.md")).unwrap(), SECOND.replace('\n', "\r\n"));
    let files = std::fs::read_dir(table.folder.path()).unwrap().flatten().filter(|file| file.path().is_file());
    let names: std::collections::BTreeSet<_> = files.map(|file| file.file_name().into_string().unwrap()).collect();
    assert_eq!(names, ["ours.md".to_owned(), "thursday.campaign".to_owned()].into());
}

#[tokio::test]
async fn a_campaign_copied_without_its_house_rules_still_has_them_to_edit() {
    let first = Table::with_book("core");
    adopt(&first.referee().await, FIRST).await.shows("Adopted");
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("thursday.campaign");
    std::fs::copy(first.path("thursday.campaign"), &copy).unwrap();

    let table = Table::serve(folder, Some(copy));
    let referee = table.referee().await;
    referee.get("/workshop").await.shows("rule toll() { 5 }");
    adopt(&referee, SECOND).await.shows("Adopted");
    referee.roll("toll()").await.shows(">77<");
    assert_eq!(std::fs::read_to_string(first.path("thursday-rules.md")).unwrap(), FIRST);
}

#[tokio::test]
async fn a_secret_is_unveiled_only_when_the_referee_confirms() {
    let secret = "# Ours\n\n```rule\namend sheet character { secret oath: text = \"to the Worm\" }\n```\n";
    let table = Table::with_rules(secret);
    let (referee, ann) = (table.referee().await, table.player("Ann", "Brom").await);
    let open = secret.replace("secret ", "");
    referee.post("/workshop/check", &[("text", &open)]).await.shows("Let players see oath");
    adopt(&referee, &open).await.shows("not adopted");
    ann.get("/sheet/1").await.hides("to the Worm");
    referee.post("/workshop/save", &[("text", &open), ("adopt", "yes"), ("unveil", "yes")]).await.shows("Adopted");
    ann.get("/sheet/1").await.shows("to the Worm");
}

#[tokio::test]
async fn pasted_and_uploaded_tables_become_markdown_that_rolls() {
    let table = Table::with_book("core");
    let referee = table.referee().await;
    let mut text = String::new();
    for (name, body) in
        [("", "Smells\n1. Smoke\n2. Rot\n3. Brine\n4. Incense\n"), ("Sounds.csv", "d4,Sound\n1-2,Drip\n3-4,Chant\n")]
    {
        let answer = Answer::to(referee.writing(&format!("/workshop/import?name={name}")).body(body)).await;
        let json: serde_json::Value = serde_json::from_str(&answer.shows("markdown").text).unwrap();
        text += &format!("{}\n", json["markdown"].as_str().unwrap());
    }
    adopt(&referee, &text).await.shows("Adopted");
    referee.post("/roll", &[("text", "Smells"), ("_dice", "3")]).await.shows("Brine");
    referee.post("/roll", &[("text", "Sounds"), ("_dice", "3")]).await.shows("Chant");
    Answer::to(referee.writing("/workshop/import?name=a.xlsx").body("no spreadsheet")).await.is(422, "a.xlsx");
}

#[tokio::test]
async fn the_starter_examples_work_over_every_built_in_book() {
    for book in built_in_names() {
        let table = Table::with_book(&book);
        let referee = table.referee().await;
        let starters = referee.get("/workshop").await.attributes("data-append=\"");
        assert_eq!(starters.len(), 3);
        let text = starters.join("\n");
        referee.post("/workshop/check", &[("text", &text)]).await.shows("If you adopt").hides("To put right");
        adopt(&referee, &text).await.shows("Adopted");
        let warden =
            [("_action", "new_character"), ("asked.class", "warden"), ("asked.name", "Fen"), ("_defaults", "yes")];
        referee.post("/act", &warden).await.shows("warden, joins the party");
        referee.act("track", table.sheet("Fen"), &[("_dice", "3")]).await.shows("Fen finds the trail.");
        referee.get(&format!("/sheet/{}", table.sheet("Fen").0)).await.shows("Tracking").hides(">error<");
        referee.post("/roll", &[("text", "Things Overheard"), ("_dice", "5")]).await.shows("The watch");
    }
}
