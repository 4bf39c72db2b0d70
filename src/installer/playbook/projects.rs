//! The selector that a namespace adds to its pods.

use std::sync::Arc;

use foldhash::HashMap;

use super::profile::{Form, Project};
use super::selectors;
use super::settings::{Setting, Settings, part_or_unknown};
use crate::ansible::literal;
use crate::model::{Admitted, Finding, Selector};
use crate::source::{HIDDEN, Unknown};

pub fn selector(
    settings: Settings,
    project: &Project,
    namespace: Option<&str>,
    findings: &mut Vec<Finding>,
) -> Selector {
    let variable = match project {
        Project::Variable(name) => name,
        Project::Inherits => "osm_default_node_selector",
        Project::Listed => match listed(settings, namespace, findings) {
            Some(selector) => return selector,
            None => "osm_default_node_selector",
        },
    };
    selectors::from_variable(settings, variable, findings)
}

/// What admission adds in the projects that the installer lists and, under the empty name, in any other.
pub fn for_manifests(settings: Settings, project: &Project) -> HashMap<String, Admitted> {
    let mut names = vec![String::new()];
    for setting in LISTS.iter().filter_map(|name| settings.get(name)) {
        if let Some(projects) = literal::revive(&setting.value).as_map() {
            names.extend(projects.entries().map(|entry| entry.key.python_str()));
        }
    }
    let limits_daemons = !settings.behaves("daemons-ignore-projects");
    let mut projects = HashMap::default();
    for name in names {
        // The components that use these selectors report their faults.
        let selector = selector(settings, project, Some(&name), &mut Vec::new());
        projects.insert(name, Admitted { selector, limits_daemons, ..Admitted::default() });
    }
    projects
}

const LISTS: [&str; 2] = ["openshift_additional_projects", "openshift_default_projects"];

/// The selector of a project that the installer makes itself. The additional ones are made last, and win.
fn listed(settings: Settings, namespace: Option<&str>, findings: &mut Vec<Finding>) -> Option<Selector> {
    let Some(namespace) = namespace.filter(|name| *name != HIDDEN) else {
        return Some(Selector::unknown(Arc::new(Unknown::new("its namespace is not known", None))));
    };
    LISTS.iter().find_map(|name| {
        let setting = settings.get(name)?;
        let mut value = literal::revive(&setting.value);
        for key in [namespace, "default_node_selector"] {
            value = literal::revive(part_or_unknown(&value, key)?);
        }
        let mut selector = selectors::parse(&Setting { value, ..setting }, Form::Text, findings);
        if let Some(variable) = &mut selector.own_variable {
            variable.name = format!("{name}.{namespace}.default_node_selector").into();
        }
        Some(selector)
    })
}
