use serde_json::{Value, json};

use crate::support::*;

/// A base whose `web` matches no node and whose `api` fits, under an overlay.
fn overlay(kustomization: &str) -> Project {
    Project::new()
        .file("nodes.yaml", two_nodes())
        .file("repo/base/kustomization.yaml", "resources: [web.yaml, api.yaml]")
        .file("repo/base/web.yaml", deployment("web", 1, "nodeSelector: {zone: north}"))
        .file("repo/base/api.yaml", deployment("api", 1, "{}"))
        .file("repo/prod/kustomization.yaml", format!("resources:\n- ../base\n{kustomization}"))
}

fn check(project: &Project) -> Report {
    project.check_paths(&["repo", "nodes.yaml"])
}

#[test]
fn each_overlay_is_a_target_and_findings_point_into_the_base() {
    let project = overlay("namespace: prod\nnamePrefix: p-\nreplicas: [{name: api, count: 3}]")
        .file("repo/test/kustomization.yml", "bases: [../base]");
    let report: Value =
        serde_json::from_str(&project.run(&["check", "repo", "nodes.yaml", "--format=json"]).out).unwrap();
    assert_eq!(
        report["targets"].as_array().unwrap().iter().map(|target| target["name"].clone()).collect::<Value>(),
        json!(["repo/prod", "repo/test"])
    );
    let prod = check(&project);
    assert_eq!(prod.counts(), ["Deployment/prod/p-web 0/1", "Deployment/prod/p-api 3/3"]);
    assert_eq!(prod.finding("no-matching-node")["file"], "repo/base/web.yaml");
}

fn patch_of(name: &str, pod: &str) -> String {
    object("apps/v1", "Deployment", &format!("{{name: {name}}}"), &format!("spec: {{template: {{spec: {pod}}}}}"))
}

fn operations(target: &str, operations: &str) -> String {
    format!("patches:\n- target: {target}\n  patch: |\n    - {}", operations.replace('\n', "\n    - "))
}

#[test]
fn a_finding_points_at_the_patch_that_gave_the_value() {
    let merge = |pod| overlay("patches: [{path: patch.yaml}]").file("repo/prod/patch.yaml", patch_of("web", pod));
    check(&merge("{nodeSelector: {zone: east}}")).is_clean();
    check(&merge("{nodeSelector: null}")).is_clean();
    assert_eq!(
        check(&merge("{nodeSelector: {zone: south}}")).finding("no-matching-node")["file"],
        "repo/prod/patch.yaml"
    );
    assert_eq!(check(&merge("{priorityClassName: null}")).finding("no-matching-node")["file"], "repo/base/web.yaml");

    let inline =
        operations("{name: 'w.*'}", "{op: replace, path: /spec/template/spec/nodeSelector/zone, value: south}");
    for ending in ["\n", "\r\n"] {
        let report = check(&overlay(&inline.replace('\n', ending)));
        assert_eq!(report.findings(), ["error no-matching-node:6"]);
        assert_eq!(report.finding("no-matching-node")["file"], "repo/prod/kustomization.yaml");
    }
}

#[test]
fn a_component_patches_what_includes_it() {
    let component =
        format!("kind: Component\n{}", operations("{kind: Deployment}", "{op: add, path: /spec/replicas, value: 2}"));
    let report = check(&overlay("components: [../ha]").file("repo/ha/kustomization.yaml", component));
    assert_eq!(report.counts(), ["Deployment/default/web 0/2", "Deployment/default/api 2/2"]);
}

#[test]
fn what_kustomize_refuses_is_one_error_at_its_line() {
    let cases = [
        ("namePrefx: a".to_owned(), 3, "did you mean `namePrefix`"),
        ("images: [{name: a, newTag: 1.2}]".to_owned(), 3, "put quotes around it"),
        ("patches: [patch.yaml]".to_owned(), 3, "write `path:`"),
        ("- ../base/web.yaml".to_owned(), 3, "a second Deployment `web`"),
        ("components: [../base]".to_owned(), 3, "not a Component"),
        ("replicas: [{name: db, count: 1}]".to_owned(), 3, "names no workload"),
        ("configMapGenerator: [{name: a, behavior: merge}]".to_owned(), 3, "no ConfigMap `a` to merge"),
        (
            "patches:\n- patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: db}}'".to_owned(),
            4,
            "does not have",
        ),
        (operations("{name: api}", "{op: remove, path: /spec/paused}"), 6, "nothing at its `path`"),
        (operations("{name: api}", "{op: add, path: /spec/a/b, value: 1}"), 6, "not there"),
        (operations("{name: '*'}", "{op: add, path: /spec/a, value: 1}"), 4, "not a regular expression"),
        (
            "replacements: [{source: {name: api}, targets: [{select: {name: web}, fieldPaths: [spec.a]}]}]".to_owned(),
            3,
            "create: true",
        ),
    ];
    for (kustomization, line, words) in cases {
        let report = overlay(&kustomization).check_paths(&["repo/prod", "nodes.yaml"]);
        assert_eq!(report.findings(), [format!("error invalid-object:{line}")], "{kustomization}");
        report.says("invalid-object", words);
    }
}

#[test]
fn a_file_that_kustomize_cannot_decode_is_an_error() {
    let envs = "configMapGenerator: [{name: c, envs: [f]}]";
    let (patch, json_6902) =
        ("patches: [{path: f, target: {name: api}}]", "patchesJson6902: [{path: f, target: {name: api}}]");
    let replacements = "replacements: [{path: f}]";
    let in_yaml = "[{op: add, path: /a, value: b}]";
    let inline = |key: &str| format!("{key}: [{{patch: ' {in_yaml}', target: {{name: api}}}}]");
    let cases: [(&str, &[u8], Option<&str>); 15] = [
        (envs, b"\xff\xfeA\0=\0b\0", Some("must be UTF-8")),
        (envs, b"# caf\xe9\nA=b", Some("must be UTF-8")),
        (envs, b"\xef\xbb\xbfA=b", None),
        (patch, br#"[{"op": "add", "path": "/a", "value": 1},]"#, Some("must be JSON")),
        (patch, in_yaml.as_bytes(), Some("must be JSON")),
        (patch, b"\n[{op: add, path: /a, value: b}]", None),
        (patch, b"[]", None),
        (&inline("patches"), b"", Some("must be JSON")),
        (&inline("patchesJson6902"), b"", None),
        (json_6902, b"[]", Some("no list of operations")),
        (json_6902, b"# none", Some("no list of operations")),
        (json_6902, b"# one\n---\n- {op: add, path: /a, value: b}", None),
        (replacements, b"", Some("is empty")),
        (replacements, b"null", Some("is empty")),
        (replacements, b"# none\n---\n[]", None),
    ];
    for (kustomization, content, words) in cases {
        let report = check(&overlay(kustomization).file("repo/prod/f", content));
        assert_eq!(report.rules(), [words.map_or("no-matching-node", |_| "invalid-object")], "{kustomization}");
        report.says(report.rules()[0], words.unwrap_or("zone=north"));
    }
}

#[test]
fn a_plugin_is_not_run_and_leaves_what_it_may_change_unverified() {
    let plugin = object(
        "example.com/v1",
        "Mover",
        "{name: a, annotations: {config.kubernetes.io/function: 'exec: {path: ./run}'}}",
        "",
    );
    let with = |key: &str| {
        overlay(&format!("{key}: [plugin.yaml]"))
            .file("repo/prod/plugin.yaml", &plugin)
            .script("repo/prod/run", "touch ran")
    };
    let (transformer, generator) = (with("transformers"), with("generators"));
    assert_eq!(
        (check(&transformer).verdict(), check(&generator).stranded()),
        ("unverified", vec!["Deployment/default/web"])
    );
    assert!(!transformer.path("ran").exists() && !generator.path("repo/prod/ran").exists());
}

#[test]
fn a_file_from_outside_the_folder_is_a_warning_and_from_outside_the_repository_an_error() {
    let project = Project::new()
        .file("repo/.git/HEAD", "")
        .file("repo/web.yaml", deployment("web", 1, "{}"))
        .file("repo/near/kustomization.yaml", "resources: [../web.yaml]")
        .file("repo/far/kustomization.yaml", "configMapGenerator: [{name: a, files: [../../private]}]")
        .file("private", "hunter2")
        .file("nodes.yaml", two_nodes());
    assert_eq!(project.check_paths(&["repo/near", "nodes.yaml"]).findings(), ["warning invalid-object:1"]);
    let run = project.run(&["render", "repo/far"]);
    assert!(run.status == 1 && run.err.contains("leads out of the repository") && run.out.is_empty(), "{}", run.err);
}

#[test]
fn a_value_from_a_secret_or_from_sops_is_unknown() {
    let replacement = "secretGenerator: [{name: s, literals: [zone=hunter2]}]\nreplacements:\n- source: {kind: Secret, fieldPath: data.zone}\n  \
        targets: [{select: {name: web}, fieldPaths: [spec.template.spec.nodeSelector.zone]}]";
    let encrypted = deployment("web", 1, "nodeSelector: {zone: 'ENC[AES256_GCM,data:aHVudGVyMg,type:str]'}")
        .replace("metadata: {name", "sops: {version: 3.9.0}\nmetadata: {name");
    for project in [overlay(replacement), overlay("").file("repo/base/web.yaml", encrypted)] {
        assert_eq!(check(&project).with_status(&["unverified"]), ["Deployment/default/web"]);
        let out = project.run(&["check", "repo", "nodes.yaml"]).out;
        assert!(!out.contains("hunter2") && !out.contains("aHVudGVyMg"), "{out}");
    }
    assert!(!overlay(replacement).run(&["render", "repo/prod"]).out.contains("hunter2"));
}

#[test]
fn a_slip_beside_a_secret_does_not_show_it() {
    let slips = [
        "literals:\n  - db: hunter2",
        "literals: [hunter2]",
        "files: [db=hunter2.x]",
        "files: [db=hunter2]",
        "envs:\n  - db=hunter2",
        "envs:\n  - db=https://example.test/hunter2",
    ];
    for key in ["secretGenerator", "configMapGenerator"] {
        for slip in slips {
            let run = overlay(&format!("{key}:\n- name: s\n  {slip}")).run(&["check", "repo/prod"]);
            assert!(run.out.contains("prod/kustomization.yaml:") && !run.out.contains("hunter2"), "{}", run.out);
        }
    }
}

#[test]
fn a_key_may_repeat_only_among_the_annotations() {
    let with = |more: &str| {
        let web = deployment("web", 1, "{}").replace("{name: web}", &format!("{{name: web, {more}}}"));
        check(&overlay("").file("repo/base/web.yaml", web)).verdict().to_owned()
    };
    assert_eq!(
        [with("annotations: {a: b, a: c}, annotations: {d: e}"), with("labels: {a: b, a: c}")],
        ["pass", "fail"]
    );
}

#[test]
fn a_patch_that_doubles_its_object_is_refused() {
    let copies: Vec<_> = (0..60).map(|number| format!("{{op: copy, from: /spec, path: /spec/copy{number}}}")).collect();
    let run = overlay(&operations("{name: api}", &copies.join("\n"))).run(&["check", "repo/prod"]);
    assert!(run.status == 2 && run.err.contains("over the limit of 8 MiB"), "{}", run.err);
}

/// `built.yaml` in each folder of the fixtures is what kustomize 5.8.1 printed for it.
#[test]
fn render_prints_what_kustomize_builds() {
    let objects = |text: &str| {
        let documents = text.split("---\n").filter(|document| !document.trim().is_empty());
        let mut objects: Vec<Value> = documents.map(|document| serde_yaml::from_str(document).unwrap()).collect();
        objects.retain(|object| object["kind"] != "Secret");
        objects.sort_by_key(|object| format!("{} {}", object["kind"], object["metadata"]["name"]));
        objects
    };
    let fixtures = repository().join("tests/cli/fixtures/kustomize");
    for name in ["merge", "operations", "names", "replacements", "plugins"] {
        let run = finish(command(&fixtures).args(["render", name]));
        let built = std::fs::read_to_string(fixtures.join(name).join("built.yaml")).unwrap();
        assert_eq!((run.status, objects(&run.out)), (0, objects(&built)), "{name}: {}", run.err);
    }
}

#[test]
fn a_remote_base_is_unverified_and_keeps_the_view_partial() {
    let project = overlay("- https://me:hunter2@example.com/repo?ref=v1")
        .file("repo/base/web.yaml", deployment("web", 1, "priorityClassName: theirs"));
    assert_eq!(
        project.check_paths(&["repo", "nodes.yaml", "--complete"]).findings(),
        ["note unverified:10", "note unverified:3"]
    );
    assert!(!project.run(&["check", "repo"]).out.contains("hunter2"));
}

#[test]
fn a_missing_resource_or_a_loop_is_an_error_at_its_line() {
    for entry in ["- absent.yaml", "- ."] {
        assert_eq!(overlay(entry).check_paths(&["repo/prod", "nodes.yaml"]).findings()[0], "error invalid-object:3");
    }
}

#[test]
fn a_loop_of_two_is_found_from_the_folder_above() {
    let project = Project::new()
        .file("repo/a/kustomization.yaml", "resources: [../b]")
        .file("repo/b/kustomization.yaml", "resources: [../a]");
    assert_eq!(project.check_paths(&["repo"]).findings(), ["error invalid-object:1"]);
}

#[test]
fn a_count_that_is_out_of_range_is_not_passed_over() {
    let run = |count: &str| {
        overlay(&format!("replicas: [{{name: web, count: {count}}}]")).run(&["check", "repo", "nodes.yaml"])
    };
    assert_eq!(["-1", "many", "5000000000"].map(|count| run(count).status != 0), [true; 3]);
}

#[test]
fn a_replacement_inside_a_string_of_yaml_edits_only_values_that_are_written_there() {
    let replaced = |yaml: &str, path: &str| {
        let target = format!("{{select: {{kind: ConfigMap}}, fieldPaths: ['data.values.{path}']}}");
        let run = Project::new()
            .file("map.yaml", object("v1", "ConfigMap", "{name: map}", &format!("data: {}", json!({"values": yaml}))))
            .file(
                "kustomization.yaml",
                format!("resources: [map.yaml]\nreplacements: [{{sourceValue: a, targets: [{target}]}}]"),
            )
            .run(&["render", "."]);
        assert_eq!(run.status, 0, "{}", run.err);
        serde_yaml::from_str::<Value>(&run.out).unwrap()["data"]["values"].clone()
    };
    assert_eq!(replaced("pods: [{zone: north}, {zone: 'south'}]", "pods.*.zone"), "pods: [{zone: a}, {zone: 'a'}]");
    assert_eq!(replaced("zone:\nsize: 1", "zone"), "<unknown>");
    assert_eq!(replaced("pods: [&one {zone: far-to-the-north}, *one]", "pods.*.zone"), "<unknown>");
}
