//! The file in which tokens are kept.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use turnledger::internal::WholeFile;
use turnledger::prelude::{Actor, Hash, LedgerId, Span, Time};

use super::secret::{hash_of, new_secret};
use crate::error::{Error, Result};
use crate::scope::Scope;

/// What is kept of a token.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Token {
    /// A name for it that is no secret.
    pub id: String,
    /// The ledger that it opens.
    pub ledger: LedgerId,
    /// Who its bearer is.
    pub actor: Actor,
    /// What its bearer may reach.
    #[serde(default = "Scope::all_goals", skip_serializing_if = "Scope::is_all")]
    pub scope: Scope,
    /// When it was made.
    pub created_at: Time,
    /// When it ends by itself, as that of a console's link does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Time>,
    /// BLAKE3 of its secret.
    pub hash: Hash,
}

impl Token {
    /// A new token, and its secret.
    pub(super) fn new(ledger: LedgerId, actor: Actor, scope: Scope, life: Option<Span>) -> Result<(Self, String)> {
        actor.validate().map_err(turnledger::Error::from)?;
        let (secret, hash) = new_secret()?;
        let created_at = system_time();
        let expires_at = life.map(|life| created_at + life);
        Ok((Self { id: format!("{hash:.12}"), ledger, actor, scope, created_at, expires_at, hash }, secret))
    }

    pub(super) fn has_expired(&self) -> bool {
        self.expires_at.is_some_and(|expiry| expiry <= system_time())
    }
}

pub(crate) fn system_time() -> Time {
    Time::EPOCH + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().into()
}

/// A file of tokens, one JSON object a line, that only its user can read. A running server sees each change at once.
#[derive(Debug, Clone)]
pub struct TokenFile {
    pub(super) path: PathBuf,
    pub(super) ledger: LedgerId,
}

impl TokenFile {
    /// One ledger's tokens in the file at this path, which may hold those of others too. Without the file there are
    /// none.
    pub fn new(path: impl Into<PathBuf>, ledger: LedgerId) -> Self {
        Self { path: path.into(), ledger }
    }

    /// Every token, oldest first.
    pub fn list(&self) -> Result<Vec<Token>> {
        Ok(self.read()?.into_iter().flat_map(|(_, tokens)| self.own(tokens)).collect())
    }

    /// Makes a token, and returns it with its secret, which is never to be had again.
    pub fn create(&self, actor: Actor, scope: Scope) -> Result<(Token, String)> {
        let (token, secret) = Token::new(self.ledger, actor, scope, None)?;
        self.add(&token)?;
        Ok((token, secret))
    }

    pub(super) fn add(&self, token: &Token) -> Result<()> {
        self.edit(|tokens| tokens.push(token.clone()))
    }

    /// Revokes the token with this id or this secret, or all of this actor's, and returns those that it revoked.
    pub fn revoke(&self, which: &str) -> Result<Vec<Token>> {
        let is_named = |token: &Token| token.id == which || token.actor == which || token.hash == hash_of(which);
        let is_meant = |token: &mut Token| token.ledger == self.ledger && is_named(token);
        self.edit(|tokens| tokens.extract_if(.., is_meant).collect())
    }

    pub(super) fn own(&self, tokens: Vec<Token>) -> impl Iterator<Item = Token> {
        tokens.into_iter().filter(|token| token.ledger == self.ledger && !token.has_expired())
    }

    /// The file, still open, and all that it holds.
    pub(super) fn read(&self) -> Result<Option<(File, Vec<Token>)>> {
        let read = || {
            let mut file = File::open(&self.path)?;
            let mut text = String::new();
            file.read_to_string(&mut text)?;
            parse(&text).map(|tokens| (file, tokens))
        };
        match read() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            other => other.map(Some).map_err(|error| self.error(error)),
        }
    }

    /// Editors take turns, so that a token made at one moment cannot bring back another revoked at the same.
    fn edit<T>(&self, change: impl FnOnce(&mut Vec<Token>) -> T) -> Result<T> {
        let path =
            self.path.canonicalize().or_else(|_| std::path::absolute(&self.path)).map_err(|it| self.error(it))?;
        let _lock = lock_beside(&path).map_err(|error| self.error(error))?;
        let mut tokens = self.read()?.map(|(_, tokens)| tokens).unwrap_or_default();
        tokens.retain(|token| !token.has_expired());
        let result = change(&mut tokens);
        replace(&path, &tokens).map_err(|error| self.error(error))?;
        Ok(result)
    }

    fn error(&self, cause: io::Error) -> Error {
        Error::Tokens(self.path.clone(), cause)
    }
}

fn parse(text: &str) -> io::Result<Vec<Token>> {
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(_, line)| !line.trim().is_empty());
    // The parser's own message could quote a secret that someone pasted into the file.
    let not_a_token = |number: u64| io::Error::new(ErrorKind::InvalidData, format!("line {number} is not a token"));
    lines.map(|(number, line)| serde_json::from_str(line).map_err(|_| not_a_token(number))).collect()
}

fn lock_beside(path: &Path) -> io::Result<File> {
    let mut name = path.as_os_str().to_owned();
    name.push(".lock");
    let file = OpenOptions::new().append(true).create(true).mode(0o600).open(name)?;
    file.lock().map(|()| file)
}

fn replace(path: &Path, tokens: &[Token]) -> io::Result<()> {
    let file = WholeFile::create(path, true)?;
    let lines = tokens.iter().map(|token| serde_json::to_string(token).map(|line| line + "\n"));
    file.as_file().write_all(lines.collect::<Result<String, _>>()?.as_bytes())?;
    file.keep()
}
