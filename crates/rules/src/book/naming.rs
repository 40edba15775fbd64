//! Telling repeated headings apart: by a heading above them if that is enough, and otherwise by number.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::names::snake_case;
use crate::value::Text;

/// The name that a heading gives.
pub(super) fn name_of(title: &str) -> Text {
    Some(snake_case(title)).filter(|name| !name.is_empty()).map_or(arcstr::literal!("untitled"), Text::from)
}

fn counts<'a>(names: impl Iterator<Item = &'a Text>) -> FxHashMap<&'a Text, usize> {
    let mut counts = FxHashMap::default();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}

/// A different name for each of `plain`. `above(index, steps)` is the name of the heading that many steps above one, from 0.
pub(super) fn told_apart(plain: &[Text], above: impl Fn(usize, usize) -> Option<Text>) -> Vec<Text> {
    let uses = counts(plain.iter());
    let mut names = plain.to_vec();
    if uses.len() == plain.len() {
        return names;
    }
    let mut taken: FxHashSet<Text> = plain.iter().cloned().collect();
    let mut repeated: Vec<usize> = (0..plain.len()).filter(|&index| uses[&plain[index]] > 1).collect();
    for steps in 0.. {
        let qualified = |&index: &usize| above(index, steps).map(|parent| arcstr::format!("{parent}_{}", plain[index]));
        let candidates: Vec<Option<Text>> = repeated.iter().map(qualified).collect();
        let candidate_uses = counts(candidates.iter().flatten());
        if candidate_uses.is_empty() {
            break;
        }
        let mut candidates = candidates.iter();
        repeated.retain(|&index| match candidates.next() {
            Some(Some(name)) if candidate_uses[name] == 1 && taken.insert(name.clone()) => {
                names[index] = name.clone();
                false
            }
            _ => true,
        });
    }
    let mut numbers: FxHashMap<&Text, usize> = FxHashMap::default();
    for index in repeated {
        let number = numbers.entry(&plain[index]).or_default();
        while !taken.insert(names[index].clone()) {
            *number += 1;
            names[index] = arcstr::format!("{}_{number}", plain[index]);
        }
    }
    names
}
