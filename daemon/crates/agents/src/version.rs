//! An agent's release number.

use std::fmt;

use planpin_proto::Agent;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32, pub u32);

impl Version {
    pub const OLDEST: Self = Self(0, 0, 0);
    pub const NEWEST: Self = Self(u32::MAX, 0, 0);

    /// A launcher may print a version of its own, so a line that names the agent comes first.
    pub fn in_output(output: &str, agent: Agent) -> Option<Self> {
        let naming_agent = output.lines().filter(|line| line.contains(agent.title()));
        naming_agent.chain(output.lines()).flat_map(str::split_whitespace).find_map(Self::parse)
    }

    fn parse(word: &str) -> Option<Self> {
        let mut numbers = word.trim_start_matches('v').split(['.', '-', '+']).map(str::parse);
        Some(Self(numbers.next()?.ok()?, numbers.next()?.ok()?, numbers.next()?.ok()?))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}.{}", self.0, self.1, self.2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_found_among_other_output() {
        let read = |output| Version::in_output(output, Agent::Claude);
        for output in
            ["2.1.99 (Claude Code)\r\n", "v2.1.99-beta.1", "launcher 9.0.0\n2.1.99 (Claude Code)"]
        {
            assert_eq!(read(output), Some(Version(2, 1, 99)), "{output}");
        }
        assert_eq!(read("2.1 or so"), None);
    }
}
