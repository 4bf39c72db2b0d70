//! Labels out of the values that users write them in.

use std::sync::Arc;

use crate::model::{Label, LabelValue, pair_fault};
use crate::source::{Data, Map, Span, Unknown, Value};

/// Something that is not a valid label.
#[derive(Debug)]
pub struct Fault {
    pub span: Option<Span>,
    pub why: &'static str,
}

#[derive(Debug, Default)]
pub struct Parsed {
    /// Invalid ones too, where a key and a value can be made out.
    pub labels: Vec<Label>,
    /// Why there may be further labels.
    pub more_labels: Option<Arc<Unknown>>,
    pub faults: Vec<Fault>,
}

impl Parsed {
    /// Values become text as Python writes them: `True`, `None`.
    pub fn mapping(map: &Map) -> Self {
        let mut parsed = Self::default();
        for entry in map.entries() {
            let value = entry
                .value
                .known()
                .map_or_else(LabelValue::Unknown, |value| LabelValue::Known(value.python_str().into()));
            let key = entry.key.python_str();
            if key.contains("{{") {
                parsed.more_labels = Some(Arc::new(Unknown::new(
                    "a label's key is a template, which Ansible may or may not fill in",
                    entry.key.span,
                )));
            } else {
                parsed.push(&key, value, entry.span(), entry.key.secret || entry.value.any(&mut |part| part.secret));
            }
        }
        parsed
    }

    /// `key=value,key=value`, or a list of such.
    pub fn pairs(value: &Value, trims: bool) -> Self {
        let mut parsed = Self::default();
        for item in value.items_or_itself() {
            match (&item.data, item.as_str()) {
                (Data::Unknown(why), _) => parsed.add_unknown(item, why, trims),
                (_, Some(text)) => parsed.add_pairs(text, item, trims),
                _ => parsed.fault(item.span, "this must be a string of the form key=value"),
            }
        }
        parsed
    }

    /// Of `a=b,zone={{ unknown }}`, all but the last value is known.
    fn add_unknown(&mut self, item: &Value, why: &Arc<Unknown>, trims: bool) {
        let (whole, last) = why.prefix.rsplit_once(',').unwrap_or(("", &why.prefix));
        self.add_pairs(whole, item, trims);
        match last.split_once('=') {
            Some((key, _)) if why.is_last_value => {
                self.push(key.trim(), LabelValue::Unknown(why.clone()), item.span, item.secret)
            }
            _ => self.more_labels = Some(why.clone()),
        }
    }

    fn add_pairs(&mut self, text: &str, item: &Value, trims: bool) {
        let clean = |part| if trims { str::trim(part) } else { part };
        for term in text.split(',').filter(|term| !text.is_empty() && (!trims || !term.trim().is_empty())) {
            match term.split_once('=') {
                Some((key, value)) if !value.contains('=') => {
                    self.push(clean(key), LabelValue::Known(clean(value).into()), item.span, item.secret);
                }
                _ => self.fault(item.span, "each term needs exactly one `=`, and a comma before the next"),
            }
        }
    }

    fn push(&mut self, key: &str, value: LabelValue, span: Option<Span>, secret: bool) {
        let why = match value.text().unwrap_or("") {
            text if text.contains(" #") => Some("the comment is part of the value here"),
            _ if key.ends_with('!') => Some("a node selector can only ask for equality"),
            text => pair_fault(key, text),
        };
        self.faults.extend(why.map(|why| Fault { span, why }));
        self.labels.retain(|label| &*label.key != key);
        self.labels.push(Label { span, secret, ..Label::new(key, value) });
    }

    pub fn fault(&mut self, span: Option<Span>, why: &'static str) {
        self.faults.push(Fault { span, why });
        self.more_labels = Some(Unknown::reported());
    }
}
