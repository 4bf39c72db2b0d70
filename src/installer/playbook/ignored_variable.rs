//! Variables that are set where the installer does not look for them.

use super::profile::Profile;
use crate::ansible::{HostId, Inventory};
use crate::model::{Finding, Place, Rule};

/// A setting of the whole cluster, made where the first master does not see it.
pub fn out_of_reach(profile: &Profile, inventory: &Inventory, first_master: HostId, name: &str) -> Finding {
    let words = &profile.words;
    let label = format!("this does not apply to {}", inventory.host_name(first_master));
    Finding::warning(Rule::IgnoredVariable, format!("`{name}` has no effect where it is set"))
        .places(inventory.defined_anywhere(name).iter().map(|definition| Place::new(definition.span(), &label)))
        .note(format!("the installer reads it only on {}", words.first_master))
        .help(format!("move it to {}{}", words.variable_home, words.variable_reach))
}
