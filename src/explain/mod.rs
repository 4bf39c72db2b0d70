//! Obstacles into causes and cures.

pub mod application;
pub mod causes;
pub mod cures;
pub mod evidence;
pub mod no_matching_node;
pub mod pod_refused;
pub mod selector_conflict;
pub mod shortfall;
pub mod slips;
pub mod stranded;
pub mod too_few_nodes;
pub mod unbound_claim;
pub mod unschedulable_nodes;
