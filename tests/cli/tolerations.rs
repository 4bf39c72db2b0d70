use crate::support::*;

#[test]
fn a_toleration_that_misses_the_taint_is_shown() {
    let tainted = node("a", "", "taints: [{key: dedicated, value: nfs, effect: NoSchedule}]");
    for (toleration, label) in [
        ("key: dedicated-nfs", "this comes close, but does not tolerate the taint dedicated=nfs:NoSchedule"),
        ("key: example.com/dedicated, value: nfs", "this comes close"),
        ("key: nfs, operator: Exists", "this comes close"),
        ("key: reserved, value: nfs", "this comes close"),
        ("key: gpu, operator: Exists", "this does not tolerate dedicated=nfs:NoSchedule"),
        ("operator: Exists, effect: NoExecute", "this does not tolerate"),
    ] {
        let web = deployment("web", 1, &format!("tolerations: [{{{toleration}}}]"));
        check_objects(&tainted, &web, &[]).says("untolerated-taint", label);
    }
}
