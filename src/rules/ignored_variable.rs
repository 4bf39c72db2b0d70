use crate::inventory::{HostId, Inventory};
use crate::model::{Finding, Place, Rule};

/// A setting of the whole cluster, made where the first master does not see it.
pub fn out_of_reach(inventory: &Inventory, first_master: HostId, name: &str) -> Finding {
    let master = inventory.host_name(first_master);
    let places = inventory
        .defined_anywhere(name)
        .iter()
        .map(|definition| Place::new(definition.span(), format!("this does not apply to {master}")));
    Finding::warning(Rule::IgnoredVariable, format!("`{name}` has no effect where it is set"))
        .places(places)
        .note("the installer reads it only on the first master")
        .help("move it to [OSEv3:vars], and check that `masters` is in [OSEv3:children]")
}
