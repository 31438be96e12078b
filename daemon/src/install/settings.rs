//! Putting our entries into the text of an agent's settings, and taking them out. All pure.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use planpin_agents::hooks::HookSpec;
use planpin_agents::setup::SettingsSpec;
use planpin_agents::version::Version;
use planpin_proto::Agent;
use serde::Serialize;
use serde_json::{Value, json};

use super::handler::{self, Handler};
use super::json::Document;
use super::receipt::Filled;

const BOM: &str = "\u{FEFF}";
const HOOKS: &str = "hooks";
/// How often the status line is redrawn while nothing happens, so that its countdown runs.
const REFRESH_SECONDS: u32 = 10;

/// A settings file's content, known to have the shape that the agent expects around our entries.
pub struct AgentSettings {
    pub agent: Agent,
    pub spec: &'static SettingsSpec,
    bom: &'static str,
    document: Document,
    /// The document's content, refreshed by [`Self::edit`].
    value: Value,
    /// The whole text, where the file holds only white space.
    blank: Option<String>,
}

/// One handler of ours in a settings file.
#[derive(Debug)]
pub struct OurHook {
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

impl OurHook {
    /// Whether this fires whenever `hook` should.
    pub fn serves(&self, hook: &HookSpec) -> bool {
        self.event == hook.event && self.matcher.as_deref() == hook.matcher
    }
}

impl StatusLine {
    pub fn is_ours(&self) -> bool {
        matches!(self, Self::Ours { .. })
    }
}

impl AgentSettings {
    /// An error names the line of the fault.
    pub fn parse(text: &str, agent: Agent) -> Result<Self> {
        let adapter = planpin_agents::of(agent);
        let spec = adapter.setup().settings.as_ref().context("this agent has no settings file")?;
        let (bom, text) = text.strip_prefix(BOM).map_or(("", text), |rest| (BOM, rest));
        let blank = text.trim().is_empty().then(|| text.to_owned());
        let document = Document::parse(if blank.is_some() { "{}\n" } else { text })?;
        let settings = Self { agent, spec, bom, value: document.value()?, document, blank };
        settings.expect(&[], "an object", Value::is_object)?;
        settings.expect(&[HOOKS], "an object", Value::is_object)?;
        for hook in adapter.hooks() {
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

    /// The line of the first comment, if the agent ignores a file that has one.
    pub fn unreadable_comment(&self) -> Option<usize> {
        if self.spec.reads_comments { None } else { self.document.first_comment_line() }
    }

    /// Whether the file turns our plugin on or off, if it says.
    pub fn enables_plugin(&self) -> Option<bool> {
        (self.spec.plugin.as_ref()?.is_enabled)(&self.value)
    }

    pub fn our_hooks(&self) -> Vec<OurHook> {
        let mut ours = Vec::new();
        for (event, groups) in self.value[HOOKS].as_object().into_iter().flatten() {
            for (group, members) in numbered(groups) {
                let matcher = members["matcher"].as_str().filter(|it| !matches!(*it, "" | "*"));
                for (handler, fields) in numbered(&members[HOOKS]) {
                    let Some(shim) = handler::shim_of(fields) else { continue };
                    ours.push(OurHook {
                        event: event.clone(),
                        shim,
                        matcher: matcher.map(str::to_owned),
                        has_args: fields["args"].is_array(),
                        group,
                        handler,
                    });
                }
            }
        }
        ours
    }

    pub fn status_line(&self) -> StatusLine {
        let found = self.spec.status_line.as_ref().and_then(|spec| self.value.get(spec.key));
        match found.map(handler::shim_of) {
            None => StatusLine::Absent,
            Some(Some(shim)) => StatusLine::Ours { shim },
            Some(None) => StatusLine::Theirs,
        }
    }

    /// The key that our status line lacks, if it is drawn only at events.
    pub fn missing_refresh_key(&self) -> Option<&'static str> {
        let spec = self.spec.status_line.as_ref()?;
        let is_missing = self.get(&[spec.key, spec.refresh_key]).is_none();
        (is_missing && self.status_line().is_ours()).then_some(spec.refresh_key)
    }

    pub fn has_ours(&self) -> bool {
        !self.our_hooks().is_empty() || self.status_line().is_ours()
    }

    /// Leaves exactly one entry for each hook that `version` knows. One that is already there keeps
    /// its place and whatever the user tuned in it.
    pub fn register(&mut self, version: Version, shim: &str, filled: &mut Filled) -> Result<()> {
        let mut missing = handler::known_to(self.agent, version);
        // Going backwards, a removal leaves the indexes of the remaining entries valid.
        for entry in self.our_hooks().iter().rev() {
            let fits = |hook: &&HookSpec| {
                entry.serves(hook) && entry.has_args == self.handler(hook, shim).args.is_some()
            };
            let Some(index) = missing.iter().position(fits) else {
                self.remove_entry(entry, filled)?;
                continue;
            };
            let hook = missing.remove(index);
            let wanted = self.handler(hook, shim);
            let [group, handler] = [entry.group, entry.handler].map(|index| index.to_string());
            let field = |name| [HOOKS, &entry.event, &group, HOOKS, &handler, name];
            self.set(&field("command"), &json!(wanted.command))?;
            let timeout = self.get(&field("timeout")).and_then(Value::as_u64);
            if timeout.is_some() && timeout == hook.outdated_timeout {
                self.set(&field("timeout"), &json!(wanted.timeout))?;
            }
        }
        missing.iter().try_for_each(|hook| self.add_hook(hook, shim, filled))
    }

    /// Adds our status line, or brings it up to date. The user's own stays as it is.
    pub fn set_status_line(&mut self, shim: &str, filled: &mut Filled) -> Result<()> {
        let Some(spec) = &self.spec.status_line else { return Ok(()) };
        let handler = Handler::for_status_line(shim);
        match self.status_line() {
            StatusLine::Absent => self.append(&[], Some(spec.key), &handler, filled)?,
            StatusLine::Ours { .. } => self.set(&[spec.key, "command"], &json!(handler.command))?,
            StatusLine::Theirs => {}
        }
        if let Some(key) = self.missing_refresh_key() {
            self.append(&[spec.key], Some(key), &REFRESH_SECONDS, filled)?;
        }
        Ok(())
    }

    pub fn unregister(&mut self, filled: &Filled) -> Result<()> {
        if let Some(spec) = &self.spec.status_line
            && self.status_line().is_ours()
        {
            self.remove(&[spec.key], filled)?;
        }
        self.our_hooks().iter().rev().try_for_each(|entry| self.remove_entry(entry, filled))
    }

    fn handler(&self, hook: &HookSpec, shim: &str) -> Handler {
        Handler::for_hook(hook, self.agent, self.spec, shim)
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

    fn add_hook(&mut self, hook: &HookSpec, shim: &str, filled: &mut Filled) -> Result<()> {
        let group = self.handler(hook, shim).in_group(hook);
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
    fn remove_entry(&mut self, entry: &OurHook, filled: &Filled) -> Result<()> {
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

fn numbered(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

#[cfg(test)]
mod tests;
