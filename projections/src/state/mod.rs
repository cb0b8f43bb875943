//! Everything that the ledger knows, as small rows in tables.
//!
//! # The fold
//!
//! The journal is the truth, and the state is what follows from it. A rule reads the state through a `Cx` and changes
//! nothing: it only emits events. [`State::fold`] then applies the record, and each event's [`Apply`] edits rows in
//! place through a [`Fold`]. Nothing else writes to the state, so writing, opening, `as_of` and replay cannot disagree.
//!
//! ```text
//! command ──rule reads──▶ events ──▶ record ──fold──▶ state ──evict──▶ backing store
//!               ▲                                       │                    │
//!               └───────────────────────────────────────┴────────────────────┘
//! ```
//!
//! An `Apply` judges nothing, and uses only its event and the state. That is why a release whose rules have changed
//! still opens every old journal.
//!
//! State lives in two kinds of container. A [`Table`] holds rows by key, and never deletes one. An [`Index`] is an
//! ordered map over work in progress, such as the timers. An `Apply` that changes a row keeps its indexes in step.
//!
//! # Marks
//!
//! Some folds must be taken back: a preview's, and those of the records that fall due before a view or a repeated
//! command, which write nothing. After [`State::mark`] each container saves what it is about to overwrite.
//! [`State::roll_back`] puts that back, and [`State::keep_changes`] forgets it. Marks do not nest, and none outlives
//! the `execute` or `answer` that set it. An ordinary command sets no mark, and so copies nothing.
//!
//! # Eviction
//!
//! No row grows with history, and a row says whether it [is live](Row::is_live). Between records the ledger calls
//! [`State::evict`], which hands over the bytes of rows that are not live and forgets them. So memory follows the work
//! in progress, and a command costs the same on an old ledger as on a new one. Indexes are never evicted.
//!
//! A lookup that misses in memory asks the [`BackingStore`]. Reading such a row decodes a copy and leaves the state
//! alone. Editing it brings it back into memory, where it hides the stored copy until it is evicted again. No rule can
//! tell where a row was, and the scenarios are run with everything evicted to check that.

mod backing;
mod fold;
mod table;

use turnledger_macros::row;

pub use backing::{BackingStore, Fault, RawRow, Rows};
pub(crate) use fold::{Apply, Fold, Folded, dangling};
use table::Container;
pub use table::Evicted;
pub(crate) use table::{Found, Index, Row, RowKey, Table};

use crate::audits::{Claim, FailedAttempt};
use crate::budgets::{Account, Budget, DeparturePage, LimitChange, PeriodSums, RankNode};
use crate::clock::Corrections;
use crate::codec;
use crate::contracts::{JudgmentRow, Proposal};
use crate::engine::{KeyUse, Timer, TimerKind};
use crate::goals::{Goal, History};
use crate::kit::*;
use crate::policy::PolicySet;
use crate::record::LedgerCreated;
use crate::runs::{Act, Run, Workspace};
use crate::todos::{Lane, Obligation, Signalled, Todo};
use crate::turns::{Books, Turn};
use crate::waits::{Heartbeat, Worker};

/// Changes whenever the encoding of a row does, so that older snapshots and evicted rows are rebuilt.
pub const STATE_VERSION: u32 = 20;

/// What there is one of.
#[row]
#[derive(Default)]
pub(crate) struct Header {
    pub(crate) seq: Seq,
    pub(crate) time: Time,
    pub(crate) corrections: Corrections,
    /// Whether the latest record set the time back, so that the fold must run again.
    pub(crate) is_stale: bool,
    pub(crate) rules: u32,
    pub(crate) origin: Option<LedgerCreated>,
    pub(crate) policy: PolicySet,
    /// How many Turns were ever admitted.
    pub(crate) turns: u64,
    pub(crate) books: Books,
    /// The latest record whose text cannot be erased, or 0.
    pub(crate) last_of_format_1: Seq,
    /// Whether some signal's name is erased.
    pub(crate) has_erased_signal: bool,
    /// Whether any budget has `each`.
    pub(crate) has_accounts: bool,
    /// How many pages of departures were ever made.
    pub(crate) departure_pages: u64,
}

/// The table that holds a kind of row.
pub(crate) trait Stored: Row {
    fn table(state: &State) -> &Table<Self>;
    fn table_mut(state: &mut State) -> &mut Table<Self>;
}

macro_rules! state {
    (
        tables { $($tag:literal $table:ident: $row:ty,)* }
        indexes { $($(#[$doc:meta])* $index:ident: $key:ty => $value:ty,)* }
    ) => {
        /// The state after some record.
        pub struct State {
            pub(crate) header: Header,
            /// The last record that the journal had when this state's fold began. Every erasure up to there had been
            /// carried out, and the state may hold what any later one takes. It is no part of what the records say.
            pub began_after: Seq,
            marked: Option<Header>,
            $(pub(crate) $table: Table<$row>,)*
            $($(#[$doc])* pub(crate) $index: Index<$key, $value>,)*
        }

        impl Default for State {
            fn default() -> Self {
                Self { header: Header::default(), began_after: 0, marked: None, $($table: Table::new($tag),)* $($index: Index::new(),)* }
            }
        }

        impl State {
            /// Hands `take` the key and value of each of those rows, and forgets them. From then on the state must be
            /// used with a backing store that has them.
            pub fn evict(&mut self, which: Evicted, take: &mut dyn FnMut(&[u8], &[u8])) {
                $(self.$table.evict(which, take);)*
            }

            fn containers(&self) -> impl Iterator<Item = &dyn Container> {
                [$(&self.$table as &dyn Container,)* $(&self.$index,)*].into_iter()
            }

            fn containers_mut(&mut self) -> impl Iterator<Item = &mut dyn Container> {
                [$(&mut self.$table as &mut dyn Container,)* $(&mut self.$index,)*].into_iter()
            }
        }

        $(impl Stored for $row {
            fn table(state: &State) -> &Table<Self> {
                &state.$table
            }

            fn table_mut(state: &mut State) -> &mut Table<Self> {
                &mut state.$table
            }
        })*
    };
}

state! {
    tables {
        1 keys: KeyUse,
        2 budgets: Budget,
        3 goals: Goal,
        4 histories: History,
        5 turns: Turn,
        6 todos: Todo,
        7 signals: Signalled,
        8 obligations: Obligation,
        9 hosts: Heartbeat,
        10 workers: Worker,
        11 proposals: Proposal,
        12 judgments: JudgmentRow,
        13 claims: Claim,
        14 failed_attempts: FailedAttempt,
        15 runs: Run,
        16 acts: Act,
        17 workspaces: Workspace,
        18 accounts: Account,
        19 departures: DeparturePage,
        20 periods: PeriodSums,
        21 limits: LimitChange,
        22 ranks: RankNode,
    }
    indexes {
        /// When the ledger's own records fall due, in the order in which it writes them.
        timers: (Time, TimerKind, Seq) => Timer,
        /// The budgets that bind every Goal, by when they were created.
        common_budgets: Seq => BudgetId,
        /// Unsettled calls, by their Goal's `seq`, their latest sign of life and their own `seq`.
        open_calls: (Seq, Time, Seq) => (),
        /// Goals that are not closed or have a Turn to settle, by when they were opened.
        live_goals: Seq => GoalId,
        /// The Goals of each queue that are not closed, by when they joined it.
        queues: (QueueId, Seq) => GoalId,
        /// Open and deferred Todos, by their Goal's `seq`, their lane, their priority and when they were added.
        backlog: (Seq, Lane, u32, Seq) => TodoId,
        /// The Todos that wait for another, by that one's `seq` and their own.
        dependents: (Seq, Seq) => TodoId,
        /// Open monitors that will expire.
        expiries: (Time, Seq) => (GoalId, TodoId),
    }
}

impl State {
    /// The `seq` of the latest record, or 0 before the first.
    pub fn seq(&self) -> Seq {
        self.header.seq
    }

    /// The time of the latest record.
    pub fn time(&self) -> Time {
        self.header.time
    }

    /// The version of the rules that the latest record names. While a record is folded, that is its own.
    pub fn rules(&self) -> u32 {
        self.header.rules
    }

    /// What the first record said.
    pub fn origin(&self) -> Option<&LedgerCreated> {
        self.header.origin.as_ref()
    }

    /// All that is in memory, as bytes.
    pub fn snapshot(&self) -> Vec<u8> {
        let mut bytes = codec::encode(&(&self.header, self.began_after));
        for container in self.containers() {
            container.save(&mut bytes);
        }
        bytes
    }

    /// The state that gave a [snapshot](State::snapshot).
    pub fn from_snapshot(mut bytes: &[u8]) -> Result<Self, Fault> {
        let (header, began_after) = codec::decode_next(&mut bytes)?;
        let mut state = Self { header, began_after, ..Self::default() };
        for container in state.containers_mut() {
            container.restore(&mut bytes)?;
        }
        // Nothing may be left over.
        codec::decode::<()>(bytes)?;
        Ok(state)
    }

    /// The whole state, from memory and backing store together, in the order of its keys. Two states are equal if these are,
    /// whatever each has evicted.
    pub fn dump<'a>(&self, backing: &'a dyn BackingStore) -> Rows<'a> {
        let mut hot = vec![(vec![0], codec::encode(&self.header))];
        for (container, tag) in self.containers().zip(1..) {
            container.dump(tag, &mut hot);
        }
        let mut hot = hot.into_iter().peekable();
        let mut cold = backing.rows(&[], Time::MIN).peekable();
        Box::new(std::iter::from_fn(move || {
            let Some((key, _)) = hot.peek() else { return cold.next() };
            // A row in memory hides its stored copy. Then the smaller key goes first, and a fault before either.
            cold.next_if(|row| row.as_ref().is_ok_and(|(cold_key, _)| cold_key == key));
            cold.next_if(|row| row.as_ref().map_or(true, |(cold_key, _)| cold_key < key)).or_else(|| hot.next().map(Ok))
        }))
    }

    /// Starts to remember changes, unless it does already, so that [`State::roll_back`] can take them back.
    pub(crate) fn mark(&mut self) {
        if self.marked.is_none() {
            self.marked = Some(self.header.clone());
            for container in self.containers_mut() {
                container.mark();
            }
        }
    }

    /// Ends the mark, if there is one, and keeps what changed under it.
    pub(crate) fn keep_changes(&mut self) {
        if self.marked.take().is_some() {
            for container in self.containers_mut() {
                container.keep_changes();
            }
        }
    }

    /// Ends the mark, if there is one, and takes back what changed under it.
    pub(crate) fn roll_back(&mut self) {
        if let Some(header) = self.marked.take() {
            self.header = header;
            for container in self.containers_mut() {
                container.roll_back();
            }
        }
    }
}
