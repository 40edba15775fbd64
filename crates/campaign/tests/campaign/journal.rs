//! Pages, filters, and writers who share the file.

use houserule_campaign::{Actor, Campaign, Filter, Kind, Request};

use crate::table::{REFEREE, TAM, Table, call};

#[test]
fn filters_combine_and_turn_pages() {
    let table = Table::new();
    let ann = table.seat("Ann", TAM);
    assert_eq!(table.run_times(&Request::typed("hurt(tam)"), 3).unwrap(), 5..=7);
    table.run(&ann, &call("hurt", &[("who", TAM)])).unwrap();
    table.start("Gossip", &[2]);
    table.play("secret d6");
    let found = |filter| table.found(Actor::Referee, filter);
    let text = |text: &str| Filter { text: text.into(), ..Filter::default() };

    assert_eq!(found(Filter { limit: 3, ..Filter::default() }), [10, 9, 8]);
    assert_eq!(found(Filter { limit: 3, before: Some(8), ..Filter::default() }), [7, 6, 5]);
    assert_eq!(found(Filter { limit: 2, after: Some(5), oldest_first: true, ..text("hurt") }), [6, 7]);
    assert_eq!(found(text("MILL lies")), [9]);
    assert_eq!(found(Filter { actor: Some(ann.actor), ..text("tam") }), [8]);
    assert_eq!(found(Filter { kinds: vec![Kind::Roll, Kind::Rules], ..Filter::default() }), [10, 9, 1]);
    assert_eq!(found(Filter { sheet: Some(TAM), before: Some(7), ..Filter::default() }), [6, 5, 2]);
    assert_eq!(found(Filter { only_secret: true, after: Some(2), ..Filter::default() }), [10]);
    for odd in ["\"miller", "miller*)", "words: miller", "miller OR hurt", "NOT", "'; --", "ⅷ ² ‿ 𝕏"] {
        assert!(found(text(odd)).iter().all(|id| *id == 9) || !odd.contains("miller"), "{odd}");
    }
}

#[test]
fn another_writers_entries_are_seen_at_once() {
    let table = Table::new();
    let before = table.state().unwrap();
    Campaign::open(&table.path).unwrap().run(REFEREE, &Request::typed("hurt(tam, 2)")).unwrap();
    table.assert_tam("hp", "3");
    assert_eq!((before.head, table.head()), (2, 3));
}

#[test]
fn threads_that_share_a_campaign_or_open_their_own_lose_nothing() {
    let table = Table::new();
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let table = &table;
            scope.spawn(move || {
                let own = Campaign::open(&table.path).unwrap();
                let campaign = if writer % 2 == 0 { &own } else { &table.campaign };
                for _ in 0..10 {
                    campaign.run(REFEREE, &Request::typed("hurt(tam)")).unwrap();
                }
            });
        }
    });
    table.assert_tam("hp", "-75");
    table.assert_sound();
}
