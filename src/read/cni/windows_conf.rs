//! The dialects of CNI confs for Windows.

use std::net::IpAddr;

use crate::claims::{Claim, ComponentSetting, PolicyList, Setting, SettingName, WindowsConf, WindowsPlugin};
use crate::read::Reader;
use crate::tree::{Field, Node};

/// `outer` is the first plugin of the conf. Gives `None` for a Linux conf.
pub fn read(reader: &mut Reader, root: &Node, outer: Field) -> Option<WindowsConf> {
    let is_behind_flannel =
        outer.get("type").text().is_some_and(|name| name.trim_end_matches(".exe") == "flannel");
    let inner = if is_behind_flannel { outer.at_any_case("delegate") } else { outer };
    let list = inner.at_any_case("policies").or(inner.at_any_case("AdditionalArgs"));
    let plugin = reader.keyword(inner.at_any_case("type"), |name| name.trim_end_matches(".exe").parse().ok());
    let plugin = match plugin.claim() {
        Some(plugin) if plugin.value != WindowsPlugin::Calico || list.is_present() => plugin.clone(),
        None if is_behind_flannel && list.is_present() => {
            plugin.or_default(WindowsPlugin::WinBridge, "the flannel plugin")?
        }
        _ => return None,
    };
    let policies = || list.items().map(|policy| policy.at_any_case("Value"));
    let of_type = |types: &'static [&str]| {
        policies().filter(move |policy| {
            policy.get("Type").text().is_some_and(|name| types.iter().any(|t| t.eq_ignore_ascii_case(name)))
        })
    };
    let mut is_complete = list.is_complete();
    let nat_exceptions = of_type(&["OutBoundNAT"]).next().and_then(|policy| {
        let exceptions = policy.get("ExceptionList").or(policy.at("Settings.Exceptions"));
        let (ranges, are_all_known) = reader.each(exceptions);
        is_complete &= are_all_known;
        Some(Claim::new(ranges, exceptions.place()?))
    });
    let mut routes = Vec::new();
    for route in of_type(&["ROUTE", "SDNRoute"]).map(|policy| policy.get("Settings").or(policy)) {
        let prefix = reader.claim(route.get("DestinationPrefix"));
        is_complete &= prefix.is_some();
        routes.extend(prefix.filter(|_| reader.is_true(route.get("NeedEncap"))));
    }
    let dns = inner.at_any_case("dns");
    let nameservers = dns.at_any_case("Nameservers");
    let conf = WindowsConf {
        is_behind_flannel,
        api_version: reader.lenient(inner.at_any_case("apiVersion")),
        takes_runtime_dns: reader.is_true(outer.at_any_case("capabilities.dns")),
        nameservers: reader.setting::<Vec<IpAddr>>(if nameservers.items().count() == 1 {
            nameservers.item(0)
        } else {
            nameservers
        }),
        search: reader.each(dns.at_any_case("Search")).0,
        policies_at: list.place().filter(|_| is_complete),
        nat_exceptions,
        routes,
        docker_route: of_type(&["ROUTE"]).find_map(|policy| Some(policy.get("Type").node()?.span)),
        provider_address: of_type(&["ProviderAddress"])
            .find_map(|policy| reader.claim(policy.at("Settings.ProviderAddress"))),
        plugin,
        chain: root
            .at("plugins")
            .items()
            .filter_map(|plugin| reader.lenient(plugin.get("type")).into_claim())
            .collect(),
        policies: policy_list(inner, "policies"),
        additional_args: policy_list(inner, "AdditionalArgs"),
    };
    if !conf.takes_runtime_dns {
        reader
            .claims
            .cluster_dns_settings
            .extend(ComponentSetting::of(conf.nameservers.claim().cloned(), SettingName::ConfNameserver));
    }
    let name = reader.lenient(root.at("name")).into_claim();
    reader.claims.hns_names.extend(ComponentSetting::of(name, SettingName::ConfName));
    Some(conf)
}

fn policy_list(plugin: Field, key: &'static str) -> PolicyList {
    let list = plugin.at_any_case(key);
    let first_with = |keys: &[&str]| {
        let mut policies = list.items().map(|policy| policy.at_any_case("Value"));
        policies.find(|policy| keys.iter().any(|key| policy.get(key).is_present()))?.place()
    };
    let written = match list {
        Field::Present { place, .. } => Setting::Set(Claim::new((), place)),
        Field::Absent(place) => Setting::Omitted(place),
        Field::Unknown => Setting::Unknown,
    };
    PolicyList {
        key,
        written,
        first_flat: first_with(&["ExceptionList", "DestinationPrefix"]),
        first_nested: first_with(&["Settings"]),
    }
}
