"""Ruby runs Vagrantfiles against a stand-in for Vagrant. The addresses that lint finds are Ruby's, or unknown."""

import json
import random
import re
from pathlib import Path

import pytest

import tools

STAND_IN = Path(__file__).resolve().parent / "vagrant.rb"
FILES = {
    "settings.yaml": "net: {prefix: '10.1.', first: 10.2.3.4}\n:count: 3\nversion: 1.30\nspare: [5, 6]\n",
    "settings.json": '{"net": {"third": 7}}',
    "more.rb": "MORE = 9\n",
    "lab.env": "# comment\nFROM_FILE=12\n",
    "up.sh": "kubeadm init\n",
}
HEAD = """require 'yaml'
require 'json'
require 'ipaddr'
require_relative 'more'
S = YAML.load_file(File.join(File.dirname(__FILE__), 'settings.yaml'))
J = JSON.parse(File.read('settings.json'), symbolize_names: true)
File.foreach('lab.env') { |line| next if line =~ /^#/; k, v = line.chomp.split('=', 2); ENV[k] ||= v }
def twice(n, plus: 0) = n * 2 + plus
def first_above(list, floor = 2)
  list.each { |n| return n if n > floor }
  0
end
def around = yield(3) + 1
$g ||= 4
"""
GRAMMAR = {
    "number": [
        "3", "17", "a", "b", "$g", "MORE", "S[:count]", "S['spare'][-1]", "J.dig(:net, :third)", "h[:x]",
        "h.fetch(:y, «number»)", "(«number» + «number»)", "((«number» - 40) / 7)", "((«number» - 9) % 5)",
        "twice(«number», plus: 1)", "first_above(«list»)", "around { |n| n + «number» }", "«text».size",
        "(ENV['UNSET'] || «number»).to_i", "ENV.fetch('FROM_FILE', '1').to_i", "Integer('12')", "«text».to_i",
        "«list».size", "«list».max", "«list».first", "«list».inject(0) { |s, n| s + n }",
        "(«test» ? «number» : «number»)", "«list».count { |n| n.odd? }", "S['version'].to_s.size",
        "(case «number» when 1..5 then 1 when 17, 9 then 2 else 3 end)", "->(n) { n + 1 }.call(«number»)",
        "IPAddr.new('10.0.0.9/29').succ.to_s.split('.').last.to_i", "l.size", "s.size",
    ],
    "text": [
        "'7.25.x'", "s", '"#{«number»}-#{«number»}"', "S['net']['first']", "(«text» + «text»)",
        "«text»[0..2]", "«text».sub(/(\\d)\\./, '\\1\\1')", "«text».gsub('.', '')", "«list».join('.')",
        "format('%02d.%s', «number», «text»)", "«text».split('.').reverse.join", "«text».tr('.', '1')",
        "S['net']['first'].match(/^([\\d.]+\\.)(\\d+)$/).captures[1]", '" 4\\t\\n".strip', "«text».upcase",
        "«text».gsub(/\\d/) { |d| d.to_i + 1 }", "«text».rjust(6, '1')", "«text».chomp('x')",
    ],
    "list": [
        "[«number», «number»]", "l.dup", "(1..4).to_a", "(2...5).map { |n| n * «number» }", "(«list» + «list»)",
        "3.times.map { _1 + 2 }", "«list».sort", "«list».uniq", "«list».reverse", "%w[4 8].map(&:to_i)",
        "«list».each_with_index.map { |n, i| n + i }", "«list».map.with_index(1) { |n, i| n * i }",
        "[*«list», 1]", "h.values", "h.map { |_, v| v + 1 }", "[«list», [2]].flatten", "5.downto(3).to_a",
        "(«list».select { |n| n > 3 } << 1)",
    ],
    "test": [
        "«number» > «number»", "«number» == 3", "«text».include?('2')", "(«test» && «test»)", "!(«test»)",
        "(«test» || «test»)", "ENV['UNSET']", "File.exist?('more.rb')", "h.key?(:y)", "(«text» =~ /^\\d\\./)",
        "«list».include?(3)", "Vagrant.has_plugin?('x')", "defined?(ABSENT)",
    ],
    "step": [
        "a = «number»", "b += «number»", "a, b = b, «number»", "l << «number»", "h[:y] ||= «number»",
        "h[:x] += 1", "s += «text»", "s << '1'", "other = l; other.push(«number»)", "$g = «number»",
        "if «test»\n«step»\nelse\n«step»\nend", "unless «test»\n«step»\nend", "for n in «list» do b += n end",
        "«list».each do |n|\nnext if «test»\nb += n\nend", "«list».each { |n| a += 1; break if «test» }",
        "n = 0\nwhile n < 3\nn += 1\nbreak if «test»\nb += n\nend", "h = h.merge(y: «number»)",
        "s = <<~TEXT.chomp\n  1.#{«number»}\n   2\nTEXT", "begin\nraise 'x' if «test»\na = 1\nrescue\na = 2\nend",
        "l.reject! { |n| n == 99 }; l.rotate!",
    ],
}  # fmt: skip
MACHINES_IN_FILE = 8
WRITTEN = {
    "a block runs after the loop that defined it": """
        i = 0
        while i < 1
          config.vm.define("n#{i}") { |m| m.vm.network :private_network, ip: "10.0.0.#{i}" }
          i += 1
        end""",
    "a counter inside the blocks": """
        last = 10
        %w[a b].each do |name|
          config.vm.define(name) { |m| m.vm.network "private_network", :ip => "10.0.0.#{last += 1}" }
        end""",
    "a hash of machines": """
        { "a" => { ip: "5" }, "b" => { ip: "6" } }.each_with_index do |(name, own), i|
          config.vm.define name do |m|
            m.vm.hostname = "#{name}#{i}"
            m.vm.network :public_network, ip: S["net"]["prefix"] + m.vm.hostname[-1] + "." + own[:ip]
          end
        end""",
    "addresses of a range": """
        IPAddr.new("10.3.0.0/28").to_range.to_a[2, 2].each do |ip|
          config.vm.define(ip.to_s) { |m| m.vm.network :private_network, ip: ip.to_s }
        end""",
}


def generate(rule: str, chance: random.Random, depth: int = 0) -> str:
    forms = [form for form in GRAMMAR[rule] if depth < 3 or "«" not in form]
    return re.sub("«(\\w+)»", lambda found: generate(found[1], chance, depth + 1), chance.choice(forms))


def generated_machine(index: int, chance: random.Random) -> str:
    steps = "\n".join(generate("step", chance) for _ in range(3))
    number = generate("number", chance)
    return f"""config.vm.define 'm{index}' do |m|
a, b, s, l, h, $g = 1, 2, '3.4', [3, 1], {{ x: 5 }}, 4
{steps}
m.vm.network :private_network, ip: "10.{index}.#{{({number}) % 250}}.#{{(a + b * 3) % 250 + 1}}"
end
"""


def addresses(body: str, folder: Path) -> tuple[set[str], set[str]]:
    """Ruby's addresses, and lint's."""
    vagrantfile = f"{HEAD}Vagrant.configure('2') do |config|\n{body}\nend\n"
    for name, text in {**FILES, "Vagrantfile": vagrantfile}.items():
        (folder / name).write_text(text, encoding="utf-8")
    real = json.loads(tools.succeeded(tools.run(["ruby", STAND_IN], cwd=folder)))
    report = json.loads(tools.run([tools.binary(), "lint", "--format", "json", "."], cwd=folder).stdout)
    return set(real), set(report["clusters"][0]["facts"]["nodes"]["values"])


@pytest.mark.parametrize("name", WRITTEN)
def test_written(name: str, tmp_path: Path) -> None:
    real, ours = addresses(WRITTEN[name], tmp_path)
    assert ours == real


def test_generated(tmp_path: Path) -> None:
    known, files = 0, 80
    for seed in range(files):
        chance = random.Random(seed)
        body = "".join(generated_machine(index, chance) for index in range(MACHINES_IN_FILE))
        real, ours = addresses(body, tmp_path)
        assert ours <= real, f"seed {seed}: Ruby gives {sorted(real)} for\n{body}"
        known += len(ours)
    assert known >= 0.8 * files * MACHINES_IN_FILE
