//! The fields of Kubernetes' own kinds that a check reads. Any other may hold a secret.
//!
//! These are more than a snapshot keeps, since a chart's objects have yet to be validated and admitted.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use super::values;
use crate::kube::snapshot_fields::bears_on_placement;
use crate::source::{Data, Map, Value, list};

/// The fields that are read only in part.
const PARENTS: &str = "metadata spec template jobTemplate strategy updateStrategy rollingUpdate rollingParams \
    containers initContainers livenessProbe readinessProbe startupProbe lifecycle postStart preStop httpGet tcpSocket \
    securityContext windowsOptions sysctls \
    volumes ephemeral volumeClaimTemplate volumeClaimTemplates csi gcePersistentDisk awsElasticBlockStore iscsi rbd";

/// The fields that are kept whole, at an object's top or under one of the parents.
const READ: [&str; 8] = [
    // Of any object.
    "apiVersion kind name generateName namespace labels uid resourceVersion ownerReferences creationTimestamp \
    deletionTimestamp status",
    // Of a controller.
    "replicas selector manualSelector type maxSurge maxUnavailable podManagementPolicy ordinals suspend parallelism \
    completions completionMode backoffLimit backoffLimitPerIndex maxFailedIndexes podFailurePolicy podReplacementPolicy",
    // Of a pod and its containers.
    "nodeName nodeSelector affinity tolerations topologySpreadConstraints priority priorityClassName preemptionPolicy \
    runtimeClassName schedulerName schedulingGates resourceClaims overhead restartPolicy activeDeadlineSeconds os \
    image resources ports hostNetwork",
    // For Pod Security. A finding about a `hostPath` is traced to the values by its path.
    "hostPID hostIPC hostUsers hostProcess host privileged allowPrivilegeEscalation capabilities procMount runAsUser \
    runAsNonRoot appArmorProfile seccompProfile seLinuxOptions hostPath",
    // Of volumes and claims.
    "persistentVolumeClaim pdName volumeID iqn pool monitors readOnly driver accessModes capacity claimRef nodeAffinity \
    storageClassName volumeAttributesClassName volumeMode volumeName",
    // Of storage classes and CSI drivers.
    "provisioner volumeBindingMode allowedTopologies storageCapacity drivers nodeTopology maximumVolumeSize",
    // Of autoscalers, budgets, quotas and LimitRanges.
    "scaleTargetRef minReplicas maxReplicas minReplicaCount maxReplicaCount minAvailable hard scopes scopeSelector limits",
    // Of nodes, Services, RuntimeClasses and PriorityClasses.
    "taints unschedulable loadBalancerClass scheduling value globalDefault",
];

static PARENT_KEYS: LazyLock<HashSet<&str>> = LazyLock::new(|| PARENTS.split_whitespace().collect());
static READ_KEYS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| READ.iter().flat_map(|it| it.split_whitespace()).collect());

/// A copy in which any other field has only its key and its type, since those tell a volume's source or a misspelling.
pub fn only(value: &Value) -> Value {
    let Some(fields) = value.as_map() else { return value.map_parts(&mut only) };
    let mut kept = Map::default();
    for field in fields.entries() {
        let part = match &*field.key.as_key() {
            "annotations" => read_annotations(&field.value),
            key if READ_KEYS.contains(key) => field.value.clone(),
            key if PARENT_KEYS.contains(key) => only(&field.value),
            _ => emptied(&field.value),
        };
        kept.put(field.key.clone(), part);
    }
    value.with(Data::Map(Arc::new(kept)))
}

fn emptied(value: &Value) -> Value {
    match value.data {
        Data::Null | Data::Bool(_) => value.clone(),
        Data::Int(_) | Data::Float(_) => value.with(Data::Int(0)),
        Data::Map(_) => values::none(),
        Data::List(_) => list([]),
        _ => Value::text("", None),
    }
}

fn read_annotations(annotations: &Value) -> Value {
    const BEGINNINGS: [&str; 6] = [
        "helm.sh/hook",
        "argocd.argoproj.io/hook",
        "argocd.argoproj.io/sync-wave",
        "svccontroller.k3s.cattle.io/",
        "autoscaling.keda.sh/paused",
        "kustomize.toolkit.fluxcd.io/",
    ];
    let mut kept = annotations.clone();
    for key in annotations.entries().map(|entry| entry.key.as_key()) {
        if !bears_on_placement(&key) && !BEGINNINGS.iter().any(|beginning| key.starts_with(beginning)) {
            kept.unset(&[&key]);
        }
    }
    kept
}
