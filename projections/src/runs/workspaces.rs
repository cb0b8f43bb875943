//! Workspaces, and what their merge policy lets agents do with their work.

use super::acts::ActKind;
use super::state::RunKey;
use crate::goals::Goal;
use crate::kit::*;
use crate::policy;

/// What agents may do with their work.
#[stored]
pub enum MergePolicy {
    /// Anything.
    Merge,
    /// Push straight to the trunk, and open no pull request.
    Direct,
    /// Open pull requests, and neither merge them nor push to the trunk.
    Pr,
    /// Keep it local.
    None,
}

impl MergePolicy {
    /// The kinds of act that it forbids.
    pub fn forbids(self) -> &'static [ActKind] {
        use ActKind::{BranchDelete, PrMerge, PrOpen, Push, PushForce, PushTrunk};
        match self {
            Self::Merge => &[],
            Self::Direct => &[PrOpen],
            Self::Pr => &[PrMerge, PushTrunk],
            Self::None => &[PrOpen, PrMerge, Push, PushTrunk, PushForce, BranchDelete],
        }
    }
}

/// A workspace's merge policy, or none of its own.
#[stored]
pub enum WorkspacePolicy {
    /// Use the setting `merge_policy`.
    Inherit,
    /// Agents may do anything.
    Merge,
    /// Agents open no pull request.
    Direct,
    /// Agents neither merge nor push to the trunk.
    Pr,
    /// Agents keep their work local.
    None,
}

#[row]
#[derive(Default)]
pub(crate) struct Workspace {
    merge_policy: Option<MergePolicy>,
    /// One Run goes at a time, so this is the one that is going, or else the one that stopped last.
    pub(super) latest_run: Option<RunKey>,
}

impl Row for Workspace {
    type Key = WorkspaceId;
}

impl Workspace {
    /// Any workspace id is valid, so its row is made on first use.
    pub(super) fn edit<'f>(fold: &'f mut Fold<'_>, id: &WorkspaceId) -> Result<&'f mut Self, Fault> {
        if fold.find::<Workspace>(id.clone())?.is_none() {
            fold.put(id.clone(), Workspace::default());
        }
        fold.edit(id.clone())
    }
}

pub(crate) fn merge_policy(cx: &Cx<'_>, goal: &Goal, workspace: Option<&WorkspaceId>) -> Result<MergePolicy, Fault> {
    let workspace = workspace.map(|workspace| cx.find::<Workspace>(workspace)).transpose()?.flatten();
    Ok(workspace.and_then(|workspace| workspace.merge_policy).unwrap_or(*policy::for_goal(cx, goal).merge_policy()))
}

/// Sets a workspace's merge policy.
#[input]
pub struct WorkspaceSet {
    #[check(fresh)]
    pub workspace: WorkspaceId,
    /// The policy, or `inherit` to clear it.
    pub merge_policy: WorkspacePolicy,
}

impl Rule for WorkspaceSet {
    const ROLES: &[Role] = &[];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        cx.emit(WorkspaceConfigured {
            workspace: self.workspace.clone(),
            merge_policy: self.merge_policy.word().parse().ok(),
        });
        Ok(Done {})
    }
}

/// A workspace's merge policy was set or cleared.
#[stored]
pub struct WorkspaceConfigured {
    pub workspace: WorkspaceId,
    /// Its own policy from now on.
    pub merge_policy: Option<MergePolicy>,
}

impl Apply for WorkspaceConfigured {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        Workspace::edit(fold, &self.workspace).map(|workspace| workspace.merge_policy = self.merge_policy)
    }
}
