//! The real kube-scheduler's rate, on a throw-away control plane.
//!
//! The pods are all there before it starts, so that nothing which makes them holds it back or takes its cores.

use std::io::{BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wait4::Wait4;

use crate::{Result, cluster, measure};

pub const PROGRAMS: [&str; 5] = ["etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "kubectl"];
pub const FLAG: &str = "--within-control-plane";
/// The first of the workloads' pods. If it places them all within the minute, the time that took counts.
const PODS: usize = 12_000;
const MINUTE: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
pub struct Rate {
    pub pods_a_second: f64,
    pub mebibytes: f64,
}

/// Runs this program again, beside a control plane.
pub fn rate() -> Result<Rate> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/control-plane");
    let output = Command::new(script).arg(env::current_exe()?).arg(FLAG).stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("the control plane ended with {}", output.status).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub fn within_control_plane() -> Result<()> {
    // Only the script sets this, so no other cluster can be reached.
    let kubeconfig = env::var("NODEFIT_TEST_KUBECONFIG")?;
    create(&kubeconfig, cluster::MOST_NODES, cluster::node)?;
    create(&kubeconfig, PODS, pod)?;

    // It prints a line for each pod that gets a node, and gives up if the scheduler does.
    let watch = "get pods --watch --field-selector spec.nodeName!= --output name --request-timeout 4m";
    let mut watch = kubectl(&kubeconfig, watch).stdout(Stdio::piped()).spawn()?;
    let bindings = BufReader::new(watch.stdout.take().ok_or("kubectl has no output")?);
    let settings = tempfile::NamedTempFile::new()?;
    let profile = json!({"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": kubeconfig, "qps": 5000, "burst": 5000},
        "leaderElection": {"leaderElect": false}, "profiles": [{"schedulerName": "measured"}]});
    fs::write(&settings, profile.to_string())?;
    let mut command = Command::new("kube-scheduler");
    command.args(["--secure-port", "0", "--config"]).arg(settings.path()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut scheduler = command.spawn()?;
    let pods_a_second = pace(bindings);
    watch.kill()?;
    watch.wait()?;
    scheduler.kill()?;
    let mebibytes = measure::mebibytes(scheduler.wait4()?.rusage.maxrss);
    println!("{}", json!(Rate { pods_a_second: pods_a_second?, mebibytes }));
    Ok(())
}

fn pod(serial: usize) -> Value {
    let mut pod = cluster::template(serial / cluster::REPLICAS);
    (pod["apiVersion"], pod["kind"]) = ("v1".into(), "Pod".into());
    pod["metadata"]["name"] = format!("pod-{serial:05}").into();
    pod["spec"]["schedulerName"] = "measured".into();
    pod
}

fn kubectl(kubeconfig: &str, args: &str) -> Command {
    let mut command = Command::new("kubectl");
    command.args(["--kubeconfig", kubeconfig]).args(args.split(' '));
    command
}

/// kubectl sends one request at a time, so several share the work.
fn create(kubeconfig: &str, count: usize, object: fn(usize) -> Value) -> Result<()> {
    const CLIENTS: usize = 8;
    let client = |first: usize| {
        let mut objects = BufWriter::new(tempfile::tempfile()?);
        (first..count).step_by(CLIENTS).try_for_each(|number| writeln!(objects, "{}", object(number)))?;
        let mut objects = objects.into_inner()?;
        objects.rewind()?;
        kubectl(kubeconfig, "create --validate=false --filename -").stdin(objects).stdout(Stdio::null()).spawn()
    };
    for client in Vec::from_iter((0..CLIENTS).map(client)) {
        if !client?.wait()?.success() {
            return Err("kubectl could not create the objects".into());
        }
    }
    Ok(())
}

/// Lines a second. The scheduler's start is not counted: the clock runs from the first.
fn pace(bindings: impl BufRead) -> Result<f64> {
    let mut lines = bindings.lines();
    lines.next().ok_or("kube-scheduler placed no pod")??;
    let (start, mut placed) = (Instant::now(), 1);
    while start.elapsed() < MINUTE && placed < PODS {
        lines.next().ok_or("kube-scheduler stopped placing pods")??;
        placed += 1;
    }
    Ok((placed - 1) as f64 / start.elapsed().as_secs_f64())
}
