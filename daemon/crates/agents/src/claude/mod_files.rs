//! The copy of the plugin that `planpin install` places: the mod and the commands, with no hooks.

use serde_json::{Value, json};

use crate::setup::{ModFile, ModSpec, ScopedPath};
use crate::version::Version;

/// The client loads one plugin of a name, and prefers one that the user installed to this.
pub const ID: &str = "planpin@skills-dir";
const MARK: &str = "// Written by `planpin install`.";

macro_rules! shipped {
    ($path:literal) => {
        include_str!(concat!("../../../../../plugin/", $path))
    };
}

pub const MOD: ModSpec = ModSpec {
    folder: ScopedPath { user: "skills/planpin", project: ".claude/skills/planpin" },
    since: Version(2, 1, 287),
    files,
    mark_file: "hooks/programs.ts",
    mark: MARK,
    client_writes: &[".claude-plugin/types", "tsconfig.json"],
    is_turned_off: |settings| settings["enabledPlugins"][ID] == false,
    forbidding_policy: "allowManagedModsOnly",
};

fn files(shim: &str, planpin: &str) -> Vec<ModFile> {
    let (shim, planpin) = (json!(shim), json!(planpin));
    let file = |path, text: &str| ModFile { path, text: text.to_owned() };
    vec![
        file(
            MOD.mark_file,
            &format!("{MARK}\nexport const SHIM = {shim};\nexport const PLANPIN = {planpin};\n"),
        ),
        // The folder holds paths on this machine, and may be in a project or a dotfiles checkout.
        file(".gitignore", "*\n"),
        file("hooks/register.ts", shipped!("hooks/register.ts")),
        file("hooks/hooks.json", "{ \"modules\": [\"./register.ts\"] }\n"),
        file("commands/handoff.md", shipped!("commands/handoff.md")),
        file("commands/pin.md", shipped!("commands/pin.md")),
        file("commands/status.md", shipped!("commands/status.md")),
        file(".claude-plugin/plugin.json", &manifest()),
    ]
}

fn manifest() -> String {
    let mut manifest: Value =
        serde_json::from_str(shipped!(".claude-plugin/plugin.json")).unwrap_or_default();
    if let Some(fields) = manifest.as_object_mut() {
        fields.remove("hooks");
    }
    format!("{manifest:#}\n")
}
