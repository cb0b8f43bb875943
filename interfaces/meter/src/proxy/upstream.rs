//! The providers. Where they are comes only from whoever starts the meter, never from a request.

use std::error::Error as _;
use std::fmt;
use std::net::IpAddr;
use std::time::Duration;

use hyper::HeaderMap;
use hyper::body::Bytes;
use hyper::header::{ACCEPT_ENCODING, CONNECTION, HeaderValue};
use hyper::http::request::Parts;
use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, Url};

use super::route::{Provider, Route};
use crate::error::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A model may think for this long before its first byte. Most callers give up sooner.
const READ_TIMEOUT: Duration = Duration::from_secs(3600);
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(120);

/// The headers in which clients send a key.
pub(super) const KEY_HEADERS: [&str; 3] = ["authorization", "x-api-key", "api-key"];
/// The header in which a caller gives labels. It is not forwarded.
pub(super) const LABELS_HEADER: &str = "turnledger-labels";

/// Headers that belong to one connection, or that are worked out again for the next.
const HOP_HEADERS: [&str; 11] = [
    "connection",
    "content-length",
    "expect",
    "host",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// Where requests go.
#[derive(Clone)]
pub struct Upstreams {
    openai: Upstream,
    anthropic: Upstream,
}

#[derive(Clone)]
struct Upstream {
    /// What a path such as `/messages` is added to.
    base: Url,
    client: Client,
}

impl Upstreams {
    /// What `OPENAI_BASE_URL` and `ANTHROPIC_BASE_URL` name, or else the providers. `variable` gives a variable's value.
    pub fn new(variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let upstream = |provider: Provider| {
            let name = provider.url_variable();
            let given = variable(name).filter(|url| !url.trim().is_empty());
            let text = given.as_deref().unwrap_or(match provider {
                Provider::OpenAi => "https://api.openai.com/v1",
                Provider::Anthropic => "https://api.anthropic.com",
            });
            let mut base = parse(text).ok_or_else(|| Error::Invalid(format!("{name} is no http or https URL")))?;
            let path = base.path().trim_end_matches('/');
            let version = if provider == Provider::Anthropic && !path.ends_with("/v1") { "/v1" } else { "" };
            base.set_path(&format!("{path}{version}"));
            let client = builder(&base).redirect(Policy::none()).read_timeout(READ_TIMEOUT).build();
            Ok::<_, Error>(Upstream { client: client.map_err(failure)?, base })
        };
        Ok(Self { openai: upstream(Provider::OpenAi)?, anthropic: upstream(Provider::Anthropic)? })
    }

    /// The URL under which a provider's paths are.
    pub fn url(&self, provider: Provider) -> &str {
        self.of(provider).base.as_str()
    }

    fn of(&self, provider: Provider) -> &Upstream {
        match provider {
            Provider::OpenAi => &self.openai,
            Provider::Anthropic => &self.anthropic,
        }
    }

    /// The caller's request as the provider gets it.
    pub(super) fn request(&self, head: &Parts, keys: Option<&[Key]>, body: Bytes) -> reqwest::RequestBuilder {
        let route = Route::of(head);
        let Upstream { base, client } = self.of(route.provider);
        let mut url = base.clone();
        url.set_path(&format!("{}{}", base.path().trim_end_matches('/'), route.path));
        let query: Vec<&str> = base.query().into_iter().chain(head.uri.query()).collect();
        url.set_query(Some(query.join("&")).filter(|query| !query.is_empty()).as_deref());

        let mut headers = head.headers.clone();
        remove_hop_headers(&mut headers);
        headers.remove(LABELS_HEADER);
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        if let Some(keys) = keys {
            for name in KEY_HEADERS {
                headers.remove(name);
            }
            for key in keys {
                headers.insert(key.header, key.value.clone());
            }
        }
        client.request(head.method.clone(), url).headers(headers).body(body)
    }
}

pub(super) fn remove_hop_headers(headers: &mut HeaderMap) {
    let listed = headers.get(CONNECTION).and_then(|names| names.to_str().ok()).unwrap_or_default().to_owned();
    for name in listed.split(',').map(str::trim).chain(HOP_HEADERS) {
        headers.remove(name);
    }
}

/// A provider's key, as a variable gave it.
#[derive(Clone)]
pub struct Key {
    /// The variable.
    pub variable: &'static str,
    /// Whose key it is.
    pub provider: Provider,
    header: &'static str,
    value: HeaderValue,
}

impl Key {
    /// The keys that are set. `variable` gives a variable's value.
    pub fn all(variable: impl Fn(&str) -> Option<String>) -> Result<Vec<Self>> {
        let known = [
            ("OPENAI_API_KEY", Provider::OpenAi, "authorization", "Bearer "),
            ("CODEX_API_KEY", Provider::OpenAi, "authorization", "Bearer "),
            ("ANTHROPIC_API_KEY", Provider::Anthropic, "x-api-key", ""),
            ("ANTHROPIC_AUTH_TOKEN", Provider::Anthropic, "authorization", "Bearer "),
        ];
        let mut keys = Vec::new();
        for (name, provider, header, scheme) in known {
            let Some(key) = variable(name).filter(|key| !key.trim().is_empty()) else { continue };
            let value = HeaderValue::try_from(format!("{scheme}{}", key.trim()));
            let mut value = value.map_err(|_| Error::Invalid(format!("{name} holds what no header can")))?;
            value.set_sensitive(true);
            keys.push(Self { variable: name, provider, header, value });
        }
        Ok(keys)
    }

    /// An error without this key, which some providers quote.
    pub(super) fn removed_from(&self, error: Vec<u8>) -> Vec<u8> {
        let key = self.value.to_str().unwrap_or_default().trim_start_matches("Bearer ");
        match str::from_utf8(&error) {
            // Local servers take a placeholder such as `x`, which is no secret and may be any error's word.
            Ok(text) if key.len() >= 8 => text.replace(key, "[key]").into(),
            _ => error,
        }
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key").field("variable", &self.variable).finish_non_exhaustive()
    }
}

/// The text at a URL.
pub fn download(url: &str) -> Result<String> {
    let url = parse(url).ok_or_else(|| Error::Invalid("that is no http or https URL".into()))?;
    let get = async {
        let client = builder(&url).timeout(DOWNLOAD_TIMEOUT).build()?;
        client.get(url).send().await?.error_for_status()?.text().await
    };
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(get).map_err(failure)
}

fn parse(url: &str) -> Option<Url> {
    Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// A client that honours `HTTPS_PROXY`, except on the way to this machine.
fn builder(url: &Url) -> ClientBuilder {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    let builder = Client::builder().connect_timeout(CONNECT_TIMEOUT).pool_idle_timeout(IDLE_TIMEOUT);
    if is_local { builder.no_proxy().tls_built_in_root_certs(url.scheme() == "https") } else { builder }
}

fn failure(error: reqwest::Error) -> Error {
    std::io::Error::other(describe(error)).into()
}

/// An error with its causes, and without its URL, which may hold a password.
pub(super) fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |&cause| cause.source()) {
        text += &format!(": {cause}");
    }
    text
}
