"""Real Ansible judges the Ansible resolver: what lint resolves is equal or unknown, never different."""

import json
import random
from pathlib import Path
from typing import Any

import pytest
import yaml

from tools import SYSTEM_PATH, binary, run, succeeded, tool

type Files = dict[str, Any]

LOCAL = "ansible_connection=local"
CONFIG = """apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
networking:
  podSubnet: {{ pods }}
"""
# Real Ansible skips this task, so it only renders the template.
INIT = {"command": "kubeadm init --config {{ out }}", "tags": ["cluster"]}
RENDER = {"template": {"src": "config.j2", "dest": "{{ out }}"}}

# From the lowest rank to the highest.
PLACES = [
    "defaults",
    "all:vars",
    "parent:vars",
    "masters:vars",
    "inventory/group_vars/all.yml",
    "group_vars/all.yml",
    "inventory/group_vars/parent.yml",
    "inventory/group_vars/masters.yml",
    "group_vars/parent.yml",
    "group_vars/masters/a.yml",
    "host line",
    "inventory/host_vars/cp1.yml",
    "host_vars/cp1.yml",
    "play",
    "extra.yml",
    "role",
    "entry",
    "block",
    "task",
    "included.yml",
    "set_fact",
    "parameter",
]
EXPRESSIONS = [
    "10.{{ groups['all'] | length }}.0.0/16",
    "{{ hostvars[groups['workers'][-1]].net }}",
    "{{ missing.a.b | default(base) }}",
    "{{ base | regex_replace('^10\\\\.(\\\\d+)', '172.\\\\1') }}",
    "{{ base.split('.')[:2] | join('.') }}.128.0/17",
    "{{ (nets | selectattr('use', 'equalto', 'pods') | map(attribute='cidr') | list)[0] }}",
    "{{ groups.workers | map('extract', hostvars, 'net') | first }}",
    "{{ '10.%d.0.0/%s' | format(7 * 3 + 1, 16) }}",
    "{{ base if 'masters' in group_names and not (off | bool) else '10.9.0.0/16' }}",
    "{{ ({'a': base} | combine({'a': '10.8.0.0/16'})).a }}",
    "{{ ('1.30.2' is version('1.9', '>=')) | ternary('10.5.0.0/16', base) }}",
    "{% for net in nets if net.use != 'x' %}{{ net.cidr }}{{ '' if loop.last else ',' }}{% endfor %}",
    "{% set n = namespace(v=1) %}{% for _ in nets %}{% set n.v = n.v * 3 %}{% endfor %}10.{{ n.v }}.0.0/16",
    "{% filter replace('20', '21') %}{{ base }}{% endfilter %}",
    "{{ listed[1] }}",
]


def write(folder: Path, files: Files) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False))


def ansible(program: str, folder: Path, *arguments: str) -> str:
    path = tool("ansible", program)
    home = folder.parent / "home"
    env = {
        "HOME": str(home),
        "PATH": f"{path.parent}:{SYSTEM_PATH}",
        "ANSIBLE_REMOTE_TMP": str(home / "tmp"),
        "ANSIBLE_PYTHON_INTERPRETER": str(path.parent / "python"),
    }
    return succeeded(run([path, *arguments], cwd=folder, env=env))


def our_fact(folder: Path, name: str) -> dict[str, Any]:
    [cluster] = json.loads(run([binary(), "lint", "--format", "json"], cwd=folder).stdout)["clusters"]
    fact: dict[str, Any] = cluster["facts"][name]
    return fact


def pods(tmp_path: Path, files: Files) -> tuple[list[str], dict[str, Any]]:
    """The pod ranges that Ansible renders, and lint's fact."""
    folder, out = tmp_path / "project", tmp_path / "kubeadm.yaml"
    files["inventory/hosts"] += f"[all:vars]\nout={out}\n"
    write(folder, files)
    ansible("ansible-playbook", folder, "-i", "inventory/hosts", "--skip-tags", "cluster", "site.yml")
    return yaml.safe_load(out.read_text())["networking"]["podSubnet"].split(","), our_fact(folder, "pods")


def layered(places: list[str]) -> Files:
    """A project that sets `pods` in each of these places, to a range of its own."""
    values = {place: f"10.{PLACES.index(place) + 1}.0.0/16" for place in places}

    def at(place: str) -> dict[str, str]:
        return {"pods": values[place]} if place in values else {"other": "x"}

    def line(place: str) -> str:
        return "".join(f"{key}={value}\n" for key, value in at(place).items())

    sections = "".join(f"[{place}]\n{line(place)}" for place in PLACES if place.endswith(":vars"))
    play = {
        "hosts": "masters",
        "gather_facts": False,
        "vars": at("play"),
        "vars_files": ["extra.yml"],
        "pre_tasks": [{"include_vars": "included.yml"}, {"set_fact": at("set_fact")}],
        "roles": [{"role": "init", "vars": at("entry"), **at("parameter")}],
    }
    return {
        **{place: at(place) for place in PLACES if place.endswith(".yml")},
        "inventory/hosts": f"[masters]\ncp1 {LOCAL} {line('host line')}[parent:children]\nmasters\n{sections}",
        "site.yml": [play],
        "roles/init/defaults/main.yml": at("defaults"),
        "roles/init/vars/main.yml": at("role"),
        "roles/init/templates/config.j2": CONFIG,
        "roles/init/tasks/main.yml": [{"block": [{**RENDER, "vars": at("task")}, INIT], "vars": at("block")}],
    }


@pytest.mark.parametrize("top", range(1, len(PLACES), 2))
def test_precedence(tmp_path: Path, top: int) -> None:
    others = random.Random(top).sample(PLACES[:top], top // 2)
    real, ours = pods(tmp_path, layered([PLACES[top], PLACES[top - 1], *others]))
    assert ours["values"] == real


def test_jinja(tmp_path: Path) -> None:
    hosts = f"[masters]\ncp1 {LOCAL} off=false listed=\"['a', '10.3.0.0/16']\"\n[workers]\nw[1:2] net=10.4.0.0/16\n"
    nets = [
        {"use": "pods", "cidr": "10.6.0.0/16"},
        {"use": "x", "cidr": "y"},
        {"use": "z", "cidr": "fd00::/56"},
    ]
    play = {"hosts": "masters", "gather_facts": False, "vars": {"base": "10.20.0.0/16", "nets": nets}}
    folder, out = tmp_path / "project", tmp_path / "out.txt"
    play["tasks"] = [RENDER, INIT]
    write(folder, {"hosts": f"{hosts}[all:vars]\nout={out}\n", "site.yml": [play]})
    write(folder, {"config.j2": "".join(f"{expression} \n" for expression in EXPRESSIONS)})
    ansible("ansible-playbook", folder, "-i", "hosts", "--skip-tags", "cluster", "site.yml")
    known = 0
    for expression, real in zip(EXPRESSIONS, out.read_text().split(), strict=True):
        write(folder, {"config.j2": CONFIG.replace("{{ pods }}", f"{expression} ")})
        ours = our_fact(folder, "pods")
        if ours["state"] != "unknown":
            assert ours["values"] == real.split(","), expression
            known += 1
    assert known >= len(EXPRESSIONS) - 1


def test_loops_conditions_and_includes(tmp_path: Path) -> None:
    gather = {"set_fact": {"found": "{{ found | default([]) + [item.value] }}"}, "when": "item.key != 'b'"}
    tasks = [
        {**gather, "with_dict": {"a": "10.1.0.0/16", "b": "10.2.0.0/16", "c": "fd00::/56"}},
        {"include_tasks": "{{ name }}.yml", "vars": {"pods": "{{ found | join(',') }}", "name": "init"}},
    ]
    files = {
        "inventory/hosts": f"[masters]\ncp[1:3] {LOCAL}\n",
        "site.yml": [{"hosts": "masters[1:]:!cp3", "gather_facts": False, "tasks": tasks}],
        "init.yml": [RENDER, INIT],
        "config.j2": CONFIG,
    }
    real, ours = pods(tmp_path, files)
    assert ours["values"] == real


@pytest.mark.parametrize(
    ("name", "inventory"),
    [
        (
            "hosts.ini",
            "[masters]\n10.0.0.[8:12:2]:2222\n[workers]\n10.[1:2].0.[:1] # a\nw ansible_host='10.3.0.1'\n",
        ),
        (
            "hosts.yml",
            {
                "all": {
                    "children": {
                        "masters": {"hosts": {"10.0.[1:3].7": None, "b": {"ansible_host": "10.4.0.1"}}}
                    }
                }
            },
        ),
    ],
)
def test_inventories(tmp_path: Path, name: str, inventory: Any) -> None:
    folder = tmp_path / "project"
    write(
        folder, {name: inventory, "site.yml": [{"hosts": "masters", "tasks": [{"command": "kubeadm init"}]}]}
    )
    listed = json.loads(ansible("ansible-inventory", folder, "-i", name, "--list"))
    hosts = [host for group in listed.values() for host in group.get("hosts", [])]
    real = {listed["_meta"]["hostvars"].get(host, {}).get("ansible_host", host) for host in hosts}
    assert set(our_fact(folder, "nodes")["values"]) == real
