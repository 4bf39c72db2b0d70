//! Kubespray's assertions. Whether each inventory stops is what its own tasks answer under ansible-core 2.18.

use crate::support::*;

const HOSTS: &str =
    "[kube_control_plane]\nc\n[etcd]\nc\n[kube_node]\nw[1:2]\n[k8s_cluster:children]\nkube_control_plane\nkube_node\n";

fn cluster(hosts: &str, variables: &str) -> Project {
    Project::with_hosts(hosts).file("group_vars/k8s_cluster.yml", variables)
}

fn on(release: &str, variables: &str) -> Report {
    cluster(HOSTS, variables).check_with(&["--release", release])
}

fn refusals(report: &Report) -> usize {
    report.findings().iter().filter(|finding| finding.starts_with("error installer-check")).count()
}

/// Variables, the releases that refuse them, and releases that take them.
const ANSWERS: &[(&str, &[&str], &[&str])] = &[
    ("{kube_network_plugin: weave}", &["2.29"], &["2.28"]),
    ("{kube_network_plugin: cillium, ignore_assert_errors: true}", &["2.31"], &["2.26"]),
    ("{kube_proxy_mode: nftables}", &["2.26"], &["2.31"]),
    ("{kube_version: v1.30.4}", &["2.28"], &["2.26"]),
    ("{kube_version: 1.30.4}", &["2.26", "2.31"], &["2.28"]),
    ("{helm_enabled: 'True'}", &["2.31"], &["2.26"]),
    ("{helm_enabled: 'true'}", &["2.26", "2.31"], &[]),
    ("{helm_enabled: 'true', ignore_assert_errors: true}", &[], &["2.26", "2.31"]),
    ("{kube_pods_subnet: 10.233.1.0/24}", &["2.26", "2.31"], &[]),
    // The installer misses services that lie within the pods' range.
    ("{kube_pods_subnet: 10.233.0.0/16}", &[], &["2.26", "2.31"]),
    ("{kube_network_node_prefix: 19}", &["2.20"], &["2.31"]),
    ("{kube_network_plugin: flannel, kubelet_max_pods: 254}", &[], &["2.31"]),
    ("{kube_network_plugin: flannel, kubelet_max_pods: 255}", &["2.31"], &[]),
    ("{enable_dual_stack_networks: true, kube_pods_subnet_ipv6: 'fd00::1/64'}", &["2.31"], &["2.26"]),
    ("{calico_ipip_mode: Always}", &["2.19", "2.31"], &["2.18"]),
    ("{cilium_deploy_additionally: true, cilium_cluster_id: 256}", &["2.26", "2.31"], &[]),
    ("{cilium_cluster_id: 256}", &[], &["2.31"]),
    ("{metallb_enabled: true, kube_proxy_strict_arp: false, ignore_assert_errors: true}", &["2.31"], &[]),
    ("{metallb_enabled: true, kube_proxy_mode: iptables}", &["2.21"], &["2.22"]),
    ("{cloud_provider: aws}", &["2.27"], &["2.26"]),
    ("{etcd_kubeadm_enabled: true}", &["2.28"], &["2.26", "2.29"]),
    (
        "{registry_enabled: true, registry_service_type: NodePort, registry_service_nodeport: 30000}",
        &["2.31"],
        &["2.18"],
    ),
];

#[test]
fn it_stops_where_the_playbook_does() {
    for (variables, refusing, taking) in ANSWERS {
        for release in *refusing {
            assert!(refusals(&on(release, variables)) > 0, "{release} refuses {variables}");
        }
        for release in *taking {
            assert_eq!(refusals(&on(release, variables)), 0, "{release} takes {variables}");
        }
    }
}

#[test]
fn every_refusal_is_reported_at_its_line() {
    let report = on("2.31", "kube_network_plugin: cillium\ndns_mode: kubedns\nkube_pods_subnet: 10.244.0.1/16");
    let mut findings = report.findings();
    findings.retain(|finding| finding.contains("installer-check"));
    findings.sort();
    assert_eq!(findings, [1, 2, 3].map(|line| format!("error installer-check:{line}")));
}

#[test]
fn a_refusal_gives_the_value_that_would_do() {
    for (variables, help) in [
        ("kube_network_plugin: cillium", "did you mean `cilium`?"),
        ("kube_pods_subnet: 10.244.0.1/16", "10.244.0.0/16"),
        ("{kube_network_plugin: flannel, kube_pods_subnet: 10.244.0.0/23}", "to a /22"),
        ("{kube_network_plugin: flannel, kubelet_max_pods: 255}", "`kube_network_node_prefix` to 23"),
    ] {
        on("2.31", variables).says("installer-check", help);
    }
}

#[test]
fn a_refusal_says_how_far_the_playbook_would_come() {
    on("2.31", "dns_mode: kubedns").says("installer-check", "before it changes a host");
    on("2.26", "dns_mode: kubedns").says("installer-check", "first checks on the hosts");
    on("2.31", "metallb_enabled: true").says("installer-check", "with the cluster already built");
}

#[test]
fn a_guessed_release_fails_only_what_every_release_refuses() {
    let guessed = |variables| cluster(HOSTS, variables).check();
    assert_eq!(guessed("cloud_provider: aws").findings(), ["warning installer-check:1"]);
    assert_eq!(guessed("kube_version: 1.35.40").findings(), ["warning installer-check:1"]);
    assert_eq!(guessed("dns_mode: kubedns").findings(), ["error installer-check:1"]);
}

#[test]
fn an_unknown_value_is_not_refused() {
    let report = on("2.31", "kube_pods_subnet: \"{{ lookup('env', 'PODS') }}\"");
    assert_eq!((report.verdict(), refusals(&report)), ("unverified", 0));
}

#[test]
fn the_environment_may_give_credentials() {
    let openstack = "cloud_provider: external\nexternal_cloud_provider: openstack";
    assert_eq!(refusals(&on("2.31", openstack)), 0);
    assert_eq!(refusals(&on("2.31", &format!("{openstack}\nexternal_openstack_region: ''"))), 1);

    let named = format!("{openstack}\nexternal_openstack_application_credential_name: a");
    assert_eq!(refusals(&on("2.17", &named)), 0);
    assert_eq!(on("2.16", &named).findings(), ["warning installer-check:3"; 2]);
}

#[test]
fn the_groups_and_the_names_of_hosts_are_asserted() {
    let count = |hosts: &str, release| refusals(&cluster(hosts, "").check_with(&["--release", release]));
    assert_eq!(count(&HOSTS.replace("[etcd]\nc", "[etcd]\nc\nw1"), "2.31"), 1);
    assert_eq!(cluster(&HOSTS.replace("[etcd]\nc\n", ""), "").check().findings(), ["error installer-check:1"]);
    assert_eq!(count(&HOSTS.replace("w[1:2]", "w1\nWorker_2"), "2.31"), 1);
    let no_workers = HOSTS.replace("w[1:2]\n", "");
    assert_eq!((count(&no_workers, "2.24"), count(&no_workers, "2.25")), (1, 0));
}

#[test]
fn facts_decide_the_assertions_on_machines() {
    let count = |variables, facts: &str| {
        refusals(&cluster(HOSTS, variables).file("facts/c", facts).check_with(&[
            "--release",
            "2.31",
            "--facts",
            "facts",
        ]))
    };
    assert_eq!(count("", r#"{"ansible_memtotal_mb": 1499}"#), 1);
    assert_eq!(count("", r#"{"ansible_memtotal_mb": 1500}"#), 0);
    assert_eq!(count("ignore_assert_errors: true", r#"{"ansible_memtotal_mb": 1499}"#), 0);
    assert_eq!(count("kube_proxy_mode: nftables", r#"{"ansible_kernel": "5.4.0-1-generic"}"#), 1);
    assert_eq!(count("kube_proxy_mode: nftables", r#"{"ansible_kernel": "5.15.0-91-generic"}"#), 0);
}

#[test]
fn a_fact_that_only_a_default_reads_is_judged_on_each_host() {
    let report = cluster(HOSTS, "kube_proxy_mode: nftables")
        .file("facts/w1", r#"{"ansible_kernel": "5.15.0-91-generic"}"#)
        .file("facts/w2", r#"{"ansible_kernel": "5.4.0-1-generic"}"#)
        .check_with(&["--release", "2.31", "--facts", "facts"]);
    assert_eq!(refusals(&report), 1);
}

#[test]
fn a_hosts_own_variable_counts_where_only_a_default_reads_it() {
    for host in ["w1", "w2"] {
        let project = cluster(HOSTS, "{dynamic_kubelet_configuration: true, kube_version: v1.21.6}")
            .file(&format!("host_vars/{host}.yml"), "kube_version: v1.22.8");
        assert_eq!(refusals(&project.check_with(&["--release", "2.18"])), 1, "{host}");
    }
}

#[test]
fn a_value_of_a_later_release_is_not_taken_for_a_slip() {
    let help =
        |mode: &str| on("2.26", &format!("kube_proxy_mode: {mode}")).finding("installer-check")["help"].to_string();
    assert!(help("iptable").contains("did you mean `iptables`?"));
    assert!(!help("nftables").contains("did you mean"));
}
