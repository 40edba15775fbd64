//! The manual's examples, run. Each page has a folder of its own, and is read from top to bottom:
//!
//! - its `rule` blocks are checked as one book, and a `rule fragment` block is only parsed;
//! - a block marked `file=NAME` is written to that file;
//! - in a `console` block each `$ houserule` line runs, and must print what follows: standard output, then standard error.
//!   A line `...` stands for any lines, and `...` within a line for any text.

use std::path::Path;

use houserule::rules::{Span, syntax};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::harness::{CHECKOUT, Desk, entries, rules};

/// Each fenced block's label and text.
fn blocks(page: &str) -> Vec<(String, String)> {
    let mut blocks = Vec::new();
    let mut open = None;
    for event in Parser::new(page) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))), _) => {
                open = Some((label.to_string(), String::new()))
            }
            (Event::Text(piece), Some((_, text))) => text.push_str(&piece),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

fn line_fits(pattern: &str, line: &str) -> bool {
    match pattern.split_once("...") {
        None => pattern == line,
        Some((start, rest)) => line.strip_prefix(start).is_some_and(|line| {
            (0..=line.len()).filter_map(|skipped| line.get(skipped..)).any(|line| line_fits(rest, line))
        }),
    }
}

fn fits(patterns: &[&str], lines: &[&str]) -> bool {
    match (patterns, lines) {
        (["...", rest @ ..], _) => (0..=lines.len()).any(|skipped| fits(rest, &lines[skipped..])),
        ([pattern, patterns @ ..], [line, lines @ ..]) => line_fits(pattern, line) && fits(patterns, lines),
        _ => patterns.is_empty() && lines.is_empty(),
    }
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

fn transcript_faults(desk: &Desk, transcript: &str) -> Vec<String> {
    let fault = |step: &str| {
        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
        let Some(line) = command.strip_prefix("houserule ") else {
            return Some(format!("$ {command}\nis no houserule command"));
        };
        let ran = desk.run(line);
        let printed = format!("{}{}", ran.stdout, ran.stderr);
        let is_right = fits(&lines(expected), &lines(&printed))
            && (ran.status == Some(0) || expected.contains("error") || expected.contains("Waiting:"));
        (!is_right).then(|| format!("$ {command}\n--- the page says\n{expected}\n--- it printed\n{printed}"))
    };
    format!("\n{transcript}").split("\n$ ").skip(1).filter_map(fault).collect()
}

fn page_faults(page: &Path) -> Vec<String> {
    let desk = Desk::new();
    let (mut book, mut faults) = (String::new(), Vec::new());
    for (label, text) in blocks(&std::fs::read_to_string(page).unwrap()) {
        match label.split_whitespace().collect::<Vec<_>>()[..] {
            [_, file] if let Some(name) = file.strip_prefix("file=") => desk.write(name, text),
            ["console"] => faults.extend(transcript_faults(&desk, &text)),
            ["rule"] => book.push_str(&rules(&text)),
            ["rule", "fragment"] => {
                let mut mistakes = Vec::new();
                syntax::parse_rules(&text, Span::NOWHERE, &mut mistakes);
                faults.extend(mistakes.iter().map(|mistake| format!("{text}{mistake}")));
            }
            _ => {}
        }
    }
    if !book.is_empty() {
        desk.write("rule-blocks.md", book);
        faults.extend(Some(desk.run("check rule-blocks.md").stderr).filter(|findings| !findings.is_empty()));
    }
    faults.iter().map(|fault| format!("{}:\n{fault}", page.display())).collect()
}

#[test]
fn every_example_does_what_its_page_says() {
    let checkout = Path::new(CHECKOUT);
    let mut pages = [entries(checkout), entries(checkout.join("docs"))].concat();
    pages.retain(|page| {
        page.ends_with("README.md")
            || (page.starts_with(checkout.join("docs")) && page.extension() == Some("md".as_ref()))
    });
    assert!(pages.iter().any(|page| page.ends_with("language.md")));
    let faults: Vec<String> = pages.iter().flat_map(|page| page_faults(page)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn a_transcript_that_is_out_of_date_is_caught() {
    let faults = |transcript| transcript_faults(&Desk::new(), transcript).len();
    assert_eq!(faults("$ houserule roll -n 3 12\n...\n1...\n$ houserule roll -q 2\n2\n"), 0);
    assert_eq!(faults("$ houserule roll -q 2\n3\n$ houserule roll -q 2\n$ houserule roll 1/0\n...\n$ ls\n"), 4);
}
