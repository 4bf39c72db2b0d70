use serde_json::json;

use crate::support::*;

const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";
const THREE: &str = "[kube_control_plane]\nc\n[etcd]\nc\n[kube_node]\nw[1:2]\n";
const ONE: &str = "[kube_control_plane]\nc\n[etcd]\nc\n[kube_node]\nc\n";
const OLD_NAMES: &str = "[kube-master]\nc\n[kube-node]\nw[1:2]\n[k8s-cluster:children]\nkube-master\nkube-node\n";
const WHOLE: &str = "[k8s_cluster:children]\nkube_control_plane\nkube_node\n";
const FOR_METALLB: &str = "kube_proxy_strict_arp: true\nmetallb_ip_range: [10.5.0.0/24]\n";
const TAINTED: &str = "node_taints: [a=b:NoSchedule]";

fn cluster(hosts: &str, variables: &str) -> Project {
    Project::with_hosts(hosts).file("group_vars/k8s_cluster.yml", variables)
}

fn with_workers(workers: &str, variables: &str) -> Project {
    cluster(THREE, variables).file("group_vars/kube_node.yml", workers)
}

fn on(release: &str, hosts: &str, variables: &str) -> Report {
    cluster(&format!("{hosts}{WHOLE}"), variables).check_with(&["--release", release])
}

fn basis(report: &Report) -> &str {
    report.0["summary"].as_str().unwrap().split(['(', ';']).nth(1).unwrap()
}

#[test]
fn the_groups_decide_the_nodes_and_their_taints() {
    let hosts =
        "[kube_control_plane]\nc\nboth\n[kube_node]\nboth\nw kube_override_hostname=Other\n[calico_rr]\nr\n[etcd]\ne";
    let report = cluster(hosts, "cluster_id: 1.0.0.1").check();
    report.is_clean();
    let nodes = report.0["nodes"].as_array().unwrap().iter();
    let nodes: Vec<_> =
        nodes.map(|node| json!([node["name"], node["labels"][CONTROL_PLANE], node["taints"]])).collect();
    let expected = json!([
        ["c", "", [format!("{CONTROL_PLANE}=:NoSchedule")]],
        ["both", "", []],
        ["other", null, []],
        ["r", null, ["node-role.kubernetes.io/calico-rr=:NoSchedule"]]
    ]);
    assert_eq!(json!(nodes), expected);
    assert_eq!(report.ids(), ["calico-node", "calico-kube-controllers", "coredns", "dns-autoscaler", "nodelocaldns"]);
}

#[test]
fn the_control_planes_role_goes_by_the_release() {
    let roles = |release| {
        let report = on(release, THREE, "");
        let node = report.node("c");
        let has_taint = |key| node["taints"].to_string().contains(key);
        [MASTER, CONTROL_PLANE].map(|key| (node["labels"][key] == "", has_taint(key)))
    };
    assert_eq!(roles("2.16"), [(true, true), (true, false)]);
    assert_eq!(roles("2.20"), [(false, true), (true, false)]);
    assert_eq!(roles("2.22"), [(false, true), (true, true)]);
    assert_eq!(roles("2.23"), [(false, false), (true, true)]);
}

#[test]
fn every_add_on_fits_a_plain_cluster_on_every_release() {
    let flags = "typha calico_apiserver ingress_nginx cert_manager ingress_alb local_volume_provisioner cephfs_provisioner \
        rbd_provisioner local_path_provisioner dashboard registry metrics_server cinder_csi aws_ebs_csi azure_csi gcp_pd_csi \
        upcloud_csi vsphere_csi kubelet_csr_approver metallb argocd node_feature_discovery nvidia_accelerator";
    let flags: String = flags.split_whitespace().map(|flag| format!("{flag}_enabled: true\n")).collect();
    let rest =
        "nvidia_gpu_nodes: [g]\ndeploy_netchecker: true\ncloud_provider: external\nexternal_cloud_provider: openstack";
    let azure = "tenant_id subscription_id aad_client_id aad_client_secret resource_group location subnet_name \
        security_group_name vnet_name vnet_resource_group";
    let vsphere = "vcenter_ip datacenter user password";
    let given =
        |prefix, names: &str| names.split_whitespace().map(|name| format!("{prefix}_{name}: x\n")).collect::<String>();
    let needed =
        given("azure_csi", azure) + &given("external_vsphere", vsphere) + "gcp_pd_csi_sa_cred_file: x\n" + FOR_METALLB;
    let tolerant = "dns_extra_tolerations: [{key: node.cloudprovider.kubernetes.io/uninitialized, operator: Exists}]";
    for (minor, plugin) in (12..=31).zip(["calico", "cilium", "kube-ovn"].into_iter().cycle()) {
        let variables = format!("{flags}{needed}{rest}\nkube_network_plugin: {plugin}\n{tolerant}");
        let report = on(&format!("2.{minor}"), &format!("{THREE}g\n"), &variables);
        assert_eq!(report.verdict(), "pass", "2.{minor}: {:?}", report.findings());
        assert!(report.ids().len() >= 20, "2.{minor}: {:?}", report.ids());
    }
}

#[test]
fn the_release_is_named_or_guessed() {
    let guess = |hosts: &str, variables| basis(&cluster(hosts, variables).check()).to_owned();
    assert_eq!(guess(THREE, ""), "Kubespray 2.31 assumed");
    assert_eq!(guess(OLD_NAMES, ""), "Kubespray 2.15 guessed from its group names");
    assert!(guess(THREE, "dashboard_enabled: true").starts_with("Kubespray 2.30 guessed"));
    assert!(guess(THREE, "dashboard_enabled: true\nkube_network_plugin: weave").starts_with("Kubespray 2.28 guessed"));
    assert_eq!(guess(OLD_NAMES, "kube_version: v1.24.2"), "Kubespray 2.20 guessed from kube_version");
    // Only from 2.27 can an inventory do without [k8s_cluster].
    assert_eq!(guess(THREE, "kube_version: v1.29.1"), "Kubespray 2.27 guessed from kube_version");
    let project = cluster(THREE, "");
    assert_eq!(basis(&project.check_build("v2.29.1")), "Kubespray 2.29.1");
    assert_eq!(project.check_with(&["--release", "2.26"]).findings(), ["warning host-not-a-node:1"]);
    project.check_with(&["--release", "3.11"]).says("ignored-variable", "not a release of Kubespray");
    let run = project.run(&["check", "--release", "2.3"]);
    assert_eq!((run.status, run.err.trim()), (2, "error: nodefit knows Kubespray 2.12 to 2.31, not 2.3"));
}

#[test]
fn a_group_that_the_playbook_makes_ranks_as_ansible_ranks_it() {
    let project = cluster(&format!("{THREE}[edge]\nw1\n[zone]\nw2"), "node_labels: {from: cluster}")
        .file("group_vars/edge", "node_labels: {from: edge}")
        .file("group_vars/zone", "node_labels: {from: zone}");
    let report = project.check();
    assert_eq!(["c", "w1", "w2"].map(|host| &report.node(host)["labels"]["from"]), ["cluster", "cluster", "zone"]);
    assert_eq!(cluster(THREE, "- a list").check().findings(), ["error invalid-inventory:1"]);
}

#[test]
fn labels_are_written_as_python_writes_them_and_never_merged() {
    let project = with_workers("node_labels: {a: true, b: ~, c: \"''\", d: 1}", "node_labels: {e: f}");
    let report = project.check();
    let labels = &report.node("w1")["labels"];
    assert_eq!(json!(["a", "b", "c", "d", "e"].map(|key| &labels[key])), json!(["True", "None", "", "1", null]));
    let selecting = |selector| format!("metrics_server_enabled: true\nmetrics_server_nodeselector: {selector}");
    let report = with_workers("node_labels: {a: true}", &selecting("{a: 'true'}")).check();
    report.says("no-matching-node", "put quotes around the value of `a`");
    let report = with_workers("node_labels: {a: b}", &(selecting("{a: b, e: f}") + "\nnode_labels: {e: f}")).check();
    report.says("no-matching-node", "replaces the whole mapping");
}

#[test]
fn labels_and_taints_of_the_wrong_shape_are_skipped_or_refused() {
    for (variables, finding) in [
        ("node_labels: a=b", "warning ignored-variable:1"),
        ("node_labels: {a: b c}", "error malformed-label:1"),
        ("node_taints: a=b:NoSchedule", "warning ignored-variable:1"),
        ("node_taints: [a=b]", "error malformed-label:1"),
        ("node_taints: ['a=b:noschedule']", "error malformed-label:1"),
    ] {
        assert_eq!(cluster(THREE, variables).check().findings(), [finding], "{variables}");
    }
    on("2.24", THREE, "node_taints: a=b:NoSchedule").says("malformed-label", "the kubelet would not start");
    let report = cluster(THREE, &format!("node_taints: ['{CONTROL_PLANE}:NoSchedule-', 'a:PreferNoSchedule']")).check();
    assert_eq!(report.node("c")["taints"], json!(["a=:PreferNoSchedule"]));
}

#[test]
fn taints_strand_the_add_ons_that_do_not_tolerate_them() {
    let flags = "cert_manager_enabled: true\nmetrics_server_enabled: true\nregistry_enabled: true\n";
    let report = with_workers(TAINTED, flags).check();
    assert_eq!((report.stranded(), report.rules()), (vec!["cert-manager", "registry"], vec!["untolerated-taint"]));
    report.says("untolerated-taint", "no variable gives tolerations to the registry");
    let tolerating =
        |list| with_workers(TAINTED, &format!("cert_manager_enabled: true\ncert_manager_tolerations: {list}")).check();
    tolerating("[{key: a, value: b}]").is_clean();
    tolerating("[{key: a, value: c}]")
        .says("untolerated-taint", "comes close, but does not tolerate the taint a=b:NoSchedule");
    for malformed in ["{key: a}", "[{key: a, value: true}]", "[{key: a, operator: Exists, value: b}]"] {
        assert_eq!(tolerating(malformed).findings(), ["error invalid-object:2"], "{malformed}");
    }
    cluster("[kube_control_plane]\nc\n[etcd]\nc", "argocd_enabled: true")
        .check()
        .says("untolerated-taint", "list c in [kube_node] too");
}

#[test]
fn metallbs_controller_takes_its_tolerations_from_the_variable_of_its_release() {
    let old = "dns_min_replicas: 1\nmetallb_enabled: true\nmetallb_controller_tolerations: [{operator: Exists}]\n";
    let stranded = |release, variables: &str| {
        on(
            release,
            &format!("{THREE}[kube_node:vars]\nnode_taints=['a:NoSchedule']\n"),
            &format!("{FOR_METALLB}{variables}"),
        )
    };
    stranded("2.21", old).is_clean();
    assert_eq!(stranded("2.22", old).rules(), ["untolerated-taint", "ignored-variable"]);
    stranded("2.29", "metallb_enabled: true\nmetallb_config: {controller: {tolerations: [{operator: Exists}]}}")
        .is_clean();
    let report = cluster(THREE, "metallb_enabled: true\nmetallb_config: {speaker: {nodeselector: {a: b}}}").check();
    assert_eq!(report.workload("metallb-speaker")["selector"], json!({"a": "b", "kubernetes.io/os": "linux"}));
    report.says("no-matching-node", "set `metallb_config.speaker.nodeselector`");
}

#[test]
fn a_selector_that_is_a_line_of_yaml_is_read_as_one() {
    let check =
        |value| with_workers("node_labels: {a: b}", &format!("coredns_deployment_nodeselector: {value}")).check();
    for value in ["'a: b'", "{a: b}", "'node-role.kubernetes.io/control-plane:'", "''"] {
        check(value).is_clean();
    }
    assert_eq!(check("'a: c'").stranded(), ["coredns"]);
    check("a=b").says("malformed-selector", r#"write it as "a: 'b'""#);
    check("'a: true'").says("malformed-selector", "quote the value");
}

#[test]
fn coredns_needs_a_node_for_each_replica_up_to_2_28() {
    on("2.28", ONE, "").is_clean();
    on("2.29", ONE, "dns_min_replicas: 2").is_clean();
    on("2.28", ONE, "dns_min_replicas: 2").says("too-few-nodes", "set `dns_min_replicas` to 1");
    assert_eq!(on("2.16", ONE, "").stranded(), ["coredns"]);
    let wanted = |variables| {
        on("2.31", "[kube_control_plane]\nc\n[kube_node]\nw[1:48]\n", variables).workload("coredns")["wanted"].clone()
    };
    assert_eq!(["", "enable_dns_autoscaler: false", "dns_mode: coredns_dual"].map(wanted), [4, 2, 8]);
    let guessed = cluster(ONE, "kube_version: 1.32.1\ndns_min_replicas: 2").check();
    guessed.says("too-few-nodes", "release 2.28 is a guess, and on 2.29 and 2.30 this is not an error");
}

#[test]
fn other_add_ons_need_a_node_for_each_replica_too() {
    cluster(ONE, "kube_network_plugin: cilium").check().says("too-few-nodes", "set `cilium_operator_replicas` to 1");
    assert_eq!(cluster(THREE, "typha_enabled: true\ntypha_replicas: 4").check().stranded(), ["calico-typha"]);
    assert_eq!(
        cluster(THREE, "kube_network_plugin: kube-ovn\nkube_ovn_central_replics: 2").check().stranded(),
        ["ovn-central"]
    );
}

#[test]
fn an_affinity_is_judged() {
    let requiring = |value| {
        let term = format!("{{matchExpressions: [{{key: a, operator: In, values: [{value}]}}]}}");
        let affinity = format!(
            "{{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{term}]}}}}}}"
        );
        with_workers("node_labels: {a: b}", &format!("cert_manager_enabled: true\ncert_manager_affinity: {affinity}"))
            .check()
    };
    requiring("b").is_clean();
    assert_eq!(requiring("c").findings(), ["error no-matching-node:2"]);
    let apart = pod_term("podAntiAffinity", "x", "kubernetes.io/hostname").replace("app: x", "k8s-app: kube-dns");
    assert_eq!(cluster(ONE, &format!("dns_min_replicas: 2\ncoredns_{apart}")).check().rules(), ["too-few-nodes"]);
    assert_eq!(cluster(THREE, "nvidia_accelerator_enabled: true").check().stranded().len(), 2);
}

#[test]
fn a_label_that_an_add_on_gives_is_not_known_to_be_missing() {
    let app = deployment("web", 1, "nodeSelector: {feature.node.kubernetes.io/pci-10de.present: 'true'}");
    let report = Project::with_hosts(KUBESPRAY).file("app.yaml", app).check_paths(&["hosts", "app.yaml"]);
    assert_eq!(report.with_status(&["unverified"]), ["Deployment/default/web"]);
}

#[test]
fn what_an_inventory_cannot_tell_is_unverified() {
    let selecting = |key| format!("cert_manager_enabled: true\ncert_manager_nodeselector: {{{key}: a}}\n");
    for (workers, variables) in [
        ("node_taints: \"{{ lookup('env', 'T') }}\"", "registry_enabled: true".to_owned()),
        ("node_labels: \"{{ lookup('env', 'L') }}\"", selecting("a")),
        ("kubelet_custom_flags: ['--node-labels=a={{ ansible_hostname }}']", selecting("a")),
        ("", selecting("topology.kubernetes.io/zone") + "cloud_provider: external\nexternal_cloud_provider: manual"),
        ("", selecting("feature.node.kubernetes.io/x") + "node_feature_discovery_enabled: true"),
    ] {
        assert_eq!(with_workers(workers, &variables).check().verdict(), "unverified", "{workers} {variables}");
    }
    assert_eq!(
        cluster(THREE, &(selecting("a") + "cloud_provider: external\nexternal_cloud_provider: manual"))
            .check()
            .verdict(),
        "fail"
    );
}

#[test]
fn a_secret_taint_is_judged_and_not_printed() {
    let variables = "registry_enabled: true\nmy_password: hunter2";
    let project = with_workers("node_taints: ['a={{ my_password }}:NoSchedule']", variables);
    assert_eq!(project.check().stranded(), ["registry"]);
    for command in [&["check"][..], &["check", "--format=json"], &["plan"], &["plan", "--node=w1"], &["drill"]] {
        let out = project.run(command).out;
        assert!(!out.is_empty() && !out.contains("hunter2"), "{out}");
    }
}

#[test]
fn settings_that_do_nothing_or_mislead_are_named_in_kubesprays_words() {
    let project =
        with_workers("metrics_server_enabled: true", "node_lables: {a: b}").file("hosts", format!("{THREE}a=b"));
    let run = project.run(&["check", "-i", "hosts", "-e", "registry_enabled=false"]);
    for words in [
        "the first host of the control plane",
        "did you mean `node_labels`",
        "is a string, not a boolean",
        "reads this setting as the name of a host",
    ] {
        assert!(run.out.contains(words), "{words} is not in {}", run.out);
    }
    assert!(!["OSEv3", "openshift", "[nodes]", "master"].iter().any(|word| run.out.contains(word)), "{}", run.out);
    assert_eq!(cluster(&format!("{THREE}[etcd]\nw1"), "").check().findings(), ["error installer-check:3"]);
    cluster("[kube_control_plane]\n[kube_nodes]\nw\n[etcd]", "").check().says("near-miss", "did you mean [kube_node]?");
}

#[test]
fn an_ini_file_in_a_folder_counts_only_if_it_is_the_only_inventory() {
    let project = Project::new().file("lab/inventory.ini", THREE).file("lab/credentials/key.creds", "0123abcd");
    let nodes = |project: &Project| {
        [&["lab"][..], &["-i", "lab"]].map(|args| project.check_paths(args).0["nodes"].as_array().unwrap().len())
    };
    assert_eq!(nodes(&project), [3, 3]);
    assert_eq!(
        nodes(
            &project.file("lab/hosts.yaml", "kube_control_plane:\n  hosts:\n    only:\netcd:\n  hosts:\n    only:\n")
        ),
        [1, 1]
    );
}

#[test]
fn a_listing_on_standard_input_is_told_by_its_groups() {
    let listing = json!({"_meta": {"hostvars": {"c": {"registry_enabled": true}}}, "kube_control_plane": {"hosts": ["c"]}, "etcd": {"hosts": ["c"]}});
    let run = finish(
        Project::new().command().args(["check", "--format", "json", "-i", "-"]).write_stdin(listing.to_string()),
    );
    assert_eq!(Report::of(run).stranded(), ["registry"]);
}

#[test]
fn manifests_get_the_default_class_and_meet_the_ingress_ports() {
    let check = |variables: &str, objects: &str| {
        cluster(THREE, variables).file("app.yaml", objects).check_with(&["app.yaml", "--complete"])
    };
    check("local_path_provisioner_enabled: true", &awx("replicas: 1")).is_clean();
    assert_eq!(check("", &awx("replicas: 1")).rules(), ["unbound-claim"]);
    assert_eq!(check("local_volume_provisioner_enabled: true", &awx("replicas: 1")).verdict(), "unverified");
    let web = deployment("web", 1, "containers: [{ports: [{containerPort: 80, hostPort: 80}]}]");
    check("ingress_nginx_enabled: true", &web).says("too-few-nodes", "the host port 80 taken by ingress-nginx");
    assert_eq!(
        cluster(THREE, "registry_enabled: true\nregistry_storage_class: x").check().findings(),
        ["warning unbound-claim:2"]
    );
}

#[test]
fn plan_and_drill_work_on_it() {
    let project = cluster(&format!("{THREE}{WHOLE}"), "registry_enabled: true").file("host_vars/w2", TAINTED);
    insta::assert_snapshot!(project.run(&["plan", "--release", "2.26"]).out);
    let drill = project.run(&["drill", "--release", "2.26", "--lose", "w1", "--format", "json"]);
    let report: serde_json::Value = serde_json::from_str(&drill.out).unwrap();
    let lost =
        report["losses"][0]["workloads"].as_array().unwrap().iter().find(|workload| workload["id"] == "registry");
    assert_eq!((drill.status, &lost.unwrap()["after"]), (1, &json!(0)));
}

#[test]
fn a_play_that_runs_before_kubesprays_gets_the_variables_of_the_groups_to_come() {
    let play = json!({
        "nodefit_play": 1, "sources": ["lab/hosts"], "parsed_sources": [], "playbook_folder": "playbooks",
        "extra_flags": [], "vault_passwords": [], "ignored_endings": [], "merges_mappings": false,
        "groups": [{"name": "kube_control_plane", "hosts": ["c"], "children": []}, {"name": "etcd", "hosts": ["c"], "children": []}],
        "hosts": [{"name": "c", "variables": []}], "variables": [],
    });
    let project = Project::new()
        .file("lab/hosts", "[kube_control_plane]\nc\n[etcd]\nc")
        .file("lab/group_vars/k8s_cluster", "registry_enabled: true");
    let run = finish(project.command().args(["check", "--format", "json", "-i", "-"]).write_stdin(play.to_string()));
    assert_eq!(Report::of(run).stranded(), ["registry"]);
}

#[test]
fn an_inventory_in_flow_style_is_found_and_other_yaml_is_not_part_of_one() {
    let flow = "all:\n  children:\n    kube_control_plane: {hosts: {c: }}\n    kube_node: {hosts: {w: }}\n";
    assert_eq!(Project::new().file("hosts.yaml", flow).check_paths(&["."]).0["nodes"][1]["name"], "w");
    usual("3.11", "").file("vagrant.yml", "nodes:\n  hosts:\n    - n1\n").check_paths(&["."]).is_clean();
}

#[test]
fn what_the_installer_makes_later_is_unverified() {
    let cases = [
        ("cinder_csi_enabled: true", "nodeSelector: {topology.cinder.csi.openstack.org/zone: nova}"),
        ("", "priorityClassName: k8s-cluster-critical"),
        ("gvisor_enabled: true", "runtimeClassName: gvisor"),
    ];
    for (variables, pod) in cases {
        let project = cluster(THREE, variables).file("app.yaml", deployment("web", 1, pod));
        assert_eq!(project.check_with(&["app.yaml", "--complete"]).verdict(), "unverified", "{pod}");
    }
}

#[test]
fn with_no_etcd_group_the_control_plane_must_be_odd() {
    let even = "[kube_control_plane]\nc[1:2]\n[kube_node]\nw[1:2]\n";
    let by_kubeadm = "etcd_deployment_type: kubeadm";
    assert_eq!(on("2.28", even, by_kubeadm).rules(), ["installer-check"]);
    on("2.27", even, by_kubeadm).is_clean();
    on("2.28", &format!("{even}[etcd]\nc1\n"), "").is_clean();
}

#[test]
fn ingress_nginx_holds_its_metrics_port() {
    let pod = "containers: [{name: c, ports: [{containerPort: 1, hostPort: 10254}]}]";
    let project = cluster(THREE, "ingress_nginx_enabled: true").file("app.yaml", deployment("web", 1, pod));
    assert_eq!(project.check_with(&["app.yaml"]).stranded(), ["Deployment/default/web"]);
}

#[test]
fn a_late_add_on_raises_the_guessed_release() {
    let report = cluster(&format!("{THREE}{WHOLE}"), "kube_version: v1.27.7\nscheduler_plugins_enabled: true").check();
    assert!(report.ids().contains(&"scheduler-plugins"), "{:?}", report.ids());
}

#[test]
fn kubeadms_patches_are_no_pods() {
    let patch = object("v1", "Pod", "{name: kube-scheduler}", "");
    let report = cluster(THREE, "").file("patches/kube-scheduler+merge.yaml", patch).check_paths(&["."]);
    assert!(!report.ids().contains(&"Pod/default/kube-scheduler"));
}

#[test]
fn an_inventory_for_a_release_before_the_oldest_known_is_unverified() {
    for variables in ["kube_version: v1.13.5", "dns_mode: kubedns"] {
        assert_eq!(cluster(OLD_NAMES, variables).check().rules(), ["unverified"], "{variables}");
    }
    assert_eq!(cluster(&format!("{THREE}{WHOLE}"), "kube_version: v1.13.5").check().verdict(), "fail");
}

#[test]
fn a_release_that_cannot_install_the_kubernetes_does_not_spare_an_assertion() {
    let variables = "kube_version: v1.30.4\nkube_vip_enabled: true\nkube_vip_arp_enabled: true";
    assert_eq!(cluster(&format!("{THREE}{WHOLE}"), variables).check().findings()[0], "error installer-check:3");
}

#[test]
fn a_missing_secret_and_a_placeholder_are_only_warnings() {
    let ipsec = on("2.30", THREE, "kube_network_plugin: cilium\ncilium_encryption_enabled: true");
    assert_eq!(ipsec.verdict(), "pass");
    ipsec.says("installer-check", "gets `cilium_ipsec_key` with -e");
    let unfilled = on("2.30", THREE, "kube_network_plugin: ${cni}");
    assert_eq!(unfilled.findings(), ["warning installer-check:1"]);
}

#[test]
fn the_stated_kubernetes_decides_whether_an_api_is_served() {
    let old = deployment("web", 1, "{}").replace("apps/v1", "extensions/v1beta1");
    let verdict =
        |variables| cluster(THREE, variables).file("app.yaml", &old).check_with(&["app.yaml"]).verdict().to_owned();
    assert_eq!([verdict(""), verdict("kube_version: 1.33.1")], ["pass", "fail"]);
}
