//! Sheets, their fields and the types that fields and parameters take.

use std::sync::Arc;

use super::ast::{FieldDecl, ItemKind, TypeName};
use super::cursor::{Parsed, Parser, leading_word};

impl Parser<'_> {
    pub(super) fn sheet(&mut self, amend: bool) -> Parsed<ItemKind> {
        let name = self.new_name()?;
        let parent = (!amend && self.eat_word("extends")).then(|| self.word("the name of a sheet")).transpose()?;
        self.peek_below();
        let open = self.at;
        self.require("{", "and the fields")?;
        let mut fields = Vec::new();
        while self.has_more() && !self.has_run_past_fields() {
            fields.push(Arc::new(self.neighbour(0, Parser::field_declaration)?));
            if !self.eat(",") {
                self.require_statement_end()?;
            }
        }
        self.close(open, "}")?;
        Ok(ItemKind::Sheet { name, amend, parent, fields })
    }

    fn has_run_past_fields(&mut self) -> bool {
        matches!(self.peek_word(), "rule" | "action" | "sheet" | "amend" | "player") && self.starts_definition()
    }

    fn field_declaration(&mut self) -> Parsed<FieldDecl> {
        let start = self.at;
        let (mut replace, mut is_secret, mut is_helper) = (false, false, false);
        while !leading_word(self.after_word()).is_empty() {
            let word = self.peek_word();
            match word {
                "replace" => replace = true,
                "secret" => is_secret = true,
                "helper" => is_helper = true,
                _ => break,
            }
            self.advance(word.len());
        }
        let name = self.word("the name of a field")?;
        let kind = self.eat(":").then(|| self.type_name()).transpose()?;
        let (mut value, mut choices, mut rolls, mut was) = (None, None, None, Vec::new());
        loop {
            let part = if value.is_none() && self.eat("=") {
                &mut value
            } else if choices.is_none() && self.eat_word_below("from") {
                &mut choices
            } else if rolls.is_none() && self.eat_word_below("rolls") {
                &mut rolls
            } else if self.eat_word("was") {
                was.push(self.word("the field's old name")?);
                continue;
            } else {
                break;
            };
            *part = Some(Arc::new(self.expression()?));
        }
        if kind.is_none() && value.is_none() && !replace {
            let hint = format!("Write `{0}: number` to store it, or `{0} = …` to work it out.", name.text);
            return Err(self.mistake(start, format!("The field `{}` has no type and no value.", name.text), hint));
        }
        let (span, description) = (self.since(start), self.description(start));
        Ok(FieldDecl { name, span, description, replace, is_secret, is_helper, kind, value, choices, rolls, was })
    }

    pub(super) fn type_name(&mut self) -> Parsed<TypeName> {
        let name = self.word("a type, such as `number` or `text`")?;
        if name.text == "list" && self.eat_word("of") {
            return Ok(TypeName::List(Box::new(self.inside(self.surroundings, Parser::type_name)?)));
        }
        Ok(TypeName::of(name))
    }
}
