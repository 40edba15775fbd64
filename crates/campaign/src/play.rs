//! Running a task, taking it up again after a question, and journaling what came of it.

use std::sync::Arc;

use houserule_rules::Value;

use crate::campaign::{Campaign, Written};
use crate::chain::Row;
use crate::entry::{Account, Actor, By, Entry, EntryId, Kind, Workings};
use crate::error::{Error, Result};
use crate::setup::Arrangement;
use crate::state::{OpenQuestion, State};
use crate::task::Request;
use crate::tokens::random;
use crate::turn::{Played, Turn};
use crate::writer::{Draft, Openness, Writer};

/// What came of a run, as its actor may see it. A run that failed is an entry of [`Kind::Failed`].
#[derive(Clone, Debug)]
pub struct Receipt {
    pub entry: Entry,
    /// What the run is now waiting for.
    pub question: Option<OpenQuestion>,
    /// The request had been made before, and nothing was done this time.
    pub is_repeat: bool,
}

#[derive(Clone, Debug)]
pub enum Reply {
    /// As a person typed or picked it.
    Typed(String),
    /// Already read. From a player it must be one of the choices.
    Value(Value),
    Default,
    /// The default, here and for the rest of the run.
    Defaults,
}

impl Campaign {
    /// Runs a task on dice from the system's randomness, and journals it however it ends. The one exception is
    /// a run that fails before any die is rolled, which is an error.
    pub fn run(&self, by: &By, request: &Request) -> Result<Receipt> {
        self.take_turn(by, |turn| turn.start(request))
    }

    /// Runs a task up to `times` times in one transaction, stopping after any run that is not finished. Gives their entries' ids.
    pub fn run_times(&self, request: &Request, times: u32) -> Result<std::ops::RangeInclusive<EntryId>> {
        let mut first = 0;
        let last = self.rule(&By::REFEREE, |writer| {
            first = writer.start(request)?;
            let mut last = first;
            while last - first + 1 < times && matches!(Row::get(writer.sql, last)?.kind()?, Kind::Roll | Kind::Action) {
                last = writer.start(request)?;
            }
            Ok(last)
        })?;
        Ok(first..=last.id)
    }

    /// Replays the waiting run on the sheets as they now are, with the same dice, and gives it this answer.
    pub fn answer(&self, by: &By, question: EntryId, reply: &Reply) -> Result<Receipt> {
        self.answer_with_dice(by, question, reply, &[])
    }

    /// [`Campaign::answer`], with the referee's real dice for what is rolled next.
    pub fn answer_with_dice(&self, by: &By, question: EntryId, reply: &Reply, dice: &[i64]) -> Result<Receipt> {
        self.take_turn(by, |turn| turn.answer(question, reply, dice))
    }

    /// A run can be long, so it is made before the file is locked. If the game has moved on meanwhile, it is made again on the same dice.
    fn take_turn(&self, by: &By, play: impl Fn(Turn<'_>) -> Result<Played>) -> Result<Receipt> {
        let (seen, actor, key) = (self.state()?, by.actor, random()?);
        let ahead = play(Turn { state: &seen, actor, key });
        let Written { entry, state, is_repeat } = self.write(by, |writer| {
            let mut played = ahead?;
            if !writer.state.plays_like(&seen) {
                played = play(Turn { state: &writer.state, actor, key })?;
            }
            writer.record(played)
        })?;
        Ok(Receipt { question: state.question(actor, entry.id), entry, is_repeat })
    }

    /// Gives up a waiting run. Its dice stay in the journal, and no sheet changes. Players may cancel their own.
    pub fn cancel(&self, by: &By, question: EntryId) -> Result<Entry> {
        let written = self.write(by, |writer| {
            let began = writer.state.waiting(by.actor, question)?.replay.actor;
            if !by.actor.is_referee() && began != by.actor {
                return Err(Error::forbidden("Only whoever began this, or the referee, can cancel it."));
            }
            writer.abandon(question, Kind::Cancelled, None)
        });
        Ok(written?.entry)
    }
}

impl State {
    /// Whether only plain rolls lie between the two.
    fn plays_like(&self, other: &State) -> bool {
        Arc::ptr_eq(&self.book, &other.book) && Arc::ptr_eq(&self.world, &other.world) && self.setup == other.setup
    }
}

impl Writer<'_> {
    fn start(&mut self, request: &Request) -> Result<EntryId> {
        let played = Turn { state: &self.state, actor: Actor::Referee, key: random()? }.start(request)?;
        self.record(played)
    }

    fn record(&mut self, played: Played) -> Result<EntryId> {
        const MISFIT: &str =
            "The sheets or rules changed while this was waiting, and its dice no longer fit. Run it afresh.";
        let mut draft = match played {
            Played::Entry(draft) => *draft,
            Played::Misfit(asked) => return self.abandon(asked, Kind::Failed, Some(MISFIT)),
        };
        for arrangement in &mut draft.workings.arrangements {
            // A question goes by its entry's number, and other rolls may have come first.
            if let Arrangement::Asked(waiting) = arrangement {
                waiting.id = self.next_id();
            }
        }
        self.append(draft)
    }

    /// Closes a question with an entry that repeats its dice, as openly as they were first shown.
    fn abandon(&mut self, asked: EntryId, kind: Kind, why: Option<&str>) -> Result<EntryId> {
        let row = Row::get(self.sql, asked)?;
        let shown = row.shown()?;
        let title = (shown.kind != Kind::Secret).then_some(shown.account.title);
        let openness = if shown.is_secret { Openness::Veiled { title } } else { Openness::Open };
        let account = Account { asks: None, said: Vec::new(), error: why.map(str::to_owned), ..row.account()? };
        let draft = Draft { kind, about: Some(asked), account, workings: Workings::default(), openness };
        self.append(draft.arranging(Arrangement::Closed(asked)))
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use houserule_rules::book::MemoryLibrary;

    use super::*;

    /// Runs `text`, and `meanwhile` before that is journaled. Gives the first face of each try too.
    fn overtaken(text: &str, meanwhile: &str) -> (Receipt, Vec<i64>) {
        let folder = tempfile::tempdir().unwrap();
        let book = MemoryLibrary::default().with("ours", "").load("ours");
        let campaign = Campaign::create(folder.path().join("ours.campaign"), book).unwrap();
        let faces = RefCell::new(Vec::new());
        let receipt = campaign.take_turn(&By::REFEREE, |turn| {
            if faces.borrow().is_empty() {
                campaign.run(&By::REFEREE, &Request::typed(meanwhile))?;
            }
            let played = turn.start(&Request::typed(text))?;
            let Played::Entry(draft) = &played else { panic!("nothing was waiting") };
            faces.borrow_mut().push(draft.account.dice[0].face);
            Ok(played)
        });
        (receipt.unwrap(), faces.into_inner())
    }

    #[test]
    fn a_run_under_way_holds_up_no_roll() {
        let (Receipt { entry, question, .. }, tries) = overtaken("ask \"How many?\" default d6", "d20");
        assert_eq!((entry.id, question.map(|question| question.id), tries.len()), (3, Some(3), 1));
    }

    #[test]
    fn a_run_that_a_change_overtakes_is_made_again_on_the_same_dice() {
        let (Receipt { entry, .. }, tries) = overtaken("now + d1000000000", "advance 5");
        assert_eq!((entry.account.value, tries[1]), (Value::Int(5 + tries[0]), tries[0]));
    }
}
