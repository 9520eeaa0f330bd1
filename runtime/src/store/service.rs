//! One replica of `driftflake serve`, which hands over whole segments. cli/openapi.json has its API.

use std::time::{Duration, Instant};

use driftflake_core::Stretch;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use ureq::{Agent, RequestBuilder};

use super::counters::{Counters, MAX_LAST, Rise, Row, Table};
use super::tls::{Mode, Tls};
use super::url::address;
use super::{Answer, Fault, Visit, http};
use crate::ErrorKind;

const ESCAPED_IN_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
const ESCAPED_IN_PREFIX: &AsciiSet = &ESCAPED_IN_NAME.remove(b'/').remove(b'.');
const LARGEST_REPLY: u64 = 64 << 20;
/// What every replica would say too. Any other failure is a reason to try the next one.
const RELAYED: [ErrorKind; 4] = [
    ErrorKind::InvalidArgument,
    ErrorKind::NoSequence,
    ErrorKind::SequenceSetBack,
    ErrorKind::SequenceEnded,
];

pub(super) struct Service {
    agent: Agent,
    /// The URL of its list of sequences.
    root: String,
    token: Option<String>,
    time_limit: Duration,
    started: Instant,
}

impl Service {
    pub(super) fn connect(visit: &Visit<'_>) -> Answer<Self> {
        let (url, tls) = (visit.url, Tls::from_url(visit.url, Mode::Disable)?);
        let (scheme, port) = if tls.mode == Mode::Disable { ("http", 80) } else { ("https", 443) };
        let [host] = url.hosts(port)[..] else {
            let advice = "give each replica its own URL, as in http://a:8080,http://b:8080";
            return Err(Fault::Refused(advice.into()));
        };
        let slash = if url.path.is_empty() { "" } else { "/" };
        let prefix = utf8_percent_encode(&url.path, ESCAPED_IN_PREFIX);
        // The variable can list several, as it does for the service while they are rotated.
        let tokens = http::token(url, "DRIFTFLAKE_TOKEN").unwrap_or_default();
        Ok(Self {
            agent: http::agent(&tls)?,
            root: format!("{scheme}://{}{slash}{prefix}/v1/sequences", address(host)),
            token: tokens.split_whitespace().next().map(String::from),
            time_limit: visit.time_limit,
            started: Instant::now(),
        })
    }

    fn url_of(&self, name: &str) -> String {
        format!("{}/{}", self.root, utf8_percent_encode(name, ESCAPED_IN_NAME))
    }

    fn prepare<B>(&self, mut request: RequestBuilder<B>) -> RequestBuilder<B> {
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let time_left = self.time_limit.saturating_sub(self.started.elapsed());
        request.config().timeout_global(Some(time_left)).build()
    }

    fn get(&self, url: &str) -> Answer<Value> {
        self.receive(self.prepare(self.agent.get(url)).call())
    }

    fn receive(
        &self,
        reply: Result<ureq::http::Response<ureq::Body>, ureq::Error>,
    ) -> Answer<Value> {
        let failed = |error| http::fault(error, self.time_limit);
        let mut reply = reply.map_err(failed)?;
        let body = reply.body_mut().with_config().limit(LARGEST_REPLY).read_to_vec();
        let body: Value = serde_json::from_slice(&body.map_err(failed)?).unwrap_or_default();
        let status = reply.status();
        if status.is_success() {
            return Ok(body);
        }
        let error = &body["error"];
        let message = error["message"].as_str().map(|text| text.replace(char::is_control, " "));
        let kind = RELAYED.into_iter().find(|kind| error["code"] == kind.name());
        Err(match (status.as_u16(), kind, message) {
            (401 | 403, ..) => Fault::Refused(
                "it wants a token that it knows; set DRIFTFLAKE_TOKEN, or write http://:TOKEN@host"
                    .into(),
            ),
            (_, Some(kind), Some(message)) => Fault::Relayed(kind, message),
            (_, _, Some(message)) => Fault::Unavailable(message),
            _ => Fault::Unavailable(format!("it answered {status}")),
        })
    }
}

impl Counters for Service {
    fn keep_for(&mut self, time_limit: Duration) -> bool {
        (self.time_limit, self.started) = (time_limit, Instant::now());
        true
    }

    fn may_handshake(&self) -> bool {
        self.root.starts_with("https:")
    }

    fn read(&mut self, _: &Table, name: Option<&str>) -> Answer<Vec<Row>> {
        let rows = match name {
            Some(name) => opened_row(&self.get(&self.url_of(name))?).map(|row| vec![row]),
            None => {
                let listing = self.get(&self.root)?;
                listing["sequences"].as_array().and_then(|all| all.iter().map(listed_row).collect())
            }
        };
        rows.ok_or_else(not_the_service)
    }

    fn create(&mut self, _: &Table, _: &Row) -> Answer<bool> {
        Err(only_in_the_store())
    }

    fn raise(&mut self, _: &Table, _: &Row, _: Rise) -> Answer<Option<i64>> {
        Err(only_in_the_store())
    }

    fn hand_over(&mut self, name: &str, count: u64, after: i64) -> Answer<Stretch> {
        let url = format!("{}/segments?count={count}&after={after}", self.url_of(name));
        let reply = self.receive(self.prepare(self.agent.post(url)).send_empty())?;
        stretch(&reply).filter(|ids| ids.len <= count).ok_or_else(not_the_service)
    }
}

fn id(value: &Value) -> Option<i64> {
    value.as_str()?.parse().ok()
}

fn positive(value: &Value) -> Option<i64> {
    value.as_i64().filter(|&number| number > 0)
}

/// The counter itself stays behind the service.
fn opened_row(reply: &Value) -> Option<Row> {
    Some(Row {
        name: reply["name"].as_str()?.into(),
        last: 0,
        step: positive(&reply["least_step"])?,
        delta: positive(&reply["delta"])?,
        remainder: 0,
        is_stale: false,
    })
}

fn listed_row(record: &Value) -> Option<Row> {
    Some(Row {
        name: record["name"].as_str()?.into(),
        last: id(&record["last"])?,
        step: 0,
        delta: record["delta"].as_i64()?,
        remainder: record["remainder"].as_i64()?,
        is_stale: record["stopped"].as_bool()?,
    })
}

fn stretch(reply: &Value) -> Option<Stretch> {
    let (first, last) = (id(&reply["first"])?, id(&reply["last"])?);
    let (count, delta) = (positive(&reply["count"])?, positive(&reply["delta"])?);
    let adds_up = first.checked_add((count - 1).checked_mul(delta)?)? == last;
    (adds_up && last <= MAX_LAST).then(|| Stretch::new(first, delta, count as u64))
}

fn not_the_service() -> Fault {
    Fault::Unavailable("its reply is not that of driftflake serve".into())
}

fn only_in_the_store() -> Fault {
    Fault::Refused("sequences are created and advanced in the store behind it".into())
}
