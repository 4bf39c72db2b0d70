"""Fixtures for tests that use nodefit from outside the checkout. `.ci/packages` installs the tools and runs them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("NODEFIT_TOOLS", CHECKOUT / "target/tools"))
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", CHECKOUT / "target")).resolve()

COMPUTE = "node-role.kubernetes.io/compute=true"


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


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A folder with nothing but the binary."""
    folder = tmp_path_factory.mktemp("bin")
    shutil.copy(TARGET / "debug/nodefit", folder)
    return folder
