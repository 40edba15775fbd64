//! What a player may run.

use houserule_rules::book::{Def, DefBody, Meaning};
use houserule_rules::names::as_words;
use houserule_rules::syntax::{ExprKind, Node, TypeName, parse_typed};
use houserule_rules::{SheetId, Value};

use crate::entry::Actor;
use crate::error::{Error, Result};
use crate::screen::sheets_in;
use crate::setup::PlayerId;
use crate::state::State;
use crate::task::{Request, Task};

/// Keeps one player from filling the table with runs that nobody finishes.
const OPEN_QUESTIONS_EACH: usize = 20;

impl State {
    /// Whether this person may act for a sheet: the referee for any, a player for their own and what those carry.
    pub fn may_act_for(&self, actor: Actor, sheet: SheetId) -> bool {
        let Actor::Player(player) = actor else { return true };
        let mut held = self.sheets_of(player);
        let mut seen = std::collections::BTreeSet::new();
        while let Some(id) = held.pop() {
            if seen.insert(id)
                && let Some(carried) = self.world.sheets.get(&id).and_then(|sheet| sheet.fields.get("carried"))
            {
                sheets_in(carried, &mut held);
            }
        }
        seen.contains(&sheet) && self.is_sheet_shared(sheet)
    }

    pub(crate) fn permit_run(&self, actor: Actor, request: &Request) -> Result<()> {
        let Actor::Player(player) = actor else { return Ok(()) };
        if !request.dice.is_empty() || request.modifier != 0 || request.secret {
            return Err(Error::forbidden("Only the referee can type in dice, add a modifier or roll in secret."));
        }
        if self.setup.waiting.iter().filter(|waiting| waiting.replay.actor == actor).count() >= OPEN_QUESTIONS_EACH {
            return Err(Error::refused(format!(
                "You have {OPEN_QUESTIONS_EACH} questions waiting, which is the limit. Answer or cancel one first."
            )));
        }
        self.permit_task(player, &request.task)
    }

    /// Refuses what would show a player something from a book that is not shared.
    pub fn permit_odds(&self, viewer: Actor, task: &Task) -> Result<()> {
        let Actor::Player(player) = viewer else { return Ok(()) };
        match task {
            // What could be typed can be asked for by name as well.
            Task::Call { name, .. } if self.is_open_to_players(&self.book.resolve(name, self.book.top())) => Ok(()),
            _ => self.permit_task(player, task),
        }
    }

    pub(crate) fn permit_task(&self, player: PlayerId, task: &Task) -> Result<()> {
        if !task.sheets().into_iter().all(|sheet| self.is_sheet_shared(sheet)) {
            return Err(Error::forbidden("There is no such sheet."));
        }
        let own = |sheet: Option<SheetId>| match sheet {
            Some(sheet) if self.may_act_for(Actor::Player(player), sheet) => Ok(()),
            _ => Err(Error::forbidden("You can only do that with your own sheets.")),
        };
        let shared = |is_shared: bool| match is_shared {
            true => Ok(()),
            false => Err(Error::forbidden("That is in rules that the referee has not shared.")),
        };
        match task {
            Task::Typed(text) => shared(self.may_type(text)),
            Task::Table(name) => shared(self.is_open_to_players(&self.book.resolve(name, self.book.top()))),
            Task::Field { sheet, field } => {
                own(Some(*sheet))?;
                match self.book.view_field(&self.world, *sheet, field) {
                    Some(view) if !view.is_secret => Ok(()),
                    _ => Err(crate::task::no_field(&self.world, *sheet, field)),
                }
            }
            Task::Call { name, arguments } => {
                let routine = match self.book.resolve(name, self.book.top()) {
                    Meaning::Def(id) => match &self.book.def(id).body {
                        DefBody::Routine { routine, for_players: true, .. } => Some(routine),
                        _ => None,
                    },
                    _ => None,
                };
                let routine =
                    routine.ok_or_else(|| Error::forbidden(format!("{} is not for players.", as_words(name))))?;
                let Some(first) = routine.parameters.first() else { return Ok(()) };
                let mut given = Vec::new();
                for (_, value) in arguments.iter().filter(|(name, _)| *name == first.name.text) {
                    sheets_in(value, &mut given);
                }
                if given.is_empty() && matches!(first.kind, Some(TypeName::Sheet(_))) {
                    return own(None);
                }
                given.into_iter().try_for_each(|sheet| own(Some(sheet)))
            }
        }
    }

    /// Dice, primitives and the players' world are always open. Names from the books are not.
    fn may_type(&self, text: &str) -> bool {
        let closed = |meaning: Meaning| !matches!(meaning, Meaning::Unknown) && !self.is_open_to_players(&meaning);
        let top = self.book.top();
        let Ok(block) = parse_typed(text, &mut Vec::new()) else {
            return !closed(self.book.table_by_heading(text.trim()));
        };
        let mut pending: Vec<Node<'_>> = block.statements.iter().map(Node::Statement).collect();
        let mut is_dice_alone = true;
        while let Some(node) = pending.pop() {
            node.push_children(&mut pending);
            let Node::Expr(expr) = node else { continue };
            let name = match &expr.kind {
                ExprKind::Name(name) => name,
                ExprKind::Call(call) if !call.base => &call.name.text,
                ExprKind::Call(_) | ExprKind::Base(_) => return false,
                ExprKind::Literal(Value::Text(_)) => &"".into(),
                _ => continue,
            };
            is_dice_alone = false;
            if closed(self.book.resolve(name, top)) {
                return false;
            }
        }
        let is_notation = is_dice_alone && houserule_rules::Formula::parse(text).is_ok();
        is_notation || !closed(self.book.table_by_heading(text.trim()))
    }

    /// Whether players may name this. A table needs only its own books. Code can reach into any layer, so it needs them all.
    pub fn is_open_to_players(&self, meaning: &Meaning) -> bool {
        let book = &self.book;
        let are_all_shared = || book.books.iter().all(|book| self.is_book_shared(&book.name));
        let Meaning::Def(id) = *meaning else { return are_all_shared() };
        let is_open = |def: &Def| !book.is_for_referee(def.section) && self.is_book_shared(&book.book(def.book).name);
        book.layers(book.def(id)).all(is_open) && (matches!(book.def(id).body, DefBody::Table(_)) || are_all_shared())
    }
}

/// Errors quote the books' lines, which are the referee's.
pub(crate) fn without_book_text<T>(viewer: Actor, result: Result<T>) -> Result<T> {
    match result {
        Err(Error::Rules { message, .. }) if !viewer.is_referee() => {
            Err(Error::Rules { marked: message.clone(), message })
        }
        other => other,
    }
}
