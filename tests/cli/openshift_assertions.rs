use serde_json::{Value, json};

use crate::support::*;

const PROVIDERS: &str = "openshift_master_identity_providers";
const LDAP: &str =
    "'name': 'a', 'kind': 'LDAPPasswordIdentityProvider', 'url': 'ldap://a', 'attributes': {'id': ['dn']}";

/// With an etcd host, and without the broker, whose claim is a warning on 3.9.
fn install(release: &str, variables: &str) -> Project {
    let nodes = if release.starts_with("3.1") { GROUPED } else { LABELLED };
    let rest = "[etcd]\nm1\n[all:vars]\nopenshift_deployment_type=origin\nansible_service_broker_install=false";
    Project::with_hosts(&hosts(release, variables, &format!("{nodes}\n{rest}")))
}

fn enterprise(variables: &str) -> String {
    format!("{variables}\nopenshift_deployment_type=openshift-enterprise\noreg_auth_password=x")
}

/// A release and settings that it refuses; after `=>`, a later line with which it does not. `;` parts lines.
const REFUSED: &str = r#"
3.11 openshift_deployment_type=enterprise => openshift_deployment_type=origin
3.11 openshift_image_tag=v3.10.0 => openshift_image_tag=v3.11.0
3.9 openshift_image_tag=v3.9 => openshift_image_tag=v3.9.0
3.9 openshift_image_tag=3.9.4; openshift_deployment_type=openshift-enterprise => openshift_image_tag=v3.9.4
3.11 openshift_pkg_version=3.11.0 => openshift_pkg_version=-3.11.0
3.11 openshift_pkg_version=-3.11 => openshift_pkg_version=-3.11*
3.11 openshift_kubelet_name_override=a; openshift_cloudprovider_kind=openstack => openshift_cloudprovider_kind=azure
3.11 openshift_public_hostname={{ 'a' * 64 }} => openshift_public_hostname={{ 'a' * 63 }}
3.10 openshift_metrics_image_version=v1 => skip_sanity_checks=True
3.11 openshift_set_node_ip=false => skip_sanity_checks=True
3.11 openshift_use_flannel=true => openshift_use_openshift_sdn=false
3.10 openshift_use_dnsmasq=false => openshift_enable_unsupported_configurations=true
3.9 openshift_master_console_port=443 => openshift_master_api_port=443
3.11 openshift_master_console_port=8443 => openshift_master_api_port=8443
3.11 openshift_use_aci=true => aci_deployment_yaml_file=a
3.11 openshift_use_contrail=true; openshift_use_crio_only=true => openshift_use_crio_only=false
3.11 calico_etcd_endpoints=a; openshift_use_calico=true; openshift_use_openshift_sdn=false => openshift_use_calico=false
3.11 calico_etcd_mount=a; openshift_use_calico=true; openshift_use_openshift_sdn=false => openshift_use_calico=false
3.11 openshift_cloudprovider_kind=aws => openshift_clusterid=a
3.11 openshift_cloudprovider_kind=gce; openshift_gcp_project={{ elsewhere }} => openshift_gcp_prefix=a
3.11 openshift_master_audit_config={'enabled': true} => openshift_master_audit_config={'enabled': True}
3.11 openshift_master_image_policy_allowed_registries_for_import=a.io => skip_sanity_checks=True
3.11 openshift_master_image_policy_config={'allowedRegistriesForImport': ['a.io']} => skip_sanity_checks=True
3.11 openshift_docker_insecure_registries=a.io:80; openshift_master_image_policy_allowed_registries_for_import=['*.com'] => openshift_docker_insecure_registries=a.com:80
3.11 osm_etcd_image=a/etcd => osm_etcd_image=a/etcd:3
3.11 docker_version=1.12.6 => docker_version=1.13.1
3.9 openshift_docker_options=-a; openshift_docker_use_system_container=true => openshift_docker_use_system_container=false
3.9 openshift_master_ca_certificate={'certfile': 'a'} => openshift_master_ca_certificate={'certfile': 'a', 'keyfile': 'b'}
3.11 openshift_master_named_certificates=[{'certfile': 'a'}] => openshift_named_certificate_omit_cafile=True
3.11 openshift_hosted_registry_routetermination=reencrypt => openshift_hosted_manage_registry=false
3.9 openshift_master_session_auth_secrets=["{{ 'a' * 32 }}"] => openshift_master_session_encryption_secrets=["{{ 'a' * 16 }}"]
3.11 openshift_master_session_auth_secrets=['a']; openshift_master_session_encryption_secrets=["{{ 'a' * 16 }}"] => skip_sanity_checks=True
3.11 openshift_master_oauth_grant_method=ask => openshift_master_oauth_grant_method=prompt
3.11 openshift_metrics_cassandra_storage_type=disk; openshift_metrics_install_metrics=true => openshift_metrics_heapster_standalone=true
3.11 openshift_metrics_cassandra_pvc_name=a; openshift_metrics_cassandra_replicas=2; openshift_metrics_install_metrics=true => openshift_metrics_cassandra_replicas=1
3.10 openshift_logging_mux_client_mode=some; openshift_logging_install_logging=true => openshift_logging_mux_client_mode=minimal
3.10 openshift_logging_fluentd_app_host=; openshift_logging_install_logging=true => openshift_logging_fluentd_app_host=a
3.10 openshift_logging_fluentd_es_copy=false; openshift_logging_install_logging=true => openshift_logging_install_logging=false
3.11 openshift_logging_kibana_session_timeout_seconds=-1; openshift_logging_install_logging=true; openshift_logging_es_nodeselector={} => openshift_logging_kibana_session_timeout_seconds=0
3.11 openshift_logging_elasticsearch_storage_type=hostmount; openshift_logging_install_logging=true; openshift_logging_es_nodeselector={} => openshift_logging_elasticsearch_hostmount_path=/a
3.9 openshift_logging_es5_techpreview=true; openshift_logging_install_logging=true; openshift_deployment_type=openshift-enterprise => openshift_deployment_type=origin
3.11 ansible_service_broker_registry_type=rhcc; ansible_service_broker_install=true => ansible_service_broker_registry_url=a
3.11 openshift_node_problem_detector_image_pull_policy=always; openshift_node_problem_detector_install=true => openshift_node_problem_detector_image_pull_policy=Always
3.11 openshift_metering_hive_metastore_db_rds_instance_db_engine=oracle; openshift_metering_install=true; openshift_metering_hive_metastore_db_use_rds=True => openshift_metering_hive_metastore_db_rds_instance_db_engine=MySQL
3.11 openshift_hosted_registry_storage_access_modes=['ReadWriteMany']; openshift_hosted_registry_storage_kind=hostpath => openshift_hosted_registry_storage_access_modes=['ReadWriteOnce']
3.11 openshift_logging_storage_kind=hostpath => openshift_logging_storage_access_modes=['ReadWriteOnce']
3.11 openshift_management_storage_class=local; openshift_management_install_management=true => openshift_management_storage_class=preconfigured
3.11 openshift_hosted_registry_storage_provider=s3; openshift_hosted_registry_storage_kind=object; openshift_hosted_registry_storage_s3_bucket=a => openshift_hosted_registry_storage_s3_region=b
"#;

fn errors(report: &Report) -> Vec<String> {
    report.findings().into_iter().filter(|finding| finding.starts_with("error")).collect()
}

#[test]
fn each_assertion_fails_at_its_line_and_can_be_satisfied() {
    for row in REFUSED.trim().lines() {
        let settings = row.replace("; ", "\n");
        let (release, settings) = settings.split_once(' ').unwrap();
        let (refused, cure) = settings.split_once(" => ").unwrap();
        let report = install(release, refused).check();
        assert_eq!(errors(&report), ["error installer-check:2"], "{row}");
        let notes = report.finding("installer-check")["notes"].as_array().unwrap();
        let mut notes = notes.iter().map(|note| note.as_str().unwrap());
        assert!(notes.any(|note| note.contains("would stop ") && !note.contains("would stop at:")), "{row}");
        assert_eq!(install(release, &format!("{refused}\n{cure}")).check().verdict(), "pass", "{row}");
    }
}

#[test]
fn what_may_come_from_elsewhere_is_only_a_warning() {
    for setting in [
        "openshift_deployment_type=openshift-enterprise",
        "oreg_url=registry.redhat.io/a/b",
        "openshift_cloudprovider_kind=vsphere",
        "openshift_cluster_autoscaler_install=true",
        r#"openshift_master_image_policy_config={"disableScheduledImport": true}"#,
    ] {
        assert_eq!(install("3.11", setting).check().findings(), ["warning installer-check:2"], "{setting}");
    }
}

#[test]
fn a_placeholder_is_only_a_warning() {
    for setting in
        ["openshift_image_tag=v${VERSION}", "openshift_pkg_version=<version>", "openshift_deployment_type=%TYPE%"]
    {
        assert_eq!(install("3.11", setting).check().findings(), ["warning misread-value:2"], "{setting}");
    }
    assert_eq!(usual("3.11.${PATCH}", "").check().findings(), ["warning misread-value:3"]);
}

#[test]
fn a_release_is_two_or_three_numbers() {
    for release in ["3.11.0.1", "3.11.0-1", "3.11*"] {
        assert_eq!(usual(release, "").check().findings(), ["error installer-check:3"], "{release}");
    }
    usual("3.11.0", "").check().is_clean();
}

#[test]
fn a_version_that_is_read_as_3_1_stops_the_playbook() {
    for setting in ["openshift_release=3.10", "openshift_pkg_version=-3.10"] {
        let text = hosts("X", setting, GROUPED).replace("openshift_release=vX", "");
        let findings = Project::with_hosts(&text).check().findings();
        assert_eq!(findings, ["error installer-check:2", "warning misread-value:2"], "{setting}");
    }
}

#[test]
fn a_slip_gets_the_nearest_allowed_value() {
    let report = install("3.11", "openshift_deployment_type=orign").check();
    report.says("installer-check", "did you mean `origin`?");
    report.says("installer-check", "this release allows only origin and openshift-enterprise");
}

#[test]
fn groups_are_checked() {
    let with = |release, variables, rest| Project::with_hosts(&hosts(release, variables, rest)).check();
    with("3.11", "", &format!("{GROUPED}\n[nfs]\nn[1:2]")).says("installer-check", "limited to one host");
    usual("3.9", "openshift_deployment_type=origin").check().says("installer-check", "no host in [etcd]");
    usual("3.10", "openshift_deployment_type=origin").check().is_clean();
}

#[test]
fn every_host_needs_the_deployment_type() {
    let with = |children| {
        let groups = format!("{GROUPED}\n[lb]\nb1\n[all_of_it:children]\n{children}");
        let rest = format!("{groups}\n[all_of_it:vars]\nopenshift_deployment_type=origin");
        Project::with_hosts(&hosts("3.11", "", &rest)).check()
    };
    with("nodes").says("installer-check", "does not get the deployment type");
    with("nodes\nlb").is_clean();
}

#[test]
fn a_registry_is_allowed_where_no_policy_lists_any() {
    for policy in ["", "openshift_master_image_policy_config={'disableScheduledImport': True}"] {
        install("3.11", &format!("openshift_docker_insecure_registries=a.io\n{policy}")).check().is_clean();
    }
}

#[test]
fn enterprise_glusterfs_needs_one_tag() {
    let gluster = |tags: [&str; 3]| {
        let [server, heketi, block] = tags;
        let images = format!(
            "openshift_storage_glusterfs_image=a/rhgs-server-rhel7:{server}
openshift_storage_glusterfs_heketi_image=a/rhgs-volmanager-rhel7:{heketi}
openshift_storage_glusterfs_block_image=a/rhgs-gluster-block-prov-rhel7:{block}"
        );
        Project::with_hosts(&hosts("3.11", &enterprise(&images), &format!("{GROUPED}\n[glusterfs]\ni1\nn[1:2]")))
    };
    gluster(["v3.11", "v3.11", "v3.11-4"]).check().is_clean();
    gluster(["latest"; 3]).check().says("installer-check", "need one version");
    gluster(["v3.11", "v3.11", "v3.10"]).check().says("installer-check", "an error only from 3.11.135");
}

#[test]
fn each_removed_variable_has_its_own_finding_and_cure() {
    let project = install("3.11", "oreg_url_node=a\nopenshift_hosted_metrics_public_url=b\nopenshift_use_nuage=true");
    let mut findings = project.check().findings();
    findings.sort();
    assert_eq!(findings, ["error installer-check:2", "error installer-check:3", "error installer-check:4"]);
    let text = project.check().0.to_string();
    for words in ["Found removed variables: oreg_url_node", "in `oreg_url`", "in `openshift_metrics_hawkular_hostname`"]
    {
        assert!(text.contains(words), "{words}");
    }
}

#[test]
fn a_real_name_is_no_slip() {
    for name in [
        "openshift_prometheus_pvc_name",
        "openshift_prometheus_alertmanager_pvc_name",
        "openshift_prometheus_alertbuffer_pvc_name",
        "openshift_logging_fluentd_app_port",
        "openshift_master_oauth_template",
        "oreg_url_node",
    ] {
        install("3.10", &format!("{name}=a")).check().is_clean();
    }
}

#[test]
fn a_guessed_release_fails_only_what_every_candidate_refuses() {
    let guessed =
        |setting| Project::with_hosts(&hosts("X", setting, GROUPED).replace("openshift_release=vX", "")).check();
    assert_eq!(guessed("oreg_url_node=a").findings(), ["warning installer-check:2"]);
    assert_eq!(guessed("openshift_hostname=a").findings(), ["error installer-check:2"]);
}

/// The insides of a provider, and words of the finding. `$` ends a kind.
const WRONG_PROVIDERS: &[(&str, &str)] = &[
    ("'kind': 'AllowAllPassword$'", "no `name` or no `kind`"),
    ("'name': 'a', 'kind': 'AllowAllPassword$'}, {'name': 'a', 'kind': 'DenyAllPassword$'", "the same `name`"),
    ("'name': 'a', 'kind': 'AllowAllPassword$', 'mappingMethod': 'claims'", "claim, lookup, generate or add"),
    ("'name': 'a', 'kind': 'HTPasswdPassword$', 'filename': '/a'", "may not name its file"),
    ("'name': 'a', 'kind': 'Google$', 'clientID': 'a'", "it needs name, kind, clientID, clientSecret"),
    ("'name': 'a', 'kind': 'GitHub$', 'clientID': 'a', 'clientSecret': 'b', 'challenge': 'true'", "`challenge` on"),
    ("'name': 'a', 'kind': 'LDAPPassword$', 'url': 'a', 'attributes': {'id': 'dn'}", "a mapping of lists"),
    ("'name': 'a', 'kind': 'RequestHeader$', 'headers': 'a'", "write a list"),
];

#[test]
fn identity_providers_are_checked() {
    let setting = |provider: &str| format!("{PROVIDERS}=[{{{}}}]", provider.replace('$', "IdentityProvider"));
    for (provider, words) in WRONG_PROVIDERS {
        let report = install("3.11", &setting(provider)).check();
        assert_eq!(report.findings(), ["error installer-check:2"], "{provider}");
        report.says("installer-check", words);
    }
    install("3.11", &setting(LDAP)).check().is_clean();
    install("3.11", &setting("'name': 'a', 'kind': 'GitLab$', 'anything': 1")).check().is_clean();
    install("3.9", &setting(WRONG_PROVIDERS[3].0)).check().is_clean();
    install("3.6", &setting(WRONG_PROVIDERS[5].0)).check().is_clean();
    install("3.10", &setting(&format!("{LDAP}, 'login': true"))).check().says("installer-check", "not a list");
}

#[test]
fn a_check_reads_the_known_parts_of_a_value() {
    let provider = |rest| install("3.11", &format!("{PROVIDERS}=[{{{LDAP}, 'bindPassword': '{{{{ away }}}}'{rest}}}]"));
    provider("").check().is_clean();
    assert_eq!(provider(", 'bindDn': 'a'").check().findings(), ["error installer-check:2"]);
}

#[test]
fn an_unknown_detail_passes_and_an_unknown_switch_is_unverified() {
    for name in [PROVIDERS, "openshift_public_hostname", "openshift_image_tag", "openshift_master_console_port"] {
        install("3.11", &format!("{name}={{{{ lookup('env', 'A') }}}}")).check().is_clean();
    }
    install("3.11", "openshift_master_ca_certificate={'certfile': '{{ away }}', 'keyfile': 'a'}").check().is_clean();
    assert_eq!(install("3.11", "openshift_use_flannel={{ away }}").check().verdict(), "unverified");
}

#[test]
fn no_finding_shows_a_secret() {
    for setting in [
        format!("{PROVIDERS}=[{{{LDAP}, 'bindPassword': 'hunter2', 'x': 1}}]"),
        format!("{PROVIDERS}=[{{{LDAP}, 'bindPassword': 'hunter2', 'login': true}}]"),
        format!("{PROVIDERS}=[{{'name': 'a', 'kind': 'GoogleIdentityProvider', 'clientSecret': 'hunter2'}}]"),
        "openshift_master_session_auth_secrets=['hunter2']".to_owned(),
        "openshift_master_htpasswd_users={'admin': 'hunter2'".to_owned(),
    ] {
        for format in ["human", "json", "sarif"] {
            let run = install("3.11", &setting).run(&["check", "-i", "hosts", "--format", format]);
            assert_eq!(run.status, 1, "{setting}: {}", run.err);
            assert!(!(run.out + &run.err).contains("hunter2"), "{setting}");
        }
    }
}

#[test]
fn facts_decide_the_checks_of_a_host() {
    let memory = |megabytes| json!({"ansible_distribution": "CentOS", "ansible_memtotal_mb": megabytes});
    let kernel =
        |name| json!({"ansible_distribution": "RedHat", "ansible_distribution_version": "7.6", "ansible_kernel": name});
    let selinux = |status, mode| json!({"ansible_selinux": {"status": status, "mode": mode, "type": "targeted"}});
    let addresses = json!({"ansible_all_ipv4_addresses": ["192.0.2.1"]});
    let fedora = |major| json!({"ansible_distribution": "Fedora", "ansible_python": {"version": {"major": major}}});
    let rows: &[(&str, &str, &str, Value, &str)] = &[
        ("3.11", "", "n1", fedora(2), "fail"),
        ("3.11", "", "n1", fedora(3), "pass"),
        ("3.11", "openshift_disable_check=['*']", "m1", memory(8000), "pass"),
        ("3.11", "", "m1", memory(15359), "fail"),
        ("3.11", "", "m1", memory(15360), "pass"),
        ("3.11", "", "n1", memory(7167), "fail"),
        ("3.11", "", "n1", memory(7168), "pass"),
        ("3.11", "openshift_disable_check=a, memory_availability", "m1", memory(8000), "pass"),
        ("3.11", "openshift_check_min_host_memory_gb=8", "m1", memory(8000), "pass"),
        ("3.11", "", "n1", kernel("3.10.0-957.21.3.el7.x86_64"), "fail"),
        ("3.11", "", "n1", kernel("3.10.0-957.27.2.el7.x86_64"), "pass"),
        ("3.11", &enterprise(""), "n1", selinux("enabled", "permissive"), "fail"),
        ("3.11", &enterprise(""), "n1", selinux("enabled", "enforcing"), "pass"),
        ("3.10", &enterprise(""), "n1", selinux("enabled", "permissive"), "pass"),
        ("3.10", &enterprise(""), "n1", selinux("disabled", ""), "fail"),
        ("3.11", "", "n1", selinux("disabled", ""), "pass"),
        ("3.9", "openshift_ip=192.0.2.2", "n1", addresses.clone(), "fail"),
        ("3.9", "openshift_ip=192.0.2.2\nopenshift_ip_check=false", "n1", addresses, "pass"),
    ];
    for (release, variables, host, facts, verdict) in rows {
        let project = install(release, variables).file(&format!("facts/{host}"), facts.to_string());
        assert_eq!(project.check_with(&["--facts", "facts"]).verdict(), *verdict, "{variables} {facts}");
        project.check().is_clean();
    }
}

#[test]
fn too_little_free_space_is_a_warning() {
    let findings = |variables, mounts: &[(&str, u64)]| {
        let mount =
            |(path, gigabytes): &(&str, u64)| json!({"mount": path, "size_available": gigabytes * 1_000_000_000});
        let facts =
            json!({"ansible_distribution": "CentOS", "ansible_mounts": Value::from_iter(mounts.iter().map(mount))});
        let report = install("3.11", variables).file("facts/m1", facts.to_string()).check_with(&["--facts", "facts"]);
        assert_eq!(report.verdict(), "pass");
        report.findings().len()
    };
    assert_eq!(findings("", &[("/", 39)]), 1);
    assert_eq!(findings("", &[("/", 40)]), 0);
    assert_eq!(findings("", &[("/var", 30), ("/", 100)]), 1);
    assert_eq!(findings("", &[("/var", 30), ("/var/lib/docker", 10), ("/", 5)]), 0);
    assert_eq!(findings("openshift_check_min_host_disk_gb=10", &[("/", 10)]), 0);
    assert_eq!(findings("openshift_disable_check=disk_availability", &[("/", 10)]), 0);
}

#[test]
fn a_scale_up_has_no_health_checks() {
    let groups = format!("{GROUPED}\n[new_nodes]\nn9 openshift_node_group_name=node-config-compute");
    let facts = json!({"ansible_distribution": "CentOS", "ansible_memtotal_mb": 8000});
    let project = Project::with_hosts(&hosts("3.11", "", &groups)).file("facts/m1", facts.to_string());
    project.check_with(&["--facts", "facts"]).is_clean();
}
