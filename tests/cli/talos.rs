//! Talos's machine configurations, and talhelper.

use serde_json::json;

use crate::support::*;

/// `settings` go under `machine`, and start on line 4.
fn machine(role: &str, settings: &str) -> String {
    format!("version: v1alpha1\nmachine:\n  type: {role}\n  {settings}\ncluster: {{clusterName: lab}}\n")
}

fn with_worker(settings: &str, app: &str) -> Project {
    Project::new()
        .file("talos/controlplane.yaml", machine("controlplane", ""))
        .file("talos/worker.yaml", machine("worker", settings))
        .file("apps/app.yaml", app)
}

/// `rest` follows the worker's item, on line 9.
fn talconfig(rest: &str) -> Project {
    let nodes = "  - {hostname: cp1, ipAddress: 192.0.2.1, controlPlane: true}\n  - hostname: w1\n    ipAddress: 192.0.2.2\n    controlPlane: false";
    let text =
        format!("clusterName: lab\ntalosVersion: v1.12.6\nendpoint: https://${{VIP}}:6443\nnodes:\n{nodes}\n{rest}\n");
    Project::new().file("talos/talconfig.yaml", text)
}

#[test]
fn a_nameless_worker_may_be_many_but_never_another_kind() {
    let apart = deployment("web", 3, &pod_term("podAntiAffinity", "web", "kubernetes.io/hostname"));
    assert_eq!(with_worker("", &apart).check_paths(&["."]).verdict(), "unverified");
    let selecting = deployment("web", 1, "nodeSelector: {tier: web}");
    assert_eq!(with_worker("", &selecting).check_paths(&["."]).verdict(), "fail");

    let named = with_worker("network: {hostname: w1.example.com}", &apart).file(
        "talos/controlplane.yaml",
        machine("controlplane", "") + "---\napiVersion: v1alpha1\nkind: HostnameConfig\nhostname: cp1\n",
    );
    let report = named.check_paths(&["."]);
    assert_eq!(
        (report.verdict(), &report.node("w1")["name"], &report.node("cp1")["name"]),
        ("fail", &json!("w1"), &json!("cp1"))
    );
}

#[test]
fn a_worker_with_a_reserved_label_gets_none_of_its_labels() {
    let app = deployment("web", 1, "nodeSelector: {tier: web}");
    with_worker("nodeLabels: {tier: web}", &app).check_paths(&["."]).is_clean();
    let report = with_worker("nodeLabels: {tier: web, node-role.kubernetes.io/web: ''}", &app).check_paths(&["."]);
    assert_eq!(report.findings(), ["error no-matching-node:10", "warning refused-label:4"]);
    report.says("no-matching-node", "the API server refuses the update");
}

#[test]
fn a_workers_taints_hold_from_1_14() {
    let app = deployment("web", 1, "nodeSelector: {tier: web}\ntolerations: [{operator: Exists}]");
    let check = |image: &str| {
        let settings = format!(
            "nodeLabels: {{tier: web}}\n  nodeTaints: {{gpu: 'yes:NoSchedule'}}\n  install: {{image: '{image}'}}"
        );
        with_worker(&settings, &app).check_paths(&["."]).verdict().to_owned()
    };
    assert_eq!(["installer:v1.12.6", "installer:v1.14.0", "installer"].map(check), ["fail", "pass", "unverified"]);
}

#[test]
fn a_patch_beside_the_configurations_may_be_what_gives_the_label() {
    let mut project = with_worker("", &deployment("web", 1, "nodeSelector: {tier: web}"));
    for patch in
        ["machine:\n  nodeLabels: {tier: web}\n", r#"[{"op": "add", "path": "/machine/nodeLabels", "value": {}}]"#]
    {
        project = project.file("talos/patches/web.patch", patch);
        project.check_paths(&["."]).says("unverified", "talos/patches/web.patch");
    }
}

#[test]
fn a_taint_that_an_add_on_lifts_strands_nothing() {
    let taint =
        "kubelet: {extraConfig: {registerWithTaints: [{key: node.cilium.io/agent-not-ready, effect: NoSchedule}]}}";
    with_worker(taint, &deployment("web", 1, "{}")).check_paths(&["."]).is_clean();
}

#[test]
fn talhelper_patches_the_role_then_the_node_then_all() {
    let rest = r#"    patches:
      - "@./patches/own.yaml"
      - '[{op: remove, path: /machine/nodeLabels/gone}]'
worker:
  nodeLabels: {gone: x, deleted: x, version: 1.10}
  patches: ["machine: {nodeLabels: {a: role, b: role, c: role}}"]
patches:
  - |-
    - op: add
      path: /machine/nodeLabels/c
      value: all"#;
    let project = talconfig(rest)
        .file("talos/patches/own.yaml", "machine: {nodeLabels: {b: node, c: node, deleted: {$patch: delete}}}");
    let mut labels = project.check_paths(&["."]).labels("w1");
    labels.as_object_mut().unwrap().retain(|key, _| !key.contains('/'));
    assert_eq!(labels, json!({"version": "1.10", "a": "role", "b": "node", "c": "all"}));
}

#[test]
fn a_patch_that_cannot_be_read_matters_only_if_it_may_bear_on_the_node() {
    let app = deployment("web", 1, "nodeSelector: {tier: web}");
    let check = |patch: Option<&str>| {
        let mut project = talconfig("    patches: ['@p.yaml']").file("apps/app.yaml", &app);
        if let Some(patch) = patch {
            project = project.file("talos/p.yaml", patch);
        }
        project.check_paths(&["talos/talconfig.yaml", "apps/app.yaml"]).verdict().to_owned()
    };
    assert_eq!(check(Some("machine:\n  time: {{ .Time }}: x\n")), "fail");
    assert_eq!(check(Some("machine:\n  nodeLabels: {{ .Labels }}: x\n")), "unverified");
    assert_eq!(check(Some("machine:\n  nodeLabels:\n    tier: ENC[AES256_GCM,data:abc,type:str]\n")), "unverified");
    assert_eq!(check(Some("machine:\n  nodeLabels:\n    other: ${OTHER}\n")), "fail");
    assert_eq!(check(Some(r#"{"data": "ENC[AES256_GCM,data:abc,type:str]", "sops": {}}"#)), "unverified");
    assert_eq!(check(None), "unverified");
}

#[test]
fn a_changed_patch_checks_the_cluster_that_takes_it() {
    let project = talconfig("    patches: ['@../patches/p.yaml']")
        .file("patches/p.yaml", "machine: {kubelet: {extraArgs: {register-with-taints: 'gpu:NoSchedule'}}}")
        .file("apps/app.yaml", deployment("web", 1, "{}"));
    assert_eq!(project.run(&["check", "--changed", "patches/p.yaml"]).status, 1);
}

#[test]
fn inline_manifests_are_placed_and_those_to_download_are_unverified() {
    let inline = deployment("web", 1, "nodeSelector: {a: b}").replace('\n', "\n      ");
    let report =
        talconfig(&format!("inlineManifests:\n  - name: web\n    contents: |\n      {inline}")).check_paths(&["."]);
    assert_eq!(report.findings(), ["error no-matching-node:21"]);
    let report = talconfig("patches: ['cluster: {extraManifests: [https://example.com/a.yaml]}']").check_paths(&["."]);
    assert_eq!(report.verdict(), "unverified");
}

#[test]
fn a_label_that_talos_refuses_is_not_offered_as_one_to_select() {
    let project = with_worker("nodeLabels: {a: 'b c'}", &deployment("web", 1, "nodeSelector: {a: c}"));
    let out = project.run(&["check", "--complete"]).out;
    assert!(out.contains("ask for a label that the nodes have\n"), "{out}");
}
