use turnledger_replay::audit::{audit, audit_with_settlements};

use super::*;

#[test]
fn a_ref_billed_twice_is_a_fault_until_one_turn_is_voided_or_corrected() {
    let ledger = day();
    assert_eq!(codes(&audit(&ledger).unwrap().findings), []);
    for turn in ["t4", "t5"] {
        pay(&ledger, turn, 100, "t1");
    }
    let found = audit(&ledger).unwrap().findings;
    assert_eq!(codes(&found), [("ref_billed_twice", 11), ("ref_billed_twice", 13)]);
    assert_eq!((found.faults(), found.listed()[0].earlier_seq), (2, Some(5)));

    send(&ledger, DebitVoid::new("g", "t4", "Billed twice"));
    send(&ledger, DebitCorrect::new("g", "t5", [("tokens", 0)], "Billed twice"));
    let found = audit(&ledger).unwrap().findings;
    assert_eq!((found.faults(), codes(&found)), (0, vec![("void", 14)]));
}

#[test]
fn overruns_and_standing_estimates_are_notes() {
    let ledger = opened(Ledger::in_memory());
    let agent = ledger.acting_as("agent:coder");
    for turn in ["t1", "t2"] {
        send(&agent, TurnAdmit::new("g").turn(turn).reserve([("tokens", 10)]));
        send(&agent, TurnWriteback::new("g", turn, TurnOutcome::Progress).usage(Usage::Unknown));
    }
    pay(&ledger, "t3", 1500, "t3");
    send(&ledger, DebitCorrect::new("g", "t1", [("tokens", 4)], "The bill came"));
    let audit = audit(&ledger).unwrap();
    assert_eq!((audit.findings.faults(), codes(&audit.findings)), (0, vec![("estimate_stands", 7), ("overrun", 9)]));

    let totals = ledger.view(SettlementsView::new()).unwrap().totals;
    assert_eq!(serde_json::to_value(&audit).unwrap()["summary"]["totals"], serde_json::to_value(totals).unwrap());
}

#[test]
fn every_period_that_ends_up_over_its_limit_is_a_note_however_late_its_bill() {
    let ledger = Ledger::in_memory();
    let on = |time: &str, command: Command| {
        let at = format!("2027-03-{time}:00Z").parse().unwrap();
        ledger.send(command.by("owner:ada").at(at)).unwrap().accepted().unwrap();
    };
    let admit = |turn: &str| TurnAdmit::new("g").turn(turn).reserve([("usd_micros", 1)]).labels([("user", "ada")]);
    let usage = |dollars: u64| [("usd_micros", dollars * 1_000_000)];
    let pay = |turn: &str, dollars| TurnWriteback::new("g", turn, TurnOutcome::Progress).usage(usage(dollars));
    let daily = BudgetSet::new("daily", "usd_micros", 20_000_000).resets(Period::Day).zone("Asia/Tokyo");
    on("01T00:00", daily.each([Dimension::Label("user".into())]).into());
    on("01T00:00", GoalOpen::new("g", "Serve").budgets(["daily"]).into());
    for (turn, admitted, paid, dollars) in [
        ("at-once", "01T09:00", "01T09:01", 21),
        ("after-midnight", "02T14:50", "02T15:10", 22),
        ("after-expiry", "03T09:00", "03T20:00", 23),
        ("raised", "04T09:00", "04T09:01", 1),
        ("lowered", "05T09:00", "05T09:01", 30),
    ] {
        on(admitted, admit(turn).into());
        on(paid, pay(turn, dollars).into());
    }
    on("06T09:00", BudgetGrant::new("daily", 5_000_000, "Launch").of(["ada"]).into());
    on("06T09:00", admit("granted").into());
    on("06T09:00", pay("granted", 25).into());
    on("07T09:00", admit("limit-lowered").into());
    on("07T09:00", pay("limit-lowered", 15).into());
    on("07T10:00", BudgetSet::new("daily", "usd_micros", 8_000_000).into());
    on("09T00:00", BudgetSet::new("daily", "usd_micros", 20_000_000).into());
    on("20T00:00", DebitCorrect::new("g", "raised", usage(24), "The invoice came").into());
    on("20T00:00", DebitCorrect::new("g", "lowered", usage(20), "The invoice came").into());

    let audit = audit(&ledger).unwrap();
    assert_eq!(codes(&audit.findings), [5, 7, 10, 19, 22].map(|seq| ("overrun", seq)));
    let page = audit.html().unwrap();
    for (finding, (day, limit)) in audit.findings.listed().iter().zip([(1, 20), (2, 20), (3, 20), (7, 8), (4, 20)]) {
        let period = format!("the day from 2027-03-0{day}");
        let message = format!("in {period}, budget daily (ada) ended up ${day}.00 over its limit of ${limit}.00");
        assert_eq!(finding.message, message);
        assert!(page.contains(&format!("{period}</td>")));
    }
}

#[test]
fn settlements_add_up_and_hold_no_formula() {
    let ledger = day();
    pay(&ledger, "t4", 7, "=HYPERLINK(\"x\",1);@SUM(A1)");
    send(&ledger, DebitVoid::new("g", "t2", "Refunded"));
    let mut sheet = Vec::new();
    audit_with_settlements(&ledger, &mut sheet).unwrap();

    let rows: Vec<_> = csv::Reader::from_reader(&sheet[..]).into_records().map(Result::unwrap).collect();
    let tokens: Vec<_> = rows.iter().filter(|row| &row[6] == "tokens").map(|row| (&row[3], &row[7], &row[8])).collect();
    assert_eq!(tokens, [("t1", "100", "0"), ("t2", "0", "100"), ("t3", "100", "0"), ("t4", "7", "0")]);
    assert_eq!(&rows[7][13], "'=HYPERLINK(\"x\",1);'@SUM(A1)");
}

#[test]
fn the_page_shows_both_records_of_a_double_bill_as_text() {
    let ledger = day();
    for turn in ["t4", "t5"] {
        pay(&ledger, turn, 1, "</pre><img src=x>");
    }
    let export = forged(&ledger, |_| ());
    for page in [audit(&ledger), audit(&*export)].map(|audit| audit.unwrap().html().unwrap()) {
        assert!(page.contains("Ship &lt;script&gt;alert(1)") && page.contains("302 of 1,000 tokens"));
        assert!(page.contains("{&quot;seq&quot;:11,") && page.contains("{&quot;seq&quot;:13,"));
        assert!(!page.contains("<script") && !page.contains("<img"));
    }
}

#[test]
fn the_page_leads_with_the_verdict_and_gives_goals_and_dates() {
    let ledger = Ledger::in_memory().acting_as("owner:ada");
    let on = |day: u32, command: Command| {
        let at = format!("2027-03-{day:02}T09:00:00Z").parse().unwrap();
        ledger.send(command.by("owner:ada").at(at)).unwrap().accepted().unwrap();
    };
    for (day, goal, micros) in [(1, "cheap", 4_000), (2, "dear", 12_500_000)] {
        on(day, GoalOpen::new(goal, "Pay \u{202e}evil").into());
        on(day, TurnAdmit::new(goal).turn("t").reserve([("usd_micros", micros)]).into());
        on(day, TurnWriteback::new(goal, "t", TurnOutcome::Progress).usage(Usage::Unknown).into());
    }
    on(3, GoalStop::new("cheap").into());

    let page = audit(&ledger).unwrap().html().unwrap();
    let text: String = page.split('<').filter_map(|part| Some(format!(" {}", part.split_once('>')?.1))).collect();
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut rest = &text[..];
    for words in [
        "Audit passed: no faults 2 notes",
        "to 2027-03-03 09:00:00 UTC Audited on",
        "Spent $12.504 · 2 turns Of that, estimates $12.504",
        "never corrected 2027-03-02 09:00:00 UTC · seq 7",
        "1 active, 1 stopped",
        r"dear active Pay \u{202e}evil $12.50 · 1 turn cheap stopped Pay \u{202e}evil $0.004 · 1 turn",
    ] {
        rest = rest.split_once(words).unwrap_or_else(|| panic!("{words} is not in {rest}")).1;
    }
    assert!(!page.contains('\u{202e}'));
}

#[test]
fn another_tools_page_shows_the_line_of_each_finding() {
    let state = |id| {
        format!(
            r#"{{"type":"state","at":"2027-01-01T00:00:00Z","value":{{"goal":{{"id":"{id}","objective":"<script>","status":"active"}}}}}}"#
        )
    };
    let journal = saved([state("first"), state("second")].join("\n"));
    let page = audit(&*journal).unwrap().html().unwrap();
    assert!(
        page.contains("goal_lost") && page.contains("&quot;id&quot;:&quot;second&quot;") && !page.contains("<script")
    );
    assert!(page.contains("<h1>Audit failed: 1 fault") && page.contains("2027-01-01 00:00:00 UTC</time> · "));
    assert!(audit_with_settlements(&*journal, &mut Vec::new()).is_err());
}
