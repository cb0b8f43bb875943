//! Finding the ledger from a subfolder.

use std::os::unix::fs::{chown, symlink};

use crate::support::Site;

fn project() -> Site {
    let site = Site::live();
    site.ok("turnledger goal open --goal g --objective 'Ship it'; mkdir -p src/deep");
    site
}

#[test]
fn a_subfolder_uses_the_ledger_above_and_hands_it_to_an_agent() {
    let site = project();
    site.ok("cd src/deep; turnledger status g; turnledger verify; turnledger export");
    let handed = site.ok("cd src/deep; turnledger exec g -- printenv TURNLEDGER");
    assert_eq!(handed.trim(), site.path(".turnledger").canonicalize().unwrap().to_str().unwrap());
    assert!(!site.path("src/deep/.turnledger").exists());
}

#[test]
fn a_place_that_is_named_is_never_looked_for() {
    let site = project();
    assert_eq!(site.run("cd src; turnledger --ledger .turnledger status").status, 2);
    assert_eq!(site.run("cd src; TURNLEDGER=.turnledger turnledger status").status, 2);
}

#[test]
fn init_and_restore_make_a_ledger_here_and_the_nearest_is_used() {
    let site = project();
    assert!(site.ok("cd src; turnledger init").contains("note:"));
    assert_eq!(site.run("cd src/deep; turnledger status g").status, 1);
    let restored = site.ok("turnledger export -o all.jsonl; cd src/deep; turnledger restore ../../all.jsonl");
    assert!(restored.contains("note:"), "{restored}");
    site.ok("cd src/deep; turnledger status g");
}

#[test]
fn another_users_ledger_is_neither_used_nor_passed() {
    let site = project();
    // Only root can give a folder away, and to anyone else `/` is another user's.
    if rustix::process::geteuid().is_root() {
        site.ok("cd src; turnledger init");
        chown(site.path("src/.turnledger"), Some(65534), None).unwrap();
    } else {
        symlink("/", site.path("src/.turnledger")).unwrap();
    }
    let ran = site.run("cd src/deep; turnledger status");
    assert_eq!(ran.status, 2);
    assert!(ran.stderr.contains("belongs to another user"), "{ran:?}");
    site.ok("cd src/deep; turnledger schema tick; turnledger init; turnledger status");
}
