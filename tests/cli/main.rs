//! Tests that run the binary as a user does.

mod cases;
mod compatibility;
mod escaping;
mod features;
mod fix;
mod formats;
mod generated;
mod import;
mod init;
mod interruptions;
mod kinds;
mod limits;
mod manual;
mod model;
mod plan;
mod properties;
mod render;
mod reports;
mod saved_files;
mod settings;
mod spec_errors;
mod specs;
mod support;
