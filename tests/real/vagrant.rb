# Stands in for Vagrant: runs the Vagrantfile in the current folder, and prints its machines' addresses as JSON.
require "json"

# Accepts any setting, and ignores it.
class Anything
  def method_missing(*) = self
  def respond_to_missing?(*) = false
end

class Machine < Anything
  attr_accessor :hostname
  attr_reader :addresses, :definitions

  def initialize
    @addresses = []
    @definitions = []
  end

  def vm = self
  def define(_name, **, &block) = @definitions << block
  def network(_kind, ip: nil, **) = @addresses << ip
end

module Vagrant
  BLOCKS = []

  def self.configure(_version, &block) = BLOCKS << block
  def self.has_plugin?(_name) = false
end

load File.expand_path("Vagrantfile")
shared = Machine.new
Vagrant::BLOCKS.each { |block| block.call(shared) }
# As in Vagrant, a machine's block runs only after the whole file has.
machines = shared.definitions.map { |block| Machine.new.tap(&block) }
puts JSON.generate(machines.map { |machine| machine.addresses.first })
