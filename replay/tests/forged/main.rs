//! Each invariant has a forged journal that trips it. The forgeries are chained correctly, so `verify` passes them.

mod budgets;
mod calls;
mod forgery;
mod money;
mod runs;
mod supervision;
mod todos;
