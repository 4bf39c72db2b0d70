use crate::support::*;

#[test]
fn each_selector_takes_only_the_forms_that_the_installer_can_use() {
    let forms = ["{'region': 'infra'}", "region=infra", r#"'{"region": "infra"}'"#, ""];
    let cases = [
        ("openshift_hosted_router_selector", [false, true, false, true]),
        ("template_service_broker_selector", [true, false, false, true]),
        ("openshift_web_console_nodeselector", [true, false, false, false]),
        ("ansible_service_broker_node_selector", [true, false, true, true]),
        ("openshift_logging_nodeselector", [false, true, false, true]),
    ];
    for (variable, works) in cases {
        for (form, works) in forms.iter().zip(works) {
            let findings =
                usual("3.9", &format!("{variable}={form}\nopenshift_logging_install_logging=true")).check().findings();
            assert_eq!(findings, if works { vec![] } else { vec!["error malformed-selector:2"] }, "{variable}={form}");
        }
    }
}

#[test]
fn a_string_that_passes_through_a_template_becomes_a_mapping() {
    usual("3.9", "mine='{\"region\": \"infra\"}'\ntemplate_service_broker_selector={{ mine }}").check().is_clean();
}

#[test]
fn a_malformed_selector_is_one_error_with_its_right_form() {
    let cases = [
        ("openshift_hosted_infra_selector=region: infra", "write it as region=infra"),
        ("openshift_hosted_router_selector=region=infra # edge", "the comment is part of the value"),
        ("openshift_hosted_router_selector=region!=primary", "only ask for equality"),
        ("openshift_hosted_router_selector=region=infra zone=a", "a comma before the next"),
        (r#"template_service_broker_selector={"region": true}"#, r#"write it as {"region": "true"}"#),
        ("openshift_web_console_nodeselector={'region': 1}", "quote the value"),
    ];
    for (line, text) in cases {
        let report = usual("3.9", line).check();
        assert_eq!(report.findings(), ["error malformed-selector:2"], "{line}");
        report.says("malformed-selector", text);
    }
}

#[test]
fn blanks_matter_only_where_the_installer_splits_the_string_itself() {
    let spaced = format!("{INFRA}=true, beta.kubernetes.io/os=linux");
    usual("3.11", &format!("openshift_hosted_router_selector={spaced}")).check().is_clean();
    usual("3.11", &format!("openshift_hosted_infra_selector={spaced}"))
        .check()
        .says("malformed-selector", "cannot hold a blank");
}

#[test]
fn a_fallback_that_nothing_uses_may_hold_anything_except_on_3_9() {
    let variables = "openshift_hosted_infra_selector=junk\nopenshift_enable_service_catalog=false\nopenshift_hosted_router_selector=\nopenshift_hosted_registry_selector=";
    usual("3.10", variables).check().is_clean();
    assert_eq!(usual("3.9", variables).check().findings(), ["error malformed-selector:2"]);
}

#[test]
fn fluentd_takes_exactly_one_pair() {
    for (selector, rule) in
        [("{'a': 'b', 'c': 'd'}", "installer-check"), ("{}", "installer-check"), ("", "malformed-selector")]
    {
        let report = usual(
            "3.10",
            &format!("openshift_logging_fluentd_nodeselector={selector}\nopenshift_logging_install_logging=true"),
        )
        .check();
        assert_eq!(report.findings(), [format!("error {rule}:2")]);
    }
}

#[test]
fn the_selector_that_is_offered_has_each_label_once() {
    let report = usual("3.9", "openshift_hosted_router_selector='region=edge,Region=infra'").check();
    let help = report.finding("no-matching-node")["help"].as_str().unwrap();
    assert!(help.contains("to region=infra") && !help.contains("region=infra,"), "{help}");
}
