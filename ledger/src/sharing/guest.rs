//! A process that reaches the ledger through its owner.

use std::io::{self, BufRead, BufReader, ErrorKind};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use turnledger_projections::prelude::*;

use super::socket;
use super::wire::{self, Call, Hello, Response, Returned, Version};
use crate::chain::Head;
use crate::erasures::Erasures;
use crate::error::Result;
use crate::folder::{Folder, PATIENCE};
use crate::fork::locked;

/// How long an owner that has been silent for long gets to say why.
const SECOND_PATIENCE: Duration = Duration::from_secs(2);

type Connection = BufReader<UnixStream>;

pub(super) struct Guest {
    folder: Folder,
    /// Each call has a connection to itself, so a blocking wait holds up no other.
    idle: Mutex<Vec<Connection>>,
    /// The latest record that the owner has told of. Whatever is sent from now on comes after it.
    known_head: Mutex<Head>,
    /// The owner that it first reached.
    owner: OnceLock<u64>,
    has_lost_owner: AtomicBool,
    /// The first half of each request id, and the count that makes the second.
    session: u64,
    commands_sent: AtomicU64,
}

/// What became of some requests.
pub(super) enum Sent {
    Answered(Vec<Reply>),
    /// The owner has gone. Any of them that it recorded come after record `after`.
    Unanswered {
        requests: Vec<Request>,
        after: Seq,
    },
}

impl Guest {
    /// `None` if no owner is listening.
    pub(super) fn connect(folder: &Folder) -> Result<Option<Self>> {
        let guest = Self {
            folder: folder.clone(),
            idle: Mutex::default(),
            known_head: Mutex::default(),
            owner: OnceLock::new(),
            has_lost_owner: AtomicBool::new(false),
            session: u64::from_be_bytes(crate::random::random()?),
            commands_sent: AtomicU64::new(0),
        };
        let Some(connection) = guest.dial()? else { return Ok(None) };
        locked(&guest.idle).push(connection);
        Ok(Some(guest))
    }

    pub(super) fn known_head(&self) -> Head {
        *locked(&self.known_head)
    }

    pub(super) fn has_lost_owner(&self) -> bool {
        self.has_lost_owner.load(Relaxed)
    }

    pub(super) fn execute(&self, mut requests: Vec<Request>) -> Result<Sent> {
        for request in &mut requests {
            if let Request::Command(Order { submission, preview: false, .. }) = request {
                // One that is sent again keeps the id of its first sending.
                submission.request.get_or_insert_with(|| self.next_request_id());
            }
        }
        let after = self.known_head().seq;
        let call = Call::Execute(requests);
        match (self.call(&call)?, call) {
            (Some(response), _) => response.into_replies().map(Sent::Answered),
            (None, Call::Execute(requests)) => Ok(Sent::Unanswered { requests, after }),
            (None, _) => unreachable!("the call was made just above"),
        }
    }

    /// `None` if the owner has gone. It may or may not have carried out the call, and will have finished with it
    /// before any other process serves the folder.
    pub(super) fn call(&self, call: &Call) -> Result<Option<Response>> {
        let idle = locked(&self.idle).pop();
        let connection = if idle.is_some() { idle } else { self.dial()? };
        let Some(mut connection) = connection else { return Ok(None) };
        let answered = wire::send(connection.get_ref(), call).and_then(|()| self.wait_for_answer(&mut connection));
        let returned = answered.and_then(|()| wire::receive(&mut connection));
        let Some(Returned { result, head }) = self.unless_gone(returned)? else { return Ok(None) };
        self.learn(head);
        locked(&self.idle).push(connection);
        result.map(Some)
    }

    /// Waits past the usual patience for an owner that is erasing, since that takes as long as the journal is.
    fn wait_for_answer(&self, connection: &mut Connection) -> io::Result<()> {
        let mut known = Erasures::default();
        loop {
            let Err(error) = connection.fill_buf() else { return Ok(()) };
            match error.kind() {
                ErrorKind::Interrupted => {}
                ErrorKind::TimedOut | ErrorKind::WouldBlock => match erasures_of_owner(&self.folder) {
                    Ok(erasures) if erasures.any_since(known) => known = erasures,
                    _ => return Err(error),
                },
                _ => return Err(error),
            }
        }
    }

    fn next_request_id(&self) -> RequestId {
        let count = self.commands_sent.fetch_add(1, Relaxed);
        RequestId((u128::from(self.session) << 64 | u128::from(count)).to_be_bytes())
    }

    fn learn(&self, head: Head) {
        let mut known = locked(&self.known_head);
        if head.seq > known.seq {
            *known = head;
        }
    }

    fn dial(&self) -> Result<Option<Connection>> {
        let Some((theirs, mut connection)) = self.unless_gone(greet(&self.folder, PATIENCE))? else { return Ok(None) };
        let ours = Version::ours().build;
        if theirs != ours {
            return Err(self.folder.owner_error(format!("is Turnledger {theirs}, and this is {ours}: use one build")));
        }
        let Some(Hello { owner, head, .. }) = self.unless_gone(wire::receive(&mut connection))? else {
            return Ok(None);
        };
        // Another owner may have another history, which only the taking of a new role checks.
        if *self.owner.get_or_init(|| owner) != owner {
            self.has_lost_owner.store(true, Relaxed);
            return Ok(None);
        }
        self.learn(head);
        Ok(Some(connection))
    }

    fn unless_gone<T>(&self, result: io::Result<T>) -> Result<Option<T>> {
        use ErrorKind::{
            BrokenPipe, ConnectionRefused, ConnectionReset, NotFound, TimedOut, UnexpectedEof, WouldBlock,
        };
        let error = match result {
            Ok(value) => return Ok(Some(value)),
            Err(error) => error,
        };
        match error.kind() {
            BrokenPipe | ConnectionRefused | ConnectionReset | NotFound | UnexpectedEof => {
                self.has_lost_owner.store(true, Relaxed);
                Ok(None)
            }
            TimedOut | WouldBlock => Err(self.folder.unanswered()),
            _ => Err(self.folder.owner_error(format!("cannot be reached: {error}"))),
        }
    }
}

fn erasures_of_owner(folder: &Folder) -> io::Result<Erasures> {
    let (_, mut connection) = greet(folder, SECOND_PATIENCE)?;
    Ok(wire::receive::<Hello>(&mut connection)?.erasures)
}

/// Connects, and hears which build the owner is.
fn greet(folder: &Folder, patience: Duration) -> io::Result<(String, Connection)> {
    let stream = socket::connect(folder)?;
    stream.set_read_timeout(Some(patience))?;
    stream.set_write_timeout(Some(patience))?;
    let mut connection = BufReader::new(stream);
    let version: Version = wire::receive(&mut connection)?;
    Ok((version.build, connection))
}
