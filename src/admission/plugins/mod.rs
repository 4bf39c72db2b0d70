//! What the API server's admission plugins do to a pod before the scheduler sees it.

mod classes;
mod node_selector;
mod resources;

use std::sync::Arc;

use classes::Priority;
use foldhash::HashMap;
use indexmap::IndexMap;

use super::Admission;
use super::limit_ranges::LimitRanges;
use super::pod_security::{Judgement, PodSecurity};
use super::quota::{Charge, Consumer, Ledger, PodCharge, Presence};
use crate::kube::limit_range::LimitType;
use crate::kube::{Body, Object, Template};
use crate::model::{Cluster, Finding, Kind, Pod, Toleration, Workload};
use crate::source::{Text, Unknown};

pub struct Plugins<'a> {
    admission: &'a Admission<'a>,
    /// By namespace.
    ranges: HashMap<&'a Text, LimitRanges<'a>>,
    /// By namespace, with nothing used. A namespace with no quota has an empty ledger if a LimitRange bounds its claims.
    ledgers: IndexMap<&'a Text, Ledger<'a>, foldhash::fast::RandomState>,
    default_priority: Option<Priority>,
    default_class: Option<&'a Text>,
    security: PodSecurity,
}

impl<'a> Plugins<'a> {
    pub fn new(admission: &'a Admission<'a>, cluster: &Cluster) -> Self {
        let mut plugins = Self {
            admission,
            ranges: HashMap::default(),
            ledgers: IndexMap::default(),
            default_priority: None,
            default_class: None,
            security: PodSecurity::new(&admission.objects, cluster, admission.versions),
        };
        for (id, object) in admission.objects.iter() {
            match &object.body {
                Body::LimitRange(limits) => {
                    plugins.ranges.entry(&id.namespace).or_default().0.push(limits);
                    if object.uncertainty().is_none()
                        && limits.iter().any(|it| it.of == LimitType::PersistentVolumeClaim)
                    {
                        plugins.ledgers.entry(&id.namespace).or_default();
                    }
                }
                Body::Quota(quota) if object.uncertainty().is_none() => {
                    // To apply a quota again keeps what the cluster has counted.
                    let counted = match admission.objects.live(id).map(|live| &live.body) {
                        Some(Body::Quota(live)) if live.has_the_scopes_of(quota) => &live.used,
                        _ => &quota.used,
                    };
                    plugins.ledgers.entry(&id.namespace).or_default().open(&id.name, quota, counted);
                }
                // Of several defaults, the lowest is taken.
                &Body::PriorityClass { value, is_default: true, never_preempts }
                    if plugins.default_priority.is_none_or(|other| value < other.value) =>
                {
                    plugins.default_priority = Some(Priority { value, never_preempts });
                    plugins.default_class = Some(&id.name);
                }
                _ => {}
            }
        }
        plugins
    }

    pub fn is_counted(&self, namespace: &Text) -> bool {
        self.ledgers.contains_key(namespace)
    }

    pub fn counted_namespaces(&self) -> impl Iterator<Item = (&'a Text, &Ledger<'a>)> {
        self.ledgers.iter().map(|(name, ledger)| (*name, ledger))
    }

    pub fn limit_ranges(&self, namespace: &Text) -> &LimitRanges<'a> {
        static NONE: LimitRanges = LimitRanges(Vec::new());
        self.ranges.get(namespace).unwrap_or(&NONE)
    }

    /// For a workload that is known only by its pods, which all exist.
    pub fn consumer_of_existing(&self, namespace: &Text, pod: &Object, position: usize) -> Option<Consumer> {
        let template = &pod.controller().filter(|_| self.is_counted(namespace))?.template;
        let pod = PodCharge { charge: Charge::of_existing(template), doubt: None };
        Some(Consumer { position, pod, presence: Presence::HasAllPods, completions_left: None })
    }

    fn find(&self, kind: Kind, name: &Text) -> Option<&'a Body> {
        self.admission.objects.global(kind, name).map(|object| &object.body)
    }

    fn find_namespace(&self, name: &Text) -> Option<&'a Body> {
        self.find(Kind::Namespace, name).or_else(|| self.find(Kind::Project, name))
    }

    /// A pod that has been admitted already.
    pub fn running(&self, template: &Template) -> Pod {
        let mut pod = Pod { requests: template.demand.requests(), ..template.pod.clone() };
        self.set_priority(template, &mut pod);
        pod
    }

    /// Gives the workload its pod and what is added to its selector, or the reasons why it would get no pod. The result is
    /// what each pod takes of its namespace's quotas, if that has any.
    ///
    /// `is_validated` is false for a template that a cluster has accepted, or that an operator may still change.
    pub fn admit(&self, template: &Template, is_validated: bool, workload: &mut Workload) -> Option<PodCharge> {
        let namespace = workload.namespace_or_default();
        let mut pod = template.pod.clone();
        pod.tolerations.extend(Toleration::defaults_beside(&template.pod.tolerations));
        workload.admitted = self.namespace_selector(&namespace);

        let mut own_demand = template.demand.clone();
        own_demand.set_pod_level_defaults();
        let (mut demand, in_another_order) = self.limit_ranges(&namespace).with_defaults(&own_demand);
        self.check_limit_ranges(&demand, in_another_order.as_ref(), workload);
        self.check_security(template, workload);
        self.apply_runtime_class(template, &mut pod, &mut demand, workload);
        self.apply_priority_class(template, is_validated, &mut pod, workload);
        if is_validated {
            self.check_priority(template, workload);
            self.check_overhead(template, workload);
            if in_another_order.is_none() {
                self.check_resources(&demand, workload);
            }
        }
        workload.pod = Arc::new(Pod { requests: demand.requests(), ..pod });
        self.charge_to_quotas(template, &own_demand, &demand, in_another_order.is_some(), workload)
    }

    fn check_security(&self, template: &Template, workload: &mut Workload) {
        let Some(Body::Namespace { security, .. }) = self.find_namespace(&workload.namespace_or_default()) else {
            return;
        };
        match self.security.judge(security, template) {
            Judgement::Allowed => {}
            Judgement::Refused(finding) if finding.is_error() => workload.admitted.refusals.push(*finding),
            Judgement::Refused(finding) => workload.admitted.possible_refusals.push(*finding),
            Judgement::Unverified(why) => _ = workload.unverified_if_fits.get_or_insert(why),
        }
    }

    /// Refuses the workload, or leaves it unverified if an unlisted object of the kind `way_out` could let its pods in.
    fn refuse_unless_unlisted(&self, way_out: Option<Kind>, refusal: Finding, workload: &mut Workload) {
        let Admission { coverage, is_complete, .. } = self.admission;
        match way_out {
            Some(kind) if !is_complete || coverage.forbids(std::slice::from_ref(&kind)).is_some() => {
                let reason = format!("{}, unless a {kind} that is not listed sets the default", refusal.message);
                let why = Unknown::new(reason, refusal.span())
                    .remedy("add the LimitRange to the files, or pass --complete if there is none");
                workload.unverified_if_fits = Some(Arc::new(why));
            }
            _ => workload.admitted.refusals.push(refusal),
        }
    }
}
