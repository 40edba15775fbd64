//! Charts in SVG. Series differ in dash, mark and shade, so that colour is never needed.

use maud::{Markup, html};

use super::{Column, Figure};
use crate::words::{decimal, shortened};

pub(super) const WIDTH: f64 = 420.0;
const LINE: f64 = 18.0;
/// About the width of a letter.
const LETTER: f64 = 6.6;
const PLOT_HEIGHT: f64 = 130.0;
const DASHES: [&str; 5] = ["none", "7 3", "2 3", "9 3 2 3", "4 5"];
const MARKS: [&str; 4] = ["m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m-3-3h6v6h-6z", "m0-4l4 7h-8z", "m0-4l4 4l-4 4l-4-4z"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Lines,
    /// Upright, for one series.
    Columns,
    /// Lying down, in a group for each label.
    Bars,
    /// A whole bar for each label, shared out among the series.
    Shares,
}

#[derive(Clone, Debug)]
pub(super) struct Plot {
    pub shape: Shape,
    /// What the labels are, and what the figures are.
    pub across: String,
    pub up: &'static str,
    pub labels: Vec<String>,
    pub series: Vec<Column>,
}

/// Round numbers from 0, or from below it, that hold every figure.
struct Scale {
    low: f64,
    high: f64,
    step: f64,
}

impl Scale {
    fn of<'a>(figures: impl Iterator<Item = &'a Figure>) -> Scale {
        let ends = figures.flat_map(|figure| <[f64; 2]>::from(figure.interval.unwrap_or((figure.value, figure.value))));
        let (low, high) =
            ends.filter(|end| end.abs() < 1e300).fold((0f64, 0f64), |(low, high), end| (low.min(end), high.max(end)));
        let rough = if high - low > 1e-300 { (high - low) / 5.0 } else { 0.2 };
        let power = 10f64.powf(rough.log10().floor());
        let step = power * [1.0, 2.0, 5.0].into_iter().find(|times| times * power >= rough * 0.999).unwrap_or(10.0);
        let low = (low / step).floor() * step;
        Scale { low, high: ((high / step - 1e-9).ceil() * step).max(low + step), step }
    }

    /// From 0 to 1.
    fn place(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        let first = (self.low / self.step).round() as i32;
        (first..=(self.high / self.step).round() as i32).map(|tick| f64::from(tick) * self.step)
    }
}

fn at(number: f64) -> String {
    format!("{number:.1}")
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> Markup {
    html! { text x=(at(x)) y=(at(y)) text-anchor=(anchor) { (words) } }
}

fn stroke(path: &str, opacity: f64) -> Markup {
    html! { path d=(path) fill="none" stroke="currentColor" stroke-opacity=(opacity) {} }
}

fn block(x: f64, y: f64, width: f64, height: f64, shade: f64) -> Markup {
    html! {
        rect x=(at(x)) y=(at(y)) width=(at(width)) height=(at(height)) fill="currentColor" fill-opacity=(format!("{shade:.2}"))
            stroke="currentColor" stroke-width="0.6" {}
    }
}

fn longest(labels: &[String]) -> usize {
    labels.iter().map(|label| label.chars().count()).max().unwrap_or_default()
}

impl Plot {
    /// The inside of an `svg` element, and its height.
    pub fn drawn(&self) -> (Markup, f64) {
        let (legend, top) = self.legend();
        let (body, bottom) = match self.shape {
            Shape::Lines | Shape::Columns => self.upright(top),
            Shape::Bars | Shape::Shares => self.lying(top),
        };
        (html! { g font-size="12" fill="currentColor" { (legend) (body) } }, bottom)
    }

    fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.series.iter().flat_map(|series| series.figures.iter().flatten())
    }

    fn shade(&self, series: usize) -> f64 {
        if self.series.len() == 1 { 0.45 } else { 0.9 - 0.9 * series as f64 / (self.series.len() - 1) as f64 }
    }

    /// The page's style may colour series. Shares keep to shades of one ink, which show their order.
    fn class(&self, series: usize) -> String {
        format!("series-{}", if self.shape == Shape::Shares { 0 } else { series % 6 })
    }

    fn line(&self, series: usize, points: &[(f64, f64)]) -> Markup {
        let path: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
        let marks: String = path.iter().map(|point| format!("M{point}{}", MARKS[series % MARKS.len()])).collect();
        html! {
            g fill="none" stroke="currentColor" {
                path d={ "M" (path.join("L")) } stroke-width="1.6" stroke-dasharray=(DASHES[series % DASHES.len()]) {}
                path d=(marks) fill=(if series.is_multiple_of(2) { "currentColor" } else { "none" }) {}
            }
        }
    }

    /// With where it ends.
    fn legend(&self) -> (Markup, f64) {
        if self.series.len() < 2 && self.shape != Shape::Shares {
            return (html! {}, 0.0);
        }
        let (mut x, mut y) = (0.0, 12.0);
        let mut keys = Vec::new();
        for (index, series) in self.series.iter().enumerate() {
            let name = shortened(&series.heading, 56);
            let key = if self.shape == Shape::Lines { 36.0 } else { 18.0 };
            let width = key + LETTER * name.chars().count() as f64 + 12.0;
            if x > 0.0 && x + width > WIDTH {
                (x, y) = (0.0, y + LINE);
            }
            keys.push(html! {
                g.(self.class(index)) {
                    @if self.shape == Shape::Lines { (self.line(index, &[(x + 5.0, y - 4.0), (x + 27.0, y - 4.0)])) }
                    @else { (block(x + 1.0, y - 10.0, 12.0, 12.0, self.shade(index))) }
                }
                (text(x + key, y, "start", &name))
            });
            x += width;
        }
        (html! { @for key in keys { (key) } }, y + 8.0)
    }

    fn upright(&self, top: f64) -> (Markup, f64) {
        let scale = Scale::of(self.figures());
        let is_chance = self.figures().any(|figure| figure.is_chance);
        let tick_label = |tick: f64| if is_chance { decimal(tick * 100.0, 3) + "%" } else { decimal(tick, 3) };
        let left = 8.0 + LETTER * (1 + longest(&scale.ticks().map(tick_label).collect::<Vec<_>>())) as f64;
        let floor = top + 24.0 + PLOT_HEIGHT;
        let slot = (WIDTH - left - 6.0) / self.labels.len().max(1) as f64;
        let x = |index: usize| left + slot * (index as f64 + 0.5);
        let y = |value: f64| floor - scale.place(value) * PLOT_HEIGHT;
        let every = ((LETTER * longest(&self.labels) as f64 + 6.0) / slot).ceil().max(1.0) as usize;
        let drawn = html! {
            g font-style="italic" { (text(0.0, top + 12.0, "start", self.up)) }
            @for tick in scale.ticks() {
                (stroke(&format!("M{left:.1} {:.1}H{WIDTH}", y(tick)), if tick == 0.0 { 1.0 } else { 0.18 }))
                (text(left - 5.0, y(tick) + 4.0, "end", &tick_label(tick)))
            }
            @for (index, label) in self.labels.iter().enumerate().step_by(every) { (text(x(index), floor + 15.0, "middle", label)) }
            @for (index, series) in self.series.iter().enumerate() {
                @let figures = || series.figures.iter().enumerate().filter_map(|(place, figure)| Some((x(place), figure.as_ref()?)));
                g.(self.class(index)) {
                    @if self.shape == Shape::Lines {
                        (self.line(index, &figures().map(|(x, figure)| (x, y(figure.value))).collect::<Vec<_>>()))
                    }
                    @for (x, figure) in figures() {
                        @let width = (slot * 0.76).min(44.0);
                        @if self.shape == Shape::Columns {
                            (block(x - width / 2.0, y(figure.value), width, floor - y(figure.value), self.shade(index)))
                        }
                        @if let Some((low, high)) = figure.interval {
                            (stroke(&format!("M{x:.1} {:.1}h-3h6h-3V{:.1}h-3h6", y(low), y(high)), 1.0))
                        }
                    }
                }
            }
            @if !self.across.is_empty() { g font-style="italic" { (text((left + WIDTH) / 2.0, floor + 31.0, "middle", &self.across)) } }
        };
        (drawn, floor + if self.across.is_empty() { 20.0 } else { 36.0 })
    }

    fn lying(&self, top: f64) -> (Markup, f64) {
        let labels: Vec<String> = self.labels.iter().map(|label| shortened(label, 26)).collect();
        let left = 12.0 + LETTER * longest(&labels) as f64;
        let is_shared = self.shape == Shape::Shares;
        let scale = Scale::of(self.figures());
        let length = WIDTH - left - if is_shared { 2.0 } else { 58.0 };
        let x = |value: f64| left + length * if is_shared { value } else { scale.place(value) };
        let heading = if self.across.is_empty() {
            String::new()
        } else {
            format!("{} by {}", self.up, self.across.to_lowercase())
        };
        let first = top + if heading.is_empty() { 4.0 } else { 20.0 };
        let group = if is_shared { LINE + 2.0 } else { 14.0 * self.series.len() as f64 + 4.0 };
        let bottom = first + group * labels.len() as f64;
        let bar = |row: usize, index: usize, figure: &Figure| {
            let y = first + group * row as f64;
            if is_shared {
                let before = self.series[..index].iter().filter_map(|series| series.figures[row].as_ref());
                let start = x(before.map(|figure| figure.value).sum());
                return html! { g.(self.class(index)) { (block(start, y, length * figure.value, group - 5.0, self.shade(index))) } };
            }
            let (y, zero, end) = (y + 14.0 * index as f64, x(0.0), x(figure.value));
            let (low, high) = figure.interval.map_or((end, end), |(low, high)| (x(low), x(high)));
            html! {
                g.(self.class(index)) { (block(zero.min(end), y + 1.0, (end - zero).abs(), 12.0, self.shade(index))) }
                @if figure.interval.is_some() { (stroke(&format!("M{low:.1} {:.1}v-3v6v-3H{high:.1}v-3v6", y + 7.0), 1.0)) }
                (text(zero.max(high) + 4.0, y + 11.0, "start", &figure.rounded()))
            }
        };
        let drawn = html! {
            g font-style="italic" { (text(0.0, top + 12.0, "start", &heading)) }
            @for (row, label) in labels.iter().enumerate() {
                (text(left - 6.0, first + group * (row as f64 + 0.5) + 2.0, "end", label))
                @for (index, series) in self.series.iter().enumerate() {
                    @if let Some(figure) = &series.figures[row] { (bar(row, index, figure)) }
                }
            }
            (stroke(&format!("M{:.1} {:.1}V{bottom:.1}", x(0.0), first - 2.0), 1.0))
        };
        (drawn, bottom + 2.0)
    }
}
