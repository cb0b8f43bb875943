//! LoopX's journal: for each goal, a log of admissions and an index of what came of them.
//!
//! A Turn is admitted in the rollout log. Its writeback and its spend are rows of the run index, and
//! how much a spend cost, and for which writeback, is in a record file of its own. The audit joins
//! the three, one goal at a time, and expects one spend for each paid Turn and none for anything else.

mod books;
mod event_id;
mod rows;
mod summary;
mod turns;

use std::collections::HashSet;

use self::books::Books;
use self::rows::{Event, Kind, QuotaEvent, Row};
pub use self::summary::LoopxSummary;
use self::turns::Turns;
use super::error::JournalError;
use super::lines::parse_object;
use super::observations::{Observations, Place};
use super::source::Source;
use crate::timeline::Happening;

const LOG: &str = "rollout-event-log.jsonl";
const RUNS: &str = "runs";
const INDEX: &str = "runs/index.jsonl";

/// The goals of a runtime folder or of its `goals` folder, or the folder itself if it is one goal.
pub(super) fn goal_folders(folder: &Source) -> Result<Vec<Source>, JournalError> {
    let is_goal = |folder: &Source| [LOG, INDEX].iter().any(|file| folder.path.join(file).is_file());
    if is_goal(folder) {
        return Ok(vec![folder.clone()]);
    }
    let goals = folder.join("goals");
    let mut candidates = if goals.path.is_dir() { goals.children()? } else { folder.children()? };
    candidates.retain(is_goal);
    Ok(candidates)
}

pub(super) fn audit(goals: &[Source], observations: &mut Observations) -> Result<LoopxSummary, JournalError> {
    let mut summary = LoopxSummary::default();
    for folder in goals {
        let goal = goal_id(folder)?;
        let Log { turns, spend_receipts } = read_log(&goal, &folder.join(LOG), observations)?;
        let mut books = Books::new(&goal, turns);
        read_index(folder, &mut books, observations)?;
        books.add_to(&mut summary);
        books.check_receipts(spend_receipts, &folder.join(INDEX).name, observations);
        books.check_owed(&folder.join(INDEX).name, observations);
        books.turns().check_settled(&folder.join(LOG).name, observations);
    }
    Ok(summary)
}

/// A goal's folder is named after it, even when the path given is only `.`.
fn goal_id(folder: &Source) -> Result<String, JournalError> {
    let path = folder.path.canonicalize().map_err(JournalError::reading(&folder.path))?;
    Ok(path.file_name().unwrap_or_default().to_string_lossy().into_owned())
}

/// What the rollout log says.
struct Log {
    turns: Turns,
    spend_receipts: usize,
}

fn read_log(goal: &str, log: &Source, observations: &mut Observations) -> Result<Log, JournalError> {
    if !log.path.is_file() {
        observations.cannot_decide_from(&log.name, "is missing", "which Turns were admitted");
        return Ok(Log { turns: Turns::without_log(), spend_receipts: 0 });
    }
    let mut turns = Turns::default();
    let mut spend_receipts = 0;
    log.read_lines(observations, |text, place, observations| {
        let event: Event = parse_object(text)?;
        let place = Place { at: event.time(), ..place };
        event_id::check(text, event.event_id.as_deref(), place, observations)?;
        spend_receipts += usize::from(event.is_spend_receipt());
        if let Some(id) = event.admitted_turn()
            && turns.admit(id, event.agent_id.as_deref(), event.requires_closeout(), place.line)
        {
            observations.happened(goal, place, Happening::Admitted, id);
        }
        Ok(())
    })?;
    Ok(Log { turns, spend_receipts })
}

fn read_index(folder: &Source, books: &mut Books<'_>, observations: &mut Observations) -> Result<(), JournalError> {
    let index = folder.join(INDEX);
    let runs = folder.join(RUNS);
    if !index.path.is_file() {
        observations.cannot_decide_from(&index.name, "is missing", "whether anything was written back or spent");
        return Ok(());
    }
    let mut seen = HashSet::new();
    index.read_lines(observations, |text, place, observations| {
        let row: Row = parse_object(text)?;
        if !seen.insert((row.generated_at, row.json_path.clone())) {
            return Ok(());
        }
        let place = Place { at: Some(row.generated_at), ..place };
        match row.kind() {
            Kind::Writeback => books.write_back(&row, place, observations),
            Kind::Poll => books.poll(&row, place, observations),
            Kind::Spend => books.spend(&row, QuotaEvent::load(&row, &runs, place, observations), place, observations),
            Kind::Void => books.void(QuotaEvent::load(&row, &runs, place, observations), place, observations),
            Kind::Other => {}
        }
        Ok(())
    })
}
