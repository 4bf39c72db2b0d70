//! A field of an object, read with the API server's strictness.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::model::wording::{joined, listed};
use crate::model::{Amount, Change, Finding, Label, Labels, Named, Quantity, Rule, Subject, Syntax, pair_fault};
use crate::source::secrets::without_run_on;
use crate::source::{Data, Map, Span, Text, Unknown, Value, spelling};

/// What is wrong with one object.
#[derive(Default)]
pub struct Faults {
    pub errors: RefCell<Vec<Finding>>,
    /// A value that something has yet to fill in, or that is unknown.
    pub placeholder: RefCell<Option<Arc<Unknown>>>,
}

/// A null field counts as absent, and every part of an absent field is absent.
///
/// Reading a field as a type that it does not have records an error in `faults`, and gives nothing.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    name: &'a str,
    value: Option<&'a Value>,
    /// The key and the value; of the nearest field that exists, if this one does not.
    span: Option<Span>,
    position: Position,
    faults: &'a Faults,
}

/// Where a field is in what holds it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Named,
    /// It has the name of its list.
    Item,
    /// What should hold it is no mapping. That has been refused, and is the only fault.
    Orphaned,
}

#[derive(Clone, Copy)]
enum Type {
    Mapping,
    List,
    String,
    Integer,
    Flag,
}

impl Type {
    fn in_words(self) -> &'static str {
        match self {
            Self::Mapping => "a mapping",
            Self::List => "a list",
            Self::String => "a string",
            Self::Integer => "a whole number",
            Self::Flag => "true or false",
        }
    }
}

impl<'a> Field<'a> {
    pub fn root(value: &'a Value, faults: &'a Faults) -> Self {
        Self { name: "", value: Some(value), span: value.span, position: Position::Named, faults }
    }

    /// For a value that is not written in an object, such as an installer's variable.
    pub fn called(name: &'a str, value: &'a Value, faults: &'a Faults) -> Self {
        Self { name, ..Self::root(value, faults) }
    }

    pub fn exists(self) -> bool {
        self.value.is_some()
    }

    pub fn span(self) -> Option<Span> {
        if self.exists() { self.span } else { None }
    }

    /// The place of the value alone, which a profile's default does not have.
    pub fn own_span(self) -> Option<Span> {
        self.value?.span
    }

    pub fn value(self) -> Option<&'a Value> {
        self.value
    }

    pub fn name(self) -> &'a str {
        self.name
    }

    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    pub fn refuse(self, problem: &str, help: impl Into<Option<String>>) {
        self.refuse_with(problem, help.into(), None);
    }

    /// The error that `refuse` would record. None if the value is not known.
    pub fn refusal(self, problem: &str, help: impl Into<Option<String>>) -> Option<Finding> {
        let faults = Faults::default();
        Field { faults: &faults, ..self }.refuse(problem, help);
        faults.errors.take().pop()
    }

    pub fn record(self, error: Finding) {
        self.faults.errors.borrow_mut().push(error);
    }

    /// Whether anything that has been read of its object was refused, or is not known.
    pub fn has_faults(self) -> bool {
        !self.faults.errors.borrow().is_empty() || self.faults.placeholder.borrow().is_some()
    }

    fn refuse_with(self, problem: &str, help: Option<String>, change: Option<Change>) {
        self.report(format!("`{}` {problem}", without_run_on(self.name)), help, change);
    }

    fn record_if_unknown(self) -> bool {
        let Some(Err(why)) = self.value.map(Value::known) else { return false };
        self.faults.placeholder.borrow_mut().get_or_insert(why);
        true
    }

    fn report(self, message: String, help: Option<String>, change: Option<Change>) {
        if self.position == Position::Orphaned || self.record_if_unknown() {
            return;
        }
        if self.value.is_some_and(Value::is_placeholder) {
            let why = Unknown::new(format!("`{}` is a placeholder", without_run_on(self.name)), self.span)
                .remedy("check the manifest as it is rendered");
            self.faults.placeholder.borrow_mut().get_or_insert(Arc::new(why));
            return;
        }
        let finding = Finding::error(Rule::InvalidObject, message)
            .concerning(Subject::Field(self.name.into()))
            .at(self.span, "the API server would refuse this");
        let suggestion = change.and_then(|change| match change {
            Change::Whole(_) => change.at(self.value?.span),
            _ => change.at(self.span),
        });
        self.faults.errors.borrow_mut().push(finding.helps(help).suggest(suggestion));
    }

    fn wrong_type(self, wanted: Type, help: Option<&str>) {
        let Some(value) = self.value else { return };
        let change = match (wanted, &value.data) {
            (Type::String, Data::Bool(_) | Data::Int(_) | Data::Float(_)) => Some(Change::Quote),
            (Type::Integer | Type::Flag, Data::Text(_)) => Some(Change::Unquote),
            (Type::Mapping, Data::Text(_)) if self.name == "nodeSelector" => {
                Label::intended(value).map(|labels| Change::Whole(vec![Syntax::Mapping.write(&labels)]))
            }
            _ => None,
        };
        let item = if self.position == Position::Item { "an item of " } else { "" };
        let name = without_run_on(self.name);
        let message = format!("{item}`{name}` must be {}, not {}", wanted.in_words(), value.type_name());
        self.report(message, help.map(String::from), change);
    }

    pub fn required(self) -> Self {
        if !self.exists() {
            self.refuse("is required here", None);
        }
        self
    }

    fn as_map(self) -> Option<&'a Map> {
        let value = self.value?;
        let map = value.as_map();
        if map.is_none() {
            let help = if value.as_list().is_some() { Some("remove the leading `-`") } else { None };
            self.wrong_type(Type::Mapping, help);
        }
        map
    }

    pub fn get(self, name: &'a str) -> Self {
        let Some(map) = self.as_map() else {
            let position = if self.exists() { Position::Orphaned } else { self.position };
            return Self { name, value: None, position, ..self };
        };
        match map.entry(name).filter(|entry| !entry.value.is_null()) {
            Some(entry) => Self { name, ..self.part(&entry.value, entry.span(), Position::Named) },
            None => Self { name, value: None, position: Position::Named, ..self },
        }
    }

    fn part(self, value: &'a Value, span: Option<Span>, position: Position) -> Self {
        Self { value: Some(value), span, position, ..self }
    }

    /// Each key, with its field. Here a null value exists, as an empty string does.
    pub fn entries(self) -> impl Iterator<Item = (Text, Self)> {
        let entries = self.as_map().into_iter().flat_map(|map| map.entries());
        entries.map(move |entry| {
            let name = entry.key.as_str().unwrap_or(self.name);
            (entry.key.as_key(), Self { name, ..self.part(&entry.value, entry.span(), Position::Named) })
        })
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        let items = self.value.and_then(Value::as_list);
        if self.exists() && items.is_none() {
            self.wrong_type(Type::List, Some("start each item with `-`"));
        }
        items.into_iter().flatten().map(move |item| self.part(item, item.span, Position::Item))
    }

    /// The items of a list, or a lone value.
    pub fn one_or_many(self) -> Vec<Self> {
        match self.value {
            Some(value) if value.as_list().is_none() => vec![self],
            _ => self.items().collect(),
        }
    }

    /// Refuses every key but the known ones.
    pub fn only_keys(self, known: &[&'a str]) -> Self {
        for (key, field) in self.other_keys(known) {
            if !self.refuse_if_misspelt(&key, field, known) {
                let help = format!("the fields are {}; check the indentation", listed(known, 10));
                field.refuse("is not a field here", help);
            }
        }
        self
    }

    /// Refuses a key that is a misspelling of a known one, and lets any other pass.
    pub fn check_spelling(self, known: &[&'a str]) -> Self {
        for (key, field) in self.other_keys(known) {
            self.refuse_if_misspelt(&key, field, known);
        }
        self
    }

    /// The entries whose keys are not known. Their values may be anything, so each points at its key alone.
    fn other_keys(self, known: &[&str]) -> impl Iterator<Item = (Text, Self)> {
        self.entries().filter(|(key, _)| !known.contains(&&**key)).map(move |(key, field)| {
            let key_at = self.as_map().and_then(|map| map.entry(&key)?.key.span);
            (key, Self { span: key_at.or(field.span), ..field })
        })
    }

    /// Whether `field`, which is this mapping's under `key`, has been refused.
    fn refuse_if_misspelt(self, key: &str, field: Self, known: &[&'a str]) -> bool {
        let Some(meant) = known.iter().find(|known| spelling::is_near(known, key)) else { return false };
        let change = if self.get(meant).exists() { None } else { Some(Change::key(key, meant)) };
        field.refuse_with("is not a field here", Some(format!("did you mean `{meant}`?")), change);
        true
    }

    /// A name or a word.
    pub fn text(self) -> Option<Text> {
        let text = self.prose()?;
        Some(if text.contains(char::is_whitespace) { without_run_on(&text).into() } else { text })
    }

    /// Text that may hold blanks.
    pub fn prose(self) -> Option<Text> {
        match &self.value?.data {
            Data::Text(text) | Data::Unsafe(text) => return Some(text.clone()),
            Data::Null => return Some("".into()),
            Data::Map(_) | Data::List(_) => self.wrong_type(Type::String, None),
            _ => self.wrong_type(Type::String, Some("put quotes around it")),
        }
        None
    }

    /// Text, unless it is empty.
    pub fn word(self) -> Option<Text> {
        self.text().filter(|text| !text.is_empty())
    }

    /// The same, but a placeholder is unknown.
    pub fn settled_word(self) -> Option<Text> {
        if self.value?.is_placeholder() {
            self.refuse("is a placeholder", None);
            return None;
        }
        self.word()
    }

    pub fn is(self, text: &str) -> bool {
        !self.record_if_unknown() && self.value.and_then(Value::as_str) == Some(text)
    }

    pub fn named(self) -> Option<Named> {
        Some(Named { name: self.text()?, span: self.span })
    }

    pub fn flag(self) -> bool {
        let Some(value) = self.value else { return false };
        let Data::Bool(flag) = value.data else {
            self.wrong_type(Type::Flag, None);
            return false;
        };
        flag
    }

    pub fn integer(self, range: RangeInclusive<i64>) -> Option<i64> {
        let value = self.value?;
        let number = match value.data {
            Data::Int(number) => i64::try_from(number).ok(),
            Data::Float(number) if number.fract() == 0.0 => Some(number as i64),
            _ => {
                let help = if value.as_str().is_some() { Some("write it without quotes") } else { None };
                self.wrong_type(Type::Integer, help);
                return None;
            }
        };
        let number = number.filter(|number| range.contains(number));
        if number.is_none() {
            self.refuse(&format!("must be from {} to {}", range.start(), range.end()), None);
        }
        number
    }

    pub fn count(self, least: i64) -> Option<usize> {
        self.integer(least..=i32::MAX.into()).map(|number| number as usize)
    }

    /// A count, or a percentage of `whole`, as an exact fraction.
    pub fn share_of(self, whole: usize) -> Option<f64> {
        match self.value?.as_str().and_then(|text| text.strip_suffix('%')?.parse::<u32>().ok()) {
            Some(percent) => Some(f64::from(percent) * whole as f64 / 100.0),
            None => self.count(0).map(|count| count as f64),
        }
    }

    pub fn one_of<T: Copy>(self, choices: &[(&str, T)]) -> Option<T> {
        let text = self.word()?;
        if let Some(&(_, choice)) = choices.iter().find(|(name, _)| **name == *text) {
            return Some(choice);
        }
        let names = || choices.iter().map(|(name, _)| *name);
        let near: Vec<_> = names().filter(|name| spelling::is_near(name, &text)).collect();
        let help = near.first().map(|name| format!("did you mean `{name}`?"));
        let change = if let [only] = near[..] { Some(Change::value(&text, only)) } else { None };
        self.refuse_with(&format!("must be one of {}", joined(names(), ", ")), help, change);
        None
    }

    /// As `one_of`, where the word itself is wanted.
    pub fn one_of_words<const N: usize>(self, words: [&'static str; N]) -> Option<&'static str> {
        self.one_of(&words.map(|word| (word, word)))
    }

    pub fn quantity(self) -> Option<Quantity> {
        let value = self.value?;
        if value.is_null() {
            return Some(Quantity::default());
        }
        let quantity = value.python_str().parse().ok();
        if quantity.is_none() {
            let help = "write a number that is not negative, then m, k, M, G, Ki, Mi, Gi or Ti, as in 500m or 2Gi";
            self.refuse("is not a quantity", help.to_owned());
        }
        quantity
    }

    pub fn amounts(self) -> Vec<Amount> {
        let mut amounts = Vec::new();
        for (resource, field) in self.entries() {
            if let Some(quantity) = field.quantity() {
                amounts.push(Amount { resource: without_run_on(&resource).into(), quantity, span: field.span });
            }
        }
        amounts
    }

    /// The value of a label with this key.
    pub fn label_value(self, key: &str) -> Option<Text> {
        let value = self.text()?;
        if let Some(fault) = pair_fault(key, &value) {
            self.refuse(&format!("is not a valid label: {fault}"), None);
            return None;
        }
        Some(value)
    }

    pub fn label_key(self) -> Option<Text> {
        let key = self.required().text()?;
        if let Some(fault) = pair_fault(&key, "") {
            self.refuse(&format!("is not a valid key: {fault}"), None);
        }
        Some(key)
    }

    /// Each valid label, with where it is written.
    pub fn located_labels(self) -> impl Iterator<Item = (Text, Text, Option<Span>)> {
        self.entries().filter_map(|(key, field)| field.label_value(&key).map(|value| (key, value, field.span)))
    }

    pub fn labels(self) -> Labels {
        let mut labels: Labels = self.located_labels().map(|(key, value, _)| (key, value)).collect();
        labels.sort();
        labels
    }
}
