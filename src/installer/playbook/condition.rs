//! A profile's conditions, in three-valued logic.

use std::sync::Arc;

use foldhash::HashMap;
use serde::de::IgnoredAny;

use super::build::Change;
use super::profile::{Choice, Condition, Test};
use super::settings::{Setting, Settings};
use crate::ansible::{Definition, Expression, Given, is_true};
use crate::model::{Finding, Rule, Truth};
use crate::source::{Unknown, Value, spelling};

impl<'a> Settings<'a> {
    /// Adds the user's settings that it read to `evidence`.
    pub fn test(self, condition: &Condition, evidence: &mut Vec<Definition>) -> Truth {
        let test = match condition {
            Condition::Flag(name) => return self.flag(self.get(name), evidence),
            Condition::Jinja(expression) => {
                let value = self.evaluate(expression, evidence);
                return value.known().map_or_else(Truth::Maybe, |value| value.is_truthy().into());
            }
            Condition::All(parts) => return Truth::all(parts.iter().map(|part| self.test(part, evidence))),
            Condition::Test(test) => &**test,
        };
        let inventory = self.inventory();
        match test {
            Test::Not(inner) => !self.test(inner, evidence),
            Test::Any(parts) => Truth::any(parts.iter().map(|part| self.test(part, evidence))),
            Test::Since(change) => self.has(change).into(),
            Test::Before(change) => (!self.has(change)).into(),
            Test::Set(name) => self.written(name).is_some().into(),
            Test::WrittenTrue(name) => self.flag(self.written(name), evidence),
            Test::Bare(name) if self.behaves("bare-flags") => judge(self.get(name), evidence, Value::is_truthy),
            Test::Bare(name) => judge(self.get(name), evidence, is_true),
            Test::Given(name) => self.get(name).is_some_and(|setting| setting.value.is_truthy()).into(),
            Test::Is(name, values) => judge(self.get(name), evidence, |value| values.contains(&value.python_str())),
            Test::Has(name, part) => judge(self.get(name), evidence, |value| value.python_str().contains(part)),
            Test::InvalidJson(name) => {
                let is_invalid = |text: &str| serde_json::from_str::<IgnoredAny>(text).is_err();
                self.written(name).is_some_and(|setting| setting.value.as_str().is_some_and(is_invalid)).into()
            }
            Test::Group(group) => inventory.declares(group).into(),
            Test::Hosts(group, least) => (inventory.hosts_in(group).len() >= *least).into(),
            Test::SameHosts(one, other) => inventory.hosts_in(one).iter().eq(&inventory.hosts_in(other)).into(),
        }
    }

    /// The expression sees the installer's defaults. Adds the user's settings that it read to `evidence`.
    pub fn evaluate(self, expression: &Expression, evidence: &mut Vec<Definition>) -> Value {
        let mut given = HashMap::default();
        for name in expression.words().filter(|word| self.profile.variables.contains_key(*word)) {
            // The expression may never come to this name, so it is no mistake to set it for other hosts alone.
            if let Some(Setting { value, definition, via, .. }) = self.of(self.host).get(name) {
                given
                    .insert(name.to_owned(), Given { value, definitions: definition.into_iter().chain(via).collect() });
            }
        }
        self.resolver.evaluate(self.host, expression, given, evidence)
    }

    pub fn holds(self, condition: &Condition) -> bool {
        self.test(condition, &mut Vec::new()).is_certain()
    }

    /// The first value whose condition may hold. Sets `unverified` if it only may.
    pub fn choose<T>(self, choice: &'a Choice<T>, unverified: &mut Option<Arc<Unknown>>) -> Option<&'a T> {
        let arms = match choice {
            Choice::Always(value) => return Some(value),
            Choice::Pick { pick } => pick,
        };
        for arm in arms {
            let answer = self.test(&arm.condition, &mut Vec::new());
            if answer.is_possible() {
                *unverified = unverified.take().or(answer.unknown());
                return Some(&arm.value);
            }
        }
        None
    }

    /// The user's true flag, if that alone makes the choice.
    pub fn deciding_flag<T>(self, choice: &Choice<T>) -> Option<Definition> {
        let Choice::Pick { pick } = choice else { return None };
        let Condition::Flag(name) = &pick.iter().find(|arm| self.holds(&arm.condition))?.condition else { return None };
        self.get(name)?.definition
    }

    /// Whether the build has the change. Notes the build that brought it, at which the answer would turn.
    fn has(self, change: &Change) -> bool {
        if let Some(first) = change.first_on(self.build.release())
            && !self.trail.borrow().turning_points.contains(first)
        {
            self.trail.borrow_mut().turning_points.insert(first.clone());
        }
        change.is_in(self.build)
    }

    /// Whether the setting is true to the playbook. Warns if its author is likely to have meant the opposite.
    pub fn flag(self, setting: Option<Setting>, evidence: &mut Vec<Definition>) -> Truth {
        let Some(setting) = setting else { return Truth::No };
        let is_a_word = setting.value.as_str().is_some_and(|text| !text.is_empty());
        if is_a_word && self.behaves("bare-flags") {
            if is_true(&setting.value) || is_meant_as_true(&setting.value) {
                evidence.extend(setting.definition);
                return Truth::Yes;
            }
            self.report(string_for_false(&setting));
        } else if is_meant_as_true(&setting.value) {
            self.report(read_as_false(&setting));
        }
        judge(Some(setting), evidence, is_true)
    }
}

fn string_for_false(setting: &Setting) -> Finding {
    Finding::warning(Rule::MisreadValue, format!("`{}` is a string, not a boolean", setting.name))
        .at(setting.span(), "nodefit takes this to mean false")
        .note("the playbook mostly tests its flags without `bool`, and any string but the empty one is then true")
        .help("write false without quotes in YAML, False in an INI file, or pass JSON to -e")
}

fn read_as_false(setting: &Setting) -> Finding {
    Finding::warning(Rule::MisreadValue, format!("Ansible reads `{}` as false", setting.name))
        .at(setting.span(), "only true, yes, on and 1 are true")
        .help("write true, with no comment after it on the line")
}

fn judge(setting: Option<Setting>, evidence: &mut Vec<Definition>, test: impl Fn(&Value) -> bool) -> Truth {
    let Some(setting) = setting else { return Truth::No };
    evidence.extend(setting.definition);
    setting.value.known().map_or_else(Truth::Maybe, |value| test(value).into())
}

/// Whether it is false to Ansible, and starts with a word such as `enabled` or `ture`.
fn is_meant_as_true(value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default();
    let Some(word) = text.split(|letter: char| !letter.is_alphanumeric()).find(|word| !word.is_empty()) else {
        return false;
    };
    let word = word.to_lowercase();
    let looks_true = ["y", "t", "yes", "true", "on", "enable", "enabled"].contains(&&*word);
    !is_true(value) && (looks_true || spelling::is_near(&word, "true"))
}
