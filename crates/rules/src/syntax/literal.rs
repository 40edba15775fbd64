//! Numbers and text.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::ast::{Expr, ExprKind};
use super::cursor::{Parsed, Parser, Surroundings};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::names::with_commas;
use crate::value::Value;

/// The most decimal digits that always fit the limit on a number's size.
const MOST_DIGITS: usize = limits::NUMBER_BITS * 30_102 / 100_000;

impl Parser<'_> {
    fn digits_from(&self, ahead: usize) -> usize {
        (ahead..).take_while(|&ahead| self.byte(ahead).is_ascii_digit()).count()
    }

    /// The number at the cursor, which is at a digit or a decimal point.
    pub(super) fn number(&mut self) -> Parsed<Value> {
        let start = self.at;
        let mut length = self.digits_from(0);
        let may_group = (1..=3).contains(&length) && self.byte(0) != b'0';
        while may_group && self.byte(length) == b',' && self.digits_from(length + 1) == 3 {
            if self.surroundings == Surroundings::Items {
                self.warn_of_comma(length);
                break;
            }
            length += 4;
        }
        let decimals = if self.byte(length) == b'.' { self.digits_from(length + 1) } else { 0 };
        self.advance(length + decimals + usize::from(decimals > 0));
        let digits = self.written_since(start).bytes().filter(u8::is_ascii_digit);
        if decimals == 0 && length <= 18 {
            return Ok(Value::Int(digits.fold(0, |number, digit| number * 10 + i64::from(digit - b'0'))));
        }
        let digits: String = digits.map(char::from).collect();
        match Some(digits).filter(|digits| digits.len() <= MOST_DIGITS).and_then(|digits| digits.parse::<IBig>().ok()) {
            Some(whole) => Ok(RBig::from_parts(whole, UBig::from(10u8).pow(decimals)).into()),
            None => Err(self.past_limit(start, format!("A number of more than {} digits", with_commas(MOST_DIGITS)))),
        }
    }

    fn warn_of_comma(&mut self, comma: usize) {
        let (before, after) = (&self.rest()[..comma], &self.rest()[comma + 1..comma + 4]);
        let span = self.span(self.at, self.at + comma + 4);
        let warning = Diagnostic::warning(span, format!("`{before},{after}` is read as two numbers here."))
            .hint(format!("Write `{before}{after}` for one number, or `{before}, {after}` for two."));
        self.noted.push(warning);
    }

    /// Phones and word processors curl quotes.
    pub(super) fn is_at_text(&self) -> bool {
        self.rest().starts_with(['"', '“'])
    }

    /// The text whose opening quote is at the cursor.
    pub(super) fn text(&mut self) -> Parsed<Expr> {
        let (start, operators) = (self.at, self.operators);
        let is_curly = self.byte(0) != b'"';
        self.advance(if is_curly { '“'.len_utf8() } else { 1 });
        let mut pieces = Vec::new();
        let mut words = String::new();
        loop {
            let is_mark = |letter| matches!(letter, '"' | '\\' | '{' | '\n') || (is_curly && letter == '”');
            let plain = self.rest().find(is_mark).unwrap_or(self.rest().len());
            words.push_str(&self.rest()[..plain]);
            self.advance(plain);
            if words.len() > limits::TEXT_BYTES {
                return Err(self.past_limit(start, "A text of more than 1 MiB".into()));
            }
            match self.byte(0) {
                b'\\' => words.push(self.escape()?),
                b'{' => {
                    if !words.is_empty() {
                        pieces.push(Expr::literal(words.as_str(), self.since(start)));
                        words.clear();
                    }
                    pieces.push(self.neighbour(operators, Parser::code_in_text)?);
                }
                _ if self.eat_touching("\"") || self.eat_touching("”") => break,
                _ => return Err(self.mistake(start, "This text is never closed.", "Add a `\"` on the same line.")),
            }
        }
        if pieces.is_empty() || !words.is_empty() {
            let last = Expr::literal(words.as_str(), self.since(start));
            if pieces.is_empty() {
                return Ok(last);
            }
            pieces.push(last);
        }
        Ok(self.node(start, ExprKind::Template(pieces)))
    }

    fn escape(&mut self) -> Parsed<char> {
        let start = self.at;
        let letter = match self.byte(1) {
            b'n' => '\n',
            sign @ (b'"' | b'\\' | b'{' | b'}') => char::from(sign),
            _ => {
                self.advance(1);
                let hint = r#"The escapes are `\"`, `\{`, `\n`, and `\\` for a backslash."#;
                return Err(self.mistake(start, "This backslash starts no escape.", hint));
            }
        };
        self.advance(2);
        Ok(letter)
    }

    fn code_in_text(&mut self) -> Parsed<Expr> {
        self.bracketed("}").map_err(|mut fault| {
            if fault.hints.is_empty() {
                fault.hints.push(r"Braces in a text hold an expression. For a plain brace, write `\{`.".into());
            }
            fault
        })
    }
}
