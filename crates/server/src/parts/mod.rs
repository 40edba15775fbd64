//! What several pages share.

pub(crate) mod chapters;
pub(crate) mod creatures;
pub(crate) mod entries;
pub(crate) mod forms;
pub(crate) mod frame;
pub(crate) mod inputs;
pub(crate) mod obstacles;
pub(crate) mod questions;
pub(crate) mod reading;
pub(crate) mod starters;
pub(crate) mod values;
pub(crate) mod widgets;
