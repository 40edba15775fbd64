//! The bounds that keep any input quick. `docs/limits.md` states them for referees.

pub const DICE_IN_TERM: u32 = 100_000;
pub const DICE_IN_RUN: u64 = 1_000_000;
pub const SIDES: u32 = 1_000_000_000;
pub const NESTING: usize = 128;
/// Operators in one expression or formula: a long chain nests as deeply as brackets do.
pub const OPERATORS: usize = 1_000;
pub const CALL_DEPTH: usize = 256;
pub const LAYERS: usize = 32;
pub const STEPS: u64 = 50_000_000;
pub const PLAYER_STEPS: u64 = 1_000_000;
pub const NUMBER_BITS: usize = 1 << 20;
/// Items in a list or record, counting those of the lists and records inside it.
pub const LIST_ITEMS: usize = 1_000_000;
pub const TEXT_BYTES: usize = 1 << 20;
pub const SHEETS_IN_RUN: u32 = 10_000;
pub const LINES_SAID: usize = 100_000;
pub const SOLVER_STATES: usize = 2_000_000;
pub const SOLVER_STEPS: u64 = 2_000_000_000;
pub const SOLVER_BYTES: usize = 1 << 30;
pub const EVENTS_IN_ADVANCE: u64 = 100_000;
pub const COLUMNS: usize = 256;
pub const FILE_BYTES: usize = 8 << 20;
pub const BOOK_BYTES: usize = 64 << 20;
pub const IMPORT_BYTES: usize = 256 << 20;
/// Each "Did you mean" goes through every name, so later faults get none.
pub const FAULTS_WITH_GUESSES: usize = 100;
