//! The live cluster into a snapshot: the only network, and the only async code.

mod causes;
mod client_key;
mod connect;
mod credentials;
mod kubeconfig;
mod lists;
mod proxy;
mod snapshot;
mod stalled;

pub use kubeconfig::Connection;

use crate::source::Failure;

/// Allows all that a snapshot lists.
pub const CLUSTER_ROLE: &str = include_str!("../../../deploy/cluster-role.yaml");

pub struct Snapshot {
    /// The name of the kubeconfig's context.
    pub name: String,
    pub namespace: String,
    pub text: Vec<u8>,
    /// The resources that it was not allowed to list.
    pub forbidden: Vec<String>,
}

pub fn take_snapshot(connection: &Connection) -> Result<Snapshot, Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let server = connect::open(connection).await?;
        let (text, forbidden) = snapshot::take(&server).await?;
        Ok(Snapshot { name: server.context, namespace: server.namespace, text, forbidden })
    });
    // A name lookup that has timed out may still be running.
    runtime.shutdown_background();
    outcome
}
