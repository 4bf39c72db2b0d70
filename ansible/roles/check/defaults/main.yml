# Each is the option of the module nodefit.preflight.check that has the rest of its name.
nodefit_paths: []
nodefit_definition: []
nodefit_config: ""
nodefit_target: []
nodefit_playbook_dir: ""
nodefit_release: ""
nodefit_installer_version: ""
nodefit_strict: false
nodefit_operator_versions: []
nodefit_profiles: []
nodefit_namespace: ""
nodefit_complete: false
nodefit_cluster: false
nodefit_kubeconfig: ""
nodefit_context: ""
nodefit_executable: nodefit
