//! Reads the kubeconfig by kubectl's rules.

use std::env;
use std::path::{Path, PathBuf};

use hyper::Uri;
use kube::Config;
use kube::config::{AuthInfo, Cluster, Context, ExecAuthCluster, Kubeconfig, KubeconfigError};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::proxy;
use crate::model::wording::listed;
use crate::source::{Disk, Failure};

pub struct Connection {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
}

/// The settings of the chosen context, and its name.
pub fn read(connection: &Connection) -> Result<(Config, String), Failure> {
    let paths = paths(connection);
    let kubeconfig = merged(&paths)?;
    let chosen = connection.context.as_ref().filter(|name| !name.is_empty());
    let Some(name) = chosen.or(kubeconfig.current_context.as_ref()) else {
        if let Ok(config) = Config::incluster() {
            return Ok((config, "in-cluster".to_owned()));
        }
        if paths.is_empty() {
            return Err(Failure::new("there is no kubeconfig: name one with --kubeconfig, or in KUBECONFIG"));
        }
        return Err(no_context("the kubeconfig has no current context", &kubeconfig));
    };
    let named = kubeconfig.contexts.iter().find(|named| named.name == *name);
    let Some(context) = named.and_then(|named| named.context.as_ref()) else {
        let lead = if paths.is_empty() { "there is no kubeconfig, and so" } else { "the kubeconfig has" };
        return Err(no_context(&format!("{lead} no context {name}"), &kubeconfig));
    };
    match config(&kubeconfig, context) {
        Ok(config) => Ok((config, name.clone())),
        Err(reason) => Err(unusable(name, &reason)),
    }
}

pub fn unusable(context: &str, reason: &str) -> Failure {
    Failure::new(format!("cannot use the context {context}: {reason}"))
}

fn no_context(message: &str, kubeconfig: &Kubeconfig) -> Failure {
    if kubeconfig.contexts.is_empty() {
        return Failure::new(message);
    }
    let known = listed(kubeconfig.contexts.iter().map(|context| &context.name), 8);
    Failure::new(format!("{message}; --context takes {known}"))
}

/// `kube` can make this too, but it fails on addresses and on values of `NO_PROXY` that kubectl takes.
fn config(kubeconfig: &Kubeconfig, context: &Context) -> Result<Config, String> {
    let named = kubeconfig.clusters.iter().find(|named| named.name == context.cluster);
    let Some(cluster) = named.and_then(|named| named.cluster.as_ref()) else {
        return Err(format!("the kubeconfig has no cluster {}", context.cluster));
    };
    let mut config = Config::new(server_url(cluster)?);
    if let Some(namespace) = context.namespace.as_ref().filter(|namespace| !namespace.is_empty()) {
        config.default_namespace = namespace.clone();
    }
    config.proxy_url = proxy::choose(&config.cluster_url, cluster.proxy_url.as_deref(), |name| env::var(name).ok())?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify.unwrap_or(false);
    config.disable_compression = cluster.disable_compression.unwrap_or(false);
    config.tls_server_name = cluster.tls_server_name.clone().filter(|name| !name.is_empty());

    // This form of the cluster has the authority's text, whether that is in the kubeconfig or in a file.
    let loaded = ExecAuthCluster::try_from(cluster).map_err(|error| error.to_string())?;
    if let Some(text) = &loaded.certificate_authority_data {
        config.root_cert = Some(certificates(text)?);
    }
    config.auth_info = user(kubeconfig, context);
    if let Some(plugin) = &mut config.auth_info.exec {
        plugin.cluster = plugin.provide_cluster_info.then_some(loaded);
    }
    Ok(config)
}

fn server_url(cluster: &Cluster) -> Result<Uri, String> {
    let Some(server) = cluster.server.as_ref().filter(|server| !server.is_empty()) else {
        return Err("its cluster has no `server`".to_owned());
    };
    // The address is not quoted, since it may hold a password.
    match proxy::parse_url(server) {
        Some(url) if matches!(url.scheme_str(), Some("http" | "https")) => Ok(url),
        _ => Err("its cluster's `server` is not an https:// or http:// address".to_owned()),
    }
}

fn certificates(text: &[u8]) -> Result<Vec<Vec<u8>>, String> {
    let mut certificates = Vec::new();
    for certificate in CertificateDer::pem_slice_iter(text) {
        let certificate = certificate.map_err(|_| "its certificate authority is not valid PEM")?;
        certificates.push(certificate.to_vec());
    }
    Ok(certificates)
}

/// A user that is not listed is anonymous.
fn user(kubeconfig: &Kubeconfig, context: &Context) -> AuthInfo {
    let named = kubeconfig.auth_infos.iter().find(|named| Some(&named.name) == context.user.as_ref());
    named.and_then(|named| named.auth_info.clone()).unwrap_or_default()
}

fn paths(connection: &Connection) -> Vec<PathBuf> {
    if let Some(path) = &connection.kubeconfig {
        return vec![path.clone()];
    }
    let mut paths = Vec::new();
    if let Some(list) = env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        paths.extend(env::split_paths(&list));
    } else if let Some(home) = env::home_dir() {
        paths.push(home.join(".kube/config"));
    }
    // Unlike `kube`, kubectl passes over a file in `KUBECONFIG` that does not exist.
    paths.retain(|path| Disk::default().exists(path));
    paths
}

fn merged(paths: &[PathBuf]) -> Result<Kubeconfig, Failure> {
    let mut merged = Kubeconfig::default();
    for path in paths {
        let mut next = Kubeconfig::read_from(path).map_err(|error| unreadable(path, error))?;
        // An empty `current-context` sets none, so a later file's counts.
        next.current_context.take_if(|name| name.is_empty());
        merged = merged.merge(next).map_err(|error| unreadable(path, error))?;
    }
    Ok(merged)
}

fn unreadable(path: &Path, error: KubeconfigError) -> Failure {
    match error {
        KubeconfigError::ReadConfig(error, _) => Failure::io(path, &error),
        // The parser's own message quotes the lines around the fault, tokens and all.
        KubeconfigError::Parse(error) => {
            let line = error.location().map(|place| format!(":{}", place.line())).unwrap_or_default();
            Failure::new(format!("{}{line}: this is not a valid kubeconfig", path.display()))
        }
        other => Failure::new(format!("{}: {other}", path.display())),
    }
}
