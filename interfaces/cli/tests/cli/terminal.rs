//! What reaches a terminal, and what happens when a pipe closes.

use std::process::Stdio;

use crate::support::{Site, eventually};

#[test]
fn users_text_sends_no_control_sequence() {
    let site = Site::manual();
    site.ok(r#"
        text=$'red \e[31m title \e]0;x\a back \r\b \302\233 \342\200\256'
        turnledger goal open --goal g --objective "$text" --criteria "$text"
        turnledger todo add --goal g --todo t --text "$text" --class user_gate --validator "$text"
    "#);
    let calls = ["status g", "status", "why g", "log", "show briefing --goal g", "show todos --goal g", "$'\\e[31m'"];
    for call in calls {
        let ran = site.run(&format!("CLICOLOR_FORCE=1 turnledger {call}"));
        let shown = ran.stdout + &ran.stderr;
        assert!(
            !["\x1b[31m ", "\x1b[31m'", "\x1b]", "\x07", "\r", "\x08", "\u{9b}", "\u{202e}"]
                .iter()
                .any(|it| shown.contains(it)),
            "{shown:?}"
        );
        assert!(shown.contains("\\u{1b}[31m") || ran.status == 2, "{shown:?}");
    }
}

#[test]
fn a_printed_command_runs_as_printed_whatever_its_text() {
    let site = Site::empty();
    site.ok(r#"
        export TURNLEDGER='my ledger'; turnledger init
        turnledger goal open --goal='-$(true);' --objective x
        turnledger todo add --goal='-$(true);' --todo "it's" --text x --class user_gate --validator $'touch `x`\n\e\\\''
    "#);
    let card = site.ok("turnledger --ledger 'my ledger' status -- '-$(true);'");
    let command = &card[card.find("turnledger --ledger").unwrap()..card.find(" or\n").unwrap()];
    assert!(site.ok(command).contains("status done"));
}

#[test]
fn colour_is_only_for_terminals() {
    let site = Site::manual();
    assert!(!site.ok("turnledger tick").contains('\x1b'));
    assert!(site.ok("CLICOLOR_FORCE=1 turnledger tick").contains('\x1b'));
}

#[test]
fn a_closed_pipe_is_quiet_and_changes_no_status() {
    let site = Site::manual();
    let calls = [("log", 0), ("log --json", 0), ("export", 0), ("schema", 0), ("completions bash", 0), ("--help", 0)];
    for (call, status) in calls.into_iter().chain([("--json turn admit --goal none", 1)]) {
        let (_, closed) = std::io::pipe().unwrap();
        let output = site.shell(&format!("turnledger {call}")).stdout(closed).output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(status), ""), "{call}");
    }
}

#[test]
fn a_damaged_store_is_an_error_and_no_panic() {
    let site = Site::manual();
    site.ok("for file in $(find .turnledger -name db); do head -c 4096 /dev/zero | tr '\\0' x > $file; done");
    let ran = site.run("turnledger status");
    assert!(ran.status == 3 && ran.stderr.starts_with("error:"), "{ran:?}");
}

#[test]
fn following_and_waiting_see_what_another_process_writes() {
    let site = Site::live();
    site.ok("turnledger goal open --goal g --objective x; turnledger goal open --goal other --objective x");
    let start = |script| site.shell(script).stderr(Stdio::null()).spawn().unwrap();
    let mut follower = start("exec turnledger log g --follow > log.txt");
    let mut waiter = start("exec turnledger --json show agenda --wait owner > agenda.json");
    eventually("the log starts", || site.read("log.txt").contains("Opened"));
    site.ok("turnledger turn admit --goal other; turnledger hold place --goal g --kind user --reason Lunch");

    assert!(waiter.wait().unwrap().success());
    assert_eq!(site.json("cat agenda.json")["result"]["needs_owner"][0]["text"], "Lunch");
    eventually("the log shows the hold", || site.read("log.txt").contains("Lunch"));
    follower.kill().and_then(|()| follower.wait()).unwrap();
    assert!(!site.read("log.txt").contains("Admitted"));
}
