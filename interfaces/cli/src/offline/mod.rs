//! The commands that check a journal and write nothing to it. `turnledger-replay` does their work.

mod audit;
mod check;
mod inputs;
mod proofs;
mod verdict;

use anyhow::Result;
use clap::Subcommand;

use crate::exit::Exit;
use crate::options::Options;

#[derive(Subcommand)]
pub(crate) enum Offline {
    Verify(check::Verify),
    Replay(check::Replay),
    #[command(subcommand)]
    Audit(audit::Audit),
    Keygen(proofs::Keygen),
    Checkpoint(proofs::Sign),
    Prove(proofs::Prove),
    CheckProof(proofs::CheckProof),
}

impl Offline {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        match self {
            Self::Verify(verb) => verb.run(options),
            Self::Replay(verb) => verb.run(options),
            Self::Audit(audit::Audit::Journal(verb)) => verb.run(options),
            Self::Keygen(verb) => verb.run(options),
            Self::Checkpoint(verb) => verb.run(options),
            Self::Prove(verb) => verb.run(options),
            Self::CheckProof(verb) => verb.run(options),
        }
    }
}
