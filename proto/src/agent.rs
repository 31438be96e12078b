//! The coding agents that planpin serves, and the little that the shim must know about each.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Agent {
    #[default]
    Claude,
    Codex,
    Gemini,
    OpenCode,
    Copilot,
}

struct Row {
    name: &'static str,
    title: &'static str,
    slow_events: &'static [&'static str],
}

impl Agent {
    pub const ALL: [Self; 5] =
        [Self::Claude, Self::Codex, Self::Gemini, Self::OpenCode, Self::Copilot];

    fn row(self) -> Row {
        let (name, title, slow_events): (_, _, &[_]) = match self {
            Self::Claude => (
                "claude",
                "Claude Code",
                &["SessionStart", "PreCompact", "ModCompact", "ModStart", "ModIdle"],
            ),
            Self::Codex => ("codex", "Codex", &["SessionStart", "PreCompact"]),
            Self::Gemini => ("gemini", "Gemini CLI", &["SessionStart", "BeforeAgent"]),
            Self::OpenCode => ("opencode", "OpenCode", &["SessionStart"]),
            Self::Copilot => ("copilot", "Copilot CLI", &["SessionStart", "UserPromptSubmit"]),
        };
        Row { name, title, slow_events }
    }

    /// The word that follows `--agent`.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The product's own name.
    pub fn title(self) -> &'static str {
        self.row().title
    }

    /// Whether the answer to this event may need a scan or a first read of a transcript.
    pub fn is_slow(self, event: &str) -> bool {
        self.row().slow_events.contains(&event)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| agent.name().eq_ignore_ascii_case(name))
    }
}
