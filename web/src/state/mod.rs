//! The page's state, and the one function that changes it. Nothing here touches the browser.

mod action;
mod conditions;
mod digests;
mod download;
mod effect;
mod file_list;
mod navigation;
mod notice;
mod place;
mod reader;
mod reducer;
mod table;
#[cfg(test)]
mod tests;
mod trust;
mod trust_rows;

pub use self::action::Action;
pub use self::conditions::{ConditionChange, TypedField};
pub use self::download::Download;
pub use self::effect::{Effect, Focus};
pub use self::navigation::Move;
pub use self::notice::Notice;
pub use self::place::{Scroll, Tab, Target};
pub use self::reader::Reader;
pub use self::reducer::{Progress, State};
pub use self::table::{Column, Order, TableFilter, TableRow};
pub use self::trust::{Offer, Retention, Site, TrustState};
pub use self::trust_rows::{TrustList, TrustRow};
