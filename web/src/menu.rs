//! A labelled drop-down menu.

use web_sys::HtmlSelectElement;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct MenuProps {
    pub label: &'static str,
    pub items: Vec<&'static str>,
    pub chosen: usize,
    pub on_choose: Callback<usize>,
}

#[component]
pub fn Menu(MenuProps { label, items, chosen, on_choose }: &MenuProps) -> Html {
    let select = use_node_ref();
    // An option that the user has once chosen ignores its `selected` attribute from then on.
    use_effect_with((select.clone(), *chosen as i32), |(select, chosen)| {
        if let Some(select) = select.cast::<HtmlSelectElement>() {
            select.set_selected_index(*chosen);
        }
    });
    let onchange = on_choose.reform(|event: Event| {
        event.target_unchecked_into::<HtmlSelectElement>().selected_index().max(0) as usize
    });
    html! {
        <label>
            {*label}
            <select ref={select} {onchange}>
                for item in items {
                    <option>{*item}</option>
                }
            </select>
        </label>
    }
}
