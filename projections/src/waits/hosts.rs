//! Hosts: the orchestrator that drives a Goal. A saved deadline wakes nobody unless its host is alive.

use super::state::{Until, Wait, pending_wait};
use crate::goals::{self, Goal, GoalStanding};
use crate::holds::{self, HoldKind};
use crate::kit::*;
use crate::policy;
use crate::turns::Turn;

/// A Goal's part in its host.
#[row]
#[derive(Default)]
pub(crate) struct Hosting {
    pub(crate) host: Option<Actor>,
    /// Aborts that nothing explains, since the latest writeback.
    pub(crate) aborts: u32,
}

/// When a host was last heard from.
#[row]
pub(crate) struct Heartbeat(Time);

impl Row for Heartbeat {
    type Key = Actor;
}

pub(crate) fn has_live_host(cx: &Cx<'_>, goal: &Goal) -> Result<bool, Fault> {
    let Some(host) = &goal.hosting.host else { return Ok(false) };
    Ok(cx.find::<Heartbeat>(host)?.is_some_and(|seen| !cx.reached(seen.0 + *policy::for_goal(cx, goal).host_fresh())))
}

pub(crate) fn ensure_not_stale_host(cx: &Decision<'_>, goal: &Goal) -> Ruling {
    let other = goal.hosting.host.as_ref().filter(|host| *host != cx.by && cx.by.is(Host));
    refuse_if!(let Some(host) = other, Refusal::StaleHost { host: host.clone() });
    Ok(())
}

/// Makes the sender the Goal's host. From then on other hosts are refused.
#[input]
pub struct HostAttach {
    pub goal: GoalId,
    /// Whether the host has just started. That places a `load` hold, unless `auto_resume` is set.
    pub cold: bool,
}

impl Rule for HostAttach {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<GoalStanding> {
        let goal = Goal::named(cx, &self.goal)?;
        goal.ensure_not_closed()?;
        cx.emit(HostAttached { goal: self.goal.clone(), host: cx.by.clone() });
        if self.cold && !policy::for_goal(cx, &goal).auto_resume() {
            let reason = format!("{} started cold.", cx.by);
            holds::place_hold(cx, &self.goal, HoldKind::Load, reason, "Check that this work should go on.");
        }
        Ok(GoalStanding::of(&self.goal))
    }
}

/// Says that the sender is alive, for every Goal that it hosts.
#[input]
pub struct HostHeartbeat {}

impl Rule for HostHeartbeat {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        cx.emit(HostSeen { host: cx.by.clone() });
        Ok(Done {})
    }
}

/// Records that the host's transport aborted a Turn. It settles nothing and starts no retry. Once only.
#[input]
pub struct HostAbort {
    pub goal: GoalId,
    pub turn: TurnId,
}

/// What was going on when a Turn was aborted.
#[stored]
pub enum AbortedWhile {
    /// A hold stood.
    Held,
    /// A wait was not over.
    Waiting,
    /// Nothing explains it.
    Active,
}

/// What the ledger makes of an abort.
#[stored]
pub struct Abort {
    /// Whether the standing scheduled wait names that Turn.
    pub expected: bool,
    /// What was going on.
    pub r#while: AbortedWhile,
    /// The kind of the oldest hold, or of the wait.
    pub kind: Option<Text>,
    /// Its reason.
    pub reason: Option<Text>,
}

impl Rule for HostAbort {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Abort> {
        cx.once(Turn::named(cx, &self.goal, &self.turn)?.aborted)?;
        let goal = goals::require_open(cx, &self.goal)?;
        let names_turn =
            |wait: &Wait| matches!(&wait.until, Until::Time { turn: Some(turn), .. } if *turn == self.turn);
        let (r#while, cause) = match (goal.holds.iter().next(), pending_wait(cx, &goal)?) {
            (Some(hold), _) => (AbortedWhile::Held, Some((hold.kind.word().into(), hold.reason().into()))),
            (_, Some(wait)) => (AbortedWhile::Waiting, Some((wait.kind.word().into(), wait.reason))),
            _ => (AbortedWhile::Active, None),
        };

        let aborts = goal.hosting.aborts + u32::from(r#while == AbortedWhile::Active);
        let at_cap = r#while == AbortedWhile::Active && aborts >= *policy::for_goal(cx, &goal).abort_cap();
        cx.emit(HostAborted {
            goal: self.goal.clone(),
            turn: self.turn.clone(),
            aborts: if at_cap { 0 } else { aborts },
        });
        if at_cap {
            let reason = format!("Turns aborted in a row with no writeback: {aborts}.");
            holds::place_hold(cx, &self.goal, HoldKind::User, reason, "Find out what keeps aborting them.");
        }
        let (kind, reason) = cause.unzip();
        Ok(Abort { expected: goal.wait.as_deref().is_some_and(names_turn), r#while, kind, reason })
    }
}

/// A Goal got a host.
#[stored]
pub struct HostAttached {
    pub goal: GoalId,
    /// Who.
    pub host: Actor,
}

/// A host gave a sign of life.
#[stored]
pub struct HostSeen {
    /// Who.
    pub host: Actor,
}

/// A host's transport aborted a Turn.
#[stored]
pub struct HostAborted {
    pub goal: GoalId,
    pub turn: TurnId,
    /// How many aborts now count toward the cap.
    pub aborts: u32,
}

impl Apply for HostAttached {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        Goal::edit(fold, &self.goal)?.hosting.host = Some(self.host.clone());
        HostSeen { host: self.host.clone() }.apply(fold)
    }
}

impl Apply for HostSeen {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        fold.put(self.host.clone(), Heartbeat(fold.at));
        Ok(())
    }
}

impl Apply for HostAborted {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let seq = fold.seq;
        Turn::edit(fold, &self.goal, &self.turn)?.aborted = Some(seq);
        Goal::edit(fold, &self.goal).map(|goal| goal.hosting.aborts = self.aborts)
    }
}
