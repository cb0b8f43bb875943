//! What a request allows the provider to do, and changing it to allow less.

use std::collections::BTreeMap;

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::bill::{Term, count};
use crate::error::{Error, Result};

/// What a chat template adds to any request.
const TEMPLATE_TOKENS: u64 = 100;
/// The prompt with which a provider explains tools, or a format for the answer.
const TOOL_PROMPT_TOKENS: u64 = 1000;
/// A definition that the provider supplies for a tool that the caller runs, and one for a set of such tools.
const BUILT_IN_TOOL_TOKENS: u64 = 2000;
const TOOLSET_TOKENS: u64 = 20_000;

/// Content whose tokens cannot be told from its bytes.
const OPAQUE: [&str; 13] = [
    "audio",
    "computer_screenshot",
    "container_upload",
    "document",
    "file",
    "image",
    "image_generation_call",
    "image_url",
    "input_audio",
    "input_file",
    "input_image",
    "item_reference",
    "video_url",
];
/// Fields that bring in what the provider has stored.
const STORED: [&str; 5] = ["previous_response_id", "conversation", "prompt", "thread", "resumption"];
/// Fields under which the provider may bill what its answer does not tell, or what has no limit.
const UNBOUNDED: [&str; 5] = ["background", "fallbacks", "mcp_servers", "multi_agent", "web_search_options"];
/// How the types of tools begin that the caller runs and the provider defines.
const BUILT_IN_TOOLS: [&str; 7] =
    ["apply_patch", "bash_", "computer", "local_shell", "memory_", "text_editor_", "wait_"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Protocol {
    Chat,
    Responses,
    Messages,
}

#[derive(Debug, Default)]
pub(crate) struct Demand {
    pub(crate) model: String,
    /// The most input tokens, unless it fills the window.
    pub(crate) text: u64,
    pub(crate) fills_window: bool,
    /// A context window that a beta header opens.
    pub(crate) wider_window: Option<u64>,
    /// How often the provider may go round again by itself, after a tool of its own or a compaction.
    pub(crate) extra_rounds: u64,
    pub(crate) web_searches: u64,
    pub(crate) file_searches: u64,
    /// How many answers it asks for.
    pub(crate) answers: u64,
    pub(crate) cap: Option<u64>,
    pub(crate) thinking: u64,
    /// Predicted output, which is billed beside the cap where it is wrong.
    pub(crate) predicted: u64,
    pub(crate) may_write_cache: bool,
    pub(crate) may_write_cache_1h: bool,
    pub(crate) may_hear: bool,
    pub(crate) may_speak: bool,
    /// Terms that cost more than the standard ones.
    pub(crate) premiums: Vec<Term>,
    /// Whether it leaves the service tier to the account's settings.
    pub(crate) has_any_tier: bool,
    /// Whether it is a Chat stream that does not ask for its usage.
    pub(crate) lacks_usage: bool,
    /// Whether it has the older of Chat's two names for the cap, and the newer.
    has_max_tokens: bool,
    has_max_completion_tokens: bool,
    /// `max_tool_calls`, which covers all of OpenAI's own tools together.
    tool_calls: Option<u64>,
}

impl Demand {
    pub(crate) fn read(protocol: Protocol, request: &Value, betas: &str) -> Result<Self> {
        let model = request["model"].as_str().filter(|model| !model.trim().is_empty() && model.len() <= 128);
        let model = model.ok_or_else(|| Error::Invalid("the request must name a model, in 128 bytes".into()))?;
        if let Some(field) = UNBOUNDED.into_iter().find(|field| is_set(&request[field])) {
            return Err(Error::Unbounded(format!("its {field}")));
        }
        let cap = match protocol {
            Protocol::Chat => number(request, "max_tokens")?.max(number(request, "max_completion_tokens")?),
            Protocol::Responses => number(request, "max_output_tokens")?,
            Protocol::Messages => number(request, "max_tokens")?,
        };
        let is_chat_stream = protocol == Protocol::Chat && is_set(&request["stream"]);
        let mut demand = Self {
            model: model.into(),
            text: TEMPLATE_TOKENS + size(request),
            fills_window: STORED.iter().any(|field| is_set(&request[field])),
            wider_window: betas.contains("context-1m").then_some(1_000_000),
            answers: number(request, "n")?.max(number(request, "best_of")?).unwrap_or(1).max(1),
            // Some servers take a cap of 0 for none.
            cap: cap.filter(|cap| *cap > 0 || protocol == Protocol::Messages),
            thinking: count(&request["thinking"]["budget_tokens"]).unwrap_or(0),
            predicted: request.get("prediction").map_or(0, size),
            may_write_cache: protocol != Protocol::Messages,
            may_speak: items(&request["modalities"]).any(|modality| modality == "audio"),
            lacks_usage: is_chat_stream && request["stream_options"]["include_usage"] != true,
            has_max_tokens: !request["max_tokens"].is_null(),
            has_max_completion_tokens: !request["max_completion_tokens"].is_null(),
            tool_calls: number(request, "max_tool_calls")?,
            ..Self::default()
        };
        demand.read_terms(protocol, request);
        demand.read_cache_control(request);
        for field in ["system", "messages", "input"] {
            demand.read_content(&request[field])?;
        }
        for tool in items(&request["tools"]) {
            demand.read_tool(tool)?;
        }
        let prompted = ["tools", "functions", "response_format", "output_format", "output_config"];
        if prompted.iter().any(|field| is_set(&request[field])) {
            demand.text += TOOL_PROMPT_TOKENS;
        }
        let management = &request["context_management"];
        let mut edits = items(management).chain(items(&management["edits"]));
        if is_set(&request["compaction"]) || edits.any(|edit| kind(edit).starts_with("compact")) {
            demand.extra_rounds = demand.extra_rounds.saturating_add(1);
        }
        Ok(demand)
    }

    fn read_terms(&mut self, protocol: Protocol, request: &Value) {
        let terms: [(&str, &Value, &[&str]); 4] = [
            ("service_tier", &request["service_tier"], &["auto", "default", "flex", "standard_only"]),
            ("speed", &request["speed"], &["standard"]),
            ("inference_geo", &request["inference_geo"], &["global"]),
            ("cache_ttl", &request["prompt_cache_options"]["ttl"], &["30m"]),
        ];
        for (name, value, standard) in terms {
            if let Some(value) = value.as_str().filter(|value| !standard.contains(value)) {
                self.premiums.push((name, value.chars().take(32).collect()));
            }
        }
        let tier = request["service_tier"].as_str().unwrap_or("auto");
        self.has_any_tier = protocol != Protocol::Messages && tier == "auto";
    }

    fn read_cache_control(&mut self, holder: &Value) {
        let control = &holder["cache_control"];
        self.may_write_cache |= control.is_object();
        self.may_write_cache_1h |= control["ttl"].as_str().is_some_and(|ttl| ttl != "5m");
    }

    fn read_content(&mut self, content: &Value) -> Result<()> {
        for part in items(content) {
            self.read_content(part)?;
        }
        let Some(fields) = content.as_object() else { return Ok(()) };
        self.read_cache_control(content);
        match kind(content) {
            // These hold a tool's arguments, which are text whatever they look like.
            "tool_use" | "server_tool_use" | "mcp_tool_use" => return Ok(()),
            "additional_tools" | "tool_search_output" | "tool_definition" => {
                self.text += TOOL_PROMPT_TOKENS;
                for tool in items(&content["tools"]).chain(content.get("definition")) {
                    self.read_tool(tool)?;
                }
                return Ok(());
            }
            "compaction_trigger" => self.extra_rounds = self.extra_rounds.saturating_add(1),
            // With no more than its id, it stands for something stored.
            "reasoning" => self.fills_window |= !is_set(&content["encrypted_content"]) && is_set(&content["id"]),
            "" => self.fills_window |= is_set(&content["id"]) && !fields.contains_key("role"),
            other => {
                self.fills_window |= OPAQUE.contains(&other) || other.contains("video");
                self.may_hear |= other.contains("audio");
            }
        }
        for field in fields.values() {
            self.read_content(field)?;
        }
        Ok(())
    }

    fn read_tool(&mut self, tool: &Value) -> Result<()> {
        self.read_cache_control(tool);
        let kind = kind(tool);
        let is_local = tool["execution"] == "client" || tool["environment"]["type"] == "local";
        if matches!(kind, "" | "function" | "custom" | "namespace") {
            return Ok(());
        }
        if kind.starts_with("computer_toolset") || kind.starts_with("browser_toolset") {
            self.text += TOOLSET_TOKENS;
            return Ok(());
        }
        if is_local || BUILT_IN_TOOLS.iter().any(|start| kind.starts_with(start)) {
            self.text += BUILT_IN_TOOL_TOKENS;
            return Ok(());
        }
        let name: String = kind.chars().take(64).collect();
        if !["web_search", "web_fetch", "file_search", "tool_search"].iter().any(|start| kind.starts_with(start)) {
            return Err(Error::Unbounded(format!("the provider's own tool {name}")));
        }
        let uses = count(&tool["max_uses"]).or(self.tool_calls).ok_or_else(|| {
            Error::Unbounded(format!("the provider's own tool {name}, with no max_uses or max_tool_calls"))
        })?;
        self.fills_window = true;
        self.extra_rounds = self.extra_rounds.saturating_add(uses);
        if kind.starts_with("web_search") {
            self.web_searches = self.web_searches.saturating_add(uses);
        } else if kind == "file_search" {
            self.file_searches = self.file_searches.saturating_add(uses);
        }
        Ok(())
    }

    /// The body with this output cap, and asking for its usage. Every other field keeps its very bytes.
    pub(crate) fn rewrite(&self, protocol: Protocol, body: &[u8], cap: Option<u64>) -> serde_json::Result<Vec<u8>> {
        let mut fields: BTreeMap<String, Box<RawValue>> = serde_json::from_slice(body)?;
        if let Some(cap) = cap {
            for name in self.cap_fields(protocol) {
                fields.insert((*name).into(), to_raw_value(&cap)?);
            }
        }
        if self.lacks_usage {
            let given = fields.get("stream_options").map(|raw| serde_json::from_str(raw.get())).transpose()?;
            let mut options = given.filter(Value::is_object).unwrap_or_else(|| json!({}));
            options["include_usage"] = true.into();
            fields.insert("stream_options".into(), to_raw_value(&options)?);
        }
        serde_json::to_vec(&fields)
    }

    fn cap_fields(&self, protocol: Protocol) -> &'static [&'static str] {
        // OpenAI's newer models reject the older name, and other servers may ignore the newer.
        let is_openai = ["gpt-", "o1", "o3", "o4"].iter().any(|start| self.model.starts_with(start))
            && !self.model.starts_with("gpt-oss");
        match (protocol, self.has_max_tokens, self.has_max_completion_tokens) {
            (Protocol::Responses, ..) => &["max_output_tokens"],
            (Protocol::Chat, true, true) => &["max_tokens", "max_completion_tokens"],
            (Protocol::Chat, false, has_newer) if has_newer || is_openai => &["max_completion_tokens"],
            _ => &["max_tokens"],
        }
    }
}

/// The most tokens that this can become: one for each decoded byte, and a few for the punctuation around each value.
fn size(value: &Value) -> u64 {
    4 + match value {
        Value::String(text) => text.len() as u64,
        Value::Array(values) => values.iter().map(size).sum(),
        Value::Object(fields) => fields.iter().map(|(name, value)| 4 + name.len() as u64 + size(value)).sum(),
        other => other.to_string().len() as u64,
    }
}

/// A field that limits the cost. A provider might read anything but a count in its own way.
fn number(request: &Value, field: &str) -> Result<Option<u64>> {
    match &request[field] {
        Value::Null => Ok(None),
        value => count(value).map(Some).ok_or_else(|| Error::Invalid(format!("the request's {field} is no count"))),
    }
}

fn is_set(value: &Value) -> bool {
    !value.is_null() && *value != false && value.as_array().is_none_or(|values| !values.is_empty())
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn kind(value: &Value) -> &str {
    value["type"].as_str().unwrap_or_default()
}
