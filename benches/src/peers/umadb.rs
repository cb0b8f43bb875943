//! The work on UmaDB's embedded core, with a 64 MB page cache and one commit for all who are waiting.
//!
//! Each event has one tag, its key or else its Turn and action, and is appended on the condition that no event has that
//! tag. Budgets are a projection in memory. It checks nothing else, which favours it.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use umadb_core::db::process_append_request;
use umadb_core::mvcc::{Mvcc, StorageOptions};
use umadb_dcb::{DcbAppendCondition, DcbEvent, DcbQuery, DcbQueryItem};

use super::Chain;
use super::grouped::{Grouped, Writer};
use crate::work::{Action, goals};
use crate::{Contender, LIMIT, Operation, RESERVED, USED};

/// A minimal ledger on UmaDB.
pub struct UmaDb(Grouped<Events>);

struct Events {
    store: Mvcc,
    chain: Chain,
    budgets: HashMap<String, Budget>,
}

#[derive(Default)]
struct Budget {
    spent: u64,
    reserved: u64,
}

impl Writer for Events {
    fn write(&mut self, steps: &[Operation]) -> Result<()> {
        let mut writer = self.store.writer()?;
        for step in steps {
            let budget = self.budgets.get_mut(&step.budget).expect("every step names a budget");
            match step.action {
                Action::Admit | Action::AdmitOnTodo => budget.reserved += RESERVED,
                Action::Settle => *budget = Budget { spent: budget.spent + USED, reserved: budget.reserved - RESERVED },
                _ => {}
            }
            ensure!(budget.spent + budget.reserved <= LIMIT, "the budget is used up");

            let event_type = format!("{:?}", step.action);
            let tag = match &step.key {
                Some(key) => format!("{}/{key}", step.by),
                None => format!("{}/{}/{event_type}", step.goal, step.item),
            };
            let data = [self.chain.push(step)?, self.chain.hash.into()].concat();
            let unused = DcbQuery::with_items([DcbQueryItem { types: Vec::new(), tags: vec![tag.clone()] }]);
            let event = DcbEvent { event_type, tags: vec![tag], data, ..DcbEvent::new() };
            process_append_request(
                vec![event],
                Some(DcbAppendCondition::new(unused)),
                None,
                &self.store,
                &mut writer,
                None,
            )?;
        }
        Ok(self.store.commit(&mut writer)?)
    }
}

impl Contender for UmaDb {
    fn create(folder: &Path) -> Result<Self> {
        let store =
            Mvcc::new(false, StorageOptions { page_cache_max_mb: 64, ..StorageOptions::default().db_path(folder) })?;
        let budgets = goals().map(|name| (name, Budget::default())).collect();
        Ok(Self(Grouped::new(Events { store, chain: Chain::default(), budgets })))
    }

    fn commit(&self, steps: Vec<Operation>) -> Result<()> {
        self.0.commit(steps)
    }

    fn spent(&self) -> Result<u128> {
        Ok(self.0.writer.lock().budgets.values().map(|budget| u128::from(budget.spent)).sum())
    }
}
