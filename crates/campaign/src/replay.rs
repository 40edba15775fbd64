//! A run's dice and answers so far. No frame is ever stored: a run goes on by being made again.

use houserule_rules::{Outcome, Program, Rng, Run, Script, Text, Value, World};
use serde::{Deserialize, Serialize};

use crate::entry::{Actor, Answered};
use crate::task::{Request, Task};

/// The same key gives the same fresh dice, however often a run is tried within one request.
pub(crate) type DiceKey = [u8; 32];

/// What it takes to make a run again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Replay {
    pub actor: Actor,
    pub task: Task,
    pub faces: Vec<i64>,
    /// The sides of the dice that showed the first of `faces`. Any more faces were typed in and not yet needed.
    pub sides: Vec<u32>,
    /// The places in `faces` of those that were typed in.
    pub typed: Vec<usize>,
    pub answers: Vec<Answered>,
    pub modifier: i64,
    pub secret: bool,
}

impl Replay {
    pub fn new(actor: Actor, request: &Request) -> Replay {
        let mut replay = Replay {
            actor,
            task: request.task.clone(),
            faces: Vec::new(),
            sides: Vec::new(),
            typed: Vec::new(),
            answers: Vec::new(),
            modifier: request.modifier,
            secret: request.secret,
        };
        replay.type_in(&request.dice);
        replay
    }

    /// They take the place of any that were typed in earlier and are still unused.
    pub fn type_in(&mut self, dice: &[i64]) {
        if !dice.is_empty() {
            self.faces.truncate(self.sides.len());
            self.typed.retain(|place| *place < self.sides.len());
        }
        self.typed.extend(self.faces.len()..self.faces.len() + dice.len());
        self.faces.extend(dice);
    }

    pub fn run(&self, program: &Program<'_>, key: DiceKey, unattended: bool) -> Run {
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
    pub fn keeps_its_dice(&self, run: &Run) -> bool {
        let agree = run.dice.iter().zip(&self.sides).all(|(die, sides)| die.sides == *sides);
        agree && (run.dice.len() >= self.sides.len() || !matches!(run.outcome, Outcome::Failed(_)))
    }

    pub fn give(&mut self, prompt: &Text, answer: Value, world: &World) {
        let words = world.show(&answer);
        self.answers.push(Answered { prompt: prompt.clone(), answer, words });
    }

    /// Keeps the answers for as long as the run still asks what they answered, so that none goes to another question.
    pub fn check_answers(&mut self, program: &Program<'_>, key: DiceKey) {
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
