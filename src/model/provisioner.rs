//! Provisioners that will not make a volume which several nodes write to.

use std::sync::LazyLock;

use serde::Deserialize;

use super::{Claim, StorageClass};

#[derive(Deserialize)]
pub struct Provisioner {
    name: String,
    /// The set-up with which it does make one.
    pub unless: Option<String>,
}

static REFUSING: LazyLock<Vec<Provisioner>> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/provisioners.json")))
        .expect("the built-in list is valid")
});

impl StorageClass {
    /// Its provisioner, if that refuses the claim's access mode, or may.
    pub fn objector(&self, claim: &Claim) -> Option<&'static Provisioner> {
        let is_shared = claim.terms.access_modes.value.contains(&"ReadWriteMany") && !claim.terms.is_block.value;
        let is_its = |known: &&Provisioner| {
            self.provisioner
                .name
                .strip_suffix(&known.name)
                .is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
        };
        is_shared.then(|| REFUSING.iter().find(is_its))?
    }

    pub fn refuses(&self, claim: &Claim) -> bool {
        self.objector(claim).is_some_and(|provisioner| provisioner.unless.is_none())
    }
}
