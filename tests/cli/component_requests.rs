//! What the installers' own pods ask for, and Kubespray's add-ons that come with a plug-in or from upstream.

use crate::support::*;

const WHOLE: &str = "[k8s_cluster:children]\nkube_control_plane\nkube_node\n";
const ONE: &str = "[kube_control_plane]\nc\n[etcd]\nc\n[kube_node]\nc\n";
const THREE: &str = "[kube_control_plane]\nc\n[etcd]\nc\n[kube_node]\nw[1:2]\n";
const TAINTED: &str = "node_taints: [a=b:NoSchedule]";
const UNINITIALIZED: &str = "node.cloudprovider.kubernetes.io/uninitialized";

fn kubespray(release: &str, hosts: &str, variables: &str) -> Report {
    Project::with_hosts(&format!("{hosts}{WHOLE}"))
        .file("group_vars/k8s_cluster.yml", variables)
        .check_with(&["--release", release])
}

fn openshift(release: &str, variables: &str) -> Report {
    let node = "m1 openshift_node_group_name=node-config-all-in-one";
    Project::with_hosts(&hosts(release, "", node)).file("group_vars/OSEv3.yml", variables).check()
}

/// The pods fit on one machine with `amount` of the resource, in `unit`, and not on one with less.
#[track_caller]
fn needs(check: impl Fn(&str) -> Report, variables: &str, resource: &str, amount: u64, unit: &str) {
    let on = |amount: u64| check(&format!("{variables}\nnodefit_node_size: {{{resource}: {amount}{unit}}}"));
    let enough = on(amount);
    assert_eq!(enough.verdict(), "pass", "{:?}", enough.findings());
    assert_eq!(on(amount - 1).verdict(), "fail");
}

#[test]
fn kubesprays_usual_pods_need_room() {
    let check = |variables: &str| kubespray("2.31", ONE, variables);
    // Calico's agent and controller, CoreDNS, its autoscaler and the cache.
    needs(check, "", "cpu", 150 + 30 + 100 + 20 + 100, "m");
    needs(check, "kube_network_plugin: cni", "memory", 70 + 10 + 70, "Mi");
    needs(check, "metrics_server_enabled: true", "cpu", 500, "m");
}

#[test]
fn a_variable_changes_or_removes_a_request() {
    let check = |variables: &str| kubespray("2.31", ONE, variables);
    needs(check, "dns_cpu_requests: 2", "cpu", 2300, "m");
    needs(check, "dns_cpu_requests: 0\ncalico_node_cpu_requests:", "cpu", 150, "m");
    let local_path = "local_path_provisioner_enabled: true\nlocal_path_provisioner_resources:";
    needs(check, &format!("{local_path} {{limits: {{cpu: 1}}}}"), "cpu", 1400, "m");
    needs(check, &format!("{local_path} {{limits: {{cpu: 1}}, requests: {{cpu: 5m}}}}"), "cpu", 405, "m");
}

#[test]
fn requests_go_by_the_release() {
    let cilium = "kube_network_plugin: cilium\ncilium_operator_replicas: 1\ncilium_cpu_requests: 500m";
    for (release, agent) in [("2.27", 500), ("2.28", 100), ("2.31", 500)] {
        needs(|variables| kubespray(release, ONE, variables), cilium, "cpu", 220 + agent, "m");
    }
    for (release, agent) in [("2.19", 50 + 50 + 30), ("2.20", 50), ("2.21", 50 + 30)] {
        needs(|variables| kubespray(release, ONE, variables), "kube_network_plugin: canal", "cpu", 220 + agent, "m");
    }
}

#[test]
fn the_kubelet_limits_the_pods_on_a_machine() {
    let verdict = |variables| kubespray("2.31", ONE, &format!("nodefit_node_size: {{cpu: 8}}\n{variables}"));
    assert_eq!(verdict("kubelet_max_pods: 4").verdict(), "fail");
    verdict("kubelet_max_pods: 4").says("insufficient-resources", "raise the kubelet's limit of pods");
    assert_eq!(verdict("kubelet_max_pods: 4\nkubelet_config_extra_args: {maxPods: 50}").verdict(), "pass");

    let group = |most| {
        let edits = format!("[{{key: kubeletArguments.max-pods, value: ['{most}']}}]");
        let labels = format!("[{MASTER}=true, {INFRA}=true, {COMPUTE}=true]");
        let groups = format!("[{{name: node-config-all-in-one, labels: {labels}, edits: {edits}}}]");
        openshift("3.11", &format!("nodefit_node_size: {{cpu: 8}}\nopenshift_node_groups: {groups}"))
    };
    assert_eq!([group(2).verdict(), group(40).verdict()], ["fail", "pass"]);
}

/// The router, the registry, the monitoring operator and two consoles.
const USUAL_CPU: u64 = 100 + 100 + 20 + 100 + 100;
const USUAL_MEMORY: u64 = 256 + 256 + 50 + 100 + 100;

#[test]
fn openshifts_usual_pods_need_room() {
    let check = |variables: &str| openshift("3.11", variables);
    needs(check, "", "cpu", USUAL_CPU, "m");
    needs(check, "", "memory", USUAL_MEMORY, "Mi");
}

#[test]
fn logging_requests_its_memory_limits_and_no_more_cpu_than_its_limits() {
    let check = |variables: &str| {
        let selector = format!("openshift_logging_es_nodeselector: {{{INFRA}: 'true'}}");
        openshift("3.11", &format!("openshift_logging_install_logging: true\n{selector}\n{variables}"))
    };
    // Elasticsearch's proxy, Kibana and its proxy, Curator and Fluentd.
    let (cpu, memory) = (USUAL_CPU + 500, USUAL_MEMORY + 64 + 736 + 256 + 256 + 512);
    needs(check, "", "memory", memory + 16384, "Mi");
    needs(check, "openshift_logging_es_memory_limit: 1Gi", "memory", memory + 1024, "Mi");
    needs(check, "openshift_logging_es_cpu_limit: '2'", "cpu", cpu + 1000, "m");
    needs(check, "openshift_logging_es_cpu_limit: 300m", "cpu", cpu + 300, "m");
}

#[test]
fn a_container_with_only_a_limit_requests_that() {
    let check = |variables: &str| openshift("3.11", &format!("openshift_metrics_install_metrics: true\n{variables}"));
    let limit = "openshift_metrics_hawkular_limits_cpu: 2";
    needs(check, limit, "cpu", USUAL_CPU + 2000, "m");
    needs(check, &format!("{limit}\nopenshift_metrics_hawkular_requests_cpu: 0"), "cpu", USUAL_CPU, "m");
}

#[test]
fn cloudforms_takes_its_requests_from_its_templates_parameters() {
    let check = |variables: &str| {
        let on = "openshift_management_install_management: true\nopenshift_management_storage_nfs_local_hostname: m1\nopenshift_management_install_beta: true";
        openshift("3.11", &format!("{on}\n{variables}"))
    };
    needs(check, "", "cpu", USUAL_CPU + 1000 + 500 + 200 + 500, "m");
    let less = "openshift_management_template_parameters: {APPLICATION_MEM_REQ: 3000Mi, POSTGRESQL_MEM_REQ: 1Gi}";
    needs(check, less, "memory", USUAL_MEMORY + 3000 + 512 + 64 + 1024, "Mi");
}

#[test]
fn cilium_can_run_beside_another_plug_in() {
    let beside = "cilium_deploy_additionally: true";
    assert!(!kubespray("2.13", THREE, beside).ids().contains(&"cilium"));
    let report = kubespray("2.31", ONE, beside);
    assert!(report.ids().starts_with(&["calico-node", "cilium"]));
    assert_eq!(report.stranded(), ["cilium-operator"]);
}

#[test]
fn hubble_tolerates_no_taint() {
    let stranded = |release, more| {
        let tolerant = "dns_extra_tolerations: &all [{operator: Exists}]\ndns_autoscaler_extra_tolerations: *all";
        let variables =
            format!("kube_network_plugin: cilium\ncilium_enable_hubble: true\n{TAINTED}\n{tolerant}\n{more}");
        kubespray(release, THREE, &variables).stranded().join(" ")
    };
    assert_eq!(stranded("2.27", ""), "");
    assert_eq!(stranded("2.27", "cilium_hubble_install: true"), "hubble-relay hubble-ui");
    assert_eq!(stranded("2.28", "cilium_enable_hubble_ui: false"), "hubble-relay");
    assert_eq!(stranded("2.31", "cilium_extra_values: {hubble: {relay: {tolerations: *all}}}"), "");
}

#[test]
fn canal_has_an_agent_and_one_controller() {
    for release in ["2.16", "2.19", "2.20", "2.21"] {
        for more in ["", "enable_network_policy: false", "calico_datastore: etcd"] {
            let report = kubespray(release, THREE, &format!("kube_network_plugin: canal\n{more}"));
            assert_eq!(report.counts()[..2], ["canal 3/3", "calico-kube-controllers 1/1"]);
            assert_eq!(report.ids()[2], "coredns");
        }
    }
}

#[test]
fn argo_cd_has_all_its_workloads() {
    for (release, pods) in [("2.19", 5), ("2.31", 7)] {
        let report = kubespray(release, THREE, "argocd_enabled: true");
        let parts = report.0["workloads"].as_array().unwrap().iter().filter(|workload| workload["id"] == "argocd");
        assert_eq!(parts.map(|part| part["placed"].as_u64().unwrap()).sum::<u64>(), pods);
    }
}

#[test]
fn openstacks_controller_may_wait_for_coredns() {
    let check = |release, more: &str| {
        kubespray(release, THREE, &format!("cloud_provider: external\nexternal_cloud_provider: openstack\n{more}"))
    };
    let waits = |release, more: &str| {
        check(release, &format!("enable_nodelocaldns: false\n{more}")).findings() == ["error installer-bug:2"]
    };
    assert_eq!(check("2.24", "").findings(), ["warning installer-bug:2"]);
    check("2.24", "").says("installer-bug", &format!("add {{key: {UNINITIALIZED}, operator: Exists"));
    assert!(waits("2.24", "external_openstack_auth_url: https://1.example.test:5000/v3"));
    assert!(waits("2.25", "external_openstack_cloud_controller_dns_policy: ClusterFirstWithHostNet"));
    check("2.23", "").is_clean();
    check("2.25", "").is_clean();
    check("2.24", "external_openstack_auth_url: https://192.0.2.1:5000/v3").is_clean();

    let tolerating =
        |toleration: &str| format!("dns_extra_tolerations: [{{{}}}]", toleration.replace('K', UNINITIALIZED));
    for cure in [
        "operator: Exists",
        "operator: Exists, effect: NoSchedule",
        "key: K, operator: Exists",
        "key: K, value: 'true'",
    ] {
        check("2.24", &tolerating(cure)).is_clean();
    }
    for other in ["key: other, operator: Exists", "key: K", "key: K, operator: Exists, effect: NoExecute"] {
        assert!(waits("2.24", &tolerating(other)), "{other}");
    }
}
