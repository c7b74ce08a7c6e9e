//! Reporters: findings for people and for programs.

mod clusters;
mod display;
mod github;
mod human;
mod json;
mod patch;
mod sarif;
mod table;

pub use clusters::clusters;
pub use display::{json_text, one_line, printable};
pub use github::github;
pub use human::{human, summary};
pub use json::json;
pub use patch::patch;
pub use sarif::{OUTSIDE_PATHS, sarif};
pub use table::table;
