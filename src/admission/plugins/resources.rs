//! Holds a pod's requests and limits to its namespace's LimitRanges and quotas, once it has its defaults.

use std::sync::Arc;

use super::Plugins;
use crate::admission::quota::{self, Charge, PodCharge};
use crate::kube::quota::Scope;
use crate::kube::resources::Demand;
use crate::kube::{Template, validation};
use crate::model::{Finding, Kind, Rule, Versions, Workload};
use crate::source::Unknown;

impl Plugins<'_> {
    pub(super) fn check_limit_ranges(
        &self,
        demand: &Demand,
        in_another_order: Option<&Demand>,
        workload: &mut Workload,
    ) {
        let ranges = self.limit_ranges(&workload.namespace_or_default());
        let refusal_of = |demand| ranges.refusal_of_pod(demand, workload.origin.defined_at);
        match (refusal_of(demand), in_another_order.map(refusal_of)) {
            (Some(refusal), Some(None)) | (None, Some(Some(refusal))) => {
                let note = "that depends on which LimitRange gives the defaults, and the API server takes them in no set order";
                workload.admitted.possible_refusals.push(refusal.finding.note(note));
            }
            (Some(refusal), _) if refusal.is_for_lack_of_a_value => {
                self.refuse_for_lack_of_a_value(refusal.finding, workload)
            }
            (Some(refusal), _) => workload.admitted.refusals.push(refusal.finding),
            (None, _) => {}
        }
    }

    /// A pod is validated once it has its defaults, which can both mend and break it.
    pub(super) fn check_resources(&self, demand: &Demand, workload: &mut Workload) {
        let is_reported = |fault: &Finding| {
            workload.admitted.refusals.iter().flat_map(|it| &it.places).any(|place| Some(place.span) == fault.span())
        };
        let reads_pod_level = self.admission.versions.overlap(Versions::since(validation::POD_LEVEL));
        if let Some(fault) = validation::resource_faults(demand)
            .into_iter()
            .find(|it| (reads_pod_level || !it.is_pod_level) && !is_reported(&it.finding))
        {
            let refusal = Finding { rule: Rule::PodRefused, subject: None, ..fault.finding };
            self.refuse_unless_unlisted(fault.is_lack_of_a_default.then_some(Kind::LimitRange), refusal, workload);
        }
    }

    /// What each pod takes of its namespace's quotas, if that has any. `demand` is `own_demand` with its defaults.
    pub(super) fn charge_to_quotas(
        &self,
        template: &Template,
        own_demand: &Demand,
        demand: &Demand,
        has_rival_defaults: bool,
        workload: &mut Workload,
    ) -> Option<PodCharge> {
        let ledger = self.ledgers.get(&workload.namespace_or_default())?;
        let class = template.priority_class.as_ref().map(|class| &class.name).or(self.default_class);
        let charge = Charge::of_pod(template, demand, class.cloned());
        let has_an_operator = workload.origin.maker().is_some();
        let may_get_requests = has_an_operator || !self.admission.is_complete;
        let mut scopes = ledger.lines.iter().flat_map(|line| &line.quota.scopes);
        let has_a_best_effort_quota = scopes.any(|(scope, _)| *scope == Scope::BestEffort);
        let doubt = if has_rival_defaults {
            Some("may get the defaults of either of two LimitRanges")
        } else if has_an_operator && !demand.has_the_amounts_of(own_demand) {
            Some("may get other amounts from its operator than a LimitRange's defaults")
        } else if charge.is_in(Scope::BestEffort) && has_a_best_effort_quota && may_get_requests {
            Some("is in the scope BestEffort only if nothing gives it requests")
        } else {
            None
        };
        if let Some(refusal) = quota::missing_values(ledger, &charge, demand) {
            self.refuse_for_lack_of_a_value(refusal, workload);
        }
        Some(PodCharge { charge, doubt })
    }

    /// An operator's workload is only unverified, since its profile has just the requests that it is known to set.
    fn refuse_for_lack_of_a_value(&self, refusal: Finding, workload: &mut Workload) {
        if workload.origin.maker().is_none() {
            return self.refuse_unless_unlisted(Some(Kind::LimitRange), refusal, workload);
        }
        let at = refusal.places.last().map(|place| place.span);
        let why = Unknown::new(
            format!("{}, unless its operator sets values that nodefit does not know of", refusal.message),
            at,
        );
        workload.unverified_if_fits = Some(Arc::new(why.remedy("add a LimitRange with defaults")));
    }
}
