//! `houserule export`

use std::fs;
use std::path::PathBuf;

use clap::{Subcommand, ValueEnum, ValueHint};
use houserule::exchange::{self, Export, TableFormat};
use houserule::rules::book::DefId;
use houserule::rules::{Method, Rulebook};
use houserule_campaign::Campaign;
use houserule_pages::compare::Comparison;
use houserule_pages::words::defaults_taken;

use super::books::BooksOrCampaign;
use super::failure::{Done, Failure};
use super::lookup::{chosen_sheets, table_named};
use super::odds;
use super::output::{Output, counted};
use super::save;
use super::target::Target;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(Subcommand)]
enum What {
    /// Tables as CSV, JSON, Markdown or Foundry VTT RollTables. With a folder for -o, a file for each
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
    /// The odds of dice, a table or a rule, as CSV or as a chart in SVG
    Odds {
        #[command(flatten)]
        asked: odds::Asked,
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
    /// A chart
    Svg,
}

#[derive(Clone, Copy, ValueEnum)]
enum CharactersAs {
    #[value(alias = "md")]
    Markdown,
    Json,
}

pub fn run(args: Args, out: &mut Output) -> Done {
    match args.what {
        What::Tables { names_of_tables, books, format, target } => {
            tables(&books.scene_for("")?.book, &names_of_tables, target.format(format)?, &target, out)
        }
        What::Odds { asked, format, target } => {
            let format = target.format(format)?;
            let (scene, typed, request) = asked.read()?;
            let odds = odds::solve(&scene, &typed, request)?;
            if let Method::Simulated { because: Some(because) } = &odds.method {
                save::note(&[format!("These odds are simulated. {because}")]);
            }
            save::note(defaults_taken(&odds.assumed).as_slice());
            let text = match format {
                OddsAs::Csv => exchange::odds_as_csv(&odds),
                OddsAs::Svg => Comparison::of(&typed, vec![(typed.clone(), odds)]).svg(),
            };
            target.write(&text, "the odds", out)
        }
        What::Characters { names, campaign, secrets, format, target } => {
            let format = target.format(format)?;
            let state = Campaign::open(&campaign)?.state()?;
            let (book, world) = (&*state.book, &*state.world);
            let sheets = chosen_sheets(book, world, &names)?;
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
