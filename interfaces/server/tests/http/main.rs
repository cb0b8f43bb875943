//! The HTTP API, driven over real loopback sockets.

mod access;
mod commands;
mod definitions;
mod labels;
mod limits;
mod scopes;
mod support;
mod tokens;
mod waiting;
