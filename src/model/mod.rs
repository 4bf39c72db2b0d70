//! A cluster, the workloads meant for it, and what is found about them. No I/O.

mod cluster;
mod finding;
mod label;
mod rule;
mod selector;
mod truth;
pub mod wording;
mod workload;

pub use cluster::{Cluster, LabelNote, LostLabel, Node, Pool, SpareGroup};
pub use finding::{Finding, Place, Severity};
pub use label::{ALWAYS, Label, LabelValue, Steps, pair_fault};
pub use rule::Rule;
pub use selector::{Knob, Selector, Syntax, Term};
pub use truth::Truth;
pub use workload::{Replicas, Workload};
