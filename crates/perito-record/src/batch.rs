//! The events that one hook or command adds to a ledger together.

use perito_core::Timestamp;
use perito_session::Event;

use crate::error::{Error, Result};
use crate::project::Project;
use crate::testigo::{EventContext, NewEvent, Observations, RecorderEvent};

/// The session of events that belong to no agent's session.
pub(crate) const NO_SESSION: &str = "perito";

pub(crate) struct Batch {
    pub context: EventContext,
    pub events: Vec<NewEvent>,
}

impl Batch {
    pub fn new(project: &Project, session: &str, turn: Option<String>) -> Self {
        Self {
            context: EventContext {
                time: now_in_millis(),
                case: project.case(),
                session: session.to_owned(),
                turn,
            },
            events: Vec::new(),
        }
    }

    pub fn add(&mut self, event: &Event, observations: &Observations) -> Result<()> {
        self.events.push(NewEvent::of_agent(
            event,
            observations,
            &self.context,
            random_bytes()?,
        )?);
        Ok(())
    }

    /// Adds an event that belongs with an earlier one. A result stays in its call's case and turn, even
    /// if the call changed the branch.
    pub fn add_beside(
        &mut self,
        earlier: &EventContext,
        event: &Event,
        observations: &Observations,
    ) -> Result<()> {
        let context = EventContext {
            time: self.context.time,
            ..earlier.clone()
        };
        self.events.push(NewEvent::of_agent(
            event,
            observations,
            &context,
            random_bytes()?,
        )?);
        Ok(())
    }

    /// Adds an event of `perito run`, which cannot know whether a person or an agent started it.
    pub fn add_by_wrapper(&mut self, event: &Event, observations: &Observations) -> Result<()> {
        self.events.push(
            NewEvent::of_agent(event, observations, &self.context, random_bytes()?)?
                .by_the_system(),
        );
        Ok(())
    }

    /// Later events get the present time.
    pub fn note_the_time(&mut self) {
        self.context.time = now_in_millis();
    }

    pub fn add_own(
        &mut self,
        event: &RecorderEvent<'_>,
        observations: &Observations,
    ) -> Result<()> {
        self.events.push(NewEvent::of_recorder(
            event,
            observations,
            &self.context,
            random_bytes()?,
        )?);
        Ok(())
    }
}

/// The present time.
pub fn now() -> Timestamp {
    Timestamp::from_millisecond(now_in_millis()).unwrap_or_default()
}

fn now_in_millis() -> i64 {
    std::time::UNIX_EPOCH
        .elapsed()
        .map_or(0, |elapsed| elapsed.as_millis() as i64)
}

pub(crate) fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(Error::Random)?;
    Ok(bytes)
}

/// A name that nothing else has.
pub(crate) fn random_name() -> Result<String> {
    Ok(format!("{:016x}", u64::from_le_bytes(random_bytes()?)))
}
