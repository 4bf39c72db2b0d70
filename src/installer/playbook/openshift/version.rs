//! Which release an inventory is for.

use std::sync::Arc;

use crate::ansible::{HostId, Inventory, Resolver};
use crate::installer::playbook::{Basis, Guess, Release};
use crate::model::{Finding, Rule};
use crate::source::{Data, Value};

const HINTS: [&str; 3] = ["openshift_release", "openshift_image_tag", "openshift_pkg_version"];

pub fn stated_release(resolver: &Arc<Resolver>, host: HostId, findings: &mut Vec<Finding>) -> Option<(Release, Basis)> {
    let hints: Vec<_> = HINTS.iter().filter_map(|&name| Some((name, resolver.get(host, name)?))).collect();
    for (name, hint) in hints.iter().filter(|(_, hint)| is_mangled_3_10(&hint.value)) {
        let finding = Finding::warning(Rule::MisreadValue, format!("Ansible reads `{name}` as the number 3.1"))
            .at(hint.definition.span(), "nodefit takes this to mean 3.10")
            .note("the installer would ask for the images or packages of 3.1")
            .help(if *name == HINTS[2] { "write -3.10*" } else { "write v3.10" });
        findings.push(finding);
    }
    hints.iter().find_map(|(name, hint)| {
        let release =
            if is_mangled_3_10(&hint.value) { Release(3, 10) } else { Release::within(&hint.value.python_str())? };
        Some((release, Basis::Variable(name, hint.definition.span())))
    })
}

pub fn guessed_release(inventory: &Inventory) -> (Release, Basis) {
    let is_set = |name: &&str| !inventory.defined_anywhere(name).is_empty();
    let (release, how, others) = if ["openshift_node_group_name", "openshift_node_groups"].iter().any(is_set) {
        (Release(3, 11), "guessed from its node groups", vec![Release(3, 10)])
    } else {
        (Release(3, 9), "guessed because it has no node groups", vec![Release(3, 6), Release(3, 7)])
    };
    (release, Basis::Guess(Guess { how, near: others.clone(), possible: others }))
}

fn is_mangled_3_10(value: &Value) -> bool {
    matches!(value.data, Data::Float(number) if number.abs() == 3.1)
}
