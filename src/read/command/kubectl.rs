//! `kubectl` lines that taint or patch nodes, or point a kubeconfig at the API.

use crate::claims::{Claim, Dial};
use crate::document::Word;
use crate::read::{FileKind, Reader};
use crate::source::Span;
use crate::syntax::flags::Flags;
use crate::values::Endpoint;

/// Reads the arguments of `kubectl`, or of `calicoctl`, which has the same verbs.
pub fn read(reader: &mut Reader, arguments: &[Word], at: Span) {
    let flags = Flags::parse(arguments, at, &["server-side", "overwrite", "all", "force-conflicts"]);
    let Some((verb, operands)) = flags.operands.split_first() else { return };
    let operands = || operands.iter().map(|word| word.text.as_str());
    match verb.text.as_str() {
        "taint"
            if operands().any(|taint| taint.ends_with(":NoSchedule") || taint.ends_with(":NoExecute")) =>
        {
            reader.saw(FileKind::Script);
            let selectors = flags.all(&["l", "selector"]).map(|word| word.text.as_str());
            reader.claims.taints.extend(operands().chain(selectors).map(str::to_lowercase));
        }
        // kubeadm calls its cluster `kubernetes`. A script may well set up others.
        "config" if operands().eq(["set-cluster", "kubernetes"]) => {
            let is_verified = ["tls-server-name", "insecure-skip-tls-verify"]
                .iter()
                .all(|flag| flags.get(flag).is_absent());
            let server = reader.keyword(flags.get("server"), |url| Some(Endpoint::from_url(url).ok()?.host));
            if let Some(server) = server.into_claim().filter(|_| is_verified) {
                reader.saw(FileKind::Script);
                reader.claims.dials.push(Dial::api(server, "this kubeconfig"));
            }
        }
        "patch" if operands().next().is_some_and(|object| object.starts_with("node")) => {
            for patch in flags.all(&["p", "patch"]).filter(|patch| patch.text.contains("podCIDR")) {
                let mut values = patch.text.split(['"', '\\', ' ']);
                let block =
                    values.find_map(|value| value.parse().ok()).map(|block| Claim::new(block, patch.span));
                reader.saw(FileKind::Script);
                reader.claims.node_blocks.extend(block);
                reader.claims.block_patches.push(patch.span);
            }
        }
        _ => {}
    }
}
