//! The variables on which a check's answer depends, through old names, fallbacks and defaults too.

use indexmap::IndexSet;
use serde_json::Value as Json;

use crate::ansible::Expression;
use crate::installer::playbook::profile::{Choice, Condition, Profile};

/// Any word of an expression or a template counts as the name of a variable.
struct Inputs<'a>(IndexSet<&'a str, foldhash::fast::RandomState>);

/// `at` are the variables at which the check points, and `when` is its condition.
pub fn of<'a>(profile: &'a Profile, at: &'a [String], when: &'a Condition) -> impl Iterator<Item = &'a str> {
    let mut inputs = Inputs(at.iter().map(String::as_str).collect());
    inputs.add_condition(when);
    let mut visited = 0;
    while let Some(&name) = inputs.0.get_index(visited) {
        visited += 1;
        let Some(variable) = profile.variables.get(name) else { continue };
        inputs.0.extend(variable.old_name.iter().chain(variable.inside.first()).map(String::as_str));
        inputs.add_condition(&variable.read);
        inputs.add_choice(&variable.fallbacks, |inputs, names| inputs.0.extend(names.iter().map(String::as_str)));
        inputs.add_choice(&variable.default, Inputs::add_default);
    }
    inputs.0.into_iter()
}

impl<'a> Inputs<'a> {
    fn add_condition(&mut self, condition: &'a Condition) {
        condition.for_each_leaf(&mut |leaf| match leaf {
            Condition::Jinja(expression) => self.0.extend(expression.words()),
            _ => self.0.extend(leaf.variable().map(String::as_str)),
        });
    }

    fn add_choice<T>(&mut self, choice: &'a Choice<T>, add_value: fn(&mut Self, &'a T)) {
        match choice {
            Choice::Always(value) => add_value(self, value),
            Choice::Pick { pick } => {
                for arm in pick {
                    self.add_condition(&arm.condition);
                    add_value(self, &arm.value);
                }
            }
        }
    }

    fn add_default(&mut self, default: &'a Json) {
        let parts: Vec<_> = match default {
            Json::String(text) if text.contains('{') => return self.0.extend(Expression::words_in(text)),
            Json::Array(items) => items.iter().collect(),
            Json::Object(map) => map.values().collect(),
            _ => return,
        };
        for part in parts {
            self.add_default(part);
        }
    }
}
