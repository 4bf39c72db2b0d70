//! Pods whose workload is not listed, gathered by owner into workloads. They have been admitted, so they are taken as they are.

use std::sync::Arc;

use indexmap::IndexMap;

use super::plugins::Plugins;
use crate::kube::controller::Controller;
use crate::kube::{Body, Object, ObjectIndex};
use crate::model::{
    Claim, Cluster, Kind, Mount, Named, NodeTerm, ObjectId, Operator, PER_POD_LABELS, Pod, Policy, Replicas,
    Requirement, Retries, Source, Timing, Workload, value_of,
};
use crate::source::{Text, Unknown};

/// One owner's pods.
#[derive(Default)]
pub struct OwnedPods<'a> {
    /// Each with its position among the cluster's pods.
    pub running: Vec<(usize, &'a Object)>,
    pub pending: Vec<&'a Object>,
}

impl<'a> OwnedPods<'a> {
    pub fn first(&self) -> Option<&'a Object> {
        self.running.first().map(|(_, pod)| *pod).or(self.pending.first().copied())
    }
}

pub struct OwnerReader<'a> {
    pub objects: &'a ObjectIndex<'a>,
    pub plugins: &'a Plugins<'a>,
    /// Whether nothing is to be applied, so that a pod which the scheduler has refused has no reason to fit now.
    pub adds_nothing: bool,
    /// In a dump, each Pending pod is a workload under its own name, which programs that read the report rely on.
    pub keeps_pods_apart: bool,
    /// A Terminating pod whose room is taken to be free.
    pub leaving: Option<&'a Object>,
}

fn ordinal(pod: &Object) -> Option<usize> {
    pod.name.name.rsplit('-').next()?.parse().ok().filter(|&ordinal| ordinal < crate::source::limits::REPLICAS)
}

fn revision(pod: &Object) -> Option<&Text> {
    value_of(&pod.controller()?.template.pod.labels, "pod-template-hash")
}

impl OwnerReader<'_> {
    /// One workload; or several parts of one, where its Pending pods differ.
    pub fn workloads(&self, owner: &ObjectId, pods: &OwnedPods, cluster: &mut Cluster) -> Vec<Workload> {
        let mut alike = IndexMap::<_, (Workload, Vec<&Object>)>::new();
        let mut apart = Vec::new();
        for &pod in &pods.pending {
            let Some(controller) = pod.controller() else { continue };
            if self.keeps_pods_apart {
                apart.push(self.on_its_own(owner, pod, controller));
            } else {
                let workload = self.of_pending(owner, pod, controller);
                alike.entry(likeness(&workload)).or_insert((workload, Vec::new())).1.push(pod);
            }
        }

        // The running pods join the Pending ones if those are all alike, and are a part of their own otherwise.
        let is_split = alike.len() > 1;
        let mut parts = Vec::new();
        if alike.len() != 1
            && let Some(&(_, pod)) = pods.running.first()
            && let Some(controller) = pod.controller()
        {
            parts.push(with_replicas(self.of_pod(owner, pod, controller), &pods.running, &[], cluster));
        }
        for (mut workload, pending) in alike.into_values() {
            if is_split {
                workload.origin.title = format!("{} ({})", workload.origin.title, pending[0].name.name);
            }
            let is_update = pods.running.iter().any(|(_, old)| revision(old) != revision(pending[0]));
            workload.origin.source = Source::OwnedPods { is_update };
            parts.push(with_replicas(workload, if is_split { &[] } else { &pods.running }, &pending, cluster));
        }
        for &(position, _) in &pods.running {
            cluster.pods[position].kept_by = parts.first().map(|workload| workload.id.clone());
        }
        parts.extend(apart);
        parts
    }

    fn on_its_own(&self, owner: &ObjectId, pod: &Object, controller: &Controller) -> Workload {
        let mut workload =
            self.of_pending(&ObjectId::new(Kind::Pod, &owner.namespace, &pod.name.name), pod, controller);
        if pod.owner.is_some() {
            workload.origin.title = format!("a pod of {owner}");
            workload.origin.source = Source::PodOf(owner.clone().into());
        }
        workload
    }

    fn of_pod(&self, id: &ObjectId, pod: &Object, controller: &Controller) -> Workload {
        let timing = if id.kind == Kind::CronJob { Timing::Briefly } else { Timing::Always };
        let retries = match self.objects.get(id).map(|owner| &owner.body) {
            Some(&Body::Owner(retries)) => retries,
            _ => Retries::default(),
        };
        Workload {
            selector: controller.template.selector.clone(),
            pod: Arc::new(Pod { node_name: None, ..self.plugins.running(&controller.template) }),
            policy: Policy { timing, retries, ..Policy::default() },
            ..super::named_workload(id, pod)
        }
    }

    fn of_pending(&self, id: &ObjectId, pod: &Object, controller: &Controller) -> Workload {
        let mut workload = self.of_pod(id, pod, controller);
        workload.unverified = pod.uncertainty().or_else(|| controller.template.unverified.clone().map(Arc::new));
        if self.adds_nothing {
            workload.unverified_if_fits = self.other_obstacle(&id.namespace, pod, controller).map(Arc::new);
        }
        for mount in &mut Arc::make_mut(&mut workload.pod).mounts {
            self.use_existing_claim(mount, id, pod);
        }
        workload
    }

    /// What may keep the pod Pending even if a node suits it.
    fn other_obstacle(&self, namespace: &Text, pod: &Object, controller: &Controller) -> Option<Unknown> {
        let pending = controller.pending.as_ref()?;
        let unbound = |mount: &Mount| match mount {
            Mount::Claim(name) => self.claim(namespace, &name.name).filter(|claim| !claim.is_bound),
            _ => None,
        };
        if let Some(claim) = controller.template.pod.mounts.iter().find_map(unbound) {
            let why =
                Unknown::new(format!("it waits for a volume for the claim `{}`", claim.name.name), claim.name.span);
            return Some(why.remedy(format!(
                "see that the provisioner runs: kubectl describe pvc -n {namespace} {}",
                claim.name.name
            )));
        }
        let reason = match self.leaving {
            Some(other) => format!(
                "the scheduler has refused it, perhaps only until Terminating pods such as {} have gone",
                other.name.name
            ),
            None => "the scheduler has refused its pod for a reason that nodefit does not see".to_owned(),
        };
        let remedy = format!("read the scheduler's words: kubectl describe pod -n {namespace} {}", pod.name.name);
        Some(Unknown::new(reason, Some(pending.refused_at?)).remedy(remedy))
    }

    fn claim(&self, namespace: &Text, name: &str) -> Option<&Claim> {
        let object = self.objects.get(&ObjectId::new(Kind::PersistentVolumeClaim, namespace, &name.into()))?;
        if let Body::Claim(claim) = &object.body { Some(claim) } else { None }
    }

    /// The pod's own claims exist already. A StatefulSet's go back to being templates, which all its pods share.
    fn use_existing_claim(&self, mount: &mut Mount, ObjectId { kind, namespace, .. }: &ObjectId, pod: &Object) {
        let claim = |name: &str| self.claim(namespace, name);
        match mount {
            Mount::Ephemeral(template) => {
                if let Some(claim) = claim(&format!("{}-{}", pod.name.name, template.name.name))
                    && claim.is_ephemeral
                {
                    *mount = Mount::Claim(claim.name.clone());
                }
            }
            Mount::Claim(own) if *kind == Kind::StatefulSet && ordinal(pod).is_some() => {
                let stem = own.name.strip_suffix(&*pod.name.name).and_then(|stem| stem.strip_suffix('-'));
                if let Some((stem, claim)) = stem.zip(claim(&own.name)) {
                    let name = Named { name: stem.into(), span: claim.name.span };
                    *mount = Mount::Template(Arc::new(Claim { name, ..claim.clone() }));
                }
            }
            _ => {}
        }
    }
}

/// What tells apart an owner's pods that may fare differently.
fn likeness(workload: &Workload) -> Vec<String> {
    let pod = &workload.pod;
    let mut traits = Vec::new();
    for (key, value) in &pod.labels {
        if !PER_POD_LABELS.contains(&&**key) && &**key != "controller-revision-hash" {
            traits.push(format!("{key}={value}"));
        }
    }
    for mount in &pod.mounts {
        traits.push(match mount {
            Mount::Claim(name) => name.name.to_string(),
            Mount::Template(claim) | Mount::Ephemeral(claim) => claim.name.name.to_string(),
        });
    }
    traits.extend(pod.requests.iter().map(|request| format!("{} {}", request.quantity, request.resource)));
    traits.extend(pod.node_affinity.iter().flat_map(|term| &term.labels).map(ToString::to_string));
    // Each pod of a DaemonSet names its own node, and is like the others all the same.
    if workload.kind != Kind::DaemonSet {
        traits.extend(pod.node_affinity.iter().flat_map(|term| &term.fields).map(ToString::to_string));
    }
    traits.extend(pod.selectors().flatten().filter(|requirement| requirement.is_per_pod()).map(ToString::to_string));
    traits.push(workload.selector.to_string());
    traits
}

/// Gives the workload its replicas, and says which of them have a node.
fn with_replicas(
    mut workload: Workload,
    running: &[(usize, &Object)],
    pending: &[&Object],
    cluster: &Cluster,
) -> Workload {
    let ordinals: Option<Vec<_>> = pending.iter().map(|pod| ordinal(pod)).collect();
    match (&workload.kind, ordinals) {
        // Its controller has put each pod's node in the place of the affinity that chose it.
        (Kind::DaemonSet, _) if pending.iter().all(|pod| node_meant_for(pod).is_some()) => {
            workload.running = running.iter().map(|&(position, _)| cluster.pods[position].node).collect();
            workload.running.sort_unstable();
            let nodes = workload.running.iter().map(|&node| Text::from(&*cluster.nodes[node].name));
            let values = nodes.chain(pending.iter().filter_map(|pod| node_meant_for(pod))).collect();
            let fields = vec![Requirement { key: "metadata.name".into(), operator: Operator::In, values, span: None }];
            Arc::make_mut(&mut workload.pod).node_affinity = vec![NodeTerm { fields, ..NodeTerm::default() }];
            workload.replicas = Replicas::EveryNode;
        }
        (Kind::StatefulSet, Some(ordinals)) if !ordinals.is_empty() => {
            let all = || running.iter().filter_map(|(_, pod)| ordinal(pod)).chain(ordinals.iter().copied());
            let (first, last) = (all().min().unwrap_or(0), all().max().unwrap_or(0));
            (workload.first_ordinal, workload.replicas) = (first, Replicas::Exactly(last - first + 1));
            workload.running = (0..=last - first).filter(|replica| !ordinals.contains(&(first + replica))).collect();
        }
        _ => {
            workload.replicas = Replicas::Exactly(running.len() + pending.len());
            workload.running = (0..running.len()).collect();
        }
    }
    workload
}

fn node_meant_for(pod: &Object) -> Option<Text> {
    pod.controller()?.template.pod.node_affinity.first()?.fields.first()?.values.first().cloned()
}
