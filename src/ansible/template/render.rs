//! Renders one template, and says why when its value cannot be known.

use std::sync::{Arc, LazyLock};
use std::thread;

use minijinja::{Environment, ErrorKind};

use super::context::{Scope, Trace};
use super::python::Outcome;
use super::{Resolver, filters, is_template, rewrite, size, versions};
use crate::ansible::{Definition, HostId, literal};
use crate::source::{Data, Unknown, Value, limits, secrets};

pub(super) static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(filters::environment);

impl Resolver {
    /// Renders `template`, the text of `source` in the variable `name`. Adds the definitions that it reads to `via`.
    pub(super) fn render(
        self: &Arc<Self>,
        host: HostId,
        name: &str,
        template: &str,
        source: &Value,
        via: &mut Vec<Definition>,
    ) -> Value {
        // Jinja drops a last line break, and Ansible puts it back if the result is text.
        let body = template.strip_suffix('\n').unwrap_or(template);
        // Passing the value on whole keeps the places of its parts, and those parts that are known.
        if let Some(other) = only_variable(body).and_then(|other| self.get(host, other)) {
            // What a template left as text, as `to_json` does, stays text.
            let is_final = self.is_newest || other.definition.value.as_str().is_some_and(is_template);
            via.push(other.definition);
            via.extend(other.via);
            let value = if is_final { other.value } else { literal::revive(&other.value) };
            let value = with_line_breaks_of(template, value);
            if secrets::is_secret_name(template) {
                return value.attributed_to(&Value { secret: true, ..source.clone() });
            }
            return value;
        }
        if size::operators(template) > limits::TEMPLATE_OPERATORS {
            let reason = format!("`{name}` has a template past the limit of {} operators", limits::TEMPLATE_OPERATORS);
            return unknown_value(Unknown::new(reason, None), name, template, source);
        }
        let body = rewrite::with_raw_strings(body);
        let (outcome, trace) = self.value_of(host, &body);
        let is_disputed = trace.unknowns.is_empty() && self.newest_differs(host, &body, outcome.as_ref().ok(), &trace);
        via.extend(trace.read);
        let source = Value { secret: source.secret || trace.secret, ..source.clone() };
        let unknown = match (trace.unknowns.first(), outcome) {
            (Some(unknown), _) => Unknown::clone(unknown),
            _ if is_disputed => {
                Unknown::new(format!("`{name}` has a template on which Ansible's versions disagree"), None)
            }
            (None, Ok(value)) => return with_line_breaks_of(template, value).attributed_to(&source),
            (None, Err(error)) => why_it_failed(&error, &format!("`{name}`"), trace.undefined.last()),
        };
        unknown_value(unknown, name, template, &source)
    }

    /// The value of a template in this resolver's version of Ansible, and what it read.
    pub(super) fn value_of(self: &Arc<Self>, host: HostId, template: &str) -> (Outcome<Value>, Trace) {
        let scope = Scope::new(self.clone(), host);
        let outcome = rendered(template, scope.as_context());
        let trace = scope.take_trace();
        let value = outcome.and_then(|(text, _)| versions::typed(&text, &trace, self.is_newest));
        (value, trace)
    }

    /// Why a name that the inventory does not define may still have a value in a play.
    pub(super) fn defined_elsewhere(&self, name: &str) -> Option<Unknown> {
        if is_set_by_ansible(name) || self.facts.iter().any(|fact| fact == name) {
            let why = Unknown::new(format!("`{name}` has a value only while the playbook runs"), None);
            return Some(Unknown { is_a_fact: is_set_by_ansible(name), ..why });
        }
        if self.inventory.locked_files().next().is_some() {
            let reason = format!("`{name}` may be set in a vaulted file");
            return Some(Unknown::new(reason, None).remedy(self.vault.remedy()));
        }
        None
    }
}

/// The text, and the steps that it took.
///
/// With `namespace`, a loop can nest a value once for each step, and minijinja recurses through all of it.
pub(super) fn rendered(template: &str, context: minijinja::Value) -> Outcome<(String, u64)> {
    const STACK_BYTES_FOR_A_STEP: usize = 4 << 10;
    let template = &rewrite::template(template)?;
    let render = || {
        let result = ENVIRONMENT.template_from_str(template)?.render_captured(context)?;
        let steps = result.state().fuel_levels().map_or(0, |(used, _)| used);
        Ok((result.into_output(), steps))
    };
    if !(template.contains("namespace") && template.contains("{%")) {
        return render();
    }
    let builder = thread::Builder::new().stack_size(limits::TEMPLATE_STEPS as usize * STACK_BYTES_FOR_A_STEP);
    let outcome = thread::scope(|scope| builder.spawn_scoped(scope, render).ok()?.join().ok());
    outcome.unwrap_or_else(|| Err(ErrorKind::InvalidOperation.into()))
}

/// Whether the name is that of a fact, or of a variable that describes the run.
fn is_set_by_ansible(name: &str) -> bool {
    let is_connection_setting = matches!(name, "ansible_host" | "ansible_user" | "ansible_port" | "ansible_password")
        || name.starts_with("ansible_ssh_")
        || name.starts_with("ansible_become");
    let is_fact = name.starts_with("ansible_") && !is_connection_setting;
    is_fact
        || matches!(name, "playbook_dir" | "inventory_dir" | "inventory_file" | "play_hosts" | "omit")
        || matches!(name, "environment" | "role_name" | "role_names" | "role_path" | "now" | "undef")
}

/// A template that fails here may still work in Ansible, whose Jinja and filters differ. So it is no error.
pub(super) fn why_it_failed(error: &minijinja::Error, subject: &str, undefined: Option<&String>) -> Unknown {
    let what = match (error.kind(), undefined) {
        (ErrorKind::SyntaxError, _) => "has a template that does not parse".to_owned(),
        (ErrorKind::OutOfFuel, _) => {
            format!("has a template that runs past the limit of {} steps", limits::TEMPLATE_STEPS)
        }
        (ErrorKind::UnknownFilter | ErrorKind::UnknownTest | ErrorKind::UnknownFunction, _) => {
            "uses a filter, test or function that nodefit does not have".to_owned()
        }
        (_, Some(missing)) => {
            let unknown = Unknown::new(format!("`{missing}` is defined nowhere in the inventory"), None);
            let unknown = Unknown { undefined: Some(missing.as_str().into()), ..unknown };
            return unknown.remedy(format!("if the playbook gets it with -e, do the same here: -e {missing}=VALUE"));
        }
        (kind, None) => format!("has a template that nodefit cannot evaluate ({kind})"),
    };
    Unknown::new(format!("{subject} {what}"), None)
}

/// The value of a template that cannot be known, with what its plain text still tells.
fn unknown_value(mut unknown: Unknown, name: &str, template: &str, source: &Value) -> Value {
    unknown.span = unknown.span.or(source.span);
    if unknown.remedy.is_none() {
        unknown.remedy = Some(format!("give its value with -e {name}=VALUE"));
    }
    unknown.prefix = template[..template.find('{').unwrap_or(0)].to_owned();
    let mut between_expressions = template.split("}}").skip(1).filter_map(|part| part.split("{{").next());
    unknown.is_last_value = !template.contains("{%") && !between_expressions.any(|text| text.contains([',', '=']));
    source.with(Data::Unknown(Arc::new(unknown)))
}

/// The name in a template that is exactly `{{ name }}`.
fn only_variable(template: &str) -> Option<&str> {
    let name = template.strip_prefix("{{")?.strip_suffix("}}")?.trim();
    if name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') { Some(name) } else { None }
}

/// Text ends in at least as many line breaks as its template.
fn with_line_breaks_of(template: &str, value: Value) -> Value {
    let count = |text: &str| text.len() - text.trim_end_matches('\n').len();
    match value.as_str() {
        Some(text) if count(text) < count(template) => {
            value.with(Data::Text((text.to_owned() + &"\n".repeat(count(template) - count(text))).into()))
        }
        _ => value,
    }
}
