//! keepalived.conf.

use crate::claims::VrrpInstance;
use crate::read::{FileKind, Reader};
use crate::source::Excerpt;
use crate::syntax::braces::{self, Directive};
use crate::values::is_placeholder;

pub fn read(reader: &mut Reader, excerpt: &Excerpt) {
    if !excerpt.text.contains("vrrp_instance") {
        return;
    }
    let mut strict = None;
    for block in braces::find(excerpt.text, |words| matches!(words, ["global_defs"] | ["vrrp_instance", _])) {
        if block.name() == "global_defs" {
            // `vrrp_iptables` without a chain makes it add no rules.
            let adds_rules = block.get("vrrp_iptables").is_none() && !reader.may_have_branches();
            strict = block
                .get("vrrp_strict")
                .filter(|line| adds_rules && line.arguments().is_empty())
                .map(Directive::name);
            continue;
        }
        let listed = |name| block.all(name).flat_map(|list| &list.block);
        let held = listed("virtual_ipaddress").filter_map(|line| line.name().split('/').next());
        let members = listed("unicast_peer").map(Directive::name).chain(block.value("unicast_src_ip"));
        let has_own_device = listed("virtual_ipaddress").any(|line| line.words.contains(&"dev"));
        let interface = block.value("interface").filter(|name| !is_placeholder(name) && !has_own_device);
        let accepts = ["accept", "strict_mode"].iter().any(|name| block.get(name).is_some())
            || block.value("priority") == Some("255");
        let router_id = block.value("virtual_router_id");
        reader.saw(FileKind::LoadBalancer);
        reader.claims.vrrp_instances.push(VrrpInstance {
            addresses: excerpt.addresses(held),
            interface: interface.map(|name| excerpt.claim(name)),
            router_id: router_id.and_then(|id| excerpt.parsed(id)),
            members: excerpt.addresses(members),
            drops_traffic: strict.filter(|_| block.is_whole && !accepts).map(|word| excerpt.span_of(word)),
        });
    }
}
