//! An ApplicationSet's generators into sets of parameters: a mapping for each Application.

use indexmap::IndexMap;

use super::application_set::{Syntax, filled, not_generated};
use super::{Follower, Stop, need_known};
use crate::render::budget::VALUE_BYTES;
use crate::source::{Value, mapping, merged};

impl Follower<'_> {
    pub(super) fn generate(&mut self, generator: &Value, syntax: Syntax) -> Result<Vec<Value>, Stop> {
        need_known(generator, &["git", "selector"])?;
        let mut all = if let Some(given) = generator.get("list") {
            if let Some(text) = given.given("elementsYaml") {
                return Err(not_generated("its `elementsYaml` is not read", text).into());
            }
            given.list("elements").iter().map(|element| in_syntax(element, syntax)).collect()
        } else if let Some(git) = generator.get("git") {
            self.of_git(git, syntax)?
        } else if let Some([first, second]) = generator.get("matrix").map(|matrix| matrix.list("generators")) {
            self.of_matrix(first, second, syntax)?
        } else if let Some(merge) = generator.get("merge") {
            self.of_merge(merge, syntax)?
        } else {
            return Err(not_generated("only Argo CD's server can tell what this generator gives", generator).into());
        };
        self.count(1 + all.len(), generator)?;
        if let Some(selector) = generator.get("selector") {
            all.retain(|parameters| selects(selector, &in_syntax(parameters, Syntax::Plain)));
        }
        Ok(all)
    }

    /// The second may use the first's parameters.
    fn of_matrix(&mut self, first: &Value, second: &Value, syntax: Syntax) -> Result<Vec<Value>, Stop> {
        let mut all = Vec::new();
        for row in &self.generate(first, syntax)? {
            let generator = filled(second, row, syntax, &mut self.budget)?;
            for column in self.generate(&generator, syntax)? {
                let parameters = merged(&column, row);
                self.budget.spend(parameters.entries().count() * VALUE_BYTES, second)?;
                all.push(parameters);
            }
        }
        Ok(all)
    }

    /// The later generators only add to what the first gives.
    fn of_merge(&mut self, merge: &Value, syntax: Syntax) -> Result<Vec<Value>, Stop> {
        let identity = |parameters: &Value| {
            let flat = in_syntax(parameters, Syntax::Plain);
            Vec::from_iter(merge.list("mergeKeys").iter().map(|key| flat.get(&key.as_key()).map(Value::as_key)))
        };
        let mut all = IndexMap::new();
        for (number, generator) in merge.list("generators").iter().enumerate() {
            for parameters in self.generate(generator, syntax)? {
                if let Some(known) = all.get_mut(&identity(&parameters)) {
                    *known = merged(known, &parameters);
                } else if number == 0 {
                    all.insert(identity(&parameters), parameters);
                }
            }
        }
        Ok(all.into_values().collect())
    }
}

/// In the plain syntax, a nested value goes by its keys, joined with dots.
pub fn in_syntax(parameters: &Value, syntax: Syntax) -> Value {
    fn flatten(value: &Value, name: &str, flat: &mut Value) {
        let items = value.as_list().unwrap_or_default().iter().enumerate().map(|(at, item)| (at.to_string(), item));
        for (key, part) in value.entries().map(|it| (it.key.as_key().to_string(), &it.value)).chain(items) {
            flatten(part, &if name.is_empty() { key } else { format!("{name}.{key}") }, flat);
        }
        if !value.is_collection() {
            flat.set(&[name], value.clone());
        }
    }
    if syntax == Syntax::Go {
        return parameters.clone();
    }
    let mut flat = mapping([]);
    flatten(parameters, "", &mut flat);
    flat
}

/// A label selector, on parameters that have been flattened.
fn selects(selector: &Value, parameters: &Value) -> bool {
    let value_of = |key: &str| parameters.get(key).map(Value::as_key);
    let mut labels = selector.get("matchLabels").into_iter().flat_map(Value::entries);
    let holds = |expression: &Value| {
        let value = value_of(expression.text_at(&["key"]));
        let is_listed = expression.list("values").iter().any(|listed| Some(listed.as_key()) == value);
        match expression.text_at(&["operator"]) {
            "In" => is_listed,
            "NotIn" => !is_listed,
            operator => value.is_some() == (operator == "Exists"),
        }
    };
    labels.all(|label| value_of(&label.key.as_key()) == Some(label.value.as_key()))
        && selector.list("matchExpressions").iter().all(holds)
}
