//! Operator profiles: a custom resource into the workloads and claims that its operator makes.

mod declared;
mod evaluate;
mod expand;
mod expression;
mod fields;
mod functions;
mod made;
mod numbered_claims;
mod profile;
mod unprofiled;
mod version;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use evaluate::Scope;
pub use numbered_claims::mark_numbered_claims;
use profile::{Origin, Profile, Recipe};
pub use version::Choice;
use version::Version;

use crate::model::wording::listed;
use crate::model::{Finding, Rule};
use crate::render::Pin;
use crate::source::{Failure, FileKind, SourceFile, Sources, Span, Text, Unknown, Value};

const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/operators.rs"));

/// An object as it is written, with the name and namespace that it ends up with.
pub struct Resource<'a> {
    pub value: &'a Value,
    pub api_version: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
    pub name_at: Option<Span>,
    pub namespace: &'a str,
}

/// What a profile may look at beside its resource.
#[derive(Default)]
pub struct Surroundings<'a> {
    pub resources: Vec<Resource<'a>>,
    pub node_count: usize,
    pub node_label_keys: Vec<Text>,
    pub pins: &'a [Pin],
}

/// What a profile makes of one resource. `docs/operator-profiles.md` gives the keys of the workloads and claims.
pub struct Expansion {
    /// The operator and its version, in words.
    pub maker: String,
    /// How to name another version, if this one is only assumed.
    pub assumption: Option<String>,
    pub workloads: Vec<Value>,
    pub claims: Vec<Value>,
    pub findings: Vec<Finding>,
    pub unverified: Option<Arc<Unknown>>,
}

pub struct Operators {
    own: Vec<Profile>,
    /// Parsed only when a resource is met, since most runs have none.
    built_in: OnceLock<Vec<Profile>>,
    choices: Vec<Choice>,
}

impl Operators {
    pub fn load(sources: &mut Sources, paths: &[PathBuf], choices: &[Choice]) -> Result<Self, Failure> {
        let mut own = Vec::new();
        for path in paths {
            let file = sources.read(path)?;
            own.push(Profile::read(sources, file, Origin::User)?);
        }
        let operators = Self { own, built_in: OnceLock::new(), choices: choices.to_vec() };
        for choice in choices {
            if operators.profiles().all(|profile| profile.name != choice.operator) {
                let names = listed(operators.profiles().map(|profile| &profile.name), 30);
                return Err(Failure::new(format!("no profile is named `{}`; there are {names}", choice.operator)));
            }
        }
        Ok(operators)
    }

    /// The user's own come first, and so take the place of a built-in one.
    fn profiles(&self) -> impl Iterator<Item = &Profile> {
        self.own.iter().chain(self.built_in.get_or_init(built_in_profiles))
    }

    fn recipe(&self, resource: &Resource) -> Option<(&Profile, &Recipe)> {
        // A profile for Secrets would see their values.
        if resource.kind == "Secret" {
            return None;
        }
        for profile in self.profiles() {
            if let Some(recipe) = profile.recipes.iter().find(|recipe| recipe.is_for(resource)) {
                return Some((profile, recipe));
            }
        }
        None
    }

    fn covers(&self, resource: &Resource) -> bool {
        self.recipe(resource).is_some()
    }

    fn meant_kind(&self, resource: &Resource) -> Option<&str> {
        self.profiles().flat_map(|profile| &profile.recipes).find_map(|recipe| recipe.meant_kind(resource))
    }

    /// The operator's version as the user chose it, else as a kustomization pins it, else as the resource states it.
    fn known_version(&self, profile: &Profile, pins: &[Pin], stated: &Value) -> Option<Version> {
        if let Some(choice) = self.choices.iter().rfind(|choice| choice.operator == profile.name) {
            return Some(choice.version.clone());
        }
        if let Some(repository) = &profile.repository
            && let Some(pinned) = Version::pinned(pins, repository)
        {
            return Some(pinned);
        }
        Version::of(stated)
    }

    /// None if the resource has no profile.
    fn expand_one(
        &self,
        sources: &Sources,
        resource: &Resource,
        around: &Surroundings,
    ) -> Result<Option<Expansion>, Failure> {
        let Some((profile, recipe)) = self.recipe(resource) else { return Ok(None) };
        let stated = Scope::new(resource, resource.value, around, profile.newest()).evaluate(&recipe.version)?;
        let known_version = self.known_version(profile, around.pins, &stated);
        let version = known_version.as_ref().unwrap_or(profile.newest());
        let maker = format!("{} {version}", profile.title);
        let mut assumption = None;
        if known_version.is_none() && profile.checked_against.len() > 1 {
            let name = &profile.name;
            assumption = Some(format!("that version is assumed; name another with --operator-version {name}=VERSION"));
        }

        let reading = fields::read(sources, &recipe.fields, resource.value, version, &maker)?;
        let mut scope = Scope::new(resource, &reading.value, around, version);
        scope.bind(&recipe.bindings)?;
        let workloads = scope.evaluate_items(&recipe.workloads)?;
        let claims = scope.evaluate_items(&recipe.claims)?;
        let refusals = scope.evaluate_items(&recipe.refusals)?;

        let mut findings = reading.findings;
        let unknown = reading.placeholder.or(scope.unknown);
        // A field that is invalid or a placeholder was left out, which may be all that the operator's checks object to.
        if !findings.iter().any(Finding::is_error) && unknown.is_none() {
            findings.extend(refusals.iter().map(|remark| refusal(&maker, resource, remark)));
        }
        let has_errors = findings.iter().any(Finding::is_error);
        let unverified = if has_errors { Some(Unknown::reported()) } else { unknown };
        Ok(Some(Expansion { maker, assumption, workloads, claims, findings, unverified }))
    }
}

fn built_in_profiles() -> Vec<Profile> {
    let mut profiles = Vec::new();
    for &(name, text) in BUILT_IN {
        let mut sources = Sources::default();
        let file = sources.add(SourceFile::new(name, text.as_bytes(), FileKind::Plain));
        let profile = Profile::read(&sources, file, Origin::BuiltIn);
        profiles.push(profile.unwrap_or_else(|failure| panic!("the profile {name}: {failure}")));
    }
    profiles
}

/// The error for one of a profile's `refusals`.
fn refusal(maker: &str, resource: &Resource, remark: &Value) -> Finding {
    let reason = remark.get("says").map(Value::python_str).unwrap_or_default();
    let span = remark.get("at").and_then(|at| at.span).or(resource.name_at);
    Finding::error(Rule::OperatorCheck, format!("{maker} refuses {} {}: {reason}", resource.kind, resource.name))
        .at(span, "here")
        .helps(remark.get("help").map(Value::python_str))
}
