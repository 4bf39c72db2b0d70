#![no_main]

use nodefit::readers::{Flags, Phrase, Span, Value};

use nodefit_fuzz::{assert_quotable, one_file};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (sources, file) = one_file(bytes);
    let text = &sources[file].text;
    let line = Phrase::of(&sources, &Value::text(text, Span::new(file, 0..text.len())));
    for flag in Flags::parse([&line]).list {
        for part in flag.value.terms().iter().chain([&flag.value]) {
            assert_quotable(&sources, part.span(&sources).unwrap());
        }
    }
});
