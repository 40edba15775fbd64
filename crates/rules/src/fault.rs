//! Why an operation could not go on. The machine adds the place.

use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::value::{Blank, Value};

/// Boxed, so that results on the hot path stay small.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Details {
    cause: Cause,
    span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cause {
    Mistake {
        message: String,
        hint: Option<String>,
    },
    /// A blank was used, and nobody has filled it.
    Blank(Arc<Blank>),
    /// The operation needs a value that the solver has not settled.
    Unsettled,
    /// The run stops here until a person answers.
    Question,
}

impl Fault {
    #[cold]
    pub fn new(message: impl Into<String>) -> Fault {
        Cause::Mistake { message: message.into(), hint: None }.into()
    }

    /// `what` completes "… is past the limit", as in "A list of more than 1,000,000 items".
    #[cold]
    pub fn limit(what: impl std::fmt::Display) -> Fault {
        Fault::new(format!("{what} is past the limit."))
    }

    /// For operands of the wrong kind. A blank or unsettled value among them is the real cause.
    #[cold]
    pub(crate) fn mismatch(operands: &[&Value], message: impl FnOnce() -> String) -> Fault {
        operands.iter().find_map(|value| value.require_known().err()).unwrap_or_else(|| Fault::new(message()))
    }

    /// For one operand that is not `wanted`, as in "a number".
    #[cold]
    pub(crate) fn expected(wanted: &str, found: &Value) -> Fault {
        Fault::mismatch(&[found], || format!("This needs {wanted}, but got {}.", found.describe()))
    }

    pub fn hint(self, hint: impl Into<String>) -> Fault {
        self.maybe_hint(Some(hint.into()))
    }

    pub fn maybe_hint(mut self, advice: Option<String>) -> Fault {
        if let Cause::Mistake { hint, .. } = &mut self.0.cause {
            *hint = advice;
        }
        self
    }

    /// Places the fault, unless something nearer to its cause already has.
    pub(crate) fn at(mut self, span: Span) -> Fault {
        if span != Span::NOWHERE {
            self.0.span.get_or_insert(span);
        }
        self
    }

    pub(crate) fn span(&self) -> Option<Span> {
        self.0.span
    }

    pub(crate) fn cause(&self) -> &Cause {
        &self.0.cause
    }

    /// `span` is used if the fault has no place of its own.
    pub fn into_diagnostic(self, span: Span) -> Diagnostic {
        let span = self.0.span.unwrap_or(span);
        match self.0.cause {
            Cause::Mistake { message, hint } => Diagnostic::error(span, message).maybe_hint(hint),
            Cause::Blank(blank) => blank.diagnostic(span),
            Cause::Unsettled => Diagnostic::error(span, "This depends on a roll that has no end."),
            Cause::Question => Diagnostic::error(span, "This asks a question, and there is nobody to answer."),
        }
    }
}

impl From<Diagnostic> for Fault {
    fn from(error: Diagnostic) -> Fault {
        Fault::new(error.message).maybe_hint((!error.hints.is_empty()).then(|| error.hints.join(" "))).at(error.span)
    }
}

impl From<Cause> for Fault {
    #[cold]
    fn from(cause: Cause) -> Fault {
        Fault(Box::new(Details { cause, span: None }))
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.clone().into_diagnostic(Span::NOWHERE).fmt(f)
    }
}

impl std::error::Error for Fault {}
