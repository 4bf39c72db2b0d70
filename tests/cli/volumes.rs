use crate::support::*;

fn class(name: &str, provisioner: &str, rest: &str) -> String {
    object(
        "storage.k8s.io/v1",
        "StorageClass",
        &format!("{{name: {name}}}"),
        &format!("provisioner: {provisioner}\nvolumeBindingMode: WaitForFirstConsumer\n{rest}"),
    )
}

fn local_class() -> String {
    class("local", "kubernetes.io/no-provisioner", "")
}

fn volume(labels: &str, spec: &str) -> String {
    object(
        "v1",
        "PersistentVolume",
        &format!("{{name: pv, labels: {{{labels}}}}}"),
        &format!(
            "spec: {{storageClassName: local, capacity: {{storage: 5Gi}}, accessModes: [ReadWriteOnce], csi: {{driver: d}}, {spec}}}"
        ),
    )
}

/// A Deployment that mounts the claim `data`, then that claim.
fn app(replicas: usize, claim: &str) -> String {
    let claim = object(
        "v1",
        "PersistentVolumeClaim",
        "{name: data}",
        &format!("spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 5Gi}}}}, {claim}}}"),
    );
    claim + &deployment("web", replicas, "volumes: [{persistentVolumeClaim: {claimName: data}}]")
}

#[test]
fn storage_that_nobody_listed_is_unverified_until_the_view_is_complete() {
    let unlisted_claim = deployment("web", 1, "volumes: [{persistentVolumeClaim: {claimName: data}}]");
    let cases = [
        (String::new(), unlisted_claim, "the claim `data` is not listed"),
        (String::new(), app(1, ""), "no default storage class is listed"),
        (String::new(), app(1, "storageClassName: fast"), "the storage class `fast` is not listed"),
        (String::new(), app(1, "volumeName: pv"), "the volume `pv` is not listed"),
        (local_class(), app(1, "storageClassName: local"), "no volume of the class `local` is listed"),
    ];
    for (storage, app, reason) in cases {
        let partial = check_objects(&(two_nodes() + &storage), &app, &[]);
        assert_eq!(partial.rules(), ["unverified"]);
        partial.says("unverified", reason);
        assert_eq!(check_objects(&(two_nodes() + &storage), &app, &["--complete"]).rules(), ["unbound-claim"]);
    }
}

#[test]
fn every_way_in_which_a_volume_fails_is_given() {
    let pinned = "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [eats]}]}]}}";
    let storage = local_class() + &volume("", &format!("volumeMode: Block, {pinned}")).replace("local", "slow");
    let claim = app(1, "storageClassName: local, selector: {matchLabels: {tier: a}}")
        .replace("5Gi", "6Gi")
        .replace("Once", "Many");
    let report = check_objects(&(two_nodes() + &storage), &claim, &["--complete"]);
    let faults = "the volume `pv` has the class `slow`, but the claim has the class `local`; \
        it also offers only ReadWriteOnce, not ReadWriteMany; it also has 5Gi, not 6Gi; \
        it also has a different `volumeMode` from the claim's; it also does not have the labels tier=a; \
        it also needs zone=eats, which no node meets; did you mean `east`?";
    report.says("unbound-claim", faults);
}

#[test]
fn a_volume_serves_one_claim() {
    let second = app(1, "storageClassName: local").replace("data}", "more}").replace("web", "api");
    let report = check_objects(
        &(two_nodes() + &local_class() + &volume("", "")),
        &(app(1, "storageClassName: local") + &second),
        &[],
    );
    assert_eq!(report.stranded(), ["Deployment/default/api"]);
    report.says("unbound-claim", "is already claimed by `data`");
}

#[test]
fn a_claim_that_no_volume_suits_is_an_error_even_without_nodes() {
    let files = local_class() + &volume("", "").replace("Once", "Many") + &app(1, "storageClassName: local");
    assert_eq!(Project::new().file("app.yaml", files).check_paths(&["app.yaml"]).rules(), ["unbound-claim"]);
}

#[test]
fn a_bound_claim_stays_bound_when_its_manifest_is_applied_again() {
    let bound = volume("", "claimRef: {name: data, namespace: default, uid: u}")
        .replace("\n---", "\nstatus: {phase: PHASE}\n---");
    let check = |phase| {
        check_objects(
            &(two_nodes() + &local_class() + &bound.replace("PHASE", phase)),
            &app(1, "storageClassName: local"),
            &[],
        )
    };
    check("Bound").is_clean();
    check("Released").says("unbound-claim", "has been released");
}

#[test]
fn zones_limits_capacity_and_exclusive_use_keep_a_pod_off_a_node() {
    let zoned = node("a", "topology.kubernetes.io/zone: east", "");
    let limit =
        object("storage.k8s.io/v1", "CSINode", "{name: a}", "spec: {drivers: [{name: csi, allocatable: {count: 0}}]}");
    let driver = object("storage.k8s.io/v1", "CSIDriver", "{name: csi}", "spec: {storageCapacity: true}");
    let capacity = object(
        "storage.k8s.io/v1",
        "CSIStorageCapacity",
        "{name: c}",
        "storageClassName: local\nnodeTopology: {}\ncapacity: 1Gi",
    );
    let (one, dynamic) = (app(1, "storageClassName: local"), class("local", "csi", ""));
    let disk = deployment("web", 2, "volumes: [{gcePersistentDisk: {pdName: d}}]");
    let cases = [
        (
            volume("failure-domain.beta.kubernetes.io/zone: west__north", ""),
            one.clone(),
            "had no available volume zone",
        ),
        (dynamic.clone() + &limit, one.clone(), "exceed max volume count"),
        (dynamic.clone() + &driver + &capacity, one, "did not have enough free storage"),
        (
            dynamic,
            app(2, "storageClassName: local").replace("Once", "OncePod"),
            "unavailable due to PersistentVolumeClaim with ReadWriteOncePod",
        ),
        (String::new(), disk, "had no available disk"),
    ];
    for (storage, app, reason) in cases {
        let report = check_objects(&(zoned.clone() + &storage), &app, &["--complete"]);
        let message = report.workload("Deployment/default/web")["message"].to_string();
        assert!(message.contains(&format!("1 node(s) {reason}")), "{message}");
    }
}

#[test]
fn a_claim_after_its_workload_is_judged_like_one_before_it() {
    let web = deployment("web", 1, "volumes: [{persistentVolumeClaim: {claimName: data}}]");
    for (storage, claim, verdict) in [
        (String::new(), "", "unverified"),
        (String::new(), "storageClassName: fast", "unverified"),
        (String::new(), "volumeName: pv", "unverified"),
        (local_class(), "storageClassName: local", "unverified"),
        (class("fast", "csi.example.com", ""), "storageClassName: fast", "pass"),
    ] {
        let before = app(1, claim);
        let after = web.clone() + &before.replace(&web, "");
        let [before, after] = [before, after].map(|app| check_objects(&(two_nodes() + &storage), &app, &[]));
        assert_eq!([before.verdict(), after.verdict()], [verdict; 2], "{claim}");
        assert_eq!((before.rules(), before.counts()), (after.rules(), after.counts()));
        assert_eq!(before.0["workloads"][0]["eligible"], after.0["workloads"][0]["eligible"]);
    }
}

fn complete(storage: &str, app: &str) -> Report {
    check_objects(&(two_nodes() + storage), app, &["--complete"])
}

fn claim_spec(mode: &str) -> String {
    format!("spec: {{storageClassName: fast, accessModes: [{mode}], resources: {{requests: {{storage: 1Gi}}}}}}")
}

#[test]
fn a_claim_binds_only_a_volume_of_its_attributes_class() {
    let gold = "volumeAttributesClassName: gold";
    let app = app(1, &format!("storageClassName: local, {gold}"));
    complete(&(local_class() + &volume("", "")), &app).says("unbound-claim", "no attributes class");
    complete(&(local_class() + &volume("", gold)), &app).is_clean();
}

#[test]
fn a_claim_with_a_selected_node_gets_only_a_new_volume_there() {
    let annotated = "{name: data, annotations: {volume.kubernetes.io/selected-node: b}}";
    let app = |class: &str| app(1, &format!("storageClassName: {class}")).replace("{name: data}", annotated);
    let report = complete(&class("fast", "a.io/disks", ""), &app("fast"));
    assert_eq!(report.workload("Deployment/default/web")["eligible"], 1);
    complete(&(local_class() + &volume("", "")), &app("local")).says("unbound-claim", "made for `b`");
}

#[test]
fn a_claim_with_a_selector_needs_a_volume_that_exists() {
    let app = app(1, "storageClassName: local, selector: {}");
    let ebs = class("local", "ebs.csi.aws.com", "");
    complete(&ebs, &app).says("unbound-claim", "even an empty one");
    assert_eq!(complete(&ebs, &app).verdict(), "fail");
    assert_eq!(check_objects(&(two_nodes() + &ebs), &app, &[]).verdict(), "unverified");
    complete(&(ebs + &volume("", "")), &app).is_clean();
    assert_eq!(complete(&class("local", "driver.longhorn.io", ""), &app).findings(), ["error unbound-claim:4"]);
    assert_eq!(complete(&class("local", "a.io/disks", ""), &app).findings(), ["warning unbound-claim:4"]);
}

#[test]
fn an_ephemeral_claim_is_named_after_its_pod() {
    let fast = class("fast", "a.io/disks", "");
    let pod =
        format!("volumes: [{{name: tmp, ephemeral: {{volumeClaimTemplate: {{{}}}}}}}]", claim_spec("ReadWriteOncePod"));
    complete(&fast, &(deployment("etl", 1, &pod) + &job("etl", "", &pod))).is_clean();
    let with_claim = |owners: &str| {
        let metadata = format!("{{name: db-0-tmp, ownerReferences: [{owners}]}}");
        let claim = object("v1", "PersistentVolumeClaim", &metadata, &claim_spec("ReadWriteOnce"));
        complete(&(fast.clone() + &claim), &workload("StatefulSet", "db", 1, &pod))
    };
    with_claim("").says("unbound-claim", "is not the pod's");
    with_claim("{kind: Pod, name: db-0}").is_clean();
}

#[test]
fn a_claim_template_replaces_the_volume_of_its_name() {
    let template =
        format!("  volumeClaimTemplates: [{{metadata: {{name: data}}, {}}}]\n---", claim_spec("ReadWriteOnce"));
    let app = workload("StatefulSet", "db", 2, "volumes: [{name: data, persistentVolumeClaim: {claimName: gone}}]");
    complete(&class("fast", "a.io/disks", ""), &app.replace("---", &template)).is_clean();
}

#[test]
fn a_pod_that_names_its_node_never_gets_a_waiting_claim_bound() {
    let fast = class("fast", "a.io/disks", "");
    let pinned = app(1, "storageClassName: fast").replace("volumes:", "nodeName: a\n      volumes:");
    assert_eq!(complete(&fast, &pinned).findings(), ["error unbound-claim:15"]);
    complete(&fast.replace("WaitForFirstConsumer", "Immediate"), &pinned).is_clean();
    complete(&fast, &(pinned + &deployment("other", 1, "volumes: [{persistentVolumeClaim: {claimName: data}}]")))
        .is_clean();
}

#[test]
fn rbd_images_clash_only_in_one_pool_behind_one_monitor() {
    let user = |name, rbd: &str| deployment(name, 1, &format!("volumes: [{{name: d, rbd: {{image: i, {rbd}}}}}]"));
    let verdict = |rbd| {
        check_objects(&node("a", "", ""), &(user("one", "monitors: [m1, m2]") + &user("two", rbd)), &[])
            .verdict()
            .to_owned()
    };
    assert_eq!(verdict("monitors: [m2], pool: rbd"), "fail");
    assert_eq!(verdict("monitors: [m2], pool: other"), "pass");
    assert_eq!(verdict("monitors: [m3]"), "pass");
}

#[test]
fn a_finding_does_not_count_the_nodes_if_it_looked_at_only_some() {
    let pod = "nodeSelector: {zone: north}\nvolumes: [{persistentVolumeClaim: {claimName: data}}]";
    for (count, words) in [(10, "each of n0, n1, n2 and 7 more"), (30, "each of n0, n1, n10 and others")] {
        let nodes: String = (0..count).map(|number| node(&format!("n{number}"), "", "")).collect();
        check_objects(&nodes, &deployment("web", 1, pod), &["--complete"]).says("unbound-claim", words);
    }
}
