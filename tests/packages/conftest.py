"""Fixtures for tests that use nodefit from outside the checkout. `.ci/packages` installs the tools and runs them."""

import base64
import functools
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("NODEFIT_TOOLS", CHECKOUT / "target/tools"))
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", CHECKOUT / "target")).resolve()

COMPUTE = "node-role.kubernetes.io/compute=true"
PASSWORD = "open-sesame-0451"


def hosts(selector=COMPUTE, variables=""):
    """An inventory with the router's selector on line 2."""
    return f"""[OSEv3:vars]
openshift_hosted_router_selector={selector}
openshift_release=v3.11
ansible_connection=local
{variables}
[OSEv3:children]
masters
nodes
[masters]
m1
[nodes]
m1 openshift_node_group_name=node-config-master
i1 openshift_node_group_name=node-config-infra
n[1:2] openshift_node_group_name=node-config-compute
"""


class Project:
    """A scratch folder, out of reach of the developer's own Ansible and git settings."""

    def __init__(self, folder):
        self.folder = folder / "project"
        self.home = folder / "home"
        self.folder.mkdir()
        self.home.mkdir()
        self.environment = {"HOME": str(self.home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}

    def write(self, name, text, executable=False):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755 if executable else 0o644)
        return path

    def add_to_path(self, folder):
        self.environment["PATH"] = f"{folder}{os.pathsep}{self.environment['PATH']}"

    def run(self, *command, status=0):
        """Both outputs together."""
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    def start_repository(self):
        self.run("git", "init")
        self.run("git", "config", "user.name", "nodefit")
        self.run("git", "config", "user.email", "nodefit@example.com")

    def commit(self, status=0):
        self.run("git", "add", "--all")
        return self.run("git", "commit", "--message", "A change", status=status)


class Ansible:
    def __init__(self, project, release, collections=None):
        self.project, self.release, self.collections = project, release, collections
        self.module = "nodefit.preflight.check" if collections else "nodefit_check"
        if collections:
            project.write("ansible.cfg", f"[defaults]\ncollections_path{'s' * (release != 'current')}={collections}\n")

    def run(self, program, *args, status=0):
        return self.project.run(TOOLS / self.release / "bin" / program, *args, status=status)

    def play(self, tasks, *args, status=0, on="localhost", **keywords):
        play = {"hosts": on, "gather_facts": False, "tasks": tasks, **keywords}
        self.project.write("site.yml", json.dumps([play]))
        return self.run("ansible-playbook", "site.yml", *args, status=status)

    def results(self, tasks, *args, **keywords):
        """Runs tasks, among which `check()`s, and gives the result of each of those, and the output."""
        names = []
        for task in tasks:
            if self.module in task:
                names.append(f"result_{len(names)}")
                task.update(register=names[-1], ignore_errors=True)
        keep = {"debug": {"msg": "RESULTS {{ [" + ", ".join(names) + "] | to_json | b64encode }}"}}
        output = self.play([*tasks, keep], *args, **keywords)
        return json.loads(base64.b64decode(re.search(r"RESULTS ([\w+/=]{20,})", output)[1])), output

    def check(self, **options):
        return {self.module: options}

    def encrypt(self, *names):
        self.project.write("password", PASSWORD)
        self.run("ansible-vault", "encrypt", "--vault-password-file", "password", *names)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A folder with nothing but the binary."""
    folder = tmp_path_factory.mktemp("bin")
    shutil.copy(TARGET / "debug/nodefit", folder)
    return folder


@pytest.fixture(scope="session")
def origin(tmp_path_factory):
    """A repository of the checkout as it stands, committed or not: its URL and its commit."""
    project = Project(tmp_path_factory.mktemp("origin"))
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=CHECKOUT, text=True).split("\0"):
        if (CHECKOUT / name).is_file():
            (project.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, project.folder / name)
    project.start_repository()
    project.commit()
    return project.folder.as_uri(), project.run("git", "rev-parse", "HEAD").strip()


@pytest.fixture(scope="session")
def collections(tmp_path_factory):
    """Gives the folder in which a release of Ansible has installed the built collection."""
    project = Project(tmp_path_factory.mktemp("collections"))
    project.run(TOOLS / "current/bin/ansible-galaxy", "collection", "build", CHECKOUT / "ansible")
    (archive,) = project.folder.glob("nodefit-preflight-*.tar.gz")

    @functools.cache
    def installed_by(release):
        project.run(TOOLS / release / "bin/ansible-galaxy", "collection", "install", "-p", release, archive)
        return project.folder / release

    return installed_by
