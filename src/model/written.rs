//! What single documents hold, as it is written.
//!
//! Nothing is settled: a document that is overruled still has its faults.

use super::Model;
use crate::claims::*;
use crate::finding::Finding;
use crate::source::Span;
use crate::values::Endpoint;

#[derive(Clone, Copy)]
pub struct Written<'m, 'a>(&'m Model<'a>);

impl<'a> Model<'a> {
    pub fn written(&self) -> Written<'_, 'a> {
        Written(self)
    }
}

impl<'a> Written<'_, 'a> {
    /// What the loader says of a spec or a settings file that it gave up on.
    pub fn load_failures(self, kind: Defect) -> impl Iterator<Item = &'a Finding> {
        self.0.all(|claims| &claims.defects).filter(move |(own, _)| *own == kind).map(|(_, finding)| finding)
    }

    /// The reason for each value that `consumer` cannot parse, at that value's place.
    pub fn refused_by(self, consumer: Consumer) -> impl Iterator<Item = &'a Claim<String>> {
        self.0
            .all(|claims| &claims.refused_values)
            .filter(move |value| value.consumer == consumer)
            .map(|value| &value.reason)
    }

    pub fn windows_confs(self) -> impl Iterator<Item = &'a WindowsConf> {
        self.0.all(|claims| &claims.cni_confs).filter_map(|conf| conf.windows.as_ref())
    }

    pub fn specs(self) -> impl Iterator<Item = &'a SpecOutline> {
        self.0.all(|claims| &claims.specs)
    }

    pub fn unpaired_files(self) -> impl Iterator<Item = &'a Claim<String>> {
        self.0.all(|claims| &claims.unpaired_files)
    }

    pub fn saved_texts(self) -> impl Iterator<Item = &'a SavedText> {
        self.0.all(|claims| &claims.saved_texts)
    }

    pub fn syntax_faults(self) -> impl Iterator<Item = &'a SyntaxFault> {
        self.0.all(|claims| &claims.syntax_faults)
    }

    pub fn lookalike_flags(self) -> impl Iterator<Item = &'a LookalikeFlag> {
        self.0.all(|claims| &claims.lookalike_flags)
    }

    pub fn kubeadm_files(self) -> impl Iterator<Item = &'a KubeadmFile> {
        self.0.all(|claims| &claims.kubeadm_files)
    }

    pub fn kubeadm_documents(self) -> impl Iterator<Item = &'a KubeadmDocument> {
        self.0.all(|claims| &claims.kubeadm_documents)
    }

    pub fn kindless_documents(self) -> impl Iterator<Item = &'a KindlessDocument> {
        self.0.all(|claims| &claims.kindless_documents)
    }

    pub fn kubeadm_flags(self) -> impl Iterator<Item = &'a KubeadmFlags> {
        self.0.all(|claims| &claims.kubeadm_flags)
    }

    pub fn endpoints(self) -> impl Iterator<Item = &'a Claim<Endpoint>> {
        self.0.all(|claims| &claims.written_endpoints)
    }

    pub fn unusable_sans(self) -> impl Iterator<Item = &'a UnusableSan> {
        self.0.all(|claims| &claims.unusable_sans)
    }

    pub fn cni_documents(self) -> impl Iterator<Item = &'a CniDocument> {
        self.0.all(|claims| &claims.cni_documents)
    }

    pub fn calico_modes(self) -> impl Iterator<Item = &'a CalicoModes> {
        self.0.all(|claims| &claims.calico_modes)
    }

    pub fn suppressed_pools(self) -> impl Iterator<Item = &'a Span> {
        self.0.all(|claims| &claims.suppressed_pools)
    }

    pub fn cilium_modes(self) -> impl Iterator<Item = &'a CiliumModes> {
        self.0.all(|claims| &claims.cilium_modes)
    }

    pub fn unbound_arguments(self) -> impl Iterator<Item = &'a UnboundArgument> {
        self.0.all(|claims| &claims.unbound_arguments)
    }
}
