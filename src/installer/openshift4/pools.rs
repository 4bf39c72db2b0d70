//! The machine pools of an `install-config.yaml` into their nodes.

use super::{Install, Platform, WORKER, machine_sets};
use crate::installer::Context;
use crate::installer::machine::{self, INSTANCE_TYPE, Machine, REGION};
use crate::kube::Field;
use crate::model::keys::{CONTROL_PLANE, MASTER, ZONE};
use crate::model::{Label, LabelValue, Taint};
use crate::source::{Failure, Phrase, Sources, Span};

pub const DEFAULT_REPLICAS: usize = 3;

const EDGE: &str = "node-role.kubernetes.io/edge";
const ARBITER: &str = "node-role.kubernetes.io/arbiter";

struct Pool<'a> {
    /// As a host's `role` has it.
    role: &'static str,
    settings: Field<'a>,
    replicas: usize,
    labels: &'static [&'static str],
    taint: Option<&'static str>,
}

/// How many machines a pool of `compute` has.
pub fn replicas(pool: Field) -> Result<usize, Failure> {
    // A count that is not known makes no node, and leaves the plan open.
    let default = if pool.get("name").is("edge") || pool.get("replicas").exists() { 0 } else { DEFAULT_REPLICAS };
    Ok(machine::count(pool.get("replicas"))?.unwrap_or(default))
}

pub fn machines<'a>(install: &Install, context: &Context<'a>) -> Result<Vec<Machine<'a>>, Failure> {
    let settings = install.settings;
    let (labels, taint): (&[&str], _) = if install.has_schedulable_masters(context) {
        (&[MASTER, CONTROL_PLANE, WORKER], None)
    } else {
        (&[MASTER, CONTROL_PLANE], Some(MASTER))
    };
    let arbiters = machine::count(settings.get("arbiter").get("replicas"))?.unwrap_or(0);
    let mut pools = vec![
        Pool { role: "master", settings: settings.get("controlPlane"), replicas: install.masters, labels, taint },
        Pool {
            role: "arbiter",
            settings: settings.get("arbiter"),
            replicas: arbiters,
            labels: &[ARBITER],
            taint: Some(ARBITER),
        },
    ];
    let workers = |settings, replicas| Pool { role: "worker", settings, replicas, labels: &[WORKER], taint: None };
    if settings.get("compute").items().next().is_none() {
        // The default pool has no settings, and a key that no file has stands for those.
        pools.push(workers(settings.get("no pool"), DEFAULT_REPLICAS));
    }
    for settings in settings.get("compute").items() {
        let pool = workers(settings, replicas(settings)?);
        if settings.get("name").is("edge") {
            pools.push(Pool { role: "edge", labels: &[WORKER, EDGE], taint: Some(EDGE), ..pool });
        } else if !machine_sets::has_the_installers_own(context) {
            pools.push(pool);
        }
    }
    super::limit_nodes(pools.iter().map(|pool| pool.replicas).sum(), settings.get("compute").span().map(Span::start))?;
    Ok(pools.iter().flat_map(|pool| pool.machines(install, context.sources)).collect())
}

impl Pool<'_> {
    fn machines<'a>(&self, install: &Install, sources: &'a Sources) -> Vec<Machine<'a>> {
        let count_at = self.settings.get("replicas").or(self.settings.get("name")).span().or(install.platform.name_at);
        let names = self.names(install, sources);
        let mut machines = Vec::new();
        for number in 0..self.replicas {
            let mut machine = match names.get(number) {
                Some(name) if install.agent.is_some() => {
                    let mut machine = Machine::new(sources, "", self.role, count_at);
                    machine.set_name(&Phrase::plain(name, None));
                    machine
                }
                Some(name) => Machine::of_host(sources, name, self.role, count_at),
                None => Machine::new(sources, &format!("{} {}", self.role, number + 1), self.role, count_at),
            };
            machine = super::machine(machine, self.labels);
            machine.node.taints.extend(self.taint.map(|key| Taint::no_schedule(key, count_at)));
            if let Some(Ok(architecture)) =
                machine.phrase(self.settings.get("architecture")).as_ref().map(Phrase::known)
            {
                machine.set_architecture(&LabelValue::Known(architecture.into()));
            }
            self.locate(&mut machine, install, number);
            machines.push(machine);
        }
        machines
    }

    /// The names of the hosts that have the pool's role. A host with no role is sure to be a master only if there is
    /// nothing else.
    fn names(&self, install: &Install, sources: &Sources) -> Vec<String> {
        let (hosts, key) = match install.agent {
            Some(agent) => (agent.get("hosts"), "hostname"),
            None if install.is_on(&["baremetal"]) => (install.platform.settings.get("hosts"), "name"),
            None => return Vec::new(),
        };
        let mut names = Vec::new();
        for host in hosts.items() {
            let default = if install.workers == 0 { "master" } else { "" };
            let role = host.value().and_then(|host| host.get("role")?.as_str()).unwrap_or(default);
            if let Some(name) = machine::phrase(sources, host.get(key))
                && role == self.role
            {
                names.extend(name.known().ok().filter(|name| !name.is_empty()).map(str::to_owned));
            }
        }
        names
    }

    /// Adds the labels that a cloud gives the pool's `number`th node.
    fn locate(&self, machine: &mut Machine, install: &Install, number: usize) {
        if install.is_on(&["none", "baremetal"]) {
            return;
        }
        let Platform { name, settings: platform, .. } = &install.platform;
        let setting =
            |key| self.settings.get("platform").get(name).get(key).or(platform.get("defaultMachinePlatform").get(key));
        if install.is_on(&["aws", "gcp"]) {
            // Each zone gets its share, and the first ones the remainder.
            let zones: Vec<_> = setting("zones").items().collect();
            if !zones.is_empty() {
                add_if_known(machine, ZONE, zones[number % zones.len()]);
            }
            add_if_known(machine, REGION, platform.get("region"));
            add_if_known(machine, INSTANCE_TYPE, setting("type"));
        }
        machine.add_cloud_labels();
    }
}

pub fn add_if_known(machine: &mut Machine, key: &str, field: Field) {
    if let Some(Ok(value)) = machine.phrase(field).as_ref().map(Phrase::known) {
        machine.node.add(Label { span: field.span(), ..Label::known(key, value) });
    }
}
