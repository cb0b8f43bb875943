//! The packages' type declarations are those of today's definitions. `UPDATE_TYPES=1` rewrites them.

use std::path::Path;
use std::{env, fs};

use turnledger::prelude::{Command, Event, View};
use turnledger_embed::model::{Model, python_stub, typescript_declarations};

fn check(file: &str, expected: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(file);
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(&path, expected).unwrap();
    }
    let saved = fs::read_to_string(path).unwrap();
    assert!(saved == expected, "{file} is stale: run UPDATE_TYPES=1 cargo test -p turnledger-embed");
    let definitions = Command::ALL.iter().chain(View::ALL).map(|definition| definition.name);
    for name in definitions.chain(Event::NAMES.iter().copied()) {
        assert!(saved.contains(&format!("{name:?}")), "{file} lacks {name}");
    }
}

#[test]
fn the_python_stub_is_current() {
    check("python/turnledger/model.pyi", &python_stub(&Model::of_catalog()));
}

#[test]
fn the_typescript_declarations_are_current() {
    check("node/lib/model.d.ts", &typescript_declarations(&Model::of_catalog()));
}

#[test]
fn no_two_types_share_a_name() {
    // The schema's generator would tell them apart by a number, which could move from one release to the next.
    let numbered: Vec<_> =
        Model::of_catalog().types.into_keys().filter(|name| name.ends_with(char::is_numeric)).collect();
    assert_eq!(numbered, [""; 0]);
}
