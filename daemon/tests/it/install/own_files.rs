//! The agents whose setup is a file that planpin writes whole.

use super::*;

/// Each agent, with its file in the home folder and in a project.
const AGENTS: [(&str, &str, &str); 2] = [
    ("opencode", ".config/opencode/plugins/planpin.js", ".opencode/plugins/planpin.js"),
    ("copilot", ".copilot/hooks/planpin.json", ".github/hooks/planpin.json"),
];

#[test]
fn the_file_holds_any_path_and_goes_with_the_folders_made_for_it() {
    for (agent, file, _) in AGENTS {
        let sandbox = Sandbox::new();
        let planpin = copy_programs(&sandbox, AWKWARD);
        let (file, install) = (sandbox.home.join(file), format!("install --agent {agent}"));
        assert!(succeed_from(&sandbox, &planpin, &install).starts_with("Put the "));
        let shim = Value::from(planpin.with_file_name("planpin-hook").to_str().unwrap());
        assert!(read(&file).contains(&shim.to_string()));
        assert!(succeed_from(&sandbox, &planpin, &install).contains("unchanged"));

        let doctor = sandbox.planpin(&["doctor"]);
        assert!(doctor.code == 1 && doctor.out.contains(&install), "{doctor:?}");
        assert!(succeed(&sandbox, &install).starts_with("Updated the "));
        succeed(&sandbox, "doctor");

        assert!(succeed(&sandbox, "uninstall").contains("Removed the "));
        assert!(!file.ancestors().nth(2).unwrap().exists());
    }
}

#[test]
fn a_file_of_that_name_that_the_user_wrote_is_left_alone() {
    for (agent, file, _) in AGENTS {
        let sandbox = Sandbox::new();
        let file = sandbox.write(sandbox.home.join(file), "my own planpin-hook wrapper");
        let refused = sandbox.planpin(&["install", "--agent", agent]);
        assert!(refused.code == 1 && refused.err.contains("not written by planpin"), "{refused:?}");
        assert!(succeed(&sandbox, "uninstall").contains("Nothing to remove"));
        assert_eq!(read(&file), "my own planpin-hook wrapper");
    }
}

#[test]
fn a_file_in_both_scopes_is_a_problem() {
    for (agent, _, file) in AGENTS {
        let sandbox = Sandbox::with_repo();
        succeed(&sandbox, &format!("install --agent {agent}"));
        let said = succeed(&sandbox, &format!("install --project --agent {agent}"));
        assert!(said.contains("do not commit") && sandbox.project.join(file).is_file());
        let doctor = sandbox.planpin(&["doctor"]);
        assert!(doctor.code == 1 && doctor.out.contains("hooks run twice"), "{doctor:?}");
        assert!(succeed(&sandbox, "uninstall").contains("Hooks remain in"));
        succeed(&sandbox, "doctor");
    }
}

#[test]
fn init_uses_an_instruction_file_that_the_agent_reads() {
    for (agent, ..) in AGENTS {
        let sandbox = Sandbox::with_repo();
        succeed(&sandbox, &format!("install --agent {agent}"));
        assert!(succeed(&sandbox, "init").contains("section to AGENTS.md"));
        fs::rename(sandbox.project.join("AGENTS.md"), sandbox.project.join("CLAUDE.md")).unwrap();
        assert!(!succeed(&sandbox, "init").contains("create it"));
    }
}
