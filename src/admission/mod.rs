//! Objects into workloads: what the API server adds to each pod, and which workload each running pod belongs to.

mod autoscalers;
mod limit_ranges;
mod owned_pods;
pub mod owners;
mod per_pod_labels;
mod plugins;
mod pod_security;
mod quota;
mod revisions;
mod running;
mod service_affinity;
mod unknown_labels;
mod unverified;

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use owned_pods::OwnerReader;
use plugins::Plugins;
use quota::{Consumer, Presence};
use running::UnlistedOwners;

use crate::kube::{Body, Controller, Object, ObjectIndex, Role};
use crate::live::Coverage;
use crate::model::{
    AFTER_INSTALL, Admitted, Claim, Cluster, Finding, Kind, ObjectId, Origin, Policy, Source, Versions, Workload,
    WorkloadId,
};
use crate::operator;
use crate::source::Unknown;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Check,
    /// Every running pod may have to be replaced.
    Drill,
}

/// The objects to admit, and what is known beside them.
pub struct Admission<'a> {
    pub objects: ObjectIndex<'a>,
    pub coverage: &'a Coverage,
    /// Whether an object that is not listed, of a kind that was not forbidden, does not exist.
    pub is_complete: bool,
    /// Whether the target has files beside a snapshot.
    pub has_own_files: bool,
    /// Where only a cluster is checked, the one namespace to report on. None means all.
    pub focus: Option<&'a str>,
    pub purpose: Purpose,
    pub versions: Versions,
    /// As in `installer::Plan`.
    pub projects: &'a HashMap<String, Admitted>,
    pub service_affinity: Option<&'static str>,
    pub class_prefixes: &'a [String],
}

/// The workloads that have objects of their own.
struct Applied {
    workloads: Vec<Workload>,
    /// Those that a quota may count.
    consumers: Vec<Consumer>,
    /// The positions of those whose controllers have reported that they cannot make a pod.
    stalled: Vec<usize>,
}

impl Admission<'_> {
    /// Gives `components` and then the objects' workloads, and the findings on quotas. The cluster gets its claims and its running pods.
    pub fn admit(mut self, cluster: &mut Cluster, components: Vec<Workload>) -> (Vec<Workload>, Vec<Finding>) {
        let terminating = running::terminating_pods(&self.objects);
        let leaving = if self.coverage.has_snapshot { running::drop_leaving(&mut self.objects) } else { None };
        // Whether the cluster is checked as it stands, with nothing to install on it.
        let adds_nothing = components.is_empty()
            && !self.objects.objects().any(Object::may_make_pods)
            && !(self.coverage.has_snapshot && self.has_own_files);
        let plugins = Plugins::new(&self, cluster);
        let Applied { mut workloads, mut consumers, stalled } = self.apply(&plugins, cluster, components, adds_nothing);

        let (mut owners, mut existing) = running::add_pods(&self.objects, &plugins, cluster, &mut workloads);
        existing.extend(terminating);
        autoscalers::apply(&self.objects, cluster, &mut workloads);
        self.choose_owners(&mut owners, adds_nothing);
        let reader = OwnerReader {
            objects: &self.objects,
            plugins: &plugins,
            adds_nothing,
            leaving,
            keeps_pods_apart: !self.coverage.has_snapshot,
        };
        for (owner, pods) in &owners {
            for workload in reader.workloads(owner, pods, cluster) {
                consumers.extend(
                    pods.first().and_then(|pod| plugins.consumer_of_existing(&owner.namespace, pod, workloads.len())),
                );
                workloads.push(workload);
            }
        }

        if let Some(key) = self.service_affinity {
            service_affinity::add(key, &self.objects, cluster, &mut workloads);
        }
        unverified::mark_users_of_uncertain_objects(&self.objects, &mut workloads);
        unverified::mark_forbidden(self.coverage, cluster, &mut workloads);
        unknown_labels::mark(cluster, &mut workloads);
        let findings = quota::apply(&self, &plugins, cluster, &existing, consumers, &mut workloads);
        unverified::mark_stalled(&stalled, &findings, &mut workloads);
        for parts in workloads.chunk_by_mut(|one, other| one.id == other.id) {
            operator::mark_numbered_claims(cluster, parts);
        }
        (per_pod_labels::split(&self.objects, cluster, workloads), findings)
    }

    /// Takes the claims and the controllers in the order given.
    fn apply(
        &self,
        plugins: &Plugins,
        cluster: &mut Cluster,
        components: Vec<Workload>,
        adds_nothing: bool,
    ) -> Applied {
        let (mut consumers, mut stalled) = (Vec::new(), Vec::new());

        let mut workloads = components;
        for (id, object) in self.objects.iter() {
            match &object.body {
                Body::Claim(claim) => cluster.storage.claims.push(Arc::new(Claim {
                    name: object.name.clone(),
                    namespace: id.namespace.clone(),
                    arrives_before: if object.is_live { 0 } else { workloads.len() },
                    is_unverified: object.unverified.is_some(),
                    ..*claim.clone()
                })),
                Body::Controller(controller) if object.role() == Role::Workload => {
                    // Others' stalled controllers must not fail a check of files against a cluster.
                    if object.is_stalled && !(adds_nothing && self.focus.is_none_or(|focus| *id.namespace == *focus)) {
                        continue;
                    }
                    let mut workload = workload(id, object, controller);
                    if let Some(pod) = plugins.admit(&controller.template, object.is_validated(), &mut workload) {
                        let presence = match self.objects.live(id) {
                            _ if object.is_live => Presence::Live,
                            Some(_) => Presence::AppliedAgain,
                            None => Presence::New,
                        };
                        let completions_left = controller.completions_left;
                        consumers.push(Consumer { position: workloads.len(), pod, presence, completions_left });
                    }
                    if object.is_stalled || controller.has_replica_failure {
                        stalled.push(workloads.len());
                    }
                    revisions::name(&mut workload);
                    if object.is_refused_by(self.versions) {
                        workload.unverified = Some(Unknown::reported());
                    }
                    workloads.push(workload);
                }
                _ => {}
            }
        }
        cluster.storage.claims.sort_by_key(|claim| (claim.arrives_before, claim.volume_name.is_none()));
        Applied { workloads, consumers, stalled }
    }

    /// Keeps the unlisted owners that are to be workloads, those of the highest priority first, as the scheduler has it.
    fn choose_owners(&self, owners: &mut UnlistedOwners, adds_nothing: bool) {
        let has_snapshot = self.coverage.has_snapshot;
        let is_cluster_alone = has_snapshot && adds_nothing;
        for pods in owners.values_mut() {
            // Others' Pending pods must not fail a check of files against a cluster.
            if has_snapshot && !adds_nothing {
                pods.pending.clear();
            }
            if !is_cluster_alone && self.purpose != Purpose::Drill {
                pods.running.clear();
            }
        }
        owners.retain(|owner, pods| {
            // The pods of a DaemonSet or of a node go nowhere else, and a dump's bare pods may be there only to take up room.
            let skips_running_pods =
                matches!(owner.kind, Kind::DaemonSet | Kind::Node) || (owner.kind == Kind::Pod && !has_snapshot);
            let is_in_focus = !is_cluster_alone || self.focus.is_none_or(|focus| *owner.namespace == *focus);
            is_in_focus && (!pods.pending.is_empty() || (!pods.running.is_empty() && !skips_running_pods))
        });
        let priority = |pod: &&Object| pod.controller()?.template.priority;
        owners.sort_by_cached_key(|_, pods| Reverse(pods.pending.first().and_then(priority).unwrap_or(0)));
    }
}

/// With its names, and nothing to place yet.
fn named_workload(id: &ObjectId, object: &Object) -> Workload {
    // An operator's workload may come in parts whose pods differ. Their ids in the index have a suffix, and this has none.
    let name = if object.maker.is_some() { &object.name.name } else { &id.name };
    Workload {
        id: WorkloadId::of_object(&ObjectId::new(id.kind.clone(), &id.namespace, name)),
        kind: id.kind.clone(),
        namespace: Some(id.namespace.clone()),
        name: name.clone(),
        steps: AFTER_INSTALL,
        origin: Origin { title: id.to_string(), defined_at: object.name.span, ..Origin::default() },
        ..Workload::default()
    }
}

/// As its controller would make it, before admission.
fn workload(id: &ObjectId, object: &Object, controller: &Controller) -> Workload {
    let template = &controller.template;
    let mut workload = Workload {
        selector: template.selector.clone(),
        replicas: controller.replicas.clone(),
        first_ordinal: controller.first_ordinal,
        unverified: object.uncertainty().or_else(|| template.unverified.clone().map(Arc::new)),
        policy: Policy {
            timing: controller.timing,
            is_ordered: controller.is_ordered,
            surges_below: controller.surge.as_ref().map_or(0, |surge| surge.below),
            retries: controller.retries,
            ..Policy::default()
        },
        ..named_workload(id, object)
    };
    workload.origin.replicas_at = controller.replicas_at;
    workload.origin.surge_setting = controller.surge.as_ref().map(|surge| surge.setting.clone());
    if let Some(maker) = &object.maker {
        if let Some(title) = &maker.title {
            workload.origin.title.clone_from(title);
        } else if id.kind == Kind::PodGroup {
            workload.origin.title = maker.title_of_pods(id);
        }
        workload.unverified_if_fits = maker.unverified_if_fits.clone();
        workload.unverified_if_short = maker.unverified_if_short.clone();
        workload.policy.fails_without_a_pod = maker.is_vital;
        workload.policy.keeps_to_its_selector = maker.is_vital;
        workload.origin.source = Source::Resource(maker.clone());
    }
    workload
}
