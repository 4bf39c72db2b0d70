//! Claims about room, each proved by placing the same workloads again on other nodes.

pub mod more_nodes;
pub mod reserved;
