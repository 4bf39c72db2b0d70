# An inventory may have any name, so every text file is passed, and nodefit picks those that belong to a target.
# pre-commit passes no deleted file, so the hooks always run, and ask git for those.
- id: nodefit
  name: nodefit
  description: Checks that every pod will have a node. Builds nodefit with cargo on first use.
  language: rust
  entry: nodefit check --changed --deleted
  always_run: true
  types: []
  types_or: [text, symlink]
  require_serial: true
  minimum_pre_commit_version: 2.9.2

- id: nodefit-system
  name: nodefit
  description: Checks that every pod will have a node, with the nodefit on PATH.
  language: system
  entry: nodefit check --changed --deleted
  always_run: true
  types: []
  types_or: [text, symlink]
  require_serial: true
  minimum_pre_commit_version: 2.9.2
