//! The test vectors in `docs/format.md` are what this release reads, writes and hashes.

use anyhow::{Context, Result};
use turnledger::internal::Frame;
use turnledger::internal::codec::Undecodable;
use turnledger::journal::chain;
use turnledger::prelude::*;

/// The page's `text` block that begins with `# name`.
struct Vector(&'static str);

impl Vector {
    fn named(name: &str) -> Result<Self> {
        let page = include_str!("../../../docs/format.md");
        let (_, block) = page.split_once(&format!("```text\n# {name}\n")).context("no such vector")?;
        Ok(Self(block.split_once("```").context("no end")?.0))
    }

    /// The hexadecimal before each comment.
    fn bytes(&self) -> Result<Vec<u8>> {
        let lines = self.0.lines().filter(|line| !line.starts_with('{'));
        let digits: String = lines.filter_map(|line| line.split('#').next()).flat_map(str::split_whitespace).collect();
        (0..digits.len()).step_by(2).map(|index| Ok(u8::from_str_radix(&digits[index..index + 2], 16)?)).collect()
    }

    fn line(&self) -> Result<&'static str> {
        self.0.lines().find(|line| line.starts_with('{')).context("no line of an export")
    }
}

const PREVIOUS: Hash = Hash([0x11; 32]);

#[test]
fn each_vectors_bytes_line_and_hash_give_each_other() -> Result<()> {
    for name in ["No text", "Format 1", "With text", "One text erased"] {
        let vector = Vector::named(name)?;
        let bytes = vector.bytes()?;
        let entry = Entry { hash: chain(&PREVIOUS, &bytes), record: Record::from_bytes(&bytes)? };
        assert_eq!(serde_json::to_string(&entry.exported())?, vector.line()?, "{name}");
        assert_eq!(Entry::from_json(vector.line()?)?, entry, "{name}");
        assert_eq!(entry.record.to_bytes(), bytes, "{name}");
    }
    Ok(())
}

#[test]
fn erasing_the_one_vector_gives_the_other() -> Result<()> {
    let erased = Record::from_bytes(&Vector::named("With text")?.bytes()?)?.erased(|text| text == "4111");
    assert_eq!(erased.map(|record| record.to_bytes()), Some(Vector::named("One text erased")?.bytes()?));
    Ok(())
}

#[test]
fn a_sound_record_with_an_unknown_tag_or_later_rules_is_newer_and_not_damaged() -> Result<()> {
    let tagged = Vector::named("An unknown tag")?.bytes()?;
    assert!(matches!(Record::from_bytes(&tagged), Err(Undecodable::Newer(_))));
    let plain = Record::from_bytes(&Vector::named("No text")?.bytes()?)?;
    let later = Record { rules: turnledger::RULES_VERSION + 1, ..plain }.to_bytes();
    for bytes in [&tagged, &later] {
        let frame = Frame { seq: 2, previous: PREVIOUS, bytes, hash: chain(&PREVIOUS, bytes) };
        assert!(matches!(frame.entry(), Err(Error::NewerFormat(_))));
        assert!(matches!(Frame { hash: PREVIOUS, ..frame }.entry(), Err(Error::Damaged { .. })));
    }
    Ok(())
}
