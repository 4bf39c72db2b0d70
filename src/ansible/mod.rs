//! Inventories as Ansible 2.9 reads them. Nothing here knows of Kubernetes.

mod config;
mod extra;
mod facts;
mod folder;
mod graph;
mod ini;
mod listing;
pub mod literal;
mod load;
pub mod pattern;
mod play;
mod project;
pub mod sniff;
mod template;
mod tree;
mod variables;
mod vault;
mod words;

pub use config::{AnsibleConfig, expanded};
pub use folder::{UnreadVariables, VARS_FOLDERS, WhyUnread, vars_folder_above, vars_folder_of};
pub use graph::{HostId, Inventory, Owner};
pub use listing::with_redacted_unknown;
pub use load::{Input, Options, load};
pub use play::RunningPlay;
pub use project::{Project, has_playbook_variables};
pub use template::{Content, Cycle, Expression, Given, Piece, Resolved, Resolver, UNKNOWN_MARK, is_true};
pub use variables::Definition;
pub use vault::{Vault, file_of_identity, is_vaulted};
pub use words::unquote;

use crate::source::{Refusal, Span, Unknown};

pub const CHECK_THE_LISTING: &str =
    "check what Ansible makes of it: ansible-inventory -i SOURCE --list | nodefit check -";

/// Something met on the way that did not stop the reading.
#[derive(Clone, Debug)]
pub enum Quirk {
    /// A file that Ansible gives up on, while it goes on with the others.
    BrokenSource { refusal: Refusal, named: bool },
    /// An `.ini` file in a folder. If it is the only inventory there, nodefit reads it though Ansible does not.
    SkippedSource { refusal: Refusal, is_read_here: bool },
    /// Text that Ansible accepts, but not as its author can have meant it.
    Misread(Refusal),
    /// A `name=value` line in the hosts section of this group.
    StraySetting(Span, String),
    /// A script, a plugin or a vaulted file, whose hosts are not known.
    UnreadSource(Unknown),
    /// A vaulted file of variables, with no password that opens it.
    LockedVariables(Span),
}
