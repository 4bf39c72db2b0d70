use crate::support::*;

#[test]
fn input_past_a_limit_is_refused_at_its_line() {
    let aliases: String = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))).collect();
    let cases = [
        ("[g]\nh[0:99999999999]".to_owned(), "hosts:2:1: the inventory is over the limit of 100000 hosts"),
        ("[g]\nh[0:999][0:999]".to_owned(), "hosts:2:1: the inventory is over the limit of 100000 hosts"),
        (format!("[g]\nh a={}", "[".repeat(5000)), "hosts:2:5: nesting is over the limit"),
        (format!("g:\n  vars: {}", "[".repeat(5000)), "nesting is over the limit"),
        (format!("a0: &a0 x\n{aliases}"), "aliases expand past the limit"),
    ];
    for (text, message) in cases {
        let run = Project::with_hosts(&text).run(&["check", "-i", "hosts"]);
        assert!(run.status == 2 && run.err.contains(message), "{message}: {}{}", run.out, run.err);
    }
}

#[test]
fn a_count_past_the_limit_is_not_placed() {
    usual("3.11", "openshift_hosted_router_replicas=4000000000")
        .check()
        .says("unverified", "is not a whole number up to 150000");
    let run = Project::new().file("app.yaml", deployment("web", 150_001, "")).run(&["check", "app.yaml"]);
    assert!(
        run.status == 2 && run.err.contains("app.yaml:5:3: this is over the limit of 150000 replicas"),
        "{}",
        run.err
    );
}
