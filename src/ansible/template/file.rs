//! Fills in a template file, and keeps where each piece of the result comes from.
//!
//! The statements run as one template, in which every text and expression has become a call back to this module. So
//! each expression is evaluated alone, and one that cannot be leaves only its own piece unknown.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashSet;
use indexmap::IndexSet;
use minijinja::value::merge_maps;
use minijinja::{Error, ErrorKind, State, Value as Jinja};

use super::context::{SCOPE, Scope, Trace};
use super::parts::{self, Kind, Part};
use super::render::{ENVIRONMENT, rendered, why_it_failed};
use super::{Resolver, rewrite, size};
use crate::ansible::{Definition, HostId};
use crate::source::{FileId, Span, Unknown, limits};

/// What the text of an unknown piece starts with. It is plain in YAML, and valid in a name or a label.
pub const UNKNOWN_MARK: &str = "unknown-";

/// How much of a variable's name goes into the text of an unknown piece, which has to fit in a label.
const LONGEST_NAME: usize = 20;

/// minijinja recurses once for each `elif`, with no limit of its own.
const MOST_ELIFS: usize = 500;

const NOT_JINJA: &str = "it does not parse as Jinja";
const CALLBACK: &str = "nodefit_write";
/// The steps that an expression is taken to have cost if it fails, since Jinja then does not say.
const STEPS_OF_A_FAILURE: u64 = 100;
const BINDING_STATEMENTS: [&str; 2] = ["for", "set"];
/// They take the text within them as a value, take in another file, or are rare.
const UNSUPPORTED_STATEMENTS: [&str; 9] =
    ["with", "macro", "call", "filter", "endset", "include", "import", "from", "extends"];

#[derive(Default)]
pub struct Output {
    pub text: String,
    /// In order, and with no gap.
    pub pieces: Vec<Piece>,
    /// The variables that it has done without, as with `default` or `is defined`.
    pub undefined: IndexSet<String>,
}

pub struct Piece {
    /// Its place in `Output::text`.
    pub range: Range<usize>,
    /// The text or the expression in the template.
    pub source: Span,
    pub content: Content,
}

pub enum Content {
    /// A copy of its source.
    Text,
    /// An expression's value, with the variables that it read.
    Value(Vec<Definition>),
    Unknown(Arc<Unknown>),
}

struct Filler {
    template: String,
    file: FileId,
    parts: Vec<Part>,
    /// The names that statements may give a value.
    bound: HashSet<String>,
    scope: Scope,
    /// What the newest Ansible makes of the template, if this is to be held against it.
    newest: Option<Arc<Output>>,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    output: Output,
    /// The position of the part after the last that was written.
    next: usize,
    /// What the latest statements read, which reaches an expression through a bound name.
    read_by_statements: Vec<Definition>,
    statements_read_a_secret: bool,
    /// Each unknown expression so far, with the values of its bound names.
    unknowns: IndexSet<Vec<String>>,
    /// Why the whole result is unknown.
    stopped: Option<Unknown>,
}

impl Resolver {
    /// An error says why nothing of the result is known.
    pub fn fill_in(self: &Arc<Self>, host: HostId, template: &str, file: FileId) -> Result<Output, Unknown> {
        let newest = Arc::new(self.newest().filled_in(host, template, file, None).unwrap_or_default());
        let output = self.filled_in(host, template, file, Some(newest.clone()))?;
        let source = |output: &Output, index: usize| output.pieces.get(index).map(|piece| piece.source);
        for index in 0..=output.pieces.len() {
            if source(&output, index) != source(&newest, index) {
                let span = source(&output, index).or(source(&newest, index));
                return Err(Unknown::new("it has a statement on which Ansible's versions disagree", span));
            }
        }
        Ok(output)
    }

    fn filled_in(
        self: &Arc<Self>,
        host: HostId,
        template: &str,
        file: FileId,
        newest: Option<Arc<Output>>,
    ) -> Result<Output, Unknown> {
        let unknown_at = |offset, reason: &str| Unknown::new(reason, Some(Span::point(file, offset)));
        if template.len() > limits::TEMPLATE_BYTES {
            return Err(unknown_at(0, &format!("it is past the limit of {} MiB", limits::TEMPLATE_BYTES >> 20)));
        }
        let parts = parts::of(template).map_err(|offset| unknown_at(offset, NOT_JINJA))?;
        let is_elif = |part: &&Part| part.kind == Kind::Statement && part.words.first().is_some_and(|it| it == "elif");
        if let Some(part) = parts.iter().filter(is_elif).nth(MOST_ELIFS) {
            return Err(unknown_at(
                part.range.start,
                &format!("it is past the limit of {MOST_ELIFS} `elif` statements"),
            ));
        }
        let mut statements = String::new();
        let mut bound = HashSet::from_iter(["loop".to_owned()]);
        for (position, part) in parts.iter().enumerate() {
            let (text, keyword) = (&template[part.range.clone()], part.words.first().map_or("", String::as_str));
            if part.kind != Kind::Text && size::operators(text) > limits::TEMPLATE_OPERATORS {
                let reason = format!("it has a tag past the limit of {} operators", limits::TEMPLATE_OPERATORS);
                return Err(unknown_at(part.range.start, &reason));
            }
            // Jinja refuses the whole file for one, even in a branch that is not taken. But it takes some that minijinja
            // does not, so this is no error.
            if part.kind == Kind::Expression && !parts::parses(text) {
                return Err(unknown_at(part.range.start, NOT_JINJA));
            }
            if part.kind != Kind::Statement {
                statements += &format!("{{{{ {CALLBACK}({position}) }}}}");
            } else if UNSUPPORTED_STATEMENTS.contains(&keyword) {
                return Err(unknown_at(part.range.start, &format!("nodefit does not fill in `{keyword}`")));
            } else {
                statements += text;
                if BINDING_STATEMENTS.contains(&keyword) {
                    bound.extend(part.words.iter().cloned());
                }
            }
        }
        let scope = Scope::new(self.clone(), host);
        Arc::new(Filler {
            template: template.to_owned(),
            file,
            parts,
            bound,
            scope,
            newest,
            progress: Mutex::default(),
        })
        .run(&statements)
    }
}

impl Filler {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(self: Arc<Self>, statements: &str) -> Result<Output, Unknown> {
        let filler = self.clone();
        let callback = Jinja::from_function(move |state: &State, position: usize| filler.write(state, position));
        let context = merge_maps([self.scope.as_context(), Jinja::from_pairs([(CALLBACK, callback)])]);
        let outcome = rendered(statements, context);

        let mut progress = self.progress();
        let trace = self.scope.take_trace();
        let mut why = match (progress.stopped.take(), why_unknown(&trace, outcome.as_ref().err())) {
            (Some(why), _) | (None, Some(why)) => why,
            (None, None) => {
                progress.output.undefined.extend(trace.undefined);
                return Ok(std::mem::take(&mut progress.output));
            }
        };
        let statement = self.parts[progress.next..].iter().find(|part| part.kind == Kind::Statement);
        why.span = why.span.or(Some(Span::point(self.file, statement.map_or(0, |part| part.range.start))));
        Err(why)
    }

    /// Adds a part to the output. The text that it returns is not used.
    fn write(&self, state: &State, position: usize) -> Result<&'static str, Error> {
        let mut progress = self.progress();
        let of_statements = self.scope.take_trace();
        progress.stopped = why_unknown(&of_statements, None);
        if progress.output.text.len() > limits::TEMPLATE_BYTES {
            let reason = format!("it expands past the limit of {} MiB", limits::TEMPLATE_BYTES >> 20);
            progress.stopped = Some(Unknown::new(reason, None));
        }
        let Some(part) = self.parts.get(position).filter(|_| progress.stopped.is_none()) else {
            return Err(ErrorKind::InvalidOperation.into());
        };
        progress.statements_read_a_secret |= of_statements.secret;
        progress.output.undefined.extend(of_statements.undefined);
        if !of_statements.read.is_empty() {
            progress.read_by_statements = of_statements.read;
        }

        let (text, content) = match part.kind {
            Kind::Expression => self.evaluate(state, part, &mut progress)?,
            _ => (self.template[part.range.clone()].to_owned(), Content::Text),
        };
        let Output { text: whole, pieces, .. } = &mut progress.output;
        let range = whole.len()..whole.len() + text.len();
        pieces.push(Piece { range, source: Span::new(self.file, part.range.clone()), content });
        whole.push_str(&text);
        progress.next = position + 1;
        Ok("")
    }

    fn newest_differs(&self, index: usize, text: &str) -> bool {
        let Some(newest) = &self.newest else { return false };
        newest.pieces.get(index).is_none_or(|piece| newest.text[piece.range.clone()] != *text)
    }

    fn evaluate(&self, state: &State, part: &Part, progress: &mut Progress) -> Result<(String, Content), Error> {
        // `ansible_managed | comment` heads many a template, and a comment's words do not matter.
        if part.words.iter().skip(1).any(|word| word == "comment") && part.words[0] == "ansible_managed" {
            return Ok(("#".to_owned(), Content::Value(Vec::new())));
        }
        let expression = &self.template[part.range.clone()];
        // minijinja overlooks the name in `name[1:]`, but the rewritten expression has no slice.
        let rewritten = rewrite::template(expression).unwrap_or_default();
        let used = ENVIRONMENT.template_from_str(&rewritten).map(|parsed| parsed.undeclared_variables(false));
        let used = used.unwrap_or_default();
        let names = part.words.iter().filter(|word| used.contains(*word));
        let needed = names.clone().map(String::as_str).chain([SCOPE]);
        let context = Jinja::from_pairs(needed.filter_map(|name| Some((name, state.lookup(name)?))));
        let outcome = rendered(expression, context);
        state.consume_fuel(match &outcome {
            Ok((_, steps)) => *steps,
            Err(error) if error.kind() == ErrorKind::OutOfFuel => limits::TEMPLATE_STEPS,
            Err(_) => STEPS_OF_A_FAILURE,
        })?;

        let mut trace = self.scope.take_trace();
        let bound: Vec<_> = names.clone().filter(|name| self.bound.contains(*name)).collect();
        if !bound.is_empty() {
            trace.secret |= progress.statements_read_a_secret;
            trace.read.extend(progress.read_by_statements.iter().cloned());
        }
        let mut why = match (why_unknown(&trace, outcome.as_ref().err()), outcome) {
            _ if trace.secret && (trace.unknowns.is_empty() || !bound.is_empty()) => {
                Unknown::new("it is filled in with a secret, which a report must not show", None)
                    .remedy("keep what places pods in a plain variable, whose name suggests no password, token or key")
            }
            (Some(why), _) => why,
            (None, Ok((text, _))) if !self.newest_differs(progress.output.pieces.len(), &text) => {
                progress.output.undefined.extend(trace.undefined);
                return Ok((text, Content::Value(trace.read)));
            }
            (None, _) => Unknown::new("it has an expression on which Ansible's versions disagree", None),
        };
        // A report shows all that it marks, and beside a secret an expression may have its default.
        let source = Span::new(self.file, part.range.clone());
        why.span = why.span.or(Some(if trace.secret { source.start() } else { source }));

        // Expressions that may differ get different stand-ins, lest two objects be taken for one.
        let mut identity = vec![expression.replace([' ', '-'], "")];
        identity.extend(bound.into_iter().filter_map(|name| state.lookup(name)).map(|value| format!("{value:?}")));
        let (number, _) = progress.unknowns.insert_full(identity);
        let name = names.clone().next().map_or("value", String::as_str);
        let name = name.to_ascii_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        let name: String = name.trim_matches('-').chars().take(LONGEST_NAME).collect();
        Ok((format!("{UNKNOWN_MARK}{name}-{}", number + 1), Content::Unknown(Arc::new(why))))
    }
}

fn why_unknown(trace: &Trace, error: Option<&Error>) -> Option<Unknown> {
    match trace.unknowns.first() {
        Some(why) => Some(Unknown::clone(why)),
        None => Some(why_it_failed(error?, "it", trace.undefined.last())),
    }
}
