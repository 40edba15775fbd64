//! The real binary, used as a referee would use it.

mod books;
mod check;
mod docs;
mod field_reports;
mod harness;
mod limits;
mod list;
mod notation;
mod odds;
mod roll;
mod usage;
