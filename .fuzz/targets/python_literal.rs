#![no_main]

use nodefit::readers::{Value, literal};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let locate = |range: std::ops::Range<usize>| {
        assert!(text.get(range.clone()).is_some(), "{range:?} cannot be quoted");
        None
    };
    if let Ok(value) = literal::parse(text, &locate) {
        value.python_str();
    }
    literal::revive(&Value::text(text, None)).shown();
});
