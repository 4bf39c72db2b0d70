//! The real kube-scheduler's rate, on a throw-away control plane.
//!
//! The pods are all there before it starts, so that nothing which makes them holds it back or takes its cores.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use k8s_openapi::api::core::v1::{Node, Pod};
use kube::api::{Api, ListParams, PostParams};
use kube::config::Kubeconfig;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::task::JoinSet;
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
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let pods = runtime.block_on(fill(&kubeconfig))?;

    let settings = tempfile::NamedTempFile::new()?;
    let profile = json!({"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": kubeconfig, "qps": 5000, "burst": 5000},
        "leaderElection": {"leaderElect": false}, "profiles": [{"schedulerName": "measured"}]});
    fs::write(&settings, profile.to_string())?;
    let mut command = Command::new("kube-scheduler");
    command.args(["--secure-port", "0", "--config"]).arg(settings.path()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut scheduler = command.spawn()?;
    let pods_a_second = runtime.block_on(watch(&pods));
    scheduler.kill()?;
    let mebibytes = measure::mebibytes(scheduler.wait4()?.rusage.maxrss);
    println!("{}", json!(Rate { pods_a_second: pods_a_second?, mebibytes }));
    Ok(())
}

async fn fill(kubeconfig: &str) -> Result<Api<Pod>> {
    let mut config =
        kube::Config::from_custom_kubeconfig(Kubeconfig::read_from(kubeconfig)?, &Default::default()).await?;
    config.proxy_url = None;
    let client = kube::Client::try_from(config)?;
    let (nodes, pods) = (Api::<Node>::all(client.clone()), Api::namespaced(client, "default"));
    create(&nodes, (0..cluster::MOST_NODES).map(cluster::node)).await?;
    let pod = |serial: usize| {
        let mut pod = cluster::template(serial / cluster::REPLICAS);
        pod["metadata"]["name"] = format!("pod-{serial:05}").into();
        pod["spec"]["schedulerName"] = "measured".into();
        pod
    };
    create(&pods, (0..PODS).map(pod)).await?;
    Ok(pods)
}

async fn create<K>(api: &Api<K>, objects: impl Iterator<Item = Value>) -> Result<()>
where
    K: Clone + std::fmt::Debug + Serialize + serde::de::DeserializeOwned + Send + Sync + 'static,
{
    let mut requests = JoinSet::new();
    for object in objects {
        let (api, object): (_, K) = (api.clone(), serde_json::from_value(object)?);
        requests.spawn(async move { api.create(&PostParams::default(), &object).await });
        if requests.len() == 16 {
            requests.join_next().await.transpose()?.transpose()?;
        }
    }
    requests.join_all().await.into_iter().try_for_each(|created| Ok(created.map(drop)?))
}

/// Its start is not counted: the clock runs from when it is seen to have placed a pod.
async fn watch(pods: &Api<Pod>) -> Result<f64> {
    let placed = async || -> Result<usize> {
        let bound = ListParams::default().fields("spec.nodeName!=").match_any();
        Ok(pods.list_metadata(&bound).await?.items.len())
    };
    let (launch, mut first) = (Instant::now(), 0);
    while first == 0 {
        if launch.elapsed() > 2 * MINUTE {
            return Err("kube-scheduler placed no pod".into());
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
        first = placed().await?;
    }
    let (start, mut last) = (Instant::now(), first);
    while start.elapsed() < MINUTE && last < PODS {
        tokio::time::sleep(Duration::from_secs(5)).await;
        last = placed().await?;
    }
    Ok((last - first) as f64 / start.elapsed().as_secs_f64())
}
