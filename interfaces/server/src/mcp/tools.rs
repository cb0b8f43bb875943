//! A tool for each command and view: `turn.admit` is `turn_admit`, and the view `card` is `show_card`.

use rmcp::model::{self, ToolAnnotations};
use serde_json::{Map, Value, json};
use turnledger::catalog::Definition;
use turnledger::catalog::shape::requires;
use turnledger::prelude::{Actor, Command, Invalid, Role, View};

use super::schema::shorten;
use crate::binding::{command_schema, view_schema};
use crate::scope::Scope;

/// How many items a view lists unless it is asked for more.
const PAGE: u32 = 20;
/// The fields of every command or view, which the server's instructions explain once.
const EXPLAINED_ONCE: [&str; 4] = ["key", "preview", "as_of", "now"];

pub(super) struct Tool {
    pub(super) name: String,
    /// How it is listed, if this actor may use it.
    pub(super) listing: Option<model::Tool>,
    /// The field that names it in a request, and the name.
    tag: (&'static str, &'static str),
    /// The values of fields that a call leaves out.
    defaults: Map<String, Value>,
}

pub(super) fn all(actor: &Actor, scope: &Scope, has_manual_clock: bool) -> Vec<Tool> {
    let commands = Command::ALL.iter().map(|it| command(it, actor, scope, has_manual_clock));
    commands.chain(View::ALL.iter().map(|it| view(it, actor))).collect()
}

impl Tool {
    /// A call's arguments, as a request in JSON.
    pub(super) fn request(&self, mut arguments: Map<String, Value>) -> Result<String, Invalid> {
        if let Some(tag) = ["op", "view"].into_iter().find(|tag| arguments.contains_key(*tag)) {
            return Err(Invalid::at(tag, "is not a known field"));
        }
        for (name, default) in &self.defaults {
            let is_absent = |name: &str| arguments.get(name).is_none_or(Value::is_null);
            // The last few of what comes after a record would leave a gap.
            if is_absent(name) && (name != "last" || is_absent("after")) {
                arguments.insert(name.clone(), default.clone());
            }
        }
        arguments.insert(self.tag.0.into(), self.tag.1.into());
        Ok(Value::from(arguments).to_string())
    }
}

fn command(definition: &Definition, actor: &Actor, scope: &Scope, has_manual_clock: bool) -> Tool {
    let name = definition.name.replace('.', "_");
    let is_for_role = actor.is(Role::Owner) || definition.roles.contains(&actor.role());
    let listing = (is_for_role && scope.opens_command(definition.name)).then(|| {
        let mut schema = command_schema(definition);
        if let Some(fields) = schema["properties"].as_object_mut().filter(|_| !has_manual_clock || !scope.is_all()) {
            fields.shift_remove("at");
        }
        // Unless told otherwise, clients take a tool to be destructive and to reach the open world, and ask a person
        // first. A command only adds a record. Those that are an owner's alone change limits and end work, and may ask.
        let annotations = ToolAnnotations::new().destructive(definition.roles.is_empty()).open_world(false);
        listing(&name, schema).with_annotations(annotations)
    });
    Tool { name, listing, tag: ("op", definition.name), defaults: Map::new() }
}

/// Long lists come in short pages, and an agent need not tell a view who it is.
fn view(definition: &Definition, actor: &Actor) -> Tool {
    let name = format!("show_{}", definition.name);
    let mut schema = view_schema(definition);
    let mut defaults = Map::new();
    for field in ["limit", "last"] {
        if let Some(described) = schema["properties"].get_mut(field) {
            described["description"] = format!("How many to list. {PAGE} unless given.").into();
            defaults.insert(field.into(), PAGE.into());
        }
    }
    if actor.is(Role::Agent) && requires(&schema, "agent") {
        if let Some(required) = schema["required"].as_array_mut() {
            required.retain(|name| name != "agent");
        }
        if let Some(fields) = schema["properties"].as_object_mut() {
            fields.shift_remove("agent");
        }
        defaults.insert("agent".into(), json!(actor));
    }
    let listing = listing(&name, schema).with_annotations(ToolAnnotations::new().read_only(true).open_world(false));
    Tool { name, listing: Some(listing), tag: ("view", definition.name), defaults }
}

fn listing(name: &str, mut schema: Map<String, Value>) -> model::Tool {
    let description = schema.shift_remove("description").unwrap_or_default();
    for field in EXPLAINED_ONCE {
        if let Some(described) = schema["properties"].get_mut(field) {
            *described = json!({ "type": described["type"] });
        }
    }
    shorten(&mut schema);
    model::Tool::new(name.to_owned(), description.as_str().unwrap_or_default().to_owned(), schema)
}
