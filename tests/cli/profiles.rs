//! Users' own operator profiles.

use std::fs;

use crate::support::*;

/// The first example of the manual.
fn example() -> String {
    let page = fs::read_to_string(repository().join("docs/operator-profiles.md")).unwrap();
    page.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap().to_owned()
}

fn run(profile: &str, spec: &str) -> Run {
    let app = resource("cache.example.com/v1", "Cache", spec)
        + &object("v1", "Secret", "{name: s}", "stringData: {a: hunter2}");
    let project = Project::new().file("cache.yaml", profile).file("all.yaml", app + &workers());
    project.run(&["check", "all.yaml", "--profile", "cache.yaml", "--format", "json"])
}

#[test]
fn the_manuals_example_works() {
    Report::of(run(&example(), "size: 2\ndisk: 1Gi")).is_clean();
    assert_eq!(Report::of(run(&example(), "disk: 1Gi")).counts(), ["StatefulSet/default/x-server 2/3"]);
}

#[test]
fn a_mistake_is_status_2_at_its_line() {
    let cases = [
        ("format: 1", "format: 2", ":1:9: this nodefit reads profiles of format 1"),
        ("1.4.0", "1.4", ":4:19: this must be a version"),
        ("size: number", "size: integer", ":9:18: a field's type is one of"),
        ("replicas:", "replica:", ":14:9: `replica` is not a key here; did you mean `replicas`?"),
        (
            "$given: [$spec.size",
            "$givn: [$spec.size",
            ":14:20: `$givn` is not an operation here; did you mean `$given`?",
        ),
        ("$spec.size,", "$spek.size,", ":14:29: `spek` is not a name here; did you mean `spec`?"),
        ("${name}-", "${name-", ":13:15: a `${` is not closed"),
        ("nodeSelector:", "nodeSelecter:", ":17:11: `nodeSelecter` is not a key here"),
        ("then:", "than:", ":20:35: `than` is not a key here"),
        ("kind: Cache", "kind: [Cache", "invalid YAML"),
    ];
    for (right, wrong, message) in cases {
        let run = run(&example().replace(right, wrong), "{}");
        assert!(
            run.status == 2 && run.err.contains("cache.yaml:") && run.err.contains(message),
            "{wrong}: {}",
            run.err
        );
    }
}

#[test]
fn a_profile_cannot_read_a_secret_or_work_for_ever() {
    let peeking =
        example().replace("    workloads:", "    let: {found: {$find: [Secret, $namespace, s]}}\n    workloads:");
    let report = Report::of(run(&peeking.replace("${name}-server", "${found.0.stringData.a}"), "size: 1"));
    assert_eq!(report.ids(), ["StatefulSet/default/x"]);

    let endless = "    let: {a: {$each: {$range: 99999}, as: i, make: {$range: 99999}}}\n    workloads:";
    let run = run(&example().replace("    workloads:", endless), "{}");
    assert!(run.status == 2 && run.err.contains("limit of 1000000 steps"), "{}", run.err);
}

#[test]
fn the_schema_accepts_every_built_in_profile_and_refuses_a_slip() {
    let (mut schemas, path) = (boon::Schemas::new(), repository().join("schemas/operator-profile.schema.json"));
    let schema = boon::Compiler::new().compile(path.to_str().unwrap(), &mut schemas).unwrap();
    let check = |text: &str| {
        let mut yaml: serde_yaml::Value = serde_yaml::from_str(text).unwrap();
        yaml.apply_merge().unwrap();
        schemas.validate(&serde_json::to_value(yaml).unwrap(), schema).map_err(|error| format!("{error:#}"))
    };
    for entry in fs::read_dir(repository().join("schemas/operators")).unwrap() {
        assert_eq!(check(&fs::read_to_string(entry.unwrap().path()).unwrap()), Ok(()));
    }
    assert_eq!(check(&example()), Ok(()));
    assert!(check(&example().replace("replicas:", "replica:")).is_err());
}

#[test]
fn a_profile_of_format_1_opens() {
    let report = Report::of(run(include_str!("fixtures/profile-format-1.yaml"), "tiers: [hot, warm, cold]"));
    let counts = ["hot 2/2", "warm 2/2", "cold 0/2"].map(|count| format!("StatefulSet/default/x-{count}"));
    assert_eq!(report.counts(), counts);
    report.says("insufficient-resources", "drop a tier");
}
