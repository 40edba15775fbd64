//! What a name means: a variable, a field of `self`, a definition, or a sheet.

use super::scope::{Known, Scope, Type};
use super::{Compiler, Unit};
use crate::book::{DefBody, DefId, KindId, Meaning};
use crate::code::{Primitive, Reg};
use crate::diagnostic::Diagnostic;
use crate::machine::only_sheet;
use crate::names::{did_you_mean, listed, snake_case};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Name, TypeName};
use crate::value::{SheetId, Text, Value};

impl Compiler<'_> {
    pub(super) fn name(&mut self, name: &Text, span: Span, to: Option<Reg>) -> Known {
        if let Some(variable) = self.scope.variable(name).map(|index| &self.scope.variables[index]) {
            let value = variable.value;
            if variable.is_mutable && self.scope.copies_variables {
                let copy = self.register();
                return Known { operand: self.copy(value.operand, copy, span).into(), ..value };
            }
            return value;
        }
        if let Some((sheet, kind)) = self.scope.sheet.filter(|_| self.own_field(name).is_some()) {
            return self.field_of(Known::new(sheet, Type::Sheet(kind)), &Name { text: name.clone(), span }, to, span);
        }
        match self.book.resolve(name, self.scope.home) {
            Meaning::Def(def) if self.names_sheet_instead(def, name) => self.sheet_by_name(name, span),
            Meaning::Def(def) => self.definition_value(def, span, to),
            _ if name == "now" => self.apply(Primitive::Now, &[], to, span),
            _ if name == "world" => self.sheet_constant(SheetId::WORLD),
            _ if self.scope.names_sheets && !self.world.named(name).is_empty() => self.sheet_by_name(name, span),
            meaning => {
                let fault = self.missing(name, span, meaning);
                self.fault(fault)
            }
        }
    }

    /// A field that goes by its bare name here. A field's own name, in its own definition, means whatever else bears it.
    fn own_field(&self, name: &str) -> Option<&crate::book::Field> {
        let (_, kind) = self.scope.sheet?;
        let is_itself = self.scope.field.as_ref().is_some_and(|field| field.name == name);
        self.book.kind(kind).fields.iter().find(|field| field.name == name && !is_itself).map(|field| &**field)
    }

    /// A character called Rest or Monster can still be named, as an action or a kind is no value.
    fn names_sheet_instead(&self, def: DefId, name: &str) -> bool {
        self.scope.names_sheets
            && matches!(self.book.def(def).body, DefBody::Routine { .. } | DefBody::Sheet(_))
            && !self.world.named(name).is_empty()
    }

    /// What stands before `[…]` or after `in`. There a table wins over a number field of the same name.
    pub(super) fn indexed(&mut self, from: &Expr) -> Known {
        if let ExprKind::Name(name) = &from.kind
            && self.scope.variable(name).is_none()
            && self.own_field(name).is_some_and(|field| field.kind == Some(TypeName::Number))
            && let Meaning::Def(def) = self.book.resolve(name, self.scope.home)
        {
            return self.definition_value(def, from.span, None);
        }
        self.value(from, None)
    }

    pub(super) fn names_several_sheets(&self, name: &str) -> bool {
        self.scope.names_sheets && self.scope.variable(name).is_none() && self.world.named(name).len() > 1
    }

    /// Whether a typed name can give no text, and so may stand for itself, as in `rest(night)` and `rest(day)`.
    pub(super) fn is_bare_word(&mut self, name: &str, span: Span) -> bool {
        if !self.scope.names_sheets || self.scope.variable(name).is_some() || self.own_field(name).is_some() {
            return false;
        }
        match self.book.resolve(name, self.scope.home) {
            Meaning::Def(def) if matches!(self.book.def(def).body, DefBody::Option { .. } | DefBody::Constant(_)) => {
                let value = self.definition_value(def, span, None);
                self.constant_of(value.operand).is_some_and(Value::is_number)
            }
            Meaning::Off(_) => false,
            _ => true,
        }
    }

    fn sheet_by_name(&mut self, name: &str, span: Span) -> Known {
        match only_sheet(name, &self.world.named(name)) {
            Ok(id) => self.sheet_constant(id),
            Err(fault) => self.fault(fault.into_diagnostic(span)),
        }
    }

    fn sheet_constant(&mut self, id: SheetId) -> Known {
        self.uses_sheets = true;
        let kind = self.world.sheets.get(&id).and_then(|sheet| self.book.kind_named(&sheet.kind));
        Known { kind: kind.map_or(Type::Any, Type::Sheet), ..self.constant(Value::Sheet(id)) }
    }

    fn definition_value(&mut self, id: DefId, span: Span, to: Option<Reg>) -> Known {
        let def = self.book.def(id);
        let name = &def.name;
        match &def.body {
            DefBody::Table(_) => self.table_value(id, span),
            DefBody::Option { value, .. } => self.constant(value.clone()),
            DefBody::Constant(expr) => {
                if !self.constants.contains_key(&id) {
                    // One that is defined by itself is left to the run, whose limit on calls names it.
                    self.constants.insert(id, None);
                    let scope = Scope { def: Some(id), ..Scope::new(self.scope.function, def.book) };
                    let folded = self.folded(scope, expr);
                    self.constants.insert(id, folded);
                }
                self.constants[&id].unwrap_or_else(|| {
                    let function = self.function(Unit::Definition(id));
                    self.invoke(function, &[], to, span)
                })
            }
            DefBody::Sheet(_) if name == "world" => self.sheet_constant(SheetId::WORLD),
            DefBody::Sheet(_) => self.fault(
                Diagnostic::error(span, format!("`{name}` is a kind of sheet, not a sheet."))
                    .hint(format!("`{name}(…)` makes one, and `all({name})` lists them.")),
            ),
            DefBody::Routine { routine, .. } => {
                let what = if routine.is_action { "an action" } else { "a rule" };
                self.fault(
                    Diagnostic::error(span, format!("`{name}` is {what}."))
                        .hint(format!("Call it, as in `{name}(…)`.")),
                )
            }
        }
    }

    pub(super) fn base_name(&mut self, name: &Name, to: Option<Reg>) -> Known {
        if let (Some((sheet, kind)), Some(current)) = (self.scope.sheet, &self.scope.field) {
            let field =
                std::iter::once(current).chain(&self.book.kind(kind).fields).find(|field| field.name == name.text);
            if let Some(beneath) = field.and_then(|field| field.beneath.clone()) {
                let function = self.function(Unit::Field(beneath));
                return self.invoke(function, &[sheet], to, name.span);
            }
        }
        match self.beneath(name) {
            Ok(def) => self.definition_value(def, name.span, to),
            Err(fault) => self.fault(fault),
        }
    }

    /// What `base.name` means here.
    pub(super) fn beneath(&self, name: &Name) -> Result<DefId, Diagnostic> {
        let own = self.scope.def.filter(|def| self.book.def(*def).name == name.text);
        let top = match (own, self.book.resolve(&name.text, self.scope.home)) {
            (Some(def), _) | (None, Meaning::Def(def)) => def,
            (None, meaning) => return Err(self.missing(&name.text, name.span, meaning)),
        };
        let ceiling = self.scope.def.unwrap_or(top);
        let mut layers = std::iter::successors(Some(top), |def| self.book.def(*def).beneath);
        // A replacement may stand earlier in its book than what it replaces.
        layers.find(|def| if own.is_some() { *def != ceiling } else { *def < ceiling }).ok_or_else(|| {
            Diagnostic::error(name.span, format!("There is no `{}` beneath this one.", name.text))
                .hint("`base` reaches what a `replace` has swapped out.")
        })
    }

    pub(super) fn kind_called(&mut self, name: &Name) -> Option<KindId> {
        let kind = self.book.kind_named(&name.text);
        if kind.is_none() && !matches!(self.book.resolve(&name.text, self.scope.home), Meaning::Off(_)) {
            let candidates = self.book.kinds.iter().map(|kind| kind.name.as_str()).chain(TypeName::WORDS);
            let hint = did_you_mean(&name.text, candidates.clone())
                .unwrap_or_else(|| format!("There are {}.", listed(candidates, "and")));
            self.fault(
                Diagnostic::error(name.span, format!("There is no type or kind of sheet called `{}`.", name.text))
                    .hint(hint),
            );
        }
        kind
    }

    /// Why a name cannot be used.
    pub(super) fn missing(&self, name: &str, span: Span, meaning: Meaning) -> Diagnostic {
        match meaning {
            Meaning::Off(why) => Diagnostic::error(span, format!("`{name}` is switched off.")).hint(why),
            Meaning::Ambiguous(choices) => Diagnostic::error(span, format!("More than one table is called `{name}`."))
                .hint(format!("Write {}.", listed(choices.iter().map(|choice| format!("`{choice}`")), "or"))),
            Meaning::Def(_) | Meaning::Unknown => {
                let fault = Diagnostic::error(span, format!("There is nothing called `{name}`."));
                if !self.may_guess() {
                    return fault;
                }
                let sheets = self.world.sheets.keys().filter(|_| self.scope.names_sheets);
                let sheets: Vec<String> = sheets.map(|id| snake_case(&self.world.name_of(*id))).collect();
                let fields = self.scope.sheet.iter().flat_map(|(_, kind)| &self.book.kind(*kind).fields);
                let candidates = (self.scope.variables.iter().map(|variable| variable.name.as_str()))
                    .chain(fields.map(|field| field.name.as_str()))
                    .chain(self.book.names(self.scope.home))
                    .chain(super::primitives::NAMES.iter().map(|(name, ..)| *name))
                    .chain(sheets.iter().map(String::as_str));
                let hint = did_you_mean(name, candidates).or_else(|| {
                    self.scope.names_sheets.then(|| {
                        format!("Text goes in quotes, as in \"{name}\". `houserule list` shows a book's names.")
                    })
                });
                fault.maybe_hint(hint)
            }
        }
    }
}
