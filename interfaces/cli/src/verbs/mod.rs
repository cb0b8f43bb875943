//! The subcommands that are more than one command or view. Each is its arguments, and a `run`.

pub(crate) mod agenda;
pub(crate) mod apply;
pub(crate) mod derived;
pub(crate) mod erase;
pub(crate) mod init;
pub(crate) mod log;
mod periods;
pub(crate) mod prices;
mod reference;
pub(crate) mod report;
pub(crate) mod resume;
pub(crate) mod salvage;
pub(crate) mod schema;
pub(crate) mod serve;
mod serve_meter;
pub(crate) mod status;
pub(crate) mod token;
pub(crate) mod transfer;
pub(crate) mod why;
