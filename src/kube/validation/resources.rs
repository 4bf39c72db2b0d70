//! Requests and limits: the names and quantities of resources, and how the amounts must relate.

use super::Validation;
use crate::kube::Field;
use crate::kube::resources::{Demand, is_cpu_or_memory, is_huge_pages};
use crate::model::{Amount, Finding, Quantity, Rule, Subject, Versions, pair_fault};
use crate::source::spelling;

/// The minor version from which a pod's own `resources` are read by default.
pub const POD_LEVEL: u32 = 34;
const STANDARD: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

/// Whether it is a device or the like, which someone other than Kubernetes has named.
pub(super) fn is_extended(resource: &str) -> bool {
    resource.contains('/') && !resource.contains("kubernetes.io/")
}

/// Whether a request may be below its limit, or have none.
pub(super) fn may_be_overcommitted(resource: &str) -> bool {
    !is_extended(resource) && !is_huge_pages(resource)
}

pub(super) fn check_name(resource: &str, field: Field) {
    let is_known = resource.contains('/') || STANDARD.contains(&resource) || is_huge_pages(resource);
    if resource.contains(['$', '{'])
        || (is_known && pair_fault(resource, "").is_none() && !resource.starts_with("requests."))
    {
        return;
    }
    let help = match STANDARD.iter().find(|known| spelling::is_near(known, resource)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => {
            "there are cpu, memory, ephemeral-storage, hugepages-SIZE, and devices such as nvidia.com/gpu".to_owned()
        }
    };
    field.refuse("is not a resource that a container can ask for", help);
}

/// For a container's requests or limits, or an overhead.
pub(super) fn check_amounts(amounts: Field, found: &mut Validation) {
    for (resource, field) in amounts.entries() {
        check_name(&resource, field);
        let Some(quantity) = field.quantity() else { continue };
        if is_extended(&resource) && !quantity.is_whole() {
            field.refuse("must be a whole number", None);
        }
        found.refuse_in(Versions::since(21), part_of_a_page(&resource, quantity, field));
    }
}

fn part_of_a_page(resource: &str, quantity: Quantity, field: Field) -> Option<Finding> {
    let size = resource.strip_prefix("hugepages-")?;
    let page = size.parse().map_or(0, |page: Quantity| page.in_units_of(resource));
    if page > 0 && quantity.in_units_of(resource) % page == 0 {
        return None;
    }
    field.refusal("must be a whole number of pages", None)
}

pub(super) fn check_pod_level(spec: Field, found: &mut Validation) {
    let resources = spec.get("resources");
    if resources.exists() && spec.get("os").get("name").is("windows") {
        found.refuse_new_field(POD_LEVEL, resources.refusal("is not allowed on a Windows pod as a whole", None));
    }
    if resources.get("claims").exists() {
        found
            .refuse_new_field(POD_LEVEL, resources.get("claims").refusal("is not allowed on the pod as a whole", None));
    }
    for (resource, field) in resources.get("requests").entries().chain(resources.get("limits").entries()) {
        let refusal = if is_cpu_or_memory(&resource) || is_huge_pages(&resource) {
            field.quantity().and_then(|quantity| part_of_a_page(&resource, quantity, field))
        } else {
            field.refusal("cannot be asked for by the pod as a whole", "move it into a container".to_owned())
        };
        found.refuse_new_field(POD_LEVEL, refusal);
    }
}

/// Amounts that do not agree with one another.
pub struct ResourceFault {
    pub finding: Finding,
    /// Whether a LimitRange's default could mend it.
    pub is_lack_of_a_default: bool,
    /// Whether it is in the pod's own `resources`.
    pub is_pod_level: bool,
}

impl ResourceFault {
    fn new(amount: &Amount, problem: &str, help: &str) -> Self {
        let finding = Finding::error(Rule::InvalidObject, format!("`{}` {problem}", amount.resource))
            .concerning(Subject::Field(amount.resource.clone()))
            .at(amount.span, "the API server would refuse this");
        Self { finding: finding.help(help), is_lack_of_a_default: false, is_pod_level: false }
    }

    fn beside(self, other: &Amount, title: &str) -> Self {
        Self { finding: self.finding.at(other.span, format!("{title} {}", other.quantity)), ..self }
    }
}

pub(super) fn check_demand(demand: &Demand, found: &mut Validation) {
    for fault in resource_faults(demand) {
        if fault.is_pod_level {
            found.refuse_new_field(POD_LEVEL, Some(fault.finding));
        } else {
            found.errors.push(fault.finding);
        }
    }
}

pub fn resource_faults(demand: &Demand) -> Vec<ResourceFault> {
    let mut faults = Vec::new();
    for container in &demand.containers {
        faults.extend(of_requirements(&container.requests, &container.limits));
    }
    if demand.requests.is_empty() && demand.limits.is_empty() {
        return faults;
    }
    let pod_level = of_requirements(&demand.requests, &demand.limits).into_iter().chain(above_the_pod(demand));
    faults.extend(pod_level.map(|fault| ResourceFault { is_pod_level: true, is_lack_of_a_default: false, ..fault }));
    faults
}

fn of_requirements(requests: &[Amount], limits: &[Amount]) -> Vec<ResourceFault> {
    let mut faults = Vec::new();
    for request in requests {
        match Amount::of(limits, &request.resource) {
            Some(limit) if request.quantity > limit.quantity => {
                let fault = ResourceFault::new(request, "is requested above its limit", "raise the limit");
                faults.push(fault.beside(limit, "the limit is"));
            }
            _ if may_be_overcommitted(&request.resource) => {}
            Some(limit) if request.quantity == limit.quantity => {}
            Some(limit) => {
                let fault = ResourceFault::new(request, "must be requested at exactly its limit", "make the two equal");
                faults.push(fault.beside(limit, "the limit is"));
            }
            None => {
                let fault =
                    ResourceFault::new(request, "is requested with no limit", "write the same amount under `limits`");
                faults.push(ResourceFault { is_lack_of_a_default: true, ..fault });
            }
        }
    }
    let all = || requests.iter().chain(limits);
    if let Some(pages) = all().find(|amount| is_huge_pages(&amount.resource))
        && !all().any(|amount| is_cpu_or_memory(&amount.resource))
    {
        let fault = ResourceFault::new(pages, "needs cpu or memory beside it", "ask for some memory too");
        faults.push(ResourceFault { is_lack_of_a_default: true, ..fault });
    }
    faults
}

/// Where the containers ask for more than the pod as a whole.
fn above_the_pod(demand: &Demand) -> Vec<ResourceFault> {
    let requests = demand.of_containers(|container| &container.requests);
    let mut limits = demand.of_containers(|container| &container.limits);
    // Other limits may add up to more, as long as each is within the pod's.
    limits.retain(|limit| is_huge_pages(&limit.resource));
    for container in demand.containers.iter().filter(|container| !container.is_init) {
        limits.extend(container.limits.iter().filter(|limit| !is_huge_pages(&limit.resource)).cloned());
    }
    let comparisons = [
        (&requests, &demand.requests, "is requested by the pod below what its containers request", "they request"),
        (&limits, &demand.limits, "is limited for the pod below its containers' limits", "their limit is"),
    ];
    let mut faults = Vec::new();
    for (of_containers, of_pod, problem, title) in comparisons {
        for amount in of_containers {
            if let Some(own) = Amount::of(of_pod, &amount.resource).filter(|own| own.quantity < amount.quantity) {
                faults.push(
                    ResourceFault::new(own, problem, "raise the pod's, or lower the containers'").beside(amount, title),
                );
            }
        }
    }
    faults
}
