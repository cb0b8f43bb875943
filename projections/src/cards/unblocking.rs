//! The next step of a Goal that no hold, audit or wait stops: work, or whatever removes the obstacle to it.

use crate::internal::*;

impl Cx<'_> {
    pub(super) fn work_step(&self, goal: &Goal) -> Ruling<NextStep> {
        if let Some((gate, _)) = goal.work.gates.first() {
            return self.gate_step(goal, gate);
        }
        let choice = self.choose(goal, &Applicant::hopeful(None))?;
        match (choice, goal.turns.oldest()) {
            (Choice::Run(Binding::Nothing) | Choice::Claim | Choice::Stuck(_), Some(open)) => {
                self.settle_step(goal, open)
            }
            (Choice::Run(binding), _) => match self.shortfall(goal)? {
                Some(reason) => self.obstacle_step(goal, &reason, None),
                None => self.admit_step(goal, &binding),
            },
            (Choice::Claim, _) => {
                let claim = CompletionClaim::new(&goal.id, self.unused_claim_id(goal)?, "<summary>");
                Ok(NextStep::new("The work is done. Claim completion, so that it is audited.", Agent, claim))
            }
            (Choice::Stuck(stuck), _) => self.obstacle_step(goal, &stuck.reason, stuck.todo.as_ref()),
        }
    }

    fn gate_step(&self, goal: &Goal, gate: &TodoId) -> Ruling<NextStep> {
        let terms = &self.todo(goal, gate)?.terms;
        let validation = terms.validator.as_ref().map(|validator| Validation::new(validator, 0));
        let approve = TodoComplete { validation, ..TodoComplete::new(&goal.id, gate, ["Approved"]) };
        Ok(NextStep::new(format!("Approve or reject gate {gate}: {}", terms.text), Owner, approve))
    }

    fn admit_step(&self, goal: &Goal, binding: &Binding) -> Ruling<NextStep> {
        if let Some(run) = self.latest_run(goal)?
            && self.run_detail(goal, &run)?.stale
            && let Ok(Some(command)) = split(self.way_to_continue(goal))?
        {
            return Ok(NextStep::new(format!("Run {} has gone stale. Continue it.", run.id), Owner, command));
        }
        if let Some(until) = self.hosts_retry(goal, binding)? {
            return Ok(NextStep::wait("Wait. The host's own Turn was blocked, and its retry is not due.", until));
        }
        let metered = self.balances(goal)?.into_iter().filter(|budget| budget.unit.is_metered());
        let reserve: Amounts = metered.map(|budget| (budget.unit, 1)).collect();
        let mut admit = TurnAdmit { reserve: Some(reserve).filter(|it| !it.is_empty()), ..TurnAdmit::new(&goal.id) };
        let text = match binding {
            Binding::Nothing if !goal.audits.fixes.is_empty() => "Admit a Turn to make the audit's fixes.".into(),
            Binding::Nothing => "Admit a Turn.".into(),
            Binding::Obligation(id) => {
                admit.obligation = Some(id.clone());
                format!("Admit a Turn to make a new plan: {}", self.obligation(goal, id)?.reason)
            }
            Binding::Work(id) | Binding::Monitor(id) => {
                let terms = &self.todo(goal, id)?.terms;
                admit.todo = Some(id.clone());
                admit.capabilities = Some(terms.needs.clone()).filter(|needs| !needs.is_empty());
                format!("Admit a Turn for Todo {id}: {}", terms.text)
            }
        };
        Ok(NextStep::new(text, Host, admit))
    }

    /// When a host may again be admitted on this binding, if it was blocked there in a Turn of its own.
    fn hosts_retry(&self, goal: &Goal, binding: &Binding) -> Ruling<Option<Time>> {
        let todo = binding.todo().map(|todo| self.todo(goal, todo)).transpose()?;
        let retries = todo.as_ref().map_or(&goal.work.retries, |todo| &todo.retries);
        let is_host = |actor: &Actor| actor.is(Host) || goal.hosting.host.as_ref() == Some(actor);
        let of_hosts = retries.pending(self, None).filter(|retry| is_host(&retry.agent));
        Ok(of_hosts.map(|retry| retry.due_at).max().filter(|_| binding.obligation().is_none()))
    }

    fn obstacle_step(&self, goal: &Goal, reason: &Refusal, todo: Option<&TodoId>) -> Ruling<NextStep> {
        let stop = |run: &RunId, reason| RunStop::new(&goal.id, run, reason);
        let why = reason.message();
        if let Some(until) = reason.retry_at() {
            let text = match reason {
                Refusal::BudgetExhausted { budget, .. } => format!("Wait until budget {budget} has room again."),
                _ => format!("Wait. {why}"),
            };
            return Ok(NextStep::wait(text, until));
        }
        Ok(match (reason, todo, &goal.run) {
            (Refusal::BudgetExhausted { budget, wanted, .. }, ..) => self.budget_step(goal, budget, *wanted)?,
            (Refusal::RunBudgetExhausted { .. }, _, Some(run)) => NextStep::new(
                format!("Stop Run {run}, which has used up a budget."),
                Host,
                stop(run, RunStopReason::Budget),
            ),
            (Refusal::StepCapReached { run, .. }, ..) => {
                let text = format!("Stop Run {run}, which has used all its steps, so that it can be continued.");
                NextStep::new(text, Host, stop(run, RunStopReason::MaxIterations))
            }
            (Refusal::RunStopped { reason, .. }, ..) => self.run_step(goal, *reason)?,
            (_, Some(todo), _) => self.todo_step(goal, &*self.todo(goal, todo)?)?,
            _ => NextStep::wait(format!("Wait. {why}"), self.horizon()),
        })
    }

    fn budget_step(&self, goal: &Goal, id: &BudgetId, wanted: u64) -> Ruling<NextStep> {
        let BudgetBalance { unit, limit, spent, reserved, available, all_goals, .. } = self.balance(&*self.budget(id)?);
        if reserved > 0 && spent + u128::from(wanted) <= u128::from(limit) {
            let until = self.state.deadlines.first().map_or(self.now, |((deadline, ..), _)| *deadline);
            return Ok(NextStep::wait(
                format!("Wait for the Turns that have reserved the rest of budget {id}."),
                until,
            ));
        }
        if spent + reserved >= MAX_AMOUNT.into() {
            let text = format!("Budget {id} has spent more than any limit. Correct its debits, or go on without it.");
            return Ok(match all_goals {
                true => NextStep::new(text, Owner, BudgetSet::new(id, unit, limit).all_goals(false)),
                false => NextStep::new(text, Owner, GoalBudgets::new(&goal.id).remove([id])),
            });
        }
        let raised = (spent + reserved + u128::from(limit.max(wanted))).min(MAX_AMOUNT.into()) as u64;
        let lack = match available {
            0 => "is used up".into(),
            _ => format!("has {available} {unit} left, and the last Turn asked for {wanted}"),
        };
        let text = format!("Budget {id} {lack}. Raise it if the work should go on.");
        Ok(NextStep::new(text, Owner, BudgetSet::new(id, unit, raised)))
    }

    fn run_step(&self, goal: &Goal, reason: RunStopReason) -> Ruling<NextStep> {
        let run = self.latest_run(goal)?.ok_or_else(dangling::<Run>)?;
        if let Ok(Some(command)) = split(self.way_to_continue(goal))? {
            return Ok(NextStep::new(
                format!("Continue Run {}, which stopped with no verdict ({reason}).", run.id),
                Owner,
                command,
            ));
        }
        let id = self.next_run_id(goal, &run.id)?;
        Ok(match refusal_of(self.clear_the_way(goal, &run.workspace))? {
            None => {
                let text = format!("Run {} ended with a verdict ({reason}). {}", run.id, reason.advice());
                NextStep::new(text, Host, RunStart::new(&goal.id, id, &run.workspace))
            }
            Some(busy) => {
                let text = format!("{} Wait for it, or start a Run elsewhere.", busy.message());
                NextStep::new(text, Host, RunStart::new(&goal.id, id, format!("<workspace-{}>", goal.seq)))
            }
        })
    }

    fn todo_step(&self, goal: &Goal, todo: &Todo) -> Ruling<NextStep> {
        let id = &todo.id;
        if let Some((holder, until)) = self.live_lease(todo) {
            let text = format!("Let {holder} work on Todo {id}, or release its lease.");
            return Ok(NextStep::new(text, Host, LeaseRelease::new(&goal.id, id)).until(*until));
        }
        let wait = todo.wait.as_ref().ok_or_else(dangling::<Dependency>)?;
        let (reopen, awaited) = (TodoReopen::new(&goal.id, id), &wait.resume_when);
        Ok(match (self.wait_state(&goal.id, wait)?, awaited) {
            (WaitState::Satisfied, _) => NextStep::new(format!("Reopen Todo {id}, whose wait is over."), Host, reopen),
            (WaitState::Broken, _) => {
                let text = format!("Todo {id} waits for {awaited}, which can no longer happen. Reopen or cancel it.");
                NextStep::new(text, Owner, reopen)
            }
            (_, ResumeWhen::ResumeAt(time)) => NextStep::wait(format!("Wait. Todo {id} is put off until then."), *time),
            (_, ResumeWhen::PrMerged(_) | ResumeWhen::CapacityAvailable(_)) => {
                let text = format!("Todo {id} waits for {awaited}. Say so once that has happened.");
                NextStep::new(text, Host, Signal::new(awaited.to_string()))
            }
            _ => {
                NextStep::new(format!("Todo {id} waits for {awaited}. See to that, or clear the wait."), Owner, reopen)
            }
        })
    }

    fn unused_claim_id(&self, goal: &Goal) -> Result<ClaimId, Fault> {
        let mut number = goal.recent_records.last().copied().unwrap_or_default();
        while self.find::<Claim>(&(goal.id.clone(), format!("claim-{number}").into()))?.is_some() {
            number += 1;
        }
        Ok(format!("claim-{number}").into())
    }
}
