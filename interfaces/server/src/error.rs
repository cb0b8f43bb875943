//! Why a server could not start or had to stop.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use turnledger::prelude::Actor;

/// The result of starting or running a server, or of changing its tokens.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. No message ever quotes a token.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The ledger failed, or was given something invalid.
    #[error("{0}")]
    Ledger(#[from] turnledger::Error),
    /// The address is taken, or is not this machine's.
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, #[source] io::Error),
    /// The file of tokens cannot be read or written, or holds something else.
    #[error("cannot use {path} for tokens: {1}", path = .0.display())]
    Tokens(PathBuf, #[source] io::Error),
    /// A tool was asked for that does not exist, or is not for this actor's role.
    #[error("{actor} has no tool {name}")]
    NoTool {
        /// The server's actor.
        actor: Actor,
        /// The name that was given.
        name: String,
    },
    /// The other end did not speak MCP.
    #[error("the MCP connection failed: {0}")]
    Mcp(String),
    /// The system would not give a thread, a signal handler or random bytes.
    #[error("{0}")]
    System(#[from] io::Error),
}
