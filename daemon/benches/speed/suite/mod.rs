//! The groups of benchmarks, and the choice among them.

mod agents;
mod commands;
mod events;
mod large;
mod ledger;
mod repo;
mod soak;
mod timing;
mod transcript;
mod warm;

use self::timing::Baseline;

type Group = (&'static str, fn(&Baseline));

const GROUPS: [Group; 7] = [
    ("warm", warm::run),
    ("events", events::run),
    ("agents", agents::run),
    ("large", large::run),
    ("soak", soak::run),
    ("ledger", ledger::run),
    ("commands", commands::run),
];

pub fn run() {
    let mut arguments = std::env::args().skip(1);
    let (mut script, mut chosen, mut is_bench) = (None, Vec::new(), false);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--bench" => is_bench = true,
            "--baseline" => script = arguments.next(),
            _ => chosen.push(argument),
        }
    }
    // `cargo test --all-targets` runs this too, in a build whose times would mean nothing.
    if !is_bench {
        return;
    }
    let names = GROUPS.map(|(name, _)| name);
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("There is no group {unknown}; choose from {}.", names.join(", "));
        std::process::exit(2);
    }
    let baseline = Baseline::new(script);
    println!("Baseline: {baseline}. Times are medians in milliseconds.");
    for (name, group) in GROUPS {
        if chosen.is_empty() || chosen.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            group(&baseline);
        }
    }
}
