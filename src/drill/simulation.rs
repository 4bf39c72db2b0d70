//! One loss after another, each from the same placed cluster. A loss costs only as much as the pods that it hits.

use std::borrow::Cow;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::eviction::{self, Recovery, Zones};
use super::{Effect, is_service, unverified};
use crate::check::Target;
use crate::explain::Explainer;
use crate::model::wording::predicates;
use crate::model::{Amount, Cluster, Node, Pod, QuotaRoom, Workload};
use crate::placement::{Evictions, PlacedCluster, Reason, Replacements};

/// A workload whose pods are meant to keep running.
struct Service<'a> {
    /// Among the target's workloads.
    position: usize,
    workload: &'a Workload,
    pods: usize,
    recovery: Recovery,
    /// Why a replacement that is placed may not be, in truth.
    unknown_volume: Option<String>,
}

/// The pods that one loss evicts from a service. These sort in the order in which the replacements are made.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Evicted {
    after_seconds: u64,
    /// The position of the service's effect.
    effect: usize,
    service: usize,
    pods: usize,
}

/// The pods on some nodes, each as the number of its service, sorted.
struct PodsOnNodes {
    services: Vec<usize>,
}

impl PodsOnNodes {
    fn count(&self, service: usize) -> usize {
        let start = self.services.partition_point(|&own| own < service);
        let end = self.services.partition_point(|&own| own <= service);
        end - start
    }

    fn distinct_services(mut self) -> Vec<usize> {
        self.services.dedup();
        self.services
    }
}

pub struct Simulation<'a> {
    cluster: &'a Cluster,
    explainer: Explainer<'a>,
    services: Vec<Service<'a>>,
    /// By node: the service of each of its pods.
    services_at: Vec<Vec<usize>>,
    /// The nodes that are down before any loss.
    down: Vec<usize>,
    zones: Zones,
    lowest_priority: Option<i64>,
}

impl<'a> Simulation<'a> {
    pub fn new(target: &'a Target, placed: &PlacedCluster) -> Self {
        let cluster = &target.cluster;
        let pods = placed.pods();
        let mut services = Vec::new();
        let mut services_at = vec![Vec::new(); cluster.nodes.len()];
        for position in service_positions(target) {
            let workload = &target.workloads[position];
            let Some(nodes) = pods.get(&workload.id) else { continue };
            for &node in nodes {
                services_at[node].push(services.len());
            }
            services.push(Service {
                position,
                workload,
                pods: nodes.len(),
                recovery: eviction::recovery(workload),
                unknown_volume: unknown_volume(placed, workload),
            });
        }
        Self {
            cluster,
            explainer: Explainer::new(cluster, &target.workloads),
            services,
            services_at,
            down: (0..cluster.nodes.len()).filter(|&node| eviction::is_down(&cluster.nodes[node])).collect(),
            zones: Zones::new(cluster),
            lowest_priority: placed.lowest_priority(),
        }
    }

    /// One effect for each service that has a pod on the `lost` nodes.
    pub fn effects(&self, placed: &mut PlacedCluster, lost: &[usize]) -> Vec<Effect<'a>> {
        let mut down = [lost, &self.down].concat();
        down.sort_unstable();
        down.dedup();
        let (mut effects, mut evicted) = self.before_replacements(lost, &down);

        evicted.sort_unstable();
        let refusals = self.leave_out_the_refused(&mut evicted);
        let evictions: Vec<_> = evicted.iter().map(|evicted| self.evictions(evicted)).collect();
        let replacements = placed.replace(eviction::outage(&down), &evictions);
        for (evicted, replacements) in evicted.iter().zip(replacements) {
            self.add_replacements(&mut effects[evicted.effect], evicted, replacements);
        }
        for (effect, why) in refusals {
            effects[effect].message = why.into();
        }
        effects
    }

    /// Keeps only the replacements that the API server admits, and says by effect why it refuses the others.
    fn leave_out_the_refused(&self, evicted: &mut Vec<Evicted>) -> Vec<(usize, String)> {
        let mut refusals = Vec::new();
        // By namespace, quota and key: what is left once the quota has stopped counting the lost pods.
        let mut left = HashMap::<_, i128>::default();
        for Evicted { service, pods, .. } in evicted.iter() {
            let Workload { admitted, namespace, .. } = self.services[*service].workload;
            for room in &admitted.room {
                let freed = if room.counts_lost_pods { 0 } else { room.share * *pods as i128 };
                *left.entry((namespace, &room.quota, &room.key)).or_insert(room.left) += freed;
            }
        }
        for Evicted { effect, service, pods, .. } in evicted.iter_mut() {
            let Workload { admitted, namespace, .. } = self.services[*service].workload;
            if let Some(refusal) = admitted.refusals.first() {
                refusals.push((*effect, format!("a replacement is refused: {}", refusal.message)));
                *pods = 0;
            }
            for QuotaRoom { quota, key, share, counts_lost_pods, .. } in &admitted.room {
                let room = left[&(namespace, quota, key)].max(0) / share;
                if room < *pods as i128 {
                    let why = if *counts_lost_pods {
                        "counts the lost pod until it is deleted by force"
                    } else {
                        "has no room for it even without the lost pod"
                    };
                    refusals.push((*effect, format!("a replacement is refused: the quota `{quota}` {why}")));
                    *pods = room as usize;
                }
            }
            for room in &admitted.room {
                *left.entry((namespace, &room.quota, &room.key)).or_default() -= room.share * *pods as i128;
            }
        }
        evicted.retain(|evicted| evicted.pods > 0);
        refusals
    }

    /// The effects with no pod replaced yet, and the pods that are to be. `down` includes the `lost` nodes.
    fn before_replacements(&self, lost: &[usize], down: &[usize]) -> (Vec<Effect<'a>>, Vec<Evicted>) {
        let hit = self.pods_on(lost).distinct_services();
        let gone_pods = self.pods_on(down);
        let held_pods = self.pods_on(&self.zones.held_back(down));
        let mut effects = Vec::with_capacity(hit.len());
        let mut evicted = Vec::new();
        for number in hit {
            let service = &self.services[number];
            let gone = gone_pods.count(number);
            let held = held_pods.count(number);
            let has_failed = eviction::fails_as_a_whole(service.workload, gone - held);
            let (message, may_return) = match service.recovery {
                _ if has_failed => ("an eviction is a failure, and with no retries left the whole Job fails", false),
                Recovery::Replaced(after_seconds) => {
                    if gone > held {
                        let effect = effects.len();
                        evicted.push(Evicted { after_seconds, effect, service: number, pods: gone - held });
                    }
                    // This stands only where replacing the evicted pods leaves nothing else to say.
                    ("so much of a zone is down that the node controller may evict nothing", held > 0)
                }
                Recovery::Never(why) => (why, false),
                Recovery::Unknown(why) => (why, true),
            };
            let after = if has_failed { 0 } else { service.pods - gone };
            effects.push(Effect {
                workload: service.workload,
                is_ignored: false,
                before: service.pods,
                after,
                wait_seconds: None,
                is_unverified: may_return && after == 0,
                message: message.into(),
            });
        }
        (effects, evicted)
    }

    fn pods_on(&self, nodes: &[usize]) -> PodsOnNodes {
        let mut services = Vec::new();
        for &node in nodes {
            services.extend(&self.services_at[node]);
        }
        services.sort_unstable();
        PodsOnNodes { services }
    }

    fn evictions(&self, evicted: &Evicted) -> Evictions {
        let service = &self.services[evicted.service];
        Evictions { workload: service.position, ordinals: service.pods..service.pods + evicted.pods }
    }

    fn add_replacements(&self, effect: &mut Effect, evicted: &Evicted, replacements: Replacements) {
        let service = &self.services[evicted.service];
        let seconds = evicted.after_seconds;
        let unverified = service.unknown_volume.as_ref().or(replacements.unverified.as_ref().map(|why| &why.reason));
        if let Some(why) = unverified
            && replacements.placed > 0
            && effect.after == 0
        {
            effect.is_unverified = true;
            effect.message = format!("may move after {seconds} s; {why}").into();
            return;
        }
        effect.after += replacements.placed;
        if replacements.placed > 0 {
            effect.wait_seconds = Some(seconds);
        }
        if effect.after == effect.before {
            effect.message = match service
                .workload
                .admitted
                .room
                .iter()
                .find(|room| room.left < room.share * evicted.pods as i128)
            {
                Some(QuotaRoom { quota, .. }) => {
                    format!("moves after {seconds} s, and once the quota `{quota}` has stopped counting the lost pod")
                }
                None => format!("moves after {seconds} s"),
            }
            .into();
        } else if replacements.placed < evicted.pods {
            effect.message = self.why_no_node(service.workload, &replacements);
            if let Some(way_out) = self.way_out(&service.workload.pod, &replacements) {
                effect.is_unverified = true;
                effect.message.to_mut().extend(["; ", way_out]);
            }
        }
        // One pod that is sure to remain settles the verdict.
        if effect.after > 0 {
            effect.is_unverified = false;
        }
    }

    /// What keeps a replacement off the nearest node that is left.
    fn why_no_node(&self, workload: &Workload, replacements: &Replacements) -> Cow<'static, str> {
        let Some((node, obstacles)) = &replacements.nearest else {
            return "a replacement can go only to a lost node".into();
        };
        let node = &self.cluster.nodes[*node];
        let causes = self.explainer.causes(workload, node, obstacles);
        let texts: IndexSet<_> = causes.into_iter().map(|cause| cause.text).collect();
        format!("a replacement has no node: {} {}", node.title(), predicates(texts)).into()
    }

    /// How a replacement that has no node may still get one.
    fn way_out(&self, pod: &Pod, replacements: &Replacements) -> Option<&str> {
        if let Some(why) = self.cluster.may_grow.as_ref().or(self.cluster.may_have_twins.as_ref()) {
            return Some(&why.reason);
        }
        let (node, obstacles) = replacements.nearest.as_ref()?;
        let may_preempt = !pod.never_preempts
            && self.lowest_priority.is_some_and(|lowest| lowest < pod.priority)
            && obstacles.iter().all(|obstacle| obstacle.reason() == Reason::Resources)
            && is_large_enough(&self.cluster.nodes[*node], pod);
        may_preempt.then_some("it may take the place of pods of lower priority")
    }
}

/// The positions of the workloads that are drilled. Of the parts that share an id, the last stands for all.
fn service_positions(target: &Target) -> impl Iterator<Item = usize> {
    let unverified = unverified(target);
    let mut by_id = IndexMap::new();
    for (position, workload) in target.workloads.iter().enumerate() {
        if !workload.policy.is_hypothetical && is_service(workload) && !unverified.contains(&workload.id) {
            by_id.insert(&workload.id, position);
        }
    }
    by_id.into_values()
}

fn unknown_volume(placed: &PlacedCluster, workload: &Workload) -> Option<String> {
    for claim in placed.unmade_volumes(workload) {
        if claim.terms.access_modes.value.iter().all(|mode| mode.starts_with("ReadWriteOnce")) {
            let name = &claim.name.name;
            return Some(format!("the volume for `{name}` is not made yet, and may be tied to a node or a zone"));
        }
    }
    None
}

/// Whether the node could take the pod if it were empty.
fn is_large_enough(node: &Node, pod: &Pod) -> bool {
    let Some(allocatable) = &node.allocatable else { return true };
    let has = |request: &Amount| {
        Amount::of(allocatable, &request.resource).is_some_and(|own| own.quantity >= request.quantity)
    };
    pod.requests.iter().all(has)
}
