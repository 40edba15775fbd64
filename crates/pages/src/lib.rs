//! HTML and SVG of books, screens, sheets and charts, for print and browser alike.
//!
//! A book is untrusted, so all of its text is escaped. Nothing here holds a script or an inline style, and nothing
//! knows a game: only the names that `core` promises.

pub mod book;
mod changes;
pub mod compare;
mod printable;
pub mod screen;
pub mod sheet;
pub mod words;

pub use changes::{Change, Changes, Difference, beneath};
pub use printable::{PAPER_STYLE, Printable, STYLE, document};
