//! The reports of `tests/reports`, as input for other tests, and one that is too long to keep there.
//!
//! `tests/reports/notation.rs` gives their form.

#[allow(dead_code, reason = "the `reports` target uses the rest")]
#[path = "../reports/notation.rs"]
mod notation;

pub use notation::{all, scratch};

use crate::support::Scratch;

#[test]
fn a_long_route_table_is_read_to_its_end() {
    let route = |n: u32| format!("172.{}.{}.0/24 via 192.168.1.1 dev eth0\n", 16 + n / 256, n % 256);
    let routes: String =
        (0..30_000).map(route).chain(["10.100.0.0/16 via 192.168.1.1 dev eth0\n".to_owned()]).collect();
    let scratch = Scratch::with(&[("init.sh", "kubeadm init\n"), ("routes.txt", &routes)]);

    assert_eq!(scratch.verdicts("."), ["error cidr/network-overlap"]);
}
