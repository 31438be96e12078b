//! Putting our entries into the text of an agent's settings, and taking them out. All pure.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use planpin_agents::hooks::HookSpec;
use planpin_agents::version::Version;
use planpin_proto::Agent;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::hooks::{self};
use super::json::Document;

const BOM: &str = "\u{FEFF}";
const HOOKS: &str = "hooks";
const STATUS_LINE: &str = "statusLine";
const REFRESH: &str = "refreshInterval";

/// A settings file's content, known to have the shape that the agent expects around our entries.
#[derive(Debug)]
pub struct Settings {
    bom: &'static str,
    document: Document,
    /// The document's content, refreshed by [`Self::edit`].
    value: Value,
    /// The whole text, where the file holds only white space.
    blank: Option<String>,
}

/// The empty things that install filled, which uninstall cannot tell from those that it created.
///
/// It holds no settings, so no secret is copied. Without it, uninstall drops what it empties.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filled {
    /// The text of a file that held only white space.
    file: Option<String>,
    /// The white space inside each empty object or array, by its keys joined with `/`.
    containers: BTreeMap<String, String>,
}

/// One handler of ours in a settings file.
#[derive(Debug)]
pub struct Entry {
    pub event: String,
    pub shim: String,
    matcher: Option<String>,
    has_args: bool,
    group: usize,
    handler: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub enum StatusLine {
    Absent,
    Ours { shim: String },
    Theirs,
}

impl Entry {
    /// Whether this fires whenever `hook` should.
    pub fn serves(&self, hook: &HookSpec) -> bool {
        self.event == hook.event && self.matcher.as_deref() == hook.matcher
    }
}

impl Settings {
    /// An error names the line of the fault.
    pub fn parse(text: &str, agent: Agent) -> Result<Self> {
        let (bom, text) = text.strip_prefix(BOM).map_or(("", text), |rest| (BOM, rest));
        let blank = text.trim().is_empty().then(|| text.to_owned());
        let document = Document::parse(if blank.is_some() { "{}\n" } else { text })?;
        let settings = Self { bom, value: document.value()?, document, blank };
        settings.expect(&[], "an object", Value::is_object)?;
        settings.expect(&[HOOKS], "an object", Value::is_object)?;
        for hook in hooks::of(agent) {
            settings.expect(&[HOOKS, hook.event], "a list", Value::is_array)?;
        }
        Ok(settings)
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.bom, self.blank.as_deref().unwrap_or(self.document.text()))
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    pub fn first_comment_line(&self) -> Option<usize> {
        self.document.first_comment_line()
    }

    pub fn entries(&self) -> Vec<Entry> {
        fn list(value: &Value) -> impl Iterator<Item = (usize, &Value)> {
            value.as_array().into_iter().flatten().enumerate()
        }
        let mut entries = Vec::new();
        for (event, groups) in self.value[HOOKS].as_object().into_iter().flatten() {
            for (group, members) in list(groups) {
                let matcher = members["matcher"].as_str().filter(|m| !matches!(*m, "" | "*"));
                entries.extend(list(&members[HOOKS]).filter_map(|(handler, fields)| {
                    let (shim, has_args) = (hooks::shim_of(fields)?, fields["args"].is_array());
                    let (event, matcher) = (event.clone(), matcher.map(str::to_owned));
                    Some(Entry { event, shim, matcher, has_args, group, handler })
                }));
            }
        }
        entries
    }

    pub fn status_line(&self) -> StatusLine {
        match self.value.get(STATUS_LINE).map(hooks::shim_of) {
            None => StatusLine::Absent,
            Some(Some(shim)) => StatusLine::Ours { shim },
            Some(None) => StatusLine::Theirs,
        }
    }

    /// Whether our status line is drawn only at events, so that its countdown stands still.
    pub fn status_line_stands_still(&self) -> bool {
        matches!(self.status_line(), StatusLine::Ours { .. })
            && self.get(&[STATUS_LINE, REFRESH]).is_none()
    }

    pub fn has_ours(&self) -> bool {
        !self.entries().is_empty() || matches!(self.status_line(), StatusLine::Ours { .. })
    }

    /// Leaves exactly one entry for each hook that `version` knows. One that is already there keeps
    /// its place and whatever the user tuned in it.
    pub fn register(
        &mut self,
        agent: Agent,
        version: Version,
        shim: &str,
        filled: &mut Filled,
    ) -> Result<()> {
        let mut missing = hooks::known_to(agent, version);
        // Going backwards, a removal leaves the indexes of the remaining entries valid.
        for entry in self.entries().iter().rev() {
            let fits = |hook: &&HookSpec| {
                entry.serves(hook)
                    && entry.has_args == hooks::handler(hook, agent, shim).args.is_some()
            };
            let Some(index) = missing.iter().position(fits) else {
                self.remove_entry(entry, filled)?;
                continue;
            };
            let hook = missing.remove(index);
            let wanted = hooks::handler(hook, agent, shim);
            let [group, handler] = [entry.group, entry.handler].map(|index| index.to_string());
            let field = |name| [HOOKS, &entry.event, &group, HOOKS, &handler, name];
            self.set(&field("command"), &json!(wanted.command))?;
            let timeout = self.get(&field("timeout")).and_then(Value::as_u64);
            if timeout.is_some() && timeout == hook.outdated_timeout {
                self.set(&field("timeout"), &json!(wanted.timeout))?;
            }
        }
        missing.iter().try_for_each(|hook| self.add_hook(hook, agent, shim, filled))
    }

    /// Adds our status line, or brings it up to date. The user's own stays as it is.
    pub fn set_status_line(&mut self, shim: &str, filled: &mut Filled) -> Result<()> {
        let handler = hooks::status_line(shim);
        if self.status_line_stands_still() {
            self.append(&[STATUS_LINE], Some(REFRESH), &hooks::REFRESH_SECONDS, filled)?;
        }
        match self.status_line() {
            StatusLine::Absent => self.append(&[], Some(STATUS_LINE), &handler, filled),
            StatusLine::Ours { .. } => self.set(&[STATUS_LINE, "command"], &json!(handler.command)),
            StatusLine::Theirs => Ok(()),
        }
    }

    pub fn unregister(&mut self, filled: &Filled) -> Result<()> {
        if let StatusLine::Ours { .. } = self.status_line() {
            self.remove(&[STATUS_LINE], filled)?;
        }
        self.entries().iter().rev().try_for_each(|entry| self.remove_entry(entry, filled))
    }

    fn expect(&self, place: &[&str], shape: &str, holds: fn(&Value) -> bool) -> Result<()> {
        let Some(value) = self.get(place) else { return Ok(()) };
        let line = self.document.line(place)?;
        match place.last() {
            _ if holds(value) => Ok(()),
            Some(key) => bail!("line {line}: {key:?} should be {shape}"),
            None => bail!("line {line}: the settings should be {shape}"),
        }
    }

    fn get(&self, place: &[&str]) -> Option<&Value> {
        place.iter().try_fold(&self.value, |value, step| match value {
            Value::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => value.get(step),
        })
    }

    fn add_hook(
        &mut self,
        hook: &HookSpec,
        agent: Agent,
        shim: &str,
        filled: &mut Filled,
    ) -> Result<()> {
        let group = hooks::group(hook, hooks::handler(hook, agent, shim));
        if self.get(&[HOOKS, hook.event]).is_some() {
            self.append(&[HOOKS, hook.event], None, &group, filled)
        } else if self.get(&[HOOKS]).is_some() {
            self.append(&[HOOKS], Some(hook.event), &[group], filled)
        } else {
            self.append(&[], Some(HOOKS), &BTreeMap::from([(hook.event, [group])]), filled)
        }
    }

    fn append(
        &mut self,
        place: &[&str],
        key: Option<&str>,
        value: &impl Serialize,
        filled: &mut Filled,
    ) -> Result<()> {
        if let Some(text) = self.blank.take() {
            filled.file = Some(text);
        } else if let Some(inside) = self.document.blank_inside(place)? {
            filled.containers.insert(place.join("/"), inside.to_owned());
        }
        self.edit(|document| document.append(place, key, value))
    }

    fn set(&mut self, place: &[&str], scalar: &Value) -> Result<()> {
        if self.get(place) == Some(scalar) {
            return Ok(());
        }
        self.edit(|document| document.set(place, scalar))
    }

    /// Removes the entry's whole group, unless the user has put another handler into it.
    fn remove_entry(&mut self, entry: &Entry, filled: &Filled) -> Result<()> {
        let [group, handler] = [entry.group, entry.handler].map(|index| index.to_string());
        let place = [HOOKS, &entry.event, &group, HOOKS, &handler];
        let is_shared = self.get(&place[..4]).is_some_and(|handlers| handlers.get(1).is_some());
        self.remove(if is_shared { &place } else { &place[..3] }, filled)
    }

    /// Removes an item, and then each container that existed only to hold it.
    fn remove(&mut self, place: &[&str], filled: &Filled) -> Result<()> {
        self.edit(|document| document.remove(place))?;
        let parent = &place[..place.len() - 1];
        if self.document.blank_inside(parent)?.is_none() {
            return Ok(());
        }
        match filled.containers.get(&parent.join("/")) {
            Some(inside) => self.edit(|document| document.set_inside(parent, inside)),
            None if !parent.is_empty() => self.remove(parent, filled),
            None => {
                self.edit(|document| document.set_inside(parent, ""))?;
                self.blank = filled.file.clone().filter(|_| self.document.text().trim() == "{}");
                Ok(())
            }
        }
    }

    /// Reading the result back also proves that the edit left valid JSON.
    fn edit(&mut self, change: impl FnOnce(&mut Document) -> Result<()>) -> Result<()> {
        change(&mut self.document)?;
        self.value = self.document.value()?;
        Ok(())
    }
}

#[cfg(test)]
mod tests;
