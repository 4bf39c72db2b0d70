//! What keeps a pod off every node at once.

use std::sync::Arc;

use super::{Claim, Named};

/// In the order in which the scheduler meets them.
#[derive(Clone, Debug)]
pub enum Block {
    /// No pod is made, so the scheduler says nothing.
    Admission,
    NamesConflict,
    MissingClaim(Named),
    UnboundClaim(Arc<Claim>),
    /// The scheduler picks a node, and then waits in vain for the provisioner.
    RefusedClaim(Arc<Claim>),
    MissingVolume(Arc<Claim>),
}

impl Block {
    /// The scheduler's words, if it has any.
    pub fn phrase(&self) -> Option<String> {
        Some(match self {
            Self::Admission | Self::RefusedClaim(_) => return None,
            Self::NamesConflict => "pod affinity terms conflict".to_owned(),
            Self::MissingClaim(claim) => format!("persistentvolumeclaim \"{}\" not found", claim.name),
            Self::UnboundClaim(_) => "pod has unbound immediate PersistentVolumeClaims".to_owned(),
            Self::MissingVolume(claim) => {
                format!("persistentvolume \"{}\" not found", claim.volume_name.as_ref()?.name)
            }
        })
    }
}
