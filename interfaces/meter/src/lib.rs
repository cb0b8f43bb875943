//! What requests to language models cost, for OpenAI Chat, OpenAI Responses and Anthropic Messages.
//!
//! A program that makes its own requests books each as a call:
//!
//! ```
//! use serde_json::json;
//! use turnledger::prelude::*;
//! use turnledger_meter::{CallTerms, Prices};
//!
//! # let ledger = Ledger::in_memory().acting_as("owner:me");
//! # ledger.execute(GoalOpen::new("g", "Ship it"))?;
//! let prices = Prices::bundled().with(["my-model=3/15".parse()?]);
//! let turn = ledger.turn(TurnAdmit::new("g").free(["usd_micros"]))?;
//!
//! let request = json!({ "model": "my-model", "max_tokens": 500, "messages": [] });
//! let call = CallTerms::of(&prices, &request)?.admit(&ledger, &turn)?;
//! let answer = json!({ "id": "msg_1", "usage": { "input_tokens": 10, "output_tokens": 200 } });
//! assert_eq!(call.settle(&answer)?.debits.of("usd_micros"), 3030);
//! # Ok::<(), turnledger_meter::Error>(())
//! ```
//!
//! With the feature `proxy`, the module `proxy` does that for a program that knows nothing of the ledger. Nothing here
//! knows a rule: the ledger decides what fits.

mod bill;
mod bound;
mod call;
mod error;
mod prices;
#[cfg(feature = "proxy")]
pub mod proxy;

pub use bill::{UNITS, is_rejection};
pub use call::{CallGuard, CallTerms, METER, MODEL_LABEL};
pub use error::{Error, Result};
pub use prices::{Price, PriceFolder, Prices, Quote, TABLE_URL};
