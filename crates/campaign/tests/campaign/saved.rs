//! Files that earlier releases wrote, which every later release must open whole. Never make them again: add others.

use std::fs;

use houserule_campaign::{Actor, Campaign, Filter, Kind, PlayerId, Reply, Request};

use crate::table::{REFEREE, TAM, faces};

const HASH: &str = "29f40106898a630fb6a4841da96873579e206fff29f0d7cf7f1854f34b517898";

fn assert_is_format_1(campaign: &Campaign) {
    let verdict = campaign.verify(Some(HASH)).unwrap();
    assert_eq!((verdict.faults, verdict.noted_at), (vec![], Some(16)));
    let ann = Actor::Player(PlayerId(3));
    let kinds = |viewer| {
        let entries = campaign.entries(viewer, &Filter { oldest_first: true, ..Filter::default() }).unwrap();
        entries.iter().map(|entry| entry.kind.name()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        kinds(Actor::Referee),
        "rules action players players action reveal action undo rules action edit action failed players roll question"
    );
    assert_eq!(
        kinds(ann),
        "rules action players players action reveal action undo rules action edit secret secret players roll secret"
    );
    assert_eq!(faces(&campaign.entry(ann, 5).unwrap()), [17]);
    assert_eq!(campaign.entry(ann, 7).unwrap().undone_by, Some(8));
    assert_eq!(campaign.entry_ids(ann, &Filter { text: "jaw".into(), ..Filter::default() }).unwrap(), [6, 5]);

    let state = campaign.state().unwrap();
    assert_eq!(
        (state.name_of(ann), state.sheets_of(PlayerId(3)), state.is_book_shared("inn")),
        ("Ann", vec![TAM], true)
    );
    assert_eq!(state.token_of(PlayerId(3)).map(str::len), Some(64));
    let field = |name| {
        campaign
            .state()
            .unwrap()
            .book
            .view_field(&campaign.state().unwrap().world, TAM, name)
            .unwrap()
            .value
            .unwrap()
            .quoted()
    };
    assert_eq!(field("junk"), r#"[none, yes, 7/2, 1152921504606846976, "é", {a: sheet 1}, 2d6+1, ?]"#);
    assert_eq!(["nerve", "wage", "packs"].map(field), ["9", "20", "2"]);

    assert_eq!(campaign.answer(REFEREE, 16, &Reply::Default).unwrap().entry.account.result.unwrap(), "15");
    assert_eq!(campaign.run(REFEREE, &Request::typed("advance 2 * day")).unwrap().entry.kind, Kind::Action);
    assert_eq!(field("packs"), "1");
    assert!(campaign.verify(Some(HASH)).unwrap().faults.is_empty());
}

#[test]
fn a_campaign_of_format_1_opens_whole_and_plays_on() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("saved"), include_bytes!("saved/format-1.campaign")).unwrap();
    assert_is_format_1(&Campaign::open(folder.path().join("saved")).unwrap());
}

#[test]
fn an_export_of_format_1_imports_whole_and_plays_on() {
    let folder = tempfile::tempdir().unwrap();
    let export = include_bytes!("saved/format-1.json");
    assert_is_format_1(&Campaign::import(folder.path().join("saved"), &export[..]).unwrap());
}
