//! Which tests are failing now, across runs that may each cover only some of them.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::narrowing::Narrowing;
use super::test_output::{Failure, Run, Runner};

/// Past this many, the build is broken and the names no longer matter.
const MAX_FAILING: usize = 100;

/// The failures that still stand, grouped by the command that showed them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Failing(Vec<Group>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Group {
    command: String,
    /// Where it ran. Empty if that is unknown.
    folder: String,
    tests: Vec<Failure>,
}

impl Failing {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|group| &group.tests).map(|test| test.name.as_str())
    }

    /// A run replaces the failures that it covers. One that never reached the tests, as after a
    /// compile error, covers none, and neither does one in a folder beside theirs.
    pub fn update(&mut self, command: &str, folder: &str, run: &Run, succeeded: bool) {
        let is_related = |group: &&mut Group| {
            Path::new(folder).starts_with(&group.folder)
                || Path::new(&group.folder).starts_with(folder)
        };
        for group in self.0.iter_mut().filter(is_related) {
            // Without a pipe, the same command's status speaks even if its output does not.
            let passed_quietly = succeeded && group.command == command && !command.contains('|');
            let [now, then] = [command, &group.command].map(Narrowing::of);
            let (spans, now, then) = (now.spans(&then), now.selectors, then.selectors);
            let as_wide =
                now.is_empty() || (!then.is_empty() && then.iter().all(|s| now.contains(s)));
            group.tests.retain(|test| {
                let selected = now.iter().any(|selector| selects(selector, test));
                let reached = (spans && (as_wide || selected)) || now == [&test.name];
                let covered = run.concluded.contains(&test.runner) && reached;
                !(passed_quietly || covered || run.passed.contains(&test.name))
            });
        }
        self.add(Group {
            command: command.to_owned(),
            folder: folder.to_owned(),
            tests: run.failed.clone(),
        });
    }

    pub fn extend(&mut self, later: Self) {
        later.0.into_iter().for_each(|group| self.add(group));
    }

    fn add(&mut self, mut group: Group) {
        group.tests.truncate(MAX_FAILING);
        for known in &mut self.0 {
            known.tests.retain(|old| group.tests.iter().all(|new| new.name != old.name));
        }
        self.0.push(group);
        self.0.retain(|group| !group.tests.is_empty());
        while self.names().count() > MAX_FAILING {
            self.0.remove(0);
        }
    }
}

fn selects(selector: &str, test: &Failure) -> bool {
    // A Go package's name can be a letter or two, so only whole parts of its path count.
    if test.runner == Runner::Go && !selector.contains(char::is_uppercase) {
        return format!("/{}/", test.suite).contains(&format!("/{selector}/"));
    }
    test.name.contains(selector) || test.suite.contains(selector)
}
