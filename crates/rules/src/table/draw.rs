//! Whether a table is rolled, and with which die.

use super::die::{self, Run};
use super::grid::{Grid, Origin, is_percentile};
use super::{Draw, Key, range_as_dice};
use crate::diagnostic::Diagnostic;
use crate::dice::{Die, Modifier};
use crate::formula::Formula;
use crate::value::Value;

/// What is written around a table.
#[derive(Clone, Copy, Default)]
pub struct Setting<'a> {
    pub heading: &'a str,
    /// The headings above its own, nearest first.
    pub parents: &'a [&'a str],
    /// The prose that leads up to it.
    pub lead: &'a str,
    /// The prose just above its heading, if nothing stands between the heading and the table.
    pub earlier: &'a str,
    /// It has an Obsidian block id, which dice rollers pick a row from.
    pub has_block_id: bool,
    /// Its file has rules, which read a column such as `Total` as a field.
    pub has_rules: bool,
}

/// What the heading of the first column says about the keys.
pub enum KeyHeading {
    Die(Formula),
    /// `Roll`
    Roll,
    /// Nothing, `#` or `Result`.
    Neutral,
    Chance,
    /// `Level`, `Score`
    Measure,
    Other,
}

const ROLL_WORDS: &str = "roll rolls rolled throw die dice d dx dn percentile wurf würfel würfelwurf dé dés jet lancer tirage \
    dado dados dadi tirada rolagem tiro lancio rzut worp slag hod dobás бросок кубик кидок 出目 ダイス 骰子 掷骰 擲骰 骰值 주사위";
const NEUTRAL_WORDS: &str = "no nr num number n index id result results range total value entry modified final \
    ergebnis résultat resultado risultato wynik результат";
/// How a sentence says to roll, in several languages.
const ROLL_STEMS: &str = "roll throw würfl würfe wirf lance lanc lanz tira tire role rola rzu брос кин 振 掷 擲";
const MEASURE_WORDS: &str = "level levels lvl score hd hit ac xp rank tier cr damage";

pub fn key_heading(heading: &str) -> KeyHeading {
    if let Some(formula) = die::is_mentioned(heading).then(|| whole_or_first(heading)).flatten() {
        return KeyHeading::Die(formula);
    }
    let lower = heading.to_lowercase();
    let words: Vec<&str> =
        lower.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let has = |list: &str| words.iter().any(|word| is_in(list, word));
    let foreign = words.iter().find_map(|word| die::foreign(word));
    if let Some(formula) = foreign.filter(|_| words.len() == 1 || heading.contains(['+', '±']) || has(ROLL_WORDS)) {
        return KeyHeading::Die(formula);
    }
    match words[..] {
        ["die" | "dice" | "roll", "score"] => KeyHeading::Roll,
        [_, "roll"] if !has("level") => KeyHeading::Roll,
        _ if has(MEASURE_WORDS) => KeyHeading::Measure,
        // Two dice run together, as in `d6d8`.
        [word]
            if word.starts_with('d')
                && word.matches('d').count() == 2
                && die::is_mentioned(word)
                && die::is_mentioned(&word[1..]) =>
        {
            KeyHeading::Roll
        }
        ["chance"] | ["chance", "of", "each"] => KeyHeading::Chance,
        [] if heading.contains(['%', '🎲']) => KeyHeading::Roll,
        [_] | [_, _] if has(ROLL_WORDS) => KeyHeading::Roll,
        _ if has("roll") => KeyHeading::Roll,
        [] => KeyHeading::Neutral,
        [_] | [_, _] if words.iter().all(|word| is_in(NEUTRAL_WORDS, word)) => KeyHeading::Neutral,
        _ => KeyHeading::Other,
    }
}

/// Whether a column's heading names a die, or says `Roll`.
pub fn heads_rolls(heading: &str) -> bool {
    heading.len() < 40 && matches!(key_heading(heading), KeyHeading::Die(_) | KeyHeading::Roll)
}

fn whole_or_first(heading: &str) -> Option<Formula> {
    Formula::parse(heading).ok().filter(|formula| formula.first_term().is_some()).or_else(|| die::first_in(heading))
}

/// The words of a heading around its dice, if there are any.
pub fn without_dice(heading: &str) -> Option<String> {
    let mut words = heading.to_owned();
    for mention in die::mentions(heading).collect::<Vec<_>>().into_iter().rev() {
        words.replace_range(mention.bytes, "");
    }
    let words = words.replace("()", "");
    let words = words.trim_matches(|letter: char| letter.is_whitespace() || ":,-–—".contains(letter));
    (!words.is_empty()).then(|| words.to_owned())
}

/// The draw, and how it was found, for a table whose keys are mostly numbers.
pub fn choose(grid: &Grid, keys: &[Key], setting: Setting<'_>) -> (Draw, &'static str) {
    let heading = match key_heading(&grid.header[0].text) {
        KeyHeading::Neutral if setting.has_rules && !grid.header[0].is_empty() => KeyHeading::Other,
        heading => heading,
    };
    if grid.column(0).all(|cell| is_chance(&cell.text))
        && !matches!(heading, KeyHeading::Die(_) | KeyHeading::Measure | KeyHeading::Other)
    {
        return by_chances(grid, keys);
    }
    let covered = die::merged(keys.iter().flat_map(Key::runs).collect());
    let named = match heading {
        KeyHeading::Die(formula) => return (Draw::Die(as_keys_show(formula, &covered)), ""),
        KeyHeading::Measure => return (Draw::Lookup, ""),
        _ => named_nearby(grid, keys, &covered, setting, matches!(heading, KeyHeading::Other)),
    };
    let is_looked_up = setting.lead.to_lowercase().contains("look up") && !matches!(heading, KeyHeading::Roll);
    match named {
        Some(found) => found,
        None if is_percentile(grid.column(0))
            && let Some(formula) = die::plain(100) =>
        {
            (Draw::Die(formula), "die from the keys")
        }
        None if is_looked_up || matches!(heading, KeyHeading::Other) => (Draw::Lookup, ""),
        None => from_keys(grid, &covered, matches!(heading, KeyHeading::Roll)),
    }
}

/// `25%` or `2-in-6`, as a number.
pub fn chance(text: &str) -> Option<Value> {
    let fraction = text.replace("-in-", "/").replace(" in ", "/");
    let value = (text.ends_with('%') || fraction != text).then(|| super::number::read(&fraction))??;
    (Value::Int(0) <= value && value <= Value::Int(1)).then_some(value)
}

fn is_chance(text: &str) -> bool {
    chance(text).is_some()
}

fn by_chances(grid: &Grid, keys: &[Key]) -> (Draw, &'static str) {
    let total =
        keys.iter().filter_map(|key| key.single()?.as_ratio()).fold(crate::RBig::ZERO, |sum, chance| sum + chance);
    if total != crate::RBig::ONE || keys.len() == 1 || grid.header[0].text.to_lowercase().contains("each") {
        return (Draw::EachLine, "");
    }
    let message = "These chances add up to 100%, so either one line is picked or each line is tried.";
    let hint = "To pick one, write a table with `d100` over ranges such as `01–25`. To try each, head the column `Chance of each`.";
    (Draw::Unclear(Diagnostic::error(grid.span, message).hint(hint)), "one line or each line")
}

/// Books write `2d6` over the keys of a d66, `d66` over a plain list of 66, and `2d20` over twenty rows of two columns.
fn as_keys_show(formula: Formula, covered: &[Run]) -> Formula {
    let (Some(term), Some(extent)) = (formula.first_term(), die::extent(covered)) else { return formula };
    if fit(&formula, covered) == Fit::Exact && digit_dice(covered).is_none() {
        return formula;
    }
    // `d6d8` reads as a die dropped eight times, and means two dice.
    let is_sum = term.count > 1
        || matches!(term.modifiers[..], [Modifier::DropLowest(_)])
        || matches!(&formula, Formula::Combined(_, sides) if sides.1.first_term().is_some());
    let shown = match (term.die, term.count, extent) {
        (Die::Sides(10), 2, (0 | 1, 99 | 100)) => die::plain(100),
        (Die::Digits(2), 1, (1, 66)) => die::plain(66),
        (Die::Sides(44 | 88), 1, (11, _)) => {
            digit_dice(covered).or_else(|| Formula::parse(&format!("d{0}*10+d{0}", extent.1 / 10)).ok())
        }
        (Die::Sides(sides), _, (1, top)) if is_sum && top == i64::from(sides) => die::plain(top),
        (Die::Sides(sides), _, (_, top)) if is_sum || top == i64::from(sides) => digit_dice(covered),
        _ => None,
    };
    shown.unwrap_or(formula)
}

/// The dice that are read as digits to give just these keys: 11–16, 21–26 and so on. A key or two may be missing.
fn digit_dice(covered: &[Run]) -> Option<Formula> {
    let formula = match die::extent(covered).filter(|_| covered.len() > 1)? {
        (11, 66) => die::digits(2),
        (111, 666) => die::digits(3),
        (11, top @ 22..=88) => Formula::parse(&format!("d{}*10+d{}", top / 10, top % 10)).ok()?,
        _ => return None,
    };
    let totals = die::totals(&formula)?;
    (die::missing(&totals, covered).len() < 3 && die::missing(covered, &totals).is_empty()).then_some(formula)
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    /// The keys go on beyond the die, as they do when a modifier is added.
    Within,
    Exact,
}

fn fit(formula: &Formula, covered: &[Run]) -> Fit {
    let Some(totals) = die::totals(formula) else { return Fit::No };
    match (die::extent(&totals), die::extent(covered)) {
        (Some(die), Some(keys)) if die == keys || matches!((die, keys), ((1, 10), (0, 9)) | ((1, 100), (0, 99))) => {
            Fit::Exact
        }
        _ if die::missing(&totals, covered).is_empty() => Fit::Within,
        _ => Fit::No,
    }
}

/// A die named in the caption, the heading, the prose or a heading further up.
fn named_nearby(
    grid: &Grid,
    keys: &[Key],
    covered: &[Run],
    setting: Setting<'_>,
    only_titles: bool,
) -> Option<(Draw, &'static str)> {
    let dice = |text| die::mentions(text).map(|mention| as_keys_show(mention.formula, covered));
    let exact = |text| dice(text).filter(|formula| fit(formula, covered) == Fit::Exact).last();
    let found = |formula, place| (Draw::Die(formula), place);
    let caption = grid.caption.as_deref().unwrap_or_default();
    let in_header = || grid.header[1..].iter().find_map(|cell| exact(&cell.text)).filter(|_| !only_titles);
    if let Some(formula) = exact(caption).or_else(in_header).or_else(|| exact(setting.heading)) {
        return Some(found(formula, "die from the heading"));
    }
    if only_titles {
        // Under a heading of the author's own, only a plain instruction to roll one die counts.
        let told = told_to_roll(setting.lead).filter(|_| !setting.has_rules).and_then(exact);
        return told.filter(|_| covered[0].0 == 1).map(|formula| found(formula, "die from the text"));
    }
    if let Some(formula) = exact(setting.lead) {
        return Some(found(formula, "die from the text"));
    }
    if let Some(formula) = setting.parents.iter().find_map(|parent| exact(parent)) {
        return Some(found(formula, "die from a heading above"));
    }
    let (low, high) = die::extent(covered)?;
    if let Some(formula) = exact(setting.earlier).filter(|_| low != 1) {
        return Some(found(formula, "die from the text above"));
    }
    let is_open = low == i64::MIN || high == i64::MAX;
    let places = [
        (caption, "die from the heading"),
        (setting.heading, "die from the heading"),
        (setting.lead, "die from the text"),
    ];
    for (text, place) in places {
        let rolled: Vec<_> =
            die::mentions(text).filter(|mention| fit(&mention.formula, covered) == Fit::Within).collect();
        let rolled = rolled.into_iter().filter(|mention| {
            let reached = rows_reached(&mention.formula, keys);
            // The first row of a 2d6 table is often written `1–4`.
            let starts_low = reached == keys.len() && top_of(&mention.formula) == Some(high);
            let is_told = ((is_open && reached * 2 >= keys.len()) || starts_low) && is_rolled(text, mention, place);
            is_told || (reached > 1 && is_modified(&text[mention.bytes.end..]))
        });
        let mut formulas: Vec<Formula> = rolled.map(|mention| mention.formula).collect();
        formulas.dedup();
        if formulas.len() == 1 {
            return formulas.pop().map(|formula| found(formula, place));
        }
    }
    // "Roll 2d6" over rows 1 to 12 must not quietly become a d12.
    let told = || dice(told_to_roll(setting.lead)?).find(|formula| top_of(formula) == Some(high));
    let titled = dice(caption).chain(dice(setting.heading)).next().map(|formula| (formula, "heading"));
    let (named, place) = titled.or_else(|| Some((told()?, "text")))?;
    let message = format!("The {place} says {named}, but the rows run {}.", super::Band::whole(low, high));
    let hint = format!("Correct the {place}, or {}.", where_to_write(grid, "the die"));
    Some((Draw::Unclear(Diagnostic::error(grid.span, message).hint(hint)), "its die and its rows disagree"))
}

fn top_of(formula: &Formula) -> Option<i64> {
    Some(die::extent(&die::totals(formula)?)?.1)
}

fn rows_reached(formula: &Formula, keys: &[Key]) -> usize {
    let totals = die::totals(formula).unwrap_or_default();
    keys.iter().filter(|key| key.runs().any(|run| die::missing(&[run], &totals) != [run])).count()
}

/// The last sentence of some prose, if it says to roll.
fn told_to_roll(lead: &str) -> Option<&str> {
    let sentence = lead.trim_end().trim_end_matches('.').rsplit(['.', '\n']).next()?;
    says_to_roll(sentence).then_some(sentence)
}

fn says_to_roll(sentence: &str) -> bool {
    let sentence = sentence.to_lowercase();
    let starts_word = |(at, stem): (usize, &str)| {
        stem == "roll" || !sentence[..at].ends_with(|last: char| last.is_ascii_alphabetic())
    };
    ROLL_STEMS.split(' ').any(|stem| sentence.match_indices(stem).any(starts_word))
}

/// Whether the words after a die add something to it.
fn is_modified(after: &str) -> bool {
    let sentence = after.split(['.', '\n']).next().unwrap_or_default().to_lowercase();
    sentence.trim_start_matches(['*', '_', '`', ' ']).starts_with('+')
        || [" add", " plus ", " modif"].iter().any(|word| sentence.contains(word))
}

fn is_rolled(text: &str, mention: &die::Mention, place: &str) -> bool {
    let sentence = text[..mention.bytes.start].rsplit(['.', '\n']).next().unwrap_or_default();
    place.ends_with("heading") || says_to_roll(sentence)
}

fn where_to_write(grid: &Grid, die: &str) -> String {
    let place = if grid.origin == Origin::Table { "at the top of the first column" } else { "in the heading" };
    format!("write {die} {place}")
}

/// With no die named anywhere, keys from 1 mean one die, and anything else could mean several things.
fn from_keys(grid: &Grid, covered: &[Run], is_rolled: bool) -> (Draw, &'static str) {
    let Some((low, high)) = die::extent(covered) else { return (Draw::Lookup, "") };
    let absent: i64 = die::missing(&[(low, high)], covered)
        .iter()
        .map(|gap| gap.1.saturating_sub(gap.0).saturating_add(1))
        .fold(0, i64::saturating_add);
    let is_dense = absent.saturating_mul(4) < high.saturating_sub(low);
    let formula = match (low, high) {
        (1, _) if is_dense => die::plain(high),
        (0, 99) if is_dense => die::plain(100),
        (0, 9) if is_dense && (is_rolled || grid.origin != Origin::Table) => die::plain(10),
        _ => digit_dice(covered),
    };
    if let Some(formula) = formula {
        return (Draw::Die(formula), "die from the keys");
    }
    let span = super::Band::whole(low, high);
    let likely = range_as_dice(&span.to_string()).filter(|_| is_dense);
    if likely.is_none() && !is_rolled && low != i64::MIN && high != i64::MAX {
        return (Draw::Lookup, "");
    }
    let (message, example) = match likely {
        Some(likely) => (
            format!(
                "The rows run {span} and no die is named: that could be {likely}, or every number could be as likely."
            ),
            format!("the die, such as `{likely}`,"),
        ),
        None => (
            "No die is named for this table, and its rows do not show which is meant.".to_owned(),
            "the die".to_owned(),
        ),
    };
    let hint = format!("To roll it, {}.", where_to_write(grid, &example));
    (Draw::Unclear(Diagnostic::error(grid.span, message).hint(hint)), "no die named")
}

/// The die for rows that have no keys: one that is named and has a face for each.
pub fn for_unkeyed(grid: &Grid, setting: Setting<'_>) -> Option<(Formula, Vec<i64>)> {
    let count = grid.rows.len();
    let with_faces = |formula: Formula| {
        let faces: Vec<i64> =
            die::totals(&formula)?.into_iter().flat_map(|(low, high)| low..=high).take(count + 1).collect();
        (faces.len() == count).then_some((formula, faces))
    };
    let in_text = |text| die::mentions(text).find_map(|mention| with_faces(mention.formula));
    let is_list = grid.width() == 1;
    // Bullets under "roll 1d6:" are as often remarks as results, so the sentence must point to them.
    let told = told_to_roll(setting.lead)
        .filter(|sentence| is_list && (grid.origin == Origin::Table || points_to_list(sentence)));
    // One headed column has nothing to look up, though rules may test what is in it.
    let is_picked_from = setting.has_block_id || (grid.has_header() && count > 1 && !setting.has_rules);
    in_text(&grid.header[0].text)
        .or_else(|| in_text(grid.caption.as_deref()?))
        .or_else(|| in_text(setting.heading))
        .or_else(|| in_text(told?))
        .or_else(|| setting.parents.iter().take(usize::from(is_list)).find_map(|parent| in_text(parent)))
        .or_else(|| with_faces(die::plain(count as i64).filter(|_| is_list && is_picked_from)?))
}

fn points_to_list(sentence: &str) -> bool {
    let ends_with_die =
        die::mentions(sentence).last().is_some_and(|last| !sentence[last.bytes.end..].contains(char::is_alphanumeric));
    ends_with_die || ["below", "following", "table", "list"].iter().any(|word| sentence.contains(word))
}
