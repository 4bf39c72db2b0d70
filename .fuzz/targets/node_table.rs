#![no_main]

use nodefit::readers::{Batch, FileKind, SourceFile, Sources};
use nodefit_fuzz::assert_quotable;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut sources = Sources::default();
    let Ok(batch) = Batch::read(&mut sources, SourceFile::new("input", bytes, FileKind::Plain), None) else { return };
    for place in batch.findings().iter().flat_map(|finding| &finding.places) {
        assert_quotable(&sources, place.span);
    }
});
