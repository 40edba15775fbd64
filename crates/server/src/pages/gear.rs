//! What a creature carries, and what can be done with each thing.

use houserule_rules::syntax::Parameter;
use houserule_rules::{SheetId, Value};
use maud::{Markup, html};

use crate::actions::{Action, sheet_kind};
use crate::http::{Reply, Visit, fragment};
use crate::parts::chapters;
use crate::parts::forms::{button_for, button_on};
use crate::parts::values::{inline, is_nothing};
use crate::parts::widgets::{Button, maybe, panel, sheet_path};
use crate::scene::Scene;

/// Core's actions that have a place of their own among the belongings.
pub(super) const PLACED: [&str; 3] = ["add_item", "buy", "pay"];
/// A book could pack two things inside each other.
const DEEPEST: usize = 6;

/// The item that an action needs after its holder, as in `equip(who, thing)`.
pub(super) fn item_parameter<'a>(scene: &Scene, action: &'a Action) -> Option<&'a Parameter> {
    let second = action.parameters().get(1).filter(|second| second.default.is_none())?;
    sheet_kind(second).is_some_and(|kind| scene.book.is_a(kind, "item")).then_some(second)
}

pub(super) fn belongings(visit: &Visit, who: SheetId) -> Markup {
    let tools = html! {
        @for (action, label) in [("buy", "Buy…"), ("pay", "Pay…"), ("add_item", "Add…")] {
            (maybe(button_on(visit, who, action, &[]).map(|button| button.quiet().label(label))))
        }
    };
    let list = html! {
        @if visit.scene.linked(who, "items").is_empty() { p.empty { "Nothing." } } @else { (contents(visit, who, who, 0)) }
    };
    panel("Belongings", tools, list)
}

fn contents(visit: &Visit, who: SheetId, holder: SheetId, depth: usize) -> Markup {
    let things = visit.scene.linked(holder, "items");
    html! {
        @if !things.is_empty() && depth < DEEPEST {
            ul.things.plain {
                @for thing in things { li id={ "item-" (thing.0) } { (line(visit, who, thing)) (contents(visit, who, thing, depth + 1)) } }
            }
        }
    }
}

fn line(visit: &Visit, who: SheetId, thing: SheetId) -> Markup {
    let scene = &visit.scene;
    let (name, field) = (scene.name(thing), |name| scene.field(thing, name));
    let (is_equipped, is_lit) = (scene.is_yes(thing, "equipped"), scene.is_yes(thing, "lit"));
    let quick = |action: &str, label: &str| {
        let button = button_on(visit, who, action, &[("thing", Value::Sheet(thing))]);
        maybe(button.map(|button| button.quiet().label(label).named(format!("{label} {name}"))))
    };
    html! {
        div.thing {
            span {
                a href={ (sheet_path(thing)) "/item" } data-dialog aria-haspopup="dialog" { (name) }
                @if field("quantity") != Value::Int(1) { " × " (inline(scene, &field("quantity"))) }
                @if !is_nothing(&field("damage")) { " " small { (inline(scene, &field("damage"))) } }
                @if is_equipped { " " span.chip.good { "equipped" } }
                @if is_lit { " " span.chip { (scene.duration(field("left"))) } }
                @if field("wear").as_int().is_some_and(|wear| wear > 0) {
                    " " span.chip { "wear " (inline(scene, &field("wear"))) "/" (inline(scene, &field("durability"))) }
                }
            }
            div.row {
                @if is_lit { (quick("douse", "Put out")) } @else if field("burns").is_number() { (quick("kindle", "Light")) }
                @if is_equipped { (quick("unequip", "Put away")) } @else if !is_nothing(&field("slot")) { (quick("equip", "Equip")) }
                (quick("give", "Give…"))
            }
        }
    }
}

/// An action's button for this item, if the item is among the action's choices.
fn button_with(visit: &Visit, action: &Action, who: SheetId, thing: SheetId) -> Option<Button> {
    let scene = &visit.scene;
    let (holder, _) = action.subject().filter(|(_, kind)| scene.is_a(who, kind))?;
    let item =
        item_parameter(scene, action).filter(|item| sheet_kind(item).is_some_and(|kind| scene.is_a(thing, kind)))?;
    let bindings = [(holder.name.text.clone(), Value::Sheet(who))];
    let choices = item.choices.as_ref().and_then(|choices| scene.evaluate(choices, action.home, &bindings));
    let is_moot = action.name() == if scene.is_yes(thing, "equipped") { "equip" } else { "unequip" };
    let is_offered = !is_moot && choices.is_none_or(|choices| scene.sheets_in(&choices).contains(&thing));
    is_offered
        .then(|| button_for(action, &[(&holder.name.text, Value::Sheet(who)), (&item.name.text, Value::Sheet(thing))]))
}

pub(super) fn item(visit: &Visit) -> Reply {
    let (scene, thing) = (&visit.scene, visit.sheet()?);
    let who = scene.bearer(thing).filter(|who| visit.may_act_for(*who));
    let view = scene.view(thing);
    let says_something = |view: &&houserule_rules::FieldView| {
        chapters::is_worth_showing(view)
            && view.field.name != "name"
            && !matches!(view.value, Ok(Value::Int(0) | Value::Bool(false)))
    };
    let own_actions = chapters::actions_on(visit, thing).into_iter();
    fragment(html! {
        h2 { (scene.name(thing)) }
        (chapters::tiles(visit, thing, view.iter().filter(says_something)))
        div.row {
            @for button in scene.actions().iter().filter_map(|action| button_with(visit, action, who?, thing)) { (button) }
            @for (_, button) in own_actions.filter(|(action, _)| action.subject().is_some_and(|(_, kind)| kind != "carrier")) { (button) }
            @if visit.is_referee() { (Button::dialog(format!("{}/edit", sheet_path(thing)), "Edit…")) }
        }
    })
}
