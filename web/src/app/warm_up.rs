//! Draws a sample's result once, out of sight. That compiles the code that draws and loads the fonts,
//! which would otherwise be most of the wait for a small file's result.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use web_sys::Element;
use yew::prelude::*;

use crate::state::State;
use crate::view::{Page, Shared};
use crate::{browser, worker};

/// Long enough for the page's own first frame to come first.
const DELAY: Duration = Duration::from_millis(100);

pub async fn warm_up() {
    yew::platform::time::sleep(DELAY).await;
    if let Some(document) = browser::document()
        && let Ok(root) = document.create_element("div")
    {
        yew::Renderer::<Sample>::with_root_and_props(root.clone(), SampleProps { root }).render();
    }
}

#[derive(PartialEq, Properties)]
struct SampleProps {
    /// The element that the sample is drawn in. It is not in the document.
    root: Element,
}

struct Sample {
    /// The states that are still to be drawn, in order.
    states: VecDeque<Rc<State>>,
}

impl Component for Sample {
    type Message = ();
    type Properties = SampleProps;

    fn create(_: &Context<Self>) -> Self {
        Self {
            states: [State::default(), worker::check_sample()]
                .map(Rc::new)
                .into(),
        }
    }

    fn view(&self, _: &Context<Self>) -> Html {
        match self.states.front() {
            Some(state) => html! { <Page state={Shared(Rc::clone(state))} is_dragging=false /> },
            None => Html::default(),
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        if self.states.pop_front().is_some() {
            browser::lay_out_unseen(&context.props().root);
            context.link().send_message(());
        }
    }
}
