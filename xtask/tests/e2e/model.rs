//! A model that plays a script, in the wire format of whichever client asks.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tiny_http::{Header, Response, Server};

use crate::wire;

#[derive(Clone, Debug)]
pub(crate) enum Move {
    Say(String),
    Shell(String),
    /// Creates a file at this absolute path, with the client's own tool.
    Create(String),
    /// Starts pota's worker on this prompt, and waits for it.
    Delegate(String),
}

pub(crate) fn say(text: &str) -> Move {
    Move::Say(text.to_owned())
}

pub(crate) fn shell(command: &str) -> Move {
    Move::Shell(command.to_owned())
}

pub(crate) struct Model {
    server: Arc<Server>,
    parts: Arc<Mutex<Vec<Part>>>,
    /// The HTTP status with which every request is refused.
    refusal: Arc<Mutex<Option<u16>>>,
}

/// The moves for the conversations that open with `cue`.
struct Part {
    cue: String,
    moves: VecDeque<Move>,
    /// Every string of each request that asked for a move.
    requests: Vec<String>,
}

impl Model {
    pub(crate) fn start() -> Self {
        let (server, parts) = (Arc::new(Server::http("127.0.0.1:0").unwrap()), Arc::default());
        let refusal = Arc::<Mutex<_>>::default();
        let model = Self {
            server: server.clone(),
            parts: Arc::clone(&parts),
            refusal: Arc::clone(&refusal),
        };
        std::thread::spawn(move || {
            for (number, mut request) in server.incoming_requests().enumerate() {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                if let Some(status) = *refusal.lock().unwrap() {
                    let _ = request.respond(
                        Response::from_string(r#"{"error":{"message":"No."}}"#)
                            .with_status_code(status),
                    );
                    continue;
                }
                let next = take(&mut parts.lock().unwrap(), &body, request.url());
                let kind = Header::from_bytes("content-type", "text/event-stream").unwrap();
                let stream = wire::stream(request.url(), number, &next);
                let _ = request.respond(Response::from_string(stream).with_header(kind));
            }
        });
        model
    }

    pub(crate) fn refuse(&self, status: u16) {
        *self.refusal.lock().unwrap() = Some(status);
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// For any conversation that has no part of its own.
    pub(crate) fn play(&self, moves: impl IntoIterator<Item = Move>) {
        self.play_on("", moves);
    }

    pub(crate) fn play_on(&self, cue: &str, moves: impl IntoIterator<Item = Move>) {
        let mut parts = self.parts.lock().unwrap();
        parts.retain(|part| part.cue != cue);
        parts.push(Part {
            cue: cue.to_owned(),
            moves: moves.into_iter().collect(),
            requests: Vec::new(),
        });
    }

    /// Asserts that the client asked for every move and no more, and gives what it sent for each.
    #[track_caller]
    pub(crate) fn requests(&self, cue: &str, expected: usize) -> Requests {
        let parts = self.parts.lock().unwrap();
        let part = parts.iter().find(|part| part.cue == cue).unwrap();
        let requests = Requests(part.requests.clone());
        assert_eq!((part.requests.len(), part.moves.len()), (expected, 0), "{}", requests.ending());
        requests
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

pub(crate) struct Requests(pub(crate) Vec<String>);

impl Requests {
    #[track_caller]
    pub(crate) fn assert_first(&self, text: &str, expected: usize) {
        let first = self.0.iter().position(|request| request.contains(text));
        assert_eq!(first, Some(expected), "{text:?}. {}", self.ending());
    }

    fn ending(&self) -> String {
        let last = self.0.last().map_or("", String::as_str);
        format!(
            "The last request ended:\n{}",
            &last[last.floor_char_boundary(last.len().saturating_sub(3000))..]
        )
    }
}

fn take(parts: &mut [Part], body: &Value, url: &str) -> Move {
    // OpenCode asks for a title, or a summary, with no tools.
    if url.contains("/chat/") && body["tools"].is_null() {
        return say("Some work.");
    }
    let history = body["messages"].as_array().or(body["input"].as_array()).into_iter().flatten();
    let is_opening = |item: &&Value| item["role"] != "assistant" && item["call_id"].is_null();
    let (mut opening, mut text) = (String::new(), String::new());
    history.take_while(is_opening).for_each(|item| strings(item, &mut opening));
    ["model", "tools", "instructions", "system", "messages", "input"]
        .iter()
        .for_each(|key| strings(&body[key], &mut text));
    let part = parts
        .iter_mut()
        .filter(|part| opening.contains(&part.cue))
        .max_by_key(|part| part.cue.len());
    let next = part.and_then(|part| {
        part.requests.push(text);
        part.moves.pop_front()
    });
    next.unwrap_or_else(|| say("The script is over."))
}

fn strings(value: &Value, text: &mut String) {
    match value {
        Value::String(string) => text.extend([string, "\n"]),
        Value::Array(items) => items.iter().for_each(|item| strings(item, text)),
        Value::Object(fields) => fields.values().for_each(|field| strings(field, text)),
        _ => {}
    }
}
