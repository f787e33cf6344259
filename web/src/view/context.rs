//! How components receive the state, and how they send actions back.

use std::ops::Deref;
use std::rc::Rc;

use yew::prelude::*;

use crate::browser::Files;
use crate::protocol::Origin;
use crate::state::{Action, State};

/// The callbacks by which any component reaches the root component.
#[derive(Clone, Default, PartialEq)]
pub struct Controls {
    pub act: Callback<Action>,
    pub give_files: Callback<(Files, Origin)>,
}

#[hook]
pub fn use_controls() -> Controls {
    use_context().unwrap_or_default()
}

/// A property that is compared by its address. Yew compares properties before each draw, and
/// comparing a large report member by member would be slow.
pub struct Shared<T>(pub Rc<T>);

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

#[derive(PartialEq, Properties)]
pub struct StateProps {
    pub state: Shared<State>,
}
