//! A ResourceQuota.

use super::field::Field;
use super::object::Body;
use super::selectors::LABEL_OPERATORS;
use crate::model::{Amount, Kind, Named, Requirement};

#[derive(Clone, Debug)]
pub struct Quota {
    pub hard: Vec<Amount>,
    /// As the cluster has counted it.
    pub used: Vec<Amount>,
    /// It counts only what is in all of these.
    pub scopes: Vec<(Scope, Requirement)>,
}

impl Quota {
    pub fn has_the_scopes_of(&self, other: &Self) -> bool {
        let written = |(_, requirement): &(Scope, Requirement)| requirement.to_string();
        self.scopes.iter().map(written).eq(other.scopes.iter().map(written))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Terminating,
    NotTerminating,
    BestEffort,
    NotBestEffort,
    PriorityClass,
    CrossNamespacePodAffinity,
    VolumeAttributesClass,
}

const SCOPES: [(&str, Scope); 7] = [
    ("Terminating", Scope::Terminating),
    ("NotTerminating", Scope::NotTerminating),
    ("BestEffort", Scope::BestEffort),
    ("NotBestEffort", Scope::NotBestEffort),
    ("PriorityClass", Scope::PriorityClass),
    ("CrossNamespacePodAffinity", Scope::CrossNamespacePodAffinity),
    ("VolumeAttributesClass", Scope::VolumeAttributesClass),
];

pub(super) fn read(_: &Kind, object: Field, _: Named) -> Body {
    let spec = object.get("spec").check_spelling(&["hard", "scopes", "scopeSelector"]);
    let mut scopes = Vec::from_iter(spec.get("scopes").items().filter_map(scope));
    scopes.extend(spec.get("scopeSelector").get("matchExpressions").items().filter_map(selected_scope));
    let used = object.get("status").get("used").amounts();
    Body::Quota(Box::new(Quota { hard: spec.get("hard").amounts(), used, scopes }))
}

fn scope(name: Field) -> Option<(Scope, Requirement)> {
    Some((name.one_of(&SCOPES)?, Requirement { span: name.span(), ..Requirement::exists(name.text()?) }))
}

fn selected_scope(expression: Field) -> Option<(Scope, Requirement)> {
    let (scope, requirement) = scope(expression.get("scopeName").required())?;
    let operator = expression.get("operator").required().one_of(LABEL_OPERATORS)?;
    let values = expression.get("values").items().filter_map(Field::text).collect();
    Some((scope, Requirement { operator, values, ..requirement }))
}
