//! Which of a budget's accounts is meant.

use smol_str::{SmolStr, SmolStrBuilder};

use super::terms::{BudgetDefined, Dimension};
use crate::goals::Goal;
use crate::kit::*;
use crate::state::RowKey;
use crate::turns::Turn;

/// That of `GOAL/TURN`.
const MAX_VALUE_CHARS: usize = 257;

string_type! {
    /// One of the values that name an account: a Goal's id, an actor, `GOAL/TURN` or a label's value.
    AccountValue
}

impl Field for AccountValue {
    fn check(&self) -> Result<usize, Invalid> {
        not_blank(self)?;
        if self.chars().count() > MAX_VALUE_CHARS {
            return Err(Invalid::new(format_args!("must have at most {MAX_VALUE_CHARS} characters")));
        }
        Ok(self.len())
    }

    /// As a label's value is, so that the two still match.
    fn scrub(&mut self) -> bool {
        let mut value = LabelValue(self.0.clone());
        let changed = value.scrub();
        self.0 = value.0;
        changed
    }
}

/// An account's values as one string, which sorts as their list does and is mostly short enough to need no allocation.
///
/// Each value ends in a NUL. After the last comes the id of a Turn's Goal if that has a `/`, since `GOAL/TURN` could
/// then be read in two ways. A budget without `each` has the empty key.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AccountKey(SmolStr);

const ESCAPE: char = '\u{1}';
const ESCAPED_ESCAPE: &str = "\u{1}\u{2}";
const ESCAPED_NUL: &str = "\u{1}\u{1}";

impl AccountKey {
    pub(crate) const WHOLE: Self = Self(SmolStr::new_inline(""));

    pub(super) fn of(values: &[AccountValue], turn_goal: Option<&GoalId>) -> Self {
        let mut key = SmolStrBuilder::new();
        for value in values {
            push_value(&mut key, value);
        }
        key.push_str(turn_goal.map_or("", GoalId::as_str));
        Self(key.finish())
    }

    /// Its `of`. A budget without `each` has none.
    pub(crate) fn values(&self) -> Option<Vec<AccountValue>> {
        let (values, _) = self.0.rsplit_once('\0')?;
        Some(values.split('\0').map(unescape).collect())
    }

    pub(super) fn turn_goal(&self) -> Option<GoalId> {
        self.0.rsplit_once('\0').filter(|(_, goal)| !goal.is_empty()).map(|(_, goal)| goal.into())
    }
}

fn push_value(key: &mut SmolStrBuilder, value: &str) {
    if value.bytes().any(|byte| byte <= 1) {
        key.push_str(&value.replace(ESCAPE, ESCAPED_ESCAPE).replace('\0', ESCAPED_NUL));
    } else {
        key.push_str(value);
    }
    key.push('\0');
}

fn unescape(value: &str) -> AccountValue {
    value.replace(ESCAPED_NUL, "\0").replace(ESCAPED_ESCAPE, "\u{1}").into()
}

string_type!(@encoding AccountKey, crate::codec::encode_string, crate::codec::decode_string);

impl RowKey for AccountKey {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.0.as_str().write(bytes);
    }
}

/// What the keys of accounts with the same first values begin with.
pub(super) struct KeyStart(SmolStr);

impl KeyStart {
    pub(super) fn of<'a>(values: impl Iterator<Item = &'a AccountValue>) -> Self {
        let mut start = SmolStrBuilder::new();
        for value in values {
            push_value(&mut start, value);
        }
        Self(start.finish())
    }
}

impl RowKey for KeyStart {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(self.0.as_bytes());
    }
}

/// Whose work would be charged. A view may not know the actor or the Turn.
#[derive(Clone, Copy)]
pub(crate) struct Spender<'a> {
    pub(crate) actor: Option<&'a Actor>,
    /// For a call, the Turn that it is within.
    pub(crate) turn: Option<&'a TurnId>,
    pub(crate) labels: &'a Labels,
}

impl Spender<'_> {
    /// Nobody in particular.
    pub(crate) const ANYONE: Spender<'static> = {
        static NO_LABELS: Labels = Labels::new();
        Spender { actor: None, turn: None, labels: &NO_LABELS }
    };
}

impl BudgetDefined {
    /// The account that is charged, or the first part of `each` that cannot be told.
    pub(crate) fn account_for(&self, goal: &GoalId, spender: &Spender<'_>) -> Result<AccountKey, &Dimension> {
        if !self.has_accounts() {
            return Ok(AccountKey::WHOLE);
        }
        let mut key = SmolStrBuilder::new();
        for dimension in &self.each {
            let value = match dimension {
                Dimension::Goal => goal.as_str(),
                Dimension::Agent => spender.actor.ok_or(dimension)?,
                Dimension::Label(name) => spender.labels.get(name).ok_or(dimension)?,
                Dimension::Turn => {
                    key.push_str(goal);
                    key.push('/');
                    spender.turn.ok_or(dimension)?
                }
            };
            push_value(&mut key, value);
        }
        if goal.contains('/') && self.each.contains(&Dimension::Turn) {
            key.push_str(goal);
        }
        Ok(AccountKey(key.finish()))
    }

    /// The account that a command or view names with `of`, which must fit `each`.
    pub(crate) fn account_named(&self, cx: &Cx<'_>, of: Option<&[AccountValue]>) -> Ruling<AccountKey> {
        let of = of.unwrap_or_default();
        refuse_if!(
            of.len() != self.each.len(),
            Refusal::AccountMisfit { budget: self.budget.clone(), each: self.each.clone() }
        );
        let turn = self.each.iter().zip(of).find(|(dimension, _)| **dimension == Dimension::Turn);
        let goal = turn.map(|(_, value)| goal_of_turn(cx, value)).transpose()?.flatten();
        Ok(AccountKey::of(of, goal.filter(|goal| goal.contains('/')).as_ref()))
    }
}

/// The Goal in `GOAL/TURN`: the shortest that has such a Turn, or else that exists.
fn goal_of_turn(cx: &Cx<'_>, value: &str) -> Result<Option<GoalId>, Fault> {
    let mut existing = None;
    for (slash, _) in value.match_indices('/') {
        let goal = GoalId::from(&value[..slash]);
        if cx.find::<Turn>(&(goal.clone(), value[slash + 1..].into()))?.is_some() {
            return Ok(Some(goal));
        }
        if existing.is_none() && cx.find::<Goal>(&goal)?.is_some() {
            existing = Some(goal);
        }
    }
    Ok(existing)
}

#[cfg(test)]
mod tests {
    use super::{AccountKey, AccountValue};

    #[test]
    fn keys_give_their_values_back_and_sort_as_those_do() {
        let values = ["a", "a\0", "a\0b", "a\u{1}", "a\u{1}\0", "a\u{1}\u{1}", "a\u{1}\u{2}", "ab", "\0\u{2}"];
        let pairs = values.iter().flat_map(|first| values.map(|second| vec![(*first).into(), second.into()]));
        let mut pairs: Vec<Vec<AccountValue>> = pairs.collect();
        pairs.sort();
        let keys: Vec<_> = pairs.iter().map(|pair| AccountKey::of(pair, None)).collect();
        assert!(keys.is_sorted_by(|a, b| a < b));
        assert_eq!(keys.iter().filter_map(AccountKey::values).collect::<Vec<_>>(), pairs);
    }
}
