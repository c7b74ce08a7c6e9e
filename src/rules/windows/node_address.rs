use crate::rules::prelude::*;
use std::collections::HashSet;

pub const RULE: Rule = Rule {
    name: "windows/node-address",
    severity: Severity::Warning,
    summary: "A Windows node's files name an address that is not that node's.",
    symptom: "flanneld finds no interface, or the node's pods send their traffic to another machine.",
    explanation: "-ManagementIP, the /32 route and the ProviderAddress must each be the node's own address. \
        They go wrong when one node's files are copied to another. The rule speaks only where the \
        Windows nodes' addresses are known, from a spec or a node list.",
    evidence: Evidence::Read("Microsoft's helper.psm1"),
    example: Example {
        files: &[
            file(
                "nodes.txt",
                "NAME STATUS ROLES AGE VERSION INTERNAL-IP EXTERNAL-IP OS-IMAGE KERNEL-VERSION CONTAINER-RUNTIME\nwin Ready <none> 1d v1.22.4 192.168.1.3 <none> Windows Server 10.0.17763.1 docker://20.10.9",
            ),
            file("join.ps1", r".\start.ps1 -ManagementIP 192.168.1.30"),
        ],
        wrong: "192.168.1.30",
        right: "192.168.1.3",
    },
    check: Check::Model(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) -> Checked {
    let known = model.nodes().listed_windows_addresses().collect_vec();
    let Some(first) = known.first() else { return Ok(()) };
    let addresses: HashSet<IpAddr> = known.iter().map(|address| address.value).collect();
    for address in model.windows_setup().own_addresses().filter(|address| !addresses.contains(&address.value))
    {
        let finding = Finding::warning(format!(
            "{} is not the address of any known Windows node, which breaks unless that node is yet to be listed",
            address.value
        ));
        found.push(
            finding
                .label(&address, "must be the node's own")
                .label(*first, "a Windows node's address")
                .help(format!("write the node's own address, such as {}", first.value)),
        );
    }
    Ok(())
}
