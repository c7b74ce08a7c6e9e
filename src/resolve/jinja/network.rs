//! The address filters of `ansible.utils`, in their common forms.

use std::net::IpAddr;

use ipnet::IpNet;

use super::filters::Arguments;
use crate::resolve::value::Value;
use crate::values::Net;

pub fn filter(input: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
    let text = input.text()?;
    let range = text.known()?.parse::<IpNet>().ok().or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from));
    let query = arguments.positional.first().map_or(Some(""), Value::known)?;
    let string = |value: String| Some(text.rewritten(&value).into());
    if name == "ipwrap" {
        return string(if text.parse::<std::net::Ipv6Addr>().is_ok() {
            format!("[{}]", text.as_str())
        } else {
            text.to_string()
        });
    }
    let fits = |range: &IpNet| name == "ipaddr" || (name == "ipv4") == range.addr().is_ipv4();
    let nth = |range: IpNet| range.nth(query.parse().ok()?);
    match name {
        "nthhost" => string(nth(range?)?.to_string()),
        "ipmath" => string(
            IpNet::new(range?.addr(), 0)
                .ok()?
                .nth(crate::values::number(range?.addr()).checked_add_signed(query.parse().ok()?)?)?
                .to_string(),
        ),
        "ipaddr" | "ipv4" | "ipv6" => match (range.filter(fits), query) {
            (None, "") => Some(Value::Bool(false)),
            (Some(_), "") => Some(input.clone()),
            (Some(range), "net") if range == range.trunc() && text.contains('/') => Some(input.clone()),
            (Some(range), "address") if range != range.trunc() || !text.contains('/') => {
                string(range.addr().to_string())
            }
            (Some(range), "network") => string(range.network().to_string()),
            (Some(range), "netmask") => string(range.netmask().to_string()),
            (Some(range), "subnet" | "network/prefix") => string(range.trunc().to_string()),
            (Some(range), "prefix") => Some(Value::Number(text.derive(&range.prefix_len().to_string()))),
            (Some(range), _) => string(format!("{}/{}", nth(range)?, range.prefix_len())),
            _ => None,
        },
        _ => None,
    }
}
