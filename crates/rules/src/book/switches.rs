//! Sections, tags and options: their names, and whether they are on.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::naming::{name_of, told_apart};
use super::{BookId, DefBody, DefId, Rulebook, SectionId, SectionInfo};
use crate::diagnostic::Diagnostic;
use crate::markdown::Role;
use crate::names::{as_words, did_you_mean, listed, snake_case};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Text, Value};

/// These say where a section is printed. They are no rules to choose among, so they are not offered as switches.
const PRINTING_TAGS: [&str; 2] = ["referee", "screen"];

#[derive(Debug, Default)]
pub(super) struct Switchboard {
    /// By their own names and by their headings', in document order.
    sections: FxHashMap<Text, SmallVec<[SectionId; 1]>>,
    options: FxHashMap<Text, SmallVec<[DefId; 1]>>,
    /// By their names in lower case, each with its name as first written.
    pub tags: IndexMap<String, Text, FxBuildHasher>,
    /// For each section, whether it or one under it defines something.
    defines: Vec<bool>,
    /// What the last setting of each said.
    pub set: FxHashMap<Target, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Section(SectionId),
    /// Indexes [`Switchboard::tags`].
    Tag(usize),
    Option(DefId),
}

/// Something that a setting can change.
#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    /// What to call it in a setting: `heavy_loads`, `holmes.movement` or `[P]`.
    pub name: String,
    pub title: String,
    pub kind: SwitchKind,
    /// As it stands. A section is off under a section that is off, whatever its own setting.
    pub value: Value,
    /// Empty for an option that takes any value of its kind.
    pub choices: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwitchKind {
    /// `defines` is no for a section that holds only prose, as do all under it.
    Section {
        id: SectionId,
        defines: bool,
    },
    Tag,
    Option(DefId),
}

impl Switchboard {
    pub fn tag(&self, name: &str) -> Option<Target> {
        self.tags.get_index_of(&name.trim().to_lowercase()).map(Target::Tag)
    }

    pub fn is_set_off(&self, target: Target) -> bool {
        self.set.get(&target) == Some(&Value::Bool(false))
    }
}

impl Rulebook {
    /// Gives the index of the document's first section.
    pub(super) fn add_sections(&mut self, book: BookId, document: usize) -> usize {
        let first = self.sections.len();
        let mut open: Vec<(u8, SectionId)> = Vec::new();
        for (index, section) in self.books[book.0 as usize].documents[document].sections.iter().enumerate() {
            while open.pop_if(|(level, _)| *level >= section.level).is_some() {}
            let name = match section.role {
                Role::Define => name_of(&section.title),
                Role::Replace => name_of(&format!("replace {}", section.title)),
                Role::Amend => name_of(&format!("amend {}", section.title)),
            };
            let parent = open.last().map(|(_, id)| *id);
            open.push((section.level, SectionId(self.sections.len() as u32)));
            self.sections.push(SectionInfo { book, place: (document, index), parent, name, is_on: true });
            for tag in &section.tags {
                self.switchboard.tags.entry(tag.to_lowercase()).or_insert_with(|| tag.clone());
            }
        }
        first
    }

    /// Enters a book's sections, which start at `first`, and its options.
    pub(super) fn name_switches(&mut self, first: usize, defs: impl Iterator<Item = DefId>) {
        let ids = || (first as u32..self.sections.len() as u32).map(SectionId);
        let (files, headings): (Vec<_>, Vec<_>) = ids().partition(|id| self.section(*id).parent.is_none());
        let mut plain: Vec<Text> = headings.iter().map(|id| self.section(*id).name.clone()).collect();
        // A note is often named for its first heading, which must keep the short name.
        let taken: rustc_hash::FxHashSet<Text> = plain.iter().cloned().collect();
        let file_names = files.iter().map(|id| &self.section(*id).name);
        plain.extend(
            file_names.map(|name| if taken.contains(name) { arcstr::format!("{name}_file") } else { name.clone() }),
        );
        let ids = [headings, files].concat();
        let names = told_apart(&plain, |index, steps| {
            self.enclosing(ids[index]).nth(steps + 1).map(|id| self.section(id).name.clone())
        });
        for ((id, plain), name) in ids.into_iter().zip(plain).zip(names) {
            if plain != name {
                self.switchboard.sections.entry(plain).or_default().push(id);
            }
            self.switchboard.sections.entry(name.clone()).or_default().push(id);
            self.sections[id.0 as usize].name = name;
        }
        let mut defines = std::mem::take(&mut self.switchboard.defines);
        defines.resize(self.sections.len(), false);
        for id in defs {
            let def = &self.defs[id.0 as usize];
            self.enclosing(def.section).for_each(|section| defines[section.0 as usize] = true);
            if matches!(def.body, DefBody::Option { .. }) {
                self.switchboard.options.entry(def.name.clone()).or_default().push(id);
            }
        }
        self.switchboard.defines = defines;
    }

    /// The switch that `name`, `book.name` or `[tag]` means to a book. `within` is where a `set` stands.
    pub(super) fn find_switch(
        &self,
        name: &str,
        from: BookId,
        within: Option<SectionId>,
        span: Span,
    ) -> Result<Target, Diagnostic> {
        let board = &self.switchboard;
        if let Some(tag) = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            return board.tag(tag).ok_or_else(|| {
                let tags = listed(board.tags.values().map(|tag| format!("[{tag}]")), "and");
                let hint = (!board.tags.is_empty()).then(|| format!("The tags are {tags}."));
                Diagnostic::error(span, format!("No heading has the tag {name}.")).maybe_hint(hint)
            });
        }
        let is_called = |id: BookId, wanted: &str| snake_case(&self.book(id).name) == snake_case(wanted);
        let in_book = name.rsplit_once('.').filter(|(book, _)| (0..=from.0).any(|id| is_called(BookId(id), book)));
        let short = snake_case(in_book.map_or(name, |(_, short)| short));
        let is_seen = |id: BookId| id <= from && in_book.is_none_or(|(book, _)| is_called(id, book));
        if let Some(id) = board.options.get(&*short).into_iter().flatten().rfind(|id| is_seen(self.def(**id).book)) {
            return Ok(Target::Option(*id));
        }
        // A heading that only talks about a rule beneath, or holds the `set` for it, does not hide that rule's switch.
        let rank = |id: &SectionId| {
            let holds_setting = within.is_some_and(|within| self.enclosing(within).any(|section| section == *id));
            (board.defines[id.0 as usize] && !holds_setting, self.section(*id).book)
        };
        let seen =
            board.sections.get(&*short).into_iter().flatten().copied().filter(|id| is_seen(self.section(*id).book));
        let best = seen.clone().map(|id| rank(&id)).max().map(|(_, book)| book);
        match seen.filter(|id| Some(self.section(*id).book) == best).collect::<Vec<_>>()[..] {
            [id] => Ok(Target::Section(id)),
            [] => board.tag(name).ok_or_else(|| {
                let known = board.sections.keys().chain(board.options.keys()).map(Text::as_str);
                let hint =
                    did_you_mean(&short, known).unwrap_or_else(|| "`houserule list --switches` shows them all.".into());
                Diagnostic::error(span, format!("No section or option is called `{name}`.")).hint(hint)
            }),
            ref several => {
                let names = listed(several.iter().map(|id| format!("`{}`", self.section(*id).name)), "or");
                Err(Diagnostic::error(span, format!("Several sections are called `{name}`."))
                    .hint(format!("Say which: {names}.")))
            }
        }
    }

    /// Whether the section, tag or on/off option that is the argument of `on(…)` is on.
    pub fn is_on(&self, switch: &Expr, from: BookId) -> Result<bool, Diagnostic> {
        let fault = |message: String, hint: &str| Diagnostic::error(switch.span, message).hint(hint);
        let name = match &switch.kind {
            ExprKind::Tag(tag) => format!("[{tag}]"),
            ExprKind::Name(name) | ExprKind::Literal(Value::Text(name)) => name.to_string(),
            ExprKind::Base(name) => format!("base.{}", name.text),
            ExprKind::Field(book, name) if let ExprKind::Name(book) = &book.kind => format!("{book}.{}", name.text),
            _ => {
                let hint = "Write `on(heavy_loads)`, `on(dark_dungeons.surprise)` or `on([P])`.";
                return Err(fault("`on` takes the name of a section, tag or option.".into(), hint));
            }
        };
        match self.find_switch(&name, from, None, switch.span)? {
            Target::Section(id) => Ok(self.section(id).is_on),
            tag @ Target::Tag(_) => Ok(!self.switchboard.is_set_off(tag)),
            Target::Option(id) => match self.def(id).body {
                DefBody::Option { value: Value::Bool(is_on), .. } => {
                    Ok(is_on && self.section(self.def(id).section).is_on)
                }
                _ => Err(fault(
                    format!("The option `{name}` is not on or off."),
                    "Compare it with one of its choices, using `==`.",
                )),
            },
        }
    }

    /// The value of a condition that switches alone decide, with nothing run: `on(a)`, `not on(a)`, `on(a) and …` with `a` off, `on(a) or …` with `a` on.
    pub fn fold(&self, condition: &Expr, from: BookId) -> Option<bool> {
        let fold = |part: &Expr| crate::with_stack(|| self.fold(part, from));
        match &condition.kind {
            ExprKind::Call(call) if call.name.text == "on" && !call.base => match &call.arguments[..] {
                [switch] => self.is_on(&switch.value, from).ok(),
                _ => None,
            },
            ExprKind::Not(operand) => fold(operand).map(|holds| !holds),
            ExprKind::And(left, right) => {
                if fold(left)? {
                    fold(right)
                } else {
                    Some(false)
                }
            }
            ExprKind::Or(left, right) => {
                if fold(left)? {
                    Some(true)
                } else {
                    fold(right)
                }
            }
            _ => None,
        }
    }

    /// Every heading in document order, each followed by its options; then the tags.
    pub fn switches(&self) -> Vec<Switch> {
        let on_or_off = || vec![Value::Bool(true), Value::Bool(false)];
        let name_for =
            |short: &Text, book: BookId, target: Target| match self.find_switch(short, self.top(), None, Span::NOWHERE)
            {
                Ok(found) if found == target => short.to_string(),
                _ => format!("{}.{short}", snake_case(&self.book(book).name)),
            };
        let mut switches = Vec::new();
        let mut defs = self.each_def().peekable();
        for (id, section) in (0..).map(SectionId).zip(&self.sections) {
            let name = name_for(&section.name, section.book, Target::Section(id));
            // An option takes the name from a section that shares it.
            let is_reachable = self.find_switch(&name, self.top(), None, Span::NOWHERE) == Ok(Target::Section(id));
            if section.parent.is_some() && is_reachable {
                let kind = SwitchKind::Section { id, defines: self.switchboard.defines[id.0 as usize] };
                let title = self.written(id).heading.to_string();
                switches.push(Switch { name, title, kind, value: section.is_on.into(), choices: on_or_off() });
            }
            while let Some((def_id, def)) = defs.next_if(|(_, def)| def.section == id) {
                if let DefBody::Option { value, choices } = &def.body {
                    let choices =
                        if matches!(value, Value::Bool(_)) { on_or_off() } else { choices.clone().unwrap_or_default() };
                    let name = name_for(&def.name, def.book, Target::Option(def_id));
                    let (title, kind) = (as_words(&def.name), SwitchKind::Option(def_id));
                    switches.push(Switch { name, title, kind, value: value.clone(), choices });
                }
            }
        }
        let tags = self.switchboard.tags.iter().enumerate().filter(|(_, (key, _))| !PRINTING_TAGS.contains(&&***key));
        switches.extend(tags.map(|(index, (_, tag))| Switch {
            name: format!("[{tag}]"),
            title: tag.to_string(),
            kind: SwitchKind::Tag,
            value: Value::Bool(!self.switchboard.is_set_off(Target::Tag(index))),
            choices: on_or_off(),
        }));
        switches
    }
}

impl Switch {
    /// A value as a setting spells it: `on`, `off`, `silver` or `3`.
    pub fn spelt(value: &Value) -> String {
        match value {
            Value::Bool(is_on) => if *is_on { "on" } else { "off" }.into(),
            Value::Text(text) => text.to_string(),
            other => other.quoted(),
        }
    }
}
