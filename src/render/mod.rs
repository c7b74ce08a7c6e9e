//! From a plan to a folder of files.

mod content;
mod context;
mod escape;
mod files;
mod folder;
mod hosts;
mod lock;
mod templates;

pub use escape::shell;
pub use files::{RenderedFile, files, is_rendered, sample, split_node_path};
pub use folder::Folder;
pub use hosts::prepares_host;
pub use lock::{FILE_NAME as LOCK_FILE, Lock};
pub use templates::environment;
