//! No acknowledged entry is lost and no action is left half done, whatever befalls the process.

use std::process::{Command, Output, Stdio};
use std::time::Instant;

use houserule::rules::Rng;
use serde_json::Value as Json;

use crate::harness::{Desk, rules};

/// Each `trade` writes to three sheets and the clock, so half of one would show.
const BOOK: &str = r#"
sheet purse { name: text; coins: number = 0; trades: number = 0 }
action trade(from_purse: purse, to_purse: purse) {
  let coins = sum(40#d6)
  from_purse.coins -= coins
  purse(name = "receipt")
  advance 1
  to_purse.coins += coins
  to_purse.trades += 1
}
"#;
const TRADE: [&str; 5] = ["do", "-c", "c", "--json", "trade(left, right)"];

fn desk() -> Desk {
    let desk = Desk::new().file("book.md", rules(BOOK));
    desk.run("campaign new c -b book.md").succeeds();
    desk.run("do -c c 'purse(name = \"left\"); purse(name = \"right\")'").succeeds();
    desk
}

/// The hash of the entry that a command printed, if it got that far.
fn acknowledged(output: &Output) -> Option<Json> {
    serde_json::from_slice::<Json>(&output.stdout).ok().map(|entry| entry["hash"].clone())
}

/// Gives the number of trades.
fn assert_whole(desk: &Desk, acknowledged: &[Json]) -> usize {
    desk.run("campaign verify c").succeeds();
    let log = desk.run("campaign log c --json").json_lines();
    for hash in acknowledged {
        assert!(log.iter().any(|entry| entry["hash"] == *hash), "{hash} was lost");
    }
    let trades = &log[2..];
    let coins: i64 = trades
        .iter()
        .flat_map(|entry| entry["dice"].as_array().unwrap())
        .map(|die| die["face"].as_i64().unwrap())
        .sum();
    let count = trades.len();
    desk.run("roll -c c -q '[-left.coins, right.coins, right.trades, now, len(all(purse)) - 2]'")
        .prints(&format!("{coins}, {coins}, {count}, {count}, {count}\n"));
    count
}

#[test]
fn a_process_killed_at_random_moments() {
    let desk = desk();
    let (mut rng, mut hashes, mut cut_short) = (Rng::from_seed(4), Vec::new(), 0);
    for round in 0..12 {
        let started = Instant::now();
        hashes.push(acknowledged(&desk.command().args(TRADE).output().unwrap()).unwrap());
        let whole_run = started.elapsed();
        for _ in 0..4 {
            let mut child = desk.command().args(TRADE).stdout(Stdio::piped()).spawn().unwrap();
            if round % 2 == 0 {
                std::thread::sleep(whole_run * rng.below(110) / 100);
            } else {
                // The commit is a small part of a run, so half of the blows are aimed at it.
                while !desk.path("c-journal").exists() && child.try_wait().unwrap().is_none() {}
                std::thread::sleep(std::time::Duration::from_micros(rng.below(1500).into()));
            }
            child.kill().unwrap();
            let hash = acknowledged(&child.wait_with_output().unwrap());
            cut_short += usize::from(hash.is_none());
            hashes.extend(hash);
        }
    }
    assert!(cut_short > 0);
    assert_whole(&desk, &hashes);
}

#[test]
fn eight_writers_at_once() {
    let desk = desk();
    let write =
        || (0..6).map(|_| acknowledged(&desk.command().args(TRADE).output().unwrap()).unwrap()).collect::<Vec<_>>();
    let hashes: Vec<Json> = std::thread::scope(|scope| {
        let writers: Vec<_> = (0..8).map(|_| scope.spawn(write)).collect();
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });
    assert_eq!(assert_whole(&desk, &hashes), 48);
}

/// A limit on the size of files makes writes fail as they do on a full disk, and needs no privileges.
#[cfg(unix)]
#[test]
fn a_full_disk() {
    let desk = desk();
    let trade_within = |bytes: u64| {
        let limited = format!("trap '' XFSZ; ulimit -f {}; exec \"$0\" \"$@\"", bytes / 512);
        let mut shell = Command::new("sh");
        shell
            .current_dir(desk.path(""))
            .args(["-c", &limited, env!("CARGO_BIN_EXE_houserule")])
            .args(TRADE)
            .output()
            .unwrap()
    };
    let size = || desk.path("c").metadata().unwrap().len();
    let (mut hashes, mut refusals) = (Vec::new(), 0);
    // From no room even for the rollback log, through room for part of a commit, to room for a few.
    for limit in [0, 4096, 20_480, size() / 2, size() - 4096].into_iter().chain([size() + 16_384; 12]) {
        let output = trade_within(limit);
        match acknowledged(&output) {
            Some(hash) => hashes.push(hash),
            None => {
                refusals += 1;
                let message = String::from_utf8_lossy(&output.stderr);
                assert!(output.status.code() == Some(1) && message.contains("the disk is full"), "{output:?}");
                assert!(output.stdout.is_empty(), "dice were shown that the journal does not hold");
            }
        }
    }
    assert!(refusals > 5 && !hashes.is_empty(), "{refusals} refusals");
    assert_eq!(assert_whole(&desk, &hashes), hashes.len());
    desk.run("do -c c 'trade(left, right)'").succeeds();
}
