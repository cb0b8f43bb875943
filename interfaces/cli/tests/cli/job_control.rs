//! Suspending commands and sharing the terminal, under a real shell on a pseudo-terminal.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::thread;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use serde_json::json;

use crate::exec::{EXEC, REPORT, site, start, turns};
use crate::support::{Site, eventually};

const CTRL_Z: &str = "\x1a";
/// An agent that ignores Ctrl-Z, reports, and then works until it finds the file `finish`.
///
/// It sleeps in the background. dash starts a foreground command with `vfork`, and if stopped just then does not show it.
const WORKER: &str = r#"trap '' TSTP; echo '{"tokens": 60}' > "$TURNLEDGER_USAGE"; echo $$ > started
until [ -e finish ]; do echo >> work; sleep 0.05 & wait; done"#;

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
        assert_eq!(turns(&site), json!([["paid", "no_progress", 60, true]]), "{ending}");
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

/// The commands that stay, each with the file in which it shows that it has the ledger open.
const RESIDENTS: [&str; 5] = [
    "turnledger log --follow > started",
    r#"turnledger apply < <(echo '{"view": "goals"}'; exec cat) > started"#,
    r#"turnledger mcp --by agent:a < <(echo '{"jsonrpc": "2.0", "id": 1, "method": "ping"}'; exec cat) > started"#,
    "turnledger serve --listen 127.0.0.1:0 > started",
    "turnledger exec g --reserve tokens=1 --ttl 1h -- ./agent",
];

/// Takes the folder's lock, as its owner does, if nobody has it.
fn lock_folder(site: &Site) -> Option<File> {
    File::open(site.path(".turnledger")).ok().filter(|folder| folder.try_lock().is_ok())
}

#[test]
fn a_command_that_is_suspended_or_frozen_while_idle_blocks_nobody() {
    for command in RESIDENTS {
        let site = site(WORKER);
        let mut shell = site.shell(&format!("exec {command}"));
        let mut resident = shell.process_group(0).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let pid = resident.id().to_string();
        eventually(command, || !site.read("started").is_empty());
        eventually("the folder is let go", || lock_folder(&site).is_some());
        // After each Todo, those that follow the journal take the folder again.
        for signal in ["STOP", "TSTP", "TTIN", "TTOU"] {
            site.ok(&format!("kill -{signal} {pid}"));
            eventually("the command stops", || is_stopped(&site, &pid));
            site.ok(&format!("turnledger todo add --goal g --todo {signal} --text Work; kill -CONT {pid}"));
            eventually("the command goes on", || !is_stopped(&site, &pid));
        }
        resident.kill().and_then(|()| resident.wait()).unwrap();
    }
}

#[test]
fn ctrl_z_on_a_command_that_has_just_used_the_ledger_blocks_nobody() {
    let site = site(WORKER);
    let terminal = Terminal::open(&site);
    terminal.press("turnledger log --follow > started\n");
    terminal.wait_for_file("started");
    terminal.suspend();
    site.ok("turnledger todo add --goal g --todo a --text Lunch");
    terminal.press("fg\n");
    eventually("the log goes on", || site.read("started").contains("Lunch"));
}

#[test]
fn exec_outlasts_a_ledger_that_cannot_be_reached_and_charges_the_latest_usage() {
    let site = site(
        r#"echo '{"tokens": 10}' > "$TURNLEDGER_USAGE"; echo > started
        until [ -e finish ]; do sleep 0.05; done; echo '{"tokens": 50000}' > "$TURNLEDGER_USAGE""#,
    );
    let mut exec = start(&site, "--ttl 1h 2> errors");
    // This owner talks nonsense. A frozen one has the same effect, but takes 20 s to.
    let mut lock = None;
    eventually("the folder is let go", || {
        lock = lock_folder(&site);
        lock.is_some()
    });
    let socket = site.path(".turnledger/run/socket");
    let owner = UnixListener::bind(&socket).unwrap();
    thread::spawn(move || {
        for mut guest in owner.incoming().flatten() {
            guest.write_all(&[0xff; 64]).ok();
        }
    });
    // With no saved head to go by, `exec` has to ask the owner.
    let head = fs::read(site.path(".turnledger/head")).unwrap();
    site.write(".turnledger/head", "");
    eventually("exec finds that the ledger fails", || site.read("errors").contains("may go on"));
    site.write("finish", "");
    eventually("exec tries to settle", || site.read("errors").contains("Still settling"));

    site.write(".turnledger/head", head);
    fs::remove_file(socket).unwrap();
    lock.unwrap().unlock().unwrap();
    assert!(exec.wait().unwrap().success(), "{}", site.read("errors"));
    assert_eq!(turns(&site), json!([["paid", "progress", 50000, false]]));
}
