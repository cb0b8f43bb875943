//! Files that a command is asked to write.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use turnledger::internal::WholeFile;

use super::WriteFailed;

/// The file that `--output` names, unless it means standard output.
pub(crate) fn file_named(output: Option<PathBuf>) -> Option<PathBuf> {
    output.filter(|path| path != Path::new("-"))
}

/// Makes a file appear whole, once `write` has filled it and the disk has it.
pub(crate) fn write_whole<T>(path: &Path, replace: bool, write: impl FnOnce(&File) -> Result<T>) -> Result<T> {
    let name = path.display();
    let file = WholeFile::create(path, replace).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => anyhow!("{name} exists. Choose another name, or replace it with --force"),
        ErrorKind::InvalidInput => anyhow!("cannot write {name}: {error}"),
        _ => anyhow!(error).context(WriteFailed(name.to_string())),
    })?;
    let result = write(file.as_file())?;
    file.keep().context(WriteFailed(name.to_string())).map(|()| result)
}
