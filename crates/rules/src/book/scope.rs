//! What each name means to each book.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{BookId, DefBody, DefId, Meaning, Rulebook};
use crate::value::Text;

#[derive(Debug, Default)]
pub(super) struct Scope {
    /// Lowest book first. A name has several bindings only where it is shadowed.
    bindings: FxHashMap<Text, SmallVec<[(BookId, Binding); 1]>>,
    /// A definition and then its replacements, in order.
    pub chains: Vec<SmallVec<[DefId; 2]>>,
    /// For each definition that was accepted, its chain.
    pub chain_of: Vec<Option<usize>>,
}

#[derive(Debug)]
pub(super) enum Binding {
    Chain(usize),
    /// A repeated heading, with the longer name of each of its tables.
    Repeated(Vec<Text>),
    /// Its definition could not be parsed.
    Unread,
}

impl Scope {
    pub fn find(&self, name: &str, from: BookId) -> Option<&(BookId, Binding)> {
        self.find_with_name(name, from).map(|(_, binding)| binding)
    }

    /// Also gives a copy of the name that lives as long as the scope.
    pub fn find_with_name(&self, name: &str, from: BookId) -> Option<(&str, &(BookId, Binding))> {
        let (name, bindings) = self.bindings.get_key_value(name)?;
        Some((name, bindings.iter().rfind(|(home, _)| *home <= from)?))
    }

    pub fn bind(&mut self, name: Text, home: BookId, binding: Binding) {
        self.bindings.entry(name).or_default().push((home, binding));
    }

    pub fn start_chain(&mut self, def: DefId) -> usize {
        self.chains.push(SmallVec::new());
        self.extend_chain(self.chains.len() - 1, def);
        self.chains.len() - 1
    }

    pub fn extend_chain(&mut self, chain: usize, def: DefId) {
        self.chains[chain].push(def);
        self.chain_of[def.0 as usize] = Some(chain);
    }
}

impl Rulebook {
    pub fn resolve(&self, name: &str, from: BookId) -> Meaning {
        match self.scope.find(name, from) {
            Some((_, Binding::Chain(chain))) => self.top_of(*chain),
            Some((_, Binding::Repeated(names))) => Meaning::Ambiguous(names.clone()),
            Some((_, Binding::Unread)) => Meaning::Off("Its definition has a mistake.".into()),
            None => Meaning::Unknown,
        }
    }

    pub(super) fn top_of(&self, chain: usize) -> Meaning {
        let chain = &self.scope.chains[chain];
        match chain.iter().rfind(|id| self.def(**id).off.is_none()) {
            Some(id) => Meaning::Def(*id),
            None => Meaning::Off(self.def(chain[0]).off.clone().unwrap_or_default()),
        }
    }

    /// What callers get in place of this definition: itself, or its topmost replacement that is on.
    pub fn in_force(&self, def: DefId) -> Option<DefId> {
        match self.top_of(self.scope.chain_of[def.0 as usize]?) {
            Meaning::Def(top) => Some(top),
            _ => None,
        }
    }

    /// Every name that [`Rulebook::resolve`] knows there, for suggestions and completion.
    pub fn names(&self, from: BookId) -> Vec<&str> {
        let visible = self.scope.bindings.iter().filter(|(_, bindings)| bindings[0].0 <= from);
        let mut names: Vec<&str> = visible.map(|(name, _)| name.as_str()).collect();
        names.sort_unstable();
        names
    }

    /// The table that someone means by typing its whole heading, in any letter case.
    pub fn table_by_heading(&self, heading: &str) -> Meaning {
        let heading = heading.trim();
        if let Some((_, Binding::Chain(_))) = self.scope.find(heading, self.top()) {
            return match self.resolve(heading, self.top()) {
                Meaning::Def(id) if matches!(self.def(id).body, DefBody::Table(_)) => Meaning::Def(id),
                _ => Meaning::Unknown,
            };
        }
        fn letters(words: &str) -> impl Iterator<Item = char> {
            words.chars().flat_map(char::to_lowercase).map(|letter| if letter == '’' { '\'' } else { letter })
        }
        let is_typed = |words: &str| letters(words).eq(letters(heading));
        let mut found: Vec<DefId> = self.scope.chains.iter().map(|chain| chain[0]).collect();
        found.retain(|id| {
            let (def, section) = (self.def(*id), self.written(self.def(*id).section));
            matches!(&def.body, DefBody::Table(table) if is_typed(&table.title) || is_typed(&section.heading) || is_typed(&section.title))
        });
        let topmost = found.last().map(|id| self.def(*id).book);
        found.retain(|id| Some(self.def(*id).book) == topmost);
        match found[..] {
            [] => Meaning::Unknown,
            [id] => self.scope.chain_of[id.0 as usize].map_or(Meaning::Unknown, |chain| self.top_of(chain)),
            _ => Meaning::Ambiguous(found.iter().map(|id| self.def(*id).name.clone()).collect()),
        }
    }
}
