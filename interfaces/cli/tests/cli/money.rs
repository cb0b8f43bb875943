//! Money, times and budgets as people type and read them.

use serde_json::json;

use crate::support::Site;

#[test]
fn usd_means_exact_millionths_wherever_an_amount_is_typed() {
    let site = Site::manual();
    let said = site.ok("
        turnledger budget set --budget b --usd 20
        turnledger budget grant --budget b --usd '$1,000.10' --reason Paid
        turnledger goal open --goal g --objective x --budgets b
        turnledger turn admit --goal g --turn t --reserve usd=0.50
        turnledger turn writeback --goal g --turn t --outcome progress --usage usd=8.2 --estimated usd
    ");
    assert!(said.contains("$20.00") && said.contains("$8.20") && !said.contains("8200000"), "{said}");
    let budget = site.show("budget --budget b");
    assert_eq!([&budget["limit"], &budget["granted"], &budget["spent"]], [20_000_000, 1_000_100_000, 8_200_000]);
    assert_eq!(site.show("settlements")["estimated"], json!({ "usd_micros": 8_200_000 }));

    let rounded = site.run("turnledger debit correct --goal g --turn t --usage usd=0.0000001 --reason Invoice");
    assert!(rounded.status == 0 && rounded.stderr.contains("rounded up to $0.000001"), "{rounded:?}");
}

#[test]
fn a_doubtful_amount_is_an_error_that_names_the_fix() {
    let site = Site::manual();
    site.ok("turnledger goal open --goal g --objective x; turnledger budget set --budget t --unit tokens --limit 5");
    let head = site.ok("turnledger log -n 1");
    let mistakes = [
        ("budget set --budget b --usd 12,50", "write 12.50"),
        ("budget set --budget b --usd 0.0000001", "six decimal places"),
        ("budget set --budget b --unit usd_micros --limit 0.50", "--usd 0.50"),
        ("budget grant --budget t --usd 5 --reason r", "whole number of tokens"),
        ("turn admit --goal g --reserve usd=1,250", "write 1250 or 1.250"),
        ("turn admit --goal g --reserve usd=1 --reserve usd_micros=1", "both"),
        ("exec g --reserve usd=-1 -- true", "negative"),
    ];
    for (typed, fix) in mistakes {
        let ran = site.run(&format!("turnledger {typed}"));
        let said = ran.stderr.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(ran.status == 2 && said.contains(fix), "{typed}: {ran:?}");
    }
    assert_eq!(site.ok("turnledger log -n 1"), head);
}

#[test]
fn a_ledger_with_a_unit_named_usd_keeps_it() {
    let capped = r#"{"op":"budget.set","budget":"b","unit":"usd","limit":5}"#;
    let charged = r#"{"op":"turn.admit","goal":"g","turn":"old"}
        {"op":"turn.writeback","goal":"g","turn":"old","outcome":"progress","usage":{"usd":1}}"#;
    for lines in [capped, charged] {
        let site = Site::manual();
        site.ok(&format!("turnledger goal open --goal g --objective x; turnledger apply <<<'{lines}'"));
        site.ok("turnledger turn admit --goal g --turn t --reserve usd=2");
        assert_eq!(site.show("turn --goal g --turn t")["reserve"], json!({ "turns": 1, "usd": 2 }));
        assert_eq!(site.run("turnledger turn admit --goal g --reserve usd=0.50").status, 2);
    }
}

#[test]
fn times_are_typed_and_shown_in_the_readers_zone() {
    let site = Site::manual();
    let in_berlin = |script: &str| site.ok(&format!("export TZ=Europe/Berlin; {script}"));
    in_berlin("turnledger goal open --goal g --objective x --at 2025-03-30");
    let admitted = in_berlin("turnledger turn admit --goal g --turn t --ttl 1h --at '2025-03-30 01:30'");
    assert!(admitted.contains("deadline 2025-03-30T03:30:00+02:00"), "{admitted}");
    in_berlin("turnledger goal stop --goal g --at 2025-03-31T09:00");
    assert_eq!(site.show("turn --goal g --turn t")["admitted_at"], "2025-03-30T00:30:00Z");

    let then = in_berlin("turnledger status g --as-of 2025-03-30T01:45");
    assert!(then.contains("active") && then.contains("As of #4, 2025-03-30 01:45:00 CET."), "{then}");
    assert!(in_berlin("turnledger show turn --goal g --turn t --as-of 2025-03-31").contains("expired"));
    let log = in_berlin("turnledger log --as-of 2025-03-30");
    assert!(log.contains("2025-03-30 (CET)\n   #3  00:00:00") && !log.contains("#4"), "{log}");
    for typed in ["1969-12-31", "03/04/2025", "2025-02-30"] {
        assert_eq!(site.run(&format!("turnledger status --as-of {typed}")).status, 2, "{typed}");
    }
}

#[test]
fn a_time_finds_its_record_past_those_that_a_wrong_clock_dated_ahead() {
    let site = Site::manual();
    site.ok("
        for day in 1 2 3 4 5; do turnledger tick --at 2030-01-0$day; done
        turnledger clock correct --to 2025-03-02 --reason Typo
        turnledger goal open --goal g --objective x --at 2025-03-03
        turnledger goal stop --goal g --at 2025-03-05
    ");
    assert_eq!(site.show("card --goal g --as-of 2025-03-04")["status"], "active");
}

#[test]
fn a_budgets_terms_are_typed_the_short_way() {
    let site = Site::manual();
    let set = |flags: &str| {
        site.json(&format!("TZ=Asia/Tokyo turnledger --json budget set --usd 5 {flags}"))["result"].take()
    };
    assert_eq!(set("--budget a --resets day --starts 22:00")["resets_at"], "2025-03-01T13:00:00Z");
    assert_eq!(set("--budget b --resets week --starts fri --zone europe/berlin")["resets_at"], "2025-03-06T23:00:00Z");
    assert_eq!(set("--budget c --resets month --starts 15 --zone +01:00")["resets_at"], "2025-03-14T23:00:00Z");
    set("--budget d --resets month --each customer,user --only model=big --warn-at 90%");
    assert_eq!(set("--budget d --of acme,ada --starts '2025-01-20 06:00'")["resets_at"], "2025-03-20T06:00:00Z");
    assert_eq!(site.show("budget --budget d --of acme --of ada")["resets_at"], "2025-03-20T06:00:00Z");
}

/// Turns for these customers, an hour apart from 22:00 UTC on 31 March 2025.
fn with_customers(customers: &[&str]) -> Site {
    let site = Site::manual();
    let mut lines = vec![
        json!({ "op": "budget.set", "budget": "b", "unit": "usd_micros", "limit": 2_000_000, "each": ["label:customer"] }),
        json!({ "op": "goal.open", "goal": "g", "objective": "x", "budgets": ["b"] }),
    ];
    for (number, customer) in customers.iter().enumerate() {
        let at = if number < 2 { format!("2025-03-31T2{}:00:00Z", number + 2) } else { "2025-04-01T00:00:00Z".into() };
        let turn = format!("t{number}");
        let reserve = json!({ "usd_micros": 1_750_000 });
        let labels = json!({ "customer": customer });
        lines.push(
            json!({ "op": "turn.admit", "goal": "g", "turn": turn, "reserve": reserve, "labels": labels, "at": at }),
        );
        let usage = if number == 0 { json!("unknown") } else { reserve };
        lines.push(json!({ "op": "turn.writeback", "goal": "g", "turn": turn, "outcome": "progress", "usage": usage }));
    }
    site.write("lines", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    site.ok("turnledger apply lines");
    site
}

#[test]
fn a_report_in_csv_keeps_text_as_text_and_goes_by_the_readers_months() {
    let site = with_customers(&["=cmd|x", "Müller, \"Inc\"", "later"]);
    let rows = "\"Müller, \"\"Inc\"\"\",1,1.75,0.00,1,0\n";
    assert_eq!(
        site.ok("turnledger report --month 2025-03 -b customer --csv"),
        format!("\u{feff}customer,count,usd,usd_estimated,turns,turns_estimated\n'=cmd|x,1,1.75,1.75,1,0\n{rows}")
    );
    let by_month = |zone: &str| site.ok(&format!("TZ={zone} turnledger report -b month --unit usd --csv"));
    assert_eq!(by_month("Europe/London"), "month,count,usd,usd_estimated\n2025-03,1,1.75,1.75\n2025-04,2,3.50,0.00\n");
    let today = site.json("turnledger --json report today --budget b --of later");
    assert_eq!(today["result"]["totals"], json!({ "usd_micros": 1_750_000 }));
}

#[test]
fn long_lists_show_what_matters_most_and_count_the_rest() {
    let customers: Vec<String> = (0..150).map(|number| format!("c{number}")).collect();
    let site = with_customers(&customers.iter().map(String::as_str).collect::<Vec<_>>());
    let budget = |number| {
        format!("{}\n", json!({ "op": "budget.set", "budget": format!("a{number}"), "unit": "u", "limit": 1 }))
    };
    let goal = |number| format!("{}\n", json!({ "op": "goal.open", "goal": format!("g{number}"), "objective": "x" }));
    site.write("more", (0..150).map(budget).chain((0..150).map(goal)).collect::<String>());
    site.ok("turnledger apply more");

    let status = site.ok("turnledger status");
    assert!(status.lines().count() < 80, "{status}");
    for counted in ["131 more Goals", "141 more budgets", "$262.50", "87%"] {
        assert!(status.contains(counted), "{counted}: {status}");
    }
    let list = site.show("budgets");
    assert_eq!((list["budgets"].as_array().unwrap().len(), &list["more"]), (100, &json!(51)));
    assert_eq!(list["budgets"][99]["budget"], "b");
    assert!(site.ok("turnledger report -b customer").contains("and 110 other rows with $192.50"));
}
