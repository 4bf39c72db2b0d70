use crate::ansible::{HostId, Inventory};
use crate::installer::playbook::Installer;
use crate::model::{Finding, Place, Rule};

/// A setting of the whole cluster, made where the first master does not see it.
pub fn out_of_reach(installer: &Installer, inventory: &Inventory, first_master: HostId, name: &str) -> Finding {
    let (master, words) = (inventory.host_name(first_master), &installer.words);
    let places = inventory
        .defined_anywhere(name)
        .iter()
        .map(|definition| Place::new(definition.span(), format!("this does not apply to {master}")));
    Finding::warning(Rule::IgnoredVariable, format!("`{name}` has no effect where it is set"))
        .places(places)
        .note(format!("the installer reads it only on {}", words.first_master))
        .help(format!("move it to {}{}", words.variable_home, words.variable_reach))
}
