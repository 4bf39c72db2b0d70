//! The one way from a target's objects and sources of nodes to its placements.
//!
//! It changes none of its inputs, so that a cause can be proved by running it again with one thing changed.

use std::sync::Arc;

use super::contents::Contents;
use super::{Request, component_claims};
use crate::admission::Admission;
use crate::installer::starlingx::StarlingX;
use crate::installer::{self, Context, NodeSource, Plan, Pools, Wording, merge_nodes};
use crate::kube::{Object, ObjectIndex, validation};
use crate::model::{Cluster, Finding, Kind, Listing, Replicas, Versions, Workload, WorkloadId};
use crate::operator::Operators;
use crate::placement::{NodeIndex, Placement, Scene};
use crate::rules::waiting_on_node;
use crate::source::{Failure, Sources, Unknown, limits};
use crate::{explain, kube, placement, rules};

pub struct Pipeline<'a> {
    pub sources: &'a Sources,
    pub request: &'a Request,
    pub operators: &'a Operators,
    pub contents: &'a Contents,
    pub pools: Pools<'a>,
}

/// The result of one run.
#[derive(Default)]
pub struct Analysis {
    pub cluster: Cluster,
    pub workloads: Vec<Workload>,
    pub placements: Vec<Placement>,
    /// What is wrong with the objects, whatever the nodes.
    pub of_objects: Vec<Finding>,
    /// At first only those of the sources of nodes, since explaining is costly and a trial needs only the statuses.
    pub findings: Vec<Finding>,
    pub wording: Wording,
    /// As in `Plan`.
    pub basis: Option<String>,
}

impl Pipeline<'_> {
    /// `installer` is the source of nodes that the target's inventory is for, if it has one.
    pub fn run(&self, installer: Option<&dyn NodeSource>) -> Result<Analysis, Failure> {
        let Self { sources, request, contents, .. } = self;
        let starlingx = StarlingX { rows: &contents.host_rows };
        let given: Vec<_> = contents.all_objects().collect();
        let of_files = installer::of_files(&contents.installer_files, &given);
        let mut node_sources: Vec<&dyn NodeSource> = vec![&starlingx];
        match installer {
            Some(installer) => node_sources.push(installer),
            None => node_sources.extend(of_files.iter().map(Box::as_ref)),
        }
        node_sources.push(&self.pools);

        let is_applied = |object: &&Object| !node_sources.iter().any(|source| source.reads(object));
        let applied: Vec<_> = given.iter().copied().filter(is_applied).collect();
        let objects = ObjectIndex::new(&applied, request.default_namespace());

        // Merge the nodes.
        let mut is_complete =
            (request.is_complete || contents.coverage.has_snapshot) && !contents.objects.omissions.is_partial;
        let shared_nodes = contents.shared.as_ref().map(|shared| shared.nodes());
        let nodes = shared_nodes.map_or_else(|| kube::nodes_of(&objects), |shared| shared.list.clone());
        let mut cluster = Cluster { nodes, ..kube::cluster_of(&objects) };
        cluster.is_complete = is_complete && contents.coverage.forbids(&[Kind::Node]).is_none();
        let mut plan = Plan::default();
        for source in node_sources {
            self.add_plan(source, &given, &mut plan, &mut cluster)?;
        }
        is_complete &= !plan.omissions.is_partial;

        // Let the operators make their objects.
        let mut objects = objects.after(&plan.own_objects);
        for object in &plan.objects {
            objects.add(object);
        }
        if plan.own_objects.iter().chain(&plan.objects).any(|object| !object.is_namespaced()) {
            let Cluster { storage, namespace_labels, .. } = kube::cluster_of(&objects);
            (cluster.storage, cluster.namespace_labels) = (storage, namespace_labels);
        }
        // A snapshot lists no custom resources.
        let has_all_resources = is_complete && !contents.coverage.has_snapshot;
        let expanded = self.operators.expand(sources, &objects, &cluster.nodes, &contents.pins, has_all_resources)?;
        let objects = objects.with_made(&expanded.made);
        let all = || applied.iter().copied().chain(&plan.objects).chain(expanded.made.values().flatten());
        limit_pods(all())?;

        let mut of_objects =
            [&contents.objects.omissions.findings[..], &plan.omissions.findings, &expanded.findings].concat();
        of_objects.extend(kube::repeats(&applied));
        of_objects.extend(contents.coverage.notes());
        let versions = validation::versions_of(&objects).or(plan.versions).unwrap_or(Versions::ANY);
        of_objects.extend(all().flat_map(|object| object.findings(versions)));
        of_objects.extend(validation::second_default_priority(&objects));
        of_objects.extend(self.on_pending_pods(&objects, installer.is_some() || !contents.installer_files.is_empty()));

        // Admit the pods, and bind the components' claims.
        let admission = Admission {
            objects,
            coverage: &contents.coverage,
            is_complete,
            has_own_files: contents.has_own_files,
            focus: request.namespace.as_deref(),
            purpose: request.purpose,
            versions,
            projects: &plan.projects,
            service_affinity: plan.service_affinity,
            class_prefixes: &plan.class_prefixes,
        };
        let (mut workloads, of_admission) = admission.admit(&mut cluster, plan.components);
        if !plan.lists_every_node
            && let Some(why) = self.why_nodes_are_missing(&cluster, &applied)
        {
            cluster.more_nodes.get_or_insert(why);
            of_objects.extend(contents.pairing.clone());
        }
        let mut findings = [plan.findings, of_admission].concat();
        if let Some(storage) = &plan.storage {
            findings.extend(component_claims::bind(storage, &mut cluster, &mut workloads));
        }
        plan.late_labels.apply(&mut cluster, &workloads);
        installer::mark_users_of_unknown_names(&cluster, &mut workloads);

        let placements = match shared_nodes {
            Some(shared) if shared.list.is_shared_with(&cluster.nodes) => {
                placement::place(&cluster, shared, &workloads)
            }
            _ => placement::place(&cluster, &NodeIndex::new(&cluster.nodes), &workloads),
        };
        let wording = plan.wording.unwrap_or_default();
        Ok(Analysis { cluster, workloads, placements, of_objects, findings, wording, basis: plan.basis })
    }

    fn why_nodes_are_missing(&self, cluster: &Cluster, objects: &[&Object]) -> Option<Arc<Unknown>> {
        if self.contents.objects.omissions.lacks_a_node {
            return Some(Unknown::reported());
        }
        let are_only_additions = cluster.nodes.iter().all(|node| node.origin.listing == Some(Listing::Manifest))
            && !objects.iter().any(|object| object.is_a_whole_node());
        let why = match cluster.nodes.first() {
            _ if cluster.is_complete => return None,
            None if self.contents.pairing.is_some() => {
                let why = Unknown::new("nodefit cannot tell which cluster it is for", None);
                return Some(Arc::new(why.remedy("pair it with its cluster in nodefit.toml")));
            }
            None => Unknown::new("no nodes are given", None),
            Some(node) if are_only_additions => Unknown::new(
                "a Node with no `status` only adds to a cluster, which is not given",
                node.origin.listed_at,
            ),
            Some(_) => return None,
        };
        Some(Arc::new(why.remedy("add the output of `kubectl get nodes -o yaml`")))
    }

    /// Puts the source's nodes into the cluster, and the rest of its plan into `whole`.
    fn add_plan(
        &self,
        source: &dyn NodeSource,
        objects: &[&Object],
        whole: &mut Plan,
        cluster: &mut Cluster,
    ) -> Result<(), Failure> {
        let mut plan = source.plan(&Context {
            sources: self.sources,
            objects,
            has_manifests: !self.contents.is_empty(),
            cluster,
            is_complete: self.request.is_complete,
            namespace: self.request.default_namespace(),
        })?;
        cluster.is_complete &= !plan.omissions.is_partial;
        cluster.more_nodes = plan.more_nodes.take().or(cluster.more_nodes.take());
        if plan.describes_autoscaler {
            cluster.may_grow = None;
        }
        cluster.may_grow = cluster.may_grow.take().or(plan.may_grow.take());
        cluster.may_have_twins = cluster.may_have_twins.take().or(plan.may_have_twins.take());
        merge_nodes(cluster, std::mem::take(&mut plan.nodes));
        whole.append(plan);
        Ok(())
    }

    fn on_pending_pods(&self, objects: &ObjectIndex, has_installer: bool) -> Vec<Finding> {
        if !self.contents.coverage.has_snapshot {
            waiting_on_node::findings(objects, None)
        } else if has_installer || self.contents.has_own_files {
            Vec::from_iter(waiting_on_node::count(objects))
        } else {
            waiting_on_node::findings(objects, self.request.namespace.as_deref())
        }
    }
}

fn limit_pods<'a>(objects: impl Iterator<Item = &'a Object>) -> Result<(), Failure> {
    let mut total = 0;
    for controller in objects.filter(|object| !object.is_live).filter_map(Object::controller) {
        if let Replicas::Exactly(count) = controller.replicas {
            total += count;
        }
        if total > limits::PODS {
            let message = format!("this is over the limit of {} pods a target", limits::PODS);
            return Err(Failure::at(controller.replicas_at, message));
        }
    }
    Ok(())
}

impl Analysis {
    pub fn scene(&self) -> Scene<'_> {
        Scene { cluster: &self.cluster, workloads: &self.workloads, placements: &self.placements }
    }

    /// Adds all the findings that can be errors.
    pub fn explain(&mut self, ignores: Option<&dyn explain::Ignores>) {
        let findings = [explain::findings(self.scene(), &self.wording, ignores), rules::errors(self.scene())].concat();
        self.findings.extend(findings);
    }

    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_error())
    }

    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.of_objects.iter().chain(&self.findings)
    }

    /// Whether an error from another analysis is in this one too.
    pub fn has_error_like(&self, error: &Finding) -> bool {
        self.all_findings().any(|own| own.is_error() && own.shares_a_key_with(error))
    }

    fn failed_workloads(&self) -> impl Iterator<Item = &WorkloadId> {
        let stranded =
            self.scene().deployed().filter(|(_, placement)| placement.is_short() && placement.rescue.is_none());
        stranded.map(|(workload, _)| &workload.id).chain(self.errors().flat_map(|error| &error.workloads))
    }

    /// Whether an error from another analysis is in this one too, or its workload fails here in another way.
    pub fn has_error(&self, error: &Finding) -> bool {
        self.errors().any(|own| own.shares_a_key_with(error))
            || self.failed_workloads().any(|id| error.workloads.contains(id))
    }

    pub fn has_error_beyond(&self, other: &Self) -> bool {
        self.errors().any(|error| !other.has_error(error))
            || self.failed_workloads().any(|id| other.failed_workloads().all(|known| known != id))
    }
}
