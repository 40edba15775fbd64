//! Code that is worth keeping for as long as its rulebook is.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::book::{BookId, Rulebook};
use crate::code::{Code, Layout};
use crate::compile::{self, Request, Start};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::Expr;
use crate::value::{Text, Value};

/// Past this many, all are dropped.
const MOST_PROGRAMS: usize = 512;

#[derive(Debug, Default)]
pub(crate) struct Cache {
    layout: OnceLock<Arc<Layout>>,
    programs: Mutex<FxHashMap<Key, Kept>>,
}

/// With its expression, if it is of one: two may share a place.
type Kept = (Option<Expr>, Arc<Code>);

/// All that the code of a goal depends on.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Key {
    subject: Subject,
    /// Each with whether it holds a sheet, and its kind if it is one.
    bindings: Vec<(Text, bool, Option<Text>)>,
    scheduled: Vec<Text>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
enum Subject {
    Fields,
    Call(Text),
    /// A default, a list of choices or the like, which pages and changes of rules work out for sheet after sheet.
    Expr {
        span: Span,
        home: BookId,
        rolled: bool,
    },
}

impl Cache {
    pub fn layout(&self, book: &Rulebook) -> Arc<Layout> {
        self.layout.get_or_init(|| Arc::new(Layout::of(book))).clone()
    }

    pub fn compile(&self, request: Request<'_>) -> Result<(Arc<Code>, Vec<Diagnostic>), Vec<Diagnostic>> {
        let world = request.world;
        let (subject, expr) = match request.start {
            Start::Fields => (Subject::Fields, None),
            Start::Call(name) => (Subject::Call(name.into()), None),
            Start::Expr { expr, home, rolled } => (Subject::Expr { span: expr.span, home, rolled }, Some(expr)),
            _ => return compile::compile(request).map(|(code, warnings)| (Arc::new(code), warnings)),
        };
        let events = if subject == Subject::Fields { &[][..] } else { &world.schedule };
        let scheduled: BTreeSet<&Text> = events.iter().map(|event| &event.action).collect();
        let kind = |value: &Value| Some(world.sheets.get(&value.as_sheet()?)?.kind.clone());
        let bindings = request.bindings.iter().map(|(name, value)| (name.clone(), value.holds_sheet(), kind(value)));
        let key = Key { subject, bindings: bindings.collect(), scheduled: scheduled.into_iter().cloned().collect() };
        let programs = || self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, code)) = programs().get(&key).filter(|(known, _)| known.as_ref() == expr) {
            return Ok((code.clone(), Vec::new()));
        }
        let (code, warnings) = compile::compile(request)?;
        let (code, mut programs) = (Arc::new(code), programs());
        if programs.len() >= MOST_PROGRAMS {
            programs.clear();
        }
        if warnings.is_empty() {
            programs.insert(key, (expr.cloned(), code.clone()));
        }
        Ok((code, warnings))
    }
}
