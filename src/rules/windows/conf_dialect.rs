use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/conf-dialect",
    severity: Severity::Error,
    summary: "A Windows CNI conf mixes the dialects of different plugins.",
    symptom: "Pods fail to start, or the policies are dropped without a word.",
    explanation: "win-bridge and win-overlay read `policies`: flat ones by default, and ones with `Settings` \
        under apiVersion 2. sdnbridge and sdnoverlay read `AdditionalArgs`, with `Settings`. Linux \
        plugins such as portmap do not exist on Windows.",
    evidence: Evidence::Read(
        "the CNI plugins' netconf_windows.go, and Microsoft's windows-container-networking",
    ),
    example: Example {
        files: &[file(
            "cni.conf",
            r#"{"cniVersion": "0.2.0", "name": "cbr0", "type": "win-bridge", "AdditionalArgs": []}"#,
        )],
        wrong: "AdditionalArgs",
        right: "policies",
    },
    check: Check::Local(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) {
    model.written().windows_confs().for_each(|conf| report_dialect(found, conf));
}

const LINUX_PLUGINS: [&str; 5] = ["bridge", "portmap", "bandwidth", "ptp", "tuning"];

fn report_dialect(found: &mut Vec<Finding>, conf: &WindowsConf) {
    let plugin = conf.plugin.value;
    let mut report = |place: Origin, problem: String, help: &str| {
        let finding = Finding::error(problem)
            .label(place, "from another dialect")
            .label(&conf.plugin, "this plugin reads the conf");
        found.push(finding.help(help));
    };
    for linux in conf.chain.iter().filter(|name| LINUX_PLUGINS.contains(&name.value.as_str())) {
        report(
            linux.origin,
            format!("the plugin {} does not exist on Windows", linux.value),
            "remove it from the list",
        );
    }
    let (own, other) = if plugin.prefixes_namespace() {
        (&conf.additional_args, &conf.policies)
    } else {
        (&conf.policies, &conf.additional_args)
    };
    if let Some(list) = other.written.claim().filter(|_| own.written.omitted().is_some()) {
        report(
            list.origin,
            format!("{plugin} reads its policies from `{}`, not `{}`", own.key, other.key),
            &format!("rename the key to {}", own.key),
        );
    }
    let wants_settings = match plugin {
        WindowsPlugin::WinBridge | WindowsPlugin::WinOverlay if conf.api_version.place().is_some() => {
            conf.api_version.value() == Some(&2)
        }
        WindowsPlugin::SdnBridge | WindowsPlugin::SdnOverlay => true,
        _ => return,
    };
    if let Some(place) = if wants_settings { own.first_flat } else { own.first_nested } {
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
