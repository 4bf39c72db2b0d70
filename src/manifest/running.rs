//! Pods that have a node already, and the workloads that keep or replace them.

use std::sync::Arc;

use foldhash::HashMap;

use super::admission::Admission;
use super::assemble::{Role, role};
use super::object::Object;
use super::owners::{self, Key, Objects};
use super::template::Template;
use crate::model::{Amount, Cluster, Pod, Replicas, RunningPod, Workload};

pub fn add_pods(
    objects: &Objects,
    admission: &Admission,
    positions: &HashMap<&Key, usize>,
    cluster: &mut Cluster,
    workloads: &mut [Workload],
) {
    let nodes: HashMap<&str, usize> =
        cluster.nodes.iter().enumerate().map(|(index, node)| (&*node.name, index)).collect();
    let groups: Vec<_> = (0..workloads.len()).filter(|&position| workloads[position].maker.is_some()).collect();
    let mut templates = HashMap::<_, Arc<Pod>>::default();
    for ((_, namespace, name), object) in objects.iter().filter(|(_, object)| role(object) == Role::Running) {
        let Some(controller) = object.controller() else { continue };
        let Some(&node) = controller.template.pod.node_name.as_ref().and_then(|node| nodes.get(&*node.name)) else {
            continue;
        };
        let pod = admission.running(&controller.template);
        // Pods of one owner and one revision are alike, and the engine then looks at their template once.
        let amounts: Vec<_> = pod.requests.iter().map(|amount| (amount.resource.clone(), amount.quantity)).collect();
        let is_plain = object.owner.is_some() && pod.mounts.is_empty() && pod.disks.is_empty() && pod.ports.is_empty();
        let likeness =
            (namespace, &object.owner, &controller.template.pod.labels, amounts, (!is_plain).then_some(name));
        let pod = templates.entry(likeness).or_insert_with(|| Arc::new(pod)).clone();

        let (mut replaced_by, mut kept_by) = (None, None);
        if let Some((root, &position)) =
            owners::root(objects, namespace, object).and_then(|root| positions.get_key_value(&root))
        {
            let (workload, owner) = (&mut workloads[position], objects[*root]);
            if keeps(owner, object) {
                kept_by = Some(workload.id.as_str().into());
                workload.running.extend(replica(workload, name, node).filter(|_| !controller.is_terminating));
            } else {
                (workload.replaces_pods, replaced_by) = (true, Some(workload.id.clone()));
            }
        } else if let Some(position) = owners::pod_group(
            objects,
            namespace,
            object,
            groups.iter().map(|&position| (position, &workloads[position])),
        ) {
            (workloads[position].replaces_pods, replaced_by) = (true, Some(workloads[position].id.clone()));
        }
        cluster.pods.push(RunningPod {
            name: object.name.clone(),
            namespace: namespace.clone(),
            node,
            pod,
            is_terminating: controller.is_terminating,
            replaced_by,
            kept_by,
        });
    }
    workloads.iter_mut().for_each(|workload| workload.running.sort_unstable());
}

/// Which of a workload's replicas a running pod is.
fn replica(workload: &Workload, pod_name: &str, node: usize) -> Option<usize> {
    match (&workload.replicas, workload.kind.as_str()) {
        (Replicas::EveryNode, _) => Some(node),
        (_, "StatefulSet") => pod_name.rsplit('-').next()?.parse::<usize>().ok()?.checked_sub(workload.first_ordinal),
        _ => Some(workload.running.len()),
    }
}

/// A dumped workload is what is running, unless it is in a file of its own and has been edited to ask for something else.
fn keeps(owner: &Object, pod: &Object) -> bool {
    let file = |object: &Object| object.name.span.map(|span| span.file);
    let templates = owner.controller().zip(pod.controller());
    owner.is_live
        && (file(owner) == file(pod)
            || templates.is_some_and(|(owner, pod)| is_made_from(&pod.template, &owner.template)))
}

/// Admission adds to a pod, so it may have more than its template.
fn is_made_from(pod: &Template, template: &Template) -> bool {
    let (requests, own, wanted) = (pod.demand.requests(), &pod.pod, &template.pod);
    let affinity =
        |pod: &Pod| Vec::from_iter(pod.node_affinity.iter().flat_map(|term| &term.labels).map(ToString::to_string));
    let rules = |pod: &Pod| {
        let terms = pod.affinity.iter().chain(&pod.anti_affinity).map(|term| term.topology.name.clone());
        Vec::from_iter(terms.chain(pod.spread.iter().map(|spread| spread.topology.name.clone())))
    };
    template.selector.labels().all(|label| pod.selector.labels().any(|own| own.is_same_as(label)))
        && template
            .demand
            .requests()
            .iter()
            .all(|amount| Amount::of(&requests, &amount.resource).is_some_and(|own| own.quantity >= amount.quantity))
        && own.tolerations.iter().filter_map(|own| own.key.as_ref()).all(|key| {
            key.starts_with("node.kubernetes.io/")
                || wanted.tolerations.iter().any(|wanted| wanted.key.as_ref() == Some(key))
        })
        && (affinity(own), rules(own), own.ports.len()) == (affinity(wanted), rules(wanted), wanted.ports.len())
}
