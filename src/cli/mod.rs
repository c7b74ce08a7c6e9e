//! The command line.

mod collect;
mod diff;
mod explain;
mod images;
mod import;
mod init;
mod lint;
mod manual;
mod output;
mod plan;
mod render;
mod resolve;
mod server;
mod spec_file;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::values::FromText;

/// Renders and lints the network configuration of kubeadm clusters
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  kubeplumb lint                 Check the files in this folder and below
  kubeplumb init                 Write a cluster.yaml to start from
  kubeplumb render               Write rendered/ from cluster.yaml
  kubeplumb diff OLD NEW         Say how to change a running cluster
  kubeplumb explain              List the rules

Exit status: 0 if all is well, 1 for findings or drift, 2 if the command could not run."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Only the command that is run has its flags built.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Check specs, kubeadm and CNI files, scripts and pasted output against each other
    Lint(lint::Arguments),
    /// Print a read-only script that gathers a node's evidence for lint
    Collect(collect::Arguments),
    /// Lint a spec and, if it has no errors, write the cluster's files
    Render(render::Arguments),
    /// Say how to take a running cluster from one spec to another
    Diff(diff::Arguments),
    /// Write a short spec to start from
    Init(init::Arguments),
    /// Print the spec that existing files amount to
    Import(import::Arguments),
    /// Show the address plan, certificate names and firewall openings of a spec or a repository
    Plan(plan::Arguments),
    /// List the images that the rendered files pull, each followed by its place in the mirror if the spec has one
    Images(images::Arguments),
    /// Show the DNS queries that a pod sends for a name, and where they end
    Resolve(resolve::Arguments),
    /// Explain a rule, or list them all
    Explain(explain::Arguments),
    /// Run a language server on standard input and output, for an editor
    Server(server::Arguments),
    /// Print the spec's JSON Schema
    #[command(after_help = "Example:\n  kubeplumb schema > cluster.schema.json")]
    Schema,
    /// Print the completion script for a shell
    #[command(after_help = "Example:\n  source <(kubeplumb completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    #[command(after_help = "Example:\n  kubeplumb man | man -l -")]
    Man,
}

/// How a command that could run has ended.
#[derive(Clone, Copy)]
enum Verdict {
    Passed,
    Failed,
}

/// Runs the command that the process's arguments name, and gives its exit status.
pub fn run() -> ExitCode {
    match dispatch(Cli::parse().command) {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::from(1),
        Err(error) => {
            output::tell(&format!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

fn dispatch(command: Command) -> Result<Verdict> {
    match command {
        Command::Lint(arguments) => lint::run(arguments),
        Command::Collect(arguments) => collect::run(arguments),
        Command::Render(arguments) => render::run(arguments),
        Command::Diff(arguments) => diff::run(arguments),
        Command::Init(arguments) => init::run(arguments),
        Command::Import(arguments) => import::run(arguments),
        Command::Completions { shell } => manual::completions(Cli::command(), shell),
        Command::Man => manual::man(Cli::command()),
        Command::Plan(arguments) => plan::run(arguments),
        Command::Images(arguments) => images::run(arguments),
        Command::Resolve(arguments) => resolve::run(arguments),
        Command::Explain(arguments) => explain::run(arguments),
        Command::Server(arguments) => server::run(arguments),
        Command::Schema => output::finish(&format!("{:#}\n", crate::spec::editor_schema())),
    }
}

/// Reads a flag's value as the same value is read in a file.
fn parsed<T: FromText>(text: &str) -> Result<T, String> {
    T::read(text).map_err(|reason| crate::report::printable(&reason))
}
