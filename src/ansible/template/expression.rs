//! A Jinja expression on the variables of a host, as a play's `when` has one.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::context::{Given, Scope};
use super::render::{ENVIRONMENT, why_it_failed};
use super::{Resolver, convert, rewrite};
use crate::ansible::{Definition, HostId};
use crate::source::{Data, Value};

/// It is compiled when it is first evaluated, since a run needs few of those that are built in.
#[derive(Debug)]
pub struct Expression {
    text: String,
    compiled: OnceLock<Result<minijinja::Expression<'static, 'static>, minijinja::Error>>,
}

impl Expression {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), compiled: OnceLock::new() }
    }

    /// Every word in it, among which are the names of the variables that it reads.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        Self::words_in(&self.text)
    }

    /// As `words`, for any text, such as a template.
    pub fn words_in(text: &str) -> impl Iterator<Item = &str> {
        text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
    }

    pub fn compiled(&self) -> Result<&minijinja::Expression<'static, 'static>, &minijinja::Error> {
        self.compiled.get_or_init(|| ENVIRONMENT.compile_expression_owned(rewrite::expression(&self.text)?)).as_ref()
    }
}

impl Resolver {
    /// The variables that are `given` stand in for the inventory's. Adds the definitions that it reads to `read`.
    pub fn evaluate(
        self: &Arc<Self>,
        host: HostId,
        expression: &Expression,
        given: HashMap<String, Given>,
        read: &mut Vec<Definition>,
    ) -> Value {
        let scope = Scope::new(self.clone(), host).with_given(given);
        let outcome = match expression.compiled() {
            Ok(compiled) => compiled.eval(scope.as_context()).and_then(|value| convert::from_jinja(&value)),
            Err(error) => Err(error.kind().into()),
        };
        let trace = scope.take_trace();
        let data = match (trace.unknowns.into_iter().next(), outcome) {
            (Some(why), _) => Data::Unknown(why),
            (None, Ok(value)) => value.data,
            (None, Err(error)) => {
                let last = trace.read.last();
                let name = last.map_or("a setting", |definition| &definition.name);
                let mut why = why_it_failed(&error, &format!("`{name}`"), trace.undefined.last());
                if trace.undefined.is_empty() {
                    why.reason = format!("`{name}` has a value of a type that is not expected");
                }
                why.span = last.map(Definition::span);
                Data::Unknown(Arc::new(why))
            }
        };
        read.extend(trace.read);
        Value { data, span: None, secret: trace.secret }
    }
}
