//! Running a task, and taking it up again after a question.

use houserule_rules::{Line, Outcome, Program, Question, Rng, Run, Script, StepKind, Value, World};

use crate::campaign::{Campaign, Written};
use crate::chain::{Row, random};
use crate::entry::{Account, Actor, Answered, By, Entry, EntryId, Kind, Workings};
use crate::error::{Error, Result};
use crate::setup::{Arrangement, Replay, Waiting};
use crate::state::{OpenQuestion, State};
use crate::task::{Request, Task};
use crate::writer::{Draft, Openness, Writer};

/// A whole fight can take many thousands of lines to explain. Its dice are all kept.
const EXPLANATION_LINES: usize = 2_000;
/// These keep what a player types from filling the referee's disk.
const PLAYERS_DICE: usize = 1_000;
const PLAYERS_RESULT: usize = 10_000;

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
        self.write(by, |writer| writer.start(request)).map(|written| receipt(by, written))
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
        let written = self.write(by, |writer| {
            let state = writer.state.clone();
            let waiting = state.waiting(by.actor, question)?;
            if !by.actor.is_referee() && state.asked_of(waiting.replay.actor, &waiting.question) != by.actor {
                return Err(Error::forbidden("That question is for someone else to answer."));
            }
            if !by.actor.is_referee() && !dice.is_empty() {
                return Err(Error::forbidden("Only the referee can type in dice."));
            }
            let answer = state.read_reply(by.actor, &waiting.question, reply)?;
            let mut replay = waiting.replay.clone();
            replay.type_in(dice);
            writer.play(replay, Some((waiting, answer)), matches!(reply, Reply::Defaults))
        });
        written.map(|written| receipt(by, written))
    }

    /// Gives up a waiting run. Its dice stay in the journal, and no sheet changes. Players may cancel their own.
    pub fn cancel(&self, by: &By, question: EntryId) -> Result<Entry> {
        let written = self.write(by, |writer| {
            if !by.actor.is_referee() && writer.state.waiting(by.actor, question)?.replay.actor != by.actor {
                return Err(Error::forbidden("Only whoever began this, or the referee, can cancel it."));
            }
            writer.state.waiting(by.actor, question)?;
            writer.abandon(question, Kind::Cancelled, None)
        });
        Ok(written?.entry)
    }
}

fn receipt(by: &By, Written { entry, state, is_repeat }: Written) -> Receipt {
    Receipt { question: state.question(by.actor, entry.id), entry, is_repeat }
}

impl State {
    fn waiting(&self, viewer: Actor, id: EntryId) -> Result<&Waiting> {
        (self.setup.waiting.iter().find(|waiting| waiting.id == id && self.question(viewer, id).is_some()))
            .ok_or_else(|| Error::refused(format!("No question {id} is waiting. It may have been answered already.")))
    }

    fn read_reply(&self, actor: Actor, question: &Question, reply: &Reply) -> Result<Value> {
        match reply {
            Reply::Typed(typed) => {
                // The book may offer a player a choice among sheets that are otherwise hidden.
                let world = if question.choices.is_empty() { self.world_for(actor) } else { self.world.clone() };
                self.book.read_answer(typed, question, &world).map_err(Error::Refused)
            }
            Reply::Value(value) if question.choices.contains(value) => Ok(value.clone()),
            Reply::Value(value) if question.choices.is_empty() && actor.is_referee() => Ok(value.clone()),
            Reply::Value(_) => Err(Error::refused("That is not one of the choices.")),
            Reply::Default | Reply::Defaults => (question.default.clone())
                .ok_or_else(|| Error::refused("This is a blank, which has no default. Give it a value.")),
        }
    }
}

impl Replay {
    /// They take the place of any that were typed in earlier and are still unused.
    fn type_in(&mut self, dice: &[i64]) {
        if !dice.is_empty() {
            self.faces.truncate(self.sides.len());
            self.typed.retain(|place| *place < self.sides.len());
        }
        self.typed.extend(self.faces.len()..self.faces.len() + dice.len());
        self.faces.extend(dice);
    }

    /// The same key gives the same fresh dice, however often the run is tried within one request.
    fn run(&self, program: &Program<'_>, key: [u8; 32], unattended: bool) -> Run {
        let answers: Vec<Value> = self.answers.iter().map(|answered| answered.answer.clone()).collect();
        program.run(Script {
            faces: &self.faces,
            rng: Some(&mut Rng::from_key(key)),
            answers: &answers,
            unattended,
            modifier: self.modifier,
            for_player: !self.actor.is_referee(),
            untraced: false,
        })
    }

    /// Whether a run gives each die that was already rolled to a die of the same size.
    fn keeps_its_dice(&self, run: &Run) -> bool {
        let agree = run.dice.iter().zip(&self.sides).all(|(die, sides)| die.sides == *sides);
        agree && (run.dice.len() >= self.sides.len() || !matches!(run.outcome, Outcome::Failed(_)))
    }

    fn give(&mut self, question: &Question, answer: Value, world: &World) {
        let words = answer.show(&|id| world.name_of(id));
        self.answers.push(Answered { prompt: question.prompt.clone(), answer, words });
    }

    /// Keeps the answers for as long as the run still asks what they answered, so that none goes to another question.
    fn check_answers(&mut self, program: &Program<'_>, key: [u8; 32]) {
        for answered in std::mem::take(&mut self.answers) {
            let Outcome::Asks(question) = self.run(program, key, false).outcome else { break };
            let is_offered = question.choices.is_empty() || question.choices.contains(&answered.answer);
            if question.prompt != answered.prompt || !is_offered {
                break;
            }
            self.answers.push(answered);
        }
    }
}

/// How one request's run went.
struct Played {
    run: Run,
    kind: Kind,
    account: Account,
    explanation: Vec<Line>,
}

impl Writer<'_> {
    fn start(&mut self, request: &Request) -> Result<EntryId> {
        self.state.permit_run(self.actor, request)?;
        let mut replay = Replay {
            actor: self.actor,
            task: request.task.clone(),
            faces: Vec::new(),
            sides: Vec::new(),
            typed: Vec::new(),
            answers: Vec::new(),
            modifier: request.modifier,
            secret: request.secret,
        };
        replay.type_in(&request.dice);
        self.play(replay, None, request.take_defaults)
    }

    fn play(&mut self, mut replay: Replay, resumed: Option<(&Waiting, Value)>, take_defaults: bool) -> Result<EntryId> {
        let (state, key, task) = (self.state.clone(), random()?, replay.task.clone());
        let asked = resumed.as_ref().map(|(waiting, _)| waiting.id);
        if let (Some(_), Actor::Player(player)) = (asked, replay.actor) {
            state.permit_task(player, &task)?;
        }
        let is_players_own_code = !replay.actor.is_referee() && matches!(task, Task::Typed(_) | Task::Table(_));
        let world = state.world_for(if is_players_own_code { replay.actor } else { Actor::Referee });
        let played = task.with_program(&state.book, &world, |program| {
            if is_players_own_code && program.may_change_world() {
                return Err(Error::forbidden("Players change their sheets only through the actions on them."));
            }
            if let Some((waiting, answer)) = resumed {
                replay.give(&waiting.question, answer, &world);
                if state.head != waiting.id {
                    replay.check_answers(program, key);
                }
            }
            let run = self.run_on(program, &mut replay, key, take_defaults, &world);
            Ok(Played::new(run, program, &replay, &world))
        })?;
        let run = &played.run;
        if let (Some(asked), false) = (asked, replay.keeps_its_dice(run)) {
            let why = "The sheets or rules changed while this was waiting, and its dice no longer fit. Run it afresh.";
            return self.abandon(asked, Kind::Failed, Some(why));
        }
        if is_players_own_code && run.touched_secret {
            return Err(Error::forbidden("That needs something that only the referee knows."));
        }
        let result_length = played.account.result.as_ref().map_or(0, String::len);
        if is_players_own_code && (run.dice.len() > PLAYERS_DICE || result_length > PLAYERS_RESULT) {
            return Err(Error::refused(
                "That is too much to journal: a player's roll may have 1,000 dice, and a result of 10,000 letters.",
            ));
        }
        let is_veiled = replay.secret || !self.is_in_the_open(&played, &replay, key, is_players_own_code);
        self.refuse_unrolled(run, &replay, asked.is_some(), is_veiled)?;
        let draft = self.draft(played, replay, is_veiled);
        self.append(match asked {
            Some(asked) => draft.about(asked).arranging(Arrangement::Closed(asked)),
            None => draft,
        })
    }

    /// Runs to the end, or to a question that a person must answer.
    fn run_on(&self, program: &Program<'_>, replay: &mut Replay, key: [u8; 32], defaults: bool, world: &World) -> Run {
        if defaults && self.actor.is_referee() {
            let run = replay.run(program, key, true);
            if matches!(run.outcome, Outcome::Done(_)) {
                for step in &run.trace {
                    if let StepKind::Answer { prompt, answer, is_default: true } = &step.kind {
                        let words = answer.show(&|id| world.name_of(id));
                        replay.answers.push(Answered { prompt: prompt.clone(), answer: answer.clone(), words });
                    }
                }
                return run;
            }
        }
        // Each default replays the run, so a rule that asks without end must stop somewhere.
        const MOST_DEFAULTS: usize = 500;
        let mut taken = 0;
        loop {
            let run = replay.run(program, key, false);
            match &run.outcome {
                Outcome::Asks(question @ Question { default: Some(default), refusal: None, .. })
                    if defaults
                        && taken < MOST_DEFAULTS
                        && (self.actor.is_referee() || self.state.asked_of(replay.actor, question) == self.actor) =>
                {
                    replay.give(question, default.clone(), world);
                    taken += 1;
                }
                _ => return run,
            }
        }
    }

    /// Turns slips into errors that leave no entry, where no die would be lost by it.
    fn refuse_unrolled(&self, run: &Run, replay: &Replay, is_resumed: bool, is_veiled: bool) -> Result<()> {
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
    fn is_in_the_open(&self, played: &Played, replay: &Replay, key: [u8; 32], is_on_players_world: bool) -> bool {
        let (run, state) = (&played.run, &self.state);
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
            Ok(Played::new(replay.run(program, key, false), program, replay, &world))
        });
        without.is_ok_and(|without| {
            !without.run.touched_secret
                && without.account == played.account
                && without.explanation == played.explanation
        })
    }

    fn draft(&self, played: Played, mut replay: Replay, is_veiled: bool) -> Draft {
        let Played { run, kind, mut account, explanation } = played;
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
                let waiting = Waiting { id: self.next_id(), replay, question };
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

impl Played {
    fn new(run: Run, program: &Program<'_>, replay: &Replay, world: &World) -> Played {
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
                Kind::Failed
            }
        };
        let mut explanation = program.explain(&run);
        if explanation.len() > EXPLANATION_LINES {
            let text =
                format!("… and {}", crate::words::counted((explanation.len() - EXPLANATION_LINES) as u64, "more step"));
            explanation.truncate(EXPLANATION_LINES);
            explanation.push(Line { depth: 0, text, place: None });
        }
        Played { run, kind, account, explanation }
    }
}
