//! Working out one request's run, and how much of it players see. Nothing here touches the file.

use houserule_rules::names::counted;
use houserule_rules::{Line, Outcome, Program, Question, Run, StepKind, Value, World};

use crate::entry::{Account, Actor, EntryId, Kind, Workings};
use crate::error::{Error, Result};
use crate::play::Reply;
use crate::replay::{DiceKey, Replay};
use crate::setup::{Arrangement, Waiting};
use crate::state::State;
use crate::task::{Request, Task};
use crate::writer::{Draft, Openness};

/// A whole fight can take many thousands of lines to explain. Its dice are all kept.
const EXPLANATION_LINES: usize = 2_000;
/// These keep what a player types from filling the referee's disk.
const PLAYERS_DICE: usize = 1_000;
const PLAYERS_RESULT: usize = 10_000;
/// A loop with no exit rolls a million dice before it fails, and none of them decided anything.
const DICE_OF_A_FAILURE: usize = 10_000;
/// Each default replays the run, so a rule that asks without end must stop somewhere.
const MOST_DEFAULTS: usize = 500;

#[derive(Clone, Copy)]
pub(crate) struct Turn<'a> {
    pub state: &'a State,
    pub actor: Actor,
    pub key: DiceKey,
}

/// What a turn leaves to be journaled.
pub(crate) enum Played {
    Entry(Box<Draft>),
    /// This question's run now rolls other kinds of dice than those that it has.
    Misfit(EntryId),
}

/// A run, put into words.
struct Told {
    run: Run,
    kind: Kind,
    account: Account,
    explanation: Vec<Line>,
}

impl Turn<'_> {
    pub fn start(self, request: &Request) -> Result<Played> {
        self.state.permit_run(self.actor, request)?;
        self.play(Replay::new(self.actor, request), None, request.take_defaults)
    }

    pub fn answer(self, question: EntryId, reply: &Reply, dice: &[i64]) -> Result<Played> {
        let Turn { state, actor, .. } = self;
        let waiting = state.waiting(actor, question)?;
        if !actor.is_referee() && state.asked_of(waiting.replay.actor, &waiting.question) != actor {
            return Err(Error::forbidden("That question is for someone else to answer."));
        }
        if !actor.is_referee() && !dice.is_empty() {
            return Err(Error::forbidden("Only the referee can type in dice."));
        }
        let answer = self.read_reply(&waiting.question, reply)?;
        let mut replay = waiting.replay.clone();
        replay.type_in(dice);
        self.play(replay, Some((waiting, answer)), matches!(reply, Reply::Defaults))
    }

    fn read_reply(self, question: &Question, reply: &Reply) -> Result<Value> {
        let Turn { state, actor, .. } = self;
        match reply {
            Reply::Typed(typed) => {
                // The book may offer a player a choice among sheets that are otherwise hidden.
                let world = if question.choices.is_empty() { state.world_for(actor) } else { state.world.clone() };
                state.book.read_answer(typed, question, &world).map_err(Error::Refused)
            }
            Reply::Value(value) if question.choices.contains(value) => Ok(value.clone()),
            Reply::Value(value) if question.choices.is_empty() && actor.is_referee() => Ok(value.clone()),
            Reply::Value(_) => Err(Error::refused("That is not one of the choices.")),
            Reply::Default | Reply::Defaults => (question.default.clone())
                .ok_or_else(|| Error::refused("This is a blank, which has no default. Give it a value.")),
        }
    }

    fn play(self, mut replay: Replay, resumed: Option<(&Waiting, Value)>, take_defaults: bool) -> Result<Played> {
        let (state, task) = (self.state, replay.task.clone());
        let asked = resumed.as_ref().map(|(waiting, _)| waiting.id);
        if let (Some(_), Actor::Player(player)) = (asked, replay.actor) {
            state.permit_task(player, &task)?;
        }
        let is_players_own_code = !replay.actor.is_referee() && matches!(task, Task::Typed(_) | Task::Table(_));
        let world = state.world_for(if is_players_own_code { replay.actor } else { Actor::Referee });
        let told = task.with_program(&state.book, &world, |program| {
            if is_players_own_code && program.may_change_world() {
                return Err(Error::forbidden("Players change their sheets only through the actions on them."));
            }
            if let Some((waiting, answer)) = resumed {
                replay.give(&waiting.question.prompt, answer, &world);
                if state.head != waiting.id {
                    replay.check_answers(program, self.key);
                }
            }
            let run = self.run_on(program, &mut replay, take_defaults, &world);
            Ok(Told::new(run, program, &replay, &world))
        })?;
        let run = &told.run;
        if let (Some(asked), false) = (asked, replay.keeps_its_dice(run)) {
            return Ok(Played::Misfit(asked));
        }
        if is_players_own_code && run.touched_secret {
            return Err(Error::forbidden("That needs something that only the referee knows."));
        }
        let result_length = told.account.result.as_ref().map_or(0, String::len);
        if is_players_own_code && (run.dice.len() > PLAYERS_DICE || result_length > PLAYERS_RESULT) {
            return Err(Error::refused(
                "That is too much to journal: a player's roll may have 1,000 dice, and a result of 10,000 letters.",
            ));
        }
        let is_veiled = replay.secret || !self.is_in_the_open(&told, &replay, is_players_own_code);
        self.refuse_unrolled(run, &replay, asked.is_some(), is_veiled)?;
        let draft = self.draft(told, replay, is_veiled);
        Ok(Played::Entry(Box::new(match asked {
            Some(asked) => draft.about(asked).arranging(Arrangement::Closed(asked)),
            None => draft,
        })))
    }

    /// Runs to the end, or to a question that a person must answer.
    fn run_on(self, program: &Program<'_>, replay: &mut Replay, defaults: bool, world: &World) -> Run {
        if defaults && self.actor.is_referee() {
            let run = replay.run(program, self.key, true);
            if matches!(run.outcome, Outcome::Done(_)) {
                for step in &run.trace {
                    if let StepKind::Answer { prompt, answer, is_default: true } = &step.kind {
                        replay.give(prompt, answer.clone(), world);
                    }
                }
                return run;
            }
        }
        let mut taken = 0;
        loop {
            let run = replay.run(program, self.key, false);
            match &run.outcome {
                Outcome::Asks(question @ Question { default: Some(default), refusal: None, .. })
                    if defaults
                        && taken < MOST_DEFAULTS
                        && (self.actor.is_referee() || self.state.asked_of(replay.actor, question) == self.actor) =>
                {
                    replay.give(&question.prompt, default.clone(), world);
                    taken += 1;
                }
                _ => return run,
            }
        }
    }

    /// Turns slips into errors that leave no entry, where no die would be lost by it.
    fn refuse_unrolled(self, run: &Run, replay: &Replay, is_resumed: bool, is_veiled: bool) -> Result<()> {
        let has_fresh_dice = run.dice.len() > replay.faces.len();
        let has_spare_dice = replay.typed.last().is_some_and(|last| *last >= run.dice.len().max(replay.sides.len()));
        match &run.outcome {
            Outcome::Asks(Question { refusal: Some(refusal), .. }) if !has_fresh_dice => Err(Error::refused(refusal)),
            Outcome::Done(_) if has_spare_dice && !is_resumed => Err(Error::refused(format!(
                "That rolls {} of the {} dice given, so nothing was done.",
                run.dice.len(),
                replay.faces.len()
            ))),
            Outcome::Failed(fault) if !has_fresh_dice && run.failed_event.is_none() => {
                let may_hear_why = self.actor.is_referee() || !is_veiled;
                let is_slip = if is_resumed { has_spare_dice } else { run.dice.is_empty() || has_spare_dice };
                if is_slip && may_hear_why {
                    return Err(Error::rules(std::slice::from_ref(fault), &self.state.book, replay.task.typed_text()));
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// A run is open if it touched no secret and reads the same without the hidden sheets.
    fn is_in_the_open(self, told: &Told, replay: &Replay, is_on_players_world: bool) -> bool {
        let (run, state) = (&told.run, self.state);
        if run.touched_secret || run.said.iter().any(|said| said.secret) || run.dice.iter().any(|die| die.secret) {
            return false;
        }
        // Until the referee's action is done there is no telling whether its dice are for hidden sheets.
        let is_unfinished = match &run.outcome {
            Outcome::Done(_) => false,
            Outcome::Asks(question) => state.asked_of(replay.actor, question).is_referee(),
            Outcome::Failed(_) => true,
        };
        if is_unfinished && replay.actor.is_referee() {
            return false;
        }
        let Some(world) = state.screen().without_hidden_sheets().filter(|_| !is_on_players_world) else { return true };
        let without = (replay.task).with_program(&state.book, &world, |program| {
            Ok(Told::new(replay.run(program, self.key, false), program, replay, &world))
        });
        without.is_ok_and(|without| {
            !without.run.touched_secret && without.account == told.account && without.explanation == told.explanation
        })
    }

    fn draft(self, told: Told, mut replay: Replay, is_veiled: bool) -> Draft {
        let Told { run, kind, mut account, explanation } = told;
        account.said.iter_mut().for_each(|said| said.secret |= replay.secret);
        let title = (!replay.actor.is_referee()).then(|| account.title.clone());
        let openness = if is_veiled { Openness::Veiled { title } } else { Openness::Open };
        let mut workings =
            Workings { explanation, answers: replay.answers.clone(), changes: run.changes, ..Workings::default() };
        match run.outcome {
            Outcome::Done(_) => {}
            Outcome::Asks(mut question) => {
                if question.refusal.take().is_some() {
                    replay.answers.pop();
                }
                let known = replay.faces.len();
                replay.faces.extend(run.dice.iter().skip(known).map(|die| die.face));
                replay.sides.extend(run.dice.iter().skip(replay.sides.len()).map(|die| die.sides));
                let waiting = Waiting { id: self.state.head + 1, replay, question };
                workings.arrangements.push(Arrangement::Asked(Box::new(waiting)));
            }
            Outcome::Failed(fault) => {
                workings.marked_error = Some(fault.render(&self.state.book.sources, replay.task.typed_text(), false));
                let stuck = run.failed_event.filter(|event| self.state.world.schedule.contains(event));
                workings.arrangements.extend(stuck.map(Arrangement::Stuck));
            }
        }
        Draft { kind, about: None, account, workings, openness }
    }
}

impl Told {
    fn new(run: Run, program: &Program<'_>, replay: &Replay, world: &World) -> Told {
        let mut account = Account {
            title: replay.task.title(world),
            dice: run.dice.clone(),
            typed_dice: replay.typed.iter().copied().filter(|place| *place < run.dice.len()).collect(),
            modifier: replay.modifier,
            said: run.said.clone(),
            ..Account::default()
        };
        let kind = match &run.outcome {
            Outcome::Done(value) => {
                let after = world.after(&run.changes);
                let name_of = |id| if after.sheets.contains_key(&id) { &after } else { world }.name_of(id);
                account.result = (*value != Value::None).then(|| value.show(&name_of));
                account.value = value.clone();
                // A roll can change a sheet too, by the answer to a field that was not set.
                if program.may_change_world() || !run.changes.is_empty() { Kind::Action } else { Kind::Roll }
            }
            Outcome::Asks(question) => {
                account.asks = Some(question.prompt.clone());
                Kind::Question
            }
            Outcome::Failed(fault) => {
                (account.error, account.said) = (Some(fault.to_string()), Vec::new());
                account.dice.truncate(DICE_OF_A_FAILURE);
                Kind::Failed
            }
        };
        let mut explanation = program.explain(&run);
        if explanation.len() > EXPLANATION_LINES {
            let text = format!("… and {}", counted(explanation.len() - EXPLANATION_LINES, "more step"));
            explanation.truncate(EXPLANATION_LINES);
            explanation.push(Line { depth: 0, text, place: None });
        }
        Told { run, kind, account, explanation }
    }
}
