//! Writes ledgers and packets.

mod event;
mod packet;

pub use self::event::{
    ChainEnd, EventContext, InstructionFile, ListedFile, NewEvent, Observations, RecorderEvent,
};
pub use self::packet::{EntryForm, LedgerEvent, Packet, PacketError, PacketMetadata};
