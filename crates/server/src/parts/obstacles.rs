//! Actions that the books would refuse as things stand. A sheet folds them away, so that a thief's is not full of a cleric's powers.

use houserule_rules::syntax::TypeName;
use houserule_rules::{SheetId, Value};
use maud::{Markup, html};

use super::inputs::{self, ANY};
use super::widgets::{Button, prose};
use crate::actions::Action;
use crate::scene::{Arguments, Scene};

/// Of the ways to fill in an action's form.
const MOST_TRIED: usize = 12;

/// Why an action on this sheet is refused whatever is chosen for it. What has a default is left to that.
pub(crate) fn obstacle(scene: &Scene, action: &Action, sheet: SheetId) -> Option<String> {
    let (subject, others) = action.parameters().split_first()?;
    let mut tries: Vec<Arguments> = vec![vec![(subject.name.text.clone(), Value::Sheet(sheet))]];
    let mut are_all_tried = true;
    for parameter in others.iter().filter(|parameter| parameter.default.is_none()) {
        let kind = Some(parameter.kind.as_ref().unwrap_or(&ANY)).filter(|kind| !matches!(kind, TypeName::List(_)))?;
        for earlier in std::mem::take(&mut tries) {
            let listed = parameter.choices.as_ref().and_then(|listed| scene.evaluate(listed, action.home, &earlier));
            let choices = inputs::choices(scene, kind, listed)?.into_iter().take(MOST_TRIED + 1);
            tries.extend(choices.map(|choice| [&earlier[..], &[(parameter.name.text.clone(), choice)]].concat()));
        }
        if tries.is_empty() {
            return Some(format!("There is no {} to choose.", parameter.name.text.replace('_', " ")));
        }
        are_all_tried &= tries.len() <= MOST_TRIED;
        tries.truncate(MOST_TRIED);
    }
    let refusals = tries.iter().map(|arguments| scene.refusal(action.name(), arguments));
    let mut refusals: Vec<String> = refusals.collect::<Option<_>>()?;
    refusals.dedup();
    // One reason for every choice that was tried is taken to hold for the rest.
    (are_all_tried || refusals.len() == 1).then(|| refusals.swap_remove(0))
}

pub(crate) fn render(obstructed: Vec<(Button, String)>) -> Markup {
    html! {
        @if !obstructed.is_empty() {
            details #obstacles .rest {
                summary { "What cannot be done just now" }
                ul.things.plain { @for (button, why) in obstructed { li.thing { small { (prose(&why)) } (button.quiet()) } } }
            }
        }
    }
}
