//! Credentials, certificates, proxies and retries, against servers of the test's own.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::support::*;

const OK: &str = "200 OK";
/// In the place of a status: close the connection and send nothing.
const DROP: &str = "";
const PLUGIN: &str = "{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: ./plugin, \
                      args: [hunter2], env: [{name: OWN, value: set}], provideClusterInfo: true, installHint: \"Get it\\nhere\"}}";

type Log = Arc<Mutex<Vec<String>>>;

/// An HTTPS server whose lists are all empty.
struct Server {
    port: u16,
    certificate: String,
    requests: Log,
}

impl Server {
    /// `status` gives the status line, and any headers, for the head of a request.
    fn start(is_ca: IsCa, mut status: impl FnMut(&str) -> &'static str + Send + 'static) -> Self {
        let key = KeyPair::generate().unwrap();
        let mut params = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
        params.is_ca = is_ca;
        let certificate = params.self_signed(&key).unwrap();
        let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        #[allow(deprecated, reason = "only one provider is built in")]
        let tls = ServerConfig::builder().with_no_client_auth().with_single_cert(vec![certificate.der().clone()], key);
        let tls = Arc::new(tls.unwrap());
        let (listener, port) = listen();
        let requests = Log::default();
        let log = requests.clone();
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let mut stream = StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), socket);
                let head = read_head(&mut stream);
                if head.is_empty() {
                    continue;
                }
                log.lock().unwrap().push(head.clone());
                let (status, body) = (status(&head), r#"{"metadata": {}, "items": []}"#);
                if status != DROP {
                    let length = body.len();
                    _ = write!(
                        stream,
                        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
                    );
                }
            }
        });
        Self { port, certificate: certificate.pem(), requests }
    }

    fn plain() -> Self {
        Self::start(IsCa::NoCa, |_| OK)
    }

    /// `cluster` has more of the cluster's settings.
    fn project(&self, cluster: &str, user: &str) -> Project {
        let cluster = format!("server: 'https://127.0.0.1:{}', certificate-authority: ca.crt, {cluster}", self.port);
        Project::new().file("config", kubeconfig(&cluster, user)).file("ca.crt", &self.certificate)
    }

    fn count(&self, text: &str) -> usize {
        self.requests.lock().unwrap().iter().filter(|head| head.contains(text)).count()
    }
}

fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

fn read_head(stream: impl Read) -> String {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    lines.take_while(|line| !line.is_empty()).map(|line| line + "\n").collect()
}

fn kubeconfig(cluster: &str, user: &str) -> String {
    format!(
        "clusters: [{{name: c, cluster: {{{cluster}}}}}]\nusers: [{{name: u, user: {user}}}]\n\
         contexts: [{{name: here, context: {{cluster: c, user: u}}}}]\ncurrent-context: here\n"
    )
}

fn snapshot(project: &Project, environment: &[(&str, &str)]) -> Run {
    let mut command = project.command();
    finish(command.env("KUBECONFIG", "config").envs(environment.iter().copied()).arg("snapshot"))
}

#[track_caller]
fn succeeds(project: &Project) {
    let run = snapshot(project, &[]);
    assert_eq!((run.status, &*run.err), (0, ""));
}

#[track_caller]
fn fails(project: &Project, message: &str) {
    let run = snapshot(project, &[]);
    assert!(run.status == 2 && run.err.contains(message) && !run.err.contains("hunter2"), "{}", run.err);
}

/// A proxy that leads to the server, whatever it is asked for. Its log has an entry for each connection.
fn proxy(server: &Server, handshake: fn(&mut TcpStream)) -> (u16, Log) {
    let ((listener, port), target) = (listen(), server.port);
    let connections = Log::default();
    let log = connections.clone();
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            log.lock().unwrap().push(String::new());
            handshake(&mut client);
            let server = TcpStream::connect(("127.0.0.1", target)).unwrap();
            for (mut from, mut to) in [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)] {
                thread::spawn(move || {
                    _ = io::copy(&mut from, &mut to);
                    _ = to.shutdown(Shutdown::Write);
                });
            }
        }
    });
    (port, connections)
}

fn http_handshake(client: &mut TcpStream) {
    assert!(read_head(&*client).starts_with("CONNECT 127.0.0.1:"));
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
}

/// A greeting with one method, and then a request for an IPv4 address.
fn socks_handshake(client: &mut TcpStream) {
    client.read_exact(&mut [0; 3]).unwrap();
    client.write_all(&[5, 0]).unwrap();
    client.read_exact(&mut [0; 10]).unwrap();
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
}

#[test]
fn a_clusters_proxy_is_used_whatever_no_proxy_says() {
    for (scheme, handshake) in [("http", http_handshake as fn(&mut TcpStream)), ("socks5", socks_handshake)] {
        let server = Server::plain();
        let (port, connections) = proxy(&server, handshake);
        let project = server.project(&format!("proxy-url: '{scheme}://127.0.0.1:{port}'"), "{}");
        let run = snapshot(&project, &[("NO_PROXY", "127.0.0.1")]);
        assert_eq!((run.status, &*run.err), (0, ""));
        assert_eq!(connections.lock().unwrap().len(), server.count("GET "));
    }
}

#[test]
fn the_environments_proxy_is_not_used_for_loopback() {
    let server = Server::plain();
    let (port, connections) = proxy(&server, http_handshake);
    let run =
        snapshot(&server.project("", "{}"), &[("HTTPS_PROXY", &format!("127.0.0.1:{port}")), ("NO_PROXY", "a,,")]);
    assert_eq!((run.status, connections.lock().unwrap().len()), (0, 0), "{}", run.err);
}

#[test]
fn a_proxy_that_fails_is_named_without_its_password() {
    let server = Server::plain();
    // The server speaks only TLS, so it is no HTTP proxy.
    let project = server.project(&format!("proxy-url: 'http://me:hunter2@127.0.0.1:{}'", server.port), "{}");
    fails(&project, "(through the proxy at 127.0.0.1:");
}

#[test]
fn a_path_prefix_and_impersonation_reach_the_server() {
    let server = Server::plain();
    let cluster = format!("server: 'https://127.0.0.1:{}/k8s/one/', insecure-skip-tls-verify: true", server.port);
    succeeds(&Project::new().file("config", kubeconfig(&cluster, "{as: other}")));
    assert_eq!(server.count("GET /k8s/one/api/v1/nodes?"), 1);
    assert_eq!(server.count("impersonate-user: other"), server.count("GET "));
    fails(&server.project("tls-server-name: other.test", "{}"), "not valid for name \"other.test\"");
}

#[test]
fn a_server_that_is_no_address_is_status_2() {
    for server in ["ftp://me:hunter2@127.0.0.1", "/path", "https://", "a b"] {
        let project = Project::new().file("config", kubeconfig(&format!("server: '{server}'"), "{}"));
        fails(&project, "`server` is not an https:// or http:// address");
    }
}

#[test]
fn a_token_file_is_trimmed_and_wins_over_a_token() {
    let server = Server::plain();
    let project = server.project("", "{token: inline, tokenFile: token}");
    succeeds(&project);
    let project = project.file("token", " filed\r\n");
    succeeds(&project);
    let half = server.count("GET ") / 2;
    assert_eq!([server.count("Bearer inline\n"), server.count("Bearer filed\n")], [half; 2]);
    fails(&server.project("", "{tokenFile: token}").file("token", "\n"), "token file token is empty");
}

#[test]
fn a_plugin_runs_once_with_the_users_standard_error() {
    let server = Server::plain();
    let script = "#!/bin/sh\necho \"$1 $OWN $KUBERNETES_EXEC_INFO\" >> runs\necho 'Logging in' >&2\n\
                  echo '{\"status\": {\"token\": \"issued\"}}'\n";
    let project = server.project("", PLUGIN).script("plugin", script);
    let run = snapshot(&project, &[]);
    assert_eq!((run.status, &*run.err), (0, "Logging in\n"));
    assert_eq!(server.count("Bearer issued"), server.count("GET "));
    let runs = fs::read_to_string(project.path("runs")).unwrap();
    let start = r#"hunter2 set {"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","spec":{"interactive":false,"cluster":{"server":"https://"#;
    assert!(runs.lines().count() == 1 && runs.starts_with(start), "{runs}");
}

#[test]
fn a_plugin_that_fails_is_named_and_not_quoted() {
    let project = Server::plain().project("", PLUGIN);
    fails(&project, "its credential plugin ./plugin cannot be run: ");
    fails(&project, ". Get it here");
    fails(&project.script("plugin", "#!/bin/sh\necho hunter2\n"), "./plugin printed no credential");
}

#[test]
fn a_token_that_expires_on_the_way_is_fetched_again() {
    let is_expired = |head: &str| head.contains("Bearer first") && head.contains("/pods?");
    let server = Server::start(IsCa::NoCa, move |head| if is_expired(head) { "401 -" } else { OK });
    let script = "#!/bin/sh\n[ -e ran ] && token=second || token=first\n: > ran\necho \"status: {token: $token}\"\n";
    succeeds(&server.project("", PLUGIN).script("plugin", script));
    assert_eq!(server.count("/pods?"), 2);
}

#[test]
fn a_busy_server_and_a_dropped_connection_are_asked_again() {
    let mut troubles = ["429 -\r\nRetry-After: 0", "500 -\r\nRetry-After: 0", DROP].into_iter();
    let status = move |head: &str| if head.contains("/nodes?") { troubles.next().unwrap_or(OK) } else { OK };
    let server = Server::start(IsCa::NoCa, status);
    succeeds(&server.project("", "{}"));
    assert_eq!(server.count("/nodes?"), 4);
}

#[test]
fn retries_come_to_an_end() {
    for (status, attempts) in [("503 -\r\nRetry-After: 0", 11), ("503 -\r\nRetry-After: 9999", 1), ("503 -", 1)] {
        let server = Server::start(IsCa::NoCa, move |head| if head.contains("/nodes?") { status } else { OK });
        fails(&server.project("", "{}"), "answered 503");
        assert_eq!(server.count("/nodes?"), attempts, "{status}");
    }
}

#[test]
fn a_server_that_cannot_be_verified_gets_no_request_and_the_cause_is_named() {
    let authority = Server::start(IsCa::Ca(BasicConstraints::Unconstrained), |_| OK);
    fails(&authority.project("", "{token: hunter2}"), "marked as an authority's (CA:TRUE)");
    let stranger = Server::plain();
    let project = stranger.project("", "{token: hunter2}").file("ca.crt", &authority.certificate);
    fails(&project, "signed by no authority that is trusted");
    assert_eq!(authority.count("") + stranger.count(""), 0);
}

/// The server asks for no certificate, so any key will do.
#[test]
fn a_client_certificate_of_version_1_is_taken() {
    let certificate = "\
-----BEGIN CERTIFICATE-----
MIHYMIGLAhRnYtiKYP4FN6A6LlxGTjNGX6z7GjAFBgMrZXAwDjEMMAoGA1UEAwwD
b2xkMCAXDTI2MTIyOTE2MjA1NFoYDzIxMjYxMjA1MTYyMDU0WjAOMQwwCgYDVQQD
DANvbGQwKjAFBgMrZXADIQBTCMH36Ct0Flj21sA57EBB18vwnY/U7sqq/c9AXDWd
9zAFBgMrZXADQQBVj9i+xI+8fa3c3TZqUMYpIpCOr1z9fPFwFyeZ5gTtN7Tw4nvA
E9fK2JIFdVG5CqUIYGw7umTOx3VdyOdaC84L
-----END CERTIFICATE-----
";
    let project = Server::plain().project("", "{client-certificate: old.crt, client-key: old.key}");
    succeeds(&project.file("old.crt", certificate).file("old.key", KeyPair::generate().unwrap().serialize_pem()));
}
