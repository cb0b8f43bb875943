//! `serve` and `mcp`: the ledger for those who are not trusted with its folder.

use std::io::{self, IsTerminal};
use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;
use turnledger::prelude::*;
use turnledger_meter::proxy::Provider;
use turnledger_server::{Server, Settings};

use super::serve_meter;
use super::token::{self, Tokens};
use crate::exit::Exit;
use crate::metering::{Pricing, Setup};
use crate::notify::{Audience, Notifier, Targets};
use crate::options::Options;
use crate::output::{FAINT, GOOD, Page, WARNING};

/// Serve the HTTP API, and a console to open in a browser
#[derive(Args)]
pub(crate) struct Serve {
    /// The IP address and port. With port 0 the system chooses one
    #[arg(long, value_name = "ADDRESS", default_value_t = Settings::default().address, value_parser = address)]
    listen: SocketAddr,
    /// How many connections may be open at once
    #[arg(long, value_name = "NUMBER", default_value_t = Settings::default().connections)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    connections: u16,
    /// How long a client may take to send a request, stay idle, or leave a reply unread
    #[arg(long, value_name = "DURATION", default_value_t = Settings::default().client_timeout.into())]
    client_timeout: Span,
    /// Print the console's sign-in link even if the output is not a terminal. Whoever reads it first can sign in
    #[arg(long)]
    link: bool,
    /// Also serve a meter for OpenAI and Anthropic, whose API keys are tokens [default: 127.0.0.1:7412]
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "127.0.0.1:7412")]
    #[arg(value_parser = address)]
    meter: Option<SocketAddr>,
    #[command(flatten)]
    pricing: Pricing,
    #[command(flatten)]
    notify: Targets,
    #[command(flatten)]
    tokens: Tokens,
}

impl Serve {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let Self { listen: address, connections, client_timeout, link, meter, pricing, notify, tokens } = self;
        let is_sensible = (Span::seconds(1)..=Span::days(1)).contains(&client_timeout);
        ensure!(is_sensible, "--client-timeout must be from 1s to 1d");
        let settings = Settings { address, connections, client_timeout: client_timeout.into() };
        let ledger = options.ledger()?;
        let server = Server::bind(ledger.clone(), tokens.file(options, &ledger)?, settings)?;
        server.stop_on_signals()?;
        let bookmark = tokens.path(options)?.with_extension("notified");
        let notifier = Notifier::start(&ledger, notify.read()?, Audience::Ledger { bookmark })?;
        let start_meter =
            |at| serve_meter::start(at, Setup::read(options, &pricing)?, &ledger, tokens.file(options, &ledger)?);
        let meter = meter.map(start_meter).transpose()?;
        let meter_url = meter.as_ref().map(|meter| meter.base_url(Provider::Anthropic, None));
        if !address.ip().is_loopback() || meter.as_ref().is_some_and(|meter| !meter.address().ip().is_loopback()) {
            let warning = "Other machines can connect, and tokens travel in the clear unless a proxy adds TLS.";
            Page::new().labelled(WARNING, "warning:", warning).eprint();
        }
        let url = format!("http://{}", server.address());
        // Output that is no terminal tends to end in a log, where anyone could use the link.
        let is_wanted = link || io::stdout().is_terminal();
        let link = if is_wanted { Some(server.console_link(options.actor())?) } else { None };
        options.answer(&json!({ "ok": true, "url": url, "console": link, "meter": meter_url }), |page| {
            page.labelled(GOOD, "ok:", format!("Serving on {url}. Ctrl-C stops it.")).gap();
            if let Some(url) = &meter_url {
                page.line("Point a service at the meter, with a token as its API key:");
                page.verbatim(&format!("  OPENAI_BASE_URL={url}/v1 ANTHROPIC_BASE_URL={url}")).gap();
            }
            if let Some(link) = &link {
                page.line(format!("Open the console as {}:", options.actor())).verbatim(&format!("  {link}"));
                page.styled(FAINT, "The link works once, within an hour.").gap();
            } else {
                page.styled(FAINT, "The console's sign-in link is printed only on a terminal, or with --link.").gap();
            }
            page.hint("A program or another browser needs a token:", &tokens.hint(options));
        })?;
        let served = server.run();
        notifier.finish();
        served?;
        Ok(Exit::Done)
    }
}

fn address(text: &str) -> Result<SocketAddr> {
    let numeric = text.strip_prefix("localhost:").map_or(text.into(), |port| format!("127.0.0.1:{port}"));
    numeric.parse().ok().context("must be an IP address and a port, such as 127.0.0.1:7411")
}

/// Serve MCP on standard input and output, as the one actor that --by names
#[derive(Args)]
pub(crate) struct Mcp {
    /// Offer only these tools, such as turn_admit,turn_writeback [default: all of the role's]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    tools: Vec<String>,
    /// The only Goals that it may see and change [default: all]
    #[arg(long, value_name = "GOAL", num_args = 1..)]
    goals: Vec<String>,
}

impl Mcp {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        // A person at the command line is an owner unless they say otherwise. A model must never be one by default.
        let actor = options.by.clone().filter(|by| options.by_was_typed || !by.is(Role::Owner));
        let actor = actor.context("mcp needs --by, such as --by agent:coder")?;
        let ledger = options.ledger()?;
        let scope = token::scope(&ledger, &self.goals)?;
        turnledger_server::serve_mcp(ledger, actor, scope, &self.tools)?;
        Ok(Exit::Done)
    }
}
