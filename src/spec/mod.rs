//! The cluster spec: its types, its schema, and loading it with every mistake placed on its line.

mod add_ons;
mod attachments;
mod check;
mod cni_choice;
mod editor_schema;
mod extends;
mod load;
pub mod own_format;
mod scalars;
mod schema;
mod types;

pub use add_ons::{BalancerProvider, NodeFile, VirtualIpHolder};
pub use attachments::Attachments;
pub use cni_choice::CniChoice;
pub use editor_schema::editor_schema;
pub use load::{Loaded, is_spec, load, load_tree, load_with_bases, schema};
pub use own_format::Unloadable;
pub use scalars::{ClusterName, FullVersion, ImagePrefix, Label, NoProxyEntry, Several, Text, Url};
pub use types::*;
