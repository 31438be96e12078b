//! One line of a Claude Code transcript, borrowed from the read buffer.

use std::borrow::Cow;

use jiff::Timestamp;

use crate::transcript::json::Json;
use crate::transcript::scanner::Scanner;

#[derive(Default)]
pub(super) struct Record<'a> {
    pub kind: Json<'a>,
    pub subtype: Json<'a>,
    pub uuid: Json<'a>,
    pub parent_uuid: Json<'a>,
    pub cwd: Json<'a>,
    pub is_sidechain: Json<'a>,
    pub message: Message<'a>,
    pub tool_use_result: Json<'a>,
    pub compact_metadata: Json<'a>,
    pub prompt_cache_requested: Json<'a>,
    pub attachment: Json<'a>,
    pub operation: Json<'a>,
    pub content: Json<'a>,
    /// In a `progress` record: one of a subagent's own records.
    pub relayed: Json<'a>,
    pub tracking_path: Json<'a>,
    pub pr_url: Json<'a>,
    pub title: Json<'a>,
    pub total_cost_usd: Json<'a>,
    pub has_unknown_model_cost: Json<'a>,
    pub snapshot: Json<'a>,
    pub is_snapshot_update: Json<'a>,
    timestamp: Json<'a>,
    session_id: Json<'a>,
    leaf_uuid: Json<'a>,
    pub is_meta: Json<'a>,
    pub is_compact_summary: Json<'a>,
    is_visible_in_transcript_only: Json<'a>,
    is_api_error_message: Json<'a>,
    origin: Json<'a>,
    prompt_source: Json<'a>,
    plan_content: Json<'a>,
    row_source: Json<'a>,
    copy_of: Json<'a>,
}

#[derive(Default)]
pub(super) struct Message<'a> {
    pub id: Json<'a>,
    pub model: Json<'a>,
    pub usage: Json<'a>,
    /// The content is a string or a list of blocks.
    plain: Json<'a>,
    blocks: Vec<Block<'a>>,
}

#[derive(Default)]
pub(super) struct Block<'a> {
    pub kind: Json<'a>,
    pub id: Json<'a>,
    pub name: Json<'a>,
    pub input: Json<'a>,
    pub tool_use_id: Json<'a>,
    pub content: Json<'a>,
    pub is_error: Json<'a>,
    text: Json<'a>,
}

impl<'a> Record<'a> {
    /// `None` if the line is not JSON. JSON of another shape gives a record of no kind.
    pub fn parse(line: &'a str) -> Option<Self> {
        let mut record = Self::default();
        let mut scanner = Scanner::new(line);
        scanner.object(|key, scanner| match key {
            "message" => record.message.read(scanner),
            "data" => scanner.object(|key, scanner| {
                store((key == "message").then_some(&mut record.relayed), scanner)
            }),
            key => store(record.field(key), scanner),
        })?;
        scanner.peek().is_none().then_some(record)
    }

    pub fn at(&self) -> Option<Timestamp> {
        self.timestamp.name().parse().ok()
    }

    /// Whether this is one of Claude Code's records, rather than another program's JSON.
    pub fn is_familiar(&self) -> bool {
        let marks = [self.uuid, self.session_id, self.leaf_uuid, self.snapshot];
        self.kind.is_present()
            && (marks.iter().any(|mark| mark.is_present())
                || self.message.plain.is_present()
                || !self.message.blocks.is_empty())
    }

    /// Whether a `user` record is marked as the client's own writing.
    pub fn is_injected(&self) -> bool {
        let flags = [self.is_meta, self.is_compact_summary, self.is_visible_in_transcript_only];
        // The client words the prompt that carries an approved plan, but it is the user's task.
        let automatic = !is_human(self.origin) || self.prompt_source.name() == "system";
        flags.iter().any(|flag| flag.is_true())
            || self.is_from_plugin()
            || (automatic && !self.plan_content.is_present())
    }

    /// Whether a plugin wrote this message, as when it supplies a compaction's text.
    pub fn is_from_plugin(&self) -> bool {
        self.row_source.name() == "hook"
    }

    /// Whether the client wrote this message again, to keep it across a compaction.
    pub fn is_copy(&self) -> bool {
        self.copy_of.is_present()
    }

    /// Whether the model wrote this, on the main thread.
    pub fn is_reply(&self) -> bool {
        self.kind.name() == "assistant"
            && !self.is_sidechain.is_true()
            && !self.is_api_error_message.is_true()
            && !self.is_from_plugin()
            && self.message.model.name() != "<synthetic>"
    }

    pub fn is_compaction(&self) -> bool {
        self.subtype.name() == "compact_boundary" && !self.is_sidechain.is_true()
    }

    pub fn blocks(&self, kind: &'static str) -> impl Iterator<Item = &Block<'a>> {
        self.message.blocks.iter().filter(move |block| block.kind.name() == kind)
    }

    /// Each piece of the message's own text, without thinking, tool calls or their results.
    pub fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let texts =
            [self.message.plain].into_iter().chain(self.blocks("text").map(|block| block.text));
        texts.filter(|text| text.is_present()).map(Json::text)
    }

    fn field(&mut self, key: &str) -> Option<&mut Json<'a>> {
        Some(match key {
            "type" => &mut self.kind,
            "subtype" => &mut self.subtype,
            "uuid" => &mut self.uuid,
            "parentUuid" => &mut self.parent_uuid,
            "cwd" => &mut self.cwd,
            "isSidechain" => &mut self.is_sidechain,
            "toolUseResult" => &mut self.tool_use_result,
            "compactMetadata" => &mut self.compact_metadata,
            "promptCacheRequested" => &mut self.prompt_cache_requested,
            "attachment" => &mut self.attachment,
            "operation" => &mut self.operation,
            "content" => &mut self.content,
            "trackingPath" => &mut self.tracking_path,
            "prUrl" => &mut self.pr_url,
            "customTitle" | "aiTitle" => &mut self.title,
            "totalCostUSD" => &mut self.total_cost_usd,
            "hasUnknownModelCost" => &mut self.has_unknown_model_cost,
            "snapshot" => &mut self.snapshot,
            "isSnapshotUpdate" => &mut self.is_snapshot_update,
            "timestamp" => &mut self.timestamp,
            "sessionId" => &mut self.session_id,
            "leafUuid" => &mut self.leaf_uuid,
            "isMeta" => &mut self.is_meta,
            "isCompactSummary" => &mut self.is_compact_summary,
            "isVisibleInTranscriptOnly" => &mut self.is_visible_in_transcript_only,
            "isApiErrorMessage" => &mut self.is_api_error_message,
            "origin" => &mut self.origin,
            "promptSource" => &mut self.prompt_source,
            "planContent" => &mut self.plan_content,
            "rowSource" => &mut self.row_source,
            "copyOf" => &mut self.copy_of,
            _ => return None,
        })
    }
}

/// Whether an `origin` field names a person. Older clients write none.
pub(super) fn is_human(origin: Json) -> bool {
    !origin.is_present() || matches!(origin.get("kind").name(), "" | "human" | "user")
}

impl<'a> Message<'a> {
    fn read(&mut self, scanner: &mut Scanner<'a>) -> Option<()> {
        scanner.object(|key, scanner| {
            let field = match key {
                "content" if scanner.peek() == Some(b'[') => {
                    return scanner.array(|scanner| {
                        let block = Block::read(scanner)?;
                        self.blocks.extend(block.kind.is_present().then_some(block));
                        Some(())
                    });
                }
                "content" => Some(&mut self.plain),
                "id" => Some(&mut self.id),
                "model" => Some(&mut self.model),
                "usage" => Some(&mut self.usage),
                _ => None,
            };
            store(field, scanner)
        })
    }
}

impl<'a> Block<'a> {
    fn read(scanner: &mut Scanner<'a>) -> Option<Self> {
        let mut block = Self::default();
        scanner.object(|key, scanner| store(block.field(key), scanner))?;
        Some(block)
    }

    fn field(&mut self, key: &str) -> Option<&mut Json<'a>> {
        Some(match key {
            "type" => &mut self.kind,
            "id" => &mut self.id,
            "name" => &mut self.name,
            "input" => &mut self.input,
            "tool_use_id" => &mut self.tool_use_id,
            "content" => &mut self.content,
            "is_error" => &mut self.is_error,
            "text" => &mut self.text,
            _ => return None,
        })
    }
}

/// Consumes the next value, and keeps it if it has a field.
fn store<'a>(field: Option<&mut Json<'a>>, scanner: &mut Scanner<'a>) -> Option<()> {
    let value = Json::read(scanner)?;
    if let Some(field) = field {
        *field = value;
    }
    Some(())
}
