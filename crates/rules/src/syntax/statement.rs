//! Blocks and their statements.

use super::ast::{Block, Expr, ExprKind, Name, OddsLine, Statement, StatementKind};
use super::cursor::{Parsed, Parser, Surroundings, leading_word};
use super::operator::MINUS_SIGNS;
use crate::diagnostic::Diagnostic;
use crate::value::Arithmetic;

const ASSIGNMENTS: [(&str, Option<Arithmetic>); 5] = [
    ("=", None),
    ("+=", Some(Arithmetic::Add)),
    ("-=", Some(Arithmetic::Subtract)),
    ("*=", Some(Arithmetic::Multiply)),
    ("/=", Some(Arithmetic::Divide)),
];

/// These start a statement when a value follows them, and are ordinary names otherwise.
pub(super) fn is_command(word: &str) -> bool {
    matches!(word, "say" | "fail" | "remove" | "advance" | "after" | "cancel" | "expect")
}

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<Block> {
        let before = self.at;
        if self.peek_below() != Some(b'{') {
            self.at = before;
            return Err(self.expected("`{` to start a block"));
        }
        let open = self.at;
        self.advance(1);
        self.inside(Surroundings::Statements, |parser| {
            let statements = parser.statements()?;
            parser.close(open, "}")?;
            Ok(Block { statements, span: parser.since(open) })
        })
    }

    /// Skips line ends and semicolons, and says whether anything but a `}` is next.
    pub(super) fn has_more(&mut self) -> bool {
        while self.peek_below() == Some(b';') {
            self.at += 1;
        }
        !matches!(self.peek(), None | Some(b'}'))
    }

    fn is_at_statement_end(&mut self) -> bool {
        matches!(self.peek(), None | Some(b'\n' | b';' | b'}'))
    }

    pub(super) fn require_statement_end(&mut self) -> Parsed<()> {
        if self.is_at_statement_end() { Ok(()) } else { Err(self.leftover()) }
    }

    /// Up to a `}`, the end, or a definition, which shows that a `}` is missing.
    pub(super) fn statements(&mut self) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        let before = self.operators;
        while self.has_more() && !(self.depth > 0 && self.starts_definition()) {
            let start = self.at;
            if !statements.is_empty() {
                self.refuse_leading_operator()?;
            }
            let kind = self.neighbour(before, Parser::statement)?;
            statements.push(Statement { kind, span: self.since(start) });
            self.require_statement_end()?;
        }
        Ok(statements)
    }

    /// Read as a statement of its own, `- penalty` would quietly take the place of the sum above it.
    fn refuse_leading_operator(&mut self) -> Parsed<()> {
        let is_minus = self.rest().strip_prefix(MINUS_SIGNS).is_some_and(|rest| rest.starts_with(' '));
        if is_minus || matches!(self.byte(0), b'+' | b'*' | b'/') || matches!(self.peek_word(), "and" | "or") {
            let hint = "Move the operator to the end of the line above, or put the whole expression in `( )`.";
            let span = self.span(self.at, self.at + self.text[self.at..].ceil_char_boundary(1));
            return Err(Diagnostic::error(
                span,
                "A line that starts with an operator does not carry on the one above.",
            )
            .hint(hint)
            .into());
        }
        Ok(())
    }

    fn statement(&mut self) -> Parsed<StatementKind> {
        let word = self.peek_word();
        match word {
            "for" => {
                let (name, source) = self.loop_head()?;
                return Ok(StatementKind::For { name, source, body: self.block()? });
            }
            "let" | "var" | "while" | "repeat" | "break" | "continue" | "return" => {}
            "secret" if leading_word(self.after_word()) == "say" => {}
            _ if is_command(word) && self.value_follows_word() => {}
            _ if self.starts_definition() => {
                let start = self.at;
                self.advance(word.len());
                let hint = "Put it in a `rule` block of a Markdown file, and give that file with `-b`.";
                return Err(self.mistake(start, "A definition belongs in a rulebook.", hint));
            }
            _ => return self.expression_or_assignment(),
        }
        self.advance(word.len());
        Ok(match word {
            "let" | "var" => {
                let (name, value) = self.binding()?;
                StatementKind::Let { name, mutable: word == "var", value }
            }
            "while" => StatementKind::While { condition: self.expression()?, body: self.block()? },
            "repeat" => {
                let body = self.block()?;
                self.require_word("until", "and a condition")?;
                StatementKind::RepeatUntil { body, condition: self.expression()? }
            }
            "break" => StatementKind::Break,
            "continue" => StatementKind::Continue,
            "return" => StatementKind::Return((!self.is_at_statement_end()).then(|| self.expression()).transpose()?),
            "say" | "secret" => {
                let secret = word == "secret" && self.eat_word("say");
                StatementKind::Say { text: self.expression()?, secret }
            }
            "fail" => StatementKind::Fail(self.expression()?),
            "remove" => StatementKind::Remove(self.expression()?),
            "advance" => StatementKind::Advance(self.expression()?),
            "after" => {
                let delay = self.expression()?;
                self.require_word("do", "and the action to run")?;
                StatementKind::After { delay, call: self.call()? }
            }
            "cancel" => StatementKind::Cancel(self.call()?),
            _ => StatementKind::Expect(self.expression()?),
        })
    }

    /// `name = value`
    pub(super) fn binding(&mut self) -> Parsed<(Name, Expr)> {
        let name = self.new_name()?;
        self.require("=", "and a value")?;
        Ok((name, self.expression()?))
    }

    fn value_follows_word(&mut self) -> bool {
        let next = self.after_word();
        let is_spaced = self.rest().len() - next.len() > self.peek_word().len();
        match next.as_bytes() {
            [b'(' | b'"' | b'{' | b'?', ..] => true,
            [b'[', ..] => is_spaced,
            [b'-' | b'+', following, ..] => is_spaced && !matches!(following, b' ' | b'='),
            _ => match leading_word(next) {
                "" => next.starts_with('“'),
                "not" => leading_word(next["not".len()..].trim_start()) != "in",
                word => !matches!(word, "and" | "or" | "in" | "is"),
            },
        }
    }

    fn expression_or_assignment(&mut self) -> Parsed<StatementKind> {
        let start = self.at;
        let target = self.expression()?;
        if self.is_at_statement_end() {
            return Ok(StatementKind::Expr(target));
        }
        let Some(&(_, operator)) = ASSIGNMENTS.iter().find(|(sign, _)| self.eat_touching(sign)) else {
            return Ok(StatementKind::Expr(target));
        };
        if !matches!(target.kind, ExprKind::Name(_) | ExprKind::Field(..) | ExprKind::Index(..)) {
            let message = "Only a variable, a field or an item can be given a value.";
            return Err(self.mistake(start, message, "To compare two values, write `==`."));
        }
        Ok(StatementKind::Assign { target, operator, value: self.expression()? })
    }

    pub(super) fn odds_lines(&mut self) -> Vec<OddsLine> {
        let mut lines = Vec::new();
        while self.has_more() || self.peek().is_some() {
            self.operators = 0;
            match self.odds_line() {
                Ok(line) => lines.push(line),
                Err(fault) => {
                    self.noted.push(*fault);
                    self.skip_line();
                }
            }
        }
        lines
    }

    fn odds_line(&mut self) -> Parsed<OddsLine> {
        let mut line = OddsLine { expr: self.expression()?, sweeps: Vec::new() };
        while self.peek_word() == "for" {
            line.sweeps.push(self.loop_head()?);
            self.count_operator()?;
        }
        self.require_statement_end().map(|()| line)
    }

    pub(super) fn skip_line(&mut self) {
        self.advance(self.rest().find('\n').map_or(self.rest().len(), |end| end + 1));
    }
}
