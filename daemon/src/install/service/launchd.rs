//! The launchd agent, for macOS.

use anyhow::Result;

use super::definition::{Service, environment, words};
use crate::install::site::{Site, path_text};

const LABEL: &str = "planpin.daemon";

pub fn service(site: &Site, uid: u32) -> Service {
    let file = site.home.join(format!("Library/LaunchAgents/{LABEL}.plist"));
    let (domain, target) = (format!("gui/{uid}"), format!("gui/{uid}/{LABEL}"));
    Service {
        manager: "launchd",
        program: "launchctl",
        probe: words(&["print", &domain]),
        is_enabled: words(&["print", &target]),
        start: vec![words(&["bootstrap", &domain, &file.to_string_lossy()])],
        stop: words(&["bootout", &target]),
        reload: None,
        files: vec![(file, plist)],
    }
}

/// launchd restarts the daemon only after a crash, so `planpin stop` stops it.
fn plist(site: &Site) -> Result<String> {
    let planpin = escape(&path_text(&site.planpin)?);
    let entry = |(name, value): (_, String)| {
        format!("    <key>{name}</key><string>{}</string>\n", escape(&value))
    };
    let variables: String = environment(site)?.into_iter().map(entry).collect();
    Ok(format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key><array><string>{planpin}</string><string>serve</string></array>
  <key>EnvironmentVariables</key>
  <dict>
{variables}  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
"#
    ))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
