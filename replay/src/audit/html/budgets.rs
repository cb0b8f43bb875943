//! Spending against each budget, as a chart in steps with the limit drawn across it.

use maud::{Markup, html};
use turnledger::wording::{amount, figure};

use super::parts::{date, percent};
use crate::audit::moments::timestamp;
use crate::audit::spending::{Curve, Point, Spending};

pub(super) fn section(spending: &Spending) -> Markup {
    html! {
        @if !spending.budgets.is_empty() {
            h2 { "Budgets" }
            p.quiet { "What counted against each budget after each of its debits. The dashed line is the limit, with any grants." }
            div.budgets { @for curve in spending.budgets.values() { (article(curve)) } }
            @if spending.omits_accounts { p.quiet { "Budgets that keep accounts are not drawn." } }
            @if spending.is_partial { p.quiet { "Budgets created after these are not shown." } }
        }
    }
}

fn article(curve: &Curve) -> Markup {
    let points: Vec<_> = curve.points.iter().chain([&curve.last]).collect();
    let balance = &curve.balance;
    let start = points.first().map_or(curve.last.at, |first| first.at);
    let peak = points.iter().map(|point| point.spent).max().unwrap_or_default();
    let top = points.iter().map(|point| point.limit as f64).fold(peak as f64, f64::max) * 1.08;
    // The last value runs on for a stretch, or it would have no width.
    let x =
        |point: &Point| 0.95 * percent(point.at.millis() as f64, start.millis() as f64, curve.last.at.millis() as f64);
    let steps = |value: fn(&Point) -> f64| -> String {
        let step = |point: &&Point| format!("H{:.1}V{:.1}", x(point), 100.0 - percent(value(point), 0.0, top));
        points.iter().map(step).collect()
    };
    html! {
        article.fault[points.iter().any(|point| point.spent > point.limit)] {
            h3 { (balance.budget) }
            p {
                (figure(balance.spent, &balance.unit)) " of " (amount(balance.limit, &balance.unit))
                @if let Some(window) = balance.window { " in " (window) }
                @if let Some(period) = balance.resets { " a " (period) }
                @if let Some(granted @ 1..) = balance.granted { ", with " (figure(granted, &balance.unit)) " granted" }
                @if balance.overrun > 0 { ", " strong { (figure(balance.overrun, &balance.unit)) " over" } }
                @if peak > balance.spent { "; peak " (figure(peak, &balance.unit)) }
            }
            svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Spending over time" {
                path.spent d={ "M0 100" (steps(|point| point.spent as f64)) "H100V100Z" } {}
                path.limit d={ "M0 100" (steps(|point| point.limit as f64)) "H100" } {}
            }
            p.axis { (date(timestamp(start))) (date(timestamp(curve.last.at))) }
        }
    }
}
