//! The campaign at one moment, as one side of the screen sees it. A player's scene reads only the players' world.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

use houserule_campaign::{Actor, Campaign, Entry, EntryId, Filter, Result, State};
use houserule_rules::book::{BookId, SectionId};
use houserule_rules::syntax::Expr;
use houserule_rules::{FieldView, Goal, Outcome, Rng, Rulebook, Run, Script, SheetId, Text, Value, World};

use crate::actions::{self, Action};
use crate::lock;

/// The entries beside each page.
const LATEST_ENTRIES: u32 = 14;

pub(crate) type Arguments = Vec<(Text, Value)>;

pub(crate) struct Scene {
    pub state: Arc<State>,
    pub book: Arc<Rulebook>,
    pub world: Arc<World>,
    /// The referee, or any one of the players: they all see the same.
    side: Actor,
    views: Memo<SheetId, Arc<[FieldView]>>,
    fields: Memo<(SheetId, &'static str), Value>,
    calls: Memo<(&'static str, Arguments), Value>,
    kinds: Memo<Text, Vec<SheetId>>,
    entries: Memo<EntryId, Option<Arc<Entry>>>,
    actions: OnceLock<Vec<Action>>,
    latest: OnceLock<Vec<Entry>>,
    undoable: OnceLock<Option<Entry>>,
}

struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Memo(Mutex::default())
    }

    /// The lock is held meanwhile: after a change every page asks for the same things at once.
    fn get(&self, key: K, work: impl FnOnce(&K) -> V) -> V {
        lock(&self.0).entry(key).or_insert_with_key(work).clone()
    }
}

impl Scene {
    pub fn new(state: Arc<State>, side: Actor) -> Scene {
        Scene {
            book: state.book.clone(),
            world: state.world_for(side),
            state,
            side,
            views: Memo::new(),
            fields: Memo::new(),
            calls: Memo::new(),
            kinds: Memo::new(),
            entries: Memo::new(),
            actions: OnceLock::new(),
            latest: OnceLock::new(),
            undoable: OnceLock::new(),
        }
    }

    pub fn view(&self, sheet: SheetId) -> Arc<[FieldView]> {
        self.views.get(sheet, |_| self.state.view(self.side, sheet).into())
    }

    /// One of core's fields. It is `none` if it is missing, faulty or not for these eyes.
    pub fn field(&self, sheet: SheetId, name: &'static str) -> Value {
        self.fields.get((sheet, name), |_| {
            let view = self.book.view_field(&self.world, sheet, name);
            let seen = view.filter(|view| self.side.is_referee() || !view.is_secret);
            seen.and_then(|view| view.value.ok()).unwrap_or_default()
        })
    }

    pub fn is_yes(&self, sheet: SheetId, name: &'static str) -> bool {
        self.field(sheet, name) == Value::Bool(true)
    }

    /// A field in words.
    pub fn text(&self, sheet: SheetId, name: &'static str) -> String {
        self.words(&self.field(sheet, name))
    }

    /// What one of core's rules gives, or `none` if it fails, rolls or asks.
    pub fn call(&self, name: &'static str, arguments: Arguments) -> Value {
        self.calls
            .get((name, arguments), |(_, arguments)| self.settle(Goal::Call { name, arguments }).unwrap_or_default())
    }

    /// The value of a default or a list of choices, if it has one without rolling or asking.
    pub fn evaluate(&self, expr: &Expr, home: BookId, bindings: &[(Text, Value)]) -> Option<Value> {
        self.settle(Goal::Code { expr, home, bindings, rolled: false })
    }

    pub fn settle(&self, goal: Goal<'_>) -> Option<Value> {
        let script = Script { for_player: !self.side.is_referee(), ..Script::default() };
        if let Outcome::Done(value) = self.rehearse(goal, script)?.outcome { Some(value) } else { None }
    }

    /// Why a call would fail before any die is rolled or question asked.
    pub fn refusal(&self, name: &str, arguments: &[(Text, Value)]) -> Option<String> {
        // A page must not wait long on an action that never finishes.
        let script = Script { rng: Some(&mut Rng::from_seed(0)), for_player: true, ..Script::default() };
        let run = self.rehearse(Goal::Call { name, arguments }, script)?;
        match run.outcome {
            Outcome::Failed(fault) if run.dice.is_empty() => Some(fault.message),
            _ => None,
        }
    }

    /// A run that changes nothing, if this side may know how it went.
    fn rehearse(&self, goal: Goal<'_>, script: Script<'_>) -> Option<Run> {
        let run = self.book.compile(goal, &self.world).ok()?.run(Script { untraced: true, ..script });
        (self.side.is_referee() || !run.touched_secret).then_some(run)
    }

    pub fn exists(&self, sheet: SheetId) -> bool {
        self.world.sheets.contains_key(&sheet)
    }

    /// The sheets that a value is or lists, leaving out any that are gone.
    pub fn sheets_in(&self, value: &Value) -> Vec<SheetId> {
        let listed = std::iter::once(value).chain(value.parts());
        listed.filter_map(Value::as_sheet).filter(|sheet| self.exists(*sheet)).collect()
    }

    pub fn linked(&self, sheet: SheetId, field: &'static str) -> Vec<SheetId> {
        self.sheets_in(&self.field(sheet, field))
    }

    /// The creature that has an item, through whatever it is packed in, or that bears an effect.
    pub fn bearer(&self, sheet: SheetId) -> Option<SheetId> {
        let holders = std::iter::successors(Some(sheet), |held| {
            self.linked(*held, "holder").pop().or_else(|| self.linked(*held, "bearer").pop())
        });
        // A book could pack two things inside each other.
        holders.take(32).find(|holder| self.is_a(*holder, "creature"))
    }

    /// Whether a sheet is of this kind, or of one that extends it.
    pub fn is_a(&self, sheet: SheetId, kind: &str) -> bool {
        self.world.sheets.get(&sheet).is_some_and(|sheet| self.book.is_a(&sheet.kind, kind))
    }

    /// Oldest first.
    pub fn all(&self, kind: &str) -> Vec<SheetId> {
        self.kinds
            .get(kind.into(), |_| self.world.sheets.keys().copied().filter(|sheet| self.is_a(*sheet, kind)).collect())
    }

    pub fn kind_of(&self, sheet: SheetId) -> &str {
        self.world.sheets.get(&sheet).map_or("", |sheet| &sheet.kind)
    }

    pub fn name(&self, sheet: SheetId) -> String {
        if sheet == SheetId::WORLD { "The world".to_owned() } else { self.world.name_of(sheet) }
    }

    pub fn words(&self, value: &Value) -> String {
        value.show(&|sheet| self.name(sheet))
    }

    pub fn duration(&self, seconds: Value) -> String {
        self.words(&self.call("time_text", vec![("seconds".into(), seconds)]))
    }

    /// The encounter that is under way.
    pub fn encounter(&self) -> Option<SheetId> {
        self.linked(SheetId::WORLD, "battle").pop().filter(|battle| !self.is_yes(*battle, "over"))
    }

    pub fn section_title(&self, section: SectionId) -> &str {
        &self.book.written(section).title
    }

    /// Whether `core` declares this section.
    pub fn is_core(&self, section: SectionId) -> bool {
        self.book.section(section).book == BookId(0)
    }

    /// The actions that this side may run, in the books' order.
    pub fn actions(&self) -> &[Action] {
        self.actions.get_or_init(|| actions::offered(&self.book, self.side))
    }

    pub fn action(&self, name: &str) -> Option<&Action> {
        self.actions().iter().find(|action| action.name() == name)
    }

    /// Newest first.
    pub fn latest(&self, campaign: &Campaign) -> Result<&[Entry]> {
        let filter = Filter { before: Some(self.state.head + 1), limit: LATEST_ENTRIES, ..Filter::default() };
        once(&self.latest, || campaign.entries(self.side, &filter)).map(Vec::as_slice)
    }

    pub fn entry(&self, campaign: &Campaign, id: EntryId) -> Option<Arc<Entry>> {
        self.entries.get(id, |_| campaign.entry(self.side, id).ok().map(Arc::new))
    }

    /// What the referee's Undo button would take back.
    pub fn undoable(&self, campaign: &Campaign) -> Result<Option<&Entry>> {
        once(&self.undoable, || if self.side.is_referee() { campaign.latest_undoable() } else { Ok(None) })
            .map(Option::as_ref)
    }
}

fn once<T>(cell: &OnceLock<T>, work: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => work().map(|made| cell.get_or_init(|| made)),
    }
}
