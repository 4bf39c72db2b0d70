"""The command line, the hook and the module, on the example of two environments."""

import json
import re
import shutil

import pytest
from conftest import CHECKOUT, Ansible

PRODUCTION = "inventory/production/"
STAGING = "inventory/staging/"
SETTINGS = "group_vars/all/main.yml"
TEMPLATE = "templates/awx.yaml.j2"

# The file, its text before and after, and for each environment that is hit: a rule and the file that its finding is in.
MISTAKES = {
    "a disk that no host has": (
        (PRODUCTION + SETTINGS, "disk: ssd", "disk: nvme"),
        {"production": ("no-matching-node", TEMPLATE)},
    ),
    "a toleration for another taint": (
        (PRODUCTION + SETTINGS, "taint: database", "taint: db"),
        {"production": ("no-matching-node", TEMPLATE)},
    ),
    "a label taken off its host": (
        (STAGING + "host_vars/app1.yml", "disk: hdd", "rack: a"),
        {"staging": ("no-matching-node", TEMPLATE)},
    ),
    "a misspelt key in the template": (
        (TEMPLATE, "    disk:", "    dsik:"),
        {"production": ("no-matching-node", TEMPLATE), "staging": ("no-matching-node", TEMPLATE)},
    ),
    "a variable that one environment lacks": (
        (STAGING + SETTINGS, "awx_database_disk", "awx_db_disk"),
        {"staging": ("unverified", TEMPLATE)},
    ),
    "a misspelt network plugin": (
        (STAGING + SETTINGS, "cilium", "cillium"),
        {"staging": ("installer-check", STAGING + SETTINGS)},
    ),
    "an even number of etcd hosts": (
        (PRODUCTION + "hosts", "control[1:3]", "control[1:2]"),
        {"production": ("installer-check", PRODUCTION + "hosts")},
    ),
    "a taint with no effect": (
        (PRODUCTION + "host_vars/db1.yml", ":NoSchedule", ""),
        {"production": ("malformed-label", PRODUCTION + "host_vars/db1.yml")},
    ),
    "an add-on that the target's release has dropped": (
        (STAGING + SETTINGS, "awx_replicas", "ingress_nginx_enabled: true\nawx_replicas"),
        {"staging": ("ignored-variable", STAGING + SETTINGS)},
    ),
    "machines too small for the resource": (
        (STAGING + SETTINGS, "awx_replicas: 1", "awx_replicas: 40\nnodefit_node_size: {cpu: 2, memory: 4Gi}"),
        {"staging": ("insufficient-resources", TEMPLATE)},
    ),
}


def places(findings):
    return [(found["rule"], found["severity"], found["message"], found["file"], found["line"]) for found in findings]


def without_words(targets):
    return {name: [place[:2] + place[3:] for place in found] for name, found in targets.items()}


def by_target(output):
    report = json.JSONDecoder().raw_decode(output[output.index("{") :])[0]
    return {target["name"]: places(target["findings"]) for target in report["targets"] if target["findings"]}


class Team:
    """A clone of the example, with both passwords and the hook."""

    def __init__(self, project, origin, collections):
        self.project = project
        shutil.copytree(CHECKOUT / "examples/two-environments", project.folder, dirs_exist_ok=True)
        project.environment["ANSIBLE_COLLECTIONS_PATH"] = str(collections)
        self.ansible = Ansible(project, "current")
        self.ansible.module = "nodefit.preflight.check"
        for environment in ("production", "staging"):
            project.write(f"passwords/{environment}", f"{environment}-example\n")
        self.edit(".pre-commit-config.yaml", "../..", origin[0])
        self.edit(".pre-commit-config.yaml", "main", origin[1])
        hook = "- id: nodefit-system"
        self.edit(".pre-commit-config.yaml", hook, hook + "\n        verbose: true\n        args: [--format=json]")
        project.start_repository()
        project.commit()

    def edit(self, name, before, after):
        text = (self.project.folder / name).read_text()
        assert before in text
        self.project.write(name, text.replace(before, after, 1))

    def command_line(self, status):
        return by_target(self.project.run("nodefit", "check", "--format=json", status=status))

    def hook(self, status):
        self.project.run("git", "add", "--all")
        return by_target(self.project.run("pre-commit", "run", status=status))

    def module(self, environment, **options):
        (result,), output = self.ansible.results([self.ansible.check(**options)], "-i", f"inventory/{environment}")
        return result, output


@pytest.fixture
def team(project, installed, origin, collections):
    project.add_to_path(installed)
    return Team(project, origin, collections("current"))


@pytest.mark.parametrize("mistake", MISTAKES)
def test_the_three_give_the_same_findings(team, mistake):
    edit, expected = MISTAKES[mistake]
    team.edit(*edit)
    of_module = {environment: places(team.module(environment)[0]["findings"]) for environment in expected}
    for environment, wanted in expected.items():
        assert wanted in [(rule, file) for rule, _, _, file, _ in of_module[environment]]

    status = int(any(place[1] == "error" for found in of_module.values() for place in found))
    assert team.command_line(status) == of_module
    assert team.hook(status) == of_module
    # Without the passwords, a missing variable has other words, since it may be in a vault.
    shutil.rmtree(team.project.folder / "passwords")
    assert without_words(team.hook(status)) == without_words(of_module)


def test_the_example_passes_as_its_readme_says(team):
    assert "pass: production" in team.ansible.run("ansible-playbook", "-i", "inventory/production", "preflight.yml")
    # With no inventory, the play checks every target.
    output = team.ansible.run("ansible-playbook", "preflight.yml")
    assert re.findall(r"(?m)^pass: (production|staging)", output) == ["production", "staging"]


def test_a_definition_replaces_the_targets_resource_and_shows_no_secret(team):
    selector = "disk: {{ vault_awx_admin_password }}"
    resource = {"apiVersion": "awx.ansible.com/v1beta1", "kind": "AWX", "metadata": {"name": "awx", "namespace": "awx"}}
    definitions = [
        "{{ lookup('template', 'templates/awx.yaml.j2') }}",
        {**resource, "spec": {"postgres_selector": "disk: tape"}},
        [{**resource, "spec": {"postgres_selector": selector}}],
        "kind: [{{ vault_awx_admin_password }}",
    ]
    tasks = [team.ansible.check(definition=definition) for definition in definitions]
    (filled, wrong, vaulted, broken), output = team.ansible.results(tasks, "-i", "inventory/staging")
    assert (filled["verdict"], filled["findings"]) == ("pass", [])
    assert [found["rule"] for found in wrong["findings"]] == ["no-matching-node"] and "disk: tape" in wrong["msg"]
    assert vaulted["verdict"] == "unverified"
    assert "definition is not YAML, at line 1" in broken["msg"]
    assert "hidden-in-staging" not in output + json.dumps([filled, vaulted, broken])
