//! The parts from which one command is made.

use std::cell::Cell;
use std::ops::Deref;
use std::sync::LazyLock;

use turnledger::prelude::*;

use super::memory::{KnownGoal, Memory};
use crate::dice::Dice;

/// How to make one kind of command, and how often compared with the others.
pub(super) type Recipe = (u64, fn(&Draw<'_>) -> Command);

/// Sets optional fields from `Option`s, which a builder's methods do not take. A field alone takes the variable of its name.
macro_rules! with {
    (@value $field:ident) => { $field };
    (@value $field:ident $value:expr) => { $value };
    ($command:expr, $($field:ident $(= $value:expr)?),+ $(,)?) => {{
        let mut command = $command;
        $(command.$field = with!(@value $field $($value)?);)+
        command
    }};
}
pub(super) use with;

/// The agents that a generator acts as.
pub const AGENTS: [&str; 3] = ["agent:ada", "agent:ben", "agent:cy"];

/// Awkward texts are here because each must survive the store and the export unchanged, or be refused.
const TEXTS: [&str; 8] = [
    "Mend the parser",
    "The tests pass: `cargo test --workspace`",
    "The linter is quiet: `lint 'src`",
    "A text that is long enough to be stored once, however often a record holds it",
    "Quotes \" and \\ and\nlines\tand \u{1b}[31m and 日本語 and 🦀",
    "See postgres://app:not-a-real-password@db.example/app",
    "=1+1",
    "ok",
];

/// Round spans, so that deadlines often meet.
pub(super) fn span(dice: &Dice) -> Span {
    match dice.below(50) {
        0 => Span::days(dice.pick(&[1, 2, 31])),
        1..=5 => Span::hours(dice.pick(&[1, 3, 6, 24])),
        6..=35 => Span::minutes(dice.pick(&[1, 2, 5, 10, 30, 45])),
        _ => Span::from_millis(dice.pick(&[1, 999, 5_000, 90_000])),
    }
}

pub(super) struct Draw<'a> {
    dice: &'a Dice,
    pub(super) memory: &'a Memory,
    /// The Goal that the command is about.
    pub(super) known: &'a KnownGoal,
    now: Time,
    /// The actor whose Turn or lease the command names.
    entitled: Cell<Option<&'a Actor>>,
}

impl Deref for Draw<'_> {
    type Target = Dice;

    fn deref(&self) -> &Dice {
        self.dice
    }
}

impl<'a> Draw<'a> {
    pub(super) fn new(dice: &'a Dice, memory: &'a Memory, now: Time) -> Self {
        static MISSING: LazyLock<KnownGoal> = LazyLock::new(|| KnownGoal::new("missing".into(), GoalKind::Task));
        // Mostly one of the three oldest open Goals, so that commands add up to long stories.
        let choices = memory.open_goals().take(3).count();
        let open = memory.open_goals().nth(dice.below(choices as u64) as usize);
        let existing = open.filter(|_| dice.chance(92)).or_else(|| dice.any(&memory.goals));
        let known = existing.filter(|_| dice.chance(99));
        Self { dice, memory, known: known.unwrap_or(&MISSING), now, entitled: Cell::new(None) }
    }

    /// Mostly someone who may send the command.
    pub(super) fn sender(&self, command: &Command) -> Actor {
        let roles = Command::ALL.iter().find(|it| it.name == command.op()).map_or(&[][..], |it| it.roles);
        let role = match self.below(100) {
            0..4 => self.pick(Role::ALL),
            4..12 => Role::Owner,
            _ => self.any(roles).copied().unwrap_or(Role::Owner),
        };
        let expected = match self.entitled.get() {
            Some(actor) if roles.contains(&actor.role()) && self.chance(80) => Some(actor),
            _ => self.known.host.as_ref().filter(|_| role == Role::Host && self.chance(90)),
        };
        expected.cloned().unwrap_or_else(|| match role {
            Role::Owner => "owner:olga".into(),
            Role::Host => self.pick(&["host:north", "host:north", "host:south"]).into(),
            Role::Agent => self.agent(),
            Role::Auditor => self.pick(&["auditor:uma", "auditor:uma", "auditor:ada"]).into(),
            Role::Reader => "reader:rex".into(),
        })
    }

    pub(super) fn goal(&self) -> GoalId {
        self.known.id.clone()
    }

    pub(super) fn agent(&self) -> Actor {
        self.pick(&AGENTS).into()
    }

    /// Nearly always unused.
    pub(super) fn new_id<T: From<String>>(&self, prefix: &str) -> T {
        format!("{prefix}{}", if self.chance(3) { 1 } else { self.below(1 << 32) }).into()
    }

    /// Mostly the latest of those recalled, and now and then one that does not exist.
    pub(super) fn old_id<T: Clone + From<&'static str>>(&self, recalled: &[T]) -> T {
        self.recent(recalled).cloned().unwrap_or_else(|| "missing".into())
    }

    fn recent<'r, T>(&self, recalled: &'r [T]) -> Option<&'r T> {
        (if self.chance(50) { recalled.last() } else { self.any(recalled) }).filter(|_| self.chance(98))
    }

    /// Mostly an unsettled Turn that `fits`.
    pub(super) fn turn_that(&self, fits: impl Fn(&TurnAdmitted) -> bool) -> TurnId {
        let fitting: Vec<_> = self.known.unsettled.iter().filter(|turn| fits(turn)).collect();
        let turn = self.recent(&fitting).copied().filter(|_| self.chance(90));
        let turn = turn.or_else(|| self.any(if self.chance(50) { &self.known.settled } else { &self.known.unsettled }));
        self.entitled.set(turn.map(|turn| &turn.actor));
        turn.map_or_else(|| "missing".into(), |turn| turn.turn.clone())
    }

    pub(super) fn turn(&self) -> TurnId {
        self.turn_that(|_| true)
    }

    pub(super) fn settled_turn(&self) -> TurnId {
        self.recent(&self.known.settled).filter(|_| self.chance(70)).map_or_else(|| self.turn(), |it| it.turn.clone())
    }

    /// A Todo, and mostly the epoch of one of its leases, which may have ended.
    pub(super) fn todo(&self) -> (TodoId, Option<u64>) {
        let todo = self.old_id(&self.known.todos);
        let leases: Vec<_> = self.known.leases.iter().filter(|lease| lease.todo == todo).collect();
        let lease =
            self.recent(&leases).copied().filter(|lease| self.chance(if lease.deadline > self.now { 90 } else { 30 }));
        self.entitled.set(lease.map(|lease| &lease.holder));
        (todo, lease.map(|lease| lease.epoch))
    }

    pub(super) fn text<T: From<&'static str>>(&self) -> T {
        (if self.below(300) == 0 { " " } else { self.pick(&TEXTS) }).into()
    }

    /// Now and then too long for one page of the store.
    pub(super) fn texts(&self) -> Vec<Text> {
        let long = || format!("{}{}", self.roll(), " and so on".repeat(self.below(900) as usize)).into();
        (0..=self.below(2)).map(|_| if self.below(200) == 0 { long() } else { self.text() }).collect()
    }

    pub(super) fn span(&self) -> Span {
        span(self)
    }

    /// Mostly in the future.
    pub(super) fn time(&self) -> Time {
        if self.chance(5) {
            Time::from_millis(self.now.millis() - self.pick(&[0, 60_000]))
        } else {
            self.now + self.span()
        }
    }

    pub(super) fn flag(&self, percent: u64) -> Option<bool> {
        self.maybe(percent, || self.chance(85))
    }

    pub(super) fn count(&self, most: u64) -> u32 {
        1 + self.below(most) as u32
    }

    /// Mostly both metered units, each with at least `least`.
    pub(super) fn metered(&self, least: u64) -> Amounts {
        let amount = || if self.below(400) == 0 { MAX_AMOUNT } else { least + self.below(5) * 10 };
        ["tokens", "usd_micros"].into_iter().filter(|_| self.chance(96)).map(|unit| (unit.into(), amount())).collect()
    }

    pub(super) fn usage(&self) -> Usage {
        if self.chance(12) { Usage::Unknown } else { self.metered(0).into() }
    }
}
