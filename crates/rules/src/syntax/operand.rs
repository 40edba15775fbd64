//! What operators work on: names, calls, lists, records, `if` and `ask`.

use rustc_hash::FxHashSet;

use super::ast::{Addressee, Argument, Ask, Block, Call, Clause, Expr, ExprKind, Name, Statement, StatementKind};
use super::cursor::{Parsed, Parser, Surroundings, leading_word};
use crate::diagnostic::Diagnostic;
use crate::value::Value;

#[rustfmt::skip]
pub(super) fn is_reserved(word: &str) -> bool {
    matches!(
        word,
        "and" | "or" | "not" | "in" | "is" | "if" | "else" | "for" | "while" | "repeat" | "until" | "break" | "continue"
            | "return" | "let" | "var" | "ask" | "secret" | "decoy" | "yes" | "no" | "true" | "false" | "on" | "off" | "none"
    )
}

/// A heading such as "0-Level Trades" gives a name that starts with a digit.
fn is_name_with_digit_first(word: &str) -> bool {
    word.contains('_') && word.contains(char::is_alphabetic)
}

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let kind = match self.byte(0) {
            b'0'..=b'9' if !is_name_with_digit_first(leading_word(self.rest())) => return self.number_or_dice(),
            b'.' if self.byte(1).is_ascii_digit() => return self.number_or_dice(),
            b'(' => {
                let inner = self.bracketed(")")?;
                if self.is_at_die() {
                    return self.counted_dice(start, inner);
                }
                inner.kind
            }
            b'[' => self.list()?,
            b'{' => self.record()?,
            b'?' => {
                self.advance(1);
                ExprKind::Blank
            }
            b'"' | 0x80.. if self.is_at_text() => return self.text(),
            _ if self.is_at_die()
                && let Some(dice) = self.dice(start, None)? =>
            {
                return Ok(dice);
            }
            _ => self.worded()?,
        };
        Ok(self.node(start, kind))
    }

    fn number_or_dice(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let number = self.number()?;
        if self.is_at_die() {
            let count = Expr::literal(self.as_size(start, number)?, self.since(start));
            return self.counted_dice(start, count);
        }
        let trailing = leading_word(self.rest());
        if trailing.is_empty() || self.is_at_times() {
            return Ok(Expr::literal(number, self.since(start)));
        }
        self.advance(trailing.len());
        let hint = match trailing {
            "d" | "D" => "The sides touch the `d`, as in `2d6` or `2d(sides)`.",
            _ => "Dice are written `2d6`, a product `2 * level` and a fraction `1/2`.",
        };
        Err(self.mistake(start, format!("`{}` is neither a number nor dice.", self.written_since(start)), hint))
    }

    fn counted_dice(&mut self, start: usize, count: Expr) -> Parsed<Expr> {
        self.dice(start, Some(count))?.ok_or_else(|| self.expected("dice"))
    }

    /// The expression between the bracket at the cursor and `close`.
    pub(super) fn bracketed(&mut self, close: &str) -> Parsed<Expr> {
        let open = self.at;
        self.advance(1);
        self.inside(Surroundings::Brackets, |parser| {
            let inner = parser.expression()?;
            parser.close(open, close).map(|()| inner)
        })
    }

    /// The expressions between the bracket at the cursor and `close`.
    pub(super) fn expressions(&mut self, close: &str) -> Parsed<Vec<Expr>> {
        let mut items = Vec::new();
        self.each_item(close, |parser| parser.expression().map(|item| items.push(item)))?;
        Ok(items)
    }

    fn worded(&mut self) -> Parsed<ExprKind> {
        let word = self.peek_word();
        let literal = match word {
            "on" if self.after_word().starts_with('(') => return self.call().map(ExprKind::Call),
            "yes" | "true" | "on" => Value::Bool(true),
            "no" | "false" | "off" => Value::Bool(false),
            "none" => Value::None,
            "if" => return self.inside(self.surroundings, Parser::conditional),
            "ask" => return self.inside(self.surroundings, Parser::question),
            _ if word.is_empty() || is_reserved(word) => return Err(self.expected("a value")),
            _ => {
                let (name, base) = self.callee()?;
                return Ok(match (self.peek(), base) {
                    (Some(b'('), _) => ExprKind::Call(self.arguments(name, base)?),
                    (_, true) => ExprKind::Base(name),
                    (_, false) => ExprKind::Name(name.text),
                });
            }
        };
        self.advance(word.len());
        Ok(ExprKind::Literal(literal))
    }

    /// A name, and whether `base.` stands before it.
    fn callee(&mut self) -> Parsed<(Name, bool)> {
        self.peek();
        let base = self.rest().starts_with("base.") && self.byte(5) != b'.' && self.eat_touching("base.");
        Ok((self.word("a name")?, base))
    }

    pub(super) fn call(&mut self) -> Parsed<Call> {
        let (name, base) = self.callee()?;
        if self.peek() != Some(b'(') {
            return Err(self.expected(&format!("`(` to call `{}`", name.text)));
        }
        self.arguments(name, base)
    }

    fn arguments(&mut self, callee: Name, base: bool) -> Parsed<Call> {
        let mut arguments = Vec::new();
        self.each_item(")", |parser| {
            let is_named = !parser.peek_word().is_empty()
                && matches!(parser.after_word().as_bytes(), [b'=', next @ ..] if next.first() != Some(&b'='));
            let name = is_named.then(|| parser.word("a name")).transpose()?;
            let value = if !is_named && callee.text == "on" && parser.byte(0) == b'[' {
                let start = parser.at;
                let tag = parser.words_in_brackets()?.into();
                parser.node(start, ExprKind::Tag(tag))
            } else {
                if is_named {
                    parser.require("=", "after the name")?;
                }
                parser.expression()?
            };
            arguments.push(Argument { name, value });
            Ok(())
        })?;
        Ok(Call { name: callee, base, arguments })
    }

    fn list(&mut self) -> Parsed<ExprKind> {
        let mut items = Vec::new();
        let mut clauses = Vec::new();
        self.each_item("]", |parser| {
            items.push(parser.expression()?);
            while items.len() == 1 {
                clauses.push(match parser.peek_word() {
                    "for" => parser.loop_head().map(|(name, source)| Clause::For(name, source))?,
                    "if" if !clauses.is_empty() && parser.eat_word("if") => Clause::If(parser.expression()?),
                    _ => break,
                });
                parser.count_operator()?;
            }
            if !clauses.is_empty() && parser.peek() == Some(b',') {
                return Err(parser.expected("`for`, `if` or `]`"));
            }
            Ok(())
        })?;
        Ok(match items.pop_if(|_| !clauses.is_empty()) {
            Some(item) => ExprKind::Comprehension { item: Box::new(item), clauses },
            None => ExprKind::List(items),
        })
    }

    /// `for name in source`
    pub(super) fn loop_head(&mut self) -> Parsed<(Name, Expr)> {
        self.require_word("for", "")?;
        let name = self.new_name()?;
        self.require_word("in", "and something to go through")?;
        Ok((name, self.expression()?))
    }

    /// A name that is being given a meaning, and so must be one that can be read back.
    pub(super) fn new_name(&mut self) -> Parsed<Name> {
        self.peek();
        let start = self.at;
        let name = self.word("a name")?;
        let reads_as_name = || {
            let read = super::parse_expression(&name.text, name.span, &mut Vec::new());
            matches!(read, Ok(Expr { kind: ExprKind::Name(_), .. }))
        };
        let problem = match name.text.as_bytes() {
            _ if is_reserved(&name.text) => "is a word of the language",
            [b'0'..=b'9', ..] | [b'd' | b'D', b'0'..=b'9' | b'f' | b'F', ..] if !reads_as_name() => {
                "reads as a number or dice"
            }
            _ => return Ok(name),
        };
        Err(self.mistake(start, format!("`{}` {problem}, so it cannot be a name.", name.text), "Choose another name."))
    }

    fn record(&mut self) -> Parsed<ExprKind> {
        let mut fields = Vec::new();
        let mut seen = FxHashSet::default();
        self.each_item("}", |parser| {
            let name = if parser.is_at_text() { parser.plain_text()? } else { parser.word("the name of a field")? };
            if !seen.insert(name.text.clone()) {
                return Err(Diagnostic::error(name.span, format!("This record has `{}` twice.", name.text)).into());
            }
            if !parser.eat(":") {
                let hint =
                    "Braces make a record here, as in `{hp: 4}`. To group a sum use `( )`, and for a list `[ ]`.";
                return Err(Diagnostic { hints: vec![hint.into()], ..*parser.expected("`:` and a value") }.into());
            }
            fields.push((name, parser.expression()?));
            Ok(())
        })?;
        Ok(ExprKind::Record(fields))
    }

    /// Text with no code in it.
    pub(super) fn plain_text(&mut self) -> Parsed<Name> {
        let start = self.at;
        match self.text()? {
            Expr { kind: ExprKind::Literal(Value::Text(text)), span } => Ok(Name { text, span }),
            _ => Err(self.mistake(start, "This text cannot hold an expression.", r"For a plain brace, write `\{`.")),
        }
    }

    /// Reads a chain of `else if` in a loop, so that its length is no nesting.
    fn conditional(&mut self) -> Parsed<ExprKind> {
        let before = self.operators;
        let mut earlier = Vec::new();
        let (mut start, mut kind) = loop {
            let start = self.at;
            self.advance("if".len());
            let (condition, then) = self.neighbour(before + earlier.len(), |parser| {
                parser.count_operator()?;
                Ok((Box::new(parser.expression()?), parser.block()?))
            })?;
            let has_else = self.eat_word_below("else");
            if !has_else || self.peek_word() != "if" {
                let otherwise = has_else.then(|| self.neighbour(before + earlier.len(), Parser::block)).transpose()?;
                break (start, ExprKind::If { condition, then, otherwise });
            }
            earlier.push((start, condition, then));
        };
        while let Some((outer_start, condition, then)) = earlier.pop() {
            let span = self.since(start);
            let statements = vec![Statement { kind: StatementKind::Expr(Expr { kind, span }), span }];
            (start, kind) =
                (outer_start, ExprKind::If { condition, then, otherwise: Some(Block { statements, span }) });
        }
        Ok(kind)
    }

    fn question(&mut self) -> Parsed<ExprKind> {
        let start = self.at;
        self.advance("ask".len());
        let mut ask = Ask { prompt: self.expression()?, to: Addressee::Actor, choices: None, default: None };
        loop {
            if ask.to == Addressee::Actor && self.eat_word("to") {
                ask.to =
                    if self.eat_word("referee") { Addressee::Referee } else { Addressee::PlayerOf(self.expression()?) };
            } else if ask.choices.is_none() && self.eat_word_below("from") {
                ask.choices = Some(self.expression()?);
            } else if ask.default.is_none() && self.eat_word_below("default") {
                ask.default = Some(self.expression()?);
            } else if ask.choices.is_none() && ask.default.is_none() {
                let hint = "Add `default` and the usual answer, or `from` and a list of choices.";
                return Err(self.mistake(start, "This question has no answer for when nobody can be asked.", hint));
            } else {
                return Ok(ExprKind::Ask(Box::new(ask)));
            }
        }
    }
}
