//! Properties that hold after any commands, and a brief run of the simulator. A failure names its seed.

mod cards;
mod clock;
mod export;
mod plans;
mod scheduler;
mod simulation;
mod walk;
