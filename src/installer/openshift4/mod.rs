//! OpenShift 4: the nodes of `install-config.yaml`, with the names in `agent-config.yaml`, and those of MachineSets.

mod machine_sets;
mod platform;
mod pools;

use std::path::{Path, PathBuf};

pub use machine_sets::MachineSets;

use super::files::{Extent, Format, InstallerFile, text_at};
use super::machine::{self, Machine};
use super::{Context, NodeSource, Plan};
use crate::kube::{Faults, Field, Object};
use crate::model::{Label, NodeCures};
use crate::source::{Disk, Failure, Sources, Span, Unknown, Value, limits};

const WORKER: &str = "node-role.kubernetes.io/worker";

const CURES: NodeCures = NodeCures {
    label_home: "`spec.template.spec.metadata.labels` of a MachineSet, or to a node with `oc label`",
    untaint: Some("set `mastersSchedulable` to true in the Scheduler `cluster`"),
};

pub struct InstallConfig;

/// An `install-config.yaml`, and what the installer derives from it.
struct Install<'a> {
    settings: Field<'a>,
    platform: Platform<'a>,
    agent: Option<Field<'a>>,
    masters: usize,
    /// Of all the `compute` pools.
    workers: usize,
}

/// The one entry under `platform`.
struct Platform<'a> {
    name: String,
    name_at: Option<Span>,
    settings: Field<'a>,
}

fn is_install_config(document: &Value) -> bool {
    document.get("kind").is_none()
        && ["apiVersion", "baseDomain", "platform"].iter().all(|key| document.get(key).is_some())
}

fn is_agent_config(document: &Value) -> bool {
    text_at(document, &["kind"]) == Some("AgentConfig")
        && text_at(document, &["apiVersion"]).is_some_and(|it| !it.contains('/'))
}

impl Format for InstallConfig {
    fn installer(&self) -> &'static str {
        "OpenShift 4"
    }

    fn signs(&self) -> &'static [&'static [&'static str]] {
        &[&["apiVersion", "baseDomain", "platform"], &["AgentConfig"]]
    }

    fn is_its(&self, _: &Path, document: &Value) -> bool {
        is_install_config(document) || is_agent_config(document)
    }

    fn companions(&self, disk: &Disk, file: &InstallerFile) -> Vec<PathBuf> {
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        let agent = file.path.with_file_name(name.replace("install-config", "agent-config"));
        if agent != file.path && disk.is_file(&agent) { vec![agent] } else { Vec::new() }
    }

    fn extent(&self, _: &Sources, file: &InstallerFile) -> Extent {
        if file.documents.iter().any(is_install_config) { Extent::Cluster } else { Extent::Addition }
    }

    fn cluster_name(&self, file: &InstallerFile) -> Option<String> {
        text_at(file.main(), &["metadata", "name"]).map(str::to_owned)
    }

    fn plan(&self, files: &[&InstallerFile], context: &Context) -> Result<Plan, Failure> {
        let of_companions = files.iter().flat_map(|file| &file.companions).flat_map(|it| it.documents.iter().flatten());
        let documents: Vec<_> = files.iter().flat_map(|file| &file.documents).chain(of_companions).collect();
        let Some(settings) = documents.iter().find(|document| is_install_config(document)) else {
            let why = Unknown::new(
                "an agent-config.yaml only adds to an install-config.yaml, which is not given",
                files[0].start(),
            );
            return Ok(Plan { more_nodes: Some(why.remedy("name that too").into()), ..Plan::default() });
        };
        let faults = Faults::default();
        let agent = documents.iter().find(|document| is_agent_config(document));
        let install = Install::read(Field::root(settings, &faults), agent.map(|agent| Field::root(agent, &faults)))?;

        let mut machines = pools::machines(&install, context)?;
        let (of_sets, may_grow) = machine_sets::machines(context)?;
        machines.extend(of_sets);
        let mut plan = Plan::of_machines("OpenShift 4".to_owned(), &CURES, machines);
        plan.may_grow = may_grow.or(install.why_workers_are_unknown(context).map(Into::into));
        platform::add(&mut plan, &install, context);
        plan.add_faults(&faults, "the OpenShift installer");
        Ok(plan)
    }

    fn reads(&self, object: &Object) -> bool {
        MachineSets.reads(object)
    }
}

impl<'a> Install<'a> {
    fn read(settings: Field<'a>, agent: Option<Field<'a>>) -> Result<Self, Failure> {
        let platforms = settings.get("platform");
        let (name, of_platform) = platforms.entries().next().unwrap_or(("none".into(), platforms));
        let name_at = platforms.value().and_then(|value| value.as_map()?.entry(&name)?.key.span);
        let mut workers = if settings.get("compute").items().next().is_none() { pools::DEFAULT_REPLICAS } else { 0 };
        for pool in settings.get("compute").items() {
            workers += pools::replicas(pool)?;
        }
        Ok(Self {
            settings,
            // `none:` with nothing after it has no settings.
            platform: Platform { name: name.to_string(), name_at, settings: platforms.get(of_platform.name()) },
            agent,
            masters: machine::count(settings.get("controlPlane").get("replicas"))?.unwrap_or(pools::DEFAULT_REPLICAS),
            workers,
        })
    }

    fn is_on(&self, platforms: &[&str]) -> bool {
        platforms.contains(&&*self.platform.name)
    }

    /// The ordinary installer refuses bare metal with no hosts.
    fn is_agent_based(&self) -> bool {
        self.agent.is_some() || (self.is_on(&["baremetal"]) && !self.platform.settings.get("hosts").exists())
    }

    fn has_schedulable_masters(&self, context: &Context) -> bool {
        match scheduler_setting(context, "mastersSchedulable") {
            Some(chosen) => chosen.is_truthy(),
            None if self.is_agent_based() => self.workers < 2 || self.masters == 1,
            None => self.workers == 0,
        }
    }

    fn is_single_replica(&self) -> bool {
        self.workers == 1 || (self.workers == 0 && self.masters == 1)
    }

    /// Where users bring the machines, `replicas: 0` only keeps the installer from making workers.
    fn why_workers_are_unknown(&self, context: &Context) -> Option<Unknown> {
        let has_an_address = ["apiVIPs", "apiVIP"].iter().any(|key| self.platform.settings.get(key).exists());
        let brings_machines = self.is_on(&["none", "external"])
            || (self.is_on(&["vsphere"]) && !has_an_address)
            || !self.has_schedulable_masters(context);
        if !brings_machines
            || self.agent.is_some()
            || self.workers > 0
            || self.masters == 1
            || context.has_listed_nodes()
            || context.is_complete
        {
            return None;
        }
        let why = Unknown::new(
            "with `replicas: 0` here, the files do not say how many workers will join",
            self.platform.name_at,
        );
        Some(
            why.remedy(
                "describe the workers as a pool in nodefit.toml, or add the output of `kubectl get nodes -o yaml`",
            ),
        )
    }
}

/// A field of the Scheduler's `spec`, from the last such object that has it.
fn scheduler_setting<'a>(context: &'a Context, key: &str) -> Option<&'a Value> {
    let schedulers = context.resources("config.openshift.io", "Scheduler");
    schedulers.filter_map(|(_, scheduler)| scheduler.at(&["spec", key])).last()
}

/// Fails if the pools or the MachineSets ask for too many nodes. `span` is the setting to blame.
fn limit_nodes(count: usize, span: Option<Span>) -> Result<(), Failure> {
    if count > limits::NODES_OF_ALL_POOLS {
        return Err(Failure::at(span, format!("this is over the limit of {} nodes", limits::NODES_OF_ALL_POOLS)));
    }
    Ok(())
}

/// A node of the cluster, with the labels of its roles.
fn machine<'a>(mut machine: Machine<'a>, roles: &[&str]) -> Machine<'a> {
    for role in roles {
        machine.add_role(role, "");
    }
    machine.node.add(Label::known("node.openshift.io/os_id", "rhcos"));
    machine
}
