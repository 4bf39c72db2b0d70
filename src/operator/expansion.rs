//! What one version of an operator makes of one resource: its workloads and claims, and what it refuses.

use std::sync::Arc;

use super::evaluate::Scope;
use super::profile::{Profile, Recipe};
use super::unread::{self, UnreadField};
use super::version::Version;
use super::{Resource, Surroundings, fields};
use crate::model::{Finding, Rule, Severity};
use crate::source::{Failure, Sources, Unknown, Value};

/// `docs/operator-profiles.md` gives the keys of the workloads and claims.
pub struct Expansion {
    /// The operator and its version, in words.
    pub maker: String,
    /// How to name another version, if this one is only assumed.
    pub assumption: Option<String>,
    pub workloads: Vec<Value>,
    pub claims: Vec<Value>,
    pub findings: Vec<Finding>,
    pub unverified: Option<Arc<Unknown>>,
    pub unread: Vec<UnreadField>,
    /// As in `Maker`.
    pub more_labels: Option<Arc<[String]>>,
}

impl Expansion {
    pub fn of(
        sources: &Sources,
        profile: &Profile,
        recipe: &Recipe,
        resource: &Resource,
        around: &Surroundings,
        version: &Version,
    ) -> Result<Self, Failure> {
        let maker = format!("{} {version}", profile.title);
        let (value, remarks) = fields::read(sources, &recipe.fields, resource.value, version, &maker)?;
        let mut scope = Scope::new(resource, &value, around, version);
        scope.bind(&recipe.bindings)?;
        let workloads = scope.evaluate_items(&recipe.workloads)?;
        let claims = scope.evaluate_items(&recipe.claims)?;
        let refusals = scope.evaluate_items(&recipe.refusals)?;

        let mut findings = remarks.findings;
        let mut unread = Vec::new();
        if scope.evaluate(&recipe.is_strict)?.is_truthy() {
            let why = "its operator takes this key in any case, and the profile does not";
            unread.extend(unread::instead_of_warnings(&mut findings, &remarks.keys_in_another_case, why));
            refuse_ignored_fields(&mut findings, resource);
        }
        // A profile that is older than the operator cannot say which fields that lacks.
        if !profile.newest().is_at_least(&version.minor()) {
            let why = format!("the profile is of version {}, which lacks this field", profile.newest());
            unread.extend(unread::instead_of_warnings(&mut findings, &remarks.undeclared_keys, &why));
        }
        for made in workloads.iter().chain(&claims) {
            unread::mark_as_read(made, &mut scope.read);
        }
        unread.extend(unread::fields(&value, &recipe.fields, &scope.read, &maker));

        let unknown = remarks.placeholder.or(scope.unknown);
        // A field that is invalid or a placeholder was left out, which may be all that the operator's checks object to.
        if !findings.iter().any(Finding::is_error) && unknown.is_none() {
            findings.extend(refusals.iter().map(|remark| refusal(&maker, resource, remark)));
        }
        let unverified = if findings.iter().any(Finding::is_error) { Some(Unknown::reported()) } else { unknown };
        let more_labels = profile.more_labels.clone();
        Ok(Self { maker, assumption: None, workloads, claims, findings, unverified, unread, more_labels })
    }

    pub fn is_refused(&self) -> bool {
        self.findings.iter().any(is_a_refusal)
    }

    /// For a resource that this version refuses, and the older `version` takes.
    pub fn make_refusals_warnings(&mut self, profile: &Profile, version: &Version) {
        for refusal in self.findings.iter_mut().filter(|finding| is_a_refusal(finding)) {
            refusal.severity = Severity::Warning;
            refusal.notes.push(format!("version {version} takes it"));
            let why = Unknown::new("some versions of its operator refuse it", refusal.span());
            self.unverified = Some(why.remedy(format!("pass --operator-version {}=VERSION", profile.name)).into());
        }
    }
}

fn is_a_refusal(finding: &Finding) -> bool {
    finding.is_error() && finding.rule == Rule::OperatorCheck
}

fn refuse_ignored_fields(findings: &mut [Finding], resource: &Resource) {
    for ignored in findings.iter_mut().filter(|finding| finding.rule == Rule::IgnoredField) {
        (ignored.rule, ignored.severity) = (Rule::OperatorCheck, Severity::Error);
        ignored.notes = vec![format!("it refuses the whole {} for that", resource.kind)];
        for place in &mut ignored.places {
            place.message = "here".to_owned();
        }
    }
}

/// The error for one of a profile's `refusals`.
fn refusal(maker: &str, resource: &Resource, remark: &Value) -> Finding {
    let reason = remark.get("says").map(Value::python_str).unwrap_or_default();
    let span = remark.get("at").and_then(|at| at.span).or(resource.name_at);
    Finding::error(Rule::OperatorCheck, format!("{maker} refuses {} {}: {reason}", resource.kind, resource.name))
        .at(span, "here")
        .helps(remark.get("help").map(Value::python_str))
}
