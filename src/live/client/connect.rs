//! From a kubeconfig, by kubectl's rules, to a server that answers.

use std::error::Error as _;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, iter};

use kube::client::AuthError;
use kube::config::{AuthInfo, KubeConfigOptions, Kubeconfig, KubeconfigError};
use kube::{Client, Config, Error};

use super::pinned;
use crate::model::wording::listed;
use crate::source::{Disk, Failure};

const FIRST_ANSWER: Duration = Duration::from_secs(5);

pub struct Connection {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
}

pub struct Server {
    pub client: Client,
    pub context: String,
    pub namespace: String,
    /// Its host and port.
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
    let mut greeting = server.greet().await?;
    if greeting.as_ref().is_err_and(pinned::is_called_for) {
        server.client = pinned::client(&config).map_err(unusable)?;
        greeting = server.greet().await?;
    }
    match greeting {
        // Any answer will do, and the lists say what is wrong with it.
        Ok(()) | Err(Error::Api(_) | Error::SerdeError(_)) => Ok(server),
        Err(error) => Err(server.failure(&error)),
    }
}

/// What kubectl tells an `http://` server of the user: anyone on the way could read a credential.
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
    async fn greet(&self) -> Result<Result<(), Error>, Failure> {
        Ok(self.within(FIRST_ANSWER, self.client.apiserver_version()).await?.map(drop))
    }

    pub async fn within<T>(&self, limit: Duration, request: impl Future<Output = T>) -> Result<T, Failure> {
        let late =
            |_| Failure::new(format!("the cluster at {} did not answer in {} seconds", self.address, limit.as_secs()));
        tokio::time::timeout(limit, request).await.map_err(late)
    }

    pub fn failure(&self, error: &Error) -> Failure {
        let (address, context) = (&self.address, &self.context);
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

async fn config(connection: &Connection) -> Result<(Config, String), Failure> {
    let Some(kubeconfig) = kubeconfig(connection)? else {
        let config = Config::incluster().ok().filter(|_| connection.context.is_none());
        let missing = || Failure::new("there is no kubeconfig: name one with --kubeconfig, or in KUBECONFIG");
        return config.map(|config| (config, "in-cluster".to_owned())).ok_or_else(missing);
    };
    let contexts = || kubeconfig.contexts.iter().map(|context| &context.name);
    let chosen = connection.context.clone().or(kubeconfig.current_context.clone()).filter(|name| !name.is_empty());
    let Some(context) = chosen.clone().filter(|name| contexts().any(|known| known == name)) else {
        let fault = chosen.map_or("no current context".to_owned(), |name| format!("no context {name}"));
        let choices = contexts().next().map(|_| format!("; --context takes {}", listed(contexts(), 8)));
        return Err(Failure::new(format!("the kubeconfig has {fault}{}", choices.unwrap_or_default())));
    };
    let options = KubeConfigOptions { context: Some(context.clone()), ..KubeConfigOptions::default() };
    let config = Config::from_custom_kubeconfig(kubeconfig, &options).await;
    config
        .map_err(|error| Failure::new(format!("cannot use the context {context}: {error}")))
        .map(|config| (config, context))
}

/// Unlike `kube`, kubectl passes over a file in `KUBECONFIG` that does not exist.
fn kubeconfig(connection: &Connection) -> Result<Option<Kubeconfig>, Failure> {
    let mut paths: Vec<_> = match env::var_os("KUBECONFIG").filter(|paths| !paths.is_empty()) {
        Some(paths) => env::split_paths(&paths).collect(),
        None => env::home_dir().map(|home| home.join(".kube/config")).into_iter().collect(),
    };
    paths.retain(|path| Disk::default().exists(path));
    let mut merged = None::<Kubeconfig>;
    for path in connection.kubeconfig.clone().map_or(paths, |path| vec![path]) {
        let failure = |error| match error {
            KubeconfigError::ReadConfig(error, _) => Failure::io(&path, &error),
            // The parser quotes the lines around the fault, tokens and all.
            KubeconfigError::Parse(error) => {
                let line = error.location().map(|place| format!(":{}", place.line())).unwrap_or_default();
                Failure::new(format!("{}{line}: this is not a valid kubeconfig", path.display()))
            }
            other => Failure::new(format!("{}: {other}", path.display())),
        };
        let next = Kubeconfig::read_from(&path).map_err(failure)?;
        merged = Some(merged.unwrap_or_default().merge(next).map_err(failure)?);
    }
    Ok(merged)
}
