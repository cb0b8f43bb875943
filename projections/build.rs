//! Digests the source, so that processes which share a ledger can tell whether they are the same build.

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_macros,
    clippy::disallowed_types,
    reason = "only the library must be pure"
)]

use std::path::Path;
use std::{fs, io};

use xxhash_rust::xxh3::Xxh3;

fn main() -> io::Result<()> {
    let mut digest = Xxh3::new();
    add_folder(Path::new("src"), &mut digest)?;
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=TURNLEDGER_SOURCE_DIGEST={:016x}", digest.digest());
    Ok(())
}

fn add_folder(folder: &Path, digest: &mut Xxh3) -> io::Result<()> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        paths.push(entry?.path());
    }
    paths.sort();
    for path in paths {
        if path.is_dir() {
            add_folder(&path, digest)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            digest.update(&fs::read(path)?);
        }
    }
    Ok(())
}
