//! The calls that wait. Each waits in slices, so that closing, cancelling and Ctrl-C are noticed between two.

use std::time::{Duration, Instant};

use serde_json::Value;
use turnledger::prelude::{Agenda, AgendaView};

use crate::call::Options;
use crate::failure::Result;
use crate::handle::Handle;
use crate::{Answer, Failure};

const SLICE: Duration = Duration::from_millis(100);
const LONGEST_SLICE: Duration = Duration::from_secs(2);
/// The most records in one answer.
const PAGE: usize = 256;

/// Some records from `start` on, or none if the timeout passes first.
pub(crate) fn records(handle: &Handle, options: &Options, is_interrupted: &mut dyn FnMut() -> bool) -> Result<Answer> {
    let page = in_slices(handle, options, SLICE, is_interrupted, |slice| {
        handle.with_ledger(|ledger| {
            let mut records = ledger.subscribe(options.start);
            let mut page = Vec::new();
            while page.len() < PAGE
                && let Some(entry) = records.next_within(if page.is_empty() { slice } else { Duration::ZERO })?
            {
                page.push(Answer::of_entry(entry)?);
            }
            Ok(Some(page).filter(|page| !page.is_empty()))
        })
    })?;
    Ok(Answer::List(page.unwrap_or_default()))
}

/// The agenda once it lists something other than `known` does, or as it is at the timeout.
pub(crate) fn agenda(handle: &Handle, options: &Options, is_interrupted: &mut dyn FnMut() -> bool) -> Result<Answer> {
    let mut view = AgendaView::new();
    view.agent = options.agent.clone();
    let asked = Instant::now();
    let mut latest: Agenda = handle.with_ledger(|ledger| Ok(ledger.view(view.clone())?))?;
    // Each slice works the agenda out afresh, so a large one gets longer slices.
    let slice = (asked.elapsed() * 100).clamp(SLICE, LONGEST_SLICE);
    if lists(&serde_json::to_value(&latest).map_err(Failure::internal)?) == lists(&options.known) {
        in_slices(handle, options, slice, is_interrupted, |slice| {
            let agenda = handle.with_ledger(|ledger| Ok(ledger.wait_for_agenda(&view, &latest, slice)?))?;
            let has_changed = !agenda.lists_the_same(&latest);
            latest = agenda;
            Ok(has_changed.then_some(()))
        })?;
    }
    Answer::of("agenda", &latest)
}

/// Every item of an agenda's lists, less its empty fields, which a language may have dropped.
fn lists(agenda: &Value) -> Value {
    let fields = |value: &Value| value.as_object().cloned().unwrap_or_default().into_iter();
    let item = |item: &Value| fields(item).filter(|(_, value)| !value.is_null()).collect::<Value>();
    fields(agenda)
        .filter_map(|(name, list)| Some((name, list.as_array()?.iter().map(item).collect::<Value>())))
        .collect()
}

fn in_slices<T>(
    handle: &Handle,
    options: &Options,
    slice: Duration,
    is_interrupted: &mut dyn FnMut() -> bool,
    mut attempt: impl FnMut(Duration) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let start = Instant::now();
    let timeout = options.timeout.map_or(Duration::MAX, Duration::from);
    loop {
        let found = attempt(timeout.saturating_sub(start.elapsed()).min(slice))?;
        if found.is_some() || start.elapsed() >= timeout || is_interrupted() {
            return Ok(found);
        }
        handle.ensure_open()?;
    }
}
