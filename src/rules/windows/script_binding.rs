use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "windows/script-binding",
    severity: Severity::Error,
    summary: "PowerShell cannot bind a script's arguments.",
    symptom: "The script stops before it does anything, or takes a value for the wrong parameter.",
    explanation: "A parameter is named by one dash and any unique prefix, in any letter case, with a space or \
        a colon before its value. Values without a name fill the unbound parameters in order, so an \
        unquoted `Ethernet 2` sends the 2 elsewhere.",
    evidence: Evidence::Read("the parameter lists of start.ps1 and install-calico-windows.ps1"),
    example: Example {
        files: &[file("join.ps1", r".\start.ps1 -ManagementIP 192.168.1.3 -NetworkMode vxlan")],
        wrong: "vxlan",
        right: "overlay",
    },
    check: Check::Local(check),
};

fn check(model: &Model, found: &mut Vec<Finding>) {
    found.extend(model.written().unbound_arguments().map(describe));
    found.extend(refused_values(model, Consumer::WindowsScript));
}

fn describe(UnboundArgument { word, outcome }: &UnboundArgument) -> Finding {
    let text = &word.value;
    let stops =
        |problem: &str| Finding::error(format!("{text} {problem}")).label(word, "PowerShell stops here");
    match outcome {
        Binding::NoParameter(_) if text.contains('=') => {
            stops("uses `=`, which PowerShell does not").help("put a space between the name and its value")
        }
        Binding::NoParameter(parameters) => {
            let help = match closest(&text[1..], parameters.iter().copied()) {
                Some(meant) => format!("did you mean -{meant}?"),
                None => format!("it takes {}", parameters.join(", ")),
            };
            stops("is not a parameter of this script").help(help)
        }
        Binding::Ambiguous(several) => {
            stops(&format!("could mean {}", listed(several))).help("write the name in full")
        }
        Binding::Repeated => stops("is given twice").help("remove one"),
        Binding::NoValue => stops("has no value").help("give it one, or remove it"),
        Binding::TakenAsValue(parameter) => {
            let help =
                "a parameter takes one dash, and a line continues with a backtick as its very last character";
            Finding::error(format!("PowerShell passes `{text}` as the value of -{parameter}"))
                .label(word, "taken as a value")
                .help(help)
        }
    }
}
