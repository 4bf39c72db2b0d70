//! Operator profiles: a custom resource into the workloads and claims that its operator makes.

mod evaluate;
mod expand;
mod expression;
mod fields;
mod functions;
mod made;
mod profile;
mod unprofiled;
mod version;

use std::sync::{Arc, OnceLock};

use evaluate::Scope;
pub use made::mark_numbered_claims;
use profile::{Profile, Recipe};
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
}

pub struct Operators {
    own: Vec<Profile>,
    /// Parsed only when a resource is met, since most runs have none.
    built_in: OnceLock<Vec<Profile>>,
    choices: Vec<Choice>,
}

impl Operators {
    pub fn load(sources: &mut Sources, paths: &[std::path::PathBuf], choices: &[Choice]) -> Result<Self, Failure> {
        let mut own = Vec::new();
        for path in paths {
            let file = sources.read(path)?;
            own.push(Profile::read(sources, file, true)?);
        }
        let operators = Self { own, built_in: OnceLock::new(), choices: choices.to_vec() };
        match choices.iter().find(|choice| operators.profiles().all(|profile| profile.name != choice.operator)) {
            Some(choice) => Err(Failure::new(format!(
                "no profile is named `{}`; there are {}",
                choice.operator,
                listed(operators.profiles().map(|profile| &profile.name), 30)
            ))),
            None => Ok(operators),
        }
    }

    /// The user's own come first, and so take the place of a built-in one.
    fn profiles(&self) -> impl Iterator<Item = &Profile> {
        let read = |(name, text): &(&str, &str)| {
            let mut sources = Sources::default();
            let file = sources.add(SourceFile::new(*name, text.as_bytes(), FileKind::Plain));
            Profile::read(&sources, file, false).unwrap_or_else(|failure| panic!("the profile {name}: {failure}"))
        };
        self.own.iter().chain(self.built_in.get_or_init(|| BUILT_IN.iter().map(read).collect()))
    }

    fn recipe(&self, resource: &Resource) -> Option<(&Profile, &Recipe)> {
        // A profile would see its values.
        if resource.kind == "Secret" {
            return None;
        }
        let mut recipes =
            self.profiles().flat_map(|profile| profile.recipes.iter().map(move |recipe| (profile, recipe)));
        recipes.find(|(_, recipe)| recipe.is_for(resource))
    }

    fn covers(&self, resource: &Resource) -> bool {
        self.recipe(resource).is_some()
    }

    fn meant_kind(&self, resource: &Resource) -> Option<&str> {
        self.profiles().flat_map(|profile| &profile.recipes).find_map(|recipe| recipe.meant_kind(resource))
    }

    /// None if it has no profile.
    fn expand_one(
        &self,
        sources: &Sources,
        resource: &Resource,
        around: &Surroundings,
    ) -> Result<Option<Expansion>, Failure> {
        let Some((profile, recipe)) = self.recipe(resource) else { return Ok(None) };
        let stated = Scope::new(resource, resource.value, around, profile.newest()).evaluate(&recipe.version)?;
        let chosen =
            self.choices.iter().rfind(|choice| choice.operator == profile.name).map(|choice| choice.version.clone());
        let known = chosen
            .or_else(|| Version::pinned(around.pins, profile.repository.as_deref()?))
            .or_else(|| Version::of(&stated));
        let version = known.as_ref().unwrap_or(profile.newest());
        let maker = format!("{} {version}", profile.title);

        let reading = fields::read(sources, &recipe.fields, resource.value, version, &maker)?;
        let mut scope = Scope::new(resource, &reading.value, around, version);
        scope.bind(&recipe.bindings)?;
        let mut list = |expression| Ok::<_, Failure>(evaluate::items(scope.evaluate(expression)?));
        let (workloads, claims, refusals) = (list(&recipe.workloads)?, list(&recipe.claims)?, list(&recipe.refusals)?);
        let refusal = |remark: &Value| {
            let text = |key| remark.get(key).map(Value::python_str);
            Finding::error(
                Rule::OperatorCheck,
                format!("{maker} refuses {} {}: {}", resource.kind, resource.name, text("says").unwrap_or_default()),
            )
            .at(remark.get("at").and_then(|at| at.span).or(resource.name_at), "here")
            .helps(text("help"))
        };
        let mut findings = reading.findings;
        let is_refused = findings.iter().any(Finding::is_error);
        findings.extend(refusals.iter().filter(|_| !is_refused && reading.placeholder.is_none()).map(refusal));
        Ok(Some(Expansion {
            assumption: (known.is_none() && profile.checked_against.len() > 1).then(|| {
                format!("that version is assumed; name another with --operator-version {}=VERSION", profile.name)
            }),
            unverified: if findings.iter().any(Finding::is_error) {
                Some(Unknown::reported())
            } else {
                reading.placeholder
            },
            maker,
            workloads,
            claims,
            findings,
        }))
    }
}
