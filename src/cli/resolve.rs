//! `kubeplumb resolve`

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use itertools::Itertools;
use serde_json::json;
use strum::IntoEnumIterator;

use super::Verdict;
use super::output::{self, Format};
use crate::claims::Resolver;
use crate::lint::{self, Cluster, Project};
use crate::model::Model;
use crate::model::lookup::{Answer, Client, DEFAULT_NDOTS, Pod, Query};
use crate::report::{printable, table};
use crate::values::{DnsName, FromText};
use crate::workspace::Workspace;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeplumb resolve kubernetes.default
  kubeplumb resolve db.shop --namespace web cluster.yaml services/
  kubeplumb resolve www.example.com --wildcard corp.example.com resolv.conf")]
pub struct Arguments {
    /// The name as a program would look it up; a final dot counts
    name: String,
    /// The cluster's files: they give the domain, the hosts' search list and the Services
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The pod's namespace
    #[arg(short, long, default_value = "default", value_name = "NS", value_parser = DnsName::read)]
    namespace: DnsName,
    /// The pod's ndots option
    #[arg(long, default_value_t = DEFAULT_NDOTS, value_parser = clap::value_parser!(u8).range(..=15))]
    ndots: u8,
    /// A search domain that has a wildcard record
    #[arg(long, value_name = "DOMAIN", value_parser = DnsName::read)]
    wildcard: Vec<DnsName>,
    /// The form of the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let name = arguments.name.trim().to_lowercase();
    // Names of SRV records begin their labels with an underscore.
    DnsName::read(&name.replace('_', "a")).map_err(|reason| anyhow!(reason))?;
    let project = Project::read(Workspace::open(&arguments.paths, false)?)?;
    let clusters = lint::group(&project);
    let none = Cluster::default();
    let cluster = match clusters.iter().filter(|cluster| cluster.is_defined()).at_most_one() {
        Ok(only) => only.or(clusters.first()).unwrap_or(&none),
        Err(_) => bail!("these paths hold several clusters; name one cluster's files"),
    };
    output::finish(&printable(&cluster.with_model(|model| answer(model, &name, &arguments))))
}

fn answer(model: &Model, name: &str, arguments: &Arguments) -> String {
    let hosts = model.inherited_resolvers().unwrap_or_default();
    let mut pod =
        Pod::new(model, arguments.namespace.as_str(), hosts.first().copied().unwrap_or(&Resolver::default()));
    pod.ndots = arguments.ndots;
    let traces: Vec<_> =
        Client::iter().map(|client| (client, pod.trace(client, name, &arguments.wildcard))).collect();
    if let Format::Json = arguments.format {
        let clients: serde_json::Map<_, _> =
            traces.iter().map(|(client, trace)| (client.to_string(), json!(trace))).collect();
        return format!(
            "{:#}\n",
            json!({"version": 1, "search": pod.search, "ndots": pod.ndots, "queries": clients})
        );
    }
    let longest = traces.iter().map(|(_, trace)| trace.len()).max().unwrap_or(0);
    let row = |first: String, cell: &dyn Fn(&[Query]) -> String| {
        std::iter::once(first).chain(traces.iter().map(|(_, trace)| cell(trace))).collect()
    };
    let mut rows: Vec<Vec<String>> = vec![["", "glibc", "musl", "Windows"].map(str::to_owned).into()];
    rows.extend((0..longest).map(|index| {
        row((index + 1).to_string(), &|trace| {
            trace.get(index).map(|query| query.name.clone()).unwrap_or_default()
        })
    }));
    rows.push(row("ends".to_owned(), &|trace| {
        match trace.last().map(|query| query.answer) {
            Some(Answer::Service) => "at the Service",
            Some(Answer::Wildcard) => "at a wildcard: the wrong address",
            Some(Answer::Upstream) => "at the hosts' nameservers",
            Some(Answer::Empty) => "in an empty answer: not found",
            _ => "in NXDOMAIN",
        }
        .to_owned()
    }));
    let unknown_host = if hosts.is_empty() {
        "\nThe hosts' search list is not in these files. Its domains would follow the cluster's."
    } else {
        ""
    };
    let footer = "A Service that is not in these files would end the search at its own name.";
    format!(
        "search {}\noptions ndots:{}\n\n{}\n{footer}{unknown_host}\n",
        pod.search.join(" "),
        pod.ndots,
        table(&rows)
    )
}
