//! What callers send: a command or a view, with the fields that every one of them takes.

use crate::command::Command;
use crate::json::Fields;
use crate::kit::*;
use crate::record::Submission;
use crate::view::View;

/// A command or a view.
#[row]
#[derive(PartialEq)]
pub enum Request {
    /// Something to decide and record.
    Command(Order),
    /// Something to look at.
    View(Query),
}

/// A command, ready to be decided.
#[row]
#[derive(PartialEq)]
pub struct Order {
    /// The part that is recorded.
    pub submission: Submission,
    /// The time, for a ledger with a manual clock.
    pub at: Option<Time>,
    /// Whether to answer without writing.
    pub preview: bool,
}

/// A view, and the moment to which it applies.
#[row]
#[derive(PartialEq)]
pub struct Query {
    /// The view.
    pub view: View,
    /// Answer as things stood after this record, and at its time.
    pub as_of: Option<Seq>,
    /// Answer as things will stand at this later time if nobody acts.
    pub now: Option<Time>,
}

impl Query {
    /// Whether it may have to read much that is not in memory.
    pub fn may_take_long(&self) -> bool {
        self.as_of.is_some() || matches!(self.view, View::Settlements(_))
    }
}

impl Request {
    /// The most bytes that a request may have.
    pub const MAX_BYTES: usize = 1 << 20;

    /// Reads `{"op": …}` or `{"view": …}`. A command without `by` comes from `default_actor`.
    ///
    /// ```
    /// # use turnledger_projections::prelude::*;
    /// let error = Request::from_json(r#"{"op": "goal.stop", "by": "owner:o", "goal": 7}"#, None).unwrap_err();
    /// assert_eq!(error.field(), "goal");
    /// ```
    pub fn from_json(json: &str, default_actor: Option<&Actor>) -> Result<Self, Invalid> {
        if json.len() > Self::MAX_BYTES {
            return Err(Self::too_long());
        }
        let mut fields = Fields::parse(json)?;
        let by: Option<Actor> = fields.take("by")?;
        if let Some(name) = fields.take::<Text>("view")? {
            let as_of = fields.take("as_of")?;
            let now = fields.take("now")?;
            return Ok(Self::View(Query { view: View::from_fields(&name, fields)?, as_of, now }));
        }
        let key = fields.take("key")?;
        let at = fields.take("at")?;
        let preview = fields.take("preview")?.unwrap_or(false);
        let command = Command::from_fields(fields)?;
        Addressed { command, by, key, at, preview }.into_request(default_actor)
    }

    /// Whether it [may erase text](Submission::may_erase), and so must read the whole journal.
    #[inline]
    pub fn may_erase(&self) -> bool {
        matches!(self, Self::Command(order) if order.submission.may_erase())
    }

    /// What a request over [`Request::MAX_BYTES`] is told.
    pub fn too_long() -> Invalid {
        Invalid::new("is longer than the limit of 1 MiB")
    }

    /// Checks the request on its face, and removes its secrets.
    pub fn prepare(&mut self) -> Result<(), Invalid> {
        match self {
            Self::View(Query { view, now, .. }) => {
                now.check().map_err(|it| it.inside("now")).and_then(|_| view.check())
            }
            Self::Command(Order { submission, at, .. }) => {
                at.check().map_err(|invalid| invalid.inside("at"))?;
                submission.check()?;
                if submission.command.scrub() { submission.check() } else { Ok(()) }
            }
        }
    }
}

impl Submission {
    pub(crate) fn check(&self) -> Result<(), Invalid> {
        self.by.check().map_err(|invalid| invalid.inside("by"))?;
        self.key.check().map_err(|invalid| invalid.inside("key"))?;
        if self.command.check()? > Request::MAX_BYTES { Err(Request::too_long()) } else { Ok(()) }
    }
}

/// A command with some of the fields that every command takes. [`Op::by`], [`Op::key`] and [`Op::at`] make one.
#[derive(Debug, Clone)]
#[must_use]
pub struct Addressed<C = Command> {
    command: C,
    by: Option<Actor>,
    key: Option<Key>,
    at: Option<Time>,
    preview: bool,
}

impl<C: Into<Command>> From<C> for Addressed<C> {
    fn from(command: C) -> Self {
        Self { command, by: None, key: None, at: None, preview: false }
    }
}

impl<C: Into<Command>> Addressed<C> {
    /// Who sends it, in place of the handle's actor.
    #[inline]
    pub fn by(self, actor: impl Into<Actor>) -> Self {
        Self { by: Some(actor.into()), ..self }
    }

    /// Makes it safe to send again: the same key and body get the first receipt, for ever.
    #[inline]
    pub fn key(self, key: impl Into<Key>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// Its time, on a ledger with a manual clock.
    pub fn at(self, time: Time) -> Self {
        Self { at: Some(time), ..self }
    }

    /// Asks for the answer only, and has nothing written.
    pub fn preview(self) -> Self {
        Self { preview: true, ..self }
    }

    /// The request, sent by `default_actor` unless it says otherwise.
    #[inline]
    pub fn into_request(self, default_actor: Option<&Actor>) -> Result<Request, Invalid> {
        let by = self.by.or_else(|| default_actor.cloned());
        let by = by.ok_or_else(|| Invalid::at("by", "is required: say who acts, such as agent:NAME"))?;
        let submission = Submission { by, key: self.key, request: None, command: self.command.into() };
        Ok(Request::Command(Order { submission, at: self.at, preview: self.preview }))
    }
}

/// A view at another moment than the present. [`Question::as_of`] and [`Question::now`] make one.
#[derive(Debug, Clone)]
#[must_use]
pub struct Asked<V = View> {
    view: V,
    as_of: Option<Seq>,
    now: Option<Time>,
}

impl<V: Into<View>> From<V> for Asked<V> {
    fn from(view: V) -> Self {
        Self { view, as_of: None, now: None }
    }
}

impl<V: Into<View>> Asked<V> {
    /// As things stood after this record.
    pub fn as_of(self, seq: Seq) -> Self {
        Self { as_of: Some(seq), ..self }
    }

    /// As things will stand at this later time if nobody acts.
    pub fn now(self, time: Time) -> Self {
        Self { now: Some(time), ..self }
    }

    /// The view and its moment.
    pub fn into_query(self) -> Query {
        Query { view: self.view.into(), as_of: self.as_of, now: self.now }
    }
}
