//! The most that a request can cost: what it [allows](demand), and what that [comes to](ceiling).

#![cfg_attr(not(feature = "proxy"), allow(dead_code, reason = "only the proxy lowers a cap"))]

mod ceiling;
mod demand;

pub(crate) use ceiling::Ceiling;
pub(crate) use demand::{Demand, Protocol};
