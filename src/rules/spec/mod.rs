mod add_on;
mod drift;
mod duplicate;
mod inconsistent;
mod no_endpoint;
mod node_outside_sites;
mod pass_through;
mod schema;
mod unusable_address;

use crate::finding::{Finding, Origin};

pub const RULES: &[super::Rule] = &[
    add_on::RULE,
    drift::RULE,
    duplicate::RULE,
    inconsistent::RULE,
    no_endpoint::RULE,
    node_outside_sites::RULE,
    pass_through::RULE,
    schema::RULE,
    unusable_address::RULE,
];

/// An error about what the spec asks for at one place.
fn impossible(message: impl Into<String>, place: impl Into<Origin>, help: impl Into<String>) -> Finding {
    Finding::error(message).label(place, "here").help(help)
}
