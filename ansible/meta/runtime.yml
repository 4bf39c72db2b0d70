requires_ansible: ">=2.9"
