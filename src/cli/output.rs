//! Standard output and error: buffered, styled only at a terminal, and never a panic on a closed pipe.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
pub use houserule::rules::names::harmless;
use houserule::rules::{Diagnostic, Rulebook};
pub use houserule_pages::words::shortened;
pub use houserule_rules::names::counted;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::failure::Done;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();

const WIDTH: usize = 100;
const GAP: &str = "   ";

pub struct Output {
    writer: BufWriter<Stdout>,
    is_styled: bool,
}

/// A line for the person rather than for a script: it goes to standard error.
pub fn aside(line: impl Display) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{line}");
}

pub fn warn(book: &Rulebook, typed: &str, warnings: &[Diagnostic]) {
    warnings.iter().for_each(|warning| aside(warning.render(&book.sources, typed, true)));
}

impl Output {
    pub fn new() -> Output {
        // Making the stream also turns on escape codes in a Windows console.
        let is_styled = AutoStream::auto(io::stdout()).current_choice() == ColorChoice::AlwaysAnsi;
        Output { writer: BufWriter::with_capacity(64 << 10, io::stdout()), is_styled }
    }

    pub fn line(&mut self, text: impl AsRef<str>) -> Done {
        self.styled(PLAIN, text)
    }

    pub fn styled(&mut self, style: Style, text: impl AsRef<str>) -> Done {
        self.piece(style, text.as_ref())?;
        self.bytes(b"\n")
    }

    /// Part of a line.
    pub fn piece(&mut self, style: Style, text: &str) -> Done {
        let text = harmless(text);
        if self.is_styled { Ok(write!(self.writer, "{style}{text}{style:#}")?) } else { self.bytes(text.as_bytes()) }
    }

    /// Written as they are.
    pub fn bytes(&mut self, bytes: &[u8]) -> Done {
        Ok(self.writer.write_all(bytes)?)
    }

    /// One object on one line.
    pub fn json(&mut self, object: &impl Serialize) -> Done {
        serde_json::to_writer(&mut self.writer, object).map_err(io::Error::from)?;
        self.bytes(b"\n")
    }

    /// Rows in aligned columns. Each column has a style, and is pushed to the right if its flag says so.
    pub fn columns(&mut self, layout: &[(Style, bool)], rows: &[Vec<String>]) -> Done {
        let width_of = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max();
        let widths: Vec<usize> = (0..layout.len()).map(|column| width_of(column).unwrap_or(0)).collect();
        for row in rows {
            // Spaces are only written once something follows them.
            let mut owed = 0;
            for ((cell, (style, is_right)), width) in
                row.iter().zip(layout).zip(&widths).filter(|(_, width)| **width > 0)
            {
                let slack = width - cell.width();
                owed += if *is_right { slack } else { 0 };
                if !cell.is_empty() {
                    self.bytes(" ".repeat(std::mem::take(&mut owed)).as_bytes())?;
                    self.piece(*style, cell)?;
                }
                owed += 2 + if *is_right { 0 } else { slack };
            }
            self.bytes(b"\n")?;
        }
        Ok(())
    }

    /// Fields side by side, on as many lines as they need.
    pub fn flow(&mut self, fields: &[(String, String)]) -> Done {
        let mut used = 0;
        for (label, text) in fields {
            if used > 0 && used + GAP.len() + label.width() + 2 + text.width() > WIDTH {
                self.line("")?;
                used = 0;
            }
            let lead = format!("{}{label}:", if used == 0 { "  " } else { GAP });
            self.piece(DIM, &lead)?;
            used += lead.width();
            for word in text.split_whitespace() {
                if used + 1 + word.width() > WIDTH {
                    self.piece(PLAIN, "\n   ")?;
                    used = 3;
                }
                self.piece(PLAIN, &format!(" {word}"))?;
                used += 1 + word.width();
            }
        }
        self.line("")
    }

    /// Needed before asking a question or waiting.
    pub fn flush(&mut self) -> Done {
        Ok(self.writer.flush()?)
    }
}
