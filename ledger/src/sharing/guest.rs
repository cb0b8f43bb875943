//! A process that reaches the ledger through its owner.

use std::io::{self, BufReader, ErrorKind};
use std::os::unix::net::UnixStream;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use turnledger_projections::prelude::*;

use super::socket;
use super::wire::{self, Answered, Call, Hello, Response, VERSION};
use crate::Result;
use crate::folder::{Folder, PATIENCE};
use crate::fork::locked;

type Connection = BufReader<UnixStream>;

pub(super) struct Guest {
    folder: Folder,
    /// Each call has a connection to itself, so a blocking wait holds up no other.
    idle: Mutex<Vec<Connection>>,
    /// A record that is known to be durable. Whatever is sent from now on comes after it.
    known_seq: AtomicU64,
    session: [u8; 8],
    sent: AtomicU64,
}

impl Guest {
    /// `None` if no owner is listening.
    pub(super) fn connect(folder: &Folder) -> Result<Option<Self>> {
        let (idle, known_seq, sent) = Default::default();
        let guest = Self { folder: folder.clone(), idle, known_seq, session: crate::random::random()?, sent };
        let Some(connection) = guest.dial()? else { return Ok(None) };
        locked(&guest.idle).push(connection);
        Ok(Some(guest))
    }

    pub(super) fn known_seq(&self) -> Seq {
        self.known_seq.load(Relaxed)
    }

    /// Gives each command a request id, unless it has one from an earlier sending.
    pub(super) fn mark(&self, requests: &mut [Request]) {
        for request in requests {
            if let Request::Command(Order { submission, preview: false, .. }) = request {
                let id =
                    u128::from(u64::from_be_bytes(self.session)) << 64 | u128::from(self.sent.fetch_add(1, Relaxed));
                submission.request.get_or_insert(RequestId(id.to_be_bytes()));
            }
        }
    }

    /// `None` if the owner has gone. It may or may not have carried out the call, but it will not do so later.
    pub(super) fn call(&self, call: &Call) -> Result<Option<Response>> {
        let idle = locked(&self.idle).pop();
        let Some(mut connection) = idle.map_or_else(|| self.dial(), |idle| Ok(Some(idle)))? else { return Ok(None) };
        let answered = wire::send(connection.get_ref(), call).and_then(|()| wire::receive::<Answered>(&mut connection));
        let Some((response, seq)) = self.unless_gone(answered)? else { return Ok(None) };
        self.known_seq.fetch_max(seq, Relaxed);
        locked(&self.idle).push(connection);
        response.map(Some)
    }

    fn dial(&self) -> Result<Option<Connection>> {
        let greeted = socket::connect(&self.folder).and_then(|stream| {
            stream.set_read_timeout(Some(PATIENCE))?;
            stream.set_write_timeout(Some(PATIENCE))?;
            let mut connection = BufReader::new(stream);
            Ok((wire::receive::<Hello>(&mut connection)?, connection))
        });
        let Some((Hello { version, seq }, connection)) = self.unless_gone(greeted)? else { return Ok(None) };
        if version != VERSION {
            return Err(self
                .folder
                .owner_error(format!("is Turnledger {version}, and this is {VERSION}: use one release")));
        }
        self.known_seq.fetch_max(seq, Relaxed);
        Ok(Some(connection))
    }

    fn unless_gone<T>(&self, result: io::Result<T>) -> Result<Option<T>> {
        use ErrorKind::{
            BrokenPipe, ConnectionRefused, ConnectionReset, NotFound, TimedOut, UnexpectedEof, WouldBlock,
        };
        result.map(Some).or_else(|error| match error.kind() {
            BrokenPipe | ConnectionRefused | ConnectionReset | NotFound | UnexpectedEof => Ok(None),
            TimedOut | WouldBlock => Err(self.folder.unanswered()),
            _ => Err(self.folder.owner_error(format!("cannot be reached: {error}"))),
        })
    }
}
