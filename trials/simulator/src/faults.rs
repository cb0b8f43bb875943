//! What can happen to a cache folder while its ledger is closed.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::dice::Dice;

/// Deletes, cuts or flips a bit in the cache's files of one kind, or in all. Returns whether there were any.
///
/// It rolls the same dice whatever it finds, as which files there are depends on a background thread.
pub(crate) fn damage_cache(folder: &Path, dice: &Dice) -> Result<bool> {
    let (kind, harm, place) = (dice.pick(&["", "manifest", "snapshot", "run", "run"]), dice.below(4), dice.roll());
    let files = fs::read_dir(folder).into_iter().flatten().collect::<Result<Vec<_>, _>>()?;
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
