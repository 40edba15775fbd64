//! Taking turns at working out odds.

use std::sync::Arc;

use houserule_campaign::Actor;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Two work at once, and any more wait. The players share one, so they never keep the referee waiting.
pub(crate) struct Solvers {
    all: Arc<Semaphore>,
    players: Arc<Semaphore>,
}

/// Dropping it gives the solver back.
pub(crate) type Solver = [Option<OwnedSemaphorePermit>; 2];

impl Default for Solvers {
    fn default() -> Solvers {
        Solvers { all: Arc::new(Semaphore::new(2)), players: Arc::new(Semaphore::new(1)) }
    }
}

impl Solvers {
    pub async fn take(&self, viewer: Actor) -> Solver {
        let turn = if viewer.is_referee() { None } else { self.players.clone().acquire_owned().await.ok() };
        [turn, self.all.clone().acquire_owned().await.ok()]
    }
}

#[cfg(test)]
mod tests {
    use std::pin::{Pin, pin};
    use std::task::{Context, Poll, Waker};

    use houserule_campaign::PlayerId;

    use super::*;

    fn at_once(request: Pin<&mut impl Future<Output = Solver>>) -> Option<Solver> {
        match request.poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(solver) => Some(solver),
            Poll::Pending => None,
        }
    }

    #[test]
    fn a_second_player_waits_and_the_referee_does_not() {
        let solvers = Solvers::default();
        let anns = at_once(pin!(solvers.take(Actor::Player(PlayerId(1))))).unwrap();
        let mut bens = pin!(solvers.take(Actor::Player(PlayerId(2))));
        assert!(at_once(bens.as_mut()).is_none());
        let _referees = at_once(pin!(solvers.take(Actor::Referee))).unwrap();
        drop(anns);
        assert!(at_once(bens).is_some());
    }
}
