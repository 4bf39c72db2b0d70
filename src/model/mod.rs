//! A cluster, the workloads meant for it, and what is found about them. No I/O.

mod cluster;
mod finding;
mod label;
mod pod;
mod provisioner;
mod quantity;
mod requirement;
mod rule;
mod selector;
mod storage;
mod suggestion;
mod taint;
mod truth;
pub mod wording;
mod workload;

pub use cluster::{Cluster, LabelNote, LostLabel, Miss, Node, Pool, SpareGroup};
pub use finding::{Finding, Place, Severity};
pub use label::{ALWAYS, Label, LabelValue, Steps, pair_fault};
pub use pod::{A_POD_OF, Amount, Disk, HostPort, Mount, Named, Pod, PodTerm, RunningPod, Spread, THIS_REVISION};
pub use quantity::Quantity;
pub use requirement::{Labels, NodeTerm, Operator, Requirement, value_of};
pub use rule::Rule;
pub use selector::{Knob, Selector, Syntax, Term};
pub use storage::{At, Capacity, Claim, ClaimRef, Mismatch, Phase, Storage, StorageClass, Terms, Volume};
pub use suggestion::{Change, Edit, NameKind, Suggestion};
pub use taint::{Effect, Taint, Toleration, UNSCHEDULABLE};
pub use truth::Truth;
pub use workload::{Hint, Maker, Replicas, Timing, Workload};
