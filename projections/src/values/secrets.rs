//! Removing secrets from text. A journal is for ever and is handed to auditors, so a secret must never reach it.
//!
//! Ordinary text loses only what is unmistakably a secret, since an objective must read as it was written. A
//! diagnostic comes from a machine and often quotes a request, so it loses whatever might be one.
//!
//! Cleaning what is already clean changes nothing. A command is cleaned once by each process that it passes through,
//! and must come out the same by every route, or sending it again would be taken for a different command.

use std::borrow::Cow;
use std::sync::OnceLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

const REDACTED: &str = "[redacted]";
const DIAGNOSTIC_CHARS: usize = 600;
/// Text settles in two or three passes. The limit keeps the time for any other text in proportion to its length.
const MAX_PASSES: usize = 8;

/// One shape of secret. Its regex is compiled only once a text passes the cheap test, which most never do.
struct Shape {
    might_match: fn(&str) -> bool,
    /// The secret is whichever group took part in the match.
    pattern: &'static str,
    regex: OnceLock<Regex>,
}

const fn shape(might_match: fn(&str) -> bool, pattern: &'static str) -> Shape {
    Shape { might_match, pattern, regex: OnceLock::new() }
}

static UNMISTAKABLE: [Shape; 9] = [
    // A private key, to its last line or, if that was cut off, to the end of the text.
    shape(
        |text| text.contains("PRIVATE KEY"),
        r"(?s)(-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|\z))",
    ),
    // Turnledger's own: the key that signs checkpoints, and a token or the secret of a sign-in link.
    shape(|text| text.contains("PRIVATE+KEY+"), r"(PRIVATE\+KEY\+[^\s+]+\+[0-9a-f]{8}\+[A-Za-z0-9+/=]+)"),
    shape(|text| text.contains("tlk_"), r"(tlk_[\w-]{32,})"),
    // Tokens that their issuers mark with a prefix, at the start of a word or just after an escape or a colour code.
    shape(
        |text| long_words(text).any(|word| TOKEN_MARKS.iter().any(|mark| word.contains(mark))),
        r"(?x) (?:\b|_|\\[nrt]|%3[Dd]|%20|\[[0-9;]*m) (
            sk-(?:ant|proj|or|svcacct|admin|live|test)-[\w-]{16,} | sk-[\w-]*[A-Za-z0-9]{20,}[\w-]*
          | [srp]k_(?:live|test)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9+/=]{24,}
          | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,} | gl(?:pat|rt|dt|ptt)-[\w.-]{19,}[\w-]
          | xox[abeoprs]-[A-Za-z0-9-]{10,} | xapp-\d-[A-Za-z0-9-]{10,}
          | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,}
          | (?:hf|npm|gsk|r8)_[A-Za-z0-9]{30,} | (?:xai|pplx)-[A-Za-z0-9]{32,} | pypi-AgE[\w-]{20,}
          | (?:dop_v1|shpat|shpss)_[a-f0-9]{32,} | hvs\.[\w-]{24,}
          | SG\.[\w-]{16,}\.[\w-]{16,} | AGE-SECRET-KEY-1[A-Z0-9]{40,}
          | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
        )",
    ),
    shape(|text| text.contains("hooks.slack.com/"), r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})"),
    // An authorization header: any value after a scheme, or one without a scheme that is no ordinary word.
    shape(
        |text| mentions(text, "authorization") || mentions(text, "api-key"),
        r#"(?xi) (?:authorization|api-key) \\?["']? [\ \t]* [:=] [\ \t]* \\?["']? (?:
            (?:bearer|basic|token|negotiate|ntlm|apikey|api-key|key|bot) [\ \t]+ ([\w.~+/=:-]+)
          | (?:digest|oauth|aws4-hmac-sha256) [\ \t]+ (\w+=[^\r\n]+)
          | ([\w.~+/=-]{20,} | [\w.~+/=-]{6,}\d[\w.~+/=-]* | [\w.~+/=-]*\d[\w.~+/=-]{7,})
        )"#,
    ),
    shape(|text| text.contains("earer "), r"\b[Bb]earer +([\w.~+/-]{15,}\d[\w.~+/=-]*|[\w.~+/-]*\d[\w.~+/=-]{15,})"),
    // The password in a URL. It may itself hold an @, so it runs to the last one before the path.
    shape(|text| text.contains("://") && text.contains('@'), r#"[A-Za-z0-9+.-]://[^\s/:?\#"]*:([^\s/?\#"]+)@"#),
    // A password among the parameters of a URL or a connection string.
    shape(
        |text| text.contains('=') && (mentions(text, "pass") || mentions(text, "pwd")),
        r#"(?i)(?:[?&;]|\\u0026)(?:[\w.-]*(?:passw(?:or)?d|passphrase)|pass|pwd)=([^\s&"]*[^\s&"'\\])"#,
    ),
];

const TOKEN_MARKS: &[&str] = &[
    "sk-",
    "k_live_",
    "k_test_",
    "whsec_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "glrt-",
    "gldt-",
    "glptt-",
    "xox",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "ya29.",
    "GOCSPX-",
    "hf_",
    "npm_",
    "gsk_",
    "r8_",
    "xai-",
    "pplx-",
    "pypi-",
    "dop_v1_",
    "shpat_",
    "shpss_",
    "hvs.",
    "SG.",
    "AGE-SECRET-KEY-",
    "eyJ",
];

static POSSIBLE: [Shape; 6] = [
    shape(|text| text.contains("://") && text.contains('@'), r#"://([^\s/"]+|[^\s/:"]+:[^\s"@]+)@"#),
    shape(|text| text.contains("://"), r#"://[^\s?\#"']*[?\#]([^\s"']+)"#),
    // Cookies run to the end of their line. Once they are gone and the lines are joined, what follows them stays.
    shape(|text| mentions(text, "cookie"), r#"(?i)cookie\\?["']?[ \t]*[:=][ \t]*(?:(\[redacted\]) |([^\r\n]+))"#),
    shape(|text| mentions(text, "bearer "), r"(?i)\bbearer +([\w.~+/=-]*[\d_][\w.~+/=-]*)"),
    // A labelled value. The label ends in the telling word, so `max_tokens=500` stays.
    shape(
        names_a_secret,
        r#"(?xi) (?:key|token|secret|passw(?:or)?d|passphrase|pwd|[\W_]pass|credentials?|signature|[\W_]sig|[\W_]auth|authorization)
            \\?["']? [\ \t]* (?:=>?|:) [\ \t]* (?:(?:bearer|basic|token)[\ \t]+)?
            (?: \\"(.+?)\\" | "((?:[^"\\]|\\.)+)" | '([^']+)' | ["']?([^\s"']+) )"#,
    ),
    shape(
        |text| text.contains("--") && names_a_secret(text),
        r"(?i)--[\w-]*(?:key|token|secret|password) +([^\s-]\S*)",
    ),
];

/// Lines of a stack trace as JavaScript, Java, Python, Rust and Go print them.
static STACK_FRAME: Shape = shape(
    |text| text.contains('\n') || text.contains(" at "),
    r#"(?xm) ^[\ \t]+at\ [^\n]*$ | ^[\ \t]*at\ [^\n]*(?::\d+\)?|\(native\)|<anonymous>\)?)\r?$
     | \ +at\ (?:async\ |new\ )?[\w.$<>]+\ ?\([^\s()]+:\d+\)
     | ^[\ \t]*File\ "[^\n]*",\ line\ \d+[^\n]*(?:\n\ {4,}[^\n]*)* | ^Traceback\ \(most\ recent\ call\ last\):
     | ^stack\ backtrace: | ^[\ \t]+\d+:\ [^\n]*(?:::|0x)[^\n]*$ | ^[\ \t]+\.\.\.\ \d+\ more
     | ^goroutine\ \d+\ \[[^\n]*$ | ^[^\n]*\n\t[^\n]*\.go:\d+[^\n]*$"#,
);

static TERMINAL_CODE: Shape = shape(|text| text.contains('\x1b'), r"\x1b\[[0-9;?]*[ -/]*[@-~]");

impl Shape {
    /// Replaces the secret within each match, or removes the whole of a match that has no group.
    fn remove<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        if !(self.might_match)(&text) {
            return text;
        }
        let compile = || RegexBuilder::new(self.pattern).unicode(false).build().expect("the patterns are tested");
        let cleaned = self.regex.get_or_init(compile).replace_all(text.as_bytes(), |found: &Captures<'_>| {
            let whole = found.get_match();
            let Some(secret) = found.iter().skip(1).flatten().next() else { return Vec::new() };
            let (before, after) = (whole.start()..secret.start(), secret.end()..whole.end());
            [&text.as_bytes()[before], REDACTED.as_bytes(), &text.as_bytes()[after]].concat()
        });
        match cleaned {
            Cow::Borrowed(_) => text,
            Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        }
    }
}

fn long_words(text: &str) -> impl Iterator<Item = &str> {
    text.split_ascii_whitespace().filter(|word| word.len() >= 15)
}

fn mentions(text: &str, word: &str) -> bool {
    text.as_bytes().windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
}

fn names_a_secret(text: &str) -> bool {
    ["key", "token", "secret", "pass", "pwd", "credential", "sig", "auth"].iter().any(|word| mentions(text, word))
}

/// Removes what is unmistakably a secret.
pub(super) fn clean_text(text: &str) -> Cow<'_, str> {
    until_settled(text, remove_unmistakable)
}

/// Removes whatever might be a secret, and leaves one short line.
pub(super) fn clean_diagnostic(text: &str) -> Cow<'_, str> {
    until_settled(text, remove_possible)
}

/// Repeats a pass until it changes nothing, since removing one thing or joining two lines can bring a secret to light.
fn until_settled(text: &str, pass: fn(&str) -> Cow<'_, str>) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_PASSES {
        let cleaned = pass(&text);
        if cleaned == text {
            return text;
        }
        text = cleaned.into_owned().into();
    }
    REDACTED.into()
}

fn remove_unmistakable(text: &str) -> Cow<'_, str> {
    UNMISTAKABLE.iter().fold(text.into(), |text, shape| shape.remove(text))
}

fn remove_possible(text: &str) -> Cow<'_, str> {
    if text.trim().is_empty() {
        return "".into();
    }
    // Codes and control characters go first, as one inside a secret would hide it from the patterns.
    let mut plain = TERMINAL_CODE.remove(text.into()).into_owned();
    plain.retain(|letter| !letter.is_control() || matches!(letter, '\n' | '\r' | '\t'));
    let frameless = STACK_FRAME.remove(remove_unmistakable(&plain));
    let line = one_line(&POSSIBLE.iter().fold(frameless, |text, shape| shape.remove(text)));
    if line.is_empty() { REDACTED.into() } else { line.into() }
}

/// Cleans one of the ledger's own messages, which may quote what the caller sent.
pub(super) fn clean_message(text: &str) -> String {
    one_line(&clean_text(text))
}

fn one_line(text: &str) -> String {
    let lines = text.split(char::is_control).map(str::trim).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join(" ").chars().take(DIAGNOSTIC_CHARS).collect()
}
