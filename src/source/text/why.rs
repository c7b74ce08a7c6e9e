//! The reasons that a report gives for a gap.

/// Why a value is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Why {
    #[strum(to_string = "it comes from the arguments or the environment")]
    Input,
    #[strum(to_string = "it is the output of a command, and lint runs none")]
    Command,
    #[strum(to_string = "no file here fills in this template expression")]
    Template,
    #[strum(to_string = "no file here defines this variable")]
    Undefined,
    #[strum(to_string = "Ansible learns it from the hosts as it runs")]
    Fact,
    #[strum(to_string = "it is encrypted")]
    Encrypted,
    #[strum(to_string = "no inventory here lists these hosts")]
    Inventory,
    #[strum(to_string = "it depends on this condition")]
    Branch,
    #[strum(to_string = "the machine gets it by DHCP")]
    Dhcp,
    #[strum(to_string = "this edit could not be followed")]
    Edit,
    #[strum(to_string = "this file is not among those linted")]
    MissingFile,
    #[strum(to_string = "only a provider knows it, when Terraform runs")]
    Provider,
    #[strum(to_string = "this names a key or an item that is not there")]
    Absent,
    #[strum(to_string = "it is defined in terms of itself")]
    Cycle,
    #[strum(to_string = "this expression could not be followed")]
    Unsupported,
    #[strum(to_string = "this file does not parse")]
    Unparsed,
    #[strum(to_string = "it is encoded or encrypted")]
    Encoded,
    #[strum(to_string = "it is chosen when the cluster is created")]
    Chosen,
    #[strum(to_string = "following it passed the limit on {0}")]
    Limit(&'static str),
}
