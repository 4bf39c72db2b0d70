//! What one folder of a search holds, without its subfolders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::inventories::{self, FoundInventory, as_inventory};
use crate::ansible::sniff;
use crate::check::candidate::Candidate;
use crate::check::changed::Changed;
use crate::check::contents::{Contents, Part};
use crate::check::documents::{is_applied_by_kubectl, mentions_a_node};
use crate::check::reader::{self, Reader};
use crate::installer::{self, Extent, InstallerFile};
use crate::kube::Unread;
use crate::render::{chart, template};
use crate::source::{Disk, Failure, Unknown, limits};

#[derive(Default)]
pub struct Folder {
    inventories: Vec<FoundInventory>,
    /// A candidate for each installer's file.
    pub installs: Vec<Candidate>,
    /// The files that have been read with one of those.
    companions: HashSet<PathBuf>,
    pub loose: Contents,
}

/// Whether a file that is met in a folder is worth a look for objects or tables.
fn may_hold_objects(path: &Path) -> bool {
    is_applied_by_kubectl(path)
        || template::is_named_like_one(path)
        || path
            .extension()
            .is_none_or(|ending| ending.eq_ignore_ascii_case("txt") || ending.eq_ignore_ascii_case("kyaml"))
}

/// A quick look at the start of a file, which is where a list of nodes or an inventory shows what it is.
pub fn may_list_nodes(disk: &Disk, path: &Path) -> bool {
    disk.open(path).is_ok_and(|opened| head_may_list_nodes(disk, path, &String::from_utf8_lossy(opened.head())))
}

pub fn head_may_list_nodes(disk: &Disk, path: &Path, head: &str) -> bool {
    (may_hold_objects(path) && (mentions_a_node(head) || reader::has_a_table(head)))
        || (installer::has_a_fitting_name(path)
            && (installer::may_be_a_file(head) || installer::may_shape_a_cluster(head)))
        || as_inventory(disk, path, head).is_some()
}

pub fn may_be_an_installers(disk: &Disk, path: &Path) -> bool {
    installer::has_a_fitting_name(path)
        && disk.open(path).is_ok_and(|opened| installer::may_be_a_file(&String::from_utf8_lossy(opened.head())))
}

impl Folder {
    pub fn read(&mut self, reader: &mut Reader, path: &Path) -> Result<(), Failure> {
        if self.companions.contains(path) {
            return Ok(());
        }
        let part = Part::FoundFile(path.to_owned());
        if chart::is_helmfile(path) {
            let why = Unknown::new("the charts that it installs are not rendered", None);
            self.add_unread(
                reader,
                path,
                why.remedy("pipe in what it renders to: helmfile template | nodefit check - nodes.yaml"),
            );
            return Ok(());
        }
        let opened = match reader.sources.disk.open(path) {
            Ok(opened) => opened,
            Err(_) if is_applied_by_kubectl(path) || sniff::is_named_like_one(path) || sniff::is_ini(path) => {
                let why = Unknown::new("it cannot be opened", None)
                    .remedy("mend its link or its permissions, or put it in .gitignore");
                self.add_unread(reader, path, why);
                return Ok(());
            }
            Err(_) => return Ok(()),
        };
        if opened.is_binary() && !is_applied_by_kubectl(path) {
            return Ok(());
        }
        if reader::is_long_dump(&opened) {
            self.loose.append(reader.dump(opened, part)?);
            return Ok(());
        }
        if opened.is_long() && reader.sources.disk.size(path).is_some_and(|bytes| bytes > limits::FILE_BYTES) {
            let head = String::from_utf8_lossy(opened.head());
            if (is_applied_by_kubectl(path) && reader::may_have_objects(&head))
                || as_inventory(&reader.sources.disk, path, &head).is_some()
            {
                let why = Unknown::new(format!("it is over the limit of {} MiB", limits::FILE_BYTES >> 20), None);
                self.add_unread(reader, path, why.remedy("split it, or save it as a list in JSON"));
            }
            return Ok(());
        }
        // To read each log or bundle of scripts whole would take most of a search.
        if opened.is_long()
            && !may_hold_objects(path)
            && !sniff::stands_alone(path, &String::from_utf8_lossy(opened.head()))
        {
            return Ok(());
        }
        let file = opened.whole()?;
        let may_be_kubernetes =
            may_hold_objects(path) && (reader::may_have_objects(&file.text) || reader::has_a_table(&file.text));
        let may_be_an_installers = installer::has_a_fitting_name(path) && installer::may_be_a_file(&file.text);
        if !may_be_kubernetes && !may_be_an_installers {
            self.inventories.extend(as_inventory(&reader.sources.disk, path, &file.text));
            return Ok(());
        }
        let file = reader.sources.add(file);
        match reader.added_file(file, part)? {
            Some(contents) if contents.installer_files.is_empty() => self.loose.append(contents),
            Some(contents) => {
                self.companions.extend(
                    contents.installer_files.iter().flat_map(|file| &file.companions).map(|it| it.path.clone()),
                );
                self.installs.push(Candidate::of_objects(path, contents));
            }
            None => self.inventories.extend(as_inventory(&reader.sources.disk, path, &reader.sources[file].text)),
        }
        Ok(())
    }

    fn add_unread(&mut self, reader: &Reader, path: &Path, why: Unknown) {
        let stand_in = Unread::File.object(&path.display().to_string(), why);
        self.loose.append(reader.stand_in(stand_in, vec![path.to_owned()]));
    }

    pub fn has_only_host_tables(&self) -> bool {
        !self.loose.host_rows.is_empty() && !self.loose.has_workloads() && self.inventories.is_empty()
    }

    /// `installs` are those of the whole search. The folder's objects join its only inventory, or else its only install.
    pub fn add_to(
        self,
        candidates: &mut Vec<Candidate>,
        installs: &mut [Candidate],
        path: &Path,
        changed: Option<&Changed>,
    ) {
        // StarlingX's tables are for the charts beside and beneath them.
        let is_beneath = |candidate: &Candidate| Path::new(&candidate.names[0]).starts_with(path);
        if self.has_only_host_tables() && candidates.iter().any(is_beneath) {
            for candidate in candidates.iter_mut().filter(|candidate| is_beneath(candidate)) {
                candidate.contents.append(self.loose.clone());
            }
            return;
        }
        let mut found = inventories::grouped(self.inventories, changed);
        if !self.loose.is_empty() {
            let mut loose = Candidate::of_objects(path, self.loose);
            if candidates.iter().any(|other| other.names == loose.names) {
                loose.remark = Some("the files that its kustomization does not list".to_owned());
            }
            let is_here = |file: &InstallerFile| file.extent != Extent::Addition && file.folder() == path;
            let mut here: Vec<_> =
                installs.iter_mut().filter(|it| it.contents.installer_files.iter().any(is_here)).collect();
            match (&mut found[..], &mut here[..]) {
                ([only], _) => only.join(loose),
                ([], [only]) => only.join(loose),
                _ => found.push(loose),
            }
        }
        candidates.extend(found);
    }
}
