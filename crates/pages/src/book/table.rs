//! Tables, with each row's chance, cut and folded to fit their room.

use std::ops::Range;

use houserule_rules::book::SectionId;
use houserule_rules::table::{Cell, Draw, Table};
use houserule_rules::{Effort, Formula, Goal, OddsRequest, Rulebook, World};
use maud::{Markup, html};

use super::{Pages, Played};
use crate::words::short_percent;

/// In ems, as are all sizes here: the width of a letter, and a cell's padding at both sides.
pub(crate) const LETTER: f64 = 0.53;
pub(crate) const PADDING: f64 = 0.9;
/// A cell this short is never broken over lines.
const SHORT: usize = 9;
/// The width of a page's text, in its usual and its small type.
const PAGE: f64 = 50.0;
const SMALL_PAGE: f64 = 62.0;

/// A table with all that laying it out needs.
pub(crate) struct Measured<'a> {
    pub table: &'a Table,
    section: SectionId,
    chances: Option<Vec<f64>>,
    /// For each column, then for the chances: its width with every line broken that can be, and with none.
    pub widths: Vec<(f64, f64)>,
    is_figures: Vec<bool>,
    /// The table's own text. A cell from outside it was amended.
    origin: Option<houserule_rules::Span>,
}

pub(crate) fn length(text: &str) -> f64 {
    text.chars().count() as f64 * LETTER
}

/// Each row's chance on the table's own die.
fn chances(book: &Rulebook, table: &Table) -> Option<Vec<f64>> {
    let Draw::Die(die) = &table.draw else { return None };
    let request = OddsRequest { effort: Effort::Exact, for_player: true, ..OddsRequest::default() };
    let (text, world) = (die.to_string(), World::default());
    let shares = book.compile(Goal::Typed { text: &text, bindings: &[] }, &world).ok()?.odds(&request).ok()?.shares();
    let mut left: Vec<(i64, f64)> =
        shares.iter().map(|(total, share)| Some((total.as_int()?, *share))).collect::<Option<_>>()?;
    // Where rows overlap, the first takes the roll.
    let mut take = |(low, high): (i64, i64)| {
        let (start, end) =
            (left.partition_point(|(total, _)| *total < low), left.partition_point(|(total, _)| *total <= high));
        left[start..end.max(start)].iter_mut().map(|(_, share)| std::mem::take(share)).sum::<f64>()
    };
    Some(table.rows.iter().map(|row| row.key.runs().map(&mut take).sum()).collect())
}

impl<'a> Measured<'a> {
    pub fn of(book: &Rulebook, played: &'a Played) -> Measured<'a> {
        let base = book.def(played.base);
        let measured = Measured::new(&played.table, base.section, chances(book, &played.table));
        Measured { origin: (!played.amendments.is_empty()).then_some(base.span), ..measured }
    }

    fn new(table: &'a Table, section: SectionId, chances: Option<Vec<f64>>) -> Measured<'a> {
        let cells = |column: usize| table.rows.iter().map(move |row| row.cells[column].text.as_str());
        let longest_word = |text: &str| text.split_whitespace().map(length).fold(0.0, f64::max).min(12.0);
        let width = |column: usize| {
            let heading = 1.1 * longest_word(&table.columns[column].heading);
            let least = cells(column).map(|text| if is_short(text) { length(text) } else { longest_word(text) });
            let least = least.fold(heading, f64::max);
            (least + PADDING, cells(column).map(length).fold(least, f64::max) + PADDING)
        };
        let mut widths: Vec<_> = (0..table.columns.len()).map(width).collect();
        widths.extend(chances.as_ref().map(|_| (4.5, 4.5)));
        let is_word = |text: &str| !is_short(text) || text.chars().filter(|letter| letter.is_alphabetic()).count() > 2;
        let is_figures = (0..table.columns.len()).map(|column| !cells(column).any(is_word)).collect();
        Measured { table, section, chances, widths, is_figures, origin: None }
    }

    /// Its least width and its natural one.
    pub fn width(&self) -> (f64, f64) {
        self.widths.iter().fold((0.0, 0.0), |sum, own| (sum.0 + own.0, sum.1 + own.1))
    }

    /// The columns after the first, in runs that fit beside it.
    pub fn cuts(&self, room: f64) -> Vec<Range<usize>> {
        let first = self.widths.first().map_or(0.0, |first| first.0);
        let (mut cuts, mut start, mut used) = (Vec::new(), 1, first);
        for (column, (least, _)) in self.widths.iter().enumerate().skip(1) {
            if used + least > room && column > start {
                cuts.push(start..column);
                (start, used) = (column, first);
            }
            used += least;
        }
        cuts.push(start..self.widths.len());
        cuts
    }

    /// The rows in so many runs of one length.
    pub fn folds(&self, count: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let rows = self.table.rows.len();
        let each = rows.div_ceil(count).max(1);
        (0..rows.max(1)).step_by(each).map(move |start| start..rows.min(start + each))
    }

    fn is_amended(&self, cell: &Cell) -> bool {
        let is_own = |origin: houserule_rules::Span| {
            cell.span.file == origin.file && (origin.start..=origin.end).contains(&cell.span.start)
        };
        self.origin.is_some_and(|origin| !is_own(origin)) && !cell.is_none()
    }
}

pub(crate) fn is_short(text: &str) -> bool {
    text.chars().nth(SHORT).is_none()
}

/// `{2d6} wolves` reads as a book would print it. Braces round anything else tell a name from the words beside it.
fn unbraced(text: &str) -> String {
    let mut pieces = text.split('{');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |words, piece| match piece.split_once('}') {
        Some((dice, rest)) if Formula::parse(dice).is_ok_and(|formula| formula.first_term().is_some()) => {
            words + dice + rest
        }
        _ => words + "{" + piece,
    })
}

impl Pages<'_> {
    pub(super) fn played_table(&self, played: &Played) -> Markup {
        let (book, table) = (self.edition.book, &played.table);
        let is_titled_apart = table.title != book.written(book.def(played.home).section).title;
        let fault = table.faults.iter().find(|fault| fault.is_error());
        html! {
            figure.table.whole[table.rows.len() <= 24] {
                @if is_titled_apart || table.is_random() {
                    figcaption { @if is_titled_apart { (table.title) " " } @if table.is_random() { (self.medium.table_tools(played.def)) } }
                }
                @if let Some(fault) = fault { p.mark { (fault) } }
                @if !table.columns.is_empty() { (self.on_a_page(&Measured::of(book, played))) }
                @if !played.amendments.is_empty() {
                    p.aside {
                        span.amended { "Marked" } " cells come from "
                        @for (index, id) in played.amendments.iter().enumerate() {
                            @if index > 0 { ", " }
                            @let section = book.def(*id).section;
                            // The heading above `Amend: Name` says what the change is for.
                            (self.reference(book.section(section).parent.filter(|above| book.written(*above).level > 1).unwrap_or(section)))
                        }
                        "."
                    }
                }
            }
        }
    }

    pub(super) fn amendment(&self, table: &Table, section: SectionId) -> Markup {
        html! { figure.table.whole[table.rows.len() <= 24] { (self.on_a_page(&Measured::new(table, section, None))) } }
    }

    fn on_a_page(&self, measured: &Measured<'_>) -> Markup {
        let (least, natural) = measured.width();
        let folds = ((PAGE / (natural + 1.5)) as usize).min(measured.table.rows.len() / 8).clamp(1, 4);
        // Side by side, a very long table would be read down several pages and then up again.
        let folds = if measured.table.rows.len() > 40 * folds { 1 } else { folds };
        let is_small = least > PAGE * 0.8;
        html! { div.small[is_small] { @for columns in measured.cuts(SMALL_PAGE) { (self.folded(measured, columns, folds)) } } }
    }

    /// The first column and some others, with the rows in `folds` tables side by side.
    pub(crate) fn folded(&self, measured: &Measured<'_>, columns: Range<usize>, folds: usize) -> Markup {
        let table = measured.table;
        let shown = || std::iter::once(0).chain(columns.start..columns.end.min(table.columns.len()));
        let chances = measured.chances.as_ref().filter(|_| columns.end > table.columns.len());
        let key_heading = match &table.draw {
            Draw::Die(die) if !table.columns[0].heading.contains(['d', 'D']) => die.to_string(),
            _ => table.columns[0].heading.to_string(),
        };
        html! {
            div.scrolls.folds[folds > 1] {
                @for rows in measured.folds(folds) {
                    table {
                        thead { tr {
                            @for column in shown() {
                                th.short[measured.is_figures[column]] scope="col" { @if column == 0 { (key_heading) } @else { (table.columns[column].heading) } }
                            }
                            @if chances.is_some() { th.number scope="col" { "Chance" } }
                        } }
                        tbody {
                            @for row in rows {
                                tr {
                                    @for column in shown() { (self.cell(measured, row, column)) }
                                    @if let Some(chances) = chances { td.number.faint { (short_percent(chances[row])) } }
                                }
                            }
                        }
                    }
                }
            }
        }
    }

    fn cell(&self, measured: &Measured<'_>, row: usize, column: usize) -> Markup {
        let cell = &measured.table.rows[row].cells[column];
        let classes = [
            (measured.is_figures[column], "short"),
            (is_short(&cell.text) && !measured.is_figures[column], "unbroken"),
            (measured.is_amended(cell), "amended"),
        ];
        let classes: Vec<&str> = classes.iter().filter(|(holds, _)| *holds).map(|(_, class)| *class).collect();
        let class = (!classes.is_empty()).then(|| classes.join(" "));
        let words = self.cell_words(cell, measured.section);
        html! { @if column == 0 { th class=[class] scope="row" { (words) } } @else { td class=[class] { (words) } } }
    }

    fn cell_words(&self, cell: &Cell, section: SectionId) -> Markup {
        let (edition, book) = (self.edition, self.edition.book);
        let mut from = 0;
        let mut pieces = Vec::new();
        for (bytes, target) in cell.marks.iter().filter_map(|mark| Some((mark.bytes.clone(), mark.target.as_ref()?))) {
            let Some((before, label)) = cell.text.get(from..bytes.start).zip(cell.text.get(bytes.clone())) else {
                continue;
            };
            let linked = book.linked_table(target, book.section(section).book, cell.span);
            let address = match linked {
                Some(table) => {
                    let home = edition.played(table).map(|played| book.def(played.home).section);
                    home.filter(|home| edition.shows(*home)).map(|home| self.medium.link(edition.anchor(home)))
                }
                None => self.address(target, !target.contains(['.', ':', '/']), section),
            };
            pieces.push(html! { (self.with_dice(&unbraced(before))) @if let Some(address) = address { a href=(address) { (label) } } @else { (label) } });
            from = bytes.end;
        }
        html! { @for piece in pieces { (piece) } (self.with_dice(&unbraced(&cell.text[from..]))) }
    }
}
