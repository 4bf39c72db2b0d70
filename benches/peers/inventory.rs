//! An openshift-ansible inventory with some ninety variables, and logging and metrics on.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::Result;

/// Writes `hosts`. In one that is to fail, a selector matches no node.
pub fn write(folder: &Path, hosts: usize, is_to_fail: bool) -> Result<()> {
    let mut text =
        String::from("[OSEv3:children]\nmasters\netcd\nnodes\nlb\n\n[OSEv3:vars]\nopenshift_release=v3.11\n");
    text += "openshift_master_cluster_hostname=api.example.com\nopenshift_hosted_router_replicas=2\n";
    text += "openshift_logging_install_logging=true\nopenshift_metrics_install_metrics=true\n";
    for part in ["logging_es", "logging_curator", "metrics_hawkular", "metrics_cassandra", "metrics_heapster"] {
        writeln!(text, r#"openshift_{part}_nodeselector={{"node-role.kubernetes.io/infra": "true"}}"#)?;
    }
    let zone = if is_to_fail { "west" } else { "east" };
    writeln!(text, r#"openshift_logging_kibana_nodeselector={{"zone": "{zone}"}}"#)?;
    let group = |role| format!("{{'name': '{role}', 'labels': ['node-role.kubernetes.io/{role}=true', 'zone=east']}}");
    writeln!(text, "openshift_node_groups=[{}]", ["master", "infra", "compute"].map(group).join(", "))?;
    for number in 0..80 {
        writeln!(text, "# What this setting is for.\nopenshift_other_setting_{number}=value-{number}.example.com")?;
    }
    text += "\n[masters]\nm[1:3].example.com\n\n[etcd]\nm[1:3].example.com\n\n[lb]\nlb.example.com\n\n[nodes]\n";
    for (pattern, group) in [("m[1:3]", "master"), ("i[1:2]", "infra")] {
        writeln!(text, "{pattern}.example.com openshift_node_group_name={group}")?;
    }
    for number in 6..hosts {
        let address = format!("10.0.{}.{}", number / 250, number % 250 + 1);
        writeln!(text, "n{number}.example.com openshift_node_group_name=compute ansible_host={address}")?;
    }
    Ok(fs::write(folder.join("hosts"), text)?)
}
