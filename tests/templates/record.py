"""Generates templates, and records what ansible-core 2.18 and the newest make of each.

    record.py SEED COUNT OLD_ANSIBLE_PLAYBOOK NEW_ANSIBLE_PLAYBOOK > answers.jsonl

With `-` for COUNT, it reads the templates from standard input, one a line.

Each Ansible needs netaddr and the collections ansible.utils and ansible.netcommon. A line holds the template and the
answers of the two versions: as a variable, and as the text of a file. Where a version fails, its key is missing.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Expressions of each type. `<type>` stands for another expression.
LEAVES = {
    "text": r"""word ; no ; json ; csv ; lines ; url ; image ; blank ; digits ; accented ; templated_text ; '' ; 'a-b_c'
        ; 'Yes' ; ' 12 ' ; '3.7' ; 'True' ; 'null' ; '[1]' ; "it's" ; 'a: b' ; 'x\ny' ; '/a/b/' ; '1e3' ; '0x1f' ; '010'
        ; inventory_hostname ; inventory_hostname_short ; ansible_host ; hostvars[groups.infra[1]].zone ; mapping.a""",
    "int": "number ; templated_number ; 0 ; 1 ; 2 ; 7 ; 10 ; (-1) ; (-3) ; 255",
    "float": "ratio ; 0.5 ; 2.5 ; 1.0 ; 0.1 ; (-1.25)",
    "bool": "flag ; true ; false ; templated_flag",
    "list": """list ; numbers ; mixed ; nested ; templated_list ; groups.infra ; group_names ; [] ; ['B', 'a', 'b']
        ; ['q'] ; addresses""",
    "records": "taints ; [{'key': 'k', 'value': 1}]",
    "map": "mapping ; labels ; templated_map ; {} ; {'b': 2, 'a': none} ; {'deep': {'y': [2]}}",
    "address": """'10.233.0.0/18' ; '10.0.0.5' ; '10.0.0.5/24' ; '10.0.0.0/31' ; '10.0.0.1/32' ; 'fd85:ee78::/116'
        ; 'FD00:0::1' ; '::1' ; '10.0.0.0/255.255.0.0' ; '10.1/16' ; '10.0.0.0/33' ; '300.1.1.1' ; word ; blank""",
    "version": "'3.10' ; '3.9.0' ; 'v1.28.2' ; '1.28.2' ; '1.28.10' ; '1.2.3-rc1' ; 3.11 ; digits",
    "pattern": r"""'\d+' ; '^i(\d)' ; '(.*)' ; '[a-z]+' ; '(?P<n>[a-z])(\w)' ; 'a|e' ; '\.' ; '^' ; '$' ; '\s*' ; '(a)?'
        ; '^(.*):(.*)$' ; '[^.]*$' ; '(?i)INF' ; '[-,]' ; '\w{2}' ; '.*?' ; '\b'""",
    "group": r"""'(.)$' ; '^(?P<n>[a-zA-Z]+)' ; '(\d+)' ; '(?P<n>.*)'""",
    "other": "nothing ; missing ; missing.part ; mapping.absent",
}
RULES = {
    "text": r"""<any> | string ; <text> | lower ; <text> | upper ; <text> | capitalize ; <text> | trim
        ; <text> | trim('a')
        ; <text> | replace('a', <text>) ; <text> | replace('.', '-', 1) ; <text> | quote ; <text> | b64encode
        ; <text> | b64encode | b64decode ; <text> | basename ; <text> | dirname ; <text> | indent(<int>)
        ; <text> | indent(width=2, first=true) ; <text> | regex_escape ; <text> | regex_replace(<pattern>, '-')
        ; <text> | regex_replace(<group>, 'r\1') ; <text> | regex_replace(<group>, '\g<1>0')
        ; <text> | regex_replace(<pattern>, '\g<n>') ; <text> | regex_replace(<pattern>, '', ignorecase=true)
        ; <text> | regex_search(<pattern>) ; url | urlsplit('hostname') ; <text> | urlsplit('port')
        ; <list> | join(',') ; <list> | join ; <records> | join(' ', attribute='key') ; <any> | to_json
        ; <map> | to_json(sort_keys=true) ; <any> | to_nice_json ; <map> | to_nice_json(indent=2) ; <any> | to_yaml
        ; <any> | to_nice_yaml ; <records> | to_nice_yaml(indent=2) ; <map> | to_yaml(indent=2, width=1337)
        ; <map> | to_nice_yaml(indent=2, sort_keys=false) | indent(4) ; {'k': <text>} | to_nice_yaml
        ; [<text>] | to_yaml
        ; '%s-%02d' | format(<any>, <int>) ; ('%.1f' % <float>) ; '{}/{}'.format(<any>, <text>) ; '{:b}'.format(<int>)
        ; (<any> ~ <any>) ; (<text> + <text>) ; (<text> * <int>) ; (<text>)[<int>:] ; (<text>)[:<int>] ; (<list>)[<int>]
        ; (<text>).lower() ; (<text>).upper() ; (<text>).strip() ; (<text>).lstrip('v/') ; (<text>).rstrip('/')
        ; (<text>).replace('a', 'b') ; '-'.join(<list>) ; <list> | first ; <list> | last ; <list> | min ; <list> | max
        ; <other> | default(<text>) ; <any> | d(<text>, true) ; <any> | mandatory ; <any> | ternary(<text>, <any>)
        ; (<text> if <any> else <any>) ; (<any> or <text>) ; (<map>).get('a', <any>) ; (<map>).get('b')
        ; <address> | ipaddr ; <address> | ipaddr('address') ; <address> | ansible.utils.ipaddr('net')
        ; <address> | ipaddr('network') ; <address> | ipaddr('netmask') ; <address> | ipaddr('broadcast')
        ; <address> | ipaddr('host') ; <address> | ipaddr(<int>) ; <address> | ipaddr('10.0.0.0/8') ; <address> | ipv4
        ; <address> | ipv6 ; <address> | ansible.utils.ipwrap ; <address> | ansible.utils.ipmath(<int>)
        ; <address> | ipaddr('net') | ipaddr(3) | ipaddr('address')""",
    "int": """<any> | int ; <text> | int(5) ; <list> | length ; <text> | length ; <map> | count ; numbers | sum
        ; <int> | abs ; (<int> + <int>) ; (<int> - <int>) ; (<int> * <int>) ; (<int> // <int>) ; (<int> % <int>)
        ; (2 ** number) ; (<text>).count('a') ; (<list>).index('q') ; <address> | ipaddr('prefix')
        ; [<int>, <int>] | max""",
    "float": """<any> | float ; (<int> / <int>) ; (<float> * <int>) ; (<float> + <float>) ; <float> | round
        ; <float> | round(1) ; <float> | round(0, 'ceil') ; <int> | round(0, 'floor')""",
    "bool": """<any> | bool ; (not <any>) ; (<bool> and <bool>) ; (<any> == <any>) ; (<text> != <text>)
        ; (<int> < <int>)
        ; (<text> >= <text>) ; (<float> > <int>) ; (<any> in <list>) ; (<text> in <text>) ; (<text> not in <map>)
        ; (<any> is defined) ; (<other> is undefined) ; (<any> is none) ; (<any> is string) ; (<any> is number)
        ; (<any> is mapping) ; (<any> is sequence) ; (<any> is iterable) ; (<any> is boolean) ; (<any> is integer)
        ; (<any> is float) ; (<any> is true) ; (<any> is not false) ; (<any> is sameas true) ; (<int> is even)
        ; (<int> is odd) ; (<text> is match(<pattern>)) ; (<text> is search(<pattern>)) ; (<text> is regex(<pattern>))
        ; (<version> is version(<version>, '>=')) ; (<version> is version(<version>, 'lt', version_type='semver'))
        ; (<list> is subset(<list>)) ; (<list> is superset(<list>)) ; (<list> is contains(<text>))
        ; (<address> is ansible.utils.ipv4) ; (<address> is ansible.utils.ipv6) ; (<any> is ansible.utils.ipv4)
        ; (<text>).startswith('i') ; (<text>).endswith(('a', 'm')) ; (<text>).isdigit()
        ; (<text> in hostvars[inventory_hostname].keys())""",
    "list": r"""(<text>).split('.') ; (<text>).split() ; <text> | split(',', 1) ; <text> | regex_findall(<pattern>)
        ; <text> | regex_search(<group>, '\1') ; <list> | sort ; <list> | sort(reverse=true) ; <list> | unique
        ; <list> | reverse | list ; <list> | flatten ; <list> | flatten(levels=1) ; <list> | union(<list>)
        ; <list> | union(<list>) | sort ; <list> | intersect(<list>) ; <list> | difference(<list>) ; (<list> + <list>)
        ; (<list>)[1:] ; [<any>, <any>] ; <map> | list ; (<map>).keys() ; (<map>).values() | list
        ; (<map>).items() | list
        ; <map> | dictsort ; <list> | zip(<list>) | list ; <list> | map('string') ; <list> | map('upper') | list
        ; <list> | map('regex_replace', '^', 'n-') | list ; <records> | map(attribute='key')
        ; <records> | map(attribute='value', default='') | list ; <list> | select ; <list> | select('string') | list
        ; <list> | reject('eq', <text>) | list ; <list> | select('match', <pattern>) | list
        ; numbers | select('gt', <int>)
        ; <list> | reject('in', <list>) ; groups.infra | map('extract', hostvars, 'zone') | list ; range(<int>) | list
        ; addresses | ipaddr ; addresses | ipv4 ; addresses | ansible.utils.ipwrap ; <other> | default([])""",
    "records": """<map> | dict2items ; <records> | selectattr('value', 'defined') | list
        ; <records> | sort(attribute='key')
        ; <records> | rejectattr('key', 'equalto', 'gpu') | list ; <records> | selectattr('key', 'search', 'e')
        ; (<records> + <records>) | unique""",
    "map": """<map> | combine(<map>) ; <map> | combine(<map>, recursive=true) ; [<map>, <map>] | combine
        ; <records> | items2dict ; json | from_json ; <any> | to_json | from_json ; <text> | from_yaml
        ; <map> | to_yaml | from_yaml ; dict(a=<any>) ; dict(<list> | zip(<list>)) ; {'k': <any>}
        ; <records> | first""",
}
TEMPLATES = ["{{ <any> }}"] * 12 + [
    "n-{{ <any> }}",
    "{{ <any> }}{{ <any> }}",
    "{'k': '{{ <text> }}'}",
    "{% if <any> %}{{ <any> }}{% else %}b{% endif %}",
    "{% for item in <list> %}{{ item }}{{ ',' if not loop.last }}{% endfor %}",
    "{% for key, item in (<map>).items() %}{{ key }}={{ item }} {% endfor %}",
    "{% set item = <any> %}{{ item }}",
]

ACTION = """
import json
from ansible import template
from ansible.plugins.action import ActionBase

trusted = getattr(template, "trust_as_template", str)

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        answers = {}
        for name, text in json.load(open("cases.json")).items():
            try:
                answers[name] = json.loads(json.dumps(self._templar.template(trusted(text)), allow_nan=False))
            except Exception:
                pass
        with open("answers.json", "w") as file:
            json.dump(answers, file)
        return {}
"""


def filled(pattern, depth):
    def expression(kind):
        if kind == "any":
            kind = random.choice(["text"] * 3 + ["list", "bool"] * 2 + ["int", "float", "map", "records", "other"])
        # Now and then an input has the wrong type.
        if depth < 2 and kind in RULES and random.random() < 0.04:
            return expression("any")
        is_leaf = kind not in RULES or random.random() >= [0, 0.3, 1][depth]
        choice = random.choice(re.split(r"\s+; ", (LEAVES if is_leaf else RULES)[kind]))
        return filled(choice, depth - 1)

    return re.sub(r"<([a-z]{3,})>", lambda slot: expression(slot[1]), pattern)


def answers(ansible_playbook, templates, hash_seed):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = {}
        for index, template in enumerate(templates):
            (folder / f"{index}.j2").write_text(f"<{template}>")
            cases[f"value {index}"] = template
            cases[f"file {index}"] = f"{{{{ lookup('template', '{index}.j2') }}}}"
        (folder / "cases.json").write_text(json.dumps(cases))
        (folder / "hosts.ini").write_text(Path(__file__).with_name("hosts.ini").read_text())
        (folder / "action_plugins").mkdir()
        (folder / "action_plugins/record.py").write_text(ACTION)
        (folder / "play.yml").write_text("[{hosts: i1.example.com, gather_facts: false, tasks: [record: {}]}]")
        # Two seeds show where an answer depends on the order of a set.
        env = dict(os.environ, PYTHONHASHSEED=hash_seed)
        command = [ansible_playbook, "-i", "hosts.ini", "-c", "local", "play.yml"]
        subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        return json.loads((folder / "answers.json").read_text())


def generated(count):
    templates = {}
    while len(templates) < count:
        template = filled(random.choice(TEMPLATES), 2)
        if re.search(r"[|(]", template):
            templates[template] = None
    return list(templates)


def main(seed, count, old, new):
    random.seed(seed)
    templates = sys.stdin.read().splitlines() if count == "-" else generated(int(count))
    found = {"old": answers(old, templates, "1"), "new": answers(new, templates, "2")}
    for index, template in enumerate(templates):
        line = {"template": template, "value": {}, "file": {}}
        for use in ["value", "file"]:
            for version, values in found.items():
                if f"{use} {index}" in values:
                    line[use][version] = values[f"{use} {index}"]
        print(json.dumps(line))


if __name__ == "__main__":
    main(*sys.argv[1:])
