//! Which release and build an inventory is for.

use std::sync::Arc;

use crate::inventory::{HostId, Resolver};
use crate::model::{Finding, Rule};
use crate::profile::{Build, Release};
use crate::source::{Data, Span, Value};

/// What the release was told from.
#[derive(Clone, Debug)]
pub enum Basis {
    Flag,
    Variable(&'static str, Span),
    /// The inventory names none: a sign of its age, and the other releases that it could be for.
    Guess(&'static str, &'static [Release]),
}

impl Basis {
    pub fn span(&self) -> Option<Span> {
        match self {
            Self::Variable(_, span) => Some(*span),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Version {
    pub build: Build,
    pub basis: Basis,
}

const HINTS: [&str; 3] = ["openshift_release", "openshift_image_tag", "openshift_pkg_version"];

pub fn choose_version(
    resolver: &Arc<Resolver>,
    host: HostId,
    (release, build): (Option<Release>, Option<&Build>),
    findings: &mut Vec<Finding>,
) -> Version {
    let hints: Vec<_> = HINTS.iter().filter_map(|&name| Some((name, resolver.get(host, name)?))).collect();
    for (name, hint) in hints.iter().filter(|(_, hint)| is_mangled_3_10(&hint.value)) {
        let finding = Finding::warning(Rule::MisreadValue, format!("Ansible reads `{name}` as the number 3.1"))
            .at(hint.definition.span(), "taken here to mean 3.10")
            .note("the installer would ask for the images or packages of 3.1")
            .help(if *name == HINTS[2] { "write -3.10*" } else { "write v3.10" });
        findings.push(finding);
    }
    let hinted = hints.iter().find_map(|(name, hint)| {
        let release =
            if is_mangled_3_10(&hint.value) { Release(3, 10) } else { Release::within(&hint.value.python_str())? };
        Some((release, Basis::Variable(name, hint.definition.span())))
    });
    let named = release.or(build.map(Build::release)).map(|release| (release, Basis::Flag));
    let (release, basis) = named.or(hinted).unwrap_or_else(|| {
        let is_set = |name: &&str| !resolver.inventory.defined_anywhere(name).is_empty();
        if ["openshift_node_group_name", "openshift_node_groups"].iter().any(is_set) {
            (Release(3, 11), Basis::Guess("its node groups", &[Release(3, 10)]))
        } else {
            (Release(3, 9), Basis::Guess("its lack of node groups", &[Release(3, 6), Release(3, 7)]))
        }
    });
    if let Some(other) = build.filter(|build| build.release() != release) {
        let message = format!("--installer-version {other} is not a build of release {release}, and is left aside");
        findings.push(
            Finding::warning(Rule::IgnoredVariable, message)
                .help("each branch of the installer installs only its own release"),
        );
    }
    Version {
        build: build.filter(|build| build.release() == release).cloned().unwrap_or_else(|| release.last_build()),
        basis,
    }
}

fn is_mangled_3_10(value: &Value) -> bool {
    matches!(value.data, Data::Float(number) if number.abs() == 3.1)
}
