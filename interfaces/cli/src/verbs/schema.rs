//! `schema`: what every command and view takes and answers.

use anyhow::{Context, Result};
use clap::Args;
use serde_json::{Value, json};
use turnledger::catalog::Definition;
use turnledger::prelude::*;

use super::reference;
use crate::exit::Exit;
use crate::output;

/// Print the JSON Schema of every command and view, or of one
#[derive(Args)]
pub(crate) struct Schema {
    /// A command such as turn.admit, or a view such as card
    name: Option<String>,
    /// Print the whole reference as Markdown instead
    #[arg(long, conflicts_with = "name")]
    markdown: bool,
}

impl Schema {
    pub(crate) fn run(self) -> Result<Exit> {
        let all = |list: &[Definition], describe: fn(&Definition) -> Value| -> Value {
            list.iter().map(|definition| (definition.name, describe(definition))).collect()
        };
        let one = |list: &[Definition], name: &str| list.iter().find(|definition| definition.name == name).copied();
        let text = match self.name {
            _ if self.markdown => reference::markdown(),
            None => format!("{:#}\n", json!({ "commands": all(Command::ALL, command), "views": all(View::ALL, view) })),
            Some(name) => {
                let schema =
                    one(Command::ALL, &name).map(|it| command(&it)).or(one(View::ALL, &name).map(|it| view(&it)));
                format!("{:#}\n", schema.with_context(|| format!("there is no command or view {name}"))?)
            }
        };
        output::print(&text).map(|()| Exit::Done)
    }
}

fn command(definition: &Definition) -> Value {
    let mut schemas = view(definition);
    schemas["roles"] = definition.roles.iter().chain([&Role::Owner]).map(|role| role.word()).collect();
    schemas
}

fn view(definition: &Definition) -> Value {
    json!({ "fields": definition.input.inline(), "result": definition.output.inline() })
}
