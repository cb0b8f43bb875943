//! What a call asks of the ledger, kept apart from what it makes of the replies, so that many can share one commit.

use turnledger::prelude::{Actor, Invalid, Ledger, Order, Reply, Request};

use crate::answer::Answer;
use crate::failure::Result;

/// Requests for the ledger, and what to make of their replies.
pub(crate) struct Plan<'a> {
    pub(crate) requests: Vec<Request>,
    pub(crate) finish: Box<dyn FnOnce(Replies) -> Result<Answer> + 'a>,
}

pub(crate) type Replies = std::vec::IntoIter<Reply>;

impl<'a> Plan<'a> {
    pub(crate) fn new(requests: Vec<Request>, finish: impl FnOnce(Replies) -> Result<Answer> + 'a) -> Self {
        Self { requests, finish: Box::new(finish) }
    }

    pub(crate) fn run(self, ledger: &Ledger) -> Result<Answer> {
        (self.finish)(ledger.apply(self.requests)?.into_iter())
    }
}

/// Reads a command that is to be sent.
pub(crate) fn order(json: &str, actor: Option<&Actor>) -> Result<Order, Invalid> {
    match Request::from_json(json, actor)? {
        Request::Command(order) if order.preview => Err(Invalid::at("preview", "is a method, and not a field")),
        Request::Command(order) => Ok(order),
        Request::View(_) => Err(Invalid::new("this is a view, and not a command")),
    }
}

/// The order, checked on its face.
pub(crate) fn prepared(order: Order) -> Result<Order, Invalid> {
    let mut request = Request::Command(order);
    request.prepare()?;
    if let Request::Command(order) = request { Ok(order) } else { Err(Invalid::new("is not a command")) }
}
