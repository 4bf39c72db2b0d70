//! A field of an object, read with the API server's strictness.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::model::wording::{joined, listed};
use crate::model::{Amount, Change, Finding, Label, Labels, Named, Quantity, Rule, Subject, Syntax, pair_fault};
use crate::source::secrets::without_run_on;
use crate::source::{Data, Span, Text, Unknown, Value, spelling};

/// What is wrong with one object.
#[derive(Default)]
pub struct Faults {
    pub errors: RefCell<Vec<Finding>>,
    /// A value that something has yet to fill in.
    pub placeholder: RefCell<Option<Arc<Unknown>>>,
}

/// A null field counts as absent, and every part of an absent field is absent.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    name: &'a str,
    value: Option<&'a Value>,
    /// The key and the value; of the nearest field that exists, if this one does not.
    span: Option<Span>,
    faults: &'a Faults,
}

impl<'a> Field<'a> {
    pub fn root(value: &'a Value, faults: &'a Faults) -> Self {
        Self { name: "", value: Some(value), span: value.span, faults }
    }

    /// For a value that is not written in an object, such as an installer's variable.
    pub fn called(name: &'a str, value: &'a Value, faults: &'a Faults) -> Self {
        Self { name, ..Self::root(value, faults) }
    }

    pub fn exists(self) -> bool {
        self.value.is_some()
    }

    pub fn span(self) -> Option<Span> {
        self.value.and(self.span)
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

    fn refuse_with(self, problem: &str, help: Option<String>, change: Option<Change>) {
        if self.value.is_some_and(Value::is_placeholder) {
            let why = Unknown::new(format!("`{}` is a placeholder", without_run_on(self.name)), self.span)
                .remedy("check the manifest as it is rendered");
            self.faults.placeholder.borrow_mut().get_or_insert(Arc::new(why));
            return;
        }
        let finding = Finding::error(Rule::InvalidObject, format!("`{}` {problem}", without_run_on(self.name)))
            .concerning(Subject::Field(self.name.into()))
            .at(self.span, "the API server would refuse this");
        let suggestion = change.and_then(|change| match change {
            Change::Whole(_) => change.at(self.value?.span),
            _ => change.at(self.span),
        });
        self.faults.errors.borrow_mut().push(finding.helps(help).suggest(suggestion));
    }

    fn wrong_type(self, wanted: &str, help: Option<&str>) {
        let change = match (wanted, self.value.map(|value| &value.data)) {
            ("a string", Some(Data::Bool(_) | Data::Int(_) | Data::Float(_))) => Some(Change::Quote),
            ("a whole number" | "true or false", Some(Data::Text(_))) => Some(Change::Unquote),
            ("a mapping", Some(Data::Text(_))) if self.name == "nodeSelector" => {
                self.value.and_then(Label::intended).map(|labels| Change::Whole(vec![Syntax::Mapping.write(&labels)]))
            }
            _ => None,
        };
        let problem = format!("must be {wanted}, not {}", self.value.map_or("", Value::type_name));
        self.refuse_with(&problem, help.map(String::from), change);
    }

    pub fn required(self) -> Self {
        if !self.exists() {
            self.refuse("is required here", None);
        }
        self
    }

    fn as_map(self) -> Option<&'a crate::source::Map> {
        let map = self.value?.as_map();
        if map.is_none() {
            self.wrong_type("a mapping", self.value?.as_list().map(|_| "remove the leading `-`"));
        }
        map
    }

    pub fn get(self, name: &'a str) -> Self {
        match self.as_map().and_then(|map| map.entry(name)).filter(|entry| !entry.value.is_null()) {
            Some(entry) => Self { name, value: Some(&entry.value), span: entry.span(), ..self },
            None => Self { name, value: None, ..self },
        }
    }

    /// Each key, with its field. Here a null value exists, as an empty string does.
    pub fn entries(self) -> impl Iterator<Item = (Text, Self)> {
        let entries = self.as_map().into_iter().flat_map(|map| map.entries());
        entries.map(move |entry| {
            (
                entry.key.as_key(),
                Self {
                    name: entry.key.as_str().unwrap_or(self.name),
                    value: Some(&entry.value),
                    span: entry.span(),
                    ..self
                },
            )
        })
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        let items = self.value.and_then(Value::as_list);
        if self.exists() && items.is_none() {
            self.wrong_type("a list", Some("start each item with `-`"));
        }
        items.into_iter().flatten().map(move |item| Self { value: Some(item), span: item.span, ..self })
    }

    /// The items of a list, or a lone value.
    pub fn each(self) -> impl Iterator<Item = Self> {
        let is_list = self.value.is_none_or(|value| value.as_list().is_some());
        is_list.then(|| self.items()).into_iter().flatten().chain((!is_list).then_some(self))
    }

    /// Refuses a key that is a slip of a known one, or, if `is_closed`, any other.
    pub fn known_keys(self, known: &[&'a str], is_closed: bool) -> Self {
        for (key, field) in self.entries().filter(|(key, _)| !known.contains(&&**key)) {
            // Its value may be anything, so only the key is pointed at.
            let field = Self { span: self.as_map().and_then(|map| map.entry(&key)?.key.span).or(field.span), ..field };
            match known.iter().find(|known| spelling::is_near(known, &key)) {
                Some(meant) => {
                    let change = (!self.get(meant).exists()).then(|| Change::key(&key, meant));
                    field.refuse_with("is not a field here", Some(format!("did you mean `{meant}`?")), change)
                }
                None if is_closed => field.refuse(
                    "is not a field here",
                    format!("the fields are {}; check the indentation", listed(known, 10)),
                ),
                None => {}
            }
        }
        self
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
            Data::Map(_) | Data::List(_) => self.wrong_type("a string", None),
            _ => self.wrong_type("a string", Some("put quotes around it")),
        }
        None
    }

    /// Text, unless it is empty.
    pub fn word(self) -> Option<Text> {
        self.text().filter(|text| !text.is_empty())
    }

    pub fn is(self, text: &str) -> bool {
        self.value.and_then(Value::as_str) == Some(text)
    }

    pub fn named(self) -> Option<Named> {
        Some(Named { name: self.text()?, span: self.span })
    }

    pub fn flag(self) -> bool {
        let flag = self.value.and_then(|value| if let Data::Bool(flag) = value.data { Some(flag) } else { None });
        if self.exists() && flag.is_none() {
            self.wrong_type("true or false", None);
        }
        flag.unwrap_or(false)
    }

    pub fn integer(self, range: RangeInclusive<i64>) -> Option<i64> {
        let number = match self.value?.data {
            Data::Int(number) => i64::try_from(number).ok(),
            Data::Float(number) if number.fract() == 0.0 => Some(number as i64),
            _ => {
                self.wrong_type("a whole number", self.value?.as_str().map(|_| "write it without quotes"));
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
        let choice = choices.iter().find(|(name, _)| **name == *text).map(|&(_, choice)| choice);
        if choice.is_none() {
            let names = || choices.iter().map(|(name, _)| *name);
            let near: Vec<_> = names().filter(|name| spelling::is_near(name, &text)).collect();
            let help = near.first().map(|name| format!("did you mean `{name}`?"));
            let change = (near.len() == 1).then(|| Change::value(&text, near[0]));
            self.refuse_with(&format!("must be one of {}", joined(names(), ", ")), help, change);
        }
        choice
    }

    pub fn quantity(self) -> Option<Quantity> {
        let quantity =
            if self.value?.is_null() { Some(Quantity::default()) } else { self.value?.python_str().parse().ok() };
        if quantity.is_none() {
            self.refuse(
                "is not a quantity",
                "write a number that is not negative, then m, k, M, G, Ki, Mi, Gi or Ti, as in 500m or 2Gi".to_owned(),
            );
        }
        quantity
    }

    pub fn amounts(self) -> Vec<Amount> {
        self.entries()
            .filter_map(|(resource, field)| {
                Some(Amount {
                    resource: without_run_on(&resource).into(),
                    quantity: field.quantity()?,
                    span: field.span,
                })
            })
            .collect()
    }

    /// The value of a label with this key.
    pub fn label_value(self, key: &str) -> Option<Text> {
        let value = self.text()?;
        match pair_fault(key, &value) {
            Some(fault) => self.refuse(&format!("is not a valid label: {fault}"), None),
            None => return Some(value),
        }
        None
    }

    pub fn label_key(self) -> Option<Text> {
        let key = self.required().text()?;
        pair_fault(&key, "").iter().for_each(|fault| self.refuse(&format!("is not a valid key: {fault}"), None));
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
