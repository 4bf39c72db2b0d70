//! The pods that come with k3s and RKE2, and the Jobs by which they install charts.

use std::sync::Arc;

use super::{Distribution, LAST_WITH_MASTERS, Release, service_lb};
use crate::installer::flags::Flags;
use crate::installer::own_pods::{self, OwnPods, manifests};
use crate::installer::{Context, Plan};
use crate::kube::Object;
use crate::model::keys::MASTER;
use crate::model::{Named, Node, Timing, Truth};
use crate::source::{Span, Unknown, Value};

const HELM: &str = "helm.cattle.io";

/// The keys of a chart's values that move its pods, or change their ports.
const PLACEMENT_WORDS: [&str; 8] =
    ["nodeSelector", "ffinity", "tolerations", "topologySpread", "replica", "kind:", "hostPort", "hostNetwork"];
/// Those that change the ports of Traefik's Service, or its type.
const SERVICE_WORDS: [&str; 6] = ["exposedPort", "null", "expose:", "type:", "enabled: false", "loadBalancerClass"];

pub struct AddOns {
    pub(super) release: Release,
    /// The flags of each server.
    servers: Vec<Flags>,
    pub(super) own: OwnPods,
    /// The values that an inventory gives bundled charts, beside any HelmChartConfig among the objects.
    pub values: Vec<ChartValues>,
}

pub struct ChartValues {
    pub chart: &'static str,
    pub text: String,
    pub span: Option<Span>,
}

impl AddOns {
    pub(super) fn new(release: Release, servers: Vec<Flags>) -> Self {
        let own = OwnPods::new(manifests!("k3s"), &release.distribution.to_string());
        Self { release, servers, own, values: Vec::new() }
    }

    pub fn servers(&self) -> usize {
        self.servers.len()
    }

    /// Whether any server has the switch.
    pub fn is_on(&self, name: &str) -> Truth {
        Truth::any(self.servers.iter().map(|flags| flags.is_on(name)))
    }

    /// A server that disables a part takes it out of the cluster, whatever the others say.
    pub fn has(&self, part: &str) -> Truth {
        !Truth::any(self.servers.iter().flat_map(|flags| ["disable", "no-deploy"].map(|name| flags.lists(name, part))))
    }

    /// Adds nothing if no server is among the files, since its flags say which add-ons there are.
    pub fn add_to(&self, plan: &mut Plan, context: &Context) {
        if self.servers.is_empty() {
            return;
        }
        match self.release.distribution {
            Distribution::K3s => self.add_those_of_k3s(plan, context),
            Distribution::Rke2 => self.add_those_of_rke2(plan, context),
        }
        self.add_for_users_objects(plan, context);
    }

    /// The pods that the cluster makes of Services and HelmCharts.
    pub fn add_for_users_objects(&self, plan: &mut Plan, context: &Context) {
        service_lb::add(self, plan, context);
        if self.is_on("disable-helm-controller").is_possible() {
            return;
        }
        for (chart, settings) in context.resources(HELM, "HelmChart").filter(|(chart, _)| !chart.is_live) {
            let is_bootstrap = settings.at(&["spec", "bootstrap"]).is_some_and(Value::is_truthy);
            let mut job = self.job(&chart.name, is_bootstrap, None);
            job.namespace = chart.namespace.clone();
            job.unverified = job.unverified.or(chart.unverified.clone());
            if let Some(key) = ["tolerations", "nodeSelector"].iter().find_map(|key| settings.at(&["spec", key])) {
                job.unverified =
                    Some(Unknown::new("nodefit does not read a HelmChart's own placement", key.span).into());
            }
            plan.own_objects.push(job);
        }
    }

    fn add_those_of_k3s(&self, plan: &mut Plan, context: &Context) {
        for part in ["coredns", "metrics-server", "local-storage"] {
            plan.add_own(context, self.has(part), self.pod(part, part, plan));
        }
        plan.add_own(context, self.has("local-storage"), self.own.object("local-path", None));
        let mut traefik = self.pod("traefik", "traefik", plan);
        traefik.unverified = self.configured(context, "traefik", &PLACEMENT_WORDS);
        plan.add_own(context, self.has_traefik(), traefik);
        for chart in ["traefik-crd", "traefik"] {
            plan.add_own(context, self.has_traefik(), self.bundled_job(chart, false, "traefik"));
        }
        if self.release.minor.is_some_and(|minor| minor >= 37) {
            self.add_chart(plan, context, "gateway-api-crd", false);
        }
    }

    fn has_traefik(&self) -> Truth {
        Truth::all([self.has("traefik"), !self.is_on("disable-helm-controller")])
    }

    /// Traefik's Service. None in RKE2, or where Traefik is disabled.
    pub fn traefik_service(&self, context: &Context) -> Option<Object> {
        let has_traefik = self.has_traefik();
        if self.release.distribution != Distribution::K3s || !has_traefik.is_possible() {
            return None;
        }
        let unverified = has_traefik.unknown().or(self.configured(context, "traefik", &SERVICE_WORDS));
        Some(Object { unverified, ..own_pods::read(self.own.manifest("traefik-service")) })
    }

    fn add_those_of_rke2(&self, plan: &mut Plan, context: &Context) {
        let is_since = |first: u32| self.release.minor.is_none_or(|minor| minor >= first);
        for plugin in self.chosen("cni").unwrap_or(vec!["canal".to_owned()]) {
            if ["canal", "calico", "cilium", "flannel", "multus"].contains(&&*plugin) {
                self.add_chart(plan, context, &format!("rke2-{plugin}"), plugin != "multus");
            }
        }
        self.add_chart(plan, context, "rke2-coredns", true);
        for (chart, first) in
            [("rke2-metrics-server", 0), ("rke2-snapshot-controller", 26), ("rke2-runtimeclasses", 32)]
        {
            if is_since(first) {
                self.add_chart(plan, context, chart, false);
            }
        }

        // With no release given, a user who disables Traefik shows that it is the default.
        let is_traefik = self.release.minor.map_or(!self.has("rke2-traefik").is_possible(), |minor| minor >= 36);
        let default = if is_traefik { "traefik" } else { "ingress-nginx" };
        for ingress in self.chosen("ingress-controller").unwrap_or(vec![default.to_owned()]) {
            let chart = format!("rke2-{ingress}");
            if ["ingress-nginx", "traefik"].contains(&&*ingress) {
                self.add_chart(plan, context, &chart, false);
                let mut pods = self.own.object(&chart, Some(way_out(&chart)));
                pods.unverified = self.configured(context, &chart, &PLACEMENT_WORDS);
                // With every node tainted, the chart's Job is the one error.
                let has_a_node = plan.nodes.iter().any(|node| !node.taints.iter().any(|taint| taint.repels(&[])));
                plan.add_own(context, Truth::all([self.has(&chart), has_a_node.into()]), pods);
            }
        }
    }

    /// The known items of a flag, if some server has it.
    fn chosen(&self, name: &str) -> Option<Vec<String>> {
        let items = self.servers.iter().find(|flags| flags.has(name))?.items(name);
        Some(items.iter().filter_map(|item| item.known().ok()).map(str::to_owned).collect())
    }

    fn add_chart(&self, plan: &mut Plan, context: &Context, chart: &str, is_bootstrap: bool) {
        plan.add_own(context, self.has(chart), self.bundled_job(chart, is_bootstrap, chart));
    }

    /// One of k3s's own workloads. `part` is the name that disables it.
    pub fn pod(&self, name: &str, part: &str, plan: &Plan) -> Object {
        let mut object = self.own.object(name, Some(way_out(part)));
        if self.release.minor.is_some_and(|minor| minor > LAST_WITH_MASTERS) {
            return object;
        }
        own_pods::controller(&mut object).template.pod.tolerations.push(own_pods::toleration(MASTER, None));
        let master_taint = |node: &Node| node.taints.iter().find(|taint| *taint.key == *MASTER).map(|taint| taint.span);
        if self.release.minor.is_none()
            && plan.nodes.iter().all(|node| master_taint(node).is_some())
            && let Some(span) = plan.nodes.first().and_then(master_taint)
            && let Some(maker) = &mut object.maker
        {
            let reason =
                format!("it tolerates this taint only up to 1.{LAST_WITH_MASTERS}, and the release is not given");
            Arc::make_mut(maker).unverified_if_fits = Some(Unknown::new(reason, span).into());
        }
        object
    }

    fn bundled_job(&self, chart: &str, is_bootstrap: bool, part: &str) -> Object {
        let way_out = if is_bootstrap { None } else { Some(way_out(part)) };
        let mut job = self.job(&Named { name: chart.into(), span: None }, is_bootstrap, way_out);
        own_pods::controller(&mut job).timing = Timing::Beforehand;
        job
    }

    fn job(&self, chart: &Named, is_bootstrap: bool, way_out: Option<String>) -> Object {
        let mut job = self.own.object(if is_bootstrap { "helm-bootstrap" } else { "helm-install" }, way_out);
        job.name = Named { name: format!("helm-install-{}", chart.name).into(), span: chart.span };
        if let Some(maker) = &mut job.maker {
            let distribution = self.release.distribution;
            Arc::make_mut(maker).note = format!(
                "{distribution} installs each chart with such a Job, whose tolerations no values of the chart change"
            );
        }
        let mut arguments = self.servers.iter().flat_map(|flags| flags.all("helm-controller-arg"));
        if arguments.any(|argument| argument.raw().contains("job-tolerations")) {
            job.unverified =
                Some(Unknown::new("nodefit does not read the helm controller's `job-tolerations`", None).into());
        }
        job
    }

    /// Why a bundled chart may not be as it comes: the user's values for it have one of these words.
    fn configured(&self, context: &Context, chart: &str, words: &[&str]) -> Option<Arc<Unknown>> {
        let has_a_word = |text: &str| words.iter().any(|word| text.contains(word));
        let unrendered = |span| {
            let why = Unknown::new(format!("the chart {chart} is given values, and is not rendered"), span);
            Some(why.remedy("check what it renders to with those values, by piping that in").into())
        };
        if let Some(values) = self.values.iter().find(|values| values.chart == chart && has_a_word(&values.text)) {
            return unrendered(values.span);
        }
        for (object, settings) in context.resources(HELM, "HelmChartConfig").filter(|(it, _)| *it.name.name == *chart) {
            let spec = settings.get("spec").map(Value::python_str).unwrap_or_default().replace('\'', "");
            // The values in a Secret may have any word.
            if has_a_word(&spec) || spec.contains("valuesSecrets") {
                return unrendered(object.name.span);
            }
        }
        None
    }
}

fn way_out(part: &str) -> String {
    format!("give the servers `disable: {part}`")
}
