//! MachineSets into the nodes that they add to a cluster.

use std::sync::Arc;

use indexmap::IndexMap;

use super::WORKER;
use super::pools::add_if_known;
use crate::installer::machine::{self, INSTANCE_TYPE, Machine, REGION};
use crate::installer::{Context, NodeSource, Plan};
use crate::kube::{Faults, Field, Object};
use crate::model::Label;
use crate::model::keys::ZONE;
use crate::source::{Failure, Sources, Unknown};

const GROUP: &str = "machine.openshift.io";
const KIND: &str = "MachineSet";

/// The MachineSets of a cluster whose nodes are listed.
pub struct MachineSets;

impl NodeSource for MachineSets {
    fn plan(&self, context: &Context) -> Result<Plan, Failure> {
        let (machines, may_grow) = machines(context)?;
        if machines.is_empty() {
            return Ok(Plan { may_grow, ..Plan::default() });
        }
        Ok(Plan {
            may_grow,
            basis: None,
            lists_every_node: false,
            ..Plan::of_machines(String::new(), &super::CURES, machines)
        })
    }

    fn reads(&self, object: &Object) -> bool {
        object.document.as_ref().is_some_and(|document| document.group() == GROUP && *document.kind == *KIND)
    }
}

/// `openshift-install create manifests` writes the workers' pool out as MachineSets, which are then the same machines.
pub fn has_the_installers_own(context: &Context) -> bool {
    let mut files = context.resources(GROUP, KIND).filter_map(|(object, _)| object.file);
    files.any(|file| context.sources[file].name.contains("99_openshift-cluster-api_worker-machineset"))
}

/// The machines of the target's MachineSets, and why there may be more.
pub fn machines<'a>(context: &Context<'a>) -> Result<(Vec<Machine<'a>>, Option<Arc<Unknown>>), Failure> {
    let mut machines = Vec::new();
    let mut may_grow = None;
    let by_name: IndexMap<_, _> = context.resources(GROUP, KIND).map(|set| (&set.0.name.name, set)).collect();
    for (object, set) in by_name.into_values() {
        let faults = Faults::default();
        let spec = Field::root(set, &faults).get("spec");
        let replicas = machine::count(spec.get("replicas"))?;
        may_grow = may_grow.or(faults.placeholder.take()).or(object.unverified.clone());
        for number in 1..=replicas.unwrap_or(1) {
            let name = format!("{}-{number}", object.name.name);
            let mut machine = machine(context.sources, object, &name, spec);
            machine.add_faults(&faults, "the API server");
            machine.may_have_more(object.unverified.clone());
            machines.push(machine);
        }
        super::limit_nodes(machines.len(), spec.get("replicas").span())?;
    }
    Ok((machines, may_grow))
}

fn machine<'a>(sources: &'a Sources, set: &Object, name: &str, spec: Field) -> Machine<'a> {
    let listed_at = spec.get("replicas").span().or(set.name.span);
    let mut machine = super::machine(Machine::new(sources, name, &set.name.name, listed_at), &[WORKER]);
    let template = spec.get("template");
    let of_node = template.get("spec");
    let provider = of_node.get("providerSpec").get("value");

    let placement = provider.get("placement");
    add_if_known(&mut machine, ZONE, placement.get("availabilityZone"));
    add_if_known(&mut machine, REGION, placement.get("region"));
    add_if_known(&mut machine, INSTANCE_TYPE, provider.get("instanceType"));
    if !provider.get("kind").is("BareMetalMachineProviderSpec") {
        machine.add_cloud_labels();
    }
    for label in machine.labels_of_mapping(of_node.get("metadata").get("labels")) {
        if !machine.is_malformed(&label, "the API server would refuse it on the node") {
            machine.add_label(label);
        }
    }
    for taint in machine.taints_of_list(of_node.get("taints")) {
        machine.add_taint(taint);
    }

    let of_machines = template.get("metadata").get("labels");
    let is_windows = of_machines.get("machine.openshift.io/os-id").is("Windows");
    let user_data = provider.get("userDataSecret").get("name");
    if is_windows || user_data.word().is_some_and(|name| !name.starts_with("worker-user-data")) {
        let why = Unknown::new("a MachineSet's own user data decides what kind of node it makes", user_data.span());
        let is_a_guess = |label: &Label| {
            (*label.key == *WORKER && label.span == listed_at)
                || (is_windows && label.key.ends_with("kubernetes.io/os"))
        };
        machine.node.labels.retain(|label| !is_a_guess(label));
        machine.node.more_labels = Some(why.remedy("add the output of `kubectl get nodes -o yaml`").into());
    }
    if let Some(labels) = of_machines.value() {
        machine.lose_mapping(
            labels,
            "this stays on the Machines: a node gets only those under `spec.template.spec.metadata`",
        );
    }
    machine
}
