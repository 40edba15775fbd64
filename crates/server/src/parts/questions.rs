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
    // Two choices can read alike, as two torches do, so each goes by its place.
    let (name, choices): (_, Vec<(String, &str, bool)>) = if yes_or_no {
        ("answer", ["yes", "no"].map(|word| (word.to_owned(), word, open.default.as_deref() == Some(word))).into())
    } else {
        let is_default = |place: usize| open.question.default.as_ref() == Some(&open.question.choices[place]);
        let choices = open.choices.iter().enumerate();
        ("choice", choices.map(|(place, words)| (place.to_string(), words.as_str(), is_default(place))).collect())
    };
    html! {
        @if (1..=MOST_BUTTONS).contains(&choices.len()) {
            div.row {
                @for (value, words, is_default) in &choices {
                    button.primary[*is_default] name=(name) value=(value) data-first[*is_default] { (words) }
                }
            }
        } @else {
            @if open.default.is_none() { small { "The books leave this open, so the ruling is yours." } }
            div.row {
                @if choices.is_empty() {
                    input.grow type="text" name="answer" value=[&open.default] aria-label=(open.question.prompt)
                        autocomplete="off" required[open.default.is_none()];
                } @else {
                    select.grow name=(name) aria-label=(open.question.prompt) data-first {
                        @for (value, words, is_default) in &choices { option value=(value) selected[*is_default] { (words) } }
                    }
                }
                button.primary { "Answer" }
            }
        }
    }
}
