//! A program's input, for hosts that take it as text.

use redexa_core::types::Type;
use redexa_core::value::Value;
use wasm_bindgen::prelude::*;

use super::boundary::refuse;
use super::program::ProgramHandle;

#[wasm_bindgen]
impl ProgramHandle {
    /// The type of the input, as text, if the program takes any.
    #[wasm_bindgen(js_name = inputType)]
    pub fn input_type(&self) -> Option<String> {
        Some(self.input()?.to_string())
    }

    /// A made-up input.
    #[wasm_bindgen(js_name = sampleInput)]
    pub fn sample_input(&self) -> String {
        self.input().map(|input| input.sample(0)).unwrap_or_default().to_json()
    }

    /// The input that a command line's text stands for: itself where that fits, and else its JSON.
    #[wasm_bindgen(js_name = readInput)]
    pub fn read_input(&self, text: &str) -> Result<String, String> {
        let input = self.input().unwrap_or(Type::Unit);
        let value = match Value::from_json(text) {
            Ok(data) if data.as_str().is_none() && input.admits(&data) => data,
            _ if input.admits(&text.into()) => text.into(),
            Ok(data) => data,
            Err(error) => {
                let message =
                    format!("the program takes {input}, but the input is not JSON: {error}");
                return Err(refuse("usage", message));
            }
        };
        Ok(value.to_json())
    }

    fn input(&self) -> Option<Type> {
        match self.program.input.as_deref()? {
            [] | [Type::Unit] => None,
            [only] => Some(only.clone()),
            several => Some(Type::tuple(several.iter().cloned())),
        }
    }
}
