//! A comparison as HTML, as one SVG picture, and as lines for a spreadsheet.

use maud::{Markup, html};

use super::chart::WIDTH;
use super::{Comparison, Figure, Grid};
use crate::words::shortened;

const MOST_ON_A_PAGE: usize = 32;
const MOST_IN_A_PICTURE: usize = 48;

impl Comparison {
    /// A table and a chart of each grid, with the notes.
    pub fn html(&self, with_fractions: bool) -> Markup {
        let grids = self.grids(MOST_ON_A_PAGE);
        html! {
            @for (index, grid) in grids.iter().enumerate() {
                @let (drawn, height) = grid.plot.drawn();
                figure.odds {
                    figcaption { code { (self.title) } @if !grid.field.is_empty() { " " (grid.field) } }
                    div.both {
                        (grid.table(with_fractions))
                        svg.chart viewBox={ "0 0 " (WIDTH) " " (height) } role="img" aria-label={ "Chart of " (self.title) } { (drawn) }
                    }
                    @if index + 1 == grids.len() { @for note in self.notes() { p.aside { (note) } } }
                }
            }
        }
    }

    /// Black on white, and whole in itself.
    pub fn svg(&self) -> String {
        let mut height = 0.0;
        let mut placed = Vec::new();
        let mut add = |(drawn, own): (Markup, f64)| {
            placed.push(html! { g transform={ "translate(12 " (height + 12.0) ")" } { (drawn) } });
            height += own;
        };
        for grid in self.grids(MOST_IN_A_PICTURE) {
            let title = shortened(format!("{} {}", self.title, grid.field).trim(), 56);
            add((html! { text y="16" font-size="13" font-weight="bold" { (title) } }, 26.0));
            add(grid.plot.drawn());
        }
        self.notes()
            .iter()
            .for_each(|note| add((html! { text y="14" font-size="10" { (shortened(note, 84)) } }, 16.0)));
        let (width, height) = (WIDTH + 24.0, height + 24.0);
        let picture = html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) } width=(width * 1.5) height=(height * 1.5)
                role="img" color="black" font-family="Palatino, 'Palatino Linotype', P052, Georgia, serif" {
                title { (self.title) }
                rect width="100%" height="100%" fill="white" {}
                @for part in placed { (part) }
            }
        };
        // XML has no way to write most control characters.
        houserule_rules::names::harmless(&picture.into_string()).into_owned() + "\n"
    }

    /// Every outcome, with chances as decimals. What was simulated has its interval in two more columns, and a difference that is unclear is left empty.
    pub fn lines(&self) -> Vec<Vec<String>> {
        let mut lines = Vec::new();
        for grid in self.grids(usize::MAX) {
            let corner = if grid.field.is_empty() { grid.corner } else { format!("{}: {}", grid.field, grid.corner) };
            let mut own: Vec<Vec<String>> = std::iter::once(corner).chain(grid.rows).map(|label| vec![label]).collect();
            for column in &grid.columns {
                let mut add = |suffix: &str, number: fn(&Figure) -> Option<f64>| {
                    let cells = column.figures.iter().map(|figure| figure.as_ref().and_then(number));
                    let cells = cells.map(|number| number.map(|number| number.to_string()).unwrap_or_default());
                    let cells = std::iter::once(format!("{}{suffix}", column.heading)).chain(cells);
                    own.iter_mut().zip(cells).for_each(|(line, cell)| line.push(cell));
                };
                add("", |figure| (!figure.is_unclear()).then_some(figure.value));
                if column.figures.iter().flatten().any(|figure| figure.interval.is_some()) {
                    add(" (low)", |figure| Some(figure.interval?.0));
                    add(" (high)", |figure| Some(figure.interval?.1));
                }
            }
            lines.extend(own);
        }
        lines
    }
}

impl Grid {
    fn table(&self, with_fractions: bool) -> Markup {
        let cell = |figure: &Figure| {
            let more = figure.margin().or_else(|| figure.fraction().filter(|_| with_fractions));
            html! { td.number.faint[figure.is_difference] { (figure.rounded()) @if let Some(more) = more { " " small { (more) } } } }
        };
        html! {
            div.scrolls {
                table.small[self.columns.len() > 8] {
                    thead { tr { th scope="col" { (self.corner) } @for column in &self.columns { th.number scope="col" { (column.heading) } } } }
                    tbody {
                        @for (row, label) in self.rows.iter().enumerate() {
                            tr {
                                th scope="row" { (label) }
                                @for column in &self.columns { @if let Some(figure) = &column.figures[row] { (cell(figure)) } @else { td {} } }
                            }
                        }
                    }
                }
            }
        }
    }
}
