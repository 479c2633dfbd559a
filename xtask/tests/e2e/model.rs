//! A model that plays a script, in the wire format of whichever client asks.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

#[derive(Clone, Debug)]
pub(crate) enum Move {
    Say(String),
    Shell(String),
}

pub(crate) fn say(text: &str) -> Move {
    Move::Say(text.to_owned())
}

pub(crate) fn shell(command: &str) -> Move {
    Move::Shell(command.to_owned())
}

pub(crate) struct Model {
    server: Arc<Server>,
    play: Arc<Mutex<Play>>,
}

#[derive(Default)]
struct Play {
    moves: VecDeque<Move>,
    /// Every string of each request that took a move.
    requests: Vec<String>,
}

impl Model {
    pub(crate) fn playing(moves: impl IntoIterator<Item = Move>) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let play =
            Arc::new(Mutex::new(Play { moves: moves.into_iter().collect(), ..Play::default() }));
        let model = Self { server: server.clone(), play: play.clone() };
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let (number, next) = play.lock().unwrap().take(&body);
                let events = anthropic(number, &next);
                let stream: String = events
                    .iter()
                    .map(|event| {
                        format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())
                    })
                    .collect();
                let kind = Header::from_bytes("content-type", "text/event-stream").unwrap();
                let _ = request.respond(Response::from_string(stream).with_header(kind));
            }
        });
        model
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// Asserts that the client asked for every move and no more, and gives what it sent for each.
    #[track_caller]
    pub(crate) fn requests(&self, expected: usize) -> Vec<String> {
        let play = self.play.lock().unwrap();
        let last = play
            .requests
            .last()
            .map_or("", |last| &last[last.floor_char_boundary(last.len().saturating_sub(3000))..]);
        assert_eq!(
            (play.requests.len(), play.moves.len()),
            (expected, 0),
            "the last request ended:\n{last}"
        );
        play.requests.clone()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Play {
    fn take(&mut self, body: &Value) -> (usize, Move) {
        let mut text = String::new();
        strings(&body["system"], &mut text);
        strings(&body["messages"], &mut text);
        self.requests.push(text);
        (self.requests.len(), self.moves.pop_front().unwrap_or_else(|| say("The script is over.")))
    }
}

fn strings(value: &Value, text: &mut String) {
    match value {
        Value::String(string) => text.extend([string, "\n"]),
        Value::Array(items) => items.iter().for_each(|item| strings(item, text)),
        Value::Object(fields) => fields.values().for_each(|field| strings(field, text)),
        _ => {}
    }
}

fn anthropic(number: usize, next: &Move) -> Vec<Value> {
    let (block, delta, stop) = match next {
        Move::Say(text) => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": text}),
            "end_turn",
        ),
        Move::Shell(command) => (
            json!({"type": "tool_use", "id": format!("toolu_{number}"), "name": "Bash", "input": {}}),
            json!({"type": "input_json_delta", "partial_json": json!({"command": command}).to_string()}),
            "tool_use",
        ),
    };
    let usage = json!({"input_tokens": 100, "output_tokens": 10});
    let message = json!({"id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage});
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}
