//! The command line, driven as a person or a script drives it.

mod apply;
mod cards;
mod definitions;
mod discovery;
mod erase;
mod exec;
mod job_control;
mod logging;
mod manual;
mod meter;
#[path = "../../../meter/tests/meter/mock/mod.rs"]
mod mock;
mod money;
mod notify;
mod offline;
mod postgres;
mod processes;
mod salvage;
mod sessions;
mod support;
mod terminal;
mod transfer;
mod words;
mod work;
