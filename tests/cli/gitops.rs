//! Flux's Kustomizations and Argo CD's Applications.

use serde_json::{Value, json};

use crate::limits::numbered;
use crate::support::*;

const URL: &str = "https://git.example.com/shop/deploy.git";

fn kustomization(name: &str, path: &str, more: &str) -> String {
    let spec = format!(
        "spec:\n  sourceRef: {{kind: GitRepository, name: own}}\n  path: {path}\n  {}",
        more.replace('\n', "\n  ")
    );
    object(
        "kustomize.toolkit.fluxcd.io/v1",
        "Kustomization",
        &format!("{{name: {name}, namespace: flux-system}}"),
        &spec,
    )
}

fn application(name: &str, destination: &str, source: &str) -> String {
    let spec = format!("spec:\n  destination: {destination}\n  source: {{repoURL: '{URL}', {source}}}");
    object("argoproj.io/v1alpha1", "Application", &format!("{{name: {name}, namespace: argocd}}"), &spec)
}

fn application_set(generators: &str, more: &str, namespace: &str, path: &str) -> String {
    let source = format!("{{repoURL: '{URL}', path: '{path}'}}");
    let template = format!(
        "{{metadata: {{name: '{namespace}'}}, spec: {{destination: {{namespace: '{namespace}'}}, source: {source}}}}}"
    );
    resource(
        "argoproj.io/v1alpha1",
        "ApplicationSet",
        &format!("generators: {generators}\ntemplate: {template}\n{more}"),
    )
}

/// Two apps, each of which needs one whole node of the two.
fn repository_with(cluster: &str) -> Project {
    Project::new()
        .file("nodes.yaml", two_nodes())
        .file("apps/web/web.yaml", deployment("web", 1, &requesting("2")))
        .file("apps/api/kustomization.yaml", "resources: [api.yaml]")
        .file("apps/api/api.yaml", deployment("api", 1, &requesting("2")))
        .file("cluster/apps.yaml", cluster)
}

fn check(project: &Project) -> Report {
    project.check_paths(&["nodes.yaml", "cluster"])
}

fn targets(project: &Project, args: &[&str]) -> Vec<String> {
    let run = project.run(&[&["check", "--format=json"], args].concat());
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{}", run.err));
    let line = |target: &Value| format!("{} {}", target["name"].as_str().unwrap(), target["verdict"].as_str().unwrap());
    report["targets"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn the_example_fails_at_a_variable_and_at_a_patch() {
    let clone = Project::new();
    clone.shell(&format!("mkdir .git && cp -R '{}/examples' .", repository().display()));
    let run = |form: &str| finish(command(&clone.path("examples/gitops").join(form)).arg("check"));
    insta::assert_snapshot!(run("broken").out);
    assert!(run("fixed").out.contains("\npass: 2 targets"), "{}", run("fixed").out);
}

#[test]
fn all_that_flux_sends_to_a_cluster_is_one_target() {
    let third = kustomization("again", "./apps/api", "targetNamespace: other");
    let two = kustomization("web", "./apps/web", "") + &kustomization("api", "apps/api", "");
    assert_eq!(targets(&repository_with(&two), &["."]), ["cluster pass"]);
    assert_eq!(targets(&repository_with(&(two + &third)), &["."]), ["cluster fail"]);
}

#[test]
fn the_bootstrap_patches_the_kustomizations_beside_it() {
    let patch = "patches:\n- target: {name: web}\n  patch: '- {op: add, path: /spec/targetNamespace, value: shop}'";
    let project = repository_with(&kustomization("web", "./apps/web", ""))
        .file("cluster/flux-system/kustomization.yaml", "resources: [sync.yaml]")
        .file("cluster/flux-system/sync.yaml", kustomization("flux-system", "./cluster", patch));
    assert_eq!(check(&project).ids(), ["Deployment/shop/web"]);
    assert_eq!(targets(&project, &["."]), ["apps/api pass", "cluster pass"]);
}

#[test]
fn a_variable_is_filled_in_or_unknown() {
    let with = |selector: &str, post_build: &str| {
        let later = kustomization("settings", "./settings", "");
        repository_with(&(kustomization("web", "./apps/web", &format!("postBuild: {post_build}")) + &later))
            .file("apps/web/web.yaml", deployment("web", 1, &format!("nodeSelector: {{zone: '{selector}'}}")))
            .file(
                "settings/a.yaml",
                object("v1", "ConfigMap", "{name: a, namespace: flux-system}", "data: {zone: east}"),
            )
            .file(
                "settings/b.yaml",
                object("v1", "Secret", "{name: b, namespace: flux-system}", "stringData: {hidden: hunter2}"),
            )
    };
    let listed = "{substituteFrom: [{kind: ConfigMap, name: a}, {kind: Secret, name: b}]}";
    let cases = [
        ("${zone}", listed, "pass"),
        ("${other:=east}", listed, "pass"),
        ("${zone/ea/nor}", listed, "fail"),
        ("${a:0:2}${b,,}", "{substitute: {a: early, b: ST}}", "pass"),
        ("${hidden}", listed, "unverified"),
        ("${other}", listed, "unverified"),
        ("${zone}", "{substituteFrom: [{kind: ConfigMap, name: a}, {kind: Secret, name: absent}]}", "unverified"),
        ("${zone}", "{substituteFrom: [{kind: Secret, name: absent}, {kind: ConfigMap, name: a}]}", "pass"),
        // Flux reads the text again, so this is a number.
        ("${zone}", "{substitute: {zone: '1'}}", "fail"),
    ];
    for (selector, post_build, verdict) in cases {
        let project = with(selector, post_build);
        assert_eq!(check(&project).verdict(), verdict, "{selector} {post_build}");
        assert!(!project.run(&["render", "cluster"]).out.contains("hunter2"));
    }
}

#[test]
fn flux_stops_at_a_file_that_is_no_manifest_unless_it_is_ignored() {
    let project = repository_with(&kustomization("all", "./apps", "")).file("apps/web/values.yaml", "a: b");
    assert_eq!(check(&project).findings(), ["error invalid-object:1"]);
    assert_eq!(check(&project.file(".sourceignore", "values.yaml")).counts().len(), 2);
}

#[test]
fn a_source_is_followed_only_if_it_is_this_repository() {
    let with = |remote: &str| {
        let project = repository_with(&application("web", "{namespace: shop}", "path: apps/web"));
        check(&project.file(".git/config", format!("[core]\n\tbare = false\n[remote \"origin\"]\n\turl = {remote}\n")))
    };
    assert_eq!(with("git@git.example.com:Shop/deploy").ids(), ["Deployment/shop/web"]);
    assert_eq!(with("ssh://git@git.example.com:22/shop/deploy.git").ids(), ["Deployment/shop/web"]);
    assert_eq!(with("https://git.example.com/shop/other").with_status(&["unverified"]), ["Application/argocd/web"]);
    for source in ["path: ../elsewhere", "path: absent", "path: apps/web, plugin: {name: a}", "chart: web"] {
        assert_eq!(check(&repository_with(&application("web", "{}", source))).verdict(), "unverified", "{source}");
    }
}

#[test]
fn an_artifact_that_only_copies_folders_is_followed() {
    let with = |to: &str| {
        let copy = format!("[{{from: '@repo/apps/web/**', to: '@artifact/{to}/'}}]");
        let spec = format!(
            "spec: {{sources: [{{alias: repo, kind: GitRepository, name: own}}], artifacts: [{{name: own, copy: {copy}}}]}}"
        );
        let generator = object(
            "source.extensions.fluxcd.io/v1beta1",
            "ArtifactGenerator",
            "{name: a, namespace: flux-system}",
            &spec,
        );
        check(&repository_with(
            &(kustomization("web", to, "").replace("GitRepository", "ExternalArtifact") + &generator),
        ))
    };
    assert_eq!((with("web").ids(), with("api").verdict()), (vec!["Deployment/default/web"], "unverified"));
}

#[test]
fn each_destination_is_a_target() {
    let to = |cluster: &str| {
        application(
            cluster,
            &format!("{{name: {cluster}}}"),
            "path: apps, directory: {recurse: true, exclude: '*/kust*'}",
        )
    };
    let project = repository_with(&(to("east") + &to("west")));
    assert_eq!(targets(&project, &["."]), ["cluster to east pass", "cluster to west pass"]);
    assert_eq!(targets(&project, &["nodes.yaml", "cluster/apps.yaml"]).len(), 2);
}

#[test]
fn clusters_behind_one_host_are_two_and_their_credentials_are_not_shown() {
    let to = |name| application(name, &format!("{{server: 'https://me:hunter2@proxy/{name}'}}"), "path: apps/web");
    assert_eq!(
        targets(&repository_with(&(to("a") + &to("b"))), &["nodes.yaml", "cluster"]),
        ["cluster to proxy/a pass", "cluster to proxy/b pass"]
    );
}

#[test]
fn what_is_malformed_or_given_twice_is_no_pass() {
    let cases = [
        kustomization("a", "./apps/web", "") + &kustomization("a", "./apps/api", ""),
        kustomization("a", "[apps]", ""),
        application("a", "{}", "Path: apps/web"),
        application("a", "{}", "path: apps/web, directory: {include: '{*.yaml'}"),
        application_set("[]", "", "a", "apps/web"),
        application_set("[{git: {directories: [{path: 'apps/*'}]}}]", "", "a", "{{path}}"),
    ];
    for cluster in cases {
        let report = check(&repository_with(&cluster));
        assert_eq!((report.verdict(), report.with_status(&["unverified"]).len()), ("unverified", 1), "{cluster}");
    }
}

#[test]
fn an_applications_options_are_written_into_the_kustomization() {
    let options = "path: apps/api, directory: {recurse: false}, helm: {}, kustomize: {namePrefix: eu-, replicas: [{name: api, count: '3'}]}";
    let report = check(&repository_with(&application("api", "{namespace: shop}", options)));
    assert_eq!(report.counts(), ["Deployment/shop/eu-api 2/3"]);
}

#[test]
fn an_application_set_makes_an_application_for_each_set_of_parameters() {
    let (folders, files) = ("{git: {directories: [{path: 'apps/*'}]}}", "{git: {files: [{path: '**/team.json'}]}}");
    let teams = "{list: {elements: [{team: Red, app: web}, {team: blue, app: api}]}}";
    let merge = format!(
        "[{{merge: {{mergeKeys: [app], generators: [{teams}, {{list: {{elements: [{{app: web, team: green}}]}}}}]}}}}]"
    );
    let matrix =
        format!("[{{matrix: {{generators: [{teams}, {folders}]}}, selector: {{matchLabels: {{team: Red}}}}}}]");
    let cases = [
        (format!("[{folders}]"), "", "{{path.basename}}", "{{path}}", json!(["api/api", "web/web"])),
        (format!("[{files}]"), "", "{{team.name}}-{{path[1]}}", "{{path}}", json!(["red-web/web"])),
        (merge, "", "{{team}}", "apps/{{app}}", json!(["green/web", "blue/api"])),
        (
            matrix,
            "goTemplate: true",
            "{{ .team | lower }}-{{ index .path.segments 1 }}",
            "{{.path.path}}",
            json!(["red-api/api", "red-web/web"]),
        ),
    ];
    for (generators, more, namespace, path, wanted) in cases {
        let project = repository_with(&application_set(&generators, more, namespace, path));
        let report = check(&project.file("apps/web/team.json", r#"{"team": {"name": "red"}}"#));
        assert_eq!(
            Value::from_iter(report.ids().iter().map(|id| id.replace("Deployment/", ""))),
            wanted,
            "{generators}"
        );
    }
    for (generators, path) in
        [("[{clusters: {}}]".to_owned(), "apps/web"), (format!("[{teams}]"), "{{ if .a }}apps/web{{ end }}")]
    {
        assert_eq!(
            check(&repository_with(&application_set(&generators, "goTemplate: true", "a", path))).verdict(),
            "unverified"
        );
    }
}

#[test]
fn a_chain_past_the_limit_is_refused() {
    let level = |project: Project, level| {
        project.file(&format!("{level}/a.yaml"), kustomization(&format!("a{level}"), &format!("./{}", level + 1), ""))
    };
    let run = (0..30).fold(Project::new(), level).run(&["check", "0"]);
    assert!(run.status == 2 && run.err.contains("20 deep"), "{}", run.err);
}

#[test]
fn matrices_that_multiply_past_the_limit_are_refused() {
    let row = format!("{{list: {{elements: [{}]}}}}", ["{a: b}"; 60].join(", "));
    let nested = (0..6)
        .fold("{list: {elements: []}}".to_owned(), |inner, _| format!("{{matrix: {{generators: [{row}, {inner}]}}}}"));
    let run = repository_with(&application_set(&format!("[{nested}]"), "", "a", "apps/web")).run(&["check", "cluster"]);
    assert!(run.status == 2 && run.err.contains("limit of 100000 objects"), "{}", run.err);
}

#[test]
fn what_a_few_lines_multiply_past_a_limit_is_refused() {
    let list = |count| format!("{{list: {{elements: [{}]}}}}", numbered(count, "{a: a#}, "));
    let matrix = format!("[{{matrix: {{generators: [{}, {}]}}}}]", list(71), list(71));
    let long = "x".repeat(500_000);
    let sources = format!("destination: {{}}\nsources: [{}]", "{path: many}, ".repeat(101));
    let cases = [
        (application_set(&matrix, "", "same", "apps/web"), "limit of 5000 Kustomizations and Applications"),
        (application_set(&format!("[{}]", list(300)), "", "a", &format!("{long}{{{{a}}}}")), "limit of 128 MiB"),
        (resource("argoproj.io/v1alpha1", "Application", &sources), "limit of 100000 objects"),
        (kustomization("a", "many", &format!("postBuild: {{substitute: {{V: '{long}'}}}}")), "limit of 128 MiB"),
    ];
    let many = numbered(1000, &object("v1", "ConfigMap", "{name: c#}", "data: {a: ' ${V}'}"));
    for (cluster, message) in cases {
        let run = repository_with(&cluster).file("many/a.yaml", &many).run(&["check", "cluster"]);
        assert!(run.status == 2 && run.err.contains(message), "{message}: {}{}", run.out, run.err);
    }
}

#[test]
fn a_kustomization_waits_for_the_variables_that_a_later_one_installs() {
    let from = |name: &str| format!("postBuild: {{substituteFrom: [{{kind: ConfigMap, name: {name}}}]}}");
    let cluster = [("web", from("second")), ("second", from("first")), ("first", String::new())]
        .map(|(name, more)| kustomization(name, &format!("apps/{name}"), &more));
    let project = repository_with(&cluster.concat())
        .file("apps/first/a.yaml", object("v1", "ConfigMap", "{name: first}", "data: {place: north}"))
        .file("apps/second/a.yaml", object("v1", "ConfigMap", "{name: second}", "data: {zone: '${place}'}"))
        .file("apps/web/web.yaml", deployment("web", 1, "nodeSelector: {zone: '${zone}'}"));
    check(&project).says("no-matching-node", "zone=north");
}

#[test]
fn a_git_generator_in_a_matrix_matches_anew_for_each_row() {
    let git = format!("{{git: {{repoURL: '{URL}', directories: [{{path: 'apps/{{{{app}}}}'}}]}}}}");
    let rows = "{list: {elements: [{app: web, in: a}, {app: api, in: b}, {app: web, in: c}]}}";
    let set = application_set(&format!("[{{matrix: {{generators: [{rows}, {git}]}}}}]"), "", "{{in}}", "{{path}}");
    assert_eq!(check(&repository_with(&set)).ids(), ["Deployment/a/web", "Deployment/b/api", "Deployment/c/web"]);
}

#[test]
fn a_changed_or_deleted_file_reaches_its_cluster() {
    let project = repository_with(&(kustomization("web", "./apps/web", "") + &kustomization("api", "./apps/api", "")));
    assert_eq!(targets(&project, &["--changed", "apps/web/web.yaml"]), ["cluster pass"]);
    std::fs::remove_file(project.path("apps/api/api.yaml")).unwrap();
    assert_eq!(targets(&project, &["--changed", "apps/api/api.yaml"]), ["cluster fail"]);
    std::fs::remove_dir_all(project.path("apps/api")).unwrap();
    assert_eq!(targets(&project, &["--changed", "apps/api/api.yaml"]), ["cluster unverified"]);
    assert_eq!(targets(&project.file("notes.md", ""), &["--changed", "notes.md"]), [""; 0]);
}

#[test]
fn a_fix_edits_the_variable() {
    let project = repository_with(&kustomization("web", "./apps/web", "postBuild:\n  substitute:\n    zone: East"))
        .file("apps/web/web.yaml", deployment("web", 1, "nodeSelector: {zone: '${zone}'}"));
    assert_eq!(project.run(&["check", "--fix", "nodes.yaml", "cluster"]).status, 0);
    assert!(std::fs::read_to_string(project.path("cluster/apps.yaml")).unwrap().contains("zone: east"));
}
