//! A cluster, the workloads meant for it, and what is found about them. No I/O.

mod block;
mod budget;
mod cluster;
mod finding;
mod identity;
pub mod keys;
mod label;
mod node;
mod origin;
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
mod versions;
pub mod wording;
mod workload;

pub use block::Block;
pub use budget::{Bound, Budget, Share};
pub use cluster::{Cluster, Pool};
pub use finding::{Finding, FindingKey, Place, Severity, Subject};
pub use identity::{Kind, ObjectId, WorkloadId};
pub use label::{AFTER_INSTALL, ALWAYS, Label, LabelValue, Steps, pair_fault};
pub use node::{Listing, LostLabel, Node, NodeCures, NodeOrigin, Nodes};
pub use origin::{ComponentOrigin, Hint, MadeBy, Maker, Origin, Source};
pub use pod::{
    Amount, COMPLETION_INDEX, Disk, HostPort, Mount, Named, PER_POD_LABELS, POD_INDEX, POD_NAME, Pod, PodTerm,
    RunningPod, Spread, THIS_POD, THIS_REVISION, resource_fault,
};
pub use provisioner::Refused;
pub use quantity::Quantity;
pub use requirement::{Labels, NodeTerm, Operator, Requirement, value_of};
pub use rule::Rule;
pub use selector::{Selector, SelectorVariable, Syntax, Term};
pub use storage::{At, Capacity, Claim, ClaimRef, Mismatch, Phase, Storage, StorageClass, Terms, Volume};
pub use suggestion::{Change, Edit, NameKind, Suggestion};
pub use taint::{Effect, Taint, Toleration, UNSCHEDULABLE};
pub use truth::Truth;
pub use versions::Versions;
pub use workload::{Admitted, Cutoff, Policy, QuotaRoom, Replacement, Replicas, Retries, Timing, Workload, part_ids};
