#![no_main]

use nodefit::readers::{Span, limits, pattern};
use nodefit_fuzz::{assert_located, one_file};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (sources, file) = one_file(bytes);
    let text = &sources[file].text;
    match pattern::expand(text, Span::new(file, 0..text.len())) {
        Ok(hosts) => assert!(hosts.names.len() <= limits::HOSTS),
        Err(problem) => assert_located(&sources, &problem),
    }
});
