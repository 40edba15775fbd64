//! What all commands share.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::harness::{Desk, run};

#[test]
fn wrong_usage_exits_with_two() {
    for line in [
        "",
        "rol d6",
        "odds",
        "check",
        "roll --sed 1 d6",
        "roll --dice five d6",
        "roll --set loads d6",
        "odds --exact --trials 9 d6",
        "odds --trials 0 d6",
    ] {
        run(line).is_wrong_usage();
    }
}

#[test]
fn a_missing_book_is_a_fault_in_the_input() {
    for command in ["roll d6 -b", "odds d6 -b", "list -b", "check"] {
        run(&format!("{command} pandemonum")).fails("Did you mean `pandemonium`?");
    }
}

#[test]
fn a_reader_that_stops_ends_the_command_quietly() {
    let desk = Desk::new();
    let mut command = desk.command();
    command.args(["roll", "-n", "1000000000000", "d6"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(0), Vec::new()));
}

#[test]
fn completions_and_man_pages_name_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        run(&format!("completions {shell}")).shows("trials");
    }
    let desk = Desk::new();
    desk.run("man").shows(".TH houserule 1");
    desk.run("man -o man1").succeeds();
    assert!(std::fs::read_to_string(desk.path("man1/houserule-odds.1")).unwrap().contains("trials"));
}
