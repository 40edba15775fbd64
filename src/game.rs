//! The few calls that most programs need.

use std::sync::Arc;

use houserule_rules::{
    BookText, Diagnostic, DieRoll, Goal, Library, Line, Odds, OddsRequest, Outcome, Program, Rng, Rulebook, Said,
    Script, Text, Value, World,
};

use crate::library::Files;

/// What went wrong, in words that can be shown to whoever typed the roll.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    /// Each fault with its place, for [`Diagnostic::render`].
    pub faults: Vec<Diagnostic>,
}

impl Error {
    fn plain(message: String) -> Error {
        Error { message, faults: Vec::new() }
    }

    fn of(book: &Rulebook, faults: &[Diagnostic]) -> Error {
        let faults: Vec<_> = faults.iter().filter(|fault| fault.is_error()).cloned().collect();
        let line = |fault: &Diagnostic| match book.sources.locate(fault.span) {
            Some(place) if !book.sources.is_built_in_refusal(fault.span) => format!("{place}: {fault}"),
            _ => fault.to_string(),
        };
        Error { message: faults.iter().map(line).collect::<Vec<_>>().join("\n"), faults }
    }
}

/// Dice from the system's randomness.
pub fn fresh_rng() -> Result<Rng, Error> {
    let mut key = [0; 32];
    getrandom::fill(&mut key).map_err(|error| Error::plain(format!("The system gave no randomness: {error}.")))?;
    Ok(Rng::from_key(key))
}

/// Rulebooks, the sheets made under them, and dice.
#[derive(Debug)]
pub struct Game {
    book: Arc<Rulebook>,
    /// The sheets and the clock. It serialises, so it can be kept between runs of a program.
    pub world: World,
    rng: Rng,
}

/// A finished roll or action.
#[derive(Clone, Debug)]
pub struct Roll {
    pub value: Value,
    /// The value as a person reads it.
    pub text: String,
    pub dice: Vec<DieRoll>,
    pub explanation: Vec<Line>,
    pub said: Vec<Said>,
    /// The questions whose defaults were taken.
    pub assumed: Vec<Text>,
    /// It used a secret field or die, so only what was said in the open is for players.
    pub touched_secret: bool,
}

/// One book held in memory, which may extend the built-in ones.
struct Pasted(BookText);

impl Library for Pasted {
    fn open(&self, name: &str, from: Option<&BookText>) -> Result<BookText, String> {
        if name == self.0.name { Ok(self.0.clone()) } else { Files.open(name, from) }
    }
}

impl Game {
    /// Opens a built-in book, a Markdown file or a folder. `core` serves for dice alone.
    pub fn open(book: &str) -> Result<Game, Error> {
        Game::new(Rulebook::load(&Files, &[book.into()], &[]))
    }

    /// Reads a rulebook from its text. It can extend the built-in books, and no file.
    pub fn from_markdown(markdown: &str) -> Result<Game, Error> {
        const NAME: &str = "rules";
        Game::new(Rulebook::load(&Pasted(BookText::of_markdown(NAME, markdown)), &[NAME.into()], &[]))
    }

    /// An empty world under books that are already loaded, which many games can share.
    pub fn new(book: impl Into<Arc<Rulebook>>) -> Result<Game, Error> {
        let book = book.into();
        if book.has_errors() {
            return Err(Error::of(&book, &book.faults));
        }
        Ok(Game { book, world: World::default(), rng: fresh_rng()? })
    }

    /// Makes every later roll the same from one run to the next.
    pub fn seeded(self, seed: u64) -> Game {
        Game { rng: Rng::from_seed(seed), ..self }
    }

    pub fn book(&self) -> &Arc<Rulebook> {
        &self.book
    }

    /// Switches a section, tag or option, as `--set` does.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let settings = self.book.settings_with(&[(name.into(), value.into())]);
        self.book = Game::new(self.book.with_settings(&settings))?.book;
        Ok(())
    }

    /// Rolls dice, a table or code. An action changes the world, wholly or not at all, and its questions take their defaults.
    pub fn roll(&mut self, typed: &str) -> Result<Roll, Error> {
        let program = compile(&self.book, &self.world, typed)?;
        let run = program.run(Script { rng: Some(&mut self.rng), unattended: true, ..Script::default() });
        let explanation = program.explain(&run);
        drop(program);
        let value = match run.outcome {
            Outcome::Done(value) => value,
            Outcome::Failed(fault) => return Err(Error::of(&self.book, &[fault])),
            Outcome::Asks(question) => return Err(Error::plain(format!("Nobody answered “{}”.", question.prompt))),
        };
        run.changes.iter().for_each(|change| self.world.apply(change));
        let text = self.world.show(&value);
        Ok(Roll {
            value,
            text,
            dice: run.dice,
            explanation,
            said: run.said,
            assumed: run.assumed,
            touched_secret: run.touched_secret,
        })
    }

    /// Exact where the solver can, and otherwise simulated: [`Odds::method`] says which. Changes nothing.
    pub fn odds(&self, typed: &str) -> Result<Odds, Error> {
        let odds = compile(&self.book, &self.world, typed)?.odds(&OddsRequest::default());
        odds.map_err(|fault| Error::of(&self.book, &[fault]))
    }
}

fn compile<'a>(book: &'a Rulebook, world: &'a World, text: &'a str) -> Result<Program<'a>, Error> {
    book.compile(Goal::Typed { text, bindings: &[] }, world).map_err(|faults| Error::of(book, &faults))
}
