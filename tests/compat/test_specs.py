"""Specs that the release shipped or wrote, its schema, and the folders that it rendered."""

import functools
import json
import shutil
import tempfile
from pathlib import Path

import jsonschema
import pytest
import shapes
import yaml
from binaries import NEW, OLD, SOURCE, paths_in

LOCK = "rendered/kubeplumb.lock"
EXAMPLES = sorted((SOURCE / "examples").glob("*.yaml"))
SHIPPED = [*EXAMPLES, *sorted(SOURCE.glob("tests/formats/*/[!.]*.yaml"))]
NODES = "--control-plane 192.168.56.10 --worker 192.168.56.11 --avoid 10.96.0.0/12"


def written_by_init():
    for flags in ["", *(f"--cni {cni} {NODES}" for cni in ("flannel", "calico", "cilium", "none"))]:
        with tempfile.TemporaryDirectory() as folder:
            OLD.output(f"init {flags}", Path(folder))
            yield " ".join(flags.split()[:2]) or "no flags", Path(folder, "cluster.yaml").read_text()


def written_by_import():
    for case in sorted(SOURCE.glob("tests/cases/*/fixed")):
        attempts = (OLD.run(f"import . {flags}", case) for flags in ("", "--kubernetes 1.34.3 --cni flannel"))
        text = next((attempt.stdout for attempt in attempts if attempt.returncode == 0), None)
        # The release does not render every spec that it imports.
        if text and OLD.run("lint -", stdin=text).returncode == 0:
            yield case.parent.name, text


def distinct(specs):
    names = {text: name for name, text in specs}
    return [pytest.param(text, id=name) for text, name in names.items()]


@functools.cache
def schema(binary):
    return json.loads(binary.output("schema"))


def narrowings(old, new, path=""):
    """What the old schema has or allows, and the new one does not."""
    for keyword in ("type", "enum"):
        was, now = (
            {*([value] if isinstance(value, str) else value)}
            for value in (old.get(keyword, []), new.get(keyword, []))
        )
        yield from (f"{path} may not be {value}" for value in was - now if now)
    yield from (
        f"{path}.{key} is now required" for key in {*new.get("required", [])} - {*old.get("required", [])}
    )
    if "default" in old and old["default"] != new.get("default"):
        yield f"{path} has another default"
    for key, below in old.get("properties", {}).items():
        if key in new.get("properties", {}):
            yield from narrowings(below, new["properties"][key], f"{path}.{key}")
        else:
            yield f"{path}.{key} is gone"
    if "items" in old:
        yield from narrowings(old["items"], new.get("items", {}), f"{path}[]")


def test_the_schema_keeps_every_key_and_value(only_corrections):
    assert schema(OLD)["properties"]
    only_corrections(narrowings(schema(OLD), schema(NEW)))


def takeover_differences(spec):
    """Has the release render the spec, and today's binary read that folder and take it over."""
    folder = spec.parent
    OLD.output(f"render {spec.name}", folder)
    paths, lock = paths_in(folder), json.loads((folder / LOCK).read_text())
    (folder / "rendered/notes.txt").write_text("mine")
    result = NEW.run(f"diff rendered {spec.name} --format json", folder)
    if result.returncode == 2:
        yield "diff cannot read the folder"
    else:
        # `render` only lists the files that a new render adds or alters.
        changes = [own for own in json.loads(result.stdout)["changes"] if own["key"] != "render"]
        yield from (f"diff: {change['key']} is {change['impact']}" for change in changes)
    result = NEW.run(f"render {spec.name}", folder)
    if result.returncode != 0:
        print(result.stdout, result.stderr)
        yield f"render exits with {result.returncode}"
        return
    assert (folder / "rendered/notes.txt").read_text() == "mine"
    yield from (f"{path} is not written" for path in paths - paths_in(folder))
    new_lock = json.loads((folder / LOCK).read_text())
    yield from shapes.breaks([lock | {"files": {}}], [new_lock], "lock")
    for key, value in lock["settings"].items():
        if new_lock["settings"].get(key) != value:
            yield f"{key} {value} is now {new_lock['settings'].get(key)}"
    written = yaml.safe_load(spec.read_text())
    yield from (
        f"schema: {error.message}" for error in jsonschema.Draft7Validator(schema(NEW)).iter_errors(written)
    )


@pytest.mark.parametrize("name", [path.relative_to(SOURCE).as_posix() for path in SHIPPED])
def test_shipped_spec(name, tmp_path, only_corrections):
    spec = SOURCE / name
    folder = shutil.copytree(spec.parent, tmp_path / "copy")
    only_corrections(takeover_differences(folder / spec.name))


@pytest.mark.parametrize("text", distinct(written_by_init()))
def test_new_spec(text, tmp_path, only_corrections):
    (tmp_path / "cluster.yaml").write_text(text)
    only_corrections(takeover_differences(tmp_path / "cluster.yaml"))


@pytest.mark.parametrize("text", distinct(written_by_import()))
def test_imported_spec(text, tmp_path, only_corrections):
    (tmp_path / "cluster.yaml").write_text(text)
    only_corrections(takeover_differences(tmp_path / "cluster.yaml"))


@pytest.mark.parametrize("name", [path.name for path in EXAMPLES[:3]])
def test_the_lock_still_protects_a_hand_edit(name, tmp_path):
    folder = shutil.copytree(SOURCE / "examples", tmp_path / "copy")
    OLD.output(f"render {name}", folder)
    edited = folder / "rendered/kubeadm.yaml"
    edited.write_text(edited.read_text() + "# mine\n")
    before = {path: (folder / path).read_bytes() for path in paths_in(folder)}
    refusals = [binary.run(f"render {name}", folder) for binary in (OLD, NEW)]
    assert refusals[0].returncode == refusals[1].returncode != 0
    assert {path: (folder / path).read_bytes() for path in paths_in(folder)} == before
    NEW.output(f"render {name} --force", folder)
    assert "# mine" not in edited.read_text()
    NEW.output(f"render {name} --check", folder)


def test_the_lock_still_refuses_another_cluster(tmp_path):
    first, second = EXAMPLES[:2]
    shutil.copy(first, tmp_path)
    OLD.output(f"render {first.name}", tmp_path)
    shutil.copy(second, tmp_path)
    old, new = (binary.run(f"render {second.name}", tmp_path) for binary in (OLD, NEW))
    assert old.returncode == new.returncode != 0
