//! The calls that read the journal itself: its head, its export, replay and the regression kit.

use std::fs::File;
use std::io::{BufReader, BufWriter, Write};
use std::path::Path;

use turnledger_replay::regression::{self, Strictness};
use turnledger_replay::{Source, replay, verify};

use crate::answer::Head;
use crate::call::Options;
use crate::connection::Shared;
use crate::failure::Result;
use crate::{Answer, Failure};

pub(crate) fn run(shared: &Shared, method: &str, options: &Options) -> Result<Answer> {
    if let Some(place) = &options.place {
        return check(place.as_str().into(), method, options);
    }
    shared.with_ledger(|ledger| match method {
        "head" => {
            let turnledger::Head { seq, hash } = ledger.head()?;
            Answer::of("Head", &Head { seq, hash })
        }
        "export" => {
            let end = written_whole(options, |file| Ok(ledger.journal().export(file, drop)?))?;
            Answer::of("Head", &Head { seq: end.records, hash: end.head })
        }
        _ => check(ledger.into(), method, options),
    })
}

fn check(source: Source, method: &str, options @ Options { file, strict, .. }: &Options) -> Result<Answer> {
    match method {
        "verify" => Answer::of("Report", &verify(source)?),
        "replay" => Answer::of("Report", &replay(source)?),
        "trace" => Answer::of("Trace", &regression::trace(source)?),
        "record" => Answer::of("Report", &written_whole(options, |file| Ok(regression::record(source, file)?))?),
        "compare" => {
            let baseline = BufReader::new(File::open(file).map_err(|error| Failure::file(file, error))?);
            let strictness = if *strict { Strictness::Strict } else { Strictness::Values };
            Answer::of("Comparison", &regression::compare(source, baseline, strictness)?)
        }
        unknown => Err(Failure::invalid(format_args!("there is no method {unknown}"))),
    }
}

/// Makes the file appear only once all of it is on the disk. Only this user can read it.
fn written_whole<T>(
    Options { file: path, replace, .. }: &Options,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let failed = |error: std::io::Error| Failure::file(path, error);
    if path.symlink_metadata().is_ok_and(|existing| !(*replace && existing.is_file())) {
        return Err(Failure::file(path, "it exists, and only a plain file is replaced, with the option replace"));
    }
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let draft = tempfile::NamedTempFile::new_in(folder).map_err(|error| failed(error.kind().into()))?;
    let mut file = BufWriter::new(draft.as_file());
    let written = write(&mut file)?;
    file.flush().and_then(|()| draft.as_file().sync_all()).map_err(failed)?;
    drop(file);
    let placed = if *replace { draft.persist(path) } else { draft.persist_noclobber(path) };
    placed.map_err(|error| error.error).and_then(|_| File::open(folder)?.sync_all()).map_err(failed)?;
    Ok(written)
}
