//! Keeping providers' keys from the commands that need none, and out of the ledger.

use std::env;
use std::process::Command;

/// How the names of the variables that hold providers' keys end.
const ENDINGS: [&str; 10] = [
    "_API_KEY",
    "_API_TOKEN",
    "_AUTH_TOKEN",
    "_OAUTH_TOKEN",
    "_ADMIN_KEY",
    "ANTHROPIC_CUSTOM_HEADERS",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AZURE_OPENAI_AD_TOKEN",
    "HF_TOKEN",
    "HUGGING_FACE_HUB_TOKEN",
];
/// A shorter value would be found in ordinary words.
const SHORTEST_KEY: usize = 8;

fn keys() -> impl Iterator<Item = (String, String)> {
    let variables = env::vars_os().map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into()));
    variables.filter(|(name, _): &(String, String)| ENDINGS.iter().any(|ending| name.ends_with(ending)))
}

/// A check runs code that an agent wrote. So it gets no key, which would spend past the meter, and none of our own
/// variables, with which its tests would write to this ledger.
pub(crate) fn withhold_secrets(command: &mut Command) {
    for (name, _) in keys() {
        command.env_remove(name);
    }
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("TURNLEDGER")) {
        command.env_remove(name);
    }
}

/// The ledger removes only secrets of well-known shapes. These are known by their values.
pub(super) fn without_keys(mut text: String) -> String {
    for (_, key) in keys().filter(|(_, key)| key.trim().len() >= SHORTEST_KEY) {
        text = text.replace(key.trim(), "[redacted]");
    }
    text
}
