//! What every subject is written in: the engine's traits, the attributes that make its types, and plain values.
//!
//! Nothing of any subject belongs here. A file names each subject that it uses in its own imports.

pub(crate) use turnledger_macros::{facts, frozen, input, row, shown, stored};

pub(crate) use crate::command::Done;
pub(crate) use crate::engine::{
    Conclude, Cx, Decision, Lookahead, Projection, Rule, Ruling, refusal_of, refuse_if, split, unknown,
};
pub(crate) use crate::refusal::{Code, Noun, Refusal};
pub(crate) use crate::state::{Apply, Fault, Fold, Folded, Found, Row, dangling};
pub(crate) use crate::values::Role::{Agent, Auditor, Host, Owner};
pub(crate) use crate::values::*;
