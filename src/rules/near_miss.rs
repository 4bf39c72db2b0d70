use indexmap::IndexMap;

use super::{Scene, cures, slips};
use crate::inventory::{Definition, Inventory};
use crate::model::{ALWAYS, Change, Finding, Place, Rule};
use crate::profile::Installer;
use crate::source::spelling::{self, Letters};

/// Nodes that a slip keeps out of a selector which others satisfy. Where none does, the error names the slip.
pub fn labels(scene: Scene) -> Vec<Finding> {
    let wanted: IndexMap<_, _> = scene
        .fitting()
        .filter(|workload| workload.is_component)
        .flat_map(|workload| workload.terms())
        .map(|term| (term.label.to_string(), &term.label))
        .collect();
    let mut findings = Vec::new();
    for pool in scene.cluster.pools(&ALWAYS, |node| node.host.is_some()) {
        let written = pool.first.labels.iter().filter(|label| label.span.is_some() && !label.is_built_in());
        // A label that something selects is meant as it stands.
        for label in written.filter(|label| !wanted.contains_key(&label.to_string())) {
            let missed = wanted
                .values()
                .find(|wanted| cures::is_near(label, wanted) && !pool.first.has(wanted, &ALWAYS).is_possible());
            findings.extend(missed.map(|missed| {
                Finding::warning(Rule::NearMiss, format!("the label {label} is a near miss of {missed}"))
                    .at(label.span, format!("what selects {missed} will not run here"))
                    .anchored(pool.first.labelled_at)
                    .help(format!("did you mean {missed}?"))
                    .suggest(slips::respelt(label, missed))
            }));
        }
    }
    findings
}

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
        let finding = Finding::warning(Rule::NearMiss, format!("the group `{written}` is a near miss of `{meant}`"));
        Some(
            finding
                .at(inventory.group_span(written), "the installer does not read this group")
                .help(format!("did you mean [{meant}]?"))
                .suggest(Change::key(written, meant).at(inventory.group_span(written))),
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
    let finding = |definitions: &[Definition]| {
        let name = &*definitions.first()?.name;
        if known.binary_search_by(|known| known.as_str().cmp(name)).is_ok()
            || installer.lookalikes.iter().any(|other| other == name)
        {
            return None;
        }
        let stem = selector_stem(name);
        let letters = Letters::of(name);
        let alike = wanted.iter().filter(|(known, known_stem, known_letters)| {
            (stem.is_some() && stem == *known_stem)
                || (name.len().abs_diff(known.len()) <= 2
                    && letters.are_within(known_letters, 2)
                    && spelling::is_slip(name, known, 2))
        });
        let is_plain = alike.clone().count() == 1;
        let (meant, ..) = alike
            .min_by_key(|(known, ..)| strsim::osa_distance(name, known))
            .filter(|_| !is_referred_to(inventory, name))?;
        let places =
            definitions.iter().map(|definition| Place::new(definition.name_span, "nothing reads this variable"));
        Some(
            Finding::warning(Rule::NearMiss, format!("`{name}` is a near miss of `{meant}`"))
                .places(places)
                .help(format!("did you mean `{meant}`?"))
                .suggest(
                    definitions
                        .iter()
                        .filter(|_| is_plain)
                        .filter_map(|definition| Change::key(name, meant).at(definition.name_span)),
                ),
        )
    };
    inventory.every_definition().filter_map(finding).collect()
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
