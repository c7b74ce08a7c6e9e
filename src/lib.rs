//! kubeplumb renders and lints the network configuration of kubeadm clusters.
//!
//! The command line is the interface; this library only holds its code.

mod atomic;
mod catalogue;
mod change;
mod claims;
mod cli;
mod digest;
mod document;
mod finding;
mod fix;
#[cfg(fuzzing)]
pub mod fuzzing;
mod import;
mod limits;
mod lint;
mod model;
mod overview;
mod parallel;
mod plan;
mod progress;
mod read;
mod releases;
mod render;
mod report;
mod resolve;
mod rules;
mod secrets;
mod server;
mod settings;
mod source;
mod spec;
mod starter;
mod syntax;
mod traffic;
mod tree;
mod values;
mod workspace;

pub use cli::run;
