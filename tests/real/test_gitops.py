"""Real Kustomize and Helm judge what lint resolves: its pod ranges are equal to theirs or unknown, never different."""

import json
import random
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

import tools

type Tree = dict[str, Any]
type Ranges = set[str]

PROJECTS = 80
STOCK_CILIUM_POOL = "10.0.0.0/8"
POOL_VARIABLE = "CALICO_IPV4POOL_CIDR"
POOL_LIST = "cilium.ipam.operator.clusterPoolIPv4PodCIDRList"


class Project:
    """A folder of files, in which each range is written once."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.folder = folder
        self.random = random.Random(seed)
        self.numbers = iter(range(1, 250))

    def range(self) -> str:
        return f"10.{next(self.numbers)}.0.0/16"

    def write(self, path: str, content: object) -> None:
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else yaml.safe_dump(content), "utf-8")

    def new_file(self, folder: str, content: object) -> str:
        name = f"file-{next(self.numbers)}.yaml"
        self.write(f"{folder}/{name}", content)
        return name

    def linted_pods(self) -> Ranges | None:
        result = tools.run([tools.binary(), "lint", "--format", "json"], cwd=self.folder)
        assert result.returncode in (0, 1), result.stderr
        facts = [
            cluster["facts"]["pods"] for cluster in json.loads(result.stdout or "{}").get("clusters", [])
        ]
        return {value for fact in facts for value in fact["values"]} or None


def assert_equal_or_unknown(tmp_path: Path, build: Callable[[Project], Ranges | None], floor: float) -> None:
    """`build` writes a project and gives the real tool's ranges, or None if the tool refuses it."""
    projects = [Project(tmp_path / str(seed), seed) for seed in range(PROJECTS)]
    judged = [
        (project.folder, real, project.linted_pods()) for project in projects if (real := build(project))
    ]
    assert [(folder, real, ours) for folder, real, ours in judged if ours not in (None, real)] == []
    assert len(judged) > PROJECTS / 2
    assert sum(ours is not None for _, _, ours in judged) >= floor * len(judged)


def calico_node(project: Project) -> Tree:
    env = [{"name": "IP", "value": "autodetect"}, {"name": POOL_VARIABLE, "value": project.range()}]
    container = {"name": "calico-node", "image": "calico/node:v3.28.0", "env": env}
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": "calico-node", "namespace": "kube-system", "labels": {"app": "calico"}},
        "spec": {"template": {"spec": {"containers": [container]}}},
    }


def installation(project: Project) -> Tree:
    pools = [{"name": name, "cidr": project.range()} for name in ("one", "two")]
    return {
        "apiVersion": "operator.tigera.io/v1",
        "kind": "Installation",
        "metadata": {"name": "default", "labels": {"app": "calico"}},
        "spec": {"calicoNetwork": {"ipPools": pools}},
    }


def target(project: Project, subject: Tree) -> Tree:
    name = subject["metadata"]["name"]
    narrowings = [
        {},
        {"name": name},
        {"name": f"x-{name}"},
        {"name": f"{name[:3]}.*"},
        {"name": name[:3]},
        {"namespace": "kube-system"},
        {"namespace": "moved"},
        {"group": "apps"},
        {"version": "v2"},
        {"labelSelector": "app=calico"},
        {"labelSelector": "app!=calico"},
        {"labelSelector": "app in (calico, other),!tier"},
        {"labelSelector": "tier notin (net)"},
        {"annotationSelector": "owner=us"},
    ]
    return {"kind": subject["kind"], **project.random.choice(narrowings)}


def merge_patch(project: Project, subject: Tree) -> Tree:
    head = {key: subject[key] for key in ("apiVersion", "kind")}
    head["metadata"] = {key: value for key, value in subject["metadata"].items() if key != "labels"}
    if subject["kind"] == "Installation":
        return {**head, "spec": {"calicoNetwork": {"ipPools": [{"name": "one", "cidr": project.range()}]}}}
    pool = {"name": POOL_VARIABLE, "value": project.range()}
    env = project.random.choice([[pool], [{"name": "OTHER", "value": "1"}], [pool, {"$patch": "replace"}]])
    return {**head, "spec": {"template": {"spec": {"containers": [{"name": "calico-node", "env": env}]}}}}


def json_patch(project: Project, subject: Tree) -> list[Tree]:
    index = project.random.choice([0, 1])
    if subject["kind"] == "DaemonSet":
        path = f"/spec/template/spec/containers/0/env/{index}/value"
        return [{"op": "replace", "path": path, "value": project.range()}]
    pools = "/spec/calicoNetwork/ipPools"
    operations: list[Tree] = [
        {"op": "replace", "path": f"{pools}/{index}/cidr", "value": project.range()},
        {"op": "add", "path": f"{pools}/-", "value": {"cidr": project.range()}},
        {"op": "add", "path": f"{pools}/0", "value": {"cidr": project.range()}},
        {"op": "remove", "path": f"{pools}/{index}"},
    ]
    return [project.random.choice(operations)]


def replacement(project: Project, subject: Tree) -> Tree:
    paths = {
        "DaemonSet": f"spec.template.spec.containers.0.env.[name={POOL_VARIABLE}].value",
        "Installation": "spec.calicoNetwork.ipPools.[name=one].cidr",
    }
    source: Tree = {"kind": "ConfigMap", "name": "settings", "fieldPath": "data.pods"}
    into: Tree = {"select": {"kind": subject["kind"]}, "fieldPaths": [paths[subject["kind"]]]}
    if project.random.random() < 0.3:
        source["options"], into["options"] = {"delimiter": ".", "index": 1}, {"delimiter": ".", "index": 1}
    if project.random.random() < 0.3:
        into["reject"] = [{"name": subject["metadata"]["name"]}]
    return {"source": source, "targets": [into]}


def changes(project: Project, folder: str, subject: Tree) -> Tree:
    """Some of the keys that a kustomization may have."""

    def any_patch() -> object:
        return project.random.choice([merge_patch, json_patch])(project, subject)

    def file(content: object) -> str:
        return project.new_file(folder, content)

    named = {"kind": subject["kind"], "name": subject["metadata"]["name"], "version": "v1"}
    transformer = {"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "own"}}
    settings = {"name": "settings", "behavior": project.random.choice(["merge", "replace"])}
    makers: dict[str, list[Callable[[], object]]] = {
        "patches": [
            lambda: [{"path": file(merge_patch(project, subject))}],
            lambda: [
                {"patch": yaml.safe_dump(any_patch()), "target": target(project, subject)} for _ in "ab"
            ],
            lambda: [{"path": file(any_patch()), "target": target(project, subject)} for _ in "ab"],
        ],
        "patchesStrategicMerge": [lambda: [file(merge_patch(project, subject))]],
        "patchesJson6902": [lambda: [{"path": file(json_patch(project, subject)), "target": named}]],
        "transformers": [lambda: [file({**transformer, "path": file(any_patch()), "target": named})]],
        "replacements": [
            lambda: [replacement(project, subject)],
            lambda: [{"path": file([replacement(project, subject)])}],
        ],
        "configMapGenerator": [
            lambda: [{**settings, "literals": [f'pods="{project.range()}"']}],
            lambda: [{**settings, "envs": [file(f"# Ours\npods={project.range()}\n")]}],
        ],
        "namePrefix": [lambda: "x-"],
        "namespace": [lambda: "moved"],
        "labels": [lambda: [{"pairs": {"tier": "net"}}]],
        "commonAnnotations": [lambda: {"owner": "us"}],
    }
    keys = dict.fromkeys(["patches", *project.random.sample(sorted(makers), 2)])
    return {key: project.random.choice(makers[key])() for key in keys}


def pools_in(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        if "cidr" in value or value.get("name") == POOL_VARIABLE:
            yield value.get("cidr") or value["value"]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from pools_in(item)


def kustomized(project: Project) -> Ranges | None:
    subject = project.random.choice([calico_node, installation])(project)
    project.write("base/calico.yaml", subject)
    settings = {"name": "settings", "literals": [f"pods={project.range()}"]}
    project.write("base/kustomization.yaml", {"resources": ["calico.yaml"], "configMapGenerator": [settings]})
    component = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
    layers: dict[str, Tree] = {
        "part": component,
        "middle": {"resources": ["../base"]},
        "top": {"resources": ["../middle"], "components": ["../part"]},
    }
    for folder, layer in layers.items():
        project.write(f"{folder}/kustomization.yaml", {**layer, **changes(project, folder, subject)})
    built = tools.run([tools.tool("kustomize", "kustomize"), "build", "top"], cwd=project.folder)
    return set(pools_in(list(yaml.safe_load_all(built.stdout)))) if built.returncode == 0 else None


def test_kustomize_builds(tmp_path):
    assert_equal_or_unknown(tmp_path, kustomized, floor=0.9)


def cilium_values(project: Project) -> Tree:
    pools = [project.range() for _ in range(project.random.choice([1, 2]))]
    operators = [{"clusterPoolIPv4PodCIDRList": pools}] * 3 + [{"clusterPoolIPv4MaskSize": 25}, {}]
    return {"cilium": {"ipam": {"operator": project.random.choice(operators)}}}


def helm_flag(project: Project) -> list[str]:
    operator = POOL_LIST.rpartition(".")[0]
    makers: list[Callable[[], list[str]]] = [
        lambda: ["-f", project.new_file(".", cilium_values(project))],
        lambda: [f"--values={project.new_file('.', cilium_values(project))}"],
        lambda: ["-f", ",".join(project.new_file(".", cilium_values(project)) for _ in "ab")],
        lambda: ["--set", f"{POOL_LIST}={{{project.range()},{project.range()}}}"],
        lambda: ["--set", f"other=a\\,b,{POOL_LIST}[0]={project.range()}"],
        lambda: ["--set", f"{operator}.clusterPoolIPv4MaskSize=26"],
        lambda: ["--set-string", f"{POOL_LIST}={{{project.range()}}}"],
        lambda: ["--set-json", f'{POOL_LIST}=["{project.range()}"]'],
        lambda: ["--set-json", f'other=1,{POOL_LIST}=["{project.range()}"]'],
        lambda: ["--set-json", f'{operator}={{"clusterPoolIPv4MaskSize":25}}'],
        lambda: ["--set-literal", f"{POOL_LIST}[0]={project.range()}"],
    ]
    return project.random.choice(makers)()


def templated(project: Project) -> Ranges | None:
    """A wrapper around a stand-in for Cilium's chart, whose one template prints its values."""
    inner = {"name": "cilium", "version": "1.18.2"}
    wrapper = {"apiVersion": "v2", "name": "network", "version": "1.0.0", "dependencies": [inner]}
    project.write("network/Chart.yaml", wrapper)
    project.write("network/values.yaml", cilium_values(project))
    flags = [word for _ in range(project.random.randrange(4)) for word in helm_flag(project)]
    project.write("up.sh", shlex.join(["helm", "install", "network", "./network", *flags]))
    project.write("network/charts/cilium/Chart.yaml", {"apiVersion": "v2", **inner})
    project.write("network/charts/cilium/templates/values.yaml", "printed: {{ toJson .Values }}")
    result = tools.run(
        [tools.tool("helm", "helm"), "template", "network", "./network", *flags], cwd=project.folder
    )
    if result.returncode != 0:
        return None
    operator = yaml.safe_load(result.stdout)["printed"]["ipam"]["operator"]
    return set(operator.get("clusterPoolIPv4PodCIDRList", [STOCK_CILIUM_POOL]))


def test_helm_templates(tmp_path):
    assert_equal_or_unknown(tmp_path, templated, floor=0.8)
