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

impl Provisioner {
    /// A driver's name may have a dotted prefix before the listed one.
    fn is_called(&self, name: &str) -> bool {
        name.strip_suffix(&self.name).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
    }
}

static REFUSING: LazyLock<Vec<Provisioner>> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/provisioners.json")))
        .expect("the built-in list is valid")
});

impl StorageClass {
    /// Its provisioner, if that refuses the claim's access mode, or may.
    pub fn objector(&self, claim: &Claim) -> Option<&'static Provisioner> {
        let is_shared = claim.terms.access_modes.value.contains(&"ReadWriteMany") && !claim.terms.is_block.value;
        if !is_shared {
            return None;
        }
        REFUSING.iter().find(|known| known.is_called(&self.provisioner.name))
    }

    pub fn refuses(&self, claim: &Claim) -> bool {
        self.objector(claim).is_some_and(|provisioner| provisioner.unless.is_none())
    }
}
