"""Commands, flags, exit statuses, JSON keys, and the files that commands write."""

import json
import re
import shutil
from dataclasses import dataclass

import pytest
import shapes
from binaries import NEW, OLD, SOURCE, paths_in

SPEC = "examples/minimal.yaml"
# Each runs in a folder with the release's examples. The release says what is right.
COMMAND_LINES = [
    "",
    "--help",
    "--version",
    "-h",
    "-V",
    "help lint",
    "no-such-command",
    "lint",
    "lint nowhere",
    "lint --no-such-flag",
    "lint --format no-such-format",
    "lint --diff --format json",
    f"lint {SPEC} -",
    *(
        f"lint {path} --format {form}"
        for path in (SPEC, "examples/mismatch")
        for form in ("human", "json", "sarif", "github")
    ),
    *(f"lint {path} --fail-on {level}" for path in (SPEC, "warns.sh") for level in ("error", "warning")),
    "lint examples/mismatch --host",
    "lint misspelt.yaml",
    "lint misspelt.yaml --diff",
    "lint misspelt.yaml --fix",
    "lint empty",
    "lint empty --fail-on warning",
    "render",
    "render overlap.yaml",
    "render misspelt.yaml",
    f"render {SPEC}",
    f"render {SPEC} --out out",
    f"render {SPEC} --check",
    f"render {SPEC} --force",
    f"render {SPEC} --check --force",
    "init",
    "init overlap.yaml",
    "init own.yaml --name lab --kubernetes 1.34.3 --cni calico --endpoint api.example.com:8443",
    "init --control-plane cp=192.168.56.10 --worker 192.168.56.11 --worker w=192.168.56.12",
    "init --kubernetes-version 1.33.4 --avoid 10.96.0.0/12,10.244.0.0/16 --avoid 172.16.0.0/12",
    "init --cni no-such-cni",
    "import",
    "import empty",
    "import examples/mismatch",
    "import examples/mismatch/kubeadm.yaml --name lab --kubernetes 1.33.4 --cni cilium",
    "import examples/mismatch/kubeadm.yaml --kubernetes-version 1.33.4 --cni none",
    "plan",
    "plan empty",
    "plan nowhere.yaml",
    "plan overlap.yaml",
    f"plan {SPEC}",
    f"plan {SPEC} --html plan.html",
    "images",
    "images overlap.yaml",
    f"images {SPEC}",
    "resolve",
    f"resolve kubernetes.default {SPEC} --format human -n web",
    f"resolve kubernetes.default {SPEC} --format json",
    f"resolve db {SPEC} --format json --namespace web --ndots 2",
    "resolve www.example.org examples/mixed-vxlan.yaml resolv.conf --format json --wildcard corp.example.com",
    f"resolve db {SPEC} --ndots 16",
    "explain",
    "explain cidr/host-bits",
    "explain no/such-rule",
    "schema",
    *(f"completions {shell}" for shell in ("bash", "elvish", "fish", "powershell", "zsh", "no-such-shell")),
    "man",
]
FILES = {
    "misspelt.yaml": "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nclusterNmae: lab\n",
    "overlap.yaml": "apiVersion: kubeplumb/v1\nkind: Cluster\nname: lab\nkubernetes: {version: 1.34.3}\n"
    "cni: {flannel: {}}\nnetwork: {pods: 10.96.0.0/16}\n",
    "warns.sh": "kubeadm join 192.168.56.10:6443 --token 9a08jv.c0izixklcxtmnze7\n",
    "resolv.conf": "search corp.example.com\n",
}
STDIN = "10.100.0.0/16 via 192.168.56.1 dev eth0\n"


@dataclass
class Parameter:
    """A flag or a positional argument, as --help shows it."""

    spellings: list[str]
    takes_value: bool
    values: list[str]
    default: str | None


def entries(page, heading):
    """The entries of a section of a help page, each on one line."""
    section = re.search(rf"^{heading}:\n((?:(?: .*)?\n)*)", page, re.MULTILINE)
    found = re.split(r"^(?= {2}\S| {6}--)", section[1] if section else "", flags=re.MULTILINE)
    return [entry.strip() for entry in found if entry.strip()]


def commands(binary):
    return [entry.split()[0] for entry in entries(binary.output("--help"), "Commands")]


def parameters(binary, command):
    """By a flag's long name, or an argument's position."""
    page, found = binary.output(f"{command} -h"), {}
    for position, entry in enumerate(entries(page, "Arguments") + entries(page, "Options"), 1):
        head, text = re.split(r"\s{2,}", entry)[0], " ".join(entry.split())
        spellings = re.findall(r"(?<!\S)--?[\w-]+", head)
        values = re.search(r"\[possible values: (.*?)]", text)
        # A default of several words is a description.
        default = re.search(r"\[default: (\S+)]", text)
        found[spellings[-1] if spellings else f"argument {position}"] = Parameter(
            spellings,
            "<" in head and bool(spellings),
            values[1].split(", ") if values else [],
            default and default[1],
        )
    return found


COMMANDS = ["", *(command for command in commands(OLD) if command != "help")]


def test_every_command_stays():
    assert set(commands(OLD)) <= set(commands(NEW))


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_keeps_its_spellings_values_and_default(command):
    old, new = parameters(OLD, command), parameters(NEW, command)
    assert "--help" in old
    for name, was in old.items():
        assert name in new
        assert set(was.spellings) <= set(new[name].spellings), name
        assert set(was.values) <= set(new[name].values), name
        assert was.takes_value == new[name].takes_value, name
        assert was.default in (None, new[name].default), name


@pytest.mark.parametrize("command", COMMANDS)
def test_the_command_lines_use_every_flag_and_value(command):
    lines = [f"{line} " for line in COMMAND_LINES if line.startswith(command)]
    assert lines
    for name, parameter in parameters(OLD, command).items():
        flag = name if parameter.spellings else command
        uses = parameter.spellings + [f"{flag} {value}" for value in parameter.values]
        assert name == "--help" or not [use for use in uses if not any(f"{use} " in line for line in lines)]


def run_in(folder, binary, line):
    shutil.copytree(SOURCE / "examples", folder / "examples")
    (folder / "empty").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return binary.run(line, folder, STDIN)


@pytest.mark.parametrize("line", COMMAND_LINES)
def test_command_line(line, tmp_path, only_corrections):
    old, new = run_in(tmp_path / "old", OLD, line), run_in(tmp_path / "new", NEW, line)
    differences = [
        f"{path} is not written" for path in paths_in(tmp_path / "old") - paths_in(tmp_path / "new")
    ]
    if old.returncode != new.returncode:
        differences.append(f"exit status {old.returncode} is now {new.returncode}")
    elif old.stdout and not new.stdout:
        differences.append("nothing is printed")
    elif old.stdout.startswith("{") and line != "schema":
        reports = [json.loads(result.stdout) for result in (old, new)]
        assert reports[0]["version"] == reports[1]["version"]
        differences += shapes.breaks(reports[:1], reports[1:])
    only_corrections(differences)
