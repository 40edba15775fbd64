mod book;
mod screen;
mod sheet;

use houserule_pages::Printable;
use houserule_rules::Rulebook;
use houserule_rules::book::MemoryLibrary;

/// Each book extends those before it.
fn stacked(books: &[(&str, &str)], settings: &[(&str, &str)]) -> Rulebook {
    let library = books.iter().fold(MemoryLibrary::default(), |library, (name, text)| library.with(name, text));
    let names: Vec<String> = books.iter().map(|(name, _)| name.to_string()).collect();
    let settings: Vec<_> = settings.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    let book = Rulebook::load(&library, &names, &settings);
    assert!(!book.has_errors(), "{:?}", book.faults);
    book
}

fn body(printable: &Printable) -> String {
    printable.standalone().split_once("<body").unwrap().1.to_owned()
}

/// What a reader sees, with single spaces.
fn words(html: &str) -> String {
    let pieces = html.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    pieces.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_reads(html: &str, present: &[&str], absent: &[&str]) {
    let words = words(html);
    present.iter().for_each(|part| assert!(words.contains(part), "no “{part}” in: {words}"));
    absent.iter().for_each(|part| assert!(!html.contains(part) && !words.contains(part), "“{part}” is in: {words}"));
}
