//! Ansible's settings for one target.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::ansible::{self, AnsibleConfig, RunningPlay, Vault};
use crate::check::Request;
use crate::check::candidate::Candidate;
use crate::source::{Disk, Failure};

/// What a target's inventory is read with, beside the request.
#[derive(Clone)]
pub struct Setup {
    pub(super) config: Arc<AnsibleConfig>,
    pub(super) vault: Arc<Vault>,
    pub(super) playbook_dir: Option<PathBuf>,
}

impl Setup {
    pub fn of(disk: &Disk, request: &Request, candidate: &Candidate) -> Result<Self, Failure> {
        let config = match candidate.inputs.first() {
            // A play has settled where Ansible is run.
            Some(first) if request.play.is_none() => request.project.config_of(disk, &first.path)?,
            _ => request.project.here.clone(),
        };
        Ok(Self {
            vault: Arc::new(request.vault.with_configured(disk, &config.vault_password_files)),
            playbook_dir: request.playbook_dir.clone().or(config.playbook_dir.clone()),
            config,
        })
    }

    pub fn with_playbook_dir(&self, folder: &Path) -> Self {
        Self { playbook_dir: Some(folder.to_owned()), ..self.clone() }
    }

    /// The folders with variables beside a playbook, if nobody has said which playbook is run.
    pub fn undecided_folders(&self, disk: &Disk, request: &Request, candidate: &Candidate) -> Vec<PathBuf> {
        let is_beside_its_own = |play: &Arc<RunningPlay>| ansible::has_playbook_variables(disk, &play.playbook_folder);
        if self.playbook_dir.is_some() || request.play.as_ref().is_some_and(is_beside_its_own) {
            return Vec::new();
        }
        request.project.playbook_folders(disk, &candidate.inventories())
    }
}
