//! The books that ship inside the program. Each is a folder of chapters.

use houserule_rules::{BookText, FileText};

#[derive(rust_embed::Embed)]
#[folder = "rulebooks/"]
struct Chapters;

/// In alphabetical order.
pub fn built_in_names() -> Vec<String> {
    let mut names: Vec<String> = Chapters::iter().filter_map(|path| Some(path.split_once('/')?.0.to_owned())).collect();
    names.sort();
    names.dedup();
    names
}

/// `chapter_one` is how a rule spells `chapter-one`.
pub fn open(name: &str) -> Option<BookText> {
    let name = name.replace('_', "-");
    let is_chapter =
        |path: &str| path.split_once('/').is_some_and(|(book, file)| book == name && file.ends_with(".md"));
    let mut paths: Vec<_> = Chapters::iter().filter(|path| is_chapter(path)).collect();
    paths.sort();
    let chapter = |path: &str| {
        Some(FileText { path: path.to_owned(), text: str::from_utf8(&Chapters::get(path)?.data).ok()?.into() })
    };
    let files: Vec<FileText> = paths.iter().map(|path| chapter(path)).collect::<Option<_>>()?;
    (!files.is_empty()).then(|| BookText { id: name.clone(), name, files })
}
