//! The calls that a language may make, each a method's name and one JSON argument.
//!
//! | Method | Argument | Answer |
//! |---|---|---|
//! | `open`, `init`, `in_memory`, `close` | `place`, `clock` | nothing |
//! | `send`, `preview`, `view` | a request | a receipt, or a result |
//! | `batch` | a list of commands | a receipt or a failure for each |
//! | `head`, `export` | `file`, `replace` | the head |
//! | `records` | `start`, `timeout` | some entries, or none at the timeout |
//! | `agenda` | `agent`, `known`, `timeout` | the agenda |
//! | `verify`, `replay`, `trace`, `record`, `compare` | `place`, `file`, `replace`, `strict` | a report |
//! | `turn.begin`, `.report`, `.extend`, `.check`, `.end` | `id`, `fields` | see [`crate::turn`] |
//! | `call.begin` | the same | an admission |

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use turnledger::money::Money;
use turnledger::prelude::{Actor, Clock, Invalid, Ledger, Order, Request, Seq, Span};

use crate::failure::Result;
use crate::plan::{Plan, order, prepared};
use crate::turn::{TurnCall, Turns};
use crate::{Answer, Failure};

/// A call, as a language hands it over.
#[derive(Debug, Clone, Copy)]
pub struct Call<'a> {
    /// What to do.
    pub method: &'a str,
    /// Its argument, as JSON.
    pub argument: &'a str,
    /// Who sends a command that does not say.
    pub actor: Option<&'a str>,
}

/// A call that has been read.
pub(crate) enum Work {
    /// It takes one turn at the ledger, which it can share with others.
    Shared(Operation),
    /// A view that may take long, and so must hold up no other call.
    Long(Operation),
    /// It needs no ledger, and never blocks.
    Report(TurnCall),
    Close,
    /// It opens, waits or reads the whole journal.
    Slow(String, Options),
}

pub(crate) enum Operation {
    Send(Order),
    /// A view or a preview.
    Ask(Request),
    Batch(Vec<Order>),
    Begin(u64, Order),
    BeginCall(TurnCall),
    Extend(TurnCall),
    Check(u64),
    End(TurnCall),
    /// A call that speaks of money, and can be read only once the ledger has said what it counts that in.
    Unconverted {
        method: String,
        argument: Value,
        actor: Option<String>,
    },
}

/// What the slow methods take.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Options {
    pub(crate) place: Option<String>,
    pub(crate) clock: Option<Clock>,
    pub(crate) file: PathBuf,
    pub(crate) replace: bool,
    pub(crate) strict: bool,
    pub(crate) start: Seq,
    pub(crate) timeout: Option<Span>,
    pub(crate) agent: Option<Actor>,
    pub(crate) known: Value,
}

impl Call<'_> {
    pub(crate) fn read(self) -> Result<Work> {
        let takes_amounts =
            matches!(self.method, "send" | "preview" | "view" | "batch" | "turn.begin" | "turn.extend" | "call.begin");
        if !takes_amounts || !Money::may_be_in(self.argument) {
            return self.read_as_it_is();
        }
        let argument: Value = self.parsed()?;
        let is_of_the_past = !argument["as_of"].is_null();
        let operation =
            Operation::Unconverted { method: self.method.into(), argument, actor: self.actor.map(String::from) };
        Ok(if is_of_the_past { Work::Long(operation) } else { Work::Shared(operation) })
    }

    fn read_as_it_is(self) -> Result<Work> {
        let actor = self.actor.map(Actor::from);
        let order = |json: &str| order(json, actor.as_ref());
        Ok(Work::Shared(match self.method {
            "send" => Operation::Send(order(self.argument)?),
            "preview" => Operation::Ask(Request::Command(Order { preview: true, ..order(self.argument)? })),
            "view" => match Request::from_json(self.argument, actor.as_ref())? {
                Request::View(long) if long.may_take_long() => {
                    return Ok(Work::Long(Operation::Ask(Request::View(long))));
                }
                view @ Request::View(_) => Operation::Ask(view),
                Request::Command(_) => return Err(Failure::invalid("this is a command: use send")),
            },
            "batch" => {
                let commands = self.parsed::<Vec<&RawValue>>()?.into_iter().enumerate();
                let checked = |(index, json): (usize, &RawValue)| {
                    order(json.get())
                        .and_then(prepared)
                        .map_err(|invalid| invalid.located(format_args!("command {index}")))
                };
                Operation::Batch(commands.map(checked).collect::<Result<_, _>>()?)
            }
            "turn.begin" => {
                let TurnCall { id, fields } = self.parsed()?;
                Operation::Begin(id, order(fields.get())?)
            }
            "call.begin" => Operation::BeginCall(self.parsed()?),
            "turn.report" => return Ok(Work::Report(self.parsed()?)),
            "turn.extend" => Operation::Extend(self.parsed()?),
            "turn.check" => Operation::Check(self.parsed::<TurnCall>()?.id),
            "turn.end" => Operation::End(self.parsed()?),
            "close" => return Ok(Work::Close),
            slow => return Ok(Work::Slow(slow.into(), self.parsed()?)),
        }))
    }

    fn parsed<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Invalid> {
        let json = &mut serde_json::Deserializer::from_str(self.argument);
        serde_path_to_error::deserialize(json).map_err(|error| {
            let message = error.inner().to_string();
            let problem = message.rsplit_once(" at line ").map_or(&*message, |(problem, _)| problem);
            if error.path().iter().len() == 0 {
                Invalid::new(problem)
            } else {
                Invalid::at(&error.path().to_string(), problem)
            }
        })
    }
}

impl Operation {
    pub(crate) fn plan<'a>(self, ledger: &'a Ledger, turns: &'a Turns) -> Result<Plan<'a>> {
        Ok(match self {
            Self::Send(order) => {
                let op = order.submission.command.op();
                Plan::new(vec![Request::Command(order)], move |mut replies| Answer::of_receipt(op, replies.next()))
            }
            Self::Ask(request) => {
                let name = match &request {
                    Request::Command(order) => order.submission.command.op(),
                    Request::View(query) => query.view.name(),
                };
                Plan::new(vec![request], move |mut replies| Answer::of_result(name, replies.next()))
            }
            Self::Batch(orders) => {
                let ops: Vec<_> = orders.iter().map(|order| order.submission.command.op()).collect();
                Plan::new(orders.into_iter().map(Request::Command).collect(), |mut replies| {
                    Ok(Answer::List(ops.into_iter().map(|op| Answer::of_receipt(op, replies.next()).into()).collect()))
                })
            }
            Self::Begin(id, order) => turns.begin(ledger, id, order)?,
            Self::BeginCall(call) => turns.begin_call(ledger, &call)?,
            Self::Extend(call) => turns.extend(&call)?,
            Self::Check(id) => turns.check(id)?,
            Self::End(call) => turns.end(&call)?,
            Self::Unconverted { method, mut argument, actor } => {
                convert_money(ledger, &mut argument)?;
                let call = Call { method: &method, argument: &argument.to_string(), actor: actor.as_deref() };
                match call.read_as_it_is()? {
                    Work::Shared(operation) | Work::Long(operation) => operation.plan(ledger, turns)?,
                    _ => return Err(Failure::internal("that call takes no amounts")),
                }
            }
        })
    }
}

/// Converts a request, a list of them, or the `fields` of a call about a Turn.
fn convert_money(ledger: &Ledger, argument: &mut Value) -> Result<()> {
    let requests = match argument {
        Value::Array(requests) => requests.as_mut_slice(),
        call if call["fields"].is_object() => std::slice::from_mut(&mut call["fields"]),
        request => std::slice::from_mut(request),
    };
    let mut money = Money::new(ledger);
    for request in requests.iter_mut().filter_map(Value::as_object_mut) {
        money.convert(request)?;
    }
    Ok(())
}
