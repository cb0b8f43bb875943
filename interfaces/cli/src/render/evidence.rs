//! The middle of the card: what the records show. A section with nothing to say is left out.

use turnledger::prelude::*;
use turnledger::wording::number;

use super::section;
use super::time::at_present;
use crate::output::{FAINT, PLAIN, Page, shorten};

pub(super) fn write(page: &mut Page, card: &Card, words: &CardWords) {
    let now = card.now;
    section(page, "Activity", |page| lines(page, &words.activity, now));
    section(page, "Criteria", |page| criteria(page, card));
    section(page, "Audit", |page| lines(page, &words.audit, now));
    section(page, "Metric", |page| lines(page, &words.metric, now));
    section(page, "Provider", |page| lines(page, &words.provider, now));
    section(page, "Run", |page| lines(page, &words.run, now));
    section(page, "Todos", |page| todos(page, card));
    section(page, "Judged", |page| lines(page, &words.judged, now));
    section(page, "Spent", |page| lines(page, &words.spent, now));
    section(page, "Budgets", |page| {
        let row = |it: &BudgetBalance| vec![it.budget.to_string(), at_present(&it.in_words(now), now)];
        page.table(&[], &card.budgets.iter().map(row).collect::<Vec<_>>());
    });
}

pub(super) fn lines(page: &mut Page, sentences: &[Sentence], now: Time) {
    for sentence in sentences {
        page.line(at_present(sentence, now));
    }
}

fn criteria(page: &mut Page, card: &Card) {
    for (number, criterion) in (1..).zip(&card.criteria) {
        let state = card.requirements.as_ref().and_then(|states| states.get(number as usize - 1));
        let state = state.map(|state| format!("[{state}] ")).unwrap_or_default();
        page.beside(PLAIN, &format!("{number}."), format!("{number}. ").len(), |page| {
            page.line(format!("{state}{criterion}"));
            for Blocker { report, .. } in card.blockers.iter().filter(|blocker| blocker.criterion == number) {
                page.labelled(FAINT, "In the way:", &**report.summary.as_ref().unwrap_or(&report.reason));
                let who = report.owner.as_ref().map_or("To do:".into(), |owner| format!("For {owner}:"));
                page.line(format!("{who} {}", report.next_action));
            }
        });
    }
    if card.revision > 1 {
        page.styled(FAINT, format!("The contract is at revision {}.", card.revision));
    }
}

fn todos(page: &mut Page, card: &Card) {
    let describe = |todo: &TodoDetail| {
        let text = shorten(&todo.text, 120);
        let standing = todo.in_words(card.is_closed());
        let standing = standing.map(|it| format!("\n↳ {}", at_present(&it, card.now))).unwrap_or_default();
        vec![todo.todo.to_string(), format!("{text}{}{standing}", if todo.optional { " (optional)" } else { "" })]
    };
    page.table(&[], &card.todos.iter().map(describe).collect::<Vec<_>>());
    if card.todos_more > 0 {
        page.styled(FAINT, format!("and {} more", number(card.todos_more)));
    }
}
