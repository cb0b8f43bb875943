//! Seeded histories of puts, writes and merges, held against a `BTreeMap`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;

use super::{Error, FileSet, LocalFile, Map, SortedFile};

/// Each key's value, and the round in which it was put.
type Model = BTreeMap<Vec<u8>, (Vec<u8>, u64)>;

/// Few enough that they repeat and are prefixes of each other. Some are empty, and some alike for 16 bytes.
fn key(rng: &mut Rng) -> Vec<u8> {
    let mut key = if rng.u8(..4) == 0 { vec![1; 16] } else { Vec::new() };
    key.extend((0..rng.usize(..5)).map(|_| [0, 1, 255][rng.usize(..3)]));
    key
}

/// Mostly short, and now and then longer than a block. Half of them compress.
fn value(rng: &mut Rng) -> Vec<u8> {
    let length = if rng.u8(..40) == 0 { rng.usize(4000..6000) } else { rng.usize(..200) };
    let mut value = vec![rng.u8(..); length];
    if rng.bool() {
        rng.fill(&mut value);
    }
    value
}

fn put_some(rng: &mut Rng, map: &mut Map, model: &mut Model, round: u64) {
    for _ in 0..rng.usize(..25) {
        let key = key(rng);
        let value = value(rng);
        map.put(&key, &value);
        model.insert(key, (value, round));
    }
}

fn assert_agrees(rng: &mut Rng, map: &Map, model: &Model, seed: u64) -> Result<()> {
    for _ in 0..8 {
        let key = key(rng);
        assert_eq!(map.get(&key)?.as_ref(), model.get(&key).map(|(value, _)| value), "seed {seed}");
    }
    let prefix = key(rng);
    let under = model.iter().filter(|(key, _)| key.starts_with(&prefix));
    let expected: Vec<_> = under.map(|(key, (value, _))| (key.clone(), value.clone())).collect();
    assert_eq!(map.scan(&prefix, i64::MIN).collect::<Result<Vec<_>, _>>()?, expected, "seed {seed}");
    Ok(())
}

fn reopen(folder: &Path, set: &FileSet) -> Result<FileSet> {
    let mut files = Vec::new();
    for meta in set.metas() {
        files.push(SortedFile::new(Box::new(LocalFile::open(folder.join(meta.name()))?), meta));
    }
    Ok(FileSet::lasting(folder, files))
}

#[test]
fn a_lasting_set_agrees_with_a_btreemap_at_every_version() -> Result<()> {
    for seed in 0..8 {
        let rng = &mut Rng::with_seed(seed);
        let folder = tempfile::tempdir()?;
        let set = FileSet::lasting(folder.path(), Vec::new());
        let mut map = Map::default();
        let mut model = Model::new();
        let mut history = vec![model.clone()];
        let mut merged = None;
        for round in 1..=40 {
            put_some(rng, &mut map, &mut model, round);
            assert_agrees(rng, &map, &model, seed)?;
            let frozen = map.freeze(set.files());
            if let Some(file) = set.write(&frozen, round, round as i64)? {
                set.add(file);
            }
            history.push(model.clone());
            // A merge is installed a round after it is written, as when it runs beside the writer.
            if let Some(merged) = merged.take() {
                set.install(merged);
            }
            if rng.u8(..4) > 0 {
                merged = set.merge_next()?;
            }
            assert_agrees(rng, &map, &model, seed)?;

            let since = rng.u64(..=round);
            let recent = map.scan(&[], since as i64).collect::<Result<BTreeMap<_, _>, _>>()?;
            for (key, (value, put)) in &model {
                assert!(recent.get(key).map_or(*put < since, |found| found == value), "seed {seed}");
            }
        }
        assert!(set.metas().iter().any(|meta| meta.level == 2), "seed {seed}");
        let reopened = reopen(folder.path(), &set)?;
        for (version, model) in (0..).zip(&history) {
            assert_agrees(rng, &reopened.map_at(version), model, seed)?;
        }
    }
    Ok(())
}

#[test]
fn a_temporary_set_agrees_with_a_btreemap() -> Result<()> {
    for seed in 0..4 {
        let rng = &mut Rng::with_seed(seed);
        let set = FileSet::temporary();
        let mut map = Map::default();
        let mut model = Model::new();
        for round in 1..=80 {
            put_some(rng, &mut map, &mut model, round);
            set.absorb(&map.freeze(set.files()))?;
            assert_agrees(rng, &map, &model, seed)?;
        }
        let oldest = &set.metas()[0];
        assert!(oldest.level == 2 && oldest.entries <= model.len() as u64, "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_flipped_bit_is_an_error_that_names_its_file() -> Result<()> {
    let rng = &mut Rng::with_seed(0);
    let folder = tempfile::tempdir()?;
    let set = FileSet::lasting(folder.path(), Vec::new());
    let mut map = Map::default();
    for _ in 0..100 {
        map.put(&key(rng), &value(rng));
    }
    set.add(set.write(&map.freeze(set.files()), 1, 1)?.expect("it is not empty"));
    let name = set.metas()[0].name();
    let sound = fs::read(folder.path().join(&name))?;
    // The filter and the directory are at the end.
    for place in (0..sound.len()).step_by(211).chain((sound.len() - 200..sound.len()).step_by(7)) {
        let mut bytes = sound.clone();
        bytes[place] ^= 1 << rng.u8(..8);
        fs::write(folder.path().join(&name), bytes)?;
        let damaged = reopen(folder.path(), &set)?.map_at(1);
        let error = damaged.get(&[]).err().or_else(|| damaged.scan(&[], 0).find_map(Result::err));
        assert!(matches!(error, Some(Error::Unreadable(problem)) if problem.contains(&name)), "byte {place}");
    }
    Ok(())
}
