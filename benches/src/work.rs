//! The two mixes of work, as steps that name no ledger.

/// How many budgets there are. Each has a Goal of the same name.
pub const GOALS: u64 = 1000;
/// The limit of each budget, which is never reached.
pub const LIMIT: u64 = 1 << 50;
/// The tokens that each Turn reserves.
pub const RESERVED: u64 = 8000;
/// The tokens that each Turn uses.
pub const USED: u64 = 5200;

pub(crate) const TEXT: &str = "Keep the build green";

#[derive(Debug, Clone, Copy, PartialEq, bincode::Encode)]
pub(crate) enum Action {
    Admit,
    Settle,
    Open,
    AddTodo,
    AdmitOnTodo,
    CompleteTodo,
    Hold,
    Resume,
    Claim,
    StartAudit,
    Approve,
}

/// One command of the work.
#[derive(Debug, Clone, bincode::Encode)]
pub struct Operation {
    pub(crate) action: Action,
    pub(crate) by: String,
    pub(crate) goal: String,
    pub(crate) budget: String,
    /// The id of the Turn, Todo or claim.
    pub(crate) item: String,
    pub(crate) key: Option<String>,
}

impl Operation {
    /// That step of a caller's share of the first mix. Operation `2n` admits a Turn, and step `2n + 1` settles it.
    pub fn new(caller: u64, number: u64) -> Self {
        let id = scattered(caller, number / 2);
        let action = if number.is_multiple_of(2) { Action::Admit } else { Action::Settle };
        let goal = budget_of(id);
        let item = format!("{id:016x}");
        Self { action, by: format!("agent:{caller}"), budget: goal.clone(), goal, item, key: None }
    }

    /// That step of a caller's share of the second mix: the lives of Goals, each with three Todos, a pause and an audit.
    /// Every command has a key.
    pub fn supervised(caller: u64, number: u64) -> Self {
        use Action::*;
        const TODO: [Action; 4] = [AddTodo, AdmitOnTodo, Settle, CompleteTodo];
        const ENDING: [Action; 5] = [Hold, Resume, Claim, StartAudit, Approve];
        let id = scattered(caller, number / 18);
        let place = number as usize % 18;
        let (action, item) = match place {
            0 => (Open, String::new()),
            1..=12 => (TODO[(place - 1) % 4], format!("part-{}", (place - 1) / 4)),
            _ => (ENDING[place - 13], "done".into()),
        };
        let role = match action {
            Open | Hold | Resume => "owner",
            StartAudit | Approve => "auditor",
            _ => "agent",
        };
        let by = format!("{role}:{role}-{caller}");
        let key = Some(format!("{:016x}", scattered(caller, number)));
        Self { action, by, goal: format!("{id:016x}"), budget: budget_of(id), item, key }
    }

    /// The tokens that it debits.
    pub fn debit(&self) -> u64 {
        if self.action == Action::Settle { USED } else { 0 }
    }
}

/// Ids and Goals come in no order, as they do from a real orchestrator.
fn scattered(caller: u64, number: u64) -> u64 {
    ((caller << 40) | number).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn budget_of(id: u64) -> String {
    format!("goal-{}", (id >> 20) % GOALS)
}

/// The names of the budgets, and of the Goals of the first mix.
pub(crate) fn goals() -> impl Iterator<Item = String> {
    (0..GOALS).map(|number| format!("goal-{number}"))
}
