//! Opening books, following `extends`, and parsing them: all that no setting can change.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Book, BookText, CORE, Library, Shelf};
use crate::diagnostic::Diagnostic;
use crate::fault::Fault;
use crate::limits;
use crate::markdown::{self, Document, PartKind};
use crate::source::{FileId, FileText, Sources, Span};
use crate::syntax::{self, Item, ItemKind};
use crate::table::Table;
use crate::value::Text;

/// Below this, starting threads takes longer than they save.
const BYTES_WORTH_THREADS: usize = 32 << 10;

#[derive(Debug, Default)]
pub(super) struct Stack {
    pub sources: Sources,
    /// `core` first, then parents before the books that extend them.
    pub layers: Vec<Layer>,
    pub shelf: Shelf,
    pub faults: Vec<Diagnostic>,
    /// A book could not be opened.
    pub is_incomplete: bool,
}

#[derive(Debug)]
pub(super) struct Layer {
    id: String,
    pub book: Book,
    /// One for each of the book's documents.
    pub contents: Vec<Contents>,
}

#[derive(Debug, Default)]
pub(super) struct Contents {
    /// In order, each with the index of its section.
    pub entries: Vec<(usize, Entry)>,
    /// The names whose definitions could not be parsed.
    pub unread: Vec<Text>,
    has_rules: bool,
    faults: Vec<Diagnostic>,
}

#[derive(Debug)]
pub(super) enum Entry {
    Table(Arc<Table>),
    Item(Item),
}

fn read_file(id: FileId, file: &FileText) -> (Arc<Document>, Contents) {
    let document = markdown::read(id, &file.path, &file.text);
    let mut contents = Contents { faults: document.faults.clone(), ..Contents::default() };
    for (index, section) in document.sections.iter().enumerate() {
        for part in &section.parts {
            match &part.kind {
                PartKind::Table { table, .. } => contents.entries.push((index, Entry::Table(table.clone()))),
                PartKind::Rules(code) => {
                    let read = syntax::parse_rules(&code.text, code.span, &mut contents.faults);
                    contents.entries.extend(read.items.into_iter().map(|item| (index, Entry::Item(item))));
                    contents.unread.extend(read.unread);
                    contents.has_rules = true;
                }
                PartKind::Odds(_) => {}
            }
        }
    }
    (Arc::new(document), contents)
}

impl Stack {
    pub fn read(library: &dyn Library, names: &[String]) -> Stack {
        let mut reader = Reader { library, stack: Stack::default(), opening: Vec::new() };
        reader.stack.shelf.named = names.to_vec();
        reader.open(CORE, None, Span::NOWHERE);
        for name in names {
            if let Some(layer) = reader.open(name, None, Span::NOWHERE) {
                layer.book.is_named = true;
            }
        }
        reader.stack
    }
}

struct Reader<'a> {
    library: &'a dyn Library,
    stack: Stack,
    /// The ids of the books that wait for their parents.
    opening: Vec<String>,
}

impl Reader<'_> {
    fn open(&mut self, name: &str, from: Option<&BookText>, span: Span) -> Option<&mut Layer> {
        match self.add(name, from, span) {
            Ok(index) => self.stack.layers.get_mut(index),
            Err(fault) => {
                self.stack.faults.push(fault);
                self.stack.is_incomplete = true;
                None
            }
        }
    }

    /// The index of the book's layer.
    fn add(&mut self, name: &str, from: Option<&BookText>, span: Span) -> Result<usize, Diagnostic> {
        let text = self.library.open(name, from).map_err(|message| Diagnostic::error(span, message))?;
        self.stack.shelf.links.push((from.map(|book| book.id.clone()), name.into(), text.id.clone()));
        if let Some(index) = self.stack.layers.iter().position(|layer| layer.id == text.id) {
            return Ok(index);
        }
        if self.opening.contains(&text.id) {
            return Err(Diagnostic::error(span, format!("The book `{}` would extend itself.", text.name))
                .hint("Remove one of the `extends` lines that lead round to it."));
        }
        // `core` is not counted.
        if self.stack.layers.len() + self.opening.len() > limits::LAYERS {
            return Err(
                Fault::limit(format_args!("A stack of more than {} books", limits::LAYERS)).into_diagnostic(span)
            );
        }
        let layer = self.parse(&text);
        self.opening.push(text.id.clone());
        for (_, entry) in layer.contents.iter().flat_map(|contents| &contents.entries) {
            if let Entry::Item(Item { kind: ItemKind::Extends(parent), .. }) = entry {
                self.open(&parent.text, Some(&text), parent.span);
            }
        }
        self.opening.pop();
        self.stack.shelf.books.push(text);
        self.stack.layers.push(layer);
        Ok(self.stack.layers.len() - 1)
    }

    fn parse(&mut self, text: &BookText) -> Layer {
        let files: Vec<_> = text.files.iter().map(|file| (self.stack.sources.add(file.clone()), file)).collect();
        if text.is_built_in() {
            self.stack.sources.built_in.extend(files.iter().map(|(id, _)| *id));
        }
        let is_large =
            files.len() > 1 && text.files.iter().map(|file| file.text.len()).sum::<usize>() > BYTES_WORTH_THREADS;
        let read = |(id, file): &(FileId, &FileText)| read_file(*id, file);
        let (documents, mut contents): (Vec<_>, Vec<Contents>) =
            if is_large { files.par_iter().map(read).unzip() } else { files.iter().map(read).unzip() };
        contents.iter_mut().for_each(|contents| self.stack.faults.append(&mut contents.faults));
        let is_plain_notes = !contents.iter().any(|contents| contents.has_rules);
        let book = Book { name: text.name.clone(), documents, is_named: false, is_plain_notes };
        Layer { id: text.id.clone(), book, contents }
    }
}
