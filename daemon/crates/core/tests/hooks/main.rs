//! The hooks' state machine, called directly on a world that is kept in memory.

mod memory;
mod world;

mod blocking;
mod bridge;
mod costs;
mod notices;
mod offers;
mod start;
