//! Campaigns from the command line, on the built-in `core`.

use serde_json::{Value as Json, json};

use crate::harness::{Desk, rules};

const HOUSE: &str = r#"
amend sheet character {
  secret loyalty: number = 12
  luck: number = 1
}
action haggle(who: character) {
  let price = d1000000
  if (ask "Pay {price}?" from ["pay", "leave"] default "leave") == "pay" { who.luck = price }
}
action remind(who: character) { after day do nag(who) }
action nag(who: character) { who.luck += 1 }
"#;

/// A campaign `c` with the fighter Brom, who has 8 hit points.
fn desk() -> Desk {
    let desk = Desk::new().file("house.md", rules(HOUSE));
    desk.run("campaign new c -b house.md").shows("Made c, played by house.");
    desk.run("new -c c --class fighter --name Brom --dice 8").shows("Brom, level 1 fighter");
    desk
}

fn brom(desk: &Desk) -> Json {
    desk.run("campaign show c brom --json").json()
}

#[test]
fn do_is_journaled_and_roll_and_odds_change_nothing() {
    let desk = desk();
    let before = std::fs::read(desk.path("c")).unwrap();
    desk.run("roll -c c 'hurt(brom, 3)'").succeeds().mentions("Nothing was kept");
    let odds = desk.run("odds -c c --json 'hurt(brom, d10); brom.alive'").json();
    assert_eq!(odds["outcomes"], json!([{"value": false, "weight": "3"}, {"value": true, "weight": "7"}]));
    assert!(std::fs::read(desk.path("c")).unwrap() == before);

    desk.run("do -c c --dice 2 --modifier -1 'hurt(brom, d6)'")
        .shows("Brom: hp 8 → 7")
        .shows("dice typed in, modifier -1");
    let log = desk.run("campaign log c --json").json_lines();
    assert_eq!(log.iter().map(|entry| &entry["kind"]).collect::<Vec<_>>(), ["rules", "action", "action"]);
    assert_eq!(log[2]["dice"], json!([{"sides": 6, "face": 2, "kept": true}]));
    assert_eq!(log[2]["changes"], json!([{"sheet": 1, "field": "hp", "from": 8, "to": 7}]));
    assert_eq!(desk.run("do -c c --json 7/2").json()["value"], "7/2");
    desk.run("do -c c --seed 1 d6").is_wrong_usage();
    desk.run("new -c c --seed 1").is_wrong_usage();
}

#[test]
fn a_question_waits_with_its_dice_until_someone_comes_back() {
    let desk = desk();
    let asked = desk.run("do -c c --json 'haggle(brom)'").fails("houserule campaign answer c ANSWER").json_lines();
    let price = &asked[0]["dice"][0]["face"];
    desk.run("campaign show c").shows(&format!("Pay {price}? pay / leave [leave]"));
    desk.run("campaign answer c maybe").fails("Waiting: Pay");
    desk.run("do -c c 'haggle(brom)'").fails("--question 4");
    desk.run("campaign answer c pay").fails("Several questions are waiting");
    desk.run("campaign cancel c 4").shows("cancelled");
    desk.run("campaign answer c pay").succeeds();
    assert_eq!(&brom(&desk)["luck"], price);
    desk.run("campaign answer c pay").fails("No question is waiting");
    assert_eq!(desk.run("do -c c --defaults --json 'haggle(brom)'").json()["answers"][0]["answer"], "leave");
}

#[test]
fn players_see_no_secret_until_it_is_revealed() {
    let desk = desk();
    desk.run("campaign edit c brom loyalty=987654").succeeds();
    desk.run("do -c c --secret --dice 876543 d1000000").shows("876543");
    desk.run("do -c c 'spawn(\"orc\")'").succeeds();
    for view in ["log c", "log c --json", "log c 4", "show c", "show c --json", "show c brom", "show c brom --json"] {
        let ran = desk.run(&format!("campaign {view} --players"));
        let shown = ran.succeeds().stdout.to_lowercase();
        let hidden = ["987654", "876543", "loyalty", "monster:", "\"monster\""];
        // A hash could hold the same digits by chance, about once in 30,000 runs, but never as a word.
        let words: Vec<&str> = shown.split([' ', ',', '\n', '}']).flat_map(|word| word.rsplit("\":")).collect();
        ran.require(hidden.iter().all(|secret| !words.contains(secret)) && !shown.contains("loyalty"), "no secret");
    }
    desk.run("campaign reveal c 4").succeeds();
    desk.run("campaign log c 4 --players").shows("876543");
}

#[test]
fn a_campaign_runs_its_own_copy_of_the_books_until_an_edit_is_adopted() {
    let desk = desk();
    desk.run("do -c c 'remind(brom)'").succeeds();
    desk.write("house.md", rules("action nag(who: character) { nonsense }"));
    desk.run("campaign adopt c").fails("house.md:2");
    desk.run("do -c c -q brom.luck").prints("1\n");

    let edited = HOUSE.replace("secret ", "").replace("luck: number = 1", "luck: number = 1\n  boots: number = 2");
    desk.write("house.md", rules(&edited.replace("who.luck += 1", "fail \"Hoarse.\"")));
    desk.run("campaign adopt c --preview").shows("`boots` is new").shows("Nothing was changed.");
    desk.run("campaign adopt c --yes").fails("--show-secrets");
    assert_eq!(brom(&desk).get("boots"), None);
    let from_elsewhere = desk
        .command()
        .current_dir(desk.path("c.backups"))
        .args(["campaign", "adopt", "../c", "--show-secrets"])
        .output();
    assert!(from_elsewhere.unwrap().status.success());
    assert_eq!(brom(&desk)["boots"], 2);
    desk.run("campaign adopt c").prints("The campaign is already played by these rules.\n");

    desk.run("do -c c 'rest(\"day\", 2)'").fails("houserule campaign skip c");
    desk.run("campaign skip c").shows("Nag: Brom");
    desk.run("do -c c 'rest(\"day\", 2)'").succeeds();
}

#[test]
fn a_setting_whose_switch_is_gone_does_not_block_adopting() {
    let desk = Desk::new().file("house.md", rules("option tolls = off\noption taxes = off"));
    desk.run("campaign new c -b house.md --set tolls=on").succeeds();
    desk.run("campaign set c taxes=on").succeeds();
    desk.run("campaign set c taxs=on").fails("Did you mean `taxes`?");
    desk.write("house.md", rules("option taxes = off"));
    desk.run("campaign adopt c").shows("`tolls` is left to the books.");
    desk.run("do -c c -q taxes").prints("yes\n");
}

#[test]
fn files_are_never_overwritten_and_an_export_comes_back_whole() {
    let desk = desk();
    let hash = desk.run("campaign show c --json").json()["hash"].as_str().unwrap().to_owned();
    desk.run("campaign new c").fails("already exists");
    desk.run("campaign new house.md").fails("already exists");
    desk.run("campaign export c -o c").fails("already exists");
    desk.run("do -c house.md d6").fails("not a houserule campaign");
    desk.run("do -c nowhere d6").fails("There is no campaign at nowhere");
    assert!(!desk.path("nowhere").exists());
    desk.run("campaign export c -o c.json").succeeds();
    desk.run("campaign import c c.json").fails("already exists");
    desk.run("campaign import copy c.json").shows("2 entries");
    desk.run(&format!("campaign verify copy --hash {hash}")).shows("up to entry 2");
    desk.run("campaign verify copy --hash 0123456789abcdef").fails("noted hash");
}

#[test]
fn a_name_is_only_ever_text() {
    let desk = desk();
    let name = "{d6}\" O'Hara";
    desk.run(&format!("new -c c --name {}", shell_words::quote(name))).shows(name);
    desk.run("campaign edit c 'd6 ohara' notes=brom.loyalty hp=3").shows("notes \"\" → brom.loyalty");
    desk.run("campaign undo c").shows("Undid entry 4");
    desk.run("campaign show c Bram").fails("Did you mean `Brom`?");
}

#[test]
fn new_makes_characters_alone_or_in_bulk() {
    let desk = Desk::new();
    let many = desk.run("new --seed 1 -n 50 --level 3 --class thief --json");
    assert_eq!(many.stdout, desk.run("new --seed 1 -n 50 --level 3 --class thief --json").stdout);
    let characters = many.succeeds().json_lines();
    assert_eq!(characters.len(), 50);
    for character in &characters {
        assert_eq!((&character["value"]["level"], &character["value"]["class"]), (&json!(3), &json!("thief")));
        assert!((3..=18).contains(&character["value"]["max_hp"].as_i64().unwrap()));
    }
    desk.run("new --answer wizard --answer Maud").shows("Maud, level 1 wizard").shows("Carries: staff");
    desk.run("new --class bard").fails("Choose from");
    desk.run("new --level high").fails("The level");
    desk.run("new --with height=2").fails("takes no `height`");
    desk.run("campaign new c").succeeds();
    assert_eq!(desk.run("new -c c -n 3 --json").json_lines().len(), 3);
    desk.run("do -c c -q 'len(party())'").prints("3\n");
}

/// A view works each derived field out once, which must not hide that it came from a secret.
#[test]
fn every_field_that_shares_a_secret_step_is_secret() {
    let fields =
        "secret nerve: number = 7\ninner = nerve + 1\nfirst = inner + 1\nsecond = inner + 2\nplain = hp + load";
    let desk = Desk::new().file("a.md", rules(&format!("amend sheet character {{\n{fields}\n}}")));
    desk.run("roll -q -b a.md 'character(gold = 2)'")
        .shows("First: 9 (secret)   Second: 10 (secret)")
        .shows("Plain: 3\n");
}
