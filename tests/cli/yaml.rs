//! What is accepted and refused here is what kubectl 1.34.3, kustomize 5.8.1 and Ansible 2.20 accept and refuse.

use serde_json::json;

use crate::support::*;

const WEB: &str = "Deployment/default/web";

fn check_file(content: impl AsRef<[u8]>) -> Report {
    Project::new().file("nodes.yaml", two_nodes()).file("app.yaml", content).check_paths(&["nodes.yaml", "app.yaml"])
}

fn check_kustomized(content: impl AsRef<[u8]>) -> Report {
    let project = Project::new().file("nodes.yaml", two_nodes()).file("app/app.yaml", content);
    project.file("app/kustomization.yaml", "resources: [app.yaml]").check_paths(&["nodes.yaml", "app"])
}

fn check_variables(content: &str) -> Report {
    usual("3.11", "").file("group_vars/all.yml", content).check()
}

/// A Deployment without a `---` after it, whose pod has the value on line 10.
fn web_with(value: &str) -> String {
    deployment("web", 1, &format!("x: {value}")).trim_end_matches("---\n").to_owned()
}

#[test]
fn kubectl_and_ansible_accept_what_yaml_1_2_does_not() {
    for value in ["[cat, -]", "[-]", "\"a\"# b", "[a]# b", "[a,\nb]", "'a\nb'", "[!!str, a]", "|\n  a"] {
        check_file(web_with(value)).is_clean();
        check_variables(&format!("x: {value}")).is_clean();
    }
}

#[test]
fn what_kubectl_refuses_is_an_error_at_its_line() {
    let cases = [
        (web_with("a") + "\t\n", 11),
        (web_with("a") + "----\n", 11),
        (web_with("a") + "--- {}\n", 11),
        (web_with("&a 1") + "---\nx: *a\n", 12),
        (web_with("a") + "y\nz: 1\n", 11),
        (web_with("\"a\n\n"), 10),
        (web_with("[curl, http://a?b]"), 10),
        (web_with(r#""a\/b""#), 10),
        (web_with("a\u{1b}"), 10),
        (web_with(".inf"), 10),
        (web_with("{null: 1}"), 10),
        ("---#\n".to_owned() + &web_with("a"), 2),
    ];
    for (text, line) in cases {
        assert_eq!(check_file(&text).findings(), [format!("error invalid-object:{line}")], "{text}");
    }
    for value in ["http://a?b", "['http://a?b']", r#""a\\/b""#, r"'a\/b'"] {
        check_file(web_with(value)).is_clean();
    }
}

#[test]
fn ansible_has_refusals_of_its_own() {
    check_variables(r#"x: [http://a?b, "a\/b", .inf, {null: 1}]"#).is_clean();
    for text in ["x: [&a 1, &a 2]", "x: [=]", "x: [a:]", "x: a\n\t\n"] {
        assert_eq!(check_variables(text).verdict(), "fail", "{text}");
    }
    check_file(web_with("[&a 1, &a 2, *a, =]")).is_clean();
}

#[test]
fn documents_are_cut_by_line() {
    let api = deployment("api", 1, "");
    for between in ["---#Source: api\n", "--- \t\r\n", "...\n---\n", "---\n\u{feff}"] {
        assert_eq!(check_file(web_with("a") + between + &api).ids().len(), 2, "{between}");
    }
    assert_eq!(check_file(web_with("a") + "...\n" + &api).ids(), [WEB]);
}

#[test]
fn a_late_merge_overrides_a_key_only_for_kubectl() {
    let web = |selector: &str| deployment("web", 1, &format!("nodeSelector: {selector}"));
    let (early, late) = ("{<<: {zone: west}, zone: east}", "{zone: east, <<: {zone: west}}");
    assert_eq!(check_file(web(early)).workload(WEB)["selector"], json!({"zone": "east"}));
    assert_eq!(check_file(web(late)).workload(WEB)["selector"], json!({"zone": "west"}));
    assert_eq!(check_kustomized(web(late)).workload(WEB)["selector"], json!({"zone": "east"}));
    check_file(web_with("{'<<': 1}")).is_clean();
}

#[test]
fn kubectl_and_kustomize_differ_on_latin_1_and_the_first_line() {
    let latin = [b"# caf\xe9\n", web_with("a").as_bytes()].concat();
    check_file(&latin).is_clean();
    assert_eq!(check_file([b"\xef\xbb\xbf", &latin[..]].concat()).verdict(), "fail");
    assert_eq!(check_kustomized(&latin).verdict(), "fail");

    let tagged = "--- !!map\n".to_owned() + &web_with("a");
    assert_eq!(check_file(&tagged).verdict(), "fail");
    check_kustomized(&tagged).is_clean();
}

#[test]
fn json_is_read_as_json() {
    let odd = r#"{"a": "\ud83d\ude00 \/", "containers": [{}]}"#;
    let pod = format!(r#"{{"apiVersion": "v1", "kind": "Pod", "metadata": {{"name": "p"}}, "spec": {odd}}}"#);
    check_file(format!("\t{pod}")).is_clean();
    check_variables(odd).is_clean();
    assert_eq!(check_file(format!("{pod}\n---\n{}", web_with("a"))).ids().len(), 2);
}

#[test]
fn a_fix_leaves_an_anchor_and_a_tag_in_place() {
    let app =
        |zone: &str| deployment("web", 1, &format!("nodeSelector: {{é: é}}\nnodeSelector:\n  zone: &z !!str {zone}"));
    let project = Project::new().file("nodes.yaml", two_nodes()).file("app.yaml", app("East"));
    project.run(&["check", "--fix", "nodes.yaml", "app.yaml"]);
    assert_eq!(std::fs::read_to_string(project.path("app.yaml")).unwrap(), app("east"));
}
