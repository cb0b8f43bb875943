//! Pointing at the meter the agents that take no base URL from a variable. None of their files is touched.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path};

use serde_json::json;

use super::handover::{AGENTS, Environment, PI_EXTENSION};
use crate::output::CommandLine;

const PI_SCRIPT: &str = r#"export default function (pi) {
  pi.registerProvider("anthropic", { baseUrl: process.env.ANTHROPIC_BASE_URL });
  pi.registerProvider("openai", { baseUrl: process.env.OPENAI_BASE_URL });
}
"#;

/// Where the meter serves OpenAI's API, and the variable that holds a stand-in for its key.
pub(super) struct OpenAi<'a> {
    pub(super) url: String,
    pub(super) key_variable: Option<&'a str>,
}

/// Gives each agent its arguments, whether it is `program` or is started by it. The files for that go in `folder`.
pub(super) fn point(
    program: &OsStr,
    arguments: &mut Vec<OsString>,
    openai: &OpenAi<'_>,
    folder: &Path,
) -> io::Result<Environment> {
    let extension = folder.join(PI_EXTENSION);
    fs::write(&extension, PI_SCRIPT)?;
    let pi = vec!["--extension".into(), extension.to_string_lossy().into_owned()];

    let mut has_wrapper = false;
    for (name, added) in AGENTS.into_iter().zip([codex(openai), pi]) {
        if Path::new(program).file_name() == Some(name.as_ref()) {
            arguments.splice(..0, added.into_iter().map(OsString::from));
        } else if let Ok(installed) = which::which(name) {
            let line = CommandLine::new().word("exec").word(&path::absolute(installed)?.to_string_lossy());
            let line = added.iter().map(String::as_str).fold(line, CommandLine::word);
            fs::write(folder.join(name), format!("#!/bin/sh\n{line} \"$@\"\n"))?;
            fs::set_permissions(folder.join(name), Permissions::from_mode(0o700))?;
            has_wrapper = true;
        }
    }
    if !has_wrapper {
        return Ok(Vec::new());
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([folder.into()].into_iter().chain(env::split_paths(&path))).map_err(io::Error::other)?;
    Ok(vec![("PATH", Some(path))])
}

fn codex(openai: &OpenAi<'_>) -> Vec<String> {
    let login =
        openai.key_variable.map_or("requires_openai_auth=true".into(), |name| format!("env_key={}", json!(name)));
    let provider = format!(r#"{{name="Turnledger",base_url={},wire_api="responses",{login}}}"#, json!(openai.url));
    let settings = [
        r#"model_provider="turnledger""#.into(),
        format!("model_providers.turnledger={provider}"),
        // Codex sets no limit on the provider's searches, so the meter would refuse every request.
        r#"web_search="disabled""#.into(),
    ];
    settings.into_iter().flat_map(|setting| ["-c".into(), setting]).collect()
}
