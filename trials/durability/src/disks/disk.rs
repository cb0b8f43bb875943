//! An ext4 disk in a file, whose power can be cut.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// `EXT4_IOC_SHUTDOWN`, and its flag to write out neither data nor the file system's journal first.
const SHUT_DOWN: u32 = 0x8004_587d;
const WITHOUT_FLUSHING: u32 = 2;

pub(super) struct Disk {
    image: PathBuf,
    root: PathBuf,
}

impl Disk {
    /// Only this process and its children see the mount, so it and its loop device go when they do, however they end.
    pub(super) fn new(site: &Path, bytes: u64) -> Result<Self> {
        // SAFETY: the call takes no pointer.
        succeeded(unsafe { libc::unshare(libc::CLONE_NEWNS) }).context("making a disk needs root")?;
        run(Command::new("mount").args(["--make-rprivate", "/"]))?;
        let disk = Self { image: site.join("disk.img"), root: site.join("disk") };
        File::create_new(&disk.image)?.set_len(bytes)?;
        fs::create_dir(&disk.root)?;
        run(Command::new("mkfs.ext4").args(["-q", "-b", "4096", "-m", "0"]).arg(&disk.image))?;
        disk.mount()?;
        Ok(disk)
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    /// From this instant nothing more reaches the disk, and all that was only in memory is lost.
    pub(super) fn cut_power(&self) -> Result<()> {
        let root = File::open(&self.root)?;
        ensure!(root.metadata()?.dev() != self.image.metadata()?.dev(), "the disk is not mounted");
        // SAFETY: the descriptor is open, and the call reads one `u32` that outlives it.
        Ok(succeeded(unsafe { libc::ioctl(root.as_raw_fd(), SHUT_DOWN as _, &WITHOUT_FLUSHING) })?)
    }

    pub(super) fn restore_power(&self) -> Result<()> {
        self.unmount()?;
        self.mount()
    }

    fn mount(&self) -> Result<()> {
        run(Command::new("mount").args(["-o", "loop,noinit_itable"]).args([&self.image, &self.root]))
    }

    fn unmount(&self) -> Result<()> {
        run(Command::new("umount").arg(&self.root))
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = self.unmount();
    }
}

fn run(command: &mut Command) -> Result<()> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

pub(super) fn succeeded(status: libc::c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
