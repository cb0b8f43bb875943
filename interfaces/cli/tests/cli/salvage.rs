//! Damaged folders, read-only and full disks, and `salvage`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Ran, Site, json_lines};

/// Lists every name in the ledger's folder, and a checksum of every file.
const FINGERPRINT: &str = "find .turnledger | sort; find .turnledger -type f -exec cksum {} + | sort";

/// A ledger of 42 records, whose export is `all.jsonl`. The record with `seq` N + 2 opens Goal `gN`.
fn used() -> Site {
    let site = Site::manual();
    let open = |n| json!({ "op": "goal.open", "goal": format!("g{n}"), "objective": format!("Objective <{n}>") });
    site.write("commands", (1..=40).map(|n| format!("{}\n", open(n))).collect::<String>());
    site.ok(r#"head -n 20 commands | turnledger apply; cp -r .turnledger half
        tail -n 20 commands | while read -r line; do turnledger apply <<<"$line"; done
        turnledger export -o all.jsonl"#);
    site
}

/// Flips a bit in the first `copies` places where sled has written a record. Its hash is the part that does not compress.
fn damage(site: &Site, seq: usize, copies: usize) {
    let record = json_lines(&site.read("all.jsonl")).swap_remove(seq - 1);
    let digits = record["hash"].as_str().unwrap();
    let part: Vec<_> = (16..48).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect();
    let mut bytes = fs::read(site.path(".turnledger/journal/db")).unwrap();
    let places: Vec<_> = (0..bytes.len()).filter(|at| bytes[*at..].starts_with(&part)).take(copies).collect();
    for at in places {
        bytes[at] ^= 1;
    }
    site.write(".turnledger/journal/db", bytes);
}

fn salvaged(site: &Site, options: &str) -> (i32, Value, Value) {
    let before = site.ok(FINGERPRINT);
    let Ran { status, stdout, .. } = site.run(&format!("turnledger --json {options} salvage new"));
    assert_eq!(site.ok(FINGERPRINT), before);
    let result: Value = serde_json::from_str(&stdout).unwrap();
    let kept = &result["records"];
    let first_lines = site.ok(&format!("head -n {kept} all.jsonl"));
    assert_eq!(site.ok("turnledger --ledger new export | sed '$d'"), first_lines);
    site.ok("turnledger --ledger new tick; turnledger --ledger new replay");
    (status, kept.clone(), result["lost"].clone())
}

#[test]
fn a_damaged_ledger_is_refused_and_salvage_says_what_is_lost() {
    let site = used();
    damage(&site, 32, usize::MAX);
    let refused = site.run("turnledger status");
    assert!(refused.status == 3 && refused.stderr.contains("the ledger is damaged"), "{refused:?}");
    assert_eq!(salvaged(&site, ""), (1, json!(31), json!(11)));
    let said = site.run("turnledger salvage").stdout;
    assert!(said.contains("kept: 31 records") && said.contains("lost: At least 11 records, from record 32."), "{said}");
}

#[test]
fn a_second_copy_of_a_page_is_found_even_after_sled_has_tried_to_open_it() {
    let site = used();
    // A record too long for a slot seals the tail, so that every record has been written twice.
    site.ok(r#"turnledger goal open --goal long --objective "$(seq 9000)"; turnledger export -o all.jsonl --force"#);
    damage(&site, 4, 1);
    for _ in 0..2 {
        assert_eq!(site.run("turnledger tick").status, 3);
    }
    assert_eq!(salvaged(&site, ""), (0, json!(43), json!(0)));
}

#[test]
fn a_journal_that_is_behind_its_saved_head_is_refused() {
    let site = used();
    site.ok("rm -r .turnledger/journal; cp -r half/journal .turnledger");
    for verb in ["status", "verify", "export"] {
        let ran = site.run(&format!("turnledger {verb}"));
        assert!(ran.status == 3 && ran.stderr.contains("ends at record 22, and it once reached 42"), "{ran:?}");
    }
    assert_eq!(salvaged(&site, ""), (1, json!(22), json!(20)));
}

#[test]
fn the_log_alone_is_enough_but_cannot_say_where_it_ended() {
    let site = used();
    site.ok("find .turnledger -type f ! -name db -delete");
    assert_eq!(salvaged(&site, ""), (1, json!(42), json!(0)));
    assert!(site.run("turnledger salvage").stdout.contains("more may be missing"));
}

#[test]
fn an_export_is_salvaged_up_to_its_first_bad_line() {
    let site = used();
    site.ok("sed 's/Objective <30>/Objective <31>/' all.jsonl > edited; head -n 11 all.jsonl | sed '$s/.$//' > cut");
    assert_eq!(salvaged(&site, "--ledger edited"), (1, json!(31), json!(11)));
    site.ok("rm -r new");
    assert_eq!(salvaged(&site, "--ledger cut"), (1, json!(10), json!(0)));
}

#[test]
fn salvage_writes_only_a_new_ledger_and_only_from_one_that_nobody_has_open() {
    let site = used();
    let before = site.ok(FINGERPRINT);
    site.ok("ln -s .turnledger link; mkdir empty");
    for words in [
        "salvage .turnledger/new",
        "salvage link/a/b",
        "salvage absent/../.turnledger/new",
        "salvage half",
        "salvage postgres://localhost/agents",
        "--ledger absent salvage",
        "--ledger empty salvage",
    ] {
        assert_eq!(site.run(&format!("turnledger {words}")).status, 2, "{words}");
    }
    assert_eq!(site.ok(FINGERPRINT), before);
    let in_use = site.run(
        r#"coproc turnledger apply
        echo '{"view":"goals"}' >&"${COPROC[1]}"; read -r <&"${COPROC[0]}"; turnledger salvage || exit"#,
    );
    assert!(in_use.status == 3 && in_use.stderr.contains("must be stopped first"), "{in_use:?}");
    assert_eq!(site.ok("ls -A | grep -c -- -salvaged || true"), "0\n");
}

#[test]
fn verify_replay_and_export_change_no_byte() {
    let site = used();
    let unchanged = |status| {
        let before = site.ok(FINGERPRINT);
        for verb in ["verify", "replay", "export"] {
            assert_eq!(site.run(&format!("turnledger {verb}")).status, status, "{verb}");
        }
        assert_eq!(site.ok(FINGERPRINT), before);
    };
    unchanged(0);
    damage(&site, 32, usize::MAX);
    unchanged(3);
}

/// Runs a script with mounts of its own, which go when it ends. `None` if that is not allowed here.
fn with_mounts(site: &Site, script: &str) -> Option<String> {
    if site.run("unshare --mount mount -t tmpfs none tmp").status != 0 {
        turnledger::testing::skip("mounting needs Linux and root");
        return None;
    }
    site.write("script", script);
    Some(site.ok("timeout 300 unshare --mount bash -e script"))
}

#[test]
fn verify_replay_export_and_salvage_work_on_a_read_only_mount() {
    let site = used();
    let script = "mount --bind -o ro .turnledger .turnledger
        if touch .turnledger/x; then exit 1; fi
        { turnledger verify; turnledger replay; turnledger salvage; } >/dev/null
        turnledger export";
    if let Some(export) = with_mounts(&site, script) {
        assert_eq!(export, site.read("all.jsonl"));
    }
}

#[test]
fn on_a_full_disk_a_command_exits_with_3_and_with_room_the_ledger_is_whole() {
    let site = Site::empty();
    let script = r#"mkdir disk; mount -t tmpfs -o size=4m none disk; export TURNLEDGER=disk/ledger
        turnledger init >/dev/null
        head -c 1500000 /dev/zero > disk/ballast
        text=$(head -c 20000 /dev/urandom | od -An -v -tx1 | tr -d '\n')
        until status=$?; [ $status != 0 ]; do
            turnledger --json goal open --goal "g$((++n))" --objective "$text" >last && cat last >>receipts
        done
        echo $status; cat last
        rm disk/ballast
        turnledger tick >/dev/null; turnledger replay >/dev/null; turnledger export >all.jsonl"#;
    let Some(said) = with_mounts(&site, script) else { return };
    assert!(said.starts_with("3\n") && said.contains("storage failed") && !said.contains("damaged"), "{said}");
    let receipts = json_lines(&site.read("receipts"));
    let export = site.read("all.jsonl");
    assert!(!receipts.is_empty() && receipts.iter().all(|it| export.contains(it["hash"].as_str().unwrap())));
}

#[test]
fn an_owner_that_met_a_full_disk_keeps_nobody_out_once_there_is_room() {
    let site = Site::empty();
    let script = r#"mkdir disk; mount -t tmpfs -o size=4m none disk; export TURNLEDGER=disk/ledger
        turnledger init >/dev/null
        turnledger log --follow >followed &
        until [ -s followed ]; do sleep 0.02; done
        cat /dev/zero > disk/ballast 2>/dev/null || true
        # The files have some room left within them.
        until status=$?; [ $status != 0 ]; do
            turnledger goal open --goal "g$((++n))" --objective "$(head -c 20000 /dev/urandom | base64 -w0)" >last 2>&1 && :
        done
        cat last; echo "exit $status"
        rm disk/ballast
        turnledger goal open --goal short --objective x >/dev/null; turnledger replay >/dev/null
        until grep -q short followed; do sleep 0.02; done; kill $!"#;
    let Some(said) = with_mounts(&site, script) else { return };
    assert!(said.contains("storage failed") && said.ends_with("exit 3\n"), "{said}");
}

#[test]
fn a_read_by_root_leaves_the_folder_its_users() {
    if !rustix::process::geteuid().is_root() {
        return turnledger::testing::skip("acting for another user needs root");
    }
    let site = used();
    let strays = site.ok("rm -r .turnledger/{run,.gitignore}; chown -R 4242:4242 .turnledger
        turnledger status >/dev/null; find .turnledger ! -uid 4242");
    assert_eq!(strays, "");
}
