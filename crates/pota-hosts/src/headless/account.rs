//! The three clients' streams of events, which no two of them name alike.

use serde::Deserialize;

const LINE_LIMIT: usize = 1 << 20;
/// A client may mend a refused login by refreshing it, but not after this many tries.
const LOGIN_TRIES: usize = 4;
const LOGIN: [&str; 12] = [
    "401 unauthorized",
    "status 401",
    "statuscode\":401",
    "authentication_",
    "invalid api key",
    "/login",
    "not logged in",
    "log in again",
    "sign in again",
    "token has expired",
    "token expired",
    "login expired",
];
const LIMITS: [&str; 9] = [
    "too many requests",
    "status 429",
    "statuscode\":429",
    "rate_limit",
    "rate limit",
    "usage limit",
    "hit your limit",
    "quota exceeded",
    "credit balance",
];

const RETRIES: [&str; 3] = ["\"api_retry\"", "\"reconnecting...", "mode=primary error.error="];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AgentOutput {
    /// The last thing that the agent said.
    pub answer: String,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cost_usd: Option<f64>,
    /// Whether a model has answered at all.
    pub has_begun: bool,
    /// Set if that was the last word.
    pub trouble: Option<ClientError>,
}

/// With the client's own words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClientError {
    Login(String),
    Limit(String),
    /// It keeps asking, and does not say why it is refused.
    NoAnswer(String),
}

#[derive(Default)]
pub struct OutputReader {
    account: AgentOutput,
    line: Vec<u8>,
    /// Since a model last answered.
    refusals: usize,
    /// Lines that were no event, since the last sign of trouble.
    plain_lines: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct EventWire {
    #[serde(rename = "type")]
    kind: String,
    subtype: String,
    is_error: bool,
    result: Option<String>,
    total_cost_usd: Option<f64>,
    usage: Option<UsageWire>,
    #[serde(alias = "part")]
    item: ItemWire,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ItemWire {
    #[serde(rename = "type")]
    kind: String,
    text: String,
    tokens: Option<UsageWire>,
    cost: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct UsageWire {
    #[serde(alias = "input")]
    input_tokens: u64,
    #[serde(alias = "output")]
    output_tokens: u64,
    cache_read_input_tokens: u64,
    cache_creation_input_tokens: u64,
    cache: CacheWire,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CacheWire {
    read: u64,
    write: u64,
}

impl OutputReader {
    pub fn push(&mut self, chunk: &[u8]) {
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend(&piece[..piece.len().min(LINE_LIMIT - self.line.len())]);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    /// Whether waiting for the client's own retries is pointless.
    pub fn is_locked_out(&self) -> bool {
        self.refusals >= LOGIN_TRIES && matches!(self.account.trouble, Some(ClientError::Login(_)))
    }

    pub fn close(mut self) -> AgentOutput {
        self.end_line();
        self.account
    }

    fn end_line(&mut self) {
        let bytes = std::mem::take(&mut self.line);
        let (line, account) = (String::from_utf8_lossy(&bytes), &mut self.account);
        let Some(event) =
            serde_json::from_str::<EventWire>(&line).ok().filter(|event| !event.kind.is_empty())
        else {
            return self.hear_plain(line.trim());
        };
        match (&*event.kind, &*event.item.kind) {
            _ if event.is_error
                || event.subtype == "api_retry"
                || matches!(&*event.kind, "error" | "turn.failed") =>
            {
                account.trouble = trouble(&line).or(account.trouble.take());
                self.refusals += 1;
            }
            ("assistant" | "result" | "text" | "tool_use" | "item.completed", kind)
                if kind != "error" =>
            {
                (account.has_begun, account.trouble, self.refusals) = (true, None, 0);
                let said = matches!(kind, "text" | "agent_message").then_some(event.item.text);
                account.answer =
                    event.result.or(said).unwrap_or(std::mem::take(&mut account.answer));
            }
            _ => {}
        }
        if let Some(usage) = event.usage.or(event.item.tokens) {
            let input = [
                usage.input_tokens,
                usage.cache_read_input_tokens,
                usage.cache_creation_input_tokens,
                usage.cache.read,
                usage.cache.write,
            ];
            account.input_tokens = Some(
                input.into_iter().fold(account.input_tokens.unwrap_or(0), u64::saturating_add),
            );
            account.output_tokens =
                Some(account.output_tokens.unwrap_or(0).saturating_add(usage.output_tokens));
        }
        let step = event.item.cost.map(|cost| cost + account.cost_usd.unwrap_or(0.0));
        account.cost_usd = event.total_cost_usd.or(step).or(account.cost_usd);
    }

    /// Any other agent prints only such lines, and they may be about anything. So only the last count.
    fn hear_plain(&mut self, line: &str) {
        if line.is_empty() {
            return;
        }
        self.plain_lines += 1;
        if let Some(trouble) = trouble(line) {
            (self.account.trouble, self.plain_lines) = (Some(trouble), 0);
        }
        self.account.trouble.take_if(|_| self.plain_lines > 2 && self.refusals == 0);
        if !self.account.has_begun {
            let answer = &mut self.account.answer;
            answer.extend([line, "\n"]);
            answer.drain(..answer.floor_char_boundary(answer.len().saturating_sub(8000)));
        }
    }
}

fn trouble(line: &str) -> Option<ClientError> {
    let lower = line.to_ascii_lowercase();
    let words = |signs: &[&str]| {
        let at = signs.iter().find_map(|sign| lower.find(sign))?;
        Some(pota_text::clip(
            &line[line.floor_char_boundary(at.saturating_sub(60))
                ..line.floor_char_boundary(at + 100)],
            200,
        ))
    };
    words(&LIMITS)
        .map(ClientError::Limit)
        .or_else(|| words(&LOGIN).map(ClientError::Login))
        .or_else(|| words(&RETRIES).map(ClientError::NoAnswer))
}
