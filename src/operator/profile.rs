//! A profile's file, read strictly so that a mistake is reported at its line.

use std::sync::Arc;

use super::Resource;
use super::declared::Declared;
use super::expression::{Bindings, Compiler, Expression, Shape, known_keys, mistake};
use super::version::Version;
use crate::source::{Data, Failure, FileId, Problem, Sources, Span, Value, spelling, yaml};

const KEYS: [&str; 11] = [
    "format",
    "name",
    "title",
    "repository",
    "checked-against",
    "read-from",
    "not-modelled",
    "more-labels",
    "shared",
    "resources",
    "examples",
];
const REMARK: Shape = Shape(&[("says", None), ("at", None), ("help", None)]);
const CLAIM: Shape = Shape(&[
    ("name", None),
    ("namespace", None),
    ("at", None),
    ("size", None),
    ("class", None),
    ("access-modes", None),
    ("spec", None),
]);
const POD: Shape = Shape(&[
    ("nodeSelector", None),
    ("affinity", None),
    ("tolerations", None),
    ("topologySpreadConstraints", None),
    ("priorityClassName", None),
    ("runtimeClassName", None),
    ("schedulerName", None),
    ("nodeName", None),
    ("hostNetwork", None),
    ("resources", None),
    ("containers", None),
    ("initContainers", None),
    ("volumes", None),
]);
const WORKLOAD: Shape = Shape(&[
    ("kind", None),
    ("name", None),
    ("namespace", None),
    ("at", None),
    ("replicas", None),
    ("part", None),
    ("first-ordinal", None),
    ("labels", None),
    ("pod", Some(&POD)),
    ("claims", Some(&CLAIM)),
    ("apart", Some(&Shape(&[("by", None), ("from", None)]))),
    ("node-requirements", None),
    ("turns", Some(&Shape(&[("label", None), ("values", None)]))),
    ("unverified", Some(&REMARK)),
    ("caveat", Some(&REMARK)),
    ("doubt", Some(&REMARK)),
    ("hints", Some(&Shape(&[("says", None), ("at", None), ("help", None), ("with", None)]))),
]);

/// Whose profile it is. A finding can point at a default in the user's own, but not in a built-in one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    BuiltIn,
    User,
}

pub struct Profile {
    pub name: String,
    pub title: String,
    pub repository: Option<String>,
    /// Never empty; the newest is last.
    pub checked_against: Vec<Version>,
    /// As in `Maker`.
    pub more_labels: Option<Arc<[String]>>,
    pub recipes: Vec<Recipe>,
}

/// What one kind of resource gives rise to.
pub struct Recipe {
    apis: Vec<String>,
    kind: String,
    name: Option<String>,
    pub version: Expression,
    pub fields: Vec<Declared>,
    pub bindings: Bindings,
    pub workloads: Expression,
    pub claims: Expression,
    pub refusals: Expression,
    /// Whether the operator refuses a resource for a field that it does not have.
    pub is_strict: Expression,
}

pub fn required<'a>(map: &'a Value, key: &str) -> Result<&'a Value, Failure> {
    map.get(key).ok_or_else(|| mistake(map, format!("`{key}` is missing here")))
}

fn text(value: &Value) -> Result<String, Failure> {
    value.as_str().map(str::to_owned).ok_or_else(|| mistake(value, "this must be a string"))
}

fn non_empty_list<T>(list: &Value, read: impl Fn(&Value) -> Result<T, Failure>) -> Result<Vec<T>, Failure> {
    match list.as_list() {
        None | Some([]) => Err(mistake(list, "this must be a list, and not empty")),
        Some(items) => items.iter().map(read).collect(),
    }
}

pub fn only_document(sources: &Sources, file: FileId) -> Result<Value, Failure> {
    let mut documents = Vec::new();
    match yaml::each_object_as(yaml::Dialect::Lenient, sources, file, &mut |value| documents.push(value.clone())) {
        Err(Problem::Failed(failure)) => return Err(failure),
        Err(Problem::Refused(refusal)) => return Err(Failure::at(refusal.span, refusal.message)),
        Ok(()) => {}
    }
    documents.retain(|document| !document.is_null());
    if documents.len() != 1 {
        return Err(Failure::at(Span::point(file, 0), "a profile is one YAML document"));
    }
    Ok(documents.remove(0))
}

pub fn version(value: &Value) -> Result<Version, Failure> {
    Version::of(value)
        .ok_or_else(|| mistake(value, "this must be a version such as 1.2.0; one of two numbers needs quotes"))
}

impl Profile {
    pub fn read(sources: &Sources, file: FileId, origin: Origin) -> Result<Self, Failure> {
        let root = &only_document(sources, file)?;
        let format = required(root, "format")?;
        if !matches!(format.data, Data::Int(1)) {
            return Err(mistake(format, "this nodefit reads profiles of format 1"));
        }
        known_keys(root, &KEYS)?;
        let name = text(required(root, "name")?)?.to_lowercase();
        Ok(Self {
            title: match root.get("title") {
                Some(title) => text(title)?,
                None => format!("the operator {name}"),
            },
            repository: root.get("repository").map(text).transpose()?,
            checked_against: non_empty_list(required(root, "checked-against")?, version)?,
            more_labels: root
                .get("more-labels")
                .map(|all| all.items_or_itself().iter().map(text).collect())
                .transpose()?,
            recipes: non_empty_list(required(root, "resources")?, |recipe| Recipe::read(recipe, origin))?,
            name,
        })
    }

    pub fn newest(&self) -> &Version {
        &self.checked_against[self.checked_against.len() - 1]
    }
}

impl Recipe {
    fn read(recipe: &Value, origin: Origin) -> Result<Self, Failure> {
        known_keys(
            recipe,
            &["apis", "kind", "name", "version", "fields", "let", "workloads", "claims", "refusals", "strict"],
        )?;
        let mut compiler = Compiler::new(origin);
        Ok(Self {
            apis: non_empty_list(required(recipe, "apis")?, text)?,
            kind: text(required(recipe, "kind")?)?,
            name: recipe.get("name").map(text).transpose()?,
            fields: recipe.get("fields").map_or(Ok(Vec::new()), Declared::read)?,
            version: compiler.optional(recipe.get("version"), None)?,
            bindings: recipe.get("let").map_or(Ok(Vec::new()), |names| compiler.bindings(names))?,
            workloads: compiler.compile(required(recipe, "workloads")?, Some(&WORKLOAD))?,
            claims: compiler.optional(recipe.get("claims"), Some(&CLAIM))?,
            refusals: compiler.optional(recipe.get("refusals"), Some(&REMARK))?,
            is_strict: compiler.optional(recipe.get("strict"), None)?,
        })
    }

    fn is_of_api(&self, resource: &Resource) -> bool {
        self.apis.iter().any(|api| api == resource.api_version || api == resource.group())
    }

    /// The recipe's kind, if the resource's kind is a misspelling of it.
    pub fn meant_kind(&self, resource: &Resource) -> Option<&str> {
        // Kinds that differ in their capitals, as VMSingle and VLSingle do, are siblings.
        let capitals = |kind: &str| String::from_iter(kind.matches(char::is_uppercase));
        let is_a_slip = self.kind.eq_ignore_ascii_case(resource.kind)
            || (capitals(&self.kind) == capitals(resource.kind) && spelling::is_near(&self.kind, resource.kind));
        (self.is_of_api(resource) && is_a_slip).then_some(&self.kind)
    }

    pub fn is_for(&self, resource: &Resource) -> bool {
        self.kind == resource.kind
            && self.is_of_api(resource)
            && self.name.as_ref().is_none_or(|name| name == resource.name)
    }
}
