//! The signals that ask a run to stop: Ctrl-C, and those that schedulers and terminals send.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    /// Ctrl-C.
    Interrupt,
    /// SIGTERM or SIGHUP. One event often sends several of these.
    Terminate,
}

#[derive(Default)]
pub struct Signals {
    interrupt: Arc<AtomicBool>,
    terminate: Arc<AtomicBool>,
}

impl Signals {
    pub fn catch() -> Self {
        let signals = Self::default();
        // Without a handler a signal still ends the process, only with less to say.
        let catch =
            |signal, flag: &Arc<AtomicBool>| _ = signal_hook::flag::register(signal, flag.clone());
        catch(SIGINT, &signals.interrupt);
        catch(SIGTERM, &signals.terminate);
        #[cfg(unix)]
        if !is_hangup_ignored() {
            catch(libc::SIGHUP, &signals.terminate);
        }
        signals
    }

    /// A signal that has come since the last call.
    pub fn take(&self) -> Option<Signal> {
        let has_come = |flag: &AtomicBool| flag.swap(false, Ordering::Relaxed);
        let interrupt = has_come(&self.interrupt).then_some(Signal::Interrupt);
        interrupt.or_else(|| has_come(&self.terminate).then_some(Signal::Terminate))
    }
}

/// As it is under `nohup`.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_hangup_ignored() -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
