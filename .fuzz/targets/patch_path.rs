#![no_main]

use nodefit::readers::{Sources, patch};
use nodefit_fuzz::{DEPLOYMENT, assert_parts_quotable, parse, transform};

const OPERATIONS: &str = "
- {op: add, path: INPUT, value: {a: b}}
- {op: replace, path: INPUT, value: [a]}
- {op: copy, from: INPUT, path: /metadata/annotations}
- {op: move, from: /metadata/labels, path: INPUT}
- {op: remove, path: INPUT}
";
const REPLACEMENTS: &str = "
replacements:
- source: {kind: Deployment, fieldPath: metadata.name}
  targets: [{select: {kind: Deployment}, fieldPaths: [INPUT], options: {create: true}}]
- source: {kind: Deployment, fieldPath: INPUT}
  targets: [{select: {kind: Deployment}, fieldPaths: [metadata.labels.app]}]
";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut sources = Sources::default();
    let deployment = parse(&mut sources, DEPLOYMENT, "").unwrap();
    let Some(operations) = parse(&mut sources, OPERATIONS, text) else { return };
    for operation in operations.as_list().unwrap() {
        patch::objection(&deployment, operation);
        // An installer's patch is applied whatever the objection.
        assert_parts_quotable(&sources, &patch::operate(&deployment, operation));
    }
    transform(REPLACEMENTS, text);
});
