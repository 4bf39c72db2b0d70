//! An ApplicationSet into its Applications.

use std::sync::Arc;

use super::{Follower, Installed, Stop, go_template, incomplete, too_many_applications, unread};
use crate::kube::Document;
use crate::render::Rendered;
use crate::render::budget::{Budget, VALUE_BYTES};
use crate::source::{Data, Failure, Span, Unknown, Value, limits, merged};

/// How a template names its parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// `{{path.basename}}`, of parameters that are all strings.
    Plain,
    /// `{{.path.basename}}`, of parameters that are nested.
    Go,
}

impl Follower<'_> {
    pub(super) fn application_set(&mut self, set: &Document) -> Result<Installed, Stop> {
        let spec = set.value.get("spec").unwrap_or(&set.value);
        let (Some(template), [_, ..]) = (spec.get("template"), spec.list("generators")) else {
            return Err(incomplete("it lacks its `template` or its `generators`", spec).into());
        };
        if let Some(patch) = spec.given("templatePatch") {
            return Err(not_generated("its `templatePatch` is not applied", patch).into());
        }
        let syntax = if spec.is_on("goTemplate") { Syntax::Go } else { Syntax::Plain };
        let mut installed = Installed::default();
        for generator in spec.list("generators") {
            let own = generator.entries().find_map(|entry| entry.value.get("template"));
            let template = own.map_or(template.clone(), |own| merged(template, own));
            let made = installed.rendered.documents.len();
            let applications = self.applications(set, generator, &template, syntax, made);
            installed.add(applications)?;
        }
        Ok(installed)
    }

    /// Those of one generator, which follow the `made` ones of the generators before it.
    fn applications(
        &mut self,
        set: &Document,
        generator: &Value,
        template: &Value,
        syntax: Syntax,
        made: usize,
    ) -> Result<Installed, Stop> {
        let all = self.generate(generator, syntax)?;
        if made + all.len() > limits::APPLICATIONS {
            return Err(too_many_applications(generator.span.map(Span::start)).into());
        }
        let mut rendered = Rendered::default();
        for (parameters, number) in all.iter().zip(made + 1..) {
            rendered.documents.push(application(set, filled(template, parameters, syntax, &mut self.budget)?, number));
        }
        Ok(rendered.into())
    }
}

fn application(set: &Document, mut filled: Value, number: usize) -> Document {
    filled.set(&["apiVersion"], Value::text(&set.api_version, None));
    filled.set(&["kind"], Value::text("Application", None));
    filled.set(&["metadata", "namespace"], Value::text(set.namespace(), None));
    // Its name places no pod, so any that tells it from the others will do.
    if let Some(name) = filled.at(&["metadata", "name"]).filter(|name| name.known().is_err()) {
        filled.set(&["metadata", "name"], Value::text(&format!("{}-{number}", set.name()), name.span));
    }
    Document::of(filled)
}

pub fn not_generated(reason: &str, at: &Value) -> Unknown {
    unread(reason, at, "pipe in its Applications: argocd appset generate FILE -o yaml | nodefit check - nodes.yaml")
}

/// With the parameters filled into each string.
pub fn filled(template: &Value, parameters: &Value, syntax: Syntax, budget: &mut Budget) -> Result<Value, Failure> {
    budget.spend(VALUE_BYTES, template)?;
    if let Some(text) = template.as_str().filter(|text| text.contains("{{")) {
        let filled = filled_text(template, text, parameters, syntax);
        budget.spend(filled.as_str().map_or(0, str::len), template)?;
        return Ok(filled);
    }
    let mut fill = |part| filled(part, parameters, syntax, budget);
    if let Some(items) = template.as_list() {
        return Ok(template.with(Data::List(items.iter().map(fill).collect::<Result<_, _>>()?)));
    }
    let Some(map) = template.as_map() else { return Ok(template.clone()) };
    let mut entries = Vec::new();
    for entry in map.entries() {
        let (mut key, value) = (fill(&entry.key)?, fill(&entry.value)?);
        if let Err(why) = key.known() {
            return Ok(template.with(Data::Unknown(why)));
        }
        // The entry is placed where its value is.
        key.span = entry.key.span.filter(|_| value.span == entry.value.span);
        entries.push((key, value));
    }
    Ok(template.with(Data::Map(Arc::new(entries.into_iter().collect()))))
}

fn filled_text(template: &Value, text: &str, parameters: &Value, syntax: Syntax) -> Value {
    let (mut done, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("{{")
        && let Some((action, after)) = after.split_once("}}")
    {
        let is_go = syntax == Syntax::Go;
        done.push_str(if is_go && action.starts_with("- ") { before.trim_end() } else { before });
        rest = if is_go && action.ends_with(" -") { after.trim_start() } else { after };
        let value = match syntax {
            // A name that is no parameter is left as it is.
            Syntax::Plain => Some(
                parameters
                    .get(action.trim())
                    .cloned()
                    .unwrap_or(Value::text(&format!("{{{{{action}}}}}"), template.span)),
            ),
            Syntax::Go => go_template::evaluate(action.trim_matches(['-', ' ', '\n']), parameters),
        };
        let Some(value) = value.filter(|_| done.len() < limits::TEMPLATE_BYTES) else {
            return template.with(Data::Unknown(
                not_generated("its template has something that nodefit does not fill in", template).into(),
            ));
        };
        if value.known().is_err() {
            return value;
        }
        // The line to change is the parameter's, if that is all of the value.
        if action.len() + "{{}}".len() == text.len() {
            return Value::text(&value.as_key(), value.span.or(template.span));
        }
        done.push_str(&value.as_key());
    }
    template.with(Data::Text((done + rest).into()))
}
