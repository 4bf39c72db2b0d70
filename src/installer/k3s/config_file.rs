//! The `config.yaml` of one k3s or RKE2 machine, with its drop-ins.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use foldhash::HashSet;

use super::{Distribution, Host, Release, role_name};
use crate::installer::files::{self, Extent, Format, InstallerFile, text_at};
use crate::installer::flags::Flags;
use crate::installer::machine::Machine;
use crate::installer::{Context, Plan};
use crate::model::NodeCures;
use crate::source::{Disk, Failure, Phrase, Sources, Value};

/// How the keys begin that only a server has.
const OF_SERVERS: [&str; 19] = [
    "tls-san",
    "cluster-init",
    "cluster-cidr",
    "service-cidr",
    "write-kubeconfig",
    "kube-apiserver-arg",
    "kube-controller-manager-arg",
    "kube-scheduler-arg",
    "flannel-backend",
    "etcd-",
    "datastore-",
    "disable-cloud-controller",
    "disable-controller-manager",
    "disable-etcd",
    "disable-kube-proxy",
    "disable-network-policy",
    "disable-scheduler",
    "cni",
    "ingress-controller",
];
/// The keys that show a file to be of k3s or RKE2, with its name or with another of its keys.
static TELLING_KEYS: [&str; 9] = [
    "node-label",
    "node-taint",
    "tls-san",
    "cluster-init",
    "write-kubeconfig-mode",
    "kubelet-arg",
    "kube-apiserver-arg",
    "flannel-backend",
    "disable-cloud-controller",
];
/// Keys that other files have too, and that need further evidence, such as the path's name.
const USUAL_KEYS: [&str; 7] = ["server", "token", "token-file", "node-name", "node-ip", "disable", "cni"];

const CURES: NodeCures = NodeCures { label_home: "a machine's `node-label`", untaint: None };

pub struct ConfigFile;

fn is_of_servers(key: &str) -> bool {
    matches!(key, "disable" | "disable-apiserver") || OF_SERVERS.iter().any(|start| key.starts_with(start))
}

/// The main file, if this is one of its drop-ins.
fn main_of(path: &Path) -> Option<PathBuf> {
    let folder = path.parent()?;
    Some(folder.with_file_name(folder.file_name()?.to_str()?.strip_suffix(".d").filter(|name| name.contains(".y"))?))
}

/// What the nearest folder, or the file itself, is named after.
fn named_after(path: &Path) -> Option<Distribution> {
    path.iter().rev().take(3).find_map(|name| match name.to_string_lossy().to_lowercase() {
        name if name.contains("rke2") => Some(Distribution::Rke2),
        name if name.contains("k3s") => Some(Distribution::K3s),
        _ => None,
    })
}

impl Format for ConfigFile {
    fn installer(&self) -> &'static str {
        "k3s or RKE2"
    }

    fn signs(&self) -> &'static [&'static [&'static str]] {
        static SIGNS: LazyLock<Vec<&[&str]>> = LazyLock::new(|| TELLING_KEYS.chunks(1).collect());
        &SIGNS
    }

    fn hints(&self) -> &'static [&'static str] {
        &USUAL_KEYS
    }

    fn is_its(&self, path: &Path, document: &Value) -> bool {
        let Some(map) = document.as_map() else { return false };
        let is_a_flag =
            |key: &str| key.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || b"-+".contains(&it));
        let is_flat = map
            .entries()
            .all(|it| it.key.as_str() == Some("sops") || (is_a_flag(&it.key.as_key()) && it.value.as_map().is_none()));
        let keys: Vec<_> =
            map.entries().filter_map(|entry| entry.key.as_str()).map(|key| key.trim_end_matches('+')).collect();
        let has = |wanted: &[&str]| keys.iter().any(|key| wanted.contains(key));
        let known =
            keys.iter().filter(|key| TELLING_KEYS.contains(key) || USUAL_KEYS.contains(key) || is_of_servers(key));

        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_a_main_file = main_of(path).is_some() || name == "config.yaml";
        let is_named_so = is_a_main_file
            || named_after(path).is_some()
            || ["config", "server", "agent"].iter().any(|word| name.contains(word));
        let is_its_server = |url: &str| url.contains(":9345") || url.contains(":6443") || named_after(path).is_some();
        let joins = has(&["token", "token-file"]) && text_at(document, &["server"]).is_some_and(is_its_server);
        let is_in_its_place = named_after(path).is_some() && is_a_main_file && known.clone().count() * 2 > keys.len();
        is_flat && (joins || is_in_its_place || (has(&TELLING_KEYS) && (is_named_so || known.count() > 1)))
    }

    fn may_be_for_a_machine(&self, words: &HashSet<&str>, _: &str) -> bool {
        let has = |keys: &[&str]| keys.iter().any(|key| words.contains(key));
        has(&TELLING_KEYS) || has(&["node-name", "node-ip"]) || (has(&["server"]) && has(&["token", "token-file"]))
    }

    fn companions(&self, disk: &Disk, file: &InstallerFile) -> Vec<PathBuf> {
        let main = main_of(&file.path).unwrap_or(file.path.clone());
        let folder = main.with_added_extension("d");
        let mut paths: Vec<_> = disk.names_in(&folder).iter().map(|name| folder.join(name)).collect();
        paths.retain(|path| path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml"));
        paths.push(main);
        paths.retain(|path| *path != file.path && disk.is_file(path));
        paths
    }

    fn extent(&self, sources: &Sources, file: &InstallerFile) -> Extent {
        if flags(sources, file).0.has("server") { Extent::Joiner } else { Extent::FirstMachine }
    }

    fn plan(&self, files: &[&InstallerFile], context: &Context) -> Result<Plan, Failure> {
        let mut hosts = Vec::new();
        let mut distribution = None;
        let mut may_serve_many = false;
        for file in files {
            let (flags, replaced) = flags(context.sources, file);
            let has_a_servers_key = flags.list.iter().any(|flag| is_of_servers(&flag.name));
            let is_server = file.extent == Extent::FirstMachine || has_a_servers_key;
            let stand_in = main_of(&file.path).unwrap_or(file.path.clone()).display().to_string();
            let mut machine = Machine::new(context.sources, &stand_in, role_name(is_server), file.start());
            machine.lose_terms(&replaced, "a drop-in replaces this list; with `node-label+` it would add to it");
            distribution = distribution.or(shown_by(&flags)).or(named_after(&file.path));
            may_serve_many |=
                file.extent == Extent::Joiner && flags.last("node-name").is_none_or(|it| it.known().is_err());
            hosts.push(Host { machine, is_server, flags });
        }
        let release = Release { distribution: distribution.unwrap_or(Distribution::K3s), minor: None };
        let (mut plan, add_ons) = release.plan(None, &CURES, hosts);
        add_ons.add_to(&mut plan, context);
        files::allow_for_other_machines(&mut plan, files, context, may_serve_many);
        Ok(plan)
    }
}

/// The flags of the main file, and then of each drop-in by its name. Also the terms of `node-label` that a later file
/// replaces.
fn flags(sources: &Sources, file: &InstallerFile) -> (Flags, Vec<Phrase>) {
    let mut parts: Vec<_> = file.companions.iter().map(|it| (&it.path, it.documents.as_ref())).collect();
    parts.push((&file.path, Ok(&file.documents)));
    parts.sort_by_key(|(path, _)| (main_of(path).is_some(), *path));

    let (mut flags, mut replaced) = (Flags::default(), Vec::new());
    for (_, documents) in parts {
        let settings = match documents.map(|documents| documents.first()) {
            Ok(Some(settings)) => settings,
            Ok(None) => continue,
            Err(why) => {
                flags.more = Some(why.clone());
                continue;
            }
        };
        if settings.get("node-label").is_some() {
            replaced.extend(flags.items("node-label"));
        }
        flags.list.retain(|flag| settings.get(&flag.name).is_none());
        let mut own = Flags::of_mapping(sources, settings);
        for flag in &mut own.list {
            flag.name = flag.name.trim_end_matches('+').to_owned();
        }
        flags.append(own);
    }
    (flags, replaced)
}

/// Whether a machine's flags are for k3s or for RKE2, if they show it.
fn shown_by(flags: &Flags) -> Option<Distribution> {
    let disables = |start: &str| flags.items("disable").iter().any(|part| part.raw().starts_with(start));
    let joins_on = |port: &str| flags.last("server").is_some_and(|address| address.raw().contains(port));
    if joins_on(":9345") || flags.has("cni") || flags.has("ingress-controller") || disables("rke2-") {
        Some(Distribution::Rke2)
    } else if flags.has("flannel-backend") || disables("traefik") || disables("servicelb") {
        Some(Distribution::K3s)
    } else {
        None
    }
}
