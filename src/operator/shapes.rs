//! The selectors and tolerations in a resource that has no profile, found by their shape.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::kube::other_kinds::PlacementField;
use crate::kube::{Faults, Field, Template, template};
use crate::source::{Data, Value, list, mapping};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

/// A place in the resource that looks like a pod's placement.
pub struct Part {
    pub path: String,
    pub template: Template,
}

#[derive(Default)]
struct Selection {
    labels: Option<Value>,
    terms: Option<Value>,
}

#[derive(Default)]
struct Found {
    selections: IndexMap<String, Selection>,
    tolerations: Vec<Value>,
}

/// Which tolerations go with which selector is the operator's to say, so each part is given them all.
pub fn parts(spec: &Value) -> Vec<Part> {
    let mut found = Found::default();
    found.search(spec, "spec");
    let tolerations = list(found.tolerations);
    let part = |(path, selection): (String, Selection)| Part { path, template: selection.template(&tolerations) };
    found.selections.into_iter().map(part).collect()
}

impl Found {
    fn search(&mut self, value: &Value, path: &str) {
        for entry in value.entries().filter(|it| it.value.is_truthy()) {
            let key = entry.key.as_key();
            let Some((field, owner)) = PlacementField::named(&key) else {
                self.search(&entry.value, &format!("{path}.{key}"));
                continue;
            };
            let path = if owner.is_empty() { path.to_owned() } else { format!("{path}.{owner}") };
            let selection = self.selections.entry(path).or_default();
            match field {
                PlacementField::Selector => selection.add_selector(&entry.value),
                PlacementField::Affinity => selection.add_affinity(&entry.value),
                PlacementField::Tolerations => self.tolerations.extend_from_slice(entry.value.items_or_itself()),
                PlacementField::Spread => {}
            }
        }
        for (index, item) in value.as_list().unwrap_or_default().iter().enumerate() {
            self.search(item, &format!("{path}[{index}]"));
        }
    }
}

impl Selection {
    /// Labels, `a=b,c=d`, a label selector, or a node affinity's terms.
    fn add_selector(&mut self, selector: &Value) {
        let terms = selector.get("nodeSelectorTerms").unwrap_or(selector);
        if terms.as_list().is_some() {
            self.terms = Some(terms.clone());
        } else if selector.as_str().is_some() {
            self.labels = labels_in_text(selector);
        } else if selector.get("matchLabels").or(selector.get("matchExpressions")).is_some() {
            self.labels = selector.get("matchLabels").cloned();
            if let Some(expressions) = selector.get("matchExpressions").filter(|it| it.is_truthy()) {
                self.terms = Some(list([mapping([("matchExpressions", Some(expressions.clone()))])]));
            }
        } else {
            self.labels = Some(selector.clone());
        }
    }

    fn add_affinity(&mut self, affinity: &Value) {
        let of_nodes = affinity.get("nodeAffinity").unwrap_or(affinity);
        if let Some(terms) = of_nodes.get(REQUIRED).and_then(|required| required.get("nodeSelectorTerms")) {
            self.terms = Some(terms.clone());
        }
    }

    /// Empty if the fields do not read as a pod's. Their shapes are only guessed, so that is no fault of the resource.
    fn template(self, tolerations: &Value) -> Template {
        let required =
            self.terms.map(|terms| mapping([(REQUIRED, Some(mapping([("nodeSelectorTerms", Some(terms))])))]));
        let selects =
            mapping([("nodeSelector", self.labels), ("affinity", Some(mapping([("nodeAffinity", required)])))]);
        let mut template = read(&selects).unwrap_or_default();
        let tolerate_all = || read(&mapping([("tolerations", Some(list([every_taint()])))]));
        let tolerant = read(&mapping([("tolerations", Some(tolerations.clone()))])).or_else(tolerate_all);
        template.pod.tolerations = tolerant.unwrap_or_default().pod.tolerations;
        template
    }
}

/// Stands for tolerations that could not be read.
fn every_taint() -> Value {
    mapping([("operator", Some(Value::text("Exists", None)))])
}

fn read(spec: &Value) -> Option<Template> {
    let faults = Faults::default();
    let template = template::read(Field::root(spec, &faults), Vec::new());
    (faults.errors.take().is_empty() && faults.placeholder.take().is_none()).then_some(template)
}

fn labels_in_text(text: &Value) -> Option<Value> {
    let mut labels = Vec::new();
    for term in text.as_str()?.split(',') {
        let (key, value) = term.split_once('=')?;
        labels.push((Value::text(key.trim(), text.span), Value::text(value.trim(), text.span)));
    }
    Some(text.with(Data::Map(Arc::new(labels.into_iter().collect()))))
}
