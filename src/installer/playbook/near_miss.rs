//! Groups and variables whose names just miss one that the installer reads.

use super::schema::Installer;
use crate::ansible::{Definition, Inventory};
use crate::model::{Change, Finding, NameKind, Place, Rule, Subject};
use crate::source::spelling::{
    Letters, {self},
};

/// Hosts in a group such as `[Nodes]` or `[master]`, while the one that the installer reads has none.
pub fn groups(inventory: &Inventory, installer: &Installer) -> Vec<Finding> {
    let unused = installer
        .roles
        .masters
        .iter()
        .chain(&installer.roles.nodes)
        .filter(|group| inventory.hosts_in(group).is_empty());
    let finding = |meant: &String| {
        let written = inventory
            .group_names()
            .find(|name| spelling::is_near(name, meant) && !inventory.hosts_in(name).is_empty())?;
        let change = Change::rename(NameKind::Group, written, meant);
        let finding = Finding::warning(Rule::NearMiss, format!("the group `{written}` is a near miss of `{meant}`"));
        Some(
            finding
                .at(inventory.group_span(written), "the installer does not read this group")
                .concerning(Subject::Group(written.into()))
                .help(format!("did you mean [{meant}]?"))
                .suggest(change.at(inventory.group_span(written))),
        )
    };
    unused.filter_map(finding).collect()
}

/// The installer never reports a misspelt variable: it just uses the default.
pub fn variables(inventory: &Inventory, installer: &Installer) -> Vec<Finding> {
    let known = &installer.known_variables;
    // Another host may spell it right, but a setting of the whole cluster is needed only once.
    let is_per_host = |name: &str| installer.variables.get(name).is_some_and(|variable| variable.per_host);
    let wanted = known.iter().filter(|name| is_per_host(name) || inventory.defined_anywhere(name).is_empty());
    let wanted: Vec<_> = wanted.map(|name| (name, selector_stem(name), Letters::of(name))).collect();
    let mut misses = Vec::new();
    for definitions in inventory.every_definition() {
        let name = &*definitions[0].name;
        let is_known = known.binary_search_by(|known| known.as_str().cmp(name)).is_ok();
        // An underscore at either end switches a variable off on purpose.
        if is_known || installer.lookalikes.iter().any(|other| other == name) || name.trim_matches('_') != name {
            continue;
        }
        let (stem, letters) = (selector_stem(name), Letters::of(name));
        let alike = wanted.iter().filter(|(known, known_stem, known_letters)| {
            (stem.is_some() && stem == *known_stem)
                || (name.len().abs_diff(known.len()) <= 2
                    && letters.are_within(known_letters, 2)
                    && spelling::is_slip(name, known, 2))
        });
        if let Some((meant, ..)) = alike.clone().min_by_key(|(known, ..)| strsim::osa_distance(name, known))
            && !is_referred_to(inventory, name)
        {
            misses.push((definitions, meant.as_str(), alike.count() == 1));
        }
    }
    let finding = |&(definitions, meant, is_only_match): &(&[Definition], &str, bool)| {
        let has_a_rival = misses.iter().filter(|(_, other, _)| *other == meant).count() > 1;
        misspelt_variable(inventory, definitions, meant, is_only_match && !has_a_rival)
    };
    misses.iter().map(finding).collect()
}

fn misspelt_variable(inventory: &Inventory, definitions: &[Definition], meant: &str, is_only_match: bool) -> Finding {
    let name = &*definitions[0].name;
    let places = definitions.iter().map(|it| Place::new(it.name_span, "the installer does not read this variable"));
    let finding = Finding::warning(Rule::NearMiss, format!("`{name}` is a near miss of `{meant}`"))
        .concerning(Subject::Variable(name.into()))
        .places(places);
    // Of two definitions for one host, Ansible keeps only one.
    let mut hosts = inventory.hosts().filter(|&host| inventory.definitions(host, name).next().is_some());
    if let Some(existing) = hosts.find_map(|host| inventory.definitions(host, meant).next()) {
        return finding
            .at(existing.name_span, "this is set too, and one would replace the other")
            .help(format!("if it is meant as `{meant}`, write both values in one place"));
    }
    // With something added, as in `kube_versions` or `xnode_taints`, it is another name.
    let is_slip = match selector_stem(name) {
        Some(stem) if Some(stem) == selector_stem(meant) => true,
        _ => !name.contains(meant) && spelling::is_slip(name, meant, 1),
    };
    let rename = |it: &Definition| Change::rename(NameKind::Variable, name, meant).at(it.name_span);
    let finding = finding.help(format!("did you mean `{meant}`?"));
    if is_only_match && is_slip { finding.suggest(definitions.iter().filter_map(rename)) } else { finding }
}

/// The installer ends its selectors' names in five ways.
fn selector_stem(name: &str) -> Option<&str> {
    let stem = name.trim_end_matches('s').strip_suffix("selector")?.trim_end_matches('_');
    Some(stem.trim_end_matches("node").trim_end_matches('_'))
}

fn is_referred_to(inventory: &Inventory, name: &str) -> bool {
    let mut refers =
        |part: &crate::source::Value| part.as_str().is_some_and(|text| text.contains('{') && text.contains(name));
    inventory.every_definition().flatten().any(|definition| definition.value.any(&mut refers))
}
