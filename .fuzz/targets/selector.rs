#![no_main]

use nodefit::readers::{Label, Parsed, Syntax, Value, literal};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let value = literal::parse(text, &|_| None).unwrap_or_else(|_| Value::text(text, None));
    value.as_map().map(Parsed::mapping);
    Parsed::pairs(&value, true);
    Parsed::pairs(&value, false);
    // What a diagnostic offers in place of a malformed selector must be well formed.
    if let Some(labels) = Label::intended(&value) {
        let offered = Syntax::Pairs.write(&labels);
        assert!(Parsed::pairs(&Value::text(&offered, None), false).faults.is_empty(), "{offered}");
    }
});
