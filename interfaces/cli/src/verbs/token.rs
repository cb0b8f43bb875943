//! `token`: who may use the HTTP API.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use turnledger::prelude::*;
use turnledger_server::TokenFile;

use crate::exit::Exit;
use crate::options::{self, Options};
use crate::output::{CommandLine, GOOD, Page};
use crate::render::time::stamp;

/// Make, list and revoke the tokens that serve accepts
#[derive(Args)]
pub(crate) struct Token {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    tokens: Tokens,
}

#[derive(Subcommand)]
enum Action {
    /// Make a token that acts as one actor, and print it. It is never shown again
    Create {
        /// Who its bearer is, such as agent:coder
        #[arg(value_name = "ROLE:NAME", value_parser = options::actor)]
        actor: Actor,
    },
    /// List the tokens, without their secrets
    List,
    /// Revoke a token. A running server refuses it from then on, and ends its streams
    Revoke {
        /// A token's id, the token itself, or an actor for all of its tokens
        which: String,
    },
}

/// Where the tokens are.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Tokens {
    /// The file of tokens [default: tokens, in the ledger's folder]
    #[arg(long, global = true, value_name = "FILE", env = "TURNLEDGER_TOKENS", hide_env_values = true)]
    tokens: Option<PathBuf>,
}

impl Tokens {
    pub(super) fn file(&self, options: &Options, ledger: &Ledger) -> Result<TokenFile> {
        let path = self.tokens.clone().or_else(|| options.place.is_dir().then(|| options.place.join("tokens")));
        let path = path.context("this ledger has no folder to keep tokens in: name a file with --tokens")?;
        Ok(TokenFile::new(path, ledger.journal().origin()?.ledger))
    }

    /// The command that makes one.
    pub(super) fn hint(&self, options: &Options) -> CommandLine {
        let line = options.command_line(["token", "create", "agent:NAME"]);
        self.tokens.iter().fold(line, |line, path| line.flag("tokens", &path.to_string_lossy()))
    }
}

impl Token {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let file = self.tokens.file(options, &options.ledger()?)?;
        match self.action {
            Action::Create { actor } => create(options, &file, actor)?,
            Action::List => {
                let tokens = file.list()?;
                options.answer(&json!({ "ok": true, "tokens": public(&tokens) }), |page| match &*tokens {
                    [] => _ = page.hint("There are no tokens. Make one:", &self.tokens.hint(options)),
                    _ => list(page, &tokens),
                })?;
            }
            Action::Revoke { which } => {
                let revoked = file.revoke(&which)?;
                ensure!(!revoked.is_empty(), "no token has that id or actor, so nothing was revoked");
                options.answer(&json!({ "ok": true, "revoked": public(&revoked) }), |page| {
                    revoked
                        .iter()
                        .for_each(|it| _ = page.labelled(GOOD, "ok:", format!("Revoked {} of {}.", it.id, it.actor)));
                })?;
            }
        }
        Ok(Exit::Done)
    }
}

/// The secret alone goes to standard output, so that a script can capture it.
fn create(options: &Options, file: &TokenFile, actor: Actor) -> Result<()> {
    let (token, secret) = file.create(actor)?;
    if !options.json {
        let note = format!("Made token {} for {}. It is shown only once.", token.id, token.actor);
        Page::new().labelled(GOOD, "ok:", note).eprint();
    }
    let result = json!({ "ok": true, "id": token.id, "actor": token.actor, "token": secret });
    options.answer(&result, |page| _ = page.verbatim(&secret))
}

fn list(page: &mut Page, tokens: &[turnledger_server::Token]) {
    let row = |it: &turnledger_server::Token| vec![it.id.clone(), it.actor.to_string(), stamp(it.created_at)];
    page.table(&["id", "actor", "made (UTC)"], &tokens.iter().map(row).collect::<Vec<_>>());
}

fn public(tokens: &[turnledger_server::Token]) -> Value {
    tokens.iter().map(|it| json!({ "id": it.id, "actor": it.actor, "created_at": it.created_at })).collect()
}
