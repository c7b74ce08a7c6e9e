//! Which of a cluster's documents count, and which are there only by a guess.

use itertools::Itertools;

use super::Cluster;
use super::folders::LARGE_CLUSTER;
use super::unit::Unit;
use crate::document::{Maker, Usage};
use crate::finding::Finding;
use crate::lint::Reading;
use crate::read::FileKind;

/// Documents that surely belong to each other, and perhaps not to the rest of the cluster.
pub struct Guess<'a>(pub Vec<&'a Reading>);

impl Cluster<'_> {
    /// Whether a finding rests on documents that may not belong together.
    pub fn is_guess(&self, finding: &Finding) -> bool {
        let is_in = |guess: &Guess, file| guess.0.iter().any(|reading| reading.texts.contains(file));
        let files = || finding.labels.iter().map(|label| &label.span.file);
        self.guesses
            .iter()
            .any(|guess| files().any(|file| is_in(guess, file)) && !files().all(|file| is_in(guess, file)))
    }
}

/// Takes out what the cluster does not receive, and gives that as clusters of its own, to be checked alone.
pub fn settle<'a>(cluster: &mut Cluster<'a>) -> Vec<Cluster<'a>> {
    drop_fallbacks(cluster);
    if cluster.declared_name.is_some() {
        return Vec::new();
    }
    let spare = take_unused_installs(cluster);
    cluster.guesses.extend(guesses(cluster));
    spare.into_iter().map(|unit| Cluster { is_spare: true, ..Cluster::of(vec![unit]) }).collect()
}

fn readings<'a>(units: &[Unit<'a>]) -> impl Iterator<Item = &'a Reading> + Clone {
    units.iter().flat_map(|unit| unit.readings.iter().copied())
}

/// What a script does only when told to counts where its defaults give nothing of the kind.
fn drop_fallbacks(cluster: &mut Cluster) {
    let has_default = |is_kind: fn(&Reading) -> bool| {
        readings(&cluster.units).any(|reading| is_kind(reading) && !reading.is_fallback())
    };
    let (has_definition, has_cni) =
        (has_default(Reading::defines_cluster), has_default(|reading| reading.installed_cni().is_some()));
    for unit in &mut cluster.units {
        unit.readings.retain(|reading| {
            !reading.is_fallback()
                || !((has_definition && reading.defines_cluster()) || (has_cni && reading.cni().is_some()))
        });
    }
}

/// Where a script is seen to install the CNI, the other installs that lie about are not the cluster's.
fn take_unused_installs<'a>(cluster: &mut Cluster<'a>) -> Vec<Unit<'a>> {
    let is_install = |reading: &Reading| reading.installed_cni().is_some() && !reading.is_spec();
    // What a cluster printed, or what its owner shows beside a transcript, says more than a URL that was once applied.
    let has_observed = readings(&cluster.units).any(|reading| is_install(reading) && reading.is_observed());
    let has_own = readings(&cluster.units).any(|reading| is_install(reading) && !reading.is_stock);
    for unit in cluster.units.iter_mut().filter(|unit| has_observed || (has_own && unit.setup.is_evidence)) {
        unit.readings.retain(|reading| !reading.is_stock);
    }
    let is_applied = |reading: &&Reading| {
        let is_partial = reading
            .claims
            .helm_values
            .iter()
            .any(|own| own.install.as_ref().is_some_and(|install| install.is_partial));
        is_install(reading) && reading.usage == Usage::Applied && !is_partial
    };
    let applies = |unit: &Unit| !unit.setup.is_evidence && unit.readings.iter().any(is_applied);
    let is_applied_with_init =
        cluster.units.first().is_some_and(|first| first.definition().is_some() && applies(first));
    // A script that stands apart from `kubeadm init` speaks only for its own CNI, as another may be on offer.
    let applying = cluster.units.iter().filter(|unit| applies(unit)).flat_map(|unit| &unit.readings);
    let applied: Vec<_> =
        applying.filter(|reading| is_applied(reading)).map(|reading| reading.cni()).collect();
    let is_unused = |unit: &Unit| {
        unit.definition().is_none()
            && !unit.is_spec()
            && !unit.setup.is_evidence
            && unit.readings.iter().any(|reading| {
                is_install(reading)
                    && (is_applied_with_init || (!applies(unit) && applied.contains(&reading.cni())))
            })
    };
    let unused: Vec<Unit> = cluster.units.extract_if(.., |unit| is_unused(unit)).collect();
    // The copy that lies beside it may be applied by hand afterwards.
    let is_rivalled =
        |reading: &&Reading| reading.is_stock && readings(&unused).any(|other| other.cni() == reading.cni());
    cluster.guesses.extend(
        readings(&cluster.units).filter(is_rivalled).map(|reading| Guess(vec![reading])).collect_vec(),
    );
    unused
}

fn guesses<'a>(cluster: &Cluster<'a>) -> Vec<Guess<'a>> {
    let Some(first) = cluster.units.first() else { return Vec::new() };
    let installs = |unit: &&Unit| {
        !unit.is_spec()
            && unit.readings.iter().any(|reading| {
                reading.installed_cni().is_some()
                    && reading.claims.helm_values.iter().all(|own| own.install.is_some())
            })
    };
    // A folder that offers a choice of installs does not say which one is applied.
    let offers_choice = cluster.units.iter().filter(installs).count() > 1
        || !readings(&cluster.units).filter_map(Reading::cni).all_equal();
    // Whatever fills in a template that we see no use of can patch a stock manifest too.
    let is_built_later = first.readings.iter().any(|reading| {
        reading.usage == Usage::Loose
            && reading.defines_cluster()
            && reading.kinds.contains(&FileKind::Template)
    });
    let is_guess = |unit: &&Unit| {
        let is_rendered = first.is_spec()
            || unit.folder.starts_with(first.folder.join("nodes"))
            || unit.folder == first.folder.join("manifests");
        let is_far = cluster.units.len() > LARGE_CLUSTER && unit.folder != first.folder && !is_rendered;
        let has_cni = unit.readings.iter().any(|reading| reading.cni().is_some());
        // The files around a generated cluster are as often for the real one, or for the one that manages it.
        let may_be_for_another =
            first.maker().is_some_and(|maker| maker != Maker::Kind || unit.folder != first.folder);
        !unit.is_stream()
            && (cluster.is_spare
                || is_far
                || may_be_for_another
                || ((offers_choice || is_built_later) && has_cni))
    };
    let own = usize::from(first.is_spec() || first.definition().is_some());
    cluster.units.iter().skip(own).filter(is_guess).map(|unit| Guess(unit.readings.clone())).collect()
}
