//! `houserule show`

use houserule::rules::book::{BookId, Def, DefBody, Meaning, SectionId};
use houserule::rules::names::{did_you_mean, snake_case};
use houserule::rules::table::{Key, Row, Table};
use houserule::rules::{Rulebook, Span};

use super::books::{BooksOrCampaign, expression};
use super::failure::{Done, Failure};
use super::lookup;
use super::output::{BOLD, DIM, Output, PLAIN};

#[derive(clap::Args)]
pub struct Args {
    /// A name or heading, or the first cell of a row, such as an item or a monster
    #[arg(value_name = "NAME", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    books: BooksOrCampaign,
}

pub fn run(args: Args, out: &mut Output) -> Done {
    print(&args.books.scene_for("")?.book, &expression(&args.words), out)
}

pub fn print(book: &Rulebook, typed: &str, out: &mut Output) -> Done {
    let name = snake_case(typed);
    let rows = || tables(book).flat_map(|(def, table)| table.rows.iter().map(move |row| (def, table, row)));
    let mut found: Vec<_> = rows().filter(|(.., row)| key(row).is_some_and(|key| snake_case(key) == name)).collect();
    if found.first().is_some_and(|(def, ..)| def.book != BookId(0)) {
        // A book that lists the thing itself has no use for `core`'s figures.
        found.retain(|(def, ..)| def.book != BookId(0));
    }
    let sections = (0..book.sections.len() as u32).map(SectionId);
    let section = sections.rev().find(|id| book.section(*id).name == name && book.written(*id).level > 0);
    match (lookup::meaning(book, typed), section) {
        (Meaning::Def(id), _) => definition(book, book.def(id), out),
        (Meaning::Ambiguous(names), _) => Err(lookup::several_tables(typed, &names)),
        _ if !found.is_empty() => found.into_iter().try_for_each(|(def, table, row)| {
            heading(book, &table.title, def.span, out)?;
            let cells =
                table.columns.iter().zip(&row.cells).filter(|(_, cell)| !matches!(&*cell.text, "" | "-" | "–" | "—"));
            out.flow(
                &cells.map(|(column, cell)| (column.heading.to_string(), cell.text.to_string())).collect::<Vec<_>>(),
            )
        }),
        (_, Some(id)) => as_written(book, id, out),
        (Meaning::Off(why), None) => Err(Failure::new(format!("`{typed}` is switched off. {why}"))),
        (Meaning::Unknown, None) => {
            let sections = book.sections.iter().map(|section| section.name.as_str());
            let known =
                book.names(book.top()).into_iter().chain(sections).chain(rows().filter_map(|(.., row)| key(row)));
            let hint = did_you_mean(typed, known).unwrap_or_else(|| "Give its book with `-b`.".into());
            Err(Failure::new(format!("No table, rule, section or row is called `{typed}`. {hint}")))
        }
    }
}

/// Those in force, the topmost book's first.
fn tables(book: &Rulebook) -> impl Iterator<Item = (&Def, &Table)> {
    let in_force = book.each_def().rev().filter(|(id, _)| book.in_force(*id) == Some(*id));
    in_force.filter_map(|(_, def)| Some((def, &**def.body.as_table()?)))
}

fn key(row: &Row) -> Option<&str> {
    matches!(row.key, Key::Text(_)).then(|| row.cells[0].text.as_str())
}

fn heading(book: &Rulebook, title: &str, span: Span, out: &mut Output) -> Done {
    out.piece(BOLD, title)?;
    out.styled(DIM, book.sources.locate(span).map(|place| format!("  ({place})")).unwrap_or_default())
}

/// A table as amended. Anything else as it is written, after each layer that lies beneath it.
fn definition(book: &Rulebook, def: &Def, out: &mut Output) -> Done {
    if let DefBody::Table(table) = &def.body {
        heading(book, &table.title, def.span, out)?;
        let headings = table.columns.iter().map(|column| column.heading.to_string()).collect();
        let rows = table.rows.iter().map(|row| row.cells.iter().map(|cell| cell.text.to_string()).collect());
        let mut layout = vec![(PLAIN, false); table.columns.len()];
        layout[0].0 = BOLD;
        return out.columns(&layout, &std::iter::once(headings).chain(rows).collect::<Vec<_>>());
    }
    for (index, layer) in book.layers(def).collect::<Vec<_>>().into_iter().rev().enumerate() {
        let title = format!("{}{}", if index == 0 { "" } else { "\n" }, book.written(layer.section).title);
        heading(book, &title, layer.span, out)?;
        if !layer.description.is_empty() {
            out.styled(DIM, format!("// {}", layer.description))?;
        }
        source(book, layer.span, out)?;
    }
    Ok(())
}

/// With the sections under it.
fn as_written(book: &Rulebook, id: SectionId, out: &mut Output) -> Done {
    let later = (id.0..book.sections.len() as u32).map(SectionId);
    let last = later.take_while(|later| book.enclosing(*later).any(|above| above == id)).last().unwrap_or(id);
    let section = book.written(id);
    heading(book, &section.heading, section.heading_span, out)?;
    book.section_off(id).iter().try_for_each(|why| out.line(why))?;
    source(book, section.body.to(book.written(last).body), out)
}

fn source(book: &Rulebook, span: Span, out: &mut Output) -> Done {
    book.sources.excerpt(span, "").trim().lines().try_for_each(|line| out.line(line))
}
