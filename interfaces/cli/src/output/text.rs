//! Words and numbers, made fit to read.

use textwrap::core::display_width;

/// Whether a terminal would act on a character, or reorder the text around it, and not just show it.
pub(crate) fn is_unsafe(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with such characters spelled out. Line breaks stay.
pub(crate) fn safe(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.replace("\r\n", "\n").chars() {
        match letter {
            '\t' => shown.push_str("    "),
            _ if letter != '\n' && is_unsafe(letter) => shown.extend(letter.escape_default()),
            _ => shown.push(letter),
        }
    }
    shown
}

/// The text, safe and with no line breaks.
pub(crate) fn one_line(text: &str) -> String {
    safe(text).replace('\n', " ")
}

/// The text on one line of at most `width` columns.
pub(crate) fn shorten(text: &str, width: usize) -> String {
    let line = one_line(text);
    if display_width(&line) <= width {
        return line;
    }
    let mut used = 0;
    let fits = |letter: &char| {
        used += display_width(letter.encode_utf8(&mut [0; 4]));
        used < width
    };
    format!("{}…", line.chars().take_while(fits).collect::<String>().trim_end())
}
