//! How each goal of another tool's journal ended or now stands.

use maud::{Markup, html};
use turnledger::wording::count;

use super::parts::{date, left_out};
use crate::foreign::{GoalOutcomes, GoalStatus};

const SHOWN: usize = 500;

pub(super) fn section(goals: &GoalOutcomes) -> Markup {
    let (shown, earlier) = goals.latest(SHOWN);
    html! {
        @if shown.len() > 0 {
            h2 { "How each goal stands" }
            @for goal in shown {
                article.outcome.fault[goal.status == GoalStatus::Lost] {
                    p { span.badge { (goal.status) } " " bdi { (goal.objective) } }
                    @if let Some(reason) = &goal.reason { p { bdi { (reason) } } }
                    p.quiet {
                        (goal.id)
                        @if let Some(since) = goal.since { " · since " (date(since)) }
                        @if let Some(tokens) = goal.tokens { " · " (count(tokens, "token")) " recorded" }
                        @else { " · no tokens recorded" }
                    }
                }
            }
            (left_out(earlier, "goal"))
        }
    }
}
