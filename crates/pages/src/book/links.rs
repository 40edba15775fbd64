//! Following a link to a heading or a note, as GitHub and Obsidian would.

use std::collections::HashMap;

use houserule_rules::FileId;
use houserule_rules::book::SectionId;
use houserule_rules::names::{anchor, path_anchors, unescaped};
use pulldown_cmark::Parser;

use super::Edition;

/// The first section that is shown for each note and heading. An empty name stands for any note, or for a note's start.
pub(super) type Links = HashMap<(String, String), SectionId>;

/// The address of each `[label]: address`, by its file and its label in lower case.
pub(super) type Defined = HashMap<(FileId, String), String>;

fn note(path: &str) -> String {
    path_anchors(path).next().unwrap_or_default()
}

impl Edition<'_> {
    fn note_of(&self, id: SectionId) -> String {
        self.book.sources.file(self.book.written(id).body.file).map(|file| note(&file.path)).unwrap_or_default()
    }

    fn find_links(&self) -> Links {
        let mut links = Links::new();
        for id in self.sections() {
            let (written, note) = (self.book.written(id), self.note_of(id));
            for heading in [anchor(&written.heading), anchor(&written.title), String::new()] {
                links.entry((String::new(), heading.clone())).or_insert(id);
                links.entry((note.clone(), heading)).or_insert(id);
            }
        }
        links
    }

    fn find_defined(&self) -> Defined {
        let mut ids: Vec<FileId> = self.sections().into_iter().map(|id| self.book.written(id).body.file).collect();
        ids.dedup();
        let mut defined = Defined::new();
        for id in ids {
            let Some(file) = self.book.sources.file(id).filter(|file| file.text.contains("]:")) else { continue };
            for (label, link) in Parser::new(&file.text).reference_definitions().iter() {
                defined.insert((id, label.to_lowercase()), link.dest.to_string());
            }
        }
        defined
    }

    /// A link's address may be defined anywhere in its file.
    pub(super) fn defined_link(&self, file: FileId, label: &str) -> Option<&str> {
        self.defined.get_or_init(|| self.find_defined()).get(&(file, label.to_lowercase())).map(String::as_str)
    }

    /// Where `path#heading` leads. What is not in that note is looked for in all.
    pub(super) fn linked_section(&self, path: &str, heading: &str, from: SectionId) -> Option<SectionId> {
        let links = self.links.get_or_init(|| self.find_links());
        let (path, heading) = (&*unescaped(path), &*unescaped(heading));
        let note = if path.is_empty() { self.note_of(from) } else { note(path) };
        let anywhere = if heading.is_empty() { note.clone() } else { anchor(heading) };
        links.get(&(note, anchor(heading))).or_else(|| links.get(&(String::new(), anywhere))).copied()
    }
}
