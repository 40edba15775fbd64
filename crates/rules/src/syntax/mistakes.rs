//! What to say when the text is not what the grammar wants.

use super::ast::{Expr, ExprKind};
use super::cursor::{Parser, Surroundings, is_word_letter, leading_word};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Habits from other languages and rollers, each with what to write here.
const HABITS: [(&str, &str); 12] = [
    ("&", "Write `and`."),
    ("|", "Write `or`."),
    ("!", "Write `not` to turn a condition round. To explode dice, let the `!` touch them: `d6!`."),
    ("=", "To compare two values, write `==`."),
    ("'", "Text stands between double quotes: \"like this\"."),
    ("‘", "Text stands between double quotes: \"like this\"."),
    ("*", "For a power, write `^`."),
    ("#", "`6#3d6` repeats a roll. A comment starts with `//`."),
    ("?", "To choose between two values, write `if a { b } else { c }`."),
    (":", "A block stands between `{` and `}`, and a named argument takes `=`: `f(bonus = 1)`."),
    ("elif", "Write `else if`."),
    ("then", "Write `if a { b } else { c }`."),
];

impl Parser<'_> {
    /// The next word or sign, in words, and its place.
    fn found(&mut self) -> (String, Span) {
        let word = self.peek_word();
        let length = match self.rest().chars().next() {
            None => return ("the end".into(), self.span(self.end, self.end)),
            Some('\n') => return ("the end of the line".into(), self.span(self.end, self.end)),
            Some(sign) if word.is_empty() => sign.len_utf8(),
            Some(_) => word.floor_char_boundary(60),
        };
        let shown = &self.rest()[..length];
        let shown = if shown.starts_with(char::is_control) { shown.escape_debug().to_string() } else { shown.into() };
        (format!("`{shown}`"), self.span(self.at, self.at + length))
    }

    fn habit(&self) -> Option<String> {
        let word = leading_word(self.rest());
        let is_here = |habit: &str| if word.is_empty() { self.rest().starts_with(habit) } else { word == habit };
        HABITS.iter().find(|(habit, _)| is_here(habit)).map(|(_, hint)| (*hint).to_owned())
    }

    #[cold]
    pub(super) fn expected(&mut self, wanted: &str) -> Box<Diagnostic> {
        let (found, span) = self.found();
        Diagnostic::error(span, format!("Expected {wanted}, but found {found}.")).maybe_hint(self.habit()).into()
    }

    /// For text after a whole expression, which is never dropped.
    #[cold]
    pub(super) fn leftover(&mut self) -> Box<Diagnostic> {
        let (found, span) = self.found();
        let hint = self.habit().unwrap_or_else(|| match self.byte(0) {
            b')' | b']' | b'}' => "Nothing opens this bracket.".into(),
            b',' => "For several values, write a list: `[d6, d8]`.".into(),
            b'[' => "A label or a key touches what it follows: `2d6[fire]`, `weapons[\"axe\"]`.".into(),
            _ if self.would_be_dice_without_space() => {
                "White space ends dice, so write them as one word: `4d6kh3`.".into()
            }
            _ => "Is an operator missing? A note on dice goes in brackets: `2d6[fire]`.".into(),
        });
        Diagnostic::error(span, format!("{found} does not fit here.")).hint(hint).into()
    }

    /// As in `2 d6` and `4d6 kh3`.
    fn would_be_dice_without_space(&self) -> bool {
        let before = self.text[..self.end].rsplit(|letter| !is_word_letter(letter)).next().unwrap_or_default();
        let joined = format!("{before}{}", leading_word(self.rest()));
        let read = Parser::new(&joined, Span::NOWHERE, &mut Vec::new()).operand();
        matches!(read, Ok(Expr { kind: ExprKind::Dice(_), .. }))
    }

    #[cold]
    pub(super) fn unclosed(&mut self, open: usize, close: &str) -> Box<Diagnostic> {
        if self.peek().is_none() || self.starts_definition() {
            let message = format!("This `{}` is never closed.", &self.text[open..=open]);
            return Diagnostic::error(self.span(open, open + 1), message).hint(format!("Add a `{close}`.")).into();
        }
        let comma = if self.surroundings == Surroundings::Items { "`,` or " } else { "" };
        self.expected(&format!("{comma}`{close}`"))
    }
}
