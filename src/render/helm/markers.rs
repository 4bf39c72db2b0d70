//! Markers stand in for values, so that a render shows where each value lands.

use crate::source::{Data, Span, Value};

const FIRST_NUMBER: i128 = 7001;

pub struct Marker {
    /// The digits that the marked value has.
    pub text: String,
    /// Where the value that it replaces is written.
    pub span: Option<Span>,
}

/// Whether it is of a type that can carry a marker.
pub fn can_be_marked(value: &Value) -> bool {
    matches!(value.data, Data::Text(_) | Data::Int(_) | Data::Float(_))
}

/// A copy in which each chosen scalar has a marker of its own, of a like type. The markers are added to `markers`.
pub fn marked(value: &Value, is_chosen: &dyn Fn(&Value) -> bool, markers: &mut Vec<Marker>) -> Value {
    let mut copy = value.clone();
    for item in copy.items_mut() {
        *item = marked(item, is_chosen, markers);
    }
    for entry in value.entries() {
        copy.set(&[&entry.key.as_key()], marked(&entry.value, is_chosen, markers));
    }
    if can_be_marked(value) && is_chosen(value) {
        let number = FIRST_NUMBER + markers.len() as i128;
        copy.data = match value.as_str() {
            None => Data::Int(number),
            // A quantity keeps its unit.
            Some(text) if text.starts_with(|first: char| first.is_ascii_digit()) => {
                let unit = text.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
                Data::Text(format!("{number}{unit}").into())
            }
            Some(_) => Data::Text(format!("nf{number}").into()),
        };
        markers.push(Marker { text: number.to_string(), span: value.span });
    }
    copy
}
