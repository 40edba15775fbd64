//! Kinds of sheet and their fields, through `extends`, `amend sheet` and `replace`.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{DefBody, DefId, Field, Kind, KindId, Rulebook};
use crate::diagnostic::Diagnostic;
use crate::fault::Fault;
use crate::limits;
use crate::syntax::{FieldDecl, Name};
use crate::value::Text;

pub(super) const WORLD: &str = "world";

/// One `sheet` or `amend sheet`.
pub(super) struct SheetDecl<'a> {
    pub def: DefId,
    pub parent: Option<&'a Name>,
    pub fields: &'a [Arc<FieldDecl>],
}

/// Every kind and field that was declared, whether on or off.
#[derive(Default)]
pub(super) struct Plan<'a> {
    /// Parents first.
    pub kinds: IndexMap<Text, PlannedKind, FxBuildHasher>,
    /// Each after the one that it replaces.
    pub fields: Vec<PlannedField<'a>>,
}

pub(super) struct PlannedKind {
    /// Its `sheet`, then each `amend sheet`.
    pub defs: Vec<DefId>,
    pub parent: Option<usize>,
    /// The topmost declaration of each field, inherited ones included.
    pub fields: IndexMap<Text, usize, FxBuildHasher>,
}

pub(super) struct PlannedField<'a> {
    pub decl: &'a FieldDecl,
    pub def: DefId,
    pub kind: usize,
    pub replaces: Option<usize>,
    /// The declaration that is no replacement.
    pub original: usize,
    pub off: Option<String>,
    /// A field outlives choices or a roll that need something switched off.
    pub are_choices_on: bool,
    pub is_roll_on: bool,
}

impl Plan<'_> {
    pub fn lineage(&self, kind: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(kind), |kind| self.kinds[*kind].parent)
    }
}

impl Rulebook {
    pub(super) fn plan_sheets<'a>(&mut self, decls: &[SheetDecl<'a>]) -> Plan<'a> {
        let mut by_name: IndexMap<Text, Vec<&SheetDecl<'a>>, FxBuildHasher> = IndexMap::default();
        for decl in decls {
            if let Some(chain) = self.scope.chain_of[decl.def.0 as usize] {
                let group = by_name.entry(self.def(decl.def).name.clone()).or_default();
                group.insert(if self.scope.chains[chain][0] == decl.def { 0 } else { group.len() }, decl);
            }
        }
        let mut plan = Plan::default();
        for (name, group) in &by_name {
            let mut waiting = vec![(name, group)];
            while let Some(parent) = waiting[waiting.len() - 1].1[0].parent {
                let fault = match by_name.get_key_value(&parent.text) {
                    _ if waiting.len()
                        + plan.kinds.get_index_of(&parent.text).map_or(0, |kind| plan.lineage(kind).count())
                        > limits::LAYERS =>
                    {
                        Fault::limit(format_args!("A line of more than {} sheets", limits::LAYERS))
                            .into_diagnostic(parent.span)
                    }
                    _ if plan.kinds.contains_key(&parent.text) => break,
                    Some((name, _)) if waiting.iter().any(|(other, _)| *other == name) => {
                        Diagnostic::error(parent.span, format!("The sheet `{name}` would extend itself."))
                    }
                    Some(found) => {
                        waiting.push(found);
                        continue;
                    }
                    None => Diagnostic::error(parent.span, format!("There is no sheet called `{}`.", parent.text))
                        .maybe_hint(self.guess(&parent.text, by_name.keys().map(Text::as_str))),
                };
                if !plan.kinds.contains_key(name) {
                    self.faults.push(fault);
                }
                break;
            }
            for (name, group) in waiting.into_iter().rev() {
                if !plan.kinds.contains_key(name) {
                    self.plan_kind(&mut plan, name, group);
                }
            }
        }
        plan
    }

    fn plan_kind<'a>(&mut self, plan: &mut Plan<'a>, name: &Text, group: &[&SheetDecl<'a>]) {
        let kind = plan.kinds.len();
        let parent = group[0].parent.and_then(|parent| plan.kinds.get_index_of(&parent.text));
        let parent = parent.filter(|parent| plan.lineage(*parent).count() < limits::LAYERS);
        let mut fields = parent.map(|parent| plan.kinds[parent].fields.clone()).unwrap_or_default();
        let mut decls: Vec<_> =
            group.iter().flat_map(|sheet| sheet.fields.iter().map(|decl| (sheet.def, &**decl))).collect();
        // A replacement may stand in an earlier chapter than the field.
        decls.sort_by_key(|(def, decl)| (self.def(*def).book, decl.replace));
        for (def, decl) in decls {
            let field = &decl.name.text;
            let replaces = fields.get(field).copied();
            let original = replaces.map_or(plan.fields.len(), |index: usize| plan.fields[index].original);
            if decl.replace == replaces.is_some() {
                fields.insert(field.clone(), plan.fields.len());
                plan.fields.push(PlannedField {
                    decl,
                    def,
                    kind,
                    replaces,
                    original,
                    off: None,
                    are_choices_on: true,
                    is_roll_on: true,
                });
            } else if decl.replace {
                let fault =
                    Diagnostic::error(decl.name.span, format!("The sheet `{name}` has no field `{field}` to replace."));
                self.faults.push(fault.maybe_hint(self.guess(field, fields.keys().map(Text::as_str))));
            } else {
                // The fault is in whichever came later, which may be an amendment of the parent.
                let mut both = [(def, decl), (plan.fields[original].def, plan.fields[original].decl)];
                both.sort_by_key(|(def, decl)| (*def, decl.span));
                let [(_, earlier), (_, later)] = both;
                let message =
                    format!("The sheet `{name}` already has a field `{field}`, at {}.", self.place_of(earlier.span));
                let hint = format!("To change that field, write `replace {field}`. Otherwise choose another name.");
                self.faults.push(Diagnostic::error(later.name.span, message).hint(hint));
            }
        }
        plan.kinds
            .insert(name.clone(), PlannedKind { defs: group.iter().map(|sheet| sheet.def).collect(), parent, fields });
    }

    pub(super) fn build_kinds(&mut self, plan: &Plan<'_>) {
        let mut unused = (0..).map(KindId);
        let is_on = |(name, kind): (&Text, &PlannedKind)| name == WORLD || self.def(kind.defs[0]).off.is_none();
        let ids: Vec<Option<KindId>> =
            plan.kinds.iter().map(|kind| if is_on(kind) { unused.next() } else { None }).collect();
        // For each declaration, the field that stands once it has been applied.
        let mut standing: Vec<Option<Arc<Field>>> = Vec::with_capacity(plan.fields.len());
        for planned in &plan.fields {
            let beneath = planned.replaces.and_then(|index| standing[index].clone());
            standing.push(match ids[planned.kind].filter(|_| planned.off.is_none()) {
                Some(owner) => Some(Arc::new(self.field(planned, &plan.fields[planned.original], owner, beneath))),
                None => beneath,
            });
        }
        for ((name, kind), id) in plan.kinds.iter().zip(&ids).filter(|(_, id)| id.is_some()) {
            let fields = kind.fields.values().filter_map(|index| standing[*index].clone()).collect();
            self.kinds.push(Kind { name: name.clone(), parent: kind.parent.and_then(|parent| ids[parent]), fields });
            for def in &kind.defs {
                let def = &mut self.defs[def.0 as usize];
                def.body = DefBody::Sheet(id.filter(|_| def.off.is_none()));
            }
        }
        if !plan.kinds.contains_key(WORLD) {
            self.kinds.push(Kind { name: WORLD.into(), parent: None, fields: Vec::new() });
        }
        let mut off: FxHashMap<Text, String> = plan
            .fields
            .iter()
            .rev()
            .filter_map(|field| Some((field.decl.name.text.clone(), field.off.clone()?)))
            .collect();
        for field in plan.fields.iter().filter(|field| field.off.is_none()) {
            off.remove(&field.decl.name.text);
        }
        self.fields_off = off;
    }

    fn field(
        &self,
        planned: &PlannedField<'_>,
        original: &PlannedField<'_>,
        owner: KindId,
        beneath: Option<Arc<Field>>,
    ) -> Field {
        let (decl, book) = (planned.decl, self.def(planned.def).book);
        let mut field = beneath.as_deref().cloned().unwrap_or_else(|| Field {
            name: decl.name.text.clone(),
            owner,
            book,
            section: self.def(original.def).section,
            span: decl.span,
            description: original.decl.description.clone(),
            is_secret: original.decl.is_secret,
            is_helper: original.decl.is_helper,
            kind: original.decl.kind.clone(),
            value: None,
            choices: None,
            rolls: None,
            was: Vec::new(),
            beneath: None,
        });
        if decl.value.is_some() {
            field = Field { owner, book, span: decl.span, value: decl.value.clone(), beneath, ..field };
        }
        if !decl.description.is_empty() {
            field.description.clone_from(&decl.description);
        }
        field.is_secret |= decl.is_secret;
        field.is_helper |= decl.is_helper;
        field.kind = decl.kind.clone().or(field.kind);
        field.choices =
            decl.choices.clone().filter(|_| planned.are_choices_on).map(|choices| (choices, book)).or(field.choices);
        field.rolls = decl.rolls.clone().filter(|_| planned.is_roll_on).map(|rolls| (rolls, book)).or(field.rolls);
        field.was.extend(decl.was.iter().map(|name| name.text.clone()));
        field
    }
}
