//! Fields: reading them, deriving them, and filling them on a new sheet.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::scope::{Known, Scope, Sink, Type};
use super::{Compiler, Unit};
use crate::book::{DefBody, Field, KindId};
use crate::code::{Fallback, Op, Operand, Permits, Primitive, Reg, Wanted};
use crate::diagnostic::Diagnostic;
use crate::names::{did_you_mean, listed};
use crate::source::Span;
use crate::syntax::{Call, Expr, ExprKind, Name, Node, Statement, StatementKind};
use crate::value::{Text, Value};

impl<'a> Compiler<'a> {
    pub(super) fn field(&mut self, from: &Expr, name: &Name, to: Option<Reg>, span: Span) -> Known {
        let owner = match &from.kind {
            // Only the cell that is asked for has its text rolled.
            ExprKind::Index(table, keys) => match self.indexed(table) {
                table @ Known { kind: Type::Table(index), .. } if let Some(column) = self.column(index, &name.text) => {
                    return self.index(table, keys, Some(column), to, span);
                }
                other => self.index(other, keys, None, None, from.span),
            },
            _ => self.value(from, None),
        };
        self.field_of(owner, name, to, span)
    }

    pub(super) fn field_of(&mut self, owner: Known, name: &Name, to: Option<Reg>, span: Span) -> Known {
        if let Some(value) = self.constant_of(owner.operand).and_then(|owner| owner.as_record()?.get(&name.text)) {
            return self.constant(value.clone());
        }
        let kind = self.type_of_field(owner.kind, name);
        let (to, name) = (self.target(to), self.constant(Value::Text(name.text.clone())).operand);
        self.emit(Op::Field { to, from: owner.operand, name }, span);
        Known::new(to, kind)
    }

    /// The fields of a kind and of those that extend it, since `is` may have told them apart.
    fn possible_fields(&self, kind: KindId) -> impl Iterator<Item = &'a Arc<Field>> + Clone + use<'a> {
        let book = self.book;
        let descendants =
            (0..book.kinds.len() as u32).map(KindId).filter(move |other| *other != kind && book.extends(*other, kind));
        std::iter::once(kind).chain(descendants).flat_map(|kind| &book.kind(kind).fields)
    }

    /// Reports a field that cannot be there.
    pub(super) fn type_of_field(&mut self, owner: Type, name: &Name) -> Type {
        let text = &name.text;
        let fault = match owner {
            Type::Sheet(kind) => match self.possible_fields(kind).find(|field| field.name == *text) {
                Some(field) => return field.kind.as_ref().map_or(Type::Any, |kind| self.type_named(kind)),
                None => self.no_field(kind, name),
            },
            Type::Row(table) => match self.column(table, text) {
                Some(column) => return Type::Flow(self.words.column(table, column)),
                None => {
                    let table = &self.code.tables[table as usize];
                    let columns = table.shape.names().iter().map(Text::as_str);
                    let hint = did_you_mean(text, columns.clone())
                        .unwrap_or_else(|| format!("It has {}.", listed(columns, "and")));
                    Diagnostic::error(name.span, format!("The table {} has no column `{text}`.", table.table.title))
                        .hint(hint)
                }
            },
            Type::Table(table) => {
                let table = &self.book.def(self.code.tables[table as usize].def).name;
                Diagnostic::error(name.span, format!("`{table}` is a whole table."))
                    .hint(format!("Pick a row first: `roll({table}).{text}` or `{table}[…].{text}`."))
            }
            Type::Any | Type::Flow(_) => {
                if !self.layout.ids.contains_key(text) {
                    self.loose_fields.push((self.scope.function, text.clone(), name.span));
                }
                return Type::Any;
            }
        };
        self.fault(fault).kind
    }

    fn no_field(&self, kind: KindId, name: &Name) -> Diagnostic {
        let fields = self.possible_fields(kind).map(|field| field.name.as_str());
        let hint = self
            .book
            .field_off(&name.text)
            .map(str::to_owned)
            .or_else(|| self.may_guess().then(|| did_you_mean(&name.text, fields))?);
        let kind = &self.book.kind(kind).name;
        Diagnostic::error(name.span, format!("A `{kind}` has no field `{}`.", name.text)).hint(
            hint.unwrap_or_else(|| format!("To add one, write `amend sheet {kind} {{ {}: number = 0 }}`.", name.text)),
        )
    }

    pub(super) fn check_settable(&mut self, kind: KindId, name: &Name) {
        let mut bearers = self.possible_fields(kind).filter(|field| field.name == name.text);
        let fault = match bearers.clone().next() {
            None => self.no_field(kind, name),
            Some(_) if bearers.any(|field| field.kind.is_some()) => return,
            Some(_) => Diagnostic::error(
                name.span,
                format!("`{}` is worked out from other fields, and cannot be set.", name.text),
            )
            .hint("Change the fields that it comes from."),
        };
        self.fault(fault);
    }

    /// A field of something unknown must at least be the name of a column or a record's key somewhere.
    pub(super) fn check_loose_fields(&mut self) {
        let mut loose = std::mem::take(&mut self.loose_fields);
        let shapes = self.code.shapes.iter().chain(self.code.tables.iter().map(|table| &table.shape));
        let at_hand: FxHashSet<&Text> = shapes.flat_map(|shape| shape.names()).collect();
        loose.retain(|(_, name, _)| !at_hand.contains(name));
        if loose.is_empty() {
            return;
        }
        let mut anywhere = self.keys_anywhere();
        anywhere.extend(self.layout.ids.keys().chain(at_hand).cloned());
        let bound =
            self.code.constants.iter().chain(self.world.sheets.values().flat_map(|sheet| sheet.fields.values()));
        anywhere.extend(bound.filter_map(Value::as_record).flat_map(|record| record.shape().names()).cloned());
        for (function, name, span) in loose.into_iter().filter(|(_, name, _)| !anywhere.contains(name)) {
            let hint = self
                .book
                .field_off(&name)
                .map(str::to_owned)
                .or_else(|| self.may_guess().then(|| did_you_mean(&name, anywhere.iter().map(Text::as_str)))?);
            let message = format!("No sheet, table or record has a field `{name}`.");
            self.faults.push((function, Diagnostic::error(span, message).maybe_hint(hint)));
        }
    }

    /// Every column, every key of a record or table, and every text that could become one.
    fn keys_anywhere(&self) -> FxHashSet<Text> {
        let mut keys = FxHashSet::default();
        let mut roots: Vec<Node<'_>> = Vec::new();
        for def in &self.book.defs {
            match &def.body {
                DefBody::Table(table) => {
                    keys.extend(table.columns.iter().map(|column| column.name.clone()));
                    keys.extend(table.rows.iter().filter_map(|row| row.cells.first()).map(|cell| cell.text.clone()));
                }
                DefBody::Routine { routine, .. } => {
                    roots.extend(routine.body.statements.iter().map(Node::Statement));
                    roots.extend(
                        routine.parameters.iter().filter_map(|parameter| parameter.default.as_ref()).map(Node::Expr),
                    );
                }
                DefBody::Constant(expr) => roots.push(Node::Expr(expr)),
                _ => {}
            }
        }
        roots.extend(
            self.book
                .kinds
                .iter()
                .flat_map(|kind| &kind.fields)
                .filter_map(|field| field.value.as_deref())
                .map(Node::Expr),
        );
        while let Some(node) = roots.pop() {
            match node {
                Node::Expr(Expr { kind: ExprKind::Record(fields), .. }) => {
                    keys.extend(fields.iter().map(|(name, _)| name.text.clone()))
                }
                Node::Expr(Expr { kind: ExprKind::Literal(Value::Text(text)), .. }) => drop(keys.insert(text.clone())),
                Node::Statement(Statement { kind: StatementKind::Assign { target, operator: None, .. }, .. })
                    if let ExprKind::Field(_, name) = &target.kind =>
                {
                    keys.insert(name.text.clone());
                }
                _ => {}
            }
            node.push_children(&mut roots);
        }
        keys.extend(
            self.code.operands.iter().filter_map(|operand| self.constant_of(*operand)?.as_text()).map(Text::from),
        );
        keys
    }

    /// The scope of a field's own code, whose one argument is the sheet.
    fn field_scope(&self, field: &Arc<Field>) -> Scope {
        let mut scope = Scope::new(self.scope.function, field.book);
        (scope.field, scope.sheet) = (Some(field.clone()), Some((0.into(), field.owner)));
        (scope.next_register, scope.most_registers) = (1, 1);
        let value = Known::new(0, Type::Sheet(field.owner));
        scope.variables.push(super::scope::Variable { name: arcstr::literal!("self"), value, is_mutable: false });
        scope
    }

    pub(super) fn field_function(&mut self, field: &Arc<Field>) {
        self.scope = self.field_scope(field);
        match &field.value {
            Some(value) => self.deliver(value, Sink::Return),
            None => self.deliver(&Expr { kind: ExprKind::Blank, span: field.span }, Sink::Return),
        }
    }

    /// Any field can be read by a computed name, so once sheets come up all are compiled.
    pub(super) fn all_fields(&mut self, checking: bool) {
        self.code.layout = self.layout.clone();
        let mut known = rustc_hash::FxHashMap::default();
        for kind in &self.book.kinds {
            let fallbacks = kind
                .fields
                .iter()
                .map(|field| known.entry(Arc::as_ptr(field)).or_insert_with(|| self.fallback(field, checking)).clone());
            let fallbacks = fallbacks.collect();
            self.code.fallbacks.push(fallbacks);
        }
    }

    fn fallback(&mut self, field: &Arc<Field>, checking: bool) -> Fallback {
        if checking {
            field.kind.iter().for_each(|kind| self.check_type(kind));
            for (expr, home) in field.choices.iter().chain(&field.rolls) {
                self.scope = Scope { home: *home, may_act: true, field: None, ..self.field_scope(field) };
                self.only_check(expr);
            }
        }
        let Some(value) = field.value.as_ref().filter(|value| value.kind != ExprKind::Blank || field.kind.is_none())
        else {
            return Fallback::NotSet;
        };
        let wanted = field.kind.as_ref().map(|kind| Wanted::of(kind, self.book));
        let folded = wanted.as_ref().and_then(|_| self.folded(self.field_scope(field), value));
        match wanted.zip(folded.and_then(|folded| self.constant_of(folded.operand).cloned())) {
            Some((wanted, constant)) if wanted.admits(&constant, &|_, _| true) => Fallback::Constant(constant),
            mismatch => {
                let function = self.function(Unit::Field(field.clone()));
                self.faults.extend(mismatch.map(|(wanted, constant)| {
                    let message =
                        format!("`{}` must be {wanted}, but its default is {}.", field.name, constant.describe());
                    (function, Diagnostic::error(value.span, message))
                }));
                Fallback::Computed(function)
            }
        }
    }

    /// `kind(field = value, …)`
    pub(super) fn make(&mut self, kind: KindId, call: &Call, span: Span) -> Known {
        self.require_action("make a sheet", span);
        self.uses_sheets = true;
        if self.book.kind(kind).name == "world" {
            return self
                .fault(Diagnostic::error(span, "There is only one world.").hint("Write `world`, with no brackets."));
        }
        let values = self.values(call.arguments.iter().map(|argument| &argument.value));
        let sheet = self.register();
        self.apply(Primitive::Make(kind), &[], Some(sheet), span);
        for (argument, value) in call.arguments.iter().zip(values) {
            let Some(name) = &argument.name else {
                let fault = Diagnostic::error(argument.value.span, "A new sheet's fields go by name.");
                return self.fault(fault.hint(format!("Write it as in `{}(name = \"Orm\")`.", call.name.text)));
            };
            if self.book.kind(kind).fields.iter().all(|field| field.name != name.text) {
                let fault = self.no_field(kind, name);
                return self.fault(fault);
            }
            self.check_settable(kind, name);
            self.set_field(sheet, &name.text, value, name.span.to(argument.value.span));
        }
        let filling = self.function(Unit::Filling(kind));
        self.invoke(filling, &[sheet.into()], None, span);
        Known::new(sheet, Type::Sheet(kind))
    }

    fn set_field(&mut self, sheet: Reg, name: &Text, value: Operand, span: Span) {
        let key = self.constant(Value::Text(name.clone())).operand;
        let permits = Permits { sheet: true, variable: false };
        let store = self.emit(Op::Store { container: sheet, key, value, permits, target: 0 }, span);
        self.land([store]);
    }

    pub(super) fn filling(&mut self, kind: KindId) {
        if self.code.fallbacks.is_empty() {
            self.all_fields(false);
        }
        let (sheet, layout) = (self.register(), self.layout.clone());
        for (slot, fallback) in layout.kind(kind).slots.iter().zip(self.code.fallbacks[kind.0 as usize].clone()) {
            let (Fallback::Computed(function), Some(_)) = (fallback, &slot.wanted) else { continue };
            let span = slot.field.span;
            self.nested(|compiler| {
                let is_given = compiler.apply(Primitive::Holds(slot.id), &[sheet.into()], None, span);
                let skip = compiler.emit(Op::Branch { condition: is_given.operand, when: true, target: 0 }, span);
                let default = |compiler: &mut Self| compiler.invoke(function, &[sheet.into()], None, span);
                let value = if slot.field.is_secret { compiler.secretly(span, default) } else { default(compiler) };
                compiler.set_field(sheet, &slot.field.name, value.operand, span);
                compiler.land([skip]);
            });
        }
    }
}
