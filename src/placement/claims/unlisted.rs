//! Storage that is not listed, and that may exist all the same unless the cluster is complete.

use std::sync::Arc;

use super::{Binding, Claims};
use crate::model::{Claim, Named, StorageClass, Truth};
use crate::placement::index::Index;
use crate::source::{Span, Text, Unknown};

fn not_listed(reason: String, span: Option<Span>) -> Arc<Unknown> {
    let remedy = "add the output of `kubectl get sc,pv,pvc -A -o yaml`, or pass --complete if there is no more";
    Arc::new(Unknown::new(reason, span).remedy(remedy))
}

impl Claims<'_> {
    /// The volume, class or capacity that is not listed, and that could serve the claim.
    pub(super) fn unlisted_storage(
        &self,
        claim: &Claim,
        class: Option<&StorageClass>,
        binding: Binding,
    ) -> Option<Arc<Unknown>> {
        if self.is_complete {
            return None;
        }
        if let Some(volume) = &claim.volume_name {
            if self.volumes_by_name.contains_key(&*volume.name) {
                return None;
            }
            return Some(not_listed(format!("the volume `{}` is not listed", volume.name), volume.span));
        }
        let class_name = self.storage.class_name(claim);
        let reason = match class {
            None if claim.terms.class.is_none() => "no default storage class is listed".to_owned(),
            None if !class_name.is_empty() => format!("the storage class `{class_name}` is not listed"),
            Some(class) if class.provisions() && !(claim.has_selector.value && class.refuses(claim)) => {
                let needs_capacity = binding == Binding::Waiting && class.publishes_capacity;
                if !needs_capacity || !self.storage.capacities.is_empty() {
                    return None;
                }
                format!("no CSIStorageCapacity of the class `{class_name}` is listed")
            }
            _ if self.classes_with_volumes.contains(class_name) => return None,
            None => "no volume without a class is listed".to_owned(),
            Some(_) => format!("no volume of the class `{class_name}` is listed"),
        };
        let class_at = claim.terms.class.as_ref().map_or(claim.name.span, |class| class.span);
        Some(not_listed(reason, class_at))
    }

    /// Whether this outlook takes a claim that has not been created to exist.
    pub(super) fn may_exist(&self, index: &Index, namespace: &Text, name: &Named) -> bool {
        let comes_later = self.listed.contains(&(namespace, &name.name));
        if self.is_complete || comes_later {
            return false;
        }
        let why = not_listed(format!("the claim `{}` is not listed", name.name), name.span);
        index.accepts(None, Truth::Maybe(why))
    }
}
