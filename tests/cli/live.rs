//! What a real cluster will not do on demand, from a server of the test's own.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::support::*;

type Answer = Option<(u16, Value)>;

fn kubeconfig(port: u16, user: &str) -> String {
    format!(
        "clusters: [{{name: c, cluster: {{server: 'http://127.0.0.1:{port}'}}}}]\nusers: [{{name: u, user: {user}}}]\n\
         contexts: [{{name: here, context: {{cluster: c, user: u, namespace: shop}}}}]\ncurrent-context: here\n"
    )
}

/// A project whose `~/.kube/config` leads to a server, and the requests that it gets. What `answer` leaves is an empty list.
fn served(mut answer: impl FnMut(&str) -> Answer + Send + 'static) -> (Project, Arc<Mutex<Vec<String>>>) {
    let (listener, requests) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(Vec::new())));
    let project = Project::new().file(".kube/config", kubeconfig(listener.local_addr().unwrap().port(), "{token: t}"));
    let log = requests.clone();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            log.lock().unwrap().push(head.join("\n"));
            let (code, body) = answer(head[0].split(' ').nth(1).unwrap()).unwrap_or_else(|| page(json!([]), ""));
            _ = write!(
                stream,
                "HTTP/1.1 {code} -\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.to_string().len()
            );
        }
    });
    (project, requests)
}

fn page(items: Value, token: &str) -> (u16, Value) {
    (200, json!({"metadata": {"continue": token}, "items": items}))
}

fn refusal(code: u16) -> (u16, Value) {
    (code, json!({"kind": "Status", "status": "Failure", "code": code, "message": "no"}))
}

fn plain_node(name: &str) -> Value {
    json!({"metadata": {"name": name, "uid": name}, "status": {"allocatable": {"cpu": "2", "pods": "9"}}})
}

fn node_names(report: &Report) -> Vec<&str> {
    report.0["nodes"].as_array().unwrap().iter().map(|node| node["name"].as_str().unwrap()).collect()
}

#[test]
fn a_list_whose_token_has_expired_is_started_again() {
    let mut answers = [
        page(json!([plain_node("gone")]), "old"),
        refusal(410),
        page(json!([plain_node("a")]), "new"),
        page(json!([plain_node("b")]), ""),
    ]
    .into_iter();
    let (project, requests) = served(move |path| path.starts_with("/api/v1/nodes").then(|| answers.next().unwrap()));
    assert_eq!(node_names(&project.check_paths(&["--cluster"])), ["a", "b"]);
    assert!(requests.lock().unwrap().iter().all(|request| request.starts_with("GET ")));
}

#[test]
fn a_token_that_always_expires_or_never_changes_ends_the_run() {
    for (is_expired, message) in [(true, "answered 410"), (false, "keeps sending one page")] {
        let (project, _) = served(move |path| {
            Some(if is_expired && path.contains("continue") { refusal(410) } else { page(json!([]), "same") })
        });
        let run = project.run(&["snapshot"]);
        assert!(run.status == 2 && run.err.contains(message), "{}", run.err);
    }
}

#[test]
fn openshift_3s_api_reads_and_its_unready_nodes_have_no_taint() {
    let old = |name: &str, ready: &str| {
        json!({"metadata": {"name": name, "selfLink": "/x", "uid": name, "creationTimestamp": null}, "spec": {"externalID": name},
               "status": {"allocatable": {"cpu": "2", "pods": "9"}, "nodeInfo": {"kubeletVersion": "v1.9.1+a0ce1bc657"},
                          "conditions": [{"type": "OutOfDisk", "status": "False"}, {"type": "Ready", "status": ready}]}})
    };
    let router = json!({"metadata": {"name": "router-1-x", "namespace": "shop", "ownerReferences": [{"kind": "ReplicationController", "name": "router-1"}]},
                        "spec": {"nodeName": "up", "containers": [{"resources": {"requests": {"cpu": "2"}}}]}, "status": {"phase": "Running"}});
    let owner = json!({"metadata": {"name": "router-1", "namespace": "shop", "uid": "1", "ownerReferences": [{"kind": "DeploymentConfig", "name": "router"}]}});
    let (project, _) = served(move |path| match path.split('?').next().unwrap() {
        "/api/v1/nodes" => Some(page(json!([old("down", "Unknown"), old("up", "True")]), "")),
        "/api/v1/pods" => Some(page(json!([router]), "")),
        "/api/v1/replicationcontrollers" => Some(page(json!([owner]), "")),
        path if path.contains("csi") || path.contains("node.k8s") || path.contains("scheduling") => Some(refusal(404)),
        _ => None,
    });
    let config = workload("DeploymentConfig", "router", 2, &requesting("2")).replace("apps/v1", "v1");
    let report = project.file("app.yaml", config).check_paths(&["--cluster", "app.yaml"]);
    assert_eq!(report.counts(), ["DeploymentConfig/shop/router 1/2"]);
    assert_eq!(report.0["nodes"][0]["taints"], json!(["node.kubernetes.io/not-ready=:NoSchedule"]));
}

#[test]
fn each_forbidden_list_leaves_only_what_depends_on_it_unverified() {
    let app = deployment("plain", 1, "{}")
        + &deployment("stored", 1, "volumes: [{persistentVolumeClaim: {claimName: data}}]")
        + &deployment("ranked", 1, "priorityClassName: high");
    let cases = [
        ("persistentvolumeclaims", vec!["stored"], vec!["ranked"]),
        ("priorityclasses", vec!["ranked"], vec!["stored"]),
        ("limitranges", vec!["plain"], vec!["stored", "ranked"]),
        ("nodes", vec!["plain", "stored"], vec!["ranked"]),
    ];
    for (resource, unverified, stranded) in cases {
        let (project, _) = served(move |path| match path {
            _ if path.contains(&format!("/{resource}?")) => Some(refusal(403)),
            _ => path.contains("/nodes?").then(|| page(json!([plain_node("a")]), "")),
        });
        let report = project.file("app.yaml", &app).check_paths(&["--cluster", "app.yaml"]);
        let names = |ids: Vec<&str>| Vec::from_iter(ids.iter().map(|id| id.replace("Deployment/shop/", "")));
        assert_eq!(
            json!([names(report.with_status(&["unverified"])), names(report.stranded())]),
            json!([unverified, stranded]),
            "{resource}"
        );
        assert!(report.0["findings"].to_string().contains(&format!("the permission to list {resource}")));
    }
}

#[test]
fn a_server_that_refuses_or_never_answers_is_status_2() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = Project::new().file(".kube/config", kubeconfig(listener.local_addr().unwrap().port(), "{}"));
    let silent = project.run(&["check", "--cluster"]);
    assert!(silent.status == 2 && silent.err.contains("did not answer in 5 seconds"), "{}", silent.err);
    let (closing, _) = served(|_| Some(refusal(403)));
    assert!(closing.run(&["check", "--cluster"]).err.contains("has no permission to list nodes"));
}

#[test]
fn only_a_flag_reaches_the_network() {
    let (project, requests) = served(|_| None);
    let project = project.file("app.yaml", deployment("web", 1, "{}"));
    assert_eq!(project.check_paths(&["app.yaml"]).verdict(), "unverified");
    assert!(project.run(&["check", "app.yaml", "--context", "here"]).err.contains("need --cluster"));
    assert_eq!(project.run(&["snapshot", "--role"]).status, 0);
    assert!(requests.lock().unwrap().is_empty());
}

#[test]
fn kubeconfigs_merge_as_kubectls_do() {
    let (project, _) = served(|_| None);
    let project = project.file("first", "current-context: elsewhere\n");
    let run = |args: &[&str]| {
        finish(project.command().env("KUBECONFIG", "missing::first:.kube/config").arg("snapshot").args(args))
    };
    assert!(run(&[]).err.contains("no context elsewhere; --context takes here"));
    assert_eq!([run(&["--context", "here"]).status, run(&["--kubeconfig", ".kube/config"]).status], [0, 0]);
    assert!(run(&["--kubeconfig", "missing"]).err.contains("cannot read missing"));
    let project = project.file("first", "current-context: ''\n");
    assert_eq!(finish(project.command().env("KUBECONFIG", "first:.kube/config").arg("snapshot")).status, 0);
}

#[test]
fn a_server_with_no_scheme_is_http() {
    let (project, requests) = served(|_| None);
    let own = fs::read_to_string(project.path(".kube/config")).unwrap().replace("http://", "");
    assert_eq!(project.file(".kube/config", own).run(&["snapshot"]).status, 0);
    let sent = requests.lock().unwrap().concat().to_lowercase();
    assert!(sent.contains("/nodes") && !sent.contains("authorization"), "{sent}");
}

#[test]
fn a_printed_snapshot_starts_no_workflow_command() {
    let (project, _) = served(|path| path.contains("/nodes?").then(|| page(json!([plain_node("##[error]")]), "")));
    let text = project.run(&["snapshot"]).out;
    assert!(!text.contains("##["), "{text}");
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap()["items"][0]["metadata"]["name"], "##[error]");
}

#[cfg(unix)]
#[test]
fn no_credential_is_quoted_in_a_failure() {
    let (project, _) = served(|_| None);
    let plugin = "{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: ./plugin}}";
    let own = fs::read_to_string(project.path(".kube/config")).unwrap().replace("{token: t}", plugin);
    let own = own.replace("http:", "https:");
    let project = project
        .file("broken", "users:\n- user: {token: hunter2\n")
        .file("own", own)
        .script("plugin", "#!/bin/sh\necho hunter2\nexit 3\n");
    for (file, message) in [("broken", "this is not a valid kubeconfig"), ("./own", "./plugin failed")] {
        let run = project.run(&["snapshot", "--kubeconfig", file]);
        assert!(run.status == 2 && run.err.contains(message) && !run.err.contains("hunter2"), "{}", run.err);
    }
}

#[cfg(unix)]
#[test]
fn a_snapshot_that_fails_leaves_the_old_one() {
    let (project, _) = served(|path| path.contains("/nodes?").then(|| refusal(500)));
    let project = project.file("old.json", "old");
    assert_eq!(project.run(&["snapshot", "-o", "old.json"]).status, 2);
    assert_eq!(fs::read_to_string(project.path("old.json")).unwrap(), "old");
    let (project, _) = served(|_| None);
    let run = project.run(&["snapshot", "-o", "/dev/full"]);
    assert!(run.status == 2 && run.err.contains("cannot write /dev/full"), "{}", run.err);
}

#[cfg(unix)]
#[test]
fn no_credential_goes_to_an_http_server() {
    let users = [
        "{token: hunter2}",
        "{tokenFile: token}",
        "{username: me, password: hunter2}",
        "{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: ./plugin}}",
    ];
    for user in users {
        let (project, requests) = served(|_| None);
        let own = fs::read_to_string(project.path(".kube/config")).unwrap().replace("{token: t}", user);
        let project = project.file("own", own).file("token", "hunter2").script("plugin", "#!/bin/sh\n: > ran\n");
        assert_eq!(project.run(&["snapshot", "--kubeconfig", "./own"]).status, 0);
        let sent = requests.lock().unwrap().concat().to_lowercase();
        assert!(sent.contains("/nodes") && !sent.contains("authorization"), "{sent}");
        assert!(!project.path("ran").exists());
    }
    let (project, _) = served(|_| Some(refusal(401)));
    assert!(project.run(&["snapshot"]).err.contains("none are sent over http://"));
}

#[test]
fn a_snapshot_without_nodes_does_not_replace_an_earlier_one() {
    let (project, _) = served(|path| path.contains("/nodes?").then(|| refusal(403)));
    let project = project.file("old.json", "old");
    let run = project.run(&["snapshot", "-o", "old.json"]);
    assert!(run.status == 2 && run.err.contains("old.json is kept"), "{}", run.err);
    assert_eq!(fs::read_to_string(project.path("old.json")).unwrap(), "old");
    assert_eq!(project.run(&["snapshot", "-o", "first.json"]).status, 0);
}

#[cfg(unix)]
#[test]
fn a_snapshot_is_written_through_links_and_devices() {
    use std::os::unix::fs::symlink;
    let (project, _) = served(|_| None);
    let project = project.file("saved/old.json", "old").file("twin.json", "old");
    symlink("saved/old.json", project.path("link")).unwrap();
    symlink("saved/new.json", project.path("dangling")).unwrap();
    fs::hard_link(project.path("twin.json"), project.path("hard")).unwrap();
    let snapshot = project.run(&["snapshot"]).out;
    for (name, real) in [("link", "saved/old.json"), ("dangling", "saved/new.json"), ("hard", "twin.json")] {
        assert_eq!(project.run(&["snapshot", "-o", name]).status, 0);
        assert_eq!(fs::read_to_string(project.path(real)).unwrap(), snapshot, "{name}");
    }
    assert_eq!(project.run(&["snapshot", "-o", "/dev/stdout"]).out, snapshot);
    assert_eq!(project.shell("nodefit snapshot -o /dev/stdout > out.json && cat out.json").out, snapshot);
}
