//! Running actions and rolls, and answering their questions.

use houserule_campaign::{Kind, Reply as Answer, Task};
use maud::html;

use super::finder;
use crate::actions::Action;
use crate::http::{Refusal, Reply, Visit, fragment};
use crate::parts::widgets::{hidden, prose};
use crate::parts::{entries, forms};

pub(super) fn action(visit: &Visit) -> Result<Action, Refusal> {
    let action = Action::named(&visit.scene.book, visit.fields.get("_action").unwrap_or_default(), visit.viewer);
    action.ok_or_else(|| match visit.is_referee() {
        true => Refusal::missing("The books have no such action. It may have been switched off."),
        false => Refusal::forbidden("That is not for players."),
    })
}

pub(super) fn form(visit: &Visit) -> Reply {
    let action = action(visit)?;
    let draft = forms::draft(visit, &action, None);
    fragment(html! {
        h2 { (action.label()) @if !draft.subjects.is_empty() { ": " (draft.subjects.join(", ")) } }
        @if !action.description.is_empty() { p.faint { (prose(&action.description)) } }
        form.stack method="post" action="/act" data-live="dialog-body" data-source="/act" {
            (draft.controls)
            @if let Some(then) = visit.fields.get("_then") { (hidden("_then", then)) }
            (forms::roll_options(visit, false))
            div.row { button.primary { (action.label()) } }
        }
    })
}

pub(super) fn act(visit: &Visit) -> Reply {
    run(visit, forms::read(visit, &action(visit)?)?)
}

pub(super) fn roll_form(visit: &Visit) -> Reply {
    fragment(html! {
        h2 { "Roll" }
        form.stack method="post" action="/roll" {
            label.field { span { "What to roll" } input type="text" name="text" value=[visit.fields.get("text")] required; }
            (forms::roll_options(visit, true))
            div.row { button.primary { "Roll" } }
        }
    })
}

pub(super) fn roll(visit: &Visit) -> Reply {
    run(visit, finder::task(visit).ok_or_else(|| Refusal::bad("Type something to roll, such as `3d6`."))?)
}

pub(super) fn run(visit: &Visit, task: Task) -> Reply {
    let entry = visit.campaign().run(&visit.by(), &forms::request(visit, task)?)?.entry;
    match visit.fields.get("_then") {
        Some("encounter") if entry.kind == Kind::Action => visit.go_to("/encounter"),
        _ => entries::told(visit, &entry),
    }
}

pub(super) fn answer(visit: &Visit) -> Reply {
    let question = visit.number("question")?;
    let picked = visit.fields.parsed::<usize>("choice").map(|place| {
        let open = visit.scene.state.question(visit.viewer, question);
        open.and_then(|open| open.question.choices.get(place).cloned()).unwrap_or_default()
    });
    let answer = match (picked, visit.fields.get("answer")) {
        _ if visit.fields.has("defaults") => Answer::Defaults,
        (Some(choice), _) => Answer::Value(choice),
        (None, Some(typed)) => Answer::Typed(typed.to_owned()),
        (None, None) => Answer::Default,
    };
    entries::told(visit, &visit.campaign().answer(&visit.by(), question, &answer)?.entry)
}

pub(super) fn cancel(visit: &Visit) -> Reply {
    entries::told(visit, &visit.campaign().cancel(&visit.by(), visit.number("question")?)?)
}

pub(super) fn skip(visit: &Visit) -> Reply {
    let event = visit.scene.state.stuck().ok_or_else(|| Refusal::bad("Nothing is stopping the clock."))?;
    entries::told(visit, &visit.campaign().skip(&visit.by(), event)?)
}
