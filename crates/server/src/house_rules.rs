//! The campaign's own house rules: the one file that the Workshop edits, and the books as they now are on the disk.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use houserule_campaign::tokens::digest;
use houserule_rules::limits::FILE_BYTES;
use houserule_rules::{BookText, FileText, Library, Rulebook, Shelf};

use crate::{Host, lock};

pub(crate) struct HouseRules {
    /// Fixed when the campaign is opened. No request names a path.
    pub path: PathBuf,
    saving: Mutex<()>,
}

pub(crate) enum Unsaved {
    ChangedOnDisk,
    /// A sentence.
    Failed(String),
}

impl HouseRules {
    /// The campaign's topmost book, if that is one Markdown file in its folder. Otherwise a file named after the campaign.
    pub fn beside(campaign: &Path, shelf: &Shelf) -> HouseRules {
        let folder = campaign.parent().unwrap_or(campaign);
        let top = top_book(shelf).and_then(|book| Path::new(&book.id).canonicalize().ok());
        let is_own =
            |path: &PathBuf| path.starts_with(folder) && path.is_file() && path.extension() == Some("md".as_ref());
        let stem = campaign.file_stem().unwrap_or_default().to_string_lossy();
        let path = top.filter(is_own).unwrap_or_else(|| folder.join(format!("{stem}-rules.md")));
        HouseRules { path, saving: Mutex::default() }
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The version in play, if one was ever adopted. It goes by its file's name, as the campaign may have moved since.
    fn adopted<'a>(&self, shelf: &'a Shelf) -> Option<&'a BookText> {
        top_book(shelf).filter(|book| book.files.len() == 1 && Path::new(&book.id).file_name() == self.path.file_name())
    }

    /// The file's text, or else the version in play, or else nothing.
    pub fn text(&self, host: &dyn Host, shelf: &Shelf) -> Result<String, String> {
        let on_disk = self.path.exists().then(|| host.open(&self.path.to_string_lossy(), None)).transpose()?;
        let book = on_disk.as_ref().or(self.adopted(shelf));
        Ok(book.and_then(|book| book.files.first()).map(|file| file.text.to_string()).unwrap_or_default())
    }

    /// Writes the file whole or not at all, unless it no longer has the digest that it was `loaded` with. Gives the text as saved.
    pub fn save(&self, host: &dyn Host, shelf: &Shelf, text: &str, loaded: &str) -> Result<String, Unsaved> {
        let _one_at_a_time = lock(&self.saving);
        let old = self.text(host, shelf).map_err(Unsaved::Failed)?;
        let text = with_line_ends_of(&old, text);
        if text == old && self.path.exists() {
            return Ok(text);
        }
        if digest(&old) != loaded {
            return Err(Unsaved::ChangedOnDisk);
        }
        if text.len() > FILE_BYTES {
            return Err(Unsaved::Failed(format!(
                "A book's file of more than {} MiB is past the limit.",
                FILE_BYTES >> 20
            )));
        }
        let written = self.write(&text);
        written.map_err(|cause| Unsaved::Failed(format!("{} cannot be saved: {cause}.", self.file_name())))?;
        Ok(text)
    }

    fn write(&self, text: &str) -> std::io::Result<()> {
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        file.write_all(text.as_bytes())?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        Ok(file.persist(&path).map(drop)?)
    }

    /// The books as they are on the disk, under the settings in play, with this text for the house rules.
    pub fn rulebook(&self, host: &dyn Host, in_play: &Rulebook, text: &str) -> Rulebook {
        let (shelf, id) = (&in_play.shelf, self.path.to_string_lossy().into_owned());
        let adopted = self.adopted(shelf);
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let path = adopted.map_or_else(|| self.file_name(), |book| book.files[0].path.clone());
        let text = with_line_ends_of(adopted.map_or("", |book| &book.files[0].text), text);
        let mut names = shelf.named.clone();
        names.truncate(names.len() - usize::from(adopted.is_some()));
        if adopted.is_some() || !text.trim().is_empty() {
            names.push(id.clone());
        }
        let files = vec![FileText { path, text: text.into() }];
        let own = BookText { id, name: adopted.map_or(stem, |book| book.name.clone()), files };
        Rulebook::load(&Desk { host, shelf, own }, &names, &in_play.settings)
    }

    /// Whether a file of a rulebook made by [`HouseRules::rulebook`] is the house rules.
    pub fn is_own(&self, book: &Rulebook, file: &FileText) -> bool {
        self.adopted(&book.shelf).is_some_and(|own| own.files[0].path == file.path)
    }

    /// A digest of whatever on the disk differs from the books in play.
    pub fn unadopted_edits(&self, host: &dyn Host, shelf: &Shelf) -> Option<String> {
        let texts =
            |book: &BookText| book.files.iter().map(|file| unix_lines(&file.text)).collect::<Vec<_>>().join("\0");
        let adopted = self.adopted(shelf);
        let others = shelf.books.iter().filter(|book| Some(*book) != adopted && is_on_disk(&book.id));
        let others = others.map(|book| (texts(book), host.open(&book.id, None).map(|now| texts(&now))));
        let own = (adopted.map(texts).unwrap_or_default(), self.text(host, shelf).map(|text| unix_lines(&text)));
        let edited = others.chain([own]).map(|(old, now)| (old, now.unwrap_or_else(|why| why)));
        let edited: Vec<String> = edited.filter(|(old, now)| old.trim() != now.trim()).map(|(_, now)| now).collect();
        (!edited.is_empty()).then(|| digest(&edited.concat()))
    }
}

fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// Browsers change line ends, and a file should keep those that its owner's editor gave it.
fn with_line_ends_of(old: &str, text: &str) -> String {
    if old.contains("\r\n") { unix_lines(text).replace('\n', "\r\n") } else { unix_lines(text) }
}

fn top_book(shelf: &Shelf) -> Option<&BookText> {
    let id = id_of(shelf, shelf.named.last()?, None)?;
    shelf.books.iter().find(|book| book.id == id)
}

fn id_of<'a>(shelf: &'a Shelf, name: &str, from: Option<&str>) -> Option<&'a str> {
    let link = shelf.links.iter().find(|(asker, asked, _)| asker.as_deref() == from && asked == name);
    link.map(|(.., id)| id.as_str())
}

fn is_on_disk(id: &str) -> bool {
    Path::new(id).is_absolute() && Path::new(id).exists()
}

/// Reads books from the disk. Built-in books, and those that did not travel with the campaign, stay as they are in play.
struct Desk<'a> {
    host: &'a dyn Host,
    shelf: &'a Shelf,
    own: BookText,
}

impl Library for Desk<'_> {
    fn open(&self, name: &str, from: Option<&BookText>) -> Result<BookText, String> {
        if from.is_none() && name == self.own.id {
            return Ok(self.own.clone());
        }
        let known = id_of(self.shelf, name, from.map(|book| book.id.as_str()));
        let kept = |id: &str| self.shelf.books.iter().find(|book| book.id == id && !is_on_disk(id)).cloned();
        match (known.and_then(kept), known, from) {
            (Some(book), ..) => Ok(book),
            // The name that was first typed may be relative to another folder than today's.
            (None, Some(id), None) => self.host.open(id, None),
            _ => self.host.open(name, from).map(|book| kept(&book.id).unwrap_or(book)),
        }
    }
}
