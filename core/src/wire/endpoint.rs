//! The host's settings for an endpoint, and their checked form.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::failure::misconfigured;
use crate::run::Failure;
use crate::value::{Text, Value};

/// Anthropic keeps each version's behaviour fixed. This one takes `temperature`; later ones do not.
const ANTHROPIC_VERSION: &str = "2023-06-01";
const DEFAULT_TIMEOUT_SECONDS: f64 = 600.0;
/// A key shorter than this is a placeholder, and hiding it would only garble messages.
const SHORTEST_KEY: usize = 4;
/// Any longer value in a header or a query might be a key.
const SHORTEST_OTHER_SECRET: usize = 8;

/// A request format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// OpenAI's Chat Completions, which most other servers also speak.
    #[default]
    OpenAi,
    /// OpenAI's Responses, which its reasoning models need in order to call tools.
    Responses,
    /// Anthropic's Messages.
    Anthropic,
}

/// Where and how to call a model.
///
/// It is neither `Debug` nor `Serialize`, as it holds the key.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Endpoint {
    /// The request format.
    pub api: Api,
    /// The API's root, such as `http://localhost:11434/v1`. By default, the provider's own.
    #[serde(rename = "baseURL")]
    pub base_url: Option<Text>,
    /// The key, if the server wants one.
    pub api_key: Option<Text>,
    /// The model for agents that name none.
    pub model: Option<Text>,
    /// Whether the reply is to be sent as it is written.
    pub stream: bool,
    /// Whether schemas go in the prompt, for a server that has no structured output.
    pub schema_in_prompt: bool,
    /// How many seconds the server may stay silent. By default, 600.
    pub timeout: Option<f64>,
    /// More headers. They replace the usual ones of the same name.
    pub headers: BTreeMap<Text, Text>,
    /// More fields for the body. `null` removes a usual one.
    pub body: BTreeMap<Text, Value>,
}

/// An endpoint whose settings have been checked.
#[derive(Clone)]
pub struct Client {
    pub(super) endpoint: Endpoint,
    pub(super) url: String,
    pub(super) headers: Vec<(Text, Text)>,
    /// What must not appear in a message, longest first.
    pub(super) secrets: Vec<Text>,
}

impl Client {
    /// Checks the settings. A blank one counts as absent, as it does in a form or a variable.
    pub fn new(mut endpoint: Endpoint) -> Result<Client, Failure> {
        for setting in [&mut endpoint.base_url, &mut endpoint.api_key, &mut endpoint.model] {
            let trimmed = setting.as_deref().map(trim).filter(|text| !text.is_empty());
            *setting = trimmed.map(Text::from);
        }
        if endpoint.timeout.is_some_and(|seconds| seconds.is_nan() || seconds <= 0.0) {
            return Err(misconfigured("`timeout` must be a number of seconds above 0"));
        }
        // A budget holds only if the reply is as long as the run thinks that it can be.
        let reserved = ["max_tokens", "max_completion_tokens", "max_output_tokens", "n"];
        let sets =
            |name: &&str| endpoint.body.get(*name).is_some_and(|value| *value != Value::Unit);
        if let Some(name) = reserved.into_iter().find(sets) {
            return Err(misconfigured(format!(
                "`body` can't set `{name}`, which budgets rely on: set `max_tokens` on the agent"
            )));
        }
        if sets(&"model") {
            return Err(misconfigured(
                "`body` can't set `model`, which prices rely on: pass `model`",
            ));
        }
        let (url, headers) = (url(&endpoint)?, headers(&endpoint)?);
        let secrets = secrets(&endpoint, &url);
        Ok(Client { endpoint, url, headers, secrets })
    }

    /// How many seconds the server may stay silent.
    pub fn timeout(&self) -> f64 {
        self.endpoint.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS)
    }

    /// The URL without its query, which may hold a key.
    pub(super) fn address(&self) -> &str {
        self.url.split('?').next().unwrap_or_default()
    }

    /// Whether OpenAI's own service answers, directly or on Azure.
    pub(super) fn is_openai(&self) -> bool {
        let host = authority(&self.url).split(':').next().unwrap_or_default().to_ascii_lowercase();
        ["api.openai.com", ".openai.azure.com", ".cognitiveservices.azure.com"]
            .iter()
            .any(|domain| host.ends_with(domain))
    }
}

/// A setting that was read from a file may come with its byte order mark and line end.
fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

fn authority(url: &str) -> &str {
    let rest = url.split_once("://").map_or("", |(_, rest)| rest);
    rest.split(['/', '?', '#']).next().unwrap_or_default()
}

fn url(endpoint: &Endpoint) -> Result<String, Failure> {
    let (usual, path) = match endpoint.api {
        Api::OpenAi => ("https://api.openai.com/v1", "/chat/completions"),
        Api::Responses => ("https://api.openai.com/v1", "/responses"),
        Api::Anthropic => ("https://api.anthropic.com", "/v1/messages"),
    };
    let base = endpoint.base_url.as_deref().unwrap_or(usual);
    // These messages do not quote the URL: it may be a key that was pasted in the wrong place.
    let scheme = base.split_once("://").map_or("", |(scheme, _)| scheme).to_ascii_lowercase();
    let host = authority(base);
    if !matches!(&*scheme, "http" | "https") || host.is_empty() || host.contains(' ') {
        return Err(misconfigured(
            "the base URL must be `http://` or `https://` and a host, as in `http://localhost:11434/v1`",
        ));
    }
    if host.contains('@') {
        return Err(misconfigured(
            "the base URL can't hold a user or password: send them as a header",
        ));
    }
    let base = base.split('#').next().unwrap_or_default();
    let (root, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    let root = root.trim_end_matches('/');
    // People write the root, the root with its version, or the whole address.
    let version = path.strip_suffix("/messages").unwrap_or(path);
    let root = root.strip_suffix(path).or(root.strip_suffix(version)).unwrap_or(root);
    Ok(format!("{root}{path}{query}"))
}

fn headers(endpoint: &Endpoint) -> Result<Vec<(Text, Text)>, Failure> {
    let is_sendable = |text: &str| text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    let key = endpoint.api_key.as_deref();
    if !key.is_none_or(is_sendable) {
        return Err(misconfigured("the API key has a character that no key has: copy it again"));
    }
    let mut headers = Vec::from([("content-type".into(), "application/json".into())]);
    match endpoint.api {
        Api::OpenAi | Api::Responses => {
            headers.extend(key.map(|key| ("authorization".into(), format!("Bearer {key}").into())));
        }
        Api::Anthropic => {
            headers.extend(key.map(|key| ("x-api-key".into(), key.into())));
            headers.push(("anthropic-version".into(), ANTHROPIC_VERSION.into()));
            headers.push(("anthropic-dangerous-direct-browser-access".into(), "true".into()));
        }
    }
    for (name, value) in &endpoint.headers {
        let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        if name.is_empty() || !name.bytes().all(in_name) {
            return Err(misconfigured(
                "a header's name must be one word of ASCII, such as `x-title`",
            ));
        }
        if !is_sendable(trim(value)) {
            return Err(misconfigured(format!("the header `{name}` must be one line of ASCII")));
        }
        let name = name.to_ascii_lowercase();
        headers.retain(|(usual, _)| *usual != name);
        headers.push((name, trim(value).into()));
    }
    Ok(headers)
}

fn secrets(endpoint: &Endpoint, url: &str) -> Vec<Text> {
    let query = url.split_once('?').map_or("", |(_, query)| query);
    let in_query = query.split('&').filter_map(|pair| Some(pair.split_once('=')?.1));
    // Word by word, so that the token of `Bearer token` is found alone.
    let in_headers = endpoint.headers.values().flat_map(|value| value.split_whitespace());
    let others = in_query.chain(in_headers).filter(|text| text.len() >= SHORTEST_OTHER_SECRET);
    let key = endpoint.api_key.as_deref().filter(|key| key.len() >= SHORTEST_KEY);
    let mut secrets: Vec<Text> = others.chain(key).map(Text::from).collect();
    crate::order::sort_by_key(&mut secrets, |secret| Reverse(secret.len()));
    secrets
}
