//! The questions that runs are waiting on. They stand over every page, and hold up nothing else.

use houserule_campaign::{Actor, OpenQuestion};
use houserule_rules::{Formula, Line, Value};
use maud::{Markup, html};

use super::entries;
use super::widgets::prose;
use crate::http::Visit;

/// With more choices than this, a list takes the place of buttons.
const MOST_BUTTONS: usize = 12;
const MOST_ROLLS: usize = 18;

pub(crate) fn all(visit: &Visit) -> Markup {
    html! { @for question in visit.scene.state.questions(visit.viewer) { (card(visit, &question)) } }
}

fn card(visit: &Visit, open: &OpenQuestion) -> Markup {
    let (state, path) = (&visit.scene.state, format!("/question/{}", open.id));
    let entry = visit.scene.entry(visit.campaign(), open.id);
    let is_mine = open.asked_of == visit.viewer;
    let may_cancel = visit.is_referee() || open.started_by == visit.viewer;
    let body = html! {
        @if let Some(entry) = entry.as_ref().filter(|_| open.may_answer) {
            div.so-far {
                (entries::lines(&entry.account, 12))
                (rolls(&entry.workings.explanation))
            }
        }
        h3 { (prose(&open.question.prompt)) }
        @if open.may_answer { (answers(open)) }
        div.row.spread {
            @if open.may_answer && open.default.is_some() {
                button.quiet name="defaults" value="yes" formnovalidate { "Let the rules choose from here" }
            }
            @if may_cancel { button.quiet formaction={ (path) "/cancel" } formnovalidate { "Cancel" } }
        }
    };
    html! {
        form.question.stack.mine[is_mine] id={ "question-" (open.id) } method="post" action=(path) {
            @if let Some(entry) = &entry {
                small {
                    (entry.account.title)
                    @if open.started_by != visit.viewer && open.started_by != Actor::Referee {
                        " · " (state.name_of(open.started_by))
                    }
                }
            }
            @if is_mine || !open.may_answer { (body) } @else {
                details {
                    summary { "Waiting for " (state.name_of(open.asked_of)) }
                    div.stack { (body) }
                }
            }
        }
    }
}

/// The totals so far, such as the scores that a class is chosen by. The rest of the working would bury them.
fn rolls(explanation: &[Line]) -> Markup {
    let rolls = explanation.iter().filter_map(|line| line.text.split_once(": "));
    let rolls: Vec<_> = rolls.filter(|(formula, _)| Formula::parse(formula).is_ok()).collect();
    html! {
        p.rolls {
            @for (formula, faces) in &rolls[rolls.len().saturating_sub(MOST_ROLLS)..] {
                span.die title=(faces) { small { (formula) } " " b { (faces.rsplit(" = ").next().unwrap_or(faces)) } } " "
            }
        }
    }
}

fn answers(open: &OpenQuestion) -> Markup {
    let yes_or_no = matches!(open.question.default, Some(Value::Bool(_))) && open.choices.is_empty();
    let choices = if yes_or_no { vec!["yes".to_owned(), "no".to_owned()] } else { open.choices.clone() };
    let is_default = |choice: &String| open.default.as_ref() == Some(choice);
    html! {
        @if (1..=MOST_BUTTONS).contains(&choices.len()) {
            div.row {
                @for choice in &choices {
                    button.primary[is_default(choice)] name="answer" value=(choice) data-first[is_default(choice)] { (choice) }
                }
            }
        } @else {
            @if open.default.is_none() { small { "The books leave this open, so the ruling is yours." } }
            div.row {
                @if choices.is_empty() {
                    input.grow type="text" name="answer" value=[&open.default] aria-label=(open.question.prompt)
                        autocomplete="off" required[open.default.is_none()];
                } @else {
                    select.grow name="answer" aria-label=(open.question.prompt) data-first {
                        @for choice in &choices { option value=(choice) selected[is_default(choice)] { (choice) } }
                    }
                }
                button.primary { "Answer" }
            }
        }
    }
}
