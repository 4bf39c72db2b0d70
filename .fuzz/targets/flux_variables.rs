#![no_main]

use nodefit::readers::{Document, Sources, Variables, substitution};
use nodefit_fuzz::{assert_located, assert_parts_quotable, parse};

const SUBSTITUTE: &str = "a: fast-disk\nb: größe\nc: ''\nd: '[1, {e: f}]'";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut sources = Sources::default();
    let mut variables = Variables::default();
    variables.add_own(parse(&mut sources, SUBSTITUTE, "").as_ref());
    let Some(object) = parse(&mut sources, "kind: ConfigMap\ndata: {key: INPUT}", text) else { return };
    let mut document = Document::of(object);
    match substitution::fill_in(&sources, &mut document, &variables) {
        Ok(()) => assert_parts_quotable(&sources, &document.value),
        Err(failure) => assert_located(&sources, &failure.into()),
    }
});
