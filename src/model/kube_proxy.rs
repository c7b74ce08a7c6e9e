//! How Services are proxied.

use super::Model;
use crate::claims::ProxyMode;
use crate::finding::Origin;

impl Model<'_> {
    /// Where kube-proxy is put in this mode, if it is.
    pub fn kube_proxy_in(&self, mode: ProxyMode) -> Option<Origin> {
        self.all(|claims| &claims.proxy_modes).find(|given| given.value == mode).map(Origin::from)
    }

    /// Where kube-proxy is switched off, if it is.
    pub fn without_kube_proxy(&self) -> Option<Origin> {
        self.kube_proxy_in(ProxyMode::None)
    }
}
