//! `houserule compare`

use clap::{ValueEnum, ValueHint};
use houserule::exchange::lines_as_csv;
use houserule_pages::compare::{Comparison, Figure, Grid, Mistake, Query, RuleSet};
use houserule_pages::{Change, Changes, Difference, Printable, beneath};

use super::books::{Books, BooksOrCampaign, Scene};
use super::chart::drawn;
use super::failure::{Done, Failure};
use super::odds::{Solving, watched};
use super::output::{ACCENT, BOLD, DIM, Output, PLAIN, counted, shortened};
use super::target::Target;

const MOST_OUTCOMES: usize = 24;
const LONGEST_LABEL: usize = 40;

const EXAMPLES: &str = "\
Examples:
  houserule compare 3d6 4d6kh3
  houserule compare 'd20 + bonus >= 15 for bonus in 0..5'
  houserule compare -b hammercrawl --switch death_mode 'sample_fight()'
  houserule compare -b thursday.md";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Each in quotes; any may end in a sweep, as in 'for level in 1..12'. With none, what the top book changed
    #[arg(value_name = "EXPR")]
    expressions: Vec<String>,
    #[command(flatten)]
    books: BooksOrCampaign,
    /// Compare a switch off and on, or an option's choices, or the values given, as in level_divisor=3,4
    #[arg(long, value_name = "NAME[=A,B]", group = "other_rules")]
    switch: Option<String>,
    /// Compare with another book; repeat it to stack books
    #[arg(long, value_name = "BOOK", value_hint = ValueHint::AnyPath, group = "other_rules")]
    against: Vec<String>,
    /// Compare with the books beneath the top one
    #[arg(long, group = "other_rules")]
    beneath: bool,
    #[command(flatten)]
    solving: Solving,
    /// Give exact fractions too
    #[arg(long)]
    fractions: bool,
    /// Left out, it follows the ending of the file to write, or is text
    #[arg(short, long)]
    format: Option<Format>,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Csv,
    Svg,
    Html,
}

impl From<Mistake> for Failure {
    fn from(mistake: Mistake) -> Failure {
        Failure::of(&mistake.book.unwrap_or_default(), &mistake.typed, &mistake.faults)
    }
}

pub fn run(args: Args, out: &mut Output) -> Done {
    let format = args.target.format(args.format)?;
    if format == Format::Text && args.target.output.is_some() {
        return Err(Failure::new("End the file's name in `.csv`, `.svg` or `.html`."));
    }
    args.target.require_room()?;
    let query = Query::read(args.expressions.iter().map(String::as_str))?;
    let scene = args.books.scene_for("")?;
    let sets = args.rule_sets(&scene, query.is_empty())?;
    if query.is_empty() {
        return changes(&sets, format, &args, out);
    }
    let comparison = watched(args.solving.request()?, |request| query.solve(&sets, &scene.world, request))?;
    let text = match format {
        Format::Text => return print(&comparison, args.fractions, true, out),
        Format::Csv => {
            super::save::note(&comparison.notes());
            lines_as_csv(comparison.lines())
        }
        Format::Svg => comparison.svg(),
        Format::Html => Printable::of("Odds compared", comparison.html(args.fractions)).standalone(),
    };
    args.target.write(&text, "the comparison", out)
}

impl Args {
    /// The one to measure from comes first.
    fn rule_sets(&self, scene: &Scene, needs_two: bool) -> Done<Vec<RuleSet>> {
        let mut own = RuleSet::of(scene.book.clone());
        let mut other = match &self.switch {
            Some(switch) => return Ok(RuleSet::switched(&scene.book, switch)?),
            None if !self.against.is_empty() => {
                RuleSet::of(Books { names: self.against.clone(), settings: Vec::new() }.load()?)
            }
            None if !self.beneath && !needs_two => return Ok(vec![own]),
            None if scene.book.books.len() == 1 && scene.book.settings.is_empty() => {
                return Err(Failure::new(
                    "Give expressions, as in `houserule compare 3d6 4d6kh3`, or your house rules with `-b`.",
                ));
            }
            None => beneath(&scene.book)?,
        };
        if other.label == own.label {
            other.label += " (before)";
            own.label += " (after)";
        }
        Ok(vec![other, own])
    }
}

fn changes(sets: &[RuleSet], format: Format, args: &Args, out: &mut Output) -> Done {
    let [before, after] = sets else {
        return Err(Failure::new("With no expression, give the switch just two values, as in `--switch NAME=A,B`."));
    };
    if matches!(format, Format::Csv | Format::Svg) {
        return Err(Failure::new("CSV and SVG need an expression. What changed can be written as `.html`."));
    }
    let changes = Changes::between(&before.book, &after.book, &|| true);
    let title = format!("From {} to {}", before.label, after.label);
    if format == Format::Html {
        return args.target.write(&Printable::of(&title, changes.html()).standalone(), "the changes", out);
    }
    out.styled(BOLD, title)?;
    if changes.is_empty() {
        return out.line("No table, rule or field differs.");
    }
    changes.changed.iter().try_for_each(|change| print_change(change, args.fractions, out))?;
    for (heading, groups) in [("New", &changes.added), ("No longer in play", &changes.removed)] {
        if !groups.is_empty() {
            out.styled(BOLD, format!("\n{heading}"))?;
        }
        for (noun, names) in groups {
            out.line(format!("  {}: {}", counted(names.len(), noun), names.join(", ")))?;
        }
    }
    Ok(())
}

fn print_change(change: &Change, with_fractions: bool, out: &mut Output) -> Done {
    out.piece(BOLD, &format!("\n{}", change.title()))?;
    out.styled(DIM, change.place.as_ref().map(|place| format!(" ({place})")).unwrap_or_default())?;
    if change.differences.is_empty() {
        out.line("  It reads the same, but uses something that changed.")?;
    }
    for Difference { part, before, after } in &change.differences {
        match (before, after) {
            (Some(before), Some(after)) if change.is_code() => {
                before.lines().try_for_each(|line| out.styled(DIM, format!("  - {line}")))?;
                after.lines().try_for_each(|line| out.line(format!("  + {line}")))?;
            }
            (Some(before), Some(after)) => out.line(format!("  {part}: {before} → {after}"))?,
            (Some(before), None) => out.styled(DIM, format!("  - {part}: {before}"))?,
            (None, after) => out.line(format!("  + {part}: {}", after.as_deref().unwrap_or_default()))?,
        }
    }
    change.odds.iter().try_for_each(|odds| out.line("").and_then(|()| print(odds, with_fractions, false, out)))
}

fn print(comparison: &Comparison, with_fractions: bool, with_chart: bool, out: &mut Output) -> Done {
    for (index, grid) in comparison.grids(MOST_OUTCOMES).iter().enumerate() {
        if !grid.field.is_empty() {
            out.styled(BOLD, format!("{}{}", if index == 0 { "" } else { "\n" }, grid.field))?;
        }
        let words =
            |figure: &Option<Figure>| figure.as_ref().map(|figure| figure.in_words(with_fractions)).unwrap_or_default();
        let headings = std::iter::once(&grid.corner).chain(grid.columns.iter().map(|column| &column.heading));
        let mut rows = vec![headings.map(|heading| shortened(heading, LONGEST_LABEL)).collect()];
        for (row, label) in grid.rows.iter().enumerate() {
            let figures = grid.columns.iter().map(|column| words(&column.figures[row]));
            rows.push(std::iter::once(shortened(label, LONGEST_LABEL)).chain(figures).collect());
        }
        out.columns(&[vec![(BOLD, false)], vec![(PLAIN, true); grid.columns.len()]].concat(), &rows)?;
        if with_chart {
            out.line("")?;
            chart(grid, out)?;
        }
    }
    comparison.notes().iter().try_for_each(|note| out.line(note))
}

/// The series' bars side by side, on one scale. Bars start at 0, or at the lowest figure if that is less.
fn chart(grid: &Grid, out: &mut Output) -> Done {
    let (labels, series) = grid.charted();
    let values = || series.iter().flat_map(|series| series.figures.iter().flatten()).map(|figure| figure.value);
    let (low, high) = (values().fold(0.0, f64::min), values().fold(f64::MIN_POSITIVE, f64::max));
    // Many series share the width of three.
    let squeeze = (3.0 / series.len() as f64).min(1.0);
    let longest = if series.len() < 3 { LONGEST_LABEL } else { (25.0 * squeeze) as usize + 1 };
    let names = series.iter().map(|series| shortened(&series.heading, longest));
    let mut rows = vec![std::iter::once(String::new()).chain(names).collect()];
    for (row, label) in labels.iter().enumerate() {
        let bar = |figure: &Figure| drawn(squeeze * (figure.value - low) / (high - low));
        let bars = series.iter().map(|series| series.figures[row].as_ref().map(bar).unwrap_or_default());
        rows.push(std::iter::once(shortened(label, LONGEST_LABEL)).chain(bars).collect());
    }
    out.columns(&[vec![(BOLD, false)], vec![(ACCENT, false); series.len()]].concat(), &rows)
}
