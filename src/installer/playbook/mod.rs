//! Installers that are Ansible playbooks: an inventory and the installer's profile into nodes, components and findings.

mod added_labels;
mod build;
mod checks;
mod claims;
mod components;
mod condition;
mod hosts;
mod ignored_variable;
mod installers;
mod kubespray;
pub mod labels;
mod near_miss;
mod openshift;
mod pods;
mod profile;
mod projects;
mod replicas;
mod selectors;
mod settings;
mod sizes;
mod supply;
pub(super) mod template_cycle;
mod undefined_variables;
mod unread_variables;
mod version;

use std::cell::{Ref, RefCell};
use std::sync::Arc;

pub use build::{Build, Release};
pub use claims::Demand;
use hosts::Hosts;
use installers::Code;
pub use installers::{INSTALLERS, Installer};
use profile::Project;
use settings::Settings;
pub use settings::{Override, Trail};
pub use supply::{PlannedStorage, Supply};
pub use unread_variables::LostFile;
pub use version::{Basis, Guess, Version, choose_version};

use super::{Context, LabelNote, LateLabels, NodeSource, Plan, Wording};
use crate::ansible::{CHECK_THE_LISTING, HostId, Inventory, Resolver};
use crate::model::{Finding, Severity, Subject, Versions};
use crate::source::{Failure, Unknown};

/// One build of an installer, and the inventory that it is given.
pub struct Playbook {
    pub installer: &'static Installer,
    pub resolver: Arc<Resolver>,
    pub build: Build,
    /// The host whose variables the installer reads for the cluster as a whole.
    pub first_master: HostId,
    trail: RefCell<Trail>,
}

/// An inventory with no hosts has a made-up one, its stand-in, through which its variables can still be read.
pub fn first_master(installer: &Installer, inventory: &Inventory) -> HostId {
    let roles = &installer.profile().roles;
    let first_of = |group: &String| inventory.hosts_in(group).first().copied();
    let first = roles.masters.iter().chain(roles.nodes.first()).find_map(first_of);
    first.or(inventory.stand_in()).expect("the inventory was loaded with a stand-in")
}

impl Playbook {
    pub fn new(installer: &'static Installer, resolver: Arc<Resolver>, build: Build) -> Self {
        let first_master = first_master(installer, &resolver.inventory);
        Self { installer, resolver, build, first_master, trail: RefCell::default() }
    }

    pub fn with_build(&self, build: Build) -> Self {
        Self::new(self.installer, self.resolver.clone(), build)
    }

    pub fn with_resolver(&self, resolver: Arc<Resolver>) -> Self {
        Self::new(self.installer, resolver, self.build.clone())
    }

    /// The errors of the profile's checks, which need no plan.
    pub fn refusals(&self) -> Vec<Finding> {
        let findings = RefCell::default();
        let settings = self.settings(&findings);
        checks::run(settings, &Hosts::of(&settings.profile.roles, settings.inventory()));
        findings.take().into_iter().filter(Finding::is_error).collect()
    }

    /// Whether the finding is of a check that a build which nodefit does not know may pass.
    pub fn needs_named_release(&self, finding: &Finding) -> bool {
        let Some(Subject::Check(position)) = finding.subject else { return false };
        self.installer.profile().all_checks().nth(position).is_some_and(|check| check.needs_named_release)
    }

    fn settings<'a>(&'a self, findings: &'a RefCell<Vec<Finding>>) -> Settings<'a> {
        let Self { installer, resolver, build, first_master, trail } = self;
        Settings {
            profile: installer.profile(),
            resolver,
            build,
            host: *first_master,
            per_host: false,
            trail,
            findings,
        }
    }

    /// What planning has read.
    pub fn trail(&self) -> Ref<'_, Trail> {
        self.trail.borrow()
    }

    /// Settings that cannot have the effect that they were written for. It must have been planned.
    pub fn ineffective_settings(&self) -> Vec<Finding> {
        let inventory = &*self.resolver.inventory;
        let profile = self.installer.profile();
        let mut findings = Vec::new();
        for name in &self.trail().out_of_reach {
            findings.push(ignored_variable::out_of_reach(profile, inventory, self.first_master, name));
        }
        for lost in self.lost_files().iter().filter(|lost| !lost.file.may_serve_others) {
            findings.push(lost.warning());
        }
        findings.extend(near_miss::groups(inventory, profile));
        findings.extend(near_miss::variables(inventory, profile));
        findings
    }
}

impl NodeSource for Playbook {
    fn plan(&self, context: &Context) -> Result<Plan, Failure> {
        let Self { installer, resolver, trail, .. } = self;
        let profile = installer.profile();
        let findings = RefCell::default();
        let settings = self.settings(&findings);
        let hosts = Hosts::of(&profile.roles, settings.inventory());
        let mut wording = wording(settings);
        let mut plan = Plan { lists_every_node: true, class_prefixes: profile.own_classes.clone(), ..Plan::default() };
        plan.nodes = match installer.code {
            Code::Openshift => openshift::nodes(settings, &hosts, &mut wording),
            Code::Kubespray => kubespray::nodes(settings, &hosts, context.sources, &mut wording),
        };
        sizes::give(settings, &hosts, &mut plan.nodes)?;
        plan.wording = Some(wording);
        let project = match installer.code {
            Code::Openshift => Some(&Project::Listed),
            Code::Kubespray => settings.pick(&profile.default_project),
        };
        if let Some(project) = project
            && context.has_manifests
        {
            plan.projects = projects::for_manifests(settings, project);
        }
        plan.versions = match installer.code {
            Code::Openshift => Some(Versions::between(6, 11)),
            Code::Kubespray => kubespray::stated_kubernetes(settings).map(Versions::exactly),
        };
        plan.service_affinity = settings.behaves("service-affinity").then_some("region");
        let (components, demands) = components::workloads(settings, &hosts, &mut plan.nodes, &context.cluster.nodes);
        plan.components = components;
        if context.has_manifests || !demands.is_empty() {
            plan.storage = Some(PlannedStorage { demands, supply: Supply::of(settings) });
        }
        plan.late_labels = late_labels(settings);
        plan.more_nodes = missing_hosts(settings, &hosts).map(Arc::new);
        if plan.more_nodes.is_none() {
            hosts.check_membership(settings);
            checks::run(settings, &hosts);
        }
        plan.findings = findings.take();
        plan.findings.extend(resolver.cycles().iter().map(template_cycle::finding));
        plan.findings.extend(undefined_variables::findings(&plan.nodes));
        // Whatever supplies the hosts may supply variables too, so nothing is certain.
        if plan.more_nodes.is_some() {
            plan.findings = plan.findings.into_iter().map(|finding| finding.at_most(Severity::Warning)).collect();
            trail.borrow_mut().out_of_reach.clear();
        }
        Ok(plan)
    }
}

/// The profile's words. The code for the nodes adds the rest.
fn wording(settings: Settings) -> Wording {
    let words = &settings.profile.words;
    let mut label_notes = Vec::new();
    for note in settings.profile.label_notes.iter().filter(|note| settings.holds(&note.when)) {
        let span = note.at.as_ref().and_then(|name| settings.written(name)?.span());
        label_notes.push(LabelNote { key: note.key.as_str().into(), note: note.note.clone(), span });
    }
    Wording { node_home: words.node_home.clone(), uncordon: words.uncordon.clone(), label_notes, ..Wording::default() }
}

fn late_labels(settings: Settings) -> LateLabels {
    let mut labels = LateLabels::default();
    for late in &settings.profile.late_labels {
        if settings.test(&late.when, &mut Vec::new()).is_possible() {
            for prefix in &late.prefixes {
                labels.add(prefix, Unknown::new(&late.why, None).remedy("select a label that the inventory gives"));
            }
        }
    }
    labels.append(LateLabels::of_add_ons());
    labels
}

/// Why the inventory may have hosts that are not known.
fn missing_hosts(settings: Settings, hosts: &Hosts) -> Option<Unknown> {
    let (profile, inventory) = (settings.profile, settings.inventory());
    if let Some(why) = inventory.more_hosts() {
        return Some(why.clone());
    }
    if !hosts.masters.is_empty() || (!hosts.nodes.is_empty() && settings.behaves("masters-asserted")) {
        return None;
    }
    let masters = &profile.roles.masters[0];
    let groups = if hosts.nodes.is_empty() {
        format!("[{masters}] or {}", profile.words.node_home)
    } else {
        format!("[{masters}]")
    };
    let why = Unknown::new(format!("the inventory has no hosts in {groups}"), inventory.group_span(masters));
    Some(why.remedy(format!("if a dynamic inventory adds them, {CHECK_THE_LISTING}")))
}
