//! Following a link in a cell to a table, as GitHub and Obsidian would.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::naming::name_of;
use super::{BookId, DefBody, DefId, Meaning, Rulebook};
use crate::markdown::PartKind;
use crate::names::{anchor, path_anchors, unescaped};
use crate::source::{FileId, Span};
use crate::table::Draw;

#[derive(Debug, Default)]
pub(super) struct Links {
    /// By the anchor of the file's name.
    files: FxHashMap<String, Vec<(BookId, FileId)>>,
    /// By anchor within a file. The empty anchor has all of the file's tables.
    tables: FxHashMap<(FileId, String), SmallVec<[DefId; 1]>>,
}

impl Links {
    fn of(book: &Rulebook) -> Links {
        let mut links = Links::default();
        let tables = book.each_def().filter(|(_, def)| matches!(def.body, DefBody::Table(_)));
        let mut tables = tables.map(|(id, _)| id);
        for (book_id, layer) in (0..).map(BookId).zip(&book.books) {
            for document in &layer.documents {
                let note = path_anchors(book.path_of(document.file)).next().unwrap_or_default();
                links.files.entry(note).or_default().push((book_id, document.file));
                let mut repeats: FxHashMap<String, usize> = FxHashMap::default();
                for section in &document.sections {
                    let heading = anchor(&section.heading);
                    let earlier = repeats.entry(heading.clone()).or_default();
                    // GitHub numbers the second and later uses of a heading.
                    let numbered = if *earlier == 0 { heading.clone() } else { format!("{heading}{earlier}") };
                    *earlier += usize::from(section.level > 0);
                    for part in &section.parts {
                        let PartKind::Table { table, block_id } = &part.kind else { continue };
                        let Some(id) = tables.next() else { return links };
                        let block = block_id.iter().map(|id| anchor(&format!("^{}", id.trim_start_matches('^'))));
                        let titles = (numbered == heading).then(|| [anchor(&section.title), anchor(&table.title)]);
                        for anchor in [String::new(), numbered.clone()]
                            .into_iter()
                            .chain(titles.into_iter().flatten())
                            .chain(block)
                        {
                            let found = links.tables.entry((document.file, anchor)).or_default();
                            if found.last() != Some(&id) {
                                found.push(id);
                            }
                        }
                    }
                }
            }
        }
        links
    }
}

impl Rulebook {
    fn path_of(&self, file: FileId) -> &str {
        self.sources.file(file).map_or("", |file| &file.path)
    }

    /// The table that a link in a cell at `span` leads to: `#mood`, `Mood`, `notes.md#Mood`, `Notes#^block`.
    pub fn linked_table(&self, target: &str, from: BookId, span: Span) -> Option<DefId> {
        if target.contains("://") {
            return None;
        }
        let target = unescaped(target);
        let (note, heading) = target.split_once('#').unwrap_or((&target, ""));
        let heading = heading.rsplit('#').next().unwrap_or_default();
        let links = self.links.get_or_init(|| Links::of(self));
        let in_file = |file: FileId, heading: &str| self.only_table(links.tables.get(&(file, anchor(heading)))?);
        let by_name = |heading: &str| match self.resolve(&name_of(heading), from) {
            Meaning::Def(id) if matches!(self.def(id).body, DefBody::Table(_)) => Some(id),
            _ => None,
        };
        let anywhere = |heading: &str| in_file(span.file, heading).or_else(|| by_name(heading));
        let Some(name) = path_anchors(note).next().filter(|name| !name.is_empty()) else {
            return Some(heading).filter(|heading| !heading.is_empty()).and_then(anywhere);
        };
        // Of notes with one name, the one whose folders match the link's, and then the one nearest to the cell.
        let closeness = |(_, file): &&(BookId, FileId)| {
            let (path, own) = (self.path_of(*file), self.path_of(span.file));
            let matching = path_anchors(path).zip(path_anchors(note)).take_while(|(a, b)| a == b).count();
            (matching, path.split('/').zip(own.split('/')).take_while(|(a, b)| a == b).count())
        };
        match links.files.get(&name).into_iter().flatten().filter(|(book, _)| *book <= from).max_by_key(closeness) {
            Some((_, file)) if heading.is_empty() => in_file(*file, &name).or_else(|| in_file(*file, "")),
            Some((_, file)) => in_file(*file, heading),
            None if heading.is_empty() => anywhere(note),
            None => None,
        }
    }

    /// The one table among these that a link can mean, as it now stands.
    fn only_table(&self, tables: &[DefId]) -> Option<DefId> {
        let mut tables: Vec<DefId> = tables.iter().filter_map(|id| self.in_force(*id)).collect();
        tables.dedup();
        if tables.len() > 1 {
            tables.retain(
                |id| matches!(&self.def(*id).body, DefBody::Table(table) if !matches!(table.draw, Draw::Lookup)),
            );
        }
        if let [only] = tables[..] { Some(only) } else { None }
    }
}
