//! A pod's spec: its containers and their ports, its tolerations, its volumes, and the names that it gives.

use super::names::{self, Form};
use super::{
    Validation, affinity, by_text, has_no_items, is_blank, refuse_empty, refuse_repeats, require_text, resources,
    storage,
};
use crate::kube::Field;
use crate::kube::template::DISKS;
use crate::model::Labels;

/// `labels` are the pod's, its controller's included.
pub(super) fn check(spec: Field, labels: &Labels, found: &mut Validation) {
    spec.check_spelling(&[
        "containers",
        "initContainers",
        "hostNetwork",
        "volumes",
        "overhead",
        "schedulingGates",
        "resources",
    ]);
    for key in ["nodeName", "priorityClassName", "runtimeClassName"] {
        Form::Subdomain.check(spec.get(key));
    }
    refuse_empty(spec.get("runtimeClassName"));
    refuse_empty(spec.get("preemptionPolicy"));
    check_containers(spec, found);
    check_tolerations(spec.get("tolerations"), found);
    check_gates(spec, found);
    affinity::check(spec.get("affinity"), labels, found);
    affinity::check_spread(spec.get("topologySpreadConstraints"), labels, found);
    resources::check_pod_level(spec, found);
    resources::check_amounts(spec.get("overhead"), found);
}

fn check_containers(spec: Field, found: &mut Validation) {
    let (containers, init_containers) = (spec.get("containers"), spec.get("initContainers"));
    if has_no_items(containers) && !spec.has_faults() {
        found.refuse_as_incomplete(containers.refusal("must have at least one container", None));
    }
    let all = || containers.items().chain(init_containers.items());
    refuse_repeats(all().filter_map(|container| by_text(container.get("name"))), "is that of another container");
    for container in all() {
        container.check_spelling(&["ports", "restartPolicy"]);
        Form::Label.check(container.get("name"));
        for key in ["requests", "limits"] {
            if container.get(key).exists() {
                container.get(key).refuse("is on the wrong level", "move it under `resources`".to_owned());
            }
            resources::check_amounts(container.get("resources").get(key), found);
        }
        for port in container.get("ports").items() {
            port.check_spelling(&["containerPort", "hostPort", "hostIP", "protocol"]);
            port.get("containerPort").required().integer(1..=65535);
            port.get("hostPort").integer(0..=65535);
            port.get("protocol").one_of_words(["TCP", "UDP", "SCTP"]);
        }
    }

    let host_network = spec.get("hostNetwork").flag();
    check_host_ports(containers.items(), host_network);
    if host_network {
        for container in containers.items() {
            check_ports_on_host_network(container);
        }
    }
    for container in init_containers.items() {
        // They run one at a time, so each is compared only with itself.
        check_host_ports(std::iter::once(container), host_network);
    }
}

fn check_host_ports<'a>(containers: impl Iterator<Item = Field<'a>>, host_network: bool) {
    let mut used = Vec::new();
    for port in containers.flat_map(|container| container.get("ports").items()) {
        let number = |field: Field<'a>| Some((field.integer(0..=65535).filter(|&number| number != 0)?, field));
        let mut host_port = number(port.get("hostPort"));
        if host_network {
            host_port = host_port.or_else(|| number(port.get("containerPort")));
        }
        if let Some((number, field)) = host_port {
            let protocol = port.get("protocol").word().unwrap_or_else(|| "TCP".into());
            used.push(((number, protocol, port.get("hostIP").word()), field));
        }
    }
    refuse_repeats(used.into_iter(), "is a host port that the pod has already");
}

fn check_ports_on_host_network(container: Field) {
    for port in container.get("ports").items() {
        let host_port = port.get("hostPort");
        if let Some(outer) = host_port.integer(0..=65535).filter(|&number| number != 0)
            && port.get("containerPort").integer(1..=65535).is_some_and(|inner| inner != outer)
        {
            host_port.refuse("must equal `containerPort` when `hostNetwork` is true", "remove it".to_owned());
        }
    }
}

pub(super) fn check_tolerations(list: Field, found: &mut Validation) {
    for toleration in list.items() {
        let key = toleration.get("key");
        if key.text().is_some_and(|key| key.contains(['=', ':'])) {
            key.refuse("is not a valid key", "write the taint's key, `value` and `effect` as three fields".to_owned());
        } else {
            names::check_key(key);
        }
        found.errors.extend(names::value_fault(toleration.get("value")));
    }
}

fn check_gates(spec: Field, found: &mut Validation) {
    let gates = spec.get("schedulingGates");
    for gate in gates.items() {
        gate.get("name").label_key();
    }
    refuse_repeats(gates.items().filter_map(|gate| by_text(gate.get("name"))), "is that of another gate");
    if !has_no_items(gates) && !is_blank(spec.get("nodeName")) {
        found.errors.extend(spec.get("nodeName").refusal("may not stand beside `schedulingGates`", None));
    }
}

pub(super) fn check_volumes<'a>(volumes: impl Iterator<Item = Field<'a>>) {
    let mut names = Vec::new();
    for volume in volumes {
        volume.check_spelling(&["persistentVolumeClaim", "ephemeral"]);
        Form::Label.check(volume.get("name"));
        names.extend(by_text(volume.get("name")));
        storage::refuse_second_source(volume);

        let claim = volume.get("persistentVolumeClaim");
        if claim.exists() {
            require_text(claim.get("claimName"));
        }
        if volume.get("ephemeral").exists() {
            require_text(volume.get("name"));
            storage::check_claim(volume.get("ephemeral").get("volumeClaimTemplate").required().get("spec"));
        }
        for (source, id) in DISKS {
            if volume.get(source).exists() {
                require_text(volume.get(source).get(id));
            }
        }
        let monitors = volume.get("rbd").get("monitors");
        if volume.get("rbd").exists() && has_no_items(monitors) {
            monitors.refuse("must have at least one address", None);
        }
    }
    refuse_repeats(names.into_iter(), "is that of another volume");
}
