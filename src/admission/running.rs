//! Pods that exist already, and the workloads that keep or replace them.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::owned_pods::Brood;
use super::owners::{
    Key, Objects, {self},
};
use super::plugins::Admission;
use super::{Role, role};
use crate::kube::Object;
use crate::kube::controller::Controller;
use crate::kube::template::Template;
use crate::model::{Amount, Cluster, Pod, Replicas, RunningPod, Term, Workload};
use crate::source::Text;

/// By owner, the pods that no listed workload answers for.
pub type Strays<'a> = IndexMap<Key, Brood<'a>, foldhash::fast::RandomState>;

/// Whose a pod is.
#[derive(Clone)]
enum Home {
    /// The workload at this position, with its id.
    Kept(usize, Text),
    Replaced(usize),
    Stray(Key),
}

struct Homes<'a> {
    objects: &'a Objects<'a>,
    positions: HashMap<Key, usize>,
    /// The workloads of operators and installers, whose objects' names are not all known.
    groups: Vec<usize>,
}

impl Homes<'_> {
    fn of(&self, namespace: &Text, pod: &Object, workloads: &[Workload]) -> Home {
        let root = owners::root(self.objects, namespace, pod);
        if let Some((root, &position)) = root.as_ref().and_then(|root| self.positions.get_key_value(root)) {
            return match self.objects.get(root).is_some_and(|owner| keeps(owner, pod)) {
                true => Home::Kept(position, workloads[position].id.as_str().into()),
                false => Home::Replaced(position),
            };
        }
        let mut groups = self.groups.iter().map(|&position| (position, &workloads[position]));
        let of_installer =
            |(position, workload): (usize, &Workload)| is_of_component(workload, namespace, pod).then_some(position);
        match owners::pod_group(self.objects, namespace, pod, groups.clone()).or_else(|| groups.find_map(of_installer))
        {
            Some(position) => Home::Replaced(position),
            None => Home::Stray(root.unwrap_or_else(|| (pod.kind.clone(), namespace.clone(), pod.name.name.clone()))),
        }
    }
}

/// An installer that is run again finds its components there, and their host ports are their own.
fn is_of_component(workload: &Workload, namespace: &str, pod: &Object) -> bool {
    let ports = || pod.controller().into_iter().flat_map(|pod| &pod.template.pod.ports);
    workload.is_component
        && workload.dormant.is_none()
        && workload.namespace.as_deref() == Some(namespace)
        && pod.owner.as_ref().is_some_and(|(_, owner)| owner.contains(&workload.name))
        && workload.pod.ports.iter().any(|own| ports().any(|port| port.clashes_with(own)))
}

pub fn add_pods<'a>(
    objects: &'a Objects<'a>,
    admission: &Admission,
    cluster: &mut Cluster,
    workloads: &mut [Workload],
) -> Strays<'a> {
    let nodes: HashMap<&str, usize> =
        cluster.nodes.iter().enumerate().map(|(index, node)| (&*node.name, index)).collect();
    let key = |workload: &Workload| {
        (workload.kind.as_str().into(), workload.namespace_or_default(), workload.name.as_str().into())
    };
    let deployed = || workloads.iter().enumerate().filter(|(_, workload)| workload.dormant.is_none());
    let homes = Homes {
        objects,
        positions: deployed().map(|(position, workload)| (key(workload), position)).collect(),
        groups: deployed()
            .filter(|(_, own)| own.maker.is_some() || own.is_component)
            .map(|(position, _)| position)
            .collect(),
    };
    let (mut strays, mut pending) = (Strays::default(), Vec::new());
    let (mut templates, mut known) = (HashMap::<_, Arc<Pod>>::default(), HashMap::<*const Controller, _>::default());
    for ((_, namespace, name), &object) in objects {
        let Some(controller) = object.controller() else { continue };
        if role(object) == Role::Pending {
            pending.push((homes.of(namespace, object, workloads), object));
        }
        let node = object.node.as_ref().filter(|_| role(object) == Role::Running).and_then(|node| nodes.get(&**node));
        let Some(&node) = node else { continue };
        let mut read = || {
            let pod = admission.running(&controller.template);
            // Pods of one owner and one revision are alike, and the engine then looks at their template once.
            let amounts: Vec<_> =
                pod.requests.iter().map(|amount| (amount.resource.clone(), amount.quantity)).collect();
            let is_plain =
                object.owner.is_some() && pod.mounts.is_empty() && pod.disks.is_empty() && pod.ports.is_empty();
            let likeness =
                (namespace, &object.owner, &controller.template.pod.labels, amounts, (!is_plain).then_some(name));
            (templates.entry(likeness).or_insert_with(|| Arc::new(pod)).clone(), homes.of(namespace, object, workloads))
        };
        // The twins of a dump share one reading, unless a finding may have to name the very pod.
        let (pod, home) = match object.owner.is_some() && controller.template.pod.ports.is_empty() {
            true => known.entry(controller).or_insert_with(read).clone(),
            false => read(),
        };
        let (mut replaced_by, mut kept_by) = (None, None);
        match home {
            Home::Kept(position, id) => {
                let workload = &mut workloads[position];
                workload.running.extend(replica(workload, name, node).filter(|_| !controller.is_terminating));
                kept_by = Some(id);
            }
            Home::Replaced(position) => {
                (workloads[position].replaces_pods, replaced_by) = (true, Some(workloads[position].id.clone()))
            }
            Home::Stray(owner) if !controller.is_terminating => {
                strays.entry(owner).or_default().running.push((cluster.pods.len(), object))
            }
            Home::Stray(_) => {}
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
    for (home, pod) in pending {
        let owner = match home {
            Home::Stray(owner) => owner,
            // A workload asks for its own missing pods. If it misses none, this is the new pod of an update.
            Home::Kept(position, _) if workloads[position].is_whole() => key(&workloads[position]),
            Home::Kept(position, _) => {
                pod.controller().into_iter().for_each(|pod| as_admitted(&mut workloads[position], pod));
                continue;
            }
            Home::Replaced(_) => continue,
        };
        strays.entry(owner).or_default().pending.push(pod);
    }
    strays
}

/// A Pending pod shows what admission makes of its workload's template, such as a default request or a sidecar.
fn as_admitted(workload: &mut Workload, pod: &Controller) {
    Arc::make_mut(&mut workload.pod).requests = pod.template.demand.requests();
    let is_new =
        |term: &&Term| workload.selector.labels().chain(workload.project.labels()).all(|own| own.key != term.label.key);
    let added = Vec::from_iter(pod.template.selector.terms.iter().filter(is_new).cloned());
    workload.project.terms.extend(added);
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
    let templates = owner.controller().zip(pod.controller());
    owner.is_live
        && templates
            .is_some_and(|(own, of_pod)| owner.file == pod.file || is_made_from(&of_pod.template, &own.template))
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
