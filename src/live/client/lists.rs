//! Lists all the objects of one resource, a page at a time.

use std::time::Duration;

use indicatif::ProgressBar;
use kube::Error;
use kube::api::ListParams;
use kube::core::Request;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::connect::Server;
use crate::kube::kinds::{BuiltIn, Listed};
use crate::source::Failure;

const PAGE_SIZE: u32 = 500;
const PAGE_TIME: Duration = Duration::from_secs(60);
const MOST_RESTARTS: usize = 3;

#[derive(Deserialize)]
struct Page<'a> {
    metadata: ListMeta,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
struct ListMeta {
    #[serde(rename = "continue")]
    continue_token: Option<String>,
}

pub enum List<T> {
    Of(Vec<T>),
    Forbidden,
    /// The server does not have the resource.
    Unserved,
}

/// `cut` gets each object's `apiVersion` and text.
pub async fn all<T>(
    server: &Server,
    known: &BuiltIn,
    resource: &Listed,
    progress: &ProgressBar,
    cut: impl Fn(&str, &str) -> serde_json::Result<Option<T>>,
) -> Result<List<T>, Failure> {
    let name = known.resource_name().unwrap_or_default();
    let garbled = |_| Failure::new(format!("the server at {} sent no list of {name}", server.address));
    let mut versions = resource.versions.iter().map(|version| known.api_version(version)).peekable();
    let mut objects = Vec::new();
    let mut restarts = 0;
    let mut params = ListParams::default().limit(PAGE_SIZE);
    let root = if known.group.is_empty() { "api" } else { "apis" };
    while let Some(version) = versions.peek() {
        progress.set_message(format!("{} {}", objects.len(), resource.plural));
        let path = format!("/{root}/{version}/{}", resource.plural);
        let request =
            Request::new(path).list(&params).map_err(|error| server.unreachable(&Error::BuildRequest(error)))?;
        let answer = server.get(&request.uri().to_string(), PAGE_TIME).await?;
        match answer.status().as_u16() {
            200..300 => {
                let page: Page = serde_json::from_slice(answer.body()).map_err(garbled)?;
                for item in page.items.unwrap_or_default() {
                    objects.extend(cut(version, item.get()).map_err(garbled)?);
                }
                let Some(token) = page.metadata.continue_token.filter(|token| !token.is_empty()) else {
                    return Ok(List::Of(objects));
                };
                if params.continue_token.as_ref() == Some(&token) {
                    return Err(Failure::new(format!("the server at {} keeps sending one page", server.address)));
                }
                params.continue_token = Some(token);
            }
            403 => return Ok(List::Forbidden),
            // Every cluster serves pods and nodes, so a server that does not is none.
            404 if !known.group.is_empty() || resource.is_optional => {
                versions.next();
            }
            // The token has expired, and pages from two moments would not add up.
            410 if restarts < MOST_RESTARTS => {
                objects.clear();
                params.continue_token = None;
                restarts += 1;
            }
            _ => return Err(server.refusal(&answer)),
        }
    }
    Ok(List::Unserved)
}
