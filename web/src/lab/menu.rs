//! The menu of reduction strategies.

use redexa_core::lambda::Strategy;
use yew::prelude::*;

use crate::menu::Menu;

pub fn strategy_menu(label: &'static str, current: Strategy, choose: Callback<Strategy>) -> Html {
    let items = Vec::from(Strategy::ALL.map(Strategy::title));
    let chosen = Strategy::ALL.iter().position(|strategy| *strategy == current).unwrap_or(0);
    html! { <Menu {label} {items} {chosen} on_choose={choose.reform(|at: usize| Strategy::ALL[at])} /> }
}
