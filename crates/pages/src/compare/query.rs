//! Reading what is to be compared, and solving each case.

use houserule_rules::book::BookId;
use houserule_rules::names::{as_words, with_commas};
use houserule_rules::syntax::{Clause, Expr, ExprKind, Name, OddsLine, parse_odds};
use houserule_rules::{
    Diagnostic, FileId, Goal, Odds, OddsRequest, Outcome, Rulebook, Script, Span, Text, Value, World,
};

use super::{Comparison, Mistake, RuleSet};

pub(super) const MOST_SERIES: usize = 12;
const MOST_POINTS: usize = 200;

type Bindings = Vec<(Text, Value)>;

/// Typed expressions, and the sweeps that all of them share.
#[derive(Clone, Debug, Default)]
pub struct Query {
    expressions: Vec<String>,
    /// Each name, with the code for its values.
    sweeps: Vec<(Text, String)>,
}

impl Query {
    /// Each line is an expression, which may end in a sweep such as `for level in 1..12`, or is a sweep alone.
    pub fn read<'a>(lines: impl IntoIterator<Item = &'a str>) -> Result<Query, Mistake> {
        let mut query = Query::default();
        for line in lines.into_iter().map(str::trim).filter(|line| !line.is_empty()) {
            let is_sweep_alone = line.starts_with("for ") && !line.ends_with('}');
            let text = if is_sweep_alone { format!("0 {line}") } else { line.to_owned() };
            let mut faults = Vec::new();
            let parsed = parse_odds(&text, Span::new(FileId::TYPED, 0..text.len()), &mut faults);
            let sweeps = match &parsed[..] {
                [only] if !faults.iter().any(Diagnostic::is_error) => &only.sweeps[..],
                _ if is_sweep_alone => return Err(Mistake::new("Write a sweep as in `for level in 1..12`.")),
                _ => &[],
            };
            let until = |index: usize| sweeps.get(index).map_or(text.len(), |(name, _)| start_of_sweep(&text, 0, name));
            query.expressions.extend((!is_sweep_alone).then(|| text[..until(0)].trim().to_owned()));
            for (index, (name, _)) in sweeps.iter().enumerate() {
                let values = text.get(name.span.end as usize..until(index + 1)).unwrap_or_default().trim();
                query.add_sweep(&name.text, values.strip_prefix("in").unwrap_or(values).trim())?;
            }
        }
        if query.expressions.is_empty() && !query.sweeps.is_empty() {
            return Err(Mistake::new("A sweep needs an expression, as in `d20 + bonus >= 15 for bonus in 0..5`."));
        }
        Ok(query)
    }

    fn add_sweep(&mut self, name: &Text, values: &str) -> Result<(), Mistake> {
        match self.sweeps.iter().find(|(known, _)| known == name) {
            Some((_, known)) if known == values => {}
            Some(_) => return Err(Mistake::new(format!("`{name}` is swept in two ways. One sweep serves them all."))),
            None => self.sweeps.push((name.clone(), values.to_owned())),
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.expressions.is_empty()
    }

    /// Every piece of code that solving it would run.
    pub fn code(&self) -> impl Iterator<Item = &str> {
        self.expressions.iter().chain(self.sweeps.iter().map(|(_, values)| values)).map(String::as_str)
    }

    /// Each expression under each rule set. Sweeps take their values from the last rule set.
    pub fn solve(&self, sets: &[RuleSet], world: &World, request: &OddsRequest<'_>) -> Result<Comparison, Mistake> {
        let series: Vec<(&String, &RuleSet)> =
            self.expressions.iter().flat_map(|typed| sets.iter().map(move |set| (typed, set))).collect();
        let (Some((_, last)), ..=MOST_SERIES) = (series.last(), series.len()) else {
            return Err(Mistake::new(format!("From 1 to {MOST_SERIES} things can be compared at once.")));
        };
        let mistake = |set: &RuleSet, typed: &str, mut faults: Vec<Diagnostic>| {
            if sets.len() > 1 {
                faults.iter_mut().for_each(|fault| fault.hints.push(format!("This is under {}.", set.label)));
            }
            Mistake { book: Some(set.book.clone()), typed: typed.to_owned(), faults }
        };
        let points = points(self.sweeps.iter().map(|(name, values)| (name, values)), |values, bindings| {
            let text = format!("[each for each in ({values})]");
            settle(&last.book, world, Goal::Typed { text: &text, bindings }, request)
                .map_err(|faults| mistake(last, &text, faults))
        })?;
        let solve_point = |bindings: &Bindings| {
            let solve = |(text, set): &(&String, &RuleSet)| {
                odds(&set.book, world, Goal::Typed { text, bindings }, bindings, request)
                    .map_err(|faults| mistake(set, text, faults))
            };
            series.iter().map(solve).collect()
        };
        let name = |(typed, set): &(&String, &RuleSet)| match (self.expressions.len(), sets.len()) {
            (_, 1) => typed.to_string(),
            (1, _) => set.label.clone(),
            _ => format!("{typed}, {}", set.label),
        };
        Ok(Comparison {
            title: self.expressions.join(" against "),
            swept: heading(self.sweeps.iter().map(|(name, _)| name)),
            odds: points.iter().map(solve_point).collect::<Result<_, _>>()?,
            points: points.iter().map(|bindings| point_label(bindings, world)).collect(),
            series: series.iter().map(name).collect(),
        })
    }
}

impl Comparison {
    /// One line of a book's `odds` block.
    pub(crate) fn of_line(
        book: &Rulebook,
        home: BookId,
        line: &OddsLine,
        request: &OddsRequest<'_>,
    ) -> Result<Comparison, Mistake> {
        let world = &World::default();
        let points =
            points(line.sweeps.iter().map(|(name, values)| (&name.text, (name, values))), |sweep, bindings| {
                let (name, values) = *sweep;
                let item = Box::new(Expr { kind: ExprKind::Name(name.text.clone()), span: name.span });
                let clauses = vec![Clause::For(name.clone(), values.clone())];
                let expr = &Expr { kind: ExprKind::Comprehension { item, clauses }, span: values.span };
                settle(book, world, Goal::Code { expr, home, bindings, rolled: false }, request).map_err(Mistake::of)
            })?;
        let solve = |bindings: &Bindings| {
            let goal = Goal::Code { expr: &line.expr, home, bindings, rolled: true };
            Ok(vec![odds(book, world, goal, bindings, request).map_err(Mistake::of)?])
        };
        let title = written(book, line).to_owned();
        Ok(Comparison {
            swept: heading(line.sweeps.iter().map(|(name, _)| &name.text)),
            odds: points.iter().map(solve).collect::<Result<_, _>>()?,
            points: points.iter().map(|bindings| point_label(bindings, world)).collect(),
            series: vec![title.clone()],
            title,
        })
    }
}

/// A line's expression as it was written. Its span leaves out any brackets at its ends.
fn written<'a>(book: &'a Rulebook, line: &OddsLine) -> &'a str {
    let span = line.expr.span;
    let text = book.sources.file(span.file).map_or("", |file| &file.text);
    let (before, after) = (text.get(..span.start as usize).unwrap_or_default(), text.get(span.end as usize..));
    let closed = text.len() - after.unwrap_or_default().trim_start_matches([')', ' ']).len();
    let end = line.sweeps.first().map_or(closed, |(name, _)| start_of_sweep(text, span.end as usize, name));
    text.get(before.trim_end_matches(['(', ' ']).len()..end).unwrap_or_default().trim()
}

/// Where the `for` before a swept name stands, at `from` or later.
fn start_of_sweep(text: &str, from: usize, name: &Name) -> usize {
    from + text.get(from..name.span.start as usize).and_then(|before| before.rfind("for")).unwrap_or_default()
}

/// Every way of taking one value from each sweep. A later sweep may use the names of those before it.
fn points<'a, S>(
    sweeps: impl Iterator<Item = (&'a Text, S)>,
    values: impl Fn(&S, &[(Text, Value)]) -> Result<Value, Mistake>,
) -> Result<Vec<Bindings>, Mistake> {
    let mut points = vec![Bindings::new()];
    for (name, sweep) in sweeps {
        for point in std::mem::take(&mut points) {
            let values = values(&sweep, &point)?;
            if points.len() + values.parts().len() > MOST_POINTS {
                let most = with_commas(MOST_POINTS);
                return Err(Mistake::new(format!("A sweep of more than {most} steps is past the limit.")));
            }
            if values.holds_table() {
                return Err(Mistake::new("Tables cannot be swept. Give each one as an expression."));
            }
            let with = |value: &Value| [&point[..], &[(name.clone(), value.clone())]].concat();
            points.extend(values.parts().iter().map(with));
        }
        if points.is_empty() {
            return Err(Mistake::new(format!("The sweep gives `{name}` no values.")));
        }
    }
    Ok(points)
}

/// The value of code that may not roll.
fn settle(book: &Rulebook, world: &World, goal: Goal<'_>, request: &OddsRequest<'_>) -> Result<Value, Vec<Diagnostic>> {
    let script = Script { unattended: true, untraced: true, for_player: request.for_player, ..Script::default() };
    match book.compile(goal, world)?.run(script).outcome {
        Outcome::Done(values) => Ok(values),
        Outcome::Failed(fault) => Err(vec![fault.hint("A sweep takes a list or a range, and rolls no dice.")]),
        Outcome::Asks(_) => Err(vec![Diagnostic::error(Span::NOWHERE, "A sweep cannot ask a question.")]),
    }
}

fn odds(
    book: &Rulebook,
    world: &World,
    goal: Goal<'_>,
    bindings: &Bindings,
    request: &OddsRequest<'_>,
) -> Result<Odds, Vec<Diagnostic>> {
    let point: Vec<String> = bindings.iter().map(|(name, value)| format!("{name} = {}", value.quoted())).collect();
    let hint = (!point.is_empty()).then(|| format!("This is with {}.", point.join(", ")));
    book.compile(goal, world)?.odds(request).map_err(|fault| vec![fault.maybe_hint(hint)])
}

fn heading<'a>(names: impl Iterator<Item = &'a Text>) -> String {
    as_words(&names.map(Text::as_str).collect::<Vec<_>>().join(", "))
}

fn point_label(bindings: &Bindings, world: &World) -> String {
    bindings.iter().map(|(_, value)| world.show(value)).collect::<Vec<_>>().join(", ")
}
