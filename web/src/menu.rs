//! A labelled drop-down menu.

use web_sys::HtmlSelectElement;
use yew::html::IntoPropValue;
use yew::prelude::*;

/// The names of a menu's choices.
#[derive(Clone, PartialEq)]
pub struct Items(Vec<AttrValue>);

impl<T: Into<AttrValue>> FromIterator<T> for Items {
    fn from_iter<I: IntoIterator<Item = T>>(names: I) -> Self {
        Items(names.into_iter().map(Into::into).collect())
    }
}

impl IntoPropValue<Items> for Vec<&'static str> {
    fn into_prop_value(self) -> Items {
        self.into_iter().collect()
    }
}

#[derive(Properties, PartialEq)]
pub struct MenuProps {
    pub label: &'static str,
    pub items: Items,
    pub chosen: usize,
    pub on_choose: Callback<usize>,
}

#[component]
pub fn Menu(MenuProps { label, items, chosen, on_choose }: &MenuProps) -> Html {
    let select = use_node_ref();
    // An option that the user has once chosen ignores its `selected` attribute from then on.
    use_effect_with((select.clone(), *chosen as i32, items.0.len()), |(select, chosen, _)| {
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
                for item in &items.0 {
                    <option>{item}</option>
                }
            </select>
        </label>
    }
}
