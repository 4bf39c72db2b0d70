//! What holds for the files of every installer: which cluster they are of, what is unknown, secrets, and bad input.

use crate::support::*;

const KIND: &str = "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nnodes:\n- labels: {tier: web}\n";
const MARKER: &str = "zqmarkerqz";

/// Each has an error on a line beside a secret. `@` stands for the secret.
const WITH_SECRETS: [(&str, &str); 7] = [
    (
        "k3s/config.yaml",
        "token: @\ndatastore-endpoint: postgres://me:@/db\nnode-label: [kubernetes.io/role=a]\nvpn-auth: name=a,joinKey=@\n",
    ),
    (
        "hosts",
        "[server]\ns1 extra_server_args='-t @ --node-label kubernetes.io/role=a --etcd-s3-access-key=@ --vpn-auth \"name=a,joinKey=@\"' token=@\n[k3s_cluster:children]\nserver\n",
    ),
    (
        "inventory.yml",
        "k3s_cluster:\n  children:\n    server:\n      hosts: {s1: }\n  vars:\n    role: kubernetes.io/role\n    extra_server_args: >-\n      --agent-token\n      @ --node-label {{ role }}=a --datastore-endpoint\n      @ --node-taint a\n    server_config_yaml: |\n      token: @\n      node-taint: [b]\n",
    ),
    (
        "k3d.yaml",
        "apiVersion: k3d.io/v1alpha5\nkind: Simple\ntoken: @\noptions: {k3s: {extraArgs: [{arg: --token=@}, {arg: --agent-token @, nodeFilters: ['agent:7']}]}}\n",
    ),
    (
        "controlplane.yaml",
        "version: v1alpha1\nmachine: {type: controlplane, token: @, ca: {key: @}, nodeLabels: {a: 'b c'}}\ncluster: {secret: @, ca: {key: @}, allowSchedulingOnControlPlanes: 3}\n",
    ),
    (
        "k0sctl.yaml",
        "apiVersion: k0sctl.k0sproject.io/v1beta1\nkind: Cluster\nspec:\n  hosts:\n  - {role: worker, winrm: {password: @}, environment: {A: @}, installFlags: [--token-file @, --labels=k8s.io/a=b]}\n",
    ),
    (
        "install-config.yaml",
        "apiVersion: v1\nbaseDomain: example.com\npullSecret: '{\"auths\": {\"a\": {\"auth\": \"@\"}}}'\ncompute: {replicas: 2, key: @}\nproxy: {httpProxy: 'http://me:@'}\nplatform: {vsphere: {password: @}}\n",
    ),
];

fn selecting(label: &str) -> String {
    deployment("web", 1, &format!("nodeSelector: {{{label}}}"))
}

#[test]
fn no_output_has_a_secret() {
    for (name, text) in WITH_SECRETS {
        let project = Project::new().file(name, text.replace('@', MARKER)).file("app.yaml", selecting("a: c"));
        assert_eq!(project.run(&["check", "."]).status, 1, "{name}");
        for command in [
            "check",
            "check --format json",
            "check --format sarif",
            "check --format github",
            "plan",
            "plan --format html",
            "drill",
        ] {
            let run = project.shell(&format!("nodefit {command} ."));
            assert!(!(run.out.clone() + &run.err).contains(MARKER), "{name}, {command}: {}{}", run.out, run.err);
        }
    }
}

#[test]
fn a_file_that_is_cut_off_anywhere_gets_an_answer_and_shows_no_secret() {
    for (name, text) in WITH_SECRETS {
        let text = text.replace('@', MARKER);
        for end in (0..text.len()).step_by(7) {
            let run = Project::new().file(name, &text[..end]).run(&["check", name]);
            assert!(
                run.status <= 2 && !(run.out.clone() + &run.err).contains(MARKER),
                "{}\n{}{}",
                &text[..end],
                run.out,
                run.err
            );
        }
    }
}

#[test]
fn the_only_cluster_serves_a_repository_and_two_do_not() {
    let project = Project::new()
        .file("hack/kind.yaml", KIND)
        .file("a/app.yaml", selecting("tier: db"))
        .file("b/app.yaml", selecting("tier: web"));
    let out = project.run(&["check", "."]).out;
    assert!(
        out.contains("fail: a:") && out.contains("pass: b:") && out.contains("on the nodes of hack/kind.yaml"),
        "{out}"
    );
    assert_eq!(project.run(&["check", "--changed", "hack/kind.yaml"]).status, 1);
    assert_eq!(project.run(&["check", "--changed", "a/app.yaml"]).status, 1);

    let project = project.file("k3s/config.yaml", "tls-san: [a]\n");
    assert_eq!(project.run(&["check", "."]).status, 1);
    let run = project.file("hack/other.yaml", KIND).run(&["check", "."]);
    assert!(run.status == 0 && run.out.contains("the nodes of 2 clusters"), "{}", run.out);
}

#[test]
fn named_nodes_come_before_an_installers_file_that_is_found() {
    let project = Project::new()
        .file("app/kind.yaml", KIND)
        .file("app/app.yaml", selecting("tier: db"))
        .file("nodes.yaml", node("n1", "tier: db", ""));
    let report = project.check_paths(&["nodes.yaml", "app"]);
    assert_eq!((report.verdict(), report.ids()), ("pass", vec!["Deployment/default/web"]));
}

#[test]
fn each_joining_machine_goes_with_the_nearest_first_one() {
    let agent = |name: &str| format!("server: https://192.0.2.1:9345\ntoken: t\nnode-name: {name}\n");
    let project = Project::new()
        .file("prod/s1/config.yaml", "tls-san: [a]\nnode-name: p0\n")
        .file("prod/a1/config.yaml", agent("p1"))
        .file("test/server.yaml", "tls-san: [a]\nnode-name: t0\n")
        .file("test/agent.yaml", agent("t1"));
    let out = project.run(&["check", "."]).out;
    assert!(
        out.contains("prod/s1/config.yaml, prod/a1/config.yaml: ")
            && out.contains("test/server.yaml, test/agent.yaml: "),
        "{out}"
    );
}

#[test]
fn a_node_of_that_name_gives_the_size_and_a_manifest_adds_a_label() {
    let project = Project::new().file("kind.yaml", KIND).file("app.yaml", deployment("web", 1, &requesting("99")));
    assert_eq!(project.check_paths(&["."]).verdict(), "pass");
    assert_eq!(
        project.file("nodes.yaml", node("kind-control-plane", "", "")).check_paths(&["."]).rules(),
        ["insufficient-resources"]
    );

    let label = object("v1", "Node", "{name: kind-control-plane, labels: {disk: ssd}}", "");
    let project = Project::new()
        .file("kind.yaml", KIND)
        .file("apps/app.yaml", selecting("disk: ssd"))
        .file("day2/node.yaml", label);
    project.check_paths(&["."]).is_clean();
}

#[test]
fn what_only_a_running_machine_tells_is_unverified() {
    let files = |pod: &str| {
        Project::new().file("k3s/config.yaml", "tls-san: [a]\n").file("app.yaml", deployment("web", 1, pod))
    };
    for pod in [
        "nodeName: pi",
        "nodeSelector: {kubernetes.io/hostname: pi}",
        "nodeSelector: {intel.feature.node.kubernetes.io/gpu: 'true'}",
    ] {
        assert_eq!(files(pod).check_paths(&[".", "--complete"]).verdict(), "unverified", "{pod}");
    }
}

#[test]
fn an_installers_storage_class_counts_in_a_complete_view() {
    let claim = object(
        "v1",
        "PersistentVolumeClaim",
        "{name: data}",
        "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
    );
    let app = deployment("web", 1, "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]");
    Project::new().file("kind.yaml", KIND).file("app.yaml", claim + &app).check_paths(&[".", "--complete"]).is_clean();
}

#[test]
fn a_broken_file_is_an_error_and_a_template_is_unverified() {
    let check = |text: &str| Project::new().file("config.yaml", text).check_paths(&["."]);
    assert_eq!(check("tls-san:\n  - a\n - b\n").findings(), ["error installer-check:3"]);
    assert_eq!(check("tls-san:\n{% for name in names %}\n  - {{ name }}\n{% endfor %}\n").verdict(), "unverified");
}

#[test]
fn a_manifest_in_an_installers_file_is_checked_too() {
    let project = Project::new().file("kind.yaml", format!("{KIND}---\n{}", selecting("a: b")));
    assert_eq!(project.check_paths(&["kind.yaml"]).stranded(), ["Deployment/default/web"]);
}

#[test]
fn too_many_nodes_are_refused_and_too_many_labels_unknown() {
    let run = Project::new()
        .file("k3d.yaml", "apiVersion: k3d.io/v1alpha5\nkind: Simple\nagents: 5001\n")
        .run(&["check", "."]);
    assert!(run.status == 2 && run.err.contains("k3d.yaml:3") && run.err.contains("5000 nodes"), "{}", run.err);
    let labels: String = (0..1100).map(|number| format!("- a{number}=b\n")).collect();
    let project =
        Project::new().file("config.yaml", format!("node-label:\n{labels}")).file("app.yaml", selecting("a1099: b"));
    project.check_paths(&[".", "--complete"]).says("unverified", "over the limit of 1000 labels");
}

#[test]
fn a_drill_loses_an_installers_node() {
    let project = Project::new()
        .file("kind.yaml", format!("{KIND}- role: worker\n"))
        .file("app.yaml", deployment("web", 1, "{}"));
    let run = project.run(&["drill", ".", "--lose", "kind-worker"]);
    assert!(run.status == 1 && run.out.contains("default/web"), "{}", run.out);
}

/// The files of a first machine and of a worker, and of a second worker that has the label `disk=ssd`.
fn three_machines(installer: &str) -> [String; 3] {
    let talos = |role: &str, name: &str, rest: &str| {
        format!(
            "version: v1alpha1\nmachine:\n  type: {role}\n  network: {{hostname: {name}}}\n{rest}cluster:\n  id: x\n"
        )
    };
    let agent = |name: &str| format!("server: https://s1:6443\ntoken: x\nnode-name: {name}\n");
    let kubeadm = |kind: &str, name: &str| {
        format!("apiVersion: kubeadm.k8s.io/v1beta3\nkind: {kind}Configuration\nnodeRegistration:\n  name: {name}\n")
    };
    match installer {
        "talos" => [
            talos("controlplane", "c1", ""),
            talos("worker", "w1", ""),
            talos("worker", "w2", "  nodeLabels: {disk: ssd}\n"),
        ],
        "k3s" => ["node-name: s1\ntls-san: [a]\n".to_owned(), agent("w1"), agent("w2") + "node-label:\n  - disk=ssd\n"],
        _ => [
            kubeadm("Init", "c1"),
            kubeadm("Join", "w1"),
            kubeadm("Join", "w2") + "  kubeletExtraArgs: {node-labels: disk=ssd}\n",
        ],
    }
}

#[test]
fn a_machine_whose_file_does_not_parse_may_be_the_one_that_a_pod_needs() {
    for (installer, right, wrong, verdict) in [
        ("talos", "cluster:", "cluster", "fail"),
        ("talos", "cluster:", "\tcluster:", "fail"),
        ("talos", "cluster:", " cluster:", "unverified"),
        ("talos", "cluster:", "{% if a %}\ncluster:", "unverified"),
        ("k3s", "node-label:", "node-label", "fail"),
        ("k3s", "token:", "token", "fail"),
        ("k3s", "node-label:", " node-label:", "unverified"),
        ("kubeadm", "apiVersion:", "apiVersion", "fail"),
        ("kubeadm", "apiVersion: ", "apiVersion: [", "fail"),
    ] {
        let [first, worker, labelled] = three_machines(installer);
        for broken in ["w2.yaml", "w2/config.yaml"] {
            let project = Project::new()
                .file("first.yaml", &first)
                .file("w1.yaml", &worker)
                .file(broken, labelled.replace(right, wrong))
                .file("app.yaml", selecting("disk: ssd"));
            for paths in [&["."][..], &["first.yaml", "w1.yaml", broken, "app.yaml"]] {
                let report = project.check_paths(paths);
                assert!(report.stranded().is_empty(), "{wrong} in {paths:?}");
                assert!(report.with_status(&["unverified"]).contains(&"Deployment/default/web"), "{wrong}");
                if paths == ["."] {
                    assert_eq!(report.verdict(), verdict, "{wrong}");
                }
            }
            assert!(project.run(&["check", "."]).out.contains(&format!("[{broken}:")), "{wrong}");
        }
    }
}

#[test]
fn a_broken_file_that_only_resembles_a_machines_counts_if_it_is_named() {
    let project = Project::new()
        .file("kind.yaml", KIND)
        .file("app.yaml", selecting("tier: web"))
        .file("client.yaml", "server: a\ntoken: b\n c: d\n");
    project.check_paths(&["."]).is_clean();
    assert_eq!(project.check_paths(&["client.yaml"]).findings(), ["error installer-check:3"]);
}

#[test]
fn nodes_that_are_listed_one_by_one_have_a_limit() {
    let join = "---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\n";
    for (head, item) in [
        (KIND, "- {}\n"),
        ("apiVersion: k0sctl.k0sproject.io/v1beta1\nkind: Cluster\nspec:\n  hosts:\n", "  - {}\n"),
        ("clusterName: a\nendpoint: b\nnodes:\n", "- hostname: a\n"),
        ("", join),
    ] {
        let run = Project::new().file("a.yaml", head.to_owned() + &item.repeat(5001)).run(&["check", "a.yaml"]);
        assert!(run.status == 2 && run.err.contains("limit of 5000 nodes"), "{head}{}", run.err);
    }
}

#[test]
fn settings_that_many_nodes_share_have_a_limit() {
    let labels = "a=b,".repeat(1000);
    let k3d = "apiVersion: k3d.io/v1alpha5\nkind: Simple\nagents: 999\n";
    let nodes = "- hostname: a\n".repeat(1000);
    for text in [
        format!("{k3d}options: {{k3s: {{nodeLabels: [{{label: '{labels}', nodeFilters: [all]}}]}}}}"),
        format!("{KIND}{nodes}kubeadmConfigPatches: ['{labels}']"),
        format!("clusterName: a\nendpoint: b\nnodes:\n{nodes}worker: {{nodeLabels: {{a: '{labels}'}}}}"),
    ] {
        let run = Project::new().file("a.yaml", text).run(&["check", "a.yaml"]);
        assert!(run.status == 2 && run.err.contains("limit of 500000 words"), "{}", run.err);
    }
}

#[test]
fn a_node_is_matched_to_its_host_by_an_address_in_any_case() {
    let k0sctl = "apiVersion: k0sctl.k0sproject.io/v1beta1\nkind: Cluster\nspec:\n  hosts:\n  - {role: single, ssh: {address: Big-One}}\n";
    let listed = object("v1", "Node", "{name: n1}", "status: {addresses: [{type: Hostname, address: Big-One}]}");
    let project = Project::new().file("k0sctl.yaml", k0sctl).file("nodes.yaml", listed);
    let out = project.run(&["check", "k0sctl.yaml", "nodes.yaml"]).out;
    assert!(out.contains(" on 1 node "), "{out}");
}
