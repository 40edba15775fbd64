//! `houserule campaign` and `houserule do`

mod adopt;
mod log;
pub mod play;
mod prompt;
mod show;

use std::path::{Path, PathBuf};

use clap::{Subcommand, ValueHint};
use houserule::rules::names::with_commas;
use houserule_campaign::{Actor, By, Campaign, Entry, EntryId, Error, PlayerId, Reveal};

use super::books::Books;
use super::failure::{Done, Failure};
use super::lookup::find_sheet;
use super::output::{self, Output, harmless};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Args)]
struct Named {
    /// The campaign's file
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    file: PathBuf,
}

#[derive(Subcommand)]
enum Command {
    /// Start a campaign in a new file
    New {
        #[command(flatten)]
        named: Named,
        #[command(flatten)]
        books: Books,
    },
    /// Show the party, the clock and what is waiting, or one sheet
    Show(show::Args),
    /// Read the journal
    Log(log::Args),
    /// Answer a waiting question
    Answer(play::AnswerArgs),
    /// Give up a waiting question; its dice stay in the journal
    Cancel {
        #[command(flatten)]
        named: Named,
        /// Which one, if several are waiting
        question: Option<EntryId>,
    },
    /// Set a sheet's fields by hand
    Edit {
        #[command(flatten)]
        named: Named,
        /// Its name or number, or `world`
        sheet: String,
        /// As in hp=7. A derived field is overridden; `?` unsets a field or ends an override
        #[arg(value_name = "FIELD=VALUE", required = true, value_parser = assignment)]
        fields: Vec<(String, String)>,
    },
    /// Remove a sheet by hand
    Remove {
        #[command(flatten)]
        named: Named,
        /// Its name or number
        sheet: String,
    },
    /// Take back what an entry changed; its dice stay in the journal
    Undo {
        #[command(flatten)]
        named: Named,
        /// The latest change, if left out
        entry: Option<EntryId>,
    },
    /// Show players a secret roll, with the proof that it was not changed
    Reveal {
        #[command(flatten)]
        named: Named,
        /// Its number in the journal
        entry: EntryId,
        /// Show its working and its secret changes too
        #[arg(long)]
        all: bool,
    },
    /// Play by the books as they are now, after an edit
    Adopt(adopt::Args),
    /// Switch a section, tag or option of the campaign's books
    Set(adopt::SetArgs),
    /// Drop the scheduled action that has stopped the clock
    Skip(Named),
    /// Check that the journal is whole, and that the sheets add up
    Verify {
        #[command(flatten)]
        named: Named,
        /// A hash noted earlier, which the journal must still hold
        #[arg(long)]
        hash: Option<String>,
    },
    /// Make a backup now
    Backup(Named),
    /// Write the whole campaign as JSON, secrets and all
    Export {
        #[command(flatten)]
        named: Named,
        /// A new file to write, in place of standard output
        #[arg(short, long, value_name = "OUT.json", value_hint = ValueHint::FilePath)]
        output: Option<PathBuf>,
    },
    /// Make a new campaign file from an export
    Import {
        #[command(flatten)]
        named: Named,
        /// What `campaign export` wrote
        #[arg(value_name = "EXPORT.json", value_hint = ValueHint::FilePath)]
        export: PathBuf,
    },
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    super::books::setting(text).map_err(|_| "write FIELD=VALUE, as in hp=7")
}

pub fn run(args: Args, out: &mut Output) -> Done {
    let by = &By::REFEREE;
    match args.command {
        Command::New { named, books } => {
            let book = books.load()?;
            Campaign::create(&named.file, book.clone())?;
            out.line(format!("Made {}, played by {}.", named.file.display(), show::book_names(&book)))?;
            out.styled(output::DIM, format!("Roll a character into it with: houserule new -c {}", typable(&named.file)))
        }
        Command::Show(args) => show::run(args, out),
        Command::Log(args) => log::run(args, out),
        Command::Answer(args) => play::answer(args, out),
        Command::Adopt(args) => adopt::run(args, out),
        Command::Set(args) => adopt::set(args, out),
        Command::Cancel { named, question } => {
            named.write(out, |campaign| Ok(campaign.cancel(by, play::waiting(&*campaign.state()?, question)?.id)?))
        }
        Command::Edit { named, sheet, fields } => named
            .write(out, |campaign| Ok(campaign.edit(by, find_sheet(&campaign.state()?.world, &sheet)?, &fields)?)),
        Command::Remove { named, sheet } => {
            named.write(out, |campaign| Ok(campaign.remove(by, find_sheet(&campaign.state()?.world, &sheet)?)?))
        }
        Command::Undo { named, entry } => named.write(out, |campaign| Ok(campaign.undo(by, entry)?)),
        Command::Reveal { named, entry, all } => named.write(out, |campaign| {
            Ok(campaign.reveal(by, entry, if all { Reveal::Everything } else { Reveal::Roll })?)
        }),
        Command::Skip(named) => named.write(out, |campaign| match campaign.state()?.stuck() {
            Some(event) => Ok(campaign.skip(by, event)?),
            None => Err(Failure::new("No scheduled action has stopped the clock.")),
        }),
        Command::Verify { named, hash } => verify(named.open()?, hash.as_deref(), out),
        Command::Backup(named) => out.line(format!("Copied to {}.", named.open()?.back_up()?.display())),
        Command::Export { named, output: Some(output) } => {
            named.open()?.export_to(&output)?;
            out.line(format!("Wrote {}. It holds every secret.", output.display()))
        }
        Command::Export { named, output: None } => Ok(named.open()?.export(std::io::stdout().lock())?),
        Command::Import { named, export } => {
            let bytes = std::fs::read(&export);
            let bytes = bytes
                .map_err(|error| Failure::new(format!("{} cannot be read: {}.", export.display(), error.kind())))?;
            let campaign = Campaign::import(&named.file, encoding_rs::UTF_8.decode(&bytes).0.as_bytes())?;
            out.line(format!("Made {}, with {}.", named.file.display(), entries(campaign.state()?.head)))
        }
    }
}

/// Freeing every sheet and table just before the process ends would only take time.
pub fn open(file: &Path) -> Done<&'static Campaign> {
    Ok(Box::leak(Box::new(Campaign::open(file)?)))
}

impl Named {
    fn open(&self) -> Done<&'static Campaign> {
        open(&self.file)
    }

    /// Makes one entry, and shows it.
    fn write(&self, out: &mut Output, write: impl FnOnce(&Campaign) -> Done<Entry>) -> Done {
        let campaign = self.open()?;
        let entry = write(campaign)?;
        warn_of_backups(campaign);
        log::print(&entry, "", out)
    }
}

fn verify(campaign: &Campaign, noted: Option<&str>, out: &mut Output) -> Done {
    let verdict = campaign.verify(noted)?;
    if !verdict.faults.is_empty() {
        let faults = harmless(&verdict.faults.join("\n")).into_owned();
        return Err(Failure::new(format!("The campaign is not as it was written.\n{faults}")));
    }
    out.line(format!("The journal's {} hold, and the sheets are what they add up to.", entries(verdict.entries)))?;
    if let Some(entry) = verdict.noted_at {
        out.line(format!("Everything up to entry {entry} is as it was when the hash was noted."))?;
    }
    out.line(format!("Hash to note: {}", verdict.hash))
}

fn entries(count: EntryId) -> String {
    format!("{} {}", with_commas(count), if count == 1 { "entry" } else { "entries" })
}

fn warn_of_backups(campaign: &Campaign) {
    campaign.backup_failure().iter().for_each(output::aside);
}

/// All players see the same journal and sheets, so any will do.
fn viewer(as_players: bool) -> Actor {
    if as_players { Actor::Player(PlayerId(u32::MAX)) } else { Actor::Referee }
}

/// A path as it must be typed in a command that we suggest.
pub fn typable(path: &Path) -> String {
    quoted(&harmless(&path.display().to_string()), cfg!(windows))
}

/// Only double quotes serve in both of Windows' shells, and no path there holds one.
fn quoted(path: &str, is_windows: bool) -> String {
    let plain_marks = if is_windows { r"/._-\:" } else { "/._-" };
    match (path.chars().all(|letter| letter.is_alphanumeric() || plain_marks.contains(letter)), is_windows) {
        (true, _) => path.to_owned(),
        (false, true) => format!("\"{path}\""),
        (false, false) => shell_words::quote(path).into_owned(),
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        match error {
            Error::Rules { marked, .. } => Failure::Input(harmless(&marked).into_owned()),
            Error::Unwritten(error) => error.into(),
            other => Failure::new(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::quoted;

    #[test]
    fn a_suggested_path_is_quoted_for_the_shell_of_its_system() {
        assert_eq!(quoted(r"C:\games\keep.campaign", true), r"C:\games\keep.campaign");
        assert_eq!(quoted(r"My Games\Orm's keep", true), r#""My Games\Orm's keep""#);
        assert_eq!(quoted("My Games/Orm's keep", false), r"'My Games/Orm'\''s keep'");
    }
}
