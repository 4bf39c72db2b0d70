//! The files being checked, places in them, and values that remember their place.

mod disk;
mod edit;
pub mod embedded_yaml;
mod files;
pub mod git;
pub mod indentation;
pub mod json;
mod long_json;
mod opened;
pub mod own_files;
pub mod parallel;
pub mod patch;
mod phrase;
mod problem;
mod replace;
pub mod secrets;
pub mod spelling;
mod value;
pub mod yaml;
pub mod yaml_scalar;

pub use disk::{Disk, DiskId, PathKind, Walk};
pub use edit::{list, mapping, merged};
pub use files::{FileId, FileKind, SourceFile, Sources, Span};
pub use long_json::LongJson;
pub use opened::Opened;
pub use phrase::{Phrase, Stretch};
pub use problem::{Failure, Problem, Refusal};
pub use replace::{Rewrite, rewrite_files, write_file};
pub use value::{Data, Entry, HIDDEN, Map, Text, Unknown, Value};

/// Past these, input is refused instead of exhausting time, memory or the stack.
pub mod limits {
    pub const FILE_BYTES: u64 = 64 << 20;
    /// In a JSON list, which may be of any size.
    pub const OBJECTS: usize = 2_000_000;
    pub const POOL_NODES: usize = 5_000;
    pub const NODES_OF_ALL_POOLS: usize = 100_000;
    /// A string of flags, or a file of settings that an inventory holds in a string.
    pub const PHRASE_BYTES: usize = 64 << 10;
    /// Of a node that an installer's file describes, with its taints.
    pub const LABELS: usize = 1_000;
    pub const NESTING: usize = 100;
    pub const ALIASED_VALUES: usize = 1_000_000;
    /// The text that the aliases of one file stand for.
    pub const ALIASED_BYTES: usize = 32 << 20;
    /// Of all the workloads of a target.
    pub const PODS: usize = 2_000_000;
    pub const REPLICAS: usize = 150_000;
    /// In one build, with a base counted each time that it is used.
    pub const KUSTOMIZATIONS: usize = 10_000;
    /// Of one build, and of all that a folder of Kustomizations or Applications leads to.
    pub const BUILT_OBJECTS: usize = 100_000;
    /// Of an object into which a patch or a replacement copies, with each byte of a text counted as one.
    pub const COPIED_VALUES: usize = 8 << 20;
    /// What is filled in by the replacements and vars of one build, or the variables and ApplicationSets of one folder.
    pub const FILLED_BYTES: usize = 128 << 20;
    /// In one build: each patch, generator or other entry, times the objects that it is tried on.
    pub const BUILD_STEPS: usize = 10_000_000;
    /// In one JSON patch of a kustomization.
    pub const PATCH_OPERATIONS: usize = 10_000;
    /// Flux's Kustomizations and Argo CD's Applications that one folder leads to.
    pub const APPLICATIONS: usize = 5_000;
    /// With its dependencies, unpacked.
    pub const CHART_BYTES: u64 = 64 << 20;
    pub const HELM_SECONDS: u64 = 30;
    pub const APPLICATION_DEPTH: usize = 20;
    pub const PROFILE_STEPS: usize = 1_000_000;
    pub const HOSTS: usize = 100_000;
    pub const RANGE_BYTES: usize = 32 << 20;
    pub const TEMPLATE_STEPS: u64 = 200_000;
    pub const TEMPLATE_OPERATORS: usize = 1_000;
    pub const TEMPLATE_BYTES: usize = 1 << 20;
    pub const TEMPLATE_DEPTH: usize = 40;
}
