//! An obstacle in words: what the node has against the pod, the lines on both sides, and what would remove it.

mod labels;
mod pods;
pub mod taints;
mod volumes;

pub use labels::Miss;

use super::Explainer;
use crate::model::wording::{agree, listed};
use crate::model::{Amount, Named, Node, Place, Pod, Quantity, Suggestion, Workload};
use crate::placement::{Holder, Obstacle};
use crate::source::Span;

#[derive(Default)]
pub struct Cause {
    /// What is so of the node; the same for nodes that fail alike.
    pub text: String,
    /// The lines of the pod.
    pub asked: Vec<Place>,
    /// The lines of the cluster.
    pub given: Vec<Place>,
    pub cures: Vec<String>,
    pub suggestions: Vec<Suggestion>,
}

impl Cause {
    fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    fn asked(mut self, span: Option<Span>, message: impl Into<String>) -> Self {
        self.asked.extend(span.map(|span| Place::new(span, message)));
        self
    }

    fn given(mut self, span: Option<Span>, message: impl Into<String>) -> Self {
        self.given.extend(span.map(|span| Place::new(span, message)));
        self
    }

    fn suggest(mut self, suggestions: impl IntoIterator<Item = Suggestion>) -> Self {
        self.suggestions.extend(suggestions);
        self
    }

    fn cure(mut self, cure: impl Into<Option<String>>) -> Self {
        self.cures.extend(cure.into());
        self
    }
}

impl Explainer<'_> {
    /// `obstacles` are those of the workload's pod on this node.
    pub fn causes(&self, workload: &Workload, node: &Node, obstacles: &[Obstacle]) -> Vec<Cause> {
        let pod = &*workload.pod;
        let mut causes = Vec::new();
        for together in obstacles.chunk_by(are_ports_of_one_holder) {
            match &together[0] {
                // The node affinity that names other nodes fails too, and says it better.
                Obstacle::NotNamed => {}
                Obstacle::Selector => causes.extend(self.unmet_labels(workload, node)),
                Obstacle::Taint => causes.extend(taints::untolerated(self.cluster, workload, node)),
                Obstacle::Unschedulable => causes.push(cordon(node)),
                Obstacle::Port { holder, .. } => causes.push(self.ports_taken(workload, together, *holder)),
                Obstacle::Resources { resource, free } => causes.push(too_little(pod, node, resource, *free)),
                Obstacle::Disk { disk } => causes.push(volumes::disk_in_use(&pod.disks[*disk])),
                Obstacle::ClaimInUse(claim) => causes.push(volumes::claim_in_use(claim)),
                Obstacle::VolumeLimit { driver, limit } => causes.push(volumes::over_limit(driver, *limit)),
                Obstacle::VolumeElsewhere { claim, volume } => causes.push(self.volume_elsewhere(claim, *volume)),
                Obstacle::NoVolume(claim) => causes.push(volumes::no_volume(claim)),
                Obstacle::NoStorageCapacity(claim) => causes.push(volumes::no_capacity(claim)),
                Obstacle::VolumeZone { volume } => {
                    causes.push(volumes::other_zone(&self.cluster.storage.volumes[*volume]))
                }
                Obstacle::NoTopology { spread } => causes.push(pods::no_topology(&pod.spread[*spread], node)),
                &Obstacle::Skew { spread, here, fewest, domains } => {
                    causes.push(self.skew(&pod.spread[spread], here, fewest, domains))
                }
                Obstacle::Affinity { term } => causes.push(pods::no_partner(&pod.affinity[*term], node)),
                Obstacle::AntiAffinity { term } => {
                    causes.push(pods::has_a_rival(term.map(|term| &pod.anti_affinity[term]), node))
                }
                Obstacle::Repelled { by, term } => causes.push(self.repelled(*by, term)),
            }
        }
        causes
    }

    /// The holder's name, where it is written.
    fn named(&self, holder: Holder) -> Named {
        match holder {
            Holder::RunningPod(position) => self.cluster.pods[position].name.clone(),
            Holder::Workload(position) => {
                let origin = &self.workloads[position].origin;
                Named { name: origin.title.as_str().into(), span: origin.defined_at }
            }
        }
    }

    /// `obstacles` are all of ports that `holder` has.
    fn ports_taken(&self, workload: &Workload, obstacles: &[Obstacle], holder: Option<Holder>) -> Cause {
        let mut ports = Vec::new();
        for obstacle in obstacles {
            if let Obstacle::Port { port, .. } = obstacle {
                ports.push(&workload.pod.ports[*port]);
            }
        }
        let numbers = format!("{} {}", agree(ports.len(), "port", "ports"), listed(&ports, 6));
        let holder = match holder {
            Some(Holder::Workload(position)) if self.workloads[position].id == workload.id => {
                Named { name: "another of its pods".into(), span: None }
            }
            Some(holder) => self.named(holder),
            None => Named { name: "another pod".into(), span: None },
        };
        let mut cause = Cause::new(format!("has the host {numbers} taken by {}", holder.name));
        for port in &ports {
            cause = cause.asked(port.span, "only one pod on a node can have this port");
        }
        let others = agree(ports.len(), "another", "others");
        cause
            .given(holder.span, format!("this holds the {numbers}"))
            .cure(format!("drop the host {numbers}, or choose {others}"))
    }
}

fn are_ports_of_one_holder(one: &Obstacle, next: &Obstacle) -> bool {
    matches!((one, next), (Obstacle::Port { holder: one, .. }, Obstacle::Port { holder: next, .. }) if one == next)
}

fn cordon(node: &Node) -> Cause {
    let name = node.title();
    let cause = Cause::new("is unschedulable").cure(format!("uncordon {name}"));
    match &node.origin.cordon {
        Some(cordon) if node.exists() => cause.given(Some(cordon.span), format!("{name} is unschedulable")),
        Some(cordon) => cause.given(Some(cordon.span), format!("{name} {}", cordon.message)),
        None => cause,
    }
}

fn too_little(pod: &Pod, node: &Node, resource: &str, free: i64) -> Cause {
    let size = node.allocatable.as_ref().and_then(|allocatable| Amount::of(allocatable, resource));
    let lack = if size.is_some() { format!("has too little {resource} left") } else { format!("has no {resource}") };
    let cause = match Amount::of(&pod.requests, resource) {
        Some(request) => {
            Cause::new(lack).asked(request.span, format!("each pod requests {} {resource} in total", request.quantity))
        }
        None => Cause::new("has no room for another pod"),
    };
    let name = node.title();
    match size {
        Some(size) if resource == "pods" => cause.given(size.span, format!("{name} has reached its limit of pods")),
        Some(size) if free <= 0 => cause.given(size.span, format!("{name} has no {resource} free")),
        Some(size) => cause
            .given(size.span, format!("{name} has only {} {resource} free", Quantity::from_units_of(resource, free))),
        None => cause.given(node.origin.listed_at, format!("{name} has no {resource}")),
    }
}
