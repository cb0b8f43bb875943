//! The list of views. A view never writes, and answers as if the records that fall due by then were written.

use serde::Serialize;

use crate::audits::{Archive, ArchiveView, ClaimDetail, ClaimView};
use crate::budgets::{
    AccountList, AccountsView, BudgetBalance, BudgetList, BudgetView, BudgetsView, PeriodList, PeriodsView,
};
use crate::cards::{Briefing, BriefingView, Card, CardView};
use crate::catalog::{Definition, Described, downcast};
use crate::contracts::{Amendment, JudgmentList, JudgmentsView, ProposalView};
use crate::goals::{GoalHistory, GoalList, GoalsView, HistoryView};
use crate::holds::{ResumeEligibility, ResumeView};
use crate::json::Fields;
use crate::kit::*;
use crate::policy::{Policy, PolicyView};
use crate::projects::{BlockerList, BlockersView};
use crate::request::Asked;
use crate::runs::{RunDetail, RunView};
use crate::scheduler::{Advice, Agenda, AgendaView, NextView};
use crate::todos::{TodoDetail, TodoList, TodoView, TodosView};
use crate::turns::{Settlements, SettlementsView, TurnDetail, TurnView};

/// A view with a typed answer.
pub trait Question: Into<View> {
    /// What it answers.
    type Answer: 'static;

    /// Asks it as things stood after this record.
    #[expect(clippy::wrong_self_convention, reason = "it is named after the field `as_of`")]
    fn as_of(self, seq: Seq) -> Asked<Self> {
        Asked::from(self).as_of(seq)
    }

    /// Asks it as things will stand at this later time if nobody acts.
    fn now(self, time: Time) -> Asked<Self> {
        Asked::from(self).now(time)
    }
}

impl Question for View {
    type Answer = Answer;
}

macro_rules! views {
    ($($name:literal $variant:ident: $view:ident -> $answer:ty,)*) => {
        /// Any view.
        #[row]
        #[derive(PartialEq, Serialize)]
        #[serde(tag = "view")]
        #[non_exhaustive]
        pub enum View {
            $(#[doc = concat!("`", $name, "`")] #[serde(rename = $name)] $variant($view),)*
        }

        /// The answer to any view.
        #[row]
        #[derive(PartialEq, Serialize)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum Answer {
            $(#[doc = concat!("The answer to `", $name, "`.")] $variant(Box<$answer>),)*
        }

        $(
            impl From<$view> for View {
                fn from(view: $view) -> Self {
                    Self::$variant(view)
                }
            }

            impl Question for $view {
                type Answer = $answer;
            }
        )*

        impl View {
            /// Every view.
            pub const ALL: &[Definition] = &[$(Definition {
                name: $name,
                roles: &[],
                input: Described::of::<$view>(),
                output: Described::of::<$answer>(),
            },)*];

            /// Its name, such as `card`.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name,)* }
            }

            pub(crate) fn from_fields(name: &str, fields: Fields<'_>) -> Result<Self, Invalid> {
                match name {
                    $($name => fields.finish().map(Self::$variant),)*
                    other => Err(Invalid::at("view", format_args!("there is no view {other}"))),
                }
            }

            pub(crate) fn check(&self) -> Result<(), Invalid> {
                match self { $(Self::$variant(view) => view.check().and_then(|_| view.coherent()),)* }
            }

            pub(crate) fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<Answer> {
                match self { $(Self::$variant(view) => Ok(Answer::$variant(Box::new(view.answer(lookahead)?))),)* }
            }
        }

        impl Answer {
            /// The answer with its own type, if that is `T`.
            pub fn downcast<T: 'static>(self) -> Option<T> {
                if std::any::TypeId::of::<T>() == std::any::TypeId::of::<Self>() {
                    return downcast(self);
                }
                match self { $(Self::$variant(answer) => downcast(*answer),)* }
            }
        }
    };
}

views! {
    "card" Card: CardView -> Card,
    "briefing" Briefing: BriefingView -> Briefing,
    "resume" Resume: ResumeView -> ResumeEligibility,
    "next" Next: NextView -> Advice,
    "agenda" Agenda: AgendaView -> Agenda,
    "goals" Goals: GoalsView -> GoalList,
    "history" History: HistoryView -> GoalHistory,
    "budget" Budget: BudgetView -> BudgetBalance,
    "budgets" Budgets: BudgetsView -> BudgetList,
    "accounts" Accounts: AccountsView -> AccountList,
    "periods" Periods: PeriodsView -> PeriodList,
    "turn" Turn: TurnView -> TurnDetail,
    "settlements" Settlements: SettlementsView -> Settlements,
    "todo" Todo: TodoView -> TodoDetail,
    "todos" Todos: TodosView -> TodoList,
    "proposal" Proposal: ProposalView -> Amendment,
    "judgments" Judgments: JudgmentsView -> JudgmentList,
    "claim" Claim: ClaimView -> ClaimDetail,
    "archive" Archive: ArchiveView -> Archive,
    "blockers" Blockers: BlockersView -> BlockerList,
    "run" Run: RunView -> RunDetail,
    "policy" Policy: PolicyView -> Policy,
}
