//! Text that came from a journal may be of any length, so whatever is kept of it is clipped first.

/// Copies `text`, ending it with an ellipsis after at most `limit_bytes` if it is longer.
pub(crate) fn clip(text: &str, limit_bytes: usize) -> String {
    if text.len() <= limit_bytes {
        return text.to_owned();
    }
    let end = (0..=limit_bytes).rfind(|&index| text.is_char_boundary(index)).unwrap_or(0);
    format!("{}…", &text[..end])
}
