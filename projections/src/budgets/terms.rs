//! What a budget is: its terms, as the record that set them holds them.

use std::fmt;
use std::str::FromStr;

use super::calendar::{Cycle, Period};
use crate::kit::*;

const USUAL_WARNING: u32 = 80;

/// A budget was created or changed. These are all its terms from now on.
#[stored]
pub struct BudgetDefined {
    pub budget: BudgetId,
    /// What it counts.
    pub unit: Unit,
    /// The most that may be spent and reserved, by each account if it has `each`.
    pub limit: u64,
    /// How long each debit counts.
    pub window: Option<Span>,
    /// The period at whose end debits stop counting.
    pub resets: Option<Period>,
    /// Where that period begins.
    pub utc_offset: Option<UtcOffset>,
    /// The time zone in which that period begins.
    #[tag(1)]
    pub zone: Option<Zone>,
    /// That zone's rules when the budget was created, as a TZif file in hexadecimal.
    #[tag(2)]
    pub zone_rules: Option<ZoneRules>,
    /// A local time at which a period begins.
    #[tag(3)]
    pub starts: Option<LocalTime>,
    /// What it keeps an account for.
    #[tag(4)]
    pub each: Vec<Dimension>,
    /// The labels that a Turn must have to be bound by it.
    #[tag(5)]
    pub only: Labels,
    /// The percentage at which it warns, if one was set.
    #[tag(6)]
    pub warn_at: Option<u32>,
    /// Whether it binds every admission.
    pub all_goals: bool,
}

impl BudgetDefined {
    /// The clock by which its days go: that of its zone or offset, or else of UTC.
    pub fn clock(&self) -> WallClock {
        match &self.zone_rules {
            Some(rules) => rules.clock(),
            None => self.utc_offset.map_or(WallClock::UTC, WallClock::from),
        }
    }

    pub(super) fn has_accounts(&self) -> bool {
        !self.each.is_empty()
    }

    pub(super) fn warning_percentage(&self) -> u32 {
        self.warn_at.unwrap_or(USUAL_WARNING)
    }

    /// Its periods, or those of an account that has its `own` start.
    pub(super) fn cycle(&self, own: Option<LocalTime>) -> Option<Cycle> {
        self.resets.map(|period| Cycle::new(period, own.or(self.starts)))
    }

    pub(super) fn matches(&self, labels: &Labels) -> bool {
        self.only.iter().all(|(name, value)| labels.get(name) == Some(value))
    }
}

/// What a budget keeps an account for.
#[frozen]
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Dimension {
    /// Each Goal.
    Goal,
    /// Each actor.
    Agent,
    /// Each Turn, with its calls.
    Turn,
    /// Each value of a label.
    Label(LabelName),
}

impl Dimension {
    /// Each value of this label.
    pub fn label(name: impl Into<LabelName>) -> Self {
        Self::Label(name.into())
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Goal => f.write_str("goal"),
            Self::Agent => f.write_str("agent"),
            Self::Turn => f.write_str("turn"),
            Self::Label(name) => write!(f, "label:{name}"),
        }
    }
}

impl FromStr for Dimension {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        match (text, text.strip_prefix("label:")) {
            ("goal", _) => Ok(Self::Goal),
            ("agent", _) => Ok(Self::Agent),
            ("turn", _) => Ok(Self::Turn),
            (_, Some(name)) => Ok(Self::label(name)),
            _ => Err(Invalid::new("must be goal, agent, turn or label:NAME")),
        }
    }
}

json_as_text!(Dimension, { "type": "string", "pattern": "^(goal|agent|turn|label:.+)$" });

impl Field for Dimension {
    fn check(&self) -> Result<usize, Invalid> {
        if let Self::Label(name) = self { name.check() } else { Ok(0) }
    }
}
