use crate::support::*;

#[test]
fn a_value_of_the_wrong_type_is_one_error() {
    let terms = |terms: &str| {
        format!(
            "affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: {terms}}}}}}}"
        )
    };
    for (pod, message) in [
        ("tolerations: [foo]".to_owned(), "an item of `tolerations` must be a mapping"),
        ("tolerations: [{key: 5}]".to_owned(), "`key` must be a string"),
        ("tolerations: [{operator: exists}]".to_owned(), "`operator` must be one of"),
        ("tolerations: [{key: a, effect: NoExec, tolerationSeconds: 5}]".to_owned(), "`effect` must be one of"),
        (terms("foo"), "`nodeSelectorTerms` must be a list"),
        (terms("[{matchExpressions: [foo]}]"), "an item of `matchExpressions` must be a mapping"),
        (terms("[{matchExpressions: [{key: a, operator: In, values: b}]}]"), "`values` must be a list"),
    ] {
        let report = check_objects(&two_nodes(), &deployment("web", 1, &pod), &[]);
        assert_eq!(report.rules(), ["invalid-object"], "{pod}");
        assert!(report.finding("invalid-object")["message"].as_str().unwrap().starts_with(message), "{pod}");
    }
}
