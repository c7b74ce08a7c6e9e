"""Neovim, set up as the manual says, drives the language server. A JSON Schema validator reads the spec's schema."""

import json
import re
from pathlib import Path
from typing import Any

import jsonschema
import pytest
import yaml

import tools

KUBEADM = """\
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
networking: {serviceSubnet: 10.96.0.0/12}
"""
KUBELET = """\
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
clusterDNS: [10.96.0.10]
"""
SCRIPT = """\
NOTE="größe 🦀 日本" PODS=10.32.0.0/16
echo "größe 🦀 日本"; kubeadm init --pod-network-cidr $PODS --service-cidr 10.32.8.0/24
"""


def in_neovim(tmp_path: Path, files: dict[str, str], scenario: str) -> Any:
    """What a scenario of editor.lua saw, in a repository whose name needs escaping."""
    folder = tmp_path / "mon cluster é"
    (folder / ".git").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    [set_up] = re.findall(r"```lua\n(.*?)```", (tools.ROOT / "docs/editors.md").read_text(), re.DOTALL)
    (tmp_path / "init.lua").write_text(set_up)
    (tmp_path / "kubeplumb").symlink_to(tools.binary())
    command = [tools.tool("editor", "nvim"), "-n", "-u", tmp_path / "init.lua", "-l"]
    env = {"HOME": str(tmp_path), "PATH": f"{tmp_path}:{tools.SYSTEM_PATH}"}
    result = tools.run([*command, Path(__file__).with_name("editor.lua"), scenario], cwd=folder, env=env)
    assert {name: (folder / name).read_text(encoding="utf-8") for name in files} == files, "nothing is saved"
    return json.loads(tools.succeeded(result))


def test_an_edit_draws_a_finding_in_another_file_and_a_fix_clears_it(tmp_path: Path) -> None:
    seen = in_neovim(tmp_path, {"kubeadm.yaml": KUBEADM, "kubelet.yaml": KUBELET}, "edit_and_fix")
    finding = {"code": "dns/address-mismatch", "related": ["kubeadm.yaml"]}
    assert seen["opened"] == seen["undone"] == seen["fixed"] == []
    assert [{key: own[key] for key in finding} for own in seen["edited"]] == [finding]
    assert "10.96.0.10" in seen["edited"][0]["text"]
    assert seen["line"] == "clusterDNS: [10.32.0.10]"


def test_marks_and_hovers_fall_on_their_text_after_wide_characters(tmp_path: Path) -> None:
    seen = in_neovim(tmp_path, {"up.sh": SCRIPT}, "wide_text")
    assert [(own["code"], own["text"]) for own in seen["marks"]] == [
        ("cidr/pod-service-overlap", "10.32.0.0/16")
    ]
    assert seen["hover"].startswith("$PODS = 10.32.0.0/16\n65,536 addresses")
    assert seen["hover"].endswith("Defined at up.sh:1")


@pytest.mark.parametrize("name", ["kubeadm.yaml", "up.sh"])
def test_typing_a_file_key_by_key_never_stops_the_server(tmp_path: Path, name: str) -> None:
    files = {"kubeadm.yaml": KUBEADM.replace("96", "32") + "---\n" + KUBELET, "up.sh": SCRIPT}
    seen = in_neovim(tmp_path, {name: files[name]}, "retype")
    assert seen["keys"] > 80 and seen["complaints"] == []
    assert seen["after"] == seen["before"] != []


@pytest.fixture(scope="module")
def validator() -> jsonschema.Draft7Validator:
    schema = json.loads(tools.succeeded(tools.run([tools.binary(), "schema"])))
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_the_schema_admits_what_real_kubeadm_prints_and_offers_each_key(
    validator: jsonschema.Draft7Validator,
) -> None:
    components = "--component-configs=KubeletConfiguration,KubeProxyConfiguration"
    printed = tools.run([tools.tool("node-1.34", "kubeadm"), "config", "print", "init-defaults", components])
    documents = yaml.safe_load_all(tools.succeeded(printed))
    passed = dict(zip(["init", "cluster", "kubelet", "kubeProxy"], sorted(documents, key=rank), strict=True))
    spec = tools.examples("flannel")["minimal"]
    validator.validate(spec | {"passThrough": passed})
    for name, document in passed.items():
        offered = validator.schema["properties"]["passThrough"]["properties"][name]["properties"]
        assert set(document) - set(offered) == {"apiVersion", "kind"}, name
    assert validator.is_valid(spec | {"passThrough": {"kubelet": {"maxPods": None, "keyOfTomorrow": 1}}})
    assert not validator.is_valid(spec | {"passThrough": {"kubeProxy": {"conntrack": {"min": "many"}}}})


def rank(document: tools.Spec) -> int:
    return ["Init", "Cluster", "Kubelet", "KubeProxy"].index(document["kind"].removesuffix("Configuration"))
