//! Policy: the numbers that an owner can tune, for the ledger or for one Goal.
//!
//! A Goal's setting overrides the ledger's, which overrides the default that the ledger's first record holds.

use crate::goals::{self, Goal};
use crate::kit::*;
use crate::runs::{ActKind, MergePolicy};

/// Moves a manual clock to the command's `at`, and has the ledger write any record that it owes by then.
#[input]
pub struct Tick {}

impl Rule for Tick {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, _: &mut Decision<'_>) -> Ruling<Done> {
        Ok(Done {})
    }
}

macro_rules! policy {
    (
        placed { $(#[doc = $doc:literal] $(#[check($check:expr)])? $variant:ident $name:ident: [$($type:tt)*] = $default:expr,)* }
        tagged { $(
            #[doc = $new_doc:literal] #[tag($tag:literal)] $(#[check($new_check:expr)])?
            $new_variant:ident $new_name:ident: [$($new_type:tt)*] = $new_default:expr,
        )* }
    ) => {
        /// Every setting, with the value in force.
        #[stored]
        pub struct Policy {
            $(#[doc = $doc] pub $name: $($type)*,)*
            $(#[doc = $new_doc] #[tag($tag)] pub $new_name: Option<$($new_type)*>,)*
        }

        impl Default for Policy {
            fn default() -> Self {
                Self { $($name: $default,)* $($new_name: None,)* }
            }
        }

        impl<'a> Settings<'a> {
            $(pub(crate) fn $name(&self) -> &'a $($type)* {
                self.chosen(|set| &set.$name).unwrap_or(&self.defaults.$name)
            })*

            $(pub(crate) fn $new_name(&self) -> &'a $($new_type)* {
                static DEFAULT: std::sync::LazyLock<$($new_type)*> = std::sync::LazyLock::new(|| $new_default);
                self.chosen(|set| &set.$new_name).or(self.defaults.$new_name.as_ref()).unwrap_or(&DEFAULT)
            })*

            fn resolve(&self) -> Policy {
                Policy { $($name: Clone::clone(self.$name()),)* $($new_name: Some(Clone::clone(self.$new_name())),)* }
            }
        }

        policy! {
            $($doc [$(#[check($check)])?] $variant $name [$($type)*])*
            $($new_doc [#[tag($tag)] $(#[check($new_check)])?] $new_variant $new_name [$($new_type)*])*
        }
    };
    ($($doc:literal [$($attribute:tt)*] $variant:ident $name:ident [$($type:tt)*])*) => {
        /// The name of a setting.
        #[stored]
        pub enum Setting {
            $(#[doc = $doc] $variant,)*
        }

        /// Changes settings for the ledger, or for one Goal.
        #[input]
        pub struct PolicySet {
            /// The Goal to which the settings apply. Without it they apply to the ledger.
            pub goal: Option<GoalId>,
            $(#[doc = $doc] $($attribute)* pub $name: Option<$($type)*>,)*
            /// Settings to inherit again.
            pub clear: Option<Vec<Setting>>,
        }

        impl PolicySet {
            fn sets(&self, setting: Setting) -> bool {
                match setting { $(Setting::$variant => self.$name.is_some(),)* }
            }

            fn merge(&mut self, change: &PolicySet) {
                $(if change.$name.is_some() || change.clears(Setting::$variant) {
                    self.$name.clone_from(&change.$name);
                })*
            }
        }
    };
}

policy! {
    placed {
        /// How long a Turn lasts unless it says otherwise.
        #[check(ttl)] TurnTtl turn_ttl: [Span] = Span::minutes(45),
        /// How many unsettled Turns one agent may have on a Goal.
        #[check(at_least_one)] OpenTurns open_turns: [u32] = 1,
        /// The furthest that a `wake_at` lies ahead.
        #[check(positive)] IdleRecheck idle_recheck: [Span] = Span::minutes(30),
        /// The nearest that a `wake_at` lies ahead.
        CadenceFloor cadence_floor: [Span] = Span::ZERO,
        /// Whether work goes on after a cold attach without a `load` hold.
        AutoResume auto_resume: [bool] = false,
        /// How long a host counts as live after an attach or heartbeat.
        #[check(positive)] HostFresh host_fresh: [Span] = Span::seconds(90),
        /// How long a background wait lasts for a worker with no deadline.
        #[check(positive)] BackgroundCap background_cap: [Span] = Span::minutes(30),
        /// How long a Turn, worker or auditor may be silent and still count as running.
        #[check(positive)] ActivityFresh activity_fresh: [Span] = Span::minutes(10),
        /// How many unexplained aborts in a row place a hold.
        #[check(at_least_one)] AbortCap abort_cap: [u32] = 3,
        /// How many rejections in a row place a hold.
        #[check(at_least_one)] RejectionCap rejection_cap: [u32] = 5,
        /// The models to use: the primary, then its fallbacks.
        Models models: [Vec<Model>] = Vec::new(),
        /// Models never to use.
        ForbiddenModels forbidden_models: [Vec<Model>] = Vec::new(),
        /// How many probes a failing model gets before the next is tried, from 0 to 100.
        #[check(at_most_100)] SameModelRetries same_model_retries: [u32] = 10,
        /// How long a failing model is kept before the next is tried.
        SameModelPhase same_model_phase: [Span] = Span::minutes(2),
        /// Whether a recovery also probes 30 seconds past each hour.
        HourlyProbe hourly_probe: [bool] = false,
        /// The second delay after an account failure, which then doubles.
        #[check(positive)] AccountRetry account_retry: [Span] = Span::minutes(30),
        /// The size of context at which compaction is advised.
        #[check(some_tokens)] CompactionTokens compaction_tokens: [u64] = 200_000,
        /// The most steps that a Run may have.
        #[check(at_least_one)] MaxSteps max_steps: [u32] = 50,
        /// How long an idle Run takes to go stale.
        #[check(positive)] RunStale run_stale: [Span] = Span::hours(3),
        /// How recently a Run must have stopped to brief a new one.
        NoteLookback note_lookback: [Span] = Span::hours(6),
        /// How recently a Run must have stopped to brief a Continue.
        ContinueLookback continue_lookback: [Span] = Span::days(30),
        /// What agents may do with their work in a workspace that has no policy of its own.
        MergePolicy merge_policy: [MergePolicy] = MergePolicy::Merge,
    }
    // New settings go last here, each with the next `#[tag(N)]` after its comment. No first record holds their
    // defaults, so a released one never changes.
    tagged {
        /// The kinds of act that need an owner's approval.
        #[tag(1)] ApprovalFor approval_for: [Vec<ActKind>] = Vec::new(),
    }
}

fn at_most_100(retries: &u32) -> Result<(), Invalid> {
    if *retries > 100 { Err(Invalid::new("must be from 0 to 100")) } else { Ok(()) }
}

fn some_tokens(tokens: &u64) -> Result<(), Invalid> {
    if *tokens == 0 { Err(Invalid::new("must be 1 or more")) } else { amount(tokens) }
}

impl PolicySet {
    fn clears(&self, setting: Setting) -> bool {
        self.clear.iter().flatten().any(|cleared| *cleared == setting)
    }
}

impl Rule for PolicySet {
    const ROLES: &[Role] = &[];

    fn coherent(&self) -> Result<(), Invalid> {
        match self.clear.iter().flatten().find(|setting| self.sets(**setting)) {
            Some(setting) => Err(Invalid::at("clear", format_args!("lists {setting}, which is also being set"))),
            None => Ok(()),
        }
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        if let Some(goal) = &self.goal {
            goals::require_open(cx, goal)?;
        }
        cx.emit(PolicyChanged { change: Box::new(self.clone()) });
        Ok(Done {})
    }
}

/// Settings were changed.
#[stored]
pub struct PolicyChanged {
    /// Which, to what, and for which Goal.
    pub change: Box<PolicySet>,
}

impl Apply for PolicyChanged {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        match &self.change.goal {
            Some(goal) => Goal::edit(fold, goal)?.policy.get_or_insert_default().merge(&self.change),
            None => fold.state.header.policy.merge(&self.change),
        }
        Ok(())
    }
}

/// The settings in force for one Goal.
pub(crate) struct Settings<'a> {
    goal: Option<&'a PolicySet>,
    ledger: &'a PolicySet,
    defaults: &'a Policy,
}

impl<'a> Settings<'a> {
    /// What the owner set for the Goal, or else for the ledger.
    fn chosen<T>(&self, setting: impl Fn(&'a PolicySet) -> &'a Option<T>) -> Option<&'a T> {
        self.goal.and_then(|goal| setting(goal).as_ref()).or(setting(self.ledger).as_ref())
    }
}

pub(crate) fn for_goal<'a>(cx: &Cx<'a>, goal: &'a Goal) -> Settings<'a> {
    Settings { goal: goal.policy.as_deref(), ..for_ledger(cx) }
}

pub(crate) fn for_ledger<'a>(cx: &Cx<'a>) -> Settings<'a> {
    static BEFORE_ANY_RECORD: std::sync::LazyLock<Policy> = std::sync::LazyLock::new(Policy::default);
    let header = &cx.state.header;
    let defaults = header.origin.as_ref().map_or_else(|| &*BEFORE_ANY_RECORD, |origin| &origin.policy);
    Settings { goal: None, ledger: &header.policy, defaults }
}

/// The settings in force.
#[input]
pub struct PolicyView {
    /// The Goal whose settings to show. Without it, the ledger's.
    pub goal: Option<GoalId>,
}

impl Projection for PolicyView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<Policy> {
        let cx = &lookahead.cx();
        Ok(match &self.goal {
            Some(goal) => for_goal(cx, &*Goal::named(cx, goal)?).resolve(),
            None => for_ledger(cx).resolve(),
        })
    }
}
