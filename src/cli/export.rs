//! `houserule export`

use std::fs;
use std::path::{Path, PathBuf};

use clap::{Subcommand, ValueEnum, ValueHint};
use houserule::exchange::{self, Export, TableFormat};
use houserule::rules::book::{DefBody, DefId, Meaning};
use houserule::rules::names::{did_you_mean, listed, snake_case};
use houserule::rules::{Method, Rulebook, SheetId};
use houserule_campaign::Campaign;

use super::books::expression;
use super::campaign::{BooksOrCampaign, find_sheet};
use super::failure::{Done, Failure};
use super::odds::{self, Solving};
use super::output::{self, Output, counted};
use super::save;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(Subcommand)]
enum What {
    /// Tables as CSV, JSON, Markdown or Foundry VTT RollTables
    Tables {
        /// Headings or names; the tables that they link to come too. With none, all
        #[arg(value_name = "TABLE")]
        names_of_tables: Vec<String>,
        #[command(flatten)]
        books: BooksOrCampaign,
        /// Left out, it follows the ending of the file to write, or is CSV
        #[arg(short, long)]
        format: Option<TablesAs>,
        #[command(flatten)]
        target: Target,
    },
    /// The odds of dice, a table or a rule, as CSV
    Odds {
        /// Dice, a table's heading, or code
        #[arg(value_name = "EXPR", required = true)]
        words: Vec<String>,
        #[command(flatten)]
        books: BooksOrCampaign,
        #[command(flatten)]
        solving: Solving,
        /// Left out, it follows the ending of the file to write, or is CSV
        #[arg(short, long)]
        format: Option<OddsAs>,
        #[command(flatten)]
        target: Target,
    },
    /// A campaign's characters as Markdown or JSON
    Characters {
        /// Their names or numbers. With none, all
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        /// The campaign's file
        #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        campaign: PathBuf,
        /// Include what only the referee may see
        #[arg(long)]
        secrets: bool,
        /// Left out, it follows the ending of the file to write, or is Markdown
        #[arg(short, long)]
        format: Option<CharactersAs>,
        #[command(flatten)]
        target: Target,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum TablesAs {
    Csv,
    Json,
    #[value(alias = "md")]
    Markdown,
    /// Foundry VTT 13
    #[value(alias = "foundry-v13")]
    Foundry,
    /// Foundry VTT 12
    FoundryV12,
}

#[derive(Clone, Copy, ValueEnum)]
enum OddsAs {
    Csv,
}

#[derive(Clone, Copy, ValueEnum)]
enum CharactersAs {
    #[value(alias = "md")]
    Markdown,
    Json,
}

#[derive(clap::Args)]
struct Target {
    /// A file to write, in place of standard output. Tables can also go to a folder, a file for each
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::AnyPath)]
    output: Option<PathBuf>,
    /// Write over files that are there
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, out: &mut Output) -> Done {
    match args.what {
        What::Tables { names_of_tables, books, format, target } => {
            tables(&books.scene_for("")?.book, &names_of_tables, target.format(format)?, &target, out)
        }
        What::Odds { words, books, solving, format, target } => {
            let format = target.format(format)?;
            let typed = expression(&words);
            let odds = odds::solve(&books.scene_for(&typed)?, &typed, solving.request()?)?;
            if let Method::Simulated { because: Some(because) } = &odds.method {
                save::note(&[format!("These odds are simulated. {because}")]);
            }
            if !odds.assumed.is_empty() {
                save::note(&[format!("The default answer was taken for: {}", listed(&odds.assumed, "and"))]);
            }
            let text = match format {
                OddsAs::Csv => exchange::odds_as_csv(&odds),
            };
            target.write(&text, "the odds", out)
        }
        What::Characters { names, campaign, secrets, format, target } => {
            let format = target.format(format)?;
            let state = Campaign::open(&campaign)?.state()?;
            let (book, world) = (&*state.book, &*state.world);
            let is_character = |kind: &str| {
                book.kind_named(kind)
                    .zip(book.kind_named("character"))
                    .is_some_and(|(kind, character)| book.extends(kind, character))
            };
            let sheets: Vec<SheetId> = if names.is_empty() {
                world.sheets.iter().filter(|(_, sheet)| is_character(&sheet.kind)).map(|(id, _)| *id).collect()
            } else {
                names.iter().map(|name| find_sheet(world, name)).collect::<Done<_>>()?
            };
            if sheets.is_empty() {
                return Err(Failure::new("This campaign has no characters yet."));
            }
            let text = match format {
                CharactersAs::Markdown => exchange::characters_as_markdown(book, world, &sheets, secrets),
                CharactersAs::Json => exchange::characters_as_json(book, world, &sheets, secrets),
            };
            target.write(&text, &counted(sheets.len(), "character"), out)
        }
    }
}

fn tables(book: &Rulebook, names: &[String], format: TablesAs, target: &Target, out: &mut Output) -> Done {
    let wanted: Vec<DefId> = names.iter().map(|name| table_named(book, name)).collect::<Done<_>>()?;
    let format = match format {
        TablesAs::Csv => TableFormat::Csv,
        TablesAs::Json => TableFormat::Json,
        TablesAs::Markdown => TableFormat::Markdown,
        TablesAs::Foundry => TableFormat::FoundryV13,
        TablesAs::FoundryV12 => TableFormat::FoundryV12,
    };
    let export = Export::new(book, &wanted, format);
    save::note(&export.notes);
    let what = counted(export.count(), "table");
    if export.count() == 0 {
        return Err(Failure::new("There are no tables to export."));
    }
    if let Some(folder) = target.folder() {
        let files: Vec<(PathBuf, String)> =
            export.apart().into_iter().map(|(name, text)| (folder.join(name), text)).collect();
        files.iter().try_for_each(|(path, _)| target.require_free(path))?;
        fs::create_dir_all(folder).map_err(|error| save::unwritable(folder, &error))?;
        files.iter().try_for_each(|(path, text)| target.save(path, text))?;
        return out.line(format!("Wrote {what} to {}.", folder.display()));
    }
    let too_many = || {
        Failure::new(format!(
            "A CSV file holds one table, and these are {what}, counting those that are linked to. Give a folder with `-o`, as in `-o tables`."
        ))
    };
    target.write(&export.together().ok_or_else(too_many)?, &what, out)
}

fn table_named(book: &Rulebook, name: &str) -> Done<DefId> {
    let meaning = match book.table_by_heading(name) {
        Meaning::Unknown => book.resolve(&snake_case(name), book.top()),
        known => known,
    };
    Err(Failure::new(match meaning {
        Meaning::Def(id) if matches!(book.def(id).body, DefBody::Table(_)) => return Ok(id),
        Meaning::Off(why) => format!("`{name}` is switched off. {why}"),
        Meaning::Ambiguous(names) => format!("Several tables are called `{name}`. Name one: {}.", listed(names, "or")),
        _ => {
            let hint = did_you_mean(&snake_case(name), book.names(book.top()));
            format!(
                "There is no table called `{name}`. {}",
                hint.as_deref().unwrap_or("`houserule list` shows them all.")
            )
        }
    }))
}

impl Target {
    /// A name with no ending is a folder, as is one that is there.
    fn folder(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| path.is_dir() || path.extension().is_none())
    }

    /// The one asked for, else the one that the file's ending names, else the first.
    fn format<F: ValueEnum>(&self, asked: Option<F>) -> Done<F> {
        let ending = self.output.as_ref().filter(|_| self.folder().is_none()).and_then(|path| path.extension());
        match (asked, ending.map(|ending| ending.to_string_lossy())) {
            (Some(format), _) => Ok(format),
            (None, None) => Ok(F::value_variants()[0].clone()),
            (None, Some(ending)) => F::from_str(&ending, true).map_err(|_| {
                let formats = F::value_variants()
                    .iter()
                    .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()));
                Failure::new(format!(
                    "This cannot be written as `.{ending}`. Choose {} with --format.",
                    listed(formats, "or")
                ))
            }),
        }
    }

    fn require_free(&self, path: &Path) -> Done {
        if self.force { Ok(()) } else { save::require_new(path, ", or add --force") }
    }

    fn write(&self, text: &str, what: &str, out: &mut Output) -> Done {
        let Some(path) = &self.output else { return out.piece(output::PLAIN, text) };
        self.require_free(path)?;
        self.save(path, text)?;
        out.line(format!("Wrote {what} to {}.", path.display()))
    }

    fn save(&self, path: &Path, text: &str) -> Done {
        // Without the mark, Excel misreads every letter beyond ASCII.
        let is_marked = !text.is_ascii() && path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv"));
        let text = format!("{}{text}", if is_marked { "\u{feff}" } else { "" });
        if self.force {
            fs::write(path, text).map_err(|error| save::unwritable(path, &error))
        } else {
            save::new_file(path, text.as_bytes())
        }
    }
}
