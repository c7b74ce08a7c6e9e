"""Rule names, and what lint reports on the release's own cases."""

import functools
import json

import pytest
import shapes
from binaries import NEW, OLD, SOURCE

CASES = SOURCE / "tests/cases"
SIDES = sorted(side.relative_to(CASES).as_posix() for side in CASES.glob("*/*") if side.is_dir())


@functools.cache
def linted(binary, side):
    return binary.lint(CASES / side)


def problems(report):
    return {finding["rule"] for finding in report["findings"] if finding["severity"] != "note"}


def kinds(report):
    return {(file["path"], file["readAs"]) for file in report["files"]}


def test_every_rule_keeps_its_name():
    old, new = ({line.split()[0] for line in binary.output("explain").splitlines()} for binary in (OLD, NEW))
    assert old and not old - new


@pytest.mark.parametrize("side", SIDES)
def test_case(side, only_corrections):
    (old_status, old), (new_status, new) = linted(OLD, side), linted(NEW, side)
    differences = [f"{rule} is not reported" for rule in problems(old) - problems(new)]
    if old_status != new_status:
        differences.append(f"exit status {old_status} is now {new_status}")
    differences += [f"{path} is not read as {kind}" for path, kind in kinds(old) - kinds(new)]
    only_corrections(differences)


def test_the_kinds_of_file_that_no_case_has(tmp_path):
    cluster = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
    (tmp_path / ".kubeplumb.yaml").write_text("version: 1\n")
    arms = "{% if a %}\ndns: {imageTag: a\n{% else %}\ndns: {imageTag: b\n{% endif %}\n}\n"
    (tmp_path / "kubeadm.yaml.j2").write_text(cluster + arms)
    (tmp_path / "cut.yaml").write_text(cluster + "networking: {podSubnet: [\n")
    old, new = (kinds(binary.lint(tmp_path)[1]) for binary in (OLD, NEW))
    assert {kind for _, kind in old} >= {"settings", "template", "malformed"}
    assert old <= new


def test_json_keeps_its_keys_and_types(only_corrections):
    only_corrections(shapes.breaks(*([linted(binary, side)[1] for side in SIDES] for binary in (OLD, NEW))))


def test_sarif_keeps_its_keys_and_types(only_corrections):
    old, new = (json.loads(binary.run("lint --format sarif", CASES).stdout) for binary in (OLD, NEW))
    assert old["runs"][0]["results"]
    only_corrections(shapes.breaks([old], [new]))
