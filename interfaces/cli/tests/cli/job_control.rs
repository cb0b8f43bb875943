//! Suspending commands and sharing the terminal, under a real shell on a pseudo-terminal.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::Child;
use std::thread;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use serde_json::json;

use crate::exec::{EXEC, REPORT, site, turns};
use crate::support::{Site, eventually};

const CTRL_Z: &str = "\x1a";
/// An agent that ignores Ctrl-Z, reports, and then works until it finds the file `finish`.
const WORKER: &str = r#"trap '' TSTP; echo '{"tokens": 60}' > "$TURNLEDGER_USAGE"; echo $$ > started
until [ -e finish ]; do echo >> work; sleep 0.05; done"#;

/// An interactive shell. What it shows goes to the file `screen`.
struct Terminal<'a> {
    site: &'a Site,
    keyboard: File,
    shell: Child,
}

impl<'a> Terminal<'a> {
    fn open(site: &'a Site) -> Self {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let name = ptsname(&master, Vec::new()).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let device = rustix::fs::open(OsStr::from_bytes(name.as_bytes()), flags, Mode::empty()).unwrap();
        let mut shell = site.shell("exec bash --norc --noprofile --noediting +o history -i");
        shell.stdin(device.try_clone().unwrap()).stdout(device.try_clone().unwrap()).stderr(device);
        let take_terminal = || {
            rustix::process::setsid()?;
            Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
        };
        // SAFETY: it makes two system calls, which are safe between fork and exec.
        let shell = unsafe { shell.pre_exec(take_terminal) }.spawn().unwrap();
        let keyboard = File::from(master);
        let mut output = keyboard.try_clone().unwrap();
        let mut screen = File::create(site.path("screen")).unwrap();
        thread::spawn(move || io::copy(&mut output, &mut screen));
        Self { site, keyboard, shell }
    }

    fn press(&self, keys: &str) {
        (&self.keyboard).write_all(keys.as_bytes()).unwrap();
    }

    fn wait_for_file(&self, name: &str) -> String {
        eventually(name, || self.site.read(name).ends_with('\n'));
        self.site.read(name).trim().into()
    }

    /// Presses Ctrl-Z, and waits until the shell says that the job has stopped.
    fn suspend(&self) {
        self.press(CTRL_Z);
        eventually("the job stops", || self.site.read("screen").contains("Stopped"));
    }

    /// Continues the job, and gives its exit status.
    fn finish(&self) -> String {
        self.press("fg; echo $? > status\n");
        self.wait_for_file("status")
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}", self.site.read("screen"));
        }
        // The shell passes the hang-up on to its jobs.
        self.site.run(&format!("kill -HUP {}", self.shell.id()));
        self.shell.wait().unwrap();
    }
}

fn is_stopped(site: &Site, pid: &str) -> bool {
    let state = if cfg!(target_os = "linux") {
        format!("cut -d' ' -f3 /proc/{pid}/stat")
    } else {
        format!("ps -o stat= -p {pid}")
    };
    site.run(&state).stdout.trim().starts_with('T')
}

#[test]
fn ctrl_z_stops_the_program_too_and_fg_continues_it() {
    let pipelines = [("", ""), ("echo x | ", ""), ("", " | cat")];
    for (before, after) in pipelines {
        let site = site(WORKER);
        let terminal = Terminal::open(&site);
        terminal.press(&format!("{before}{EXEC} --ttl 1h -- ./agent{after}\n"));
        let agent = terminal.wait_for_file("started");
        terminal.suspend();
        eventually("the agent stops", || is_stopped(&site, &agent));
        site.write("finish", "");
        assert_eq!(terminal.finish(), "0", "{before}exec{after}");
        assert_eq!(turns(&site), json!([["paid", "progress", 60, false]]));
    }
}

#[test]
fn a_suspended_program_does_no_more_work_after_a_hold_or_its_expiry() {
    let endings = [
        ("1h", "turnledger hold place --goal g --kind user --reason Enough"),
        ("5s", "until turnledger --json show settlements | grep -q expired; do sleep 0.2; done"),
    ];
    for (ttl, ending) in endings {
        let site = site(WORKER);
        let terminal = Terminal::open(&site);
        terminal.press(&format!("echo x | {EXEC} --ttl {ttl} -- ./agent\n"));
        let agent = terminal.wait_for_file("started");
        terminal.suspend();
        eventually("the agent stops", || is_stopped(&site, &agent));
        let work = site.read("work");
        site.ok(ending);
        assert_eq!(terminal.finish(), "1");
        assert_eq!(site.read("work"), work);
        assert_eq!(turns(&site), json!([["paid", "no_progress", 60, false]]), "{ending}");
    }
}

#[test]
fn a_program_with_piped_input_can_ask_on_the_terminal() {
    let site = site(&format!("read piped; echo > started; read typed < /dev/tty; echo $piped $typed > got; {REPORT}"));
    let terminal = Terminal::open(&site);
    terminal.press(&format!("echo x | {EXEC} -- ./agent; echo $? > status\n"));
    terminal.wait_for_file("started");
    terminal.press("yes\n");
    assert_eq!(terminal.wait_for_file("got"), "x yes");
    assert_eq!(terminal.wait_for_file("status"), "0");
}

#[test]
fn in_the_background_a_program_that_asks_on_the_terminal_is_seen_to_be_stopped() {
    let site = site(&format!("read typed < /dev/tty; echo $typed > got; {REPORT}"));
    let terminal = Terminal::open(&site);
    terminal.press(&format!("set -b; {EXEC} --ttl 1h -- ./agent < /dev/null &\n"));
    eventually("the job stops", || site.read("screen").contains("Stopped"));
    terminal.press("fg; echo $? > status\nyes\n");
    assert_eq!(terminal.wait_for_file("got"), "yes");
    assert_eq!(terminal.wait_for_file("status"), "0");
}

#[test]
fn a_pager_after_exec_has_the_terminal_even_once_the_program_has_used_it() {
    let site =
        site(&format!("echo > started; read typed; echo $typed; until [ -e got ]; do sleep 0.05; done; {REPORT}"));
    site.write("pager", "read piped; echo > paging; read typed < /dev/tty; echo $piped $typed > got; cat");
    let terminal = Terminal::open(&site);
    terminal.press(&format!("{EXEC} -- ./agent | sh pager; echo $? > status\n"));
    terminal.wait_for_file("started");
    terminal.press("first\n");
    terminal.wait_for_file("paging");
    terminal.press("second\n");
    assert_eq!(terminal.wait_for_file("got"), "first second");
    assert_eq!(terminal.wait_for_file("status"), "0");
    assert_eq!(turns(&site), json!([["paid", "progress", 60, false]]));
}
