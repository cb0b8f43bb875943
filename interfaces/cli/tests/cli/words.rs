//! The sentences that views carry, which the command line, the console and the report all show.

use serde_json::json;

use crate::support::Site;

#[test]
fn money_reads_as_dollars_wherever_it_is_told() {
    let site = Site::manual();
    site.ok("turnledger budget set --budget cap --unit usd_micros --limit 1000000
        turnledger goal open --goal g --objective Work --budgets cap
        turnledger turn admit --by agent:a --goal g --turn t --reserve usd_micros=500000
        turnledger turn writeback --by agent:a --goal g --turn t --outcome progress --usage usd_micros=996000");
    let told = site.ok("turnledger turn admit --by agent:a --goal g --reserve usd_micros=500000 2>&1 || true
        turnledger status; turnledger status g; turnledger log; turnledger audit journal --html report.html");
    let told = told.split_whitespace().collect::<Vec<_>>().join(" ");
    for words in [
        "refused: Budget cap has $0.004 available, and this needs $0.50.",
        "cap $1.00 $0.996 $0.004 99%",
        "cap $0.004 of $1.00 left",
        "reserving 1 turn, $0.50 until it is settled.",
    ] {
        assert!(told.contains(words), "{words} is not in {told}");
    }
    assert!(site.read("report.html").contains("agent:a: Settled Turn t as paid, for 1 turn, $0.996."));
}

#[test]
fn a_run_is_a_need_only_if_it_needs_something_and_is_called_what_it_is() {
    let site = Site::manual();
    site.ok("for goal in done cancelled failed capped; do
            turnledger goal open --goal $goal --objective Work
            turnledger run start --goal $goal --run r --workspace $goal --steps 1
        done
        for goal in done cancelled failed; do turnledger run stop --goal $goal --run r --reason $goal; done
        turnledger turn admit --by agent:a --goal capped --turn t
        turnledger turn writeback --by agent:a --goal capped --turn t --outcome progress --usage unknown");
    let needs = site.show("agenda")["needs_owner"].take();
    let titles: Vec<_> = needs.as_array().unwrap().iter().map(|it| json!([it["goal"], it["title"]])).collect();
    assert_eq!(titles, [json!(["failed", "Run r stopped"]), json!(["capped", "Run r out of steps"])]);
    assert_eq!(site.show("card --goal capped --words")["needs_owner"], json!([needs[1]]));
}

#[test]
fn a_stopped_goal_awaits_nobody() {
    let site = Site::manual();
    site.ok("turnledger goal open --goal g --objective Work
        turnledger todo add --goal g --todo ship --class user_gate --text 'Ship it?'
        turnledger todo add --goal g --todo key --class user_action --text 'Renew the key'
        turnledger goal stop --goal g");
    let card = site.show("card --goal g --words");
    assert_eq!((&card["needs_owner"], &card["words"]["also"]), (&json!([]), &json!([])));
    let gate = &site.show("todos --goal g --words")["todos"][0];
    assert_eq!(gate["words"]["parts"][0]["text"], "left unfinished when the Goal closed");
}

#[test]
fn what_users_wrote_stays_apart_from_the_words_around_it() {
    let site = Site::manual();
    site.ok("turnledger goal open --goal g --objective Work; turnledger goal stop --goal g --reason '<b>{}</b>'");
    let parts = json!([
        { "kind": "words", "text": "The owner stopped it: " },
        { "kind": "quote", "text": "<b>{}</b>" },
        { "kind": "words", "text": "." },
    ]);
    assert_eq!(site.show("card --goal g --words")["words"]["why"][0]["lead"]["parts"], parts);
    assert_eq!(site.show("card --goal g").get("words"), None);
}

#[test]
fn why_names_who_approved_a_gate() {
    let site = Site::manual();
    let told = site.ok("turnledger goal open --goal g --objective Work
        turnledger todo add --goal g --todo ship --class user_gate --text 'Ship it?'
        turnledger todo complete --by owner:grace --goal g --todo ship --evidence Approved
        turnledger why g");
    assert!(told.contains("owner:grace: Approved gate ship (Ship it?): Approved."), "{told}");
}
