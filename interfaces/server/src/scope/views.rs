//! Which views a narrow scope may ask, and what it sees in them. All of this blocks.

use std::collections::BTreeMap;

use turnledger::prelude::*;

use super::reach::{Scope, out_of_scope};
use super::reader::Reader;
use crate::problem::Problem;

const QUEUED: &str = "Another Goal is ahead in the queue.";
const WORKSPACE_BUSY: &str = "A Run of another Goal is going in the workspace.";
const WAIT_FOR_IT: &str = "Wait for it to end.";
const NOTE: &str = "A Run of another Goal stopped here with no verdict. Check the workspace before you act.";
const USUAL_PAGE: u32 = 100;
const LONGEST_PAGE: u32 = 10_000;
/// How many changes to other Goals an agenda looks past, in search of the next to its own.
const LOOKAHEAD: usize = 16;

impl Scope {
    /// Answers a prepared view. The inner error is for one that is outside the scope.
    pub(crate) fn answer(&self, ledger: &Ledger, query: Query) -> Result<Result<Reply, Problem>, Error> {
        let reader = Reader { scope: self, ledger, as_of: query.as_of, now: query.now };
        let answer = reader.ensure_open(&query.view).and_then(|open| match open {
            Ok(()) => reader.answer(query.view).map(Ok),
            Err(problem) => Ok(Err(problem)),
        });
        match answer {
            Ok(answer) => Ok(answer.map(|answer| Reply::View(Ok(answer)))),
            Err(Error::Refused(refusal)) => Ok(Ok(Reply::View(Err(*refusal)))),
            Err(Error::Invalid(invalid)) => Ok(Ok(Reply::Invalid(invalid))),
            Err(error) => Err(error),
        }
    }

    pub(crate) fn agenda(&self, ledger: &Ledger, view: AgendaView) -> Result<Agenda, Error> {
        if self.is_all() { ledger.view(view) } else { self.present(ledger).agenda(view) }
    }

    pub(crate) fn budgets(&self, ledger: &Ledger) -> Result<Vec<BudgetBalance>, Error> {
        if self.is_all() { Ok(ledger.view(BudgetsView::all())?.budgets) } else { self.present(ledger).balances() }
    }

    /// The agenda and the head tell of whole Goals.
    pub(crate) fn ensure_sees_goals(&self, what: &str) -> Result<(), Problem> {
        if self.has_labels() { Err(out_of_scope(what)) } else { Ok(()) }
    }

    /// The `seq` of the latest record that it may see, or of the ledger's first.
    pub(crate) fn latest(&self, ledger: &Ledger) -> Result<Seq, Error> {
        if self.is_all() {
            return Ok(ledger.head()?.seq);
        }
        let histories = self.present(ledger).of_each_goal(|goal| HistoryView::new(goal).last(1u32))?;
        Ok(histories.into_iter().flat_map(|history| history.records).max().unwrap_or(1))
    }
}

impl Reader<'_> {
    fn ensure_open(&self, view: &View) -> Result<Result<(), Problem>, Error> {
        let closed = || Ok(Err(out_of_scope(format_args!("The view {}", view.name()))));
        let goal = match view {
            View::Budgets(_) => None,
            View::Budget(BudgetView { budget, of, .. }) | View::Periods(PeriodsView { budget, of, .. }) => {
                return self.ensure_may_read(budget, of.as_deref());
            }
            View::Accounts(AccountsView { budget, labels, goals, .. }) => {
                let named = self.ensure_own(goals.iter().flatten(), labels.as_ref());
                return if named.is_ok() { self.ensure_may_list(budget) } else { Ok(named) };
            }
            View::Settlements(SettlementsView { budget, labels, goal, .. }) => {
                return match (self.ensure_own(goal, labels.as_ref()), budget) {
                    (Ok(()), Some(budget)) => self.ensure_has_part_in(budget),
                    (named, _) => Ok(named),
                };
            }
            View::Turn(view) if self.scope.has_labels() => return self.ensure_owns(view),
            _ if self.scope.has_labels() => return closed(),
            View::Card(CardView { goal, .. })
            | View::Briefing(BriefingView { goal, .. })
            | View::Resume(ResumeView { goal, .. })
            | View::Next(NextView { goal, .. })
            | View::History(HistoryView { goal, .. })
            | View::Turn(TurnView { goal, .. })
            | View::Todo(TodoView { goal, .. })
            | View::Todos(TodosView { goal, .. })
            | View::Proposal(ProposalView { goal, .. })
            | View::Judgments(JudgmentsView { goal, .. })
            | View::Claim(ClaimView { goal, .. })
            | View::Archive(ArchiveView { goal, .. })
            | View::Blockers(BlockersView { goal, .. })
            | View::Run(RunView { goal, .. }) => Some(goal),
            View::Policy(view) => view.goal.as_ref(),
            // `answer` narrows these to the scope.
            View::Agenda(_) | View::Goals(_) => None,
            _ => return closed(),
        };
        Ok(self.ensure_own(goal, None))
    }

    fn ensure_own<'a>(
        &self,
        goals: impl IntoIterator<Item = &'a GoalId>,
        labels: Option<&Labels>,
    ) -> Result<(), Problem> {
        for goal in goals {
            self.scope.ensure_has(goal)?;
        }
        self.scope.ensure_agrees(labels)
    }

    fn answer(&self, view: View) -> Result<Answer, Error> {
        let mut answer = match view {
            View::Agenda(view) => Answer::Agenda(self.agenda(view)?.into()),
            View::Briefing(view) => self.briefing(view)?,
            View::Accounts(view) => Answer::Accounts(self.accounts(view)?.into()),
            View::Budgets(view) => Answer::Budgets(self.budgets(view)?.into()),
            View::Goals(view) => Answer::Goals(self.goals(view)?.into()),
            View::Settlements(view) => Answer::Settlements(self.settlements(view)?.into()),
            view => self.ask(view)?,
        };
        match &mut answer {
            Answer::Card(card) => self.redact_card(card),
            Answer::Run(run) => self.redact_run(run),
            Answer::Next(advice) if advice.reason == Some(Code::Queued) => advice.message = Some(QUEUED.into()),
            Answer::Resume(resume) if matches!(resume.code, Some(Code::Queued | Code::WorkspaceBusy)) => {
                resume.message = Some(if resume.code == Some(Code::Queued) { QUEUED } else { WORKSPACE_BUSY }.into());
                resume.next = Some(WAIT_FOR_IT.into());
            }
            _ => {}
        }
        Ok(answer)
    }

    fn redact_card(&self, card: &mut Card) {
        let next = &mut card.next;
        if card.status == Status::Queued {
            // The step is that of the Goal ahead.
            next.text = format!("{QUEUED} {WAIT_FOR_IT}");
            next.then = None;
            next.role = None;
            next.command = None;
            next.until = None;
        }
        if let Some(run) = &mut card.run {
            if matches!(&next.command, Some(Command::RunStart(start)) if start.workspace != run.workspace) {
                next.text = format!("{WORKSPACE_BUSY} Wait for it, or start a Run elsewhere.");
            }
            self.redact_run(run);
        }
    }

    fn redact_run(&self, run: &mut RunDetail) {
        run.note.take_if(|note| self.scope.hides(note));
    }

    /// A briefing quotes its Run's note. The card is asked in the same call, so that it has the same Run.
    fn briefing(&self, view: BriefingView) -> Result<Answer, Error> {
        let request = |view: View| Request::View(Query { view, as_of: self.as_of, now: self.now });
        let requests = vec![request(CardView::new(&view.goal).into()), request(view.into())];
        let mut replies = self.ledger.apply(requests)?;
        match (replies.pop(), replies.pop()) {
            (Some(Reply::View(Ok(Answer::Briefing(mut briefing)))), Some(Reply::View(Ok(Answer::Card(card))))) => {
                if let Some(note) = card.run.and_then(|run| run.note).filter(|note| self.scope.hides(note)) {
                    briefing.text = briefing.text.replace(note.text.as_str(), NOTE);
                }
                Ok(Answer::Briefing(briefing))
            }
            (Some(Reply::View(Err(refusal))), _) => Err(refusal.into()),
            (Some(Reply::Invalid(invalid)), _) => Err(invalid.into()),
            _ => Err(Invalid::at("goal", "has a briefing and no card").into()),
        }
    }

    /// The ledger's `wake_at` may be another Goal's deadline, so this looks ahead to the first change of its own.
    fn agenda(&self, view: AgendaView) -> Result<Agenda, Error> {
        let own_at = |now| -> Result<Agenda, Error> {
            let mut agenda = Reader { now, ..*self }.ask(view.clone())?;
            for list in [&mut agenda.runnable, &mut agenda.audits, &mut agenda.measurements] {
                list.retain(|item| self.scope.has(&item.goal));
            }
            // A wrong clock names no Goal, and stops them all.
            agenda.needs_owner.retain(|item| item.goal.as_ref().is_none_or(|goal| self.scope.has(goal)));
            Ok(agenda)
        };
        let mut agenda = own_at(self.now)?;
        // The ledger's lists are cut short, perhaps before the scope's Goals.
        let cards = self.of_each_goal(|goal| CardView::new(goal))?;
        agenda.uncapped = cards.into_iter().filter(|card| card.uncapped).map(|card| card.goal).collect();
        agenda.unused_budgets.clear();
        self.narrow_warnings(&mut agenda.warnings)?;
        let policy = self.ask(PolicyView::new())?;
        let latest = agenda.now + policy.idle_recheck.max(policy.cadence_floor);
        for _ in 0..LOOKAHEAD {
            if agenda.wake_at >= latest {
                break;
            }
            let later = own_at(Some(agenda.wake_at))?;
            if !later.lists_the_same(&agenda) {
                break;
            }
            agenda.wake_at = later.wake_at.min(latest);
        }
        Ok(agenda)
    }

    /// The ledger's cursor is the `seq` of a Goal that may be another's, so this one counts the Goals given so far.
    fn goals(&self, view: GoalsView) -> Result<GoalList, Error> {
        let mut page = view.clone().limit(LONGEST_PAGE);
        page.after = None;
        let mut own = Vec::new();
        let mut list = loop {
            let mut list = self.ask(page.clone())?;
            own.extend(list.goals.drain(..).filter(|summary| self.scope.has(&summary.goal)));
            page.after = list.next_after;
            if page.after.is_none() {
                break list;
            }
        };
        let start = view.after.unwrap_or(0);
        let limit = view.limit.unwrap_or(USUAL_PAGE);
        list.next_after = Some(start.saturating_add(limit.into())).filter(|end| *end < own.len() as u64);
        list.more = list.next_after.map(|end| own.len() as u64 - end);
        list.goals = own.into_iter().skip(start as usize).take(limit as usize).collect();
        Ok(list)
    }

    /// The settlements of each of the scope's Goals, put together.
    fn settlements(&self, mut view: SettlementsView) -> Result<Settlements, Error> {
        self.scope.add_labels(&mut view.labels);
        if view.goal.is_some() || self.scope.goals().is_none() {
            return self.ask(view);
        }
        let mut parts = self.of_each_goal(|goal| view.clone().goal(goal))?;
        let Some(mut whole) = parts.pop() else {
            // None of its Goals is open yet, and no Turn was admitted before the earliest time.
            return self.ask(view.until(Time::MIN));
        };
        let mut has_more = whole.next_after.is_some();
        let mut rows = whole.rows.take();
        for part in parts {
            if let Some(rows) = &mut rows {
                rows.extend(part.rows.into_iter().flatten());
            }
            has_more |= part.next_after.is_some();
            add(&mut whole.totals, &part.totals);
            add(&mut whole.estimated, &part.estimated);
            for (group, totals) in part.groups.into_iter().flatten() {
                add(whole.groups.get_or_insert_with(BTreeMap::new).entry(group).or_default(), &totals);
            }
            whole.count += part.count;
            whole.turns.extend(part.turns);
        }
        whole.rows = rows.map(merged);
        let limit = view.limit.unwrap_or(USUAL_PAGE) as usize;
        has_more |= whole.turns.len() > limit;
        whole.turns.sort_by_key(|turn| turn.seq);
        whole.turns.truncate(limit);
        whole.next_after = whole.turns.last().map(|turn| turn.seq).filter(|_| has_more);
        Ok(whole)
    }
}

/// One row for each list of values, in order.
fn merged(mut rows: Vec<SettlementRow>) -> Vec<SettlementRow> {
    rows.sort_by(|a, b| a.values.cmp(&b.values));
    let mut merged: Vec<SettlementRow> = Vec::new();
    for row in rows {
        match merged.last_mut().filter(|last| last.values == row.values) {
            Some(last) => {
                add(&mut last.totals, &row.totals);
                add(&mut last.estimated, &row.estimated);
                last.count += row.count;
            }
            None => merged.push(row),
        }
    }
    merged
}

fn add(sum: &mut Totals, more: &Totals) {
    for (unit, amount) in more.iter() {
        let total = sum.of(unit) + amount;
        sum.insert(unit.clone(), total);
    }
}
