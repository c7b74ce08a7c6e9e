//! What is known of one cluster, and where each unknown fact was lost.

use itertools::Itertools;

use super::{Cluster, Project};
use crate::model::{Fact, FactName, FactState};

#[derive(Clone)]
pub struct Summary {
    pub name: String,
    /// Their places are in real files.
    pub facts: Vec<Fact>,
}

impl Summary {
    /// `alternatives` holds each one's facts. Documents that were put aside are no cluster.
    pub fn new(project: &Project, cluster: &Cluster, alternatives: Vec<Vec<Fact>>) -> Option<Self> {
        let merged = |one: Vec<Fact>, other: Vec<Fact>| {
            one.into_iter().zip(other).map(|(one, other)| either(one, other)).collect()
        };
        let facts = alternatives.into_iter().reduce(merged).filter(|_| !cluster.is_spare)?;
        Some(Self {
            name: cluster.title(),
            facts: facts.into_iter().map(|fact| placed(project, cluster, fact)).collect(),
        })
    }
}

fn either(one: Fact, other: Fact) -> Fact {
    match (one.state, other.state) {
        _ if one.values == other.values => return one,
        (FactState::Unknown, _) => return one,
        (_, FactState::Unknown) => return other,
        _ => Fact {
            state: if one.state == other.state { one.state } else { FactState::Known },
            values: one.values.into_iter().chain(other.values).unique().collect(),
            places: [one.places, other.places].concat(),
            ..one
        },
    }
    .because("it depends on a branch, or on the choice of CNI")
}

impl Fact {
    fn because(self, why: impl Into<std::borrow::Cow<'static, str>>) -> Self {
        Self { why: Some(why.into()), ..self }
    }
}

fn placed(project: &Project, cluster: &Cluster, mut fact: Fact) -> Fact {
    let sources = &project.workspace.sources;
    if fact.state != FactState::Unknown {
        fact.places = fact.places.iter().map(|span| sources.trace(*span).definition()).unique().collect();
        return fact;
    }
    let is_kubeadms = !matches!(fact.name, FactName::Nodes | FactName::Cni) && !cluster.is_defined();
    let Some(lost) = fact.places.first().copied().or(cluster.missing_config.filter(|_| is_kubeadms)) else {
        return fact;
    };
    let trace = sources.trace(lost);
    match trace.gap {
        Some((at, why)) => Fact { places: vec![at], ..fact }.because(why.to_string()),
        None => Fact { places: vec![trace.place], ..fact }
            .because("this is a placeholder, which no file here fills in"),
    }
}
