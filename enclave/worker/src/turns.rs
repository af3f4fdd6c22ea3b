//! Fair admission: only so many queries run at once, and the next is that of the workspace that has had least.

use std::collections::HashMap;

use hadal_crypto::PublicIdentity;
use tokio::sync::watch;

pub(crate) struct Turns(watch::Sender<Queue>);

#[derive(Default)]
struct Queue {
    limit: usize,
    running: Vec<Ticket>,
    waiting: Vec<Ticket>,
    tickets: u64,
    /// The number of tickets that there were when each last had a query admitted.
    served: HashMap<PublicIdentity, u64>,
}

#[derive(Clone, Copy, PartialEq)]
struct Ticket {
    workspace: PublicIdentity,
    number: u64,
}

/// Dropping it gives up its place, among the running or the waiting.
pub(crate) struct Turn {
    queue: watch::Sender<Queue>,
    ticket: Ticket,
}

impl Queue {
    /// One turn is kept from any single workspace, so that its long queries never hold up all the others.
    fn most(&self) -> usize {
        (self.limit - 1).max(1)
    }

    fn running_for(&self, workspace: PublicIdentity) -> usize {
        self.running.iter().filter(|own| own.workspace == workspace).count()
    }

    fn admit(&mut self) {
        while self.running.len() < self.limit {
            let running = |ticket: &Ticket| self.running_for(ticket.workspace);
            let may_run = self.waiting.iter().enumerate().filter(|(_, ticket)| running(ticket) < self.most());
            let next = may_run.min_by_key(|(_, ticket)| (running(ticket), self.served.get(&ticket.workspace)));
            let Some((at, _)) = next else { return };
            let ticket = self.waiting.remove(at);
            self.tickets += 1;
            self.served.insert(ticket.workspace, self.tickets);
            self.running.push(ticket);
        }
    }
}

impl Turns {
    pub(crate) fn new(limit: usize) -> Self {
        Self(watch::Sender::new(Queue { limit: limit.max(1), ..Queue::default() }))
    }

    pub(crate) async fn take(&self, workspace: PublicIdentity) -> Turn {
        let mut ticket = Ticket { workspace, number: 0 };
        self.0.send_modify(|queue| {
            queue.tickets += 1;
            ticket.number = queue.tickets;
            queue.waiting.push(ticket);
            queue.admit();
        });
        let turn = Turn { queue: self.0.clone(), ticket };
        let _ = self.0.subscribe().wait_for(|queue| queue.running.contains(&ticket)).await;
        turn
    }

    /// A helper cannot wait, since its lead holds a turn elsewhere. It goes ahead unless its workspace has all that it may.
    pub(crate) fn take_now(&self, workspace: PublicIdentity) -> Option<Turn> {
        let mut ticket = None;
        self.0.send_modify(|queue| {
            if queue.running_for(workspace) < queue.most() {
                queue.tickets += 1;
                ticket = Some(Ticket { workspace, number: queue.tickets });
                queue.running.extend(ticket);
            }
        });
        Some(Turn { ticket: ticket?, queue: self.0.clone() })
    }

    /// How many are running, and how many waiting.
    pub(crate) fn counts(&self) -> [usize; 2] {
        let queue = self.0.borrow();
        [queue.running.len(), queue.waiting.len()]
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.queue.send_modify(|queue| {
            queue.running.retain(|ticket| *ticket != self.ticket);
            queue.waiting.retain(|ticket| *ticket != self.ticket);
            queue.admit();
        });
    }
}
