//! The parser's place in the text, and the small moves that every part of the grammar makes.
//!
//! `eat…` moves on if the thing is there and says whether it was; `require…` fails if it is not.

use super::ast::{Expr, ExprKind, Name};
use crate::diagnostic::Diagnostic;
use crate::fault::Fault;
use crate::limits;
use crate::names::with_commas;
use crate::source::Span;

/// The fault is boxed so that results stay small.
pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

/// What directly encloses the cursor, which decides what a line end and a comma mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Surroundings {
    /// A line end finishes a statement.
    Statements,
    Brackets,
    /// A call, list or record, where a comma parts items even in `1,000`.
    Items,
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    /// The end of the last thing read, before any white space that was skipped.
    pub end: usize,
    pub surroundings: Surroundings,
    pub depth: usize,
    /// No fewer than the operators on the longest path through the tree being built.
    pub operators: usize,
    /// Warnings, and the errors that reading went on after.
    pub noted: &'a mut Vec<Diagnostic>,
    origin: Span,
    /// The last word looked at, and its place. Several parts of the grammar look at each.
    word: (usize, &'a str),
}

pub(super) fn is_word_letter(letter: char) -> bool {
    letter == '_' || letter.is_alphanumeric()
}

/// A table, because finding words is the hottest part of loading a book.
const IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
        byte += 1;
    }
    table
};

pub(super) fn leading_word(text: &str) -> &str {
    let ascii = text.bytes().position(|byte| !IS_WORD_BYTE[usize::from(byte)]).unwrap_or(text.len());
    match text.as_bytes().get(ascii) {
        Some(0x80..) => &text[..text.find(|letter| !is_word_letter(letter)).unwrap_or(text.len())],
        _ => &text[..ascii],
    }
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, origin: Span, noted: &'a mut Vec<Diagnostic>) -> Parser<'a> {
        let (surroundings, word) = (Surroundings::Statements, (usize::MAX, ""));
        Parser { text, at: 0, end: 0, surroundings, depth: 0, operators: 0, noted, origin, word }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The byte this far ahead, with nothing skipped; 0 past the end.
    pub fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    pub fn advance(&mut self, bytes: usize) {
        self.at += bytes;
        self.end = self.at;
    }

    /// Whether no white space stands between the cursor and what was last read.
    pub fn is_touching(&self) -> bool {
        self.at == self.end
    }

    fn skip_space(&mut self, across_lines: bool) -> Option<u8> {
        loop {
            let byte = *self.text.as_bytes().get(self.at)?;
            self.at += match byte {
                b' ' | b'\t' | b'\r' => 1,
                b'\n' if across_lines => 1,
                b'/' if self.byte(1) == b'/' => self.rest().find('\n').unwrap_or(self.rest().len()),
                // Text pasted from a page brings no-break and zero-width spaces.
                0x80.. => match self.rest().chars().next()? {
                    space if space.is_whitespace() || matches!(space, '\u{200b}' | '\u{feff}') => space.len_utf8(),
                    _ => return Some(byte),
                },
                _ => return Some(byte),
            };
        }
    }

    /// Moves to the next thing to read, and gives its first byte.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        match self.byte(0) {
            byte @ (b'!'..=b'.' | b'0'..=b'~') => Some(byte),
            _ => self.skip_space(self.surroundings != Surroundings::Statements),
        }
    }

    /// [`Parser::peek`], for places where a line end cannot finish anything.
    pub fn peek_below(&mut self) -> Option<u8> {
        self.skip_space(true)
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        self.peek();
        self.eat_touching(symbol)
    }

    /// Skips no white space, and takes any letter case.
    pub fn eat_touching(&mut self, symbol: &str) -> bool {
        let ahead = self.text.as_bytes().get(self.at..self.at + symbol.len());
        let found = ahead.is_some_and(|ahead| ahead.eq_ignore_ascii_case(symbol.as_bytes()));
        if found {
            self.advance(symbol.len());
        }
        found
    }

    /// `purpose` completes "Expected `=` …".
    pub fn require(&mut self, symbol: &str, purpose: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}` {purpose}"))) }
    }

    /// Empty if no word is next.
    pub fn peek_word(&mut self) -> &'a str {
        if self.word.0 != self.at || self.word.1.is_empty() {
            self.peek();
            self.word = (self.at, leading_word(self.rest()));
        }
        self.word.1
    }

    /// What follows the next word and the spaces after it.
    pub fn after_word(&mut self) -> &'a str {
        let length = self.peek_word().len();
        let mut after = &self.rest()[length..];
        while let [b' ' | b'\t', ..] | [0xc2, 0xa0, ..] = after.as_bytes() {
            after = &after[after.ceil_char_boundary(1)..];
        }
        after
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.peek_word() == word;
        if found {
            self.advance(word.len());
        }
        found
    }

    /// For words such as `else`, which carry on from the line above unless they are being given a value.
    pub fn eat_word_below(&mut self, word: &str) -> bool {
        let before = self.at;
        self.peek_below();
        let found = self.rest().starts_with(word) && !self.after_word().starts_with([':', '=']) && self.eat_word(word);
        if !found {
            self.at = before;
        }
        found
    }

    pub fn require_word(&mut self, word: &str, purpose: &str) -> Parsed<()> {
        if self.eat_word_below(word) { Ok(()) } else { Err(self.expected(&format!("`{word}` {purpose}"))) }
    }

    /// Any word, as for a field.
    pub fn word(&mut self, wanted: &str) -> Parsed<Name> {
        let word = self.peek_word();
        if word.is_empty() {
            return Err(self.expected(wanted));
        }
        let start = self.at;
        self.advance(word.len());
        Ok(Name { text: word.into(), span: self.since(start) })
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        let place = |at: usize| (self.origin.start as usize + at).min(self.origin.end as usize);
        Span::new(self.origin.file, place(start)..place(end.max(start)))
    }

    pub fn since(&self, start: usize) -> Span {
        self.span(start, self.end)
    }

    pub fn written_since(&self, start: usize) -> &'a str {
        &self.text[start..self.end.max(start)]
    }

    pub fn node(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    /// Reads something that nests, such as the inside of a bracket.
    pub fn inside<T>(&mut self, surroundings: Surroundings, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(self.past_limit(self.at, format!("Nesting more than {} deep", limits::NESTING)));
        }
        let outer = std::mem::replace(&mut self.surroundings, surroundings);
        self.depth += 1;
        let inner = crate::with_stack(|| read(self));
        self.depth -= 1;
        self.surroundings = outer;
        inner
    }

    pub fn count_operator(&mut self) -> Parsed<()> {
        self.operators += 1;
        if self.operators <= limits::OPERATORS {
            return Ok(());
        }
        Err(self
            .past_limit(self.at, format!("An expression of more than {} operators", with_commas(limits::OPERATORS))))
    }

    /// Reads one of several neighbours, such as a list's items, whose operators do not add up. `before` is the count before the first.
    pub fn neighbour<T>(&mut self, before: usize, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let most = std::mem::replace(&mut self.operators, before);
        let item = read(self);
        self.operators = self.operators.max(most);
        item
    }

    /// Reads from the opening bracket at the cursor to `close`, calling `item` for each thing between commas.
    pub fn each_item(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let (open, before) = (self.at, self.operators);
        self.advance(1);
        self.inside(Surroundings::Items, |parser| {
            while !parser.eat(close) {
                if parser.peek().is_none() {
                    return parser.close(open, close);
                }
                parser.neighbour(before, &mut item)?;
                if !parser.eat(",") {
                    return parser.close(open, close);
                }
            }
            Ok(())
        })
    }

    pub fn close(&mut self, open: usize, close: &str) -> Parsed<()> {
        if self.eat(close) { Ok(()) } else { Err(self.unclosed(open, close)) }
    }

    #[cold]
    pub fn past_limit(&self, start: usize, what: String) -> Box<Diagnostic> {
        Fault::limit(what).into_diagnostic(self.since(start)).into()
    }

    /// A mistake in what has been read since `start`.
    #[cold]
    pub fn mistake(&self, start: usize, message: impl Into<String>, hint: impl Into<String>) -> Box<Diagnostic> {
        Diagnostic::error(self.since(start), message).hint(hint).into()
    }
}
