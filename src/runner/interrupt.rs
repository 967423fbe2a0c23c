//! A request to stop, and waiting on the outside world from code that is not async.

use std::sync::OnceLock;

use tokio::runtime::{Builder, Runtime};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

use crate::eval::{Answer, Question};
use crate::grounds::{Inquiry, Subject};

/// Once raised, it stays raised. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(watch::Sender<bool>);

impl Interrupt {
    /// Raised by SIGINT or SIGTERM. A second signal ends the process at once.
    pub fn on_signal() -> Self {
        let interrupt = Self::default();
        let listening = Builder::new_current_thread().enable_io().build().and_then(|runtime| {
            let signals = runtime.block_on(async { [SignalKind::interrupt(), SignalKind::terminate()].map(signal) });
            let [first, second] = signals;
            Ok((runtime, first?, second?))
        });
        // Without a listener the signals keep their usual effect.
        if let Ok((runtime, mut first, mut second)) = listening {
            let raised = interrupt.clone();
            let mut wait = move || {
                runtime.block_on(async {
                    tokio::select! { _ = first.recv() => (), _ = second.recv() => () }
                })
            };
            std::thread::spawn(move || {
                wait();
                raised.raise();
                wait();
                crate::child::exit_with_children(130);
            });
        }
        interrupt
    }

    pub fn raise(&self) {
        self.0.send_replace(true);
    }

    pub fn is_raised(&self) -> bool {
        *self.0.borrow()
    }

    pub async fn raised(&self) {
        let _ = self.0.subscribe().wait_for(|raised| *raised).await;
    }
}

/// Waits on the calling thread. Its runtime is built only when something is first waited for.
#[derive(Default)]
pub(super) struct Waiter {
    runtime: OnceLock<std::io::Result<Runtime>>,
    pub interrupt: Interrupt,
}

impl Waiter {
    /// `work`'s result, or why there is none.
    pub fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T, String> {
        let runtime = self.runtime.get_or_init(|| Builder::new_current_thread().enable_all().build());
        runtime.as_ref().map_err(|error| format!("cannot wait for anything: {error}"))?.block_on(async {
            tokio::select! {
                result = work => Ok(result),
                () = self.interrupt.raised() => Err("interrupted".to_owned()),
            }
        })
    }

    pub fn answer(&self, inquiry: &mut Inquiry, question: &Question, subject: Subject) -> Answer {
        self.wait(inquiry.answer(question, subject)).unwrap_or_else(Answer::Trouble)
    }
}
