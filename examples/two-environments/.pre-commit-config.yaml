repos:
  - repo: ../..    # nodefit's URL, or the path of a clone
    rev: main      # better, a commit
    hooks:
      - id: nodefit-system
