//! Who sends a command.

use turnledger_macros::stored;

use super::{Field, Invalid, ids::check_id, string_type};

/// What an actor is to the ledger, which decides the commands that it may send.
#[stored]
pub enum Role {
    /// The person in charge, who may send any command.
    Owner,
    /// The orchestrator.
    Host,
    /// The one that does the work.
    Agent,
    /// The one that judges a claim.
    Auditor,
    /// One that only looks.
    Reader,
}

string_type! {
    /// `ROLE:NAME`, such as `agent:coder`.
    ///
    /// ```
    /// # use turnledger_projections::values::{Actor, Role};
    /// let actor = Actor::from("agent:coder");
    /// assert_eq!((actor.role(), actor.name()), (Role::Agent, "coder"));
    /// ```
    Actor
}

impl Actor {
    /// The part before the colon. A malformed actor can do no more than a reader.
    pub fn role(&self) -> Role {
        self.parts().map_or(Role::Reader, |(role, _)| role)
    }

    /// The part after the colon.
    pub fn name(&self) -> &str {
        self.parts().map_or("", |(_, name)| name)
    }

    /// Whether the actor has this role.
    pub fn is(&self, role: Role) -> bool {
        self.role() == role
    }

    /// Checks that this is `ROLE:NAME`, as sending a command would.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.check().map(drop)
    }

    /// The check on a field that must name an agent.
    pub(crate) fn agent(&self) -> Result<(), Invalid> {
        if self.is(Role::Agent) { Ok(()) } else { Err(Invalid::new("must name an agent, as agent:NAME")) }
    }

    fn parts(&self) -> Option<(Role, &str)> {
        let text: &str = self;
        Role::ALL.iter().find_map(|role| Some((*role, text.strip_prefix(role.word())?.strip_prefix(':')?)))
    }
}

impl Field for Actor {
    fn check(&self) -> Result<usize, Invalid> {
        match self.parts() {
            Some((_, name)) => check_id(name),
            None => Err(Invalid::new("must be owner:NAME, host:NAME, agent:NAME, auditor:NAME or reader:NAME")),
        }
    }
}

impl crate::state::RowKey for Actor {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.as_str().write(bytes);
    }
}
