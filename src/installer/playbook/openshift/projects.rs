//! The selector that a namespace adds to its pods.

use std::sync::Arc;

use crate::ansible::literal;
use crate::installer::playbook::profile::{Form, Project};
use crate::installer::playbook::selectors;
use crate::installer::playbook::settings::{Setting, Settings, part_or_unknown};
use crate::model::{Finding, Selector};
use crate::source::{HIDDEN, Unknown};

pub fn project_selector(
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

/// The selectors of the projects that the installer lists and, under the empty name, of any other.
pub fn all_projects(settings: Settings) -> foldhash::HashMap<String, Selector> {
    let mut names = Vec::new();
    for setting in LISTS.iter().filter_map(|name| settings.get(name)) {
        if let Some(projects) = literal::revive(&setting.value).as_map() {
            names.extend(projects.entries().map(|entry| entry.key.python_str()));
        }
    }
    names.push(String::new());
    let mut selectors = foldhash::HashMap::default();
    for name in names {
        // The components that use these selectors report their faults.
        let selector = project_selector(settings, &Project::Listed, Some(&name), &mut Vec::new());
        selectors.insert(name, selector);
    }
    selectors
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
