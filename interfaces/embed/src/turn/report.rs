//! What a body has said of its Turn so far. Each report is checked when it is made, so the writeback is always valid.

use serde_json::{Map, Value};
use turnledger::prelude::{Amounts, Command, Invalid, Order, Submission, TurnDetail, TurnWriteback, Usage};

use super::Held;
use crate::plan::prepared;

#[derive(Default)]
pub(super) struct Report {
    /// The fields other than usage. A later value replaces an earlier one.
    fields: Map<String, Value>,
    /// Those fields as a command.
    pub(super) writeback: Option<TurnWriteback>,
    /// The sum of the usage that was reported.
    usage: Amounts,
    /// Whether some usage was reported as unknown.
    is_unsure: bool,
}

impl Report {
    pub(super) fn add(&mut self, held: &Held, mut given: Map<String, Value>) -> Result<(), Invalid> {
        given.retain(|_, value| !value.is_null());
        // The ledger would take a null amount for none, and here it means that a provider did not say.
        self.is_unsure |=
            given.get("usage").and_then(Value::as_object).is_some_and(|it| it.values().any(Value::is_null));
        let mut fields = self.fields.clone();
        fields.extend(given);
        let mut whole = fields.clone();
        whole.entry("outcome").or_insert("progress".into());
        let mut order = held.order_of("turn.writeback", whole)?;
        if let Command::TurnWriteback(TurnWriteback { usage: Some(Usage::Known(added)), .. }) =
            &mut order.submission.command
        {
            let units = self.usage.iter().chain(added.iter()).map(|(unit, _)| unit);
            *added = units.map(|unit| (unit.clone(), self.usage.of(unit).saturating_add(added.of(unit)))).collect();
        }
        if let Order { submission: Submission { command: Command::TurnWriteback(mut writeback), .. }, .. } =
            prepared(order)?
        {
            match writeback.usage.take() {
                Some(Usage::Known(sum)) => self.usage = sum,
                Some(Usage::Unknown) => self.is_unsure = true,
                None => {}
            }
            fields.remove("usage");
            (self.fields, self.writeback) = (fields, Some(writeback));
        }
        Ok(())
    }

    pub(super) fn has_outcome(&self) -> bool {
        self.fields.contains_key("outcome")
    }

    pub(super) fn usage(&self, turn: &TurnDetail) -> Usage {
        turn.usage_to_charge(&self.usage, self.is_unsure)
    }
}
