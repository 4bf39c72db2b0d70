//! LimitRanges, after `plugin/pkg/admission/limitranger` of Kubernetes. Every range gives its defaults before any is enforced.

use indexmap::IndexSet;

use crate::kube::limit_range::{Limit, LimitType};
use crate::kube::resources::{Container, Demand, fill};
use crate::model::wording::joined;
use crate::model::{Amount, Claim, Finding, Place, Rule};
use crate::source::Span;

/// The LimitRanges of one namespace.
#[derive(Default)]
pub struct LimitRanges<'a>(pub Vec<&'a [Limit]>);

pub struct Refusal {
    pub finding: Finding,
    /// Whether further defaults could mend it.
    pub is_for_lack_of_a_value: bool,
}

/// One bound that is not kept.
struct Breach {
    /// What the API server says.
    words: String,
    places: Vec<Place>,
    is_for_lack_of_a_value: bool,
}

/// A container, a pod or a claim.
struct Bounded<'a> {
    of: LimitType,
    requests: &'a [Amount],
    limits: &'a [Amount],
    /// Where to point if it lacks a value.
    at: Option<Span>,
    /// For a pod: the containers whose amounts add up to its own.
    containers: &'a [Container],
}

impl LimitRanges<'_> {
    /// The first range that has a default gives it. The API server takes them in no set order, so there may be two results.
    pub fn with_defaults(&self, demand: &Demand) -> (Demand, Option<Demand>) {
        let in_order = with_defaults(demand, self.0.iter());
        if self.0.len() < 2 {
            return (in_order, None);
        }
        let reversed = with_defaults(demand, self.0.iter().rev());
        let has_one_result = in_order.has_the_amounts_of(&reversed);
        (in_order, (!has_one_result).then_some(reversed))
    }

    /// `demand` has its defaults. `at` is the workload's place.
    pub fn refusal_of_pod(&self, demand: &Demand, at: Option<Span>) -> Option<Refusal> {
        if self.0.is_empty() {
            return None;
        }
        let (requests, limits) = demand.totals();
        let mut subjects = vec![Bounded {
            of: LimitType::Pod,
            requests: &requests,
            limits: &limits,
            at,
            containers: &demand.containers,
        }];
        for Container { requests, limits, name, .. } in &demand.containers {
            let at = name.as_ref().and_then(|name| name.span).or(at);
            subjects.push(Bounded { of: LimitType::Container, requests, limits, at, containers: &[] });
        }
        let invalid = requests_above_limits(demand);
        let is_of_the_whole =
            invalid.is_empty() && self.0.iter().all(|range| breaches(range, &subjects[1..]).is_empty());
        let mut by_range = vec![invalid];
        by_range.extend(self.0.iter().map(|range| breaches(range, &subjects)));
        let (message, help) = if is_of_the_whole {
            (
                "its containers' resources together are",
                "set the containers' requests and limits so that their sums are within the LimitRange, or widen the LimitRange",
            )
        } else {
            (
                "a container's resources are",
                "give the container a request and a limit within the LimitRange, or widen the LimitRange",
            )
        };
        refusal(by_range, &format!("{message} outside its namespace's LimitRange"), help)
    }

    pub fn refusal_of_claim(&self, claim: &Claim) -> Option<Finding> {
        let size =
            [Amount { resource: "storage".into(), quantity: claim.terms.size.value, span: claim.terms.size.span }];
        let subject =
            [Bounded { of: LimitType::PersistentVolumeClaim, requests: &size, limits: &[], at: None, containers: &[] }];
        let by_range = self.0.iter().map(|range| breaches(range, &subject)).collect();
        let message = format!("the size of the claim `{}` is outside its namespace's LimitRange", claim.name.name);
        Some(refusal(by_range, &message, "ask for a size within the LimitRange, or widen the LimitRange")?.finding)
    }
}

fn with_defaults<'a>(demand: &Demand, ranges: impl Iterator<Item = &'a &'a [Limit]>) -> Demand {
    let mut demand = demand.clone();
    for limit in ranges.copied().flatten().filter(|limit| limit.of == LimitType::Container) {
        for container in &mut demand.containers {
            fill(&mut container.limits, &limit.default_limits);
            fill(&mut container.requests, &limit.default_requests);
        }
    }
    demand
}

/// The API server tells of the breaches of one range together.
fn refusal(by_range: Vec<Vec<Breach>>, message: &str, help: &str) -> Option<Refusal> {
    let is_for_lack_of_a_value = by_range.iter().flatten().all(|breach| breach.is_for_lack_of_a_value);
    let mut finding = Finding::error(Rule::PodRefused, message).help(help);
    for breaches in by_range.iter().filter(|breaches| !breaches.is_empty()) {
        let words: IndexSet<_> = breaches.iter().map(|breach| &breach.words).collect();
        let all = joined(&words, ", ");
        finding = finding.refused_with(&if words.len() > 1 { format!("[{all}]") } else { all });
        finding = finding.places(breaches.iter().flat_map(|breach| breach.places.clone()));
    }
    (!finding.notes.is_empty()).then_some(Refusal { finding, is_for_lack_of_a_value })
}

/// A default limit may be below the container's own request, which makes the pod invalid.
fn requests_above_limits(demand: &Demand) -> Vec<Breach> {
    let mut breaches = Vec::new();
    for (list, is_init) in [("containers", false), ("initContainers", true)] {
        for (index, container) in demand.containers.iter().filter(|it| it.is_init == is_init).enumerate() {
            for request in &container.requests {
                let Some(limit) = Amount::of(&container.limits, &request.resource) else { continue };
                if request.quantity > limit.quantity {
                    let (resource, own, most) =
                        (&request.resource, request.quantity.canonical(), limit.quantity.canonical());
                    let words = format!(
                        "spec.{list}[{index}].resources.requests: Invalid value: \"{own}\": must be less than or equal to {resource} limit of {most}"
                    );
                    breaches.push(Breach::new(words, request, "is above", limit, "the default limit"));
                }
            }
        }
    }
    breaches
}

fn breaches(range: &[Limit], subjects: &[Bounded]) -> Vec<Breach> {
    let mut breaches = Vec::new();
    for limit in range {
        for subject in subjects.iter().filter(|subject| subject.of == limit.of) {
            breaches.extend(limit.min.iter().filter_map(|min| subject.below(min)));
            breaches.extend(limit.max.iter().filter_map(|max| subject.above(max)));
            if limit.of != LimitType::PersistentVolumeClaim {
                breaches.extend(limit.max_ratio.iter().filter_map(|ratio| subject.too_far_apart(ratio)));
            }
        }
    }
    breaches
}

impl Breach {
    fn new(words: String, amount: &Amount, side: &str, bound: &Amount, title: &str) -> Self {
        let own =
            amount.span.map(|span| Place::new(span, format!("{} {} {side} {title}", amount.quantity, amount.resource)));
        let other = bound.span.map(|span| Place::new(span, format!("{title} is {}", bound.quantity)));
        Self { words, places: own.into_iter().chain(other).collect(), is_for_lack_of_a_value: false }
    }
}

impl Bounded<'_> {
    fn request_and_limit(&self, bound: &Amount) -> [(&'static str, Option<&Amount>); 2] {
        [("request", Amount::of(self.requests, &bound.resource)), ("limit", Amount::of(self.limits, &bound.resource))]
    }

    /// "is above" or the like. A pod's total is pointed at in its largest container, so the words say that it is a total.
    fn is(&self, side: &str) -> String {
        if self.of == LimitType::Pod { format!("for the whole pod is {side}") } else { format!("is {side}") }
    }

    /// Whether a default would add to the pod's total.
    fn may_grow(&self, bound: &Amount) -> bool {
        let lacks_it = |amounts| Amount::of(amounts, &bound.resource).is_none();
        self.containers.iter().any(|container| lacks_it(&container.requests) || lacks_it(&container.limits))
    }

    fn lacking(&self, words: String, what: &str, bound: &Amount) -> Breach {
        let own = self.at.map(|span| Place::new(span, format!("this has no {} {what}", bound.resource)));
        let other = bound.span.map(|span| {
            Place::new(span, format!("this requires each {} to have a {what} for {}", self.of, bound.resource))
        });
        Breach { words, places: own.into_iter().chain(other).collect(), is_for_lack_of_a_value: true }
    }

    fn below(&self, min: &Amount) -> Option<Breach> {
        let rule = format!("minimum {} usage per {} is {}", min.resource, self.of, min.quantity.canonical());
        if Amount::of(self.requests, &min.resource).is_none() {
            return Some(self.lacking(format!("{rule}.  No request is specified"), "request", min));
        }
        for (what, amount) in self.request_and_limit(min) {
            if let Some(amount) = amount.filter(|amount| amount.quantity < min.quantity) {
                let words = format!("{rule}, but {what} is {}", amount.quantity.canonical());
                let breach = Breach::new(words, amount, &self.is("below"), min, "the LimitRange's minimum");
                return Some(Breach { is_for_lack_of_a_value: self.may_grow(min), ..breach });
            }
        }
        None
    }

    fn above(&self, max: &Amount) -> Option<Breach> {
        let rule = format!("maximum {} usage per {} is {}", max.resource, self.of, max.quantity.canonical());
        if Amount::of(self.limits, &max.resource).is_none() && self.of != LimitType::PersistentVolumeClaim {
            return Some(self.lacking(format!("{rule}.  No limit is specified"), "limit", max));
        }
        for (what, amount) in self.request_and_limit(max).into_iter().rev() {
            if let Some(amount) = amount.filter(|amount| amount.quantity > max.quantity) {
                let words = format!("{rule}, but {what} is {}", amount.quantity.canonical());
                return Some(Breach::new(words, amount, &self.is("above"), max, "the LimitRange's maximum"));
            }
        }
        None
    }

    fn too_far_apart(&self, most: &Amount) -> Option<Breach> {
        let Amount { resource, quantity, .. } = most;
        let rule = format!("{resource} max limit to request ratio per {} is {}", self.of, quantity.canonical());
        let above_zero = |amounts| Amount::of(amounts, resource).filter(|amount| amount.quantity.thousandths() > 0);
        let lacking = |what| self.lacking(format!("{rule}, but no {what} is specified or {what} is 0"), what, most);
        let Some(request) = above_zero(self.requests) else { return Some(lacking("request")) };
        let Some(limit) = above_zero(self.limits) else { return Some(lacking("limit")) };
        let ratio = limit.quantity.thousandths() as f64 / request.quantity.thousandths() as f64;
        if ratio * 1000.0 <= quantity.thousandths() as f64 {
            return None;
        }
        let places = [
            (limit.span, format!("a limit of {} is {ratio:.1} times the request", limit.quantity)),
            (request.span, format!("the request is {}", request.quantity)),
            (most.span, "the LimitRange allows no higher ratio than this".to_owned()),
        ];
        Some(Breach {
            words: format!("{rule}, but provided ratio is {ratio:.6}"),
            places: places.into_iter().filter_map(|(span, message)| Some(Place::new(span?, message))).collect(),
            is_for_lack_of_a_value: self.may_grow(most),
        })
    }
}
