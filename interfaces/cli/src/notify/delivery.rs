//! Getting messages to one webhook or program, however long that takes.

use std::collections::VecDeque;
use std::io::{Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use reqwest::Url;
use reqwest::blocking::Client;
use reqwest::header::CONTENT_TYPE;
use reqwest::redirect::Policy;

use crate::exec::{self, note};

const TIMEOUT: Duration = Duration::from_secs(15);
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

pub(crate) enum Target {
    Webhook(Url, Client),
    Program(String),
}

impl Target {
    pub(super) fn parse(typed: &str) -> Result<Self> {
        let first_word = typed.split_whitespace().next().unwrap_or_default();
        if first_word.contains("://") {
            let url = Url::parse(typed.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            let url = url.context("--notify has no http or https URL")?;
            // A redirect would turn the POST into a GET, which tells nobody anything.
            let client = Client::builder().timeout(TIMEOUT).redirect(Policy::none());
            let is_local = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
            return Ok(Self::Webhook(url, if is_local { client.no_proxy() } else { client }.build()?));
        }
        let is_known = [typed, first_word].into_iter().any(|program| which::which(program).is_ok());
        ensure!(is_known, "--notify takes an http or https URL, or a program that can be run");
        Ok(Self::Program(typed.into()))
    }

    fn deliver(&self, json: &str) -> Result<()> {
        match self {
            Self::Webhook(url, client) => {
                let request = client.post(url.clone()).header(CONTENT_TYPE, "application/json").body(json.to_owned());
                // The URL is a secret.
                let status = request.send().map_err(reqwest::Error::without_url)?.status();
                ensure!(status.is_success(), "the webhook answered {status}");
                Ok(())
            }
            Self::Program(program) => run(program, json),
        }
    }
}

fn run(program: &str, json: &str) -> Result<()> {
    // A file, as a program that does not read a pipe would block its writer.
    let mut input = tempfile::tempfile()?;
    writeln!(input, "{json}")?;
    input.rewind()?;
    let mut command = exec::typed_command(program);
    exec::withhold_secrets(&mut command);
    let mut child = command.stdin(input).stdout(Stdio::null()).process_group(0).spawn()?;
    let started = Instant::now();
    while started.elapsed() < TIMEOUT {
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "the program ended with {status}");
            return Ok(());
        }
        thread::sleep(Duration::from_millis(20));
    }
    killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL)?;
    child.wait()?;
    bail!("the program took more than {}s", TIMEOUT.as_secs())
}

/// A message, on its way to every target.
pub(super) struct Parcel {
    json: String,
    targets_left: AtomicUsize,
}

impl Parcel {
    pub(super) fn new(json: String, targets: usize) -> Self {
        Self { json, targets_left: targets.into() }
    }

    pub(super) fn is_delivered(&self) -> bool {
        self.targets_left.load(SeqCst) == 0
    }
}

enum Order {
    Deliver(Arc<Parcel>),
    /// End any pause, as the process is ending.
    Hurry,
}

/// The thread that serves one target. It ends when this is dropped.
pub(super) struct Courier(Sender<Order>);

impl Courier {
    pub(super) fn start(target: Target) -> Result<Self> {
        let (sender, orders) = crossbeam_channel::unbounded();
        thread::Builder::new().name("turnledger-courier".into()).spawn(move || serve(&target, &orders))?;
        Ok(Self(sender))
    }

    pub(super) fn take(&self, parcel: Arc<Parcel>) {
        self.order(Order::Deliver(parcel));
    }

    pub(super) fn hurry(&self) {
        self.order(Order::Hurry);
    }

    fn order(&self, order: Order) {
        if self.0.send(order).is_err() {
            tracing::warn!("a thread that delivers notifications has ended");
        }
    }
}

fn serve(target: &Target, orders: &Receiver<Order>) {
    let mut queue = VecDeque::new();
    let mut pause = FIRST_PAUSE;
    let mut next_try = Instant::now();
    loop {
        let order = if queue.is_empty() { orders.recv().map_err(Into::into) } else { orders.recv_deadline(next_try) };
        match order {
            Ok(Order::Deliver(parcel)) => queue.push_back(parcel),
            Ok(Order::Hurry) if pause > FIRST_PAUSE * 2 => {
                pause = FIRST_PAUSE * 2;
                next_try = Instant::now();
            }
            Ok(Order::Hurry) => {}
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                let Some(parcel) = queue.pop_front() else { continue };
                let Err(error) = target.deliver(&parcel.json) else {
                    parcel.targets_left.fetch_sub(1, SeqCst);
                    pause = FIRST_PAUSE;
                    continue;
                };
                if pause == FIRST_PAUSE {
                    note(format!("A notification failed, and will be tried again: {error:#}"));
                }
                // It goes last, so that one message that is always refused blocks no other.
                queue.push_back(parcel);
                next_try = Instant::now() + pause;
                pause = (pause * 2).min(LONGEST_PAUSE);
            }
        }
    }
}
