//! A ledger for those who are not trusted with its folder: programs over HTTP, owners in a browser, and agents over MCP.
//!
//! Nothing here knows a rule. Routes, the OpenAPI document and tools all derive from [`turnledger::catalog`]. What this
//! crate adds is **binding**: a token or an MCP server acts as one actor, within one [`Scope`] and a quota.
//!
//! ```no_run
//! use turnledger::Ledger;
//! use turnledger_server::{Scope, Server, Settings, TokenFile};
//!
//! let ledger = Ledger::open(".turnledger")?;
//! let tokens = TokenFile::new(".turnledger/tokens", ledger.journal().origin()?.ledger);
//! let (_, secret) = tokens.create("agent:coder".into(), Scope::only(["parser"])?)?;
//! let server = Server::bind(ledger, tokens, Settings::default())?;
//! println!("Send {secret} to http://{}", server.address());
//! server.run()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binding;
mod error;
mod gateway;
mod http;
mod keys;
mod mcp;
mod problem;
mod scope;
mod tokens;

pub use binding::METERED_CALL;
pub use error::{Error, Result};
pub use http::{Server, Settings, Stopper};
pub use mcp::serve_mcp;
pub use scope::Scope;
pub use tokens::{Bearer, Bearers, Token, TokenFile};
