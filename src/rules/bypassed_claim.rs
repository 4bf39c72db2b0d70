//! A claim that waits for the scheduler to choose a node, used only by pods whose `nodeName` bypasses the scheduler.

use foldhash::{HashMap, HashSet};

use crate::model::{Claim, Finding, Mount, Named, Rule, Storage, StorageClass, Subject, Workload};
use crate::placement::{Scene, Status};
use crate::source::Text;

pub fn findings(scene: Scene) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut claims = None;
    for (workload, placement) in scene.each() {
        let Some(node) = &workload.pod.node_name else { continue };
        if placement.status != Status::Fits || placement.outcome.wanted == workload.running.len() {
            continue;
        }
        for mount in &workload.pod.mounts {
            let claims = claims.get_or_insert_with(|| Claims::new(scene));
            if let Some(claim) = claims.left_to(workload, mount, placement.outcome.wanted)
                && let Some(class) = waiting_class(&scene.cluster.storage, claim)
            {
                findings.push(finding(workload, node, claim, class));
            }
        }
    }
    findings
}

/// The cluster's claims, by namespace and name.
struct Claims<'a> {
    listed: HashMap<(Text, Text), &'a Claim>,
    /// The claims that get a volume anyway: a volume's `claimRef` names them, or a pod that the scheduler sees uses them.
    served: HashSet<(Text, Text)>,
}

impl<'a> Claims<'a> {
    fn new(scene: Scene<'a>) -> Self {
        let storage = &scene.cluster.storage;
        let mut claims = Self { listed: HashMap::default(), served: HashSet::default() };
        for claim in &storage.claims {
            claims.listed.insert((claim.namespace.clone(), claim.name.name.clone()), claim);
        }
        for claim in storage.volumes.iter().filter_map(|volume| volume.claim_ref.as_ref()) {
            claims.served.insert((claim.namespace.clone(), claim.name.name.clone()));
        }
        for workload in scene.workloads.iter().filter(|workload| workload.pod.node_name.is_none()) {
            for mount in &workload.pod.mounts {
                if let Mount::Claim(name) = mount {
                    claims.served.insert((workload.namespace_or_default(), name.name.clone()));
                }
            }
        }
        claims
    }

    /// The first claim behind the mount that only this workload could have bound.
    fn left_to(&self, workload: &Workload, mount: &'a Mount, pods: usize) -> Option<&'a Claim> {
        let left = |name: Text, template: Option<&'a Claim>| {
            let id = (workload.namespace_or_default(), name);
            let claim = self.listed.get(&id).copied().or(template)?;
            if self.served.contains(&id) || claim.volume_name.is_some() { None } else { Some(claim) }
        };
        match mount {
            Mount::Claim(name) => left(name.name.clone(), None),
            Mount::Template(template) => {
                (0..pods).find_map(|replica| left(workload.claim_name(template, replica).into(), Some(template)))
            }
            Mount::Ephemeral(template) => {
                left(format!("{}-{}", workload.pod_name(0), template.name.name).into(), Some(template))
            }
        }
    }
}

fn waiting_class<'a>(storage: &'a Storage, claim: &Claim) -> Option<&'a StorageClass> {
    if claim.is_bound || claim.selected_node.is_some() {
        return None;
    }
    storage.class_of(claim).filter(|class| class.waits_for_a_pod)
}

fn finding(workload: &Workload, node: &Named, claim: &Claim, class: &StorageClass) -> Finding {
    let name = &claim.name.name;
    Finding::error(
        Rule::UnboundClaim,
        format!("{} never starts: the claim `{name}` is never bound", workload.origin.title),
    )
    .concerning(Subject::Claim(name.clone()))
    .about([&workload.id])
    .at(node.span, "this bypasses the scheduler")
    .at(claim.name.span, "this waits for the scheduler to choose a node")
    .at(class.name.span, "its class is WaitForFirstConsumer")
    .help(format!("in the place of `nodeName`, write `nodeSelector: {{kubernetes.io/hostname: {}}}`", node.name))
}
