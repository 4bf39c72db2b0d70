//! `.j2` templates of manifests, filled in from an inventory.

use std::fs;

use crate::support::*;

const WEB: &str = "Deployment/default/web";

/// The pod's fields start on line 12.
fn template(pod: &str) -> String {
    format!(
        "apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector: {{matchLabels: {{app: web}}}}
  template:
    metadata:
      labels: {{app: web}}
    spec:
      containers: [{{name: c, image: \"{{{{ lookup('env', 'IMAGE') }}}}\"}}]
{pod}
"
    )
}

fn project(pod: &str, variables: &str) -> Project {
    Project::with_hosts(KUBESPRAY)
        .file("group_vars/kube_node.yml", "node_labels: {pool: apps}")
        .file("group_vars/all.yml", variables)
        .file("web.yaml.j2", template(pod))
}

fn check(pod: &str, variables: &str) -> Report {
    project(pod, variables).check_with(&["web.yaml.j2"])
}

const SELECTOR: &str = "      nodeSelector:\n        pool: {{ pool }}";

#[test]
fn a_finding_points_at_the_template_and_at_the_variable() {
    check(SELECTOR, "pool: apps").is_clean();
    let project = project(SELECTOR, "\npool: batch");
    assert_eq!(project.check_with(&["web.yaml.j2"]).findings(), ["error no-matching-node:13"]);
    let out = project.run(&["check", "-i", "hosts", "web.yaml.j2"]).out;
    assert!(out.contains("such as pool=apps"), "{out}");
    assert!(out.contains("[web.yaml.j2:13:") && out.contains("[group_vars/all.yml:2:7]"), "{out}");
}

#[test]
fn lines_stay_right_through_loops_and_comments() {
    let pod = "{# one\n two #}\n      nodeSelector:\n{% for key, value in wanted.items() %}\n        {{ key }}: {{ value }}\n{% endfor %}";
    check(pod, "wanted: {pool: apps, kubernetes.io/os: linux}").is_clean();
    assert_eq!(check(pod, "wanted: {pool: apps, disk: ssd}").findings(), ["error no-matching-node:16"]);
    let project = project("", "wanted: {disk: ssd}").file("web.yaml.j2", template(pod).replace('\n', "\r\n"));
    assert_eq!(project.check_with(&["web.yaml.j2"]).findings(), ["error no-matching-node:16"]);
}

#[test]
fn an_unknown_value_leaves_only_its_field_unknown() {
    let undefined = check(SELECTOR, "");
    assert_eq!(undefined.with_status(&["unverified"]), [WEB]);
    undefined.says("unverified", "-e pool=VALUE");
    let beside_a_mistake = "      serviceAccountName: {{ account }}\n      nodeSelector: {pool: batch}";
    assert_eq!(check(beside_a_mistake, "").findings(), ["error no-matching-node:13"]);
}

#[test]
fn an_unknown_condition_leaves_the_template_unverified() {
    let report = check("{% if lookup('env', 'PIN') %}\n      nodeSelector: {pool: batch}\n{% endif %}", "");
    assert_eq!(report.findings(), ["note unverified:12"]);
    assert_eq!(check("{% include 'more.j2' %}", "").findings(), ["note unverified:12"]);
}

#[test]
fn a_secret_is_not_filled_in() {
    let project = project("      nodeSelector:\n        pool: {{ db_password }}", "db_password: hunter2");
    for format in ["human", "json", "sarif"] {
        let run = project.run(&["check", "-i", "hosts", "web.yaml.j2", "--format", format]);
        assert!(run.out.contains("a secret") && !run.out.contains("hunter2"), "{}", run.out);
    }
}

#[test]
fn a_fix_is_made_in_the_variable() {
    let project = project(SELECTOR, "pool: Apps\n");
    assert_eq!(project.run(&["check", "-i", "hosts", "web.yaml.j2", "--fix"]).status, 0);
    assert_eq!(fs::read_to_string(project.path("group_vars/all.yml")).unwrap(), "pool: apps\n");
    assert_eq!(fs::read_to_string(project.path("web.yaml.j2")).unwrap(), template(SELECTOR));
}

#[test]
fn one_that_is_only_found_says_how_to_name_it() {
    let out = project(SELECTOR, "pool: batch").run(&["check"]).out;
    assert!(out.contains("unverified: ") && out.contains("-i ") && !out.contains("error"), "{out}");
}

#[test]
fn a_template_that_grows_without_end_is_unverified() {
    let pod = "{% for a in range(9999) %}{% for b in range(9999) %}# {{ a }}\n{% endfor %}{% endfor %}";
    check(pod, "").says("unverified", "past the limit");
}

#[test]
fn a_label_that_is_unknown_leaves_what_selects_by_it_unverified() {
    let unknown = |pod: &str| {
        let text = template(pod).replace("{app: web}", "{app: \"{{ name }}\"}");
        project("", "").file("web.yaml.j2", text).check_with(&["web.yaml.j2"])
    };
    unknown("").is_clean();
    let term = "{topologyKey: kubernetes.io/hostname, labelSelector: {matchExpressions: [{key: app, operator: In, values: [web]}]}}";
    let apart =
        format!("      affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}");
    assert_eq!(unknown(&apart).with_status(&["unverified"]), [WEB]);
}

#[test]
fn a_secret_stays_hidden_behind_a_loop_or_a_name() {
    for value in [
        "{% for one in [db_password, 1] %}{{ loop.previtem | default('') }}{% endfor %}",
        "{{ vars[db_password] }}",
        "{% set name = db_password %}{{ hostvars.w1[name] }}",
        "{{ by_name }}",
    ] {
        let variables = "db_password: hunter2\nby_name: '{{ vars[db_password] }}'";
        let project = project(&format!("      nodeSelector:\n        pool: \"{value}\""), variables);
        let out = project.run(&["check", "-i", "hosts", "web.yaml.j2"]).out;
        assert!(out.contains("unverified: ") && !out.contains("hunter2"), "{out}");
    }
}

#[test]
fn objects_with_different_unknown_names_are_each_checked() {
    let pod = |name: &str, pool: &str| {
        let spec = format!("spec:\n  containers: [{{name: c, image: i}}]\n  nodeSelector:\n    pool: {pool}");
        object("v1", "Pod", &format!("\n  name: {name}"), &spec)
    };
    let each = format!("{{% for n in ['batch', 'apps'] %}}\n{}{{% endfor %}}\n", pod("{{ prefix ~ n }}", "{{ n }}"));
    let both = pod("{{ app.db }}", "batch") + &pod("{{ app.web }}", "apps");
    for text in [each, both.replace('\n', "\r"), both] {
        let report = project("", "").file("web.yaml.j2", text).check_with(&["web.yaml.j2"]);
        assert_eq!(report.rules(), ["no-matching-node"]);
    }
}

#[test]
fn an_error_names_the_variables_that_the_template_did_without() {
    let report = check("      nodeSelector:\n        pool: {{ pool | default('batch') }}", "");
    report.says("no-matching-node", "filled in without `pool`");
    assert_eq!(check("      tolerations:\n{{ missing | indent(8) }}", "").verdict(), "unverified");
}

#[test]
fn the_expressions_of_a_file_share_the_limit_on_steps() {
    let pod = "{% for a in range(999) %}{{ range(999) | map('string') | join | length > 0 and '' }}{% endfor %}";
    check(pod, "").says("unverified", "past the limit");
}

#[test]
fn an_expression_that_does_not_parse_leaves_the_whole_template_unverified() {
    // Jinja takes the last of these.
    for value in ["{{ a | b64encode }", "{{ 'a' }", "{{ a | }}", "{% if false %}{{ }}{% endif %}", "{# a", "{{ +1 }}"] {
        let text = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: s}}\ndata:\n  a: {value}\n---\n");
        let project = project("", "").file("web.yaml.j2", text + &deployment("web", 1, "nodeSelector: {a: b}"));
        let report = project.check_with(&["web.yaml.j2"]);
        assert_eq!(report.findings(), ["note unverified:5"], "{value}");
        assert_eq!(report.with_status(&["unverified"]), ["Template/default/web.yaml.j2"], "{value}");
    }
}

#[test]
fn the_default_of_a_secret_is_not_shown() {
    let secret = |name| {
        let data = format!("stringData:\n  dsn: \"{{{{ {name} | default('hunter2') }}}}\"\n oops\n");
        format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\n{data}")
    };
    let in_a_selector = template("      nodeSelector:\n        pool: {{ db_password | default('hunter2') }}");
    for text in [secret("db_password"), secret("lookup('env', 'DSN')"), in_a_selector] {
        let project = project("", "db_password: x").file("web.yaml.j2", text);
        let out = project.run(&["check", "-i", "hosts", "web.yaml.j2"]).out;
        assert!(out.contains("unverified: ") && !out.contains("hunter2"), "{out}");
    }
}

#[test]
fn a_chain_of_elifs_has_a_limit() {
    let chain = |length| format!("{{% if false %}}{}{{% endif %}}", "{% elif false %}".repeat(length));
    check(&chain(500), "").is_clean();
    check(&chain(501), "").says("unverified", "past the limit of 500 `elif`");

    let hosts = "[server]\ns1\n[k3s_cluster:children]\nserver\n";
    let project = Project::with_hosts(hosts)
        .file("group_vars/all.yml", format!("extra_server_args: '{}'", chain(10_000)))
        .file("app.yaml", deployment("web", 1, "nodeSelector: {a: b}"));
    project.check_with(&["app.yaml"]).says("unverified", "past the limit");
}
