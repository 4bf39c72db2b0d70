//! Reads the kubeconfig by kubectl's rules, and connects to its server.

use std::error::Error as _;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, iter};

use kube::client::AuthError;
use kube::config::{AuthInfo, KubeConfigOptions, Kubeconfig, KubeconfigError};
use kube::{Client, Config, Error};

use super::pinned;
use crate::model::wording::listed;
use crate::source::{Disk, Failure};

const FIRST_ANSWER_TIME: Duration = Duration::from_secs(5);

pub struct Connection {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
}

pub struct Server {
    pub client: Client,
    pub context: String,
    pub namespace: String,
    /// The server's host and port.
    pub address: String,
    is_encrypted: bool,
}

pub async fn open(connection: &Connection) -> Result<Server, Failure> {
    let (mut config, context) = config(connection).await?;
    let is_encrypted = config.cluster_url.scheme_str() == Some("https");
    if !is_encrypted {
        config.auth_info = without_credentials(config.auth_info);
    }
    let authority = config.cluster_url.authority().map_or("", |authority| authority.as_str());
    let address = authority.rsplit('@').next().unwrap_or_default().to_owned();
    let unusable = |error: Error| Failure::new(format!("cannot use the context {context}: {}", cause(&error)));
    let client = Client::try_from(config.clone()).map_err(unusable)?;
    let namespace = config.default_namespace.clone();
    let mut server = Server { client, context: context.clone(), namespace, address, is_encrypted };
    let mut answer = server.ask_version().await?;
    if answer.as_ref().is_err_and(pinned::is_needed) {
        server.client = pinned::client(&config).map_err(unusable)?;
        answer = server.ask_version().await?;
    }
    match answer {
        // Any answer shows that the server is there. The requests for lists report a refusal.
        Ok(()) | Err(Error::Api(_) | Error::SerdeError(_)) => Ok(server),
        Err(error) => Err(server.failure(&error)),
    }
}

/// Keeps what kubectl tells an `http://` server of the user. Anyone on the way could read a credential.
fn without_credentials(user: AuthInfo) -> AuthInfo {
    AuthInfo {
        impersonate: user.impersonate,
        impersonate_uid: user.impersonate_uid,
        impersonate_groups: user.impersonate_groups,
        impersonate_user_extra: user.impersonate_user_extra,
        ..AuthInfo::default()
    }
}

impl Server {
    /// The outer error is a timeout, and the inner one is the request's own.
    async fn ask_version(&self) -> Result<Result<(), Error>, Failure> {
        Ok(self.within(FIRST_ANSWER_TIME, self.client.apiserver_version()).await?.map(drop))
    }

    pub async fn within<T>(&self, limit: Duration, request: impl Future<Output = T>) -> Result<T, Failure> {
        tokio::time::timeout(limit, request).await.map_err(|_| {
            Failure::new(format!("the cluster at {} did not answer in {} seconds", self.address, limit.as_secs()))
        })
    }

    pub fn failure(&self, error: &Error) -> Failure {
        let Self { address, context, .. } = self;
        Failure::new(match error {
            Error::Api(status) if status.code == 401 && !self.is_encrypted => {
                format!("the cluster at {address} wants credentials, and none are sent over http://; use https://")
            }
            Error::Api(status) if status.code == 401 => {
                format!(
                    "the cluster at {address} does not accept the credentials of the context {context}; log in again"
                )
            }
            Error::Api(status) => format!("the cluster at {address} answered {}: {:.200}", status.code, status.message),
            other => format!("cannot reach the cluster at {address}: {}", cause(other)),
        })
    }
}

/// The innermost cause, unless that would quote what a credential plugin printed.
fn cause(error: &Error) -> String {
    let chain = || iter::successors(error.source(), |&error| error.source());
    match chain().find_map(|error| error.downcast_ref::<AuthError>()) {
        Some(AuthError::AuthExecRun { out, .. }) => format!("its credential plugin failed ({})", out.status),
        Some(AuthError::AuthExecParse(_)) => "its credential plugin printed no credential".to_owned(),
        Some(AuthError::AuthExecStart(error)) => format!("its credential plugin cannot be run: {error}"),
        _ => chain().last().map_or_else(|| error.to_string(), ToString::to_string),
    }
}

/// The settings of the chosen context, and its name.
async fn config(connection: &Connection) -> Result<(Config, String), Failure> {
    let Some(kubeconfig) = merged_kubeconfig(connection)? else {
        if connection.context.is_none()
            && let Ok(config) = Config::incluster()
        {
            return Ok((config, "in-cluster".to_owned()));
        }
        return Err(Failure::new("there is no kubeconfig: name one with --kubeconfig, or in KUBECONFIG"));
    };
    let context = chosen_context(connection, &kubeconfig)?;
    let options = KubeConfigOptions { context: Some(context.clone()), ..KubeConfigOptions::default() };
    match Config::from_custom_kubeconfig(kubeconfig, &options).await {
        Ok(config) => Ok((config, context)),
        Err(error) => Err(Failure::new(format!("cannot use the context {context}: {error}"))),
    }
}

fn chosen_context(connection: &Connection, kubeconfig: &Kubeconfig) -> Result<String, Failure> {
    let known: Vec<_> = kubeconfig.contexts.iter().map(|context| &context.name).collect();
    let chosen = connection.context.as_ref().or(kubeconfig.current_context.as_ref());
    let mut message = match chosen.filter(|name| !name.is_empty()) {
        Some(name) if known.contains(&name) => return Ok(name.clone()),
        Some(name) => format!("the kubeconfig has no context {name}"),
        None => "the kubeconfig has no current context".to_owned(),
    };
    if !known.is_empty() {
        message += &format!("; --context takes {}", listed(known, 8));
    }
    Err(Failure::new(message))
}

/// None if there is no file to read.
fn merged_kubeconfig(connection: &Connection) -> Result<Option<Kubeconfig>, Failure> {
    let paths = kubeconfig_paths(connection);
    if paths.is_empty() {
        return Ok(None);
    }
    let mut merged = Kubeconfig::default();
    for path in paths {
        let next = Kubeconfig::read_from(&path).map_err(|error| kubeconfig_failure(&path, error))?;
        merged = merged.merge(next).map_err(|error| kubeconfig_failure(&path, error))?;
    }
    Ok(Some(merged))
}

fn kubeconfig_paths(connection: &Connection) -> Vec<PathBuf> {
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

fn kubeconfig_failure(path: &Path, error: KubeconfigError) -> Failure {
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
