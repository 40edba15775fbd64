//! Finding all that drops out with a section: a graph in which being off spreads to whatever needs it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::needs::{Need, Needs, because};
use super::scope::Binding;
use super::sheets::{Plan, WORLD};
use super::{BookId, DefBody, DefId, Rulebook};
use crate::table::{Content, Piece, Table};

/// A definition, a field, an expectation, or a choice among several.
#[derive(Default)]
struct Node<'a> {
    /// How many of its inputs may go off before it does.
    slack: usize,
    /// Each with the name by which it needs this one.
    users: Vec<(usize, Option<&'a str>)>,
    /// The name that it lacks, if any, and an index into the first causes.
    off: Option<(Option<&'a str>, usize)>,
}

/// The definitions are the first nodes, in order.
struct Graph<'a> {
    book: &'a Rulebook,
    plan: &'a Plan<'a>,
    nodes: Vec<Node<'a>>,
    causes: Vec<String>,
    /// Nodes that have gone off, and whose users do not yet know.
    fallen: Vec<usize>,
    /// For each definition or field, a node that is on while it or one beneath it is.
    standing: Vec<usize>,
    /// Holds what no definition gives: the names that could not be parsed.
    unread: usize,
    declarations: FxHashMap<&'a str, Vec<usize>>,
    field_choices: FxHashMap<(Option<usize>, &'a str), Option<usize>>,
    /// Each `x.name` whose `x` could be anything.
    loose_fields: Vec<(usize, &'a str, usize)>,
    record_keys: FxHashSet<&'a str>,
}

/// Where some code stands.
#[derive(Clone, Copy)]
struct Home {
    node: usize,
    book: BookId,
    kind: Option<usize>,
    /// The definition or field just beneath.
    replaces: Option<usize>,
}

impl Rulebook {
    pub(super) fn drop_what_is_off(&mut self, plan: &mut Plan<'_>, amendments: &FxHashSet<DefId>) {
        let mut holders =
            self.defs.iter().map(|def| def.section).chain(self.expectations.iter().map(|expected| expected.section));
        if holders.all(|section| self.section(section).is_on) && !self.has_errors() {
            return;
        }
        let mut graph = Graph::new(self, plan);
        graph.add_definitions(amendments);
        let extras = graph.add_fields();
        let expectations = graph.add_expectations();
        graph.spread();
        let mut why: Vec<Option<String>> = graph.nodes.iter().map(|node| graph.why_off(node)).collect();
        for (field, [choices, roll]) in plan.fields.iter_mut().zip(extras) {
            (field.are_choices_on, field.is_roll_on) = (why[choices].is_none(), why[roll].is_none());
        }
        for (expected, node) in self.expectations.iter_mut().zip(expectations) {
            expected.is_on = why[node].is_none();
        }
        let offs =
            self.defs.iter_mut().map(|def| &mut def.off).chain(plan.fields.iter_mut().map(|field| &mut field.off));
        offs.zip(&mut why).for_each(|(off, why)| *off = why.take());
    }
}

impl<'a> Graph<'a> {
    fn new(book: &'a Rulebook, plan: &'a Plan<'a>) -> Graph<'a> {
        let count = book.defs.len() + plan.fields.len();
        let mut graph = Graph {
            book,
            plan,
            nodes: std::iter::repeat_with(Node::default).take(count + 1).collect(),
            causes: Vec::new(),
            fallen: Vec::new(),
            standing: (0..count).collect(),
            unread: count,
            declarations: FxHashMap::default(),
            field_choices: FxHashMap::default(),
            loose_fields: Vec::new(),
            record_keys: FxHashSet::default(),
        };
        graph.switch_off(count, Some("Its definition has a mistake.".into()));
        let pairs = book.scope.chains.iter().flat_map(|chain| chain.windows(2));
        for (below, above) in pairs.map(|pair| (pair[0].0 as usize, pair[1].0 as usize)) {
            graph.standing[above] = graph.any_of(&[graph.standing[below], above]);
        }
        for (index, field) in plan.fields.iter().enumerate() {
            graph.declarations.entry(&field.decl.name.text).or_default().push(index);
            if let Some(below) = field.replaces {
                let (below, above) = (graph.field_node(below), graph.field_node(index));
                graph.standing[above] = graph.any_of(&[graph.standing[below], above]);
            }
        }
        graph
    }

    fn why_off(&self, node: &Node<'_>) -> Option<String> {
        let (needed, cause) = node.off?;
        Some(needed.map_or_else(|| self.causes[cause].clone(), |needed| because(needed, &self.causes[cause])))
    }

    fn field_node(&self, field: usize) -> usize {
        self.book.defs.len() + field
    }

    fn any_of(&mut self, inputs: &[usize]) -> usize {
        let node = self.nodes.len();
        self.nodes.push(Node { slack: inputs.len().saturating_sub(1), ..Node::default() });
        inputs.iter().for_each(|input| self.nodes[*input].users.push((node, None)));
        node
    }

    /// Gives whether there was a cause.
    fn switch_off(&mut self, node: usize, cause: Option<String>) -> bool {
        let Some(cause) = cause else { return false };
        self.nodes[node].off = Some((None, self.causes.len()));
        self.causes.push(cause);
        self.fallen.push(node);
        true
    }

    fn depend(&mut self, user: usize, name: &'a str, input: usize) {
        let users = &mut self.nodes[input].users;
        if users.last().is_none_or(|(last, _)| *last != user) {
            users.push((user, Some(name)));
        }
    }

    fn add_definitions(&mut self, amendments: &FxHashSet<DefId>) {
        let book = self.book;
        for chain in &book.scope.chains {
            for (place, id) in chain.iter().enumerate() {
                let (def, node) = (book.def(*id), id.0 as usize);
                if self.switch_off(node, book.section_off(def.section)) {
                    continue;
                }
                let replaces = place.checked_sub(1).map(|below| chain[below].0 as usize);
                let home = Home { node, book: def.book, kind: None, replaces };
                if amendments.contains(id) && !(def.name == WORLD && matches!(def.body, DefBody::Sheet(_))) {
                    self.add_need(home, Need::Base(&def.name));
                }
                match &def.body {
                    DefBody::Routine { routine, .. } => self.add_code(home, |needs| needs.routine(routine)),
                    DefBody::Constant(value) => self.add_code(home, |needs| needs.expr(value)),
                    DefBody::Table(table) => self.add_cells(home, table),
                    DefBody::Option { .. } | DefBody::Sheet(_) => {}
                }
            }
        }
        for (node, def) in book.defs.iter().enumerate().filter(|(node, _)| book.scope.chain_of[*node].is_none()) {
            self.switch_off(node, Some(format!("The definition of `{}` has a mistake.", def.name)));
        }
        for kind in self.plan.kinds.values() {
            if let Some((name, parent)) = kind.parent.and_then(|parent| self.plan.kinds.get_index(parent)) {
                self.depend(kind.defs[0].0 as usize, name, parent.defs[0].0 as usize);
            }
        }
    }

    fn add_cells(&mut self, home: Home, table: &Table) {
        for cell in table.rows.iter().flat_map(|row| &row.cells).filter(|cell| cell.text.contains('{')) {
            let Content::Template(pieces) = cell.content() else { continue };
            let mut needs = Needs::new(self.book, home.book);
            pieces.iter().for_each(|piece| {
                if let Piece::Code { expr, .. } = piece {
                    needs.expr(expr);
                }
            });
            for need in needs.found {
                if let Need::Name(name) | Need::Callee(name) = need {
                    self.add_definition_need(home, name);
                }
            }
        }
    }

    /// Gives the nodes of each field's choices and roll.
    fn add_fields(&mut self) -> Vec<[usize; 2]> {
        let (book, plan) = (self.book, self.plan);
        let mut extras = Vec::new();
        for (index, field) in plan.fields.iter().enumerate() {
            let (def, decl, node) = (book.def(field.def), field.decl, self.field_node(index));
            let replaces = field.replaces.map(|below| self.field_node(below));
            let home = Home { node, book: def.book, kind: Some(field.kind), replaces };
            let original = book.def(plan.fields[field.original].def);
            if !self.switch_off(node, book.section_off(def.section).or_else(|| book.section_off(original.section))) {
                self.depend(node, &def.name, field.def.0 as usize);
                self.add_code(home, |needs| {
                    decl.kind.iter().for_each(|kind| needs.type_name(kind));
                    match &decl.value {
                        Some(value) => needs.expr(value),
                        None => needs.found.push(Need::Base(&decl.name.text)),
                    }
                });
            }
            extras.push([&decl.choices, &decl.rolls].map(|extra| {
                let Some(expr) = extra else { return node };
                let node = self.any_of(&[]);
                self.add_code(Home { node, ..home }, |needs| needs.expr(expr));
                node
            }));
        }
        extras
    }

    fn add_expectations(&mut self) -> Vec<usize> {
        let book = self.book;
        let add = |expected: &'a super::Expected| {
            let node = self.any_of(&[]);
            if !self.switch_off(node, book.section_off(expected.section)) {
                let home = Home { node, book: expected.book, kind: None, replaces: None };
                self.add_code(home, |needs| needs.block(&expected.expectation.body));
            }
            node
        };
        book.expectations.iter().map(add).collect()
    }

    fn add_code(&mut self, home: Home, visit: impl FnOnce(&mut Needs<'a, 'a>)) {
        let mut needs = Needs::new(self.book, home.book);
        if let Some((kind, _)) = home.kind.and_then(|kind| self.plan.kinds.get_index(kind)) {
            needs.bind("self", Some(kind));
        }
        visit(&mut needs);
        needs.found.into_iter().for_each(|need| self.add_need(home, need));
    }

    fn add_need(&mut self, home: Home, need: Need<'a>) {
        let kinds = &self.plan.kinds;
        match need {
            Need::Name(name) if let Some(field) = home.kind.and_then(|kind| kinds[kind].fields.get(name)) => {
                self.depend(home.node, name, self.standing[self.field_node(*field)]);
            }
            Need::Name(WORLD) => {}
            Need::Name(name) | Need::Callee(name) => self.add_definition_need(home, name),
            Need::Base(name) => {
                home.replaces.into_iter().for_each(|below| self.depend(home.node, name, self.standing[below]))
            }
            Need::Sheet(name) => {
                kinds.get(name).into_iter().for_each(|kind| self.depend(home.node, name, kind.defs[0].0 as usize))
            }
            Need::Argument { callee, .. } if !kinds.contains_key(callee) => {}
            Need::Argument { callee, name } => self.add_need(home, Need::Field { of: Some(callee), name }),
            Need::Field { of, name } => {
                let kind = of.and_then(|kind| kinds.get_index_of(kind));
                match (self.field_choice(kind, name), kind) {
                    (Some(choice), Some(_)) => self.depend(home.node, name, choice),
                    (Some(choice), None) => self.loose_fields.push((home.node, name, choice)),
                    (None, _) => {}
                }
            }
            Need::RecordKey(name) => drop(self.record_keys.insert(name)),
        }
    }

    fn add_definition_need(&mut self, home: Home, name: &str) {
        let Some((name, binding)) = self.book.scope.find_with_name(name, home.book) else { return };
        let input = match binding {
            (_, Binding::Chain(chain)) if let Some(top) = self.book.scope.chains[*chain].last() => {
                self.standing[top.0 as usize]
            }
            (_, Binding::Unread) => self.unread,
            _ => return,
        };
        self.depend(home.node, name, input);
    }

    /// A node that is on while a sheet of this kind, or of one that extends it, may have the field.
    fn field_choice(&mut self, kind: Option<usize>, name: &'a str) -> Option<usize> {
        if let Some(choice) = self.field_choices.get(&(kind, name)) {
            return *choice;
        }
        let plan = self.plan;
        let extends = |kind, ancestor| plan.lineage(kind).any(|kind| kind == ancestor);
        let is_related = |owner| kind.is_none_or(|kind| extends(kind, owner) || extends(owner, kind));
        let fields = self.declarations.get(name)?.iter().filter(|field| is_related(plan.fields[**field].kind));
        let inputs: Vec<usize> = fields.map(|field| self.field_node(*field)).collect();
        let choice = (!inputs.is_empty()).then(|| self.any_of(&inputs));
        *self.field_choices.entry((kind, name)).or_insert(choice)
    }

    fn spread(&mut self) {
        for def in &self.book.defs {
            if let DefBody::Table(table) = &def.body {
                self.record_keys.extend(table.columns.iter().map(|column| column.name.as_str()));
            }
        }
        for (user, name, choice) in std::mem::take(&mut self.loose_fields) {
            if !self.record_keys.contains(name) {
                self.depend(user, name, choice);
            }
        }
        // In the order of falling, so that each reason is the most direct one.
        let mut next = 0;
        while let Some(&fallen) = self.fallen.get(next) {
            let cause = self.nodes[fallen].off.as_ref().map_or(0, |(_, cause)| *cause);
            for (user, needed) in std::mem::take(&mut self.nodes[fallen].users) {
                match &mut self.nodes[user] {
                    Node { off: Some(_), .. } => {}
                    Node { slack: 0, off, .. } => {
                        *off = Some((needed, cause));
                        self.fallen.push(user);
                    }
                    Node { slack, .. } => *slack -= 1,
                }
            }
            next += 1;
        }
    }
}
