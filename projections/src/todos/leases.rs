//! Leases with fencing. Each new lease has a higher epoch, so a holder that slept through its own can write nothing.

use crate::internal::*;

const LEASE_TTL: Span = Span::minutes(45);

/// Whether agents need a lease to work on a Todo.
#[stored]
pub enum LeaseMode {
    /// A lease keeps others out, and none is needed.
    Soft,
    /// An agent must hold the lease.
    Hard,
}

impl Todo {
    pub(crate) fn ensure_assignee(&self, actor: &Actor) -> Ruling {
        let is_barred =
            self.terms.excluded.contains(actor) || self.terms.assignee.as_ref().is_some_and(|it| it != actor);
        refuse_if!(is_barred && actor.is(Agent), Refusal::NotAssignee { todo: self.id.clone() });
        Ok(())
    }
}

impl Cx<'_> {
    /// The holder and deadline of the Todo's lease, while it lasts.
    pub(crate) fn live_lease<'t>(&self, todo: &'t Todo) -> Option<&'t (Actor, Time)> {
        todo.lease.as_ref().filter(|(_, deadline)| !self.reached(*deadline) && !self.todo_status(todo).is_closed())
    }

    pub(crate) fn ensure_not_leased(&self, todo: &Todo, unless_by: Option<&Actor>) -> Ruling {
        refuse_if!(
            let Some((holder, until)) = self.live_lease(todo).filter(|(holder, _)| Some(holder) != unless_by),
            Refusal::Leased { todo: todo.id.clone(), holder: holder.clone(), until: *until }
        );
        Ok(())
    }

    fn ensure_epoch(&self, todo: &Todo, epoch: u64) -> Ruling {
        refuse_if!(
            epoch != todo.epoch || self.live_lease(todo).is_none(),
            Refusal::StaleLease { todo: todo.id.clone() }
        );
        Ok(())
    }

    /// Whether `actor`, showing `epoch`, may touch the Todo.
    pub(crate) fn ensure_lease(&self, todo: &Todo, actor: &Actor, epoch: Option<u64>, mode: LeaseMode) -> Ruling {
        epoch.iter().try_for_each(|epoch| self.ensure_epoch(todo, *epoch))?;
        self.ensure_not_leased(todo, Some(actor))?;
        let needs_one = self.live_lease(todo).is_some() || (mode == LeaseMode::Hard && actor.is(Agent));
        refuse_if!(needs_one && epoch.is_none(), Refusal::LeaseRequired { todo: todo.id.clone() });
        Ok(())
    }
}

impl<'a> Decision<'a> {
    fn leased_todo(&self, goal: &GoalId, todo: &TodoId) -> Ruling<Found<'a, Todo>> {
        let goal = self.goal(goal)?;
        let todo = self.todo(&goal, todo)?;
        self.ensure_open(&goal)?;
        Ok(todo)
    }

    fn grant(&mut self, todo: &Todo, holder: &Actor, epoch: u64, deadline: Time) -> LeaseTerm {
        self.emit(LeaseGranted {
            goal: todo.goal.clone(),
            todo: todo.id.clone(),
            holder: holder.clone(),
            epoch,
            deadline,
        });
        LeaseTerm { todo: todo.id.clone(), epoch, deadline }
    }

    /// The epoch under which a picked Turn works, with a new lease for an agent that lacks one.
    pub(crate) fn lease_for_pick(
        &mut self,
        goal: &Goal,
        todo: &TodoId,
        actor: &Actor,
        until: Time,
    ) -> Ruling<Option<u64>> {
        let todo = self.todo(goal, todo)?;
        Ok(match self.live_lease(&todo) {
            Some(_) => Some(todo.epoch),
            None => actor.is(Agent).then(|| self.grant(&todo, actor, todo.epoch + 1, until).epoch),
        })
    }
}

/// A lease that the sender holds.
#[stored]
pub struct LeaseTerm {
    pub todo: TodoId,
    /// What the holder shows in each command on the Todo.
    pub epoch: u64,
    /// When the lease ends by itself.
    pub deadline: Time,
}

/// Takes the lease on a Todo, which keeps everyone else from changing it or working on it.
#[input]
pub struct LeaseAcquire {
    pub goal: GoalId,
    pub todo: TodoId,
    /// How long it lasts, up to 24h. 45m unless given.
    #[check(ttl)]
    pub ttl: Option<Span>,
}

impl Rule for LeaseAcquire {
    const ROLES: &[Role] = &[Agent];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<LeaseTerm> {
        let todo = cx.leased_todo(&self.goal, &self.todo)?;
        refuse_if!(todo.class.is_owners(), todo.wrong_class());
        cx.ensure_todo_open(&todo, Some(cx.by))?;
        todo.ensure_assignee(cx.by)?;
        cx.ensure_not_leased(&todo, None)?;
        Ok(cx.grant(&todo, cx.by, todo.epoch + 1, cx.now + self.ttl.unwrap_or(LEASE_TTL)))
    }
}

/// Moves the deadline of the sender's lease. The epoch stays.
#[input]
pub struct LeaseRenew {
    pub goal: GoalId,
    pub todo: TodoId,
    /// The lease's epoch.
    pub epoch: u64,
    /// How long from now it lasts, up to 24h. 45m unless given.
    #[check(ttl)]
    pub ttl: Option<Span>,
}

impl Rule for LeaseRenew {
    const ROLES: &[Role] = &[Agent];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<LeaseTerm> {
        let todo = cx.leased_todo(&self.goal, &self.todo)?;
        todo.ensure_assignee(cx.by)?;
        cx.ensure_lease(&todo, cx.by, Some(self.epoch), LeaseMode::Soft)?;
        Ok(cx.grant(&todo, cx.by, self.epoch, cx.now + self.ttl.unwrap_or(LEASE_TTL)))
    }
}

/// Ends a lease. A host or owner may end anyone's.
#[input]
pub struct LeaseRelease {
    pub goal: GoalId,
    pub todo: TodoId,
    /// The lease's epoch, which an agent must give.
    pub epoch: Option<u64>,
}

impl Rule for LeaseRelease {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        let todo = cx.leased_todo(&self.goal, &self.todo)?;
        cx.ensure_epoch(&todo, self.epoch.unwrap_or(todo.epoch))?;
        if cx.by.is(Agent) {
            cx.ensure_lease(&todo, cx.by, self.epoch, LeaseMode::Soft)?;
        }
        cx.emit(LeaseReleased { goal: self.goal.clone(), todo: self.todo.clone() });
        Ok(Done {})
    }
}

/// A lease was taken, or renewed with the same epoch.
#[stored]
pub struct LeaseGranted {
    pub goal: GoalId,
    pub todo: TodoId,
    /// Who holds it.
    pub holder: Actor,
    /// Its epoch.
    pub epoch: u64,
    /// When it ends by itself.
    pub deadline: Time,
}

impl Apply for LeaseGranted {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let todo = fold.todo(&self.goal, &self.todo)?;
        (todo.epoch, todo.lease) = (self.epoch, Some((self.holder.clone(), self.deadline)));
        Ok(())
    }
}

/// A lease was ended before its deadline.
#[stored]
pub struct LeaseReleased {
    pub goal: GoalId,
    pub todo: TodoId,
}

impl Apply for LeaseReleased {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        fold.todo(&self.goal, &self.todo)?.lease = None;
        Ok(())
    }
}
