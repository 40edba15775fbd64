//! Declaring each book's definitions over those beneath: new names, shadows, replacements and amendments.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::naming::{name_of, told_apart};
use super::scope::Binding;
use super::sheets::SheetDecl;
use super::stack::{Entry, Layer, Stack};
use super::{BookId, Def, DefBody, DefId, Expected, Rulebook, SectionId};
use crate::diagnostic::Diagnostic;
use crate::markdown::Role;
use crate::names::listed;
use crate::source::Span;
use crate::syntax::{Item, ItemKind, Routine, Setting};
use crate::value::Text;

/// What later steps need from the text.
#[derive(Default)]
pub(super) struct Declared<'a> {
    pub settings: Vec<(&'a Setting, SectionId)>,
    pub sheets: Vec<SheetDecl<'a>>,
    /// Of tables and of sheets.
    pub amendments: FxHashSet<DefId>,
}

/// A definition that waits to be bound to its name.
struct Claim {
    def: DefId,
    role: Role,
    /// What a message about it marks.
    span: Span,
}

fn with_article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'o']) { "an" } else { "a" })
}

impl Rulebook {
    pub(super) fn declare<'a>(&mut self, stack: &'a Stack) -> Declared<'a> {
        let mut declared = Declared::default();
        let mut sheet_chains = FxHashMap::default();
        for (book, layer) in (0..).map(BookId).zip(&stack.layers) {
            let claims = self.add_definitions(book, layer, &mut declared);
            self.scope.chain_of.resize(self.defs.len(), None);
            self.name_tables(book, &claims);
            for claim in claims.iter().filter(|claim| claim.role == Role::Define) {
                let bound = self.bind_new(claim, &mut sheet_chains);
                self.faults.extend(bound.err());
            }
            for name in layer.contents.iter().flat_map(|contents| &contents.unread) {
                if self.scope.find(name, book).is_none() {
                    self.scope.bind(name.clone(), book, Binding::Unread);
                }
            }
            for claim in claims.iter().filter(|claim| claim.role != Role::Define) {
                let bound = self.bind_change(claim, &sheet_chains);
                self.faults.extend(bound.err());
                if claim.role == Role::Amend {
                    declared.amendments.insert(claim.def);
                }
            }
        }
        declared
    }

    fn add_definitions<'a>(&mut self, book: BookId, layer: &'a Layer, declared: &mut Declared<'a>) -> Vec<Claim> {
        let mut claims = Vec::new();
        let first_section = self.sections.len();
        for (document, contents) in layer.contents.iter().enumerate() {
            let offset = self.add_sections(book, document);
            for (section, entry) in &contents.entries {
                let (section, def) = (SectionId((offset + section) as u32), DefId(self.defs.len() as u32));
                let (name, body, role, marked, span, description) = match entry {
                    Entry::Table(table) => {
                        let heading = self.written(section);
                        let marked = if heading.level == 0 { table.span } else { heading.heading_span };
                        (name_of(&table.title), DefBody::Table(table.clone()), heading.role, marked, table.span, "")
                    }
                    Entry::Item(item) => match self.read_item(item, section, def, declared) {
                        Some((name, body, role)) => {
                            (name.text.clone(), body, role, name.span, item.span, &*item.description)
                        }
                        None => continue,
                    },
                };
                let description = description.to_owned();
                self.defs.push(Def { name, book, section, span, description, body, beneath: None, off: None });
                claims.push(Claim { def, role, span: marked });
            }
        }
        self.name_switches(first_section, claims.iter().map(|claim| claim.def));
        claims
    }

    /// The definition that an item makes, if it makes one.
    fn read_item<'a>(
        &mut self,
        item: &'a Item,
        section: SectionId,
        def: DefId,
        declared: &mut Declared<'a>,
    ) -> Option<(&'a crate::syntax::Name, DefBody, Role)> {
        let role = |changes: bool, role| if changes { role } else { Role::Define };
        match &item.kind {
            ItemKind::Extends(_) => {}
            ItemKind::Set(setting) => declared.settings.push((setting, section)),
            ItemKind::Expect(expectation) => {
                let (expectation, book) = (expectation.clone(), self.section(section).book);
                self.expectations.push(Expected { expectation, book, section, span: item.span, is_on: true });
            }
            ItemKind::Option { name, choices, default } => {
                return Some((name, self.declare_option(name, choices.as_deref(), default), Role::Define));
            }
            ItemKind::Constant { name, replace, value } => {
                return Some((name, DefBody::Constant(value.clone()), role(*replace, Role::Replace)));
            }
            ItemKind::Routine { replace, routine } => {
                let Routine { name, for_players, is_helper, .. } = &**routine;
                let body =
                    DefBody::Routine { routine: routine.clone(), for_players: *for_players, is_helper: *is_helper };
                return Some((name, body, role(*replace, Role::Replace)));
            }
            ItemKind::Sheet { name, amend, parent, fields } => {
                declared.sheets.push(SheetDecl { def, parent: parent.as_ref(), fields });
                return Some((name, DefBody::Sheet(None), role(*amend, Role::Amend)));
            }
        }
        None
    }

    /// Gives longer names to the tables of repeated headings.
    fn name_tables(&mut self, book: BookId, claims: &[Claim]) {
        let is_new_table =
            |claim: &&Claim| claim.role == Role::Define && matches!(self.def(claim.def).body, DefBody::Table(_));
        let tables: Vec<DefId> = claims.iter().filter(is_new_table).map(|claim| claim.def).collect();
        let plain: Vec<Text> = tables.iter().map(|id| self.def(*id).name.clone()).collect();
        let names = told_apart(&plain, |index, steps| {
            let headings = self.enclosing(self.def(tables[index]).section).map(|id| name_of(&self.written(id).title));
            headings.filter(|heading| *heading != plain[index]).nth(steps)
        });
        let mut repeated: IndexMap<Text, Vec<Text>, FxBuildHasher> = IndexMap::default();
        for ((id, plain), name) in tables.into_iter().zip(plain).zip(names).filter(|((_, plain), name)| plain != name) {
            repeated.entry(plain).or_default().push(name.clone());
            self.defs[id.0 as usize].name = name;
        }
        for (plain, names) in repeated {
            // A repeated heading defines nothing by its short name, so it leaves that name to a rule beneath.
            let is_a_rule = matches!(self.scope.find(&plain, book), Some((_, Binding::Chain(chain)))
                if !matches!(self.def(self.scope.chains[*chain][0]).body, DefBody::Table(_)));
            if !is_a_rule {
                self.scope.bind(plain, book, Binding::Repeated(names));
            }
        }
    }

    fn bind_new(&mut self, claim: &Claim, sheet_chains: &mut FxHashMap<Text, usize>) -> Result<(), Diagnostic> {
        let Def { name, book, body, .. } = self.def(claim.def);
        let (name, book, is_sheet) = (name.clone(), *book, matches!(body, DefBody::Sheet(_)));
        // A world stores its sheets by the name of their kind, so no kind can shadow another.
        let same_sheet = sheet_chains.get(&name).filter(|_| is_sheet);
        let earlier = same_sheet.or(match self.scope.find(&name, book) {
            Some((_, Binding::Chain(chain))) => Some(chain),
            _ => None,
        });
        if let Some(earlier) = earlier.map(|chain| self.def(self.scope.chains[*chain][0])) {
            let is_loose = earlier.book.0 == 0 || [earlier.book, book].iter().any(|id| self.book(*id).is_plain_notes);
            let may_shadow = is_loose && earlier.book != book && same_sheet.is_none();
            let (noun, place) = (earlier.body.noun(), self.place_of(earlier.span));
            let hint = match noun {
                _ if noun != body.noun() => "Give one of them another name.".into(),
                "table" => "To change that table, start this heading with `Replace:` or `Amend:`.".into(),
                "sheet" => format!("To add to that sheet, write `amend sheet {name}`."),
                "option" => format!("To change that option, write `set {name} = …`."),
                "constant" => format!("To change it for every rule that uses it, write `replace let {name}`."),
                _ => format!("To change it for every caller, write `replace {noun} {name}`."),
            };
            if !may_shadow {
                let message = format!("There is already {} called `{name}`, at {place}.", with_article(noun));
                return Err(Diagnostic::error(claim.span, message).hint(hint));
            }
            let message = format!("This hides the {noun} `{name}` at {place}, which the books beneath still use.");
            self.faults.push(Diagnostic::warning(claim.span, message).hint(hint));
        }
        let chain = self.scope.start_chain(claim.def);
        if is_sheet {
            sheet_chains.insert(name.clone(), chain);
        }
        self.scope.bind(name, book, Binding::Chain(chain));
        Ok(())
    }

    fn bind_change(&mut self, claim: &Claim, sheet_chains: &FxHashMap<Text, usize>) -> Result<(), Diagnostic> {
        let Def { name, book, body, .. } = self.def(claim.def);
        let verb = if claim.role == Role::Amend { "amend" } else { "replace" };
        let fault = |message: String| Diagnostic::error(claim.span, message);
        let chain = match self.scope.find(name, *book) {
            _ if let (DefBody::Sheet(_), Some(chain)) = (body, sheet_chains.get(name)) => *chain,
            Some((_, Binding::Chain(chain))) => *chain,
            Some((_, Binding::Unread)) => return Ok(()),
            Some((_, Binding::Repeated(names))) => {
                let hint = format!("Say which: {}.", listed(names.iter().map(|name| format!("`{name}`")), "or"));
                return Err(fault(format!("Several tables are called `{name}`.")).hint(hint));
            }
            None => {
                let like = self.defs.iter().filter(|def| def.body.noun() == body.noun()).map(|def| def.name.as_str());
                let hint = self.guess(name, like).unwrap_or_else(|| {
                    format!("To define a new one, leave out `{verb}`. If it is in another book, add that book with `extends`.")
                });
                return Err(fault(format!("There is no {} called `{name}` to {verb}.", body.noun())).hint(hint));
            }
        };
        let original = self.def(self.scope.chains[chain][0]);
        if original.body.noun() != body.noun() {
            let (was, is) = (with_article(original.body.noun()), with_article(body.noun()));
            return Err(fault(format!("`{name}` is {was}, so {is} cannot {verb} it."))
                .hint(format!("It is defined at {}.", self.place_of(original.span))));
        }
        if let (DefBody::Routine { routine: old, .. }, DefBody::Routine { routine: new, .. }) = (&original.body, body) {
            check_parameters(old, new)?;
        }
        self.scope.extend_chain(chain, claim.def);
        Ok(())
    }

    /// Rests each definition that is on upon the nearest one beneath that is on.
    pub(super) fn stack_definitions(&mut self, amendments: &FxHashSet<DefId>) {
        for chain in self.scope.chains.iter().filter(|chain| chain.len() > 1) {
            let mut beneath: Option<DefId> = None;
            let mut marks = (false, false);
            for &id in chain {
                let below = beneath.and_then(|id| self.defs[id.0 as usize].body.as_table().cloned());
                let def = &mut self.defs[id.0 as usize];
                let is_on = def.off.is_none();
                match (&mut def.body, below) {
                    (DefBody::Routine { for_players, is_helper, .. }, _) if is_on || id == chain[0] => {
                        marks = (marks.0 || *for_players, marks.1 || *is_helper);
                        (*for_players, *is_helper) = marks;
                    }
                    (DefBody::Table(table), Some(below)) if is_on && amendments.contains(&id) => {
                        match below.amended(table) {
                            Ok(amended) => *table = Arc::new(amended),
                            Err(fault) => self.faults.push(fault),
                        }
                    }
                    _ => {}
                }
                def.beneath = beneath;
                beneath = if is_on { Some(id) } else { beneath };
            }
        }
    }
}

/// Every call of the original must fit its replacement.
fn check_parameters(old: &Routine, new: &Routine) -> Result<(), Diagnostic> {
    let names =
        |routine: &Routine| routine.parameters.iter().map(|parameter| parameter.name.text.clone()).collect::<Vec<_>>();
    if !names(new).starts_with(&names(old)) {
        let hint = format!("Start with `{}({})`, in that order.", old.name.text, names(old).join(", "));
        let message = "A replacement must take the parameters of what it replaces.";
        return Err(Diagnostic::error(new.name.span, message).hint(hint));
    }
    let may_be_left_out = |index: usize| old.parameters.get(index).is_none_or(|parameter| parameter.default.is_some());
    match new
        .parameters
        .iter()
        .enumerate()
        .find(|(index, parameter)| parameter.default.is_none() && may_be_left_out(*index))
    {
        Some((_, parameter)) => {
            let name = &parameter.name;
            Err(Diagnostic::error(name.span, format!("Callers of `{}` may leave out `{}`.", old.name.text, name.text))
                .hint(format!("Give it a default: `{} = …`.", name.text)))
        }
        None => Ok(()),
    }
}
