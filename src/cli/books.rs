//! The options that say which books to use.

use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueHint;
use houserule::library::Files;
use houserule::rules::book::MemoryLibrary;
use houserule::rules::{Formula, Goal, Program, Rulebook, World};
use houserule_campaign::State;

use super::failure::{Done, Failure};
use super::{campaign, output};

#[derive(clap::Args, Clone, Default)]
pub struct Books {
    /// A built-in book, a Markdown file or a folder; repeat it to stack books
    #[arg(short = 'b', long = "book", value_name = "BOOK", value_hint = ValueHint::AnyPath)]
    pub names: Vec<String>,
    /// Switch a section, tag or option, as in heavy_loads=on
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    pub settings: Vec<(String, String)>,
}

pub fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, as in heavy_loads=on")?;
    Ok((name.trim().into(), value.trim().into()))
}

/// The rules and the sheets that an expression is read against.
#[derive(Clone)]
pub struct Scene {
    pub book: Arc<Rulebook>,
    pub world: Arc<World>,
}

impl Books {
    /// With whatever faults they have.
    pub fn read(&self) -> Arc<Rulebook> {
        let book = Arc::new(Rulebook::load(&Files, &self.names, &self.settings));
        // Freeing every table and tree just before the process ends would only take time.
        std::mem::forget(book.clone());
        book
    }

    /// Fails if the books have an error. Their warnings are left to `check`.
    pub fn load(&self) -> Done<Arc<Rulebook>> {
        let book = self.read();
        if book.has_errors() { Err(Failure::of(&book, "", &book.faults)) } else { Ok(book) }
    }

    /// The books in an empty world. Plain dice with no book need not even `core`.
    pub fn scene_for(&self, typed: &str) -> Done<Scene> {
        let is_plain = self.names.is_empty() && self.settings.is_empty() && Formula::parse(typed).is_ok();
        let book = if is_plain { Arc::new(Rulebook::load(&MemoryLibrary::default(), &[], &[])) } else { self.load()? };
        Ok(Scene { book, world: Arc::default() })
    }
}

impl Scene {
    pub fn of(state: &State) -> Scene {
        Scene { book: state.book.clone(), world: state.world.clone() }
    }

    /// Shows any warnings about the typed text.
    pub fn compile<'a>(&'a self, typed: &'a str) -> Done<Program<'a>> {
        let program = self.book.compile(Goal::Typed { text: typed, bindings: &[] }, &self.world);
        let program = program.map_err(|faults| Failure::of(&self.book, typed, &faults))?;
        output::warn(&self.book, typed, program.warnings());
        Ok(program)
    }
}

/// An expression may be typed as several words, without quotes.
pub fn expression(words: &[String]) -> String {
    words.iter().map(|word| word.trim()).collect::<Vec<_>>().join(" ")
}

/// `-b`, or `-c` in its place, for commands that change nothing.
#[derive(clap::Args, Clone, Default)]
pub struct BooksOrCampaign {
    #[command(flatten)]
    books: Books,
    /// Use this campaign's books and sheets; nothing is changed or journaled
    #[arg(short = 'c', long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "names")]
    campaign: Option<PathBuf>,
}

impl BooksOrCampaign {
    pub fn scene_for(&self, typed: &str) -> Done<Scene> {
        let Some(file) = &self.campaign else { return self.books.scene_for(typed) };
        let state = campaign::open(file)?.state()?;
        let mut scene = Scene::of(&state);
        if !self.books.settings.is_empty() {
            scene.book = state.book_with(&self.books.settings).into();
        }
        if scene.book.has_errors() { Err(Failure::of(&scene.book, "", &scene.book.faults)) } else { Ok(scene) }
    }

    pub fn is_campaign(&self) -> bool {
        self.campaign.is_some()
    }

    /// For a roll that would have changed the sheets.
    pub fn say_nothing_was_kept(&self) {
        if let Some(file) = &self.campaign {
            output::aside(format_args!(
                "Nothing was kept. To play it for real: houserule do -c {} …",
                campaign::typable(file)
            ));
        }
    }
}
