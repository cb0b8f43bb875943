//! The MCP server: one actor's commands and the views, as tools, over standard input and output.
//!
//! An agent pays for every word that it is shown, on every turn. So it is shown only the tools that its role may use,
//! what all tools share is said once, and a receipt comes without its events and hash.

mod schema;
mod tools;
mod transport;

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tools::Tool;
use turnledger::prelude::{Actor, Clock, Ledger, Reply, Role};

use crate::error::{Error, Result};
use crate::gateway::{Caller, Link, Outgoing};
use crate::problem::status_of_reply;
use crate::scope::Scope;

/// Serves MCP on standard input and output, as `actor` and within `scope`, until the input ends.
///
/// It offers every tool of the actor's role, unless `only` names some of them.
pub fn serve_mcp(ledger: Ledger, actor: Actor, scope: Scope, only: &[String]) -> Result<()> {
    actor.validate().map_err(turnledger::Error::from)?;
    let mut tools = tools::all(&actor, &scope, ledger.journal().origin()?.clock == Clock::Manual);
    if let Some(name) = only.iter().find(|name| !tools.iter().any(|it| it.name == **name && it.listing.is_some())) {
        return Err(Error::NoTool { actor, name: name.clone() });
    }
    tools.retain(|tool| only.is_empty() || only.contains(&tool.name));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let toolbox = Toolbox {
        link: Arc::new(Link::new(ledger)),
        caller: Caller::new(actor, scope),
        tools,
        in_order: Mutex::new(()),
    };
    let (transport, writer) = transport::start()?;
    let served = runtime.block_on(async {
        match toolbox.serve(transport).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|error| Error::Mcp(error.to_string())),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(Error::Mcp(error.to_string())),
        }
    });
    writer.finish();
    served
}

struct Toolbox {
    link: Arc<Link>,
    caller: Arc<Caller>,
    tools: Vec<Tool>,
    /// Held through each call, so that a view sees the commands that were sent before it.
    in_order: Mutex<()>,
}

impl Toolbox {
    async fn answer(&self, tool: &Tool, arguments: Option<serde_json::Map<String, Value>>) -> Outgoing {
        let incoming = self.caller.parse(&tool.request(arguments.unwrap_or_default())?)?;
        let _turn = self.in_order.lock().await;
        self.caller.send_one(&self.link, incoming).await
    }
}

impl ServerHandler for Toolbox {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("turnledger", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions(&self.caller.actor))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.iter().filter_map(|tool| tool.listing.clone()).collect()))
    }

    /// A command that is not listed still goes to the ledger, which refuses it and keeps a record of the attempt.
    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == call.name) else {
            return Err(ErrorData::invalid_params(format!("there is no tool {}", call.name), None));
        };
        let text = |reply: Value| vec![ContentBlock::text(reply.to_string())];
        Ok(CallToolResponse::from(match self.answer(tool, call.arguments).await {
            Ok(reply) if status_of_reply(&reply).is_success() => CallToolResult::success(text(brief(&reply))),
            Ok(reply) => CallToolResult::error(text(brief(&reply))),
            Err(problem) => CallToolResult::error(text(json!(problem))),
        }))
    }
}

/// A reply without what only an auditor of the journal needs. A permission that is no longer live says so in words.
fn brief(reply: &Reply) -> Value {
    let mut json = json!(reply);
    if let Some(lapse) = reply.lapse() {
        json["refusal"] = json!(lapse);
    }
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|name, value| name != "hash" && name != "events" && (name != "replayed" || *value == true));
    }
    drop_nulls(&mut json);
    json
}

fn drop_nulls(json: &mut Value) {
    match json {
        Value::Array(items) => {
            for item in items {
                drop_nulls(item);
            }
        }
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            for value in fields.values_mut() {
                drop_nulls(value);
            }
        }
        _ => {}
    }
}

fn instructions(actor: &Actor) -> String {
    let of_role = match actor.role() {
        Role::Agent => {
            "Ask show_next what to do, and read show_briefing. Work only after turn_admit accepts, and end every Turn \
             with turn_writeback and its usage."
        }
        Role::Host => "show_agenda lists what can run. Admit a Turn before any work, and settle it afterwards.",
        Role::Auditor => "show_agenda lists the claims. Use audit_start, read show_claim, and give audit_verdict.",
        Role::Owner => {
            "show_agenda lists what needs you. show_resume says whether a Goal can go on, and gives the fields for \
             goal_resume, or for run_continue, which is Continue."
        }
        Role::Reader => "Start with show_goals and show_card.",
    };
    format!(
        "A ledger of what agents may do and what they spent. You act as {actor}. {of_role} A refusal says in `next` \
         what to do instead. On a command, `key` makes it safe to repeat and `preview` writes nothing. On a show_ \
         tool, `as_of` is an earlier seq and `now` a later time. Durations read 90s or 1h30m."
    )
}
