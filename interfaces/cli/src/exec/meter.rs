//! `exec --meter`: a meter on loopback for one Turn, whose calls pay for what the command uses.

use std::collections::HashSet;
use std::env;
use std::ffi::{OsStr, OsString};
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use turnledger::prelude::*;
use turnledger_meter::proxy::{Access, Credentials, Denial, Key, Meter, Notice, Pass, Payer, Provider};
use turnledger_meter::{MODEL_LABEL, UNITS};

use super::agents::{self, OpenAi};
use super::handover::Environment;
use super::note::note;
use super::usage::UsageFile;
use crate::exit::Exit;
use crate::metering::{self, Setup};
use crate::output::{BAD, Page, WriteFailed};
use crate::render;

/// The admission of a Turn that reserves nothing in the meter's units, since its calls do.
pub(crate) fn admission(mut admit: TurnAdmit) -> Result<TurnAdmit> {
    if let Some(unit) = UNITS.into_iter().find(|unit| admit.reserve.iter().any(|reserve| reserve.get(*unit).is_some()))
    {
        bail!("--meter reserves {unit} for each call, so --reserve {unit} would charge twice");
    }
    if let Some((name, _)) = admit.labels.iter().flat_map(Labels::iter).find(|(name, _)| metering::is_own_label(name)) {
        bail!("--meter labels each call with its {name}, so --labels cannot");
    }
    admit.free = Some(UNITS.map(Unit::from).into());
    Ok(admit)
}

/// The refusal of a budget that has no room for any call. It would not refuse the Turn, which is free.
pub(super) fn used_up(ledger: &Ledger, admit: &TurnAdmit) -> Result<Option<Refusal>> {
    let mut probe = admit.clone();
    probe.free = None;
    for unit in UNITS {
        probe.reserve.get_or_insert_default().insert(unit.into(), 1);
    }
    // A budget for each model asks for this label before any other says that it has no room.
    probe.labels.get_or_insert_default().insert(MODEL_LABEL.into(), "any".into());
    Ok(ledger.preview(probe)?.err().filter(|refusal| refusal.code() == Code::BudgetExhausted))
}

/// The meter while the command runs.
pub(super) struct TurnMeter {
    meter: Meter,
    door: Arc<Door>,
}

/// Knows the command by its secrets, and tells the user what became of its requests.
struct Door {
    payer: Payer,
    /// Each of the providers' keys, and what the command has in its place.
    stand_ins: Vec<(Key, String)>,
    /// For a provider with no key here, what the base URL holds.
    secret: String,
    heard: Mutex<Heard>,
}

/// What a command's calls met that was not its own fault.
pub(crate) enum Trouble {
    Budget(Box<Refusal>),
    Provider {
        class: ProviderFailure,
        cause: String,
        retry_after: Option<Span>,
    },
    /// The meter cannot work as it was set up, as for a model with no price.
    Setup(String),
}

#[derive(Default)]
pub(super) struct Heard {
    pub(super) calls: u64,
    /// The model of the latest answer.
    pub(super) model: Option<Model>,
    /// What the latest call met, or a refusal that no later call makes good.
    pub(super) trouble: Option<Trouble>,
    /// What was told already.
    told: HashSet<String>,
    /// The exit status that the refusals call for.
    refused: Option<Exit>,
}

impl TurnMeter {
    pub(super) fn start(setup: Setup, payer: Payer) -> Result<Self> {
        let mut stand_ins = Vec::new();
        for key in setup.keys {
            stand_ins.push((key, format!("tlm_{}", metering::random()?)));
        }
        let secret = format!("{:.32}", metering::random()?);
        let door = Arc::new(Door { payer, stand_ins, secret, heard: Mutex::default() });
        let meter = Meter::start((Ipv4Addr::LOCALHOST, 0).into(), setup.prices, setup.upstreams, door.clone())?;
        Ok(Self { meter, door })
    }

    /// Gives the variables that lead the command here, and adds the arguments that do if it needs some.
    pub(super) fn lead(&self, program: &OsStr, arguments: &mut Vec<OsString>, folder: &Path) -> Result<Environment> {
        let urls = Provider::ALL.map(|provider| (provider.url_variable(), Some(self.url(provider).into())));
        let keys = self.door.stand_ins.iter().map(|(key, stand_in)| (key.variable, Some(stand_in.into())));
        let key_variable = self.door.keys_of(Provider::OpenAi).next_back().map(|(key, _)| key.variable);
        let openai = OpenAi { url: self.url(Provider::OpenAi), key_variable };
        let path =
            agents::point(program, arguments, &openai, folder).context(WriteFailed("a temporary file".into()))?;
        Ok(urls.into_iter().chain(keys).chain(path).chain(no_proxy()).collect())
    }

    fn url(&self, provider: Provider) -> String {
        let has_own_login = self.door.keys_of(provider).next().is_none();
        self.meter.base_url(provider, has_own_login.then_some(&self.door.secret))
    }

    /// Settles the calls that are in flight, and takes out of the usage file what they have paid for.
    pub(super) fn stop(self, usage: &mut UsageFile) -> Heard {
        // A call that is cut off from here on says nothing of its provider.
        let trouble = self.door.heard.lock().trouble.take();
        drop(self.meter);
        let heard = std::mem::take(&mut *self.door.heard.lock());
        if heard.calls > 0 {
            usage.retain(|unit| unit != "usd" && !UNITS.contains(&unit));
        }
        Heard { trouble, ..heard }
    }

    /// [Stops](Self::stop), and gives the status with which to end a loop, whatever the command made of a refusal.
    pub(super) fn finish(self, usage: &mut UsageFile, turn: &TurnGuard, ledger: &Ledger) -> Option<Exit> {
        let mut heard = self.stop(usage);
        if heard.calls == 0 && heard.refused.is_none() && usage.sums().next().is_none() {
            note("The command made no call through the meter, and reported no usage. Nothing capped what it spent.");
            heard.refused = Some(Exit::Refused);
        }
        match ledger.view(TurnView::new(turn.goal(), turn.id())) {
            Ok(turn) => {
                // With no reservation to fall back on, a missing file leaves nothing in doubt.
                usage.is_unsure &= turn.reserve.iter().any(|(unit, _)| unit.is_metered());
                heard.tell_of_calls(&turn);
            }
            Err(error) => tracing::warn!(%error, "cannot add up a Turn's calls"),
        }
        heard.refused
    }
}

impl Heard {
    fn tell_of_calls(&self, turn: &TurnDetail) {
        let debits =
            UNITS[..2].iter().filter_map(|unit| Some(((*unit).into(), *turn.call_debits.as_ref()?.get(*unit)?)));
        let debits: Totals = debits.collect();
        let calls = if self.calls == 1 { "1 call".into() } else { format!("{} calls", self.calls) };
        match (self.calls, debits.is_empty()) {
            (0, _) => {}
            (_, true) => note(format!("{calls} cost nothing.")),
            (_, false) => note(format!("{calls} cost {}.", render::amounts(&debits))),
        }
    }

    fn tell_once(&mut self, topic: String, text: String) {
        if self.told.insert(topic) {
            note(text);
        }
    }

    /// Agents make small calls beside their main ones, and those may still fit after the main one was refused.
    fn meet(&mut self, trouble: Option<Trouble>) {
        let stands = match &self.trouble {
            Some(Trouble::Budget(refusal)) => refusal.retry_at().is_none(),
            Some(Trouble::Setup(_)) => true,
            _ => false,
        };
        if !stands {
            self.trouble = trouble;
        }
    }

    fn hear_answer(&mut self, model: &str, status: u16, retry_after: Option<Span>) {
        self.model =
            Some(model).filter(|model| crate::options::actor(&format!("agent:{model}")).is_ok()).map(Model::from);
        let class = match status {
            401..=403 => ProviderFailure::Account,
            429 => ProviderFailure::RateLimit,
            408 | 500.. => ProviderFailure::Transient,
            // Any other error is in what the command asked.
            _ => return self.meet(None),
        };
        self.meet(Some(Trouble::Provider { class, cause: format!("It answered {status} for {model}."), retry_after }));
    }

    fn refuse(&mut self, denial: &Denial) {
        match denial {
            Denial::Refused(refusal, _) if refusal.code() == Code::BudgetExhausted => {
                self.meet(Some(Trouble::Budget(refusal.clone())));
            }
            Denial::Refused(refusal, _)
                if matches!(refusal.code(), Code::Held | Code::GoalClosed | Code::RunStopped | Code::TurnClosed) => {}
            Denial::Refused(..) | Denial::Unpriced(_) => self.meet(Some(Trouble::Setup(denial.to_string()))),
            _ => {}
        }
        // A budget's figures change from one refusal to the next.
        let (topic, exit) = match denial {
            Denial::Refused(refusal, _) => match &**refusal {
                Refusal::BudgetExhausted { budget, of, .. } => (format!("{budget} {of:?}"), Exit::of_refusal(refusal)),
                Refusal::RunBudgetExhausted { budget, .. } => (format!("Run {budget}"), Exit::Refused),
                _ => (denial.to_string(), Exit::of_refusal(refusal)),
            },
            _ => (denial.to_string(), Exit::Refused),
        };
        if self.told.insert(topic) {
            Page::for_log().labelled(BAD, "call refused:", format!("{denial} [{}]", denial.code())).eprint();
        }
        // Trying later helps only if it would help every call.
        if self.refused != Some(Exit::Refused) {
            self.refused = Some(exit);
        }
    }
}

impl Door {
    fn keys_of(&self, provider: Provider) -> impl DoubleEndedIterator<Item = &(Key, String)> {
        self.stand_ins.iter().filter(move |(key, _)| key.provider == provider)
    }
}

impl Access for Door {
    fn pass(&self, credentials: &Credentials<'_>) -> Result<Pass, Denial> {
        // Hashes compare in constant time.
        let is_same = |given: &str, own: &str| blake3::hash(given.as_bytes()) == blake3::hash(own.as_bytes());
        let payer = self.payer.clone();
        let why = match self.keys_of(credentials.provider).next() {
            Some((first, _)) => {
                let held = self.keys_of(credentials.provider);
                let shown = held.filter(|(_, own)| credentials.keys.iter().any(|given| is_same(given, own)));
                let keys: Vec<Key> = shown.map(|(key, _)| key.clone()).collect();
                if !keys.is_empty() {
                    return Ok(Pass { payer, keys: Some(keys) });
                }
                format!("A request lacks the key in {}. To use another login, unset that for exec.", first.variable)
            }
            None if credentials.secret.is_some_and(|given| is_same(given, &self.secret)) => {
                return Ok(Pass { payer, keys: None });
            }
            None => format!("A request was not sent to the whole of {}.", credentials.provider.url_variable()),
        };
        // It may be any program's on this machine, so it does not decide how `exec` exits.
        self.heard.lock().tell_once(why.clone(), why.clone());
        Err(Denial::Unknown(why))
    }

    fn notice(&self, notice: Notice<'_>) {
        let mut heard = self.heard.lock();
        match notice {
            Notice::Called => heard.calls += 1,
            Notice::Answered { model, status, retry_after } => heard.hear_answer(model, status, retry_after),
            Notice::Denied(Denial::Upstream(why)) => {
                heard.meet(Some(Trouble::Provider {
                    class: ProviderFailure::Transient,
                    cause: why.clone(),
                    retry_after: None,
                }));
                heard.tell_once(why.clone(), why.clone());
            }
            Notice::Denied(denial) => heard.refuse(denial),
            Notice::Lowered { model, cap } => heard.tell_once(
                format!("lowered {model}"),
                format!("The output cap of a call to {model} was lowered to {cap} tokens, to fit the budget."),
            ),
            Notice::Overran { model, unit } => heard.tell_once(
                format!("overran {model}"),
                format!("The meter's bound was wrong: {model} billed more {unit} than was reserved. All is charged."),
            ),
            Notice::Unsettled(error) => {
                let text = format!("A call could not be settled, and is charged its reservation: {error}");
                heard.tell_once("unsettled".into(), text);
            }
        }
    }
}

/// Keeps a command that has a proxy from asking it for this machine.
fn no_proxy() -> Environment {
    if !["http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]
        .iter()
        .any(|name| env::var_os(name).is_some())
    {
        return Vec::new();
    }
    let names = ["no_proxy", "NO_PROXY"];
    let hosts = match names.iter().find_map(|name| env::var(name).ok().filter(|hosts| !hosts.is_empty())) {
        Some(hosts) if hosts == "*" => hosts,
        Some(hosts) => format!("{hosts},{}", Ipv4Addr::LOCALHOST),
        None => Ipv4Addr::LOCALHOST.to_string(),
    };
    names.map(|name| (name, Some(hosts.clone().into()))).into()
}
