use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

pub const MASTER: &str = "node-role.kubernetes.io/master";
pub const INFRA: &str = "node-role.kubernetes.io/infra";
pub const COMPUTE: &str = "node-role.kubernetes.io/compute";

pub const KUBESPRAY: &str = "[kube_control_plane]\nc\n[etcd]\nc\n[kube_node]\nw1\nw2\n";

/// A master, an infra node and two compute nodes, from 3.10 on and before it.
pub const GROUPED: &str = "m1 openshift_node_group_name=node-config-master
i1 openshift_node_group_name=node-config-infra
n[1:2] openshift_node_group_name=node-config-compute";
pub const LABELLED: &str = r#"m1
i1 openshift_node_labels="{'region': 'infra'}"
n[1:2] openshift_node_labels="{'region': 'primary'}""#;

/// An inventory whose `variables` start on line 2.
pub fn hosts(release: &str, variables: &str, nodes: &str) -> String {
    format!(
        "[OSEv3:vars]\n{variables}\nopenshift_release=v{release}\n[OSEv3:children]\nmasters\nnodes\n[masters]\nm1\n[nodes]\n{nodes}\n"
    )
}

/// With nodes that satisfy every default of the release.
pub fn usual(release: &str, variables: &str) -> Project {
    Project::with_hosts(&hosts(release, variables, if release.starts_with("3.1") { GROUPED } else { LABELLED }))
}

/// A node of 2 cores and 4Gi. `labels` and `spec` are the insides of flow mappings.
pub fn node(name: &str, labels: &str, spec: &str) -> String {
    let metadata = format!("{{name: {name}, labels: {{kubernetes.io/hostname: {name}, {labels}}}}}");
    object(
        "v1",
        "Node",
        &metadata,
        &format!("spec: {{{spec}}}\nstatus: {{allocatable: {{cpu: 2, memory: 4Gi, pods: 110}}}}"),
    )
}

pub fn object(version: &str, kind: &str, metadata: &str, rest: &str) -> String {
    format!("apiVersion: {version}\nkind: {kind}\nmetadata: {metadata}\n{rest}\n---\n")
}

/// Its pods have the label `app: <name>`, and a container unless `pod` has its own. The lines of `pod` start on line 10.
pub fn workload(kind: &str, name: &str, replicas: usize, pod: &str) -> String {
    let containers = if pod.contains("containers:") { "" } else { "containers: [{name: app}]" };
    let pod = if pod == "{}" { String::new() } else { pod.replace('\n', "\n      ") };
    let labels = format!("{{app: {name}}}");
    let spec = format!(
        "spec:\n  <<: {{replicas: {replicas}, selector: {{matchLabels: {labels}}}, strategy: {{type: Recreate}}}}\n  template:\n    metadata: {{labels: {labels}}}\n    spec:\n      {containers}\n      {pod}"
    );
    object("apps/v1", kind, &format!("{{name: {name}}}"), &spec)
}

pub fn deployment(name: &str, replicas: usize, pod: &str) -> String {
    workload("Deployment", name, replicas, pod)
}

/// `spec` is the inside of a flow mapping, and `pod` one entry of another.
pub fn job(name: &str, spec: &str, pod: &str) -> String {
    let containers = if pod.contains("containers:") { "" } else { "containers: [{name: app}], " };
    let template =
        format!("{{metadata: {{labels: {{app: {name}}}}}, spec: {{restartPolicy: Never, {containers}{pod}}}}}");
    object("batch/v1", "Job", &format!("{{name: {name}}}"), &format!("spec: {{template: {template}, {spec}}}"))
}

pub fn requesting(cpu: &str) -> String {
    format!("containers: [{{resources: {{requests: {{cpu: {cpu}}}}}}}]")
}

/// A required term of `podAffinity` or `podAntiAffinity`.
pub fn pod_term(kind: &str, app: &str, topology: &str) -> String {
    let term = format!("{{labelSelector: {{matchLabels: {{app: {app}}}}}, topologyKey: {topology}}}");
    format!("affinity: {{{kind}: {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}")
}

pub fn two_nodes() -> String {
    node("a", "zone: east", "") + &node("b", "zone: west", "")
}

/// Checks `nodes.yaml` and `app.yaml`.
pub fn check_objects(cluster: &str, app: &str, args: &[&str]) -> Report {
    Project::new()
        .file("nodes.yaml", cluster)
        .file("app.yaml", app)
        .check_paths(&[&["nodes.yaml", "app.yaml"], args].concat())
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// `nodefit`, out of reach of the developer's own Ansible settings.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_nodefit"));
    command.current_dir(folder).env_clear().env("HOME", folder);
    command
}

pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code().expect("nodefit crashed"), out, err }
}

pub struct Project {
    folder: TempDir,
}

impl Project {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap() }
    }

    pub fn with_hosts(text: &str) -> Self {
        Self::new().file("hosts", text)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    #[cfg(unix)]
    pub fn script(self, name: &str, content: &str) -> Self {
        use std::os::unix::fs::PermissionsExt;
        let project = self.file(name, content);
        fs::set_permissions(project.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        project
    }

    pub fn command(&self) -> Command {
        command(self.folder.path())
    }

    pub fn run(&self, args: &[&str]) -> Run {
        finish(self.command().args(args))
    }

    /// A line of `sh`, in which `nodefit` is the program. A crash is a status above 128.
    pub fn shell(&self, line: &str) -> Run {
        let line = format!("nodefit() {{ \"$0\" \"$@\"; }}; {line}; exit $?");
        let mut shell = Command::new("sh");
        shell.env_remove("KUBECONFIG");
        finish(shell.current_dir(self.folder.path()).env("HOME", self.folder.path()).args([
            "-c",
            &line,
            env!("CARGO_BIN_EXE_nodefit"),
        ]))
    }

    pub fn check(&self) -> Report {
        self.check_with(&[])
    }

    pub fn check_with(&self, args: &[&str]) -> Report {
        Report::of(self.run(&[&["check", "--format", "json", "-i", "hosts"], args].concat()))
    }

    pub fn check_paths(&self, args: &[&str]) -> Report {
        Report::of(self.run(&[&["check", "--format", "json"], args].concat()))
    }

    pub fn check_build(&self, build: &str) -> Report {
        self.check_with(&["--installer-version", build])
    }
}

/// The first target of a JSON report.
pub struct Report(pub Value);

impl Report {
    pub fn of(run: Run) -> Self {
        let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("no report: {}", run.err));
        assert_eq!(run.status, i32::from(report["verdict"] == "fail"));
        Self(report["targets"][0].clone())
    }

    pub fn verdict(&self) -> &str {
        self.0["verdict"].as_str().unwrap()
    }

    fn list(&self, name: &str) -> &[Value] {
        self.0[name].as_array().unwrap()
    }

    /// `severity rule:line` for each finding.
    pub fn findings(&self) -> Vec<String> {
        let text = |finding: &Value| {
            format!("{} {}:{}", finding["severity"], finding["rule"], finding["line"]).replace('"', "")
        };
        self.list("findings").iter().map(text).collect()
    }

    pub fn rules(&self) -> Vec<&str> {
        self.list("findings").iter().map(|finding| finding["rule"].as_str().unwrap()).collect()
    }

    pub fn finding(&self, rule: &str) -> &Value {
        self.list("findings")
            .iter()
            .find(|finding| finding["rule"] == rule)
            .unwrap_or_else(|| panic!("no {rule} in {:?}", self.findings()))
    }

    #[track_caller]
    pub fn says(&self, rule: &str, text: &str) {
        let finding = self.finding(rule).to_string().replace("\\\"", "\"");
        assert!(finding.contains(text), "{text} is not in {finding}");
    }

    #[track_caller]
    pub fn is_clean(&self) {
        assert_eq!((self.verdict(), self.findings()), ("pass", vec![]));
    }

    pub fn ids(&self) -> Vec<&str> {
        self.list("workloads").iter().map(|workload| workload["id"].as_str().unwrap()).collect()
    }

    pub fn with_status(&self, statuses: &[&str]) -> Vec<&str> {
        self.ids()
            .into_iter()
            .filter(|id| statuses.iter().any(|status| self.workload(id)["status"] == *status))
            .collect()
    }

    pub fn stranded(&self) -> Vec<&str> {
        self.with_status(&["partial", "unplaceable"])
    }

    pub fn workload(&self, id: &str) -> &Value {
        self.list("workloads")
            .iter()
            .find(|workload| workload["id"] == id)
            .unwrap_or_else(|| panic!("no {id} in {:?}", self.ids()))
    }

    /// `id placed/wanted` for each workload.
    pub fn counts(&self) -> Vec<String> {
        self.ids()
            .into_iter()
            .map(|id| format!("{id} {}/{}", self.workload(id)["placed"], self.workload(id)["wanted"]))
            .collect()
    }

    pub fn node(&self, host: &str) -> &Value {
        self.list("nodes").iter().find(|node| node["host"] == host).unwrap()
    }

    /// A node's labels without the kubelet's.
    pub fn labels(&self, host: &str) -> Value {
        let mut labels = self.node(host)["labels"].as_object().unwrap().clone();
        labels.retain(|key, _| !key.starts_with("beta.") && key != "kubernetes.io/hostname");
        labels.into()
    }
}

/// A custom resource named `x`. The lines of `spec` start on line 5.
pub fn resource(version: &str, kind: &str, spec: &str) -> String {
    object(version, kind, "{name: x}", &format!("spec:\n  {}", spec.replace('\n', "\n  ")))
}

pub fn awx(spec: &str) -> String {
    resource("awx.ansible.com/v1beta1", "AWX", spec)
}

/// A default class.
pub fn class_of(provisioner: &str) -> String {
    let metadata = "{name: usual, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}";
    object(
        "storage.k8s.io/v1",
        "StorageClass",
        metadata,
        &format!("provisioner: {provisioner}\nvolumeBindingMode: WaitForFirstConsumer"),
    )
}

/// Two workers in two zones, and a class that makes any volume.
pub fn workers() -> String {
    let labels = |zone| {
        format!("topology.kubernetes.io/zone: {zone}, kubernetes.io/os: linux, node-role.kubernetes.io/worker: ''")
    };
    node("a", &labels("east"), "") + &node("b", &labels("west"), "") + &class_of("example.com/disks")
}

pub fn check_resource(resource: &str) -> Report {
    check_objects(&workers(), resource, &["--complete"])
}
