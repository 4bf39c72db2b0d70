//! What the targets share.

use nodefit::readers::{
    Document, FileId, FileKind, Kustomize, Problem, Rendered, SourceFile, Sources, Span, Value, yaml,
};

pub fn one_file(bytes: &[u8]) -> (Sources, FileId) {
    let mut sources = Sources::default();
    let file = sources.add(SourceFile::new("input", bytes, FileKind::Plain));
    (sources, file)
}

/// A diagnostic quotes the text at a span, so a span must lie within its file and split no character.
pub fn assert_quotable(sources: &Sources, span: Span) {
    assert!(sources[span.file].text.get(span.range()).is_some(), "{span:?} cannot be quoted");
    sources.position(span);
}

pub fn assert_located(sources: &Sources, problem: &Problem) {
    let span = match problem {
        Problem::Refused(refusal) => Some(refusal.span),
        Problem::Failed(failure) => failure.span,
    };
    span.into_iter().for_each(|span| assert_quotable(sources, span));
}

pub fn assert_parts_quotable(sources: &Sources, value: &Value) {
    value.any(&mut |part| {
        if let Some(span) = part.span {
            assert_quotable(sources, span);
        }
        false
    });
}

pub const DEPLOYMENT: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}, annotations: {a.b/c: 'd: [e]'}}
spec:
  template:
    spec:
      nodeSelector: {disk: ssd}
      containers: [{name: app, image: 'app:1', ports: [{containerPort: 80}]}]
";

/// Parses a document in which `INPUT` stands for the input as a quoted string. None if YAML cannot hold the input.
pub fn parse(sources: &mut Sources, document: &str, input: &str) -> Option<Value> {
    let text = document.replace("INPUT", &serde_json::Value::from(input).to_string());
    let file = sources.add(SourceFile::new("input", text.as_bytes(), FileKind::Plain));
    let mut parsed = None;
    yaml::each_object(sources, file, &mut |value| parsed = Some(value.clone())).ok()?;
    parsed
}

/// Applies a kustomization's patches or replacements to the Deployment, as a post-renderer does.
pub fn transform(kustomization: &str, input: &str) {
    let mut sources = Sources::default();
    let deployment = parse(&mut sources, DEPLOYMENT, "").unwrap();
    let Some(kustomization) = parse(&mut sources, kustomization, input) else { return };
    let given = Rendered { documents: vec![Document::of(deployment)], ..Rendered::default() };
    match Kustomize::default().post_render(&mut sources, given, &kustomization) {
        Ok(rendered) => {
            for document in &rendered.documents {
                assert_parts_quotable(&sources, &document.value);
            }
            for place in rendered.omissions.findings.iter().flat_map(|finding| &finding.places) {
                assert_quotable(&sources, place.span);
            }
        }
        Err(failure) => assert_located(&sources, &failure.into()),
    }
}
