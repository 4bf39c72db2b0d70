//! The entries of `generators` and `transformers`. Those of kustomize's own are data; any other is a program, and is not run.

use super::fields::FieldSpec;
use super::file::{FIELD_SPECS, GENERATOR_OPTIONS, IMAGE, REPLACEMENT, REPLICA, SELECTOR, Shape, Strictness};
use super::gathered::Gathered;
use super::loader::{Folder, Loader};
use super::patches::Listed;
use super::transformers::{self, End, NamespaceOptions, Subjects};
use super::{BUILD_FIRST, charts, generators, images, patches, replacements};
use crate::kube::Unread;
use crate::source::{Problem, Refusal, Span, Unknown, Value, mapping};

const SETTINGS: Shape = Shape::Fields(&[
    ("kind name namespace behavior type path patch patches jsonOp prefix suffix setRoleBindingSubjects", Shape::Text),
    ("paths literals files envs", Shape::List(&Shape::Text)),
    ("metadata", Shape::Fields(&[("name namespace", Shape::Text)])),
    ("labels annotations", Shape::Pairs),
    ("unsetOnly", Shape::Flag),
    ("fieldSpecs", FIELD_SPECS),
    ("target", SELECTOR),
    ("imageTag", IMAGE),
    ("replica", REPLICA),
    ("replacements", Shape::List(&REPLACEMENT)),
    ("options", Shape::Any),
]);

/// The settings of one of kustomize's own plugins, in shape. None for any other.
fn settings(plugin: &Value) -> Result<Option<Value>, Refusal> {
    if plugin.text_at(&["apiVersion"]) != "builtin" {
        return Ok(None);
    }
    SETTINGS.apply(plugin, "a plugin's settings", Strictness::Lenient).map(Some)
}

pub fn generate(
    loader: &mut Loader,
    folder: &Folder,
    entry: &Value,
    plugins: &Gathered,
    gathered: &mut Gathered,
) -> Result<(), Problem> {
    gathered.unread.extend_from_slice(&plugins.unread);
    for plugin in &plugins.resources {
        let Some(mut settings) = settings(&plugin.value)? else {
            add_stand_in(loader, entry, gathered);
            continue;
        };
        let kind = match settings.text_at(&["kind"]) {
            "ConfigMapGenerator" => "ConfigMap",
            "SecretGenerator" => "Secret",
            "HelmChartInflationGenerator" => {
                let globals = mapping([("helmGlobals", Some(plugin.value.clone()))]);
                charts::add(loader, folder, &globals, &plugin.value, gathered)?;
                continue;
            }
            _ => {
                add_stand_in(loader, entry, gathered);
                continue;
            }
        };
        for key in ["name", "namespace"] {
            if let (None, Some(value)) = (settings.get(key), settings.at(&["metadata", key])) {
                settings.set(&[key], value.clone());
            }
        }
        if let Some(options) = settings.get("options") {
            settings.set(&["options"], GENERATOR_OPTIONS.apply(options, "`options`", Strictness::Lenient)?);
        }
        generators::generate(loader, folder, kind, &settings, None, gathered)?;
    }
    Ok(())
}

pub fn transform(
    loader: &mut Loader,
    folder: &Folder,
    entry: &Value,
    plugins: &Gathered,
    gathered: &mut Gathered,
) -> Result<(), Problem> {
    let mut is_applied = plugins.unread.is_empty();
    for plugin in &plugins.resources {
        if !is_applied {
            break;
        }
        is_applied = match settings(&plugin.value)? {
            Some(settings) => apply(loader, folder, settings, gathered)?,
            None => false,
        };
    }
    if !is_applied {
        gathered.mark_unverified(entry, "a plugin", |_| true);
        add_stand_in(loader, entry, gathered);
    }
    Ok(())
}

/// An entry may hold a whole plugin's settings, so it is named by its place.
fn add_stand_in(loader: &Loader, entry: &Value, gathered: &mut Gathered) {
    let name = entry.span.map(|span| loader.sources.address(span)).unwrap_or_default();
    let why = Unknown::new("kustomize's plugins are not run", entry.span.map(Span::start)).remedy(BUILD_FIRST);
    gathered.unread.push(Unread::Generator.object(&name, why));
}

/// False if it is of no kind that nodefit applies.
fn apply(loader: &mut Loader, folder: &Folder, mut settings: Value, gathered: &mut Gathered) -> Result<bool, Problem> {
    if let Some(operations) = settings.get("jsonOp") {
        settings.set(&["patch"], operations.clone());
    }
    let fields = FieldSpec::read_all(settings.list("fieldSpecs"));
    match settings.text_at(&["kind"]) {
        "PatchTransformer" => patches::apply(loader, folder, &settings, Listed::InPatches, gathered)?,
        "PatchJson6902Transformer" => patches::apply(loader, folder, &settings, Listed::InJson6902, gathered)?,
        "PatchStrategicMergeTransformer" => {
            gathered.count_passes(settings.list("paths"))?;
            for entry in settings.list("paths").iter().chain(settings.given("patches")) {
                patches::apply_merges(loader, folder, entry, gathered)?;
            }
        }
        "NamespaceTransformer" => {
            let subjects = match settings.text_at(&["setRoleBindingSubjects"]) {
                "allServiceAccounts" => Subjects::AllServiceAccounts,
                "none" => Subjects::None,
                _ => Subjects::NamedDefault,
            };
            let options = NamespaceOptions { is_only_for_unset: settings.is_on("unsetOnly"), subjects };
            if let Some(namespace) = settings.at(&["metadata", "namespace"]) {
                transformers::set_namespace(namespace, options, &fields, gathered)?;
            }
        }
        "PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer" => {
            for (affix, end) in [(settings.given("prefix"), End::Prefix), (settings.given("suffix"), End::Suffix)] {
                if let Some(affix) = affix {
                    transformers::extend_names(affix, end, &fields, gathered);
                }
            }
        }
        "LabelTransformer" => transformers::add_pairs(settings.given("labels"), &fields, gathered),
        "AnnotationsTransformer" => transformers::add_pairs(settings.given("annotations"), &fields, gathered),
        "ReplicaCountTransformer" => transformers::set_replicas(
            loader.sources,
            settings.given("replica").unwrap_or(&settings),
            &fields,
            gathered,
        )?,
        "ImageTagTransformer" => images::set(settings.given("imageTag").unwrap_or(&settings), &fields, gathered),
        "ReplacementTransformer" => {
            for entry in settings.list("replacements") {
                replacements::apply(loader, folder, entry, gathered)?;
            }
        }
        _ => return Ok(false),
    }
    Ok(true)
}
