"""Settings and comments that the release accepted act as they did."""

import shutil

import pytest
from binaries import NEW, OLD, SOURCE

RULE = "cni/pod-range-mismatch"
LEVELS = ["ignore", "note", "warning"]
SETTINGS = [
    "version: 1\nexclude: [mismatch/flannel.yaml]",
    'exclude: ["kubeadm.*"]',
    *(f"rules: [{{rule: {RULE}, level: {level}, reason: known}}]" for level in LEVELS),
    f"rules: [{{rule: {RULE}, level: ignore, reason: known, paths: [mismatch/]}}]",
    f"rules: [{{rule: {RULE}, level: ignore, reason: known, paths: elsewhere/}}]",
    f"rules: [{{rule: {RULE}, level: note, reason: known}}, {{rule: {RULE}, level: warning, reason: last}}]",
    "clusters: [{name: a, paths: mismatch/kubeadm.yaml}, {name: b, paths: [mismatch/flannel.yaml]}]",
    "clusters: [{name: a, paths: mismatch/}, {name: b, paths: minimal.yaml}]\nconnected: [[a, b]]",
]
COMMENTS = [f"# kubeplumb: {level}-file[{RULE}] known" for level in LEVELS]


def outcome(binary, folder):
    """The exit status, the files read, how many findings were silenced, and the findings."""
    status, report = binary.lint(folder)
    findings = {(finding["rule"], finding["severity"]) for finding in report["findings"]}
    return (
        status,
        {file["path"] for file in report["files"] if file["readAs"] != "settings"},
        report["silenced"],
        findings,
    )


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(SOURCE / "examples/mismatch", tmp_path / "mismatch")
    shutil.copy(SOURCE / "examples/minimal.yaml", tmp_path)
    return tmp_path


def assert_acts_as_it_did(folder, path, text):
    without = outcome(OLD, folder)
    path.write_text(text)
    old = outcome(OLD, folder)
    assert old != without, "it does nothing in the release"
    assert all(rule != "input/invalid-settings" for rule, _ in old[3]), "the release refuses it"
    assert outcome(NEW, folder) == old


@pytest.mark.parametrize("settings", SETTINGS)
def test_settings_file(settings, folder):
    assert_acts_as_it_did(folder, folder / ".kubeplumb.yaml", settings)


@pytest.mark.parametrize("comment", COMMENTS)
def test_comment_for_a_file(comment, folder):
    path = folder / "mismatch/kubeadm.yaml"
    assert_acts_as_it_did(folder, path, f"{comment}\n{path.read_text()}")


@pytest.mark.parametrize("key", ["networking:", "  podSubnet:"])
def test_comment_above_a_key(key, folder):
    path = folder / "mismatch/kubeadm.yaml"
    assert_acts_as_it_did(
        folder, path, path.read_text().replace(key, f"# kubeplumb: ignore[{RULE}] known\n{key}")
    )
