//! An action's button and form, made from its parameters, and the arguments that come back.

use houserule_campaign::{Request, Task};
use houserule_pages::words::label;
use houserule_rules::syntax::{Parameter, TypeName};
use houserule_rules::{SheetId, Value};
use maud::{Markup, html};

use super::inputs::{self, ANY, Input, item_type, key, sheet_of_key};
use super::widgets::{Button, hidden};
use crate::actions::Action;
use crate::http::{Refusal, Visit};
use crate::scene::{Arguments, Scene};

/// Marks the arguments that a button has settled, which its form does not ask for.
const GIVEN: &str = "given.";
const ASKED: &str = "asked.";

pub(crate) fn given(parameter: &str) -> String {
    format!("{GIVEN}{parameter}")
}

pub(crate) fn asked(parameter: &str) -> String {
    format!("{ASKED}{parameter}")
}

/// Runs the action if nothing is left to ask, and otherwise opens its form.
pub(crate) fn button_for(action: &Action, arguments: &[(&str, Value)]) -> Button {
    let is_whole = action.parameters().len() <= arguments.len();
    let button = if is_whole { Button::post("/act", action.label()) } else { Button::dialog("/act", action.label()) };
    let button = button.with("_action", action.name()).hint(&action.description);
    arguments.iter().fold(button, |button, (name, value)| button.with(given(name), key(value)))
}

/// The button of one of core's actions, if the books have it and this side may run it.
pub(crate) fn button(scene: &Scene, action: &str, arguments: &[(&str, Value)]) -> Option<Button> {
    Some(button_for(scene.action(action)?, arguments))
}

/// [`button`], for an action on a sheet that this person may act for.
pub(crate) fn button_on(visit: &Visit, who: SheetId, action: &str, more: &[(&str, Value)]) -> Option<Button> {
    let arguments = [&[("who", Value::Sheet(who))], more].concat();
    button(&visit.scene, action, &arguments).filter(|_| visit.may_act_for(who))
}

/// One parameter, with what the request holds for it.
struct Slot<'a> {
    visit: &'a Visit,
    parameter: &'a Parameter,
    kind: &'a TypeName,
    choices: Option<Vec<Value>>,
    default: Option<Value>,
    typed: Vec<String>,
    is_given: bool,
    /// Its control was on the form, even if it was left empty.
    is_sent: bool,
}

impl<'a> Slot<'a> {
    /// Choices and defaults may depend on the `earlier` arguments.
    fn new(visit: &'a Visit, action: &Action, parameter: &'a Parameter, earlier: &Arguments) -> Slot<'a> {
        let (scene, name) = (&visit.scene, &parameter.name.text);
        let kind = parameter.kind.as_ref().unwrap_or(&ANY);
        let evaluate = |expr| scene.evaluate(expr, action.home, earlier);
        let is_given = visit.fields.raw(&given(name)).is_some();
        let control = if is_given { given(name) } else { asked(name) };
        let typed = visit.fields.all(&control).map(str::trim);
        let typed = typed.filter(|typed| !typed.is_empty()).map(str::to_owned).collect();
        let mut choices = inputs::choices(scene, kind, parameter.choices.as_ref().and_then(evaluate));
        if let (Some(choices), TypeName::Sheet(_)) = (&mut choices, kind) {
            if earlier.is_empty() {
                choices.retain(|choice| choice.as_sheet().is_some_and(|sheet| visit.may_act_for(sheet)));
            }
            // Whoever acts is seldom also the target.
            choices.sort_by_key(|choice| earlier.iter().any(|(_, value)| value == choice));
        }
        Slot {
            visit,
            parameter,
            kind,
            choices,
            default: parameter.default.as_ref().and_then(evaluate),
            typed,
            is_given,
            is_sent: visit.fields.raw(&control).is_some(),
        }
    }

    /// `None` leaves it to its default.
    fn read(&self) -> Result<Option<Value>, Refusal> {
        let label = label(&self.parameter.name.text);
        let is_ticked = matches!(self.kind, TypeName::List(_)) && self.choices.is_some();
        let value = match self.typed.last() {
            None if self.parameter.name.text == "notes" && self.is_sent => Ok(Value::text("")),
            None if self.parameter.default.is_some() => return Ok(None),
            _ if is_ticked => {
                let items = self.typed.iter().map(|typed| self.read_one(typed, item_type(self.kind)));
                items.collect::<Result<_, _>>().map(Value::list)
            }
            Some(typed) => self.read_one(typed, self.kind),
            None => Err("This cannot be left empty.".to_owned()),
        };
        let value = value.map_err(|why| Refusal::bad(format!("{label}: {why}")))?;
        // A box left as it was says nothing, and would only lengthen the entry's title.
        Ok(Some(value).filter(|value| !matches!(value, Value::Bool(_)) || Some(value) != self.default.as_ref()))
    }

    fn read_one(&self, typed: &str, kind: &TypeName) -> Result<Value, String> {
        let scene = &self.visit.scene;
        if let Some(choice) = self.choices.iter().flatten().find(|choice| key(choice) == typed) {
            return Ok(choice.clone());
        }
        match (sheet_of_key(typed), kind) {
            (Some(sheet), TypeName::Sheet(_)) if scene.exists(sheet) => Ok(Value::Sheet(sheet)),
            (Some(_), TypeName::Sheet(_)) => Err("There is no such sheet.".to_owned()),
            _ => scene.book.read_input(typed, kind, &scene.world),
        }
    }

    /// Puts into an untouched form what the browser would show there.
    fn fill(&mut self) {
        let is_required = self.parameter.default.is_none();
        let is_offered = |typed: &String| self.choices.iter().flatten().any(|choice| key(choice) == *typed);
        if !self.is_given && matches!(self.kind, TypeName::Sheet(_)) && !self.typed.iter().all(is_offered) {
            self.typed.clear();
        }
        let first = match (self.kind, &self.default) {
            // Notes are rewritten, so their box starts with what they say now.
            (TypeName::Text, Some(notes)) if self.parameter.name.text == "notes" && !self.is_sent => Some(notes),
            (TypeName::YesNo, Some(default @ Value::Bool(_))) => Some(default),
            (TypeName::YesNo, _) if is_required => Some(&Value::Bool(false)),
            (TypeName::Sheet(_), _) if is_required => self.choices.as_ref().and_then(|choices| choices.first()),
            _ => None,
        };
        if self.typed.is_empty() {
            self.typed.extend(first.map(key));
        }
    }

    fn render(self) -> Markup {
        let (scene, name) = (&self.visit.scene, &self.parameter.name.text);
        if self.is_given {
            return html! { @for typed in &self.typed { (hidden(&given(name), typed)) } };
        }
        let default = self.default.as_ref().filter(|default| !super::values::is_nothing(default));
        let if_empty =
            self.parameter.default.as_ref().map(|_| default.map(|value| scene.words(value)).unwrap_or_default());
        Input {
            name: asked(name),
            label: label(name),
            kind: self.kind,
            choices: self.choices,
            typed: self.typed,
            if_empty,
        }
        .render(scene)
    }
}

/// A form as far as it has been filled in.
pub(crate) struct Draft {
    pub controls: Markup,
    /// Those that could be read.
    pub arguments: Arguments,
    /// The names of the sheets that the button settled.
    pub subjects: Vec<String>,
}

/// The controls for an action's parameters, but for one that the page will ask for in its own way.
pub(crate) fn draft(visit: &Visit, action: &Action, except: Option<&str>) -> Draft {
    let (mut known, mut arguments, mut controls, mut subjects) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for parameter in action.parameters().iter().filter(|parameter| except != Some(&parameter.name.text)) {
        let mut slot = Slot::new(visit, action, parameter, &known);
        slot.fill();
        let value = slot.read().ok().flatten();
        subjects.extend(value.iter().filter(|_| slot.is_given).map(|value| visit.scene.words(value)));
        let named = |value: Value| (parameter.name.text.clone(), value);
        known.push(named(value.clone().or(slot.default.clone()).unwrap_or_default()));
        arguments.extend(value.map(named));
        controls.push(slot.render());
    }
    let controls = html! { (hidden("_action", action.name())) div.fields { @for control in controls { (control) } } };
    Draft { controls, arguments, subjects }
}

pub(crate) fn read(visit: &Visit, action: &Action) -> Result<Task, Refusal> {
    let (mut known, mut arguments) = (Vec::new(), Vec::new());
    for parameter in action.parameters() {
        let slot = Slot::new(visit, action, parameter, &known);
        let (name, value) = (&parameter.name.text, slot.read()?);
        known.push((name.clone(), value.clone().or(slot.default).unwrap_or_default()));
        arguments.extend(value.map(|value| (name.clone(), value)));
    }
    Ok(Task::Call { name: action.name().to_owned(), arguments })
}

/// The referee's own say in how something is rolled.
pub(crate) fn roll_options(visit: &Visit, is_open: bool) -> Markup {
    html! {
        @if visit.is_referee() {
            details open[is_open] {
                summary { "Real dice, a modifier, or in secret" }
                div.fields {
                    label.field { span { "Real dice" } input type="text" name="_dice" placeholder="5, 2, 6" autocomplete="off"; }
                    label.field { span { "Add to the first roll" } input type="text" name="_modifier" placeholder="0" autocomplete="off"; }
                    label.check { input type="checkbox" name="_secret" value="yes" checked[visit.fields.has("_secret")]; "Behind the screen" }
                }
            }
        }
    }
}

/// A task, with what [`roll_options`] sent.
pub(crate) fn request(visit: &Visit, task: Task) -> Result<Request, Refusal> {
    let whole = |typed: &str, what: &str| {
        typed
            .replace('−', "-")
            .parse::<i64>()
            .map_err(|_| Refusal::bad(format!("{what}: `{typed}` is not a whole number.")))
    };
    let faces = visit.fields.get("_dice").unwrap_or_default().split([',', ' ']).filter(|face| !face.is_empty());
    Ok(Request {
        task,
        dice: faces.map(|face| whole(face, "Real dice")).collect::<Result<_, _>>()?,
        modifier: visit.fields.get("_modifier").map_or(Ok(0), |typed| whole(typed, "The modifier"))?,
        secret: visit.fields.has("_secret"),
        take_defaults: visit.fields.has("_defaults"),
    })
}
