//! What is written around a table, and the dice that it names.

use std::cell::OnceCell;

use crate::formula::Formula;
use crate::table::die::{self, Mention};
use crate::table::grid::Grid;
use crate::table::heading::is_bare_roll;
use crate::table::words::{
    self, CHECKING, CONDITIONS, HIGHEST, KEEPING, LOWEST, MODIFYING, POINTERS, RANDOM, ROLLING, TOPICS, UNITS,
};
use crate::value::Arithmetic;

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub heading: &'a str,
    /// The headings above its own, nearest first.
    pub parents: &'a [&'a str],
    /// The prose that leads up to it.
    pub lead: &'a str,
    pub note: &'a Note<'a>,
    /// It has an Obsidian block id, which dice rollers pick a row from.
    pub has_block_id: bool,
    /// Its section also has a table written as one.
    pub is_beside_table: bool,
}

/// The whole file.
pub struct Note<'a> {
    text: &'a str,
    /// Rules look rows up and read their columns by name, so less is left to inference.
    pub has_rules: bool,
    /// Its front matter calls it random tables or the like.
    is_of_chance: bool,
    rolls: OnceCell<Vec<Instruction>>,
}

/// A die that some line of a note says to roll.
pub struct Instruction {
    pub formula: Formula,
    pub at: usize,
    /// Something is added to it.
    pub is_modified: bool,
    /// In lower case.
    pub sentence: String,
}

impl<'a> Note<'a> {
    pub fn new(text: &'a str, front_matter: &str, has_rules: bool) -> Note<'a> {
        Note { text, has_rules, is_of_chance: RANDOM.is_in(front_matter), rolls: OnceCell::new() }
    }

    /// Those nearest to a place, nearest first. What stands above it counts as nearer than what follows.
    pub fn rolls_near(&self, place: usize) -> impl Iterator<Item = &Instruction> {
        const MOST: usize = 40;
        const REACH_AMONG_RULES: usize = 1_000;
        let rolls =
            self.rolls.get_or_init(|| sentences(self.text).flat_map(|sentence| self.rolls_in(sentence)).collect());
        let (above, below) = rolls.split_at(rolls.partition_point(|roll| roll.at < place));
        let near = above.iter().rev().take(MOST).chain(below.iter().take(MOST));
        near.filter(move |roll| !self.has_rules || (roll.at < place && place - roll.at < REACH_AMONG_RULES))
    }

    fn rolls_in(&self, sentence: &str) -> Vec<Instruction> {
        let at = sentence.as_ptr().addr() - self.text.as_ptr().addr();
        let line = sentence.trim_start_matches(['>', ' ', '\n', '\r', '-']);
        // In a table, only a die over the keys is rolled on it.
        let words = match line.strip_prefix('|') {
            Some(row) => row.split('|').next().filter(|cell| is_bare_roll(cell.trim_matches([' ', '*', '`']))),
            None => Some(line).filter(|line| line.len() < 1_000),
        };
        let words = words.unwrap_or_default();
        let mut dice: Vec<Mention> = die::named(words).filter(|mention| !is_amount(words, mention)).collect();
        let is_title =
            line.starts_with(['#', '|']) || ["title:", "dice:", "die:"].iter().any(|field| line.starts_with(field));
        if !dice.is_empty() && !is_title && !ROLLING.is_in(words) && !POINTERS.is_in(words) {
            dice.clear();
        }
        let instruction = |mention: Mention| {
            let is_modified = adds_to_it(&words[mention.bytes.end..]);
            Instruction { formula: mention.formula, at, is_modified, sentence: words.to_lowercase() }
        };
        dice.into_iter().map(instruction).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Its caption or heading.
    Title,
    /// The heading of another column.
    Header,
    /// The last sentence above it.
    Opening,
    /// An earlier sentence above it.
    Lead,
    /// A heading further up.
    Parent,
}

/// A die that is named near a table.
pub struct Clue {
    pub formula: Formula,
    pub place: Place,
    /// It is to be rolled, and not for an amount.
    pub is_rolled: bool,
    /// It is rolled to see whether anything happens.
    pub is_check: bool,
    /// Its sentence leads into the table.
    pub points_here: bool,
    /// Something is added to it.
    pub is_modified: bool,
}

impl Clue {
    /// Whether it is given as this table's die, whatever the rows say.
    pub fn is_direct(&self) -> bool {
        self.is_rolled && !self.is_check && (self.place == Place::Title || self.points_here)
    }

    pub fn source(&self) -> &'static str {
        match self.place {
            Place::Title | Place::Header => "die from the heading",
            Place::Opening | Place::Lead => "die from the text",
            Place::Parent => "die from a heading above",
        }
    }
}

impl Setting<'_> {
    /// Likeliest first.
    pub fn clues(&self, grid: &Grid) -> Vec<Clue> {
        let mut clues = Vec::new();
        let mut add = |text: &str, next: &str, place: Place| {
            let first = clues.len();
            clues.extend(die::named(text).map(|mention| clue(text, next, mention, place)));
            clues[first..].reverse();
            let sum = (clues.len() > first + 1).then(|| summed(text)).flatten();
            clues.extend(sum.map(|sum| Clue { is_rolled: false, ..clue(text, next, sum, place) }));
        };
        add(grid.caption.as_deref().unwrap_or_default(), "", Place::Title);
        grid.header.iter().skip(1).for_each(|cell| add(&cell.text, "", Place::Header));
        add(self.heading, "", Place::Title);
        let mut next = "";
        for sentence in sentences(self.lead).collect::<Vec<_>>().into_iter().rev() {
            add(sentence, next, if next.is_empty() { Place::Opening } else { Place::Lead });
            next = sentence;
        }
        self.parents.iter().for_each(|parent| add(parent, "", Place::Parent));
        clues
    }

    /// The last sentence above the table.
    pub fn opening(&self) -> &str {
        sentences(self.lead).last().unwrap_or_default().trim()
    }

    /// Whether the sentence above leads into the times to roll, or the things to roll, and not into results.
    pub fn opens_other_list(&self) -> bool {
        const LONGEST_CLAUSE: usize = 4;
        let opening = self.opening().to_lowercase();
        let Some(opening) = opening.trim_end_matches(['*', '_']).strip_suffix(':') else { return false };
        let last: Vec<&str> = words::of(opening.rsplit([',', ':']).next().unwrap_or(opening)).rev().collect();
        let condition = last.iter().take(LONGEST_CLAUSE).position(|word| CONDITIONS.has(word));
        // `when the party:` is unfinished, but `when they rest:` is not.
        let is_unfinished = condition.is_some_and(|at| at < 2 || at == 2 && matches!(last[1], "the" | "a" | "any"));
        let names_rolls =
            matches!(last[..], ["following", "the", "roll", ..] | ["following", "the", "of", "each" | "all", ..]);
        (is_unfinished && !last[0].ends_with("ed") && last[0] != "necessary")
            || names_rolls && !die::is_mentioned(opening)
    }

    /// How plainly the words around a table say that it is rolled, dice aside: from 0 to 3.
    pub fn weight_of_words(&self, grid: &Grid) -> i32 {
        let titles = [grid.caption.as_deref().unwrap_or_default(), self.heading];
        let opening = self.opening();
        // Words that name a die are about that die, and a roll for each item is no roll among them.
        let says_so = |words: &str| {
            (RANDOM.is_in(words) || ROLLING.is_in(words))
                && die::named(words).next().is_none()
                && !words.contains("for each")
        };
        if sentences(self.lead).any(|sentence| says_so(sentence) && POINTERS.is_in(sentence)) {
            3
        } else if titles.into_iter().any(says_so) || says_so(opening) || self.has_block_id {
            2
        } else {
            let is_above = |parent: &&str| RANDOM.is_in(parent) || TOPICS.is_in(parent);
            let label = opening.split('(').next().filter(|label| words::of(label).nth(4).is_none());
            let has_topic = titles.into_iter().chain(label).any(|title| TOPICS.is_in(title));
            i32::from(has_topic || self.note.is_of_chance || self.parents.iter().any(is_above))
        }
    }
}

fn clue(sentence: &str, next: &str, mention: Mention, place: Place) -> Clue {
    let (before, after) = (&sentence[..mention.bytes.start], &sentence[mention.bytes.end..]);
    let is_prose = matches!(place, Place::Opening | Place::Lead);
    let ends_sentence = !after.contains(char::is_alphanumeric);
    let is_label = before.ends_with(['(', '[']) && after.starts_with([')', ']']) || words::of(before).next().is_none();
    let has_colon = sentence.trim_end_matches(['*', '_', ' ', '\n', '\r', '>']).ends_with([':', '：']);
    let points_here =
        is_prose && (POINTERS.is_in(sentence) || (place == Place::Opening && (has_colon || ends_sentence)));

    let has_modifier = adds_to_it(after);
    let is_told = ROLLING.is_in(sentence) || has_modifier || (place == Place::Opening && (is_label || has_colon));
    Clue {
        is_rolled: (!is_prose || is_told) && !is_amount(sentence, &mention),
        is_check: on_a_number(sentence) || (on_a_number(next) || CHECKING.is_in(sentence)) && !points_here,
        points_here,
        is_modified: has_modifier || (is_told && MODIFYING.is_in(next)),
        formula: one_kept(&mention.formula, sentence, after).unwrap_or(mention.formula),
        place,
    }
}

/// `2d6 and take the lower`, unless that is only sometimes done.
fn one_kept(formula: &Formula, sentence: &str, after: &str) -> Option<Formula> {
    const REACH: usize = 6;
    matches!(formula, Formula::Dice(term) if term.count > 1 && term.modifiers.is_empty()).then_some(())?;
    let after = after.to_lowercase();
    let said: Vec<&str> = words::of(&after).collect();
    let at = said.iter().take(REACH).position(|word| LOWEST.has(word) || HIGHEST.has(word))?;
    let is_count = |word: &&str| matches!(*word, "two" | "three" | "2" | "3");
    // Not `the highest two`, nor `the higher of Wits and Luck`.
    let is_one_die = match said[at + 1..] {
        ["of", ref rest @ ..] => rest.iter().take(2).any(|word| is_count(word) || matches!(*word, "them" | "both")),
        ref rest => !rest.first().is_some_and(is_count) && !said[..at].iter().any(is_count),
    };
    (is_one_die && said[..at].iter().any(|word| KEEPING.has(word)) && !CONDITIONS.is_in(sentence)).then_some(())?;
    Formula::parse(&format!("{formula}k{}1", if LOWEST.has(said[at]) { 'l' } else { 'h' })).ok()
}

/// Given the words after a die.
fn adds_to_it(after: &str) -> bool {
    after.trim_start_matches(['*', '_', '`', ' ']).starts_with(['+', '±']) || MODIFYING.is_in(after)
}

/// The dice of `a d8 and a d12` as one roll.
fn summed(sentence: &str) -> Option<Mention> {
    let mut dice = die::mentions(sentence);
    let (first, second) = (dice.next()?, dice.next()?);
    let is_joint = |word: &str| matches!(word, "and" | "plus" | "add" | "a" | "an" | "one");
    let mut between = words::of(&sentence[first.bytes.end..second.bytes.start]).peekable();
    (between.peek().is_some() && between.all(is_joint)).then_some(())?;
    let formula = Formula::combine(Arithmetic::Add, first.formula, second.formula).ok()?;
    Some(Mention { formula, bytes: first.bytes.start..second.bytes.end })
}

/// `on a 1`, `2-in-6`
fn on_a_number(text: &str) -> bool {
    let text = text.to_lowercase().replace('*', "");
    let is_before_number = |(at, words): (usize, &str)| text[at + words.len()..].starts_with(char::is_numeric);
    text.match_indices("on a ").any(is_before_number) || text.contains("-in-") || text.contains(" in 6")
}

/// `2d6 days`
fn is_amount(sentence: &str, mention: &Mention) -> bool {
    let after = sentence[mention.bytes.end..].trim_start_matches(['*', '`']);
    after.starts_with(' ') && after[1..].starts_with(char::is_alphabetic) && UNITS.starts(after)
}

/// A sentence also ends with its paragraph, list item, heading or row.
fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    let all = std::iter::from_fn(move || {
        let is_one_line = rest.trim_start_matches([' ', '>']).starts_with(['#', '|']);
        let ends = |&(at, mark): &(usize, &str)| {
            let after = &rest[at + mark.len()..];
            match mark {
                "\n" => {
                    is_one_line
                        || !after.trim_start_matches([' ', '>']).starts_with(char::is_lowercase)
                            && !is_wrapped(&rest[..at], after)
                }
                _ => {
                    !is_one_line
                        && (mark == "。" || after.trim_start_matches(['*', '_']).starts_with([' ', '\n', '\r']))
                }
            }
        };
        let end = rest.match_indices(['.', '!', '?', '。', '\n']).find(ends);
        let (sentence, after) = rest.split_at(end.map_or(rest.len(), |(at, mark)| at + mark.len()));
        rest = after;
        (!sentence.is_empty()).then_some(sentence)
    });
    all.filter(|sentence| sentence.contains(char::is_alphanumeric) && !is_markup(sentence))
}

/// Whether a line's end falls among the words of a sentence.
fn is_wrapped(before: &str, after: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default().trim_end();
    line.len() > 60
        && line.ends_with(|last: char| last.is_alphabetic() || last == ',')
        && after.starts_with(char::is_alphanumeric)
}

/// A line that holds only a tag, a site generator's code or a block id.
fn is_markup(sentence: &str) -> bool {
    let line = sentence.trim();
    let is_tag = line.starts_with('<')
        && line.ends_with('>')
        && line.split('<').all(|part| part.trim().is_empty() || part.trim_end().ends_with('>'));
    is_tag || line.starts_with(['{', '^']) || line.starts_with("```")
}
