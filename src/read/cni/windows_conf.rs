//! The dialects of CNI confs for Windows.

use std::net::IpAddr;

use crate::claims::{Claim, ComponentSetting, Defect, SettingName, WindowsConf, WindowsPlugin};
use crate::finding::{Finding, Origin};
use crate::read::Reader;
use crate::tree::{Field, Node};

const LINUX_PLUGINS: [&str; 5] = ["bridge", "portmap", "bandwidth", "ptp", "tuning"];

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
    };
    if !conf.takes_runtime_dns {
        reader
            .claims
            .cluster_dns_settings
            .extend(ComponentSetting::of(conf.nameservers.claim().cloned(), SettingName::ConfNameserver));
    }
    let name = reader.lenient(root.at("name")).into_claim();
    reader.claims.hns_names.extend(ComponentSetting::of(name, SettingName::ConfName));
    report_dialect(reader, root, inner, &conf);
    Some(conf)
}

fn report_dialect(reader: &mut Reader, root: &Node, inner: Field, conf: &WindowsConf) {
    let plugin = conf.plugin.value;
    let mut report = |place: Origin, problem: String, help: &str| {
        let finding = Finding::error(problem)
            .label(place, "from another dialect")
            .label(&conf.plugin, "this plugin reads the conf");
        reader.defect(Defect::ConfDialect, finding.help(help));
    };
    let types = root.at("plugins").items().filter_map(|plugin| plugin.get("type").node());
    for linux in types.filter(|name| name.text().is_some_and(|name| LINUX_PLUGINS.contains(&name))) {
        report(
            linux.span.into(),
            format!("the plugin {} does not exist on Windows", linux.text().unwrap_or_default()),
            "remove it from the list",
        );
    }
    let (own_key, other_key) = if plugin.prefixes_namespace() {
        ("AdditionalArgs", "policies")
    } else {
        ("policies", "AdditionalArgs")
    };
    let (own, other) = (inner.at_any_case(own_key), inner.at_any_case(other_key));
    if let Some(place) = other.place().filter(|_| other.is_present() && own.is_absent()) {
        report(
            place.into(),
            format!("{plugin} reads its policies from `{own_key}`, not `{other_key}`"),
            &format!("rename the key to {own_key}"),
        );
    }
    let wants_settings = match plugin {
        WindowsPlugin::WinBridge | WindowsPlugin::WinOverlay if conf.api_version.place().is_some() => {
            conf.api_version.value() == Some(&2)
        }
        WindowsPlugin::SdnBridge | WindowsPlugin::SdnOverlay => true,
        _ => return,
    };
    let is_foreign = |policy: &Field| {
        let has = |key| policy.get(key).is_present();
        if wants_settings { has("ExceptionList") || has("DestinationPrefix") } else { has("Settings") }
    };
    if let Some(place) =
        own.items().map(|policy| policy.at_any_case("Value")).find(is_foreign).and_then(Field::place)
    {
        let (problem, help) = if wants_settings {
            (
                "is flat, and this plugin wants its values under `Settings`",
                "write Settings.Exceptions for OutBoundNAT, and the type SDNRoute with Settings for a route",
            )
        } else {
            (
                "has `Settings`, which this plugin reads only with apiVersion 2",
                "add \"apiVersion\": 2 beside the plugin's type",
            )
        };
        report(place.into(), format!("a policy for {plugin} {problem}"), help);
    }
}
