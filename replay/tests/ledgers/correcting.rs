//! Journals in which the time was set back.

use std::io::Write;
use std::process::{Command as Process, Stdio};

use turnledger_replay::audit::audit_with_settlements;
use turnledger_replay::regression::trace;
use turnledger_replay::replay;

use super::*;

/// A daily budget of 150 tokens pays 100 on the first day, and 100 more on what a wrong clock took for the ninth.
/// Record 9 sets the time back, and a Turn is then refused for want of room.
fn corrected() -> Ledger {
    let ledger = Ledger::in_memory().acting_as("owner:ada");
    send(&ledger, BudgetSet::new("cap", "tokens", 150_u64).resets(Period::Day));
    send(&ledger, GoalOpen::new("g", "Ship").budgets(["cap"]));
    pay(&ledger, "t1", 100, "r1");
    ledger.send(Tick::new().at(Time::EPOCH + Span::days(8))).unwrap().accepted().unwrap();
    pay(&ledger, "t2", 100, "r2");
    send(&ledger, ClockCorrect::new("The clock was fast").to(Time::EPOCH + Span::hours(1)));
    ledger.send(TurnAdmit::new("g").reserve([("tokens", 1)])).unwrap().accepted().unwrap_err();
    ledger
}

#[test]
fn it_replays_cleanly_from_a_store_a_file_and_a_pipe() {
    let ledger = corrected();
    assert_eq!(codes(&replay(&ledger).unwrap().findings), []);

    let mut export = NamedTempFile::new().unwrap();
    ledger.journal().export(&mut export, drop).unwrap();
    export.flush().unwrap();
    assert_eq!(codes(&replay(export.path()).unwrap().findings), []);

    let mut cat = Process::new("cat").arg(export.path()).stdout(Stdio::piped()).spawn().unwrap();
    let pipe = format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(cat.stdout.as_ref().unwrap()));
    let report = replay(&*pipe).unwrap();
    assert_eq!((report.intact, codes(&report.findings)), (10, vec![]));
    assert!(cat.wait().unwrap().success());
}

#[test]
fn an_audit_notes_the_correction_and_its_overrun_and_dates_the_bills_by_it() {
    let mut sheet = Vec::new();
    let audit = audit_with_settlements(&corrected(), &mut sheet).unwrap();
    assert_eq!(codes(&audit.findings), [("overrun", 8), ("clock_corrected", 9)]);
    let sheet = String::from_utf8(sheet).unwrap();
    assert!(sheet.contains("1970-01-01T01:00:00Z") && !sheet.contains("1970-01-09"), "{sheet}");
}

#[test]
fn a_trace_shows_what_the_correction_changed() {
    let steps = trace(&corrected()).unwrap().steps;
    let step = steps.iter().find(|step| step.seq == 9).unwrap();
    assert_eq!(step.set["card.budgets.0.spent"], 200);
}

#[test]
fn many_corrections_replay_cleanly_after_more_turns_than_memory_keeps() {
    let ledger = opened(Ledger::in_memory());
    send(&ledger, BudgetSet::new("cap", "tokens", 1_u64 << 40));
    // A long `ref` stays in its Turn's row, so the rows overflow into files, which each correction's state shares.
    let reference = "r".repeat(60_000);
    for round in 0..6 {
        let right = Time::EPOCH + Span::minutes(round);
        for turn in 0..100 {
            let at = if turn < 90 { right } else { right + Span::days(1) };
            ledger.send(Tick::new().at(at)).unwrap().accepted().unwrap();
            pay(&ledger, &format!("t{round}.{turn}"), 1, &reference);
        }
        // The last reaches back behind the others.
        send(&ledger, ClockCorrect::new("Fast").to(if round < 5 { right } else { Time::EPOCH + Span::seconds(90) }));
        send(&ledger, DebitCorrect::new("g", format!("t{}.0", round / 2), [("tokens", round)], "Invoice"));
    }
    assert_eq!(codes(&replay(&ledger).unwrap().findings), []);
}
