//! A kustomization's `helmCharts`.

use std::path::{Path, PathBuf};

use super::Boundary;
use super::gathered::Gathered;
use super::loader::{Folder, Loader, beside};
use super::resource::Resource;
use crate::kube::Unread;
use crate::render::helm::{self, Capabilities, Defaults, Release, Source, Stop, values};
use crate::render::remote::RemoteChart;
use crate::source::{Disk, Problem, Span, Unknown, Value};

/// `kustomization` gives the `helmGlobals` and the namespace.
pub fn add(
    loader: &mut Loader,
    folder: &Folder,
    kustomization: &Value,
    entry: &Value,
    gathered: &mut Gathered,
) -> Result<(), Problem> {
    let name = entry.get("name").or(entry.get("chartName")).unwrap_or(entry);
    let rendered = match loader.cache.helm.clone() {
        Some(helm) => {
            release(loader, folder, kustomization, entry, gathered).and_then(|it| helm.render(loader.sources, &it))
        }
        None => Err(helm::not_enabled("charts are not rendered", place_of_name(entry)).into()),
    };
    match rendered {
        Ok(rendered) => {
            let has_a_namespace = entry.get("namespace").or(kustomization.get("namespace")).is_some();
            for document in rendered.documents {
                let resource = Resource { unverified: document.unverified, ..Resource::new(document.value) };
                gathered.resources.push(Resource { keeps_its_namespace: has_a_namespace, ..resource });
            }
            gathered.renders.extend(rendered.renders);
        }
        Err(Stop::Unread(why)) => gathered.unread.push(Unread::Chart.object(&name.shown(), why)),
        Err(Stop::Failed(failure)) => return Err(failure.into()),
    }
    Ok(())
}

/// Where kustomize looks for the chart before it downloads it.
pub fn place_of(disk: &Disk, folder: &Path, kustomization: &Value, entry: &Value) -> PathBuf {
    let home = kustomization.at(&["helmGlobals", "chartHome"]).and_then(Value::as_str).unwrap_or("charts");
    let name = entry.text_at(&["name"]);
    match entry.get("repo").and(entry.get("version")) {
        Some(version) => beside(disk, folder, &format!("{home}/{name}-{}/{name}", version.python_str())),
        None => beside(disk, folder, &format!("{home}/{name}")),
    }
}

fn place_of_name(entry: &Value) -> Option<Span> {
    entry.get("name").or(entry.get("chartName"))?.span
}

fn release(
    loader: &mut Loader,
    folder: &Folder,
    kustomization: &Value,
    entry: &Value,
    gathered: &mut Gathered,
) -> Result<Release, Stop> {
    let disk = &loader.sources.disk;
    let place = place_of(disk, &folder.shown, kustomization, entry);
    let (Boundary::Repository(root) | Boundary::Guessed(root)) = &loader.options.boundary;
    let source = if disk.is_folder(&place) && disk.resolve(&place).starts_with(root) {
        Source::Local(place)
    } else {
        let text = |key| entry.scalar(key).unwrap_or_default();
        Source::Remote(RemoteChart { repository: text("repo"), name: text("name"), version: text("version") })
    };
    let mut of_file = |path: &Value| -> Result<Value, Stop> {
        let file = loader.find(folder, path, &path.as_key(), gathered).map_err(Problem::from)?;
        let file = file.ok_or_else(|| Unknown::new("a file of its values is not read", path.span))?;
        Ok(values::of_file(loader.sources, &file.shown)?)
    };
    let file = entry.get("valuesFile").map(&mut of_file).transpose()?;
    let inline = entry.given("valuesInline").cloned();
    // The chart's own file stands for a `valuesFile` that is not given.
    let yields_to_the_chart = entry.text_at(&["valuesMerge"]) == "merge" && file.is_none() && inline.is_some();
    let mut all: Vec<_> = match entry.text_at(&["valuesMerge"]) {
        "merge" => inline.into_iter().chain(file).collect(),
        "replace" => inline.or(file).into_iter().collect(),
        _ => file.into_iter().chain(inline).collect(),
    };
    for path in entry.list("additionalValuesFiles") {
        all.push(of_file(path)?);
    }
    let namespace = entry.get("namespace").or(kustomization.get("namespace")).and_then(Value::as_str);
    Ok(Release {
        name: Some(entry.get("releaseName").and_then(Value::as_str).unwrap_or("release-name").to_owned()),
        is_patched: true,
        defaults: if yields_to_the_chart { Defaults::OverTheFirst } else { Defaults::UnderAll },
        capabilities: Capabilities::of(entry),
        ..Release::new(source, namespace.unwrap_or("default"), all, place_of_name(entry))
    })
}
