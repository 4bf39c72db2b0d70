//! Mends each field that names an object by a name that it no longer has.

use foldhash::HashMap;

use super::fields::{Gvk, Reference};
use super::gathered::Gathered;
use super::resource::{Id, Resource};
use crate::source::{Data, Refusal, Text, Value};

/// A resource as it is before any reference is mended.
struct Candidate {
    resource: Resource,
    id: Id,
}

struct Index {
    all: Vec<Candidate>,
    by_former_name: HashMap<Text, Vec<usize>>,
}

/// One field of one object.
struct Referrer<'a> {
    index: &'a Index,
    own: &'a Candidate,
    reference: &'a Reference,
}

pub fn mend(gathered: &mut Gathered) -> Result<(), Refusal> {
    let mut by_former_name = HashMap::<_, Vec<_>>::default();
    for (position, resource) in gathered.resources.iter().enumerate() {
        for id in &resource.former_ids {
            let positions = by_former_name.entry(id.name.clone()).or_default();
            if positions.last() != Some(&position) {
                positions.push(position);
            }
        }
    }
    if by_former_name.is_empty() {
        return Ok(());
    }
    let all =
        gathered.resources.iter().map(|resource| Candidate { resource: resource.clone(), id: resource.id() }).collect();
    let index = Index { all, by_former_name };
    let references = gathered.tables.references();
    let mut of_kind = HashMap::default();
    let mut outcome = Ok(());
    for (resource, own) in gathered.resources.iter_mut().zip(&index.all) {
        let id = resource.first_id();
        let its_own = || Vec::from_iter(references.iter().copied().filter(|it| it.field.of.has(&id)));
        for &reference in &*of_kind.entry((id.api_version.clone(), id.kind.clone())).or_insert_with(its_own) {
            let referrer = Referrer { index: &index, own, reference };
            reference.field.change(&mut resource.value, &mut |place| {
                if let Err(refusal) = referrer.mend(place) {
                    outcome = Err(refusal);
                }
            });
        }
    }
    outcome
}

impl Referrer<'_> {
    /// The place holds a name, a mapping with a `name` and perhaps a `namespace`, or a list of either.
    fn mend(&self, place: &mut Value) -> Result<(), Refusal> {
        if place.as_list().is_some() {
            return place.items_mut().iter_mut().try_for_each(|item| self.mend(item));
        }
        let is_a_mapping = place.as_map().is_some();
        let name = place.get("name").unwrap_or(place).clone();
        let Some(found) = self.find(&name, place.get("namespace").and_then(Value::as_str), is_a_mapping)? else {
            return Ok(());
        };
        let new_name = name.with(Data::Text(found.id.name.clone()));
        if !is_a_mapping {
            *place = new_name;
            return Ok(());
        }
        place.set(&["name"], new_name);
        if let Some(namespace) = found.resource.value.at(&["metadata", "namespace"]).filter(|it| it.is_truthy()) {
            place.set(&["namespace"], namespace.clone());
        }
        Ok(())
    }

    fn find(&self, name: &Value, namespace: Option<&str>, is_a_mapping: bool) -> Result<Option<&Candidate>, Refusal> {
        let Some(positions) = name.as_str().and_then(|name| self.index.by_former_name.get(name)) else {
            return Ok(None);
        };
        let mut found: Vec<_> =
            positions.iter().map(|&at| &self.index.all[at]).filter(|it| self.may_mean(it)).collect();
        if let Some(namespace) = namespace.filter(|_| !found.is_empty()) {
            let wanted = Some(Text::from(namespace));
            let began_there = |candidate: &Candidate| {
                candidate.resource.former_ids.first().unwrap_or(&candidate.id).namespace == wanted
            };
            let goes_by_the_first =
                self.index.all.iter().any(|candidate| began_there(candidate) && self.can_reach(candidate));
            found.retain(
                |candidate| if goes_by_the_first { began_there(candidate) } else { candidate.id.namespace == wanted },
            );
        }
        // Of several copies of one base, it is the one that was renamed as the referrer was.
        for allows_none in [true, false] {
            if found.len() > 1 {
                let own = &self.own.resource;
                let agree = |one: &[Text], other: &[Text]| {
                    if one.is_empty() || other.is_empty() {
                        allows_none || one.len() == other.len()
                    } else {
                        one.ends_with(other) || other.ends_with(one)
                    }
                };
                found.retain(|it| {
                    agree(&it.resource.prefixes, &own.prefixes) && agree(&it.resource.suffixes, &own.suffixes)
                });
            }
        }
        let differ = |pair: &[&Candidate]| {
            pair[0].id.name != pair[1].id.name || (is_a_mapping && pair[0].id.namespace != pair[1].id.namespace)
        };
        if found.windows(2).any(differ) {
            return Err(name.refusal(format!("this may name the {} or the {}", found[0].id, found[1].id)));
        }
        Ok(found.first().copied())
    }

    fn may_mean(&self, candidate: &Candidate) -> bool {
        let was = |gvk: &Gvk| candidate.resource.former_ids.iter().any(|id| gvk.has(id));
        if self.reference.field.is_at(["roleRef", "name"])
            && let Some(role) = self.own.resource.value.get("roleRef")
            && role.get("apiGroup").is_some()
            && !was(&Gvk::new(role.text_at(&["apiGroup"]), "", role.text_at(&["kind"])))
        {
            return false;
        }
        was(&self.reference.to)
            && (self.is_beside(candidate) || (&*candidate.id.kind == "ServiceAccount" && self.can_reach(candidate)))
    }

    fn is_beside(&self, candidate: &Candidate) -> bool {
        self.own.id.namespace.is_none()
            || candidate.id.namespace.is_none()
            || candidate.id.namespace == self.own.id.namespace
    }

    /// A RoleBinding also reaches the namespaces of its service accounts.
    fn can_reach(&self, candidate: &Candidate) -> bool {
        let namespace = candidate.resource.value.at(&["metadata", "namespace"]).and_then(Value::as_str);
        let names_it = |subject: &Value| {
            subject.text_at(&["kind"]) == "ServiceAccount" && Some(subject.text_at(&["namespace"])) == namespace
        };
        self.is_beside(candidate)
            || (&*self.own.id.kind == "RoleBinding" && self.own.resource.value.list("subjects").iter().any(names_it))
    }
}
