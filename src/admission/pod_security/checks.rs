//! The checks of the two levels, in the order and the words of `policy/` in k8s.io/pod-security-admission.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::kube::Field;
use crate::kube::policies::Level;
use crate::model::wording::{agree, joined, listed};
use crate::source::{Span, Text};

const DEFAULT_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];
const UNRESTRICTED_VOLUMES: [&str; 9] = [
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];
/// Each with the minor version from which it is allowed.
const SAFE_SYSCTLS: [(&str, u32); 14] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
    ("net.ipv4.tcp_slow_start_after_idle", 37),
    ("net.ipv4.tcp_notsent_lowat", 37),
];
const SAFE_SELINUX_TYPES: [(&str, u32); 4] =
    [("container_t", 0), ("container_init_t", 0), ("container_kvm_t", 0), ("container_engine_t", 31)];

pub struct Pod<'a> {
    pub annotations: Field<'a>,
    pub spec: Field<'a>,
    /// Init containers first.
    pub containers: Vec<Field<'a>>,
    pub volumes: Vec<Field<'a>>,
    /// The version of the checks.
    pub minor: u32,
}

pub struct Violation {
    pub reason: String,
    pub detail: String,
    pub spans: Vec<Span>,
    pub cure: String,
    /// Whether it is only that a field is missing.
    pub is_a_lack: bool,
}

/// The fields that break one check, and whose they are.
#[derive(Default)]
struct Offences<'a> {
    fields: Vec<Field<'a>>,
    is_of_the_pod: bool,
    containers: IndexSet<Text>,
}

impl Offences<'_> {
    fn found(self) -> Option<Self> {
        (!self.fields.is_empty()).then_some(self)
    }

    /// `pod and containers "a", "b"`.
    fn setters(&self) -> String {
        match (self.is_of_the_pod, self.containers.len()) {
            (true, 0) => "pod".to_owned(),
            (true, _) => format!("pod and {}", named("container", &self.containers)),
            (false, _) => named("container", &self.containers),
        }
    }

    fn uses(&self) -> String {
        format!("{} {}", self.setters(), agree(self.containers.len(), "uses", "use"))
    }

    fn values(&self) -> BTreeSet<Text> {
        self.fields.iter().filter_map(|field| Some(field.value()?.as_key())).collect()
    }

    fn violation(&self, reason: &str, detail: String, cure: &str) -> Violation {
        Violation::at(&self.fields, reason, detail, cure)
    }

    fn lack(&self, reason: &str, detail: String, setting: &str) -> Violation {
        let cure = format!("set `{setting}` in the `securityContext` of {}", self.setters());
        Violation { is_a_lack: true, ..self.violation(reason, detail, &cure) }
    }
}

impl Violation {
    fn at(fields: &[Field], reason: &str, detail: String, cure: &str) -> Self {
        let spans = fields.iter().filter_map(|field| field.span()).collect();
        Self { reason: reason.to_owned(), detail, spans, cure: cure.to_owned(), is_a_lack: false }
    }
}

fn quoted<'a>(names: impl IntoIterator<Item = &'a Text>) -> String {
    joined(names.into_iter().map(|name| format!("\"{name}\"")), ", ")
}

/// `volume "a"`, or `volumes "a", "b"`.
fn named<'a>(noun: &str, names: impl IntoIterator<Item = &'a Text, IntoIter: ExactSizeIterator>) -> String {
    let names = names.into_iter();
    format!("{noun}{} {}", agree(names.len(), "", "s"), quoted(names))
}

fn context(holder: Field) -> Field {
    holder.get("securityContext")
}

fn if_true(field: Field) -> Option<Field> {
    field.flag().then_some(field)
}

fn if_false(field: Field) -> Option<Field> {
    (field.exists() && !field.flag()).then_some(field)
}

/// A field that has some text other than the allowed ones.
fn unless_among<'a>(field: Field<'a>, allowed: &[&str]) -> Option<Field<'a>> {
    field.settled_word().filter(|text| !allowed.contains(&&**text)).map(|_| field)
}

fn unconfined<'a>(holder: Field<'a>, profile: &'a str) -> Option<Field<'a>> {
    unless_among(context(holder).get(profile).get("type"), &["RuntimeDefault", "Localhost"])
}

impl<'a> Pod<'a> {
    pub fn violations(&self, level: Level) -> Vec<Violation> {
        let is_restricted_since = |minor| level == Level::Restricted && self.minor >= minor;
        let is_spared_as_windows = self.minor >= 25 && self.spec.get("os").get("name").is("windows");
        let is_spared_by_its_user_namespace = self.minor >= 35 && if_false(self.spec.get("hostUsers")).is_some();

        // A check of `restricted` takes the place of the milder one on the same field.
        let mut found = Vec::from_iter(self.app_armor());
        if !is_restricted_since(22) {
            found.extend(self.adding_other_than(&DEFAULT_CAPABILITIES, "non-default capabilities"));
        }
        found.extend(self.host_namespaces());
        if !is_restricted_since(0) {
            found.extend(self.host_paths());
        }
        found.extend(self.host_ports());
        if self.minor >= 34 {
            found.extend(self.probed_hosts());
        }
        found.extend(self.privileged());
        if !is_restricted_since(35) && !is_spared_by_its_user_namespace {
            found.extend(self.proc_mount());
        }
        found.extend(self.selinux());
        if self.minor < 19 {
            found.extend(self.seccomp_annotations());
        } else if !is_restricted_since(19) {
            found.extend(self.unconfined_seccomp());
        }
        found.extend(self.sysctls());
        found.extend(self.host_process());
        if level != Level::Restricted {
            return found;
        }

        if self.minor >= 8 && !is_spared_as_windows {
            found.extend(self.privilege_escalation());
        }
        if self.minor >= 22 && !is_spared_as_windows {
            found.extend(self.unrestricted_capabilities());
        }
        if self.minor >= 35 {
            found.extend(self.proc_mount());
        }
        found.extend(self.restricted_volumes());
        if !is_spared_by_its_user_namespace {
            found.extend(self.run_as_non_root());
            if self.minor >= 23 {
                found.extend(self.run_as_root());
            }
        }
        if self.minor >= 19 && !is_spared_as_windows {
            found.extend(self.unconfined_seccomp().or_else(|| self.missing_seccomp()));
        }
        found
    }

    fn in_containers<F: IntoIterator<Item = Field<'a>>>(&self, offending: impl Fn(Field<'a>) -> F) -> Offences<'a> {
        let mut offences = Offences::default();
        for &container in &self.containers {
            for field in offending(container) {
                offences.fields.push(field);
                offences.containers.insert(container.get("name").text().unwrap_or_default());
            }
        }
        offences
    }

    fn in_pod_or_containers<F: IntoIterator<Item = Field<'a>>>(
        &self,
        offending: impl Fn(Field<'a>) -> F,
    ) -> Offences<'a> {
        let mut fields = Vec::from_iter(offending(self.spec));
        let is_of_the_pod = !fields.is_empty();
        let of_containers = self.in_containers(offending);
        fields.extend(of_containers.fields);
        Offences { fields, is_of_the_pod, containers: of_containers.containers }
    }

    /// The containers that have no such setting, while the pod has none for them all. Each is pointed at by its name.
    fn lacking(&self, setting: impl Fn(Field<'a>) -> Field<'a>) -> Option<Offences<'a>> {
        let lacks_it = |holder| !setting(context(holder)).exists();
        self.in_containers(|container| (lacks_it(self.spec) && lacks_it(container)).then(|| container.get("name")))
            .found()
    }

    /// The annotations whose key passes `is_of_it` and whose profile is not confined, and each as `key="value"`.
    fn unconfined_annotations(
        &self,
        is_of_it: impl Fn(&str) -> bool,
        allowed: &[&str],
    ) -> (Vec<Field<'a>>, BTreeSet<Text>) {
        let (mut fields, mut pairs) = (Vec::new(), BTreeSet::new());
        for (key, field) in self.annotations.entries().filter(|(key, _)| is_of_it(key)) {
            if let Some(value) =
                field.settled_word().filter(|it| !allowed.contains(&&**it) && !it.starts_with("localhost/"))
            {
                fields.push(field);
                pairs.insert(format!("{key}=\"{value}\"").into());
            }
        }
        (fields, pairs)
    }

    fn app_armor(&self) -> Option<Violation> {
        const PREFIX: &str = "container.apparmor.security.beta.kubernetes.io/";
        let (annotations, pairs) = self.unconfined_annotations(|key| key.starts_with(PREFIX), &["runtime/default"]);
        // The API server copies a container's annotation into its field.
        let copied = |holder: Field| {
            let name = holder.get("name").text()?;
            annotations.iter().copied().find(|it| it.name().strip_prefix(PREFIX) == Some(&name) && it.is("unconfined"))
        };
        let offences =
            self.in_pod_or_containers(|holder| unconfined(holder, "appArmorProfile").or_else(|| copied(holder)));
        let types =
            BTreeSet::from_iter(offences.values().iter().map(|it| it.replace("unconfined", "Unconfined").into()));
        let mut setters = Vec::new();
        if !offences.fields.is_empty() {
            setters.push(offences.setters());
        }
        if !pairs.is_empty() {
            setters.push(agree(pairs.len(), "annotation", "annotations").to_owned());
        }
        let values = Vec::from_iter(types.into_iter().chain(pairs));
        let reason = agree(values.len(), "forbidden AppArmor profile", "forbidden AppArmor profiles");
        let detail = format!("{} must not set AppArmor profile type to {}", setters.join(" and "), quoted(&values));
        let fields = [offences.fields, annotations].concat();
        (!fields.is_empty()).then(|| Violation::at(&fields, reason, detail, "use the default AppArmor profile"))
    }

    fn adding_other_than(&self, allowed: &[&str], reason: &str) -> Option<Violation> {
        let added = |container| context(container).get("capabilities").get("add").items();
        let offences =
            self.in_containers(|container| added(container).filter_map(|it| unless_among(it, allowed))).found()?;
        let (setters, values) = (offences.setters(), offences.values());
        let detail = format!("{setters} must not include {} in securityContext.capabilities.add", quoted(&values));
        Some(offences.violation(reason, detail, &format!("remove {} from `capabilities.add`", listed(values, 5))))
    }

    fn unrestricted_capabilities(&self) -> Option<Violation> {
        const REASON: &str = "unrestricted capabilities";
        let drops_all = |container| {
            let mut dropped = context(container).get("capabilities").get("drop").items();
            dropped.any(|it| it.settled_word().as_deref() == Some("ALL"))
        };
        let not_dropping =
            self.in_containers(|container| (!drops_all(container)).then(|| container.get("name"))).found();
        let adding = self.adding_other_than(&["NET_BIND_SERVICE"], REASON);
        let Some(offences) = not_dropping else { return adding };
        let detail = format!(r#"{} must set securityContext.capabilities.drop=["ALL"]"#, offences.setters());
        let lack = offences.lack(REASON, detail, "capabilities: {drop: [ALL]}");
        let Some(adding) = adding else { return Some(lack) };
        let detail = format!("{}; {}", lack.detail, adding.detail);
        Some(Violation { detail, cure: format!("{}, and {}", adding.cure, lack.cure), ..adding })
    }

    fn host_namespaces(&self) -> Option<Violation> {
        let fields = Vec::from_iter(
            ["hostNetwork", "hostPID", "hostIPC"].into_iter().filter_map(|key| if_true(self.spec.get(key))),
        );
        let detail = joined(fields.iter().map(|field| format!("{}=true", field.name())), ", ");
        let cure = format!("remove {}", listed(fields.iter().map(|field| format!("`{}`", field.name())), 3));
        (!fields.is_empty()).then(|| Violation::at(&fields, "host namespaces", detail, &cure))
    }

    /// The sources of volumes whose type is forbidden, and those volumes in words.
    fn volumes_of(&self, is_forbidden: impl Fn(&str) -> bool) -> Option<(Vec<Field<'a>>, String)> {
        let (mut sources, mut names) = (Vec::new(), Vec::new());
        for volume in &self.volumes {
            let is_it = |(key, source): &(Text, Field)| {
                &**key != "name" && is_forbidden(key) && source.value().is_some_and(|it| !it.is_null())
            };
            if let Some((_, source)) = volume.entries().find(is_it) {
                sources.push(source);
                names.push(volume.get("name").text().unwrap_or_default());
            }
        }
        (!sources.is_empty()).then(|| (sources, named("volume", &names)))
    }

    fn host_paths(&self) -> Option<Violation> {
        let (sources, volumes) = self.volumes_of(|kind| kind == "hostPath")?;
        Some(Violation::at(
            &sources,
            "hostPath volumes",
            volumes,
            "use a claim or an `emptyDir` in the place of `hostPath`",
        ))
    }

    fn restricted_volumes(&self) -> Option<Violation> {
        let (sources, volumes) = self.volumes_of(|kind| !UNRESTRICTED_VOLUMES.contains(&kind))?;
        let kinds = BTreeSet::from_iter(sources.iter().map(|source| Text::from(source.name())));
        let detail =
            format!("{volumes} {} {}", agree(sources.len(), "uses", "use"), named("restricted volume type", &kinds));
        let cure = format!("use a claim in the place of {}", listed(kinds.iter().map(|kind| format!("`{kind}`")), 3));
        Some(Violation::at(&sources, "restricted volume types", detail, &cure))
    }

    fn host_ports(&self) -> Option<Violation> {
        let if_set = |number: Field<'a>| number.count(0).filter(|&number| number > 0).map(|_| number);
        // On the host's network, a container's port is the host's.
        let is_on_the_host = self.spec.get("hostNetwork").flag();
        let host_port = |port: Field<'a>| {
            if_set(port.get("hostPort")).or_else(|| if_set(port.get("containerPort")).filter(|_| is_on_the_host))
        };
        let offences = self.in_containers(|container| container.get("ports").items().filter_map(host_port)).found()?;
        let ports = offences.values();
        let detail =
            format!("{} {} {}", offences.uses(), agree(ports.len(), "hostPort", "hostPorts"), joined(&ports, ", "));
        Some(offences.violation("hostPort", detail, "reach it through a Service, and not a port of the host"))
    }

    fn probed_hosts(&self) -> Option<Violation> {
        let hosts = |container: Field<'a>| {
            let probes = ["livenessProbe", "readinessProbe", "startupProbe"].map(|key| container.get(key));
            let hooks = ["postStart", "preStop"].map(|key| container.get("lifecycle").get(key));
            let actions = probes.into_iter().chain(hooks).flat_map(|it| [it.get("httpGet"), it.get("tcpSocket")]);
            actions.filter_map(|action| unless_among(action.get("host"), &[]))
        };
        let mut offences = self.in_containers(hosts).found()?;
        offences.containers.sort();
        let detail = format!("{} {}", offences.uses(), named("probe or lifecycle host", &offences.values()));
        Some(offences.violation("probe or lifecycle host", detail, "remove `host` from its probes and hooks"))
    }

    fn privileged(&self) -> Option<Violation> {
        let offences = self.in_containers(|container| if_true(context(container).get("privileged"))).found()?;
        let detail = format!("{} must not set securityContext.privileged=true", offences.setters());
        Some(offences.violation("privileged", detail, "remove `privileged`"))
    }

    fn proc_mount(&self) -> Option<Violation> {
        let offences =
            self.in_containers(|container| unless_among(context(container).get("procMount"), &["Default"])).found()?;
        let detail =
            format!("{} must not set securityContext.procMount to {}", offences.setters(), quoted(&offences.values()));
        Some(offences.violation("procMount", detail, "remove `procMount`"))
    }

    fn allowed_by_now(&self, table: &[(&'static str, u32)]) -> Vec<&'static str> {
        table.iter().filter(|(_, since)| *since <= self.minor).map(|(name, _)| *name).collect()
    }

    fn selinux(&self) -> Option<Violation> {
        let types = self.allowed_by_now(&SAFE_SELINUX_TYPES);
        let forbidden = |holder| {
            let options = context(holder).get("seLinuxOptions");
            let fields = [
                unless_among(options.get("type"), &types),
                unless_among(options.get("user"), &[]),
                unless_among(options.get("role"), &[]),
            ];
            fields.into_iter().flatten()
        };
        let offences = self.in_pod_or_containers(forbidden).found()?;
        let with_key = |key| offences.fields.iter().filter(move |field| field.name() == key);
        let types = BTreeSet::from_iter(with_key("type").filter_map(|field| field.text()));
        let mut faults = Vec::from_iter((!types.is_empty()).then(|| named("type", &types)));
        for key in ["user", "role"].into_iter().filter(|key| with_key(key).next().is_some()) {
            faults.push(format!("{key} may not be set"));
        }
        let detail =
            format!("{} set forbidden securityContext.seLinuxOptions: {}", offences.setters(), faults.join("; "));
        Some(offences.violation("seLinuxOptions", detail, "remove these `seLinuxOptions`"))
    }

    fn seccomp_annotations(&self) -> Option<Violation> {
        let is_of_it = |key: &str| match key.strip_prefix("container.seccomp.security.alpha.kubernetes.io/") {
            Some(name) => self.containers.iter().any(|container| container.get("name").is(name)),
            None => key == "seccomp.security.alpha.kubernetes.io/pod",
        };
        let (fields, pairs) = self.unconfined_annotations(is_of_it, &["runtime/default", "docker/default"]);
        let detail = format!("forbidden {} {}", agree(pairs.len(), "annotation", "annotations"), joined(&pairs, ", "));
        (!fields.is_empty())
            .then(|| Violation::at(&fields, "seccompProfile", detail, "use the seccomp profile runtime/default"))
    }

    fn unconfined_seccomp(&self) -> Option<Violation> {
        let offences = self.in_pod_or_containers(|holder| unconfined(holder, "seccompProfile")).found()?;
        let (setters, values) = (offences.setters(), quoted(&offences.values()));
        let detail = format!("{setters} must not set securityContext.seccompProfile.type to {values}");
        Some(offences.violation("seccompProfile", detail, "make the seccomp profile's type RuntimeDefault"))
    }

    fn missing_seccomp(&self) -> Option<Violation> {
        let offences = self.lacking(|context| context.get("seccompProfile"))?;
        let detail = format!(
            r#"pod or {} must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost""#,
            offences.setters()
        );
        Some(offences.lack("seccompProfile", detail, "seccompProfile: {type: RuntimeDefault}"))
    }

    fn sysctls(&self) -> Option<Violation> {
        let (safe, all) = (self.allowed_by_now(&SAFE_SYSCTLS), context(self.spec).get("sysctls").items());
        let fields = Vec::from_iter(all.filter_map(|sysctl| unless_among(sysctl.get("name"), &safe)));
        let names = joined(fields.iter().filter_map(|field| field.text()), ", ");
        (!fields.is_empty()).then(|| Violation::at(&fields, "forbidden sysctls", names, "remove these `sysctls`"))
    }

    fn host_process(&self) -> Option<Violation> {
        let offences = self
            .in_pod_or_containers(|holder| if_true(context(holder).get("windowsOptions").get("hostProcess")))
            .found()?;
        let detail = format!("{} must not set securityContext.windowsOptions.hostProcess=true", offences.setters());
        Some(offences.violation("hostProcess", detail, "remove `hostProcess`"))
    }

    fn privilege_escalation(&self) -> Option<Violation> {
        let setting = |container| context(container).get("allowPrivilegeEscalation");
        let offences = self
            .in_containers(|container| {
                if_false(setting(container)).is_none().then(|| setting(container).or(container.get("name")))
            })
            .found()?;
        let detail = format!("{} must set securityContext.allowPrivilegeEscalation=false", offences.setters());
        let lack = offences.lack("allowPrivilegeEscalation != false", detail, "allowPrivilegeEscalation: false");
        let is_asked_for = self.containers.iter().any(|&container| setting(container).flag());
        Some(Violation { is_a_lack: !is_asked_for, ..lack })
    }

    fn run_as_non_root(&self) -> Option<Violation> {
        const REASON: &str = "runAsNonRoot != true";
        if let Some(offences) =
            self.in_pod_or_containers(|holder| if_false(context(holder).get("runAsNonRoot"))).found()
        {
            let detail = format!("{} must not set securityContext.runAsNonRoot=false", offences.setters());
            return Some(offences.violation(REASON, detail, "set `runAsNonRoot` to true"));
        }
        let offences = self.lacking(|context| context.get("runAsNonRoot"))?;
        let detail = format!("pod or {} must set securityContext.runAsNonRoot=true", offences.setters());
        Some(offences.lack(REASON, detail, "runAsNonRoot: true"))
    }

    fn run_as_root(&self) -> Option<Violation> {
        let if_root = |user: Field<'a>| (user.integer(0..=i64::MAX) == Some(0)).then_some(user);
        let offences = self.in_pod_or_containers(|holder| if_root(context(holder).get("runAsUser"))).found()?;
        let detail = format!("{} must not set runAsUser=0", offences.setters());
        Some(offences.violation("runAsUser=0", detail, "set `runAsUser` to a user other than 0"))
    }
}
