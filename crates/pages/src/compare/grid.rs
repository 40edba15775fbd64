//! A comparison laid out as rows and columns of figures.

use std::collections::{BTreeMap, HashMap};

use houserule_rules::names::with_commas;
use houserule_rules::{Odds, UBig, Value, binned, span_label};

use super::chart::{Plot, Shape};
use super::{Comparison, Figure};
use crate::words::shortened;

/// A sweep has a column for each outcome, and a page has room for few.
const MOST_ACROSS: usize = 11;
const MOST_SHADES: usize = 7;

#[derive(Clone, Debug)]
pub struct Grid {
    /// The field that it is of, if the results are records.
    pub field: String,
    /// Heads the rows' labels.
    pub corner: String,
    pub rows: Vec<String>,
    pub columns: Vec<Column>,
    pub(super) plot: Plot,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub heading: String,
    /// One for each row.
    pub figures: Vec<Option<Figure>>,
}

impl Column {
    fn new(heading: &str, figures: impl IntoIterator<Item = Option<Figure>>) -> Column {
        Column { heading: heading.to_owned(), figures: figures.into_iter().collect() }
    }

    fn minus(&self, heading: &str, others: impl IntoIterator<Item = Option<Figure>>) -> Column {
        Column::new(heading, self.figures.iter().zip(others).map(|(own, other)| Some(own.as_ref()?.minus(&other?))))
    }
}

/// The outcomes of several distributions, in bins that they share.
struct Bins {
    labels: Vec<String>,
    of: HashMap<Value, usize>,
}

impl Bins {
    fn of_numbers(all: &[&Odds], most: usize) -> Bins {
        let mut pooled: BTreeMap<Value, f64> = BTreeMap::new();
        for (value, share) in all.iter().flat_map(|odds| odds.shares()) {
            *pooled.entry(value).or_default() += share / all.len() as f64;
        }
        let pooled: Vec<_> = pooled.into_iter().collect();
        let groups = if pooled.len() <= most { pooled.chunks(1).collect() } else { binned(&pooled, most.max(4)) };
        let places =
            groups.iter().enumerate().flat_map(|(bin, group)| group.iter().map(move |(value, _)| (value.clone(), bin)));
        Bins { of: places.collect(), labels: groups.iter().map(|group| shortened(&span_label(group), 40)).collect() }
    }

    /// In the order first met. The rarest share the last bin.
    fn of_words(all: &[&Odds], most: usize) -> Bins {
        let mut pooled: Vec<(Value, f64)> = Vec::new();
        let mut places = HashMap::new();
        for (value, share) in all.iter().flat_map(|odds| odds.shares()) {
            let place = *places.entry(value.clone()).or_insert(pooled.len());
            pooled.extend((place == pooled.len()).then_some((value, 0.0)));
            pooled[place].1 += share;
        }
        let mut kept: Vec<usize> = (0..pooled.len()).collect();
        kept.sort_by(|a, b| pooled[*b].1.total_cmp(&pooled[*a].1));
        let rare = kept.split_off(if pooled.len() <= most { pooled.len() } else { most.saturating_sub(1) });
        kept.sort_unstable();
        let mut labels: Vec<String> = kept.iter().map(|place| shortened(&pooled[*place].0.to_string(), 80)).collect();
        labels.extend((!rare.is_empty()).then(|| format!("{} others", with_commas(rare.len()))));
        let bins = kept.iter().copied().zip(0..).chain(rare.iter().map(|place| (*place, kept.len())));
        Bins { labels, of: bins.map(|(place, bin)| (pooled[place].0.clone(), bin)).collect() }
    }

    fn yes() -> Bins {
        Bins { labels: vec!["yes".into()], of: HashMap::from([(Value::Bool(true), 0)]) }
    }

    fn chances(&self, odds: &Odds) -> Vec<Option<Figure>> {
        let mut weights = vec![UBig::ZERO; self.labels.len()];
        for (value, weight) in odds.outcomes() {
            if let Some(bin) = self.of.get(&value) {
                weights[*bin] += weight;
            }
        }
        weights.into_iter().map(|weight| Some(Figure::chance(weight, odds))).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcomes {
    YesOrNo,
    Numbers,
    Words,
}

struct Layout<'a> {
    comparison: &'a Comparison,
    /// By point, then by series.
    all: &'a [&'a Odds],
    outcomes: Outcomes,
}

impl Grid {
    pub(super) fn of(comparison: &Comparison, all: &[&Odds], field: String, most: usize) -> Grid {
        let is_yes_or_no = |odds: &&Odds| {
            odds.outcome_count() <= 2 && odds.outcomes().all(|(value, _)| matches!(value, Value::Bool(_)))
        };
        let outcomes = if all.iter().all(is_yes_or_no) {
            Outcomes::YesOrNo
        } else if all.iter().all(|odds| odds.mean().is_some()) {
            Outcomes::Numbers
        } else {
            Outcomes::Words
        };
        let layout = Layout { comparison, all, outcomes };
        let grid = match comparison.series.len() {
            _ if comparison.swept.is_empty() => layout.side_by_side(most),
            1 => layout.sweep(most),
            _ => layout.sweeps_side_by_side(most),
        };
        Grid { field, ..grid }
    }

    /// The rows and columns that a chart shows: no differences, and one kind of figure.
    pub fn charted(&self) -> (&[String], &[Column]) {
        (&self.plot.labels, &self.plot.series)
    }
}

impl Layout<'_> {
    fn bins(&self, most: usize) -> Bins {
        match self.outcomes {
            Outcomes::YesOrNo => Bins::yes(),
            Outcomes::Numbers => Bins::of_numbers(self.all, most),
            Outcomes::Words => Bins::of_words(self.all, most),
        }
    }

    /// A row for each outcome and for any mean, and a column for each distribution.
    fn down(&self, bins: &Bins, headings: &[String]) -> (Vec<String>, Vec<Column>) {
        let has_mean = self.outcomes == Outcomes::Numbers;
        let column = |(heading, odds): (&String, &&Odds)| {
            Column::new(heading, bins.chances(odds).into_iter().chain(has_mean.then(|| Figure::mean(odds))))
        };
        let rows = bins.labels.iter().cloned().chain(has_mean.then(|| "Mean".into()));
        (rows.collect(), headings.iter().zip(self.all).map(column).collect())
    }

    fn side_by_side(&self, most: usize) -> Grid {
        let bins = self.bins(most);
        let (rows, mut columns) = self.down(&bins, &self.comparison.series);
        let shape = match (self.outcomes, columns.len()) {
            (Outcomes::Numbers, 1) => Shape::Columns,
            (Outcomes::Numbers, _) => Shape::Lines,
            _ => Shape::Bars,
        };
        let mut series = columns.clone();
        series.iter_mut().for_each(|column| column.figures.truncate(bins.labels.len()));
        let plot = Plot { shape, across: String::new(), up: "Chance", labels: bins.labels, series };
        if let [only] = &mut columns[..] {
            only.heading = "Chance".into();
        }
        Grid { field: String::new(), corner: "Result".into(), rows, columns: with_differences(columns), plot }
    }

    /// A row for each point, and a column for each outcome; or the other way round, where that shows more of them.
    fn sweep(&self, most: usize) -> Grid {
        let Comparison { points, swept, .. } = self.comparison;
        let across = if self.outcomes == Outcomes::Words { MOST_SHADES } else { MOST_ACROSS };
        let bins = self.bins(if most == usize::MAX { most } else { across });
        let is_certain = self.all.iter().all(|odds| odds.outcome_count() == 1);
        let is_binned = self.outcomes == Outcomes::Numbers && bins.labels.len() < bins.of.len();
        if is_binned && !is_certain && points.len() <= MOST_ACROSS {
            let (rows, columns) = self.down(&self.bins(most), points);
            let means = Column::new("Mean", self.all.iter().map(|odds| self.headline(odds)));
            let corner = format!("Result by {}", swept.to_lowercase());
            return Grid { field: String::new(), corner, rows, columns, plot: self.trend(vec![means]) };
        }
        let chances: Vec<_> = self.all.iter().map(|odds| bins.chances(odds)).collect();
        let column = |(bin, label): (usize, &String)| Column::new(label, chances.iter().map(|row| row[bin].clone()));
        let mut columns: Vec<Column> = bins.labels.iter().enumerate().map(column).collect();
        if self.outcomes == Outcomes::Words {
            return self.by_point(columns.clone(), Plot { shape: Shape::Shares, ..self.trend(columns) });
        }
        let heading = match self.outcomes {
            Outcomes::YesOrNo => "Chance",
            _ if is_certain => "Value",
            _ => "Mean",
        };
        let headline = Column::new(heading, self.all.iter().map(|odds| self.headline(odds)));
        if heading != "Mean" {
            columns.clear();
        }
        let step = headline.minus("Step", std::iter::once(None).chain(headline.figures.clone()));
        columns.extend([headline.clone(), step]);
        self.by_point(columns, Plot { up: heading, ..self.trend(vec![headline]) })
    }

    /// A column for each series, and a row for each point, or for each outcome at each point.
    fn sweeps_side_by_side(&self, most: usize) -> Grid {
        let Comparison { series, points, .. } = self.comparison;
        let bins = (self.outcomes == Outcomes::Words).then(|| self.bins(most));
        let figures = |odds: &&Odds| bins.as_ref().map_or_else(|| vec![self.headline(odds)], |bins| bins.chances(odds));
        let column = |(index, name): (usize, &String)| {
            Column::new(name, self.all.iter().skip(index).step_by(series.len()).flat_map(figures))
        };
        let columns: Vec<Column> = series.iter().enumerate().map(column).collect();
        let mut grid = self.by_point(with_differences(columns.clone()), self.trend(columns));
        if let Some(bins) = bins {
            let rows = points.iter().flat_map(|point| bins.labels.iter().map(move |label| format!("{point}: {label}")));
            grid.rows = rows.collect();
            grid.plot = Plot { shape: Shape::Bars, labels: grid.rows.clone(), ..grid.plot };
        } else {
            grid.corner = format!("{} by {}", grid.plot.up, grid.corner.to_lowercase());
        }
        grid
    }

    /// The one figure that sums up a distribution.
    fn headline(&self, odds: &Odds) -> Option<Figure> {
        if self.outcomes == Outcomes::YesOrNo { Bins::yes().chances(odds).pop()? } else { Figure::mean(odds) }
    }

    fn trend(&self, series: Vec<Column>) -> Plot {
        let Comparison { points, swept, .. } = self.comparison;
        // A line would join points that are not evenly spaced as if they were.
        let numbers: Option<Vec<i128>> = points.iter().map(|point| point.parse::<i64>().ok().map(i128::from)).collect();
        let shape = match numbers {
            Some(numbers) if numbers.len() > 2 && numbers.windows(3).all(|n| n[1] - n[0] == n[2] - n[1]) => {
                Shape::Lines
            }
            _ => Shape::Bars,
        };
        let up = if self.outcomes == Outcomes::Numbers { "Mean" } else { "Chance" };
        Plot { shape, across: swept.clone(), up, labels: points.clone(), series }
    }

    fn by_point(&self, columns: Vec<Column>, plot: Plot) -> Grid {
        let Comparison { points, swept, .. } = self.comparison;
        Grid { field: String::new(), corner: swept.clone(), rows: points.clone(), columns, plot }
    }
}

/// Follows each column but the first with how far it is from the first.
fn with_differences(columns: Vec<Column>) -> Vec<Column> {
    let mut columns = columns.into_iter();
    let Some(first) = columns.next() else { return Vec::new() };
    let pairs = columns.flat_map(|column| {
        let difference = column.minus("Difference", first.figures.clone());
        [column, difference]
    });
    std::iter::once(first.clone()).chain(pairs).collect()
}
