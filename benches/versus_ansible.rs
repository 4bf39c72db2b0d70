//! Whole processes: `nodefit check` beside `ansible-inventory --list`, which only parses.
//!
//! `cargo bench` finds the peer on `PATH`, or at `$ANSIBLE_INVENTORY_PROGRAM`.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

const ROUNDS: usize = 15;
const CHECKS_A_ROUND: usize = 40;

/// Ten hosts and some ninety variables, with logging and metrics on.
fn inventory(zone_for_kibana: &str) -> Result<String, std::fmt::Error> {
    let mut text =
        String::from("[OSEv3:children]\nmasters\netcd\nnodes\nlb\n\n[OSEv3:vars]\nopenshift_release=v3.11\n");
    text += "openshift_master_cluster_hostname=api.example.com\nopenshift_hosted_router_replicas=2\n";
    text += "openshift_logging_install_logging=true\nopenshift_metrics_install_metrics=true\n";
    for part in ["logging_es", "logging_curator", "metrics_hawkular", "metrics_cassandra", "metrics_heapster"] {
        writeln!(text, r#"openshift_{part}_nodeselector={{"node-role.kubernetes.io/infra": "true"}}"#)?;
    }
    writeln!(text, r#"openshift_logging_kibana_nodeselector={{"zone": "{zone_for_kibana}"}}"#)?;
    let group = |role| format!("{{'name': '{role}', 'labels': ['node-role.kubernetes.io/{role}=true', 'zone=east']}}");
    writeln!(text, "openshift_node_groups=[{}]", ["master", "infra", "compute"].map(group).join(", "))?;
    for number in 0..80 {
        writeln!(text, "# What this setting is for.\nopenshift_other_setting_{number}=value-{number}.example.com")?;
    }
    text += "\n[masters]\nm[1:3].example.com\n\n[etcd]\nm[1:3].example.com\n\n[lb]\nlb.example.com\n\n[nodes]\n";
    for (pattern, group) in [("m[1:3]", "master"), ("i[1:2]", "infra"), ("n[1:4]", "compute")] {
        writeln!(text, "{pattern}.example.com openshift_node_group_name={group}")?;
    }
    Ok(text)
}

fn time(command: &mut Command, expected_status: i32) -> Result<Duration, Box<dyn Error>> {
    let start = Instant::now();
    let status =
        command.status().map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
    let elapsed = start.elapsed();
    if status.code() == Some(expected_status) {
        Ok(elapsed)
    } else {
        Err(format!("{command:?} ended with {status}").into())
    }
}

fn median_milliseconds(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

fn quiet(program: &str, args: [&str; 3], folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.args(args).current_dir(folder).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn main() -> Result<(), Box<dyn Error>> {
    let peer = env::var("ANSIBLE_INVENTORY_PROGRAM").unwrap_or_else(|_| "ansible-inventory".to_owned());
    let folder = tempfile::tempdir()?;
    for (title, zone, status) in [("passing", "east", 0), ("failing", "west", 1)] {
        fs::write(folder.path().join("hosts"), inventory(zone)?)?;
        let mut ansible = quiet(&peer, ["-i", "hosts", "--list"], folder.path());
        let mut nodefit = quiet(env!("CARGO_BIN_EXE_nodefit"), ["check", "-i", "hosts"], folder.path());
        let (mut theirs, mut ours) = (Vec::new(), Vec::new());
        // Taking turns spreads any other load on the machine over both.
        for _ in 0..ROUNDS {
            theirs.push(time(&mut ansible, 0)?);
            for _ in 0..CHECKS_A_ROUND {
                ours.push(time(&mut nodefit, status)?);
            }
        }
        let (theirs, ours) = (median_milliseconds(theirs), median_milliseconds(ours));
        println!("{title}: nodefit {ours:.2} ms, ansible-inventory {theirs:.0} ms, {:.0} times faster", theirs / ours);
    }
    Ok(())
}
