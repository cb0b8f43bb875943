//! Binding: every command that arrives from outside is read here, and leaves as its sender's own or not at all.

use serde_json::{Map, Value, json};
use turnledger::catalog::Definition;
use turnledger::prelude::{Actor, Command, Request, Role};

use crate::problem::Problem;

/// How the id of a call begins that a meter admitted for a token's bearer.
pub const METERED_CALL: &str = "meter:";

/// Reads a request from someone who may act only as `actor`.
pub(crate) fn read(json: &str, actor: &Actor) -> Result<Request, Problem> {
    let mut request = Request::from_json(json, Some(actor))?;
    if matches!(&request, Request::Command(order) if order.submission.by != *actor) {
        // As everywhere, `invalid` comes before `forbidden`.
        request.prepare()?;
        return Err(Problem::forbidden(
            format!("This connection acts as {actor}, and as nobody else."),
            "Leave out by. Nothing was recorded.",
        ));
    }
    if matches!(&request, Request::Command(order) if takes_metered_call(&order.submission.command))
        && !actor.is(Role::Owner)
    {
        request.prepare()?;
        return Err(Problem::forbidden(
            format!("A Turn whose id begins with {METERED_CALL} is the meter's to admit and settle."),
            "Use another id. Nothing was recorded.",
        ));
    }
    Ok(request)
}

/// A caller that settled its own call first would pay what it liked.
fn takes_metered_call(command: &Command) -> bool {
    let turn = match command {
        Command::TurnAdmit(admit) => admit.turn.as_ref(),
        Command::TurnExtend(extend) => Some(&extend.turn),
        Command::TurnSpend(spend) => Some(&spend.turn),
        Command::TurnAbandon(abandon) => Some(&abandon.turn),
        _ => None,
    };
    turn.is_some_and(|turn| turn.starts_with(METERED_CALL))
}

/// The schema of a command's fields, with those that every command takes.
pub(crate) fn command_schema(command: &Definition) -> Map<String, Value> {
    let common = json!({
        "key": { "type": "string", "description": "The same key and fields get the first receipt again." },
        "preview": { "type": "boolean", "description": "Answer, and write nothing." },
        "at": { "type": "string", "format": "date-time", "description": "Its time, on a manual clock only." },
    });
    with_fields(command, common)
}

/// The schema of a view's fields, with those that every view takes.
pub(crate) fn view_schema(view: &Definition) -> Map<String, Value> {
    let common = json!({
        "as_of": { "type": "integer", "minimum": 1, "description": "Answer as things stood after this record." },
        "now": { "type": "string", "format": "date-time", "description": "Answer as things will stand then." },
    });
    with_fields(view, common)
}

fn with_fields(definition: &Definition, common: Value) -> Map<String, Value> {
    let mut schema = std::mem::take(definition.input.inline().ensure_object());
    schema.shift_remove("$schema");
    if let (Value::Object(fields), Value::Object(common)) = (schema.entry("properties").or_insert(json!({})), common) {
        fields.extend(common);
    }
    schema
}
