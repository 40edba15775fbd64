//! Fitting cards onto panels: the widest goes in a corner, and the room below it and beside it is filled in the same way.

use super::card::{Card, Shape};

/// A panel's width is shared out in these.
pub(super) const UNITS: usize = 24;
/// In points: what both A4 and Letter have room for, lying down, under the panel's heading.
const WIDTH: f64 = 730.0;
const HEIGHT: f64 = 508.0;

pub(super) struct Placed {
    pub card: usize,
    pub shape: Shape,
    pub below: Option<Box<Placed>>,
    pub beside: Option<Box<Placed>>,
}

/// In ems of one size of type.
#[derive(Clone, Copy)]
pub(super) struct Panel {
    pub width: f64,
    pub height: f64,
}

/// A card's number, with its shapes from the most to the least thrifty.
type Waiting = Vec<(usize, Vec<Shape>)>;

impl Panel {
    pub fn of(half_points: u8) -> Panel {
        let em = f64::from(half_points) / 2.0;
        Panel { width: WIDTH / em, height: HEIGHT / em }
    }

    /// `None` if they need more than `most` panels.
    pub fn pack(self, cards: &[Card<'_>], most: usize) -> Option<Vec<Placed>> {
        // Measuring is the slow part, so it stops as soon as the cards alone would cover the panels.
        let mut room = (most * UNITS) as f64 * self.height;
        let shapes = cards.iter().map(|card| {
            let shapes = card.shapes(self);
            room -= shapes.iter().map(Shape::area).reduce(f64::min)?;
            (room >= 0.0).then_some(shapes)
        });
        let mut waiting = widest_first(shapes.collect::<Option<_>>()?);
        let panels: Vec<Placed> =
            std::iter::from_fn(|| fill(&mut waiting, UNITS, self.height)).take(most).map(|placed| *placed).collect();
        waiting.is_empty().then_some(panels)
    }

    /// A card too long for any panel runs on over several.
    pub fn pack_all(self, cards: &[Card<'_>]) -> Vec<Placed> {
        let mut waiting = widest_first(cards.iter().map(|card| card.shapes(self)).collect());
        let mut panels: Vec<Placed> =
            std::iter::from_fn(|| fill(&mut waiting, UNITS, self.height)).map(|placed| *placed).collect();
        let alone = |(card, _): (usize, _)| Placed {
            card,
            shape: cards[card].shape(self, UNITS, 1),
            below: None,
            beside: None,
        };
        panels.extend(waiting.into_iter().map(alone));
        panels
    }
}

fn widest_first(shapes: Vec<Vec<Shape>>) -> Waiting {
    let mut waiting: Waiting = shapes.into_iter().enumerate().collect();
    // Cards of one width keep the book's order.
    waiting.sort_by_key(|(_, shapes)| std::cmp::Reverse(shapes.first().map(|shape| shape.units)));
    waiting
}

fn fill(waiting: &mut Waiting, units: usize, height: f64) -> Option<Box<Placed>> {
    let fitting = |shapes: &[Shape]| {
        let thrifty = shapes.iter().take_while(|shape| shape.area() <= 1.5 * shapes[0].area());
        thrifty.into_iter().find(|shape| shape.units <= units && shape.height <= height).cloned()
    };
    let (place, shape) = waiting.iter().enumerate().find_map(|(place, (_, shapes))| Some((place, fitting(shapes)?)))?;
    let (card, _) = waiting.remove(place);
    let beside = fill(waiting, units - shape.units, height);
    let below_units = if beside.is_some() { shape.units } else { units };
    let below = fill(waiting, below_units, height - shape.height);
    Some(Box::new(Placed { card, shape: Shape { units: below_units, ..shape }, below, beside }))
}
