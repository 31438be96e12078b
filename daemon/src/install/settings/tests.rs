use fastrand::Rng;

use super::*;

const AGENTS: [Agent; 3] = [Agent::Claude, Agent::Codex, Agent::Gemini];
const SHIM: &str = "/opt/bin/planpin-hook";
/// Codex's first hook as it is written into a minified file.
const GROUP: &str = r#"{"hooks":[{"type":"command","command":"/opt/bin/planpin-hook --agent codex","timeout":10}]}"#;

fn install(text: &str, agent: Agent, shim: &str, filled: &mut Filled) -> String {
    let mut settings = AgentSettings::parse(text, agent).unwrap();
    settings.register(Version::NEWEST, shim, filled).unwrap();
    if agent == Agent::Claude {
        settings.set_status_line(shim, filled).unwrap();
    }
    settings.text()
}

fn uninstall(text: &str, filled: &Filled) -> String {
    let mut settings = AgentSettings::parse(text, Agent::Claude).unwrap();
    settings.unregister(filled).unwrap();
    settings.text()
}

#[track_caller]
fn check_round_trip(before: &str, agent: Agent) {
    let mut filled = Filled::default();
    let once = install(before, agent, SHIM, &mut filled);
    let settings = AgentSettings::parse(&once, agent).unwrap();
    let entries = settings.our_hooks();
    assert_eq!(entries.len(), planpin_agents::of(agent).hooks().len(), "{once}");
    assert!(
        planpin_agents::of(agent)
            .hooks()
            .iter()
            .all(|hook| entries.iter().any(|entry| entry.serves(hook)))
    );
    let mut after = once.chars();
    let mut kept = before.chars().filter(|character| !character.is_whitespace());
    assert!(kept.all(|character| after.any(|other| other == character)), "{before:?} lost text");

    assert_eq!(install(&once, agent, SHIM, &mut filled), once);
    let moved = install(&once, agent, "/new/planpin-hook", &mut filled);
    assert_eq!(moved, once.replace(SHIM, "/new/planpin-hook"));
    assert_eq!(uninstall(&moved, &filled), before, "by way of {moved:?}");
}

#[track_caller]
fn check_layout(before: &str, expected: &str) {
    let mut filled = Filled::default();
    let after = install(before, Agent::Codex, SHIM, &mut filled);
    // One event shows the layout, so the others are taken out again.
    let mut settings = AgentSettings::parse(&after, Agent::Codex).unwrap();
    let (_, others) = planpin_agents::of(Agent::Codex).hooks().split_first().unwrap();
    for entry in settings.our_hooks().iter().rev() {
        if others.iter().any(|hook| entry.serves(hook)) {
            settings.remove_entry(entry, &filled).unwrap();
        }
    }
    assert_eq!(settings.text(), expected.replace("GROUP", GROUP));
}

#[track_caller]
fn check_removal(before: &str, expected: &str) {
    assert_eq!(uninstall(&before.replace("GROUP", GROUP), &Filled::default()), expected);
}

#[test]
fn empty_files_and_containers_come_back_as_they_were() {
    let files = ["", " \r\n", "\u{FEFF}", "{}", "{ }\n", "{\n}\n", "// note\n{}", "{/* note */}"];
    let containers = [
        r#"{"hooks": {}}"#,
        "{\n  \"hooks\": {\n  }\n}",
        "{\n  \"hooks\": {\n    \"SessionStart\": []\n  }\n}\n",
        "{\n  \"hooks\": { // none yet\n  }\n}\n",
        r#"{"hooks":{"SessionStart":[{"hooks":[]}],"Stop":[ ]}}"#,
    ];
    for before in files.iter().chain(&containers) {
        AGENTS.into_iter().for_each(|agent| check_round_trip(before, agent));
    }
}

#[test]
fn new_entries_are_laid_out_like_their_neighbours() {
    check_layout(r#"{"a":1}"#, r#"{"a":1,"hooks":{"SessionStart":[GROUP]}}"#);
    check_layout(r#"{"hooks":{"SessionStart":[]}}"#, r#"{"hooks":{"SessionStart":[GROUP]}}"#);
    let tabbed = r#"{
→"a": 1, // why
→"hooks": {
→→"SessionStart": [
→→→{
→→→→"hooks": [
→→→→→{
→→→→→→"type": "command",
→→→→→→"command": "/opt/bin/planpin-hook --agent codex",
→→→→→→"timeout": 10
→→→→→}
→→→→]
→→→}
→→]
→}
}"#;
    check_layout("{\r\n\t\"a\": 1 // why\r\n}", &tabbed.replace('→', "\t").replace('\n', "\r\n"));
}

#[test]
fn a_file_written_by_a_json_printer_still_looks_like_one() {
    let before = r#"{"hooks":{"PostToolUse":[{"hooks":[]}],"Stop":[]},"model":"opus"}"#;
    let pretty = |text: &str| format!("{:#}", serde_json::from_str::<Value>(text).unwrap());
    let after = install(&pretty(before), Agent::Claude, SHIM, &mut Filled::default());
    // The printer sorts keys, which moves lines and commas but changes no indentation.
    let lines = |text: &str| {
        let mut lines: Vec<_> = text.lines().map(|line| line.replace(',', "")).collect();
        lines.sort();
        lines
    };
    assert_eq!(lines(&after), lines(&pretty(&after)));
}

#[test]
fn what_the_user_added_later_survives_removal() {
    check_removal(r#"{"hooks":{"A":[GROUP]},"later":1}"#, r#"{"later":1}"#);
    check_removal(r#"{"hooks":{"A":[GROUP,{"x":1}]}}"#, r#"{"hooks":{"A":[{"x":1}]}}"#);
    check_removal(r#"{"hooks":{"A":[GROUP /* mine */]}}"#, r#"{"hooks":{"A":[ /* mine */]}}"#);
    check_removal("{\"hooks\":{\"A\":[1, // one\nGROUP]}}", "{\"hooks\":{\"A\":[1 // one\n]}}");
    check_removal(
        r#"{"hooks":{"A":[{"hooks":[{"command":"planpin-hook"},{"command":"lint"}]}]}}"#,
        r#"{"hooks":{"A":[{"hooks":[{"command":"lint"}]}]}}"#,
    );
}

#[test]
fn a_tuned_entry_is_kept_while_repeated_and_obsolete_ones_go() {
    let tuned = GROUP.replace(":10", ":30");
    check_layout(
        &format!(r#"{{"hooks":{{"Obsolete":[{GROUP}],"SessionStart":[{GROUP},{tuned}]}}}}"#),
        &format!(r#"{{"hooks":{{"SessionStart":[{tuned}]}}}}"#),
    );
    let narrowed = GROUP.replacen('{', r#"{"matcher":"startup","#, 1);
    check_layout(
        &format!(r#"{{"a":1,"hooks":{{"SessionStart":[{narrowed}]}}}}"#),
        r#"{"a":1,"hooks":{"SessionStart":[GROUP]}}"#,
    );
}

#[test]
fn a_broken_or_misshapen_file_is_refused_with_its_line() {
    let cases = [
        ("{\n\"a\": 1,\n}", "line 2: "),
        ("{\n\"a\": 1\n\"b\": 2}", "line 2: "),
        ("{\n'a': 1}", "line 2: "),
        ("{}\n{}", "line 2: "),
        ("{\n\"a\": \"two\nlines\"}", "line 2: "),
        ("// only a comment", "line 1: there is no JSON value"),
        ("\n[]", "line 2: the settings should be an object"),
        ("{\n\"hooks\": null}", "line 2: \"hooks\" should be an object"),
        ("{\"hooks\": {\n\n\"Stop\": {}}}", "line 3: \"Stop\" should be a list"),
        ("{\"hooks\": {},\n\"hooks\": {}}", "line 2: \"hooks\" appears twice"),
        (&"[".repeat(100_000), "line 1: "),
    ];
    for (text, expected) in cases {
        let error = AgentSettings::parse(text, Agent::Claude).err().unwrap().to_string();
        assert!(error.starts_with(expected), "{text:?} gave {error}");
    }
}

#[test]
fn any_layout_survives_the_round_trip() {
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let agent = AGENTS[seed as usize % 3];
        check_round_trip(&random_settings(&mut rng), agent);
    }
}

fn random_settings(rng: &mut Rng) -> String {
    const GAPS: [&str; 11] = [
        "",
        " ",
        "\n",
        "\n  ",
        "\r\n\t",
        "  \n\n ",
        "\r",
        " // a, ] }\n",
        "// é\r\n ",
        "/* , */",
        "\n/* {\n */ ",
    ];
    const FOREIGN: [&str; 3] = [
        r#"{"hooks": []}"#,
        r#"{"matcher":"Bash","hooks":[{"type":"command","command":"echo planpin-hook // ]"}]}"#,
        "{\n \"hooks\": [{\"command\": \"計画\\u0021\"}]\n}",
    ];
    // Each file draws on a few kinds of gap, so that minified and tidy ones come up too.
    let gaps: Vec<_> = (0..rng.usize(1..4)).map(|_| GAPS[rng.usize(..GAPS.len())]).collect();
    let container = |rng: &mut Rng, [open, close]: [&str; 2], mut items: Vec<String>| {
        rng.shuffle(&mut items);
        items.truncate(rng.usize(..=items.len() + 1));
        let mut gap = || gaps[rng.usize(..gaps.len())];
        let items: Vec<_> = items.iter().map(|item| format!("{}{item}{}", gap(), gap())).collect();
        format!("{}{open}{}{}{close}{}", gap(), items.join(","), gap(), gap())
    };
    let events = ["SessionStart", "Stop", "AfterTool", "Notification"].map(|event| {
        format!("\"{event}\":{}", container(rng, ["[", "]"], FOREIGN.map(String::from).into()))
    });
    let hooks = format!("\"hooks\":{}", container(rng, ["{", "}"], events.into()));
    let others = [r#""z": 1.50e3"#, r#""env": {"hooks": {}}"#, r#""statusLine": {"command": "x"}"#];
    let root =
        container(rng, ["{", "}"], others.map(String::from).into_iter().chain([hooks]).collect());
    format!("{}{root}", if rng.u8(..5) == 0 { BOM } else { "" })
}
