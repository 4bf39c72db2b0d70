//! What a pod requests, from its containers' requests and limits.

use std::ops::Add;

use super::field::Field;
use crate::model::{Amount, Finding, Quantity, Rule};
use crate::source::Text;

#[derive(Clone, Debug, Default)]
pub struct Container {
    name: Option<Text>,
    pub(super) requests: Vec<Amount>,
    pub(super) limits: Vec<Amount>,
    pub(super) is_init: bool,
    /// True for all but an init container that is no sidecar.
    pub keeps_running: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Demand {
    /// Init containers first.
    pub containers: Vec<Container>,
    /// Of the pod as a whole.
    pub(super) requests: Vec<Amount>,
    pub(super) limits: Vec<Amount>,
    pub overhead: Vec<Amount>,
}

/// A LimitRange's entry for containers.
#[derive(Clone, Debug)]
pub struct Limit {
    min: Vec<Amount>,
    max: Vec<Amount>,
    default_limits: Vec<Amount>,
    default_requests: Vec<Amount>,
}

/// An amount that is above one which bounds it.
struct Excess<'a> {
    amount: &'a Amount,
    bound: &'a Amount,
    /// What the bound is, in words.
    title: &'static str,
}

pub(super) fn is_huge_pages(resource: &str) -> bool {
    resource.starts_with("hugepages-")
}

pub(super) fn is_cpu_or_memory(resource: &str) -> bool {
    matches!(resource, "cpu" | "memory")
}

/// Adds the amounts of the resources that have none yet.
fn fill(amounts: &mut Vec<Amount>, defaults: &[Amount]) {
    for default in defaults {
        if Amount::of(amounts, &default.resource).is_none() {
            amounts.push(default.clone());
        }
    }
}

/// Combines the amounts of each resource, and keeps the place of the larger.
fn merge(total: &mut Vec<Amount>, more: &[Amount], combine: fn(Quantity, Quantity) -> Quantity) {
    for amount in more {
        match total.iter_mut().find(|known| known.resource == amount.resource) {
            Some(known) => {
                if amount.quantity > known.quantity {
                    known.span = amount.span;
                }
                known.quantity = combine(known.quantity, amount.quantity);
            }
            None => total.push(amount.clone()),
        }
    }
}

fn requests_and_limits(resources: Field) -> (Vec<Amount>, Vec<Amount>) {
    resources.only_keys(&["requests", "limits", "claims"]);
    let limits = resources.get("limits").amounts();
    for (resource, request) in resources.get("requests").entries() {
        if let Some(quantity) = request.quantity()
            && let Some(limit) = Amount::of(&limits, &resource)
            && quantity > limit.quantity
        {
            request.refuse("is requested above its limit", "lower the request, or raise the limit".to_owned());
        }
    }
    (resources.get("requests").amounts(), limits)
}

pub fn of_pod(spec: Field) -> Demand {
    let (requests, limits) = requests_and_limits(spec.get("resources"));
    Demand { containers: Vec::new(), requests, limits, overhead: spec.get("overhead").amounts() }
}

impl Container {
    pub fn read(container: Field, is_init: bool) -> Self {
        let (mut requests, limits) = requests_and_limits(container.check_spelling(&["resources"]).get("resources"));
        fill(&mut requests, &limits);
        let keeps_running = !is_init || container.get("restartPolicy").is("Always");
        Self { name: container.get("name").text(), requests, limits, is_init, keeps_running }
    }

    fn first_excess<'a>(&'a self, limit: &'a Limit) -> Option<Excess<'a>> {
        let bounds = [
            (&self.limits, &limit.max, "the LimitRange's maximum"),
            (&self.requests, &limit.max, "the LimitRange's maximum"),
            (&self.requests, &self.limits, "the limit that it gets"),
            (&limit.min, &self.requests, "what it requests"),
        ];
        for (lower, upper, title) in bounds {
            for amount in lower {
                if let Some(bound) = Amount::of(upper, &amount.resource)
                    && amount.quantity > bound.quantity
                {
                    return Some(Excess { amount, bound, title });
                }
            }
        }
        None
    }
}

impl Limit {
    pub fn read(item: Field) -> Option<Self> {
        let min = item.get("min").amounts();
        let max = item.get("max").amounts();
        let mut default_limits = item.get("default").amounts();
        let mut default_requests = item.get("defaultRequest").amounts();
        if !item.get("type").is("Container") {
            return None;
        }
        fill(&mut default_limits, &max);
        fill(&mut default_requests, &default_limits);
        fill(&mut default_requests, &min);
        Some(Self { min, max, default_limits, default_requests })
    }
}

impl Demand {
    /// Fills in a LimitRange's defaults, and says so if the pod then breaks it.
    pub fn apply(&mut self, limit: &Limit) -> Option<Finding> {
        for container in &mut self.containers {
            fill(&mut container.limits, &limit.default_limits);
            fill(&mut container.requests, &limit.default_requests);
        }
        let Excess { amount, bound, title } =
            self.containers.iter().find_map(|container| container.first_excess(limit))?;
        let finding =
            Finding::error(Rule::PodRefused, "a container's resources are outside its namespace's LimitRange")
                .at(amount.span, format!("{} {} is above {title}", amount.quantity, amount.resource))
                .at(bound.span, format!("{title} is {}", bound.quantity));
        Some(finding.help("give the container a request and a limit within the LimitRange, or widen that"))
    }

    /// While a running pod is resized, each container counts with the most that it asks for or has. A resize that the
    /// kubelet finds infeasible never happens. True if any container has other requests than it asks for.
    pub(super) fn heed_status(&mut self, status: Field) -> bool {
        let mut is_resizing = false;
        for own in status.get("initContainerStatuses").items().chain(status.get("containerStatuses").items()) {
            if !own.get("resources").exists() {
                continue;
            }
            let name = own.get("name").text();
            let Some(container) = self.containers.iter_mut().find(|it| it.keeps_running && it.name == name) else {
                continue;
            };
            let mut held = own.get("resources").get("requests").amounts();
            merge(&mut held, &own.get("allocatedResources").amounts(), Ord::max);
            if Amount::are_equal(&held, &container.requests) {
                continue;
            }
            is_resizing = true;
            let is_infeasible = |it: Field| it.get("type").is("PodResizePending") && it.get("reason").is("Infeasible");
            if !status.get("conditions").items().any(is_infeasible) {
                merge(&mut held, &container.requests, Ord::max);
            }
            container.requests = held;
        }
        is_resizing
    }

    /// The larger of what runs side by side in the end, and what does while any one init container runs.
    pub(super) fn of_containers(&self, amounts: fn(&Container) -> &[Amount]) -> Vec<Amount> {
        let (mut running, mut peak) = (Vec::new(), Vec::new());
        for container in &self.containers {
            if container.is_init {
                let mut meanwhile = running.clone();
                merge(&mut meanwhile, amounts(container), Add::add);
                merge(&mut peak, &meanwhile, Ord::max);
            }
            if container.keeps_running {
                merge(&mut running, amounts(container), Add::add);
            }
        }
        merge(&mut running, &peak, Ord::max);
        running
    }

    /// Fills in the pod's own requests and limits, as the API server does before any LimitRange is applied.
    pub fn set_pod_level_defaults(&mut self) {
        if self.requests.is_empty() && self.limits.is_empty() {
            return;
        }
        let mut huge_pages = self.of_containers(|container| &container.limits);
        huge_pages
            .retain(|limit| is_huge_pages(&limit.resource) && Amount::of(&self.requests, &limit.resource).is_none());
        fill(&mut self.limits, &huge_pages);
        if self.limits.is_empty() {
            return;
        }
        // Huge pages cannot be overcommitted, so their request is the pod's limit and not the containers' sum.
        let mut of_containers = self.of_containers(|container| &container.requests);
        of_containers.retain(|request| is_cpu_or_memory(&request.resource));
        fill(&mut self.requests, &of_containers);
        fill(&mut self.requests, &self.limits);
    }

    pub fn requests(&self) -> Vec<Amount> {
        let mut total = Vec::new();
        if !self.requests.is_empty() || !self.limits.is_empty() {
            let mut with_defaults = self.clone();
            with_defaults.set_pod_level_defaults();
            total = with_defaults.requests;
        }
        fill(&mut total, &self.of_containers(|container| &container.requests));
        merge(&mut total, &self.overhead, Add::add);
        total.retain(|amount| amount.units() > 0);
        total
    }
}
