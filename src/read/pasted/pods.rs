//! `kubectl get pods` and `get endpoints`, with or without their headers.

use std::net::{IpAddr, SocketAddr};

use super::words;
use crate::claims::{Claim, PodState};
use crate::read::{Reader, status};
use crate::source::Excerpt;
use crate::syntax::log::seconds;

/// A younger pod or node may simply be starting.
pub const SETTLED_SECONDS: i64 = 120;

pub fn read(reader: &mut Reader, excerpt: &Excerpt) {
    if !["Running", "Pending", "BackOff", "Creating", "Init:", "Err", "ENDPOINTS"]
        .iter()
        .any(|sign| excerpt.text.contains(sign))
    {
        return;
    }
    let mut is_endpoints = false;
    for cells in excerpt.text.lines().map(words) {
        if cells.is_empty() || cells.contains(&"NAME") {
            is_endpoints = cells.ends_with(&["NAME", "ENDPOINTS", "AGE"]);
        } else if is_endpoints {
            read_endpoints(reader, excerpt, &cells);
        } else {
            read_pod(reader, excerpt, &cells);
        }
    }
}

/// The columns from `READY` on are the count, the status, the restarts and the age.
fn read_pod(reader: &mut Reader, excerpt: &Excerpt, cells: &[&str]) -> Option<()> {
    let count = |cell: &str| {
        let (ready, all) = cell.split_once('/')?;
        ready.parse::<u8>().ok().zip(all.parse::<u8>().ok())
    };
    let (at, (ready, all)) = (1..3).find_map(|at| Some((at, count(cells.get(at)?)?)))?;
    let (name, reason) = (cells[at - 1], *cells.get(at + 1)?);
    let state = PodState::of_reason(reason)?;
    let state = if state == PodState::NotReady && ready == all { PodState::Ready } else { state };
    // The restarts may be followed by "(5m ago)".
    let mut rest = cells.iter().skip(at + 3).skip_while(|cell| cell.starts_with('(') || cell.ends_with(')'));
    let is_new = rest.next().and_then(|age| seconds(age)).is_some_and(|age| age < SETTLED_SECONDS);
    if !is_new || matches!(state, PodState::Ready | PodState::CrashLoops | PodState::LacksImage) {
        let at = excerpt.span_of(name).through(excerpt.span_of(reason));
        status::add_pod(reader, name.trim_start_matches("pod/"), state, at);
    }
    Some(())
}

fn read_endpoints(reader: &mut Reader, excerpt: &Excerpt, cells: &[&str]) {
    let Some(name) = cells.iter().take(2).find(|cell| matches!(**cell, "kubernetes" | "kube-dns")) else {
        return;
    };
    let address = |part: &str| Some(Claim::new(part.parse::<SocketAddr>().ok()?.ip(), excerpt.span_of(part)));
    let addresses: Vec<Claim<IpAddr>> =
        cells.iter().flat_map(|cell| cell.split(',')).filter_map(address).collect();
    // Addresses that someone has blotted out are not none.
    if !addresses.is_empty() || cells.iter().all(|cell| !cell.contains(':')) {
        status::add_endpoints(reader, name, &addresses, excerpt.span_of(name));
    }
}
