//! Helm's charts. None is rendered.

use std::path::Path;

use crate::kube::{Object, Unread};
use crate::source::{Failure, Sources, Span, Unknown, Value, yaml};

/// The folders of a chart whose files only Helm applies.
pub const OWN_FOLDERS: [&str; 3] = ["templates", "charts", "crds"];

pub fn is_chart_file(path: &Path) -> bool {
    path.ends_with("Chart.yaml")
}

pub fn is_helmfile(path: &Path) -> bool {
    ["helmfile.yaml", "helmfile.yml", "helmfile.yaml.gotmpl"].iter().any(|name| path.ends_with(name))
}

pub fn unrendered(name: &str, span: Option<Span>) -> Object {
    let why = Unknown::new("charts are not rendered", span);
    Unread::Chart
        .object(name, why.remedy("pipe in what it renders to: helm template CHART | nodefit check - nodes.yaml"))
}

/// Stands for the chart whose `Chart.yaml` this is. None for a library, which cannot be installed.
pub fn stand_in(sources: &mut Sources, chart_file: &Path) -> Result<Option<Object>, Failure> {
    let file = sources.read(chart_file)?;
    let chart = yaml::parse(sources, file).ok();
    let field = |key| chart.as_ref()?.get(key);
    if field("type").and_then(Value::as_str) == Some("library") {
        return Ok(None);
    }
    Ok(Some(match field("name") {
        Some(name) => unrendered(&name.shown(), name.span),
        None => unrendered(&chart_file.display().to_string(), Some(Span::point(file, 0))),
    }))
}
