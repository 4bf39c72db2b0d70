//! Reads a pod that exists: which workload it belongs to, and which other pods it shares a template with.

use std::sync::Arc;

use foldhash::HashMap;

use crate::admission::owners;
use crate::admission::plugins::Plugins;
use crate::kube::controller::Controller;
use crate::kube::template::Template;
use crate::kube::{Object, ObjectIndex, Owner};
use crate::model::{Amount, Labels, ObjectId, Pod, Quantity, Source, Workload};
use crate::source::{Span, Text};

/// Whose a pod is. A number is the position of a workload.
#[derive(Clone)]
pub enum Ownership {
    Kept(usize),
    Replaced(usize),
    Unlisted(ObjectId),
}

#[derive(Clone)]
pub struct Reading {
    pub template: usize,
    pub pod: Arc<Pod>,
    pub ownership: Ownership,
}

/// What running pods must have in common to share a template.
#[derive(PartialEq, Eq, Hash)]
struct Likeness<'a> {
    namespace: &'a Text,
    owner: &'a Option<Owner>,
    labels: &'a Labels,
    requests: Vec<(Text, Quantity)>,
    /// Set for a pod that is like no other.
    name: Option<&'a Text>,
}

pub struct PodReader<'a, 'b> {
    pub objects: &'a ObjectIndex<'a>,
    plugins: &'b Plugins<'b>,
    /// Of the workloads.
    pub positions: HashMap<ObjectId, usize>,
    /// The workloads of operators and installers, whose objects' names are not all known.
    made: Vec<usize>,
    templates: HashMap<Likeness<'a>, (usize, Arc<Pod>)>,
    /// By `Controller::read_at`, since the like pods of a dump need only one reading.
    readings: HashMap<Span, Reading>,
}

impl<'a, 'b> PodReader<'a, 'b> {
    pub fn new(objects: &'a ObjectIndex<'a>, plugins: &'b Plugins<'b>, workloads: &[Workload]) -> Self {
        let mut positions = HashMap::default();
        let mut made = Vec::new();
        for (position, workload) in workloads.iter().enumerate().filter(|(_, it)| !it.policy.is_hypothetical) {
            positions.insert(owners::id_of(workload), position);
            if matches!(workload.origin.source, Source::Resource(_) | Source::Component(_)) {
                made.push(position);
            }
        }
        Self { objects, plugins, positions, made, templates: HashMap::default(), readings: HashMap::default() }
    }

    pub fn read(
        &mut self,
        id: &'a ObjectId,
        object: &'a Object,
        controller: &'a Controller,
        workloads: &[Workload],
    ) -> Reading {
        // A finding may have to name the very pod that holds a port.
        let may_share = object.owner.is_some() && controller.template.pod.ports.is_empty();
        let shared_at = if may_share { controller.read_at } else { None };
        if let Some(known) = shared_at.and_then(|span| self.readings.get(&span)) {
            return known.clone();
        }
        let pod = self.plugins.running(&controller.template);
        let is_like_others = may_share && pod.mounts.is_empty() && pod.disks.is_empty();
        let likeness = Likeness {
            namespace: &id.namespace,
            owner: &object.owner,
            labels: &controller.template.pod.labels,
            requests: pod.requests.iter().map(|amount| (amount.resource.clone(), amount.quantity)).collect(),
            name: if is_like_others { None } else { Some(&id.name) },
        };
        let number = self.templates.len();
        let (template, pod) = self.templates.entry(likeness).or_insert_with(|| (number, Arc::new(pod))).clone();
        let reading = Reading { template, pod, ownership: self.ownership_of(&id.namespace, object, workloads) };
        if let Some(span) = shared_at {
            self.readings.insert(span, reading.clone());
        }
        reading
    }

    pub fn ownership_of(&self, namespace: &Text, pod: &Object, workloads: &[Workload]) -> Ownership {
        let Some(root) = owners::root(self.objects, namespace, pod) else {
            return Ownership::Unlisted(ObjectId::new(pod.kind.clone(), namespace, &pod.name.name));
        };
        if let Some(&position) = self.positions.get(&root) {
            let is_kept = self.objects.get(&root).is_some_and(|owner| keeps(owner, pod));
            return if is_kept { Ownership::Kept(position) } else { Ownership::Replaced(position) };
        }
        let made = || self.made.iter().copied();
        let position = made()
            .find(|&position| owners::is_of_pod_group(self.objects, &root, &workloads[position]))
            .or_else(|| made().find(|&position| owners::is_of_component(namespace, pod, &workloads[position])));
        position.map_or(Ownership::Unlisted(root), Ownership::Replaced)
    }
}

/// A dumped workload is what is running, unless it is in a file of its own and has been edited to ask for something else.
fn keeps(owner: &Object, pod: &Object) -> bool {
    let (Some(of_owner), Some(of_pod)) = (owner.controller(), pod.controller()) else { return false };
    owner.is_live && (owner.file == pod.file || is_made_from(&of_pod.template, &of_owner.template))
}

/// Admission adds to a pod, so it may have more than its template.
fn is_made_from(pod: &Template, template: &Template) -> bool {
    let (requests, own, wanted) = (pod.demand.requests(), &pod.pod, &template.pod);
    let affinity =
        |pod: &Pod| Vec::from_iter(pod.node_affinity.iter().flat_map(|term| &term.labels).map(ToString::to_string));
    let topology_keys = |pod: &Pod| {
        let terms = pod.affinity.iter().chain(&pod.anti_affinity).map(|term| term.topology.name.clone());
        Vec::from_iter(terms.chain(pod.spread.iter().map(|spread| spread.topology.name.clone())))
    };
    let has_the_selector =
        template.selector.labels().all(|label| pod.selector.labels().any(|own| own.is_same_as(label)));
    let is_requested =
        |amount: &Amount| Amount::of(&requests, &amount.resource).is_some_and(|own| own.quantity >= amount.quantity);
    let has_no_other_tolerations = own.tolerations.iter().filter_map(|own| own.key.as_ref()).all(|key| {
        key.starts_with("node.kubernetes.io/")
            || wanted.tolerations.iter().any(|wanted| wanted.key.as_ref() == Some(key))
    });
    has_the_selector
        && template.demand.requests().iter().all(is_requested)
        && has_no_other_tolerations
        && affinity(own) == affinity(wanted)
        && topology_keys(own) == topology_keys(wanted)
        && own.ports.len() == wanted.ports.len()
}
