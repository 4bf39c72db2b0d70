//! One loss after another, each from the same standing cluster. A loss costs only as much as the pods that it hits.

use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};

use super::eviction::{
    Recovery, Zones, {self},
};
use super::{Effect, is_service, unverified};
use crate::check::Target;
use crate::explain::Explainer;
use crate::model::wording::joined;
use crate::model::{Amount, Cluster, Workload};
use crate::placement::{Evictions, Obstacle, PlacedCluster, Reason, Replacements};

struct Service<'a> {
    /// Among the target's workloads.
    position: usize,
    workload: &'a Workload,
    pods: usize,
    recovery: Recovery,
    /// Why a replacement that is placed may not be, in truth.
    unknown_volume: Option<String>,
}

pub struct Rehearsal<'a> {
    cluster: &'a Cluster,
    explainer: Explainer<'a>,
    services: Vec<Service<'a>>,
    /// By node: the service of each of its pods.
    residents: Vec<Vec<usize>>,
    /// The nodes that are down before any loss.
    down: Vec<usize>,
    zones: Zones,
    lowest_priority: Option<i64>,
}

impl<'a> Rehearsal<'a> {
    pub fn new(target: &'a Target, placed: &PlacedCluster) -> Self {
        let (cluster, pods, unverified) = (&target.cluster, placed.pods(), unverified(target));
        let listed = target.workloads.iter().enumerate().filter(|(_, workload)| {
            !workload.policy.is_hypothetical && is_service(workload) && !unverified.contains(&workload.id)
        });
        // The parts of a workload share its id.
        let by_id: IndexMap<_, _> = listed.map(|(position, workload)| (&workload.id, (position, workload))).collect();
        let (mut services, mut residents) = (Vec::new(), vec![Vec::new(); cluster.nodes.len()]);
        for (id, (position, workload)) in by_id {
            let Some(nodes) = pods.get(id) else { continue };
            nodes.iter().for_each(|&node| residents[node].push(services.len()));
            let mut unmade = placed.unmade_volumes(workload);
            let unknown_volume = unmade
                .find(|claim| claim.terms.access_modes.value.iter().all(|mode| mode.starts_with("ReadWriteOnce")))
                .map(|claim| {
                    format!("the volume for `{}` is not made yet, and may be tied to a node or a zone", claim.name.name)
                });
            services.push(Service {
                position,
                workload,
                pods: nodes.len(),
                recovery: eviction::recovery(workload),
                unknown_volume,
            });
        }
        Self {
            down: (0..cluster.nodes.len()).filter(|&node| eviction::is_down(&cluster.nodes[node])).collect(),
            explainer: Explainer::new(cluster, &target.workloads),
            zones: Zones::new(cluster),
            lowest_priority: placed.lowest_priority(),
            cluster,
            services,
            residents,
        }
    }

    /// The service of each pod on the nodes, sorted.
    fn on(&self, nodes: &[usize]) -> Vec<usize> {
        let mut services = Vec::from_iter(nodes.iter().flat_map(|&node| &self.residents[node]).copied());
        services.sort_unstable();
        services
    }

    pub fn effects(&self, placed: &mut PlacedCluster, lost: &[usize]) -> Vec<Effect<'a>> {
        let mut down = [lost, &self.down].concat();
        down.sort_unstable();
        down.dedup();
        let (mut hit, gone, held) = (self.on(lost), self.on(&down), self.on(&self.zones.held_back(&down)));
        hit.dedup();
        let count = |pods: &[usize], service: usize| {
            pods.partition_point(|&own| own <= service) - pods.partition_point(|&own| own < service)
        };
        let (mut effects, mut waiting) = (Vec::with_capacity(hit.len()), Vec::new());
        for number in hit {
            let service = &self.services[number];
            let (gone, held) = (count(&gone, number), count(&held, number));
            let after = service.pods - gone;
            let (message, may_return) = match service.recovery {
                Recovery::Replaced(seconds) => {
                    waiting.extend((gone > held).then_some((seconds, effects.len(), number, gone - held)));
                    ("so much of a zone is down that the node controller may evict nothing", held > 0)
                }
                Recovery::Never(why) => (why, false),
                Recovery::Unknown(why) => (why, true),
            };
            effects.push(Effect {
                workload: service.workload,
                before: service.pods,
                after,
                wait_seconds: None,
                is_unverified: may_return && after == 0,
                message: message.into(),
            });
        }
        waiting.sort_unstable();
        let evictions = Vec::from_iter(waiting.iter().map(|&(.., number, evicted)| {
            let Service { position, pods, .. } = self.services[number];
            Evictions { workload: position, ordinals: pods..pods + evicted }
        }));
        let outcomes = placed.replace(eviction::outage(&down), &evictions);
        for ((seconds, position, number, evicted), replacements) in waiting.into_iter().zip(outcomes) {
            self.settle(&mut effects[position], &self.services[number], seconds, evicted, replacements);
        }
        effects
    }

    /// Counts the replacements in.
    fn settle(&self, effect: &mut Effect, service: &Service, seconds: u64, evicted: usize, replacements: Replacements) {
        let unverified = service.unknown_volume.as_ref().or(replacements.unverified.as_ref().map(|why| &why.reason));
        if let Some(why) = unverified.filter(|_| replacements.placed > 0 && effect.after == 0) {
            (effect.is_unverified, effect.message) = (true, format!("may move after {seconds} s; {why}").into());
            return;
        }
        effect.after += replacements.placed;
        effect.wait_seconds = (replacements.placed > 0).then_some(seconds);
        if effect.after == effect.before {
            effect.message = format!("moves after {seconds} s").into();
        } else if replacements.placed < evicted {
            let preempts =
                replacements.nearest.as_ref().is_some_and(|nearest| self.may_preempt(service.workload, nearest));
            let hope = (self.cluster.autoscaler.as_ref().map(|autoscaler| &*autoscaler.reason))
                .or(preempts.then_some("it may take the place of pods of lower priority"));
            effect.is_unverified |= hope.is_some();
            effect.message = self.stranding(service.workload, replacements);
            hope.into_iter().for_each(|hope| effect.message.to_mut().extend(["; ", hope]));
        }
        effect.is_unverified &= effect.after == 0;
    }

    /// Whether the node has against it only what evicting other pods could cure.
    fn may_preempt(&self, Workload { pod, .. }: &Workload, (node, obstacles): &(usize, Vec<Obstacle>)) -> bool {
        let is_large_enough = self.cluster.nodes[*node].allocatable.as_ref().is_none_or(|room| {
            pod.requests
                .iter()
                .all(|request| Amount::of(room, &request.resource).is_some_and(|own| own.quantity >= request.quantity))
        });
        !pod.never_preempts
            && self.lowest_priority.is_some_and(|lowest| lowest < pod.priority)
            && is_large_enough
            && obstacles.iter().all(|obstacle| obstacle.reason() == Reason::Room)
    }

    /// What keeps a replacement off the nearest node that is left.
    fn stranding(&self, workload: &Workload, replacements: Replacements) -> Cow<'static, str> {
        let Some((node, obstacles)) = replacements.nearest else {
            return "a replacement can go only to a lost node".into();
        };
        let node = &self.cluster.nodes[node];
        let causes = self.explainer.causes(workload, node, &obstacles).into_iter();
        let causes = joined(IndexSet::<_>::from_iter(causes.map(|cause| cause.text)), "; ");
        format!("a replacement has no node: {} {causes}", node.title()).into()
    }
}
