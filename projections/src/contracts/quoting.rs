//! The back-quoted command in a criterion, and whether a change to it only mends its quotes.

/// The text before, within and after the back-quotes, if there is exactly one command.
pub(crate) fn only_command(criterion: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = criterion.split_once('`')?;
    let (command, after) = rest.split_once('`')?;
    (!after.contains('`')).then_some((before, command, after))
}

/// Whether `old` could not be parsed for an unclosed quote, and `new` differs only in quotes and backslashes.
pub(super) fn only_mends_quotes(old: &str, new: &str) -> bool {
    let bare = |command: &str| command.replace(['\'', '"', '\\'], "");
    has_unclosed_quote(old) && bare(old) == bare(new)
}

/// Reads quotes as a POSIX shell does: a backslash escapes the next character, except within single quotes.
fn has_unclosed_quote(command: &str) -> bool {
    let mut open = None;
    let mut letters = command.chars();
    while let Some(letter) = letters.next() {
        match (open, letter) {
            (None | Some('"'), '\\') => drop(letters.next()),
            (None, '\'' | '"') => open = Some(letter),
            (Some(quote), _) if quote == letter => open = None,
            _ => {}
        }
    }
    open.is_some()
}
