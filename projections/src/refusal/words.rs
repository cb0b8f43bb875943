//! A refusal as people are told it.

use super::Refusal;
use crate::values::Text;
use crate::wording::{Sentence, amount, is_money, listed, say, spoken};

impl Refusal {
    /// Its [`message`](Self::message), with money in dollars and no codes. Exports hold the message, so that never changes.
    pub fn in_words(&self) -> Sentence {
        match self {
            Self::BudgetExhausted { budget, unit, wanted, available, of: Some(of), .. } => {
                let (available, wanted) = (amount(*available, unit), amount(*wanted, unit));
                say!(
                    "Budget {} has {} available for {}, and this needs {}.",
                    budget,
                    available,
                    listed(of, ", "),
                    wanted
                )
            }
            Self::BudgetExhausted { budget, unit, wanted, available, .. }
            | Self::RunBudgetExhausted { budget, unit, wanted, available, .. }
                if is_money(unit) =>
            {
                let whose = if matches!(self, Self::BudgetExhausted { .. }) { "Budget" } else { "The Run's budget" };
                let available = amount(*available, unit);
                say!("{} {} has {} available, and this needs {}.", whose, budget, available, amount(*wanted, unit))
            }
            Self::RunStopped { run, reason } => say!("Run {} has stopped: {}.", run, spoken(reason)),
            _ => say!("{}", Text::from(self.message())),
        }
    }
}
