#![no_main]

use nodefit_fuzz::transform;

const PATCHES: &str = "patches: [{target: {FIELD: INPUT}, patch: '[]'}]";

libfuzzer_sys::fuzz_target!(|text: &str| {
    for field in ["labelSelector", "name"] {
        transform(&PATCHES.replace("FIELD", field), text);
    }
});
