//! ServiceLB, which gives each Service of the type LoadBalancer a pod on every node, with its ports for host ports.

use std::sync::Arc;

use foldhash::HashSet;

use super::{AddOns, Distribution};
use crate::installer::{Context, Plan, own_pods};
use crate::kube::{Body, Faults, Field, LoadBalancer, Object, Role, selectors};
use crate::model::{Hint, HostPort, Label, Named, Node};
use crate::source::embedded_yaml;

pub fn add(add_ons: &AddOns, plan: &mut Plan, context: &Context) {
    let is_enabled = match add_ons.release.distribution {
        Distribution::K3s => add_ons.has("servicelb"),
        Distribution::Rke2 => add_ons.is_on("enable-servicelb"),
    };
    if !is_enabled.is_possible() {
        return;
    }
    // A Service that has its pods already holds its ports through those.
    let running = context.objects.iter().filter(|object| object.role() == Role::RunningPod);
    let served: HashSet<_> = running.filter_map(|pod| service_of(&pod.name.name)).collect();

    let traefik = add_ons.traefik_service(context);
    for service in traefik.iter().chain(context.objects.iter().copied()) {
        let Body::Service { load_balancer: Some(balancer), .. } = &service.body else { continue };
        let name = &service.name.name;
        if served.contains(name[..name.floor_char_boundary(LONGEST_NAME)].trim_end_matches('-')) {
            continue;
        }
        let mut pods = pods(add_ons, plan, context, service, balancer);
        let is_of_traefik = |port: &HostPort| [80, 443].iter().any(|&own| port.clashes_with(&HostPort::tcp(own)));
        if traefik.is_some()
            && balancer.ports.iter().any(is_of_traefik)
            && let Some(maker) = &mut pods.maker
        {
            let cure = Some("give the servers `disable: traefik`, which frees 80 and 443".to_owned());
            Arc::make_mut(maker).hints.insert(0, Hint { rule: None, place: None, cure });
        }
        pods.unverified = service.unverified.clone().or(is_enabled.clone().unknown());
        plan.own_objects.push(pods);
    }
}

/// How much of a Service's name the names of its pods keep.
const LONGEST_NAME: usize = 48;

/// The NAME of `svclb-NAME-0a1b2c3d-x7k2p`.
fn service_of(pod: &str) -> Option<&str> {
    pod.strip_prefix("svclb-")?.rsplitn(3, '-').last()
}

fn pods(add_ons: &AddOns, plan: &Plan, context: &Context, service: &Object, balancer: &LoadBalancer) -> Object {
    let distribution = add_ons.release.distribution;
    let key = |name: &str| format!("svccontroller.{}.cattle.io/{name}", distribution.to_string().to_lowercase());
    let (name, namespace) = (&service.name.name, service.namespace.as_deref().unwrap_or(context.namespace));
    let mut object = add_ons.pod("svclb", "servicelb", plan);
    object.name = Named { name: format!("svclb-{name}-{namespace}").into(), span: service.name.span };
    if let Some(maker) = object.maker.as_mut().map(Arc::make_mut) {
        maker.title = Some(format!("the load balancer of Service {namespace}/{name}"));
        maker.note = format!(
            "{distribution}'s ServiceLB gives each such Service a pod on every node, which takes its ports there"
        );
        maker.hints[0].cure = Some("give the Service a `loadBalancerClass`, or the servers `disable: servicelb`, and use another load balancer".to_owned());
    }

    let template = &mut own_pods::controller(&mut object).template;
    template.pod.ports.clone_from(&balancer.ports);
    let metadata = |part: &str, name: &str| balancer.metadata.at(&[part, &key(name)]);
    // Once any node has this label, only the nodes that have it get a pod.
    let enable_key = key("enablelb");
    let has_chosen = |node: &Node| node.labels.iter().any(|label| *label.key == *enable_key);
    if context.cluster.nodes.iter().chain(&plan.nodes).any(has_chosen) {
        template.selector.terms.push(Label::known(&enable_key, "true").into());
        if let Some(pool) = metadata("labels", "lbpool") {
            template
                .selector
                .terms
                .push(Label { span: pool.span, ..Label::known(&key("lbpool"), &pool.as_key()) }.into());
        }
    }
    if let Some(Ok(more)) =
        metadata("annotations", "tolerations").map(|text| embedded_yaml::parse(context.sources, text))
    {
        template.pod.tolerations.extend(selectors::tolerations(Field::root(&more, &Faults::default())));
    }
    object
}
