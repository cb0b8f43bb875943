//! What an owner and its guests say to each other: frames of a 4-byte length and a bincode value.
//!
//! The owner speaks first, with its [`Version`] and a [`Hello`]. Then the guest makes one [`Call`] at a time, and each
//! is [`Returned`].

use std::io::{self, Read, Write};
use std::sync::LazyLock;
use std::time::Duration;

use bincode::{Decode, Encode};
use turnledger_projections::SOURCE_DIGEST;
use turnledger_projections::codec::{self, Strings};
use turnledger_projections::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::chain::{Head, Segment};
use crate::erasures::Erasures;
use crate::queue::Queue;
use crate::{Error, Result};

/// A reader that is far behind gets about this much at a time.
const READ_BYTES: usize = 128 << 10;

/// The one message whose encoding never changes.
#[derive(Encode, Decode)]
pub(super) struct Version {
    /// Both sides must have the same, as nothing else here is a stable format.
    pub(super) build: String,
    /// Every release reads a number here.
    unused: u64,
}

impl Version {
    /// Builds of one release can differ too, so it has a digest of all the source that defines what is sent.
    pub(super) fn ours() -> Self {
        static BUILD: LazyLock<String> = LazyLock::new(|| {
            let sources =
                [SOURCE_DIGEST, include_str!("wire.rs"), include_str!("../error.rs"), include_str!("../chain.rs")];
            format!("{} (build {:016x})", env!("CARGO_PKG_VERSION"), xxh3_64(sources.concat().as_bytes()))
        });
        Self { build: BUILD.clone(), unused: 0 }
    }
}

#[derive(Encode, Decode)]
pub(super) struct Hello {
    /// Random, and new with each owner.
    pub(super) owner: u64,
    pub(super) head: Head,
    pub(super) erasures: Erasures,
}

#[derive(Clone, Encode, Decode)]
#[bincode(decode_context = "Strings")]
pub(crate) enum Call {
    Execute(Vec<Request>),
    Head,
    Read(Seq),
    WaitPast(Seq, Duration),
    LatestSnapshot,
    SnapshotDigest(Seq),
}

#[derive(Encode, Decode)]
#[bincode(decode_context = "Strings")]
pub(crate) enum Response {
    Replies(Vec<Reply>),
    Head(Head),
    Records(Option<(Head, Vec<u8>)>),
    Seq(Option<Seq>),
    Digest(Option<Hash>),
}

/// A result, with the head at the time, which spares the guest a long search after a takeover.
#[derive(Encode, Decode)]
#[bincode(decode_context = "Strings")]
pub(crate) struct Returned {
    pub(crate) result: Result<Response>,
    pub(crate) head: Head,
}

impl Call {
    pub(crate) fn serve(self, queue: &Queue) -> Result<Response> {
        let backend = queue.backend();
        Ok(match self {
            Self::Execute(mut requests) => {
                // A guest prepares what it sends, but a frame can hold anything.
                for request in &mut requests {
                    request.prepare()?;
                }
                Response::Replies(queue.execute(requests)?)
            }
            Self::Head => Response::Head(backend.head()?),
            Self::WaitPast(seq, timeout) => Response::Head(backend.wait_past(seq, timeout)?),
            Self::LatestSnapshot => Response::Seq(backend.latest_snapshot()?),
            Self::SnapshotDigest(seq) => Response::Digest(backend.snapshot_digest(seq)?),
            Self::Read(from) => Response::Records(backend.read(from)?.map(|mut records| {
                // Trouble further on is left for the call that asks for those records.
                while records.bytes().len() < READ_BYTES
                    && let Ok(Some(next)) = backend.read(records.head().seq + 1)
                    && records.append(&next).is_ok()
                {}
                (records.before(), records.bytes().to_vec())
            })),
        })
    }
}

impl Response {
    pub(super) fn into_replies(self) -> Result<Vec<Reply>> {
        if let Self::Replies(replies) = self { Ok(replies) } else { Err(out_of_turn()) }
    }

    pub(super) fn into_head(self) -> Result<Head> {
        if let Self::Head(head) = self { Ok(head) } else { Err(out_of_turn()) }
    }

    pub(super) fn into_seq(self) -> Result<Option<Seq>> {
        if let Self::Seq(seq) = self { Ok(seq) } else { Err(out_of_turn()) }
    }

    pub(super) fn into_digest(self) -> Result<Option<Hash>> {
        if let Self::Digest(digest) = self { Ok(digest) } else { Err(out_of_turn()) }
    }

    pub(super) fn into_segment(self, from: Seq) -> Result<Option<Segment>> {
        let Self::Records(records) = self else { return Err(out_of_turn()) };
        let segment = records.map(|(before, frames)| Segment::parse(before, frames)).transpose()?;
        if segment.as_ref().is_none_or(|segment| segment.contains(from)) { Ok(segment) } else { Err(out_of_turn()) }
    }
}

fn out_of_turn() -> Error {
    Error::Owner { pid: None, problem: "gave an answer that does not fit the question".into() }
}

pub(crate) fn send(mut stream: impl Write, value: &impl Encode) -> io::Result<()> {
    let mut frame = vec![0; 4];
    codec::encode_into(value, &mut frame);
    let length = u32::try_from(frame.len() - 4).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))?;
    frame[..4].copy_from_slice(&length.to_le_bytes());
    stream.write_all(&frame)
}

pub(crate) fn receive<T: Decode<Strings>>(mut stream: impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    stream.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    // The buffer grows with what arrives, not with what the length promises.
    let mut bytes = Vec::with_capacity(length.min(1 << 20));
    if stream.take(length as u64).read_to_end(&mut bytes)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    codec::decode(&bytes).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Ledger;

    #[test]
    fn a_frame_cannot_record_what_no_caller_could() {
        let ledger = Ledger::in_memory();
        let far: Time = codec::decode(&codec::encode(&i64::MAX)).unwrap();
        for command in [GoalOpen::new("g", "Ship it").by("owner:o").at(far), GoalOpen::new("", "").by("owner:o")] {
            let served = Call::Execute(vec![command.into_request(None).unwrap()]).serve(ledger.queue().unwrap());
            assert!(matches!(served, Err(Error::Invalid(_))));
        }
        assert_eq!(ledger.head().unwrap().seq, 1);
    }
}
