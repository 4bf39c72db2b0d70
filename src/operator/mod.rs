//! Operator profiles: a custom resource into the workloads and claims that its operator makes.

mod arithmetic;
mod built_in;
mod collections;
mod declared;
mod evaluate;
mod examples;
mod expand;
mod expansion;
mod expression;
mod fields;
mod functions;
mod made;
mod numbered_claims;
mod profile;
mod shapes;
mod unprofiled;
mod unread;
mod version;

use std::path::PathBuf;
use std::sync::Arc;

use evaluate::Scope;
pub use examples::{Example, read as read_examples};
use expansion::Expansion;
pub use numbered_claims::mark_numbered_claims;
use profile::{Origin, Profile, Recipe};
pub use version::Choice;
use version::Version;

use crate::model::Finding;
use crate::model::wording::listed;
use crate::render::Pin;
use crate::source::{Failure, Sources, Span, Text, Unknown, Value};

/// An object as it is written, with the name and namespace that it ends up with.
pub struct Resource<'a> {
    pub value: &'a Value,
    pub api_version: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
    pub name_at: Option<Span>,
    pub namespace: &'a str,
    /// Why it may not be applied as written.
    pub unverified: Option<&'a Arc<Unknown>>,
}

impl<'a> Resource<'a> {
    fn group(&self) -> &'a str {
        self.api_version.split('/').next().unwrap_or_default()
    }
}

/// What a profile may look at beside its resource.
pub struct Surroundings<'a> {
    pub resources: Vec<Resource<'a>>,
    pub node_count: usize,
    pub node_label_keys: Vec<Text>,
    pub pins: &'a [Pin],
    /// Whether a resource that is not listed does not exist.
    pub is_complete: bool,
}

pub struct Operators {
    own: Vec<Profile>,
    choices: Vec<Choice>,
}

impl Operators {
    pub fn load(sources: &mut Sources, paths: &[PathBuf], choices: &[Choice]) -> Result<Self, Failure> {
        let mut own = Vec::new();
        for path in paths {
            let file = sources.read(path)?;
            own.push(Profile::read(sources, file, Origin::User)?);
        }
        let names = || own.iter().map(|profile| &*profile.name).chain(built_in::names().map(|name| -> &str { name }));
        if let Some(choice) = choices.iter().find(|choice| names().all(|name| name != choice.operator)) {
            return Err(Failure::new(format!(
                "no profile is named `{}`; there are {}",
                choice.operator,
                listed(names(), 99)
            )));
        }
        Ok(Self { own, choices: choices.to_vec() })
    }

    /// The user's own come first, and so take the place of a built-in one.
    fn profiles_for(&self, resource: &Resource) -> impl Iterator<Item = &Profile> {
        self.own.iter().chain(built_in::profiles_for(resource))
    }

    fn recipe(&self, resource: &Resource) -> Option<(&Profile, &Recipe)> {
        // A profile for Secrets would see their values.
        if resource.kind == "Secret" {
            return None;
        }
        for profile in self.profiles_for(resource) {
            if let Some(recipe) = profile.recipes.iter().find(|recipe| recipe.is_for(resource)) {
                return Some((profile, recipe));
            }
        }
        None
    }

    fn meant_kind(&self, resource: &Resource) -> Option<&str> {
        self.profiles_for(resource).flat_map(|profile| &profile.recipes).find_map(|recipe| recipe.meant_kind(resource))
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
        let of_version = |version| Expansion::of(sources, profile, recipe, resource, around, version);
        if let Some(version) = &known_version {
            return of_version(version).map(Some);
        }
        let mut expansion = of_version(profile.newest())?;
        let older = &profile.checked_against[..profile.checked_against.len() - 1];
        // A refusal is sure only if every version refuses.
        for version in older {
            if expansion.is_refused() && !of_version(version)?.findings.iter().any(Finding::is_error) {
                expansion.make_refusals_warnings(profile, version);
            }
        }
        if !older.is_empty() {
            let name = &profile.name;
            expansion.assumption =
                Some(format!("that version is assumed, so pass --operator-version {name}=VERSION if yours differs"));
        }
        Ok(Some(expansion))
    }
}
