mod api_missing;
mod etcd_missing;
mod invalid;
mod kubelet_missing;
mod reissue;
mod stale_certificate;

pub const RULES: &[super::Rule] =
    &[api_missing::RULE, etcd_missing::RULE, invalid::RULE, kubelet_missing::RULE, stale_certificate::RULE];
