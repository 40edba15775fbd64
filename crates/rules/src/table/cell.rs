//! What a cell means: a number, a formula, nothing, a blank, or text with things to roll in it.

use super::number::{self, DASHES};
use super::{Cell, Content, Mark, Piece, die};
use crate::formula::Formula;
use crate::limits;
use crate::source::Span;
use crate::syntax;
use crate::value::{Arithmetic, Text, Value};

impl Cell {
    pub fn plain(text: impl Into<Text>, span: Span) -> Cell {
        Cell { text: text.into(), span, marks: Vec::new(), is_bold: false }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Empty, or a dash.
    pub fn is_none(&self) -> bool {
        self.text.chars().all(|letter| DASHES.contains(&letter))
    }

    pub(crate) fn append<'a>(&mut self, joint: &str, others: impl IntoIterator<Item = &'a Cell>) {
        let mut text = self.text.to_string();
        for more in others.into_iter().filter(|more| !more.is_empty()) {
            text.push_str(if text.is_empty() { "" } else { joint });
            let moved = |mark: &Mark| Mark {
                bytes: mark.bytes.start + text.len()..mark.bytes.end + text.len(),
                ..mark.clone()
            };
            self.marks.extend(more.marks.iter().map(moved));
            text.push_str(&more.text);
            self.span = self.span.to(more.span);
        }
        self.text = text.into();
    }

    /// What follows the first `start` bytes.
    pub(crate) fn after(&self, start: usize) -> Cell {
        let kept = self.marks.iter().filter(|mark| mark.bytes.start >= start);
        let marks = kept.map(|mark| Mark { bytes: mark.bytes.start - start..mark.bytes.end - start, ..mark.clone() });
        Cell { marks: marks.collect(), ..Cell::plain(&self.text[start..], self.span) }
    }

    /// The first `end` bytes.
    pub(crate) fn before(&self, end: usize) -> Cell {
        let marks = self.marks.iter().filter(|mark| mark.bytes.end <= end).cloned().collect();
        Cell { marks, ..Cell::plain(&self.text[..end], self.span) }
    }

    pub fn content(&self) -> Content {
        if self.is_none() {
            return Content::Value(Value::None);
        }
        if self.marks.is_empty() && matches!(self.text.as_str(), "?" | ">>>") {
            return Content::Blank;
        }
        if self.text.contains('{') || self.marks.iter().any(|mark| mark.target.is_some()) {
            let pieces = self.pieces();
            if !matches!(pieces[..], [Piece::Words(_)]) {
                return Content::Template(pieces);
            }
        }
        let bare = number::without_footnote(&self.text);
        Content::Value(number::read(bare).or_else(|| formula(bare)).unwrap_or_else(|| Value::Text(self.text.clone())))
    }

    fn pieces(&self) -> Vec<Piece> {
        let text = self.text.as_str();
        let mut pieces = Vec::new();
        let mut marks = self.marks.iter().peekable();
        let (mut words_from, mut at) = (0, 0);
        while at < text.len() {
            while marks.next_if(|mark| mark.bytes.start < at).is_some() {}
            let found = match marks.next_if(|mark| mark.bytes.start == at) {
                Some(Mark { bytes, target: Some(target) }) => {
                    Some((Piece::Link { label: text[bytes.clone()].into(), target: target.clone() }, bytes.end))
                }
                None if text.as_bytes()[at] == b'{' => self.code_at(at),
                _ => None,
            };
            let Some((piece, end)) = found else {
                at += 1;
                continue;
            };
            pieces.extend((words_from < at).then(|| Piece::Words(text[words_from..at].into())));
            pieces.push(piece);
            (words_from, at) = (end, end);
        }
        pieces.extend((words_from < text.len()).then(|| Piece::Words(text[words_from..].into())));
        pieces
    }

    /// The expression in the braces that open here, and where they end. Doubled braces belong to site generators.
    fn code_at(&self, open: usize) -> Option<(Piece, usize)> {
        let (before, rest) = (&self.text[..open], &self.text[open + 1..]);
        if before.ends_with('{') || rest.starts_with('{') {
            return None;
        }
        let mut depth = 1;
        let close = rest.bytes().take(4 * limits::OPERATORS).position(|byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            depth == 0
        })?;
        let start = (self.span.start + open as u32 + 1).min(self.span.end);
        let span = Span { start, end: (start + close as u32).min(self.span.end), ..self.span };
        let expr = syntax::parse_expression(&rest[..close], span, &mut Vec::new()).ok()?;
        let end = open + close + 2;
        Some((Piece::Code { expr, written: self.text[open..end].into() }, end))
    }
}

/// Only what holds dice: `2-8` and `1+1` are a range and hit dice, not sums.
fn formula(text: &str) -> Option<Value> {
    if !die::is_mentioned(text) || text.contains("//") {
        return None;
    }
    let formula = Formula::parse(text).ok()?;
    (formula.first_term().is_some() && !lists_attacks(&formula)).then(|| formula.into())
}

/// `1d4/1d4/1d8` is claw, claw and bite.
fn lists_attacks(formula: &Formula) -> bool {
    let Formula::Combined(operator, sides) = formula else { return false };
    (*operator == Arithmetic::Divide && sides.1.first_term().is_some())
        || lists_attacks(&sides.0)
        || lists_attacks(&sides.1)
}
