//! The login service. It only saves the first hook a cold start, so nothing depends on it: where
//! it cannot be set up, the shim starts the daemon on demand.

mod definition;
mod launchd;
mod systemd;

use std::path::PathBuf;

use anyhow::Result;

use self::definition::{Render, Service};
use super::disk;
use super::finding::Finding;
use super::site::{Manager, Site};

const ON_DEMAND: &str = "the shim starts the daemon on demand";

/// Never fails, and leaves no new file unless the service was started.
pub fn install(site: &Site) -> Vec<String> {
    let Some(service) = of_platform(site) else {
        return vec![format!("This platform has no login service, so {ON_DEMAND}.")];
    };
    if service.run(site, &service.probe).is_err() {
        return vec![format!("{} is not running for this user, so {ON_DEMAND}.", service.manager)];
    }
    let was_installed = service.is_installed();
    service.set_up(site).unwrap_or_else(|fault| {
        if !was_installed {
            let _ = uninstall(site);
        }
        vec![format!("The login service was not started, so {ON_DEMAND}. The cause: {fault:#}")]
    })
}

pub fn uninstall(site: &Site) -> Result<Option<String>> {
    let Some(service) = of_platform(site).filter(Service::is_installed) else { return Ok(None) };
    // The manager may be out of reach, as over SSH. Without its files the service still ends.
    let _ = service.run(site, &service.stop);
    let mut removed = Vec::new();
    for (path, _) in service.files.iter().filter(|(path, _)| path.is_file()) {
        disk::remove(path, 0)?;
        removed.push(path.display().to_string());
    }
    if let Some(reload) = &service.reload {
        let _ = service.run(site, reload);
    }
    Ok(Some(format!("Removed the login service: {}.", removed.join(", "))))
}

pub fn inspect(site: &Site) -> Finding {
    let Some(service) = of_platform(site).filter(Service::is_installed) else {
        return Finding::ok(format!("No login service is installed; {ON_DEMAND}"));
    };
    let differs = |(path, render): &&(PathBuf, Render)| {
        let (found, wanted) = (disk::read(path).ok().flatten(), render(site).ok());
        found.is_none() || found != wanted
    };
    let fault = if let Some((path, _)) = service.files.iter().find(differs) {
        format!("{} was not written for this program and environment", path.display())
    } else if service.run(site, &service.probe).is_err() {
        return Finding::ok(format!("{} is out of reach here; {ON_DEMAND}", service.manager));
    } else if service.run(site, &service.is_enabled).is_err() {
        "The login service is installed but not enabled".to_owned()
    } else {
        return Finding::ok(format!("The login service is enabled in {}", service.manager));
    };
    Finding::problem(fault, "run `planpin install`")
}

fn of_platform(site: &Site) -> Option<Service> {
    Some(match site.manager? {
        Manager::Systemd => systemd::service(site),
        Manager::Launchd { uid } => launchd::service(site, uid),
    })
}
