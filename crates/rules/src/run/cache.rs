//! Code that is worth keeping for as long as its rulebook is.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::book::Rulebook;
use crate::code::{Code, Layout};
use crate::compile::{self, Request, Start};
use crate::diagnostic::Diagnostic;
use crate::value::Text;

/// Past this many, all are dropped.
const MOST_PROGRAMS: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Cache {
    layout: OnceLock<Arc<Layout>>,
    programs: Mutex<FxHashMap<Key, Arc<Code>>>,
}

/// All that the code of a call depends on.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Key {
    /// `None` for the fields alone.
    name: Option<Text>,
    /// Each with whether it holds a sheet.
    arguments: Vec<(Text, bool)>,
    scheduled: Vec<Text>,
}

impl Cache {
    pub fn layout(&self, book: &Rulebook) -> Arc<Layout> {
        self.layout.get_or_init(|| Arc::new(Layout::of(book))).clone()
    }

    pub fn compile(&self, request: Request<'_>) -> Result<(Arc<Code>, Vec<Diagnostic>), Vec<Diagnostic>> {
        let (name, events) = match request.start {
            Start::Call(name) => (Some(name.into()), &request.world.schedule[..]),
            Start::Fields => (None, &[][..]),
            _ => return compile::compile(request).map(|(code, warnings)| (Arc::new(code), warnings)),
        };
        let mut scheduled: Vec<Text> = events.iter().map(|event| event.action.clone()).collect();
        scheduled.sort_unstable();
        scheduled.dedup();
        let arguments =
            request.bindings.iter().map(|(name, value)| (name.clone(), compile::holds_sheet(value))).collect();
        let key = Key { name, arguments, scheduled };
        let programs = || self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(code) = programs().get(&key) {
            return Ok((code.clone(), Vec::new()));
        }
        let code = Arc::new(compile::compile(request)?.0);
        let mut programs = programs();
        if programs.len() >= MOST_PROGRAMS {
            programs.clear();
        }
        programs.insert(key, code.clone());
        Ok((code, Vec::new()))
    }
}
