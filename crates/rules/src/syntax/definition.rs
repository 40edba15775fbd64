//! What stands at the top level of a rule block.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::ast::*;
use super::cursor::{Parsed, Parser, is_word_letter, leading_word};
use super::statement::is_command;
use crate::diagnostic::Diagnostic;
use crate::names::did_you_mean;
use crate::value::{Text, Value};

/// The words that start a definition and never a statement.
const OPENERS: [&str; 9] = ["rule", "action", "sheet", "amend", "replace", "player", "helper", "option", "extends"];
const OTHER_OPENERS: [&str; 3] = ["let", "expect", "set"];

#[derive(Debug, Default)]
pub struct Definitions {
    pub items: Vec<Item>,
    /// The names whose definitions have mistakes, so that their users need not be reported as well.
    pub unread: Vec<Text>,
}

impl Parser<'_> {
    pub(super) fn definitions(&mut self) -> Definitions {
        let mut read = Definitions::default();
        while self.has_more() || self.peek().is_some() {
            let start = self.at;
            self.operators = 0;
            match self.item().and_then(|kind| self.require_statement_end().map(|()| kind)) {
                Ok(kind) => {
                    read.items.push(Item { kind, span: self.since(start), description: self.description(start) })
                }
                Err(fault) => {
                    self.noted.push(*fault);
                    let mut words = self.text[start..].split(|letter| !is_word_letter(letter)).take(6);
                    let name = words.find(|word| !word.is_empty() && !OPENERS.contains(word) && *word != "let");
                    read.unread.extend(name.filter(|name| !OTHER_OPENERS.contains(name)).map(Text::from));
                    self.recover(start);
                }
            }
        }
        read
    }

    pub(super) fn starts_definition(&mut self) -> bool {
        OPENERS.contains(&self.peek_word())
            && !matches!(leading_word(self.after_word()), "" | "and" | "or" | "not" | "in" | "is" | "for" | "if" | "x")
    }

    /// Moves to the next line that starts a definition. `let` and `expect` also stand inside rules, but are indented there.
    fn recover(&mut self, failed: usize) {
        let line_start = |at: usize| self.text[..at].rfind('\n').map_or(0, |end| end + 1);
        let indent = failed - line_start(failed);
        match line_start(self.at) {
            line if line > failed => self.at = line,
            _ => self.skip_line(),
        }
        loop {
            let line = self.at;
            let opens = OTHER_OPENERS.contains(&self.peek_word()) && self.at - line <= indent;
            if opens || self.starts_definition() || self.peek().is_none() {
                return;
            }
            self.skip_line();
        }
    }

    /// The comment lines just above the definition at `start`.
    pub(super) fn description(&self, start: usize) -> String {
        let Some(above) = self.text[..start].trim_end_matches([' ', '\t']).strip_suffix('\n') else {
            return String::new();
        };
        let mut lines: Vec<_> =
            above.rsplit('\n').map_while(|line| Some(line.trim().strip_prefix("//")?.trim())).collect();
        lines.reverse();
        lines.join(" ")
    }

    fn item(&mut self) -> Parsed<ItemKind> {
        let start = self.at;
        let (mut replace, mut for_players, mut is_helper) = (false, false, false);
        let word = loop {
            let word = self.peek_word();
            self.advance(word.len());
            match word {
                "replace" => replace = true,
                "player" => for_players = true,
                "helper" => is_helper = true,
                _ => break word,
            }
        };
        let refusal = match word {
            "sheet" | "amend" if replace => Some(("A sheet cannot be replaced.", "Write `amend sheet` to change it.")),
            "option" if replace => Some(("An option cannot be replaced.", "Write `set name = value` to change it.")),
            "rule" | "action" => None,
            "let" if !for_players && !is_helper => None,
            _ if replace || for_players || is_helper => {
                Some(("This is not a whole definition.", "Write `rule` or `action` before the name."))
            }
            _ => None,
        };
        if let Some((message, hint)) = refusal {
            return Err(self.mistake(start, message, hint));
        }
        match word {
            "rule" | "action" => {
                let (name, parameters) = self.signature()?;
                let routine = Routine {
                    name,
                    is_action: word == "action",
                    for_players,
                    is_helper,
                    parameters,
                    body: self.block()?,
                };
                Ok(ItemKind::Routine { replace, routine: Arc::new(routine) })
            }
            "let" => self.binding().map(|(name, value)| ItemKind::Constant { name, replace, value: Arc::new(value) }),
            "sheet" => self.sheet(false),
            "amend" => self.require_word("sheet", "after `amend`").and_then(|()| self.sheet(true)),
            "extends" => self.book_name().map(ItemKind::Extends),
            "set" => self.setting().map(ItemKind::Set),
            "option" => self.option(),
            "expect" => self.expectation().map(|expectation| ItemKind::Expect(Arc::new(expectation))),
            _ => {
                self.at = start;
                let hint = did_you_mean(word, OPENERS.into_iter().chain(OTHER_OPENERS)).unwrap_or_else(|| {
                    "A definition starts with `rule`, `action`, `let`, `sheet`, `option`, `set`, `extends` or `expect`.".into()
                });
                Err(Diagnostic { hints: vec![hint], ..*self.expected("a definition") }.into())
            }
        }
    }

    fn signature(&mut self) -> Parsed<(Name, Vec<Parameter>)> {
        let name = self.new_name()?;
        if is_command(&name.text) || name.text.eq_ignore_ascii_case("d") {
            let message = format!("`{}(…)` already means something, so it cannot name a rule or action.", name.text);
            return Err(Diagnostic::error(name.span, message).hint("Choose another name.").into());
        }
        if self.peek() != Some(b'(') {
            return Err(self.expected(&format!("brackets for the parameters, as in `{}()`", name.text)));
        }
        let mut parameters = Vec::new();
        let mut seen = FxHashSet::default();
        self.each_item(")", |parser| {
            let name = parser.new_name()?;
            if !seen.insert(name.text.clone()) {
                return Err(Diagnostic::error(name.span, format!("Two parameters are called `{}`.", name.text)).into());
            }
            let kind = parser.eat(":").then(|| parser.type_name()).transpose()?;
            let choices = parser.eat_word("from").then(|| parser.expression()).transpose()?;
            let default = parser.eat("=").then(|| parser.expression()).transpose()?;
            parameters.push(Parameter { name, kind, choices, default });
            Ok(())
        })?;
        Ok((name, parameters))
    }

    /// A built-in's name or a path: the rest of the line, or a text.
    fn book_name(&mut self) -> Parsed<Name> {
        self.peek();
        if self.is_at_text() {
            return self.plain_text();
        }
        let start = self.at;
        let line = self.rest().split(['\n', ';']).next().unwrap_or_default();
        let name = line.split(" //").next().unwrap_or_default().trim_end();
        if name.is_empty() {
            return Err(self.expected("the name of a book"));
        }
        self.advance(name.len());
        Ok(Name { text: name.into(), span: self.since(start) })
    }

    /// `heavy_loads = on`, `dark-dungeons.movement = off` or `[P] = off`.
    fn setting(&mut self) -> Parsed<Setting> {
        let is_tag = self.peek() == Some(b'[');
        let start = self.at;
        if is_tag {
            self.words_in_brackets()?;
        } else {
            let is_end = |letter| !is_word_letter(letter) && !matches!(letter, '.' | '-');
            match self.rest().find(is_end).unwrap_or(self.rest().len()) {
                0 => return Err(self.expected("the name of a section, tag or option")),
                length => self.advance(length),
            }
        }
        let name = Name { text: self.written_since(start).into(), span: self.since(start) };
        self.require("=", "and a value")?;
        let value = match self.expression()? {
            Expr { kind: ExprKind::Name(choice), .. } => Value::Text(choice),
            value => value.constant()?,
        };
        Ok(Setting { name, value })
    }

    fn option(&mut self) -> Parsed<ItemKind> {
        let name = self.new_name()?;
        let mut choices = None;
        if self.eat_word("from") {
            choices = Some(match self.expression()? {
                Expr { kind: ExprKind::List(items), .. } if !items.is_empty() => items,
                other => {
                    let hint = "List them, as in `from [\"copper\", \"silver\"]`.";
                    return Err(Diagnostic::error(other.span, "An option's choices must be written out.")
                        .hint(hint)
                        .into());
                }
            });
        }
        self.require("=", "and the option's usual value")?;
        Ok(ItemKind::Option { name, choices, default: self.expression()? })
    }

    fn expectation(&mut self) -> Parsed<Expectation> {
        let body = if self.peek() == Some(b'{') && !self.is_at_record() {
            self.block()?
        } else {
            let claim = self.expression()?;
            let span = claim.span;
            Block { statements: vec![Statement { kind: StatementKind::Expect(claim), span }], span }
        };
        let mut expectation = Expectation { body, dice: None, answers: Vec::new(), fails: None, settings: Vec::new() };
        let mut has_more = self.eat_word_below("with");
        while has_more {
            self.peek_below();
            let start = self.at;
            let Setting { name, value } = self.setting()?;
            let wrong = |example| self.mistake(start, format!("`{}` cannot take this value.", name.text), example);
            match name.text.as_str() {
                "dice" => {
                    let faces = value.as_list().and_then(|faces| faces.iter().map(Value::as_int).collect());
                    expectation.dice = Some(faces.ok_or_else(|| wrong("List the faces: `dice = [5, 2]`."))?);
                }
                "answers" => {
                    expectation.answers =
                        value.as_list().ok_or_else(|| wrong("List them: `answers = [\"raise\"]`."))?.to_vec();
                }
                "fails" => {
                    let words =
                        value.as_text().ok_or_else(|| wrong("Give part of the message: `fails = \"Not enough\"`."))?;
                    expectation.fails = Some(words.into());
                }
                _ => expectation.settings.push(Setting { name, value }),
            }
            has_more = self.eat(",");
        }
        Ok(expectation)
    }

    /// Whether the `{` at the cursor starts `{name:` or `{"name":`.
    fn is_at_record(&self) -> bool {
        let inside = self.rest()[1..].trim_start();
        let after_key = match inside.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').map_or("", |(_, after)| after),
            None => &inside[leading_word(inside).len()..],
        };
        after_key.trim_start().starts_with(':')
    }
}
