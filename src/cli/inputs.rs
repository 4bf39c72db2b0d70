//! Flags that several subcommands share.

use std::path::PathBuf;
use std::sync::Arc;

use crate::admission::Purpose;
use crate::ansible::{AnsibleConfig, Vault};
use crate::check::Request;
use crate::installer::playbook::{Build, Release};
use crate::live::client::{self, Connection};
use crate::operator::Choice;
use crate::source::{Disk, Failure};

#[derive(clap::Args)]
pub struct AnsibleArgs {
    /// An inventory file or folder; several make one inventory
    #[arg(short, long, value_name = "PATH")]
    pub inventory: Vec<PathBuf>,
    /// Extra variables, as name=value, JSON or @FILE
    #[arg(short, long, value_name = "VARS")]
    pub extra_vars: Vec<String>,
    /// A plain file with a vault password [default: ANSIBLE_VAULT_PASSWORD_FILE, then ansible.cfg]
    #[arg(long, value_name = "FILE", alias = "vault-pass-file")]
    vault_password_file: Vec<PathBuf>,
}

impl AnsibleArgs {
    pub fn vault(&self, disk: &Disk, config: &AnsibleConfig) -> Result<Vault, Failure> {
        let mut vault = Vault::default();
        // A repository's ansible.cfg often names a file that only the person who installs has.
        let configured = config.vault_password_file.iter().filter(|path| disk.is_file(path));
        for path in self.vault_password_file.iter().chain(configured) {
            vault.add_password_file(disk, path)?;
        }
        Ok(vault)
    }
}

#[derive(clap::Args)]
#[group(id = "connection")]
pub struct ConnectionArgs {
    /// The kubeconfig to use alone [default: those in KUBECONFIG, else ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

impl From<ConnectionArgs> for Connection {
    fn from(ConnectionArgs { kubeconfig, context }: ConnectionArgs) -> Self {
        Self { kubeconfig, context }
    }
}

#[derive(clap::Args)]
pub struct TargetArgs {
    /// Inventories, manifests, tables of nodes, folders to search, or - for standard input [default: the targets in nodefit.toml, else the inventory in ansible.cfg, else .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    ansible: AnsibleArgs,
    /// Facts that give the hosts their sizes: a file for each, from `ansible -m setup --tree DIR` or the jsonfile cache
    #[arg(long, value_name = "DIR")]
    facts: Option<PathBuf>,

    /// The release to be installed, such as 3.11 or 2.30 [default: told from the inventory]
    #[arg(long)]
    release: Option<Release>,
    /// The installer's tag or RPM name [default: the release's last build]
    #[arg(long, value_name = "VERSION")]
    installer_version: Option<Build>,
    /// An operator's version, after its profile's name [default: told from a kustomization or the resource, else the newest]
    #[arg(long, value_name = "NAME=VERSION")]
    operator_version: Vec<Choice>,
    /// An operator profile of your own
    #[arg(long, value_name = "FILE")]
    profile: Vec<PathBuf>,
    /// Read the live cluster: check the files against it or, with none, explain its Pending pods
    #[arg(long)]
    cluster: bool,
    #[command(flatten)]
    connection: ConnectionArgs,
    /// The namespace of objects that name none; for a cluster alone, the only one to look at [default: the context's, else default]
    #[arg(short, long)]
    namespace: Option<String>,
    /// Take it that a Kubernetes object which is not listed does not exist
    #[arg(long)]
    complete: bool,
    /// The settings to use [default: the nearest nodefit.toml, here or above in the repository]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Only this target of nodefit.toml; may be repeated
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
}

impl TargetArgs {
    pub fn into_request(self, disk: &Disk) -> Result<Request, Failure> {
        if !self.cluster && (self.connection.kubeconfig.is_some() || self.connection.context.is_some()) {
            return Err(Failure::new("--kubeconfig and --context need --cluster, which asks for the network"));
        }
        let config = AnsibleConfig::find(disk)?;
        Ok(Request {
            vault: Arc::new(self.ansible.vault(disk, &config)?),
            vaults_hold_only_secrets: false,
            paths: self.paths,
            inventories: self.ansible.inventory,
            extra_variables: self.ansible.extra_vars,
            facts: self.facts,
            release: self.release,
            build: self.installer_version,
            namespace: self.namespace,
            is_complete: self.complete,
            profiles: self.profile,
            operator_versions: self.operator_version,
            cluster: self.cluster.then(|| client::take_snapshot(&self.connection.into()).map(Arc::new)).transpose()?,
            purpose: Purpose::Check,
            config: Arc::new(config),
            config_file: self.config.or_else(|| crate::config::find(disk)),
            chosen_targets: self.target,
            target: None,
            changed: None,
            shares_found_nodes: true,
        })
    }
}
