//! The reference pages are generated from the code. `UPDATE_DOCS=1 cargo test manual` writes them.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use planpin_core::config::Config;
use serde_json::{Value, json};
use utoipa::PartialSchema;

use crate::sandbox::Sandbox;

/// What stands above this line in a page is written by hand.
const MARK: &str = "<!-- The rest is generated: UPDATE_DOCS=1 cargo test manual -->\n";

fn page(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(name)
}

#[track_caller]
fn check(name: &str, generated: &str) {
    let current = std::fs::read_to_string(page(name)).unwrap();
    let expected = format!("{}{MARK}{generated}", current.split(MARK).next().unwrap());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(page(name), expected).unwrap();
    }
    assert!(current == expected, "docs/{name} is outdated; run UPDATE_DOCS=1 cargo test manual");
}

#[test]
fn the_command_reference_is_current() {
    let (sandbox, mut generated) = (Sandbox::new(), String::new());
    for command in planpin::cli::Cli::command().get_subcommands() {
        let name = command.get_name();
        let help = sandbox.planpin(&[name, "-h"]).out;
        write!(generated, "\n## planpin {name}\n\n```text\n{}\n```\n", help.trim_end()).unwrap();
    }
    check("commands.md", &generated);
}

#[test]
fn the_config_reference_is_current() {
    let mut generated = "\n| Setting | Default | Meaning |\n|---|---|---|\n".to_owned();
    settings(&mut generated, "", &json!(Config::schema()), &json!(Config::default()));
    check("config.md", &generated);
}

/// Plain settings come before tables, as they must in the file.
fn settings(out: &mut String, prefix: &str, schema: &Value, defaults: &Value) {
    let (tables, plain): (Vec<_>, Vec<_>) = defaults
        .as_object()
        .unwrap()
        .iter()
        .partition(|(_, it)| it.as_object().is_some_and(|it| !it.is_empty()));
    for (name, default) in plain {
        let meaning = find(&schema["properties"][name], "description")
            .unwrap_or_else(|| panic!("{name} has no doc comment"));
        let default = if default.is_null() { "unset".to_owned() } else { format!("`{default}`") };
        writeln!(
            out,
            "| `{prefix}{name}` | {default} | {} |",
            meaning.as_str().unwrap().replace('\n', " ")
        )
        .unwrap();
    }
    for (name, inner) in tables {
        let properties = find(&schema["properties"][name], "properties").unwrap();
        settings(out, &format!("{name}."), &json!({ "properties": properties }), inner);
    }
}

/// A schema with a default or a description of its own is wrapped in a list of one.
fn find<'a>(schema: &'a Value, key: &str) -> Option<&'a Value> {
    let wrapped = ["oneOf", "allOf"].into_iter().filter_map(|list| schema.get(list)?.get(0));
    schema.get(key).or_else(|| wrapped.into_iter().find_map(|inner| inner.get(key)))
}

#[test]
fn every_config_example_in_the_manual_is_valid() {
    let (sandbox, mut examples) = (Sandbox::new(), 0);
    for entry in std::fs::read_dir(page("")).unwrap() {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        for block in text.split("```toml\n").skip(1) {
            sandbox.config(block.split("```").next().unwrap());
            assert_eq!(sandbox.json(&["brief"])["config_problem"], Value::Null, "{block}");
            examples += 1;
        }
    }
    assert!(examples > 0);
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Sandbox::new().planpin(&["completions", shell]).out;
        assert!(script.contains("handoff") && !script.contains("one-shot"), "{shell}");
    }
}
