//! Groups and variables whose names just miss one that the installer reads.

use super::profile::Profile;
use crate::ansible::{Definition, Inventory};
use crate::model::{Change, Finding, NameKind, Place, Rule, Subject};
use crate::source::Value;
use crate::source::spelling::{self, Letters};

/// Two letters away from a shorter name there is often another word.
const SHORTEST_NAME_TO_MISS: usize = 15;

/// Hosts in a group such as `[Nodes]` or `[master]`, while the one that the installer reads has none.
pub fn groups(inventory: &Inventory, profile: &Profile) -> Vec<Finding> {
    let has_hosts = |group: &str| !inventory.hosts_in(group).is_empty();
    let mut findings = Vec::new();
    for meant in profile.roles.masters.iter().chain(&profile.roles.nodes).filter(|group| !has_hosts(group)) {
        let Some(written) = inventory.group_names().find(|name| spelling::is_near(name, meant) && has_hosts(name))
        else {
            continue;
        };
        let span = inventory.group_span(written);
        findings.push(
            Finding::warning(Rule::NearMiss, format!("the group `{written}` looks like a misspelling of `{meant}`"))
                .at(span, "the installer does not read this group")
                .concerning(Subject::Group(written.into()))
                .help(format!("did you mean [{meant}]?"))
                .suggest(Change::rename(NameKind::Group, written, meant).at(span)),
        );
    }
    findings
}

/// A variable's name, with what makes it quick to compare.
struct VariableName<'a> {
    text: &'a str,
    selector_stem: Option<&'a str>,
    letters: Letters,
}

impl<'a> VariableName<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, selector_stem: selector_stem(text), letters: Letters::of(text) }
    }

    fn is_near(&self, known: &Self) -> bool {
        if self.selector_stem.is_some() && self.selector_stem == known.selector_stem {
            return true;
        }
        self.text.len().abs_diff(known.text.len()) <= 2
            && self.letters.are_within(&known.letters, 2)
            && spelling::is_slip(self.text, known.text, 2)
    }
}

struct Miss<'a> {
    definitions: &'a [Definition],
    meant: &'a str,
    is_only_match: bool,
}

/// The installer never reports a misspelt variable: it just uses the default.
pub fn variables(inventory: &Inventory, profile: &Profile) -> Vec<Finding> {
    let wanted = wanted_variables(inventory, profile);
    let mut misses = Vec::new();
    for definitions in inventory.every_definition() {
        let name = &*definitions[0].name;
        let is_known = profile.known_variables.contains(name) || profile.lookalikes.iter().any(|other| other == name);
        // An underscore at either end switches a variable off on purpose.
        if is_known || name.trim_matches('_') != name {
            continue;
        }
        let written = VariableName::new(name);
        let near: Vec<_> = wanted.iter().filter(|known| written.is_near(known)).map(|known| known.text).collect();
        if let Some(meant) = near.iter().min_by_key(|known| strsim::osa_distance(name, known))
            && !is_referred_to(inventory, name)
        {
            misses.push(Miss { definitions, meant, is_only_match: near.len() == 1 });
        }
    }
    let mut findings = Vec::new();
    for miss in &misses {
        let has_a_rival = misses.iter().filter(|other| other.meant == miss.meant).count() > 1;
        findings.push(misspelt_variable(inventory, miss.definitions, miss.meant, miss.is_only_match && !has_a_rival));
    }
    findings
}

/// The installer's variables that the user may have meant to set.
fn wanted_variables<'a>(inventory: &Inventory, profile: &'a Profile) -> Vec<VariableName<'a>> {
    let mut wanted = Vec::new();
    for name in &profile.known_variables {
        let is_distinct = name.len() >= SHORTEST_NAME_TO_MISS || profile.variables.contains_key(name);
        // Another host may spell it right, but a setting of the whole cluster is needed only once.
        let is_lacking = profile.is_per_host(name) || inventory.defined_anywhere(name).is_empty();
        if is_distinct && is_lacking {
            wanted.push(VariableName::new(name));
        }
    }
    wanted
}

fn misspelt_variable(inventory: &Inventory, definitions: &[Definition], meant: &str, is_only_match: bool) -> Finding {
    let name = &*definitions[0].name;
    let places = definitions.iter().map(|it| Place::new(it.name_span, "the installer does not read this variable"));
    let finding = Finding::warning(Rule::NearMiss, format!("`{name}` looks like a misspelling of `{meant}`"))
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

pub fn is_referred_to(inventory: &Inventory, name: &str) -> bool {
    let mut refers = |part: &Value| part.as_str().is_some_and(|text| text.contains('{') && text.contains(name));
    inventory.every_definition().flatten().any(|definition| definition.value.any(&mut refers))
}
