//! The keys of Kubernetes' well-known node labels.

pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";
/// The earlier name of `CONTROL_PLANE`.
pub const MASTER: &str = "node-role.kubernetes.io/master";
