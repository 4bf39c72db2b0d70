//! Connects to a context's server, and asks it again where kubectl would.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use hyper::body::Bytes;
use hyper::header::RETRY_AFTER;
use hyper::{Request, Response, StatusCode};
use kube::client::Body;
use kube::core::Status;
use kube::{Client, Config, Error};

use super::kubeconfig::{self, Connection};
use super::{causes, client_key, credentials, proxy};
use crate::source::Failure;

const FIRST_ANSWER_TIME: Duration = Duration::from_secs(5);
const MOST_RETRIES: usize = 10;
const USUAL_WAIT: Duration = Duration::from_secs(1);
/// For all the retries of one request together.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub type Answer = Response<Bytes>;

pub struct Server {
    pub context: String,
    pub namespace: String,
    /// The server's host and port.
    pub address: String,
    config: Config,
    client: RefCell<Client>,
    /// Whether the client's credentials have worked, so that a refusal means that they have expired.
    was_accepted: Cell<bool>,
}

pub async fn open(connection: &Connection) -> Result<Server, Failure> {
    client_key::allow_any_certificate_version();
    let (mut config, context) = kubeconfig::read(connection)?;
    if !is_encrypted(&config) {
        config.auth_info = credentials::removed(config.auth_info);
    }
    // `kube`'s own retries leave out a 500 and a dropped connection.
    config.default_retry = false;
    let server = Server {
        client: RefCell::new(client(&config, &context)?),
        was_accepted: Cell::new(false),
        namespace: config.default_namespace.clone(),
        address: proxy::address(&config.cluster_url).to_owned(),
        context,
        config,
    };
    // Any answer shows that the server is there. The requests for lists report a refusal.
    server.get("/version", FIRST_ANSWER_TIME).await?;
    Ok(server)
}

fn is_encrypted(config: &Config) -> bool {
    config.cluster_url.scheme_str() == Some("https")
}

fn client(config: &Config, context: &str) -> Result<Client, Failure> {
    let mut config = config.clone();
    config.auth_info =
        credentials::fetched(config.auth_info).map_err(|reason| kubeconfig::unusable(context, &reason))?;
    Client::try_from(config).map_err(|error| kubeconfig::unusable(context, &causes::describe(&error)))
}

impl Server {
    /// The server's answer, whatever its status. `limit` is for each attempt.
    pub async fn get(&self, path: &str, limit: Duration) -> Result<Answer, Failure> {
        let mut answer = self.get_with_retries(path, limit).await?;
        if answer.status() == StatusCode::UNAUTHORIZED && self.was_accepted.replace(false) {
            self.client.replace(client(&self.config, &self.context)?);
            answer = self.get_with_retries(path, limit).await?;
        }
        if answer.status().is_success() {
            self.was_accepted.set(true);
        }
        Ok(answer)
    }

    async fn get_with_retries(&self, path: &str, limit: Duration) -> Result<Answer, Failure> {
        let mut retries = 0;
        let mut time_left = LONGEST_WAIT;
        loop {
            let Ok(outcome) = tokio::time::timeout(limit, self.get_once(path)).await else {
                let (route, seconds) = (self.route(), limit.as_secs());
                return Err(Failure::new(format!("the cluster at {route} did not answer in {seconds} seconds")));
            };
            match wait_before_retry(&outcome) {
                Some(wait) if retries < MOST_RETRIES && wait <= time_left => {
                    tokio::time::sleep(wait).await;
                    retries += 1;
                    time_left -= wait;
                }
                _ => return outcome.map_err(|error| self.unreachable(&error)),
            }
        }
    }

    async fn get_once(&self, path: &str) -> Result<Answer, Error> {
        let request = Request::get(path).body(Body::empty()).map_err(Error::HttpError)?;
        let client = self.client.borrow().clone();
        let (head, body) = client.send(request).await?.into_parts();
        Ok(Response::from_parts(head, body.collect_bytes().await?))
    }

    /// The server's address, and the proxy's if there is one.
    fn route(&self) -> String {
        match &self.config.proxy_url {
            Some(url) => format!("{} (through the proxy at {})", self.address, proxy::address(url)),
            None => self.address.clone(),
        }
    }

    pub fn unreachable(&self, error: &Error) -> Failure {
        Failure::new(format!("cannot reach the cluster at {}: {}", self.route(), causes::describe(error)))
    }

    pub fn refusal(&self, answer: &Answer) -> Failure {
        let Self { address, context, .. } = self;
        Failure::new(match answer.status().as_u16() {
            401 if !is_encrypted(&self.config) => {
                format!("the cluster at {address} wants credentials, and none are sent over http://; use https://")
            }
            401 => format!(
                "the cluster at {address} does not accept the credentials of the context {context}; log in again"
            ),
            code => {
                let message = match serde_json::from_slice::<Status>(answer.body()) {
                    Ok(status) => status.message,
                    Err(_) => String::from_utf8_lossy(answer.body()).trim().to_owned(),
                };
                format!("the cluster at {address} answered {code}: {message:.200}")
            }
        })
    }
}

/// None if asking again would not help.
fn wait_before_retry(outcome: &Result<Answer, Error>) -> Option<Duration> {
    let answer = match outcome {
        Ok(answer) => answer,
        Err(error) => return causes::is_dropped(error).then_some(USUAL_WAIT),
    };
    let header = answer.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
    let asked = header.and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs);
    match answer.status().as_u16() {
        429 => asked.or(Some(USUAL_WAIT)),
        500.. => asked,
        _ => None,
    }
}
