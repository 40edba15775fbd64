//! Errors and warnings as data, for the terminal, the browser and JSON alike.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

use crate::names::harmless;
use crate::source::{Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    /// What is wrong, as a full sentence.
    pub message: String,
    pub span: Span,
    /// What to do about it.
    pub hints: Vec<String>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Error, message: message.into(), span, hints: Vec::new() }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(span, message) }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Diagnostic {
        self.hints.push(hint.into());
        self
    }

    pub fn maybe_hint(mut self, hint: Option<String>) -> Diagnostic {
        self.hints.extend(hint);
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message over the marked lines, with ANSI colours if `styled`. `typed` is the expression that was typed, if any.
    pub fn render(&self, sources: &Sources, typed: &str, styled: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&self.message));
        let file = sources.file(self.span.file);
        let text = file.map_or(typed, |file| &file.text);
        if self.span != Span::NOWHERE && !text.is_empty() && !sources.is_built_in_refusal(self.span) {
            let start = text.floor_char_boundary(self.span.start as usize);
            let end = text.floor_char_boundary(self.span.end as usize).max(start);
            // A whole table or rule would bury the message, so only its first line is marked.
            let end = text[start..end].find(['\r', '\n']).map_or(end, |line_end| start + line_end);
            // The renderer reads all that it is given, which for a long file's many faults would take minutes.
            let first = text[..start].strip_suffix('\n').filter(|_| start == text.len()).unwrap_or(&text[..start]);
            let first = first.rfind('\n').map_or(0, |line_end| line_end + 1);
            let last = text[end..].find('\n').map_or(text.len(), |line_end| end + line_end + 1);
            let place = sources.locate(Span::new(self.span.file, first..first));
            let line = place.map_or_else(|| text[..first].matches('\n').count() + 1, |place| place.line);
            let snippet =
                Snippet::source(&text[first..last]).line_start(line).path(file.map(|file| file.path.as_str()));
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(start - first..end - first)));
        }
        let group = group.elements(self.hints.iter().map(|hint| Level::HELP.message(harmless(hint))));
        let renderer = if styled { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }
}

/// The message and its hints, without the place.
impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)?;
        self.hints.iter().try_for_each(|hint| write!(f, " {hint}"))
    }
}

impl std::error::Error for Diagnostic {}
