"""Hands the running play's inventory to nodefit, through a pipe.

This is one file with no imports from its collection, so that it can be copied into `action_plugins/` for an Ansible
that has no collections. It must stay valid Python 2.7.
"""

from __future__ import absolute_import, division, print_function

import binascii
import datetime
import json
import numbers
import os
import re
import subprocess
import sys

from ansible import constants, template
from ansible.errors import AnsibleActionFail
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

if sys.version_info[0] >= 3:
    from collections.abc import Mapping, Sequence, Set

    Text = str
else:
    from collections import Mapping, Sequence, Set

    Text = unicode  # noqa: F821

MYPY = False
if MYPY:
    from typing import Any, Iterator  # noqa: F401

__metaclass__ = type

# nodefit tells the document by how it opens. `src/ansible/play/document.rs` is the other side.
OPENING = '{"nodefit_play": 1, '

# Each option is the flag of the same name.
SWITCHES = ("strict", "complete", "cluster")
SINGLE = ("release", "installer_version", "namespace", "kubeconfig", "context")
REPEATED = {"profiles": "profile", "operator_versions": "operator_version"}
OPTIONS = frozenset(SWITCHES + SINGLE + tuple(REPEATED) + ("paths", "executable"))

# What Ansible sets for every host, and nodefit either works out or leaves unknown.
MAGIC = re.compile(
    r"(groups|group_names|hostvars|omit|playbook_dir|inventory_(dir|file|hostname|hostname_short)"
    r"|ansible_(check_mode|config_file|diff_mode|facts|forks|inventory_sources|limit|local|playbook_python"
    r"|run_tags|skip_tags|verbosity|version))$"
)
# The facts that sizes and assertions need. `src/ansible/facts.rs` is the other side.
FACTS = (
    "ansible_all_ipv4_addresses",
    "ansible_all_ipv6_addresses",
    "ansible_architecture",
    "ansible_distribution",
    "ansible_distribution_major_version",
    "ansible_distribution_version",
    "ansible_kernel",
    "ansible_memtotal_mb",
    "ansible_os_family",
    "ansible_processor_vcpus",
    "ansible_service_mgr",
)
TEMPLATE = re.compile(r"\{[{%#]")

# ansible-core 2.19 began to mark the text that may be templated, and to print an error's lines as they are.
is_trusted = getattr(template, "is_trusted_as_template", None)


def text(value):
    # type: (object) -> str
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else Text(value)


def native(value):
    # type: (object) -> str
    """Text as `subprocess` and `os.path` want it."""
    if sys.version_info[0] >= 3:
        return text(value)
    else:
        return text(value).encode("utf-8")


def short_path(path):
    # type: (str) -> str
    """Ansible makes paths absolute; below the current folder, they read better as they were typed."""
    path, here = text(path), text(os.getcwd())
    return "." if path == here else path[len(here) + 1 :] if path.startswith(here + os.sep) else path


def as_json(value):
    # type: (Any) -> object
    """A variable's value, neither templated nor decrypted."""
    if hasattr(value, "_ciphertext"):
        return {"__ansible_vault": text(value._ciphertext)}
    if value is None or isinstance(value, (bool, numbers.Integral)):
        return value
    if isinstance(value, float):
        return value if abs(value) < float("inf") else text(value)
    if isinstance(value, (Text, bytes)):
        is_unsafe = not is_trusted(value) if is_trusted else hasattr(value, "__UNSAFE__")
        return {"__ansible_unsafe": text(value)} if is_unsafe and TEMPLATE.search(text(value)) else text(value)
    if isinstance(value, Mapping):
        return {as_key(key): as_json(item) for key, item in value.items()}
    if isinstance(value, Set):
        return {"__nodefit_set": [as_json(item) for item in sorted(value, key=text)]}
    if isinstance(value, Sequence):
        return [as_json(item) for item in value]
    return value.isoformat() if isinstance(value, datetime.date) else text(value)


def as_key(key):
    # type: (object) -> str
    return json.dumps(key) if key is None or isinstance(key, bool) else text(key)


def source_file(value):
    # type: (Any) -> str | None
    """The YAML file that a text, a list or a mapping was read from."""
    if is_trusted:
        from ansible._internal._datatag._tags import Origin

        path = getattr(Origin.get_tag(value), "path", None)
    else:
        path = getattr(value, "ansible_pos", [None])[0]
    return short_path(path) if path else None


def extra_flags():
    # type: () -> list[str]
    try:
        from ansible.context import CLIARGS
    except ImportError:  # Before Ansible 2.8
        return list(sys.modules["__main__"].cli.options.extra_vars)
    return list(CLIARGS.get("extra_vars") or ())


def facts_in(variables):
    # type: (Any) -> dict[str, object]
    gathered = {"ansible_" + name: value for name, value in variables.get("ansible_facts", {}).items()}
    return {name: as_json(gathered[name]) for name in FACTS if name in gathered}


def variables_of(manager, host, variables):
    # type: (Any, Any, Any) -> Iterator[dict[str, object]]
    """The variables that a later play would find on a host, less the gathered facts."""
    from_tasks = set(manager._nonpersistent_fact_cache.get(host.name, ())) | set(manager._vars_cache.get(host.name, ()))
    # `add_host` leaves no other trace than the magic variables that it copies in.
    if "inventory_hostname" in host.vars:
        from_tasks.update(host.vars)
    facts = {prefix + name for name in variables.get("ansible_facts", ()) for prefix in ("", "ansible_")}
    of_groups = {key for group in host.get_groups() for key in group.vars}.difference(host.vars)
    origins = [("extra", manager.extra_vars), ("task", from_tasks), ("group", of_groups), ("inventory", variables)]
    for key, value in variables.items():
        name = as_key(key)
        origin = next(origin for origin, keys in origins if key in keys)
        if not MAGIC.match(name) and (origin in ("extra", "task") or name not in facts):
            path = source_file(value) if origin == "task" else None
            yield {"name": name, "value": as_json(value), "origin": origin, "file": path}


def describe_play(hostvars, loader):
    # type: (Any, Any) -> bytes
    inventory = hostvars._inventory
    variables = []  # type: list[dict[str, object]]
    positions = {}  # type: dict[str, int]

    def position(variable):
        # type: (dict[str, object]) -> int
        at = positions.setdefault(json.dumps(variable), len(variables))
        if at == len(variables):
            variables.append(variable)
        return at

    def names(members):
        # type: (list[Any]) -> list[str]
        return [text(member.name) for member in members]

    def describe_host(host):
        # type: (Any) -> dict[str, object]
        own = hostvars.raw_get(host.name)
        at = [position(variable) for variable in variables_of(hostvars._variable_manager, host, own)]
        return {"name": text(host.name), "variables": at, "facts": facts_in(own)}

    hosts = [describe_host(host) for host in inventory.hosts.values()]
    document = {
        "sources": [short_path(path) for path in inventory._sources],
        "parsed_sources": [short_path(path) for path in getattr(inventory._inventory, "processed_sources", ())],
        "playbook_folder": short_path(os.path.abspath(loader.get_basedir())),
        "extra_flags": ["@" + short_path(flag[1:]) if flag[:1] == "@" else text(flag) for flag in extra_flags()],
        "vault_passwords": [text(binascii.hexlify(secret.bytes)) for _, secret in loader._vault.secrets or ()],
        "ignored_endings": [text(ending) for ending in constants.INVENTORY_IGNORE_EXTS],
        "merges_mappings": constants.DEFAULT_HASH_BEHAVIOUR == "merge",
        "groups": [
            {"name": text(name), "hosts": names(group.hosts), "children": names(group.child_groups)}
            for name, group in inventory.groups.items()
        ],
        "hosts": hosts,
        "variables": variables,
    }
    return (OPENING + json.dumps(document, ensure_ascii=False)[1:]).encode("utf-8", "replace")


def arguments(options):
    # type: (dict[str, Any]) -> list[str]
    unknown = sorted(set(options) - OPTIONS)
    if unknown:
        raise AnsibleActionFail("there is no option %s (options: %s)" % (unknown[0], ", ".join(sorted(OPTIONS))))

    def values(name):
        # type: (str) -> list[str]
        given = options.get(name)
        items = list(given) if isinstance(given, (list, tuple)) else [] if given in (None, "") else [given]
        if any(isinstance(item, float) for item in items):
            raise AnsibleActionFail("put quotes around the value of %s: YAML reads 3.10 as the number 3.1" % name)
        if any(isinstance(item, (Mapping, list)) for item in items):
            raise AnsibleActionFail("%s takes text, or a list of texts" % name)
        return [os.path.expanduser(native(item)) for item in items]

    def is_on(name):
        # type: (str) -> bool
        try:
            return bool(boolean(options.get(name) or False))
        except TypeError:
            pass
        raise AnsibleActionFail("%s takes true or false" % name)

    flags = ["--" + name for name in SWITCHES if is_on(name)]
    for name in SINGLE + tuple(sorted(REPEATED)):
        flags += ["--%s=%s" % (REPEATED.get(name, name).replace("_", "-"), value) for value in values(name)]
    return (
        (values("executable") or ["nodefit"]) + ["check", "--color=never", "-i", "-"] + flags + ["--"] + values("paths")
    )


def run_nodefit(command, report_format, document, environment):
    # type: (list[str], str, bytes, dict[str, str]) -> tuple[bool, str]
    """Whether the check failed, and its report."""
    command = command[:2] + ["--format=" + report_format] + command[2:]
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
    except OSError as error:
        problem = "cannot run %s on the controller: %s; install nodefit there, or give its path as `executable`" % (
            text(command[0]),
            text(error.strerror),
        )
    else:
        out, err = process.communicate(document)
        if process.returncode in (0, 1) and out:
            return process.returncode == 1, text(out)
        problem = "nodefit could not do its job (status %d): %s" % (process.returncode, text(err).strip())
    raise AnsibleActionFail(problem)


class ActionModule(ActionBase):
    TRANSFERS_FILES = False
    _requires_connection = False

    def run(self, tmp=None, task_vars=None):
        # type: (str | None, Any) -> dict[str, Any]
        result = super(ActionModule, self).run(tmp, task_vars)  # type: dict[str, Any]
        command, environment = arguments(self._task.args), self._environment()
        document = describe_play(task_vars["hostvars"], self._loader)
        report = json.loads(run_nodefit(command, "json", document, environment)[1])
        failed, readable = run_nodefit(command, "human", document, environment)

        # To nodefit the inventory is `-`, which would mean nothing here.
        sources = ", ".join(short_path(path) for path in task_vars["hostvars"]._inventory._sources) or "the play"
        readable = re.sub(r"(?m)^(\w+: )-(?=[:,] )", lambda found: found.group(1) + sources, readable).rstrip()
        findings = [finding for target in report["targets"] for finding in target["findings"]]

        # Ansible shows no message on success, and older releases show that of a failure as one escaped line.
        if not self._task.no_log and not (failed and is_trusted):
            Display().display(readable, stderr=True)
        result.update(changed=False, failed=failed, msg=readable, verdict=report["verdict"], findings=findings)
        return result

    def _environment(self):
        # type: () -> dict[str, str]
        given = {}  # type: dict[str, object]
        self._compute_environment_string(given)
        environment = dict(os.environ, **{native(name): native(value) for name, value in given.items()})
        # pip puts nodefit beside Ansible, in an environment that may not be activated.
        environment["PATH"] = os.pathsep.join([environment.get("PATH", os.defpath), os.path.dirname(sys.executable)])
        return environment
