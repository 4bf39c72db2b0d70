//! Which release and build an inventory is for.

use std::sync::Arc;

use super::installers::{Code, Installer};
use super::{Build, Release, kubespray, openshift};
use crate::ansible::{HostId, Resolver};
use crate::model::{Finding, Rule};
use crate::source::Span;

/// What the release was told from.
#[derive(Clone, Debug)]
pub enum Basis {
    Flag,
    Variable(&'static str, Span),
    /// The inventory names none.
    Guess(Guess),
}

#[derive(Clone, Debug)]
pub struct Guess {
    pub how: &'static str,
    /// The other releases that the inventory is likely to be for.
    pub near: Vec<Release>,
    /// All the others that it could be for.
    pub possible: Vec<Release>,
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

impl Version {
    /// For the last line of a report.
    pub fn describe(&self, installer: &Installer) -> String {
        let (name, build) = (&installer.name, &self.build);
        let basis = match self.basis {
            Basis::Flag => String::new(),
            Basis::Variable(variable, _) => format!(" from {variable}"),
            Basis::Guess(Guess { how, .. }) => format!(" {how}"),
        };
        let is_last = build.is_assumed() && installer.profile().builds_differ;
        format!("{name} {build}{basis}{}", if is_last { ", assuming its last build" } else { "" })
    }
}

pub fn choose_version(
    installer: &Installer,
    resolver: &Arc<Resolver>,
    host: HostId,
    (release, build): (Option<Release>, Option<&Build>),
    findings: &mut Vec<Finding>,
) -> Version {
    let told = match installer.code {
        Code::Openshift => openshift::stated_release(resolver, host, findings)
            .unwrap_or_else(|| openshift::guessed_release(&resolver.inventory)),
        Code::Kubespray => kubespray::guessed_release(installer, resolver, host),
    };
    // One run may check the inventories of both installers.
    let is_its = |release: &Release| installer.releases.contains(release);
    if let Some(other) = release.filter(|release| !is_its(release)) {
        let message = format!("--release {other} is not a release of {}, and is ignored", installer.name);
        findings.push(Finding::warning(Rule::IgnoredVariable, message));
    }
    let named = release.filter(is_its).or(build.map(Build::release).filter(is_its));
    let (release, basis) = named.map_or(told, |release| (release, Basis::Flag));
    if let Some(other) = build.filter(|build| build.release() != release) {
        let message = format!("--installer-version {other} is not a build of release {release}, and is ignored");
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
