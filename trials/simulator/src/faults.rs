//! What can happen to a cache folder while its ledger is closed.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};

use crate::dice::Dice;

/// Deletes, cuts or flips a bit in the cache's files of one kind, or in all. Returns whether there were any.
///
/// It rolls the same dice whatever it finds, as which files there are depends on a background thread.
pub(crate) fn damage_cache(folder: &Path, dice: &Dice) -> Result<bool> {
    let kind = dice.pick(&["", "manifest", "snapshot", "run", "run"]);
    let harm = dice.below(4);
    let place = dice.roll();
    let files = match fs::read_dir(folder) {
        Ok(files) => files.collect::<Result<Vec<_>, _>>()?,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        Err(error) => return Err(error).with_context(|| format!("cannot list {}", folder.display())),
    };
    let mut is_damaged = false;
    for file in files.iter().filter(|file| file.file_name().to_string_lossy().starts_with(kind)) {
        let mut bytes = fs::read(file.path())?;
        let Some(place) = (place as usize).checked_rem(bytes.len()) else { continue };
        match harm {
            0 => fs::remove_file(file.path())?,
            1 => fs::write(file.path(), &bytes[..place])?,
            _ => {
                bytes[place] ^= 1 << (place % 8);
                fs::write(file.path(), bytes)?;
            }
        }
        is_damaged = true;
    }
    Ok(is_damaged)
}
