//! What is known of each cluster, for people.

use super::{one_line, table};
use crate::finding::listed;
use crate::lint::Outcome;
use crate::model::{Fact, FactState};
use crate::values::count;

const MOST_SHOWN: usize = 10;

pub fn clusters(outcome: &Outcome) -> String {
    let mut text = String::new();
    for cluster in outcome.clusters.iter().take(MOST_SHOWN) {
        let rows: Vec<Vec<String>> = cluster.facts.iter().map(|fact| row(fact, outcome)).collect();
        text += &format!("Cluster {}\n{}\n", one_line(&cluster.name), table(&rows));
    }
    if let more @ 1.. = outcome.clusters.len().saturating_sub(MOST_SHOWN) {
        text += &format!("`--format json` also gives the facts of {}.\n\n", count(more, "more cluster"));
    }
    text
}

fn row(fact: &Fact, outcome: &Outcome) -> Vec<String> {
    let place = |span: &crate::source::Span| outcome.source(span.file).cite(span.start);
    let places: Vec<String> =
        itertools::Itertools::unique(fact.places.iter().take(8).map(place)).take(2).collect();
    let value = match fact.state {
        FactState::Unknown => "unknown".to_owned(),
        _ if fact.values.len() > 3 => {
            format!("{} and {} more", fact.values[..2].join(", "), fact.values.len() - 2)
        }
        _ => listed(&fact.values),
    };
    let remark = match fact.state {
        FactState::Default => Some("the default"),
        FactState::Conflict => Some("these disagree"),
        _ => fact.why.as_deref(),
    };
    let source = [Some(places.join(", ")).filter(|places| !places.is_empty()), remark.map(str::to_owned)];
    vec![
        format!("  {}", fact.name),
        one_line(&value),
        one_line(&source.into_iter().flatten().collect::<Vec<_>>().join(": ")),
    ]
}
