//! `--enable-helm`. The tests that are not ignored use a script in helm's place.

use std::fs;

use crate::support::*;

pub const TEMPLATE: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }} }
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeSelector:
        {{- toYaml .Values.nodeSelector | nindent 8 }}
      {{- if .Values.onMasters }}
      nodeName: master
      {{- end }}
      containers: [{name: app, env: [{name: WORD, value: {{ .Values.word | quote }} }]}]
";
const NOWHERE: &str = "replicas: 1\nnodeSelector:\n  zone: north\n";

pub fn with_chart(project: Project, folder: &str) -> Project {
    project
        .file(&format!("{folder}/Chart.yaml"), "apiVersion: v2\nname: web\nversion: 1.0.0\n")
        .file(&format!("{folder}/values.yaml"), "replicas: 1\nnodeSelector: {zone: east}\n")
        .file(&format!("{folder}/templates/web.yaml"), TEMPLATE)
}

fn chart() -> Project {
    with_chart(Project::new(), "web").file("nodes.yaml", two_nodes())
}

pub fn run(project: &Project, args: &str) -> Run {
    finish(project.command().env("PATH", std::env::var_os("PATH").unwrap()).args(args.split(' ')))
}

pub fn check(project: &Project, args: &str) -> Report {
    Report::of(run(project, &format!("check --format json --enable-helm nodes.yaml {args}")))
}

pub fn place(report: &Report, rule: &str) -> String {
    let finding = report.finding(rule);
    format!("{}:{}", finding["file"].as_str().unwrap(), finding["line"])
}

fn cached(project: &Project) -> String {
    let renders = fs::read_dir(project.path(".cache/nodefit/renders")).into_iter().flatten();
    renders.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect()
}

fn with_script(body: &str) -> Project {
    let project = chart().file("out.txt", deployment("web", 1, "{}"));
    let script = format!("#!/bin/sh\ncd {}\n{body}\n", project.path("").display());
    project.script("bin/helm", &script)
}

#[test]
fn helm_runs_only_when_asked_with_no_environment_and_once() {
    let project = with_script("export -p >>seen.txt; echo \"ran $*\" >>seen.txt; /bin/cat out.txt");
    assert_eq!(project.check_paths(&["nodes.yaml", "web", "--helm-command=bin/helm"]).verdict(), "unverified");
    assert!(!project.path("seen.txt").exists());
    for _ in 0..2 {
        let args = ["check", "nodes.yaml", "web", "--helm-command=bin/helm", "--set=password=hunter22"];
        let run = finish(project.command().env("NODEFIT_ENABLE_HELM", "1").env("TOKEN", "hunter22").args(args));
        assert!(run.out.starts_with("pass"), "{}", run.out);
    }
    let seen = fs::read_to_string(project.path("seen.txt")).unwrap();
    assert_eq!((seen.matches("ran template").count(), seen.contains("hunter22")), (1, false));
}

#[test]
fn no_helm_is_unverified() {
    check(&chart(), "web --helm-command=bin/none").says("unverified", "install helm 3.16 or later");
}

#[test]
fn endless_output_is_cut_off() {
    check(&with_script("exec /usr/bin/yes '# more'"), "web --helm-command=bin/helm")
        .says("unverified", "past the limit");
}

#[test]
fn a_link_out_of_the_chart_is_refused() {
    let project = with_script("/bin/cat out.txt");
    std::os::unix::fs::symlink("../nodes.yaml", project.path("web/stolen.txt")).unwrap();
    check(&project, "web --helm-command=bin/helm").says("unverified", "leads out of the chart");
}

#[test]
#[ignore = "needs helm"]
fn an_error_is_at_the_users_line_else_the_default() {
    let project = chart().file("mine.txt", NOWHERE);
    check(&project, "web").is_clean();
    assert_eq!(place(&check(&project, "web -f mine.txt"), "no-matching-node"), "mine.txt:3");
    check(&project, "web -f mine.txt --set nodeSelector.zone=west").is_clean();
    assert_eq!(
        place(&check(&project.file("web/values.yaml", NOWHERE), "web"), "no-matching-node"),
        "web/values.yaml:3"
    );
}

#[test]
#[ignore = "needs helm"]
fn a_switch_in_the_values_is_blamed_for_what_it_turns_on() {
    let report = check(&chart().file("mine.txt", "word: a\nonMasters: true\nreplicas: 1\n"), "web -f mine.txt");
    assert_eq!((report.verdict(), place(&report, report.rules()[0])), ("fail", "mine.txt:2".to_owned()));
}

#[test]
#[ignore = "needs helm"]
fn the_charts_own_words_and_a_lookup_are_unverified() {
    let project = chart().file("web/templates/need.yaml", "{{ required \"give a domain\" .Values.domain }}");
    check(&project, "web").says("unverified", "give a domain");
    let asking = TEMPLATE.replace(".Values.replicas", "len (lookup \"v1\" \"Node\" \"\" \"\") | add1");
    check(&chart().file("web/templates/web.yaml", asking), "web").says("unverified", "`lookup`");
}

#[test]
#[ignore = "needs helm"]
fn the_cache_has_no_secret_and_no_environment() {
    let secret = object("v1", "Secret", "{name: s}", "stringData: {word: {{ .Values.word }} }");
    let project = chart().file("web/templates/secret.yaml", secret);
    check(&project, "web --set word=hunter22").is_clean();
    assert!(cached(&project).contains("nodeSelector") && !cached(&project).contains("hunter22"));
}

#[test]
#[ignore = "needs helm"]
fn each_way_to_name_a_chart_leads_to_its_values() {
    let flux = "spec:\n  chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: r}}}
  values:\n    nodeSelector: {zone: north}";
    let argo = "spec:\n  destination: {server: https://kubernetes.default.svc}
  source:\n    helm: {valuesObject: {nodeSelector: {zone: north}}}\n    repoURL: https://example.test\n    chart: web";
    let k3s = "spec:\n  chart: web\n  valuesContent: |\n    nodeSelector: {zone: north}";
    let kustomize =
        "helmCharts:\n  - name: web\n    repo: https://example.test\n    releaseName: web\n    version: 1.0.0
    valuesInline:\n      nodeSelector: {zone: north}\n";
    for (name, text) in [
        ("app.yaml", object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "{name: web}", flux)),
        ("app.yaml", object("argoproj.io/v1alpha1", "Application", "{name: web}", argo)),
        ("app.yaml", object("helm.cattle.io/v1", "HelmChart", "{name: web}", k3s)),
        ("kustomization.yaml", kustomize.to_owned()),
    ] {
        let project = chart().file(&format!("apps/{name}"), &text);
        check(&project, "apps").says("unverified", "nodefit pull");
        assert_eq!(
            place(&check(&project, "apps --chart web=web"), "no-matching-node"),
            format!("apps/{name}:7"),
            "{text}"
        );
    }
}

#[test]
#[ignore = "needs helm"]
fn a_changed_file_of_values_finds_its_release() {
    let source = "spec:\n  destination: {server: https://kubernetes.default.svc}
  source: {repoURL: https://example.test/r, path: web, helm: {valueFiles: [/values/web.yaml]}}";
    let project = chart()
        .file("apps/web.yaml", object("argoproj.io/v1alpha1", "Application", "{name: web}", source))
        .file("values/web.yaml", NOWHERE);
    let report = Report::of(run(&project, "check --format json --enable-helm --changed values/web.yaml"));
    assert_eq!(place(&report, "no-matching-node"), "values/web.yaml:3");
}

#[test]
#[ignore = "needs helm"]
fn a_charts_load_balancer_meets_the_clusters_in_one_target() {
    let service = |name| object("v1", "Service", name, "spec: {type: LoadBalancer, ports: [{port: 80}]}");
    let project = chart().file("nodes.yaml", two_nodes() + &service("{name: ingress}"));
    assert!(run(&project, "check --enable-helm nodes.yaml web").out.starts_with("pass: web: "));
}

#[test]
#[ignore = "needs helm"]
fn the_example_names_the_key_that_the_queue_reads() {
    let project = Project::new();
    let check = |form: &str| {
        let mut command = project.command();
        command.current_dir(repository().join("examples/helm")).env("PATH", std::env::var_os("PATH").unwrap());
        finish(command.args(["check", "--enable-helm", "nodes.yaml", form]))
    };
    insta::assert_snapshot!(check("broken").out);
    assert_eq!((check("broken").status, check("fixed").status), (1, 0));
}

/// `spec` has further lines of a HelmRelease of the chart in `web`.
fn release(chart: &str, spec: &str) -> String {
    let chart = format!("{{chart: ./web, sourceRef: {{kind: GitRepository, name: flux-system}}, {chart}}}");
    object(
        "helm.toolkit.fluxcd.io/v2",
        "HelmRelease",
        "{name: web}",
        &format!("spec:\n  chart: {{spec: {chart}}}\n  {spec}"),
    )
}

fn from_target(kind: &str, path: &str, value: &str, more: &str) -> String {
    let data = if kind == "Secret" { "stringData" } else { "data" };
    release("", &format!("valuesFrom: [{{kind: {kind}, name: v, valuesKey: k, targetPath: {path}}}]\n  {more}"))
        + &object("v1", kind, "{name: v}", &format!("{data}: {{k: {value}}}"))
}

#[test]
#[ignore = "needs helm"]
fn fluxs_files_of_values_replace_the_charts() {
    let project = chart()
        .file("web/values.yaml", NOWHERE)
        .file("web/mine.yaml", "replicas: 1\nnodeSelector: {}\n")
        .file("app.yaml", release("valuesFiles: [web/mine.yaml]", ""));
    check(&project, "app.yaml").is_clean();
}

#[test]
#[ignore = "needs helm"]
fn a_target_path_drops_its_quotes_and_is_unknown_beside_an_inline_value() {
    let with = |more| chart().file("app.yaml", from_target("ConfigMap", "nodeSelector.zone", "'\"west\"'", more));
    check(&with(""), "app.yaml").is_clean();
    check(&with("values: {nodeSelector: {zone: north}}"), "app.yaml").says("unverified", "both a `targetPath`");
}

#[test]
#[ignore = "needs helm"]
fn an_unknown_value_matters_only_if_it_changes_the_pods() {
    let with = |path: &str| {
        let spec = format!("valuesFrom: [{{kind: Secret, name: v, valuesKey: k, targetPath: {path}}}]");
        check(&chart().file("app.yaml", release("", &spec)), "app.yaml")
    };
    with("word").is_clean();
    assert_eq!(with("onMasters").verdict(), "unverified");
}

#[test]
#[ignore = "needs helm"]
fn a_secret_is_hidden_inside_a_longer_value_and_in_the_charts_words() {
    let project = chart()
        .file("web/templates/web.yaml", TEMPLATE.replace("toYaml .Values.nodeSelector", "print \"a: t-\" .Values.word"))
        .file("app.yaml", from_target("Secret", "word", "hunter22", ""));
    let report = check(&project, "app.yaml");
    assert_eq!((report.verdict(), report.0.to_string().contains("hunter22")), ("unverified", false));
    let project = chart()
        .file("web/templates/stop.yaml", "{{ fail (print \"bad: \" .Values.password) }}")
        .file("mine.txt", "password: |\n  hunter22\n  second-line\n");
    check(&project, "web -f mine.txt").says("unverified", "bad: *** ***");
}

#[test]
#[ignore = "needs helm"]
fn each_alias_and_version_of_a_dependency_is_rendered_and_a_hidden_one_is_not() {
    let about = "apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies:
  - {name: web, version: 1.0.0, alias: a}\n  - {name: web, version: 1.0.0, alias: b}\n  - {name: web, version: 2.0.0, alias: c}";
    let mut project =
        chart().file("all/Chart.yaml", about).file("all/values.yaml", "b:\n  nodeSelector: {zone: north}\n");
    for folder in ["all/charts/one", "all/charts/two", "all/charts/_old"] {
        let template = TEMPLATE.replace(".Release.Name", ".Chart.Name");
        project = with_chart(project, folder).file(&format!("{folder}/templates/web.yaml"), template);
    }
    let project = project
        .file("all/charts/two/Chart.yaml", "apiVersion: v2\nname: web\nversion: 2.0.0\n")
        .file("all/charts/_old/Chart.yaml", "apiVersion: v2\nname: old\nversion: 1.0.0\n");
    let report = check(&project, "all");
    assert_eq!((report.ids().len(), place(&report, "no-matching-node")), (3, "all/values.yaml:2".to_owned()));
}

#[test]
#[ignore = "needs helm"]
fn kustomize_can_let_the_charts_values_win_and_name_an_api() {
    let entry = "helmCharts:\n  - {name: web, valuesMerge: merge, valuesInline: {nodeSelector: {zone: north}}, apiVersions: [a/v1]}";
    let project = with_chart(chart(), "app/charts/web")
        .file(
            "app/charts/web/templates/api.yaml",
            "{{ if not (.Capabilities.APIVersions.Has \"a/v1\") }}{{ fail \"no\" }}{{ end }}",
        )
        .file("app/kustomization.yaml", entry);
    check(&project, "app/kustomization.yaml").is_clean();
}

fn application(helm: &str) -> Project {
    let spec = format!(
        "spec:\n  destination: {{name: in-cluster}}\n  source: {{repoURL: https://example.test/r, path: web, helm: {{{helm}}}}}"
    );
    chart().file("app.yaml", object("argoproj.io/v1alpha1", "Application", "{name: web}", &spec))
}

#[test]
#[ignore = "needs helm"]
fn what_argo_cd_would_add_unseen_is_unverified() {
    let from_a_file = application("fileParameters: [{name: nodeSelector.zone, path: zone.txt}]");
    check(&from_a_file, "app.yaml").says("unverified", "is not in this repository");
    assert_eq!(check(&from_a_file.file("web/zone.txt", "north"), "app.yaml").verdict(), "fail");
    check(&application("valueFiles: ['https://example.test/v.yaml'], ignoreMissingValueFiles: true"), "app.yaml")
        .says("unverified", "named by a URL");
    check(&application("").file("web/.argocd-source.yaml", "helm: {}"), "app.yaml")
        .says("unverified", ".argocd-source");
}

#[test]
#[ignore = "needs helm"]
fn a_fix_leaves_a_remote_charts_copy_and_a_value_that_is_shared() {
    let slip = "replicas: 1\nnodeSelector: {zone: East}\n";
    let mends = |project: &Project, args: &str| {
        run(project, &format!("check --enable-helm --diff nodes.yaml {args}")).out.contains("+nodeSelector")
    };
    let project = chart()
        .file("web/values.yaml", slip)
        .file("app.yaml", object("helm.cattle.io/v1", "HelmChart", "{name: web}", "spec: {chart: web}"));
    assert_eq!((mends(&project, "web"), mends(&project, "app.yaml --chart web=web")), (true, false));
    let shared = TEMPLATE.replace("name: app,", "name: app, image: {{ .Values.nodeSelector.zone }},");
    assert!(!mends(&project.file("web/templates/web.yaml", shared), "web"));
}

#[test]
fn values_for_a_chart_that_renders_nothing_are_no_mistake_but_a_missing_copy_is() {
    let project =
        with_script("").file("app.yaml", object("helm.cattle.io/v1", "HelmChart", "{name: web}", "spec: {chart: web}"));
    assert_eq!(check(&project, "web --helm-command=bin/helm --set a=b").verdict(), "unverified");
    let missing = run(&project, "check --enable-helm app.yaml --chart web=nope");
    assert_eq!((missing.status, missing.err.contains("nope does not exist")), (2, true));
}

#[test]
fn a_config_map_that_an_operator_reads_is_checked() {
    let data = "data: {config.yaml: 'prometheusK8s: {nodeSelector: {zone: north}}'}";
    let settings =
        object("v1", "ConfigMap", "{name: cluster-monitoring-config, namespace: openshift-monitoring}", data);
    let project = with_script("/bin/cat out.txt").file("out.txt", settings);
    assert!(check(&project, "web --helm-command=bin/helm").rules().contains(&"no-matching-node"));
}

#[test]
fn a_render_in_the_cache_is_for_one_version_of_the_nodes() {
    let project = with_script("echo \"$*\" >>seen.txt; /bin/cat out.txt");
    for minor in [33, 33, 34, 33] {
        let status = format!("status: {{nodeInfo: {{kubeletVersion: v1.{minor}.2}}}}");
        fs::write(project.path("nodes.yaml"), object("v1", "Node", "{name: a}", &status)).unwrap();
        assert_eq!(check(&project, "web --helm-command=bin/helm").verdict(), "pass");
    }
    let seen = fs::read_to_string(project.path("seen.txt")).unwrap();
    let versions = Vec::from_iter(seen.split(' ').filter_map(|word| word.strip_prefix("--kube-version=")));
    assert_eq!(versions, ["1.33.2", "1.34.2"]);
}

#[test]
#[ignore = "needs helm"]
fn a_password_in_one_setting_hides_no_other() {
    let out = run(&chart(), "check --enable-helm nodes.yaml web --set password=hunter22,nodeSelector.zone=north").out;
    assert!(out.contains("nodeSelector.zone=north") && !out.contains("hunter22"), "{out}");
}

#[test]
#[ignore = "needs helm"]
fn files_of_values_are_read_inside_a_remote_chart() {
    let flux = release("valuesFiles: [values.yaml, ./prod.yaml]", "").replace("./web", "web").replace("Git", "Helm");
    let source = "source: {repoURL: https://example.test, chart: web, helm: {valueFiles: [prod.yaml]}}";
    let spec = format!("spec:\n  destination: {{name: in-cluster}}\n  {source}");
    for text in [flux, object("argoproj.io/v1alpha1", "Application", "{name: web}", &spec)] {
        let project = chart().file("app.yaml", text);
        check(&project, "app.yaml --chart web=web").says("unverified", "or in its chart");
        let report = check(&project.file("web/prod.yaml", NOWHERE), "app.yaml --chart web=web");
        assert_eq!(place(&report, "no-matching-node"), "web/prod.yaml:3");
        assert!(report.finding("no-matching-node")["related"].to_string().contains("this installs the chart"));
    }
}

#[test]
#[ignore = "needs helm"]
fn k3s_takes_a_chart_inline_and_values_from_a_secret() {
    let archive = chart().shell("helm package web >&2 && base64 -w0 web-1.0.0.tgz").out;
    let spec = format!("spec:\n  chartContent: {archive}\n  valuesContent: 'nodeSelector: {{zone: north}}'");
    let with = |more: &str| object("helm.cattle.io/v1", "HelmChart", "{name: web}", &format!("{spec}{more}"));
    let check =
        |text: String| check(&Project::new().file("nodes.yaml", two_nodes()).file("app.yaml", text), "app.yaml");
    assert_eq!(place(&check(with("")), "no-matching-node"), "app.yaml:6");
    let from_a_secret = with("\n  valuesSecrets: [{name: v, keys: [k]}]");
    check(from_a_secret.clone()).says("unverified", "the Secret `v`");
    let secret = object("v1", "Secret", "{name: v}", "stringData: {k: 'nodeSelector: {zone: null}'}");
    assert_eq!(check(from_a_secret + &secret).verdict(), "pass");
}

#[test]
#[ignore = "needs helm"]
fn a_chart_may_be_the_current_folder() {
    let project = with_chart(Project::new(), ".").file("values.yaml", NOWHERE).file("nodes.yaml", two_nodes());
    for path in [".", "Chart.yaml"] {
        assert_eq!(place(&check(&project, path), "no-matching-node"), "values.yaml:3");
    }
}

#[test]
#[ignore = "needs helm"]
fn argo_cds_variables_are_filled_in_or_unknown() {
    let zone = |value: &str| application(&format!("parameters: [{{name: nodeSelector.zone, value: {value}}}]"));
    check(&zone("$ARGOCD_APP_NAME"), "app.yaml").says("no-matching-node", "zone=web");
    assert_eq!(check(&zone("$ARGOCD_ENV_ZONE"), "app.yaml").verdict(), "unverified");
    for (name, verdict) in [("my-$ARGOCD_APP_NAME.yaml", "fail"), ("my-*.yaml", "unverified"), ("no.yaml", "pass")] {
        let project = application(&format!("valueFiles: ['{name}'], ignoreMissingValueFiles: true"));
        assert_eq!(check(&project.file("web/my-web.yaml", NOWHERE), "app.yaml").verdict(), verdict, "{name}");
    }
}

#[test]
#[ignore = "needs helm"]
fn a_setting_is_read_as_helm_reads_it() {
    for setting in ["onMasters=False", "nodeSelector.zone=NULL", "nodeSelector.zone=e\\ast", "replicas=1,"] {
        assert_eq!(check(&chart(), &format!("web --set {setting}")).verdict(), "pass", "{setting}");
    }
    assert_eq!(check(&chart(), "web --set word=a{b,nodeSelector.zone=north").verdict(), "fail");
    let spec = "spec: {chart: web, set: {nodeSelector.zone: 'null'}}";
    let project = chart().file("app.yaml", object("helm.cattle.io/v1", "HelmChart", "{name: web}", spec));
    check(&project, "app.yaml --chart web=web").is_clean();
}

#[test]
#[ignore = "needs helm"]
fn each_cluster_of_a_search_gets_the_render_for_its_own_version() {
    let mut project = Project::new();
    for minor in [20, 31] {
        let status = format!("status: {{nodeInfo: {{kubeletVersion: v1.{minor}.2}}}}");
        let node = object("v1", "Node", &format!("{{name: a, labels: {{zone: v1.{minor}.2}}}}"), &status);
        let template =
            TEMPLATE.replace("{{- toYaml .Values.nodeSelector | nindent 8 }}", "zone: {{ .Capabilities.KubeVersion }}");
        project = with_chart(project, &format!("c{minor}/charts/web"))
            .file(&format!("c{minor}/charts/web/templates/web.yaml"), template)
            .file(&format!("c{minor}/node.yaml"), node)
            .file(&format!("c{minor}/kustomization.yaml"), "resources: [node.yaml]\nhelmCharts: [{name: web}]\n");
    }
    let check = run(&project, "check --enable-helm");
    assert_eq!((check.status, check.out.matches("pass: c").count()), (0, 2), "{}", check.out);
}

#[test]
#[ignore = "needs helm"]
fn the_cache_keeps_only_the_annotations_that_are_read() {
    let annotations = "annotations: {example.com/webhook: hunter22, argocd.argoproj.io/sync-wave: '1'},";
    let project = chart()
        .file("web/templates/web.yaml", TEMPLATE.replacen("metadata: {", &format!("metadata: {{{annotations}"), 1));
    check(&project, "web").is_clean();
    assert!(cached(&project).contains("sync-wave") && !cached(&project).contains("hunter22"));
}

#[test]
fn another_helm_behind_a_wrapper_renders_anew() {
    let project =
        with_script("[ $1 = version ] && exec /bin/cat version.txt; /bin/cat out.txt").file("version.txt", "v4");
    assert_eq!(check(&project, "web --helm-command=bin/helm").verdict(), "pass");
    let project =
        project.file("version.txt", "v3").file("out.txt", deployment("web", 1, "nodeSelector: {zone: north}"));
    assert_eq!(check(&project, "web --helm-command=bin/helm").verdict(), "fail");
}

#[test]
#[ignore = "needs helm"]
fn a_word_that_a_secret_shares_with_the_chart_hides_no_error() {
    let template = TEMPLATE.replace("{{ .Release.Name }}", "postgres");
    let app = from_target("Secret", "word", "postgres", "values: {nodeSelector: {zone: north}}");
    let project = chart().file("web/templates/web.yaml", template).file("app.yaml", app);
    assert_eq!(check(&project, "app.yaml").stranded(), ["Deployment/default/postgres"]);
}

#[test]
#[ignore = "needs helm"]
fn a_value_is_traced_through_the_chart_that_installs_another() {
    let inner = object(
        "helm.cattle.io/v1",
        "HelmChart",
        "{name: web}",
        "spec:\n  chart: web\n  set:\n    nodeSelector.zone: {{ .Values.zone }}",
    );
    let project = chart()
        .file("apps/Chart.yaml", "apiVersion: v2\nname: apps\nversion: 1.0.0\n")
        .file("apps/templates/web.yaml", inner)
        .file("prod.yaml", "zone: north\n");
    assert_eq!(place(&check(&project, "apps -f prod.yaml --chart web=web"), "no-matching-node"), "prod.yaml:1");
}

#[test]
#[ignore = "needs helm"]
fn the_cache_keeps_what_admission_reads_and_no_trigger() {
    let template =
        TEMPLATE.replace("      containers:", "      volumes: [{name: v, nfs: {server: hunter22}}]\n      containers:");
    let scaled = "spec: {scaleTargetRef: {name: web}, minReplicaCount: 3, triggers: [{metadata: {host: hunter22}}]}";
    let level = "{name: default, labels: {pod-security.kubernetes.io/enforce: restricted}}";
    let project = chart().file("web/templates/web.yaml", template).file(
        "web/templates/more.yaml",
        object("keda.sh/v1alpha1", "ScaledObject", "{name: web}", scaled) + &object("v1", "Namespace", level, ""),
    );
    let report = check(&project, "web");
    assert_eq!(report.counts(), ["Deployment/default/web 0/3"]);
    report.says("pod-security", "restricted volume type \"nfs\"");
    assert!(cached(&project).contains("ScaledObject") && !cached(&project).contains("hunter22"));
}

#[test]
#[ignore = "needs helm"]
fn helms_error_is_shown_without_the_values_that_it_quotes() {
    let values = "text: 'dsn: hunter22'\nalert: '{{ $no }} hunter22'\nstar: '*hunter22'\nword: hunter22\n";
    let cases = [
        ("{{ range .Values.text }}{{ end }}", "range can't iterate in web/templates/stop.yaml:1:16, at `.Values.text`"),
        ("{{ tpl .Values.alert . }}", "cannot parse template in web/templates/stop.yaml:1:3, at `tpl .Values.alert .`"),
        ("a: {{ .Values.star }}", "YAML parse error in web/templates/stop.yaml"),
        ("{{ include .Values.word . }}", "no template in web/templates/stop.yaml:1:3"),
        ("{{ .Values.no.such }}", "nil pointer in web/templates/stop.yaml:1:10, at `.Values.no.such`"),
        (r#"{{ fail (printf "too weak:\n%s, sorry" .Values.word) }}"#, "stop.yaml:1:3): too weak: *** sorry"),
    ];
    for (template, words) in cases {
        let report = check(&chart().file("web/values.yaml", values).file("web/templates/stop.yaml", template), "web");
        report.says("unverified", words);
        assert!(!report.0.to_string().contains("hunter22"), "{template}");
    }
}

#[test]
#[ignore = "needs helm"]
fn a_parameter_without_a_value_sets_the_empty_string() {
    let report = check(&application("parameters: [{name: nodeSelector.zone}]"), "app.yaml");
    assert_eq!(report.workload("Deployment/default/web")["selector"], serde_json::json!({"zone": ""}));
}

#[test]
fn an_address_in_the_place_of_a_file_is_not_printed() {
    let run = run(&chart(), "check --enable-helm web -f https://me:hunter22@example.test/v.yaml?token=hunter22");
    assert!(run.status == 2 && run.err.contains("not fetched") && !run.err.contains("hunter22"), "{}", run.err);
}

#[test]
fn the_cache_keeps_only_the_key_of_a_field_that_is_not_read() {
    let volume = "spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], mountOptions: [password=hunter22], \
        csi: {driver: smb.csi.k8s.io, volumeHandle: hunter22, volumeAttributes: {name: hunter22}}}";
    let class = "provisioner: a.test/b\nmountOptions: [hunter22]\nparameters: {value: hunter22}";
    let pod = "hostname: hunter22\nsecurityContext: {windowsOptions: {gmsaCredentialSpec: hunter22}}\n\
        containers: [{name: a, command: [hunter22], livenessProbe: {grpc: {service: hunter22}}}]\nnodeSelecter: {a: b}";
    let objects = object("v1", "PersistentVolume", "{name: v}", volume)
        + &object("storage.k8s.io/v1", "StorageClass", "{name: c}", class)
        + &object("v1", "Service", "{name: s}", "spec: {externalName: hunter22}")
        + &deployment("web", 1, pod);
    let project = with_script("[ $1 = version ] || /bin/cat out.txt").file("out.txt", objects);
    check(&project, "web --helm-command=bin/helm").says("invalid-object", "did you mean `nodeSelector`");
    assert!(cached(&project).contains("smb.csi.k8s.io") && !cached(&project).contains("hunter22"));
}

#[test]
fn a_policy_that_a_chart_brings_is_seen_by_admission() {
    let namespace =
        object("v1", "Namespace", "{name: default, labels: {pod-security.kubernetes.io/enforce: restricted}}", "");
    let rules = "spec: {rules: [{mutate: {patchStrategicMerge: {spec: {securityContext: {runAsNonRoot: true}}}}}]}";
    let policy = object("kyverno.io/v1", "ClusterPolicy", "{name: fill}", rules);
    for (more, verdict) in [("", "fail"), (&policy, "unverified")] {
        let project =
            with_script("/bin/cat out.txt").file("out.txt", namespace.clone() + &deployment("web", 1, "{}") + more);
        assert_eq!(check(&project, "web --helm-command bin/helm").verdict(), verdict);
    }
}

#[test]
#[ignore = "needs helm"]
fn a_value_in_a_template_is_found_in_its_own_object() {
    let pod = |name: &str, cpu: &str| {
        let spec = format!("spec:\n  containers:\n  - name: c\n    resources:\n      requests:\n        cpu: {cpu}");
        object("v1", "Pod", &format!("{{name: {name}}}"), &spec)
    };
    let project = chart().file("web/templates/web.yaml", pod("good", "900m") + &pod("bad", "90"));
    assert_eq!(place(&check(&project, "web"), "insufficient-resources"), "web/templates/web.yaml:19");
}
