use crate::support::*;

#[test]
fn a_toleration_that_misses_the_taint_is_shown() {
    let tainted = node("a", "", "taints: [{key: dedicated, value: nfs, effect: NoSchedule}]");
    for (toleration, label) in [
        ("key: dedicated-nfs", "this is a near miss of the taint dedicated=nfs:NoSchedule"),
        ("key: example.com/dedicated, value: nfs", "this is a near miss"),
        ("key: nfs, operator: Exists", "this is a near miss"),
        ("key: reserved, value: nfs", "this is a near miss"),
        ("key: gpu, operator: Exists", "this does not tolerate dedicated=nfs:NoSchedule"),
        ("operator: Exists, effect: NoExecute", "this does not tolerate"),
    ] {
        let web = deployment("web", 1, &format!("tolerations: [{{{toleration}}}]"));
        check_objects(&tainted, &web, &[]).says("untolerated-taint", label);
    }
}
