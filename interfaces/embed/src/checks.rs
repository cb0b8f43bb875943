//! The calls that read the journal itself: its head, its export, replay and the regression kit.

use std::fs::File;
use std::io::{BufReader, BufWriter, ErrorKind};

use turnledger::internal::WholeFile;
use turnledger_replay::regression::{self, Strictness};
use turnledger_replay::{Source, replay, verify};

use crate::answer::Head;
use crate::call::Options;
use crate::failure::Result;
use crate::handle::Handle;
use crate::{Answer, Failure};

pub(crate) fn run(handle: &Handle, method: &str, options: &Options) -> Result<Answer> {
    if let Some(place) = &options.place {
        return check(place.as_str().into(), method, options);
    }
    handle.with_ledger(|ledger| match method {
        "head" => {
            let turnledger::Head { seq, hash } = ledger.head()?;
            Answer::of("Head", &Head { seq, hash })
        }
        "export" => {
            let export = begin(options)?;
            let end = ledger.journal().export(BufWriter::new(export.as_file()), drop)?;
            export.keep().map_err(|error| Failure::file(&options.file, error))?;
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
        "record" => {
            let baseline = begin(options)?;
            let report = regression::record(source, baseline.as_file())?;
            if report.ok {
                baseline.keep().map_err(|error| Failure::file(file, error))?;
            }
            Answer::of("Report", &report)
        }
        "compare" => {
            let baseline = BufReader::new(File::open(file).map_err(|error| Failure::file(file, error))?);
            let strictness = if *strict { Strictness::Strict } else { Strictness::Values };
            Answer::of("Comparison", &regression::compare(source, baseline, strictness)?)
        }
        unknown => Err(Failure::invalid(format_args!("there is no method {unknown}"))),
    }
}

fn begin(Options { file, replace, .. }: &Options) -> Result<WholeFile> {
    WholeFile::create(file, *replace).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => Failure::file(file, "it exists, and is replaced only with the option replace"),
        _ => Failure::file(file, error),
    })
}
