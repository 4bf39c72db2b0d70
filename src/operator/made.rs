//! A profile's descriptions of workloads and claims into objects, read as strictly as a manifest.

use std::sync::Arc;

use crate::kube::controller::Controller;
use crate::kube::field::{Faults, Field};
use crate::kube::{Body, Object, controller, selectors, storage, template};
use crate::model::{
    Claim, Cluster, Hint, Kind, Label, MadeBy, Maker, Mount, Named, NodeTerm, Place, PodTerm, Replicas, Rule, Timing,
    Toleration, Workload,
};
use crate::operator::Expansion;
use crate::source::{Data, Failure, Span, Unknown, Value, mapping, merged};

/// Claims first, since an operator makes them before the pods that mount them.
pub fn objects(resource: &Object, namespace: &str, expansion: &Expansion) -> Result<Vec<Object>, Failure> {
    let mut objects = Vec::new();
    let descriptions = expansion
        .claims
        .iter()
        .map(|claim| (claim, true))
        .chain(expansion.workloads.iter().map(|workload| (workload, false)));
    for (description, is_claim) in descriptions {
        let faults = Faults::default();
        let field = Field::root(description, &faults);
        let name = name(field, &resource.name);
        let made = if is_claim {
            vec![Object::new(
                Kind::PersistentVolumeClaim,
                name.clone(),
                Body::Claim(claim(description, &faults, &name).into()),
            )]
        } else {
            workloads(field, &faults, name, maker(resource, namespace, expansion, field))?
        };
        let namespace = field.get("namespace").word().unwrap_or_else(|| namespace.into());
        let own_reason = remark(field.get("unverified"), resource.name.span);
        let unverified =
            resource.unverified.clone().or(expansion.unverified.clone()).or(faults.placeholder.take()).or(own_reason);
        let placed = |error: crate::model::Finding| {
            let is_lost = error.places.is_empty();
            error.at(made.first().and_then(|object| object.name.span).filter(|_| is_lost), "in what is made of this")
        };
        let errors: Vec<_> = faults.errors.take().into_iter().map(placed).collect();
        objects.extend(made.into_iter().map(|object| Object {
            namespace: Some(namespace.clone()),
            unverified: unverified.clone(),
            errors: errors.clone(),
            ..object
        }));
    }
    Ok(objects)
}

/// A name is made by the profile, so it is placed at the field that gives rise to it.
fn name(description: Field, fallback: &Named) -> Named {
    Named {
        name: description.get("name").word().unwrap_or_else(|| fallback.name.clone()),
        span: description.get("at").own_span().or(fallback.span),
    }
}

fn remark(remark: Field, fallback: Option<Span>) -> Option<Arc<Unknown>> {
    let why = Unknown::new(&*remark.get("says").prose()?, remark.get("at").own_span().or(fallback));
    Some(Arc::new(Unknown { remedy: remark.get("help").prose().map(|help| help.to_string()), ..why }))
}

fn maker(resource: &Object, namespace: &str, expansion: &Expansion, description: Field) -> Maker {
    let hint = |hint: Field| Hint {
        rule: hint.get("with").one_of(&Vec::from_iter(Rule::ALL.iter().map(|&rule| (rule.name(), rule)))),
        place: hint.get("at").own_span().zip(hint.get("says").prose()).map(|(span, says)| Place::new(span, &*says)),
        cure: hint.get("help").prose().map(|help| help.to_string()),
    };
    let source = format!("{} makes it from {} {namespace}/{}", expansion.maker, resource.kind, resource.name.name);
    Maker {
        kind: resource.kind.clone(),
        name: resource.name.name.clone(),
        note: expansion.assumption.as_ref().map_or(source.clone(), |assumption| format!("{source}; {assumption}")),
        hints: description.get("hints").each().map(hint).collect(),
        unverified_if_fits: remark(description.get("caveat"), resource.name.span),
        ..Maker::default()
    }
}

fn claim(description: &Value, faults: &Faults, fallback: &Named) -> Claim {
    let part = |key| description.get(key).cloned();
    let modes = Value::new(Data::List([Value::text("ReadWriteOnce", None)].into()), None);
    let size = part("size").map(|size| mapping([("requests", Some(mapping([("storage", Some(size))])))]));
    let own =
        mapping([("accessModes", part("access-modes")), ("storageClassName", part("class")), ("resources", size)]);
    let spec = part("spec")
        .iter()
        .chain([&own])
        .fold(mapping([("accessModes", Some(modes))]), |base, patch| merged(&base, patch));
    storage::claim(
        Field::root(&mapping([("spec", Some(spec))]), faults),
        name(Field::root(description, faults), fallback),
    )
}

fn controller(description: Field, faults: &Faults, name: &Named, kind: &Kind) -> Result<Controller, Failure> {
    let mut template = template::read(description.get("pod"), description.get("labels").labels());
    let pod = &mut template.pod;
    let claims = description.get("claims").each().filter_map(Field::value);
    pod.mounts.splice(0..0, claims.map(|description| Mount::Template(claim(description, faults, name).into())));
    pod.anti_affinity.extend(description.get("apart").each().filter_map(pod_term));
    let required: Vec<_> =
        description.get("node-requirements").each().filter_map(selectors::node_requirement).collect();
    if pod.node_affinity.is_empty() && !required.is_empty() {
        pod.node_affinity.push(NodeTerm { labels: Vec::new(), fields: Vec::new(), span: None });
    }
    pod.node_affinity.iter_mut().for_each(|term| term.labels.extend(required.iter().cloned()));
    if *kind == Kind::DaemonSet {
        pod.tolerations.extend(Toleration::of_daemons(template.host_network));
    }
    let (count, replicas_at) =
        (description.get("replicas").count(0).unwrap_or(1), description.get("replicas").own_span());
    controller::limit_replicas(count, replicas_at)?;
    Ok(Controller {
        template,
        replicas: if *kind == Kind::DaemonSet { Replicas::EveryNode } else { Replicas::Exactly(count) },
        replicas_at,
        timing: if kind.is_job() { Timing::Briefly } else { Timing::Always },
        first_ordinal: description.get("first-ordinal").count(0).unwrap_or(0),
        ..Controller::default()
    })
}

fn pod_term(apart: Field) -> Option<PodTerm> {
    let topology = Named { name: apart.get("by").label_key()?, span: apart.get("by").own_span() };
    Some(PodTerm::of_pods_with(&apart.get("from").labels(), topology))
}

/// One object, or with `turns` one for each value that gets a pod.
fn workloads(description: Field, faults: &Faults, name: Named, maker: Maker) -> Result<Vec<Object>, Failure> {
    let kind = description.get("kind").word().map_or(Kind::PodGroup, |kind| Kind::from(&*kind));
    let whole = controller(description, faults, &name, &kind)?;
    let object = |controller: Controller, maker: Maker| Object {
        maker: Some(Arc::new(maker)),
        ..Object::new(kind.clone(), name.clone(), Body::Controller(controller.into()))
    };
    let key = description.get("turns").get("label").word().unwrap_or_default();
    let values = description
        .get("turns")
        .get("values")
        .items()
        .filter_map(|value| Some((value.label_value(&key)?, value.span())));
    let values: std::collections::BTreeMap<_, _> = values.collect();
    let (Replicas::Exactly(count @ 1..), false) = (&whole.replicas, values.is_empty()) else {
        return Ok(vec![object(whole, maker)]);
    };
    let mut first_ordinal = whole.first_ordinal;
    let part = |(turn, (value, span)): (usize, (&crate::source::Text, &Option<Span>))| {
        let share = (count - turn).div_ceil(values.len());
        let mut part = Controller { replicas: Replicas::Exactly(share), first_ordinal, ..whole.clone() };
        first_ordinal += share;
        part.template.selector.terms.retain(|term| term.label.key != key);
        part.template.selector.terms.push(Label { span: *span, ..Label::known(&key, value) }.into());
        object(part, Maker { part: Some(value.clone()), ..maker.clone() })
    };
    Ok(values.iter().take(*count).enumerate().map(part).collect())
}

/// An operator that numbers its own claims may hold some already, under names that cannot be worked out.
pub fn mark_numbered_claims(cluster: &Cluster, workload: &mut Workload) {
    let Some(maker) = workload.origin.maker().filter(|maker| maker.made_by != MadeBy::UnknownOperator) else { return };
    let Replicas::Exactly(count) = workload.replicas else { return };
    let mut expected = Vec::new();
    for mount in &workload.pod.mounts {
        if let Mount::Template(claim) = mount
            && claim.name.name.contains('#')
        {
            expected.extend((0..count).map(|replica| workload.claim_name(claim, replica)));
        }
    }

    let listed = cluster.storage.claims.iter().map(|claim| (&claim.namespace, &claim.name));
    let references = cluster.storage.volumes.iter().filter_map(|volume| volume.claim_ref.as_ref());
    let own_namespace = workload.namespace_or_default();
    let mut held = Vec::new();
    for (namespace, claim) in listed.chain(references.map(|reference| (&reference.namespace, &reference.name))) {
        if *namespace == own_namespace && (claim.name.contains(&*maker.name) || claim.name.contains(&*workload.name)) {
            held.push(claim);
        }
    }

    let lacks_one = expected.iter().any(|name| held.iter().all(|claim| *claim.name != **name));
    if lacks_one && let Some(claim) = held.iter().find(|claim| expected.iter().all(|name| **name != *claim.name)) {
        let why = Unknown::new(format!("the claim `{}` may be one of its own", claim.name), claim.span);
        workload.unverified.get_or_insert(Arc::new(why));
    }
}
