//! The documents that references hold together.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::claims::{ClusterConfig, Form, Setting};
use crate::document::{Maker, Usage};
use crate::lint::Reading;
use crate::lint::setup::Setup;
use crate::source;

/// The documents of one entry point that are for one cluster.
#[derive(Clone)]
pub struct Unit<'a> {
    pub setup: &'a Arc<Setup>,
    pub readings: Vec<&'a Reading>,
    pub folder: PathBuf,
}

impl<'a> Unit<'a> {
    /// A cluster that a tool generates stands apart, unless it is the one kind cluster that the rest is applied to.
    pub fn all_of(setup: &'a Arc<Setup>) -> Vec<Self> {
        let (generated, written): (Vec<&Reading>, Vec<&Reading>) =
            setup.readings.iter().partition(|reading| matches!(reading.usage, Usage::Generated(_)));
        let mut units = Self::by_init(setup, &written);
        let mut made: Vec<Self> = generated
            .chunk_by(|_, next| !next.defines_cluster())
            .map(|readings| Self { readings: readings.to_vec(), ..units[0].clone() })
            .collect();
        let kinds: Vec<&mut Self> =
            made.iter_mut().filter(|unit| unit.maker() == Some(Maker::Kind)).collect();
        if let (Ok([only]), None) = (<[_; 1]>::try_from(kinds), units[0].definition()) {
            only.readings.append(&mut units[0].readings);
        }
        units.retain(|unit| made.is_empty() || !unit.readings.is_empty());
        units.append(&mut made);
        units
    }

    /// The tool that generates its definition.
    pub fn maker(&self) -> Option<Maker> {
        match self.readings.first()?.usage {
            Usage::Generated(maker) => Some(maker),
            _ => None,
        }
    }

    /// A script that runs `kubeadm init` twice, for two clusters, gives two. What comes before the first is in both.
    fn by_init(setup: &'a Arc<Setup>, readings: &[&'a Reading]) -> Vec<Self> {
        let is_init = |reading: &Reading| {
            reading.defines_cluster() && matches!(reading.usage, Usage::Applied | Usage::InitConfig)
        };
        let first = readings.iter().copied().position(is_init).unwrap_or(readings.len());
        let folder = source::absolute(&setup.entry.path).parent().map(Path::to_owned).unwrap_or_default();
        let shared = Self { setup, readings: readings[..first].to_vec(), folder };
        let mut units = vec![shared.clone()];
        for reading in readings[first..].iter().copied() {
            let own = units.last().map_or(&[][..], |unit| &unit.readings);
            if is_init(reading)
                && own.iter().any(|earlier| is_init(earlier) && is_other_cluster(earlier, reading))
            {
                // In a transcript it is a second try, and only that one runs.
                units.pop_if(|_| setup.is_evidence);
                units.push(shared.clone());
            }
            units.last_mut().into_iter().for_each(|unit| unit.readings.push(reading));
        }
        units
    }

    pub fn is_spec(&self) -> bool {
        self.readings.iter().any(|reading| reading.is_spec())
    }

    /// Whether its tool makes it a cluster, though the configuration of its `kubeadm init` is unknown.
    pub fn is_named_without_config(&self) -> bool {
        self.setup.name.is_some() && self.setup.missing_config.is_some()
    }

    /// Whether the user handed it over for this run, so that it goes with every cluster.
    pub fn is_stream(&self) -> bool {
        self.setup.entry.is_stream()
    }

    pub fn definition(&self) -> Option<&'a ClusterConfig> {
        self.readings.iter().find_map(|reading| reading.definition())
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.setup.entry)
            .chain(self.readings.iter().map(|reading| &reading.source))
            .map(|source| source.path.as_path())
    }
}

fn is_other_cluster(one: &Reading, other: &Reading) -> bool {
    let are_alternatives = one
        .conditions
        .iter()
        .any(|own| other.conditions.iter().any(|theirs| own.test == theirs.test && own.arm != theirs.arm));
    let has_fallback = [one, other].iter().any(|reading| reading.is_fallback());
    !are_alternatives
        && !has_fallback
        && one.definition().zip(other.definition()).is_some_and(|(one, other)| !is_one_cluster(one, other))
}

/// Whether two definitions are of one cluster: one is the other's dump, or they agree.
pub fn is_one_cluster(one: &ClusterConfig, other: &ClusterConfig) -> bool {
    fn agree<T: PartialEq>(one: &Setting<T>, other: &Setting<T>) -> bool {
        one.value() == other.value()
    }
    let is_dump_and_source = (one.form == Form::Dump) != (other.form == Form::Dump);
    let have_addresses = one.advertise.value().is_some() && other.advertise.value().is_some();
    let are_two_hosts = one.endpoint.value().is_some()
        && one.advertise.value().is_some()
        && !agree(&one.advertise, &other.advertise);
    let are_copies = agree(&one.pod_subnet, &other.pod_subnet)
        && agree(&one.service_subnet, &other.service_subnet)
        && agree(&one.domain, &other.domain)
        && (!have_addresses || agree(&one.advertise, &other.advertise));
    one.name == other.name
        && (is_dump_and_source || (agree(&one.endpoint, &other.endpoint) && (are_two_hosts || are_copies)))
}
