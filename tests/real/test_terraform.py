"""OpenTofu, with no provider and no network, judges what lint makes of variables, functions and templates.

Each expression becomes the API server's host name in one cluster, which lint reports as a fact.
"""

import json
import random
from pathlib import Path

import tools

WRITTEN = r"""
cidrsubnet("10.0.9.9/16", 8, 2)
cidrhost("10.0.0.0/24", -2)
cidrhost("010.0.0.0/8", 300)
cidrsubnets("10.0.0.0/16", 4, 8, 4)
cidrsubnet("fd00::/48", 16, 258)
cidrnetmask("10.0.0.0/12")
element(["a", "b", "c"], 7)
merge({ b = 1, a = { x = 1 } }, null, { a = { y = 2 } })
coalesce("", null, "z")
[for k, v in { b = 1, a = 2 } : "${k}${v}"]
[for k, v in toset(["b", "a", "b"]) : "${k}${v}"]
{ for s in ["ab", "ac", "b"] : substr(s, 0, 1) => s... if s != "b" }
[{ a = [1, 2] }, { a = [3, 4] }][*].a[0]
[{ a = [1, 2] }, { a = [3, 4] }].*.a[0]
replace("a.b.c", "/(\\w)\\./", "$1-")
regex("(\\d+)\\.(\\d+)", "v1.34.3")
can(regex("^x", "abc"))
indent(2, "a\nb\n")
format("%s-%02d|%-3s|%q|%[1]s%%", "n", 7, "x", "y")
formatlist("%s:%d", ["a", "b"], 80)
try({ a = 1 }.b, [1][3], "z")
lookup({ a = 1 }, "b", 5)
flatten([[1, [2]], [], 3])
zipmap(split(",", "a,b"), range(5, 1, -2))
compact(distinct(concat(["a", ""], ["a", "b"])))
setproduct(["a", "b"], [1, 2])
[floor(7 / 2), 7 % 4, -2 * 3 + 1, 1.30, max(1, [5, 2]...), 1 == "1", !true || 2 > 1]
base64encode("kubeadm")
base64decode(base64encode("a b"))
yamldecode(yamlencode({ b = ["1", 2, true], a = "x: y\nz" }))
jsondecode("{\"b\": [1], \"a\": null}")
[trimsuffix("a.b", ".b"), trim("..a.", "."), chomp("a\n"), upper("a"), length("abc")]
"a $${b} %%{c} $d $$e \t \"f\""
"a ${~ "b" ~} c%{ if false } d %{~ else ~} e%{ endif }"
templatefile("loop.tftpl", { items = ["a", "b"], flag = true })
[local.flush, local.stripped]
[var.layered, var.overridden, var.nulled, var.typed]
[module.child["b"].joined, module.child["a"].kept, terraform_data.many[*].input]
""".strip().splitlines()

FILES = {
    "loop.tftpl": "x:\n%{ for i, v in items ~}\n  - ${i} ${v} $${h} $h\n%{ endfor ~}\n  %{~ if flag }y%{ endif }\n",
    "locals.tf": """locals {
  flush = <<-E
    a

      ${"b"} $${c}
    E
  stripped = <<-E
    a
    %{ for v in [1, 2] ~}
      ${v}
    %{ endfor ~}
    z
  E
}
resource "terraform_data" "many" {
  count = 2
  input = "n${count.index}"
}
module "child" {
  source   = "./child"
  for_each = { a = 1, b = 2 }
  given    = "${each.key}${each.value}"
  kept     = null
}
variable "layered" { default = { a = "default" } }
variable "overridden" { default = "first" }
variable "nulled" { default = "default" }
variable "typed" {
  type    = list(object({ n = string, o = optional(object({ p = optional(number, 4) }), {}), q = optional(bool) }))
  default = [{ n = 1, extra = 2 }]
}
""",
    "child/main.tf": """variable "given" {}
variable "kept" {
  default  = "default"
  nullable = false
}
output "joined" { value = "${var.given}@${path.module}" }
output "kept" { value = var.kept }
""",
    "a_override.tf": 'variable "overridden" { default = "second" }\n',
    "terraform.tfvars": 'layered = { b = "plain" }\nnulled = null\n',
    "terraform.tfvars.json": '{"layered": {"c": "json"}}',
    "a.auto.tfvars": 'layered = { d = "a" }\n',
    "b.auto.tfvars": 'layered = { e = "b" }\n',
}


def string(chance: random.Random, depth: int) -> str:
    if depth == 0:
        return json.dumps(chance.choice(["", "a", "b.c", " d ", "A-b", "10", "x.y.z"]))
    one, other, items = string(chance, depth - 1), string(chance, depth - 1), strings(chance, depth - 1)
    number = chance.randrange(5)
    return chance.choice(
        [
            f'"${{{one}}}-${{{other}}}"',
            f"join({one}, {items})",
            f"element({items}, {number})",
            f'replace({one}, ".", {other})',
            f"substr({one}, {number}, {chance.randrange(-1, 4)})",
            f"trimspace(lower({one}))",
            f'coalesce({one}, {other}, "z")',
            f"(contains({items}, {one}) ? {one} : {other})",
            f"try({items}[{number}], {one})",
            f'format("%4s%03d", {one}, length({items}))',
            f'cidrhost(cidrsubnet("10.{number}.0.0/16", {number + 3}, {number}), {chance.randrange(-9, 99)})',
        ]
    )


def strings(chance: random.Random, depth: int) -> str:
    one = string(chance, depth)
    if depth == 0:
        return f"[{one}, {string(chance, 0)}]"
    items = strings(chance, depth - 1)
    return chance.choice(
        [
            f'split(".", {one})',
            f"sort(concat({items}, [{one}]))",
            f"distinct(reverse({items}))",
            f"keys({{ for v in {items} : v => 1... }})",
            f'[for k, v in toset({items}) : "${{k}}_${{v}}"]',
        ]
    )


def host(expression: str) -> str:
    """An expression that spells another's value, exactly, as a host name."""
    encoded = f"base64encode(jsonencode({expression}))"
    letters = f'replace(replace(replace({encoded}, "=", ""), "+", "-p"), "/[/]/", "-s")'
    return (
        f'join(".", formatlist("h%sh", regexall(".{{1,40}}", lower(replace({letters}, "/([A-Z])/", "-$1")))))'
    )


def judge(expressions: list[str], folder: Path) -> float:
    """Asserts that each value is equal or unknown, and gives the share that is known."""
    ours, theirs = folder / "ours", folder / "theirs"
    outputs = "".join(f'output "e{n}" {{\n value = {host(each)}\n}}\n' for n, each in enumerate(expressions))
    write(theirs, outputs)
    environment = {"HOME": str(folder), "CHECKPOINT_DISABLE": "1"}
    for arguments in (["init"], ["apply", "-auto-approve"], ["output", "-json"]):
        printed = tools.succeeded(
            tools.run([tools.tool("tofu", "tofu"), *arguments], cwd=theirs, env=environment)
        )
    real = json.loads(printed)

    for n, each in enumerate(expressions):
        command = f"kubeadm init --control-plane-endpoint=${{{host(each)}}}:6443"
        write(ours / f"e{n}", f'resource "aws_instance" "cp" {{\n user_data = "{command}"\n}}\n')
    report = json.loads(tools.run([tools.binary(), "lint", "--format", "json", "."], cwd=ours).stdout)
    facts = {cluster["name"]: cluster["facts"]["endpoint"] for cluster in report["clusters"]}
    known = [n for n in range(len(expressions)) if facts[f"e{n}"]["state"] == "known"]
    assert [
        expressions[n] for n in known if facts[f"e{n}"]["values"] != [real[f"e{n}"]["value"] + ":6443"]
    ] == []
    print("unknown:", [each for n, each in enumerate(expressions) if n not in known])
    return len(known) / len(expressions)


def write(folder: Path, main: str) -> None:
    for name, text in {**FILES, "main.tf": main}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def test_written_expressions(tmp_path: Path) -> None:
    assert judge(WRITTEN, tmp_path) >= 0.9


def test_generated_expressions(tmp_path: Path) -> None:
    chance = random.Random(1)
    assert judge([string(chance, 3) for _ in range(200)], tmp_path) >= 0.8
