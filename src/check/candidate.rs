//! A target as it has been found, before it is checked.

use std::path::{Path, PathBuf};

use super::contents::Contents;
use super::installs;
use crate::ansible::Input;
use crate::installer::Extent;
use crate::kube::Object;
use crate::model::wording::joined;

/// An inventory, Kubernetes objects, or both.
#[derive(Default)]
pub struct Candidate {
    pub names: Vec<String>,
    pub inputs: Vec<Input>,
    /// False for a found inventory whose groups other installers use too.
    pub is_certain: bool,
    pub contents: Contents,
    /// How it was put together, if the user did not choose that.
    pub remark: Option<String>,
    /// The installer's file on whose nodes a search has put it.
    pub paired_with: Option<String>,
    /// Whether its folder also sends pods to another cluster, so that the two cannot be one target.
    pub is_one_of_several: bool,
}

impl Candidate {
    pub fn of_inventory(inputs: Vec<Input>, is_certain: bool) -> Self {
        let names = inputs.iter().map(|input| input.path.display().to_string()).collect();
        Self { names, inputs, is_certain, ..Self::default() }
    }

    pub fn of_objects(path: &Path, contents: Contents) -> Self {
        let name = if path.as_os_str().is_empty() { ".".to_owned() } else { path.display().to_string() };
        Self { names: vec![name], contents, ..Self::default() }
    }

    pub fn has_inventory(&self) -> bool {
        !self.inputs.is_empty()
    }

    /// Whether an installer is to make its nodes.
    pub fn is_an_install(&self) -> bool {
        self.has_inventory() || !self.contents.installer_files.is_empty()
    }

    /// Whether all that it has of a cluster is the files of some machines.
    pub fn has_only_machines(&self) -> bool {
        installs::head(self).is_some_and(|file| file.extent != Extent::Cluster)
            && !self.contents.all_objects().any(Object::is_a_whole_node)
    }

    /// Whether it describes a cluster, or has something that shapes one.
    pub fn bears_on_a_cluster(&self) -> bool {
        self.describes_a_cluster()
            || self.is_an_install() && !self.has_inventory()
            || !self.contents.shaping_part().shapers.is_empty()
    }

    pub fn inventories(&self) -> Vec<PathBuf> {
        self.inputs.iter().map(|input| input.path.clone()).collect()
    }

    pub fn describes_a_cluster(&self) -> bool {
        (self.has_inventory() && self.is_certain) || self.contents.has_nodes()
    }

    pub fn lacks_nodes(&self) -> bool {
        !self.has_inventory() && !self.contents.has_nodes() && self.contents.has_workloads()
    }

    /// Its own objects then come later, and so add to these.
    pub fn add_first(&mut self, contents: Contents) {
        let own = std::mem::replace(&mut self.contents, contents);
        self.contents.append(own);
    }

    pub fn join(&mut self, other: Self) {
        self.names.extend(other.names);
        self.paired_with = self.paired_with.take().or(other.paired_with);
        self.contents.append(other.contents);
    }

    pub fn name(&self) -> String {
        joined(&self.names, ", ")
    }
}
