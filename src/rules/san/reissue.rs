//! How a certificate that exists gets a new name.

use crate::rules::prelude::*;

/// The certificate's path under `pki`, without its extension.
pub fn file_of(kind: CertificateKind) -> &'static str {
    match kind {
        CertificateKind::ApiServer => "apiserver",
        CertificateKind::EtcdServer => "etcd/server",
        CertificateKind::EtcdPeer => "etcd/peer",
    }
}

pub fn help(kind: CertificateKind) -> String {
    let file = file_of(kind);
    let phase = file.replace('/', "-");
    format!(
        "with the name in the configuration's certSANs, run `mv /etc/kubernetes/pki/{file}.crt /etc/kubernetes/pki/{file}.key /root/` and `kubeadm init phase certs {phase} --config FILE`, then restart the pod"
    )
}

/// For a host that a log shows refused, and that the configuration has.
pub fn since_mended(host: &Claim<Host>, kind: CertificateKind) -> Finding {
    let message =
        format!("the certificate that was in use lacks {}, which the configuration now gives it", host.value);
    Finding::note(message).label(host, "refused here").help(help(kind))
}
