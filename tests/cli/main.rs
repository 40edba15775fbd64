//! The real binary, used as a referee would use it.

mod books;
mod campaign;
mod check;
mod compare;
mod core_reference;
mod docs;
mod durability;
mod exchange;
mod field_cases_in_play;
mod field_reports;
mod files;
mod foundry;
mod harness;
mod limits;
mod list;
mod mistakes;
mod notation;
mod notes;
mod odds;
mod print;
mod prompt;
mod roll;
mod serve;
mod show;
mod usage;
mod work;
