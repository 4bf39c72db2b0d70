//! What keeps a pod off every node at once.

use std::sync::Arc;

use super::{Claim, Named};
use crate::source::Text;

/// In the order in which the scheduler meets them.
#[derive(Clone, Debug)]
pub enum Block {
    /// No pod is made, so the scheduler says nothing.
    Admission,
    /// Every term of its node affinity asks for two different node names.
    NamesConflict,
    MissingClaim(Named),
    /// The claim of an ephemeral volume exists already, and is not the pod's.
    ForeignClaim {
        claim: Arc<Claim>,
        pod: Text,
        volume: Named,
    },
    UnboundClaim(Arc<Claim>),
    /// The scheduler picks a node, and then waits in vain for the provisioner.
    RefusedClaim(Arc<Claim>),
    MissingVolume(Arc<Claim>),
}

impl Block {
    /// The scheduler's words, if it has any.
    pub fn phrase(&self) -> Option<String> {
        match self {
            Self::Admission | Self::RefusedClaim(_) => None,
            Self::NamesConflict => Some("pod affinity terms conflict".to_owned()),
            Self::MissingClaim(claim) => Some(format!("persistentvolumeclaim \"{}\" not found", claim.name)),
            Self::ForeignClaim { claim, pod, .. } => {
                let (namespace, name) = (&claim.namespace, &claim.name.name);
                Some(format!("PVC {namespace}/{name} was not created for pod {namespace}/{pod} (pod is not owner)"))
            }
            Self::UnboundClaim(_) => Some("pod has unbound immediate PersistentVolumeClaims".to_owned()),
            Self::MissingVolume(claim) => {
                let volume = claim.volume_name.as_ref()?;
                Some(format!("persistentvolume \"{}\" not found", volume.name))
            }
        }
    }
}
