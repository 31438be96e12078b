//! The size of the context, from the `usage` of replies and from compaction records.

use planpin_core::ledger::item::{Compacted, Size};
use planpin_core::ledger::{CacheUse, Reply};

use super::record::Record;
use crate::transcript::json::Json;

/// The name and the seconds of each lifetime that the cache can have.
const CACHE_LIFETIMES: [(&str, u64); 2] = [("1h", 3_600), ("5m", 300)];

pub(super) fn read(record: &Record) -> Option<Size> {
    if record.is_compaction() {
        let metadata = record.compact_metadata;
        return Some(Size::Compacted(Compacted {
            trigger: metadata.get("trigger").name().to_owned(),
            tokens_before: metadata.get("preTokens").number(),
            tokens_after: metadata.get("postTokens").number(),
        }));
    }
    if !record.is_reply() || record.is_copy() {
        return None;
    }
    let reply = reply(record);
    (reply.context_tokens > 0).then_some(Size::Usage(reply))
}

fn reply(record: &Record) -> Reply {
    let mut reply = Reply {
        at: record.at(),
        id: record.message.id.name().to_owned(),
        model: record.message.model.name().to_owned(),
        ..Reply::default()
    };
    let mut written = Json::default();
    let mut cache_use = CacheUse::default();
    for (key, value) in last_request(record.message.usage).entries() {
        let tokens = value.number().unwrap_or(0);
        match key {
            "cache_read_input_tokens" => cache_use.read = tokens,
            "cache_creation_input_tokens" => cache_use.written = tokens,
            "input_tokens" => reply.context_tokens = tokens,
            "output_tokens" => reply.output_tokens = tokens,
            "cache_creation" => written = value,
            _ => {}
        }
    }
    let cached = cache_use.read.saturating_add(cache_use.written);
    reply.context_tokens = reply.context_tokens.saturating_add(cached);
    reply.cache_use = Some(cache_use);
    reply.cache_ttl_secs = cache_lifetime(record.prompt_cache_requested.name(), written);
    reply
}

/// The usage of a reply's last request. The totals add up every request that the server made for
/// the reply, so they count the context several times.
fn last_request(usage: Json) -> Json {
    usage.get("iterations").items().into_iter().rfind(is_own_request).unwrap_or(usage)
}

/// An advisor is another model, and a compaction's figures are from before it.
fn is_own_request(iteration: &Json) -> bool {
    !matches!(iteration.get("type").name(), "advisor_message" | "compaction")
        && iteration.get("input_tokens").is_present()
}

/// The longest lifetime that was asked for, or that tokens were written with.
fn cache_lifetime(requested: &str, written: Json) -> Option<u64> {
    let written = written.entries();
    let used = CACHE_LIFETIMES.into_iter().find(|(name, _)| {
        requested == *name
            || written.iter().any(|(key, tokens)| tokens.number() > Some(0) && key.contains(name))
    });
    used.map(|(_, seconds)| seconds)
}
