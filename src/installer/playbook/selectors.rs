//! A variable into a selector, with an error where the installer would choke on it.

use super::labels::{Fault, Parsed};
use super::profile::Form;
use super::settings::{Setting, Settings};
use crate::ansible::literal;
use crate::model::{Change, Finding, Label, Rule, Selector, SelectorVariable, Suggestion, Syntax, Term, pair_fault};
use crate::source::{Data, FileKind, SourceFile, Sources, Unknown, Value, yaml};

const UNQUOTED: &str = "the API takes only strings here: quote the value";

impl Form {
    fn syntax(self) -> Syntax {
        match self {
            Self::Text | Self::Pairs | Self::List => Syntax::Pairs,
            Self::Mapping | Self::OnePair | Self::Json | Self::Templated | Self::Yaml | Self::YamlLine => {
                Syntax::Mapping
            }
        }
    }

    fn takes_only_strings(self) -> bool {
        matches!(self, Self::Json | Self::Yaml | Self::YamlLine)
    }
}

pub fn from_variable(settings: Settings, name: &str, findings: &mut Vec<Finding>) -> Selector {
    let variable = &settings.profile.variables[name];
    let form = settings.pick(&variable.form).copied().unwrap_or(Form::Text);
    let own_variable = Some(SelectorVariable { name: name.into(), syntax: form.syntax(), side_effect: None });
    let Some(setting) = settings.get(name) else { return Selector { own_variable, ..Selector::default() } };
    let mut fallbacks = settings.pick(&variable.fallbacks).into_iter().flatten();
    if !fallbacks.any(|fallback| **fallback == *setting.name) {
        return parse(&setting, form, findings);
    }
    // A mapping that falls back on a string gets it split into pairs.
    let form = if form.syntax() == Syntax::Mapping { Form::Pairs } else { form };
    let side_effect =
        settings.profile.variables.get(&*setting.name).and_then(|shared| settings.pick(&shared.side_effect)).cloned();
    let shared_variable = Some(SelectorVariable { name: setting.name.clone(), syntax: Syntax::Pairs, side_effect });
    Selector { own_variable, shared_variable, ..parse(&setting, form, findings) }
}

pub fn parse(setting: &Setting, form: Form, findings: &mut Vec<Finding>) -> Selector {
    let own_variable = Some(SelectorVariable { name: setting.name.clone(), syntax: form.syntax(), side_effect: None });
    let Some(parsed) = labels_in(&setting.value, form) else {
        findings.push(wrong_type(setting, form));
        return Selector { own_variable, ..Selector::unknown(Unknown::reported()) };
    };
    if form == Form::OnePair && parsed.labels.len() != 1 && parsed.more_labels.is_none() {
        findings.push(not_one_pair(setting, parsed.labels.len()));
        return Selector { own_variable, ..Selector::unknown(Unknown::reported()) };
    }
    findings.extend(parsed.faults.first().map(|fault| malformed(setting, form, fault)));
    let term = |label: Label| Term {
        rejected: pair_fault(&label.key, label.value.text().unwrap_or("")).is_some()
            || (form.takes_only_strings() && !parsed.faults.is_empty()),
        variable: Some(setting.name.clone()),
        set_at: setting.name_span(),
        label,
    };
    let via = setting.via.iter().map(|definition| definition.span()).collect();
    Selector {
        terms: parsed.labels.into_iter().map(term).collect(),
        more_terms: parsed.more_labels,
        own_variable,
        shared_variable: None,
        via,
    }
}

/// None if the value has a type that the form cannot take.
fn labels_in(value: &Value, form: Form) -> Option<Parsed> {
    let value = match form {
        Form::Templated | Form::List => literal::revive(value),
        Form::Yaml | Form::YamlLine => as_rendered(value, form == Form::YamlLine),
        _ => value.clone(),
    };
    let looks_like_mapping = value.as_str().is_some_and(|text| text.starts_with(['{', '[']));
    match (&value.data, form) {
        (Data::Null, Form::Text | Form::List | Form::Json | Form::Templated | Form::Yaml | Form::YamlLine) => {
            Some(Parsed::default())
        }
        (Data::Unknown(_), Form::Text | Form::Pairs | Form::List) | (Data::List(_), Form::List) => {
            Some(Parsed::pairs(&value, true))
        }
        (Data::Unknown(why), _) => Some(Parsed { more_labels: Some(why.clone()), ..Parsed::default() }),
        (Data::Text(_) | Data::Unsafe(_), Form::Text | Form::Pairs | Form::List) if !looks_like_mapping => {
            Some(Parsed::pairs(&value, form != Form::Pairs))
        }
        (Data::Text(text), Form::Mapping | Form::Templated) if text.is_empty() => Some(Parsed::default()),
        (Data::Map(map), _) if form.syntax() == Syntax::Mapping => {
            let mut parsed = Parsed::mapping(map);
            let is_not_text = |value: &Value| value.as_str().is_none() && value.known().is_ok();
            let untyped = map.entries().find(|entry| form.takes_only_strings() && is_not_text(&entry.value));
            parsed.faults.extend(untyped.map(|entry| Fault { span: entry.span(), why: UNQUOTED }));
            Some(parsed)
        }
        _ => None,
    }
}

/// What the API server gets of a value that a template puts into a manifest, where null is an empty label value.
fn as_rendered(value: &Value, is_line: bool) -> Value {
    let parsed = |text: &str| {
        let mut scratch = Sources::default();
        let file = scratch.add(SourceFile::new("", text.as_bytes(), FileKind::Flag));
        yaml::parse(&scratch, file).ok().map(|parsed| parsed.attributed_to(value))
    };
    let value = match value.as_str() {
        Some(line) if is_line => parsed(line).unwrap_or_else(|| value.clone()),
        _ => value.clone(),
    };
    if !value.is_truthy() {
        return value.with(Data::Null);
    }
    value.map_parts(&mut |part| if part.is_null() { part.with(Data::Text("".into())) } else { part.clone() })
}

fn rewritten(setting: &Setting, form: Form) -> String {
    match (Label::intended(&setting.value), form.syntax()) {
        (Some(labels), _) if form == Form::YamlLine && labels.len() == 1 => {
            format!(r#"write it as "{}: '{}'""#, labels[0].shown_key(), labels[0].shown_value().unwrap_or_default())
        }
        (Some(labels), syntax) => format!("write it as {}", syntax.write(&labels)),
        (None, Syntax::Pairs) => "write it as key=value, with commas between terms".to_owned(),
        (None, Syntax::Mapping) => r#"write it as {"key": "value"}"#.to_owned(),
    }
}

fn rewriting(setting: &Setting, form: Form) -> Option<Suggestion> {
    let labels = Label::intended(&setting.value)?;
    let text = match &labels[..] {
        [only] if form == Form::YamlLine => format!("{}: '{}'", only.key, only.value.text()?),
        _ => form.syntax().write(&labels),
    };
    Change::whole(&text).at(setting.own_value_span())
}

fn wrong_type(setting: &Setting, form: Form) -> Finding {
    let value = &setting.value;
    let needed = match form.syntax() {
        Syntax::Pairs => "a string of key=value terms",
        Syntax::Mapping if form == Form::YamlLine => "a line of YAML that holds `key: value`",
        Syntax::Mapping => "a mapping",
    };
    let is_flag =
        setting.is_extra && form != Form::YamlLine && form.syntax() == Syntax::Mapping && value.as_str().is_some();
    let in_braces = value.as_str().is_some_and(|text| text.starts_with('{'));
    let (label, advice) = match (&value.data, form.syntax()) {
        (Data::Set(_), _) => ("braces with no colon make a set".to_owned(), ""),
        (_, Syntax::Pairs) if in_braces => ("this is written like a mapping".to_owned(), ""),
        (_, Syntax::Mapping) if in_braces && !value.python_str().contains(['"', '\'']) => (
            "with no quotes inside, Ansible keeps this a string".to_owned(),
            "; on a host line, put single quotes around that",
        ),
        (_, Syntax::Mapping) if in_braces => {
            ("Ansible keeps this a string".to_owned(), ", with quotes on each value and none around the whole")
        }
        _ if form == Form::YamlLine => ("as YAML, this is not a mapping".to_owned(), ""),
        _ => (format!("this is {}", value.type_name()), ""),
    };
    let message = if form == Form::YamlLine || (in_braces && form.syntax() == Syntax::Pairs) {
        format!("`{}` must be {needed}", setting.name)
    } else {
        format!("`{}` is malformed: it must be {needed}, not {}", setting.name, value.type_name())
    };
    Finding::error(Rule::MalformedSelector, message)
        .at(value.span.or(setting.span()), label)
        .anchored(setting.name_span())
        .concerning(setting.subject())
        .at(setting.span().filter(|whole| !value.span.is_some_and(|part| whole.contains(part))), "it is used here")
        .note("the playbook would stop when it first uses the value")
        .suggest(rewriting(setting, form))
        .help(if is_flag {
            format!(
                r#"-e name=value always gives a string, so pass JSON: -e '{{"{}": {{"key": "value"}}}}'"#,
                setting.name
            )
        } else {
            rewritten(setting, form) + advice
        })
}

fn not_one_pair(setting: &Setting, pairs: usize) -> Finding {
    let finding = Finding::error(Rule::InstallerCheck, format!("`{}` must have exactly one pair", setting.name))
        .at(setting.span(), format!("this has {pairs}"))
        .concerning(setting.subject())
        .help("keep one pair; the installer puts that label on the nodes itself");
    if pairs > 1 { finding.stops_at("Only one Fluentd nodeselector key pair should be provided") } else { finding }
}

fn malformed(setting: &Setting, form: Form, fault: &Fault) -> Finding {
    setting
        .malformed(Rule::MalformedSelector, fault.span, fault.why)
        .note("the installer or the API server would refuse it")
        .suggest(if fault.why == UNQUOTED { Change::Quote.at(fault.span) } else { rewriting(setting, form) })
        .help(rewritten(setting, form))
}
