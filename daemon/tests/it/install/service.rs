//! The login service, against stand-ins for the service managers.

use planpin::install::{self, Manager, Options, Scope};
use planpin_proto::Agent;

use super::*;

/// Puts in a service manager that logs its calls, and fails those that hold the word `refuse`.
fn manager(sandbox: &Sandbox, name: &str, refuse: &str) -> PathBuf {
    let script = format!(
        "echo \"$*\" >> \"$0.log\"\ncase \" $* \" in *' {refuse} '*) echo No way >&2; exit 1; esac"
    );
    sandbox.stand_in(name, &script);
    sandbox.write(sandbox.bin.join(format!("{name}.log")), "")
}

#[test]
fn the_launchd_agent_is_loaded_with_escaped_paths_and_removed_again() {
    let sandbox = Sandbox::new();
    let log = manager(&sandbox, "launchctl", "nothing");
    let mut site = site(&sandbox);
    site.manager = Some(Manager::Launchd { uid: 501 });
    site.planpin = Path::new("/").join(AWKWARD).join("planpin");
    let options = Options {
        agent: Agent::Claude,
        scope: Scope::User,
        service: true,
        status_line: false,
        with_mod: true,
        instant: false,
    };
    install::install(&site, &options).unwrap();

    let plist = sandbox.home.join("Library/LaunchAgents/planpin.daemon.plist");
    let program =
        r#"<string>/it's "$HOME" 100%h &amp; &lt;a&gt; \ é/planpin</string><string>serve"#;
    assert!(read(&plist).contains(program) && read(&plist).contains("<key>RunAtLoad</key><true/>"));
    assert!(read(&log).ends_with(&format!("bootstrap gui/501 {}\n", plist.display())));
    assert!(install::inspect(&site, false).iter().all(|finding| finding.ok));

    install::uninstall(&site, None, Scope::User).unwrap();
    assert!(!plist.exists() && read(&log).ends_with("bootout gui/501/planpin.daemon\n"));
}

#[cfg(target_os = "linux")]
mod systemd {
    use super::*;

    fn units(sandbox: &Sandbox) -> [PathBuf; 2] {
        let folder = sandbox.home.join(".config/systemd/user");
        ["planpin.service", "planpin.socket"].map(|name| folder.join(name))
    }

    #[test]
    fn the_units_are_enabled_at_install_and_go_with_the_last_uninstall() {
        let sandbox = Sandbox::new();
        let log = manager(&sandbox, "systemctl", "nothing");
        let [service, socket] = units(&sandbox);
        assert!(succeed(&sandbox, "install").contains("starts it at login"));
        let planpin = fs::canonicalize(PLANPIN).unwrap();
        assert!(read(&service).contains(&format!("ExecStart=\"{}\" serve\n", planpin.display())));
        assert!(read(&socket).contains(&format!("ListenStream={}\n", sandbox.socket.display())));
        let enable = "--user daemon-reload\n--user enable --now planpin.socket planpin.service\n";
        assert!(read(&log).ends_with(enable));
        assert!(!succeed(&sandbox, "install").contains("Wrote"));

        succeed(&sandbox, "uninstall --project");
        succeed(&sandbox, "uninstall --agent claude");
        assert!(service.exists());
        succeed(&sandbox, "uninstall");
        assert!(!service.exists() && !socket.exists());
        let disable = "--user disable --now planpin.socket planpin.service\n--user daemon-reload\n";
        assert!(read(&log).ends_with(disable));
    }

    #[test]
    fn the_unit_carries_the_users_folders_and_any_path() {
        let sandbox = Sandbox::new();
        manager(&sandbox, "systemctl", "nothing");
        let mut command = sandbox.command(copy_programs(&sandbox, AWKWARD));
        let config = sandbox.root.join("my \"100%\"");
        assert_eq!(run(command.arg("install").env("XDG_CONFIG_HOME", &config), b"").code, 0);

        let unit = read(&config.join("systemd/user/planpin.service"));
        let unit = unit.replace(sandbox.root.to_str().unwrap(), "");
        for line in [
            r#"ExecStart=/bin/sh -c 'exec "$$0" serve' "/it's \"$$HOME\" 100%%h & <a> \\ é/planpin""#,
            r#"Environment="XDG_CONFIG_HOME=/my \"100%%\"""#,
            r#"Environment="XDG_STATE_HOME=/home/.local/state""#,
            r#"Environment="PATH=/bin:/usr/local/bin:/usr/bin:/bin""#,
            r#"Environment="GIT_CONFIG_NOSYSTEM=1""#,
        ] {
            assert!(unit.lines().any(|found| found == line), "{line} is not in {unit}");
        }
    }

    #[test]
    fn without_a_working_manager_install_succeeds_and_leaves_no_unit() {
        for refuse in [None, Some("--user"), Some("enable")] {
            let sandbox = Sandbox::new();
            if let Some(word) = refuse {
                manager(&sandbox, "systemctl", word);
            }
            let out = succeed(&sandbox, "install");
            assert!(out.contains("starts the daemon on demand"), "{out}");
            assert_eq!(out.contains("No way"), refuse == Some("enable"), "{out}");
            assert!(claude_settings(&sandbox).exists());
            assert!(units(&sandbox).iter().all(|unit| !unit.exists()));
        }
    }

    #[test]
    fn no_service_never_calls_the_manager() {
        let sandbox = Sandbox::new();
        let log = manager(&sandbox, "systemctl", "nothing");
        succeed(&sandbox, "install --no-service");
        succeed(&sandbox, "uninstall");
        assert_eq!(read(&log), "");
    }

    #[test]
    fn doctor_reports_a_unit_that_is_disabled_or_out_of_date() {
        let sandbox = Sandbox::new();
        manager(&sandbox, "systemctl", "is-enabled");
        succeed(&sandbox, "install");
        assert!(sandbox.planpin(&["doctor"]).out.contains("installed but not enabled"));
        sandbox.write(&units(&sandbox)[0], "[Service]\nExecStart=/old/planpin serve\n");
        assert!(sandbox.planpin(&["doctor"]).out.contains("not written for this program"));
    }
}
