//! Takes the sync out from under the ledger, which has no switch for it.

use std::io;

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, sock_filter, sock_fprog};

use super::disk::succeeded;

/// Makes `fdatasync` report success and do nothing, here and in every process that is started from here.
/// That leaves sled's own `flush`, which is all that most of its users call.
pub(super) fn from_now_on() -> io::Result<()> {
    let step = |code: u32, k, skip_if_not| sock_filter { code: code as u16, jt: 0, jf: skip_if_not, k };
    let mut steps = [
        step(BPF_LD | BPF_W | BPF_ABS, std::mem::offset_of!(libc::seccomp_data, nr) as u32, 0),
        step(BPF_JMP | BPF_JEQ | BPF_K, libc::SYS_fdatasync as u32, 1),
        // An error number of 0 is a success.
        step(BPF_RET | BPF_K, libc::SECCOMP_RET_ERRNO, 0),
        step(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let filter = sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    // SAFETY: the kernel copies the filter, which outlives the call.
    succeeded(unsafe { libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER as libc::c_ulong, &filter) })
}
