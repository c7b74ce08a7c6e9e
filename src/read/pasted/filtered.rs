//! Ranges that `grep` or a JSONPath has cut out of an object, so that only the command says what they are.

use crate::claims::{Claim, ComponentSetting, SettingName};
use crate::read::{FileKind, Reader};
use crate::source::Excerpt;
use crate::values::{FromText, Ranges};

pub fn read(reader: &mut Reader, command: &str, output: &Excerpt) {
    let command = command.to_lowercase();
    if command.contains("get node") && command.contains("spec.podcidr") {
        read_blocks(reader, output);
    } else if command.contains("grep ") {
        read_flags(reader, output);
    }
}

fn read_blocks(reader: &mut Reader, excerpt: &Excerpt) {
    for word in excerpt.text.split(|c: char| c.is_whitespace() || "[]\",".contains(c)) {
        if let Some(block) = excerpt.parsed(word) {
            reader.saw(FileKind::CommandOutput);
            reader.claims.node_blocks.push(block);
        }
    }
}

fn read_flags(reader: &mut Reader, excerpt: &Excerpt) {
    for line in excerpt.text.lines() {
        // A file's name or a list's dash may come first. A whole command line is read elsewhere.
        let ([flag] | ["-", flag] | [_, "-", flag]) = super::words(line)[..] else { continue };
        let Some((name, value)) = flag.trim_matches(['"', ',']).split_once('=') else { continue };
        let Ok(ranges) = Ranges::from_text(value) else { continue };
        let (settings, setting) = match name {
            "--cluster-cidr" => (&mut reader.claims.pod_range_settings, SettingName::ControllerRange),
            "--service-cluster-ip-range" => {
                (&mut reader.claims.service_range_settings, SettingName::ApiServerRange)
            }
            _ => continue,
        };
        if !settings.iter().any(|known| known.setting == setting) {
            settings.push(ComponentSetting { claim: Claim::new(ranges, excerpt.span_of(value)), setting });
        }
        reader.saw(FileKind::CommandOutput);
    }
}
