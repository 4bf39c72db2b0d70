//! The fields of each kind that placement reads. A snapshot keeps these alone, and two pods that agree in them are alike.

use Keep::{All, And, Keys, Name, NodeName, Only, PerPod};

use super::node::is_autoscaler_key;
use super::storage::SELECTED_NODE;
use super::template::REQUIRED;

/// What to keep of a value, or of each item of a list.
pub enum Keep {
    All,
    Only(&'static [(&'static str, Keep)]),
    Keys(fn(&str) -> bool),
    /// These fields, and for any other key what the second keeps.
    And(&'static [(&'static str, Keep)], &'static Keep),
    /// Kept in a snapshot, but left out when pods are compared, since it differs among pods that are alike.
    PerPod(&'static Keep),
    /// As `PerPod`, and handed to whoever compares.
    Name,
    /// As `Name`.
    NodeName,
}

impl Keep {
    pub fn field(&'static self, key: &str) -> Option<&'static Self> {
        let among =
            |fields: &'static [(&str, Self)]| fields.iter().find(|(name, _)| *name == key).map(|(_, keep)| keep);
        match self {
            Only(fields) => among(fields),
            And(fields, others) => among(fields).or_else(|| others.field(key)),
            Keys(is_kept) if is_kept(key) => Some(&All),
            _ => None,
        }
    }
}

const fn object(spec: Keep, status: Keep) -> [(&'static str, Keep); 3] {
    [("metadata", METADATA), ("spec", spec), ("status", status)]
}

const OWNERS: Keep = Only(&[("kind", All), ("name", All), ("controller", All)]);
const METADATA: Keep = Only(&[
    ("name", Name),
    ("namespace", All),
    ("uid", PerPod(&All)),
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

pub fn bears_on_placement(annotation: &str) -> bool {
    const KEYS: [&str; 6] = [
        "openshift.io/node-selector",
        "scheduler.alpha.kubernetes.io/node-selector",
        "storageclass.kubernetes.io/is-default-class",
        "storageclass.beta.kubernetes.io/is-default-class",
        "volume.beta.kubernetes.io/storage-class",
        SELECTED_NODE,
    ];
    KEYS.contains(&annotation)
        || [".apparmor.security.beta.", "seccomp.security.alpha."].iter().any(|it| annotation.contains(it))
}

const NODE_TERMS: Keep =
    Only(&[("nodeSelectorTerms", Only(&[("matchExpressions", All), ("matchFields", PerPod(&All))]))]);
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
    ("volumeAttributesClassName", All),
    ("volumeMode", All),
    ("volumeName", All),
]);
const DISK: Keep = Only(&[
    ("pdName", All),
    ("volumeID", All),
    ("iqn", All),
    ("image", All),
    ("pool", All),
    ("monitors", All),
    ("readOnly", All),
]);
const VOLUMES: Keep = Only(&[
    ("name", PerPod(&All)),
    ("persistentVolumeClaim", Only(&[("claimName", All)])),
    ("ephemeral", Only(&[("volumeClaimTemplate", Only(&[("spec", CLAIM_SPEC)]))])),
    ("gcePersistentDisk", DISK),
    ("awsElasticBlockStore", DISK),
    ("iscsi", DISK),
    ("rbd", DISK),
]);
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
    ("activeDeadlineSeconds", All),
    ("volumes", VOLUMES),
]);
const CONTAINER_STATUSES: Keep = Only(&[
    ("name", All),
    ("allocatedResources", All),
    ("resources", Only(&[("requests", All)])),
    ("state", PerPod(&Only(&[("waiting", Only(&[("reason", All)]))]))),
]);
const POD_STATUS: Keep = Only(&[
    ("phase", All),
    ("conditions", PerPod(&CONDITIONS)),
    ("initContainerStatuses", CONTAINER_STATUSES),
    ("containerStatuses", CONTAINER_STATUSES),
]);

const SECURITY_CONTEXT: Keep =
    And(&[("windowsOptions", Only(&[("hostProcess", All)])), ("sysctls", Only(&[("name", All)]))], &Keys(|_| true));
const PROBE: Keep = Only(&[("httpGet", Only(&[("host", All)])), ("tcpSocket", Only(&[("host", All)]))]);
const CONTAINERS_TO_ADMIT: Keep = And(
    &[
        ("securityContext", SECURITY_CONTEXT),
        ("livenessProbe", PROBE),
        ("readinessProbe", PROBE),
        ("startupProbe", PROBE),
        ("lifecycle", Only(&[("postStart", PROBE), ("preStop", PROBE)])),
    ],
    &CONTAINERS,
);
/// A pod that has yet to be admitted.
const SPEC_TO_ADMIT: Keep = And(
    &[
        ("initContainers", CONTAINERS_TO_ADMIT),
        ("containers", CONTAINERS_TO_ADMIT),
        ("affinity", All),
        ("securityContext", SECURITY_CONTEXT),
        ("hostPID", All),
        ("hostIPC", All),
        ("hostUsers", All),
        ("os", All),
        ("runtimeClassName", All),
        (
            "volumes",
            And(
                &[
                    ("hostPath", NOTHING),
                    ("nfs", NOTHING),
                    ("cephfs", NOTHING),
                    ("flexVolume", NOTHING),
                    ("azureFile", NOTHING),
                    ("azureDisk", NOTHING),
                ],
                &VOLUMES,
            ),
        ),
    ],
    &POD_SPEC,
);

/// What tells whether a controller lacks pods. It is not kept.
pub const PROGRESS: Keep = Only(&[
    ("metadata", METADATA),
    ("spec", Only(&[("replicas", All), ("parallelism", All), ("completions", All)])),
    ("status", All),
]);
/// A controller that lacks pods.
pub const STALLED: Keep = Only(&[
    IDENTITY,
    (
        "spec",
        Only(&[
            ("replicas", All),
            ("parallelism", All),
            ("completions", All),
            ("ordinals", All),
            ("podManagementPolicy", All),
            ("strategy", All),
            ("template", Only(&[("metadata", METADATA), ("spec", SPEC_TO_ADMIT)])),
            ("volumeClaimTemplates", Only(&[("metadata", METADATA), ("spec", CLAIM_SPEC)])),
        ]),
    ),
    ("status", Only(&[("succeeded", All)])),
]);
pub const POD: Keep = Only(&[("kind", All), ("metadata", METADATA), ("spec", POD_SPEC), ("status", POD_STATUS)]);
pub const OWNER: Keep = Only(&[IDENTITY]);
pub const JOB: Keep = Only(&[
    IDENTITY,
    (
        "spec",
        Only(&[
            ("backoffLimit", All),
            ("backoffLimitPerIndex", All),
            ("maxFailedIndexes", All),
            ("podFailurePolicy", NOTHING),
            ("podReplacementPolicy", All),
        ]),
    ),
    ("status", Only(&[("failed", All)])),
]);
pub const NODE: Keep = Only(&[
    ("metadata", Only(&[("name", All), ("uid", All), ("labels", All), ("annotations", Keys(is_autoscaler_key))])),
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
        ("volumeAttributesClassName", All),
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
pub const QUOTA: Keep = Only(&[IDENTITY, ("spec", All), ("status", Only(&[("used", All)]))]);
pub const AUTOSCALER: Keep =
    Only(&[IDENTITY, ("spec", Only(&[("scaleTargetRef", All), ("minReplicas", All), ("maxReplicas", All)]))]);
pub const BUDGET: Keep = Only(&[IDENTITY, ("spec", All)]);
