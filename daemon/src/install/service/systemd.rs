//! The systemd user units: those in `systemd/`, with this installation's paths put in.

use anyhow::Result;

use super::definition::{Service, environment, words};
use crate::install::site::{Site, path_text};

const SERVICE: &str = include_str!("../../../../systemd/planpin.service");
const SOCKET: &str = include_str!("../../../../systemd/planpin.socket");
const HEADER: &str =
    "# `planpin install` rewrites this file. Keep your changes with `systemctl --user edit`.\n";

pub fn service(site: &Site) -> Service {
    let folder = site.config_home.join("systemd/user");
    let [socket, service] = ["planpin.socket", "planpin.service"];
    let reload = words(&["--user", "daemon-reload"]);
    Service {
        manager: "systemd",
        program: "systemctl",
        files: vec![(folder.join(socket), socket_unit), (folder.join(service), service_unit)],
        probe: words(&["--user", "show-environment"]),
        is_enabled: words(&["--user", "is-enabled", service]),
        start: vec![reload.clone(), words(&["--user", "enable", "--now", socket, service])],
        stop: words(&["--user", "disable", "--now", socket, service]),
        reload: Some(reload),
    }
}

fn service_unit(site: &Site) -> Result<String> {
    let assign = |(name, value)| quote(&format!("{name}={value}"));
    let variables: Vec<_> = environment(site)?.into_iter().map(assign).collect();
    let command = serve_command(&path_text(&site.planpin)?);
    Ok(with_values(SERVICE, &[("Environment", &variables), ("ExecStart", &[command])]))
}

fn socket_unit(site: &Site) -> Result<String> {
    let Some(socket) = &site.socket else { return Ok(with_values(SOCKET, &[])) };
    Ok(with_values(SOCKET, &[("ListenStream", &[path_text(socket)?.replace('%', "%%")])]))
}

/// A shipped unit without its comments, and with each given key set once per value.
fn with_values(unit: &str, settings: &[(&str, &[String])]) -> String {
    let mut written = HEADER.to_owned();
    for line in unit.lines().filter(|line| !line.starts_with('#')) {
        match settings.iter().find(|(key, _)| line.split('=').next() == Some(key)) {
            Some((key, values)) => written.extend(values.iter().map(|v| format!("{key}={v}\n"))),
            None => written.extend([line, "\n"]),
        }
    }
    written
}

fn serve_command(planpin: &str) -> String {
    if !planpin.contains(['"', '\'', '\\', '$', '*', '?', '[']) {
        return format!("{} serve", quote(planpin));
    }
    // systemd refuses or expands these in a program's name, but not in an argument. `exec` keeps
    // the process id, to which the socket is addressed.
    format!(r#"/bin/sh -c 'exec "$$0" serve' {}"#, quote(planpin).replace('$', "$$"))
}

fn quote(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
