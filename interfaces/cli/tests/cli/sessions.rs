//! Whole sittings at the command line, with all that they print.

use crate::support::Site;

fn check(name: &str, site: &Site, lines: &str) {
    insta::with_settings!({ filters => vec![("[0-9a-f]{64}", "HASH")], omit_expression => true }, {
        insta::assert_snapshot!(name, site.transcript(lines));
    });
}

#[test]
fn making_a_ledger() {
    let lines = "
        turnledger status
        turnledger --json turn admit --goal g
        test ! -e .turnledger
        turnledger init --clock manual
        turnledger init
        turnledger init --clock system
        turnledger status
        mkdir papers; touch papers/thesis; turnledger --ledger papers init
        ls papers
        TURNLEDGER=other turnledger init
        turnledger --ledger 'no such' log
        turnledger --by ada status
        turnledger tick --at 2999-01-01T00:00:00Z; turnledger status
    ";
    check("making_a_ledger", &Site::empty(), lines);
}

#[test]
fn paying_for_turns() {
    let lines = "
        turnledger budget set --budget day --unit tokens --limit 10000 --resets day
        turnledger goal open --goal g --objective 'Ship the parser' --budgets day
        turnledger --by agent:a turn admit --goal g --turn t1
        turnledger --by agent:a turn admit --goal g --turn t1 --reserve tokens=8000 --preview
        turnledger --by agent:a turn admit --goal g --turn t1 --reserve tokens=8000
        turnledger --by agent:a turn admit --goal g --turn t1 --reserve tokens=8000
        turnledger --by agent:a turn admit --goal g --turn t2 --reserve tokens=1
        TURNLEDGER_BY=agent:a turnledger turn writeback --goal g --turn t1 --outcome progress --usage tokens=5200 --at ${DAY}09:10:00Z
        turnledger --by agent:a turn admit --goal g --turn t1 --reserve tokens=8000
        turnledger --by agent:a turn admit --goal g --turn t2 --reserve tokens=8000
        turnledger --by agent:a --json turn admit --goal g --turn t2 --reserve tokens=8000
        turnledger --by agent:a budget set --budget day --unit tokens --limit 99999
        turnledger show budget --budget day
        turnledger show budget --budget day --as-of 6 --json
        turnledger show budget --budget day --now 2025-03-02T00:00:00Z --json
        turnledger show budget --budget night
        turnledger show settlements --group-by agent
        turnledger log -n 5
        turnledger log g --as-of 6 --last 1
        turnledger log g -n 1 --json
        turnledger why g
    ";
    check("paying_for_turns", &Site::manual(), lines);
}

#[test]
fn mistakes_in_flags() {
    let lines = "
        turnledger turn admit
        turnledger turn admit --goal g --reserve 8000
        turnledger turn admit --goal g --reserve tokens=8k
        turnledger turn admit --goal g --reserve tokens=0
        turnledger turn admit --goal g --reserve tokens=1 --reserve tokens=2
        turnledger turn admit --goal g --ttl soon --json
        turnledger turn spend --goal g --turn t --usage unknown --usage tokens=1
        turnledger turn writeback --goal g --turn t --outcome great
        turnledger goal stop --goal g --reason --preview
        turnledger schema turn.amit
        turnledger log --as-of 99
        turnledger log
    ";
    check("mistakes_in_flags", &Site::manual(), lines);
}

#[test]
fn a_morning_with_several_goals() {
    let site = Site::manual();
    site.ok("
        for goal in docs parser site; do turnledger goal open --goal $goal --objective \"Finish the $goal\"; done
        turnledger --by host:h run start --goal docs --run night --workspace repo --steps 2 --budgets tokens=900
        turnledger --by host:h act record --goal docs --run night --act a1 --kind commit --summary 'Add the index' --outcome succeeded
        turnledger --by host:h run stop --goal docs --run night --reason interrupted
        turnledger --by agent:a hold place --goal parser --kind decision --reason 'Keep the old syntax?'
        turnledger --by host:h hold place --goal site --kind supervisor --reason 'Release freeze'
    ");
    let lines = "
        turnledger status
        turnledger show agenda
        turnledger resume
        turnledger resume site
        turnledger resume site --broad
        turnledger continue parser
        turnledger continue docs --steps 5
        turnledger continue docs
        turnledger resume
        turnledger resume
        turnledger resume docs
        turnledger run stop --goal docs --run night-2 --reason failed
        turnledger resume docs
        turnledger why docs
        turnledger show agenda --wait audit --timeout 1ms
    ";
    check("a_morning_with_several_goals", &site, lines);
}

#[test]
fn a_long_story_keeps_the_hold_that_still_stands() {
    let site = Site::manual();
    site.ok(r#"
        turnledger goal open --goal g --objective 'Ship the parser'
        {
            for turn in 1 2 3; do
                echo '{"op":"turn.admit","by":"agent:a","goal":"g","turn":"t'$turn'"}'
                echo '{"op":"turn.writeback","by":"agent:a","goal":"g","turn":"t'$turn'","outcome":"progress","usage":{}}'
            done
        } | turnledger apply
    "#);
    let lines = r#"
        turnledger why g
        turnledger hold place --goal g --kind user --reason 'Back on Monday'
        for i in 1 2 3 4 5 6; do echo '{"op":"hold.place","goal":"g","kind":"load","reason":"A restart"}'; echo '{"op":"hold.release","goal":"g","kind":"load"}'; done | turnledger apply >/dev/null
        for i in 1 2 3; do echo '{"op":"turn.admit","by":"agent:a","goal":"g"}'; done | turnledger apply >/dev/null
        turnledger why g
    "#;
    check("a_long_story", &site, lines);
}
