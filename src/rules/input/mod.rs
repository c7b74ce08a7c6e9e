mod encoding;
mod invalid_settings;
mod invalid_value;
mod malformed;
mod nothing_checked;
mod unpaired;
mod unread;
mod unused_suppression;

pub use invalid_settings::RULE as INVALID_SETTINGS;
pub use malformed::{duplicate_finding, syntax_finding};
pub use nothing_checked::RULE as NOTHING_CHECKED;
pub use unread::RULE as UNREAD;
pub use unused_suppression::RULE as UNUSED_SUPPRESSION;

pub const RULES: &[super::Rule] = &[
    encoding::RULE,
    invalid_settings::RULE,
    invalid_value::RULE,
    malformed::RULE,
    nothing_checked::RULE,
    unpaired::RULE,
    unread::RULE,
    unused_suppression::RULE,
];
