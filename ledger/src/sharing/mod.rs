//! One ledger for many processes.
//!
//! The first process to open a folder owns it, and answers the others, its guests, over a socket. When it leaves or
//! dies a guest takes over. A guest marks each command with a request id that its record holds, so after a takeover
//! it looks in the journal for those that went unanswered, and sends only the ones that are not there.

mod guest;
mod offline;
mod owner;
mod socket;
pub(crate) mod wire;

use std::fs::File;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use foldhash::HashMap;
use guest::Guest;
pub(crate) use offline::read_only;
use owner::Owner;
use turnledger_projections::prelude::*;
use wire::{Call, Response};

use crate::backend::{Backend, Source};
use crate::chain::{Head, Segment};
use crate::folder::Folder;
use crate::fork::locked;
use crate::{Error, Result};

/// The most requests that a guest sends in one frame.
const REQUESTS_PER_CALL: usize = 4096;

/// A folder, as its owner or as a guest, whichever this process is at the moment.
pub(crate) struct SharedFolder {
    folder: Folder,
    role: Mutex<Arc<Role>>,
}

enum Role {
    Owner(Owner),
    Guest(Guest),
}

impl Role {
    fn take(folder: &Folder) -> Result<Self> {
        folder.patiently(|| match folder.try_lock(File::try_lock)? {
            Some(lock) => Ok(Some(Self::Owner(Owner::open(folder, lock)?))),
            None => Ok(Guest::connect(folder)?.map(Self::Guest)),
        })
    }

    /// `None` if the owner has gone.
    fn call(&self, call: &Call) -> Result<Option<Response>> {
        match self {
            Self::Owner(owner) => call.clone().serve(owner.queue()).map(Some),
            Self::Guest(guest) => guest.call(call),
        }
    }
}

impl SharedFolder {
    pub(crate) fn join(folder: Folder) -> Result<Self> {
        Ok(Self { role: Mutex::new(Arc::new(Role::take(&folder)?)), folder })
    }

    fn role(&self) -> Arc<Role> {
        locked(&self.role).clone()
    }

    /// Finds the new owner or becomes it, unless another thread already has.
    fn replace(&self, lost: &Arc<Role>) -> Result<()> {
        let mut role = locked(&self.role);
        if Arc::ptr_eq(&role, lost) {
            *role = Arc::new(Role::take(&self.folder)?);
        }
        Ok(())
    }

    /// Makes a call that writes nothing, and so can simply be made again.
    fn ask(&self, call: &Call) -> Result<Response> {
        loop {
            let role = self.role();
            match role.call(call)? {
                Some(response) => return Ok(response),
                None => self.replace(&role)?,
            }
        }
    }

    fn execute_once(&self, mut requests: Vec<Request>) -> Result<Vec<Reply>> {
        let role = self.role();
        let guest = match &*role {
            Role::Owner(owner) => return owner.queue().execute(requests),
            Role::Guest(guest) => guest,
        };
        guest.mark(&mut requests);
        let (known, call) = (guest.known_seq(), Call::Execute(requests));
        if let Some(response) = guest.call(&call)? {
            return response.into_replies();
        }
        self.replace(&role)?;
        let Call::Execute(requests) = call else { return Ok(Vec::new()) };

        let mut recorded = self.recorded_since(known, &requests)?;
        let found: Vec<_> = requests.iter().map(|request| recorded.remove(&request_id(request)?)).collect();
        let lost = requests.into_iter().zip(&found).filter(|(_, found)| found.is_none()).map(|(request, _)| request);
        let mut replies = self.execute_once(lost.collect())?.into_iter();
        Ok(found.into_iter().filter_map(|found| found.map(Reply::Receipt).or_else(|| replies.next())).collect())
    }

    /// The receipts of those requests that the last owner recorded, all of which came after record `known`.
    fn recorded_since(&self, mut known: Seq, requests: &[Request]) -> Result<HashMap<RequestId, Receipt>> {
        let wanted: foldhash::HashSet<_> = requests.iter().filter_map(request_id).collect();
        let (mut recorded, end) = (HashMap::default(), if wanted.is_empty() { 0 } else { self.head()?.seq });
        while known < end {
            let segment = self.read(known + 1)?.ok_or_else(|| Error::damaged(known + 1, "it is missing"))?;
            for frame in segment.frames().filter(|frame| frame.seq > known) {
                let Entry { hash, record } = frame.entry()?;
                if let Some(id) = record.submission.as_ref().and_then(|it| it.request).filter(|id| wanted.contains(id))
                {
                    recorded.insert(id, Receipt::of(record, hash));
                }
            }
            known = segment.head().seq;
        }
        Ok(recorded)
    }
}

fn request_id(request: &Request) -> Option<RequestId> {
    if let Request::Command(order) = request { order.submission.request } else { None }
}

impl Source for SharedFolder {
    fn head(&self) -> Result<Head> {
        self.ask(&Call::Head)?.into_head()
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        match &*self.role() {
            Role::Owner(owner) => owner.queue().backend().read(from),
            Role::Guest(_) => self.ask(&Call::Read(from))?.into_segment(from),
        }
    }

    fn latest_snapshot(&self) -> Result<Option<Seq>> {
        self.ask(&Call::LatestSnapshot)?.into_seq()
    }

    fn snapshot_digest(&self, seq: Seq) -> Result<Option<Hash>> {
        self.ask(&Call::SnapshotDigest(seq))?.into_digest()
    }
}

impl Backend for SharedFolder {
    fn execute(&self, requests: Vec<Request>) -> Result<Vec<Reply>> {
        if requests.len() <= REQUESTS_PER_CALL || matches!(*self.role(), Role::Owner(_)) {
            return self.execute_once(requests);
        }
        let (mut requests, mut replies) = (requests.into_iter(), Vec::new());
        while requests.len() > 0 {
            replies.extend(self.execute_once(requests.by_ref().take(REQUESTS_PER_CALL).collect())?);
        }
        Ok(replies)
    }

    fn wait_past(&self, seq: Seq, timeout: Duration) -> Result<Head> {
        self.ask(&Call::WaitPast(seq, timeout))?.into_head()
    }
}
