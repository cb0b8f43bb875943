//! A type for each kind of id. All have 1 to 128 characters, none of them white space or a control character.

use super::{Field, Invalid, string_type};

const MAX_ID_CHARS: usize = 128;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        string_type!($(#[$doc])* $name);

        impl Field for $name {
            fn check(&self) -> Result<usize, Invalid> {
                check_id(self)
            }
        }

        impl crate::state::RowKey for $name {
            fn write(&self, bytes: &mut Vec<u8>) {
                self.as_str().write(bytes);
            }
        }
    )*};
}

ids! {
    /// Names a Goal within its ledger.
    GoalId,
    /// Names a budget within its ledger.
    BudgetId,
    /// Names a workspace, such as a checkout, within its ledger.
    WorkspaceId,
    /// Names a queue of Goals within its ledger.
    QueueId,
    /// Names a Turn within its Goal.
    TurnId,
    /// Names a Todo within its Goal.
    TodoId,
    /// Names an obligation to replan within its Goal.
    ObligationId,
    /// Names what blocks a Turn, the same way each time.
    BlockerId,
    /// Names a background worker within its Goal.
    WorkerId,
    /// Names a proposed amendment within its Goal.
    ProposalId,
    /// Names a completion claim within its Goal.
    ClaimId,
    /// Names a Run within its Goal.
    RunId,
    /// Names an act within its Goal.
    ActId,
    /// What a budget counts: `turns`, or something metered such as `tokens` or `usd_micros`.
    Unit,
    /// An idempotency key, unique for its actor.
    Key,
    /// The name of a label, such as `customer`.
    LabelName,
    /// Something that an agent can do and a Todo may need.
    Capability,
    /// A model, as its provider names it.
    Model,
}

impl Unit {
    /// The delivery quota. Every other unit is metered.
    pub const TURNS: Unit = Unit(smol_str::SmolStr::new_inline("turns"));
    /// Millionths of a dollar, which is how money is counted.
    pub const USD_MICROS: Unit = Unit(smol_str::SmolStr::new_inline("usd_micros"));
    /// What people type for dollars.
    pub const USD: Unit = Unit(smol_str::SmolStr::new_inline("usd"));

    /// Whether the unit stands for something that a provider billed.
    #[inline]
    pub fn is_metered(&self) -> bool {
        *self != Self::TURNS
    }
}

pub(super) fn check_id(id: &str) -> Result<usize, Invalid> {
    if id.is_empty() || (id.len() > MAX_ID_CHARS && id.chars().count() > MAX_ID_CHARS) {
        return Err(Invalid::new(format_args!("must have 1 to {MAX_ID_CHARS} characters")));
    }
    if !id.bytes().all(|byte| byte.is_ascii_graphic())
        && id.chars().any(|letter| letter.is_whitespace() || letter.is_control())
    {
        return Err(Invalid::new("must have no white space or control characters"));
    }
    Ok(id.len())
}

/// The check on an id that a command creates.
pub(crate) fn fresh(id: &str) -> Result<(), Invalid> {
    if id.starts_with('_') {
        Err(Invalid::new("must not start with _, which marks the ledger's own ids"))
    } else {
        Ok(())
    }
}
