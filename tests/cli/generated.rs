//! Committed files that the binary generates. `UPDATE=1 cargo test` writes them again.

use std::fs;

use crate::support::{Scratch, project};

fn assert_current(path: &str, wanted: &str) {
    if std::env::var_os("UPDATE").is_some() {
        fs::write(project(path), wanted).unwrap();
    }
    assert!(
        fs::read_to_string(project(path)).unwrap() == wanted,
        "{path} is out of date; run `UPDATE=1 cargo test`"
    );
}

#[test]
fn the_schema_is_current() {
    assert_current("schemas/cluster-v1.json", &Scratch::with(&[]).run("schema").exits(0).out);
}

#[test]
fn the_rule_reference_is_current() {
    let scratch = Scratch::with(&[]);
    let list = scratch.run("explain").exits(0).out;
    let mut index = "# Rules\n\nGenerated from the rules; `kubeplumb explain RULE` prints the same pages.\n\n| Rule | At most | Reports |\n|---|---|---|\n".to_owned();
    let mut pages = String::new();
    for line in list.lines() {
        let (name, rest) = line.split_once(' ').unwrap();
        let (severity, summary) = rest.trim().split_once(' ').unwrap();
        index += &format!("| [{name}](#{}) | {severity} | {} |\n", name.replace('/', ""), summary.trim());
        pages += &format!("\n{}", scratch.run(&format!("explain {name}")).exits(0).out);
    }
    assert_current("docs/rules.md", &(index + &pages));
}

fn describe(schema: &serde_json::Value, path: &str, rows: &mut String) {
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let description =
            property["description"].as_str().unwrap_or_else(|| panic!("{path}{key} has no description"));
        let choices = property["enum"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|choice| format!("`{}`", choice.as_str().unwrap()));
        let choices = choices.collect::<Vec<_>>().join(", ");
        let mut facts = vec![description.to_owned()];
        facts.extend((!choices.is_empty()).then(|| format!("Values: {choices}.")));
        facts.extend(property["default"].as_str().map(|default| format!("Default: `{default}`.")));
        facts.extend(
            schema["required"]
                .as_array()
                .is_some_and(|keys| keys.contains(&key.as_str().into()))
                .then(|| "Required.".to_owned()),
        );
        *rows += &format!("| `{path}{key}` | {} |\n", facts.join(" "));
        // The keys of a passed document are upstream's to describe.
        if path.ends_with("passThrough.") {
            continue;
        }
        describe(property, &format!("{path}{key}."), rows);
        describe(&property["items"], &format!("{path}{key}[]."), rows);
    }
}

#[test]
fn the_spec_reference_is_current_and_describes_every_key() {
    let schema = serde_json::from_str(&Scratch::with(&[]).run("schema").out).unwrap();
    let mut page = "# The spec\n\nGenerated from the schema, which `kubeplumb schema` prints. [Pass-through](pass-through.md) says how \
                    `passThrough` merges.\n\n| Key | Meaning |\n|---|---|\n"
        .to_owned();
    describe(&schema, "", &mut page);
    assert_current("docs/spec.md", &page);
}
