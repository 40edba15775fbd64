//! One table or note on the screen, and a guess at the room that it takes. Sizes are in ems.

use houserule_rules::book::SectionId;
use houserule_rules::{Rulebook, Span};
use maud::{Markup, html};

use super::packing::{Panel, UNITS};
use crate::book::table::{Measured, PADDING, is_short, length};
use crate::book::{Pages, Played};

/// These four follow `screen.css`.
const LINE: f64 = 1.2;
const ROW_PADDING: f64 = 0.2;
const TITLE_AND_MARGIN: f64 = 2.5;
const GUTTER: f64 = 1.0;
const LEAST_UNITS: usize = 4;

pub(super) enum Card<'a> {
    Table(Measured<'a>),
    Words { section: SectionId, prose: Span, paragraphs: Vec<&'a str> },
}

#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub units: usize,
    pub height: f64,
    pub folds: usize,
    /// The width of each fold.
    pub room: f64,
}

impl Shape {
    pub fn area(&self) -> f64 {
        self.units as f64 * self.height
    }
}

/// How many lines some words take.
fn lines(text: &str, room: f64) -> f64 {
    let (mut lines, mut used) = (1.0, 0.0);
    for word in text.split_whitespace().map(length) {
        if used > 0.0 && used + word > room + 0.01 {
            (lines, used) = (lines + 1.0, 0.0);
        }
        used += word + 0.25;
    }
    lines
}

impl<'a> Card<'a> {
    pub fn table(book: &Rulebook, played: &'a Played) -> Card<'a> {
        Card::Table(Measured::of(book, played))
    }

    /// A section's words, up to its first block of code.
    pub fn words(pages: Pages<'a>, section: SectionId) -> Card<'a> {
        let book = pages.edition.book;
        let written = book.written(section);
        let prose =
            Span { end: written.parts.first().map_or(written.body.end, |part| part.span.start), ..written.body };
        let paragraphs =
            book.sources.excerpt(prose, "").trim().split("\n\n").flat_map(|text| text.split("\n-")).collect();
        Card::Words { section, prose, paragraphs }
    }

    /// Those that fit a panel, smallest first.
    pub fn shapes(&self, panel: Panel) -> Vec<Shape> {
        let most_folds = match self {
            Card::Table(measured) => (measured.table.rows.len() / 6).clamp(1, 6),
            Card::Words { .. } => 1,
        };
        let all = (LEAST_UNITS..=UNITS).flat_map(|units| (1..=most_folds).map(move |folds| (units, folds)));
        let is_wide_enough = |(units, folds): &(usize, usize)| match self {
            // Only a table wider than the panel is cut.
            Card::Table(measured) => {
                measured.width().0 <= room(panel, *units, *folds) || (*units, *folds) == (UNITS, 1)
            }
            Card::Words { .. } => room(panel, *units, 1) >= 20.0,
        };
        let mut shapes: Vec<Shape> =
            all.filter(is_wide_enough).map(|(units, folds)| self.shape(panel, units, folds)).collect();
        shapes.retain(|shape| shape.height <= panel.height);
        // A table is easier to read unfolded.
        let cost = |shape: &Shape| shape.area() * (1.0 + 0.1 * shape.folds as f64);
        shapes.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        shapes
    }

    pub fn shape(&self, panel: Panel, units: usize, folds: usize) -> Shape {
        let (whole, room) = (room(panel, units, 1), room(panel, units, folds));
        let height = match self {
            Card::Table(measured) => {
                let title = LINE * (lines(&measured.table.title, whole / 1.3) - 1.0);
                title + measured.cuts(room).len() as f64 * table_height(measured, room, folds)
            }
            Card::Words { paragraphs, .. } => paragraphs.iter().map(|text| LINE * lines(text, room) + 0.3).sum(),
        };
        Shape { units, height: height + TITLE_AND_MARGIN, folds, room }
    }

    pub fn html(&self, pages: Pages<'_>, shape: &Shape) -> Markup {
        html! {
            div.screen-card {
                @match self {
                    Card::Table(measured) => {
                        h2 { (measured.table.title) }
                        @for columns in measured.cuts(shape.room) { (pages.folded(measured, columns, shape.folds)) }
                    }
                    Card::Words { section, prose, .. } => { h2 { (pages.heading(*section)) } (pages.prose(*prose, *section)) }
                }
            }
        }
    }
}

fn room(panel: Panel, units: usize, folds: usize) -> f64 {
    panel.width * units as f64 / UNITS as f64 / folds as f64 - GUTTER
}

/// Spare width goes to each column by how much more it would like, as a browser gives it.
fn table_height(measured: &Measured<'_>, room: f64, folds: usize) -> f64 {
    let table = measured.table;
    let heading =
        |column: usize| table.columns.get(column).map_or(0.0, |column| 1.1 * length(&column.heading) + PADDING);
    let wishes = || {
        measured
            .widths
            .iter()
            .enumerate()
            .map(|(column, (least, natural))| (least, natural.max(heading(column)) - least))
    };
    let ease = ((room - measured.width().0) / wishes().map(|(_, more)| more).sum::<f64>().max(0.01)).clamp(0.0, 1.0);
    let rooms: Vec<f64> = wishes().map(|(least, more)| least + ease * more - PADDING).collect();
    let row = |cells: &mut dyn Iterator<Item = f64>| LINE * cells.fold(1.0, f64::max) + ROW_PADDING;
    let heading = row(&mut table.columns.iter().zip(&rooms).map(|(column, room)| lines(&column.heading, *room / 1.1)));
    let body_row = |index: usize| {
        let cells = table.rows[index].cells.iter().zip(&rooms).filter(|(cell, _)| !is_short(&cell.text));
        row(&mut cells.map(|(cell, room)| lines(&cell.text, *room)))
    };
    heading + measured.folds(folds).map(|rows| rows.map(body_row).sum()).fold(0.0, f64::max)
}
