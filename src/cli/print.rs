//! `houserule book`, `screen` and `sheet`

use houserule_pages::book::{Audience, Edition, Paper};
use houserule_pages::screen::PANELS;
use houserule_pages::sheet;

use super::books::BooksOrCampaign;
use super::failure::{Done, Failure};
use super::lookup::{chosen_sheets, table_named};
use super::output::{Output, counted};
use super::save;
use super::target::Target;

#[derive(clap::Args)]
pub struct BookArgs {
    #[command(flatten)]
    books: BooksOrCampaign,
    /// Leave out the sections tagged [Referee]
    #[arg(long)]
    players: bool,
    /// Print each rule's code under its words
    #[arg(long)]
    code: bool,
    /// Add core, which lies under every book
    #[arg(long)]
    core: bool,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub struct ScreenArgs {
    /// Headings or names. With none, the sections tagged [Screen]
    #[arg(value_name = "TABLE")]
    tables: Vec<String>,
    #[command(flatten)]
    books: BooksOrCampaign,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub struct SheetArgs {
    /// The names or numbers of a campaign's characters. With none, all
    #[arg(value_name = "NAME", requires = "campaign", conflicts_with_all = ["blank", "level_0"])]
    characters: Vec<String>,
    #[command(flatten)]
    books: BooksOrCampaign,
    /// A blank sheet, as there always is without a campaign
    #[arg(long)]
    blank: bool,
    /// Four small blank sheets on a page, for level 0
    #[arg(long)]
    level_0: bool,
    #[command(flatten)]
    target: Target,
}

pub fn book(args: BookArgs, out: &mut Output) -> Done {
    args.target.require_room()?;
    let book = args.books.scene_for("")?.book;
    let audience = Audience { is_players: args.players, with_core: args.core, ..Audience::default() };
    let printable = Edition::new(&book, audience).printable(Paper { with_code: args.code });
    let what =
        if args.players { format!("the players’ edition of {}", printable.title) } else { printable.title.clone() };
    args.target.write(&printable.standalone(), &what, out)
}

pub fn screen(args: ScreenArgs, out: &mut Output) -> Done {
    let book = args.books.scene_for("")?.book;
    let picked: Vec<_> = args.tables.iter().map(|name| table_named(&book, name)).collect::<Done<_>>()?;
    let screen = Edition::new(&book, Audience::default()).screen(&picked);
    if screen.cards == 0 {
        return Err(Failure::new("These books have no tables to put on a screen."));
    }
    if screen.panels > PANELS {
        save::note(&[format!("These tables need more than {PANELS} panels. Name fewer, or tag fewer with [Screen].")]);
    }
    let what = format!("{} on {}", counted(screen.cards, "table"), counted(screen.panels, "panel"));
    args.target.write(&screen.printable.standalone(), &what, out)
}

pub fn sheet(args: SheetArgs, out: &mut Output) -> Done {
    let scene = args.books.scene_for("")?;
    if args.blank || args.level_0 || !args.books.is_campaign() {
        let blank =
            sheet::blank(&scene.book, args.level_0).ok_or_else(|| Failure::new("These books have no characters."))?;
        let what = if args.level_0 { "four blank sheets" } else { "a blank sheet" };
        return args.target.write(&blank.standalone(), what, out);
    }
    let chosen = chosen_sheets(&scene.book, &scene.world, &args.characters)?;
    let chosen: Vec<_> = chosen.into_iter().map(|id| (&*scene.world, id)).collect();
    args.target.write(&sheet::filled(&scene.book, &chosen).standalone(), &counted(chosen.len(), "sheet"), out)
}
