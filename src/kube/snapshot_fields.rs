//! The fields of each kind that placement reads. A snapshot keeps these alone, and two pods that agree in them are alike.

use std::borrow::Cow;
use std::fmt;

use Keep::{All, Keys, Name, NodeName, Only, Own};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::node::is_autoscalers;

/// What to keep of a value, or of each item of a list.
pub enum Keep {
    All,
    Only(&'static [(&'static str, Keep)]),
    Keys(fn(&str) -> bool),
    /// These three are kept too, but differ among pods that are alike.
    Own(&'static Keep),
    Name,
    NodeName,
}

const fn object(spec: Keep, status: Keep) -> [(&'static str, Keep); 3] {
    [("metadata", METADATA), ("spec", spec), ("status", status)]
}

const OWNERS: Keep = Only(&[("kind", All), ("name", All), ("controller", All)]);
const METADATA: Keep = Only(&[
    ("name", Name),
    ("namespace", All),
    ("uid", Own(&All)),
    ("labels", All),
    ("annotations", Keys(bears_on_placement)),
    ("ownerReferences", OWNERS),
    ("deletionTimestamp", All),
]);
const IDENTITY: (&str, Keep) =
    ("metadata", Only(&[("name", All), ("namespace", All), ("uid", All), ("ownerReferences", OWNERS)]));
const NOTHING: Keep = Only(&[]);
const PHASE: Keep = Only(&[("phase", All)]);
const CONDITIONS: Keep = Only(&[("type", All), ("status", All), ("reason", All)]);

fn bears_on_placement(annotation: &str) -> bool {
    const KEYS: [&str; 5] = [
        "openshift.io/node-selector",
        "scheduler.alpha.kubernetes.io/node-selector",
        "storageclass.kubernetes.io/is-default-class",
        "storageclass.beta.kubernetes.io/is-default-class",
        "volume.beta.kubernetes.io/storage-class",
    ];
    KEYS.contains(&annotation)
}

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const NODE_TERMS: Keep = Only(&[("nodeSelectorTerms", Only(&[("matchExpressions", All), ("matchFields", Own(&All))]))]);
const CONTAINERS: Keep = Only(&[
    ("name", All),
    ("resources", Only(&[("requests", All), ("limits", All)])),
    ("ports", Only(&[("containerPort", All), ("hostPort", All), ("hostIP", All), ("protocol", All)])),
    ("restartPolicy", All),
]);
const CLAIM_SPEC: Keep = Only(&[
    ("accessModes", All),
    ("resources", Only(&[("requests", All)])),
    ("selector", All),
    ("storageClassName", All),
    ("volumeMode", All),
    ("volumeName", All),
]);
const DISK: Keep =
    Only(&[("pdName", All), ("volumeID", All), ("iqn", All), ("image", All), ("pool", All), ("readOnly", All)]);
const POD_SPEC: Keep = Only(&[
    ("nodeName", NodeName),
    ("nodeSelector", All),
    (
        "affinity",
        Only(&[
            ("nodeAffinity", Only(&[(REQUIRED, NODE_TERMS)])),
            ("podAffinity", Only(&[(REQUIRED, All)])),
            ("podAntiAffinity", Only(&[(REQUIRED, All)])),
        ]),
    ),
    ("tolerations", All),
    ("topologySpreadConstraints", All),
    ("initContainers", CONTAINERS),
    ("containers", CONTAINERS),
    ("resources", Only(&[("requests", All), ("limits", All)])),
    ("overhead", All),
    ("hostNetwork", All),
    ("priority", All),
    ("priorityClassName", All),
    ("preemptionPolicy", All),
    ("schedulerName", All),
    ("schedulingGates", All),
    ("resourceClaims", Only(&[("name", All)])),
    (
        "volumes",
        Only(&[
            ("name", Own(&All)),
            ("persistentVolumeClaim", Only(&[("claimName", All)])),
            ("ephemeral", Only(&[("volumeClaimTemplate", Only(&[("spec", CLAIM_SPEC)]))])),
            ("gcePersistentDisk", DISK),
            ("awsElasticBlockStore", DISK),
            ("iscsi", DISK),
            ("rbd", DISK),
        ]),
    ),
]);
const WAITING: Keep = Own(&Only(&[("state", Only(&[("waiting", Only(&[("reason", All)]))]))]));
const POD_STATUS: Keep = Only(&[
    ("phase", All),
    ("conditions", Own(&CONDITIONS)),
    ("initContainerStatuses", WAITING),
    ("containerStatuses", WAITING),
]);

pub const POD: Keep = Only(&[("kind", All), ("metadata", METADATA), ("spec", POD_SPEC), ("status", POD_STATUS)]);
pub const OWNER: Keep = Only(&[IDENTITY]);
pub const NODE: Keep = Only(&[
    ("metadata", Only(&[("name", All), ("uid", All), ("labels", All), ("annotations", Keys(is_autoscalers))])),
    ("spec", Only(&[("unschedulable", All), ("taints", Only(&[("key", All), ("value", All), ("effect", All)]))])),
    (
        "status",
        Only(&[
            ("allocatable", All),
            ("conditions", CONDITIONS),
            ("addresses", All),
            ("nodeInfo", Only(&[("kubeletVersion", All)])),
        ]),
    ),
]);
pub const NAMESPACE: Keep = Only(&object(NOTHING, NOTHING));
pub const CLAIM: Keep = Only(&object(CLAIM_SPEC, PHASE));
pub const VOLUME: Keep = Only(&object(
    Only(&[
        ("accessModes", All),
        ("capacity", All),
        ("claimRef", Only(&[("name", All), ("namespace", All), ("uid", All)])),
        ("csi", Only(&[("driver", All)])),
        ("nodeAffinity", All),
        ("storageClassName", All),
        ("volumeMode", All),
    ]),
    PHASE,
));
pub const STORAGE_CLASS: Keep = Only(&[
    (
        "metadata",
        Only(&[("name", All), ("uid", All), ("creationTimestamp", All), ("annotations", Keys(bears_on_placement))]),
    ),
    ("provisioner", All),
    ("volumeBindingMode", All),
    ("allowedTopologies", All),
]);
pub const CSI_DRIVER: Keep = Only(&[IDENTITY, ("spec", Only(&[("storageCapacity", All)]))]);
pub const CSI_NODE: Keep =
    Only(&[IDENTITY, ("spec", Only(&[("drivers", Only(&[("name", All), ("allocatable", All)]))]))]);
pub const CAPACITY: Keep =
    Only(&[IDENTITY, ("storageClassName", All), ("nodeTopology", All), ("capacity", All), ("maximumVolumeSize", All)]);
pub const RUNTIME_CLASS: Keep = Only(&[IDENTITY, ("scheduling", All), ("overhead", All)]);
pub const PRIORITY_CLASS: Keep = Only(&[IDENTITY, ("value", All), ("globalDefault", All), ("preemptionPolicy", All)]);
pub const LIMIT_RANGE: Keep = Only(&[IDENTITY, ("spec", All)]);

/// What is kept of one object.
#[derive(Default)]
pub struct Kept<'a> {
    /// JSON. Without `with_own`, it is only good for comparing.
    pub text: String,
    /// Still as JSON strings.
    pub name: Option<&'a str>,
    pub node_name: Option<&'a str>,
    with_own: bool,
}

impl Keep {
    pub fn of(&'static self, object: &str) -> serde_json::Result<serde_json::Value> {
        let mut kept = Kept { with_own: true, ..Kept::default() };
        Pruner { keep: self, kept: &mut kept }.deserialize(&mut serde_json::Deserializer::from_str(object))?;
        serde_json::from_str(&kept.text)
    }
}

/// Any object, read as a pod: what it has in common with pods like it.
impl<'a> Deserialize<'a> for Kept<'a> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        let mut kept = Self { text: String::with_capacity(2048), ..Self::default() };
        Pruner { keep: &POD, kept: &mut kept }.deserialize(input).map(|()| kept)
    }
}

struct Pruner<'a, 'b> {
    keep: &'static Keep,
    kept: &'b mut Kept<'a>,
}

impl Pruner<'_, '_> {
    fn close(self, bracket: char) {
        let text = &mut self.kept.text;
        text.truncate(text.trim_end_matches(',').len());
        text.push(bracket);
    }
}

impl<'a> DeserializeSeed<'a> for Pruner<'a, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, input: D) -> Result<(), D::Error> {
        match self.keep {
            Only(_) | Keys(_) => return input.deserialize_any(self),
            Own(keep) if self.kept.with_own => return Pruner { keep, ..self }.deserialize(input),
            Own(_) => return IgnoredAny::deserialize(input).map(drop),
            All | Name | NodeName => {}
        }
        let written = <&RawValue>::deserialize(input)?.get();
        match self.keep {
            Name if !self.kept.with_own => self.kept.name = Some(written),
            NodeName if !self.kept.with_own => self.kept.node_name = Some(written),
            _ => self.kept.text.push_str(written),
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Visitor<'a> for Pruner<'a, '_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object or a list")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.kept.text.push_str("null");
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        self.kept.text.push('[');
        while items.next_element_seed(Pruner { keep: self.keep, kept: self.kept })?.is_some() {
            self.kept.text.push(',');
        }
        self.close(']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<(), A::Error> {
        self.kept.text.push('{');
        while let Some(Key(key)) = members.next_key()? {
            let keep = match self.keep {
                Only(fields) => fields.iter().find(|(name, _)| *name == key).map(|(_, keep)| keep),
                Keys(is_kept) => is_kept(&key).then_some(&All),
                _ => None,
            };
            let Some(keep) = keep else {
                members.next_value::<IgnoredAny>()?;
                continue;
            };
            // No key that is kept needs an escape: the API server allows none in an annotation's.
            self.kept.text.extend(["\"", &key, "\":"]);
            members.next_value_seed(Pruner { keep, kept: self.kept })?;
            self.kept.text.push(',');
        }
        self.close('}');
        Ok(())
    }
}
