//! Text for people: lines, labelled paragraphs, tables and commands, wrapped to the terminal.

use std::io::{self, Write};

use anstyle::Style;
use anyhow::Result;
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

use super::progress::above_live_line;
use super::{COMMAND, CommandLine, FAINT, PLAIN, STRONG, delivered, one_line, safe};

/// The least room that wrapped text is given, however far to the right it starts.
const NARROWEST: usize = 24;

/// Text that is ready to print. Whatever is added is made safe for a terminal first.
pub(crate) struct Page {
    text: String,
    width: usize,
    indent: usize,
    /// What stands in the margin of the next line.
    label: Option<String>,
}

impl Page {
    /// A page as wide as the terminal, or of 80 columns where there is none.
    pub(crate) fn new() -> Self {
        let terminal = terminal_size::terminal_size_of(io::stdout());
        let width = terminal.map_or(80, |(width, _)| usize::from(width.0).clamp(40, 120));
        Self { text: String::new(), width, indent: 0, label: None }
    }

    /// A page for errors and notes. Unless they go to a terminal each stays on one line, for logs and for `grep`.
    pub(crate) fn for_log() -> Self {
        let terminal = terminal_size::terminal_size_of(io::stderr());
        Self { width: terminal.map_or(u16::MAX, |(width, _)| width.0).into(), ..Self::new() }
    }

    /// The columns that are left beside the margin.
    pub(crate) fn room(&self) -> usize {
        self.width.saturating_sub(self.indent).max(NARROWEST)
    }

    /// Adds a paragraph.
    pub(crate) fn line(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.styled(PLAIN, text)
    }

    /// Adds a paragraph in a style.
    pub(crate) fn styled(&mut self, style: Style, text: impl AsRef<str>) -> &mut Self {
        let wrapping = Options::new(self.room()).word_splitter(WordSplitter::NoHyphenation).break_words(false);
        for line in textwrap::wrap(safe(text.as_ref()).trim_end(), wrapping).iter() {
            self.push(style, line);
        }
        self
    }

    /// Adds text with its own line breaks and no others.
    pub(crate) fn verbatim(&mut self, text: &str) -> &mut Self {
        for line in safe(text).lines() {
            self.push(PLAIN, line);
        }
        self
    }

    /// Adds an empty line, unless the page starts or has one here.
    pub(crate) fn gap(&mut self) -> &mut Self {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
        self
    }

    /// Adds a paragraph that hangs from a label, such as `error:`.
    pub(crate) fn labelled(&mut self, style: Style, label: &str, text: impl AsRef<str>) -> &mut Self {
        self.beside(style, label, display_width(&one_line(label)) + 1, |page| _ = page.line(text))
    }

    /// Adds what `body` writes, beside a margin that starts with a label. With no body there is no label.
    pub(crate) fn beside(
        &mut self,
        style: Style,
        label: &str,
        margin: usize,
        body: impl FnOnce(&mut Self),
    ) -> &mut Self {
        let (outer, label) = (self.label.take(), one_line(label));
        let before = outer.clone().unwrap_or_else(|| " ".repeat(self.indent));
        let padding = " ".repeat(margin.saturating_sub(display_width(&label)));
        self.label = Some(format!("{before}{}{padding}", paint(style, &label)));
        self.indent += margin;
        body(self);
        self.indent -= margin;
        self.label = self.label.take().and(outer);
        self
    }

    /// Adds a command to copy. A long one is broken as a shell allows.
    pub(crate) fn command(&mut self, command: &CommandLine) -> &mut Self {
        let mut line = String::new();
        for part in &command.parts {
            if !line.is_empty() && display_width(&line) + display_width(part) + 2 > self.room() {
                self.push(COMMAND, &format!("{line}\\"));
                line = "  ".into();
            }
            line = format!("{line}{part} ");
        }
        self.push(COMMAND, line.trim_end());
        self
    }

    /// Adds advice, and the command that follows it.
    pub(crate) fn hint(&mut self, advice: &str, command: &CommandLine) -> &mut Self {
        self.beside(STRONG, "hint:", 6, |page| _ = page.line(advice).command(command))
    }

    /// Adds rows in columns, under headings if there are any. The last column wraps, and numbers align to the right.
    pub(crate) fn table(&mut self, headings: &[&str], rows: &[Vec<String>]) -> &mut Self {
        let headings: Vec<_> = headings.iter().map(|heading| heading.to_uppercase()).collect();
        let column = |index: usize| rows.iter().filter_map(move |row| row.get(index));
        let is_number = |cell: &String| cell.bytes().all(|byte| byte.is_ascii_digit() || b",.$%".contains(&byte));
        let columns: Vec<_> = (0..rows.first().map_or(0, Vec::len))
            .map(|index| {
                let widths = column(index).chain(headings.get(index)).map(|cell| display_width(&one_line(cell)));
                (widths.max().unwrap_or(0), column(index).all(is_number))
            })
            .collect();
        self.row(FAINT, &headings, &columns);
        for row in rows {
            self.row(PLAIN, row, &columns);
        }
        self
    }

    fn row(&mut self, style: Style, cells: &[String], columns: &[(usize, bool)]) {
        let pad = |(cell, (width, to_the_right)): (&String, &(usize, bool))| {
            let cell = one_line(cell);
            let padding = " ".repeat(width.saturating_sub(display_width(&cell)));
            if *to_the_right { format!("{padding}{cell}  ") } else { format!("{cell}{padding}  ") }
        };
        let mut padded: Vec<String> = cells.iter().zip(columns).map(pad).collect();
        let (Some(last), Some(padded_last)) = (cells.last(), padded.pop()) else { return };
        let last = if columns.last().is_some_and(|(_, to_the_right)| *to_the_right) { &padded_last } else { last };
        let start = padded.concat();
        let start = if last.is_empty() { start.trim_end().to_owned() } else { start };
        self.beside(style, &start, display_width(&start), |page| _ = page.styled(style, last));
    }

    fn push(&mut self, style: Style, line: &str) {
        let margin = self.label.take().unwrap_or_else(|| " ".repeat(self.indent));
        self.text.push_str(format!("{margin}{}", paint(style, line)).trim_end());
        self.text.push('\n');
    }

    /// Prints it on standard output.
    pub(crate) fn print(&self) -> Result<()> {
        self.deliver().map(drop)
    }

    /// Prints it on standard output, and says whether anyone is still reading.
    pub(crate) fn deliver(&self) -> Result<bool> {
        delivered(anstream::stdout().write_all(self.text.as_bytes()))
    }

    /// Prints it on standard error.
    pub(crate) fn eprint(&self) {
        above_live_line(|| _ = anstream::stderr().write_all(self.text.as_bytes()));
    }
}

fn paint(style: Style, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{style}{text}{style:#}") }
}
